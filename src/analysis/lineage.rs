//! Finds the bodies that lie too close to other cells to be told from them by distance.
//!
//! The pattern is run, and [`separation`] follows which of its first cells have had to do with each
//! other. Such a set is a *lineage*. The pieces of one object are soon one lineage, usually before
//! anything else disturbs them. Only its dying sparks stay apart, so a lineage is run alone into its
//! cycle, and that cycle is run backwards to find the whole object.

use hashbrown::HashMap;

use super::bodies::{Body, Splitter};
use super::cells::{self, Cell, MAX_CELLS, Sets};
use super::runner::Runner;
use super::separation::{self, Tracker};
use super::{census, period};
use crate::error::Result;
use crate::pattern::Pattern;

/// Lineages are followed for at most this many generations.
const MAX_SPAN: u64 = 512;

/// The cells that are followed, over all generations, besides [`FOLLOWED_PER_CELL`] for each of the first.
const MAX_FOLLOWED: usize = 1 << 23;
const FOLLOWED_PER_CELL: usize = 8;

/// Bodies among `cells`, which are in reading order. They may overlap.
pub fn bodies(
    runner: &mut Runner,
    splitter: &mut Splitter,
    cells: &[Cell],
    like: &Pattern,
) -> Result<Vec<Body>> {
    let odd = like.generation.bit(0);
    let mut state = runner.after(&cells::pattern(cells, like)?, 1)?;
    let Some(next) = listed(runner, &state)? else { return Ok(Vec::new()) };
    let mut first_step =
        separation::partition(&[cells.to_vec(), next.clone()], None, odd, &like.rule);
    let mut search = Search::new(cells, &mut first_step, splitter, like);
    search.try_lineages(runner, &mut first_step, 1)?;

    let mut tracker = Tracker::from_start(cells.to_vec(), odd);
    let mut current = next;
    let mut followed = 0;
    for time in 1..=MAX_SPAN {
        followed += current.len();
        let has_died = current.is_empty();
        let is_sorted = tracker.push(current, &like.rule).is_some();
        let is_enough = followed > MAX_FOLLOWED + FOLLOWED_PER_CELL * cells.len() || has_died;
        if is_sorted && (time.is_power_of_two() || is_enough) {
            let lineages = search.try_lineages(runner, &mut tracker.objects, time)?;
            if is_enough || lineages == 1 {
                break;
            }
        }
        state = runner.after(&state, 1)?;
        let Some(next) = listed(runner, &state)? else { break };
        current = next;
    }
    Ok(search.found)
}

/// The cells of one generation, counted as work.
fn listed(runner: &mut Runner, state: &Pattern) -> Result<Option<Vec<Cell>>> {
    let count = state.population().try_into().unwrap_or(MAX_CELLS);
    census::count_cells(runner, count, count.saturating_mul(Tracker::STEP))?;
    Ok(cells::list(state, MAX_CELLS))
}

/// What became of a lineage that was run alone.
enum Fate {
    /// It is in a cycle which, run backwards, starts with these cells. There are none if it died.
    Cycle { start: Vec<Cell>, period: u64 },
    /// It has no period up to this.
    Unknown { limit: u64 },
}

struct Search<'a> {
    cells: &'a [Cell],
    /// For each cell, the first of its lineage after one generation. No body divides such a lineage.
    first_of: Vec<usize>,
    /// For each of those first cells, how many there are in that lineage.
    sizes: Vec<usize>,
    /// For each cell, the place in `found` of the latest body that has it.
    owners: Vec<Option<usize>>,
    found: Vec<Body>,
    fates: HashMap<Vec<Cell>, Fate>,
    splitter: &'a mut Splitter,
    like: &'a Pattern,
}

impl<'a> Search<'a> {
    fn new(
        cells: &'a [Cell],
        first_step: &mut Sets,
        splitter: &'a mut Splitter,
        like: &'a Pattern,
    ) -> Self {
        let first_of = Vec::from_iter((0..cells.len()).map(|cell| first_step.find(cell)));
        let mut sizes = vec![0; cells.len()];
        first_of.iter().for_each(|&first| sizes[first] += 1);
        let owners = vec![None; cells.len()];
        let (found, fates) = Default::default();
        Self { cells, first_of, sizes, owners, found, fates, splitter, like }
    }

    /// Tries each lineage of `time`, and tells how many there are. The cells are the first members of `sets`.
    fn try_lineages(&mut self, runner: &mut Runner, sets: &mut Sets, time: u64) -> Result<usize> {
        let mut lineages = Sets::new(self.cells.len());
        for cell in 0..self.cells.len() {
            lineages.join(cell, sets.find(cell));
        }
        // Few limits, so that a lineage which has not changed is seldom run again.
        let limit = match time {
            ..=16 => 64,
            17..=64 => 256,
            _ => 1024,
        };
        let lineages = lineages.group(0..self.cells.len());
        for lineage in &lineages {
            let owner = self.owners[lineage[0]];
            if owner.is_none() || lineage.iter().any(|&cell| self.owners[cell] != owner) {
                self.try_lineage(runner, lineage, limit)?;
            }
        }
        Ok(lineages.len())
    }

    fn try_lineage(&mut self, runner: &mut Runner, lineage: &[usize], limit: u64) -> Result<()> {
        runner.spend(lineage.len())?;
        let cells = lineage.iter().map(|&cell| self.cells[cell]).collect();
        let (cells, at) = self.splitter.at_origin(cells);
        let is_known = match self.fates.get(&cells) {
            Some(Fate::Cycle { .. }) => true,
            Some(Fate::Unknown { limit: tried }) => *tried >= limit,
            None => false,
        };
        if !is_known {
            let fate = fate(runner, &cells::pattern(&cells, self.like)?, limit)?;
            self.fates.insert(cells.clone(), fate);
        }
        let Fate::Cycle { start, period } = &self.fates[&cells] else { return Ok(()) };
        let start = Vec::from_iter(start.iter().map(|cell| cell.moved(at.0, at.1)));
        if let Some(places) = self.places_of(&start)
            && let Some(body) = self.splitter.body(runner, &start, *period)?
        {
            places.into_iter().for_each(|cell| self.owners[cell] = Some(self.found.len()));
            self.found.push(body);
        }
        Ok(())
    }

    /// The places of `wanted` among the cells, if they are all there, and make their first step
    /// without any others.
    fn places_of(&self, wanted: &[Cell]) -> Option<Vec<usize>> {
        let places = wanted.iter().map(|cell| self.cells.binary_search(cell).ok());
        let places: Vec<usize> = places.collect::<Option<_>>()?;
        let mut firsts = Vec::from_iter(places.iter().map(|&cell| self.first_of[cell]));
        firsts.sort_unstable();
        firsts.dedup();
        let with_lineages: usize = firsts.iter().map(|&first| self.sizes[first]).sum();
        (!places.is_empty() && with_lineages == places.len()).then_some(places)
    }
}

fn fate(runner: &mut Runner, pattern: &Pattern, limit: u64) -> Result<Fate> {
    // Time for what a missing spark would have left to die down.
    let lead = limit / 4;
    let later = runner.after(pattern, lead)?;
    let Some(motion) = period::from_start(runner, &later, limit)? else {
        return Ok(Fate::Unknown { limit });
    };
    let cycles = lead.div_ceil(motion.period);
    let in_phase = runner.after(&later, cycles * motion.period - lead)?;
    let rewound = in_phase.shifted(-motion.dx * cycles as i64, -motion.dy * cycles as i64);
    let start = cells::list(&rewound, MAX_CELLS).unwrap_or_default();
    Ok(Fate::Cycle { start, period: motion.period })
}
