//! How the generations of a jump divide among the levels and their stages.

use num_bigint::BigUint;

use crate::hashlife::store::Span;
use crate::tree::Level;

/// The jump that the partial results are for.
#[derive(Debug)]
pub struct Count {
    pub generations: BigUint,
    /// Whether it starts with the second of two alternating circuits.
    pub odd_start: bool,
    leaf_level: Level,
    /// The place of the lowest set bit of `generations`.
    lowest_bit: u64,
}

impl Count {
    pub fn new(generations: BigUint, odd_start: bool, leaf_level: Level) -> Self {
        let lowest_bit = generations.trailing_zeros().unwrap_or(0);
        Self { generations, odd_start, leaf_level, lowest_bit }
    }

    /// The spans of the two stages of `span` at `tier`. The second may have no generations.
    #[inline(always)]
    pub fn stages(&self, tier: usize, span: Span) -> (Span, Option<Span>) {
        let bit = self.stage_bit(tier);
        match span {
            Span::Full => (Span::Full, Some(Span::Full)),
            Span::Partial if self.generations.bit(bit) => {
                (Span::Full, (self.lowest_bit < bit).then_some(Span::Partial))
            }
            Span::Partial => (Span::Partial, None),
        }
    }

    /// The base-2 logarithm of the generations in a full stage at `tier`.
    #[inline(always)]
    pub fn stage_bit(&self, tier: usize) -> u64 {
        tier as u64 + u64::from(self.leaf_level.0) - 2
    }

    /// The generations in a span of the leaves.
    #[inline(always)]
    pub fn leaf_generations(&self, span: Span) -> usize {
        let full = 1 << (self.leaf_level.0 - 1);
        match span {
            Span::Full => full,
            Span::Partial => self.generations.iter_u32_digits().next().unwrap_or(0) as usize % full,
        }
    }
}
