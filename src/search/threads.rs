//! Shares the soups among threads, and adds up their counts in the order of the soups.
//!
//! A thread takes the next run of soups, sized to last it about [`RUN_TIME`]. The clock decides only
//! how the soups are divided, and the sum does not depend on that. While one thread is on a slow soup,
//! the counts of the others wait for it; if those fill their part of the budget, the threads wait too.

use std::iter;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::plan::Plan;
use super::progress::{Collector, SearchProgress};
use super::result::SearchResult;
use super::shares::Shares;
use super::tally::Subtotal;
use super::worker::Worker;
use crate::context::{CancelHandle, Context, Control};
use crate::error::{Error, Result};
use crate::host::clock::Instant;
use crate::host::parallel::{ordered_map, wait_while};

const RUN_TIME: Duration = Duration::from_millis(100);
const REPORT_EVERY: Duration = Duration::from_millis(20);

/// The soups that no thread has taken yet.
struct Queue {
    next: AtomicU64,
    end: u64,
    shares: Shares,
    /// The bytes of the counts that are made, and not yet added to the result.
    waiting: AtomicU64,
}

impl Queue {
    /// Up to `most` soups. The last runs are shorter, so that the threads finish together.
    fn take(&self, most: u64) -> Option<Range<u64>> {
        let threads = self.shares.threads as u64;
        let end = |next: u64| next + most.min((self.end - next).div_ceil(threads));
        let taken =
            self.next.fetch_update(Relaxed, Relaxed, |next| (next < self.end).then(|| end(next)));
        taken.ok().map(|next| next..end(next))
    }

    /// Waits until there is room for more counts. The run that the others wait for is under way in
    /// another thread, or is about to be added, so this ends.
    fn wait_for_room(&self, plan: &Plan) {
        wait_while(|| {
            self.waiting.load(Relaxed) > self.shares.for_waiting() && plan.tick().is_ok()
        });
    }
}

/// Extends `result`, which is one range, up to the soup before `end`. `stop` stops the `plan`.
pub fn run(
    plan: &Plan,
    stop: &CancelHandle,
    context: &Context,
    shares: Shares,
    end: u64,
    result: &mut SearchResult,
    on_progress: &mut dyn FnMut(&SearchProgress),
) -> Result<()> {
    let mut collector = Collector::new(result);
    let first = collector.end();
    let queue = Queue { next: first.into(), end, shares, waiting: 0.into() };
    let mut report = |collector: &mut Collector| {
        let discoveries = &std::mem::take(&mut collector.discoveries);
        on_progress(&SearchProgress { result: collector.result, discoveries });
    };
    let mut reported = Instant::now();
    let receive = |run: Option<(Range<u64>, Result<Subtotal>)>, _| {
        if let Some((soups, subtotal)) = run {
            shares.check_result(collector.result.memory())?;
            let subtotal = subtotal?;
            let bytes = subtotal.bytes();
            collector.add(soups.end - soups.start, subtotal);
            let waiting = queue.waiting.fetch_sub(bytes, Relaxed) - bytes;
            plan.set_memory(shares.share(collector.result.memory() + waiting));
        }
        if reported.elapsed() >= REPORT_EVERY {
            report(&mut collector);
            reported = Instant::now();
        }
        if collector.end() == end { Ok(()) } else { context.poll() }
    };
    let outcome = ordered_map(shares.threads, first, stop, || runs(plan, &queue), receive);
    report(&mut collector);
    match outcome {
        Err(Error::Cancelled) if context.control() == Control::Pause => Ok(()),
        outcome => outcome,
    }
}

/// The runs of soups that one thread counts, up to the first that fails.
fn runs(plan: &Plan, queue: &Queue) -> impl Iterator<Item = (Range<u64>, Result<Subtotal>)> {
    let mut worker = Worker::new(plan);
    let mut size = 1;
    let mut has_failed = false;
    iter::from_fn(move || {
        if has_failed {
            return None;
        }
        queue.wait_for_room(plan);
        let soups = queue.take(size)?;
        let started = Instant::now();
        let subtotal = worker.count(soups.clone());
        let bytes = subtotal.as_ref().map_or(0, Subtotal::bytes);
        let may_double = started.elapsed() < RUN_TIME && 2 * bytes < queue.shares.for_one_run();
        size = if may_double { 2 * (soups.end - soups.start) } else { size.div_ceil(2) };
        queue.waiting.fetch_add(bytes, Relaxed);
        has_failed = subtotal.is_err();
        Some((soups, subtotal))
    })
}
