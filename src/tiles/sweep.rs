//! The inner loop: sweeps the due tiles of one half into the other.
//!
//! ```text
//! for each tile that is due:
//!     block = its cells, and the rim that it borrows from three neighbours
//!     advance the block by two generations
//!     store its middle as the tile's other half
//!     if that changed anything, the tile is due; so is each neighbour that borrows a change
//! ```
//!
//! Whether a tile changes is as good as random, so nothing here branches on it.

use std::hint::select_unpredictable;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use bytemuck::cast;
use wide::u32x8;

use super::due::WOKEN;
use super::edges::Edges;
use super::tile::{Cells, Changes, Links, Place, ROW, SIDE, STEP, changes, corner, seen};
use crate::host::pages::prefetch;
use crate::kernel::folded::{self, DOWN, Folded, UP};
use crate::kernel::{Code, Line, Scratch, Vector, Work, grow};

/// So many tiles stay in the second-level cache.
const CACHED: usize = 1024;

/// Working memory for one thread.
#[derive(Default)]
pub struct SweepScratch {
    kernel: Scratch,
    blocks: Vec<[Line; 2]>,
    /// The flag that is set in place of one that must not be.
    nobody: AtomicU8,
}

/// What all threads share during a sweep.
pub struct Sweep<'a> {
    pub code: &'a Code,
    pub half: usize,
    /// At most 2.
    pub generations: usize,
    pub odd_start: bool,
    pub sources: &'a [Cells],
    pub links: &'a [Links],
    /// For each tile, whether it is due in the next sweep.
    pub flags: &'a [AtomicU8],
    pub edges: Option<&'a Edges>,
    pub places: &'a [Place],
    /// The tiles with changes for a neighbour that does not exist.
    pub unseen: &'a Mutex<Vec<(usize, Changes)>>,
}

/// One thread's part of a sweep.
pub struct Part<'a> {
    pub sweep: &'a Sweep<'a>,
    pub scratch: &'a mut SweepScratch,
    /// The tiles to sweep.
    pub due: &'a [u32],
    /// The tile with which `targets` starts.
    pub first: usize,
    /// The other half.
    pub targets: &'a mut [Cells],
}

impl Work for Part<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        if self.sweep.half == 0 {
            self.sweep::<V, DOWN>();
        } else {
            self.sweep::<V, UP>();
        }
    }
}

impl<'a> Part<'a> {
    #[inline(always)]
    fn sweep<V: Vector, const SLIDE: bool>(mut self) {
        let Sweep { code, generations, edges, .. } = *self.sweep;
        let is_walled = edges.is_some_and(Edges::is_walled);
        if code.is_life() && generations == STEP / 2 {
            return self.sweep_life::<V, SLIDE>(STEP / 2, is_walled);
        } else if code.is_life() {
            return self.sweep_life::<V, SLIDE>(generations.min(1), is_walled);
        }
        // The common numbers of planes get code of their own, without loops over them.
        match code.planes {
            1 => self.sweep_batches::<V, SLIDE>(1),
            2 => self.sweep_batches::<V, SLIDE>(2),
            planes => self.sweep_batches::<V, SLIDE>(planes),
        }
    }

    /// Life, in which a tile never leaves the registers.
    #[inline(always)]
    fn sweep_life<V: Vector, const SLIDE: bool>(&mut self, generations: usize, is_walled: bool) {
        let Sweep { sources, links, flags, unseen, .. } = *self.sweep;
        // With equal lengths, one check of a tile's number serves for all three.
        let sources = &sources[..links.len()];
        let flags = &flags[..links.len()];
        let ahead = self.ahead(3);
        for (at, &tile) in self.due.iter().enumerate() {
            if let Some(&later) = ahead.get(at) {
                self.prefetch(later as usize);
            }
            let tile = tile as usize;
            let links = links[tile];
            let target = &mut self.targets[tile - self.first];
            let mut block = gather::<V, SLIDE>(sources, tile, links, 1, 0);
            block = life_or_slide::<V, SLIDE>(block, generations > 0);
            if links.is_border && is_walled {
                self.sweep.clip::<V, SLIDE>(tile, 1, &mut block, target);
            }
            block = life_or_slide::<V, SLIDE>(block, generations > 1);
            if links.is_border {
                self.sweep.clip::<V, SLIDE>(tile, 2, &mut block, target);
            }
            let changed = store::<V, SLIDE>(block, target);
            wake::<V, SLIDE>(changed, tile, links, flags, &self.scratch.nobody, unseen);
        }
    }

