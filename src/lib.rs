//! A fast, exact HashLife engine for the Game of Life and other cellular automata.
//!
//! A [`Pattern`] is a set of cells with its [`Rule`] and generation. Parse or load one, advance it
//! by any number of generations, measure it, and write it:
//!
//! ```
//! use lifejump::{Format, Pattern};
//!
//! let acorn: Pattern = "bo$3bo$2o2b3o!".parse()?;
//! let later = acorn.advanced(1_000_000_000_000u64)?;
//! assert_eq!(later.population(), 633u32.into());
//! assert!(later.to_text(Format::Macrocell)?.starts_with("[M2]"));
//! # Ok::<(), lifejump::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Advance many times | [`Universe`] |
//! | Limit the memory, threads or time of any call, follow it, or cancel it | [`Context`] |
//! | Read or write with a choice of rule, format or limit | [`ReadOptions`], [`WriteOptions`] |
//! | Stop a long run and resume it, or run many at once | [`Checkpoint`], [`Batch`] |
//! | Replace a file atomically | [`Pattern::save`], [`OutputFile`] |
//! | Find a period, a lifespan or a census | [`Pattern::identify`], [`IdentifyOptions`] |
//! | Count what random soups leave | [`SearchOptions`], [`SearchCheckpoint`] |
//! | Run a pattern under many rules, for new ships | [`ExploreOptions`] |
//! | Work through very many patterns, or make all the collisions of some ships | [`List`], [`CollideOptions`] |
//! | Put patterns together, or find one in another | [`Pattern::compose`], [`Pattern::find`], [`EditOptions`] |
//! | Follow the population over time | [`Series`] |
//! | Draw PNG, SVG or GIF | The `render` module, with the feature of that name |
//!
//! The default `cli` feature is only for the binary: depend on the crate with
//! `default-features = false`.
//!
//! It also builds for `wasm32-unknown-unknown`, best with `-C target-feature=+simd128`. There it has
//! one thread and no files, and the program gives it a clock with `set_clock`.
#![cfg_attr(not(test), warn(clippy::disallowed_methods, clippy::disallowed_types))]

mod checksum;
mod count;
mod error;
mod geometry;
mod transform;

#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
mod host;

mod context;

mod rule;

#[cfg(any(test, feature = "unstable-internals"))]
mod naive;

mod kernel;

mod tree;

mod pattern;

mod format;

// Public for the front ends.
#[doc(hidden)]
pub mod record;

mod hashlife;
mod larger;
mod ships;
mod tiles;

mod universe;

mod analysis;
mod collide;
mod compose;
mod find;
mod metafy;

mod save;
mod search;

#[cfg(feature = "render")]
pub mod render;

// Public for the front ends.
#[cfg(feature = "editor")]
#[doc(hidden)]
pub mod editor;

// Public for the binary and the Python package, which both run it.
#[cfg(feature = "cli")]
#[doc(hidden)]
#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
pub mod cli;
// The command names the library as any other program would.
#[cfg(feature = "cli")]
extern crate self as lifejump;

#[cfg(feature = "unstable-internals")]
#[doc(hidden)]
pub mod internals;

#[cfg(test)]
mod testing;

pub use num_bigint::{BigInt, BigUint};

pub use count::{brief, parse_coordinate, parse_count};
pub use error::{Error, ErrorKind, FileError, Result, SyntaxError, printable};
pub use geometry::{Point, Rect};

pub use context::{Batch, CancelHandle, Context, Control, Limits, Progress};

pub use rule::{Rule, RuleSearch};

pub use transform::Orientation;
pub use tree::{Combine, Digest, Transform};

pub use pattern::{Comparison, EditOptions, Pattern};

pub use format::{Format, List, ListPlace, Loaded, ReadOptions, WriteOptions};

pub use host::allocator::CountingAllocator;
pub use host::file::OutputFile;
pub use host::memory::{cap_default_memory, default_memory};
#[cfg(target_family = "wasm")]
pub use host::system::set_clock;
pub use universe::{Checkpoint, CheckpointEvent, Universe};

pub use analysis::{
    CensusEntry, Cycle, Diff, Emission, IdentifyOptions, Identity, Kind, Object, ObjectTotals,
    Outlook, Sample, Series, Ship, SoupOptions, Spacing, Statistics, StopReason,
};

pub use collide::{CollideOptions, Collisions};
pub use compose::{Edit, Part};
pub use find::{FindOptions, Match, Matches};
pub use metafy::{Coverage, Metafied};

pub use search::{
    Discovery, Exploration, ExploreOptions, Find, SearchCheckpoint, SearchOptions, SearchProgress,
    SearchResult, SoupCensus, SoupRange, Symmetry,
};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
