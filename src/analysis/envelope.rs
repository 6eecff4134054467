//! Boxes that hold a periodic body for all time, and when two of them are close.
//!
//! A body's boxes move at its exact mean velocity, so "can these two ever touch?" is a pair of
//! linear inequalities in time, solved in integers.

use std::ops::RangeInclusive;

use hashbrown::HashSet;
use num_integer::Integer;

use super::cells::{self, Cell};
use super::period::Motion;
use super::runner::Runner;
use crate::error::Result;
use crate::geometry::Area;
use crate::pattern::Pattern;

/// The longest period that a body may have: within it the arithmetic here fits in 128 bits.
pub const MAX_PERIOD: u64 = 1 << 32;

/// The most cells, over all phases, from which tight boxes are traced.
const MAX_TRACED: u64 = 1 << 18;

/// The generations, counted from now, at which two moving boxes are within `reach`.
pub fn encounter(
    (a, a_moves): (Area, Motion),
    (b, b_moves): (Area, Motion),
    reach: i64,
) -> RangeInclusive<i128> {
    let (a_period, b_period) = (i128::from(a_moves.period), i128::from(b_moves.period));
    let (mut first, mut last) = (i128::MIN, i128::MAX);
    let steps = [(a_moves.dx, b_moves.dx), (a_moves.dy, b_moves.dy)];
    for (axis, (a_step, b_step)) in steps.into_iter().enumerate() {
        // They are close along this axis while low <= rate * t <= high.
        let rate = i128::from(a_step) * b_period - i128::from(b_step) * a_period;
        let low = i128::from(b.start[axis] - a.last()[axis] - reach) * a_period * b_period;
        let high = i128::from(b.last()[axis] - a.start[axis] + reach) * a_period * b_period;
        let (rate, low, high) = if rate < 0 { (-rate, -high, -low) } else { (rate, low, high) };
        if rate > 0 {
            first = first.max(Integer::div_ceil(&low, &rate));
            last = last.min(Integer::div_floor(&high, &rate));
        } else if low > 0 || high < 0 {
            first = i128::MAX;
            last = i128::MIN;
        }
    }
    first..=last
}

/// Boxes which, moving at the mean velocity of the periodic `pattern`, hold it at every generation.
pub fn trace(runner: &mut Runner, pattern: &Pattern, motion: Motion) -> Result<Vec<Area>> {
    let drift = |generation: u64| {
        let along = |step: i64| {
            (i128::from(step) * i128::from(generation)).div_euclid(motion.period.into()) as i64
        };
        (along(motion.dx), along(motion.dy))
    };
    // Between the generations that are looked at, the edge moves by at most the rule's range a generation,
    // and the frame by as much again.
    let tight = pattern.population() * motion.period <= MAX_TRACED.into();
    let stride = if tight { 1 } else { (motion.period.isqrt() / 16).next_power_of_two() };
    let slack = cells::reach(pattern.rule()) * (stride as i64 - 1);
    let mut footprint = HashSet::new();
    let mut hull = None;
    runner.load(pattern);
    for generation in (0..motion.period).step_by(stride as usize) {
        if generation > 0 {
            runner.advance(stride)?;
        }
        let (dx, dy) = drift(generation);
        let listed = if tight { cells::list(&runner.snapshot()?, cells::MAX_CELLS) } else { None };
        if let Some(cells) = listed {
            runner.spend(cells.len())?;
            runner.check_room(4 * (size_of::<Cell>() * (footprint.len() + cells.len())) as u64)?;
            footprint.extend(cells.iter().map(|cell| Cell { state: 1, ..cell.moved(-dx, -dy) }));
        } else if let Some(bounds) = runner.universe.bounds()? {
            // A body starts within the range of listed cells, and moves no faster than light.
            let small = |n: num_bigint::BigInt| i64::try_from(n).unwrap_or_default();
            let end = [small(bounds.right()), small(bounds.bottom())];
            let start = [small(bounds.x), small(bounds.y)];
            let area = Area { start, end }.with_margins([slack; 2]).moved([-dx, -dy]);
            hull = Some(hull.map_or(area, |hull| area.enclosing(hull)));
        }
    }
    let mut footprint: Vec<Cell> = footprint.into_iter().collect();
    footprint.sort_unstable();
    let islands = cells::islands(&footprint, cells::reach(pattern.rule()));
    let boxes = islands.iter().filter_map(|island| cells::area(island)).chain(hull);
    // The drift was rounded down, so the true frame may be up to a cell further on.
    let (x, y) = (i64::from(motion.dx != 0), i64::from(motion.dy != 0));
    Ok(boxes.map(|area| area.enclosing(area.moved([-x, -y]))).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_meets_another_only_while_it_passes() {
        let dot = |x, y| Area::square([x, y], 1);
        let encounter = |a, b| encounter(a, b, 2);
        let still = Motion { period: 1, dx: 0, dy: 0 };
        let glider = (dot(0, 0), Motion { period: 4, dx: 1, dy: 1 });
        assert_eq!(encounter(glider, (dot(100, 100), still)), 392..=408);
        assert_eq!(encounter((dot(-100, -104), still), glider), -408..=-408);
        assert!(encounter(glider, (dot(100, 105), still)).is_empty());
        assert!(encounter(glider, (dot(0, 3), glider.1)).is_empty());
    }
}
