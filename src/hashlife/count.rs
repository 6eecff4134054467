//! How the generations of a jump divide among the levels and their stages.
//!
//! A jump of N generations is one pass. A square whose full step is s generations goes either that
//! far or N mod s, its *partial* step, and bit s/2 of N decides how that divides between its stages.

use num_bigint::BigUint;

use super::store::StepSize;
use crate::tree::Level;

/// The step sizes of a square's two stages.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stages {
    /// That of its nine squares.
    pub nine: StepSize,
    /// That of its four squares, unless no generations are left for them.
    pub four: Option<StepSize>,
}

/// The jump that the partial results are for.
#[derive(Debug, Default)]
pub struct Count {
    pub generations: BigUint,
    /// Whether it starts with the second of two alternating circuits.
    pub odd_start: bool,
    /// The place of the lowest set bit of `generations`.
    lowest_bit: u64,
}

impl Count {
    pub fn new(generations: BigUint, odd_start: bool) -> Self {
        let lowest_bit = generations.trailing_zeros().unwrap_or(0);
        Self { generations, odd_start, lowest_bit }
    }

    /// The stages of a step of `size` at `level`.
    #[inline(always)]
    pub fn stages(&self, level: Level, size: StepSize) -> Stages {
        let bit = stage_bit(level);
        let (nine, four) = match size {
            StepSize::Full => (StepSize::Full, Some(StepSize::Full)),
            StepSize::Partial if self.generations.bit(bit) => {
                (StepSize::Full, (self.lowest_bit < bit).then_some(StepSize::Partial))
            }
            StepSize::Partial => (StepSize::Partial, None),
        };
        Stages { nine, four }
    }

    /// The generations in a step of `size` at `level`, which is that of a square of leaves.
    #[inline(always)]
    pub fn base_generations(&self, level: Level, size: StepSize) -> usize {
        let full = 1 << (level.0 - 2);
        match size {
            StepSize::Full => full,
            StepSize::Partial => {
                self.generations.iter_u32_digits().next().unwrap_or(0) as usize % full
            }
        }
    }

    /// The lowest level whose partial results differ under `other`, if any does.
    pub fn differs_from(&self, other: &Self) -> Option<Level> {
        if self.odd_start != other.odd_start {
            return Some(Level(0));
        }
        let bit = (&self.generations ^ &other.generations).trailing_zeros()?;
        Some(Level(bit as u32 + 3))
    }
}

/// The base-2 logarithm of the generations in a full stage at `level`: an eighth of the side.
#[inline(always)]
pub fn stage_bit(level: Level) -> u64 {
    u64::from(level.0) - 3
}
