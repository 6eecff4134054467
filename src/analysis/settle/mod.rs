//! Runs a small pattern on the direct stepper until it is proved to have settled, which takes a soup
//! some tens of microseconds. `identify` tries this first, and a search does little else.
//!
//! ```text
//! step it                                                     run, fold
//! now and then, remove the gliders that escape                prover, gliders
//! once it seems to repeat, prove that it does,
//!     and look up its islands' objects                        ash, islands, bitmap
//! for `identify`, go back to find the generation it settled   identity, overlay
//! ```

mod ash;
mod bitmap;
mod fold;
mod gliders;
mod identity;
mod islands;
mod overlay;
mod prover;
mod run;

pub use fold::Rotation;
pub use gliders::CODE as GLIDER_CODE;
pub(super) use identity::identify;
pub use prover::{Prover, Verdict};
pub use run::Run;

pub use crate::tiles::Rows;

#[cfg(test)]
mod tests;
