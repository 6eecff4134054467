//! The nodes of a tree, as one plain array for each level.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::geometry::MAX_BITS;

/// The side of a leaf, in cells.
pub const LEAF_SIDE: usize = 16;

/// One bit of every cell in a leaf: bit x of element y belongs to the cell at (x, y).
pub type Plane = [u16; LEAF_SIDE];

/// A node's children, in the order north-west, north-east, south-west, south-east.
pub type Quad = [NodeId; 4];

/// A node's number within its level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, bytemuck::Zeroable)]
pub struct NodeId(pub u32);

impl NodeId {
    /// The square without cells, at any level.
    pub const EMPTY: Self = Self(0);

    /// Whether this is [`NodeId::EMPTY`].
    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    /// The node's place in its level's array.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The base-2 logarithm of a node's side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Level(pub u32);

impl Level {
    /// The level of the leaves.
    pub const LEAF: Self = Self(LEAF_SIDE.ilog2());
    /// The deepest tree: room for the longest jump at the speed of light, and its margins.
    pub const MAX: Self = Self(MAX_BITS as u32 + 64);

    /// The lowest level whose side is at least 2^`bits`, or else the first past [`Level::MAX`].
    pub fn with_bits(bits: u64) -> Self {
        Self(bits.clamp(Self::LEAF.0.into(), Self::MAX.up().0.into()) as u32)
    }

    /// The level of a parent.
    pub fn up(self) -> Self {
        Self(self.0 + 1)
    }

    /// The level of a child.
    pub fn down(self) -> Self {
        Self(self.0 - 1)
    }

    /// Refuses a level past [`Level::MAX`].
    pub fn check(self) -> Result<()> {
        if self > Self::MAX {
            let side = Self::MAX.0;
            return Err(Error::Limit(format!(
                "the pattern is wider than the limit of 2^{side} cells"
            )));
        }
        Ok(())
    }

    /// Its place in a list of the levels above the leaves.
    pub(super) fn index(self) -> usize {
        (self.0 - Self::LEAF.0 - 1) as usize
    }
}

/// Nodes by level and id. Two ids may hold equal squares, but only id 0 is empty.
#[derive(Clone, Debug)]
pub struct Nodes {
    planes: usize,
    /// Leaf i is the `planes` elements from `i * planes`, lowest bit of the state first.
    leaves: Vec<Plane>,
    /// The levels above the leaves, lowest first. Each starts with the empty node.
    levels: Vec<Vec<Quad>>,
    /// At most this many bytes were left behind by edits.
    pub(super) stale_bytes: u64,
}

impl Nodes {
    /// Only the empty nodes, for states of `planes` bits.
    pub fn new(planes: usize) -> Self {
        Self { planes, leaves: vec![[0; LEAF_SIDE]; planes], levels: Vec::new(), stale_bytes: 0 }
    }

    /// The number of bits in a state.
    pub fn planes(&self) -> usize {
        self.planes
    }

    /// The bit planes of a leaf.
    pub fn leaf(&self, id: NodeId) -> &[Plane] {
        &self.leaves[id.index() * self.planes..][..self.planes]
    }

    /// Every leaf, in the order of their ids.
    pub fn leaves(&self) -> impl ExactSizeIterator<Item = &[Plane]> {
        self.leaves.chunks_exact(self.planes)
    }

    /// The children of a node above the leaves.
    pub fn children(&self, level: Level, id: NodeId) -> Quad {
        self.quads(level)[id.index()]
    }

    /// Every node of a level above the leaves, in the order of their ids.
    pub fn quads(&self, level: Level) -> &[Quad] {
        self.levels.get(level.index()).map_or(&[[NodeId::EMPTY; 4]], Vec::as_slice)
    }

    /// Adds a leaf, which must not be empty, without looking for an equal one.
    pub fn push_leaf(&mut self, leaf: &[Plane]) -> NodeId {
        debug_assert_eq!(leaf.len(), self.planes);
        let id = self.leaves.len() / self.planes;
        self.leaves.extend_from_slice(leaf);
        NodeId(id as u32)
    }

    /// Adds a node, which must not be empty, without looking for an equal one.
    pub fn push(&mut self, level: Level, children: Quad) -> NodeId {
        if self.levels.len() <= level.index() {
            self.levels.resize(level.index() + 1, vec![[NodeId::EMPTY; 4]]);
        }
        let quads = &mut self.levels[level.index()];
        quads.push(children);
        NodeId(quads.len() as u32 - 1)
    }

    /// The finished nodes. Room to grow would count against the budget, so it is given back.
    pub fn shared(mut self) -> Arc<Self> {
        self.leaves.shrink_to_fit();
        self.levels.iter_mut().for_each(Vec::shrink_to_fit);
        Arc::new(self)
    }

    /// The memory that the nodes fill.
    pub fn bytes(&self) -> u64 {
        let quads: usize = self.levels.iter().map(|quads| size_of_val(&quads[..])).sum();
        (quads + size_of_val(&self.leaves[..])) as u64
    }
}
