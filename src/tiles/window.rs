//! Reads the cells between steps. Coordinates count from the anchor.

use super::measure::Measure;
use super::rows::Rows;
use super::set::TileSet;
use super::step::Tiles;
use super::tile::{self, Place, SIDE, corner, overlaps, words};
use crate::geometry::{Area, Rect};
use crate::kernel::folded::word_of;

/// A tile that has cells.
#[derive(Clone, Copy)]
pub struct Patch<'a> {
    /// Its first column.
    pub x: i64,
    /// Its first row.
    pub y: i64,
    set: &'a TileSet,
    tile: usize,
}

impl Patch<'_> {
    /// One plane of its cells. Bit x of a row is column x.
    #[inline(always)]
    pub fn rows(&self, plane: usize) -> [u32; SIDE] {
        let cells = self.set.cells(self.tile, plane);
        std::array::from_fn(|y| words(&cells)[word_of(y)])
    }

    /// The same with their place.
    #[inline(always)]
    pub fn placed_rows(&self, plane: usize) -> Rows {
        Rows::unfolded(self.x, self.y, plane, &self.set.cells(self.tile, plane))
    }

    /// The number of its cells.
    #[inline(always)]
    pub fn population(&self) -> u32 {
        tile::population(&self.set.occupied(self.tile))
    }
}

impl Tiles {
    /// The tiles that have cells, in an order that depends only on what was done since
    /// [`Tiles::clear`].
    #[inline(always)]
    pub fn patches(&self) -> impl Iterator<Item = Patch<'_>> {
        self.patches_of(1..self.set.len())
    }

    /// Those of them that the last step changed, or that borrow a change, at a cost that follows their number.
    #[inline(always)]
    pub fn active_patches(&self) -> impl Iterator<Item = Patch<'_>> {
        self.patches_of(self.set.due().list().iter().map(|&tile| tile as usize))
    }

    /// `filter_map` is not inlined, and so would lose the caller's vector instructions.
    #[inline(always)]
    fn patches_of(
        &self,
        mut tiles: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = Patch<'_>> {
        std::iter::from_fn(
            #[inline(always)]
            move || loop {
                if let Some(patch) = self.patch_of(tiles.next()?) {
                    return Some(patch);
                }
            },
        )
    }

    /// The tile at `place`, if it has cells.
    pub fn patch(&self, place: Place) -> Option<Patch<'_>> {
        self.patch_of(self.set.find(place)?)
    }

    #[inline(always)]
    fn patch_of(&self, tile: usize) -> Option<Patch<'_>> {
        let set = &self.set;
        let [x, y] = corner(self.set.places[tile]);
        let patch = Patch { x, y, set, tile };
        (!tile::is_empty(&set.occupied(tile))).then_some(patch)
    }

    /// Whether [`Tiles::arrivals`] could find any.
    #[inline(always)]
    pub fn may_have_arrivals(&self) -> bool {
        !self.set.arrivals.is_settled(self.set.len())
    }

    /// Fills `places` with the tiles that have cells and are not marked.
    pub fn arrivals(&mut self, places: &mut Vec<Place>) {
        let mut arrivals = std::mem::take(&mut self.set.arrivals);
        let tiles = arrivals.list(self.set.len(), |tile| self.patch_of(tile).is_some());
        places.clear();
        places.extend(tiles.iter().map(|&tile| self.set.places[tile as usize]));
        self.set.arrivals = arrivals;
    }

    /// Marks the tile at `place`, if there is one, until the next tidying.
    pub fn mark(&mut self, place: Place) {
        if let Some(tile) = self.set.find(place) {
            self.set.arrivals.mark(tile, self.set.len());
        }
    }

    /// Whether there is a marked tile at `place`.
    pub fn is_marked(&self, place: Place) -> bool {
        self.set.find(place).is_some_and(|tile| self.set.arrivals.is_marked(tile))
    }

    /// One plane of the 32x32 cells from (`x`, `y`).
    pub fn window(&self, x: i64, y: i64, plane: usize) -> [u32; 32] {
        let mut window = [0; 32];
        for down in overlaps(y, 32) {
            for across in overlaps(x, 32) {
                let Some(tile) = self.set.find((across.place, down.place)) else { continue };
                let cells = self.set.cells(tile, plane);
                for (y, row) in (down.in_tile..).zip(&mut window[down.in_whole..][..down.len]) {
                    *row |= words(&cells)[word_of(y)] >> across.in_tile << across.in_whole;
                }
            }
        }
        window
    }

    /// The number of cells.
    pub fn count(&self) -> u64 {
        let mut count = 0;
        self.measure(|_, measure| count += u64::from(measure.population));
        count
    }

    /// The smallest rectangle around the cells, if there are any.
    pub fn bounds(&self) -> Option<Rect> {
        let mut all: Option<Area> = None;
        self.measure(|tile, measure| {
            if measure.population > 0 {
                let (start, end) = (measure.start.map(i64::from), measure.end.map(i64::from));
                let cells = Area { start, end }.moved(corner(self.set.places[tile]));
                all = Some(all.map_or(cells, |all| all.enclosing(cells)));
            }
        });
        all.map(|area| area.placed_at(&self.anchor))
    }

    /// A hash of the cells that are changing. It repeats when they do, and costs far less than a step.
    pub fn fingerprint(&self) -> u64 {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let mix = |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(ODD);
        let active = self.set.due().list().iter().map(|&tile| tile as usize);
        active.fold(0, |sum: u64, tile| {
            let (x, y) = self.set.places[tile];
            let words = |plane| bytemuck::cast::<_, [u64; 16]>(self.set.cells(tile, plane));
            let words = (0..self.kernel.planes()).flat_map(words);
            sum.wrapping_add(words.fold(mix(mix(ODD, x as u64), y as u64), mix))
        })
    }

    fn measure(&self, visit: impl FnMut(usize, Measure)) {
        self.kernel.widened(
            #[inline(always)]
            || self.set.measures.visit(self.set.len(), |tile| self.set.occupied(tile), visit),
        );
    }
}
