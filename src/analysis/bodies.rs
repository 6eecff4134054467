//! Proves that a pattern has settled, by splitting it into bodies that never meet.
//!
//! A body is a set of cells that is periodic when run alone. If no two bodies ever come within
//! [`cells::reach`] of each other, each evolves as it would alone, for ever. The split starts from small
//! islands; a piece that is not periodic, or that will meet another, takes in its neighbours from
//! ever further away, until all pieces pass or there is nothing left to take in.

use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use super::cells::{self, Cell, MAX_CELLS, Sets};
use super::encounters::Envelopes;
use super::envelope::{self, MAX_PERIOD};
use super::period::{self, Motion};
use super::runner::Runner;
use crate::error::Result;
use crate::geometry::Area;
use crate::pattern::Pattern;

/// After this many lists of cells have failed at one reach, the rest are not worth running.
const MAX_FAILURES: usize = 100;

/// How many reaches are tried for a piece that may stay loose.
const PARTIAL_REACHES: usize = 3;

/// The memory that a cell takes while a pattern is split.
const CELL_BYTES: u64 = 128;

/// Cells that are periodic when run alone, and how they move.
pub struct Prototype {
    /// The cells, the first at the origin, or beside it if the rule tells odd places from even.
    pub cells: Vec<Cell>,
    pub motion: Motion,
    pub envelope: Vec<Area>,
}

/// A copy of a [`Prototype`] in its place.
pub struct Body {
    pub prototype: Rc<Prototype>,
    pub at: (i64, i64),
}

impl Body {
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.prototype.cells.iter().map(|cell| cell.moved(self.at.0, self.at.1))
    }
}

/// Whether bodies of different velocities must be shown not to meet.
#[derive(Clone, Copy)]
pub enum Collisions {
    /// For this many generations.
    RuleOut(u64),
    Ignore,
}

/// Some cells, which are periodic alone or not known to be.
pub enum Piece {
    Body(Body),
    Loose(Vec<Cell>),
}

impl Piece {
    pub fn cells(&self) -> Vec<Cell> {
        match self {
            Self::Body(body) => body.cells().collect(),
            Self::Loose(cells) => cells.clone(),
        }
    }

    pub fn is_loose(&self) -> bool {
        matches!(self, Self::Loose(_))
    }

    pub fn body(&self) -> Option<&Body> {
        if let Self::Body(body) = self { Some(body) } else { None }
    }

    pub fn into_body(self) -> Option<Body> {
        if let Self::Body(body) = self { Some(body) } else { None }
    }
}

/// Runs lists of cells alone, each only once.
pub struct Splitter {
    /// Lends its rule and generation to every prototype.
    like: Pattern,
    max_period: u64,
    /// For each list of cells that was run: its prototype, or the period up to which it has none.
    known: HashMap<Vec<Cell>, Result<Rc<Prototype>, u64>>,
    failures: usize,
}

impl Splitter {
    pub fn new(like: &Pattern, max_period: u64) -> Self {
        let max_period = max_period.min(MAX_PERIOD);
        Self { like: like.clone(), max_period, known: HashMap::new(), failures: 0 }
    }

    /// `cells` as a [`Prototype`] has them, and the move that puts them back.
    pub fn at_origin(&self, cells: Vec<Cell>) -> (Vec<Cell>, (i64, i64)) {
        let (mut cells, mut at) = cells::normalized(cells);
        if !period::keeps_rule(self.like.rule(), at.0, at.1) {
            cells.iter_mut().for_each(|cell| cell.x += 1);
            at.0 -= 1;
        }
        (cells, at)
    }

    /// `cells` as a body, if they are one with a period of at most `limit`.
    pub fn body(
        &mut self,
        runner: &mut Runner,
        cells: &[Cell],
        limit: u64,
    ) -> Result<Option<Body>> {
        let limit = limit.min(self.max_period);
        runner.spend(cells.len())?;
        let (cells, at) = self.at_origin(cells.to_vec());
        match self.known.get(&cells) {
            Some(Ok(prototype)) => return Ok(Some(Body { prototype: prototype.clone(), at })),
            Some(&Err(tried)) if tried >= limit => return Ok(None),
            _ => {}
        }
        let pattern = cells::pattern(&cells, &self.like)?;
        let Some(motion) = period::from_start(runner, &pattern, limit)? else {
            self.failures += 1;
            self.known.insert(cells, Err(limit));
            return Ok(None);
        };
        let envelope = envelope::trace(runner, &pattern, motion)?;
        let prototype = Rc::new(Prototype { cells: cells.clone(), motion, envelope });
        self.known.insert(cells, Ok(prototype.clone()));
        Ok(Some(Body { prototype, at }))
    }

