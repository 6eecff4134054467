//! What every way of advancing cells can do, and the one loop that drives it.

use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};

use super::schedule::Estimate;
use crate::context::Control;
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::tree::{Moments, Tree};

/// What a backend says about itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Status {
    /// About the nanoseconds of all its work so far. It is counted, never timed.
    pub cost: u64,
    /// The part of that which went into partial results, and which longer advances would have spared.
    pub partial_cost: u64,
    /// The bytes in use.
    pub memory: u64,
    /// About the generations that the work of this call is worth, if that is more than it has finished.
    pub progress: f64,
    /// The generations in its stride, if it has one.
    pub stride: u64,
    pub is_short_of_memory: bool,
}

/// Is told a backend's status, and how to find the generations that it has finished in this call,
/// and says whether to go on. Once it has said to pause or stop, it keeps saying so. A pause waits for
/// a point at which little work is lost.
pub type Supervisor<'a> = dyn FnMut(Status, &dyn Fn() -> BigUint) -> Control + 'a;

/// How the next advances relate to the whole job.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    /// Each is asked for all that is left.
    Whole,
    /// They are parts of a job that has `left` generations to go.
    Part { left: f64 },
    /// They are so short that their cost says nothing about the job's.
    Untypical,
}

/// An exact way to advance cells under one rule.
pub trait Backend: Send + Sync {
    /// Its name in a trace.
    fn name(&self) -> &'static str;

    /// Replaces the cells, and keeps what is remembered.
    fn load(&mut self, tree: &Tree) -> Result<()>;

    /// A copy of the cells.
    fn tree(&mut self) -> Result<Tree>;

    /// Advances by some of the `most` generations that are left, and returns how many. That may
    /// be 0, if it has changed its plan so that a later call gets further. It polls `supervisor` if it
    /// takes longer than a few time slices. After an error, no generation has passed.
    fn advance(
        &mut self,
        most: &BigUint,
        odd_start: bool,
        supervisor: &mut Supervisor,
    ) -> Result<BigUint>;

    fn status(&self) -> Status;

    fn set_pace(&mut self, _pace: Pace) {}

    /// The moments of the cells, counted from any point.
    fn moments(&mut self) -> Result<Moments> {
        Ok(self.tree()?.moments())
    }

    /// Drops the cells, and most of its memory, because another backend takes over.
    fn unload(&mut self) {}

    /// If it steps directly and could hold `tree`: what advancing that by `count` would cost.
    fn estimate(&self, _tree: &Tree, _count: f64) -> Option<Estimate> {
        None
    }

    /// The number of cells, if it can tell without a copy.
    fn population(&self) -> Option<BigUint> {
        None
    }

    /// The smallest rectangle around any cells, if it can tell without a copy.
    fn bounds(&self) -> Option<Option<Rect>> {
        None
    }
}

/// What came of an advance.
#[derive(Debug)]
pub struct Advance {
    /// The generations that passed. Fewer than asked for, without an error, means a pause.
    pub done: BigUint,
    pub outcome: Result<()>,
}

/// Advances `backend` by `count` generations, which is not 0, unless `supervisor` or an error ends it.
pub fn drive(
    backend: &mut dyn Backend,
    count: &BigUint,
    odd_start: bool,
    supervisor: &mut Supervisor,
) -> Advance {
    let mut done = BigUint::ZERO;
    let outcome = loop {
        let from_start =
            &mut |status, more: &dyn Fn() -> BigUint| supervisor(status, &|| &done + more());
        match backend.advance(&(count - &done), odd_start != done.bit(0), from_start) {
            Ok(generations) => done += generations,
            Err(error) => break Err(error),
        }
        if done == *count {
            break Ok(());
        }
        match supervisor(backend.status(), &|| done.clone()) {
            Control::Stop => break Err(Error::Cancelled),
            Control::Pause if !done.is_zero() => break Ok(()),
            _ => {}
        }
    };
    Advance { done, outcome }
}

/// A count for estimates. It stays finite, so that differences and products do too.
pub fn roughly(count: &BigUint) -> f64 {
    count.to_f64().unwrap_or(f64::MAX).min(1e100)
}
