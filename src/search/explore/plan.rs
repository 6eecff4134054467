//! What an exploration runs, and under which rule for each number.

use super::stepper::Generation;
use crate::rule::{RuleRange, Transitions};

/// All that decides the finds under each rule's number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    pub start: Generation,
    pub range: RuleRange,
    pub seed: u64,
    pub max_generations: u64,
    pub max_population: u64,
}

impl Plan {
    /// The number of rules in the range.
    pub fn size(&self) -> u128 {
        1 << self.range.free().len()
    }

    /// The rule with this number, which is below [`size`](Self::size). No two have the same.
    pub fn rule(&self, number: u64) -> Transitions {
        let free = self.range.free();
        self.range.min | free.subset(shuffled(number.into(), free.len(), self.seed))
    }
}

/// A permutation of the numbers of so many `bits`, which `seed` picks. Each step can be undone: an
/// addition, a multiplication by an odd number, and folding the high half onto the low.
fn shuffled(mut number: u128, bits: u32, seed: u64) -> u128 {
    const ODD: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
    let mask = (1 << bits) - 1;
    let mut key = u128::from(seed);
    for _ in 0..4 {
        key = (key ^ key >> 64).wrapping_add(1).wrapping_mul(ODD).rotate_left(37);
        number = number.wrapping_add(key).wrapping_mul(ODD) & mask;
        number ^= number >> bits.div_ceil(2).max(1);
    }
    number
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn shuffling_repeats_no_number() {
        for bits in 0..12 {
            let all = BTreeSet::from_iter((0..1 << bits).map(|it| shuffled(it, bits, bits.into())));
            assert!(all.into_iter().eq(0..1 << bits), "{bits} bits");
        }
    }

    #[test]
    fn each_transition_is_in_about_half_of_the_first_rules() {
        for bit in 0..102 {
            let count = (0..400).filter(|&it| shuffled(it, 102, 0) >> bit & 1 == 1).count();
            assert!((160..240).contains(&count), "bit {bit} is set {count} times");
        }
    }
}
