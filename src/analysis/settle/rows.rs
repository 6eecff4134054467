//! The form in which cells go to the stepper.

use num_traits::ToPrimitive;

use crate::pattern::Pattern;
use crate::tiles::Patch;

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
    /// The cells of `pattern`, moved to lie about (0, 0). `None` if it is not small, or is at an odd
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
            let x = (corner.x - &bounds.x).to_i64()? - width / 2;
            let y = (corner.y - &bounds.y).to_i64()? - height / 2;
            for (plane, bits) in leaf[..pattern.rule.planes()].iter().enumerate() {
                let rows = std::array::from_fn(|y| bits.get(y).map_or(0, |&row| row.into()));
                all.push(Self { x, y, plane, rows });
            }
        }
        Some(all)
    }

    /// One `plane` of `patch`.
    pub(super) fn of_patch(patch: &Patch, plane: usize) -> Self {
        let bits = patch.rows(plane);
        let mut rows = [0; 32];
        rows[..bits.len()].copy_from_slice(&bits);
        Self { x: patch.x, y: patch.y, plane, rows }
    }
}
