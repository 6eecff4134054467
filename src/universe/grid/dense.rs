//! Steps a finite grid as an array of bits, up to eight generations at a time.
//!
//! Two boards take turns. A step overwrites the board of two steps ago, and notes where that
//! changed anything. A block that is as it was two steps ago need not be stepped, because its
//! result is already on the other board. So still lifes and blinkers cost nothing.

use super::board::{Block, Board, Layout, RIM, TILE};
use super::halo::Halo;
use super::surface::Surface;
use crate::error::Result;
use crate::kernel::{Kernel, Scratch};
use crate::tree::Tree;

/// The most bytes in one board, which keeps a step short enough to cancel between two.
const MAX_BOARD_BYTES: usize = 9 << 20;
/// The blocks handed to the kernel at once: few enough to stay in the first-level cache.
const BATCH: usize = 32;

/// The length of a step, and whether it starts at an odd generation of a flashing background.
type Step = (usize, bool);

pub struct Dense {
    stepper: Stepper,
    now: Board,
    before: Board,
    halo: Halo,
    walled: bool,
    /// The most generations in a step.
    stride: usize,
    /// The last two steps, the older first.
    steps: [Option<Step>; 2],
    /// For each tile in reading order, whether its block differs from two steps ago.
    stirred: Vec<bool>,
    anchor: Anchor,
}

impl Dense {
    /// The layout of the grid and the memory that it needs, unless it is too large for an array.
    pub fn plan(surface: &Surface, planes: usize) -> Option<(Layout, u64)> {
        let side = |axis: usize| u16::try_from(surface.sides[axis]).ok().filter(|&side| side > 0);
        let (width, height) = (usize::from(side(0)?), usize::from(side(1)?));
        if width.checked_mul(height)? / 8 > MAX_BOARD_BYTES / planes {
            return None;
        }
        let layout = Layout::new(width, height, planes);
        Some((layout, (3 * layout.bytes() + Halo::bytes(&layout, RIM)) as u64))
    }

    pub fn new(kernel: Kernel, surface: &Surface, layout: Layout, tree: &Tree) -> Self {
        let stride = if surface.copies_keep_step { RIM } else { 1 };
        let halo = Halo::new(surface, &layout, stride as i64);
        let mut now = Board::from_tree(layout, tree);
        halo.refresh(&mut now, |_, _, _| ());
        Self {
            stepper: Stepper {
                kernel,
                scratch: Scratch::default(),
                blocks: vec![[0; 64]; BATCH * layout.planes],
            },
            now,
            before: Board::empty(layout),
            halo,
            walled: surface.is_walled(),
            stride,
            steps: [None; 2],
            stirred: vec![false; layout.tiles[0] * layout.tiles[1]],
            anchor: Anchor::default(),
        }
    }

    /// The bytes in use.
    pub fn bytes(&self) -> u64 {
        3 * self.now.bytes.len() as u64
    }

    pub fn tree(&self, limit: u64) -> Result<Tree> {
        self.now.to_tree(limit)
    }

    /// Advances by one step of at most `most` generations, and returns its length.
    pub fn step(&mut self, most: usize, odd: bool) -> usize {
        let step = (most.min(self.stride), odd);
        if self.steps[0] != Some(step) {
            self.stirred.fill(true);
        }
        self.steps = [self.steps[1], Some(step)];

        let layout = self.now.layout;
        let (mut open, mut by_wall) = (Vec::new(), Vec::new());
        for (row, stirred) in self.stirred.chunks_exact(layout.tiles[0]).enumerate() {
            for tile in (0..stirred.len()).filter(|&i| stirred[i]).map(|column| [column, row]) {
                let cut = self.walled && layout.inside(tile) != (u64::MAX, 0..64);
                if cut { &mut by_wall } else { &mut open }.push(tile);
            }
        }
        self.stirred.fill(false);
        for (tiles, cut) in [(open, false), (by_wall, true)] {
            for tiles in tiles.chunks(BATCH) {
                let blocks = self.stepper.step(&self.now, tiles, step, cut);
                for (&tile, planes) in tiles.iter().zip(blocks.chunks_exact(layout.planes)) {
                    for (plane, block) in planes.iter().enumerate() {
                        let changes = self.before.write_tile(tile, plane, block);
                        stir_around(&mut self.stirred, &layout, tile, changes);
                    }
                }
            }
        }
        let stir = |x, y, length| stir_run(&mut self.stirred, &layout, x, y, length);
        self.halo.refresh(&mut self.before, stir);
        std::mem::swap(&mut self.now, &mut self.before);
        self.anchor.age += step.0 as u64;
        step.0
    }