    /// The due tiles but the first `skipped`, if they are so scattered that the processor cannot
    /// foresee which memory they need.
    #[inline(always)]
    fn ahead(&self, skipped: usize) -> &'a [u32] {
        let tiles = self.targets.len();
        let is_scattered = self.sweep.links.len() > CACHED && 2 * self.due.len() < tiles;
        if is_scattered { self.due.get(skipped..).unwrap_or_default() } else { &[] }
    }

    /// Starts to fetch all that the sweep of a tile of one plane reads.
    #[inline(always)]
    fn prefetch(&self, tile: usize) {
        let Sweep { sources, links, .. } = *self.sweep;
        let both_lines = |cells: &[Cells], at: usize| {
            prefetch(cells.as_flattened(), 4 * at);
            prefetch(cells.as_flattened(), 4 * at + 2);
        };
        both_lines(self.targets, tile - self.first);
        both_lines(sources, tile);
        for neighbour in links[tile].tiles {
            both_lines(sources, neighbour as usize);
        }
    }

    /// Any rule and any number of generations, for several tiles at a time.
    #[inline(always)]
    fn sweep_batches<V: Vector, const SLIDE: bool>(&mut self, planes: usize) {
        let Sweep { code, generations, odd_start, sources, links, flags, unseen, .. } = *self.sweep;
        let sources = &sources[..links.len() * planes];
        let flags = &flags[..links.len()];
        let SweepScratch { kernel, blocks, nobody } = self.scratch;
        if blocks.len() < Code::MAX_FOLDED * planes {
            grow(blocks, Code::MAX_FOLDED * planes);
        }
        let blocks: &mut [Folded<V>] = bytemuck::cast_slice_mut(blocks);
        for batch in self.due.chunks(Code::MAX_FOLDED) {
            let blocks = &mut blocks[..batch.len() * planes];
            let mut has_border = false;
            for (at, &tile) in batch.iter().enumerate() {
                let links = links[tile as usize];
                has_border |= links.is_border;
                for plane in 0..planes {
                    blocks[at * planes + plane] =
                        gather::<V, SLIDE>(sources, tile as usize, links, planes, plane);
                }
            }
            for slides in 1..=STEP / 2 {
                if slides <= generations {
                    code.step_folded::<V, SLIDE>(kernel, blocks, odd_start != (slides == 2));
                } else {
                    for block in &mut *blocks {
                        *block = folded::slide::<V, SLIDE>(*block);
                    }
                }
                for at in 0..if has_border { blocks.len() } else { 0 } {
                    let tile = batch[at / planes] as usize;
                    let target = &self.targets[(tile - self.first) * planes + at % planes];
                    self.sweep.clip::<V, SLIDE>(tile, slides, &mut blocks[at], target);
                }
            }
            for (at, &tile) in batch.iter().enumerate() {
                let tile = tile as usize;
                let mut changed = V::zeroed();
                for plane in 0..planes {
                    let target = &mut self.targets[(tile - self.first) * planes + plane];
                    changed = changed | store::<V, SLIDE>(blocks[at * planes + plane], target);
                }
                wake::<V, SLIDE>(changed, tile, links[tile], flags, nobody, unseen);
            }
        }
    }
}

