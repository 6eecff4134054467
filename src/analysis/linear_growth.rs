//! Proves that a pattern grows linearly for ever, as a gun or a puffer does.
//!
//! A hub's *defects* are the cells in which the pattern one period on, moved back by the hub's
//! shift, differs from the pattern now. Suppose that, for a [`Skeleton`] whose streams do not cross:
//!
//! 1. every cell is near a hub or a stream;
//! 2. each hub's defects are near other hubs, or near streams that do not end at it;
//! 3. parts that share no hub are much further apart than anything can travel in a period.
//!
//! Then around a hub and along the nearer half of its streams, the next period is this one moved by
//! the hub's shift, and so by 3 the period after is too, with the same defects. These regions cover
//! the skeleton, which only scales up, so 1 to 3 hold again one period on, and by induction for ever.
//!
//! A place where two streams cross is a hub too, for some multiple of the period. The skeleton is
//! guessed. The conditions are then checked exactly, on trees, so the age of the pattern costs little.

use num_traits::ToPrimitive;

use super::lifespan::Moment;
use super::period::keeps_rule;
use super::runner::Runner;
use super::skeleton::{Place, Shift, Skeleton, length};
use crate::error::Result;
use crate::geometry::Rect;
use crate::pattern::Pattern;
use crate::tree::Combine;

const MAX_HUBS: usize = 48;

/// No pattern younger than this many periods is worth trying.
pub const MIN_PERIODS: u64 = 32;

/// Positions are compared as floats, which are exact to far less than a cell up to this distance.
const MAX_DISTANCE: u64 = 1 << 40;

/// The longest period, within which the arithmetic on shifts fits in 128 bits.
const MAX_PERIOD: u64 = 1 << 30;

/// Near is within one part in this many of the skeleton's clearance.
const NEAR: f64 = 8.0;

/// A pattern that was proved to grow linearly.
pub struct Growth {
    /// The pattern, with the place where it started at (0, 0).
    pub state: Pattern,
    /// A period of all the hubs.
    pub period: u64,
    pub skeleton: Skeleton,
    /// No cell is further than this from the skeleton.
    pub width: f64,
}

/// Tries the proof on `moment`, which started at (0, 0), and whose population grows by the same
/// amount in every `period`.
pub fn prove(runner: &mut Runner, moment: &Moment, period: u64) -> Result<Option<Growth>> {
    let Moment { time, state } = moment;
    let light = time.saturating_mul(state.rule.range().into());
    let within = |n: &num_bigint::BigInt| *n.magnitude() <= MAX_DISTANCE.into();
    let is_near = |it: Rect| [it.right(), it.bottom(), it.x, it.y].iter().all(within);
    if light > MAX_DISTANCE || !state.bounds().is_some_and(is_near) {
        return Ok(None);
    }
    let longest = (time / MIN_PERIODS).min(MAX_PERIOD);
    // Gliders, blinkers and mirror images all hide periods from the population.
    for period in [1, 2, 4, 12].map(|multiple| period.saturating_mul(multiple)) {
        if period > longest || state.rule.is_strobing() && period % 2 == 1 {
            continue;
        }
        let Some(guess) = guess_skeleton(runner, moment, period)? else { continue };
        let Some(most) = guess.common_multiple(1 << 16) else { continue };
        for multiple in (1..=most.min(longest / period)).filter(|&it| most.is_multiple_of(it)) {
            let Some(skeleton) = guess.subdivided(multiple) else { continue };
            let width = skeleton.clearance() / NEAR;
            let growth =
                Growth { state: state.clone(), period: period * multiple, skeleton, width };
            if growth.holds(runner)? {
                return Ok(Some(growth));
            }
        }
    }
    Ok(None)
}

