//! Advances patterns.
//!
//! A [`Universe`] drives one [`backend`]. For most rules that is two under the [`schedule`]: one
//! that jumps by HashLife and one that steps directly, either on the infinite [`plane`] or on a
//! bounded [`grid`].

mod backend;
mod checkpoint;
mod filled;
mod grid;
mod plane;
mod schedule;
mod state;
mod watch;

pub use crate::host::cancel::CancelHandle;
pub use crate::host::limits::Limits;
pub use checkpoint::{Checkpoint, CheckpointEvent};
pub(crate) use grid::Surface;
pub use state::Universe;
pub use watch::{Control, Progress};

#[cfg(test)]
mod tests;
