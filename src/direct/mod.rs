//! Steps the plane directly, without a memo, for patterns in which little repeats.
//!
//! The cells lie in 48x48 tiles. With 16 more columns and rows from three neighbours, a tile fills
//! one 64x64 kernel block, whose middle 48x48 cells are right for 8 generations. That middle is 8
//! cells further on, so the tiling has two *phases*: phase 0 borrows from the east and south and
//! makes phase 1, which borrows from the west and north and makes phase 0 again.
//!
//! Each tile keeps both phases. The invariant: a tile that is not *due* already holds what stepping
//! it would give, and a tile that does not exist has nothing in its block. So whatever is still, or
//! has a period that divides 16, costs nothing.

mod convert;
mod measure;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashMap;

use crate::geometry::Point;
use crate::kernel::{Kernel, Scratch};
use crate::sys::threads::Pool;

/// The side of a tile.
const SIDE: usize = 48;
/// The cells borrowed from a neighbour.
const BORROWED: usize = 64 - SIDE;
/// The most generations in a step, and the offset of phase 1.
pub const STEP: usize = BORROWED / 2;
/// The cells of a tile's row.
const ROW: u64 = (1 << SIDE) - 1;
/// The tiles that are stepped together: enough for any vector, and few enough to stay in cache.
const GROUP: usize = 16;
/// The tile that stands for all that do not exist. It stays empty.
const NOWHERE: u32 = 0;

/// A tile's column and row.
type Place = (i64, i64);
/// One bit plane of one phase of a tile.
type Rows = [u64; SIDE];

/// The directions in which `phase` borrows: across, down or up, and diagonally. What it makes is
/// borrowed by the same three neighbours.
fn directions(phase: usize) -> [Place; 3] {
    let sign = if phase == 0 { 1 } else { -1 };
    [(sign, 0), (0, sign), (sign, sign)]
}

/// Working memory for one thread.
#[derive(Default)]
pub struct Worker {
    kernel: Scratch,
    blocks: Vec<[u64; 64]>,
}

/// See the module.
pub struct Tiles {
    kernel: Kernel,
    /// The top-left cell of the tile at (0, 0) in phase 0.
    anchor: Point,
    places: Vec<Place>,
    by_place: HashMap<Place, u32>,
    /// For each tile and phase, its neighbours in the order of [`directions`].
    neighbours: Vec<[[u32; 3]; 2]>,
    /// For each phase, the planes of each tile.
    rows: [Vec<Rows>; 2],
    /// For each phase, whether each tile must be stepped from it.
    due: [Vec<AtomicBool>; 2],
    /// For each phase, what is known of each tile's cells.
    summaries: [Vec<measure::Summary>; 2],
    /// For each phase, the generations and parity of the last step from it.
    last_step: [Option<(usize, bool)>; 2],
    phase: usize,
    /// The tiles in the last step.
    busy: usize,
    /// The number of tiles at which those that have emptied are dropped.
    tidy_at: usize,
}

impl Tiles {
    fn new(kernel: Kernel, anchor: Point) -> Self {
        let mut tiles = Self {
            kernel,
            anchor,
            places: Vec::new(),
            by_place: HashMap::new(),
            neighbours: Vec::new(),
            rows: Default::default(),
            due: Default::default(),
            summaries: Default::default(),
            last_step: [None; 2],
            phase: 0,
            busy: 0,
            tidy_at: 0,
        };
        tiles.push((0, 0));
        tiles
    }

    /// The memory for `tiles` tiles of `planes` planes.
    pub fn bytes_for(tiles: usize, planes: usize) -> u64 {
        tiles as u64 * (2 * planes * size_of::<Rows>() + 128) as u64
    }

    /// The memory that it fills.
    pub fn bytes(&self) -> u64 {
        Self::bytes_for(self.places.len(), self.kernel.planes())
    }

    /// Advances by `generations`, at most [`STEP`], and returns how many tiles that took.
    pub fn step(&mut self, pool: &mut Pool<Worker>, generations: usize, odd_start: bool) -> usize {
        if self.phase == 0 && self.places.len() > self.tidy_at {
            self.tidy();
        }
        let (phase, count) = (self.phase, self.places.len());
        if self.last_step[phase].replace((generations, odd_start)) != Some((generations, odd_start))
        {
            self.due[phase][1..].fill_with(|| AtomicBool::new(true));
            self.busy = count;
        }
        // Stretches are measured in tiles, of which only some are due.
        let sparseness = count.div_ceil(self.busy.max(1));
        let (busy, missing) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        let mut targets = std::mem::take(&mut self.rows[1 - phase]);
        let (stretch, planes) = (GROUP * sparseness, self.kernel.planes());
        // Shorter steps are less work for each tile, so they need more tiles to be worth sharing.
        let least = stretch * STEP / generations.max(1);
        pool.each_mut((&mut targets, planes), 2 * stretch, least, |worker, tiles, targets| {
            let (mut group, mut len, mut total) = ([0; GROUP], 0, 0);
            let mut run = |group: &[usize]| {
                let targets = (tiles.start, &mut *targets);
                self.kernel.widened(
                    #[inline(always)]
                    || self.step_group(worker, group, (generations, odd_start), targets, &missing),
                );
                total += group.len();
            };
            for (tile, due) in tiles.clone().zip(&self.due[phase][tiles.clone()]) {
                if due.load(Relaxed) {
                    due.store(false, Relaxed);
                    group[len] = tile;
                    len += 1;
                    if len == GROUP {
                        run(&group);
                        len = 0;
                    }
                }
            }
            run(&group[..len]);
            busy.fetch_add(total, Relaxed);
        });
        self.rows[1 - phase] = targets;
        for place in missing.into_inner().unwrap_or_else(PoisonError::into_inner) {
            let tile = self.tile_at(place);
            *self.due[1 - phase][tile].get_mut() = true;
        }
        (self.phase, self.busy) = (1 - phase, busy.into_inner());
        self.busy
    }

