//! Reads single leaves and the bounds, without a copy of the cells.

use super::engine::HashLife;
use crate::geometry::Rect;
use crate::tree::{Level, NodeId, Plane, Quad, Quadtree, leaf};

impl Quadtree for HashLife {
    /// The root is no node, so any id will do.
    fn root(&self) -> (Level, NodeId) {
        (self.root.level, NodeId::EMPTY)
    }

    fn quarters(&self, level: Level, id: NodeId) -> Quad {
        if level == self.root.level {
            return self.root.square.quad();
        }
        self.store[level].nodes.children(id).quad()
    }

    fn occupied_in(&self, id: NodeId) -> Plane {
        let planes = &mut [Plane::default(); leaf::MAX_PLANES][..self.planes];
        self.read_leaf(id, planes);
        leaf::occupied(planes)
    }
}

impl HashLife {
    /// The smallest rectangle that holds every cell.
    pub fn bounds(&self) -> Option<Rect> {
        (!self.root.square.is_empty()).then(|| self.bounds_from(&self.root.origin()))
    }

    /// The bit planes of the leaf that is `place` leaves from the root's centre, which no jump moves.
    pub fn leaf_at(&self, place: [i64; 2]) -> Vec<Plane> {
        let mut leaf = vec![Plane::default(); self.planes];
        if let Some(id) = self.node_at(place) {
            self.read_leaf(id, &mut leaf);
        }
        leaf
    }

    fn node_at(&self, place: [i64; 2]) -> Option<NodeId> {
        let mut level = self.root.level.down();
        let leaves_in_half = 2i64.checked_pow(level.0 - Level::LEAF.0)?;
        let is_inside = place.iter().all(|line| (-leaves_in_half..leaves_in_half).contains(line));
        if !is_inside || self.root.square.is_empty() {
            return None;
        }
        let [x, y] = place.map(|line| line + leaves_in_half);
        let corner = |level: Level| {
            let bit = level.0 - Level::LEAF.0;
            (2 * (y >> bit & 1) + (x >> bit & 1)) as usize
        };
        let mut id = self.root.square.quad()[corner(level)];
        while level > Level::LEAF {
            id = self.store[level].nodes.children(id).quad()[corner(level.down())];
            level = level.down();
        }
        Some(id)
    }
}
