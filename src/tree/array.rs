//! Trees to and from rectangles in which every cell is given, a leaf at a time.
//!
//! A rectangle that fits in memory is at most 64 levels deep, so these walks may recurse.

use num_bigint::BigInt;
use num_integer::Integer;

use super::leaf::MAX_PLANES;
use super::{Forest, LEAF_SIDE, Level, NodeId, Plane, Tree};
use crate::context::Context;
use crate::error::Result;
use crate::geometry::Point;

/// With more distinct nodes than this, a level is nearly random, and an index would only take room.
const MAX_INDEXED: usize = 1 << 14;

/// The lowest bit of each byte.
const LOW_BITS: u64 = u64::from_le_bytes([1; 8]);

/// Builds the nodes of a rectangle, depth first.
struct Filler<'a, F> {
    forest: Forest,
    planes: usize,
    size: [u64; 2],
    context: &'a Context,
    draw: F,
}

impl<F: FnMut([u64; 2], &mut [Plane])> Filler<'_, F> {
    fn node(&mut self, level: Level, x: u64, y: u64) -> Result<NodeId> {
        if x >= self.size[0] || y >= self.size[1] {
            return Ok(NodeId::EMPTY);
        }
        if self.forest.indexed(level) >= MAX_INDEXED {
            self.forest.forget(level);
        }
        if level == Level::LEAF {
            let leaf = &mut [Plane::default(); MAX_PLANES][..self.planes];
            (self.draw)([x, y], leaf);
            return self.forest.leaf(leaf);
        }
        self.context.afford(self.forest.bytes())?;
        let half = 1 << level.down().0;
        let mut children = [NodeId::EMPTY; 4];
        for (i, child) in (0..).zip(&mut children) {
            *child = self.node(level.down(), x + i % 2 * half, y + i / 2 * half)?;
        }
        self.forest.join(level, children)
    }
}

impl Tree {
    /// The rectangle of this width and height from (0, 0). `draw` fills in the blank leaf that
    /// starts at a given cell, and must keep within the rectangle.
    pub fn from_leaves(
        size: [u64; 2],
        planes: usize,
        context: &Context,
        draw: impl FnMut([u64; 2], &mut [Plane]),
    ) -> Result<Self> {
        let last = size[0].max(size[1]).saturating_sub(1);
        let level = Level::with_bits((u64::BITS - last.leading_zeros()).into());
        let forest = Forest::new(planes, u64::MAX);
        let mut filler = Filler { forest, planes, size, context, draw };
        let root = filler.node(level, 0, 0)?;
        Ok(filler.forest.into_tree(level, root, Point::default()))
    }

    /// The cells from (0, 0) whose states are given in whole rows of `width`, which is not 0.
    pub fn from_array(
        states: &[u8],
        width: usize,
        planes: usize,
        context: &Context,
    ) -> Result<Self> {
        let size = [width, states.len() / width].map(|side| side as u64);
        Self::from_leaves(size, planes, context, |[left, top], leaf| {
            let rows = states[top as usize * width..].chunks_exact(width);
            for (y, row) in rows.take(LEAF_SIDE).enumerate() {
                let row = &row[left as usize..];
                let cells: [u8; LEAF_SIDE] = row
                    .first_chunk()
                    .copied()
                    .unwrap_or_else(|| std::array::from_fn(|x| row.get(x).copied().unwrap_or(0)));
                let cells = u128::from_le_bytes(cells);
                for (bit, plane) in leaf.iter_mut().enumerate() {
                    let halves = [cells as u64, (cells >> 64) as u64];
                    plane[y] = u16::from_le_bytes(halves.map(|half| gathered(half >> bit)));
                }
            }
        })
    }

    /// Writes the cells from `corner` on into `states`, which holds whole rows of `width`, not 0.
    /// Where the tree is empty, `states` is left as it is.
    pub fn copy_to_array(&self, corner: &Point, width: usize, states: &mut [u8]) {
        let height = states.len() / width;
        let level = Level::with_bits((usize::BITS - width.max(height).leading_zeros()).into());
        let side = BigInt::from(1) << level.0;
        let (column, x) = (&corner.x - &self.origin.x).div_mod_floor(&side);
        let (row, y) = (&corner.y - &self.origin.y).div_mod_floor(&side);
        let [x, y] = [x, y].map(|offset| i128::try_from(offset).unwrap_or_default());
        let mut array = Array { tree: self, states, width, height };
        for (i, j) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            let id = self.node_at(level, &(&column + i), &(&row + j));
            array.paint(level, id, (i << level.0) - x, (j << level.0) - y);
        }
    }
}

/// Rows of states that a tree is painted on.
struct Array<'a> {
    tree: &'a Tree,
    states: &'a mut [u8],
    width: usize,
    height: usize,
}

impl Array<'_> {
    fn paint(&mut self, level: Level, id: NodeId, x: i128, y: i128) {
        let side = 1 << level.0;
        let inside = |start: i128, end: usize| start.max(0)..(start + side).min(end as i128);
        let (columns, rows) = (inside(x, self.width), inside(y, self.height));
        if id.is_empty() || columns.is_empty() || rows.is_empty() {
            return;
        }
        if level > Level::LEAF {
            for (i, child) in (0..).zip(self.tree.children(level, id)) {
                self.paint(level.down(), child, x + i % 2 * side / 2, y + i / 2 * side / 2);
            }
            return;
        }
        let leaf = self.tree.nodes.leaf(id);
        let (skipped, count) =
            ((columns.start - x) as usize, (columns.end - columns.start) as usize);
        for row in rows {
            let cells = leaf.iter().rev().fold(0, |cells, plane| {
                let [low, high] = plane[(row - y) as usize].to_le_bytes().map(spread);
                cells << 1 | u128::from(high) << 64 | u128::from(low)
            });
            let out = &mut self.states[row as usize * self.width + columns.start as usize..];
            match count {
                // A copy of known length is one instruction.
                LEAF_SIDE => out[..LEAF_SIDE].copy_from_slice(&cells.to_le_bytes()),
                _ => out[..count].copy_from_slice(&cells.to_le_bytes()[skipped..][..count]),
            }
        }
    }
}

/// Bit i of the result is the lowest bit of byte i.
fn gathered(bytes: u64) -> u8 {
    ((bytes & LOW_BITS).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

/// Byte i of the result is bit i.
fn spread(bits: u8) -> u64 {
    let own_bit = (u64::from(bits) * LOW_BITS) & 0x8040_2010_0804_0201;
    (own_bit + 0x7f * LOW_BITS) >> 7 & LOW_BITS
}
