//! The walk behind every operation that makes a new tree from old ones.
//!
//! An operation describes each square of its result by a small key, such as "this node, cut at its
//! left edge". Going down, the distinct keys of a level are split into those of the next. Coming
//! back up, each key becomes a node. So the cost follows the distinct keys, not the area.

use std::hash::{BuildHasher, Hash};

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

use super::leaf::MAX_PLANES;
use super::{Forest, Level, NodeId, Plane, Tree};
use crate::context::Context;
use crate::error::Result;
use crate::geometry::Point;

/// Within this many bytes, no level can run out of 32-bit numbers.
const MAX_BYTES: u64 = u32::MAX as u64 * 4;

/// Describes one square of a result. The default stands for an empty square.
pub(super) trait Key: Default + Eq + Hash {
    /// The old node that says all about this key, if there is one. An array finds such keys much
    /// faster than a hash table does.
    fn node(&self) -> Option<NodeId> {
        None
    }

    /// The memory that it holds beyond its own size.
    fn heap_bytes(&self) -> usize {
        0
    }
}

/// The memory that a list in a key takes from the allocator.
pub(super) fn heap_bytes<T>(list: &Vec<T>) -> usize {
    const BLOCK_OVERHEAD: usize = 16;
    match list.capacity() {
        0 => 0,
        items => items * size_of::<T>() + BLOCK_OVERHEAD,
    }
}

impl Key for NodeId {
    fn node(&self) -> Option<NodeId> {
        Some(*self)
    }
}

/// The distinct keys of one level, numbered from 1 as they are met. Number 0 is the empty square.
#[derive(Default)]
struct Numbering<K> {
    keys: Vec<K>,
    key_bytes: usize,
    by_node: Vec<u32>,
    by_hash: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl<K: Key> Numbering<K> {
    #[inline]
    fn number(&mut self, key: K) -> u32 {
        if key == K::default() {
            return 0;
        }
        let Self { keys, hasher, .. } = self;
        let next = keys.len() as u32 + 1;
        if let Some(id) = key.node() {
            self.by_node.resize(self.by_node.len().max(id.index() + 1), 0);
            match &mut self.by_node[id.index()] {
                unmet @ 0 => *unmet = next,
                known => return *known,
            }
        } else {
            let key_of = |number: &u32| &keys[*number as usize - 1];
            let rehash = |number: &u32| hasher.hash_one(key_of(number));
            match self.by_hash.entry(hasher.hash_one(&key), |n| *key_of(n) == key, rehash) {
                Entry::Occupied(known) => return *known.get(),
                Entry::Vacant(slot) => slot.insert(next),
            };
        }
        self.key_bytes += size_of::<K>() + key.heap_bytes();
        keys.push(key);
        next
    }

    /// Includes room for the table to double.
    fn bytes(&self) -> usize {
        self.key_bytes + size_of_val(&self.by_node[..]) + 16 * self.by_hash.len()
    }
}

/// The root square of a tree that is to be made.
#[derive(Clone)]
pub(super) struct Square {
    pub level: Level,
    pub origin: Point,
    pub planes: usize,
}

impl Square {
    /// The root square of `tree`.
    pub fn of(tree: &Tree) -> Self {
        Self { level: tree.level, origin: tree.origin.clone(), planes: tree.nodes.planes() }
    }

    /// Builds the tree that `root` describes. `split` gives the quarters of a key of some level,
    /// and `draw` fills in a blank leaf.
    pub fn build<K: Key>(
        self,
        context: &Context,
        root: K,
        split: impl FnMut(Level, &K) -> [K; 4],
        draw: impl Fn(&K, &mut [Plane]),
    ) -> Result<Tree> {
        let (outline, keys) = self.outline(context, root, split)?;
        let key_bytes = size_of_val(&keys[..]) + keys.iter().map(K::heap_bytes).sum::<usize>();
        let held = outline.bytes + (key_bytes + keys.len() * size_of::<NodeId>()) as u64;
        let mut forest = Forest::new(outline.square.planes, u64::MAX);
        let mut ids = Vec::with_capacity(keys.len() + 1);
        ids.push(NodeId::EMPTY);
        for key in keys {
            let leaf = &mut [Plane::default(); MAX_PLANES][..outline.square.planes];
            draw(&key, leaf);
            ids.push(forest.leaf(leaf)?);
            context.afford(held + forest.bytes())?;
        }
        outline.assemble(context, forest, ids)
    }

