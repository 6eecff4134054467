//! Advances square blocks of cells directly, with a bit for each cell and boolean operations on
//! whole vectors of them.
//!
//! A rule is [`life`], or a circuit, which becomes machine code (`native`) or is interpreted
//! ([`circuit`]). A short job may use its table instead (`lookup`); [`tiers`] decides.
//!
//! Its [`Code`] runs on two layouts: [`blocks`] has a different
//! block in each lane, as [`large`] has in each two, for HashLife's base cases, and [`folded`] spreads
//! one block over the lanes, for the tiles. The Rust is written once, in the operations of
//! [`vector`], and [`cpu`] compiles it for each instruction set.

mod blocks;
mod circuit;
mod code;
mod column;
mod cpu;
pub mod folded;
mod large;
mod life;
#[cfg(target_arch = "x86_64")]
mod lookup;
#[cfg(target_arch = "x86_64")]
mod native;
mod routine;
pub mod table;
mod tiers;
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use code::{Code, Scratch, grow};
pub use cpu::{Cpu, Work};
pub use vector::{Line, Octet, Vector};

use std::sync::Arc;

use crate::rule::program::{Circuits, Program};
use blocks::Blocks;
use large::LargeSquares;
use tiers::Tiers;

/// A rule, ready to step blocks on this processor.
#[derive(Clone, Debug)]
pub struct Kernel {
    tiers: Arc<Tiers>,
    cpu: Cpu,
    planes: usize,
    cost: u64,
    alternates: bool,
}

impl Kernel {
    /// The kernel for `program`, unless that is a table.
    pub fn new(program: &Program) -> Option<Self> {
        Self::on(Cpu::chosen(), program)
    }

    /// The same on a given instruction set.
    pub fn on(cpu: Cpu, program: &Program) -> Option<Self> {
        match program {
            Program::Life => Some(Self::life(cpu)),
            Program::Circuits(circuits) => {
                Some(Self::of(cpu, circuits, Tiers::recall(cpu, circuits)))
            }
            Program::Table(_) | Program::Larger(_) => None,
        }
    }

    fn life(cpu: Cpu) -> Self {
        Self { tiers: Tiers::new(cpu, None), cpu, planes: 1, cost: 30, alternates: false }
    }

    fn of(cpu: Cpu, circuits: &Circuits, tiers: Arc<Tiers>) -> Self {
        let planes = circuits.planes();
        let cost = (10 + 15 * planes + 2 * circuits.expected_gates()) as u64;
        Self { tiers, cpu, planes, cost, alternates: circuits.draft().len() > 1 }
    }

    /// The number of bits in a state.
    pub fn planes(&self) -> usize {
        self.planes
    }

    /// Whether even and odd generations follow different circuits.
    pub fn alternates(&self) -> bool {
        self.alternates
    }

    /// About the nanoseconds that two generations of a tile take in a long job, judging by the rule
    /// alone.
    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// About the nanoseconds that [`Kernel::step_large_squares`] takes for each, on this processor.
    pub fn large_square_cost(&self) -> u64 {
        let interpreting = if self.tiers.stays_interpreted() { 4 } else { 1 };
        self.cost * self.cpu.tiles_per_large_square() * interpreting
    }

    /// The rule, for a [`Work`] that steps blocks itself. `work` is the number of 32x32 blocks times
    /// that of generations, for which it is wanted: the code gets faster as that adds up.
    #[inline]
    pub fn code_for(&self, work: usize) -> &Code {
        self.tiers.code_for(work)
    }

    /// The instruction set on which to run such work.
    pub fn cpu(&self) -> Cpu {
        self.cpu
    }

    /// Runs `work` with the kernel's vector instructions, which only inlined code gets. It is for
    /// the loops that fill and empty blocks.
    #[inline(always)]
    pub fn widened<T>(&self, work: impl FnOnce() -> T) -> T {
        self.cpu.widened(work)
    }

    /// Steps 32x32 blocks in place. A block is one element for each plane, and bit x of its word y
    /// is the cell at (x, y). Cells less than `generations` from the edge come out arbitrary.
    pub fn step_small_blocks(
        &self,
        scratch: &mut Scratch,
        blocks: &mut [[u32; 32]],
        generations: usize,
        odd_start: bool,
    ) {
        let code = self.code_for(blocks.len() / self.planes * generations);
        self.cpu.run(Blocks { code, scratch, blocks, generations, odd_start, as_leaves: false });
    }

    /// The same for squares of four 16x16 leaves, in reading order, with a `u16` for each row. The
    /// first leaf of each is replaced by the square's middle, at most 8 generations on.
    pub fn step_squares(
        &self,
        scratch: &mut Scratch,
        blocks: &mut [[u32; 32]],
        generations: usize,
        odd_start: bool,
    ) {
        let code = self.code_for(blocks.len() / self.planes * generations);
        self.cpu.run(Blocks { code, scratch, blocks, generations, odd_start, as_leaves: true });
    }

    /// The same for 64x64 squares of four such blocks, at most 16 generations on. First come the
    /// northern two blocks of every square, and then the southern. The first leaves of a square's
    /// blocks are replaced by the four in its middle.
    pub fn step_large_squares(
        &self,
        scratch: &mut Scratch,
        blocks: &mut [[u32; 32]],
        generations: usize,
        odd_start: bool,
    ) {
        let code = self.code_for(blocks.len() / self.planes * generations);
        self.cpu.run(LargeSquares { code, scratch, blocks, generations, odd_start });
    }
}

/// The kernel for Life.
impl Default for Kernel {
    fn default() -> Self {
        Self::life(Cpu::chosen())
    }
}

#[cfg(test)]
mod tests;
