//! Very many items, from any source, worked on by several threads and answered in order.
//!
//! The calling thread draws items from the source and queues them in runs, each sized to last a worker
//! about [`RUN_TIME`]. The clock decides only how the items are divided. While one worker is on a slow
//! item, the answers of the others wait for it; once those fill their room, no more items are drawn.

use std::iter;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Sender};
use std::sync::{Mutex, PoisonError};
use std::task::Poll;
use std::time::Duration;

use super::{CancelHandle, Context, Control};
use crate::error::{Error, Result};
use crate::host::clock::Instant;
use crate::host::parallel::ordered_map;

const RUN_TIME: Duration = Duration::from_millis(100);
/// The longest time for which the items of a slow source are gathered into one run.
const GATHERING_TIME: Duration = Duration::from_millis(20);
const LONGEST_RUN: u64 = 2048;
/// What any run takes on its way, so that even empty answers cannot pile up without end.
const RUN_BYTES: u64 = 256;

/// An item or an answer, whose memory is counted while it waits.
pub trait Queued: Send {
    /// Roughly all the memory that it takes.
    fn bytes(&self) -> u64;
}

impl Queued for u64 {
    fn bytes(&self) -> u64 {
        size_of::<Self>() as u64
    }
}

impl<T: Queued> Queued for Vec<T> {
    fn bytes(&self) -> u64 {
        self.iter().map(T::bytes).sum()
    }
}

/// `items` as a source that never fails and never has to be waited for.
pub fn at_hand<I>(items: impl IntoIterator<Item = I>) -> impl Iterator<Item = Poll<Result<I>>> {
    items.into_iter().map(|item| Poll::Ready(Ok(item)))
}

/// The threads of one job, and the memory for what waits between them.
pub struct Pipeline {
    /// What the workers should poll. It stops with the caller's context, and when the job fails.
    pub context: Context,
    caller: Context,
    stop: CancelHandle,
    threads: usize,
    room: u64,
    longest_run: u64,
    /// The bytes of the items and answers that are on their way.
    held: AtomicU64,
    /// The runs that are queued or being worked on.
    unfinished: AtomicU64,
    /// How many items the next run should have.
    run_length: AtomicU64,
}

/// Items that follow each other.
struct Run<I> {
    /// It counts runs, not items.
    number: u64,
    items: Vec<I>,
    bytes: u64,
}

impl Pipeline {
    /// A job on `threads` threads, in which items and answers that wait may fill about `room` bytes.
    pub fn new(caller: &Context, threads: usize, room: u64) -> Self {
        let (context, stop) = caller.for_workers();
        Self {
            context,
            caller: caller.clone(),
            stop,
            threads: threads.max(1),
            room,
            longest_run: LONGEST_RUN,
            held: 0.into(),
            unfinished: 0.into(),
            run_length: 1.into(),
        }
    }

    /// For items that can take very different times: quick ones then say little about the next.
    pub fn longest_run(self, items: u64) -> Self {
        Self { longest_run: items, ..self }
    }

    /// The bytes of the items and answers that are on their way.
    pub fn held(&self) -> u64 {
        self.held.load(Relaxed)
    }

    /// Has each thread make a `worker`, which answers one run of items at a time. `receive` gets the
    /// answers in order, and `None` now and then while there is none.
    ///
    /// `source` and `receive` are used on this thread only. A source whose next item has not come
    /// should wait a few milliseconds for it, and then give [`Poll::Pending`].
    ///
    /// # Errors
    /// The first error of the source or a worker, once all answers before it are received. Also any
    /// of `receive`, and [`Error::Cancelled`] if the context stops before the last answer.
    pub fn run<I: Queued, T: Queued, Worker: FnMut(Vec<I>) -> Result<T>>(
        &self,
        source: impl Iterator<Item = Poll<Result<I>>>,
        worker: impl Fn() -> Worker + Sync,
        mut receive: impl FnMut(Option<T>) -> Result<()>,
    ) -> Result<()> {
        let (sender, queue) = mpsc::channel();
        let queue = Mutex::new(queue);
        let answers = || {
            let mut work = worker();
            let queue = &queue;
            iter::from_fn(move || {
                let run: Run<I> =
                    queue.lock().unwrap_or_else(PoisonError::into_inner).recv().ok()?;
                Some((run.number..run.number + 1, self.answer(run, &mut work)))
            })
        };

        let mut feed = Feed {
            pipeline: self,
            source,
            sender: Some(sender),
            fault: None,
            sent: 0,
            received: 0,
        };
        feed.top_up(&mut receive)?;
        // This owns the sender, so that the workers end when it is dropped.
        let on_answer = move |answer: Option<(_, Result<T>)>, _| {
            let answer = answer.map(|(_, answer)| answer).transpose()?;
            if let Some(answer) = &answer {
                self.held.fetch_sub(RUN_BYTES + answer.bytes(), Relaxed);
                feed.received += 1;
            }
            receive(answer)?;
            feed.top_up(&mut receive)
        };
        ordered_map(self.threads, 0, &self.stop, answers, on_answer)
    }

