//! One question asked of many items: in parallel, within one budget, and answered in order.
//!
//! The workers split the threads and the memory evenly. An item that does not fit in its share is
//! tried again alone with the whole budget, so no answer depends on the number of threads.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{PoisonError, RwLock};
use std::time::Duration;
use std::{iter, thread};

use super::limits::Limits;
use crate::error::{Error, Result};

/// A worker with less memory than this would lose more time to collection than it gains.
const LEAST_SHARE: u64 = 64 << 20;

const REPORT_EVERY: Duration = Duration::from_millis(50);

/// Runs many independent jobs within one set of [`Limits`].
///
/// ```
/// use lifejump::{Batch, Limits, Pattern, Universe};
///
/// let populations = Batch::new(Limits::default()).run(&[1, 2, 3], |&seed, limits| {
///     let mut universe = Universe::with_limits(Pattern::soup(16, 16, seed)?, limits);
///     universe.advance(100)?;
///     universe.population()
/// })?;
/// assert_eq!(populations.len(), 3);
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Batch {
    limits: Limits,
}

/// What [`Batch::run_with`] tells its caller.
#[derive(Debug)]
#[non_exhaustive]
pub enum BatchEvent<T> {
    /// The answer for the item of this index. Answers come in the order of the items.
    Answer(usize, T),
    /// So many items are done, in any order. It comes about 20 times a second while no answer does.
    Waiting(usize),
}

impl Batch {
    /// A batch whose jobs together keep within `limits`.
    pub fn new(limits: Limits) -> Self {
        Self { limits }
    }

    /// What `job` gives for each of `items`. It must keep within the limits that it is handed, and
    /// is called a second time if [`Error::Memory`] is its error or a source of it.
    ///
    /// # Errors
    /// [`Error::Io`] if no thread can be started.
    pub fn run<I: Sync, T: Send, E: std::error::Error + Send + 'static>(
        &self,
        items: &[I],
        job: impl Fn(&I, Limits) -> Result<T, E> + Sync,
    ) -> Result<Vec<Result<T, E>>> {
        let mut answers = Vec::new();
        self.run_with(items, job, |event| {
            if let BatchEvent::Answer(_, answer) = event {
                answers.push(answer);
            }
            Ok(())
        })?;
        Ok(answers)
    }

    /// Like [`run`](Self::run), but hands each answer to `on_event` on the calling thread. If that
    /// fails, no more jobs are begun, and its error is returned once the running ones have ended.
    pub fn run_with<I: Sync, T: Send, E: std::error::Error + Send + 'static>(
        &self,
        items: &[I],
        job: impl Fn(&I, Limits) -> Result<T, E> + Sync,
        on_event: impl FnMut(BatchEvent<Result<T, E>>) -> Result<()>,
    ) -> Result<()> {
        let (threads, memory) = (self.limits.max_threads(), self.limits.max_memory());
        let affordable = usize::try_from(memory / LEAST_SHARE).unwrap_or(usize::MAX);
        let workers = threads.min(items.len()).min(affordable).max(1);
        let share = self.limits.threads(threads / workers).memory(memory / workers as u64);
        let budget = RwLock::new(());
        let attempt = |item| {
            if workers > 1 {
                let _beside_others = budget.read().unwrap_or_else(PoisonError::into_inner);
                let answer = job(item, share);
                if !answer.as_ref().is_err_and(|error| is_out_of_memory(error)) {
                    return answer;
                }
            }
            let _alone = budget.write().unwrap_or_else(PoisonError::into_inner);
            job(item, self.limits)
        };

        let next = AtomicUsize::new(0);
        let work = |sender: mpsc::Sender<_>| loop {
            let index = next.fetch_add(1, Relaxed);
            let Some(item) = items.get(index) else { break };
            if sender.send((index, attempt(item))).is_err() {
                break;
            }
        };
        thread::scope(|scope| {
            let (sender, answers) = mpsc::channel();
            let spawned = iter::repeat_n(sender, workers)
                .map(|sender| thread::Builder::new().spawn_scoped(scope, || work(sender)));
            spawned.reduce(Result::or).transpose()?;
            report_in_order(&answers, on_event)
        })
    }
}

fn is_out_of_memory(error: &(dyn std::error::Error + 'static)) -> bool {
    iter::successors(Some(error), |error| error.source())
        .any(|error| matches!(error.downcast_ref(), Some(Error::Memory { .. })))
}

fn report_in_order<T>(
    answers: &Receiver<(usize, T)>,
    mut on_event: impl FnMut(BatchEvent<T>) -> Result<()>,
) -> Result<()> {
    let (mut early, mut next) = (BTreeMap::new(), 0);
    loop {
        match answers.recv_timeout(REPORT_EVERY) {
            Ok((index, answer)) => drop(early.insert(index, answer)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
        if !early.contains_key(&next) {
            on_event(BatchEvent::Waiting(next + early.len()))?;
        }
        while let Some(answer) = early.remove(&next) {
            on_event(BatchEvent::Answer(next, answer))?;
            next += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_come_in_order_and_a_large_job_gets_the_whole_budget() {
        let batch = Batch::new(Limits::default().threads(4).memory(1 << 30));
        let answers = batch.run(&[1, 1 << 29, 2, 1 << 31, 3], |&needed, limits| {
            let limit = limits.max_memory();
            if needed <= limit { Ok(limit >> 20) } else { Err(Error::Memory { needed, limit }) }
        });
        let given: Vec<_> = answers.unwrap().into_iter().map(Result::ok).collect();
        assert_eq!(given, [Some(256), Some(1024), Some(256), None, Some(256)]);
    }
}
