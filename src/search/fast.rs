//! Runs soups on the direct stepper until each is proved to have settled, or has had its share of work.
//! Two run at a time, which hides the stepper's latency; neither has any effect on the other.

use super::plan::Plan;
use super::soups::{Scratch, Soups};
use super::tally::{CodeId, Ending, Tally};
use crate::analysis::settle::{GLIDER_CODE, Prover, Run, Verdict};
use crate::error::Result;
use crate::pattern::Pattern;

/// Soups are moved this far right and down, which keeps their first cells off the edges of tiles.
pub const MARGIN: i64 = 4;
/// Where the middle of a pattern from a list is put: as that of a 16x16 soup is.
pub const CENTRE: i64 = MARGIN + 8;

/// The most memory for remembered islands.
const MAX_CACHE: u64 = 4 << 20;

/// How far the direct stepper got with a soup.
pub enum Outcome {
    /// Its objects are counted.
    Settled(Ending),
    /// It has become `state`, but for some escaped gliders, which are counted.
    Unsettled { state: Pattern, escaped_cells: u64 },
}

/// A soup that is running.
struct Soup {
    number: u64,
    run: Run,
}

/// One thread's stepper, with all the memory that soups need.
pub struct FastPath {
    plan: Plan,
    prover: Prover,
    /// For each island's number, the ids of its codes, once they are known.
    ids: Vec<Vec<CodeId>>,
    /// The runs that no soup is using.
    idle: Vec<Run>,
    scratch: Scratch,
}

impl FastPath {
    /// `None` if the rule has a bounded grid, or the direct stepper does not run it.
    pub fn new(plan: &Plan) -> Option<Self> {
        let mut prover = Prover::new(&plan.rule)?;
        if let Some(rotation) = plan.symmetry.rotation() {
            prover.fold(rotation, MARGIN);
        }
        Some(Self {
            plan: plan.clone(),
            prover,
            ids: Vec::new(),
            idle: Vec::new(),
            scratch: Scratch::default(),
        })
    }

    /// Runs those of `all` that are small, and gives each one's number and outcome to `finish`, in
    /// no particular order.
    pub fn run(
        &mut self,
        all: &Soups,
        tally: &mut Tally,
        mut finish: impl FnMut(u64, Outcome, &mut Tally) -> Result<()>,
    ) -> Result<()> {
        let mut numbers = all.numbers().filter(|&number| all.is_small(number));
        let mut soups = Vec::new();
        for number in numbers.by_ref().take(2) {
            let run = self.idle.pop().unwrap_or_else(|| self.prover.new_run());
            let mut soup = Soup { number, run };
            self.load(&mut soup, all, number);
            soups.push(soup);
        }
        loop {
            self.plan.tick()?;
            match &mut soups[..] {
                [] => return Ok(()),
                [only] => only.run.advance(),
                [first, second, ..] => first.run.advance_both(&mut second.run),
            }
            for index in (0..soups.len()).rev() {
                let soup = &mut soups[index];
                let Some(outcome) = self.outcome(soup, tally)? else { continue };
                finish(soup.number, outcome, tally)?;
                match numbers.next() {
                    Some(number) => self.load(soup, all, number),
                    None => self.idle.push(soups.remove(index).run),
                }
            }
        }
    }

    /// Starts the soup with this `number` in the memory of `soup`.
    fn load(&mut self, soup: &mut Soup, all: &Soups, number: u64) {
        if self.prover.forget_beyond(MAX_CACHE.min(self.plan.memory() / 8)) {
            self.ids.clear();
        }
        soup.number = number;
        self.prover.start(&mut soup.run, all.rows(number, &mut self.scratch).iter().copied());
    }

    /// What has become of `soup`, unless it should run on. What it is known to leave is counted.
    fn outcome(&mut self, soup: &mut Soup, tally: &mut Tally) -> Result<Option<Outcome>> {
        let Soup { number, run } = soup;
        self.plan.check_room(2 * run.bytes())?;
        let Some(verdict) = self.prover.look(run) else { return Ok(None) };
        if run.escaped_gliders() > 0 {
            tally.add_code(GLIDER_CODE, run.escaped_gliders(), *number);
        }
        Ok(Some(match verdict {
            Verdict::Settled { generation, population } => {
                self.count_islands(*number, tally);
                Outcome::Settled(Ending { generations: generation, population })
            }
            Verdict::Unsettled => Outcome::Unsettled {
                state: run.pattern(&self.plan.rule, self.plan.memory())?,
                escaped_cells: run.escaped_cells(),
            },
        }))
    }

    /// Counts the objects of the soup with this `number`, which has just settled.
    fn count_islands(&mut self, number: u64, tally: &mut Tally) {
        for (island, codes) in self.prover.islands() {
            if island >= self.ids.len() {
                self.ids.resize(island + 1, Vec::new());
            }
            let ids = &mut self.ids[island];
            if ids.is_empty() {
                ids.extend(codes.iter().map(|code| tally.id(code)));
            }
            ids.iter().for_each(|&id| tally.add(id, 1, number));
        }
    }
}