    /// The `outcome` of a job, for which a pause or the time limit is no failure.
    pub fn allow_pause(&self, outcome: Result<()>) -> Result<()> {
        // The workers' context cannot tell, since it is stopped however the job has ended.
        match outcome {
            Err(Error::Cancelled) if self.caller.control() == Control::Pause => Ok(()),
            outcome => outcome,
        }
    }

    /// Has `work` answer `run`, and sizes the next run by what that took.
    fn answer<I, T: Queued>(
        &self,
        run: Run<I>,
        work: impl FnOnce(Vec<I>) -> Result<T>,
    ) -> Result<T> {
        let length = run.items.len() as u64;
        let started = Instant::now();
        let answer = self.context.poll().and_then(|()| work(run.items));
        let bytes = answer.as_ref().map_or(0, T::bytes);
        let may_double = started.elapsed() < RUN_TIME && 2 * bytes < self.room_for_one_run();
        let next_length = if may_double { 2 * length } else { length.div_ceil(2) };
        self.run_length.store(next_length.min(self.longest_run), Relaxed);
        self.held.fetch_add(bytes, Relaxed);
        self.held.fetch_sub(run.bytes, Relaxed);
        self.unfinished.fetch_sub(1, Relaxed);
        answer
    }

    fn room_for_one_run(&self) -> u64 {
        self.room / 8 / self.threads as u64
    }

    /// A run for each worker, and one more for it to go on with while this thread is busy.
    fn most_unfinished(&self) -> u64 {
        if self.threads == 1 { 1 } else { 2 * self.threads as u64 }
    }
}

/// The calling thread's end of the queue.
struct Feed<'a, I, Source> {
    pipeline: &'a Pipeline,
    source: Source,
    /// `None` once the source has ended.
    sender: Option<Sender<Run<I>>>,
    /// The error with which it ended.
    fault: Option<Error>,
    sent: u64,
    received: u64,
}

impl<I: Queued, Source: Iterator<Item = Poll<Result<I>>>> Feed<'_, I, Source> {
    /// Queues what there is room for. Unless the job is over, a run is then on its way.
    fn top_up<T>(&mut self, receive: &mut impl FnMut(Option<T>) -> Result<()>) -> Result<()> {
        loop {
            while self.has_room() && self.send_run() {}
            let is_idle = self.sent == self.received;
            if is_idle && self.sender.is_none() {
                return self.fault.take().map_or(Ok(()), Err);
            }
            self.pipeline.context.poll()?;
            if !is_idle {
                return Ok(());
            }
            receive(None)?;
        }
    }

    fn has_room(&self) -> bool {
        let pipeline = self.pipeline;
        let has_work = pipeline.unfinished.load(Relaxed) >= pipeline.most_unfinished();
        self.sent == self.received || (!has_work && pipeline.held() < pipeline.room)
    }

    /// Queues the next run. False if the source has no more for now.
    fn send_run(&mut self) -> bool {
        let Some(sender) = self.sender.take() else { return false };
        let pipeline = self.pipeline;
        let mut length = pipeline.run_length.load(Relaxed);
        // The last runs are shorter, so that the threads finish together.
        if let (_, Some(left)) = self.source.size_hint() {
            length = length.min((left as u64).div_ceil(pipeline.most_unfinished()));
        }

        let mut run = Run { number: self.sent, items: Vec::new(), bytes: 0 };
        let started = Instant::now();
        let state = loop {
            match self.source.next() {
                Some(Poll::Ready(Ok(item))) => {
                    run.bytes += item.bytes();
                    run.items.push(item);
                }
                Some(Poll::Pending) => break SourceState::Waiting,
                Some(Poll::Ready(Err(error))) => {
                    self.fault = Some(error);
                    break SourceState::Ended;
                }
                None => break SourceState::Ended,
            }
            if run.items.len() as u64 >= length || run.bytes >= pipeline.room_for_one_run() {
                break SourceState::HasMore;
            }
            if started.elapsed() >= GATHERING_TIME {
                break SourceState::Waiting;
            }
        };

        if !run.items.is_empty() {
            pipeline.held.fetch_add(RUN_BYTES + run.bytes, Relaxed);
            pipeline.unfinished.fetch_add(1, Relaxed);
            self.sent += 1;
            sender.send(run).expect("the queue outlives its feed");
        }
        if state != SourceState::Ended {
            self.sender = Some(sender);
        }
        state == SourceState::HasMore
    }
}

