//! The moments of the cells, at a cost that follows what has changed since they were last asked for.

use hashbrown::HashMap;

use super::engine::HashLife;
use super::store::Key;
use crate::tree::{Level, Moments, NodeId, Plane};

/// A deeper tree is copied instead, since the walk recurses on levels.
const DEEPEST: Level = Level(64);
/// About the nanoseconds and the bytes of a node whose moments were not known.
const NODE_COST: u64 = 90;
const NODE_BYTES: u64 = 128;
/// What is known is forgotten when it fills one part in this many of the store's memory.
const MEMORY_SHARE: u64 = 4;

/// The moments of the nodes that were under the root lately.
#[derive(Default)]
pub struct KnownMoments {
    by_node: HashMap<(Level, NodeId), Moments>,
    /// The engine's collections by then. Each gives the nodes new ids.
    collections: u64,
}

impl HashLife {
    /// The moments of the cells, counted from the root's corner.
    pub fn moments(&mut self, known: &mut KnownMoments) -> Moments {
        if self.root.level > DEEPEST || self.root.square.is_empty() {
            return self.tree().moments();
        }
        let is_large = known.by_node.len() as u64 * NODE_BYTES > self.store.bytes() / MEMORY_SHARE;
        if is_large || known.collections != self.work.collections {
            known.by_node.clear();
            known.collections = self.work.collections;
        }
        let before = known.by_node.len();
        let mut leaf = vec![Plane::default(); self.planes];
        let moments = self.square_moments(self.root.level, self.root.square, known, &mut leaf);
        self.work.cost += (known.by_node.len() - before) as u64 * NODE_COST;
        moments
    }

    fn square_moments(
        &self,
        level: Level,
        square: Key,
        known: &mut KnownMoments,
        leaf: &mut [Plane],
    ) -> Moments {
        let quarters = square.quad().map(|id| self.node_moments(level.down(), id, known, leaf));
        Moments::of_quarters(level, quarters)
    }

    fn node_moments(
        &self,
        level: Level,
        id: NodeId,
        known: &mut KnownMoments,
        leaf: &mut [Plane],
    ) -> Moments {
        if id.is_empty() {
            return Moments::default();
        }
        if let Some(&moments) = known.by_node.get(&(level, id)) {
            return moments;
        }
        let moments = if level == Level::LEAF {
            self.read_leaf(id, leaf);
            Moments::of_leaf(leaf)
        } else {
            self.square_moments(level, self.store[level].nodes.children(id), known, leaf)
        };
        known.by_node.insert((level, id), moments);
        moments
    }
}
