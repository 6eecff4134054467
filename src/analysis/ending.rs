//! The identity of a pattern that ends: as one cycle, or as bodies that never meet.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, ToPrimitive, Zero};

use super::bodies::{self, Collisions, Splitter};
use super::census::Phases;
use super::encounters::Envelopes;
use super::identity::{Cycle, Identity, Kind};
use super::lifespan::{self, Moment};
use super::period::{self, Motion};
use super::runner::Runner;
use super::{ash, statistics};
use crate::error::Result;
use crate::pattern::Pattern;

/// What lies ahead of a pattern that has fallen apart into bodies.
pub enum Prospect {
    /// No two ever meet.
    Settled(Box<Identity>),
    /// Some meet, but only after the limit. Until then nothing can be proved.
    LateCollision,
}

/// The prospect of a pattern that has, by the end of its `history`, fallen apart into bodies that
/// each have a period of at most `limit`, and do not meet for that long.
pub fn settled(runner: &mut Runner, history: &[Moment], limit: u64) -> Result<Option<Prospect>> {
    let Moment { time, state } = &history[history.len() - 1];
    if state.rule.grid().is_some() {
        return Ok(None);
    }
    let Some(cells) = bodies::list(runner, state)? else { return Ok(None) };
    let mut splitter = Splitter::new(state, (time / 8).max(64).min(limit));
    let Some(bodies) = splitter.split(runner, &cells, Collisions::RuleOut(limit))? else {
        return Ok(None);
    };
    drop((cells, splitter));
    let later = i128::from(limit)..=i128::MAX;
    if Envelopes::new(&bodies, state.rule()).colliding(runner, later)?.contains(&true) {
        return Ok(Some(Prospect::LateCollision));
    }
    let end = lifespan::of_bodies(runner, history, &bodies)?;
    let mut identity =
        of_ending(&end, common_cycle(bodies.iter().map(|body| body.prototype.motion)));
    if runner.names {
        identity.census = ash::of_bodies(runner, &bodies, state)?;
    }
    Ok(Some(Prospect::Settled(Box::new(add_details(runner, &end, identity)?))))
}

/// The identity of a pattern whose `history` leads to `state`, which repeats by `motion`.
pub fn cyclic(
    runner: &mut Runner,
    history: &[Moment],
    state: Pattern,
    motion: Motion,
) -> Result<Identity> {
    let first = &history[0];
    let repeats = |runner: &mut Runner, moment: &Moment| {
        Ok(period::repeats_after(runner, &moment.state, motion.period)?.is_some())
    };
    let time = (&state.generation - &first.state.generation).to_u64().unwrap_or_default();
    if time == 0 || repeats(runner, first)? {
        return periodic(runner, first, motion.into());
    }
    let earlier = history.iter().filter(|moment| moment.time < time).cloned();
    let history = Vec::from_iter(earlier.chain([Moment { time, state }]));
    let end = lifespan::bisect(runner, &history, repeats)?;
    periodic(runner, &end, motion.into())
}

/// The identity of a pattern that repeats by `cycle` from `end`, and no sooner.
pub fn periodic(runner: &mut Runner, end: &Moment, cycle: Cycle) -> Result<Identity> {
    let motion = cycle.motion();
    let mut identity = of_ending(end, Some(cycle));
    if runner.names
        && let Some(motion) = motion
        && let Err(error) = add_census(runner, end, motion, &mut identity)
    {
        // The period is proved, even if a limit now leaves the objects uncounted.
        runner.limit_behind(error)?;
    }
    add_details(runner, end, identity)
}

/// Adds the census of a pattern that repeats by `motion` from `end`, and its code if that is the start.
fn add_census(
    runner: &mut Runner,
    end: &Moment,
    motion: Motion,
    identity: &mut Identity,
) -> Result<()> {
    let phases = Phases::of(runner, &end.state, motion)?;
    if end.time == 0
        && let Some(phases) = &phases
    {
        identity.apgcode = apgcode(phases, &end.state);
    }
    identity.census = ash::of_cycle(runner, &end.state, motion, phases)?;
    Ok(())
}

/// Adds what applies to a pattern that is periodic from the start, as far as the limits allow.
fn add_details(runner: &mut Runner, end: &Moment, mut identity: Identity) -> Result<Identity> {
    if end.time > 0 {
        return Ok(identity);
    }
    let Some(cycle) = identity.cycle.clone() else { return Ok(identity) };
    let mut add = || {
        let lacks_code = runner.names && identity.apgcode.is_none();
        if lacks_code && let Some(motion) = cycle.motion() {
            let phases = Phases::of(runner, &end.state, motion)?;
            identity.apgcode = phases.and_then(|phases| apgcode(&phases, &end.state));
        }
        statistics::add(runner, &end.state, &cycle, &mut identity)
    };
    if let Err(error) = add() {
        runner.limit_behind(error)?;
    }
    Ok(identity)
}

/// A code holds no position, so it cannot stand for a pattern whose rule tells odd places from even.
fn apgcode(phases: &Phases, pattern: &Pattern) -> Option<String> {
    if pattern.rule.is_checkered() { None } else { phases.apgcode(&pattern.rule) }
}

/// The identity of a pattern that is periodic from `end`, as a whole if there is a `cycle`.
fn of_ending(end: &Moment, cycle: Option<Cycle>) -> Identity {
    let kind = match &cycle {
        _ if end.state.is_empty() && !end.state.rule.fills_empty_space() => Kind::Dies,
        Some(cycle) if end.time == 0 && !(cycle.dx.is_zero() && cycle.dy.is_zero()) => {
            Kind::Spaceship
        }
        Some(cycle) if end.time == 0 && cycle.period.is_one() => Kind::StillLife,
        Some(_) if end.time == 0 => Kind::Oscillator,
        _ => Kind::Settles,
    };
    Identity {
        cycle: if kind == Kind::Dies { None } else { cycle },
        lifespan: Some(end.time),
        final_population: Some(end.state.population()),
        ..Identity::of_kind(kind)
    }
}

/// The cycle of bodies with these `motions` together, if they all have one velocity.
pub fn common_cycle(mut motions: impl Iterator<Item = Motion>) -> Option<Cycle> {
    let first = motions.next()?;
    let velocity = first.velocity();
    let mut period = BigUint::from(first.period);
    for motion in motions {
        if motion.velocity() != velocity {
            return None;
        }
        period = period.lcm(&motion.period.into());
    }
    let steps = BigInt::from(&period / velocity.period);
    Some(Cycle { period, dx: &steps * velocity.dx, dy: steps * velocity.dy })
}
