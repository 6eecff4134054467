//! Builds a two-state tree from cells that come in any order, by gathering them into leaves.

use hashbrown::HashMap;
use num_bigint::BigInt;

use super::LEAF_BITS;
use super::strips::{Stack, Strip};
use crate::error::Result;
use crate::geometry::Point;
use crate::tree::span::Span;
use crate::tree::{NodeId, Plane, Tree};

/// What a leaf costs in a table that is doubling, or in the sorted list beside that table.
const LEAF_BYTES: u64 = 192;

/// Leaves by row and column. A cell belongs to `near` exactly if its coordinates fit an `i64`.
pub struct Scatter {
    near: HashMap<(i64, i64), Plane>,
    far: HashMap<(BigInt, BigInt), Plane>,
    far_bytes: u64,
    stack: Stack,
}

impl Scatter {
    /// No cells yet, and never more than `limit` bytes.
    pub fn new(limit: u64) -> Self {
        let stack = Stack::new(1, limit);
        Self { near: HashMap::new(), far: HashMap::new(), far_bytes: 0, stack }
    }

    /// Makes the cell at (`x`, `y`) alive.
    #[inline]
    pub fn set(&mut self, x: i64, y: i64) -> Result<()> {
        let leaf = self.near.entry((y >> LEAF_BITS, x >> LEAF_BITS)).or_default();
        leaf[(y & 15) as usize] |= 1 << (x & 15);
        self.stack.afford(self.bytes())
    }

    /// [`Scatter::set`] at any distance.
    pub fn set_far(&mut self, x: &BigInt, y: &BigInt) -> Result<()> {
        if let (Ok(x), Ok(y)) = (x.try_into(), y.try_into()) {
            return self.set(x, y);
        }
        let leaf = self.far.entry((y >> LEAF_BITS, x >> LEAF_BITS)).or_insert_with(|| {
            self.far_bytes += 2 * LEAF_BYTES + (x.bits() + y.bits()) / 4;
            Plane::default()
        });
        let within = |at: &BigInt| usize::try_from(at & BigInt::from(15)).unwrap_or(0);
        leaf[within(y)] |= 1 << within(x);
        self.stack.afford(self.bytes())
    }

    fn bytes(&self) -> u64 {
        self.near.len() as u64 * LEAF_BYTES + self.far_bytes
    }

    /// The tree of the cells.
    pub fn finish(self) -> Result<Tree> {
        let Self { near, far, mut stack, .. } = self;
        let near_top = near.keys().map(|key| key.0).min().map(BigInt::from);
        let near_left = near.keys().map(|key| key.1).min().map(BigInt::from);
        let top = far.keys().map(|key| &key.0).chain(&near_top).min().cloned().unwrap_or_default();
        let left =
            far.keys().map(|key| &key.1).chain(&near_left).min().cloned().unwrap_or_default();

        let mut leaves = Vec::with_capacity(near.len() + far.len());
        let mut bytes = 0;
        let near = near.into_iter().map(|((y, x), leaf)| ((y.into(), x.into()), leaf));
        for ((y, x), leaf) in near.chain(far) {
            let (row, column) = (Span::between(&top, &y), Span::between(&left, &x));
            bytes += size_of::<(Span, Span, NodeId)>() as u64;
            bytes += row.heap_bytes() + column.heap_bytes();
            stack.afford(bytes)?;
            leaves.push((row, column, stack.forest.leaf(&[leaf])?));
        }
        leaves.sort_unstable();

        for row in leaves.chunk_by(|a, b| a.0 == b.0) {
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
