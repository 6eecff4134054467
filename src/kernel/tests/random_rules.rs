//! Random rules against the code that is generated for them: machine code where the processor has
//! AVX2 or AVX-512, and a routine for the interpreter everywhere.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::super::column::Block;
use super::super::folded::{DOWN, UP, word_of};
use super::super::{Code, Cpu, Line, Scratch, Vector, Work};
use super::{planes_of, say, tiers};
use crate::naive;
use crate::rule::Rule;
use crate::testing::{seeded, soup};

/// The shapes that Hensel's notation has for each number of neighbours.
const LETTERS: [&str; 9] =
    ["", "ce", "cekain", "cekainyqjr", "cekainyqjrtwz", "cekainyqjr", "cekain", "ce", ""];

/// Some of the numbers from `least` to `most`.
fn totals(least: u8, most: u8) -> impl Strategy<Value = String> {
    let digits = Vec::from_iter((least..=most).map(|total| char::from(b'0' + total)));
    subsequence(digits.clone(), 0..=digits.len()).prop_map(String::from_iter)
}

/// Some shapes of each number of neighbours from `least`.
fn shapes(least: usize) -> impl Strategy<Value = String> {
    let of_total = |total: usize| {
        let letters = Vec::from_iter(LETTERS[total].chars());
        let chosen = subsequence(letters.clone(), 0..=letters.len());
        let term = chosen.prop_map(move |chosen| format!("{total}{}", String::from_iter(chosen)));
        prop::option::of(term).prop_map(Option::unwrap_or_default)
    };
    Vec::from_iter((least..=8).map(of_total)).prop_map(|terms| terms.concat())
}

/// Any function of the nine cells, which takes hundreds of gates and so spills registers.
fn map() -> impl Strategy<Value = String> {
    const DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let digits = prop::collection::vec(select(Vec::from_iter(DIGITS.chars())), 85);
    // The last digit holds only two cases.
    (digits, select(&['A', 'Q', 'g', 'w'][..]))
        .prop_map(|(digits, last)| format!("MAP{}{last}", String::from_iter(digits)))
}

fn rule() -> impl Strategy<Value = String> {
    let states = || prop_oneof![3u16..10, 10u16..=256];
    prop_oneof![
        (totals(0, 8), totals(0, 8)).prop_map(|(b, s)| format!("B{b}/S{s}")),
        (totals(0, 6), totals(0, 6)).prop_map(|(b, s)| format!("B{b}/S{s}H")),
        (totals(0, 4), totals(0, 4)).prop_map(|(b, s)| format!("B{b}/S{s}V")),
        (shapes(0), shapes(0)).prop_map(|(b, s)| format!("B{b}/S{s}")),
        (totals(1, 8), totals(0, 8), states()).prop_map(|(b, s, n)| format!("{s}/{b}/{n}")),
        (shapes(1), shapes(0), states()).prop_map(|(b, s, n)| format!("{s}/{b}/{n}")),
        map(),
    ]
}

/// A generation that slides up and one that slides down, as tiles take them.
struct FoldedSteps<'a> {
    code: &'a Code,
    blocks: &'a mut [Block],
    odd_start: bool,
}

impl Work for FoldedSteps<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let mut folded = vec![[Line([0; 16]); 2]; self.blocks.len()];
        for (block, words) in
            self.blocks.iter().zip(bytemuck::cast_slice_mut::<_, Block>(&mut folded))
        {
            for y in 0..32 {
                words[word_of(y)] = block[y];
            }
        }
        let scratch = &mut Scratch::default();
        let vectors = bytemuck::cast_slice_mut(&mut folded);
        self.code.step_folded::<V, UP>(scratch, vectors, self.odd_start);
        self.code.step_folded::<V, DOWN>(scratch, vectors, !self.odd_start);
        for (block, words) in self.blocks.iter_mut().zip(bytemuck::cast_slice::<_, Block>(&folded))
        {
            *block = std::array::from_fn(|y| words[word_of(y)]);
        }
    }
}

/// The cells of `blocks` that two generations do not spoil.
fn middles(blocks: &[Block]) -> Vec<u32> {
    blocks.iter().flat_map(|block| &block[2..30]).map(|row| row << 2 >> 4).collect()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn generated_code_follows_the_naive_stepper(text in rule(), seed: u64, odd_start: bool) {
        let rule: Rule = text.parse().unwrap();
        // Among many states, too few cells of a plain soup would be alive.
        let mut cells = soup(seed, 32, 32, rule.states());
        cells.extend(soup(!seed, 32, 16, 2));
        let before = planes_of(&cells, &rule);
        let after = planes_of(&naive::advance(&cells, &rule, odd_start.into(), 2), &rule);
        for (tier, kernel) in Cpu::available().flat_map(|cpu| tiers(cpu, &rule).into_iter().enumerate()) {
            let (cpu, code) = (kernel.cpu, kernel.code_for(0));
            if cpu.name() != "portable" && tier > 0 && code.is_interpreted() {
                say(&format!("machine code NOT tested for {}: the system forbids it", cpu.name()));
            }

            // Each of the three functions that are generated: for a column, and for either slide.
            let mut blocks = before.repeat(16);
            kernel.step_small_blocks(&mut Scratch::default(), &mut blocks, 2, odd_start);
            prop_assert!(middles(&blocks) == middles(&after.repeat(16)), "column on {}", cpu.name());

            let mut blocks = before.repeat(2);
            cpu.run(FoldedSteps { code, blocks: &mut blocks, odd_start });
            prop_assert!(middles(&blocks) == middles(&after.repeat(2)), "folded on {}", cpu.name());
        }
    }
}
