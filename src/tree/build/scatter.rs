//! Builds a tree from cells that come in any order, by gathering them into leaves.

use hashbrown::HashMap;
use num_bigint::BigInt;

use super::LEAF_BITS;
use super::strips::{Stack, Strip};
use crate::context::Context;
use crate::error::Result;
use crate::geometry::Point;
use crate::tree::span::Span;
use crate::tree::{NodeId, Plane, Tree, leaf};

/// What a leaf's place costs in a table that is doubling, or in the sorted list beside that table.
const PLACE_BYTES: u64 = 112;

/// Leaves by row and column. A cell belongs to `near` exactly if its coordinates fit an `i64`.
pub struct Scatter {
    /// Where in `leaves` each one starts.
    near: HashMap<(i64, i64), usize>,
    far: HashMap<(BigInt, BigInt), usize>,
    leaves: Vec<Plane>,
    planes: usize,
    far_bytes: u64,
    stack: Stack,
}

impl Scatter {
    /// No cells yet, of two states, and never more than `limit` bytes.
    pub fn new(limit: u64) -> Self {
        Self::with_planes(1, limit)
    }

    /// [`Scatter::new`] for states of `planes` bits.
    pub fn with_planes(planes: usize, limit: u64) -> Self {
        let (near, far, stack) = (HashMap::new(), HashMap::new(), Stack::new(planes, limit));
        Self { near, far, leaves: Vec::new(), planes, far_bytes: 0, stack }
    }

    /// Makes the cell at (`x`, `y`) alive.
    #[inline]
    pub fn set(&mut self, x: i64, y: i64) -> Result<()> {
        self.put_near(x, y, 1)
    }

    /// [`Scatter::set`] at any distance.
    pub fn set_far(&mut self, x: &BigInt, y: &BigInt) -> Result<()> {
        self.put(x, y, 1)
    }

    /// Gives `state` to the cell at (`x`, `y`), in place of any that it had.
    pub fn put(&mut self, x: &BigInt, y: &BigInt, state: u8) -> Result<()> {
        if let (Ok(x), Ok(y)) = (x.try_into(), y.try_into()) {
            return self.put_near(x, y, state);
        }
        let start = *self.far.entry((y >> LEAF_BITS, x >> LEAF_BITS)).or_insert_with(|| {
            self.far_bytes += 3 * PLACE_BYTES + (x.bits() + y.bits()) / 4;
            self.leaves.len()
        });
        let within = |at: &BigInt| usize::try_from(at & BigInt::from(15)).unwrap_or(0);
        self.paint(start, within(x), within(y), state)
    }

    /// [`Scatter::put`] where the coordinates fit an `i64`.
    #[inline]
    pub fn put_near(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        let start = *self.near.entry((y >> LEAF_BITS, x >> LEAF_BITS)).or_insert(self.leaves.len());
        self.paint(start, (x & 15) as usize, (y & 15) as usize, state)
    }

    #[inline]
    fn paint(&mut self, start: usize, x: usize, y: usize, state: u8) -> Result<()> {
        if start == self.leaves.len() {
            self.leaves.resize(start + self.planes, Plane::default());
            let places = self.near.len() as u64 * PLACE_BYTES + self.far_bytes;
            // The forest takes a copy of the leaves at the end.
            self.stack.afford(places + 2 * size_of_val(&self.leaves[..]) as u64)?;
        }
        leaf::set(&mut self.leaves[start..][..self.planes], x, y, state);
        Ok(())
    }

    /// The tree of the cells.
    pub fn finish(self, context: &Context) -> Result<Tree> {
        let Self { near, far, leaves: cells, planes, mut stack, .. } = self;
        let near_top = near.keys().map(|key| key.0).min().map(BigInt::from);
        let near_left = near.keys().map(|key| key.1).min().map(BigInt::from);
        let top = far.keys().map(|key| &key.0).chain(&near_top).min().cloned().unwrap_or_default();
        let left =
            far.keys().map(|key| &key.1).chain(&near_left).min().cloned().unwrap_or_default();

        let mut leaves = Vec::with_capacity(near.len() + far.len());
        let mut bytes = 0;
        let near = near.into_iter().map(|((y, x), start)| ((y.into(), x.into()), start));
        for ((y, x), start) in near.chain(far) {
            let (row, column) = (Span::between(&top, &y), Span::between(&left, &x));
            bytes += size_of::<(Span, Span, NodeId)>() as u64;
            bytes += row.heap_bytes() + column.heap_bytes();
            context.tick()?;
            stack.afford(bytes)?;
            leaves.push((row, column, stack.forest.leaf(&cells[start..][..planes])?));
        }
        drop(cells);
        context.sort(&mut leaves, &Ord::cmp)?;

        for row in leaves.chunk_by(|a, b| a.0 == b.0) {
            context.tick()?;
            let mut strip = Strip::default();
            for (index, (_, column, id)) in row.iter().enumerate() {
                strip.step(column.clone(), *id);
                let after = column + 1;
                if row.get(index + 1).is_none_or(|next| next.1 != after) {
                    strip.step(after, NodeId::EMPTY);
                }
            }
            stack.afford(bytes + strip.bytes())?;
            stack.push(row[0].0.clone(), strip)?;
        }
        stack.finish(Point { x: left << LEAF_BITS, y: top << LEAF_BITS })
    }
}
