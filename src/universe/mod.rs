//! Advances patterns.
//!
//! A [`Universe`] drives one [`backend`]. For most rules that is two under the [`schedule`]: one
//! that jumps by HashLife and one that steps directly, either on the infinite [`plane`] or on a
//! bounded [`grid`].

mod backend;
mod checkpoint;
mod edit;
mod filled;
mod grid;
mod plane;
mod schedule;
mod state;
mod until_change;

#[cfg(test)]
use crate::context::{Control, Limits, Progress};
pub use checkpoint::{Checkpoint, CheckpointEvent};
pub(crate) use grid::Surface;
pub use state::Universe;

#[cfg(test)]
mod tests;
