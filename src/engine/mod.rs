//! Advances patterns.
//!
//! A [`Universe`] runs a rule on a bounded [`grid`] or on the infinite [`plane`]. The plane jumps with
//! [`hashlife`] and, while that does not pay, steps [`tiles`] directly.

mod grid;
mod hashlife;
mod limits;
mod pace;
mod plane;
mod tiles;
mod universe;
mod watch;

pub use limits::Limits;
pub use universe::Universe;
pub use watch::{CancelHandle, Control, Progress};

#[cfg(test)]
mod tests;
