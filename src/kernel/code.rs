//! One generation of any rule on a column of rows, or on folded blocks.

use super::cpu::Cpu;
use super::folded::{self, Folded};
use super::life;
#[cfg(target_arch = "x86_64")]
use super::lookup::Lookup;
#[cfg(target_arch = "x86_64")]
use super::native::Native;
use super::routine::{Routine, SHEET, STRIP, TOP};
use super::vector::{Line, Vector};
use crate::rule::program::{Circuit, Circuits};

/// Working memory for one thread.
#[derive(Debug, Default)]
pub struct Scratch {
    lines: Vec<Line>,
    pub(super) folded: Vec<[Line; 2]>,
}

/// A circuit that is ready to run.
#[derive(Debug)]
enum Compiled {
    #[cfg(target_arch = "x86_64")]
    Native(Native),
    Interpreted(Interpreter),
}

/// What steps strips of rows with no code of the rule's own.
#[derive(Debug)]
enum Interpreter {
    #[cfg(target_arch = "x86_64")]
    Table(Lookup),
    Circuit(Routine),
}

impl Interpreter {
    #[inline(always)]
    fn step<V: Vector>(&self, memory: &mut [V], count: usize, stride: usize) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Table(lookup) => lookup.step(memory, count, stride),
            Self::Circuit(routine) => routine.step(memory, count, stride),
        }
    }
}

impl Compiled {
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    fn new(cpu: Cpu, circuit: &Circuit) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(native) = Native::new(cpu, circuit, SHEET) {
            return Self::Native(native);
        }
        Self::Interpreted(Interpreter::Circuit(Routine::new(circuit)))
    }
}

/// A rule as code for any vector.
#[derive(Debug)]
pub struct Code {
    /// One for each phase of the background, or none for Life.
    circuits: Vec<Compiled>,
    /// The number of bits in a state.
    pub planes: usize,
    /// The vectors of working memory that it needs.
    vectors: usize,
}

impl Code {
    /// The most blocks that [`Code::step_folded`] takes.
    pub const MAX_FOLDED: usize = 8;

    /// Machine code for `circuits`, where `cpu` and the system allow that.
    pub(super) fn compiled(cpu: Cpu, circuits: &[Circuit]) -> Self {
        let compiled = circuits.iter().map(|circuit| Compiled::new(cpu, circuit));
        Self::of(compiled.collect(), circuits[0].outputs.len())
    }

    /// Code that is slower, but ready sooner.
    pub(super) fn interpreted(circuits: &[Circuit]) -> Self {
        let routines = circuits.iter().map(|circuit| Interpreter::Circuit(Routine::new(circuit)));
        Self::of(routines.map(Compiled::Interpreted).collect(), circuits[0].outputs.len())
    }

    /// Code that looks cells up, if the rule has two states and `cpu` can do that quickly.
    #[cfg(target_arch = "x86_64")]
    pub(super) fn table(cpu: Cpu, circuits: &Circuits) -> Option<Self> {
        let lookup =
            |table| Some(Compiled::Interpreted(Interpreter::Table(Lookup::new(cpu, table)?)));
        Some(Self::of(circuits.tables()?.iter().map(lookup).collect::<Option<_>>()?, 1))
    }

    #[cfg(not(target_arch = "x86_64"))]
    pub(super) fn table(_: Cpu, _: &Circuits) -> Option<Self> {
        None
    }

    pub(super) fn life() -> Self {
        Self::of(Vec::new(), 1)
    }

    fn of(circuits: Vec<Compiled>, planes: usize) -> Self {
        let vectors = circuits.iter().map(|circuit| match circuit {
            #[cfg(target_arch = "x86_64")]
            Compiled::Native(native) => planes * SHEET + native.spills,
            #[cfg(target_arch = "x86_64")]
            Compiled::Interpreted(Interpreter::Table(_)) => SHEET,
            Compiled::Interpreted(Interpreter::Circuit(routine)) => routine.rows,
        });
        Self { vectors: vectors.max().unwrap_or(SHEET), circuits, planes }
    }

