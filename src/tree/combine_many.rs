//! Joins many trees to one in a single walk.
//!
//! A square of the result is described by the parts that reach into it. So a part costs only its
//! own squares, however many others there are.

use super::leaf::MAX_PLANES;
use super::realign::View;
use super::rebuild::{Key, Square, heap_bytes};
use super::{Combine, Level, NodeId, Plane, Quad, Tree};
use crate::context::Context;
use crate::error::Result;

/// What one square of the result is made from.
#[derive(Default, PartialEq, Eq, Hash)]
struct Blocks {
    /// Of the tree that the parts are joined to.
    base: Quad,
    /// The index and the block of each part that could change the square, in order.
    parts: Vec<(u32, Quad)>,
}

impl Key for Blocks {
    fn node(&self) -> Option<NodeId> {
        if self.parts.is_empty() { self.base.node() } else { None }
    }

    fn heap_bytes(&self) -> usize {
        heap_bytes(&self.parts)
    }
}

impl Blocks {
    /// Adds the next part, unless its effect is known without looking at cells.
    fn join(&mut self, index: u32, block: Quad, how: Combine) {
        if block == Quad::default() {
            if how == Combine::Intersection {
                *self = Self::default();
            }
        } else if how.adds_cells() || *self != Self::default() {
            self.parts.push((index, block));
        }
    }
}

impl Tree {
    /// What joining each of `parts` in turn gives. All must have this tree's planes.
    pub fn combine_many(&self, parts: &[(Self, Combine)], context: &Context) -> Result<Self> {
        debug_assert!(parts.iter().all(|(part, _)| part.nodes.planes() == self.nodes.planes()));
        let square = self.square_for(parts);
        let base = View::new(self, &square);
        let views =
            Vec::from_iter(parts.iter().map(|(part, how)| (View::new(part, &square), *how)));

        let mut root = Blocks { base: base.root, parts: Vec::new() };
        for (index, (view, how)) in (0..).zip(&views) {
            root.join(index, view.root, *how);
        }
        let split = |level, blocks: &Blocks| {
            let quarters = base.split(level, blocks.base);
            let mut quarters = quarters.map(|base| Blocks { base, parts: Vec::new() });
            for &(index, block) in &blocks.parts {
                let (view, how) = &views[index as usize];
                for (quarter, block) in quarters.iter_mut().zip(view.split(level, block)) {
                    quarter.join(index, block, *how);
                }
            }
            quarters
        };
        let draw = |blocks: &Blocks, leaf: &mut [Plane]| {
            base.draw(blocks.base, leaf);
            let cells = &mut [Plane::default(); MAX_PLANES][..leaf.len()];
            for &(index, block) in &blocks.parts {
                let (view, how) = &views[index as usize];
                view.draw(block, cells);
                how.apply(leaf, cells);
            }
        };
        square.build(context, root, split, draw).map(Self::trimmed)
    }

    /// A root square that holds every cell that the result can have.
    fn square_for(&self, parts: &[(Self, Combine)]) -> Square {
        let added = || parts.iter().filter(|(_, how)| how.adds_cells()).map(|(part, _)| part);
        // The root lines up with the largest tree, which then costs one key a node.
        let largest = added().chain([self]).max_by_key(|tree| tree.nodes.bytes()).unwrap_or(self);
        let centre = &largest.origin;
        let level = added().map(|part| part.level_around(centre));
        self.square_around(centre, level.fold(self.level_around(centre), Level::max))
    }
}
