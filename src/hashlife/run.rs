//! One jump: runs the waves in time slices, and between them reports, grows and collects.

use num_bigint::BigUint;

use super::count::{Count, Stride};
use super::engine::{HashLife, Work};
use super::parallel::ready_level;
use super::result::Waves;
use super::stack::Stack;
use super::store::{DEEP, NoRoom, StepSize};
use crate::error::{Error, Result};
use crate::tree::{Level, NodeId};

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
/// About the least memory that a level and its frame need during a jump.
const LEVEL_BYTES: u64 = 1600;
/// What a level takes for a gun, which is the figure to suggest.
const BUSY_LEVEL_BYTES: u64 = 24 << 10;
/// The time slices to work alone first, so that a small job never pays for starting threads.
const WARM_UP: u64 = 2;

/// Why a jump ended early. The cells are then as they were before it.
#[derive(Debug)]
pub enum Halt {
    /// The caller said so, when this many generations had been reached.
    Interrupted(BigUint),
    /// Even the bare work in hand did not fit, when this many generations had been reached. A
    /// shorter jump may.
    Overflowed(Error, BigUint),
    /// The tree would be too deep, for any budget or for this one.
    TooDeep(Error),
}

impl Halt {
    /// That of a jump for which no room was made.
    fn without_room(error: Error, reached: BigUint) -> Self {
        match error {
            Error::Cancelled => Self::Interrupted(reached),
            error => Self::Overflowed(error, reached),
        }
    }
}

impl HashLife {
    /// Advances the cells by `generations`, which is not 0, and is 1 if `odd_start`. After each time
    /// slice it asks `go_on` whether to continue.
    pub fn jump(
        &mut self,
        generations: &BigUint,
        odd_start: bool,
        go_on: &mut dyn FnMut(&Self) -> bool,
    ) -> Result<(), Halt> {
        debug_assert!(*generations == BigUint::from(1u8) || !odd_start);
        debug_assert!(self.stacks.iter().all(Stack::is_idle), "the last jump has been wound up");
        if self.root.square.is_empty() {
            return Ok(());
        }
        let count = Count::new(generations, self.count.stride, odd_start);
        let level = self.level_for(&count.digits);
        self.check_depth(level).map_err(Halt::TooDeep)?;
        // Partial results hold for as long as the count's bits below their level stay the same.
        if let Some(first) = count.differs_from(&self.count) {
            self.store.forget(StepSize::Partial, first);
        }
        self.count = count;
        let outcome = match self.with_room(&mut 0, |life| life.request(level)) {
            Ok(()) => self.run(go_on),
            Err(error) => Err(Halt::without_room(error, BigUint::ZERO)),
        };
        match (&outcome, self.request.take()) {
            (Ok(()), Some((level, node))) => {
                let result = self.store.results(level, StepSize::Partial).get(node);
                self.set_cropped_root(level.down(), result);
            }
            _ => self.stacks.iter_mut().for_each(|stack| stack.abandon(&self.store)),
        }
        if let Err(Halt::Overflowed(..)) = outcome {
            self.drop_unused_levels();
        }
        outcome
    }

    pub fn stride(&self) -> Stride {
        self.count.stride
    }

    /// Makes later jumps take `stride`, which the rule must allow: an odd one changes the parity.
    pub fn set_stride(&mut self, stride: Stride) {
        if stride != self.count.stride {
            self.store.forget(StepSize::Stride, Level(0));
            self.store.forget(StepSize::Partial, Level(0));
            self.count = Count::new(&BigUint::ZERO, stride, false);
        }
    }

    fn check_depth(&self, level: Level) -> Result<()> {
        level.down().check()?;
        let needed = u64::from(level.0) * LEVEL_BYTES;
        if level > DEEP && needed > self.store.limit_for(needed) {
            return Err(self.store.out_of_memory(u64::from(level.0) * BUSY_LEVEL_BYTES));
        }
        Ok(())
    }

    /// Asks for the result of the root, padded to `level`.
    fn request(&mut self, level: Level) -> Result<()> {
        let node = self.padded_root(level)?;
        // The root is so wide that the whole count is less than its full step.
        let size = StepSize::Partial;
        self.store.grow(NoRoom { level, size: Some(size) }, 1)?;
        let misses = self.store.results(level, size).claim(None, &[node], &mut [NodeId::EMPTY]);
        if misses > 0 {
            self.stacks[0].push(level, size, &[node], None);
        }
        self.request = Some((level, node));
        Ok(())
    }

    /// Works until all stacks are idle.
    fn run(&mut self, go_on: &mut dyn FnMut(&Self) -> bool) -> Result<(), Halt> {
        let mut attempts = 0;
        while !self.stacks.iter().all(Stack::is_idle) {
            if self.work.results >= self.polled_at + self.quota {
                self.store.age(self.work.results - self.polled_at);
                self.polled_at = self.work.results;
                if !go_on(self) {
                    return Err(Halt::Interrupted(self.reached()));
                }
            }
            let before = self.work;
            let full = self.time_slice();
            let each = self.result_cost();
            self.work.cost += (self.work.results - before.results) * each;
            self.work.partial_cost += (self.work.partial_results - before.partial_results) * each;
            if self.work.results > before.results {
                attempts = 0;
            }
            let room = self.make_room(&full, &mut attempts);
            room.map_err(|error| Halt::without_room(error, self.reached()))?;
        }
        Ok(())
    }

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
    fn time_slice(&mut self) -> Vec<NoRoom> {
        let first_worker = self.store.start_time_slice();
        let narrowest_large = self.narrowest_large();
        let Self { store, base_case, count, pool, stacks, parallel, work, .. } = self;
        let quota = (self.polled_at + self.quota).saturating_sub(work.results).max(1);
        let affordable = store.limit() / BUDGET_PER_MISS / stacks.len() as u64;
        let widest = affordable.clamp(NARROWEST as u64, WIDEST as u64) as usize;
        let waves = Waves { store, base_case, count, widest, narrowest_large, worker: None };
        let has_threads = work.results >= WARM_UP * self.quota && !pool.is_alone();
        let may_share = has_threads && self.sharing.start();

        // Helpers may have work left from an earlier slice. If sharing has since been found slower,
        // this thread runs their stacks too.
        let has_helpers_work = !stacks[1..].iter().all(Stack::is_idle);
        let mut shares = has_helpers_work && may_share;
        let mut full = Vec::new();
        for stack in stacks.iter_mut() {
            while !shares && full.is_empty() && stack.results < quota {
                // A thread that has been alone has finished all that it waits for.
                let level = if has_helpers_work { ready_level(store, stack) } else { stack.top };
                let Some(level) = level else { break };
                shares = may_share && parallel.is_worth_sharing(store, level, stack);
                if !shares && let Err(table) = waves.advance(level, stack, pool.local()) {
                    full.push(table);
                }
            }
        }
        if shares && let Some((level, node)) = self.request {
            stacks.resize_with(pool.start_helpers(), Stack::default);
            parallel.open(stacks.len(), self.quota);
            let answers = store.results(level, StepSize::Partial);
            pool.each_thread(stacks, |scratch, thread, stack| {
                let waves = Waves { worker: Some(first_worker.with_thread(thread)), ..waves };
                // The first thread holds the root's frame, so it is the one to see the end.
                let is_done = || thread == 0 && answers.is_known(node);
                parallel.work(thread, waves, stack, scratch, is_done);
            });
            full = parallel.take_full();
        }

        let before = work.results;
        stacks.iter_mut().for_each(|stack| work.take_from(stack));
        if has_threads {
            self.sharing.finish(work.results - before);
        }
        full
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
