//! One thread's part of a search under one rule: the fast path first, and the slow one for what that
//! leaves.

use super::each::SoupCensus;
use super::fast::{FastPath, Outcome};
use super::plan::Plan;
use super::soups::Soups;
use super::tally::{Ending, Subtotal, Tally};
use super::{each, notable, slow};
use crate::context::pipeline::Queued;
use crate::error::{Error, Result};
use crate::rule::Rule;

/// The most memory for the codes that a thread keeps numbers for.
const MAX_TALLY: u64 = 4 << 20;

/// What some soups of one rule have left.
pub struct Counted {
    pub rule: Rule,
    pub subtotal: Subtotal,
    /// The sum of their fingerprints, if they are from a list.
    pub fingerprint: u64,
    /// Those that are to be reported one by one.
    pub each: Vec<SoupCensus>,
}

/// A thread's answer for one run of soups.
#[derive(Default)]
pub struct Answer {
    pub parts: Vec<Counted>,
    /// What reading them gave to note.
    pub notes: Vec<String>,
    /// Why the soup after them could not be read.
    pub fault: Option<Error>,
}

impl Queued for Answer {
    fn bytes(&self) -> u64 {
        let of_part = |part: &Counted| {
            size_of::<Counted>() as u64 + part.subtotal.bytes() + part.each.bytes()
        };
        self.parts.iter().map(of_part).sum()
    }
}

/// A thread's counts, and what it remembers from one run of soups to the next.
pub struct Worker {
    pub plan: Plan,
    tally: Tally,
    fast: Option<FastPath>,
}

impl Worker {
    pub fn new(plan: &Plan) -> Self {
        let tally = Tally::new(plan.wanted.is_some());
        Self { plan: plan.clone(), tally, fast: FastPath::new(plan) }
    }

    /// What `soups` leave.
    pub fn count(&mut self, soups: &Soups) -> Result<Counted> {
        if self.tally.bytes() > MAX_TALLY.min(self.plan.memory() / 8) {
            *self = Self::new(&self.plan);
        }
        let Self { plan, tally, fast } = self;
        let finish =
            |number, outcome, tally: &mut Tally| finish(plan, soups, number, outcome, tally);
        if let Some(fast) = fast {
            fast.run(soups, tally, finish)?;
        }
        let numbers = soups.numbers();
        for number in numbers.clone().filter(|&number| fast.is_none() || !soups.is_small(number)) {
            plan.tick()?;
            let state = soups.start(number, plan)?;
            finish(number, Outcome::Unsettled { state, escaped_cells: 0 }, tally)?;
        }
        let each = each::censuses(plan, soups, tally)?;
        let subtotal = tally.take(numbers.end - numbers.start);
        Ok(Counted { rule: plan.rule.clone(), subtotal, fingerprint: 0, each })
    }
}

/// Counts all that the fast path has not of the soup with this `number`.
fn finish(
    plan: &Plan,
    soups: &Soups,
    number: u64,
    outcome: Outcome,
    tally: &mut Tally,
) -> Result<()> {
    let start = || soups.start(number, plan);
    let ending = match outcome {
        Outcome::Settled(ending) => ending,
        Outcome::Unsettled { state, escaped_cells } => {
            let Some(ending) = slow::count(plan, &start()?, &state, tally, number)? else {
                tally.never_settled();
                return Ok(());
            };
            Ending { population: ending.population.saturating_add(escaped_cells), ..ending }
        }
    };
    tally.settled(number, ending.generations);
    for code in notable::codes(plan, start, ending)? {
        tally.add_code(&code, 1, number);
    }
    Ok(())
}
