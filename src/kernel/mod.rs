//! Advances square blocks of cells directly, many blocks at a time.
//!
//! A block is 32x32 or 64x64, a row to a word. A vector holds the same row of several blocks, so
//! the rows above and below are whole vectors and nothing ever crosses lanes. Each generation
//! spoils one more ring of cells at the block's edge, and the spoilt rows are not computed.
//!
//! There is one body, written on plain arrays. [`cpu`] compiles it for each vector width.

mod circuit;
mod cpu;
mod lanes;
mod life;
mod routine;
pub mod table;

use std::sync::Arc;

pub use cpu::Cpu;
use lanes::Word;

use crate::rule::program::Program;
use routine::{Routine, state_row};

/// A rule, ready to step blocks on this processor.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// One for each phase of the background, or none for Life.
    routines: Arc<[Routine]>,
    planes: usize,
    cpu: Cpu,
}

/// Working memory for one thread.
#[derive(Debug, Default)]
pub struct Scratch(Vec<u64>);

/// Blocks to step in place, and by how much.
struct Job<'a, W, const SIDE: usize> {
    blocks: &'a mut [[W; SIDE]],
    generations: usize,
    odd_start: bool,
    /// Whether the blocks come and go as leaves. See [`Kernel::step_squares`].
    as_leaves: bool,
}

impl Kernel {
    /// The kernel for `program`, unless that is a table.
    pub fn new(program: &Program) -> Option<Self> {
        Self::on(Cpu::chosen(), program)
    }

    /// The same on a given instruction set.
    pub fn on(cpu: Cpu, program: &Program) -> Option<Self> {
        let (routines, planes) = match program {
            Program::Life => ([].into(), 1),
            Program::Circuits(circuits) => {
                (circuits.iter().map(Routine::new).collect(), circuits[0].outputs.len())
            }
            Program::Table(_) => return None,
        };
        Some(Self { routines, planes, cpu })
    }

    /// The number of bits in a state.
    pub fn planes(&self) -> usize {
        self.planes
    }

    /// Runs `work` with the kernel's vector instructions, which only inlined code gets. It is for
    /// the loops that fill and empty blocks.
    #[inline(always)]
    pub fn widened<T>(&self, work: impl FnOnce() -> T) -> T {
        self.cpu.widened(work)
    }

    /// Steps 64x64 blocks in place. A block is one element for each plane, and bit x of its word y
    /// is the cell at (x, y). Cells less than `generations` from the edge come out arbitrary.
    pub fn step_blocks(
        &self,
        scratch: &mut Scratch,
        blocks: &mut [[u64; 64]],
        generations: usize,
        odd_start: bool,
    ) {
        self.cpu.run::<_, 64, 2, 4, 8>(
            self,
            scratch,
            Job { blocks, generations, odd_start, as_leaves: false },
        );
    }

    /// The same for 32x32 blocks.
    pub fn step_small_blocks(
        &self,
        scratch: &mut Scratch,
        blocks: &mut [[u32; 32]],
        generations: usize,
        odd_start: bool,
    ) {
        self.cpu.run::<_, 32, 4, 8, 16>(
            self,
            scratch,
            Job { blocks, generations, odd_start, as_leaves: false },
        );
    }

    /// The same for squares of four 16x16 leaves, in reading order, with a `u16` for each row. The
    /// first leaf of each is replaced by the square's middle.
    pub fn step_squares(
        &self,
        scratch: &mut Scratch,
        blocks: &mut [[u32; 32]],
        generations: usize,
        odd_start: bool,
    ) {
        let job = Job { blocks, generations, odd_start, as_leaves: true };
        self.cpu.run::<_, 32, 4, 8, 16>(self, scratch, job);
    }

    /// Runs `job`, `N` blocks at a time.
    #[inline(always)]
    fn run<W: Word, const SIDE: usize, const N: usize>(
        &self,
        scratch: &mut Scratch,
        job: Job<'_, W, SIDE>,
    ) {
        let generations = job.generations.min(SIDE / 2 - 1);
        let rows = self.routines.iter().map(|routine| routine.rows).max().unwrap_or(SIDE);
        let memory = scratch.vectors::<W, N>(rows);
        for group in job.blocks.chunks_mut(N * self.planes) {
            for plane in 0..self.planes {
                let rows = &mut memory[state_row(plane)..][..SIDE];
                lanes::gather(&group[plane..], self.planes, rows);
                if SIDE == 32 && job.as_leaves {
                    lanes::join_leaves(rows);
                }
            }
            for spoilt in 0..generations {
                let phase = spoilt + usize::from(job.odd_start);
                match &self.routines[..] {
                    [] => life::step(&mut memory[spoilt..SIDE - spoilt]),
                    routines => {
                        routines[phase % routines.len()].step(memory, spoilt..SIDE - spoilt)
                    }
                }
            }
            for plane in 0..self.planes {
                let rows = &mut memory[state_row(plane)..][..SIDE];
                if SIDE == 32 && job.as_leaves {
                    lanes::scatter(&lanes::middle_leaf(rows), &mut group[plane..], self.planes);
                } else {
                    lanes::scatter(rows, &mut group[plane..], self.planes);
                }
            }
        }
    }
}

/// The kernel for Life.
impl Default for Kernel {
    fn default() -> Self {
        Self { routines: [].into(), planes: 1, cpu: Cpu::chosen() }
    }
}

impl Scratch {
    /// `count` vectors with arbitrary contents, aligned to a cache line.
    #[inline(always)]
    fn vectors<W: Word, const N: usize>(&mut self, count: usize) -> &mut [[W; N]] {
        const LINE: usize = 64;
        let words = (count * size_of::<[W; N]>() + LINE) / size_of::<u64>();
        if self.0.len() < words {
            self.0.resize(words, 0);
        }
        let skip = self.0.as_ptr().addr().wrapping_neg() % LINE / size_of::<u64>();
        &mut bytemuck::cast_slice_mut::<u64, W>(&mut self.0[skip..]).as_chunks_mut().0[..count]
    }
}

#[cfg(test)]
mod tests;
