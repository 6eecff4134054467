//! Proves that a pattern has settled, by splitting it into bodies that never meet.
//!
//! A body is a set of cells that is periodic when run alone. If no two bodies ever come within
//! [`REACH`] of each other, each evolves as it would alone, for ever. The split starts from small
//! islands; a piece that is not periodic, or that will meet another, takes in its neighbours from
//! ever further away, until all pieces pass or there is nothing left to take in.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use super::cells::{self, Cell, Sets};
use super::envelope::{self, Extent, MAX_PERIOD, REACH};
use super::lab::Lab;
use super::period::{self, Motion};
use crate::error::Result;
use crate::pattern::Pattern;

/// After this many shapes have failed at one reach, the rest are not worth running.
const MAX_FAILURES: usize = 100;

/// How a shape behaves alone.
pub struct Habit {
    /// The cells, the first at the origin.
    pub shape: Vec<Cell>,
    pub motion: Motion,
    envelope: Vec<Extent>,
}

/// A periodic shape in its place.
pub struct Body {
    pub habit: Rc<Habit>,
    at: (i64, i64),
}

impl Body {
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.habit.shape.iter().map(|cell| cell.moved(self.at.0, self.at.1))
    }
}

/// Whether bodies of different velocities must be shown never to meet.
#[derive(Clone, Copy, PartialEq)]
pub enum Collisions {
    RuleOut,
    Ignore,
}

enum Piece {
    Body(Body),
    Loose(Vec<Cell>),
}

impl Piece {
    fn cells(&self) -> Vec<Cell> {
        match self {
            Self::Body(body) => body.cells().collect(),
            Self::Loose(cells) => cells.clone(),
        }
    }

    fn is_loose(&self) -> bool {
        matches!(self, Self::Loose(_))
    }
}

/// Runs shapes alone, each only once.
pub struct Splitter {
    /// Lends its rule and generation to every shape.
    like: Pattern,
    max_period: u64,
    /// A shape's habit, or the period up to which it has none.
    known: HashMap<Vec<Cell>, Result<Rc<Habit>, u64>>,
    failures: usize,
}

impl Splitter {
    pub fn new(like: &Pattern, max_period: u64) -> Self {
        let max_period = max_period.min(MAX_PERIOD);
        Self { like: like.clone(), max_period, known: HashMap::new(), failures: 0 }
    }

    /// `cells` as a body, if they are one. Pieces gathered from a greater `reach` are run longer.
    pub fn body(&mut self, lab: &mut Lab, cells: &[Cell], reach: i64) -> Result<Option<Body>> {
        let limit = self.max_period.min(16 * (reach as u64).min(1 << 16).pow(2));
        let (shape, at) = cells::normalized(cells.to_vec());
        match self.known.get(&shape) {
            Some(Ok(habit)) => return Ok(Some(Body { habit: habit.clone(), at })),
            Some(&Err(tried)) if tried >= limit => return Ok(None),
            _ if self.failures >= MAX_FAILURES => return Ok(None),
            _ => {}
        }
        let pattern = cells::pattern(&shape, &self.like)?;
        let Some(motion) = period::from_start(lab, &pattern, limit)? else {
            self.failures += 1;
            self.known.insert(shape, Err(limit));
            return Ok(None);
        };
        let envelope = envelope::trace(lab, &pattern, motion)?;
        let habit = Rc::new(Habit { shape: shape.clone(), motion, envelope });
        self.known.insert(shape, Ok(habit.clone()));
        Ok(Some(Body { habit, at }))
    }

