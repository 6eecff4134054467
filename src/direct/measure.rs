//! The population and bounds of each tile, counted again only if it was swept since.

use std::sync::{Mutex, PoisonError};

use super::tile::{Cells, GROUP};
use crate::kernel::Kernel;

/// What is known of a tile's cells.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub population: u16,
    /// The first column and row that have cells.
    pub start: [u8; 2],
    /// The column and row after the last.
    pub end: [u8; 2],
}

/// An [`Extent`] for each tile. Measuring needs only `&self`, and brings them up to date.
#[derive(Default)]
pub struct Extents(Mutex<Known>);

#[derive(Default)]
struct Known {
    extents: Vec<Extent>,
    /// A bit for each tile that may have changed.
    stale: Vec<u64>,
}

impl Extents {
    pub fn clear(&mut self) {
        self.known().extents.clear();
        self.known().stale.clear();
    }

    /// Adds a tile, which may be given cells before it is measured.
    pub fn push(&mut self) {
        let Known { extents, stale } = self.known();
        let tile = extents.len();
        extents.push(Extent::default());
        stale.resize(tile / GROUP + 1, 0);
        self.forget_one(tile);
    }

    /// Takes note that the tiles whose bits are set may have changed.
    #[inline(always)]
    pub fn forget(&mut self, tiles: &[u64]) {
        self.known().stale.iter_mut().zip(tiles).for_each(|(stale, tiles)| *stale |= tiles);
    }

    pub fn forget_one(&mut self, tile: usize) {
        self.known().stale[tile / GROUP] |= 1 << (tile % GROUP);
    }

    /// Visits each tile of `cells` with its extent.
    pub fn visit(&self, kernel: &Kernel, cells: &[Cells], mut visit: impl FnMut(usize, Extent)) {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (Known { extents, stale }, planes) = (&mut *known, kernel.planes());
        kernel.widened(
            #[inline(always)]
            || {
                for (group, stale) in stale.iter_mut().enumerate() {
                    while *stale != 0 {
                        let tile = group * GROUP + stale.trailing_zeros() as usize;
                        extents[tile] = Extent::of(&cells[tile * planes..][..planes]);
                        *stale &= *stale - 1;
                    }
                }
            },
        );
        extents.iter().enumerate().for_each(|(tile, &extent)| visit(tile, extent));
    }

    #[inline(always)]
    fn known(&mut self) -> &mut Known {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Extent {
    /// The extent of a tile's `planes` in phase 0.
    #[inline(always)]
    pub fn of(planes: &[Cells]) -> Self {
        let mut cells = planes[0];
        for plane in &planes[1..] {
            cells = std::array::from_fn(|at| cells[at] | plane[at]);
        }
        let (mut population, mut columns, mut rows) = (0, 0, 0);
        for (at, vector) in cells.iter().enumerate() {
            population += bytemuck::cast::<_, [u64; 4]>(*vector)
                .iter()
                .map(|pair| pair.count_ones())
                .sum::<u32>();
            for (lane, &row) in vector.as_array().iter().enumerate() {
                columns |= row;
                rows |= u32::from(row != 0) << (4 * lane + at);
            }
        }
        Self {
            population: population as u16,
            start: [columns, rows].map(|lines| lines.trailing_zeros() as u8),
            end: [columns, rows].map(|lines| 32 - lines.leading_zeros() as u8),
        }
    }
}
