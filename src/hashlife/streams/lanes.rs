//! Proves that the two layers of a square cannot meet.
//!
//! Suppose that, in every 32x32 window of a layer, the middle after 8 generations is the window
//! moved by two periods. The middles tile the square but for its margin, and stepping commutes with
//! moving, so the layer goes on drifting like that for as long as the square decides anything. A
//! drifting cell stays in its *lane*, the line along the heading. So all the cells that the layer
//! will ever have lie in the lanes that it touches in those 8 generations. If the other layer's
//! lanes are far enough from them that no cell has neighbours in both, each layer evolves as if it
//! were alone.

use super::Layers;
use super::motion::{self, Block, Heading, PERIOD, Stepper};
use crate::hashlife::HashLife;
use crate::hashlife::store::NoRoom;
use crate::tree::{LEAF_SIDE, NodeId};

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
            let twice = [other.residues; 2];
            let turned =
                &twice.as_flattened()[(offset >> 4).wrapping_neg() as usize % WORDS..][..WORDS];
            self.residues.iter_mut().zip(turned).for_each(|(ours, theirs)| *ours |= theirs);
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

/// Where a square's lanes are in [`Drifts::lanes`], or one of the next two.
type Drift = u32;
/// The square does more than drift.
const BUSY: Drift = Drift::MAX - 1;
const UNKNOWN: Drift = Drift::MAX;

/// What is known of which squares only drift.
pub struct Drifts {
    /// By tier and id.
    known: Vec<Vec<Layers<Drift>>>,
    /// The first is [`Lanes::NONE`].
    lanes: Vec<Lanes>,
}

impl Default for Drifts {
    fn default() -> Self {
        Self { known: vec![Vec::new(); super::TOP_TIER + 1], lanes: vec![Lanes::NONE] }
    }
}

impl Drifts {
    pub fn bytes(&self) -> usize {
        self.known.iter().map(|known| size_of_val(&known[..])).sum::<usize>()
            + size_of_val(&self.lanes[..])
    }

    /// Whether the first layer of `square` drifts along the heading, and the second against it,
    /// without ever touching.
    pub fn never_meet(
        &mut self,
        life: &mut HashLife,
        stepper: &mut Stepper,
        tier: usize,
        [ships, rest]: Layers<NodeId>,
    ) -> Result<bool, NoRoom> {
        let rest = self.drift(life, stepper, (1, tier), rest)?;
        let ships = if rest == BUSY { BUSY } else { self.drift(life, stepper, (0, tier), ships)? };
        Ok(ships != BUSY && self.lanes[ships as usize].avoids(&self.lanes[rest as usize]))
    }

    #[inline]
    fn drift(
        &mut self,
        life: &mut HashLife,
        stepper: &mut Stepper,
        (layer, tier): (usize, usize),
        square: NodeId,
    ) -> Result<Drift, NoRoom> {
        match self.known[tier].get(square.index()) {
            _ if square.is_empty() => Ok(0),
            Some(known) if known[layer] != UNKNOWN => Ok(known[layer]),
            _ => {
                let lanes = self.find_lanes(life, stepper, (layer, tier), square)?;
                let drift =
                    lanes.filter(|_| self.lanes.len() < BUSY as usize).map_or(BUSY, |lanes| {
                        self.lanes.push(lanes);
                        self.lanes.len() as Drift - 1
                    });
                self.known[tier].resize(life.store.tiers()[tier + 1].nodes.len(), [UNKNOWN; 2]);
                self.known[tier][square.index()][layer] = drift;
                Ok(drift)
            }
        }
    }

    #[inline(never)]
    fn find_lanes(
        &mut self,
        life: &mut HashLife,
        stepper: &mut Stepper,
        (layer, tier): (usize, usize),
        square: NodeId,
    ) -> Result<Option<Lanes>, NoRoom> {
        let tiers = life.store.tiers();
        let corners = tiers[tier + 1].nodes.children(square);
        if tier == 0 {
            let sign = if layer == 0 { 1 } else { -1 };
            return Ok(watch(stepper, sign, motion::block(&tiers[0].nodes, corners)));
        }
        // The corners need no look-up, and often settle it.
        for corner in corners.quad() {
            if self.drift(life, stepper, (layer, tier - 1), corner)? == BUSY {
                return Ok(None);
            }
        }
        let mut parts = [0; 9];
        for (part, id) in parts.iter_mut().zip(life.nines(tier, &[square])?[0]) {
            *part = self.drift(life, stepper, (layer, tier - 1), id)?;
            if *part == BUSY {
                return Ok(None);
            }
        }
        let (mut lanes, stride) = (Lanes::NONE, (LEAF_SIDE as i64) << (tier - 1));
        for (at, part) in (0..).zip(parts) {
            lanes.add(
                &self.lanes[part as usize],
                lane(stepper.heading, at % 3 * stride, at / 3 * stride),
            );
        }
        Ok(Some(lanes))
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
