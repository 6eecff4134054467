//! Steps the tiles.

use std::sync::{Mutex, PoisonError};

use super::edges::Edges;
use super::set::{CopyRim, TileSet};
use super::sweep::{Part, Sweep, SweepScratch};
use super::tile::{Cells, Changes, STEP};
use crate::geometry::Point;
use crate::host::threads::Pool;
use crate::kernel::Kernel;

/// The due tiles that a thread takes at a time, and the fewest that are worth one.
const STRETCH: usize = 64;
/// So few tiles are not worth tidying.
const FEW: usize = 128;

/// Cells on the plane or within [`Edges`], and their rule.
pub struct Tiles {
    pub(super) kernel: Kernel,
    /// Where their cell (0, 0) lies on the plane.
    pub(super) anchor: Point,
    pub(super) set: TileSet,
    unseen: Mutex<Vec<(usize, Changes)>>,
    /// The generations and parity of the step that the tiles which are not due would repeat.
    last_step: Option<(usize, bool)>,
    /// The number of tiles at which those that have emptied are dropped.
    tidy_at: usize,
    tidyings: u64,
    scratch: SweepScratch,
}

impl Tiles {
    /// No cells.
    pub fn new(kernel: Kernel) -> Self {
        Self::at(kernel, Point::default())
    }

    /// The same, with coordinates that count from `anchor`.
    pub fn at(kernel: Kernel, anchor: Point) -> Self {
        Self {
            set: TileSet::new(kernel.planes()),
            kernel,
            anchor,
            unseen: Mutex::default(),
            last_step: Some((STEP, false)),
            tidy_at: FEW,
            tidyings: 0,
            scratch: SweepScratch::default(),
        }
    }

    /// Removes all cells and any edges, and keeps the memory.
    pub fn clear(&mut self) {
        self.clear_within(None);
    }

    /// The same, but cells will keep within `edges`.
    pub fn clear_within(&mut self, edges: Option<Edges>) {
        self.set.edges = edges;
        self.set.clear();
        self.last_step = Some((STEP, false));
        self.tidy_at = FEW;
    }

    /// Its rule.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    /// The memory for `tiles` tiles of `planes` planes.
    pub fn bytes_for(tiles: usize, planes: usize) -> u64 {
        tiles as u64 * (2 * planes * size_of::<Cells>() + 80) as u64
    }

    /// The memory that it fills.
    pub fn bytes(&self) -> u64 {
        Self::bytes_for(self.set.len(), self.kernel.planes()) + self.set.rim_bytes() as u64
    }

    /// Flips the bits of `plane` where `rows`, which start at (`x`, `y`), have ones.
    pub fn flip(&mut self, x: i64, y: i64, plane: usize, rows: &[u32]) {
        self.set.flip([x, y], plane, rows);
    }

    /// Advances by `generations`, and returns the number of tiles swept, which is the same on every
    /// machine. What is left after the whole steps of [`STEP`] costs a step of every tile.
    pub fn step(
        &mut self,
        pool: &mut Pool<SweepScratch>,
        generations: usize,
        odd_start: bool,
    ) -> usize {
        self.advance(Some(pool), generations, odd_start)
    }

    /// The same without threads.
    pub fn step_alone(&mut self, generations: usize, odd_start: bool) -> usize {
        self.advance(None, generations, odd_start)
    }

    /// Advances two patterns from even generations by whole `steps`, and returns the number of tiles
    /// swept in each. A sweep of a few tiles must end before the next can be listed, and taking turns
    /// fills that wait with the other pattern's sweep.
    pub fn step_both([first, second]: [&mut Self; 2], steps: usize) -> [usize; 2] {
        if [&first, &second].iter().any(|tiles| tiles.longest_step() != STEP) {
            return [first, second].map(|tiles| tiles.step_alone(steps * STEP, false));
        }
        let mut swept = [0; 2];
        for step in 0..steps {
            first.prepare(STEP, false);
            swept[0] += first.sweep(None, 0, STEP / 2, false);
            if step > 0 {
                second.list_woken(1);
            }
            second.prepare(STEP, false);
            swept[1] += second.sweep(None, 0, STEP / 2, false);
            first.list_woken(0);
            swept[0] += first.sweep(None, 1, STEP / 2, false);
            second.list_woken(0);
            swept[1] += second.sweep(None, 1, STEP / 2, false);
            first.list_woken(1);
        }
        if steps > 0 {
            second.list_woken(1);
        }
        swept
    }

    /// Whether the last step was whole and changed nothing, so that the period divides [`STEP`].
    pub fn is_quiet(&self) -> bool {
        matches!(self.last_step, Some((STEP, _))) && self.set.due().list().is_empty()
    }

    /// Drops the tiles that have emptied, and all marks. The next step sweeps every tile.
    pub fn tidy(&mut self) {
        // The rim could outlive its source otherwise.
        self.copy_rim();
        self.set.tidy();
        self.set.wake_all();
        self.last_step = None;
        self.tidyings += 1;
        self.postpone_tidying();
    }

