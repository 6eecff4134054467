//! Makes nodes for a new tree, giving equal squares one id.

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};
use std::hash::{BuildHasher, Hasher};

use super::{Level, NodeId, Nodes, Plane, Quad, Tree};
use crate::error::{Error, Result};
use crate::geometry::Point;

/// What a node costs beyond its own bytes: its slot in an index that is about to double.
const INDEX_BYTES: u64 = 16;

/// Nodes under construction. Within a level, two ids are equal exactly if their squares are, unless
/// [`Forest::forget`] came between them.
pub struct Forest {
    nodes: Nodes,
    leaf_index: HashTable<NodeId>,
    quad_indexes: Vec<HashTable<NodeId>>,
    hasher: DefaultHashBuilder,
    bytes: u64,
    limit: u64,
}

impl Forest {
    /// A forest for states of `planes` bits, which refuses to grow past `limit` bytes.
    pub fn new(planes: usize, limit: u64) -> Self {
        Self {
            nodes: Nodes::new(planes),
            leaf_index: HashTable::new(),
            quad_indexes: Vec::new(),
            hasher: DefaultHashBuilder::default(),
            bytes: 0,
            // Within this, no level can run out of 32-bit ids.
            limit: limit.min(u64::from(u32::MAX) * INDEX_BYTES),
        }
    }

    /// The memory that the nodes and their indexes take.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The id of the leaf with these planes.
    pub fn leaf(&mut self, leaf: &[Plane]) -> Result<NodeId> {
        // With the usual length known, hashing and comparing are a few instructions.
        match leaf {
            [plane] => self.intern_leaf(std::slice::from_ref(plane)),
            _ => self.intern_leaf(leaf),
        }
    }

    #[inline(always)]
    fn intern_leaf(&mut self, leaf: &[Plane]) -> Result<NodeId> {
        if leaf.iter().all(|plane| *plane == Plane::default()) {
            return Ok(NodeId::EMPTY);
        }
        let Self { nodes, hasher, .. } = self;
        let halves = |plane: &Plane| bytemuck::cast::<Plane, [u128; 2]>(*plane);
        let hash = |leaf: &[Plane]| {
            let mut state = hasher.build_hasher();
            leaf.iter().flat_map(halves).for_each(|half| state.write_u128(half));
            state.finish()
        };
        let same =
            |&id: &NodeId| leaf.iter().zip(nodes.leaf(id)).all(|(a, b)| halves(a) == halves(b));
        match self.leaf_index.entry(hash(leaf), same, |&id| hash(nodes.leaf(id))) {
            Entry::Occupied(known) => Ok(*known.get()),
            Entry::Vacant(slot) => {
                let id = *slot.insert(nodes.push_leaf(leaf)).get();
                self.charge(size_of_val(leaf)).map(|()| id)
            }
        }
    }

    /// The id of the node of `level` with these children.
    #[inline]
    pub fn join(&mut self, level: Level, children: Quad) -> Result<NodeId> {
        if children == [NodeId::EMPTY; 4] {
            Ok(NodeId::EMPTY)
        } else {
            self.intern(level, children)
        }
    }

    fn intern(&mut self, level: Level, children: Quad) -> Result<NodeId> {
        if self.quad_indexes.len() <= level.index() {
            level.check()?;
            self.quad_indexes.resize_with(level.index() + 1, HashTable::new);
        }
        let Self { nodes, hasher, .. } = self;
        let hash = |quad: Quad| {
            hasher.hash_one(quad.iter().fold(0, |all, id| all << 32 | u128::from(id.0)))
        };
        let quads = nodes.quads(level);
        let same = |id: &NodeId| quads[id.index()] == children;
        let index = &mut self.quad_indexes[level.index()];
        match index.entry(hash(children), same, |id| hash(quads[id.index()])) {
            Entry::Occupied(known) => Ok(*known.get()),
            Entry::Vacant(slot) => {
                let id = *slot.insert(nodes.push(level, children)).get();
                self.charge(size_of::<Quad>()).map(|()| id)
            }
        }
    }

    /// How many nodes of `level` a new one could turn out to equal.
    pub fn indexed(&self, level: Level) -> usize {
        match level {
            Level::LEAF => self.leaf_index.len(),
            _ => self.quad_indexes.get(level.index()).map_or(0, HashTable::len),
        }
    }

    /// Frees the index of `level`. Its nodes stay, but later ones are not compared with them.
    pub fn forget(&mut self, level: Level) {
        self.bytes -= self.indexed(level) as u64 * INDEX_BYTES;
        if level == Level::LEAF {
            self.leaf_index = HashTable::new();
        } else if let Some(index) = self.quad_indexes.get_mut(level.index()) {
            *index = HashTable::new();
        }
    }

    /// The finished tree whose root has its top-left cell at `origin`.
    pub fn into_tree(self, level: Level, root: NodeId, origin: Point) -> Tree {
        Tree { nodes: self.nodes.shared(), level, root, origin }
    }

    fn charge(&mut self, node_bytes: usize) -> Result<()> {
        self.bytes += node_bytes as u64 + INDEX_BYTES;
        if self.bytes > self.limit {
            return Err(Error::Memory { needed: self.bytes, limit: self.limit });
        }
        Ok(())
    }
}
