//! The population and bounds of each tile, counted again only if it has changed since.

use std::sync::{Mutex, PoisonError};

use super::tile::{self, Cells};

/// What is known of a tile's cells.
#[derive(Clone, Copy)]
pub struct Measure {
    pub population: u16,
    /// The first column and row that have cells.
    pub start: [u8; 2],
    /// The column and row after the last.
    pub end: [u8; 2],
}

/// The measures that are known, by tile. Measuring needs only `&self`, and fills them in.
#[derive(Default)]
pub struct Measures(Mutex<Vec<Option<Measure>>>);

impl Measures {
    pub fn clear(&mut self) {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
    }

    /// Takes note that `tiles` may have changed.
    #[inline(always)]
    pub fn forget(&mut self, tiles: &[u32]) {
        let known = &mut self.0.get_mut().unwrap_or_else(PoisonError::into_inner)[..];
        for &tile in if known.is_empty() { &[] } else { tiles } {
            if let Some(measure) = known.get_mut(tile as usize) {
                *measure = None;
            }
        }
    }

    /// Visits each of `len` tiles with its measure. If that is not known, `cells` gives the tile's.
    #[inline(always)]
    pub fn visit(
        &self,
        len: usize,
        cells: impl Fn(usize) -> Cells,
        mut visit: impl FnMut(usize, Measure),
    ) {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.resize(len, None);
        for (tile, known) in known.iter_mut().enumerate() {
            let measure =
                if let Some(measure) = *known { measure } else { Measure::of(&cells(tile)) };
            *known = Some(measure);
            visit(tile, measure);
        }
    }
}

impl Measure {
    /// The measure of a tile's `cells` in half 0.
    #[inline(always)]
    fn of(cells: &Cells) -> Self {
        let mut columns = 0;
        let mut rows = 0;
        for (at, vector) in cells.iter().enumerate() {
            for (lane, &row) in vector.as_array().iter().enumerate() {
                columns |= row;
                rows |= u32::from(row != 0) << (4 * lane + at);
            }
        }
        Self {
            population: tile::population(cells) as u16,
            start: [columns, rows].map(|lines| lines.trailing_zeros() as u8),
            end: [columns, rows].map(|lines| 32 - lines.leading_zeros() as u8),
        }
    }
}
