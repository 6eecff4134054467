//! Population and bounds straight from the tiles, recounting only those that changed.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use num_bigint::BigUint;

use super::{SIDE, STEP, Tiles};
use crate::geometry::Rect;

/// A tile's [`Extent`], or zero if it has to be counted again.
#[derive(Default)]
pub struct Summary(AtomicU64);

impl Summary {
    #[inline(always)]
    pub fn forget(&self) {
        self.0.store(0, Relaxed);
    }
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Extent {
    population: u16,
    /// Always 1, so that no extent is all zeros.
    counted: u16,
    /// The first column and row that have cells.
    start: [u8; 2],
    /// The column and row after the last.
    end: [u8; 2],
}

impl Tiles {
    /// The number of cells.
    pub fn population(&self) -> BigUint {
        (0..self.places.len())
            .map(|tile| u64::from(self.extent(tile).population))
            .sum::<u64>()
            .into()
    }

    /// The smallest rectangle around the cells, if there are any.
    pub fn bounds(&self) -> Option<Rect> {
        let (mut start, mut end) = ([i64::MAX; 2], [i64::MIN; 2]);
        for (tile, &(x, y)) in self.places.iter().enumerate() {
            let extent = self.extent(tile);
            for (axis, at) in [x, y].into_iter().enumerate().filter(|_| extent.population > 0) {
                let corner = at * SIDE as i64 + (self.phase * STEP) as i64;
                start[axis] = start[axis].min(corner + i64::from(extent.start[axis]));
                end[axis] = end[axis].max(corner + i64::from(extent.end[axis]));
            }
        }
        let (x, y) = (&self.anchor.x + start[0], &self.anchor.y + start[1]);
        (start[0] < end[0]).then(|| Rect::new(x, y, end[0] - start[0], end[1] - start[1]))
    }

    #[inline(always)]
    fn extent(&self, tile: usize) -> Extent {
        let summary = &self.summaries[self.phase][tile].0;
        if summary.load(Relaxed) == 0 {
            let extent = self.kernel.widened(
                #[inline(always)]
                || self.count(tile),
            );
            summary.store(bytemuck::cast(extent), Relaxed);
        }
        bytemuck::cast(summary.load(Relaxed))
    }

    #[inline(always)]
    fn count(&self, tile: usize) -> Extent {
        let planes = self.kernel.planes();
        let planes = &self.rows[self.phase][tile * planes..][..planes];
        let mut cells = planes[0];
        for rows in &planes[1..] {
            cells.iter_mut().zip(rows).for_each(|(cells, row)| *cells |= row);
        }
        let columns = cells.iter().fold(0, |columns, row| columns | row);
        if columns == 0 {
            return Extent { population: 0, counted: 1, start: [0; 2], end: [0; 2] };
        }
        let top = cells.iter().take_while(|&&row| row == 0).count();
        let bottom = SIDE - cells.iter().rev().take_while(|&&row| row == 0).count();
        Extent {
            population: cells[top..bottom].iter().map(|row| row.count_ones()).sum::<u32>() as u16,
            counted: 1,
            start: [columns.trailing_zeros() as u8, top as u8],
            end: [64 - columns.leading_zeros() as u8, bottom as u8],
        }
    }
}
