//! The infinite plane: HashLife and, for a rule with a kernel, direct stepping beside it.
//!
//! | File | Job |
//! |---|---|
//! | [`memo`] | HashLife as a backend |
//! | [`jump_length`], [`thrashing`] | Keep its jumps short enough to be stopped, and to fit in memory |
//! | [`clock`], [`stride`] | Guess the period of a machine's clock, and count whether steps of it pay |
//! | [`cycle`] | Skips whole periods of a pattern that repeats |
//! | [`tiles`] | Tiles and ships as a backend |

mod clock;
mod cycle;
mod jump_length;
mod memo;
mod stride;
mod thrashing;
mod tiles;

use super::backend::Backend;
use super::schedule::Scheduler;
use crate::context::CurrentContext;
use crate::host::limits::Limits;
use crate::rule::program::Program;
pub use cycle::CycleWatch;
use memo::PlaneMemo;
use tiles::PlaneTiles;

/// What runs `program`, whose states have `planes` bits.
pub fn engine(
    program: &Program,
    planes: usize,
    limits: &Limits,
    context: &CurrentContext,
) -> Box<dyn Backend> {
    let memo = Box::new(PlaneMemo::new(program, planes, limits, context));
    let Some(kernel) = memo.kernel().cloned() else { return memo };
    let tiles = Box::new(PlaneTiles::new(kernel, limits, context));
    Box::new(Scheduler::new(memo, tiles, limits.tuning))
}

#[cfg(test)]
mod tests;
