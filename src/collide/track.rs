//! A periodic pattern at every time, and copies of it that are moved and delayed.

use num_integer::Integer;
use num_traits::ToPrimitive;

use crate::analysis::IdentifyOptions;
use crate::analysis::cells::{self, Cell};
use crate::analysis::period::Motion;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::geometry::Area;
use crate::pattern::Pattern;
use crate::transform::Orientation;
use crate::universe::Universe;

const MAX_PERIOD: u64 = 1 << 10;
/// The most cells that the boxes of all phases may cover together.
const MAX_AREA: u64 = 1 << 22;

/// One generation of a track.
pub struct Phase {
    /// In reading order.
    pub cells: Vec<Cell>,
    pub area: Area,
    /// The states in that area, row by row.
    states: Vec<u8>,
}

impl Phase {
    /// `cells` is not empty.
    fn new(mut cells: Vec<Cell>) -> Self {
        cells.sort_unstable();
        let area = cells::area(&cells).expect("a phase has cells");
        let [width, height] = area.sides();
        let mut states = vec![0; width * height];
        for cell in &cells {
            let (x, y) = (cell.x - area.start[0], cell.y - area.start[1]);
            states[y as usize * width + x as usize] = cell.state;
        }
        Self { cells, area, states }
    }

    fn has_shape_of(&self, other: &Self) -> bool {
        self.area.sides() == other.area.sides() && self.states == other.states
    }
}

/// One period of a pattern, from an even generation on.
pub struct Track {
    phases: Vec<Phase>,
    pub motion: Motion,
    /// A box that holds it at all times, if that moves at its mean velocity.
    envelope: Area,
}

impl Track {
    /// The track of `pattern`, which messages call `what`.
    pub fn of(pattern: &Pattern, what: &str, context: &Context) -> Result<Self> {
        let identify = IdentifyOptions::default().context(context.for_part());
        let identity = identify.max_generations(4 * MAX_PERIOD).identify(pattern)?;
        let cycle = identity.cycle.filter(|_| identity.lifespan == Some(0) && !pattern.is_empty());
        let motion = cycle.and_then(|cycle| {
            let period = cycle.period.to_u64().filter(|&period| period <= MAX_PERIOD)?;
            Some(Motion { period, dx: cycle.dx.to_i64()?, dy: cycle.dy.to_i64()? })
        });
        let Some(motion) = motion else {
            let rule = pattern.rule();
            let cause = format!("{what} does not repeat in {rule} within {MAX_PERIOD} generations");
            return Err(Error::Invalid(cause));
        };
        debug_assert!(motion.period.is_even() || !pattern.rule.is_strobing());

        let mut universe = Universe::with_context(pattern.at(0, 0), context.for_part());
        if pattern.rule.is_strobing() && pattern.generation.bit(0) {
            universe.advance(1)?;
        }
        let mut phases = Vec::new();
        let mut covered = 0u64;
        for _ in 0..motion.period {
            let cells = cells::list(&universe.pattern()?, MAX_AREA as usize).unwrap_or_default();
            let [width, height] = cells::area(&cells).map_or([usize::MAX; 2], |area| area.sides());
            covered = covered.saturating_add((width as u64).saturating_mul(height as u64));
            if covered > MAX_AREA {
                let cause =
                    format!("the phases of {what} cover more than {MAX_AREA} cells together");
                return Err(Error::Limit(cause));
            }
            phases.push(Phase::new(cells));
            universe.advance(1)?;
        }
        Ok(Self::new(phases, motion))
    }

    fn new(phases: Vec<Phase>, motion: Motion) -> Self {
        let held_back =
            |(time, phase): (i64, &Phase)| phase.area.moved(drift(motion, time).map(|n| -n));
        let envelope = Area::around((0..).zip(&phases).map(held_back)).expect("it has a phase");
        // The drift is rounded down, here and for the phase of a body.
        Self { phases, motion, envelope: envelope.grown(1) }
    }

    pub fn oriented(&self, orientation: Orientation) -> Self {
        let turned = |cell: &Cell| {
            let (x, y) = orientation.apply(cell.x, cell.y);
            Cell { x, y, state: cell.state }
        };
        let phases =
            self.phases.iter().map(|phase| Phase::new(phase.cells.iter().map(turned).collect()));
        let (dx, dy) = orientation.apply(self.motion.dx, self.motion.dy);
        Self::new(phases.collect(), Motion { dx, dy, ..self.motion })
    }

    /// Whether it is `other`, moved and delayed by a multiple of `step` generations.
    pub fn is_copy_of(&self, other: &Self, step: usize) -> bool {
        self.motion == other.motion
            && other.phases.iter().step_by(step).any(|phase| phase.has_shape_of(&self.phases[0]))
    }

    pub fn period(&self) -> i64 {
        self.phases.len() as i64
    }
}

/// How far `motion` goes in this `time`, rounded down.
fn drift(motion: Motion, time: i64) -> [i64; 2] {
    [motion.dx, motion.dy].map(|step| (step * time).div_euclid(motion.period as i64))
}

/// A copy of a track, which at time 0 is at the track's time `lead`, moved by `shift`.
#[derive(Clone, Copy)]
pub struct Body {
    /// Its place in a list of tracks.
    pub track: usize,
    pub lead: i64,
    pub shift: [i64; 2],
}

impl Body {
    /// It at this `time`.
    pub fn at(self, time: i64, tracks: &[Track]) -> Placed<'_> {
        let track = &tracks[self.track];
        let (periods, phase) = (time + self.lead).div_mod_floor(&track.period());
        let shift =
            [self.shift[0] + periods * track.motion.dx, self.shift[1] + periods * track.motion.dy];
        let phase = &track.phases[phase as usize];
        Placed { phase, shift, area: phase.area.moved(shift) }
    }

    /// Where its envelope is at time 0, and how that moves.
    pub fn envelope(self, tracks: &[Track]) -> (Area, Motion) {
        let Track { envelope, motion, .. } = tracks[self.track];
        (envelope.moved(self.shift).moved(drift(motion, self.lead)), motion)
    }
}

/// A body at one time.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    phase: &'a Phase,
    shift: [i64; 2],
    pub area: Area,
}

impl Placed<'_> {
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.phase.cells.iter().map(|cell| cell.moved(self.shift[0], self.shift[1]))
    }

    #[inline]
    pub fn state(&self, x: i64, y: i64) -> u8 {
        let [width, height] = self.area.sides();
        // What lies before the start wraps round to a large number.
        let (x, y) = ((x - self.area.start[0]) as u64, (y - self.area.start[1]) as u64);
        if x < width as u64 && y < height as u64 {
            self.phase.states[y as usize * width + x as usize]
        } else {
            0
        }
    }
}
