//! The inner loop: sweeps the due tiles of one phase into the other.
//!
//! ```text
//! for each tile that is due:
//!     block = its cells, and the rim that it borrows from three neighbours
//!     advance the block by two generations
//!     store its middle as the tile's other phase
//!     if that changed anything, the tile is due; so is each neighbour that borrows a change
//! ```
//!
//! Whether a tile changes is as good as random, so nothing here branches on it.

use std::hint::select_unpredictable;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use bytemuck::cast;

use super::tile::{Cells, Changes, GROUP, Links, ROW, SIDE, STEP, seen};
use crate::kernel::folded::{self, DOWN, Folded, UP};
use crate::kernel::{Code, Octet, Scratch, Vector, Work};

/// The flag of a tile that is due.
pub const DUE: u8 = u8::MAX;

/// Working memory for one thread.
#[derive(Default)]
pub struct Worker {
    kernel: Scratch,
    blocks: Vec<Cells>,
    /// The flag that is set in place of one that must not be.
    nobody: AtomicU8,
}

/// What all threads share during a sweep.
pub struct Sweep<'a> {
    pub code: &'a Code,
    pub phase: usize,
    /// At most 2.
    pub generations: usize,
    pub odd_start: bool,
    /// A bit for each tile to sweep.
    pub due: &'a [u64],
    pub sources: &'a [Cells],
    pub links: &'a [Links],
    /// For each tile, whether it is due in the next sweep.
    pub flags: &'a [AtomicU8],
    /// The tiles with changes for a neighbour that does not exist.
    pub unseen: &'a Mutex<Vec<(usize, Changes)>>,
}

/// One thread's part of a sweep: whole groups of tiles.
pub struct Part<'a> {
    pub sweep: &'a Sweep<'a>,
    pub worker: &'a mut Worker,
    /// The first group.
    pub first: usize,
    /// The other phase of the tiles in its groups.
    pub targets: &'a mut [Cells],
}

impl Work for Part<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let is_life = self.sweep.code.is_life() && self.sweep.generations == STEP / 2;
        match (self.sweep.phase, is_life) {
            (0, true) => self.sweep_life::<V::Octet, DOWN>(),
            (_, true) => self.sweep_life::<V::Octet, UP>(),
            (0, false) => self.sweep_any::<V::Octet, DOWN>(),
            (_, false) => self.sweep_any::<V::Octet, UP>(),
        }
    }
}

impl Part<'_> {
    /// Two generations of Life, in which a tile never leaves the registers.
    #[inline(always)]
    fn sweep_life<V: Octet, const SLIDE: bool>(self) {
        let Sweep { due, sources, links, flags, unseen, .. } = *self.sweep;
        // With equal lengths, one check of a tile's number serves for all three.
        let (sources, flags) = (&sources[..links.len()], &flags[..links.len()]);
        for (group, targets) in (self.first..).zip(self.targets.as_chunks_mut::<GROUP>().0) {
            let mut due = due[group];
            while due != 0 {
                let at = due.trailing_zeros() as usize;
                let tile = group * GROUP + at;
                let links = links[tile];
                let block = gather::<V, SLIDE>(sources, tile, links, 1);
                let block = folded::life::<V, SLIDE>(folded::life::<V, SLIDE>(block));
                let changed = store::<V, SLIDE>(block, &mut targets[at]);
                wake::<V, SLIDE>(changed, tile, links, flags, &self.worker.nobody, unseen);
                due &= due - 1;
            }
        }
    }

    /// Any rule and any number of generations, several tiles at a time.
    #[inline(always)]
    fn sweep_any<V: Octet, const SLIDE: bool>(mut self) {
        let groups = self.targets.len() / (GROUP * self.sweep.code.planes);
        let (mut group, mut due) = (self.first, self.sweep.due[self.first]);
        loop {
            let (mut batch, mut len) = ([0; Code::MAX_FOLDED], 0);
            while len < batch.len() {
                if due != 0 {
                    batch[len] = group * GROUP + due.trailing_zeros() as usize;
                    (len, due) = (len + 1, due & (due - 1));
                } else if group + 1 < self.first + groups {
                    group += 1;
                    due = self.sweep.due[group];
                } else {
                    break;
                }
            }
            if len == 0 {
                return;
            }
            self.sweep_batch::<V, SLIDE>(&batch[..len]);
        }
    }

    #[inline(always)]
    fn sweep_batch<V: Octet, const SLIDE: bool>(&mut self, batch: &[usize]) {
        let Sweep { code, generations, odd_start, sources, links, flags, unseen, .. } = *self.sweep;
        let planes = code.planes;
        if self.worker.blocks.len() < batch.len() * planes {
            self.worker.grow(planes);
        }
        let blocks: &mut [Folded<V>] = bytemuck::cast_slice_mut(&mut self.worker.blocks);
        let blocks = &mut blocks[..batch.len() * planes];
        for (at, &tile) in batch.iter().enumerate() {
            for plane in 0..planes {
                blocks[at * planes + plane] =
                    gather::<V, SLIDE>(&sources[plane..], tile, links[tile], planes);
            }
        }
        for generation in 0..STEP / 2 {
            if generation < generations {
                let odd = odd_start != (generation == 1);
                code.step_folded::<V, SLIDE>(&mut self.worker.kernel, blocks, odd);
            } else {
                for block in &mut *blocks {
                    *block = folded::slide::<V, SLIDE>(*block);
                }
            }
        }
        for (at, &tile) in batch.iter().enumerate() {
            let targets = &mut self.targets[(tile - self.first * GROUP) * planes..][..planes];
            let mut changed = V::zeroed();
            for (plane, target) in targets.iter_mut().enumerate() {
                changed = changed | store::<V, SLIDE>(blocks[at * planes + plane], target);
            }
            wake::<V, SLIDE>(changed, tile, links[tile], flags, &self.worker.nobody, unseen);
        }
    }
}

