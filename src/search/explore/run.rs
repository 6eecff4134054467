//! Runs the pattern under one rule, and sees what becomes of it.
//!
//! ```text
//! step until it dies or passes a limit:
//!     if it repeats as a whole, its objects are finds
//!     now and then, if its population
//!         repeats while it spreads:  each part that repeats when alone gives finds
//!         rises steadily:            `identify` may prove it a gun or a puffer
//! ```
//!
//! The population only suggests what to try. Each find is proved by running its own cells.

use super::find::{Find, Finds};
use super::plan::Plan;
use super::stepper::{self, Generation, Position, Stepper};
use crate::analysis::cells;
use crate::analysis::census::{self, Phases};
use crate::analysis::period::Motion;
use crate::analysis::{Cycle, IdentifyOptions, Kind, population};
use crate::context::Context;
use crate::error::Result;
use crate::rule::Transitions;

/// The population is first looked at after this many generations.
const FIRST_LOOK: u64 = 32;
/// A look covers the later half of the run, and at most this many generations.
const LONGEST_LOOK: usize = 1 << 14;
/// The distances within which cells are taken for one part, in turn. Some ships trail far behind.
const REACHES: [i64; 4] = [2, 4, 8, 16];
/// The work for proving a gun or a puffer, in the units of [`IdentifyOptions::max_work`].
const PROOF_WORK: u64 = 1 << 17;
/// What stepping and taking apart hold for each cell.
pub const CELL_BYTES: u64 = 256;

/// How the population has gone lately.
enum Trend {
    Repeats,
    /// By the same amount in each period.
    Rises,
}

impl Trend {
    /// That of a run whose last `populations` are those up to `time`.
    fn of(populations: &[i64], time: u64) -> Option<Self> {
        if time < FIRST_LOOK {
            return None;
        }
        let later = &populations[populations.len() - (time as usize / 2).min(LONGEST_LOOK)..];
        let changes = Vec::from_iter(later.windows(2).map(|pair| pair[1] - pair[0]));
        let evidence = |period| changes.len() - period;
        let period = population::least_period(&changes, changes.len() / 2, evidence)?;
        match later[period] - later[0] {
            0 => Some(Self::Repeats),
            1.. => Some(Self::Rises),
            _ => None,
        }
    }
}

/// The run under one rule.
pub struct Run<'a> {
    plan: &'a Plan,
    context: &'a Context,
    index: u64,
    rule: Transitions,
    stepper: Stepper,
    finds: &'a mut Finds,
}

impl<'a> Run<'a> {
    /// The run under the rule numbered `index`, which adds to `finds`.
    pub fn new(plan: &'a Plan, context: &'a Context, index: u64, finds: &'a mut Finds) -> Self {
        let rule = plan.rule(index);
        Self { plan, context, index, rule, stepper: Stepper::new(rule), finds }
    }

    pub fn finish(mut self) -> Result<()> {
        let mut start = self.plan.start.clone();
        start.is_odd &= self.stepper.is_strobing();
        let mut now = start.clone();
        // A generation that is renewed at each power of two, to catch a cycle of any period.
        let mut earlier = start.clone();
        let mut smallest = Smallest::default();
        smallest.note(&now);
        let mut populations = Vec::new();
        let mut may_be_proved = true;
        for time in 1..=self.plan.max_generations {
            self.step(&mut now)?;
            if now.cells.is_empty() {
                return Ok(());
            }
            if earlier.offset_to(&now).is_some() || start.offset_to(&now).is_some() {
                return self.try_alone(&now, time).map(drop);
            }
            if populations.len() == 2 * LONGEST_LOOK {
                populations.drain(..LONGEST_LOOK);
            }
            populations.push(now.cells.len() as i64);
            smallest.note(&now);

            let is_last = time == self.plan.max_generations || self.is_crowded(&now);
            if !is_last && !time.is_power_of_two() {
                continue;
            }
            let is_done = match Trend::of(&populations, time) {
                // Parts that stay together may yet meet, as in a shuttle.
                Some(Trend::Repeats) if is_last || span(&now) > span(&earlier) => {
                    self.try_parts(&now, time / 2)?
                }
                Some(Trend::Rises) if may_be_proved => {
                    may_be_proved = false;
                    self.try_growth(&smallest.0)?
                }
                _ => false,
            };
            if is_done || is_last {
                break;
            }
            earlier.clone_from(&now);
        }
        Ok(())
    }

    fn step(&mut self, generation: &mut Generation) -> Result<()> {
        self.context.afford(CELL_BYTES * generation.cells.len() as u64)?;
        self.stepper.step(generation);
        Ok(())
    }

    fn is_crowded(&self, generation: &Generation) -> bool {
        generation.cells.len() as u64 > self.plan.max_population
    }

