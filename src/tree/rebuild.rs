//! The walk behind every operation that makes a new tree from old ones.
//!
//! An operation describes each square of its result by a small key, such as "this node, cut at its
//! left edge". Going down, the distinct keys of a level are split into those of the next. Coming
//! back up, each key becomes a node. So the cost follows the distinct keys, not the area.

use std::hash::Hash;

use hashbrown::HashMap;

use super::leaf::MAX_PLANES;
use super::{Forest, Level, NodeId, Plane, Tree};
use crate::error::{Error, Result};
use crate::geometry::Point;

/// The limit for an operation whose result is at most a few times the size of its input.
pub(super) const UNLIMITED: u64 = u64::MAX;

/// Describes one square of a result. The default stands for an empty square.
pub(super) trait Key: Copy + Default + Eq + Hash {
    /// The old node that says all about this key, if there is one. An array finds such keys much
    /// faster than a hash table does.
    fn node(self) -> Option<NodeId> {
        None
    }
}

impl Key for NodeId {
    fn node(self) -> Option<NodeId> {
        Some(self)
    }
}

/// The distinct keys of one level, numbered from 1 as they are met. Number 0 is the empty square.
#[derive(Default)]
struct Numbering<K> {
    keys: Vec<K>,
    by_node: Vec<u32>,
    by_hash: HashMap<K, u32>,
}

impl<K: Key> Numbering<K> {
    fn number(&mut self, key: K) -> u32 {
        if key == K::default() {
            return 0;
        }
        let number = match key.node() {
            Some(id) => {
                self.by_node.resize(self.by_node.len().max(id.index() + 1), 0);
                &mut self.by_node[id.index()]
            }
            None => self.by_hash.entry(key).or_default(),
        };
        if *number == 0 {
            self.keys.push(key);
            *number = self.keys.len() as u32;
        }
        *number
    }
}

/// The root square of a tree that is to be made.
pub(super) struct Frame {
    pub level: Level,
    pub origin: Point,
    pub planes: usize,
}

impl Frame {
    /// The root square of `tree`.
    pub fn of(tree: &Tree) -> Self {
        Self { level: tree.level, origin: tree.origin.clone(), planes: tree.nodes.planes() }
    }

    /// Builds the tree that `root` describes, in at most `limit` bytes. `split` gives the quarters
    /// of a key of some level, and `draw` fills in a blank leaf.
    pub fn build<K: Key>(
        self,
        limit: u64,
        root: K,
        split: impl Fn(Level, K) -> [K; 4],
        draw: impl Fn(K, &mut [Plane]),
    ) -> Result<Tree> {
        self.level.check()?;
        let mut keys = vec![root];
        let mut splits: Vec<Vec<[u32; 4]>> = Vec::new();
        let mut split_bytes = 0;
        let limit = limit.min(u64::from(u32::MAX) * 16);
        for level in (Level::LEAF.up().0..=self.level.0).rev().map(Level) {
            let mut below = Numbering::default();
            let mut quads = Vec::with_capacity(keys.len());
            split_bytes += (keys.len() * size_of::<[u32; 4]>()) as u64;
            for &key in &keys {
                quads.push(split(level, key).map(|quarter| below.number(quarter)));
                let key_bytes = (keys.len() + 2 * below.keys.len() + 2 * below.by_hash.len())
                    * size_of::<(K, u32)>();
                let needed = split_bytes + key_bytes as u64;
                if needed > limit {
                    return Err(Error::Memory { needed, limit });
                }
            }
            splits.push(quads);
            keys = below.keys;
        }

        let mut forest = Forest::new(self.planes, limit);
        let mut ids = vec![NodeId::EMPTY];
        for key in keys {
            let leaf = &mut [Plane::default(); MAX_PLANES][..self.planes];
            draw(key, leaf);
            ids.push(forest.leaf(leaf)?);
        }
        let mut level = Level::LEAF;
        for quads in splits.into_iter().rev() {
            level = level.up();
            let below = std::mem::replace(&mut ids, vec![NodeId::EMPTY]);
            for quad in quads {
                ids.push(forest.join(level, quad.map(|number| below[number as usize]))?);
            }
        }
        Ok(forest.into_tree(level, ids[1], self.origin))
    }
}

impl Tree {
    /// The same cells in nodes of their own, none of them unused and no two equal.
    pub fn compacted(&self) -> Result<Self> {
        self.map_leaves(self.nodes.planes(), |old, new| new.copy_from_slice(old))
    }

    /// The tree of `planes` planes in which each cell of a state s other than 0 has state `map(s)`.
    pub fn map_states(&self, planes: usize, map: impl Fn(u8) -> u8) -> Result<Self> {
        self.map_leaves(planes, |old, new| {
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

    fn map_leaves(&self, planes: usize, map: impl Fn(&[Plane], &mut [Plane])) -> Result<Self> {
        Frame { planes, ..Frame::of(self) }.build(
            UNLIMITED,
            self.root,
            |level, id| self.nodes.children(level, id),
            |id, leaf| map(self.nodes.leaf(id), leaf),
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
