//! The figures of a periodic pattern: its population, rotor, heat, mod, and the rules it works in.

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};

use super::cells;
use super::identity::{Cycle, Identity, Statistics};
use super::rule_range::Used;
use super::runner::Runner;
use crate::error::Result;
use crate::geometry::Point;
use crate::pattern::Pattern;
use crate::transform::Orientation;
use crate::tree::{Combine, Transform};

/// The most nodes times generations for which a period is followed step by step.
const MAX_NODE_GENERATIONS: u64 = 1 << 22;

/// The most cells times generations in which the transitions are noted.
const MAX_CELL_GENERATIONS: u64 = 1 << 23;

/// Adds to `identity` the figures of `pattern`, which repeats by `cycle`, unless it is too large.
pub fn add(
    runner: &mut Runner,
    pattern: &Pattern,
    cycle: &Cycle,
    identity: &mut Identity,
) -> Result<()> {
    identity.modulus = modulus(runner, pattern, cycle)?;
    runner.work.measure(pattern);
    let affordable = |period: &u64| *period <= MAX_NODE_GENERATIONS / (runner.work.size.nodes + 32);
    let Some(period) = cycle.period.to_u64().filter(affordable) else { return Ok(()) };
    let is_small = pattern.population() * period <= MAX_CELL_GENERATIONS.into();
    let mut used = if is_small { Used::by(pattern) } else { None };

    let moves = !(cycle.dx.is_zero() && cycle.dy.is_zero());
    let mut least = pattern.population();
    let mut most = pattern.population();
    let mut phase = pattern.clone();
    let mut changes = BigUint::ZERO;
    let mut rotor = Pattern::default();
    runner.load(pattern);
    for _ in 0..period {
        if let Some(transitions) = &mut used
            && transitions.note(runner, &phase)?.is_none()
        {
            used = None;
        }
        runner.advance(1)?;
        let next = runner.snapshot()?;
        runner.spend_on_trees(2)?;
        let diff = runner.edits().diff(&phase, &next)?.cells;
        changes += diff.population();
        if !moves {
            rotor = runner.edits().combine(&rotor, &diff, Combine::Union)?;
        }
        let population = next.population();
        least = least.min(population.clone());
        most = most.max(population);
        phase = next;
    }
    let stator = runner.edits().combine(pattern, &rotor, Combine::Difference)?.population();
    identity.statistics = Some(Statistics {
        min_population: least,
        max_population: most,
        rotor: (!moves).then(|| rotor.population()),
        stator: (!moves).then_some(stator),
        heat: changes.to_f64().unwrap_or(f64::INFINITY) / period as f64,
    });
    identity.rule_range = used.map(|used| used.range().rules());
    Ok(())
}

/// The least time after which `pattern` recurs in any orientation that keeps the rule. A turn or a
/// flip undoes itself in 2, 3, 4 or 6 goes, so the period is that many times as long.
fn modulus(runner: &mut Runner, pattern: &Pattern, cycle: &Cycle) -> Result<Option<BigUint>> {
    let rule = pattern.rule();
    let mut orientations = rule.symmetries()[1..].to_vec();
    // What turns a spaceship into a later phase of itself keeps its heading.
    let heading = (cycle.dx.clone(), cycle.dy.clone());
    orientations.retain(|it| it.apply(cycle.dx.clone(), cycle.dy.clone()) == heading);
    let shears = orientations.iter().any(|it| it.square().is_none());
    if rule.grid().is_some() || (shears && pattern.population() > cells::MAX_CELLS.into()) {
        return Ok(None);
    }
    let mut least = cycle.period.clone();
    for (factor, is_possible) in [
        (2u8, !orientations.is_empty()),
        (2, orientations.contains(&Transform::Rotate90.into())),
        (3, orientations.contains(&Orientation::Rotate120)),
    ] {
        let (time, remainder) = least.div_rem(&factor.into());
        let has_same_background = time.is_even() || !rule.is_strobing();
        if is_possible
            && remainder.is_zero()
            && has_same_background
            && recurs_turned(runner, pattern, &time, &orientations)?
        {
            least = time;
        }
    }
    Ok(Some(least))
}

/// Whether after `time` generations `pattern` is itself in one of `orientations`.
fn recurs_turned(
    runner: &mut Runner,
    pattern: &Pattern,
    time: &BigUint,
    orientations: &[Orientation],
) -> Result<bool> {
    let later = runner.after_uncounted(pattern, time)?;
    if later.population() != pattern.population() {
        return Ok(false);
    }
    let keeps_rule =
        |offset: Point| !pattern.rule.is_checkered() || (offset.x + offset.y).is_even();
    for &orientation in orientations {
        let turned = runner.edits().oriented(pattern, orientation)?;
        if turned.offset_to(&later).is_some_and(keeps_rule) {
            return Ok(true);
        }
    }
    Ok(false)
}