    /// Whether it takes other vectors than the widest of its instruction set.
    #[inline(always)]
    pub(super) fn takes_any_width(&self) -> bool {
        self.circuits.iter().all(|circuit| matches!(circuit, Compiled::Interpreted(_)))
    }

    /// Whether it is neither Life nor machine code.
    pub(super) fn is_interpreted(&self) -> bool {
        !self.is_life() && self.takes_any_width()
    }

    /// Whether [`folded::life`] steps this rule.
    #[inline(always)]
    pub fn is_life(&self) -> bool {
        self.circuits.is_empty()
    }

    /// Working memory with arbitrary contents. It starts with a [`SHEET`] for each plane.
    #[inline(always)]
    pub(super) fn memory<'a, V: Vector>(&self, scratch: &'a mut Scratch) -> &'a mut [V] {
        // There is room to start up to `TOP` rows further down.
        let lines = ((self.vectors + TOP) * size_of::<V>()).div_ceil(size_of::<Line>());
        if scratch.lines.len() < lines {
            grow(&mut scratch.lines, lines);
        }
        bytemuck::cast_slice_mut(&mut scratch.lines)
    }

    /// Advances the `count` rows from [`TOP`] of each plane's sheet, as [`life::step`] does.
    #[inline(always)]
    pub(super) fn step_rows<V: Vector>(&self, memory: &mut [V], count: usize, odd: bool) {
        match self.circuit(odd) {
            None => life::step(&mut memory[TOP..TOP + count]),
            #[cfg(target_arch = "x86_64")]
            Some(Compiled::Native(native)) => {
                let (sheets, spills) = memory.split_at_mut(self.planes * SHEET);
                native.step_column(&mut sheets[TOP..], count, spills);
            }
            Some(Compiled::Interpreted(interpreter)) => interpreter.step(memory, count, STRIP),
        }
    }

    /// Advances `blocks`, each an element for every plane, by one generation and one slide.
    #[inline(always)]
    pub fn step_folded<V: Vector, const SLIDE: bool>(
        &self,
        scratch: &mut Scratch,
        blocks: &mut [Folded<V>],
        odd: bool,
    ) {
        let interpreter = match self.circuit(odd) {
            None => {
                for block in blocks {
                    *block = folded::life::<V, SLIDE>(*block);
                }
                return;
            }
            #[cfg(target_arch = "x86_64")]
            Some(Compiled::Native(native)) => {
                // Most rules have one plane, and are spared the division.
                let count =
                    if self.planes == 1 { blocks.len() } else { blocks.len() / self.planes };
                return native.step_folded::<V>(
                    SLIDE,
                    bytemuck::cast_slice_mut(blocks),
                    count,
                    self.memory(scratch),
                );
            }
            Some(Compiled::Interpreted(interpreter)) => interpreter,
        };
        // The blocks are stacked into one column, each in six rows that give four.
        let memory = self.memory::<V::Octet>(scratch);
        let blocks: &mut [Folded<V::Octet>] = bytemuck::cast_slice_mut(blocks);
        let mut count = 0;
        for planes in blocks.chunks_exact(self.planes) {
            for (plane, &block) in planes.iter().enumerate() {
                let rows = folded::with_margin::<V::Octet, SLIDE>(block);
                memory[plane * SHEET + TOP + count..][..6].copy_from_slice(&rows);
            }
            count += 6;
        }
        interpreter.step(memory, count, 6);
        for (at, planes) in blocks.chunks_exact_mut(self.planes).enumerate() {
            for (plane, block) in planes.iter_mut().enumerate() {
                let rows = &memory[plane * SHEET + TOP + 6 * at..][..4];
                *block =
                    folded::slide_columns::<V::Octet, SLIDE>([rows[0], rows[1], rows[2], rows[3]]);
            }
        }
    }

    #[inline(always)]
    fn circuit(&self, odd: bool) -> Option<&Compiled> {
        if odd { self.circuits.last() } else { self.circuits.first() }
    }
}

/// Lengthens a buffer, out of the way of the loop that needs it.
#[cold]
#[inline(never)]
pub fn grow<T: bytemuck::Pod>(buffer: &mut Vec<T>, len: usize) {
    buffer.resize(len, T::zeroed());
}
