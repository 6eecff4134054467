//! Reads a tree through squares that need not line up with its own.
//!
//! Any square of level k lies within a 2x2 block of the tree's nodes of level k, and all the squares
//! of one level lie at the same offset within their blocks. So a block of four ids names a square.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{Signed, Zero};

use super::rebuild::{Key, Square};
use super::{LEAF_SIDE, Level, NodeId, Plane, Quad, Tree, leaf};
use crate::context::Context;
use crate::error::Result;
use crate::geometry::Point;

impl Key for Quad {
    fn node(&self) -> Option<NodeId> {
        (self[1..] == [NodeId::EMPTY; 3]).then_some(self[0])
    }
}

/// A tree as seen from another root [`Square`].
pub(super) struct View<'a> {
    tree: &'a Tree,
    /// The block that holds that square.
    pub root: Quad,
    x: Offset,
    y: Offset,
}

/// How far the root square lies from the corner of its block, along one axis.
struct Offset {
    cells: BigUint,
    /// Squares up to this level line up with the tree's.
    aligned: u64,
    within_leaf: usize,
}

impl Offset {
    fn new(cells: BigInt) -> Self {
        let cells = cells.into_parts().1;
        let within_leaf = cells.iter_u32_digits().next().unwrap_or(0) as usize % LEAF_SIDE;
        Self { aligned: cells.trailing_zeros().unwrap_or(u64::MAX), within_leaf, cells }
    }

    /// Whether squares of `level` reach into the second half of their blocks.
    fn straddles(&self, level: Level) -> bool {
        u64::from(level.0) > self.aligned
    }
}

impl<'a> View<'a> {
    pub fn new(tree: &'a Tree, square: &Square) -> Self {
        let side = BigInt::from(1) << square.level.0;
        let (column, x) = (&square.origin.x - &tree.origin.x).div_mod_floor(&side);
        let (row, y) = (&square.origin.y - &tree.origin.y).div_mod_floor(&side);
        let root =
            [0, 1, 2, 3].map(|i| tree.node_at(square.level, &(&column + i % 2), &(&row + i / 2)));
        Self { tree, root, x: Offset::new(x), y: Offset::new(y) }
    }

    /// A view from a square that lines up with the leaves, in which every block also holds the 16
    /// columns to the right of its square and the 16 rows below.
    pub fn with_margin(tree: &'a Tree, square: &Square) -> Self {
        let mut view = Self::new(tree, square);
        debug_assert_eq!((view.x.within_leaf, view.y.within_leaf), (0, 0));
        (view.x.aligned, view.y.aligned) = (0, 0);
        view
    }

    /// The blocks of the quarters of the square of `level` in `block`.
    pub fn split(&self, level: Level, block: Quad) -> [Quad; 4] {
        let children = block.map(|id| self.tree.children(level, id));
        let level = level.down();
        let [left, top] = [&self.x, &self.y].map(|at| usize::from(at.cells.bit(level.0.into())));
        // Leaving out the nodes that a square does not touch lets equal squares share a name.
        let untouched =
            usize::from(!self.x.straddles(level)) | usize::from(!self.y.straddles(level)) << 1;
        std::array::from_fn(|quarter| {
            std::array::from_fn(|i| {
                let (x, y) = (left + quarter % 2 + i % 2, top + quarter / 2 + i / 2);
                match i & untouched {
                    0 => children[y / 2 * 2 + x / 2][y % 2 * 2 + x % 2],
                    _ => NodeId::EMPTY,
                }
            })
        })
    }

    /// Copies out the square in a block of leaves.
    pub fn draw(&self, block: Quad, leaf: &mut [Plane]) {
        for (bit, plane) in leaf.iter_mut().enumerate().take(self.tree.nodes.planes()) {
            *plane = leaf::window(&self.rows(block, bit), self.x.within_leaf, self.y.within_leaf);
        }
    }

    /// Copies out every plane of a whole block of leaves.
    #[inline]
    pub fn read(&self, block: Quad, planes: &mut [leaf::Rows]) {
        for (bit, rows) in planes.iter_mut().enumerate() {
            *rows = self.rows(block, bit);
        }
    }

    #[inline]
    fn rows(&self, block: Quad, bit: usize) -> leaf::Rows {
        leaf::joined(block.map(|id| &self.tree.nodes.leaf(id)[bit]))
    }
}

impl Tree {
    /// The same cells in nodes of their own, under the smallest root above the leaves whose
    /// south-east child starts at `centre`.
    pub fn centred_on(&self, centre: &Point, context: &Context) -> Result<Self> {
        self.realigned(self.square_around(centre, self.level_around(centre)), context)
    }

    /// The same cells under a root that starts at `origin`, which no cell is above or left of.
    pub(super) fn starting_at(&self, origin: Point, context: &Context) -> Result<Self> {
        let level = self.level_around(&origin).down();
        self.realigned(Square { level, origin, ..Square::of(self) }, context)
    }

    fn realigned(&self, square: Square, context: &Context) -> Result<Self> {
        let view = View::new(self, &square);
        let split = |level, block: &Quad| view.split(level, *block);
        square.build(context, view.root, split, |block, leaf| view.draw(*block, leaf))
    }

    /// The children of a node. Above the root, the root's id stands for the square that has the
    /// root in its top-left corner.
    #[inline]
    pub(super) fn children(&self, level: Level, id: NodeId) -> Quad {
        match level > self.level {
            true => [id, NodeId::EMPTY, NodeId::EMPTY, NodeId::EMPTY],
            false => self.nodes.children(level, id),
        }
    }

    /// The level of the smallest square above the leaves that has this centre and all the cells.
    pub(super) fn level_around(&self, centre: &Point) -> Level {
        let reach = self.bounds().map_or(0, |bounds| {
            let gaps = [
                &centre.x - &bounds.x,
                &centre.y - &bounds.y,
                bounds.right() - &centre.x,
                bounds.bottom() - &centre.y,
            ];
            let positive = gaps.into_iter().filter(BigInt::is_positive);
            positive.map(|gap| (gap - 1u8).bits()).max().unwrap_or(0)
        });
        Level::with_bits(reach + 1).max(Level::LEAF.up())
    }

    pub(super) fn square_around(&self, centre: &Point, level: Level) -> Square {
        let half = BigInt::from(1) << level.down().0;
        let origin = Point { x: &centre.x - &half, y: &centre.y - &half };
        Square { level, origin, planes: self.nodes.planes() }
    }

    /// The node in this column and row of the squares of `level`, counted from the origin.
    pub(super) fn node_at(&self, level: Level, column: &BigInt, row: &BigInt) -> NodeId {
        let depth = self.level.0.saturating_sub(level.0);
        let inside = |i: &BigInt| i.is_zero() || i.is_positive() && i.bits() <= u64::from(depth);
        if !inside(column) || !inside(row) {
            return NodeId::EMPTY;
        }
        (0..depth).rev().fold(self.root, |id, bit| {
            let quarter =
                usize::from(row.bit(bit.into())) * 2 + usize::from(column.bit(bit.into()));
            self.nodes.children(Level(level.0 + bit + 1), id)[quarter]
        })
    }
}
