//! Larger than Life: a cell counts the live cells up to 500 away, each with a weight.

mod definition;
pub(super) mod notation;
mod stencil;
#[cfg(test)]
mod tests;

pub use definition::{Counts, Larger};
pub use stencil::Stencil;
