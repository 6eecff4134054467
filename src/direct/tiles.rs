//! The set of tiles: making them where cells arrive, stepping them, and dropping the emptied.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use hashbrown::HashMap;
use num_bigint::BigUint;
use wide::u8x16;

use super::measure::{Extent, Extents};
use super::sweep::{DUE, Part, Sweep, Worker};
use super::tile::{self, Cells, Changes, GROUP, Links, NOWHERE, Place, STEP, directions, seen};
use crate::geometry::{Point, Rect};
use crate::kernel::Kernel;
use crate::sys::threads::Pool;

/// The fewest due tiles that are worth a thread.
const TILES_PER_THREAD: usize = 64;
/// The due tiles that a thread takes at a time.
const STRETCH: usize = 64;

/// All tiles in one phase. `cells` and `flags` are padded to whole groups.
#[derive(Default)]
pub(super) struct Phase {
    /// The planes of each tile.
    pub cells: Vec<Cells>,
    pub links: Vec<Links>,
    /// Whether each tile is [`DUE`].
    pub flags: Vec<AtomicU8>,
}

/// Cells on the plane, and their rule.
pub struct Tiles {
    pub(super) kernel: Kernel,
    /// Where the top-left cell of the tile at (0, 0) lies.
    pub(super) anchor: Point,
    pub(super) places: Vec<Place>,
    pub(super) by_place: HashMap<Place, u32>,
    pub(super) phases: [Phase; 2],
    pub(super) extents: Extents,
    /// A bit for each tile of the sweep in progress.
    due: Vec<u64>,
    unseen: Mutex<Vec<(usize, Changes)>>,
    /// The generations and parity of the step that the tiles which are not due would repeat.
    last_step: Option<(usize, bool)>,
    /// The number of tiles at which those that have emptied are dropped.
    tidy_at: usize,
    worker: Worker,
}

impl Tiles {
    /// No cells.
    pub fn new(kernel: Kernel) -> Self {
        let mut tiles = Self {
            kernel,
            anchor: Point::default(),
            places: Vec::new(),
            by_place: HashMap::new(),
            phases: Default::default(),
            extents: Extents::default(),
            due: Vec::new(),
            unseen: Mutex::default(),
            last_step: None,
            tidy_at: 0,
            worker: Worker::default(),
        };
        tiles.clear();
        tiles
    }

    /// Removes all cells, and keeps the memory.
    pub fn clear(&mut self) {
        for phase in &mut self.phases {
            phase.cells.truncate(GROUP * self.kernel.planes());
            phase
                .cells
                .iter_mut()
                .take(self.places.len() * self.kernel.planes())
                .for_each(|cells| *cells = Cells::default());
            phase.links.clear();
            phase.flags.clear();
        }
        self.places.clear();
        self.by_place.clear();
        self.extents.clear();
        self.push((0, 0));
        self.last_step = Some((STEP, false));
        self.postpone_tidying();
    }

    /// The memory for `tiles` tiles of `planes` planes.
    pub fn bytes_for(tiles: usize, planes: usize) -> u64 {
        tiles as u64 * (2 * planes * size_of::<Cells>() + 112) as u64
    }

    /// The memory that it fills.
    pub fn bytes(&self) -> u64 {
        Self::bytes_for(self.places.len(), self.kernel.planes())
    }

    /// Advances by `generations`, and returns the number of tiles swept, which is the same on every
    /// machine. What is left after the whole steps of [`STEP`] costs a step of every tile.
    pub fn step(&mut self, pool: &mut Pool<Worker>, generations: usize, odd_start: bool) -> usize {
        self.advance(Some(pool), generations, odd_start)
    }

    /// The same without threads.
    pub fn step_alone(&mut self, generations: usize, odd_start: bool) -> usize {
        self.advance(None, generations, odd_start)
    }

    /// Whether the last step was whole and changed nothing, so that the period divides [`STEP`].
    pub fn is_quiet(&self) -> bool {
        let flags = &self.phases[0].flags[1..self.places.len()];
        matches!(self.last_step, Some((STEP, _))) && flags.iter().all(|due| due.load(Relaxed) == 0)
    }

