//! A fast, exact HashLife engine for the Game of Life and other cellular automata.

mod count;
mod crew;
mod error;
mod geometry;

mod rule;

#[cfg(test)]
mod naive;

mod kernel;

mod tree;

mod store;

mod pattern;

mod format;
#[cfg(feature = "render")]
pub mod render;

mod engine;

mod analysis;

#[cfg(test)]
mod testing;

pub use num_bigint::{BigInt, BigUint};

pub use count::parse_count;
pub use error::{Error, ErrorKind, Result, SyntaxError, printable};
pub use geometry::{Point, Rect};

pub use rule::{Rule, RuleSearch};

pub use tree::{Digest, Transform};

pub use pattern::Pattern;

pub use format::{Format, Loaded, ReadOptions, WriteOptions};

pub use engine::{CancelHandle, Control, Limits, Progress, Universe};
pub use store::default_memory;

pub use analysis::{
    CensusEntry, Cycle, Diff, IdentifyOptions, Identity, Kind, Outlook, Sample, Series,
    SoupOptions, Spacing, StopReason,
};
