//! Runs one pattern under many isotropic rules, and keeps the ships, oscillators, guns and puffers.
//!
//! ```text
//! for each number:                                        options
//!     take the rule that the seed gives it                plan
//!     step the pattern by that rule's table               stepper
//!     prove what it becomes                               run
//!     keep what is new, or smaller than before            find
//! ```
//!
//! What a rule yields depends on its number alone, so ranges of numbers can be explored anywhere and
//! joined. The `result` is stored as JSON (`json`), which is also what a `checkpoint` holds.

mod checkpoint;
mod find;
mod json;
mod options;
mod plan;
mod result;
mod run;
mod stepper;

pub use find::Find;
pub use options::ExploreOptions;
pub use result::Exploration;

#[cfg(test)]
mod tests;