    /// The number of cells.
    pub fn count(&self) -> u64 {
        let mut count = 0;
        self.measure(|_, extent| count += u64::from(extent.population));
        count
    }

    /// The same as a large number.
    pub fn population(&self) -> BigUint {
        self.count().into()
    }

    /// The smallest rectangle around the cells, if there are any.
    pub fn bounds(&self) -> Option<Rect> {
        let (mut start, mut end) = ([i64::MAX; 2], [i64::MIN; 2]);
        self.measure(|tile, extent| {
            let (x, y) = self.places[tile];
            for (axis, at) in [x, y].into_iter().enumerate().filter(|_| extent.population > 0) {
                let corner = at * tile::SIDE as i64;
                start[axis] = start[axis].min(corner + i64::from(extent.start[axis]));
                end[axis] = end[axis].max(corner + i64::from(extent.end[axis]));
            }
        });
        let (x, y) = (&self.anchor.x + start[0], &self.anchor.y + start[1]);
        (start[0] < end[0]).then(|| Rect::new(x, y, end[0] - start[0], end[1] - start[1]))
    }

    fn measure(&self, visit: impl FnMut(usize, Extent)) {
        let cells = &self.phases[0].cells[..self.places.len() * self.kernel.planes()];
        self.extents.visit(&self.kernel, cells, visit);
    }

    /// The planes of `tile` between steps.
    #[inline(always)]
    pub(super) fn planes_of(&self, tile: usize) -> &[Cells] {
        &self.phases[0].cells[tile * self.kernel.planes()..][..self.kernel.planes()]
    }

    fn advance(
        &mut self,
        mut pool: Option<&mut Pool<Worker>>,
        mut left: usize,
        odd: bool,
    ) -> usize {
        let mut swept = 0;
        while left > 0 {
            if self.places.len() > self.tidy_at {
                self.tidy();
            }
            let generations = left.min(STEP);
            if self.last_step.replace((generations, odd)) != Some((generations, odd)) {
                for phase in &mut self.phases {
                    phase.flags[..self.places.len()].fill_with(|| AtomicU8::new(DUE));
                }
            }
            let first = generations.min(STEP / 2);
            let busy = self.sweep(pool.as_deref_mut(), 0, first, odd)
                + self.sweep(pool.as_deref_mut(), 1, generations - first, odd);
            swept += busy;
            left = if busy == 0 { (left - generations) % STEP } else { left - generations };
        }
        swept
    }

    /// Sweeps the due tiles of `phase`, and returns their number.
    #[inline(always)]
    fn sweep(
        &mut self,
        pool: Option<&mut Pool<Worker>>,
        phase: usize,
        generations: usize,
        odd_start: bool,
    ) -> usize {
        let [even, odd] = &mut self.phases;
        let (from, to) = if phase == 0 { (even, odd) } else { (odd, even) };
        let count = take_flags(&mut from.flags, &mut self.due);
        if phase == 1 {
            self.extents.forget(&self.due);
        }
        let (code, cpu) = (self.kernel.code(), self.kernel.cpu());
        let sweep = &Sweep {
            code,
            phase,
            generations,
            odd_start,
            due: &self.due,
            sources: &from.cells,
            links: &from.links,
            flags: &to.flags,
            unseen: &self.unseen,
        };
        match pool {
            Some(pool) if count > 0 => {
                // The loop is over groups, of whose tiles only some are due.
                let groups = |tiles: usize| (tiles * self.due.len()).div_ceil(count);
                let (targets, stretch) =
                    ((&mut to.cells[..], GROUP * code.planes), groups(STRETCH));
                pool.each_mut(
                    targets,
                    stretch,
                    groups(TILES_PER_THREAD),
                    |worker, groups, targets| {
                        cpu.run(Part { sweep, worker, first: groups.start, targets });
                    },
                );
            }
            _ => {
                cpu.run(Part { sweep, worker: &mut self.worker, first: 0, targets: &mut to.cells })
            }
        }
        if !self.unseen.get_mut().unwrap_or_else(PoisonError::into_inner).is_empty() {
            self.extend(phase);
        }
        count
    }

