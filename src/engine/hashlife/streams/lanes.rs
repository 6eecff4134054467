//! Proves that the two layers of a square cannot meet.
//!
//! Suppose that, in every 32x32 window of a layer, the middle after 8 generations is the window
//! moved by two periods. The middles tile the square but for its margin, and stepping commutes with
//! moving, so the layer goes on drifting like that for as long as the square decides anything. A
//! drifting cell stays in its *lane*, the line along the heading. So all the cells that the layer
//! will ever have lie in the lanes that it touches in those 8 generations. If the other layer's
//! lanes are far enough from them that no cell has neighbours in both, each layer evolves as if it
//! were alone.

use hashbrown::HashMap;

use super::Layers;
use super::motion::{self, Block, Heading, PERIOD, Stepper};
use crate::store::{Key, Tier};
use crate::tree::LEAF_SIDE;

/// Lanes are also recorded modulo 16 times this.
const WORDS: usize = 16;

/// At least the lanes that a layer touches, widened by half the distance to be kept. They count
/// from the square's top-left cell.
#[derive(Clone, Copy)]
struct Lanes {
    first: i64,
    last: i64,
    /// For streams that interleave.
    residues: [u16; WORDS],
}

impl Lanes {
    const NONE: Self = Self { first: i64::MAX / 2, last: i64::MIN / 2, residues: [0; WORDS] };

    fn insert(&mut self, lane: i64) {
        (self.first, self.last) = (self.first.min(lane), self.last.max(lane));
        self.residues[(lane >> 4) as usize % WORDS] |= 1 << (lane & 15);
    }

    /// Adds `other`, whose lanes count from `offset`, a multiple of 16.
    fn add(&mut self, other: &Self, offset: i64) {
        if other.first <= other.last {
            self.first = self.first.min(other.first + offset);
            self.last = self.last.max(other.last + offset);
            for (word, residues) in (offset >> 4..).zip(other.residues) {
                self.residues[word as usize % WORDS] |= residues;
            }
        }
    }

    fn avoids(&self, other: &Self) -> bool {
        let disjoint =
            self.residues.iter().zip(other.residues).all(|(ours, theirs)| ours & theirs == 0);
        disjoint || self.last < other.first || other.last < self.first
    }
}

fn lane(heading: Heading, x: i64, y: i64) -> i64 {
    x * i64::from(heading.dy.signum()) - y * i64::from(heading.dx.signum())
}

/// Where a square's lanes are in [`Drifts::lanes`], unless it does more than drift.
type Drift = Option<u32>;

/// What is known of which squares only drift.
pub struct Drifts {
    known: Layers<HashMap<(Key, u8), Drift>>,
    /// The first is [`Lanes::NONE`].
    lanes: Vec<Lanes>,
}

impl Default for Drifts {
    fn default() -> Self {
        Self { known: Layers::default(), lanes: vec![Lanes::NONE] }
    }
}

impl Drifts {
    pub fn bytes(&self) -> usize {
        self.known.iter().map(HashMap::allocation_size).sum::<usize>()
            + size_of_val(&self.lanes[..])
    }

    /// Whether the first layer of `square` drifts along the heading, and the second against it,
    /// without ever touching.
    pub fn never_meet(
        &mut self,
        tiers: &[Tier],
        stepper: &mut Stepper,
        tier: usize,
        square: Layers<Key>,
    ) -> bool {
        let Some(rest) = self.drift(tiers, stepper, 1, tier, square[1]) else { return false };
        let Some(ships) = self.drift(tiers, stepper, 0, tier, square[0]) else { return false };
        self.lanes[ships as usize].avoids(&self.lanes[rest as usize])
    }

    fn drift(
        &mut self,
        tiers: &[Tier],
        stepper: &mut Stepper,
        layer: usize,
        tier: usize,
        square: Key,
    ) -> Drift {
        if square.is_empty() {
            return Some(0);
        }
        if let Some(&known) = self.known[layer].get(&(square, tier as u8)) {
            return known;
        }
        let nodes = &tiers[tier].nodes;
        let lanes = if tier == 0 {
            watch(stepper, if layer == 0 { 1 } else { -1 }, motion::block(nodes, square))
        } else {
            let stride = (LEAF_SIDE as i64) << (tier - 1);
            let mut nine = (0..).zip(Key::nine(square.quad().map(|id| nodes.children(id))));
            nine.try_fold(Lanes::NONE, |mut lanes, (at, part)| {
                let part = self.drift(tiers, stepper, layer, tier - 1, part)?;
                let offset = lane(stepper.heading, at % 3 * stride, at / 3 * stride);
                lanes.add(&self.lanes[part as usize], offset);
                Some(lanes)
            })
        };
        let drift = lanes.and_then(|lanes| {
            self.lanes.push(lanes);
            u32::try_from(self.lanes.len() - 1).ok()
        });
        self.known[layer].insert((square, tier as u8), drift);
        drift
    }
}

/// The lanes of a window, if it drifts along the heading (`sign` = 1) or against it.
fn watch(stepper: &mut Stepper, sign: i32, window: Block) -> Option<Lanes> {
    let heading = stepper.heading;
    let mut later = [window];
    stepper.step(&mut later, 2 * PERIOD);
    if motion::middle(&later[0]) != motion::middle(&heading.times(2 * sign).moved(&window)) {
        return None;
    }
    let (mut touched, mut now) = ([0; 32], [window]);
    for generation in 0..2 * PERIOD {
        let (rows, columns) = motion::inner(generation);
        rows.for_each(|y| touched[y] |= now[0][y] & columns);
        stepper.step(&mut now, 1);
    }
    // Cells that share a neighbour are at most 2 apart on each axis.
    let margin = i64::from(heading.dx.signum().abs() + heading.dy.signum().abs());
    let mut lanes = Lanes::NONE;
    for (y, mut row) in (0..).zip(touched) {
        while row != 0 {
            let lane = lane(heading, row.trailing_zeros().into(), y);
            (lane - margin..=lane + margin).for_each(|lane| lanes.insert(lane));
            row &= row - 1;
        }
    }
    Some(lanes)
}