    /// How often it has been tidied, which a step does whenever the tiles have grown by half.
    pub fn tidyings(&self) -> u64 {
        self.tidyings
    }

    /// How many tiles it has ever made. A tidying makes them all again.
    #[inline(always)]
    pub fn tiles_made(&self) -> u64 {
        self.set.made
    }

    /// Takes note that few of the tiles are empty.
    pub fn postpone_tidying(&mut self) {
        self.tidy_at = self.set.len() / 2 * 3 + FEW;
    }

    fn advance(
        &mut self,
        mut pool: Option<&mut Pool<SweepScratch>>,
        mut left: usize,
        mut odd: bool,
    ) -> usize {
        let longest = self.longest_step();
        let mut swept = 0;
        while left > 0 {
            let generations = left.min(longest);
            self.prepare(generations, odd);
            let first = generations.min(STEP / 2);
            let mut busy = self.sweep(pool.as_deref_mut(), 0, first, odd);
            self.list_woken(0);
            busy += self.sweep(pool.as_deref_mut(), 1, generations - first, odd);
            self.list_woken(1);
            swept += busy;
            left -= generations;
            if busy == 0 {
                // Nothing was due, so nothing will be in any further whole step.
                left %= longest;
            }
            odd ^= generations % 2 == 1 && self.kernel.alternates();
        }
        swept
    }

    /// The most generations in a step.
    fn longest_step(&self) -> usize {
        self.set.edges.as_ref().map_or(STEP, |edges| edges.longest_step)
    }

    /// Gets ready for a step of `generations`.
    #[inline(always)]
    fn prepare(&mut self, generations: usize, odd: bool) {
        if self.set.len() > self.tidy_at {
            self.tidy();
        } else if self.set.edges.is_some() {
            self.copy_rim();
        }
        // A tile that is not due holds what the last kind of step gives, and no other.
        if self.last_step.replace((generations, odd)) != Some((generations, odd)) {
            self.set.wake_all();
        }
    }

    fn copy_rim(&mut self) {
        self.kernel.cpu().run(CopyRim(&mut self.set));
    }

    /// Sweeps the due tiles of `half`, and returns their number. [`Self::list_woken`] must follow.
    #[inline(always)]
    fn sweep(
        &mut self,
        pool: Option<&mut Pool<SweepScratch>>,
        half: usize,
        generations: usize,
        odd_start: bool,
    ) -> usize {
        let TileSet { halves: [even, odd], edges, places, .. } = &mut self.set;
        let (from, to) = if half == 0 { (even, odd) } else { (odd, even) };
        let count = from.due.list().len();
        let is_wide = count >= 2 * STRETCH;
        let pool = if is_wide { pool.filter(|pool| !pool.is_alone()) } else { None };
        if pool.is_some() {
            // Each thread finds its own tiles in the list by bisection.
            from.due.sort();
        }
        let code = self.kernel.code_for(count * generations);
        let cpu = self.kernel.cpu();
        let due = from.due.list();
        let sweep = &Sweep {
            code,
            half,
            generations,
            odd_start,
            sources: &from.cells,
            links: &from.links,
            flags: to.due.flags(),
            edges: edges.as_ref(),
            places,
            unseen: &self.unseen,
        };
        if let Some(pool) = pool {
            // The loop is over all tiles, of which only some are due.
            let targets = (&mut to.cells[..], code.planes);
            let stretch = STRETCH * places.len() / count;
            pool.each_mut(targets, stretch, stretch, |scratch, tiles, targets| {
                let before = |end: usize| due.partition_point(|&tile| (tile as usize) < end);
                let due = &due[before(tiles.start)..before(tiles.end)];
                cpu.run(Part { sweep, scratch, due, first: tiles.start, targets });
            });
        } else {
            cpu.run(Part {
                sweep,
                scratch: &mut self.scratch,
                due,
                first: 0,
                targets: &mut to.cells,
            });
        }
        count
    }

    /// Lists the tiles that the sweep of `half` has made due.
    #[inline(always)]
    fn list_woken(&mut self, half: usize) {
        let [even, odd] = &mut self.set.halves;
        let (from, to) = if half == 0 { (even, odd) } else { (odd, even) };
        to.due.collect(from.due.list(), &from.links);
        from.due.clear();
        if !self.unseen.get_mut().unwrap_or_else(PoisonError::into_inner).is_empty() {
            self.extend(half);
        }
        if half == 1 {
            self.set.note_changes();
        }
    }

    /// Makes the tiles that borrow what the sweep of `half` has just changed.
    #[inline(never)]
    fn extend(&mut self, half: usize) {
        let unseen = self.unseen.get_mut().unwrap_or_else(PoisonError::into_inner);
        // Threads report in any order.
        unseen.sort_unstable();
        for (tile, changes) in unseen.drain(..) {
            self.set.wake_borrowers(tile, half, changes);
        }
    }
}
