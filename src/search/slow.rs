//! Counts a soup that the fast path could not, with `identify` and within counted work.

use num_traits::ToPrimitive;

use super::plan::Plan;
use super::tally::{Ending, Tally};
use super::{codes, growth};
use crate::analysis::census::Phases;
use crate::analysis::period::Motion;
use crate::analysis::{CensusEntry, Cycle, Identity, Kind, StopReason};
use crate::error::{Error, Result};
use crate::pattern::Pattern;

/// The work for a first try, and for another if nothing is then found to grow.
const FIRST_WORK: u64 = 1 << 18;
const SECOND_WORK: u64 = 1 << 23;

/// Counts what the soup numbered `soup` leaves, given its `start` and a `state` that it reaches, and
/// tells how it ended if it did.
pub fn count(
    plan: &Plan,
    start: &Pattern,
    state: &Pattern,
    tally: &mut Tally,
    soup: u64,
) -> Result<Option<Ending>> {
    if growth::explodes(plan, start, state)? {
        tally.add_code(codes::EXPLOSIVE, 1, soup);
        return Ok(None);
    }
    let mut add = |census: &[CensusEntry]| {
        census.iter().for_each(|entry| tally.add_code(&entry.apgcode, entry.count, soup));
    };
    let mut identity = identify(plan, state, FIRST_WORK)?;
    let mut remains = growth::Remains::default();
    if identity.census.is_none() {
        remains = growth::remains(plan, start, state)?;
        if remains.growing.is_empty() && !matches!(identity.kind, Kind::Gun | Kind::Puffer) {
            identity = identify(plan, state, SECOND_WORK)?;
        }
    }
    let small =
        |n: Option<&num_bigint::BigUint>| n.and_then(ToPrimitive::to_u64).unwrap_or_default();
    let population = small(identity.final_population.as_ref());
    let generations = small(Some(state.generation())) + identity.lifespan.unwrap_or_default();
    let motion = match (&identity.cycle, identity.lifespan) {
        (Some(cycle), Some(_)) => motion(cycle),
        _ => None,
    };
    match (&identity.census, motion) {
        (Some(census), _) => add(census),
        // It repeats, but cannot be taken apart: it is too large, or needs the edges of its grid.
        (None, Some(motion)) => {
            tally.add_code(&Phases::oversized(motion, population as usize), 1, soup)
        }
        (None, None) => {
            add(&remains.census);
            if remains.growing.is_empty() {
                remains.growing.push(codes::UNEXPLAINED.into());
            }
            remains.growing.iter().for_each(|code| tally.add_code(code, 1, soup));
            return Ok(None);
        }
    }
    Ok(Some(Ending { generations, population }))
}

fn motion(Cycle { period, dx, dy }: &Cycle) -> Option<Motion> {
    Some(Motion { period: period.to_u64()?, dx: dx.to_i64()?, dy: dy.to_i64()? })
}

/// Running out of memory is an error here, or else the census would depend on the budget.
fn identify(plan: &Plan, state: &Pattern, work: u64) -> Result<Identity> {
    let identity = plan.identify(work).identify(state)?;
    match &identity.outlook {
        Some(outlook) if outlook.reason == StopReason::Memory => {
            let limit = plan.memory();
            Err(Error::Memory { needed: limit + 1, limit })
        }
        _ => Ok(identity),
    }
}
