//! Compiles a circuit to AVX2 or AVX-512 machine code when the program runs, so that a rule needs no
//! compiler to be nearly as fast as Life.
//!
//! [`trace`] writes out everything that four new rows take as a straight line of operations,
//! [`fuse`] merges some where the processor has gates with three inputs, and [`assemble`] gives
//! them registers and bytes. Wherever this cannot be done, because the processor is another or the
//! system forbids new code, the circuit is interpreted.
#![allow(unsafe_code)]

mod assemble;
mod fuse;
mod trace;

use super::cpu::Cpu;
use super::vector::{Line, Vector};
use crate::host::executable::Executable;
use crate::rule::program::Circuit;
use trace::{CONSTANTS, Layout, Target};

/// A circuit as machine code, for each [`Layout`].
#[derive(Debug)]
pub struct Native {
    code: Executable,
    target: Target,
    column: Function,
    /// For the slide up, and the slide down.
    folded: [Function; 2],
    /// The vectors that it needs for what does not fit in registers.
    pub spills: usize,
}

/// A loop in [`Native::code`] that makes four rows in each round.
#[derive(Debug)]
struct Function {
    start: usize,
    /// The vectors from one round's rows to the next's.
    stride: usize,
    /// The vectors from the start of a round's rows to the last that its instructions address.
    reach: usize,
}

impl Function {
    /// Whether so many `rounds` stay within `rows` vectors. The loop counts down after a round, so
    /// with 0 it would not stop.
    #[inline(always)]
    fn fits(&self, rounds: usize, rows: usize) -> bool {
        let Some(steps) = rounds.checked_sub(1) else { return false };
        let Some(room) = rows.checked_sub(self.reach) else { return false };
        steps.checked_mul(self.stride).is_some_and(|last_start| last_start <= room)
    }
}

impl Native {
    /// The code for `circuit`, if `cpu` and the system can run it. In a column, the rows of one plane
    /// are `pitch` vectors from those of the next.
    pub fn new(cpu: Cpu, circuit: &Circuit, pitch: usize) -> Option<Self> {
        if !cpu.has_avx2() {
            return None;
        }
        let target = if cpu.has_avx512() { Target::Avx512 } else { Target::Avx2 };
        let mut bytes = Vec::new();
        let mut spills = 0;
        let mut compile = |layout, stride| {
            let mut operations = trace::rows(target, circuit, layout);
            if target == Target::Avx512 {
                fuse::fuse(&mut operations);
            }
            let start = bytes.len();
            let reach = assemble::function(target, &operations, stride, &mut bytes);
            assert!(reach.constants * target.bytes() <= size_of_val(&CONSTANTS));
            spills = spills.max(reach.spills);
            Function { start, stride, reach: reach.rows }
        };
        let column = compile(Layout::Column { pitch }, 4);
        let block = 4 * circuit.outputs.len() / target.octets();
        let folded = [false, true].map(|down| compile(Layout::Folded { down }, block));
        Some(Self { code: Executable::new(&bytes)?, target, column, folded, spills })
    }

    /// Advances the first `count` rows of each plane as [`life::step`](super::life::step) does.
    #[inline(always)]
    pub fn step_column<V: Vector>(&self, rows: &mut [V], count: usize, spills: &mut [V]) {
        self.call(&self.column, rows, count.saturating_sub(2).div_ceil(4), spills);
    }

    /// Advances `count` folded blocks by one generation and one slide.
    #[inline(always)]
    pub fn step_folded<V: Vector>(
        &self,
        down: bool,
        blocks: &mut [V],
        count: usize,
        spills: &mut [V],
    ) {
        self.call(&self.folded[usize::from(down)], blocks, count, spills);
    }

    #[inline(always)]
    fn call<V: Vector>(
        &self,
        function: &Function,
        rows: &mut [V],
        rounds: usize,
        spills: &mut [V],
    ) {
        assert!(function.fits(rounds, rows.len()));
        assert!(self.spills <= spills.len());
        assert!(size_of::<V>() == self.target.bytes() && align_of::<V>() == self.target.bytes());
        type Entry<V> = unsafe extern "sysv64" fn(*mut V, *mut V, *const Line, usize);
        // SAFETY: `assemble::function` put a function of this type here, and the processor has its
        // instructions. The assembler noted every address that it emitted, and those were checked:
        // the constants in `new`, and the rows and spills just now.
        unsafe {
            let entry =
                std::mem::transmute::<*const u8, Entry<V>>(self.code.address(function.start));
            entry(rows.as_mut_ptr(), spills.as_mut_ptr(), CONSTANTS.as_ptr(), rounds);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bounds_check_does_not_wrap() {
        let function = Function { start: 0, stride: 4, reach: 6 };
        assert!(function.fits(1, 6) && function.fits(3, 14));
        assert!(!function.fits(1, 5) && !function.fits(3, 13));
        for rounds in [0, usize::MAX.div_ceil(4), usize::MAX.div_ceil(4) + 1, usize::MAX] {
            assert!(!function.fits(rounds, 100), "{rounds}");
        }
    }
}