impl Growth {
    /// Whether the three conditions hold, and the pattern does grow.
    fn holds(&self, runner: &mut Runner) -> Result<bool> {
        let Self { state, skeleton, width, .. } = self;
        // A hub's region is half of the clearance from the other parts, less both widths. That must
        // leave room for the light cones of two periods, diagonally, and for every shift.
        let light = self.period as f64 * f64::from(state.rule.range());
        let gap = (NEAR / 2.0 - 2.0) * width;
        if gap < 3.0 * light + 4.0 * skeleton.spread()
            || !skeleton.hubs.iter().all(|&[dx, dy]| keeps_rule(&state.rule, dx, dy))
            || !skeleton.covers(&Vec::from_iter(skeleton.parts()), *width, &state.tree)
        {
            return Ok(false);
        }
        let next = runner.after(state, self.period)?;
        for (hub, &shift) in skeleton.hubs.iter().enumerate() {
            let others = Vec::from_iter(skeleton.parts_apart_from(hub));
            if !skeleton.covers(&others, *width, &defects(runner, state, &next, shift)?.tree) {
                return Ok(false);
            }
        }
        Ok(next.population() > state.population())
    }
}

/// The cells in which `later`, moved back by `shift`, differs from `state`.
pub fn defects(
    runner: &mut Runner,
    state: &Pattern,
    later: &Pattern,
    [dx, dy]: Shift,
) -> Result<Pattern> {
    runner.spend_on_trees(2)?;
    Ok(runner.edits().diff(state, &later.shifted(-dx, -dy))?.cells)
}

/// Whether `pattern` has a cell within `radius` of `place` along both axes.
pub fn has_cells_near(pattern: &Pattern, [x, y]: Place, radius: f64) -> bool {
    let side = 2 * radius as i64 + 1;
    let square = Rect::new((x - radius) as i64, (y - radius) as i64, side, side);
    pattern.cells_in(&square).next().is_some()
}

/// Hubs whose shifts account for every cell, and a stream wherever cells lie between two of them.
fn guess_skeleton(runner: &mut Runner, moment: &Moment, period: u64) -> Result<Option<Skeleton>> {
    let second = runner.after(&moment.state, period)?;
    let third = runner.after(&second, period)?;
    let age = moment.time as f64 / period as f64;
    let light = period as f64 * f64::from(moment.state.rule.range());
    let mut skeleton = Skeleton { hubs: Vec::new(), streams: Vec::new(), age };
    // The cells of two periods that no shift so far accounts for. The outermost of them is at a
    // hub, and not part-way along a stream, so it moves as that hub does.
    let (mut earlier, mut later) = (second.clone(), third);
    while let Some(to) = outermost(&later)? {
        let Some(from) = outermost(&earlier)? else { return Ok(None) };
        let [dx, dy] = [to[0] - from[0], to[1] - from[1]];
        let hub = skeleton.hubs.len();
        skeleton.hubs.push([dx, dy]);
        let [x, y] = skeleton.along([hub, hub], 0.0);
        let miss = length((from[0] - dx) as f64 - x, (from[1] - dy) as f64 - y);
        if hub == MAX_HUBS || skeleton.clearance() < NEAR * light || miss > age * light / NEAR {
            return Ok(None);
        }
        runner.spend_on_trees(4)?;
        earlier =
            runner.edits().combine(&earlier, &moment.state.shifted(dx, dy), Combine::Difference)?;
        later = runner.edits().combine(&later, &second.shifted(dx, dy), Combine::Difference)?;
    }
    let radius = skeleton.clearance() / (2.0 * NEAR);
    let has_cells = |&pair: &_| {
        let places = [0.23, 0.41, 0.59, 0.77].map(|fraction| skeleton.along(pair, fraction));
        places.into_iter().all(|place| has_cells_near(&moment.state, place, radius))
    };
    skeleton.streams = skeleton.pairs().filter(has_cells).collect();
    Ok((!skeleton.streams.is_empty()).then_some(skeleton))
}

/// The top cell of the left-most column.
fn outermost(pattern: &Pattern) -> Result<Option<[i64; 2]>> {
    let Some(bounds) = pattern.bounds() else { return Ok(None) };
    let column = pattern.crop(&Rect { width: 1u8.into(), ..bounds })?;
    Ok(column.bounds().and_then(|top| Some([top.x.to_i64()?, top.y.to_i64()?])))
}
