//! A finite grid as a plain array of bits, cut into the blocks that the kernel steps.
//!
//! A block is a tile of 48x48 cells with a rim of 8 around it. The array has such a rim too, which
//! holds copies of the cells across the grid's edges.

use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::tree::leaf::MAX_PLANES;
use crate::tree::{Forest, LEAF_SIDE, Level, NodeId, Plane, Tree};

/// One plane of a block: bit x of element y is the cell at (x, y).
pub type Block = [u64; 64];

/// The width of a block's rim, and so the most generations that it can be stepped.
pub const RIM: usize = 8;
/// The side of the part of a block that comes out right.
pub const TILE: usize = 64 - 2 * RIM;
/// The most bits that one word holds wherever they start within a byte.
pub const MAX_RUN: usize = 56;

/// Where each cell lies in the array: plane after plane, row after row, lowest bit first.
#[derive(Clone, Copy)]
pub struct Layout {
    pub width: usize,
    pub height: usize,
    pub planes: usize,
    /// The number of tiles across and down.
    pub tiles: [usize; 2],
    row_bytes: usize,
    plane_bytes: usize,
}

impl Layout {
    pub fn new(width: usize, height: usize, planes: usize) -> Self {
        let tiles = [width.div_ceil(TILE), height.div_ceil(TILE)];
        let row_bytes = (tiles[0] * TILE + 2 * RIM) / 8;
        let plane_bytes = row_bytes * (tiles[1] * TILE + 2 * RIM);
        Self { width, height, planes, tiles, row_bytes, plane_bytes }
    }

    /// The length of the array, with room to read a word at its last cell.
    pub fn bytes(&self) -> usize {
        self.plane_bytes * self.planes + 8
    }

    /// The number of the bit of the cell at (`x`, `y`), which may lie in the rim, in plane 0.
    pub fn bit(&self, x: i64, y: i64) -> usize {
        (y + RIM as i64) as usize * self.row_bytes * 8 + (x + RIM as i64) as usize
    }

    /// The distance from a bit to the same cell's bit in the next plane.
    pub fn plane_bits(&self) -> usize {
        self.plane_bytes * 8
    }

    /// The columns of a tile's block that lie in the grid, and its rows that do.
    pub fn inside(&self, [column, row]: [usize; 2]) -> (u64, std::ops::Range<usize>) {
        let lines = |tile: usize, side: usize| {
            RIM.saturating_sub(tile * TILE)..(side + RIM - tile * TILE).min(64)
        };
        let columns = lines(column, self.width);
        (u64::MAX << columns.start & u64::MAX >> (64 - columns.end), lines(row, self.height))
    }

    fn block_start(&self, [column, row]: [usize; 2], plane: usize) -> usize {
        plane * self.plane_bytes + row * TILE * self.row_bytes + column * TILE / 8
    }
}

/// The cells of one generation.
#[derive(Clone)]
pub struct Board {
    pub layout: Layout,
    pub bytes: Vec<u8>,
}

impl Board {
    pub fn empty(layout: Layout) -> Self {
        Self { layout, bytes: vec![0; layout.bytes()] }
    }

    /// The cells of `tree` that lie in the grid, with a blank rim.
    pub fn from_tree(layout: Layout, tree: &Tree) -> Self {
        let mut board = Self::empty(layout);
        for (corner, leaf) in tree.leaves_in(&Rect::new(0, 0, layout.width, layout.height)) {
            let [left, top] = [corner.x, corner.y].map(|at| i64::try_from(at).unwrap_or_default());
            for (plane, rows) in leaf[..layout.planes].iter().enumerate() {
                for (y, &row) in (top..).zip(rows).filter(|&(_, &row)| row != 0) {
                    let bit = layout.bit(left.max(0), y) + plane * layout.plane_bits();
                    board.flip(bit, u64::from(row) >> (left.max(0) - left));
                }
            }
        }
        board
    }

    pub fn to_tree(&self, limit: u64) -> Result<Tree> {
        let Layout { width, height, planes, .. } = self.layout;
        let mut forest = Forest::new(planes, limit);
        let mut columns = width.div_ceil(LEAF_SIDE);
        let mut ids = Vec::new();
        for top in (0..height).step_by(LEAF_SIDE) {
            for left in (0..width).step_by(LEAF_SIDE) {
                let leaf = &mut [Plane::default(); MAX_PLANES][..planes];
                let inside = u16::MAX >> (left + LEAF_SIDE).saturating_sub(width);
                for (plane, rows) in leaf.iter_mut().enumerate() {
                    for (y, row) in (top..height).zip(rows) {
                        let bit = self.layout.bit(left as i64, y as i64);
                        *row = self.read(bit + plane * self.layout.plane_bits()) as u16 & inside;
                    }
                }
                ids.push(forest.leaf(leaf)?);
            }
        }
        let mut level = Level::LEAF;
        while ids.len() > 1 {
            level = level.up();
            let mut parents = Vec::new();
            for rows in ids.chunks(2 * columns) {
                let (north, south) = rows.split_at(columns);
                for x in (0..columns).step_by(2) {
                    let children = [north.get(x), north.get(x + 1), south.get(x), south.get(x + 1)];
                    parents.push(
                        forest.join(level, children.map(|id| *id.unwrap_or(&NodeId::EMPTY)))?,
                    );
                }
            }
            (ids, columns) = (parents, columns.div_ceil(2));
        }
        Ok(forest.into_tree(level, ids[0], Point::default()))
    }

    /// At least [`MAX_RUN`] bits from number `bit` on.
    #[inline]
    pub fn read(&self, bit: usize) -> u64 {
        word(&self.bytes[bit / 8..]) >> (bit % 8)
    }

    /// Flips the bits from number `bit` on where `bits`, at most [`MAX_RUN`] long, has ones.
    #[inline]
    pub fn flip(&mut self, bit: usize, bits: u64) {
        let bytes = &mut self.bytes[bit / 8..][..8];
        bytes.copy_from_slice(&(word(bytes) ^ bits << (bit % 8)).to_le_bytes());
    }

    /// Copies out one plane of a tile's block.
    pub fn read_block(&self, tile: [usize; 2], plane: usize, block: &mut Block) {
        let start = self.layout.block_start(tile, plane);
        for (y, row) in block.iter_mut().enumerate() {
            *row = word(&self.bytes[start + y * self.layout.row_bytes..]);
        }
    }

    /// Stores the tile of `block`. Returns the columns that changed in the tile's top [`RIM`] rows,
    /// in all its rows, and in its bottom [`RIM`] rows.
    pub fn write_tile(&mut self, tile: [usize; 2], plane: usize, block: &Block) -> [u64; 3] {
        let (columns, rows) = self.layout.inside(tile);
        let columns = columns & u64::MAX >> (2 * RIM) << RIM;
        let start = self.layout.block_start(tile, plane);
        let bands = [RIM..2 * RIM, 2 * RIM..TILE, TILE..TILE + RIM];
        let [top, middle, bottom] = bands.map(|band| {
            (band.start..band.end.min(rows.end)).fold(0, |changed, y| {
                let bytes = &mut self.bytes[start + y * self.layout.row_bytes..][..8];
                let change = (word(bytes) ^ block[y]) & columns;
                bytes.copy_from_slice(&(word(bytes) ^ change).to_le_bytes());
                changed | change
            })
        });
        [top, top | middle | bottom, bottom]
    }
}

#[inline]
fn word(bytes: &[u8]) -> u64 {
    u64::from_le_bytes(bytemuck::pod_read_unaligned(&bytes[..8]))
}