    /// Takes `whole` apart, and tells whether each cell is in a part that repeats within `limit`.
    fn try_parts(&mut self, whole: &Generation, limit: u64) -> Result<bool> {
        let cells = whole.list();
        // The parts that do not repeat. Each is tried again once it has more around it.
        let mut failed: Option<Vec<Vec<Position>>> = None;
        for reach in REACHES {
            let mut still_failed = Vec::new();
            for island in cells::islands(&cells, reach) {
                let cells = Vec::from_iter(island.iter().map(stepper::position));
                let part = Generation { cells, is_odd: whole.is_odd };
                if let Some(failed) = &failed {
                    let is_inside = |other: &&Vec<_>| part.cells.binary_search(&other[0]).is_ok();
                    let Some(inner) = failed.iter().find(is_inside) else { continue };
                    if *inner == part.cells {
                        still_failed.push(part.cells);
                        continue;
                    }
                }
                if !self.try_alone(&part, limit)? {
                    still_failed.push(part.cells);
                }
            }
            if still_failed.is_empty() {
                return Ok(true);
            }
            failed = Some(still_failed);
        }
        Ok(false)
    }

    /// Tells whether `part` repeats within `limit` generations, and if so offers its objects.
    fn try_alone(&mut self, part: &Generation, limit: u64) -> Result<bool> {
        let mut now = part.clone();
        let mut smallest = Smallest::default();
        let mut all_cells = 0;
        for period in 1..=limit {
            smallest.note(&now);
            all_cells += now.cells.len();
            self.step(&mut now)?;
            if now.cells.is_empty() || self.is_crowded(&now) {
                break;
            }
            let Some(offset) = part.offset_to(&now).map(stepper::cell) else { continue };
            let motion = Motion { period, dx: offset.x, dy: offset.y };
            if all_cells <= census::MAX_CELLS {
                self.offer_objects(now, motion, all_cells)?;
            } else if let Some(kind) = Self::kind_of(motion) {
                self.offer(kind, motion, &smallest.0)?;
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// `None` for a still life.
    fn kind_of(motion: Motion) -> Option<Kind> {
        match motion.period {
            _ if motion.moves() => Some(Kind::Spaceship),
            1 => None,
            _ => Some(Kind::Oscillator),
        }
    }

    /// Offers each independent object of `now`, which repeats by `motion`, with `all_cells` in a period.
    fn offer_objects(
        &mut self,
        mut now: Generation,
        motion: Motion,
        all_cells: usize,
    ) -> Result<()> {
        if Self::kind_of(motion).is_none() {
            return Ok(());
        }
        self.context.afford(all_cells as u64 * census::CELL_BYTES)?;
        if now.is_odd {
            self.step(&mut now)?;
        }
        let mut phases = Vec::new();
        for _ in 0..motion.period {
            phases.push(now.list());
            self.step(&mut now)?;
        }
        let rule = self.rule.rule();
        for object in (Phases { phases, motion, odd: false }).objects(&rule) {
            let Some(kind) = Self::kind_of(object.motion) else { continue };
            let even_phases = object.phases.iter().step_by(1 + usize::from(rule.is_strobing()));
            let Some(smallest) = even_phases.min_by_key(|phase| phase.len()) else { continue };
            if self.finds.wants(kind, object.motion, smallest.len()) {
                let find = Find::new(self.index, &rule, kind, object.motion, smallest)?;
                self.finds.offer(Find { apgcode: object.apgcode(&rule), ..find });
            }
        }
        Ok(())
    }

    /// Tells whether `seed` is proved a gun or a puffer, and if so offers it and the ships that it emits.
    fn try_growth(&mut self, seed: &Generation) -> Result<bool> {
        let pattern = seed.pattern(self.rule.rule())?;
        let options = IdentifyOptions::default().max_work(PROOF_WORK).fail_without_memory(true);
        let identity = options.context(self.context.clone()).identify(&pattern)?;
        let (kind @ (Kind::Gun | Kind::Puffer), Some(motion)) =
            (identity.kind, identity.cycle.as_ref().and_then(Cycle::motion))
        else {
            return Ok(false);
        };
        self.offer(kind, motion, seed)?;
        for stream in identity.emits.iter().flatten() {
            let Some(motion) = stream.ship.motion() else { continue };
            self.try_alone(&Generation::of(&stream.first.pattern)?, motion.period)?;
        }
        Ok(true)
    }

    /// Offers a find that has no code.
    fn offer(&mut self, kind: Kind, motion: Motion, cells: &Generation) -> Result<()> {
        if self.finds.wants(kind, motion, cells.cells.len()) {
            let find = Find::new(self.index, &self.rule.rule(), kind, motion, &cells.list())?;
            self.finds.offer(find);
        }
        Ok(())
    }
}

/// The first generation with the fewest cells, of those that can stand for generation 0.
#[derive(Default)]
struct Smallest(Generation);

impl Smallest {
    fn note(&mut self, now: &Generation) {
        let is_smaller = self.0.cells.is_empty() || now.cells.len() < self.0.cells.len();
        if is_smaller && !now.is_odd {
            self.0.clone_from(now);
        }
    }
}

/// The width plus the height.
fn span(generation: &Generation) -> i64 {
    let area = cells::area(&generation.list());
    area.map_or(0, |area| (0..2).map(|axis| area.last()[axis] - area.start[axis]).sum())
}
