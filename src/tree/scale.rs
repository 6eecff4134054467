//! Moves each cell from (x, y) to (nx, ny), for any pitch n.
//!
//! Let 2^p be the largest power of two within n. A square of the result of level k then takes its
//! cells from a 2x2 block of the source's nodes of level k - p, and starts at one of n x n offsets
//! within that block. If n is a power of two, the offset is always 0.

use std::num::NonZeroU64;

use super::rebuild::{Key, Square};
use super::{Level, NodeId, Plane, Quad, Tree, leaf};
use crate::context::Context;
use crate::error::Result;
use crate::geometry::Point;

/// What a square of the result is made from.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Source {
    #[default]
    Nothing,
    /// Nodes above the leaves, and where the square starts along x and y, in n-ths of a node.
    Block(Quad, [u64; 2]),
    /// At most a leaf of cells, and where in the square the first of them lands.
    Cells(Plane, [u64; 2]),
}

impl Key for Source {}

struct Scaling<'a> {
    tree: &'a Tree,
    pitch: u128,
    /// The p of the module's comment.
    shift: u32,
}

impl Scaling<'_> {
    /// The source of one quarter of a square of `level`.
    fn quarter(&self, level: Level, source: &Source, quarter: usize) -> Source {
        let halves = [quarter % 2, quarter / 2].map(|half| half as u128);
        let level = level.down();
        match *source {
            Source::Nothing => Source::Nothing,
            Source::Cells(cells, first) => {
                let blank = Plane::default();
                let start =
                    [0, 1].map(|axis| (halves[axis] << level.0) as i128 - i128::from(first[axis]));
                self.cells(level, &leaf::joined([&cells, &blank, &blank, &blank]), start)
            }
            Source::Block(block, offset) => {
                let below = Level(level.0 - self.shift);
                let children = block.map(|id| self.tree.children(below.up(), id));
                let start =
                    [0, 1].map(|axis| 2 * u128::from(offset[axis]) + (halves[axis] << self.shift));
                let [left, top] = start.map(|start| (start / self.pitch) as usize);
                let offset = start.map(|start| start % self.pitch);
                let reach =
                    offset.map(|offset| usize::from(offset + (1 << self.shift) > self.pitch));
                let block: Quad = std::array::from_fn(|i| {
                    let (x, y) = (left + i % 2, top + i / 2);
                    match i % 2 <= reach[0] && i / 2 <= reach[1] {
                        true => children[y / 2 * 2 + x / 2][y % 2 * 2 + x % 2],
                        false => NodeId::EMPTY,
                    }
                });
                if block == Quad::default() {
                    Source::Nothing
                } else if below > Level::LEAF {
                    Source::Block(block, offset.map(|offset| offset as u64))
                } else {
                    let rows = leaf::joined(block.map(|id| &self.tree.nodes.leaf(id)[0]));
                    self.cells(level, &rows, offset.map(|offset| (offset << below.0) as i128))
                }
            }
        }
    }

    /// The source of the square of `level` that starts so far after the first cell of `rows` lands.
    fn cells(&self, level: Level, rows: &leaf::Rows, start: [i128; 2]) -> Source {
        let before = |end: i128| (end.max(0) as u128).div_ceil(self.pitch) as usize;
        let skipped = start.map(before);
        let [columns, lines] =
            [0, 1].map(|axis| before(start[axis] + (1 << level.0)) - skipped[axis]);
        let mut cells = leaf::window(rows, skipped[0], skipped[1]);
        cells[lines..].fill(0);
        let cells = cells.map(|row| row & ((1u32 << columns) - 1) as u16);
        if cells == Plane::default() {
            return Source::Nothing;
        }
        let first = |axis: usize| (skipped[axis] as u128 * self.pitch) as i128 - start[axis];
        Source::Cells(cells, [first(0) as u64, first(1) as u64])
    }

    fn draw(&self, source: &Source, leaf: &mut [Plane]) {
        if let Source::Cells(cells, [left, top]) = *source {
            let at = |first: u64, index: usize| (first + index as u64 * self.pitch as u64) as usize;
            for (x, y) in leaf::places(cells) {
                leaf[0][at(top, y)] |= 1 << at(left, x);
            }
        }
    }
}

impl Tree {
    /// This one-plane tree with both coordinates of each cell multiplied by `pitch`.
    pub fn scaled(&self, pitch: NonZeroU64, context: &Context) -> Result<Self> {
        let scaling = Scaling { tree: self, pitch: pitch.get().into(), shift: pitch.ilog2() };
        let origin = Point::new(&self.origin.x * pitch.get(), &self.origin.y * pitch.get());
        let square = Square { level: Level(self.level.up().0 + scaling.shift), origin, planes: 1 };
        let root = Source::Block([self.root, NodeId::EMPTY, NodeId::EMPTY, NodeId::EMPTY], [0, 0]);
        let split =
            |level, source: &Source| [0, 1, 2, 3].map(|i| scaling.quarter(level, source, i));
        square.build(context, root, split, |source, leaf| scaling.draw(source, leaf))
    }
}
