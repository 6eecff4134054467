//! Collisions of more than two bodies, drawn at random.
//!
//! Each is a collision of two, with further ships that pass the place of its impact soon after. They
//! are aimed closely at first, and more widely whenever most draws have come to be of no use. So the
//! likeliest to take part come first, and there are always more.

use hashbrown::HashSet;

use super::scene::{Scene, Timing};
use super::track::Body;
use crate::analysis::{cells, split_mix};
use crate::error::Result;

/// The aim widens once the draws that were of no use are this many more than the others.
const PATIENCE: u32 = 64;
/// A ship comes at most so late that it could have crossed the radius of the aim this many times.
const CROSSINGS: i64 = 3;
/// What a fingerprint takes in the set of those seen, while that doubles.
const SEEN_BYTES: u64 = 32;

/// Numbers that depend on the seed alone.
pub struct Random {
    state: u64,
    drawn: u64,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self { state: split_mix(seed, 0), drawn: 0 }
    }

    /// One of the numbers from 0 to `bound` - 1.
    pub fn below(&mut self, bound: usize) -> usize {
        self.drawn += 1;
        ((u128::from(split_mix(self.state, self.drawn)) * bound as u128) >> 64) as usize
    }

    fn between(&mut self, least: i64, most: i64) -> i64 {
        least + self.below((most - least + 1) as usize) as i64
    }
}

pub struct Draw {
    random: Random,
    /// The first tracks of the scene are those of the ship.
    ship_tracks: usize,
    further_ships: usize,
    /// How far from the place of the impact a further ship may pass, along each axis.
    radius: i64,
    failures: u32,
    seen: HashSet<u64>,
}

impl Draw {
    pub fn new(random: Random, scene: &Scene, ship_tracks: usize, further_ships: usize) -> Self {
        let [width, height] =
            Body { track: 0, lead: 0, shift: [0, 0] }.at(0, &scene.tracks).area.sides();
        let radius = width.max(height) as i64 + cells::reach(&scene.rule);
        Self { random, ship_tracks, further_ships, radius, failures: 0, seen: HashSet::new() }
    }

    /// A collision that has not been drawn before. `pairs` is not empty.
    pub fn next(&mut self, scene: &Scene, pairs: &[[Body; 2]]) -> Result<(Vec<Body>, Timing)> {
        loop {
            let pair = pairs[self.random.below(pairs.len())];
            let mut bodies = pair.to_vec();
            bodies.extend((0..self.further_ships).map(|_| self.further_ship(scene, pair[1])));
            scene.context.afford(self.seen.len() as u64 * SEEN_BYTES)?;
            if let Some(timing) = scene.timing(&bodies)?
                && self.seen.insert(scene.fingerprint(&bodies, timing.impact))
            {
                self.failures = self.failures.saturating_sub(1);
                return Ok((bodies, timing));
            }
            self.failures += 1;
            if self.failures == PATIENCE {
                self.failures = 0;
                self.radius += 1;
            }
        }
    }

    /// A ship that passes the place where the ship `first` is at time 0.
    fn further_ship(&mut self, scene: &Scene, first: Body) -> Body {
        let track = self.random.below(self.ship_tracks);
        let period = scene.tracks[track].period();
        let motion = scene.tracks[track].motion;
        let step = scene.background_period();
        let lead = first.lead % step + step * self.random.between(0, period / step - 1);
        let latest = CROSSINGS * self.radius * period / motion.dx.abs().max(motion.dy.abs());
        let arrival = self.random.between(0, latest);

        let unmoved = Body { track, lead, shift: [0, 0] };
        let from = unmoved.at(arrival, &scene.tracks).area.start;
        let aim = first.at(0, &scene.tracks).area.start;
        let shift = [0, 1]
            .map(|axis| aim[axis] - from[axis] + self.random.between(-self.radius, self.radius));
        Body { shift, ..unmoved }
    }
}
