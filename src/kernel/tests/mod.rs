mod random_rules;

use std::io::Write;
use std::ops::{BitAnd, BitOr, BitXor};

use wide::u32x8;

use super::column::Block;
use super::*;
use crate::naive;
use crate::rule::Rule;
use crate::testing::{Cells, soup};

/// The last has more wires than any processor has registers.
const RULES: [&str; 8] = [
    "B3/S23",
    "B36/S23",
    "B3/S2-i34q",
    "B2/S34H",
    "B013568/S01",
    "345/2/4",
    "12/34/48",
    "MAPD3xQk9Ve0uJ7aHnB2sLw8YcGi5TfRz1mKoA4NdX6jEbq+gUy/CvZhMp3lSt7WrIO9eFx2Dk0aQ5nVu8JcY1HsB",
];

/// A kernel that stays on each tier that `rule` has on `cpu`, the last one last.
fn tiers(cpu: Cpu, rule: &Rule) -> Vec<Kernel> {
    let Program::Circuits(circuits) = rule.program() else { return vec![Kernel::life(cpu)] };
    let codes = [
        Code::table(cpu, &circuits).unwrap_or_else(|| Code::interpreted(circuits.draft())),
        Code::compiled(cpu, circuits.draft()),
        Code::compiled(cpu, circuits.minimized()),
    ];
    codes.map(|code| Kernel::of(cpu, &circuits, Tiers::fixed(cpu, code))).into()
}

/// The 32x32 `cells` from (0, 0), with a block for each of the rule's planes.
fn planes_of(cells: &Cells, rule: &Rule) -> Vec<Block> {
    let mut blocks = vec![[0; 32]; rule.planes()];
    let inside = cells.iter().filter(|((x, y), _)| (0..32).contains(x) && (0..32).contains(y));
    for (&(x, y), &state) in inside {
        for (plane, block) in blocks.iter_mut().enumerate() {
            block[y as usize] |= u32::from(state >> plane & 1) << x;
        }
    }
    blocks
}

/// What the portable code becomes in this build.
const PORTABLE: &str = if cfg!(target_feature = "avx2") {
    "AVX2"
} else if cfg!(target_feature = "sse2") {
    "SSE2"
} else if cfg!(target_feature = "neon") {
    "NEON"
} else if cfg!(target_feature = "simd128") {
    "SIMD128"
} else {
    "scalar"
};

/// Every test of the kernel runs on [`Cpu::available`], so this says what they all leave out. It is
/// small enough for Miri.
#[test]
fn a_glider_flies_on_each_instruction_set_and_the_rest_are_named() {
    let glider_at = |at: usize| {
        let mut block: Block = [0; 32];
        block[at..at + 3].copy_from_slice(&[0b010, 0b100, 0b111].map(|row| row << at));
        block
    };
    let mut tested = Vec::new();
    for cpu in Cpu::available() {
        let kernel = Kernel::on(cpu, &Program::Life).unwrap();
        // One block is folded, and more get a lane each.
        for count in [1, 9] {
            let mut blocks = vec![glider_at(14); count];
            kernel.step_small_blocks(&mut Scratch::default(), &mut blocks, 4, false);
            for block in blocks {
                assert_eq!(block[4..28], glider_at(15)[4..28], "{}", cpu.name());
            }
        }
        tested.push(cpu.name().replace("portable", PORTABLE).to_uppercase());
    }
    tested.dedup();
    let mut untested = vec!["SSE2", "AVX2", "AVX512", "NEON", "SIMD128"];
    untested.retain(|set| !tested.iter().any(|name| name == set));
    say(&format!(
        "instruction sets tested: {}; NOT tested by this run: {}",
        tested.join(", "),
        untested.join(", ")
    ));
}

/// Prints a line that the harness shows even if the test passes, as it does not for `eprintln`.
fn say(line: &str) {
    std::io::stderr().write_all(format!("\n{line}\n").as_bytes()).unwrap();
}

/// Checks batches of soups: too few for the lanes, and enough to fill them and leave some over.
fn check(cpus: &[Cpu], step: impl Fn(&Kernel, &mut [Block], usize, bool)) {
    for (rule, generations) in RULES.into_iter().zip([15, 3, 8, 1, 5, 9, 2, 4]) {
        let rule: Rule = rule.parse().unwrap();
        let blocks_of = |cells: &Cells| planes_of(cells, &rule);
        let soups: Vec<_> = (0..3).map(|seed| soup(seed, 32, 32, rule.states())).collect();
        let later = |cells| blocks_of(&naive::advance(cells, &rule, 1, generations as u64));
        let before: Vec<_> = soups.iter().flat_map(blocks_of).collect();
        let after: Vec<_> = soups.iter().flat_map(later).collect();
        let valid = u32::MAX >> (2 * generations) << generations;
        let kernels = Vec::from_iter(cpus.iter().flat_map(|&cpu| tiers(cpu, &rule)));
        for (kernel, copies) in kernels.iter().flat_map(|it| [(it, 1), (it, 6), (it, 7)]) {
            let mut blocks = before.repeat(copies);
            step(kernel, &mut blocks, generations, true);
            for (got, want) in blocks.iter().zip(after.iter().cycle()) {
                for y in generations..32 - generations {
                    assert_eq!(got[y] & valid, want[y] & valid, "{rule} on {}", kernel.cpu.name());
                }
            }
        }
    }
}

