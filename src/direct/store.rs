//! Holds the tiles: makes them where cells arrive, changes their cells, and drops the emptied.

use hashbrown::HashMap;

use super::arrivals::Arrivals;
use super::due::Due;
use super::edges::{Area, Edges, Image};
use super::measure::Extents;
use super::tile::{self, Cells, Changes, Links, NOWHERE, Place, ROW, SIDE, STEP};
use super::tile::{corner, directions, overlaps, seen, words, words_mut};
use crate::kernel::folded::word_of;

/// All tiles in one phase.
#[derive(Default)]
pub struct Phase {
    /// The planes of each tile.
    pub cells: Vec<Cells>,
    pub links: Vec<Links>,
    pub due: Due,
}

/// Arrays with an element for each tile, from [`NOWHERE`] on.
#[derive(Default)]
pub struct Store {
    planes: usize,
    pub edges: Option<Edges>,
    pub places: Vec<Place>,
    by_place: HashMap<Place, u32>,
    pub phases: [Phase; 2],
    pub arrivals: Arrivals,
    pub extents: Extents,
}

impl Store {
    pub fn new(planes: usize) -> Self {
        let mut store = Self { planes, ..Self::default() };
        store.clear();
        store
    }

    /// Removes all tiles, and keeps the memory.
    pub fn clear(&mut self) {
        for phase in &mut self.phases {
            phase.cells.clear();
            phase.links.clear();
            phase.due.reset();
        }
        self.places.clear();
        self.by_place.clear();
        self.arrivals = Arrivals::default();
        self.extents.clear();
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
        &self.phases[0].due
    }

    /// Makes every tile due.
    #[inline(never)]
    pub fn wake_all(&mut self) {
        for phase in &mut self.phases {
            (1..phase.links.len()).for_each(|tile| phase.due.insert(tile));
        }
    }

    /// To be called after each step.
    #[inline(always)]
    pub fn note_changes(&mut self) {
        self.extents.forget(self.phases[0].due.list());
        self.arrivals.note(self.phases[0].due.list());
    }

    /// One plane of `tile` between steps, without what lies beyond the edges.
    #[inline(always)]
    pub fn cells(&self, tile: usize, plane: usize) -> Cells {
        let mut cells = self.phases[0].cells[tile * self.planes + plane];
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
        self.by_place.get(&place).map(|&tile| tile as usize)
    }

    /// Clears the columns `cleared` in as many rows from (`x`, `y`) as there are `rows`, and then
    /// flips the cells where those have ones.
    #[inline(always)]
    pub fn write(&mut self, [x, y]: [i64; 2], plane: usize, cleared: u32, rows: &[u32]) {
        for down in overlaps(y, rows.len()) {
            let rows = &rows[down.in_whole..][..down.len];
            let columns = rows.iter().fold(0, |columns, row| columns | row);
            for across in overlaps(x, 32 - (columns | cleared).leading_zeros() as usize) {
                let part = |row: u32| row >> across.in_whole << across.in_tile & ROW;
                let place = (across.place, down.place);
                let tile = match self.find(place) {
                    Some(tile) => tile,
                    None if part(columns) == 0 => continue,
                    None => self.tile_at(place),
                };
                let words = words_mut(&mut self.phases[0].cells[tile * self.planes + plane]);
                let (mut anywhere, mut in_lent_rows) = (0, 0);
                for (y, &row) in (down.in_tile..).zip(rows) {
                    let flipped = words[word_of(y)] & part(cleared) ^ part(row);
                    words[word_of(y)] ^= flipped;
                    anywhere |= flipped;
                    in_lent_rows |= if y < STEP { flipped } else { 0 };
                }
                if anywhere != 0 {
                    // It no longer holds what a sweep of its other phase gives, either.
                    self.phases.iter_mut().for_each(|phase| phase.due.insert(tile));
                    self.extents.forget(&[tile as u32]);
                    self.arrivals.note(&[tile as u32]);
                    let lent = |columns: u32| Changes::from(columns % (1 << STEP) != 0);
                    let changes = Changes::from(in_lent_rows != 0)
                        | lent(in_lent_rows) << 8
                        | lent(anywhere) << 9;
                    self.wake_borrowers(tile, 1, changes);
                }
            }
        }
    }

