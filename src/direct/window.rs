//! Reads and changes the cells between steps. Coordinates count from the anchor.

use std::sync::atomic::Ordering::Relaxed;

use super::measure::Extent;
use super::sweep::DUE;
use super::tile::{self, Cells, ROW, SIDE, STEP, word_of, words, words_mut};
use super::tiles::Tiles;

/// A tile that has cells.
#[derive(Clone, Copy)]
pub struct Patch<'a> {
    /// Its first column.
    pub x: i64,
    /// Its first row.
    pub y: i64,
    /// If not, it and the [`STEP`] lines to its east and south are as they were a step ago.
    pub is_active: bool,
    planes: &'a [Cells],
}

impl Patch<'_> {
    /// One plane of its cells. Bit x of a row is column x.
    pub fn rows(&self, plane: usize) -> [u32; SIDE] {
        let words = words(&self.planes[plane]);
        std::array::from_fn(|y| words[word_of(y)])
    }

    /// The number of its cells.
    pub fn population(&self) -> u32 {
        Extent::of(self.planes).population.into()
    }
}

/// The part of a row or column of cells that lies in one tile.
struct Overlap {
    /// The tile's column or row.
    place: i64,
    /// Where the part starts in the tile, and where in the whole.
    in_tile: usize,
    in_whole: usize,
    len: usize,
}

/// The parts of the `len` cells from `start`.
fn overlaps(start: i64, len: usize) -> impl Iterator<Item = Overlap> {
    let (mut place, mut in_tile) =
        (start.div_euclid(SIDE as i64), start.rem_euclid(SIDE as i64) as usize);
    let mut in_whole = 0;
    std::iter::from_fn(move || {
        let part = Overlap { place, in_tile, in_whole, len: (len - in_whole).min(SIDE - in_tile) };
        (place, in_tile, in_whole) = (place + 1, 0, in_whole + part.len);
        (part.len > 0).then_some(part)
    })
}

impl Tiles {
    /// The tiles that have cells, in an order that depends only on what was done since
    /// [`Tiles::clear`].
    pub fn patches(&self) -> impl Iterator<Item = Patch<'_>> {
        let tiles = self.places.iter().zip(&self.phases[0].flags).enumerate();
        let patches = tiles.map(|(tile, (&(x, y), flag))| Patch {
            x: x * SIDE as i64,
            y: y * SIDE as i64,
            is_active: flag.load(Relaxed) == DUE,
            planes: self.planes_of(tile),
        });
        patches.filter(|patch| !tile::is_empty(patch.planes))
    }

    /// One plane of the 32x32 cells from (`x`, `y`).
    pub fn window(&self, x: i64, y: i64, plane: usize) -> [u32; 32] {
        let mut window = [0; 32];
        for down in overlaps(y, 32) {
            for across in overlaps(x, 32) {
                let Some(&tile) = self.by_place.get(&(across.place, down.place)) else { continue };
                let words = words(&self.planes_of(tile as usize)[plane]);
                for (y, row) in (down.in_tile..).zip(&mut window[down.in_whole..][..down.len]) {
                    *row |= words[word_of(y)] >> across.in_tile << across.in_whole;
                }
            }
        }
        window
    }

    /// Flips the bits of `plane` where `rows`, which start at (`x`, `y`), have ones.
    pub fn flip(&mut self, x: i64, y: i64, plane: usize, rows: &[u32]) {
        for down in overlaps(y, rows.len()) {
            let rows = &rows[down.in_whole..][..down.len];
            let columns = rows.iter().fold(0, |columns, row| columns | row);
            for across in overlaps(x, 32) {
                let part = |row: u32| row >> across.in_whole << across.in_tile & ROW;
                if part(columns) == 0 {
                    continue;
                }
                let tile = self.tile_at((across.place, down.place));
                let words =
                    words_mut(&mut self.phases[0].cells[tile * self.kernel.planes() + plane]);
                let mut changes = 0;
                for (y, &row) in (down.in_tile..).zip(rows) {
                    words[word_of(y)] ^= part(row);
                    let lent = part(row) % (1 << STEP) != 0;
                    changes |= (u32::from(part(row) != 0) | u32::from(lent) << 8) << (y / 4);
                }
                // The tile no longer holds what a sweep of its other phase gives.
                self.phases.iter_mut().for_each(|phase| *phase.flags[tile].get_mut() = DUE);
                self.wake_borrowers(tile, 1, changes);
                self.extents.forget_one(tile);
            }
        }
    }
}
