//! The ash of a settled pattern, run backwards as if no part of it ever disturbed another.

use std::ops::RangeInclusive;

use super::ash::REACH;
use super::islands::{self, Periodic};
use crate::analysis::cells::Cell;
use crate::analysis::envelope;
use crate::geometry::Area;
use crate::tiles::Tiles;

/// An island or an escaped glider in its place.
#[derive(Clone, Copy)]
pub struct Body<'a> {
    pub periodic: &'a Periodic,
    /// What its own coordinates count from, at the generation `seen`.
    pub origin: (i64, i64),
    pub seen: u64,
}

impl Body<'_> {
    /// Its phase at `generation`, and what that counts from.
    fn at(&self, generation: u64) -> (&[Cell], [i64; 2]) {
        let Periodic { motion, phases, .. } = self.periodic;
        let time = generation as i64 - self.seen as i64;
        let cycles = time.div_euclid(motion.period as i64);
        let phase = &phases[(time - cycles * motion.period as i64) as usize];
        (phase, [self.origin.0 + cycles * motion.dx, self.origin.1 + cycles * motion.dy])
    }

    /// A box that holds it for ever when moving at its mean velocity from generation 0.
    fn area(&self) -> Area {
        let Periodic { motion, area, .. } = self.periodic;
        // Generation 0 may be part of the way through a period.
        let area = area.moved(self.at(0).1);
        area.enclosing(area.moved([motion.dx, motion.dy]))
    }
}

/// Bodies laid over each other.
pub struct Overlay<'a> {
    /// In the order of their motions. Where two overlap, the cell is the first one's.
    bodies: Vec<Body<'a>>,
    /// The generations at which two of different velocities may be within reach. At any other,
    /// the overlay is followed by the next generation's.
    encounters: Vec<RangeInclusive<u64>>,
}

impl<'a> Overlay<'a> {
    /// The overlay of `bodies` that never meet from the generation `end` on.
    pub fn new(mut bodies: Vec<Body<'a>>, end: u64) -> Self {
        bodies.sort_by_key(|body| body.periodic.motion);
        let mut encounters = Vec::new();
        for ship in bodies.iter().filter(|body| body.periodic.motion.moves()) {
            let moving = (ship.area(), ship.periodic.motion);
            let velocity = ship.periodic.motion.velocity();
            for other in &bodies {
                let motion = other.periodic.motion;
                if motion.moves() && motion.velocity() == velocity {
                    continue;
                }
                let times = envelope::encounter(moving, (other.area(), motion), REACH);
                let first = (*times.start()).max(0);
                let last = (*times.end()).min(end.into());
                if first <= last {
                    encounters.push(first as u64..=last as u64);
                }
            }
        }
        Self { bodies, encounters }
    }

    /// Leaves out the bodies that were last seen before `generation`.
    pub fn drop_before(&mut self, generation: u64) {
        self.bodies.retain(|body| body.seen >= generation);
    }

    /// The first generation from `generation` on at which bodies may disturb each other.
    pub fn next_encounter(&self, generation: u64) -> Option<u64> {
        let ahead = self.encounters.iter().filter(|times| *times.end() >= generation);
        ahead.map(|times| generation.max(*times.start())).min()
    }

    /// Whether it may have this `population` at `generation`. Bodies that overlap have fewer cells.
    pub fn may_have(&self, population: u64, generation: u64) -> bool {
        let apart: u64 = self.bodies.iter().map(|body| body.at(generation).0.len() as u64).sum();
        population == apart
            || population < apart && self.next_encounter(generation) == Some(generation)
    }

    /// Whether its cells at `generation` are those of `tiles`.
    pub fn matches(&self, tiles: &Tiles, generation: u64) -> bool {
        let population = tiles.count();
        if !self.may_have(population, generation) {
            return false;
        }
        let mut cells = Vec::with_capacity(population as usize);
        for body in &self.bodies {
            let (phase, [x, y]) = body.at(generation);
            cells.extend(phase.iter().map(|cell| cell.moved(x, y)));
        }
        cells.sort_by_key(|cell| (cell.y, cell.x));
        cells.dedup_by_key(|cell| (cell.y, cell.x));
        cells.len() as u64 == population && cells == islands::cells_of(tiles)
    }
}
