//! One jump: runs the waves in time slices, and between them reports, grows and collects.

use num_bigint::BigUint;

use super::count::{Count, Stride};
use super::engine::HashLife;
use super::stack::Stack;
use super::store::{DEEP, NoRoom, StepSize};
use crate::error::{Error, Result};
use crate::tree::{Level, NodeId};

/// About the least memory that a level and its frame need during a jump.
const LEVEL_BYTES: u64 = 1600;
/// What a level takes for a gun, which is the figure to suggest.
const BUSY_LEVEL_BYTES: u64 = 24 << 10;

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
}