    /// Brings the rim beyond joined edges up to date.
    #[inline(always)]
    pub fn copy_rim(&mut self) {
        let Some(edges) = &mut self.edges else { return };
        let images = std::mem::take(&mut edges.images);
        for at in 0..self.due().list().len() {
            let tile = self.due().list()[at] as usize;
            if self.phases[0].links[tile].is_border {
                for (image, source) in &images {
                    self.copy(tile, image, source);
                }
            }
        }
        if let Some(edges) = &mut self.edges {
            edges.images = images;
        }
    }

    /// Writes the `image` of those cells of `tile` that lie in `source`.
    #[inline(always)]
    pub fn copy(&mut self, tile: usize, image: &Image, source: &Area) {
        let corner = corner(self.places[tile]);
        let Some(source) = Area::square(corner, SIDE).meet(source) else { return };
        let ([width, height], target) = (source.sides(), image.of(&source));
        let [left, top] = [0, 1].map(|axis| (source.start[axis] - corner[axis]) as usize);
        for plane in 0..self.planes {
            let (words, mut rows) =
                (words(&self.phases[0].cells[tile * self.planes + plane]), [0; SIDE]);
            for (y, row) in (top..).zip(&mut rows[..height]) {
                *row = words[word_of(y)] >> left & !(u32::MAX << width);
            }
            image.turn(&mut rows, [width, height]);
            let [width, height] = target.sides();
            self.write(target.start, plane, !(u32::MAX << width), &rows[..height]);
        }
    }

    /// Makes due the neighbours that see `changes` which a sweep of `phase` could have made in `tile`.
    #[inline(always)]
    pub fn wake_borrowers(&mut self, tile: usize, phase: usize, changes: Changes) {
        let (x, y) = self.places[tile];
        for (which, (dx, dy)) in directions(phase).into_iter().enumerate() {
            if changes & seen(phase)[which] != 0 {
                let borrower = match self.phases[phase].links[tile].tiles[which] {
                    NOWHERE => self.tile_at((x + dx, y + dy)),
                    borrower => borrower as usize,
                };
                self.phases[1 - phase].due.insert(borrower);
            }
        }
    }

    /// Keeps only the tiles that have cells and those that borrow from them, and forgets phase 1.
    /// They are put in reading order, so that each thread works on one band of the plane.
    pub fn tidy(&mut self) {
        let planes = self.planes;
        self.phases[1] = Phase::default();
        let places = std::mem::take(&mut self.places);
        let cells = std::mem::take(&mut self.phases[0].cells);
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
            self.phases[0].cells[new * planes..][..planes].copy_from_slice(old(tile));
        }
    }

    /// The tile at `place`, which is made if there is none.
    #[inline(never)]
    fn tile_at(&mut self, place: Place) -> usize {
        let new = self.len() as u32;
        let tile = *self.by_place.entry(place).or_insert(new);
        if tile == new {
            self.push(place);
            for phase in 0..2 {
                for (which, (dx, dy)) in directions(phase).into_iter().enumerate() {
                    if let Some(&neighbour) = self.by_place.get(&(place.0 + dx, place.1 + dy)) {
                        self.phases[phase].links[tile as usize].set(phase, which, neighbour);
                        self.phases[1 - phase].links[neighbour as usize].set(
                            1 - phase,
                            which,
                            tile,
                        );
                    }
                }
            }
        }
        tile as usize
    }

    fn push(&mut self, place: Place) {
        let is_border = self.edges.as_ref().is_some_and(|edges| edges.are_near(corner(place)));
        for (index, phase) in self.phases.iter_mut().enumerate() {
            phase.cells.resize(phase.cells.len() + self.planes, Cells::default());
            phase.links.push(Links::none(index, is_border));
            phase.due.reach(self.places.len());
        }
        self.places.push(place);
    }
}
