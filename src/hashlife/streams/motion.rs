//! Watches 32x32 blocks for a few generations to see which of their cells travel.

use std::ops::Range;

use super::Layers;
use crate::hashlife::leaves::{load, unpack_bits};
use crate::hashlife::store::{Arena, Key};
use crate::kernel::{Kernel, Scratch};
use crate::tree::{LEAF_SIDE, Plane};

/// 32x32 cells: bit x of row y.
pub type Block = [u32; 32];

/// The generations after which the common ships repeat.
pub const PERIOD: usize = 4;

/// How far a ship moves in [`PERIOD`] generations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Heading {
    pub dx: i32,
    pub dy: i32,
}

impl Heading {
    /// One way along each axis: those of gliders, and those of ships at half the speed of light.
    pub const AXES: [Self; 4] = [
        Self { dx: 1, dy: 1 },
        Self { dx: -1, dy: 1 },
        Self { dx: 2, dy: 0 },
        Self { dx: 0, dy: 2 },
    ];

    /// The movement in `periods` periods, which may be negative.
    pub fn times(self, periods: i32) -> Self {
        Self { dx: self.dx * periods, dy: self.dy * periods }
    }

    /// `block` after this movement.
    pub fn moved(self, block: &Block) -> Block {
        std::array::from_fn(|y| {
            let row = block.get(y.wrapping_sub(self.dy as usize)).copied().unwrap_or(0);
            if self.dx < 0 { row >> -self.dx } else { row << self.dx }
        })
    }

    /// The cells of `after` around which everything has moved like this since `before`. It is right
    /// from 6 cells in from the edge, and there it does not depend on where the block was cut.
    pub fn followers(self, before: &Block, after: &Block) -> Block {
        let expected = self.moved(before);
        let unexpected: Block = std::array::from_fn(|y| {
            let row = expected[y] ^ after[y];
            row << 2 | row << 1 | row | row >> 1 | row >> 2
        });
        let mut followers = [0; 32];
        for (y, near) in (2..).zip(unexpected.windows(5)) {
            followers[y] = after[y] & !near.iter().fold(0, |any, row| any | row);
        }
        followers
    }
}

/// The cells of a square of leaves.
pub fn block(leaves: &Arena, square: Key) -> Block {
    let mut block = [0; 32];
    let [nw, ne, sw, se] = square.quad().map(|id| unpack_bits(load(leaves.words(id))));
    for y in 0..LEAF_SIDE {
        block[y] = u32::from(nw[y]) | u32::from(ne[y]) << 16;
        block[LEAF_SIDE + y] = u32::from(sw[y]) | u32::from(se[y]) << 16;
    }
    block
}

/// The rows and the columns that are at least `margin` from the edge.
pub fn inner(margin: usize) -> (Range<usize>, u32) {
    (margin..32 - margin, u32::MAX << (2 * margin) >> margin)
}

/// The middle 16x16 cells.
pub fn middle(block: &Block) -> Plane {
    std::array::from_fn(|y| (block[8 + y] >> 8) as u16)
}

/// A two-state rule, and the ships to look for in it.
pub struct Stepper {
    kernel: Kernel,
    scratch: Scratch,
    pub heading: Heading,
}

impl Stepper {
    pub fn new(kernel: Kernel, heading: Heading) -> Self {
        Self { kernel, scratch: Scratch::default(), heading }
    }

    pub fn step(&mut self, blocks: &mut [Block], generations: usize) {
        self.kernel.step_small_blocks(&mut self.scratch, blocks, generations, false);
    }

    /// The middle of each block `generations` later, at most 8, with the ships set apart.
    pub fn sort(&mut self, before: Vec<Block>, generations: usize) -> Vec<Layers<Plane>> {
        let mut midway = before.clone();
        self.step(&mut midway, generations.min(PERIOD));
        let mut after = midway.clone();
        self.step(&mut after, generations.saturating_sub(PERIOD));
        let sorted = |((before, midway), after): ((&Block, &Block), &Block)| {
            let ships = middle(&self.heading.moved(&self.heading.followers(before, midway)));
            let all = middle(after);
            [
                std::array::from_fn(|y| all[y] & ships[y]),
                std::array::from_fn(|y| all[y] & !ships[y]),
            ]
        };
        before.iter().zip(&midway).zip(&after).map(sorted).collect()
    }
}
