//! A fast, exact HashLife engine for the Game of Life and other cellular automata.

mod error;
mod geometry;

mod rule;

#[cfg(test)]
mod naive;

mod tree;

mod pattern;

#[cfg(feature = "render")]
pub mod render;

#[cfg(test)]
mod testing;

pub use num_bigint::{BigInt, BigUint};

pub use error::{Error, ErrorKind, Result, SyntaxError};
pub use geometry::{Point, Rect};

pub use rule::{Rule, RuleSearch};

pub use tree::{Digest, Transform};

pub use pattern::Pattern;
