//! Immutable quadtrees of cells, with shared subtrees.
//!
//! A node of level k is a square of side 2^k. The leaves are 16x16, one bit plane for each bit of
//! the state. Each level numbers its own nodes, and at every level id 0, and only id 0, is the
//! empty square. A tree can be tens of thousands of levels deep, so nothing here may recurse on
//! levels without a bound: walks go a level at a time or keep a stack of their own.

mod array;
mod bounds;
pub(crate) mod build;
mod combine;
mod combine_many;
mod convolve;
mod digest;
mod edit;
mod forest;
pub(crate) mod leaf;
mod matching;
mod measure;
mod moments;
mod nodes;
mod realign;
mod rebuild;
pub(crate) mod runs;
mod scale;
pub(crate) mod span;
mod transform;
mod window;

use std::sync::Arc;

use num_bigint::BigInt;

pub use crate::transform::Transform;
pub use bounds::Quadtree;
pub use combine::Combine;
pub use digest::Digest;
pub use forest::Forest;
pub use matching::{Rim, Template};
pub use moments::{CentralMoments, Moments};
pub use nodes::{LEAF_SIDE, Level, NodeId, Nodes, Plane, Quad, Quads};

use crate::context::Context;
use crate::geometry::Point;

/// A finite set of cells, placed on the plane. Cloning and moving it share the nodes.
#[derive(Clone, Debug)]
pub struct Tree {
    /// Holds every node under `root`, and may hold others.
    pub nodes: Arc<Nodes>,
    /// The level of `root`.
    pub level: Level,
    /// The square that holds all the cells.
    pub root: NodeId,
    /// The top-left cell of `root`. It need not be aligned to anything.
    pub origin: Point,
}

impl Tree {
    /// The tree without cells.
    pub fn empty(planes: usize) -> Self {
        let nodes = Arc::new(Nodes::new(planes));
        Self { nodes, level: Level::LEAF, root: NodeId::EMPTY, origin: Point::default() }
    }

    /// Whether it has no cells.
    pub fn is_empty(&self) -> bool {
        self.root.is_empty()
    }

    /// Whether the two are the same nodes in the same place.
    pub fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.nodes, &other.nodes)
            && self.level == other.level
            && self.root == other.root
            && self.origin == other.origin
    }

    /// The same cells, moved by `offset`.
    pub fn shifted(&self, offset: &Point) -> Self {
        let origin = Point { x: &self.origin.x + &offset.x, y: &self.origin.y + &offset.y };
        Self { nodes: Arc::clone(&self.nodes), level: self.level, root: self.root, origin }
    }

    /// The side of the root, in cells.
    pub fn side(&self) -> BigInt {
        BigInt::from(1) << self.level.0
    }

    /// `context` with the memory that is left while this tree is held.
    pub fn room_in(&self, context: &Context) -> Context {
        context.beside(self.nodes.bytes())
    }

    /// The levels from the first above the leaves up to the root's.
    fn levels(&self) -> impl DoubleEndedIterator<Item = Level> + use<> {
        (Level::LEAF.up().0..=self.level.0).map(Level)
    }
}

#[cfg(test)]
mod tests;
