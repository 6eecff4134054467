//! How the generations of a jump divide among the levels and their stages.
//!
//! A jump of N generations is one pass. A square whose full step is 2^k generations goes either that
//! far or N mod 2^k, its *partial* step. The bit of N that is worth half the full step decides how
//! that divides between its two *stages*.
//!
//! With a [`Stride`] of S, the squares of the lowest level that can step S generations do so, and
//! each level above doubles that, in place of its full step. Those squares then see only one phase
//! of a clock whose period divides S times a power of two. The count is written as N div S, followed
//! by the bits of N mod S, and its bits decide the partial steps as before.

use num_bigint::BigUint;
use num_integer::Integer;

use super::store::StepSize;
use crate::tree::Level;

/// The number of generations of which a jump's long steps are multiples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stride(u32);

impl Stride {
    /// Steps are powers of two.
    pub const PLAIN: Self = Self(1);
    /// The longest period that a stride can fit.
    pub const LONGEST_PERIOD: u32 = 31;

    /// The stride for a clock whose period has the odd part `period`: its multiple that is nearest
    /// below 16 or 32, and so wastes least of a square's step. The kernel takes shorter steps itself.
    pub fn fitting(period: u32) -> Self {
        debug_assert!(period % 2 == 1 && period <= Self::LONGEST_PERIOD);
        match period {
            1 => Self::PLAIN,
            ..16 => Self(15 / period * period),
            _ => Self(period),
        }
    }

    pub fn generations(self) -> u64 {
        self.0.into()
    }

    /// The bits of a remainder. The level whose full step has as many is the lowest to take a stride.
    fn bits(self) -> u64 {
        self.0.next_power_of_two().ilog2().into()
    }
}

/// The step sizes of a square's two stages.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stages {
    /// That of its nine squares.
    pub nine: StepSize,
    /// That of its four squares, unless no generations are left for them.
    pub four: Option<StepSize>,
}

/// The jump that the partial results are for.
#[derive(Debug)]
pub struct Count {
    /// The whole strides, followed by the bits of the rest. Without a stride, the generations.
    pub digits: BigUint,
    pub stride: Stride,
    /// Whether it starts with the second of two alternating circuits.
    pub odd_start: bool,
    /// The place of the lowest set bit of `digits`.
    lowest_bit: u64,
}

impl Count {
    pub fn new(generations: &BigUint, stride: Stride, odd_start: bool) -> Self {
        let (strides, rest) = generations.div_rem(&stride.0.into());
        let digits = strides << stride.bits() | rest;
        let lowest_bit = digits.trailing_zeros().unwrap_or(0);
        Self { digits, stride, odd_start, lowest_bit }
    }

    /// The generations that `digits` of this count stand for.
    pub fn generations_of(&self, digits: &BigUint) -> BigUint {
        let strides = digits >> self.stride.bits();
        let rest = digits - (&strides << self.stride.bits());
        strides * self.stride.0 + rest
    }

    /// About the generations that each unit of the digits stands for.
    pub fn scale(&self) -> f64 {
        f64::from(self.stride.0) / (self.stride.bits() as f64).exp2()
    }

    /// The stages of a step of `size` at `level`.
    #[inline(always)]
    pub fn stages(&self, level: Level, size: StepSize) -> Stages {
        let bit = stage_bit(level);
        let both = |size| Stages { nine: size, four: Some(size) };
        // A whole stage of `first`, and then the rest of the same step, if there is any.
        let split = |first, has_rest: bool| Stages { nine: first, four: has_rest.then_some(size) };
        let all_in_first = Stages { nine: size, four: None };
        let takes_strides = || self.stride != Stride::PLAIN && bit >= self.stride.bits();
        match size {
            StepSize::Full => both(StepSize::Full),
            StepSize::Stride if takes_strides() => both(StepSize::Stride),
            StepSize::Stride if self.stride.0 >> bit & 1 == 1 => {
                split(StepSize::Full, u64::from(self.stride.0.trailing_zeros()) < bit)
            }
            StepSize::Partial if self.digits.bit(bit) => {
                let first = if takes_strides() { StepSize::Stride } else { StepSize::Full };
                split(first, self.lowest_bit < bit)
            }
            StepSize::Stride | StepSize::Partial => all_in_first,
        }
    }

    /// The generations in a step of `size` at `level`, which the kernel takes.
    #[inline(always)]
    pub fn base_generations(&self, level: Level, size: StepSize) -> usize {
        let full = 1 << (level.0 - 2);
        debug_assert!(self.stride == Stride::PLAIN || full <= 1 << self.stride.bits());
        match size {
            StepSize::Full => full,
            StepSize::Stride => self.stride.0 as usize % full,
            StepSize::Partial => self.digits.iter_u32_digits().next().unwrap_or(0) as usize % full,
        }
    }

    /// The lowest level whose partial results differ under `other`, if any does.
    pub fn differs_from(&self, other: &Self) -> Option<Level> {
        if self.odd_start != other.odd_start || self.stride != other.stride {
            return Some(Level(0));
        }
        let bit = (&self.digits ^ &other.digits).trailing_zeros()?;
        Some(Level(bit as u32 + 3))
    }
}

/// The base-2 logarithm of the generations in a full stage at `level`: an eighth of the side.
#[inline(always)]
pub fn stage_bit(level: Level) -> u64 {
    u64::from(level.0) - 3
}