    /// To be called after each step: some number of generations ago at which the cells, and `odd`,
    /// were as they are now.
    pub fn period(&mut self, odd: bool) -> Option<u64> {
        self.anchor.meets(&self.now.bytes, odd)
    }
}

struct Stepper {
    kernel: Kernel,
    scratch: Scratch,
    blocks: Vec<Block>,
}

impl Stepper {
    /// The blocks of `tiles` after `step`. If a wall `cut`s them, they are cleared beyond it at
    /// every generation.
    fn step(&mut self, board: &Board, tiles: &[[usize; 2]], step: Step, cut: bool) -> &[Block] {
        let (layout, (generations, odd)) = (board.layout, step);
        let blocks = &mut self.blocks[..tiles.len() * layout.planes];
        for (&tile, planes) in tiles.iter().zip(blocks.chunks_exact_mut(layout.planes)) {
            for (plane, block) in planes.iter_mut().enumerate() {
                board.read_block(tile, plane, block);
            }
        }
        if !cut {
            self.kernel.step_blocks(&mut self.scratch, blocks, generations, odd);
            return blocks;
        }
        for generation in 0..generations {
            self.kernel.step_blocks(&mut self.scratch, blocks, 1, odd ^ (generation % 2 == 1));
            for (&tile, planes) in tiles.iter().zip(blocks.chunks_exact_mut(layout.planes)) {
                let (columns, rows) = layout.inside(tile);
                for block in planes {
                    block.iter_mut().for_each(|row| *row &= columns);
                    block[..rows.start].fill(0);
                    block[rows.end..].fill(0);
                }
            }
        }
        blocks
    }
}

/// Marks the blocks that see the `changes` that [`Board::write_tile`] found in `tile`.
fn stir_around(stirred: &mut [bool], layout: &Layout, tile: [usize; 2], changes: [u64; 3]) {
    const SEEN: [u64; 3] = [(1 << (2 * RIM)) - 1, u64::MAX, u64::MAX << TILE];
    for (dy, change) in changes.into_iter().enumerate() {
        for (dx, seen) in SEEN.into_iter().enumerate() {
            let (column, row) = ((tile[0] + dx).wrapping_sub(1), (tile[1] + dy).wrapping_sub(1));
            if column < layout.tiles[0] && row < layout.tiles[1] {
                stirred[row * layout.tiles[0] + column] |= change & seen != 0;
            }
        }
    }
}

/// Marks the blocks that see any of the `length` cells from (`x`, `y`) eastwards.
fn stir_run(stirred: &mut [bool], layout: &Layout, x: i64, y: i64, length: i64) {
    let tiles = |first: i64, last: i64, count: usize| {
        let tile = |at: i64| (at.max(0) as usize / TILE).min(count - 1);
        tile(first - RIM as i64)..tile(last + RIM as i64) + 1
    };
    for row in tiles(y, y, layout.tiles[1]) {
        for column in tiles(x, x + length - 1, layout.tiles[0]) {
            stirred[row * layout.tiles[0] + column] = true;
        }
    }
}

/// An earlier board, replaced whenever the number of steps doubles (Brent's method).
#[derive(Default)]
struct Anchor {
    bytes: Vec<u8>,
    odd: bool,
    /// The generations since then.
    age: u64,
    visits: u64,
    /// The piece that differed last time, and most likely still does.
    piece: usize,
}

impl Anchor {
    fn meets(&mut self, bytes: &[u8], odd: bool) -> Option<u64> {
        const PIECE: usize = 256;
        if self.visits > 0 && self.odd == odd {
            let range = |piece: usize| piece * PIECE..bytes.len().min((piece + 1) * PIECE);
            let mut pieces = (self.piece..bytes.len().div_ceil(PIECE)).chain(0..self.piece);
            match pieces.find(|&piece| bytes[range(piece)] != self.bytes[range(piece)]) {
                Some(piece) => self.piece = piece,
                None => return Some(self.age),
            }
        }
        self.visits += 1;
        if self.visits.is_power_of_two() {
            bytes.clone_into(&mut self.bytes);
            (self.odd, self.age) = (odd, 0);
        }
        None
    }
}
