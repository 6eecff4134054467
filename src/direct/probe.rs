//! Quick questions about a small rectangle that moves slowly. Coordinates count from the anchor.

use super::edges::Area;
use super::tile::{NOWHERE, SIDE, corner, is_empty, place_of};
use super::tiles::Tiles;

/// Remembers the two rows of two tiles in which the last rectangle lay.
#[derive(Clone, Copy, Default)]
pub struct Probe {
    corner: [i64; 2],
    /// In reading order.
    tiles: [u32; 4],
    /// The tidyings and the number of tiles at the time. No tile is made or moved without changing one.
    seen_at: (u64, usize),
}

/// What a rectangle has in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Contents {
    /// No cell, and no part of a marked tile.
    Nothing,
    /// No cell.
    MarkedTile,
    Cells,
}

impl Tiles {
    /// What the first plane has in `area`, whose sides are at most [`SIDE`].
    #[inline(always)]
    pub fn probe(&self, probe: &mut Probe, area: &Area) -> Contents {
        let is_off = |axis: usize| (area.start[axis] - probe.corner[axis]) as u64 >= SIDE as u64;
        if is_off(0) | is_off(1) | (probe.seen_at != (self.tidyings(), self.store.len())) {
            *probe = self.probe_at(area.start);
        }
        let (cells, seen) = (&self.store.phases[0].cells, area.moved(probe.corner.map(|at| -at)));
        let (mut found, mut is_marked) = (cells[NOWHERE as usize], false);
        for (at, tile) in probe.tiles.into_iter().enumerate() {
            let corner = [at % 2, at / 2].map(|half| (half * SIDE) as i64);
            let (cells, mask) = (&cells[tile as usize], seen.mask(corner));
            (0..4).for_each(|at| found[at] |= cells[at] & mask[at]);
            let is_touched = (seen.end[0] > corner[0]) & (seen.end[1] > corner[1]);
            is_marked |= is_touched & self.store.arrivals.is_marked(tile as usize);
        }
        match (is_empty(&found), is_marked) {
            (false, _) => Contents::Cells,
            (true, true) => Contents::MarkedTile,
            (true, false) => Contents::Nothing,
        }
    }

    /// A cell of the first plane in `area`, whose sides are at most 32, if there is any.
    pub fn any_cell(&self, area: &Area) -> Option<[i64; 2]> {
        let ([x, y], [width, height]) = (area.start, area.sides());
        let rows = self.window(x, y, 0).map(|row| row & u32::MAX >> (32 - width));
        let (y, row) = (y..).zip(&rows[..height]).find(|&(_, &row)| row != 0)?;
        Some([x + i64::from(row.trailing_zeros()), y])
    }

    #[inline(never)]
    fn probe_at(&self, [x, y]: [i64; 2]) -> Probe {
        let (x, y) = place_of(x, y);
        Probe {
            corner: corner((x, y)),
            tiles: [0, 1, 2, 3].map(|at| {
                self.store.find((x + at % 2, y + at / 2)).map_or(NOWHERE, |tile| tile as u32)
            }),
            seen_at: (self.tidyings(), self.store.len()),
        }
    }
}
