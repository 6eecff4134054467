use std::ops::{BitAnd, BitOr, BitXor};

use wide::u32x8;

use super::*;
use crate::naive;
use crate::rule::Rule;
use crate::testing::{Cells, soup};

const RULES: [&str; 7] =
    ["B3/S23", "B36/S23", "B3/S2-i34q", "B2/S34H", "B013568/S01", "345/2/4", "12/34/48"];

/// Checks a batch of soups, enough to fill every lane and to leave some over.
fn check<W: bytemuck::Pod + TryFrom<u64> + Into<u64>, const SIDE: usize>(
    step: impl Fn(&Kernel, &mut [[W; SIDE]], usize, bool),
) {
    let side = SIDE as i64;
    for (rule, generations) in RULES.into_iter().zip([8, 3, 8, 1, 5, 8, 2]) {
        let rule: Rule = rule.parse().unwrap();
        let blocks_of = |cells: &Cells, margin: i64| {
            let inside = move |at: &i64| (margin..side - margin).contains(at);
            let row = |plane: usize, y: i64| {
                let bit =
                    |x| u64::from(cells.get(&(x, y)).map_or(0, |state| state >> plane & 1)) << x;
                (0..side).filter(inside).filter(|_| inside(&y)).map(bit).sum::<u64>()
            };
            let block =
                |plane| std::array::from_fn(|y| W::try_from(row(plane, y as i64)).ok().unwrap());
            (0..rule.planes()).map(block).collect::<Vec<[W; SIDE]>>()
        };
        let soups: Vec<_> = (0..3).map(|seed| soup(seed, side, side, rule.states())).collect();
        let later = |cells| naive::advance(cells, &rule, 1, generations as u64);
        let before: Vec<_> = soups.iter().flat_map(|cells| blocks_of(cells, 0)).collect();
        let after: Vec<_> = soups.iter().flat_map(|s| blocks_of(&later(s), generations)).collect();
        let margin = generations as usize;
        let valid = (u64::MAX >> (64 - SIDE + 2 * margin)) << margin;
        for cpu in Cpu::available() {
            let mut blocks = before.repeat(7);
            step(&Kernel::on(cpu, &rule.program()).unwrap(), &mut blocks, margin, true);
            for (got, want) in blocks.iter().zip(after.iter().cycle()) {
                for y in margin..SIDE - margin {
                    assert_eq!(got[y].into() & valid, want[y].into(), "{rule} on {}", cpu.name());
                }
            }
        }
    }
}

#[test]
fn every_instruction_set_steps_small_blocks_as_the_naive_stepper_does() {
    check(|kernel, blocks, generations, odd_start| {
        kernel.step_small_blocks(&mut Scratch::default(), blocks, generations, odd_start);
    });
}

#[test]
fn every_instruction_set_steps_large_blocks_as_the_naive_stepper_does() {
    check(|kernel, blocks, generations, odd_start| {
        kernel.step_blocks(&mut Scratch::default(), blocks, generations, odd_start);
    });
}

/// AVX-512's width and three-input logic, on any processor.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Widest(u32x8, u32x8);

macro_rules! halfwise {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait for Widest {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0), self.1.$method(other.1))
            }
        }
    )*};
}

halfwise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Vector for Widest {
    type Octet = u32x8;

    const HAS_TERNARY: bool = true;

    fn and_not(self, other: Self) -> Self {
        self ^ self & other
    }

    fn west(self) -> Self {
        Self(self.0.west(), self.1.west())
    }

    fn east(self) -> Self {
        Self(self.0.east(), self.1.east())
    }
}

fn step_widest<const LANES: usize>(
    Kernel { code, .. }: &Kernel,
    chunks: &mut [Chunk],
    generations: usize,
    odd_start: bool,
    as_leaves: bool,
) {
    let scratch = &mut Scratch::default();
    Blocks::<LANES> { code, scratch, chunks, generations, odd_start, as_leaves }.run::<Widest>();
}

#[test]
fn the_widest_lanes_and_ternary_logic_are_right_even_on_a_processor_without_them() {
    check::<u32, 32>(|kernel, blocks, generations, odd_start| {
        step_widest::<8>(kernel, bytemuck::cast_slice_mut(blocks), generations, odd_start, false);
    });
    check::<u64, 64>(|kernel, blocks, generations, odd_start| {
        step_widest::<4>(kernel, bytemuck::cast_slice_mut(blocks), generations, odd_start, false);
    });
}

#[test]
fn a_square_of_leaves_gives_the_middle_of_its_block() {
    let leaf = |block: &[u32; 32], left: usize, top: usize| {
        std::array::from_fn::<u16, 16, _>(|y| (block[top + y] >> left) as u16)
    };
    let row = |at: usize| (at as u32 + 1).wrapping_mul(0x9e37_79b9).rotate_left(at as u32 % 31);
    let blocks = Vec::from_iter((0..42).map(|block| std::array::from_fn(|y| row(32 * block + y))));
    let square = |block| [(0, 0), (16, 0), (0, 16), (16, 16)].map(|(x, y)| leaf(block, x, y));
    let squares: Vec<[u32; 32]> = blocks.iter().map(square).map(bytemuck::cast).collect();
    for (rule, generations) in [("B3/S23", 8), ("B3/S23", 0), ("345/2/4", 3)] {
        for cpu in Cpu::available() {
            let kernel = Kernel::on(cpu, &rule.parse::<Rule>().unwrap().program()).unwrap();
            let (mut want, mut got, mut widest) =
                (blocks.clone(), squares.clone(), squares.clone());
            let scratch = &mut Scratch::default();
            kernel.step_small_blocks(scratch, &mut want, generations, false);
            kernel.step_squares(scratch, &mut got, generations, false);
            step_widest::<8>(
                &kernel,
                bytemuck::cast_slice_mut(&mut widest),
                generations,
                false,
                true,
            );
            for (got, want) in got.iter().chain(&widest).zip(want.iter().cycle()) {
                assert_eq!(
                    bytemuck::cast::<_, [[u16; 16]; 4]>(*got)[0],
                    leaf(want, 8, 8),
                    "{rule}"
                );
            }
        }
    }
}
