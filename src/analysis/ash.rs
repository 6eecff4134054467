//! Counts the objects that a pattern ends as, on the plane or on a grid.

use std::collections::BTreeMap;
use std::rc::Rc;

use hashbrown::HashMap;

use super::bodies::{self, Body, Collisions, Splitter};
use super::cells::{self, Cell, MAX_CELLS, Torus};
use super::census::Phases;
use super::identity::CensusEntry;
use super::lifespan::Overlay;
use super::names;
use super::period::Motion;
use super::runner::Runner;
use crate::error::Result;
use crate::pattern::Pattern;
use crate::rule::Rule;

/// The most cells times generations for which a pattern that repeats as a whole is taken apart.
const MAX_CELL_GENERATIONS: u64 = 1 << 26;

/// How many phases of a grid's ash are tried, since a seam may hide that two pieces are one object.
const GRID_ATTEMPTS: u64 = 16;

pub type Census = Option<Vec<CensusEntry>>;

/// The census of `bodies`, to which `like` lends its rule and generation.
pub fn of_bodies(runner: &mut Runner, bodies: &[Body], like: &Pattern) -> Result<Census> {
    let mut places = HashMap::new();
    let mut copies = Vec::new();
    for Body { prototype, .. } in bodies {
        let place = *places.entry(Rc::as_ptr(prototype)).or_insert(copies.len());
        if place == copies.len() {
            copies.push((prototype, 0));
        }
        copies[place].1 += 1;
    }
    let mut counts = Vec::new();
    for (prototype, copies) in copies {
        let codes =
            match Phases::of(runner, &cells::pattern(&prototype.cells, like)?, prototype.motion)? {
                Some(phases) => codes(phases, &like.rule).collect(),
                None => vec![Phases::oversized(prototype.motion, prototype.cells.len())],
            };
        counts.extend(codes.into_iter().map(|code| (code, copies)));
    }
    Ok(tally(counts, &like.rule))
}

/// The census of the bodies in `pattern` with periods of up to `max_period`, and the other cells.
pub fn of_part(
    runner: &mut Runner,
    pattern: &Pattern,
    max_period: u64,
) -> Result<Option<(Vec<CensusEntry>, Vec<Cell>)>> {
    let Some(cells) = bodies::list(runner, pattern)? else { return Ok(None) };
    let (bodies, others) = Splitter::new(pattern, max_period).split_partly(runner, &cells)?;
    Ok(of_bodies(runner, &bodies, pattern)?.map(|census| (census, others.concat())))
}

/// The census of a `pattern` that repeats as a whole, whose `phases` were listed if they could be.
pub fn of_cycle(
    runner: &mut Runner,
    pattern: &Pattern,
    motion: Motion,
    phases: Option<Phases>,
) -> Result<Census> {
    let rule = pattern.rule();
    if pattern.population() * motion.period > MAX_CELL_GENERATIONS.into() {
        return Ok(None);
    }
    if rule.grid().is_some() {
        return on_grid(runner, pattern, motion);
    }
    if let Some(phases) = phases {
        return Ok(tally(codes(phases, rule).map(|code| (code, 1)), rule));
    }
    let Some(cells) = bodies::list(runner, pattern)? else { return Ok(None) };
    let collisions = Collisions::RuleOut(motion.period);
    match Splitter::new(pattern, motion.period).split(runner, &cells, collisions)? {
        Some(bodies) => of_bodies(runner, &bodies, pattern),
        None => Ok(None),
    }
}

/// Looks for objects of the infinite plane which, laid on the grid, are `pattern` in every phase.
/// There are none if something needs the grid's edges to live.
fn on_grid(runner: &mut Runner, pattern: &Pattern, motion: Motion) -> Result<Census> {
    let torus = Torus::of(pattern.rule());
    let mut state = pattern.clone();
    for _ in 0..motion.period.min(GRID_ATTEMPTS) {
        let Some(cells) = bodies::list(runner, &state)? else { break };
        let cells = torus.map_or_else(|| cells.clone(), |torus| torus.mend(&cells));
        let like = Pattern { rule: state.rule.unbounded(), ..state.clone() };
        let mut splitter = Splitter::new(&like, motion.period);
        if let Some(bodies) = splitter.split(runner, &cells, Collisions::Ignore)?
            && bodies.iter().all(|body| motion.period.is_multiple_of(body.prototype.motion.period))
        {
            // Each rule has a memo of its own, so all of one's phases are made before the other's.
            let overlay = Overlay::new(&bodies, &like)?;
            let mut expected = Vec::new();
            for time in 1..=motion.period as i64 {
                let cells = cells::list(&overlay.at(runner, time, &like)?, MAX_CELLS);
                let wrap = |cell: Cell| torus.map_or(cell, |torus| torus.wrap(cell));
                let cells: Vec<Cell> = cells.into_iter().flatten().map(wrap).collect();
                expected.push(cells::pattern(&cells, &like)?);
            }
            runner.load(&state);
            for phase in expected {
                runner.advance(1)?;
                if !runner.snapshot()?.tree.same_cells(&phase.tree) {
                    return Ok(None);
                }
            }
            return of_bodies(runner, &bodies, &like);
        }
        state = runner.after(&state, 1)?;
    }
    Ok(None)
}

fn codes(phases: Phases, rule: &Rule) -> impl Iterator<Item = String> {
    phases.objects(rule).into_iter().map(|object| object.code(rule))
}

/// Adds up the `counts` of each code.
pub fn tally<Code: Ord + Into<String>>(
    counts: impl IntoIterator<Item = (Code, u64)>,
    rule: &Rule,
) -> Census {
    let mut totals = BTreeMap::<Code, u64>::new();
    for (code, count) in counts {
        *totals.entry(code).or_default() += count;
    }
    let entry = |(code, count): (Code, u64)| {
        let apgcode = code.into();
        let name = names::under(rule, &apgcode);
        CensusEntry { apgcode, name, count }
    };
    let mut census: Vec<_> = totals.into_iter().map(entry).collect();
    census.sort_by_key(|entry| std::cmp::Reverse(entry.count));
    Some(census)
}
