//! Quick questions about a rectangle of the plane. Coordinates count from the anchor.

use super::edges::Area;
use super::tile::{Place, corner, is_empty, place_of};
use super::tiles::Tiles;

impl Tiles {
    /// Whether there is any cell in `area`.
    pub fn has_cells_in(&self, area: &Area) -> bool {
        places(area).any(|place| {
            self.store.find(place).is_some_and(|tile| {
                let (cells, mask) = (self.store.occupied(tile), area.mask(corner(place)));
                !is_empty(&[0, 1, 2, 3].map(|at| cells[at] & mask[at]))
            })
        })
    }

    /// Whether all of `area` lies in marked tiles.
    pub fn is_marked(&self, area: &Area) -> bool {
        let is_marked = |tile| self.store.arrivals.is_marked(tile);
        places(area).all(|place| self.store.find(place).is_some_and(is_marked))
    }
}

/// The tiles that `area` touches.
#[inline(always)]
fn places(Area { start, end }: &Area) -> impl Iterator<Item = Place> {
    let ((left, top), (right, bottom)) =
        (place_of(start[0], start[1]), place_of(end[0] - 1, end[1] - 1));
    (top..bottom + 1).flat_map(move |y| (left..right + 1).map(move |x| (x, y)))
}
