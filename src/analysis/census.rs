//! Splits a periodic pattern into objects.

use num_traits::ToPrimitive;

use super::cells::{self, Cell};
use super::period::{self, Motion};
use super::runner::Runner;
use super::separation;
use crate::error::Result;
use crate::pattern::Pattern;
use crate::rule::Rule;

/// The most cells, over all phases, that are listed to name or split a pattern.
pub const MAX_CELLS: usize = 1 << 20;

/// The memory and the work that a listed cell takes until its object is named.
pub const CELL_BYTES: u64 = 64;
const CELL_WORK: usize = 4;

/// Every phase of a periodic pattern.
pub struct Phases {
    /// One list for each generation of the period, in reading order.
    pub phases: Vec<Vec<Cell>>,
    pub motion: Motion,
    /// Whether the first phase is at an odd generation.
    pub odd: bool,
}

impl Phases {
    /// `None` if there are too many cells.
    pub fn of(runner: &mut Runner, pattern: &Pattern, motion: Motion) -> Result<Option<Self>> {
        let expected = (pattern.population() * motion.period).to_usize();
        if expected.is_none_or(|cells| cells > MAX_CELLS) || motion.period > MAX_CELLS as u64 {
            return Ok(None);
        }
        let (mut phases, mut listed) = (Vec::new(), 0);
        runner.load(pattern);
        for generation in 0..motion.period {
            runner.advance(generation.min(1))?;
            let phase = cells::list(&runner.snapshot()?, 2 * MAX_CELLS - listed);
            let Some(phase) = phase else { return Ok(None) };
            listed += phase.len();
            count_cells(runner, phase.len(), listed)?;
            phases.push(phase);
        }
        Ok(Some(Self { phases, motion, odd: pattern.generation.bit(0) }))
    }

    /// The independent objects, each with its least period. `rule` is on the infinite plane.
    pub fn objects(self, rule: &Rule) -> Vec<Self> {
        let Self { phases, motion, odd } = self;
        let mut sets = separation::partition(&phases, Some((motion.dx, motion.dy)), odd, rule);
        let period = phases.len();
        let mut objects: Vec<Self> = Vec::new();
        // Every object has a cell in the first phase, so its least cell is there.
        let mut places = vec![0; phases[0].len()];
        let timed = |(time, phase): (usize, Vec<Cell>)| phase.into_iter().map(move |it| (time, it));
        for (number, (time, cell)) in phases.into_iter().enumerate().flat_map(timed).enumerate() {
            let first = sets.find(number);
            if first == number {
                places[first] = objects.len();
                objects.push(Self { phases: vec![Vec::new(); period], motion, odd });
            }
            objects[places[first]].phases[time].push(cell);
        }
        objects.into_iter().map(|object| object.shortened(rule)).collect()
    }

    /// Cuts the phases down to the least period.
    fn shortened(mut self, rule: &Rule) -> Self {
        let (first, (x0, y0)) = cells::normalized(self.phases[0].clone());
        let step = if rule.is_strobing() { 2 } else { 1 };
        for period in (step..self.phases.len()).step_by(step) {
            if self.phases.len().is_multiple_of(period) {
                let (phase, (x, y)) = cells::normalized(self.phases[period].clone());
                if phase == first && period::keeps_rule(rule, x - x0, y - y0) {
                    self.motion = Motion { period: period as u64, dx: x - x0, dy: y - y0 };
                    self.phases.truncate(period);
                    break;
                }
            }
        }
        self
    }
}

/// Counts the work of `new` cells that are to be sorted into objects, and checks the room for `all`.
pub fn count_cells(runner: &mut Runner, new: usize, all: usize) -> Result<()> {
    runner.check_room(all as u64 * CELL_BYTES)?;
    runner.spend(new * CELL_WORK)
}
