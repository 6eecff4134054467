//! Reads single cells, and makes small changes to large trees.
//!
//! A change copies the paths from the root to the leaves that it touches, and shares all other
//! nodes with the tree as it was. The old paths are swept out once they could make up half of the
//! nodes, which on average costs no more than making them did.

use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::Signed;

use super::leaf::{self, MAX_PLANES};
use super::realign::View;
use super::rebuild::{Key, Square};
use super::{LEAF_SIDE, Level, NodeId, Nodes, Plane, Quad, Tree};
use crate::context::Context;
use crate::error::Result;
use crate::geometry::Point;

/// Fewer stale bytes than this are not worth a sweep.
const MIN_STALE_BYTES: u64 = 1 << 16;

/// A square that a patch reaches into.
#[derive(Default, PartialEq, Eq, Hash)]
struct Touched {
    old: NodeId,
    patch: Quad,
}

impl Key for Touched {}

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

        let nodes = Nodes::to_edit(&mut self.nodes);
        let cells = &mut [Plane::default(); MAX_PLANES][..nodes.planes()];
        cells.copy_from_slice(nodes.leaf(id));
        leaf::set(cells, within_leaf(&x), within_leaf(&y), state);
        nodes.stale_bytes += (size_of_val(cells) + path.len() * size_of::<Quad>()) as u64;
        id = add_leaf(nodes, cells);
        for (level, mut children, quarter) in path.into_iter().rev() {
            children[quarter] = id;
            id = add_node(nodes, level, children);
        }
        self.root = id;
        self.tidy(&Context::unlimited())
    }

    /// This tree, which has cells, after `merge` has changed each leaf in which `patch` has any. It
    /// is given the leaf and those cells. Empty space is left alone unless the patch `adds_cells`.
    pub(super) fn patched(
        &self,
        patch: &Self,
        adds_cells: bool,
        context: &Context,
        merge: impl Fn(&mut [Plane], &[Plane]),
    ) -> Result<Self> {
        debug_assert!(!self.is_empty());
        let mut tree = self.clone();
        let Some(bounds) = patch.bounds() else { return Ok(tree) };
        if adds_cells {
            tree.grow_to(&Point::new(bounds.right() - 1u8, bounds.bottom() - 1u8))?;
            tree.grow_to(&Point::new(bounds.x, bounds.y))?;
        }

        let square = Square::of(&tree);
        let view = View::new(patch, &square);
        // The children that each touched node had, in the order in which the outline lists them.
        let mut old_quads = Vec::new();
        let split = |level, touched: &Touched| {
            let old = tree.nodes.children(level, touched.old);
            old_quads.push(old);
            let blocks = view.split(level, touched.patch);
            std::array::from_fn(|quarter| {
                let (old, patch) = (old[quarter], blocks[quarter]);
                let stays = patch == Quad::default() || old.is_empty() && !adds_cells;
                if stays { Touched::default() } else { Touched { old, patch } }
            })
        };
        let root = Touched { old: tree.root, patch: view.root };
        let (outline, leaves) = square.outline(context, root, split)?;
        let planes = tree.nodes.planes();
        let added = outline.bytes + (leaves.len() * planes * size_of::<Plane>()) as u64;
        // The outline and the old children are each as large as the new nodes above the leaves.
        context.afford(added + 2 * outline.bytes + size_of_val(&leaves[..]) as u64)?;

        let nodes = Nodes::to_edit(&mut tree.nodes);
        nodes.stale_bytes += added;
        let mut ids = Vec::with_capacity(leaves.len());
        for touched in leaves {
            let cells = &mut [Plane::default(); MAX_PLANES][..planes];
            cells.copy_from_slice(nodes.leaf(touched.old));
            let mut others = [Plane::default(); MAX_PLANES];
            view.draw(touched.patch, &mut others);
            merge(cells, &others[..planes.max(patch.nodes.planes())]);
            ids.push(add_leaf(nodes, cells));
        }
        let mut level = Level::LEAF;
        for quads in outline.levels.iter().rev() {
            level = level.up();
            let olds = old_quads.drain(old_quads.len() - quads.len()..);
            let join = |(numbers, old): (&[u32; 4], Quad)| {
                let children = std::array::from_fn(|quarter| match numbers[quarter] {
                    0 => old[quarter],
                    number => ids[number as usize - 1],
                });
                add_node(nodes, level, children)
            };
            ids = quads.iter().zip(olds).map(join).collect();
        }
        tree.root = ids[0];
        tree.tidy(context)?;
        Ok(tree)
    }

    /// Keeps what edits have left behind from taking much memory, or slowing later edits.
    fn tidy(&mut self, context: &Context) -> Result<()> {
        let (stale_bytes, bytes) = (self.nodes.stale_bytes, self.nodes.bytes());
        if self.is_empty() {
            *self = Self::empty(self.nodes.planes());
        } else if stale_bytes > MIN_STALE_BYTES && stale_bytes > bytes / 2 {
            *self = self.compacted_within(context)?.trimmed();
        } else if self.nodes.has_outgrown_base() {
            context.afford(bytes)?;
            self.nodes = Arc::new(self.nodes.flattened());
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
        let nodes = Nodes::to_edit(&mut self.nodes);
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

fn add_leaf(nodes: &mut Nodes, cells: &[Plane]) -> NodeId {
    if leaf::occupied(cells) == Plane::default() { NodeId::EMPTY } else { nodes.push_leaf(cells) }
}

fn add_node(nodes: &mut Nodes, level: Level, children: Quad) -> NodeId {
    if children == Quad::default() { NodeId::EMPTY } else { nodes.push(level, children) }
}

/// The place within its leaf of an offset that is not negative.
fn within_leaf(offset: &BigInt) -> usize {
    offset.iter_u32_digits().next().unwrap_or(0) as usize % LEAF_SIDE
}