impl Worker {
    #[cold]
    #[inline(never)]
    fn grow(&mut self, planes: usize) {
        self.blocks.resize(Code::MAX_FOLDED * planes, Cells::default());
    }
}

/// The block of `tile`. Its plane is the first of `sources`, which has `planes` for each tile.
#[inline(always)]
fn gather<V: Octet, const SLIDE: bool>(
    sources: &[Cells],
    tile: usize,
    links: Links,
    planes: usize,
) -> Folded<V> {
    let [across, vertical, diagonal] = links.tiles;
    let (own, across) = (&sources[tile * planes], &sources[across as usize * planes]);
    let vertical = &sources[vertical as usize * planes];
    let diagonal = &sources[diagonal as usize * planes];
    let mut block = [V::zeroed(); 4];
    for (at, rows) in block.iter_mut().enumerate() {
        let (own, across): (V, V) = (cast(own[at]), cast(across[at]));
        let (vertical, diagonal) = (vertical[at].as_array(), diagonal[at].as_array());
        *rows = if SLIDE == DOWN {
            let across = across.blend::<0x80>(V::splat(diagonal[0]));
            own.blend::<0x80>(V::splat(vertical[0])) | across.shift_left::<{ SIDE as i32 }>()
        } else {
            let across = across.blend::<1>(V::splat(diagonal[7]));
            own.blend::<1>(V::splat(vertical[7])) | across.shift_right::<{ SIDE as i32 }>()
        };
    }
    block
}

/// Stores the part of `block` that is right, and returns the columns that changed in each lane.
#[inline(always)]
fn store<V: Octet, const SLIDE: bool>(block: Folded<V>, target: &mut Cells) -> V {
    let right = match SLIDE {
        DOWN => V::splat(ROW << STEP).blend::<1>(V::zeroed()),
        UP => V::splat(ROW).blend::<0x80>(V::zeroed()),
    };
    let mut changed = V::zeroed();
    for at in 0..4 {
        let rows = block[at] & right;
        changed = changed | rows ^ cast(target[at]);
        target[at] = cast(rows);
    }
    changed
}

/// Makes due the tiles whose blocks hold what `changed` in `tile`.
#[inline(always)]
fn wake<V: Octet, const SLIDE: bool>(
    changed: V,
    tile: usize,
    links: Links,
    flags: &[AtomicU8],
    nobody: &AtomicU8,
    unseen: &Mutex<Vec<(usize, Changes)>>,
) {
    let lent = match SLIDE {
        DOWN => changed.shift_right::<{ SIDE as i32 }>(),
        UP => changed.shift_left::<{ SIDE as i32 }>(),
    };
    let changes = (changed.zero_lanes() | lent.zero_lanes() << 8) ^ 0xffff;
    select_unpredictable(changes != 0, &flags[tile], nobody).store(DUE, Relaxed);
    for which in 0..3 {
        let sees = changes & seen(usize::from(SLIDE == UP))[which] != 0;
        select_unpredictable(sees, &flags[links.tiles[which] as usize], nobody).store(DUE, Relaxed);
    }
    if changes & links.unseen != 0 {
        report(unseen, tile, changes);
    }
}

#[cold]
#[inline(never)]
fn report(unseen: &Mutex<Vec<(usize, Changes)>>, tile: usize, changes: Changes) {
    unseen.lock().unwrap_or_else(PoisonError::into_inner).push((tile, changes));
}