#[test]
fn every_instruction_set_steps_blocks_as_the_naive_stepper_does() {
    check(&Vec::from_iter(Cpu::available()), |kernel, blocks, generations, odd_start| {
        kernel.step_small_blocks(&mut Scratch::default(), blocks, generations, odd_start);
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
    type Folded = [Self; 2];

    const HAS_TERNARY: bool = true;

    fn and_not(self, other: Self) -> Self {
        self ^ self & other
    }

    fn shift_left<const BITS: i32>(self) -> Self {
        Self(self.0.shift_left::<BITS>(), self.1.shift_left::<BITS>())
    }

    fn shift_right<const BITS: i32>(self) -> Self {
        Self(self.0.shift_right::<BITS>(), self.1.shift_right::<BITS>())
    }

    fn west(self) -> Self {
        Self(self.0.west(), self.1.west())
    }

    fn east(self) -> Self {
        Self(self.0.east(), self.1.east())
    }

    fn next_lanes(self) -> Self {
        Self(self.0.next_lanes(), self.1.next_lanes())
    }

    fn previous_lanes(self) -> Self {
        Self(self.0.previous_lanes(), self.1.previous_lanes())
    }

    fn ending_with(self, other: Self) -> Self {
        Self(self.0.ending_with(other.0), self.1.ending_with(other.1))
    }

    fn starting_with(self, other: Self) -> Self {
        Self(self.0.starting_with(other.0), self.1.starting_with(other.1))
    }
}

fn step_widest(
    kernel: &Kernel,
    blocks: &mut [Block],
    generations: usize,
    odd_start: bool,
    as_leaves: bool,
) {
    let (code, scratch) = (kernel.code_for(0), &mut Scratch::default());
    Blocks { code, scratch, blocks, generations, odd_start, as_leaves }.run::<Widest>();
}

#[test]
fn the_widest_lanes_and_ternary_logic_are_right_even_on_a_processor_without_them() {
    check(&Vec::from_iter(Cpu::available().take(1)), |kernel, blocks, generations, odd_start| {
        step_widest(kernel, blocks, generations, odd_start, false);
    });
}

#[test]
fn every_instruction_set_steps_large_squares_as_the_naive_stepper_does() {
    for (rule, generations) in RULES.into_iter().zip([16, 3, 16, 1, 5, 9, 0, 4]) {
        let rule: Rule = rule.parse().unwrap();
        let soups = Vec::from_iter((0..2).map(|seed| soup(seed, 64, 64, rule.states())));
        let later =
            Vec::from_iter(soups.iter().map(|it| naive::advance(it, &rule, 1, generations)));
        let leaf = |cells: &Cells, plane: usize, left: i64, top: i64| -> [u16; 16] {
            let bit = |x, y| u16::from(cells.get(&(x, y)).map_or(0, |state| state >> plane & 1));
            std::array::from_fn(|y| (0..16).map(|x| bit(left + x, top + y as i64) << x).sum())
        };
        let kernels = Vec::from_iter(Cpu::available().flat_map(|cpu| tiers(cpu, &rule)));
        for (kernel, count) in kernels.iter().flat_map(|kernel| [(kernel, 1), (kernel, 11)]) {
            let (mut blocks, mut want) = (Vec::<Block>::new(), Vec::new());
            for (y, square) in [0, 32].into_iter().flat_map(|y| (0..count).map(move |at| (y, at))) {
                for (x, plane) in
                    (0..2 * rule.planes()).map(|at| (at / rule.planes(), at % rule.planes()))
                {
                    let (x, which) = (32 * x as i64, square / 3 % 2);
                    let corners = [(x, y), (x + 16, y), (x, y + 16), (x + 16, y + 16)];
                    blocks.push(bytemuck::cast(
                        corners.map(|(x, y)| leaf(&soups[which], plane, x, y)),
                    ));
                    want.push(leaf(&later[which], plane, 16 + x / 2, 16 + y / 2));
                }
            }
            kernel.step_large_squares(
                &mut Scratch::default(),
                &mut blocks,
                generations as usize,
                true,
            );
            let got = blocks.into_iter().map(|it| bytemuck::cast::<_, [[u16; 16]; 4]>(it)[0]);
            assert_eq!(Vec::from_iter(got), want, "{rule} on {}", kernel.cpu.name());
        }
    }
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
    for (rule, generations) in [("B3/S23", 8), ("B3/S23", 0), ("345/2/4", 3), ("B36/S23", 5)] {
        for cpu in Cpu::available() {
            let on = |cpu| tiers(cpu, &rule.parse().unwrap()).pop().unwrap();
            let (kernel, portable) = (on(cpu), on(Cpu::available().next().unwrap()));
            let (mut want, mut got, mut widest) =
                (blocks.clone(), squares.clone(), squares.clone());
            let scratch = &mut Scratch::default();
            kernel.step_small_blocks(scratch, &mut want, generations, false);
            kernel.step_squares(scratch, &mut got, generations, false);
            step_widest(&portable, &mut widest, generations, false, true);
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
