//! Holds the tiles: makes them where cells arrive, changes their cells, and drops the emptied.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};
use wide::u32x8;

use super::arrivals::Arrivals;
use super::due::Due;
use super::edges::Edges;
use super::measure::Measures;
use super::rim::RimCopy;
use super::tile::{self, CellList, Cells, Changes, Links, NOWHERE, Place, ROW, SIDE};
use super::tile::{changes, corner, directions, overlaps, seen, words_mut};
use crate::geometry::Area;
use crate::kernel::folded::{UP, word_of};
use crate::kernel::{Octet, Vector, Work};

/// All tiles in one half.
#[derive(Default)]
pub struct Half {
    /// The planes of each tile.
    pub cells: CellList,
    pub links: Vec<Links>,
    pub due: Due,
}

/// Arrays with an element for each tile, from [`NOWHERE`] on.
#[derive(Default)]
pub struct TileSet {
    planes: usize,
    pub edges: Option<Edges>,
    pub places: Vec<Place>,
    /// The tiles that have ever been made.
    pub made: u64,
    /// The tiles, by the hash of their places.
    by_place: HashTable<u32>,
    hasher: DefaultHashBuilder,
    pub halves: [Half; 2],
    pub arrivals: Arrivals,
    pub measures: Measures,
    copies: Vec<RimCopy>,
    /// Which of them each tile is the source of, once it has been due near an edge.
    copies_of: Vec<Option<Range<usize>>>,
}

impl TileSet {
    pub fn new(planes: usize) -> Self {
        let mut set = Self { planes, ..Self::default() };
        set.clear();
        set
    }

    /// Removes all tiles, and keeps the memory.
    pub fn clear(&mut self) {
        for half in &mut self.halves {
            half.cells.resize(0);
            half.links.clear();
            half.due.reset();
        }
        self.places.clear();
        self.by_place.clear();
        self.arrivals = Arrivals::default();
        self.measures.clear();
        self.copies.clear();
        self.copies_of.clear();
        self.push((0, 0));
    }

    /// The number of tiles.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// The tiles that the next step will sweep. They include those that the last one changed.
    #[inline(always)]
    pub fn due(&self) -> &Due {
        &self.halves[0].due
    }

    /// Makes every tile due.
    #[inline(never)]
    pub fn wake_all(&mut self) {
        for half in &mut self.halves {
            (1..half.links.len()).for_each(|tile| half.due.insert(tile));
        }
    }

    /// To be called after each step.
    #[inline(always)]
    pub fn note_changes(&mut self) {
        self.measures.forget(self.halves[0].due.list());
        self.arrivals.note(self.halves[0].due.list());
    }

    /// One plane of `tile` between steps, without what lies beyond the edges.
    #[inline(always)]
    pub fn cells(&self, tile: usize, plane: usize) -> Cells {
        let mut cells = self.halves[0].cells[tile * self.planes + plane];
        if let Some(edges) = &self.edges {
            let mask = edges.area.mask(corner(self.places[tile]));
            (0..4).for_each(|at| cells[at] &= mask[at]);
        }
        cells
    }

    /// The cells of `tile` that are in any plane.
    #[inline(always)]
    pub fn occupied(&self, tile: usize) -> Cells {
        let mut occupied = self.cells(tile, 0);
        for plane in 1..self.planes {
            let cells = self.cells(tile, plane);
            (0..4).for_each(|at| occupied[at] |= cells[at]);
        }
        occupied
    }

    /// The tile at `place`, if there is one.
    #[inline(always)]
    pub fn find(&self, place: Place) -> Option<usize> {
        let is_there = |&tile: &u32| self.places[tile as usize] == place;
        self.by_place.find(self.hasher.hash_one(place), is_there).map(|&tile| tile as usize)
    }

    /// Flips the bits of `plane` where `rows`, which start at (`x`, `y`), have ones.
    pub fn flip(&mut self, [x, y]: [i64; 2], plane: usize, rows: &[u32]) {
        for down in overlaps(y, rows.len()) {
            let rows = &rows[down.in_whole..][..down.len];
            let columns = rows.iter().fold(0, |columns, row| columns | row);
            for across in overlaps(x, 32) {
                let part = |row: u32| row >> across.in_whole << across.in_tile & ROW;
                if part(columns) == 0 {
                    continue;
                }
                let tile = self.tile_at((across.place, down.place));
                let words = words_mut(&mut self.halves[0].cells[tile * self.planes + plane]);
                let mut changed = [0; 8];
                for (y, &row) in (down.in_tile..).zip(rows) {
                    words[word_of(y)] ^= part(row);
                    changed[y / 4 % 8] |= part(row);
                }
                // It no longer holds what a sweep of its other half gives, either.
                self.halves.iter_mut().for_each(|half| half.due.insert(tile));
                self.wake_borrowers(tile, 1, changes::<_, UP>(u32x8::new(changed)));
                self.measures.forget(&[tile as u32]);
                self.arrivals.note(&[tile as u32]);
            }
        }
    }

