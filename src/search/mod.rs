//! Runs random soups, or the patterns of a list, in bulk, and counts the objects that they leave.
//!
//! Seeds, symmetries and codes are Catagolue's. What a soup adds to the census depends on its cells
//! alone, so ranges of soups can be searched anywhere, in any order, and added up.
//!
//! ```text
//! for each soup:                                          threads, worker
//!     lay out the bits of its seed                        soups, symmetry, layout
//!         or read it from the list                        list, listed
//!     step it until it is proved to have settled          fast, analysis::settle
//!     if that takes too long, give it to `identify`       slow
//!     if that finds no end, name what grows               growth, codes
//!     report it by itself, if that is wanted              each
//! ```
//!
//! The counts add up to a `result`. It is stored as JSON (`json`, `read`, `upgrade`), which is also
//! what a `checkpoint` holds.

mod checkpoint;
mod codes;
mod each;
mod entries;
mod explore;
mod fast;
mod growth;
mod json;
mod layout;
mod list;
mod listed;
mod notable;
mod old_codes;
mod options;
mod plan;
mod progress;
mod range;
mod read;
mod result;
mod shares;
mod slow;
mod soups;
mod symmetry;
mod tally;
mod text;
mod threads;
mod upgrade;
mod worker;

pub use checkpoint::SearchCheckpoint;
pub use each::SoupCensus;
pub use explore::{Exploration, ExploreOptions, Find};
pub use options::SearchOptions;
pub use progress::{Discovery, SearchProgress};
pub use range::SoupRange;
pub use result::SearchResult;
pub use symmetry::Symmetry;

#[cfg(test)]
mod tests;
