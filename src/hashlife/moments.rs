//! The moments of the cells, at a cost that follows what has changed since they were last asked for.

use hashbrown::HashMap;

use super::engine::HashLife;
use super::store::Key;
use crate::tree::{Level, Moments, NodeId, Plane};

/// A deeper tree is copied instead, since the walk recurses on levels.
const DEEPEST: Level = Level(64);
/// About the nanoseconds of a node whose moments were not known.
const NODE_COST: u64 = 90;
/// The most bytes that a known node takes, which is while the table grows.
const NODE_BYTES: u64 = 200;
/// What is known is forgotten when it has grown to this many times what one look needs.
const MOST_LOOKS: usize = 4;

/// The moments of the nodes that were under the root lately.
#[derive(Default)]
pub struct KnownMoments {
    by_node: HashMap<(Level, NodeId), Moments>,
    /// The nodes that the first look added, which are all that were under the root.
    first_look: usize,
    /// The engine's collections by then. Each gives the nodes new ids.
    collections: u64,
}

/// One look, from the root down to the nodes that are known.
struct Walk<'a> {
    life: &'a HashLife,
    known: &'a mut HashMap<(Level, NodeId), Moments>,
    /// The most nodes that there is room to know.
    most: usize,
    leaf: Vec<Plane>,
}

impl HashLife {
    /// The moments of the cells, counted from the root's corner.
    pub fn moments(&mut self, known: &mut KnownMoments) -> Moments {
        if self.root.level > DEEPEST || self.root.square.is_empty() {
            return self.tree().moments();
        }
        let is_large = known.by_node.len() > MOST_LOOKS * known.first_look;
        if is_large || known.collections != self.work.collections {
            *known = KnownMoments { collections: self.work.collections, ..Default::default() };
        }
        let before = known.by_node.len();
        let room = self.store.limit().saturating_sub(self.store.bytes());
        let most = usize::try_from(room / NODE_BYTES).unwrap_or(usize::MAX);
        let leaf = vec![Plane::default(); self.planes];
        let mut walk = Walk { life: self, known: &mut known.by_node, most, leaf };
        let moments = walk.square(self.root.level, self.root.square);
        self.work.cost += (known.by_node.len() - before) as u64 * NODE_COST;
        if before == 0 {
            known.first_look = known.by_node.len();
        }
        moments.unwrap_or_else(|| {
            // A copy takes far less memory, and makes room for itself.
            *known = KnownMoments::default();
            self.tree().moments()
        })
    }
}

impl Walk<'_> {
    /// The moments of a `square` of `level`, unless room runs out.
    fn square(&mut self, level: Level, square: Key) -> Option<Moments> {
        let mut quarters = [Moments::default(); 4];
        for (quarter, id) in quarters.iter_mut().zip(square.quad()) {
            *quarter = self.node(level.down(), id)?;
        }
        Some(Moments::of_quarters(level, quarters))
    }

    fn node(&mut self, level: Level, id: NodeId) -> Option<Moments> {
        if id.is_empty() {
            return Some(Moments::default());
        }
        if let Some(&moments) = self.known.get(&(level, id)) {
            return Some(moments);
        }
        let moments = if level == Level::LEAF {
            self.life.read_leaf(id, &mut self.leaf);
            Moments::of_leaf(&self.leaf)
        } else {
            self.square(level, self.life.store[level].nodes.children(id))?
        };
        if self.known.len() >= self.most {
            return None;
        }
        self.known.insert((level, id), moments);
        Some(moments)
    }
}