#[derive(PartialEq)]
enum SourceState {
    HasMore,
    /// It is slow, so the answers come first.
    Waiting,
    Ended,
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    fn squares(numbers: Vec<u64>) -> Result<Vec<u64>> {
        Ok(numbers.into_iter().map(|number| number * number).collect())
    }

    #[test]
    fn all_answers_before_the_fault_of_a_source_come_in_order() {
        for threads in [1, 3] {
            let fault = Poll::Ready(Err(Error::Invalid("bad".into())));
            let source = at_hand(0..5000).chain([fault]).chain(at_hand(0..9));
            let mut all = Vec::new();
            let receive = |answers: Option<Vec<u64>>| {
                all.extend(answers.into_iter().flatten());
                Ok(())
            };
            let pipeline = Pipeline::new(&Context::default(), threads, 1 << 20);
            assert!(matches!(pipeline.run(source, || squares, receive), Err(Error::Invalid(_))));
            assert_eq!(all, squares((0..5000).collect()).unwrap());
            assert_eq!(pipeline.held(), 0);
        }
    }

    #[test]
    fn a_pause_is_told_from_a_stop_on_any_number_of_threads() {
        for threads in [1, 3] {
            for verdict in [Control::Pause, Control::Stop] {
                let mut calls = 0;
                let context = Context::default().observer_every(Duration::ZERO, move |_| {
                    calls += 1;
                    if calls < 9 { Control::Continue } else { verdict }
                });
                let pipeline = Pipeline::new(&context, threads, 1 << 20);
                let outcome = pipeline.run(at_hand(0..1 << 31), || squares, |_| Ok(()));
                assert!(outcome.is_err());
                assert_eq!(pipeline.allow_pause(outcome).is_ok(), verdict == Control::Pause);
            }
        }
    }

    #[test]
    fn answers_do_not_wait_for_a_source_that_waits_for_them() {
        for threads in [1, 3] {
            let answered = Cell::new(0);
            let mut drawn = 0;
            let source = iter::from_fn(|| {
                if answered.get() < drawn {
                    return Some(Poll::Pending);
                }
                drawn += 1;
                (drawn <= 20).then_some(Poll::Ready(Ok(drawn as u64)))
            });
            let receive = |answers: Option<Vec<u64>>| {
                answered.set(answered.get() + answers.unwrap_or_default().len());
                Ok(())
            };
            let pipeline = Pipeline::new(&Context::default(), threads, 1 << 20);
            pipeline.run(source, || squares, receive).unwrap();
            assert_eq!(answered.get(), 20);
        }
    }

    #[test]
    fn an_endless_source_is_drawn_only_as_far_as_there_is_room() {
        let pipeline = Pipeline::new(&Context::default(), 3, 1 << 14);
        let mut waits = 0;
        let worker = || {
            |numbers: Vec<u64>| {
                // The first run lasts until the job is stopped.
                if numbers[0] > 0 {
                    return Ok(numbers);
                }
                loop {
                    pipeline.context.poll()?;
                    std::thread::yield_now();
                }
            }
        };
        let receive = |_| {
            assert!(pipeline.held() < 1 << 15);
            waits += u32::from(pipeline.held() >= 1 << 14);
            if waits < 12 { Ok(()) } else { Err(Error::Limit("enough".into())) }
        };
        assert!(matches!(pipeline.run(at_hand(0..), worker, receive), Err(Error::Limit(_))));
    }
}