    /// `cells` as bodies that never meet, if such a split can be found.
    pub fn split(
        &mut self,
        lab: &mut Lab,
        cells: &[Cell],
        collisions: Collisions,
    ) -> Result<Option<Vec<Body>>> {
        let mut reach = REACH;
        let mut pieces: Vec<_> =
            cells::islands(cells, reach).into_iter().map(Piece::Loose).collect();
        loop {
            self.failures = 0;
            for piece in &mut pieces {
                if let Piece::Loose(cells) = piece
                    && let Some(body) = self.body(lab, cells, reach)?
                {
                    *piece = Piece::Body(body);
                }
            }
            if !pieces.iter().any(Piece::is_loose) {
                let body = |piece| if let Piece::Body(body) = piece { Some(body) } else { None };
                let bodies: Vec<Body> = pieces.into_iter().filter_map(body).collect();
                let fleets = Fleets::new(&bodies);
                let mut sets = Sets::new(bodies.len());
                if fleets.join_neighbours(lab, &mut sets)? {
                    pieces = merged(sets, bodies.into_iter().map(Piece::Body));
                    continue;
                }
                let mut doomed = HashSet::new();
                if collisions == Collisions::RuleOut {
                    fleets.encounters(lab, 0..=i128::MAX, |a, b, _| doomed.extend([a, b]))?;
                }
                if doomed.is_empty() {
                    return Ok(Some(bodies));
                }
                // They may be parts of one oscillator, such as a glider and its reflectors.
                let loosen = |(index, body): (usize, Body)| match doomed.contains(&index) {
                    true => Piece::Loose(body.cells().collect()),
                    false => Piece::Body(body),
                };
                pieces = bodies.into_iter().enumerate().map(loosen).collect();
            }
            if pieces.len() == 1 || reach > i64::MAX / 8 {
                return Ok(None);
            }
            lab.minder.poll()?;
            reach *= 4;
            pieces = merged(gather(&pieces, reach), pieces);
        }
    }
}

/// Joins each loose piece to every piece within about `reach` of it.
fn gather(pieces: &[Piece], reach: i64) -> Sets {
    let tiles_of = |piece: &Piece| -> HashSet<(i64, i64)> {
        piece.cells().iter().map(|c| (c.x.div_euclid(reach), c.y.div_euclid(reach))).collect()
    };
    let mut sets = Sets::new(pieces.len());
    let mut claims = HashMap::new();
    for (index, piece) in pieces.iter().enumerate().filter(|(_, piece)| piece.is_loose()) {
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

/// The boxes of some bodies, each with its body's index, by velocity and then from left to right.
pub struct Fleets(BTreeMap<Motion, Vec<(Extent, usize)>>);

impl Fleets {
    pub fn new(bodies: &[Body]) -> Self {
        let mut fleets = BTreeMap::<_, Vec<_>>::new();
        for (index, Body { habit, at }) in bodies.iter().enumerate() {
            let boxes = habit.envelope.iter().map(|extent| (extent.moved(at.0, at.1), index));
            fleets.entry(habit.motion.velocity()).or_default().extend(boxes);
        }
        fleets.values_mut().for_each(|fleet| fleet.sort_by_key(|(extent, _)| extent.low));
        Self(fleets)
    }

    /// Joins the bodies of one velocity whose boxes touch, and tells whether there were any.
    fn join_neighbours(&self, lab: &mut Lab, sets: &mut Sets) -> Result<bool> {
        let mut joined = false;
        for fleet in self.0.values() {
            for (place, &(extent, index)) in fleet.iter().enumerate() {
                lab.minder.poll()?;
                let near = |(other, _): &&(Extent, usize)| other.low[0] <= extent.high[0] + REACH;
                for &(other, other_index) in fleet[place + 1..].iter().take_while(near) {
                    joined |= extent.touches(other) && sets.join(index, other_index);
                }
            }
        }
        Ok(joined)
    }

    /// Reports each pair of bodies of different velocities that is close at some time `during`,
    /// and when.
    pub fn encounters(
        &self,
        lab: &mut Lab,
        during: RangeInclusive<i128>,
        mut report: impl FnMut(usize, usize, RangeInclusive<i128>),
    ) -> Result<()> {
        let meeting = |a, b| {
            let (first, last) = envelope::encounter(a, b).into_inner();
            Some(first.max(*during.start())..=last.min(*during.end())).filter(|at| !at.is_empty())
        };
        for (&velocity, fleet) in &self.0 {
            let Some(hull) = fleet.iter().map(|member| member.0).reduce(Extent::union) else {
                continue;
            };
            for (&other_velocity, others) in self.0.range(velocity..).skip(1) {
                for &(other, other_index) in others {
                    if meeting((hull, velocity), (other, other_velocity)).is_none() {
                        continue;
                    }
                    lab.minder.poll()?;
                    for &(extent, index) in fleet {
                        if let Some(at) = meeting((extent, velocity), (other, other_velocity)) {
                            report(index, other_index, at);
                        }
                    }
                }
            }
        }
        Ok(())
    }
}
