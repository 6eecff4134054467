//! Quick questions about a small rectangle that moves slowly. Coordinates count from the anchor.

use bytemuck::cast;

use super::edges::ROWS_FROM;
use super::step::Tiles;
use super::tile::{NOWHERE, SIDE, corner, place_of};
use crate::geometry::Area;
use crate::kernel::folded::Folded;
use crate::kernel::{Octet, Vector};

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
    pub fn probe<V: Vector>(&self, probe: &mut Probe, area: &Area) -> Contents {
        let is_off = |axis: usize| (area.start[axis] - probe.corner[axis]) as u64 >= SIDE as u64;
        if is_off(0) | is_off(1) | (probe.seen_at != (self.tidyings(), self.set.len())) {
            *probe = self.probe_at(area.start);
        }
        let Area { start: [left, top], end: [right, bottom] } =
            area.moved([-probe.corner[0], -probe.corner[1]]);
        let columns = (1u64 << right) - (1 << left);
        let west = V::splat(columns as u32);
        let east = V::splat((columns >> SIDE) as u32);
        let rows_from = |y: i64| cast::<_, Folded<V>>(ROWS_FROM[y.clamp(0, 32) as usize]);
        let inside = rows_from(top);
        let below = [rows_from(bottom), rows_from(bottom - SIDE as i64)];
        let cells =
            |at: usize| cast::<_, Folded<V>>(self.set.halves[0].cells[probe.tiles[at] as usize]);
        let nw = cells(0);
        let ne = cells(1);
        let sw = cells(2);
        let se = cells(3);
        let mut found = V::zeroed();
        for at in 0..4 / V::OCTETS {
            found = found
                | ((nw[at] & west | ne[at] & east) & inside[at]).and_not(below[0][at])
                | (sw[at] & west | se[at] & east).and_not(below[1][at]);
        }
        let marked = |at: usize| self.set.arrivals.is_marked(probe.tiles[at] as usize);
        let is_wide = right > SIDE as i64;
        let is_tall = bottom > SIDE as i64;
        let is_marked =
            marked(0) || is_wide & marked(1) | is_tall & (marked(2) | is_wide & marked(3));
        match (found.merged().zero_lanes() == 0xff, is_marked) {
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
                self.set.find((x + at % 2, y + at / 2)).map_or(NOWHERE, |tile| tile as u32)
            }),
            seen_at: (self.tidyings(), self.set.len()),
        }
    }
}
