//! Advances patterns.
//!
//! A [`Universe`] runs a rule on a bounded [`grid`] or on the infinite [`plane`]. The plane jumps with
//! HashLife and, while that does not pay, steps tiles directly.

mod checkpoint;
mod grid;
mod pace;
mod plane;
mod state;
mod watch;

pub use crate::sys::cancel::CancelHandle;
pub use crate::sys::limits::Limits;
pub use checkpoint::{Checkpoint, CheckpointEvent};
pub use state::Universe;
pub use watch::{Control, Progress};

#[cfg(test)]
pub(crate) mod tests;
