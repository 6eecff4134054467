//! One question asked of many items: in parallel, within one budget, and answered in order.
//!
//! The workers split the threads and the memory evenly. An item that does not fit in its share is
//! tried again alone with the whole budget, so no answer depends on the number of threads.

use std::iter;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock};

use super::{Context, Limits};
use crate::error::{Error, Result};
use crate::host::parallel::ordered_map;

/// A worker with less memory than this would lose more time to collection than it gains.
const LEAST_SHARE: u64 = 64 << 20;

/// Runs many independent jobs within one [`Context`].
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
#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub(crate) context: Context,
}

impl Batch {
    /// A batch whose jobs together keep within `context`, which may be just [`Limits`]. Its observer
    /// is told how many items are done.
    pub fn new(context: impl Into<Context>) -> Self {
        Self { context: context.into() }
    }

    /// What `job` gives for each of `items`. It must keep within the limits that it is handed, and
    /// is called a second time if [`Error::Memory`] is its error or a source of it.
    ///
    /// # Errors
    /// [`Error::Io`] if a thread cannot be started, and [`Error::Cancelled`].
    pub fn run<I: Sync, T: Send, E: std::error::Error + Send + 'static>(
        &self,
        items: &[I],
        job: impl Fn(&I, Limits) -> Result<T, E> + Sync,
    ) -> Result<Vec<Result<T, E>>> {
        let mut answers = Vec::new();
        let keep = |_: &I, answer| {
            answers.push(answer);
            Ok(())
        };
        self.for_each(items, |item, context| job(item, context.limits), keep)?;
        Ok(answers)
    }

    /// Like [`run`](Self::run), but hands each answer to `receive`, in order and on the calling
    /// thread. Each job gets a context, which stops when the batch's does or `receive` fails.
    pub fn for_each<I: Sync, T: Send, E: std::error::Error + Send + 'static>(
        &self,
        items: &[I],
        job: impl Fn(&I, Context) -> Result<T, E> + Sync,
        mut receive: impl FnMut(&I, Result<T, E>) -> Result<()>,
    ) -> Result<()> {
        let (whole, stop) = self.context.for_workers();
        let budget = Budget::new(self.context.limits, items.len());
        let workers = budget.workers;
        let attempt = |item| budget.attempt(&whole, |context| job(item, context));
        let next = AtomicUsize::new(0);
        let answer_next = || {
            whole.poll().ok()?;
            let index = next.fetch_add(1, Relaxed);
            Some((index as u64..index as u64 + 1, attempt(items.get(index)?)))
        };

        let mut received = 0;
        let note_done = |done: usize| {
            self.context.set_progress(|progress| {
                progress.done = done as u64;
                progress.total = items.len() as u64;
            });
        };
        note_done(0);
        ordered_map(
            workers,
            0,
            &stop,
            || iter::from_fn(&answer_next),
            |answer, early| {
                note_done(received + early + usize::from(answer.is_some()));
                self.context.poll()?;
                if let Some((_, answer)) = answer {
                    receive(&items[received], answer)?;
                    received += 1;
                }
                Ok(())
            },
        )?;
        if received < items.len() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// The threads and the memory of a batch, and how its workers share them.
pub(crate) struct Budget {
    pub workers: usize,
    share: Limits,
    /// Jobs that run beside others read it, and one that runs alone writes it.
    lock: RwLock<()>,
}

impl Budget {
    /// For at most this many `items`.
    pub fn new(limits: Limits, items: usize) -> Self {
        let (threads, memory) = (limits.max_threads(), limits.max_memory());
        let affordable = usize::try_from(memory / LEAST_SHARE).unwrap_or(usize::MAX);
        let workers = threads.min(items).min(affordable).max(1);
        let share = limits.threads(threads / workers).memory(memory / workers as u64);
        Self { workers, share, lock: RwLock::new(()) }
    }

    /// What `job` gives within a share of the `whole` budget or, if that is too little, within all.
    pub fn attempt<T, E: std::error::Error + 'static>(
        &self,
        whole: &Context,
        job: impl Fn(Context) -> Result<T, E>,
    ) -> Result<T, E> {
        if self.workers > 1 {
            let _beside_others = self.lock.read().unwrap_or_else(PoisonError::into_inner);
            let answer = job(whole.clone().with_limits(self.share));
            if !answer.as_ref().is_err_and(|error| is_out_of_memory(error)) {
                return answer;
            }
        }
        let _alone = self.lock.write().unwrap_or_else(PoisonError::into_inner);
        job(whole.clone())
    }
}

fn is_out_of_memory(error: &(dyn std::error::Error + 'static)) -> bool {
    iter::successors(Some(error), |error| error.source())
        .any(|error| matches!(error.downcast_ref(), Some(Error::Memory { .. })))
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
