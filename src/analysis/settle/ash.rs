//! Proves that a pattern has settled, and finds its objects in the same pass.
//!
//! It runs for a span of generations while its envelope is drawn. It has settled if every
//! [island](super::islands) of the envelope is periodic alone, and no two of different velocities
//! will ever meet. An island that needs its neighbours, such as half an aircraft carrier, is tried
//! again with all that lies within two cells of it. A wrong guess of the moment or the span can only
//! make the proof fail.

use super::bitmap::{Bitmap, RADIUS};
use super::islands::{Island, Islands, PeriodicId, SmallIsland};
use crate::analysis::cells::{self, Cell};
use crate::analysis::envelope;
use crate::kernel::Kernel;
use crate::rule::Rule;
use crate::tiles::{Field, Tiles};

/// The layers of the bitmap: the envelope, what is left of it to look at, and then the planes of the
/// first generation.
const ENVELOPE: usize = 0;
const UNSEEN: usize = 1;
const START: usize = 2;

/// Cells further apart than this have no neighbour in common.
pub const REACH: i64 = 2;

/// Where an island's first cell is put in an 8x8 square, so that most islands fit inside its edge.
const FIRST: (i64, i64) = (3, 1);
const EDGE: u64 = 0xff81_8181_8181_81ff;

/// How an attempt at the proof ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    Settled,
    /// Everything is periodic, but a ship may yet meet something.
    ShipNearby,
    NotPeriodic,
}

/// An island in its place.
struct Found {
    /// One of the cells of its envelope.
    cell: (i64, i64),
    /// What its own coordinates count from.
    origin: (i64, i64),
    periodic: Option<PeriodicId>,
}

/// The working memory for the proof, and the islands met so far.
pub struct Ash {
    pub islands: Islands,
    planes: usize,
    bitmap: Bitmap,
    found: Vec<Found>,
    island: Island,
}

impl Ash {
    pub fn new(rule: Rule, kernel: Kernel) -> Self {
        let planes = kernel.planes();
        let (islands, bitmap) = (Islands::new(rule, kernel), Bitmap::new(START + planes));
        let island = Island { envelope: Vec::new(), span: 0 };
        Self { islands, planes, bitmap, found: Vec::new(), island }
    }

    /// Advances `tiles` from an even generation by an even `span`. If that proves them settled, their
    /// islands are [found](Self::found).
    #[inline(always)]
    pub fn prove(&mut self, tiles: &mut Tiles, span: u64) -> Proof {
        self.island.span = span;
        if !self.draw(tiles, span) {
            return Proof::NotPeriodic;
        }
        self.judge()
    }

    /// The same for a quiet `field` and a span of 2, but it stays as it is.
    #[inline(always)]
    pub fn prove_still_or_blinking(&mut self, field: &Field) -> Proof {
        // The last generation of the span is not drawn. It has the cells of the first if all islands
        // are periodic, and no others if it has as many. Being quiet, it is the one in half 1.
        if field.population(0) != field.population(1) {
            return Proof::NotPeriodic;
        }
        self.island.span = 2;
        self.bitmap.clear();
        field.any(
            #[inline(always)]
            |cells| {
                self.bitmap.draw(START, cells.x, cells.y, &cells.rows);
                false
            },
        );
        field.visit_next(
            #[inline(always)]
            |cells| self.bitmap.draw(ENVELOPE, cells.x, cells.y, &cells.rows),
        );
        self.judge()
    }

    /// Judges by the start, and by the later generations in the envelope.
    #[inline(always)]
    fn judge(&mut self) -> Proof {
        (0..self.planes).for_each(|plane| self.bitmap.add_layer(START + plane, ENVELOPE));
        self.bitmap.add_layer(ENVELOPE, UNSEEN);
        self.find_islands();
        if self.found.iter().any(|found| found.periodic.is_none()) && !self.regroup() {
            return Proof::NotPeriodic;
        }
        if self.may_collide() {
            return Proof::ShipNearby;
        }
        Proof::Settled
    }

    /// The periodic islands of the last proof, each with what its own coordinates count from.
    pub fn found(&self) -> impl Iterator<Item = (PeriodicId, (i64, i64))> {
        self.found.iter().filter_map(|found| Some((found.periodic?, found.origin)))
    }

    /// Draws the first generation and the envelope, unless they may not fit on the bitmap.
    #[inline(always)]
    fn draw(&mut self, tiles: &mut Tiles, span: u64) -> bool {
        self.bitmap.clear();
        let mut fits = true;
        for generation in 0..=span {
            if generation > 0 {
                tiles.step_alone(1, generation % 2 == 0);
            }
            for patch in tiles.patches() {
                fits &= patch.x.abs().max(patch.y.abs()) < RADIUS;
                if !fits {
                    // The tiles must still get to the end of the span.
                    break;
                }
                for plane in 0..self.planes {
                    let layer = if generation == 0 { START + plane } else { ENVELOPE };
                    self.bitmap.draw(layer, patch.x, patch.y, &patch.rows(plane));
                }
            }
        }
        fits
    }

