//! Shares the soups among threads, and adds up their counts in the order of the soups.
//!
//! A thread takes the next run of soups, sized to last it about [`RUN_TIME`]. The clock decides only
//! how the soups are divided, and the sum does not depend on that. While one thread is on a slow soup,
//! the counts of the others wait for it; if those fill their part of the budget, the threads wait too.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::budget::Budget;
use super::job::Job;
use super::progress::{Collector, SearchProgress};
use super::result::SearchResult;
use super::tally::Subtotal;
use super::worker::Worker;
use crate::error::{Error, Result};
use crate::universe::Control;

const RUN_TIME: Duration = Duration::from_millis(100);
const REPORT_EVERY: Duration = Duration::from_millis(20);

/// The soups that no thread has taken yet.
struct Queue {
    next: AtomicU64,
    end: u64,
    budget: Budget,
    /// The bytes of the counts that are made, and not yet added to the result.
    waiting: AtomicU64,
}

impl Queue {
    /// Up to `most` soups. The last runs are shorter, so that the threads finish together.
    fn take(&self, most: u64) -> Option<Range<u64>> {
        let threads = self.budget.threads as u64;
        let end = |next: u64| next + most.min((self.end - next).div_ceil(threads));
        let taken =
            self.next.fetch_update(Relaxed, Relaxed, |next| (next < self.end).then(|| end(next)));
        taken.ok().map(|next| next..end(next))
    }

    /// Waits until there is room for more counts. The run that the others wait for is under way in
    /// another thread, or is about to be added, so this ends.
    fn wait_for_room(&self, job: &Job) {
        while self.waiting.load(Relaxed) > self.budget.for_waiting() && job.poll().is_ok() {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

/// Extends `result`, which is one range, up to the soup before `end`.
pub fn run(
    job: &Job,
    budget: Budget,
    end: u64,
    result: &mut SearchResult,
    watch: &mut dyn FnMut(&SearchProgress) -> Control,
) -> Result<()> {
    let mut collector = Collector::new(result);
    let queue = &Queue { next: collector.end().into(), end, budget, waiting: 0.into() };
    let threads = budget.threads;
    thread::scope(|scope| {
        let _stop = StopOnDrop(job);
        // Threads wait for a slow callback, so their counts cannot pile up.
        let (sender, receiver) = mpsc::sync_channel(4 * threads);
        for sender in vec![sender; threads] {
            thread::Builder::new().spawn_scoped(scope, move || work(job, queue, &sender))?;
        }
        let (mut early, mut reported) = (BTreeMap::new(), Instant::now());
        loop {
            let received = receiver.recv_timeout(REPORT_EVERY);
            let finished = matches!(received, Err(RecvTimeoutError::Disconnected));
            early.extend(received.ok().map(|(soups, subtotal)| (soups.start, (soups, subtotal))));
            while let Some((soups, subtotal)) = early.remove(&collector.end()) {
                budget.check_result(collector.result.memory())?;
                let subtotal = subtotal?;
                let bytes = subtotal.bytes();
                collector.add(soups.end - soups.start, subtotal);
                let waiting = queue.waiting.fetch_sub(bytes, Relaxed) - bytes;
                job.set_memory(budget.share(collector.result.memory() + waiting));
            }
            if !finished && reported.elapsed() < REPORT_EVERY {
                continue;
            }
            let discoveries = &std::mem::take(&mut collector.discoveries);
            match watch(&SearchProgress { result: collector.result, discoveries }) {
                _ if finished => return Ok(()),
                Control::Continue => reported = Instant::now(),
                Control::Pause => return Ok(()),
                Control::Stop => return Err(Error::Cancelled),
            }
        }
    })
}

fn work(job: &Job, queue: &Queue, sender: &SyncSender<(Range<u64>, Result<Subtotal>)>) {
    // If this thread panics, the others must not search on for ever.
    let stop = StopOnDrop(job);
    let (mut worker, mut size) = (Worker::new(job), 1);
    while let Some(soups) = queue.take(size) {
        let started = Instant::now();
        let subtotal = worker.count(soups.clone());
        let bytes = subtotal.as_ref().map_or(0, Subtotal::bytes);
        let may_double = started.elapsed() < RUN_TIME && 2 * bytes < queue.budget.for_one_run();
        size = if may_double { 2 * (soups.end - soups.start) } else { size.div_ceil(2) };
        queue.waiting.fetch_add(bytes, Relaxed);
        let failed = subtotal.is_err();
        if sender.send((soups, subtotal)).is_err() || failed {
            break;
        }
        queue.wait_for_room(job);
    }
    std::mem::forget(stop);
}

/// Stops the search when it is dropped.
struct StopOnDrop<'a>(&'a Job);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.stopped.store(true, Relaxed);
    }
}
