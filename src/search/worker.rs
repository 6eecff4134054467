//! One thread's part of a search: the fast path first, and the slow one for what that leaves.

use std::ops::Range;

use super::fast::{FastPath, Outcome};
use super::job::Job;
use super::tally::{Ending, Subtotal, Tally};
use super::{notable, slow};
use crate::error::Result;

/// The most codes that a thread keeps numbers for.
const MAX_CODES: usize = 1 << 13;

/// A thread's counts, and what it remembers from one run of soups to the next.
pub struct Worker<'a> {
    job: &'a Job,
    tally: Tally,
    fast: Option<FastPath<'a>>,
}

impl<'a> Worker<'a> {
    pub fn new(job: &'a Job) -> Self {
        Self { job, tally: Tally::default(), fast: FastPath::new(job) }
    }

    /// What the soups with these numbers leave.
    pub fn count(&mut self, soups: Range<u64>) -> Result<Subtotal> {
        if self.tally.len() > MAX_CODES {
            *self = Self::new(self.job);
        }
        for soup in soups {
            let Some(ending) = self.count_objects(soup)? else {
                self.tally.never_settled();
                continue;
            };
            self.tally.settled(soup, ending.generations);
            for code in notable::codes(self.job, soup, ending)? {
                self.tally.add_code(&code, 1, soup);
            }
        }
        Ok(self.tally.take())
    }

    /// Counts what a soup leaves, and tells how it ended if it did.
    fn count_objects(&mut self, soup: u64) -> Result<Option<Ending>> {
        let outcome = match &mut self.fast {
            Some(fast) => fast.run(soup, &mut self.tally)?,
            None => Outcome::Unsettled { state: self.job.soup(soup)?, escaped_cells: 0 },
        };
        match outcome {
            Outcome::Settled(ending) => Ok(Some(ending)),
            Outcome::Unsettled { state, escaped_cells } => {
                let ending = slow::count(self.job, &state, &mut self.tally, soup)?;
                Ok(ending.map(|it| Ending { population: it.population + escaped_cells, ..it }))
            }
        }
    }
}