    #[inline(always)]
    fn find_islands(&mut self) {
        let Self { islands, planes, bitmap, found, island } = self;
        found.clear();
        bitmap.drain(
            UNSEEN,
            #[inline(always)]
            |bitmap, x, y| {
                let (left, top) = (x - FIRST.0, y - FIRST.1);
                let envelope = flood(bitmap.square(UNSEEN, left, top));
                found.push(if envelope & EDGE == 0 && *planes == 1 {
                    bitmap.erase(UNSEEN, left, top, envelope);
                    let cells = bitmap.square(START, left, top) & envelope;
                    let periodic =
                        islands.find_small(SmallIsland { envelope, cells, span: island.span });
                    Found { cell: (x, y), origin: (left, top), periodic }
                } else {
                    let origin = take_island(bitmap, UNSEEN, (x, y), 1, &mut island.envelope);
                    Found { cell: (x, y), origin, periodic: islands.find(island) }
                });
            },
        );
    }

    /// Replaces each island that is not periodic, and those near it, with their union. Tells whether
    /// all are periodic then.
    fn regroup(&mut self) -> bool {
        let Self { islands, bitmap, found, island, .. } = self;
        let mut groups = Vec::new();
        for &Found { cell, periodic, .. } in found.iter() {
            if periodic.is_none() && bitmap.get(ENVELOPE, cell.0, cell.1) {
                let origin = take_island(bitmap, ENVELOPE, cell, REACH, &mut island.envelope);
                let Some(periodic) = islands.find(island) else { return false };
                groups.push(Found { cell, origin, periodic: Some(periodic) });
            }
        }
        found.retain(|found| bitmap.get(ENVELOPE, found.cell.0, found.cell.1));
        found.append(&mut groups);
        true
    }

    /// Whether the boxes of two islands of different velocities are ever within reach.
    fn may_collide(&self) -> bool {
        let boxes = || {
            self.found.iter().filter_map(|&Found { origin: (x, y), periodic, .. }| {
                let periodic = self.islands.get(periodic?);
                Some((periodic.area.moved([x, y]), periodic.motion))
            })
        };
        for (area, motion) in boxes().filter(|(_, motion)| motion.moves()) {
            let velocity = motion.velocity();
            for (other_area, other_motion) in boxes() {
                if other_motion.moves() && other_motion.velocity() == velocity {
                    continue;
                }
                let times = envelope::encounter((area, motion), (other_area, other_motion), REACH);
                if !times.is_empty() && *times.end() >= 0 {
                    return true;
                }
            }
        }
        false
    }
}

/// The cells of an 8x8 `square` that are connected to the one at [`FIRST`]. If they touch the
/// [`EDGE`], the answer only says so.
#[inline(always)]
fn flood(square: u64) -> u64 {
    let spread = |island: u64| {
        let wide = island | island << 1 | island >> 1;
        (wide | wide << 8 | wide >> 8) & square
    };
    // Three rounds finish the common objects, which saves a branch that is hard to predict.
    let mut island = spread(spread(spread(1 << (8 * FIRST.1 + FIRST.0))));
    loop {
        match spread(island) {
            same if same == island => return island,
            larger => island = larger,
        }
    }
}

/// Moves the cells of `layer` that are linked to `cell` by steps of up to `reach` into `envelope`,
/// as an [`Island`] has them, and returns their origin.
fn take_island(
    bitmap: &mut Bitmap,
    layer: usize,
    (x, y): (i64, i64),
    reach: i64,
    envelope: &mut Vec<Cell>,
) -> (i64, i64) {
    let around =
        cells::square(reach).fold(0, |bits, (dx, dy)| bits | 1 << (8 * (dy + reach) + dx + reach));
    envelope.clear();
    envelope.push(Cell { x, y, state: 0 });
    bitmap.erase(layer, x, y, 1);
    let mut done = 0;
    while let Some(&Cell { x, y, .. }) = envelope.get(done) {
        let planes = START..bitmap.layers();
        envelope[done].state =
            planes.rev().fold(0, |state, it| state << 1 | u8::from(bitmap.get(it, x, y)));
        let (left, top) = (x - reach, y - reach);
        let mut near = bitmap.square(layer, left, top) & around;
        if near != 0 {
            bitmap.erase(layer, left, top, near);
        }
        while near != 0 {
            let bit = i64::from(near.trailing_zeros());
            envelope.push(Cell { x: left + bit % 8, y: top + bit / 8, state: 0 });
            near &= near - 1;
        }
        done += 1;
    }
    let (moved, origin) = cells::normalized(std::mem::take(envelope));
    *envelope = moved;
    origin
}
