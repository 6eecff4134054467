//! Reads and changes single cells.
//!
//! A change copies the path from the root to one leaf. The old paths are swept out once they could
//! make up half of the nodes, so a change costs the tree's depth on average.

use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::Signed;

use super::leaf::{self, MAX_PLANES};
use super::{LEAF_SIDE, Level, NodeId, Plane, Quad, Tree};
use crate::error::Result;
use crate::geometry::Point;

/// Fewer stale bytes than this are not worth a sweep.
const MIN_STALE_BYTES: u64 = 1 << 16;

impl Tree {
    /// The state of the cell at `point`.
    pub fn get(&self, point: &Point) -> u8 {
        let Point { x, y } = self.offset_of(point);
        leaf::get(self.leaf_at(point), within_leaf(&x), within_leaf(&y))
    }

    /// The leaf that holds `point`.
    pub(super) fn leaf_at(&self, point: &Point) -> &[Plane] {
        let Point { x, y } = self.offset_of(point);
        self.nodes.leaf(self.node_at(Level::LEAF, &(x >> Level::LEAF.0), &(y >> Level::LEAF.0)))
    }

    /// Gives `state`, which must fit the planes, to the cell at `point`.
    pub fn set(&mut self, point: &Point, state: u8) -> Result<()> {
        if self.get(point) == state {
            return Ok(());
        }
        self.grow_to(point)?;
        let Point { x, y } = self.offset_of(point);
        let mut path = Vec::with_capacity(self.level.0 as usize);
        let mut id = self.root;
        for level in self.levels().rev() {
            let bit = level.down().0.into();
            let quarter = usize::from(y.bit(bit)) * 2 + usize::from(x.bit(bit));
            let children = self.nodes.children(level, id);
            path.push((level, children, quarter));
            id = children[quarter];
        }

        let nodes = Arc::make_mut(&mut self.nodes);
        let cells = &mut [Plane::default(); MAX_PLANES][..nodes.planes()];
        cells.copy_from_slice(nodes.leaf(id));
        leaf::set(cells, within_leaf(&x), within_leaf(&y), state);
        nodes.stale_bytes += (size_of_val(cells) + path.len() * size_of::<Quad>()) as u64;
        let blank = leaf::occupied(cells) == Plane::default();
        id = if blank { NodeId::EMPTY } else { nodes.push_leaf(cells) };
        for (level, mut children, quarter) in path.into_iter().rev() {
            children[quarter] = id;
            if children != Quad::default() {
                id = nodes.push(level, children);
            }
        }
        self.root = id;
        if nodes.stale_bytes > MIN_STALE_BYTES && nodes.stale_bytes > nodes.bytes() / 2 {
            *self = self.compacted()?.trimmed();
        }
        Ok(())
    }

    fn offset_of(&self, point: &Point) -> Point {
        Point { x: &point.x - &self.origin.x, y: &point.y - &self.origin.y }
    }

    /// Adds levels on top until the root holds `point`.
    fn grow_to(&mut self, point: &Point) -> Result<()> {
        if self.is_empty() {
            let corner = |at: &BigInt| at >> Level::LEAF.0 << Level::LEAF.0;
            let origin = Point { x: corner(&point.x), y: corner(&point.y) };
            *self = Self { origin, ..Self::empty(self.nodes.planes()) };
        }
        let (Point { x, y }, old_side) = (self.offset_of(point), self.side());
        let bits =
            |at: &BigInt| if at.is_negative() { (&old_side - at - 1u8).bits() } else { at.bits() };
        let level = Level::with_bits(bits(&x).max(bits(&y)));
        level.check()?;
        if level <= self.level {
            return Ok(());
        }
        let quarter = usize::from(y.is_negative()) * 2 + usize::from(x.is_negative());
        let nodes = Arc::make_mut(&mut self.nodes);
        while self.level < level {
            let mut children = Quad::default();
            children[quarter] = self.root;
            self.level = self.level.up();
            self.root = nodes.push(self.level, children);
        }
        let growth = self.side() - old_side;
        for (origin, at) in [(&mut self.origin.x, x), (&mut self.origin.y, y)] {
            if at.is_negative() {
                *origin -= &growth;
            }
        }
        Ok(())
    }
}

/// The place within its leaf of an offset that is not negative.
fn within_leaf(offset: &BigInt) -> usize {
    offset.iter_u32_digits().next().unwrap_or(0) as usize % LEAF_SIDE
}
