//! One generation of any rule on a column of rows, or on folded blocks.

use std::sync::Arc;

use super::folded::{self, Folded};
use super::life;
use super::routine::{Routine, SHEET, TOP};
use super::vector::{Octet, Vector};
use crate::rule::program::Program;

/// Working memory for one thread.
#[derive(Debug, Default)]
pub struct Scratch(Vec<Line>);

/// A cache line, to which any vector is aligned.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Line([u64; 8]);

/// A rule as code for any vector.
#[derive(Clone, Debug)]
pub struct Code {
    /// One for each phase of the background, or none for Life.
    routines: Arc<[Routine]>,
    /// The number of bits in a state.
    pub planes: usize,
    /// The vectors of working memory that it needs.
    vectors: usize,
}

impl Code {
    /// The most blocks that [`Code::step_folded`] takes.
    pub const MAX_FOLDED: usize = 8;

    /// The code for `program`, unless that is a table.
    pub fn new(program: &Program) -> Option<Self> {
        let circuits = match program {
            Program::Life => return Some(Self::life()),
            Program::Circuits(circuits) => circuits,
            Program::Table(_) | Program::Larger(_) => return None,
        };
        let routines: Arc<[Routine]> = circuits.iter().map(Routine::new).collect();
        let vectors = routines.iter().map(|routine| routine.rows).max()?;
        Some(Self { routines, planes: circuits[0].outputs.len(), vectors })
    }

    pub fn life() -> Self {
        Self { routines: [].into(), planes: 1, vectors: SHEET }
    }

    /// Whether [`folded::life`] steps this rule.
    #[inline(always)]
    pub fn is_life(&self) -> bool {
        self.routines.is_empty()
    }

    /// See [`Kernel::cost`](super::Kernel::cost).
    pub fn cost(&self) -> u64 {
        let gates = self.routines.iter().map(|routine| routine.instructions.len()).max();
        gates.map_or(30, |gates| 30 + 20 * self.planes as u64 + 2 * gates as u64)
    }

    /// Whether even and odd generations follow different circuits.
    pub fn alternates(&self) -> bool {
        self.routines.len() > 1
    }

    /// Working memory with arbitrary contents. It starts with a [`SHEET`] for each plane.
    #[inline(always)]
    pub(super) fn memory<'a, V: Vector>(&self, scratch: &'a mut Scratch) -> &'a mut [V] {
        let lines = (self.vectors * size_of::<V>()).div_ceil(size_of::<Line>());
        if scratch.0.len() < lines {
            scratch.grow(lines);
        }
        bytemuck::cast_slice_mut(&mut scratch.0)
    }

    /// Advances the `count` rows from [`TOP`] of each plane's sheet, as [`life::step`] does.
    #[inline(always)]
    pub(super) fn step_rows<V: Vector>(&self, memory: &mut [V], count: usize, odd: bool) {
        match self.routine(odd) {
            None => life::step(&mut memory[TOP..TOP + count]),
            Some(routine) => routine.step(memory, count),
        }
    }

    /// Advances `blocks`, each an element for every plane, by one generation and one slide.
    #[inline(always)]
    pub fn step_folded<V: Octet, const SLIDE: bool>(
        &self,
        scratch: &mut Scratch,
        blocks: &mut [Folded<V>],
        odd: bool,
    ) {
        let Some(routine) = self.routine(odd) else {
            for block in blocks {
                *block = folded::life::<V, SLIDE>(*block);
            }
            return;
        };
        // The blocks are stacked into one column, in which two rows of every six come out useless.
        let memory = self.memory::<V>(scratch);
        let mut count = 0;
        for planes in blocks.chunks_exact(self.planes) {
            for (plane, &block) in planes.iter().enumerate() {
                memory[plane * SHEET + TOP + count..][..6].copy_from_slice(&folded::with_margin::<
                    V,
                    SLIDE,
                >(
                    block
                ));
            }
            count += 6;
        }
        routine.step(memory, count);
        for (at, planes) in blocks.chunks_exact_mut(self.planes).enumerate() {
            for (plane, block) in planes.iter_mut().enumerate() {
                let rows = &memory[plane * SHEET + TOP + 6 * at..][..4];
                *block = folded::slide_columns::<V, SLIDE>([rows[0], rows[1], rows[2], rows[3]]);
            }
        }
    }

    #[inline(always)]
    fn routine(&self, odd: bool) -> Option<&Routine> {
        if odd { self.routines.last() } else { self.routines.first() }
    }
}

impl Scratch {
    #[cold]
    #[inline(never)]
    fn grow(&mut self, lines: usize) {
        self.0.resize(lines, Line([0; 8]));
    }
}
