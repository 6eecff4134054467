//! A small pattern as loose rows of bits, which can be laid on tiles or on a field.

use num_traits::ToPrimitive;

use super::field::Field;
use super::tile::{Cells, words};
use crate::kernel::folded::word_of;
use crate::pattern::Pattern;

/// A pattern is small if it has at most this many cells, and no longer side.
const MAX_CELLS: u64 = 1 << 12;
const MAX_SIDE: i64 = 1 << 12;

/// One plane of up to 32x32 cells. Bit 0 of the first row is the cell at (`x`, `y`).
#[derive(Clone, Copy)]
pub struct Rows {
    pub x: i64,
    pub y: i64,
    pub plane: usize,
    pub rows: [u32; 32],
}

impl Rows {
    /// The cells of `pattern`, moved to the middle of a field. `None` if it is not small, or is at an odd
    /// generation of a flashing background: a run starts at an even one.
    pub fn of(pattern: &Pattern) -> Option<Vec<Self>> {
        let is_odd = pattern.rule.is_strobing() && pattern.generation.bit(0);
        if is_odd || pattern.population() > MAX_CELLS.into() {
            return None;
        }
        let Some(bounds) = pattern.bounds() else { return Some(Vec::new()) };
        let width = bounds.width.to_i64()?;
        let height = bounds.height.to_i64()?;
        if width.max(height) > MAX_SIDE {
            return None;
        }
        let mut all = Vec::new();
        for (corner, leaf) in pattern.tree.leaves_in(&pattern.tree.extent()) {
            let x = (corner.x - &bounds.x).to_i64()? - width / 2 + Field::MIDDLE;
            let y = (corner.y - &bounds.y).to_i64()? - height / 2 + Field::MIDDLE;
            for (plane, bits) in leaf[..pattern.rule.planes()].iter().enumerate() {
                let rows = std::array::from_fn(|y| bits.get(y).map_or(0, |&row| row.into()));
                all.push(Self { x, y, plane, rows });
            }
        }
        Some(all)
    }

    /// Its rows down to the last that has cells.
    pub fn occupied_rows(&self) -> &[u32] {
        let len = self.rows.iter().rposition(|&row| row != 0).map_or(0, |last| last + 1);
        &self.rows[..len]
    }

    #[inline(always)]
    pub(super) fn unfolded(x: i64, y: i64, plane: usize, cells: &Cells) -> Self {
        let mut rows = [0; 32];
        for (y, row) in rows.iter_mut().enumerate() {
            *row = words(cells)[word_of(y)];
        }
        Self { x, y, plane, rows }
    }
}
