//! The nodes of a tree, as one plain array for each level.

use std::ops::Index;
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

/// The nodes of one level above the leaves, in the order of their ids.
#[derive(Clone, Copy)]
pub struct Quads<'a> {
    first: &'a [Quad],
    rest: &'a [Quad],
}

impl<'a> Quads<'a> {
    /// How many there are, the empty one included.
    pub fn len(self) -> usize {
        self.first.len() + self.rest.len()
    }

    /// Each in turn.
    pub fn iter(self) -> impl Iterator<Item = &'a Quad> {
        self.first.iter().chain(self.rest)
    }
}

impl Index<usize> for Quads<'_> {
    type Output = Quad;

    #[inline]
    fn index(&self, index: usize) -> &Quad {
        self.first.get(index).unwrap_or_else(|| &self.rest[index - self.first.len()])
    }
}

/// Nodes by level and id. Two ids may hold equal squares, but only id 0 is empty.
///
/// Those of an edited tree are the nodes of a *base*, which the trees that it came from share, and
/// after them the few that the edits have added.
#[derive(Clone, Debug)]
pub struct Nodes {
    planes: usize,
    /// Has the lowest ids of every level, the empty node among them, and no base of its own.
    base: Option<Arc<Self>>,
    /// `planes` elements for each leaf, lowest bit of the state first.
    leaves: Vec<Plane>,
    /// The levels above the leaves, lowest first.
    levels: Vec<Vec<Quad>>,
    /// At most this many bytes were left behind by edits.
    pub(super) stale_bytes: u64,
}

impl Nodes {
    /// Only the empty nodes, for states of `planes` bits.
    pub fn new(planes: usize) -> Self {
        let leaves = vec![[0; LEAF_SIDE]; planes];
        Self { planes, base: None, leaves, levels: Vec::new(), stale_bytes: 0 }
    }

    /// The number of bits in a state.
    pub fn planes(&self) -> usize {
        self.planes
    }

    /// The bit planes of a leaf.
    #[inline]
    pub fn leaf(&self, id: NodeId) -> &[Plane] {
        let start = id.index() * self.planes;
        let from_leaf = match &self.base {
            None => &self.leaves[start..],
            Some(base) if start < base.leaves.len() => &base.leaves[start..],
            Some(base) => &self.leaves[start - base.leaves.len()..],
        };
        &from_leaf[..self.planes]
    }

    /// Every leaf, in the order of their ids.
    pub fn leaves(&self) -> impl ExactSizeIterator<Item = &[Plane]> {
        let in_base = self.base.as_ref().map_or(0, |base| base.leaves.len());
        let count = (in_base + self.leaves.len()) / self.planes;
        (0..count as u32).map(|id| self.leaf(NodeId(id)))
    }

    /// The children of a node above the leaves.
    #[inline]
    pub fn children(&self, level: Level, id: NodeId) -> Quad {
        self.quads(level)[id.index()]
    }

    /// Every node of a level above the leaves.
    #[inline]
    pub fn quads(&self, level: Level) -> Quads<'_> {
        const ONLY_EMPTY: &[Quad] = &[[NodeId::EMPTY; 4]];
        let own = self.own_quads(level);
        match &self.base {
            None => Quads { first: own.unwrap_or(ONLY_EMPTY), rest: &[] },
            Some(base) => Quads {
                first: base.own_quads(level).unwrap_or(ONLY_EMPTY),
                rest: own.unwrap_or_default(),
            },
        }
    }

    #[inline]
    fn own_quads(&self, level: Level) -> Option<&[Quad]> {
        self.levels.get(level.index()).map(Vec::as_slice)
    }

    /// Adds a leaf, which must not be empty, without looking for an equal one.
    pub fn push_leaf(&mut self, leaf: &[Plane]) -> NodeId {
        debug_assert_eq!(leaf.len(), self.planes);
        let id = self.leaves().len();
        self.leaves.extend_from_slice(leaf);
        NodeId(id as u32)
    }

    /// Adds a node, which must not be empty, without looking for an equal one.
    pub fn push(&mut self, level: Level, children: Quad) -> NodeId {
        if self.levels.len() <= level.index() {
            let start = if self.base.is_some() { Vec::new() } else { vec![[NodeId::EMPTY; 4]] };
            self.levels.resize(level.index() + 1, start);
        }
        let id = self.quads(level).len();
        self.levels[level.index()].push(children);
        NodeId(id as u32)
    }

    /// The finished nodes. Room to grow would count against the budget, so it is given back.
    pub fn shared(mut self) -> Arc<Self> {
        self.leaves.shrink_to_fit();
        self.levels.iter_mut().for_each(Vec::shrink_to_fit);
        Arc::new(self)
    }

    /// The memory that the nodes fill, with their base.
    pub fn bytes(&self) -> u64 {
        self.own_bytes() + self.base.as_ref().map_or(0, |base| base.own_bytes())
    }

    /// About the memory that would be freed with `nodes`, if `kept` stayed.
    #[cfg(feature = "editor")]
    pub fn bytes_beside(nodes: &Arc<Self>, kept: &Arc<Self>) -> u64 {
        let is_kept = |part: &Arc<Self>| {
            Arc::ptr_eq(part, kept) || kept.base.as_ref().is_some_and(|it| Arc::ptr_eq(part, it))
        };
        let parts = std::iter::once(nodes).chain(&nodes.base);
        parts.filter(|part| !is_kept(part)).map(|part| part.own_bytes()).sum()
    }

    fn own_bytes(&self) -> u64 {
        let quads: usize = self.levels.iter().map(|quads| size_of_val(&quads[..])).sum();
        (quads + size_of_val(&self.leaves[..])) as u64
    }

    /// The same nodes, to add to. If others hold them too, only those beyond the base are copied.
    pub(super) fn to_edit(nodes: &mut Arc<Self>) -> &mut Self {
        if nodes.base.is_none() && Arc::get_mut(nodes).is_none() {
            *nodes = Arc::new(Self {
                planes: nodes.planes,
                base: Some(Arc::clone(nodes)),
                leaves: Vec::new(),
                levels: Vec::new(),
                stale_bytes: nodes.stale_bytes,
            });
        }
        Arc::make_mut(nodes)
    }

    /// Whether so many nodes lie beyond the base that copying them at each edit costs more than
    /// copying the base now and then. The two balance near the square root of the base's size.
    pub(super) fn has_outgrown_base(&self) -> bool {
        /// About twice the bytes that a small edit adds.
        const BALANCE: u64 = 1 << 10;
        let most = |base: &Self| (BALANCE * base.own_bytes()).isqrt();
        self.base.as_ref().is_some_and(|base| self.own_bytes() > most(base))
    }

    /// The same nodes under the same ids, without a base.
    pub(super) fn flattened(&self) -> Self {
        let base = self.base.as_deref().unwrap_or(self);
        let depth = base.levels.len().max(self.levels.len()) as u32;
        let joined = |index| {
            let Quads { first, rest } = self.quads(Level(Level::LEAF.up().0 + index));
            [first, rest].concat()
        };
        let in_base = self.base.as_ref().map_or(&[][..], |base| &base.leaves);
        Self {
            planes: self.planes,
            base: None,
            leaves: [in_base, &self.leaves].concat(),
            levels: (0..depth).map(joined).collect(),
            stale_bytes: self.stale_bytes,
        }
    }
}
