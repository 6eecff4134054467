//! Lists the separate objects of a pattern with their places, as the census separates them.
//!
//! Unlike a census, the list needs no proof about the future: it says what each part would do alone.

use std::collections::BTreeSet;
use std::rc::Rc;

use hashbrown::HashMap;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::bodies::{self, Body, Piece, Prototype};
use super::cells::{self, Cell, MAX_CELLS, Torus};
use super::census::Phases;
use super::identity::Object;
use super::parts::Joining;
use super::period::Motion;
use super::runner::Runner;
use super::{names, parts};
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::pattern::Pattern;
use crate::tree::LEAF_SIDE;

/// Wider gaps are closed to about this, which nothing crosses in [`parts::MAX_PERIOD`].
const MAX_GAP: i64 = 1 << 24;

/// The memory that an [`Object`] takes, with its numbers and its code. Like objects share a tree.
const OBJECT_BYTES: u64 = 768;

/// One object of a shape.
struct Part {
    cells: Vec<Cell>,
    motion: Motion,
    code: String,
    pattern: Pattern,
}

/// The objects of `pattern` in reading order.
pub fn list(runner: &mut Runner, pattern: &Pattern, joining: Joining) -> Result<Vec<Object>> {
    if pattern.rule.fills_empty_space() {
        return Err(Error::Invalid(format!(
            "{} fills empty space, so nothing in it is separate",
            pattern.rule
        )));
    }
    let (mut cells, axes) = gathered(runner, pattern)?;
    let torus = Torus::of(pattern.rule());
    if let Some(torus) = torus {
        cells = torus.mend(&cells);
    }
    let like = Pattern { rule: pattern.rule.unbounded(), ..pattern.clone() };
    let (mut bodies, mut others) = (Vec::new(), Vec::new());
    for piece in parts::split(runner, &cells, &like, joining)? {
        match piece {
            Piece::Body(body) => bodies.push(body),
            Piece::Loose(island) => others.push(island),
        }
    }
    drop(cells);
    let mut parts = HashMap::new();
    for Body { prototype, .. } in &bodies {
        if !parts.contains_key(&Rc::as_ptr(prototype)) {
            parts.insert(Rc::as_ptr(prototype), parts_of(runner, prototype, &like)?);
        }
    }
    let named = runner.names;
    // `alone` is the pattern of `cells`, moved anywhere.
    let object = |cells: &[Cell], alone: &Pattern, part: Option<&Part>| {
        let area = cells::area(cells)?;
        let (low, high) = (area.start, area.last());
        let corner = Cell { x: low[0], y: low[1], state: 1 };
        let Cell { x, y, .. } = torus.map_or(corner, |torus| torus.wrap(corner));
        let [width, height] = [0, 1].map(|i| axes[i].place(high[i]) - axes[i].place(low[i]) + 1);
        let bounds = Rect::new(axes[0].place(x), axes[1].place(y), width, height);
        let from = alone.bounds()?;
        let apgcode = if named { part.map(|part| part.code.clone()) } else { None };
        Some(Object {
            name: apgcode.as_ref().and_then(|code| names::under(&like.rule, code)),
            apgcode,
            cycle: part.map(|part| part.motion.into()),
            pattern: alone.shifted(&bounds.x - from.x, &bounds.y - from.y),
            bounds,
            population: cells.len() as u64,
        })
    };
    let count = others.len()
        + bodies.iter().map(|it| parts[&Rc::as_ptr(&it.prototype)].len()).sum::<usize>();
    runner.check_room(count as u64 * OBJECT_BYTES)?;
    let mut objects = Vec::with_capacity(count);
    for Body { prototype, at } in &bodies {
        for part in &parts[&Rc::as_ptr(prototype)] {
            let cells = Vec::from_iter(part.cells.iter().map(|cell| cell.moved(at.0, at.1)));
            if survives_edges(runner, &cells, part.motion, pattern)? {
                objects.extend(object(&cells, &part.pattern, Some(part)));
            } else {
                others.push(cells);
            }
        }
    }
    let mut held = count as u64 * OBJECT_BYTES;
    for cells in others {
        let alone = cells::pattern(&cells::normalized(cells.clone()).0, &like)?;
        held += alone.tree.nodes.bytes();
        runner.check_room(held)?;
        runner.spend(cells.len())?;
        objects.extend(object(&cells, &alone, None));
    }
    objects.sort_by(|a, b| (&a.bounds.y, &a.bounds.x).cmp(&(&b.bounds.y, &b.bounds.x)));
    Ok(objects)
}

