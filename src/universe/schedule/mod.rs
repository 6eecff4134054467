//! Two backends as one: a memo and a direct stepper.
//!
//! | File | Job |
//! |---|---|
//! | [`costs`] | What each has cost so far |
//! | [`estimate`] | What each is expected to cost |
//! | [`policy`] | Which should have the cells |
//! | [`scheduler`] | Moves the cells as the policy says, or when one runs out of memory |

mod costs;
mod estimate;
mod policy;
mod scheduler;

pub use estimate::{Doubt, Estimate};
pub use scheduler::Scheduler;

#[cfg(test)]
mod tests;