impl Sweep<'_> {
    /// Deals with what lies beyond the edges in the `block` of `tile`, after some `slides`. Walls
    /// stay empty. A rim evolves along with the area, but at the end of the step it must be as it
    /// is in `target`, since it changes only by being copied.
    #[inline(always)]
    fn clip<V: Vector, const SLIDE: bool>(
        &self,
        tile: usize,
        slides: usize,
        block: &mut Folded<V>,
        target: &Cells,
    ) {
        let (edges, beyond) = match self.edges {
            Some(edges) if edges.is_walled() => (edges, &[u32x8::ZERO; 4]),
            Some(edges) if SLIDE == UP && slides == STEP / 2 => (edges, target),
            _ => return,
        };
        let offset = if SLIDE == DOWN { -(slides as i64) } else { slides as i64 - STEP as i64 / 2 };
        let [x, y] = corner(self.places[tile]);
        let [inside, beyond]: [Folded<V>; 2] =
            cast([edges.area.mask([x + offset, y + offset]), *beyond]);
        for at in 0..4 / V::OCTETS {
            block[at] = (block[at] ^ beyond[at]) & inside[at] ^ beyond[at];
        }
    }
}

/// One `plane` of the block of `tile`. `sources` has `planes` for each tile.
#[inline(always)]
fn gather<V: Vector, const SLIDE: bool>(
    sources: &[Cells],
    tile: usize,
    links: Links,
    planes: usize,
    plane: usize,
) -> Folded<V> {
    let [across, vertical, diagonal] = links.tiles;
    let mut block: Folded<V> = cast(sources[tile * planes + plane]);
    let across: Folded<V> = cast(sources[across as usize * planes + plane]);
    let vertical: Folded<V> = cast(sources[vertical as usize * planes + plane]);
    let diagonal: Folded<V> = cast(sources[diagonal as usize * planes + plane]);
    for at in 0..4 / V::OCTETS {
        block[at] = if SLIDE == DOWN {
            let across = across[at].ending_with(diagonal[at]);
            block[at].ending_with(vertical[at]) | across.shift_left::<{ SIDE as i32 }>()
        } else {
            let across = across[at].starting_with(diagonal[at]);
            block[at].starting_with(vertical[at]) | across.shift_right::<{ SIDE as i32 }>()
        };
    }
    block
}

#[inline(always)]
fn life_or_slide<V: Vector, const SLIDE: bool>(block: Folded<V>, lives: bool) -> Folded<V> {
    if lives { folded::life::<V, SLIDE>(block) } else { folded::slide::<V, SLIDE>(block) }
}

/// The cells of each octet of a block that are right after a sweep.
#[inline(always)]
pub fn right_part<V: Vector, const SLIDE: bool>() -> V {
    let mut right = [if SLIDE == DOWN { ROW << STEP } else { ROW }; 8];
    right[if SLIDE == DOWN { 0 } else { 7 }] = 0;
    V::repeat(right)
}

/// Stores the part of `block` that is right, and returns the columns that changed in each lane.
#[inline(always)]
fn store<V: Vector, const SLIDE: bool>(mut block: Folded<V>, target: &mut Cells) -> V {
    let (old, mut changed): (Folded<V>, _) = (cast(*target), V::zeroed());
    for at in 0..4 / V::OCTETS {
        block[at] = block[at] & right_part::<V, SLIDE>();
        changed = changed | block[at] ^ old[at];
    }
    *target = cast(block);
    changed
}

/// Makes due the tiles whose blocks hold what `changed` in `tile`.
#[inline(always)]
fn wake<V: Vector, const SLIDE: bool>(
    changed: V,
    tile: usize,
    links: Links,
    flags: &[AtomicU8],
    nobody: &AtomicU8,
    unseen: &Mutex<Vec<(usize, Changes)>>,
) {
    let changes = changes::<V::Octet, SLIDE>(changed.merged());
    select_unpredictable(changes != 0, &flags[tile], nobody).store(WOKEN, Relaxed);
    for which in 0..3 {
        let sees = changes & seen(usize::from(SLIDE == UP))[which] != 0;
        select_unpredictable(sees, &flags[links.tiles[which] as usize], nobody)
            .store(WOKEN, Relaxed);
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