    /// Steps the tiles of `group` into `targets`, the other phase's rows from tile `first` on.
    #[inline(always)]
    fn step_group(
        &self,
        worker: &mut Worker,
        group: &[usize],
        (generations, odd_start): (usize, bool),
        (first, targets): (usize, &mut [Rows]),
        missing: &Mutex<Vec<Place>>,
    ) {
        let (phase, planes) = (self.phase, self.kernel.planes());
        worker.blocks.resize(GROUP * planes, [0; 64]);
        let blocks = &mut worker.blocks[..group.len() * planes];
        for (&tile, blocks) in group.iter().zip(blocks.chunks_exact_mut(planes)) {
            let [across, vertical, diagonal] =
                self.neighbours[tile][phase].map(|tile| tile as usize);
            for (plane, block) in blocks.iter_mut().enumerate() {
                let rows = |tile: usize| &self.rows[phase][tile * planes + plane];
                gather(phase, [rows(tile), rows(across), rows(vertical), rows(diagonal)], block);
            }
        }
        self.kernel.step_blocks(&mut worker.kernel, blocks, generations, odd_start);
        let due = &self.due[1 - phase];
        for (&tile, blocks) in group.iter().zip(blocks.chunks_exact(planes)) {
            let targets = &mut targets[(tile - first) * planes..][..planes];
            let (mut anywhere, mut in_lent_rows) = (0, 0);
            for (block, target) in blocks.iter().zip(targets) {
                let [top, middle, bottom] = keep_middle(block, target);
                anywhere |= top | middle | bottom;
                in_lent_rows |= if phase == 0 { bottom } else { top };
            }
            if anywhere == 0 {
                continue;
            }
            due[tile].store(true, Relaxed);
            self.summaries[1 - phase][tile].forget();
            let lent_columns =
                if phase == 0 { ROW & !(ROW >> BORROWED) } else { (1 << BORROWED) - 1 };
            let changes = [anywhere & lent_columns, in_lent_rows, in_lent_rows & lent_columns];
            for (which, neighbour) in self.neighbours[tile][phase].into_iter().enumerate() {
                if changes[which] != 0 && neighbour != NOWHERE {
                    due[neighbour as usize].store(true, Relaxed);
                } else if changes[which] != 0 {
                    let ((x, y), (dx, dy)) = (self.places[tile], directions(phase)[which]);
                    missing.lock().unwrap_or_else(PoisonError::into_inner).push((x + dx, y + dy));
                }
            }
        }
    }

    /// The tile at `place`, which is made if there is none.
    fn tile_at(&mut self, place: Place) -> usize {
        if let Some(&tile) = self.by_place.get(&place) {
            return tile as usize;
        }
        let tile = self.push(place);
        self.by_place.insert(place, tile as u32);
        for phase in 0..2 {
            for (which, (dx, dy)) in directions(phase).into_iter().enumerate() {
                if let Some(&neighbour) = self.by_place.get(&(place.0 + dx, place.1 + dy)) {
                    self.neighbours[tile][phase][which] = neighbour;
                    self.neighbours[neighbour as usize][1 - phase][which] = tile as u32;
                }
            }
        }
        tile
    }

    fn push(&mut self, place: Place) -> usize {
        self.places.push(place);
        self.neighbours.push([[NOWHERE; 3]; 2]);
        for phase in 0..2 {
            self.rows[phase].extend(std::iter::repeat_n([0; SIDE], self.kernel.planes()));
            self.due[phase].push(AtomicBool::new(false));
            self.summaries[phase].push(measure::Summary::default());
        }
        self.places.len() - 1
    }
}

/// Fills a block from a tile and its neighbours in the order of [`directions`].
#[inline(always)]
fn gather(phase: usize, [own, across, vertical, diagonal]: [&Rows; 4], block: &mut [u64; 64]) {
    #[inline(always)]
    fn join(west: &[u64], east: &[u64], skip: usize, block: &mut [u64]) {
        for ((row, west), east) in block.iter_mut().zip(west).zip(east) {
            *row = west >> skip | east << (SIDE - skip);
        }
    }
    if phase == 0 {
        join(own, across, 0, block);
        join(vertical, diagonal, 0, &mut block[SIDE..]);
    } else {
        const SKIP: usize = SIDE - BORROWED;
        join(&diagonal[SKIP..], &vertical[SKIP..], SKIP, block);
        join(across, own, SKIP, &mut block[BORROWED..]);
    }
}

/// Stores the middle of a block, and returns the columns that changed in each third of its rows.
#[inline(always)]
fn keep_middle(block: &[u64; 64], target: &mut Rows) -> [u64; 3] {
    let mut changed = [0; 3];
    for (third, changed) in changed.iter_mut().enumerate() {
        for y in third * BORROWED..(third + 1) * BORROWED {
            let row = block[STEP + y] >> STEP & ROW;
            *changed |= row ^ std::mem::replace(&mut target[y], row);
        }
    }
    changed
}

#[cfg(test)]
mod tests;
