//! One time slice of a jump: how wide its waves are, and which threads run them.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::engine::{HashLife, Work};
use super::parallel::{Parallel, ready_level};
use super::result::{WaveScratch, Waves};
use super::stack::Stack;
use super::store::{NoRoom, StepSize};

/// The most misses in a wave. Wider waves fall out of the cache.
const WIDEST: usize = 512;
/// No budget makes a wave narrower than this.
const NARROWEST: usize = 16;
/// Fewer 64x64 squares would leave most of the kernel's lanes empty.
const NARROWEST_LARGE: usize = 4;
/// About the results that stepping one of them spares.
const RESULTS_SPARED: f64 = 1.5;
/// What those are worth where they would push others out of the budget.
const RESULTS_SPARED_WHEN_TIGHT: f64 = 4.0;
/// The bytes of budget for each miss of a wave. A frame takes about 100, and there are many frames.
const BUDGET_PER_MISS: u64 = 32 << 10;
/// The time slices to work alone first, so that a small job never pays for starting threads.
const WARM_UP: u64 = 2;
/// The most time slices to work alone while a helper populates a page.
const SLICES_PER_PAGE: u64 = 32;

impl HashLife {
    /// The narrowest wave of 64x64 squares that the kernel steps for less than the memo would cost.
    fn narrowest_large(&self) -> usize {
        let Some(kernel) = self.kernel() else { return usize::MAX };
        let is_tight = self.work.collections > 0 || self.store.bytes() > self.store.limit() / 4;
        let spared = if is_tight { RESULTS_SPARED_WHEN_TIGHT } else { RESULTS_SPARED };
        let pays = kernel.large_square_cost() as f64 <= spared * self.result_cost() as f64;
        self.tuning.narrowest_large.unwrap_or(if pays { NARROWEST_LARGE } else { usize::MAX })
    }

    /// Works until the next poll, or until the tables that it returns are full. It starts alone,
    /// and calls the other threads at the first wave that is worth sharing.
    pub(super) fn time_slice(&mut self) -> Vec<NoRoom> {
        let first_worker = self.store.start_time_slice();
        let narrowest_large = self.narrowest_large();
        let Self { store, base_case, count, pool, stacks, parallel, work, .. } = self;
        let quota = (self.polled_at + self.quota).saturating_sub(work.results).max(1);
        let affordable = store.limit() / BUDGET_PER_MISS / stacks.len() as u64;
        let widest = affordable.clamp(NARROWEST as u64, WIDEST as u64) as usize;
        let waves = Waves { store, base_case, count, widest, narrowest_large, worker: None };
        let has_threads = work.results >= WARM_UP * self.quota && !pool.is_alone();

        // While a helper populates a page, which can take many slices, the others must not wait for it.
        if has_threads
            && let Some(page) = store.due_page()
            && pool.start_helpers() > 1
        {
            let mut end = Alone::Finished;
            let most = SLICES_PER_PAGE * self.quota;
            let run = |scratch: &mut WaveScratch, has_page: &AtomicBool| {
                let is_over = |stack: &Stack| has_page.load(Relaxed) || stack.results >= most;
                end = work_alone(waves, stacks, scratch, is_over, None);
            };
            pool.beside(run, || page.populate());
            stacks.iter_mut().for_each(|stack| work.take_from(stack));
            return end.full();
        }

        let may_share = has_threads && self.sharing.start();
        // Helpers may have work left from an earlier slice. If sharing has since been found slower,
        // this thread runs their stacks too.
        let end = if may_share && !stacks[1..].iter().all(Stack::is_idle) {
            Alone::WorthSharing
        } else {
            let is_over = |stack: &Stack| stack.results >= quota;
            work_alone(waves, stacks, pool.local(), is_over, may_share.then_some(parallel))
        };
        let full = if let (Alone::WorthSharing, Some((level, node))) = (end, self.request) {
            stacks.resize_with(pool.start_helpers(), Stack::default);
            parallel.open(stacks.len(), self.quota);
            let answers = store.results(level, StepSize::Partial);
            pool.each_thread(stacks, |scratch, thread, stack| {
                let waves = Waves { worker: Some(first_worker.with_thread(thread)), ..waves };
                // The first thread holds the root's frame, so it is the one to see the end.
                let is_done = || thread == 0 && answers.is_known(node);
                parallel.work(thread, waves, stack, scratch, is_done);
            });
            parallel.take_full()
        } else {
            end.full()
        };

        let before = work.results;
        stacks.iter_mut().for_each(|stack| work.take_from(stack));
        if has_threads {
            self.sharing.finish(work.results - before);
        }
        full
    }
}

/// Why a thread has stopped working alone.
#[derive(Clone, Copy)]
enum Alone {
    Finished,
    Full(NoRoom),
    WorthSharing,
}

impl Alone {
    fn full(self) -> Vec<NoRoom> {
        if let Self::Full(table) = self { vec![table] } else { Vec::new() }
    }
}

/// Runs all `stacks` on this thread until each `is_over` or idle, or a table is full, or a wave comes
/// that `parallel` would share.
fn work_alone(
    waves: Waves,
    stacks: &mut [Stack],
    scratch: &mut WaveScratch,
    is_over: impl Fn(&Stack) -> bool,
    parallel: Option<&Parallel>,
) -> Alone {
    let has_helpers_work = !stacks[1..].iter().all(Stack::is_idle);
    loop {
        let mut has_worked = false;
        for stack in stacks.iter_mut() {
            while !is_over(stack) {
                // A thread that has been alone has finished all that it waits for.
                let level =
                    if has_helpers_work { ready_level(waves.store, stack) } else { stack.top };
                let Some(level) = level else { break };
                if parallel.is_some_and(|it| it.is_worth_sharing(waves.store, level, stack)) {
                    return Alone::WorthSharing;
                }
                if let Err(table) = waves.advance(level, stack, scratch) {
                    return Alone::Full(table);
                }
                has_worked = true;
            }
        }
        if !has_worked {
            return Alone::Finished;
        }
    }
}

impl Work {
    /// Counts the results that `stack` has found since this was last called.
    fn take_from(&mut self, stack: &mut Stack) {
        self.results += std::mem::take(&mut stack.results);
        self.base_cases += std::mem::take(&mut stack.base_cases);
        self.partial_results += std::mem::take(&mut stack.partial_results);
    }
}
