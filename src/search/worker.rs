//! One thread's part of a search: the fast path first, and the slow one for what that leaves.

use std::ops::Range;

use super::fast::{FastPath, Outcome};
use super::plan::Plan;
use super::tally::{Ending, Subtotal, Tally};
use super::{notable, slow};
use crate::error::Result;

/// The most memory for the codes that a thread keeps numbers for.
const MAX_TALLY: u64 = 4 << 20;

/// A thread's counts, and what it remembers from one run of soups to the next.
pub struct Worker {
    plan: Plan,
    tally: Tally,
    fast: Option<FastPath>,
}

impl Worker {
    pub fn new(plan: &Plan) -> Self {
        Self { plan: plan.clone(), tally: Tally::default(), fast: FastPath::new(plan) }
    }

    /// What the soups with these numbers leave.
    pub fn count(&mut self, soups: Range<u64>) -> Result<Subtotal> {
        if self.tally.bytes() > MAX_TALLY.min(self.plan.memory() / 8) {
            *self = Self::new(&self.plan);
        }
        let count = soups.end - soups.start;
        let Self { plan, tally, fast } = self;
        match fast {
            Some(fast) => {
                fast.run(soups, tally, |soup, outcome, tally| finish(plan, soup, outcome, tally))?
            }
            None => {
                for soup in soups {
                    plan.tick()?;
                    let outcome = Outcome::Unsettled { state: plan.soup(soup)?, escaped_cells: 0 };
                    finish(plan, soup, outcome, tally)?;
                }
            }
        }
        Ok(tally.take(count))
    }
}

/// Counts all that the fast path has not of the soup numbered `soup`.
fn finish(plan: &Plan, soup: u64, outcome: Outcome, tally: &mut Tally) -> Result<()> {
    let ending = match outcome {
        Outcome::Settled(ending) => ending,
        Outcome::Unsettled { state, escaped_cells } => {
            let Some(ending) = slow::count(plan, &state, tally, soup)? else {
                tally.never_settled();
                return Ok(());
            };
            Ending { population: ending.population + escaped_cells, ..ending }
        }
    };
    tally.settled(soup, ending.generations);
    notable::codes(plan, soup, ending)?.iter().for_each(|code| tally.add_code(code, 1, soup));
    Ok(())
}