    /// `cells` as bodies that do not meet, if such a split can be found.
    pub fn split(
        &mut self,
        runner: &mut Runner,
        cells: &[Cell],
        collisions: Collisions,
    ) -> Result<Option<Vec<Body>>> {
        let mut reach = cells::reach(self.like.rule());
        let mut pieces: Vec<_> =
            cells::islands(cells, reach).into_iter().map(Piece::Loose).collect();
        loop {
            self.failures = 0;
            for piece in &mut pieces {
                if let Piece::Loose(cells) = piece
                    && self.failures < MAX_FAILURES
                    && let Some(body) = self.body(runner, cells, longest_period(reach))?
                {
                    *piece = Piece::Body(body);
                }
            }
            if !pieces.iter().any(Piece::is_loose) {
                let bodies: Vec<Body> = pieces.into_iter().filter_map(Piece::into_body).collect();
                let envelopes = Envelopes::new(&bodies, self.like.rule());
                if let Some(sets) = envelopes.neighbours(runner)? {
                    pieces = merged(sets, bodies.into_iter().map(Piece::Body));
                    continue;
                }
                let Collisions::RuleOut(generations) = collisions else { return Ok(Some(bodies)) };
                let colliding = envelopes.colliding(runner, 0..=generations.into())?;
                if !colliding.contains(&true) {
                    return Ok(Some(bodies));
                }
                // Bodies that leave each other alone for a whole period are no parts of a larger one.
                if !envelopes.colliding(runner, 0..=self.max_period.into())?.contains(&true) {
                    return Ok(None);
                }
                // They may be parts of one oscillator, such as a glider and its reflectors.
                let loosen = |(body, collides): (Body, bool)| match collides {
                    true => Piece::Loose(body.cells().collect()),
                    false => Piece::Body(body),
                };
                pieces = bodies.into_iter().zip(colliding).map(loosen).collect();
            }
            if pieces.len() == 1 || reach > i64::MAX / 8 {
                return Ok(None);
            }
            runner.spend(cells.len())?;
            reach *= 4;
            pieces = merged(gather(&pieces, reach, |it| pieces[it].is_loose()), pieces);
        }
    }

    /// The bodies that a quick look finds among `cells`, and the islands that are left.
    pub fn split_partly(
        &mut self,
        runner: &mut Runner,
        cells: &[Cell],
    ) -> Result<(Vec<Body>, Vec<Vec<Cell>>)> {
        let mut reach = cells::reach(self.like.rule());
        let mut groups = Vec::from_iter(
            cells::islands(cells, reach).into_iter().map(|it| vec![Piece::Loose(it)]),
        );
        for _ in 0..PARTIAL_REACHES {
            let mut pieces = Vec::new();
            for group in groups {
                let cells = Vec::from_iter(group.iter().flat_map(Piece::cells));
                let body = match group.iter().any(Piece::is_loose) {
                    true => self.body(runner, &cells, longest_period(reach))?,
                    false => None,
                };
                pieces.extend(body.map_or(group, |body| vec![Piece::Body(body)]));
            }
            reach *= 4;
            groups = gather(&pieces, reach, |it| pieces[it].is_loose()).group(pieces);
        }
        let (mut bodies, mut islands) = (Vec::new(), Vec::new());
        for piece in groups.into_iter().flatten() {
            match piece {
                Piece::Body(body) => bodies.push(body),
                Piece::Loose(cells) => islands.push(cells),
            }
        }
        Ok((bodies, islands))
    }
}

/// Pieces that were gathered from a greater `reach` are run longer.
pub fn longest_period(reach: i64) -> u64 {
    16 * (reach as u64).min(1 << 16).pow(2)
}

/// Fails unless there is room to split this many cells.
pub fn check_room(runner: &Runner, cells: usize) -> Result<()> {
    runner.check_room(cells as u64 * CELL_BYTES)
}

/// The cells of `pattern`, to be split, unless there are more than are ever listed.
pub fn list(runner: &Runner, pattern: &Pattern) -> Result<Option<Vec<Cell>>> {
    match u64::try_from(pattern.population()) {
        Ok(population) if population <= MAX_CELLS as u64 => {
            check_room(runner, population as usize)?;
            Ok(cells::list(pattern, MAX_CELLS))
        }
        _ => Ok(None),
    }
}

/// Joins each piece that `takes_in` its neighbours to every piece within about `reach` of it.
pub fn gather(pieces: &[Piece], reach: i64, takes_in: impl Fn(usize) -> bool) -> Sets {
    let tiles_of = |piece: &Piece| -> HashSet<(i64, i64)> {
        piece.cells().iter().map(|c| (c.x.div_euclid(reach), c.y.div_euclid(reach))).collect()
    };
    let mut sets = Sets::new(pieces.len());
    let mut claims = HashMap::new();
    for (index, piece) in pieces.iter().enumerate().filter(|&(index, _)| takes_in(index)) {
        for tile in tiles_of(piece) {
            sets.join(index, *claims.entry(tile).or_insert(index));
        }
    }
    for (index, piece) in pieces.iter().enumerate() {
        for (x, y) in tiles_of(piece) {
            for &owner in cells::square(1).filter_map(|(dx, dy)| claims.get(&(x + dx, y + dy))) {
                sets.join(index, owner);
            }
        }
    }
    sets
}

/// Makes one loose piece of each set of several.
fn merged(sets: Sets, pieces: impl IntoIterator<Item = Piece>) -> Vec<Piece> {
    let merge = |group: Vec<Piece>| match <[Piece; 1]>::try_from(group) {
        Ok([piece]) => piece,
        Err(group) => Piece::Loose(group.iter().flat_map(Piece::cells).collect()),
    };
    sets.group(pieces).into_iter().map(merge).collect()
}
