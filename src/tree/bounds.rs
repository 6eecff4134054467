//! The outermost cells of a quadtree, wherever its nodes are stored.

use num_bigint::{BigInt, BigUint};

use super::{Level, NodeId, Plane, Quad, Tree, leaf};
use crate::geometry::{Point, Rect};

#[derive(Clone, Copy)]
pub enum Side {
    Left,
    Right,
    Top,
    Bottom,
}

/// A square that has cells.
pub trait Quadtree {
    fn root(&self) -> (Level, NodeId);

    fn quarters(&self, level: Level, id: NodeId) -> Quad;

    /// The cells of a leaf whose state is not 0.
    fn occupied_in(&self, leaf: NodeId) -> Plane;

    /// The smallest rectangle that holds every cell, if the square starts at `origin`.
    fn bounds_from(&self, origin: &Point) -> Rect {
        let [left, right, top, bottom] =
            [Side::Left, Side::Right, Side::Top, Side::Bottom].map(|side| self.edge(side));
        Rect {
            width: right - &left + 1u8,
            height: bottom - &top + 1u8,
            x: &origin.x + BigInt::from(left),
            y: &origin.y + BigInt::from(top),
        }
    }

    /// The outermost occupied column or row on `side`, counted from the origin. Only the nodes on
    /// that edge are visited, and each level decides one bit.
    fn edge(&self, side: Side) -> BigUint {
        let (outer, inner) = match side {
            Side::Left => ([0, 2], [1, 3]),
            Side::Right => ([1, 3], [0, 2]),
            Side::Top => ([0, 1], [2, 3]),
            Side::Bottom => ([2, 3], [0, 1]),
        };
        let far = matches!(side, Side::Right | Side::Bottom);
        let (top, root) = self.root();
        let mut place = BigUint::ZERO;
        let mut frontier = vec![root];
        let mut next = Vec::new();
        for level in (Level::LEAF.up().0..=top.0).rev().map(Level) {
            let children = |half: [usize; 2]| {
                let quads = frontier.iter().map(move |&id| self.quarters(level, id));
                quads.flat_map(move |quad| half.map(|i| quad[i])).filter(|child| !child.is_empty())
            };
            next.clear();
            next.extend(children(outer));
            if next.is_empty() != far {
                place.set_bit(level.down().0.into(), true);
            }
            if next.is_empty() {
                next.extend(children(inner));
            }
            next.sort_unstable();
            next.dedup();
            std::mem::swap(&mut frontier, &mut next);
        }
        let mut lines = 0u16;
        for &id in &frontier {
            for (y, row) in self.occupied_in(id).into_iter().enumerate() {
                lines |= match side {
                    Side::Left | Side::Right => row,
                    Side::Top | Side::Bottom => u16::from(row != 0) << y,
                };
            }
        }
        place + if far { lines.checked_ilog2().unwrap_or(0) } else { lines.trailing_zeros() }
    }
}

impl Quadtree for Tree {
    fn root(&self) -> (Level, NodeId) {
        (self.level, self.root)
    }

    fn quarters(&self, level: Level, id: NodeId) -> Quad {
        self.nodes.children(level, id)
    }

    fn occupied_in(&self, leaf: NodeId) -> Plane {
        leaf::occupied(self.nodes.leaf(leaf))
    }
}

impl Tree {
    /// The smallest rectangle that holds every cell.
    pub fn bounds(&self) -> Option<Rect> {
        (!self.is_empty()).then(|| self.bounds_from(&self.origin))
    }
}
