//! Rotates and reflects trees.

use num_bigint::BigInt;

use super::build::Scatter;
use super::rebuild::Square;
use super::{NodeId, Plane, Tree, leaf};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::transform::{Orientation, Transform};

/// The most cells that are moved one by one.
const MAX_SHEARED_CELLS: u32 = 1 << 26;

impl Tree {
    /// The cells, rotated or reflected about the cell (0, 0).
    pub fn transformed_within(&self, transform: Transform, context: &Context) -> Result<Self> {
        if transform == Transform::Identity {
            return Ok(self.clone());
        }
        let [swap, flip_x, flip_y] = transform.steps();
        let Point { x, y } = &self.origin;
        let (x, y) = if swap { (y, x) } else { (x, y) };
        let start = |at: &BigInt, flip| if flip { 1 - at - self.side() } else { at.clone() };
        let origin = Point { x: start(x, flip_x), y: start(y, flip_y) };
        let sources = [0, 1, 2, 3].map(|quarter: usize| {
            let (x, y) = (quarter & 1 ^ usize::from(flip_x), quarter >> 1 ^ usize::from(flip_y));
            if swap { x * 2 + y } else { y * 2 + x }
        });
        let split =
            |level, &id: &NodeId| sources.map(|source| self.nodes.children(level, id)[source]);
        let draw = |&id: &NodeId, leaf: &mut [Plane]| {
            for (new, &old) in leaf.iter_mut().zip(self.nodes.leaf(id)) {
                *new = if swap { leaf::transposed(old) } else { old };
                if flip_x {
                    *new = new.map(u16::reverse_bits);
                }
                if flip_y {
                    new.reverse();
                }
            }
        };
        Square { origin, ..Square::of(self) }.build(context, self.root, split, draw)
    }

    /// The cells in an orientation of either lattice, about the cell (0, 0).
    pub fn oriented_within(&self, orientation: Orientation, context: &Context) -> Result<Self> {
        if let Some(transform) = orientation.square() {
            return self.transformed_within(transform, context);
        }
        // The others shear, and so take no node to a node.
        if self.population() > MAX_SHEARED_CELLS.into() {
            return Err(Error::Limit(format!(
                "{orientation} moves cells one by one, and at most {MAX_SHEARED_CELLS} of them"
            )));
        }
        let mut cells = Scatter::with_planes(self.nodes.planes(), context.limits.max_memory());
        for (Point { x, y }, state) in self.cells_in(&self.extent()) {
            context.afford(0)?;
            let (x, y) = orientation.apply(x, y);
            cells.put(&x, &y, state)?;
        }
        cells.finish(context)
    }
}