fn parts_of(runner: &mut Runner, prototype: &Prototype, like: &Pattern) -> Result<Vec<Part>> {
    let Prototype { cells, motion, .. } = prototype;
    let pattern = cells::pattern(cells, like)?;
    let Some(phases) = Phases::of(runner, &pattern, *motion)? else {
        let code = Phases::oversized(*motion, cells.len());
        return Ok(vec![Part { cells: cells.clone(), motion: *motion, code, pattern }]);
    };
    let part = |mut object: Phases| {
        let code = object.code(&like.rule);
        let cells = object.phases.swap_remove(0);
        Ok(Part { pattern: cells::pattern(&cells, like)?, cells, motion: object.motion, code })
    };
    phases.objects(&like.rule).into_iter().map(part).collect()
}

/// Whether `cells`, which repeat by `motion` on the plane, do so once on the grid of `like` too.
fn survives_edges(
    runner: &mut Runner,
    cells: &[Cell],
    motion: Motion,
    like: &Pattern,
) -> Result<bool> {
    if like.rule.grid().is_none() {
        return Ok(true);
    }
    let torus = Torus::of(like.rule());
    let placed = |dx, dy| {
        let place =
            |cell: &Cell| torus.map_or(cell.moved(dx, dy), |it| it.wrap(cell.moved(dx, dy)));
        cells::pattern(&Vec::from_iter(cells.iter().map(place)), like)
    };
    let later = runner.after(&placed(0, 0)?, motion.period)?;
    Ok(later.tree.same_cells(&placed(motion.dx, motion.dy)?.tree))
}

/// The cells of `pattern` with wide gaps closed up, so that they can lie at any distance.
fn gathered(runner: &Runner, pattern: &Pattern) -> Result<(Vec<Cell>, [Axis; 2])> {
    let population = pattern.population();
    let Some(count) = population.to_usize().filter(|&count| count <= MAX_CELLS) else {
        let cause = format!("{population} cells are too many to list; the limit is {MAX_CELLS}");
        return Err(Error::Limit(cause));
    };
    bodies::check_room(runner, count)?;
    let mut columns = BTreeSet::new();
    let mut rows = BTreeSet::new();
    for (corner, _) in pattern.tree.leaves_in(&pattern.tree.extent()) {
        runner.context.tick()?;
        columns.insert(corner.x);
        rows.insert(corner.y);
    }
    let axes = [Axis::new(columns, pattern), Axis::new(rows, pattern)];
    let cell = |(at, state): (crate::Point, u8)| Cell {
        x: axes[0].gathered(&at.x),
        y: axes[1].gathered(&at.y),
        state,
    };
    let mut cells = Vec::with_capacity(count);
    for live in pattern.cells() {
        runner.context.tick()?;
        cells.push(cell(live));
    }
    runner.context.sort(&mut cells, &Cell::cmp)?;
    Ok((cells, axes))
}

/// Where each stretch of an axis starts: with the gaps closed, and on the plane.
struct Axis(Vec<(i64, BigInt)>);

impl Axis {
    /// `corners` are those of the leaves of `pattern`. Every stretch moves by an even distance.
    fn new(corners: BTreeSet<BigInt>, pattern: &Pattern) -> Self {
        let mut stretches: Vec<(i64, BigInt)> = Vec::new();
        let mut end: Option<(i64, BigInt)> = None;
        for corner in corners {
            // The edges of a grid stay where they are.
            let on_grid =
                corner.to_i64().filter(|it| pattern.rule.grid().is_some() && it.abs() >> 32 == 0);
            let near = |(at, last): &(i64, BigInt)| {
                Some(at + (&corner - last).to_i64().filter(|&gap| gap <= MAX_GAP)?)
            };
            let at = end.as_ref().and_then(near).unwrap_or_else(|| {
                let free = end.as_ref().map_or(-1 << 40, |(at, _)| (at + MAX_GAP) & !1);
                let at =
                    on_grid.filter(|&at| at >= free).unwrap_or(free + i64::from(corner.is_odd()));
                stretches.push((at, corner.clone()));
                at
            });
            end = Some((at + LEAF_SIDE as i64, corner + LEAF_SIDE));
        }
        Self(stretches)
    }

    fn gathered(&self, place: &BigInt) -> i64 {
        let (at, start) = &self.0[self.0.partition_point(|(_, start)| start <= place) - 1];
        at + (place - start).to_i64().unwrap_or_default()
    }

    fn place(&self, gathered: i64) -> BigInt {
        let after = self.0.partition_point(|&(at, _)| at <= gathered);
        let (at, start) = &self.0[after.saturating_sub(1)];
        start + (gathered - at)
    }
}
