//! Gives Catagolue's codes to the parts of a soup that grow for ever.
//!
//! The soup is stopped, its periodic objects are counted, and each part that is left runs alone while
//! its population is watched. Unlike the rest of a census this is no proof, but every limit is
//! counted in cells and generations, so the codes are the same on every machine.

use num_traits::ToPrimitive;

use super::codes;
use super::plan::Plan;
use crate::analysis::CensusEntry;
use crate::analysis::cells::{self, Cell};
use crate::error::Result;
use crate::geometry::Area;
use crate::pattern::Pattern;
use crate::universe::Universe;

/// A soup is taken apart at this age, or once it has this many cells.
const OLD: u64 = 1 << 13;
const CROWD: u64 = 1 << 11;
/// A soup with more cells is not taken apart.
const MAX_CELLS: usize = 1 << 16;
/// The work for finding its periodic objects, whose periods may be up to this long.
const WORK: u64 = 1 << 20;
const MAX_PERIOD: u64 = 64;

/// A part keeps what lies this near, since a puffer may need its own debris.
const SURROUNDINGS: i64 = 32;
const MAX_PARTS: usize = 12;

/// A part's population is sampled at this stride, this often or until the samples add up to this.
const STRIDE: u64 = 128;
const SAMPLES: usize = 512;
const MAX_SUM: u64 = 1 << 21;

/// Periods of growth are looked for below each of these in turn.
const PERIOD_BOUNDS: [usize; 2] = [600, 4800];

/// What a soup holds that never settles.
#[derive(Default)]
pub struct Remains {
    /// The periodic objects when it was stopped.
    pub census: Vec<CensusEntry>,
    /// A `yl` code for each part that grows linearly, and at most one `zz_` code.
    pub growing: Vec<String>,
}

/// Whether the soup with this `start` fills the plane, given a `state` that it reaches. Such a soup is
/// not worth taking apart.
pub fn explodes(plan: &Plan, start: &Pattern, state: &Pattern) -> Result<bool> {
    if state.population() < CROWD.into() || *state.generation() >= OLD.into() {
        return Ok(false);
    }
    let mut universe = Universe::with_context(start.clone(), plan.context());
    Ok(Samples::of(plan, &mut universe)?.are_explosive())
}

/// The remains of the soup with this `start`, given a `state` that it reaches.
pub fn remains(plan: &Plan, start: &Pattern, state: &Pattern) -> Result<Remains> {
    if plan.rule.grid().is_some_and(|grid| grid.width > 0 && grid.height > 0) {
        return Ok(Remains::default());
    }
    let state = aged(plan, state.clone())?;
    let mut remains = Remains::default();
    if plan.rule.grid().is_none()
        && let Some(cells) = cells::list(&state, MAX_CELLS)
        && let Some((census, loose)) = plan.identify(WORK).split_partly(&state, MAX_PERIOD)?
    {
        remains.census = census;
        for part in parts(&cells, &loose, cells::reach(&plan.rule)) {
            // Against the size of a large part, its growth would not show.
            if part.len() as u64 <= CROWD {
                remains.growing.extend(code(plan, cells::pattern(&part, &state)?)?);
            }
            if remains.growing.last().is_some_and(|code| code.starts_with("zz_")) {
                break;
            }
        }
    }
    if remains.growing.is_empty() {
        remains.growing.extend(code(plan, start.clone())?);
    }
    Ok(remains)
}

/// `state` when it is [`OLD`] or has a [`CROWD`] of cells.
fn aged(plan: &Plan, state: Pattern) -> Result<Pattern> {
    let mut universe = Universe::with_context(state, plan.context());
    while let Some(age) = universe.generation().to_u64().filter(|&age| age < OLD)
        && universe.population()? < CROWD.into()
    {
        universe.advance(age.max(2))?;
    }
    universe.into_pattern()
}

/// The groups of `loose` cells, each with the islands of `cells` around it. The outermost come
/// first, since what grows is usually on its way out.
fn parts(cells: &[Cell], loose: &[Cell], reach: i64) -> impl Iterator<Item = Vec<Cell>> {
    let groups = cells::islands(loose, SURROUNDINGS * reach);
    let mut groups = Vec::from_iter(groups.iter().filter_map(|group| cells::area(group)));
    let twice_middle = |area: &Area, axis: usize| area.start[axis] + area.last()[axis];
    groups.sort_by_key(|area| -twice_middle(area, 0).abs() - twice_middle(area, 1).abs());
    let islands = cells::islands(cells, 2 * reach);
    groups.into_iter().take(MAX_PARTS).map(move |group| {
        let is_near = |island: &&Vec<Cell>| {
            cells::area(island).is_some_and(|area| area.touches(&group, SURROUNDINGS))
        };
        islands.iter().filter(is_near).flatten().copied().collect()
    })
}

/// The code of `part`, if it grows.
fn code(plan: &Plan, part: Pattern) -> Result<Option<String>> {
    let mut universe = Universe::with_context(part, plan.context());
    let samples = Samples::of(plan, &mut universe)?;
    if samples.gain() < 1.1 {
        return Ok(None);
    }
    if samples.are_explosive() {
        return Ok(Some(codes::EXPLOSIVE.into()));
    }
    if samples.rise_steadily() {
        let mut populations = Vec::new();
        for bound in PERIOD_BOUNDS {
            while populations.len() < 3 * bound {
                populations.push(plan.sample(&mut universe, 1)?);
            }
            if let Some(code) = codes::linear(&populations) {
                return Ok(Some(code));
            }
        }
    }
    Ok(codes::by_power(&samples.0).map(String::from))
}

/// Four or more populations of a pattern, at even intervals.
struct Samples(Vec<u64>);

impl Samples {
    fn of(plan: &Plan, universe: &mut Universe) -> Result<Self> {
        // Where light is faster, a pattern grows as much in fewer generations.
        let stride = (STRIDE / u64::from(plan.rule.range()).next_power_of_two()).max(2);
        let (mut samples, mut sum) = (Vec::new(), 0);
        while samples.len() < 4 || (samples.len() < SAMPLES && sum < MAX_SUM) {
            let population = plan.sample(universe, stride)?;
            samples.push(population);
            sum += population;
        }
        Ok(Self(samples))
    }

    /// The greatest in the first half, and in the second.
    fn peaks(&self) -> [u64; 2] {
        let (early, late) = self.0.split_at(self.0.len() / 2);
        [early, late].map(|half| half.iter().fold(1, |most, &sample| most.max(sample)))
    }

    /// About 1 if the pattern is bounded, 2 if it grows linearly, and 4 if quadratically.
    fn gain(&self) -> f64 {
        let [early, late] = self.peaks();
        late as f64 / early as f64
    }

    fn are_explosive(&self) -> bool {
        self.gain() > 2.6 && self.0.len() < SAMPLES
    }

    /// Not so those of a replicator, which keeps falling back to a few cells.
    fn rise_steadily(&self) -> bool {
        let [early, _] = self.peaks();
        self.0[self.0.len() / 4 * 3..].iter().all(|&sample| sample > early)
    }
}
