//! What a pattern is and what becomes of it.
//!
//! [`rounds`] runs a pattern in rounds of growing length and, after each, looks for one of three
//! proofs: that the whole pattern repeats ([`period`]), that it has fallen apart into periodic
//! bodies which can never meet ([`bodies`]), or that it lays periodic streams for ever
//! ([`linear_growth`]). Hashes and populations only suggest what to try; every claim is checked cell
//! for cell. All of it runs in one [`runner`], which keeps the limits.
//!
//! A small pattern that settles needs no rounds: [`settle`] gives the same answer far sooner.

mod ash;
mod bodies;
pub(crate) mod cells;
pub(crate) mod census;
mod code;
mod diff;
mod emissions;
mod encounters;
mod ending;
pub(crate) mod envelope;
mod given_period;
mod identify;
mod identity;
mod lifespan;
mod lineage;
mod linear_growth;
pub(crate) mod names;
mod objects;
mod parts;
pub(crate) mod period;
pub(crate) mod population;
mod records;
mod rewind;
mod rounds;
mod rows;
mod rule_range;
mod runner;
mod separation;
mod series;
pub(crate) mod settle;
mod skeleton;
mod soup;
mod statistics;
#[cfg(test)]
mod tests;
mod totals;
mod work;

pub use diff::Diff;
pub use identify::IdentifyOptions;
pub use identity::{
    CensusEntry, Cycle, Emission, Identity, Kind, Object, Outlook, Ship, Statistics, StopReason,
};
pub use series::{Sample, Series, Spacing};
pub use soup::SoupOptions;
pub(crate) use soup::split_mix;
pub use totals::ObjectTotals;
