//! Runs soups on the direct stepper until each is proved to have settled, or has had its share of work.
//! Two run at a time, which hides the stepper's latency; neither has any effect on the other.

use std::fmt::Write;
use std::ops::Range;

use super::plan::Plan;
use super::symmetry::{self, Strip};
use super::tally::{CodeId, Ending, Tally};
use crate::analysis::settle::{GLIDER_CODE, Prover, Rows, Run, Verdict};
use crate::error::Result;
use crate::pattern::Pattern;

/// Soups are moved this far right and down, which keeps their first cells off the edges of tiles.
const MARGIN: i64 = 4;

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
    mirrors_soups: bool,
    seed: String,
    strips: Vec<Strip>,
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
            mirrors_soups: symmetry::is_mirrored(&plan.rule),
            seed: plan.root.clone(),
            strips: Vec::new(),
        })
    }

    /// Runs the soups with these `numbers`, and gives each one's number and outcome to `finish`, in
    /// no particular order.
    pub fn run(
        &mut self,
        mut numbers: Range<u64>,
        tally: &mut Tally,
        mut finish: impl FnMut(u64, Outcome, &mut Tally) -> Result<()>,
    ) -> Result<()> {
        let mut soups = Vec::new();
        for number in numbers.by_ref().take(2) {
            let run = self.idle.pop().unwrap_or_else(|| self.prover.new_run());
            let mut soup = Soup { number, run };
            self.load(&mut soup, number);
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
                    Some(number) => self.load(soup, number),
                    None => self.idle.push(soups.remove(index).run),
                }
            }
        }
    }

    /// Starts the soup with this `number` in the memory of `soup`.
    fn load(&mut self, soup: &mut Soup, number: u64) {
        if self.prover.forget_beyond(MAX_CACHE.min(self.plan.memory() / 8)) {
            self.ids.clear();
        }
        self.seed.truncate(self.plan.root.len());
        _ = write!(self.seed, "{number}");
        self.plan.symmetry.lay_out(self.seed.as_bytes(), self.mirrors_soups, &mut self.strips);
        let columns = self.strips.chunk_by(|a, b| (a.x, a.y + 1) == (b.x, b.y));
        let cells = columns.flat_map(|column| column.chunks(32)).map(|strips| Rows {
            x: i64::from(strips[0].x) + MARGIN,
            y: i64::from(strips[0].y) + MARGIN,
            plane: 0,
            rows: std::array::from_fn(|y| strips.get(y).map_or(0, |strip| strip.bits)),
        });
        soup.number = number;
        self.prover.start(&mut soup.run, cells);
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