    /// Makes the tiles that borrow what the sweep of `phase` has just changed.
    fn extend(&mut self, phase: usize) {
        let mut list = std::mem::take(&mut self.unseen);
        let unseen = list.get_mut().unwrap_or_else(PoisonError::into_inner);
        // Threads report in any order.
        unseen.sort_unstable();
        for (tile, changes) in unseen.drain(..) {
            self.wake_borrowers(tile, phase, changes);
        }
        self.unseen = list;
    }

    /// Makes due the neighbours that see `changes` which a sweep of `phase` could have made in `tile`.
    pub(super) fn wake_borrowers(&mut self, tile: usize, phase: usize, changes: Changes) {
        let (x, y) = self.places[tile];
        for (which, (dx, dy)) in directions(phase).into_iter().enumerate() {
            if changes & seen(phase)[which] != 0 {
                let borrower = match self.phases[phase].links[tile].tiles[which] {
                    NOWHERE => self.tile_at((x + dx, y + dy)),
                    borrower => borrower as usize,
                };
                *self.phases[1 - phase].flags[borrower].get_mut() = DUE;
            }
        }
    }

    /// The tile at `place`, which is made if there is none.
    pub(super) fn tile_at(&mut self, place: Place) -> usize {
        let new = self.places.len() as u32;
        let tile = *self.by_place.entry(place).or_insert(new);
        if tile == new {
            self.push(place);
            for phase in 0..2 {
                for (which, (dx, dy)) in directions(phase).into_iter().enumerate() {
                    if let Some(&neighbour) = self.by_place.get(&(place.0 + dx, place.1 + dy)) {
                        self.link(tile, phase, which, neighbour);
                        self.link(neighbour, 1 - phase, which, tile);
                    }
                }
            }
        }
        tile as usize
    }

    fn link(&mut self, tile: u32, phase: usize, which: usize, neighbour: u32) {
        let links = &mut self.phases[phase].links[tile as usize];
        links.tiles[which] = neighbour;
        *links = Links::to(links.tiles, phase);
    }

    fn push(&mut self, place: Place) {
        let tile = self.places.len();
        self.places.push(place);
        for (index, phase) in self.phases.iter_mut().enumerate() {
            phase.links.push(Links::none(index));
            if tile % GROUP == 0 {
                phase.cells.resize((tile + GROUP) * self.kernel.planes(), Cells::default());
                phase.flags.resize_with(tile + GROUP, AtomicU8::default);
            }
        }
        self.due.resize(tile / GROUP + 1, 0);
        self.extents.push();
    }

    /// Keeps only the tiles that have cells and those that borrow from them. They are put in
    /// reading order, so that each thread works on one band of the plane.
    fn tidy(&mut self) {
        let planes = self.kernel.planes();
        self.phases[1] = Phase::default();
        let (places, cells) =
            (std::mem::take(&mut self.places), std::mem::take(&mut self.phases[0].cells));
        let old = |tile: u32| &cells[tile as usize * planes..][..planes];
        let mut kept =
            Vec::from_iter((1..places.len() as u32).filter(|&tile| !tile::is_empty(old(tile))));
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
        self.last_step = None;
        self.postpone_tidying();
    }

    /// Takes note that few of the tiles are empty.
    pub(super) fn postpone_tidying(&mut self) {
        self.tidy_at = self.places.len() / 2 * 3 + 2 * GROUP;
    }
}

/// Moves `flags` to the bits of `words`, and counts them.
#[inline(always)]
fn take_flags(flags: &mut [AtomicU8], words: &mut [u64]) -> usize {
    let mut count = 0;
    let mut real = !(1 << NOWHERE);
    for (word, flags) in words.iter_mut().zip(flags.as_chunks_mut::<GROUP>().0) {
        *word = 0;
        for (at, flags) in flags.as_chunks_mut::<16>().0.iter_mut().enumerate() {
            let bytes = std::array::from_fn(|at| std::mem::take(flags[at].get_mut()));
            *word |= u64::from(u8x16::new(bytes).to_bitmask()) << (16 * at);
        }
        *word &= std::mem::replace(&mut real, u64::MAX);
        count += word.count_ones() as usize;
    }
    count
}
