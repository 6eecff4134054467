//! Quick questions about a rectangle of the plane. Coordinates count from the anchor.

use super::edges::Area;
use super::tile::{Place, corner, is_empty, place_of};
use super::tiles::Tiles;

impl Tiles {
    /// Whether the first plane has any cell in `area`.
    pub fn has_cells_in(&self, area: &Area) -> bool {
        self.kernel.widened(
            #[inline(always)]
            || {
                self.any_tile(
                    area,
                    #[inline(always)]
                    |place, tile| {
                        let Some(tile) = tile else { return false };
                        let ([a, b, c, d], mask) =
                            (self.store.cells(tile, 0), area.mask(corner(place)));
                        !is_empty(&[a & mask[0], b & mask[1], c & mask[2], d & mask[3]])
                    },
                )
            },
        )
    }

    /// Whether all of `area` lies in marked tiles.
    pub fn is_marked(&self, area: &Area) -> bool {
        !self.any_tile(area, |_, tile| tile.is_none_or(|tile| !self.store.arrivals.is_marked(tile)))
    }

    /// Whether `test` holds for a place that `area` touches, and the tile there if there is one.
    #[inline(always)]
    fn any_tile(
        &self,
        Area { start, end }: &Area,
        test: impl Fn(Place, Option<usize>) -> bool,
    ) -> bool {
        let ((left, top), (right, bottom)) =
            (place_of(start[0], start[1]), place_of(end[0] - 1, end[1] - 1));
        for y in top..bottom + 1 {
            for x in left..right + 1 {
                if test((x, y), self.store.find((x, y))) {
                    return true;
                }
            }
        }
        false
    }
}