    /// The way down: the outline of the tree that `root` describes, and the keys of its leaves.
    pub fn outline<K: Key>(
        self,
        context: &Context,
        root: K,
        mut split: impl FnMut(Level, &K) -> [K; 4],
    ) -> Result<(Outline, Vec<K>)> {
        self.level.check()?;
        let context = &context.clone().with_memory(context.limits.max_memory().min(MAX_BYTES));
        let (mut keys, mut key_bytes) = (vec![root], 0);
        let (mut levels, mut bytes) = (Vec::new(), 0);
        for level in (Level::LEAF.up().0..=self.level.0).rev().map(Level) {
            let mut below = Numbering::default();
            let mut quads = Vec::with_capacity(keys.len());
            for key in &keys {
                quads.push(split(level, key).map(|quarter| below.number(quarter)));
                bytes += size_of::<[u32; 4]>() as u64;
                context.afford(bytes + (key_bytes + below.bytes()) as u64)?;
            }
            levels.push(quads);
            (keys, key_bytes) = (below.keys, below.key_bytes);
        }
        Ok((Outline { square: self, levels, bytes }, keys))
    }
}

/// The shape of a tree whose leaves are not drawn yet.
pub(super) struct Outline {
    square: Square,
    /// From the root down, the quarters of each key, as numbers of the level below.
    pub levels: Vec<Vec<[u32; 4]>>,
    pub bytes: u64,
}

impl Outline {
    /// The way up: the tree in which the leaf of number i is `ids[i]` of `forest`.
    pub fn assemble(
        &self,
        context: &Context,
        mut forest: Forest,
        mut ids: Vec<NodeId>,
    ) -> Result<Tree> {
        let mut level = Level::LEAF;
        for quads in self.levels.iter().rev() {
            // Nothing more is added to the level below.
            forest.forget(level);
            level = level.up();
            let below = std::mem::replace(&mut ids, Vec::with_capacity(quads.len() + 1));
            ids.push(NodeId::EMPTY);
            let held = self.bytes + ((below.len() + quads.len()) * size_of::<NodeId>()) as u64;
            for some in quads.chunks(256) {
                for quad in some {
                    ids.push(forest.join(level, quad.map(|number| below[number as usize]))?);
                }
                context.afford(held + forest.bytes())?;
            }
        }
        Ok(forest.into_tree(level, ids[1], self.square.origin.clone()))
    }
}

impl Tree {
    /// The same cells in nodes of their own, none of them unused and no two equal.
    pub(super) fn compacted_within(&self, context: &Context) -> Result<Self> {
        self.map_leaves(self.nodes.planes(), context, |old, new| new.copy_from_slice(old))
    }

    /// The tree of `planes` planes in which each cell of a state s other than 0 has state `map(s)`.
    pub fn map_states(
        &self,
        planes: usize,
        context: &Context,
        map: impl Fn(u8) -> u8,
    ) -> Result<Self> {
        self.map_leaves(planes, context, |old, new| {
            super::leaf::for_each_state(old, |state, cells| {
                let state = map(state);
                for (bit, plane) in new.iter_mut().enumerate() {
                    if state >> bit & 1 == 1 {
                        *plane = std::array::from_fn(|y| plane[y] | cells[y]);
                    }
                }
            });
        })
    }

    /// The one-plane tree of the cells whose state is not 0.
    pub fn occupied(&self, context: &Context) -> Result<Self> {
        match self.nodes.planes() {
            1 => Ok(self.clone()),
            _ => self.map_leaves(1, context, |old, new| new[0] = super::leaf::occupied(old)),
        }
    }

    fn map_leaves(
        &self,
        planes: usize,
        context: &Context,
        map: impl Fn(&[Plane], &mut [Plane]),
    ) -> Result<Self> {
        Square { planes, ..Square::of(self) }.build(
            // The result has no more nodes than this tree.
            &context.clone().with_memory(u64::MAX),
            self.root,
            |level, &id| self.nodes.children(level, id),
            |&id, leaf| map(self.nodes.leaf(id), leaf),
        )
    }

    /// The same cells under the lowest node that holds them all.
    pub(super) fn trimmed(mut self) -> Self {
        if self.is_empty() {
            return Self::empty(self.nodes.planes());
        }
        let mut offset = Point::default();
        for level in self.levels().rev() {
            let children = self.nodes.children(level, self.root);
            let mut occupied = (0..4).filter(|&i| !children[i].is_empty());
            let (Some(only), None) = (occupied.next(), occupied.next()) else { break };
            (self.level, self.root) = (level.down(), children[only]);
            offset.x.set_bit(self.level.0.into(), only & 1 != 0);
            offset.y.set_bit(self.level.0.into(), only & 2 != 0);
        }
        self.shifted(&offset)
    }
}
