//! A rectangle of cells, a byte to each.

use super::count::LANES;
use crate::geometry::Area;

/// Some cells, of which at least one is not 0.
pub struct Patch {
    /// Rows of `stride` cells, from `corner` on.
    pub cells: Vec<u8>,
    stride: usize,
    corner: [i64; 2],
    /// The smallest area with all the cells that are not 0.
    pub bounds: Area,
    pub population: u64,
    /// The sum of those cells' x, wrapped around.
    pub moment: u64,
}

impl Patch {
    /// The patch of `cells`, in rows of a multiple of [`LANES`]; or the vector back if all are 0.
    #[inline(always)]
    pub fn new(cells: Vec<u8>, stride: usize, corner: [i64; 2]) -> Result<Self, Vec<u8>> {
        let is_occupied = |row: &[u8]| row.iter().fold(0, |all, cell| all | cell) != 0;
        let Some(top) = cells.chunks(stride).position(is_occupied) else { return Err(cells) };
        let bottom = cells.chunks(stride).rposition(is_occupied).unwrap_or(top) + 1;

        let mut population = 0;
        let mut moment = 0;
        let mut left = stride;
        let mut right = 0;
        let mut columns = vec![0; stride];
        for band in cells[top * stride..bottom * stride].chunks(usize::from(u8::MAX) * stride) {
            columns.fill(0u8);
            for row in band.chunks(stride) {
                let sums = columns.as_chunks_mut::<LANES>().0.iter_mut();
                for (sums, cells) in sums.zip(row.as_chunks::<LANES>().0) {
                    let mut result = *cells;
                    for at in 0..LANES {
                        result[at] = sums[at].wrapping_add(result[at].min(1));
                    }
                    *sums = result;
                }
            }
            left = left.min(columns.iter().position(|&count| count != 0).unwrap_or(stride));
            right = right.max(columns.iter().rposition(|&count| count != 0).map_or(0, |x| x + 1));
            for (x, &count) in columns.iter().enumerate() {
                population += u64::from(count);
                moment += u64::from(x as u32 * u32::from(count));
            }
        }
        let moment = population.wrapping_mul(corner[0] as u64).wrapping_add(moment);
        let at = |x: usize, y: usize| [corner[0] + x as i64, corner[1] + y as i64];
        let bounds = Area { start: at(left, top), end: at(right, bottom) };
        Ok(Self { cells, stride, corner, bounds, population, moment })
    }

    /// The rows of `area`, which lies within its bounds.
    #[inline(always)]
    pub fn rows(&self, area: &Area) -> impl Iterator<Item = &[u8]> {
        let [x, y] = [0, 1].map(|axis| (area.start[axis] - self.corner[axis]) as usize);
        let [width, height] = area.sides();
        self.cells[y * self.stride..]
            .chunks(self.stride)
            .take(height)
            .map(move |row| &row[x..x + width])
    }
}
