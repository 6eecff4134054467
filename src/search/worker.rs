//! One thread's part of a search.

use std::ops::Range;

use super::job::Job;
use super::tally::{Subtotal, Tally};
use crate::analysis::IdentifyOptions;
use crate::error::Result;

/// The most codes that a thread keeps numbers for.
const MAX_CODES: usize = 1 << 14;

/// A thread's counts, and what it remembers from one run of soups to the next.
pub struct Worker<'a> {
    job: &'a Job,
    tally: Tally,
}

impl<'a> Worker<'a> {
    pub fn new(job: &'a Job) -> Self {
        Self { job, tally: Tally::default() }
    }

    /// What the soups with these numbers leave.
    pub fn count(&mut self, soups: Range<u64>) -> Result<Subtotal> {
        if self.tally.len() > MAX_CODES {
            *self = Self::new(self.job);
        }
        let options = IdentifyOptions::default().limits(self.job.limits).max_generations(1 << 17);
        for number in soups {
            let identity =
                options.identify_with(&self.job.soup(number)?, |_| self.job.control())?;
            match identity.census.zip(identity.lifespan) {
                Some((census, lifespan)) => {
                    for entry in census {
                        self.tally.add_code(&entry.apgcode, entry.count, number);
                    }
                    self.tally.settled(number, lifespan);
                }
                None => {
                    self.tally.add_code("PATHOLOGICAL", 1, number);
                    self.tally.never_settled();
                }
            }
        }
        Ok(self.tally.take())
    }
}