    /// Brings the rim beyond joined edges up to date.
    #[inline(always)]
    fn copy_rim<V: Octet>(&mut self) {
        for at in 0..self.due().list().len() {
            let tile = self.due().list()[at] as usize;
            if !self.halves[0].links[tile].is_border {
                continue;
            }
            let known = self.copies_of.get(tile);
            for at in if let Some(Some(copies)) = known {
                copies.start..copies.end
            } else {
                self.plan_copies(tile)
            } {
                let copy = &self.copies[at];
                let cells = &mut self.halves[0].cells;
                let target = copy.target;
                let mut changes = 0;
                for plane in 0..self.planes {
                    let source = cells[tile * self.planes + plane];
                    changes |= copy.apply::<V>(source, &mut cells[target * self.planes + plane]);
                }
                if changes != 0 {
                    self.halves[0].due.insert(target);
                    self.wake_borrowers(target, 1, changes);
                }
            }
        }
    }

    /// Works out where the images of `tile` fall on the rim, and makes the tiles there.
    #[cold]
    #[inline(never)]
    fn plan_copies(&mut self, tile: usize) -> Range<usize> {
        let from = corner(self.places[tile]);
        let first = self.copies.len();
        for at in 0.. {
            let Some(Edges { area, images, .. }) = &self.edges else { break };
            let (area, Some(&(image, source))) = (*area, images.get(at)) else { break };
            let Some(source) = Area::square(from, SIDE).meet(&source) else { continue };
            let rim = image.of(&source);
            for down in overlaps(rim.start[1], rim.sides()[1]) {
                for across in overlaps(rim.start[0], rim.sides()[0]) {
                    let target = self.tile_at((across.place, down.place));
                    let to = corner((across.place, down.place));
                    let Some(part) = rim.meet(&Area::square(to, SIDE)) else { continue };
                    // Cells on an axis of symmetry are their own images.
                    let part = part.mask(to);
                    let inside = area.mask(to);
                    let mask = std::array::from_fn(|at| part[at] & !inside[at]);
                    self.copies.push(RimCopy::new(&image, from, target, to, mask));
                }
            }
        }
        self.copies_of.resize(self.len(), None);
        self.copies_of[tile].insert(first..self.copies.len()).clone()
    }

    /// The memory for the rim's copies.
    pub fn rim_bytes(&self) -> usize {
        size_of_val(&self.copies[..]) + size_of_val(&self.copies_of[..])
    }

    /// Makes due the neighbours that see `changes` which a sweep of `half` could have made in `tile`.
    #[inline(always)]
    pub fn wake_borrowers(&mut self, tile: usize, half: usize, changes: Changes) {
        let (x, y) = self.places[tile];
        for (which, (dx, dy)) in directions(half).into_iter().enumerate() {
            if changes & seen(half)[which] != 0 {
                let borrower = match self.halves[half].links[tile].tiles[which] {
                    NOWHERE => self.tile_at((x + dx, y + dy)),
                    borrower => borrower as usize,
                };
                self.halves[1 - half].due.insert(borrower);
            }
        }
    }

    /// Keeps only the tiles that have cells and those that borrow from them, and forgets half 1.
    /// They are put in reading order, so that each thread works on one band of the plane.
    pub fn tidy(&mut self) {
        let planes = self.planes;
        self.halves[1] = Half::default();
        let places = std::mem::take(&mut self.places);
        let cells = std::mem::take(&mut self.halves[0].cells);
        let old = |tile: u32| &cells[tile as usize * planes..][..planes];
        let occupied = |&tile: &u32| !old(tile).iter().all(tile::is_empty);
        let mut kept = Vec::from_iter((1..places.len() as u32).filter(occupied));
        kept.sort_unstable_by_key(|&tile| (places[tile as usize].1, places[tile as usize].0));
        self.clear();
        for tile in kept {
            let (x, y) = places[tile as usize];
            for (dx, dy) in directions(1).into_iter().rev() {
                self.tile_at((x + dx, y + dy));
            }
            let new = self.tile_at((x, y));
            self.halves[0].cells[new * planes..][..planes].copy_from_slice(old(tile));
        }
    }

    /// The tile at `place`, which is made if there is none.
    #[inline(never)]
    fn tile_at(&mut self, place: Place) -> usize {
        if let Some(tile) = self.find(place) {
            return tile;
        }
        let tile = self.len();
        self.push(place);
        let hash = |&tile: &u32| self.hasher.hash_one(self.places[tile as usize]);
        self.by_place.insert_unique(hash(&(tile as u32)), tile as u32, hash);
        for half in 0..2 {
            for (which, (dx, dy)) in directions(half).into_iter().enumerate() {
                if let Some(neighbour) = self.find((place.0 + dx, place.1 + dy)) {
                    self.halves[half].links[tile].set(half, which, neighbour as u32);
                    self.halves[1 - half].links[neighbour].set(1 - half, which, tile as u32);
                }
            }
        }
        tile
    }

    fn push(&mut self, place: Place) {
        let is_border = self.edges.as_ref().is_some_and(|edges| edges.are_near(corner(place)));
        for (index, half) in self.halves.iter_mut().enumerate() {
            half.cells.resize(half.cells.len() + self.planes);
            half.links.push(Links::none(index, is_border));
            half.due.reach(self.places.len());
        }
        self.places.push(place);
        self.made += 1;
    }
}

/// Brings the rim of a set up to date.
pub struct CopyRim<'a>(pub &'a mut TileSet);

impl Work for CopyRim<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        self.0.copy_rim::<V::Octet>();
    }
}
