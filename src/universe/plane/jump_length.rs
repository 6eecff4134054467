//! How long the next jump of the memo may be, so that it fits in memory and a stop loses little work.
//!
//! Only a finished jump is safe. One that is stopped can be salvaged from the memo, but not once a
//! collection has forgotten its early results, and not if only a part of a wide pattern has moved.
//! So a count is first tried in one jump. If that takes long, or is about to fill the store, the
//! rest goes in jumps of 2^k generations that each cost about an eighth of the work so far.
//!
//! Shorter jumps compute the same full results as one long jump. They add only the partial results
//! of the levels above, so a jump is lengthened, whatever it costs, until those are few.

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{One, Zero};

use crate::error::{Error, Result};
use crate::universe::backend::roughly;

/// The work that a jump should take, in time slices: at first, and at most.
const LEAST_AIM: u64 = 100;
const MOST_AIM: u64 = 2000;
/// Between the two, it is one part in this many of the work so far.
const AIM_SHARE: u64 = 8;
/// A jump is cut when it has taken this many times its aim.
const PATIENCE: u64 = 8;
/// A jump is too short if more than one of this many results is partial.
const PARTIAL_SHARE: u64 = 32;
/// A jump is *cheap* if it takes less than one part in this many of its aim.
const CHEAP_SHARE: u64 = 16;
/// After this many cheap jumps in a row, each twice as long as the last, the rest goes in one. Fewer
/// may only be retracing a jump that was cut, whose results a jump from another start would miss.
const CHEAP_JUMPS: u32 = 64;
/// A shorter jump has only partial results.
const LEAST_BITS: u64 = 3;
/// A cold memo's progress says too little, so the first short jump has at least this many bits.
const FIRST_BITS: u64 = 6;
/// A whole count is near its end when it has done one part in this many.
const NEAR_END: u64 = 8;
/// A jump that soon gets this far has learnt the pattern: each doubling now costs about the same.
pub const LEARNT: f64 = 1e15;
/// No jump is made shorter than this for lack of progress.
pub const SHORTEST: u32 = 8;
/// Jumps that are this many bits shorter than the count would never get there.
const ENDLESS: u64 = 64;

/// The results that one jump has computed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    pub results: u64,
    /// Those of them that are partial.
    pub partial: u64,
    /// Whether the store was collected meanwhile.
    pub has_collected: bool,
    /// Whether the store is so full that a collection is in sight.
    pub is_crowded: bool,
}

impl Effort {
    fn is_mostly_full(self) -> bool {
        self.partial * PARTIAL_SHARE <= self.results
    }
}

/// The longest jump that is thought to fit in memory, which may be 0, and what a longer one ran
/// into in this advance.
#[derive(Debug)]
struct Fit {
    longest: BigUint,
    error: Option<Error>,
}

/// The length of the jumps that one pattern makes.
#[derive(Debug)]
pub struct JumpLength {
    /// The results in a time slice.
    slice: u64,
    /// The results of all jumps so far.
    spent: u64,
    /// The generations in the engine's stride.
    stride: u64,
    /// The base-2 logarithm of the strides in the longest jump, unless that is the whole count.
    bits: Option<u64>,
    /// The generations since the jump that was first cut began, or since the stride changed.
    done: BigUint,
    cheap_jumps: u32,
    was_cut: bool,
    /// Set once a jump has not fitted.
    fit: Option<Fit>,
}

impl JumpLength {
    /// For an engine that computes `slice` results in a time slice.
    pub fn new(slice: u64) -> Self {
        Self {
            slice,
            spent: 0,
            stride: 1,
            bits: None,
            done: BigUint::ZERO,
            cheap_jumps: 0,
            was_cut: false,
            fit: None,
        }
    }

    /// The next jump, when `most` generations are left. It fails if the jumps that fit in memory
    /// would never get there.
    pub fn next(&mut self, most: &BigUint) -> Result<BigUint> {
        let is_endless =
            |fit: &mut Fit| fit.longest.is_zero() || most.bits() > fit.longest.bits() + ENDLESS;
        if let Some(Fit { error: Some(error), .. }) = self.fit.take_if(is_endless) {
            return Err(error);
        }
        let length = self.affordable(most);
        Ok(match &self.fit {
            Some(fit) => length.min(fit.longest.clone()),
            None => length,
        })
    }

    /// The next jump that a stop could afford to lose.
    fn affordable(&self, most: &BigUint) -> BigUint {
        let Some(bits) = self.bits else { return most.clone() };
        // A jump starts at a multiple of its length, as it would within one long jump, so that it
        // meets the same phases of whatever repeats, and the results of a jump that was cut.
        let (strides, rest) = self.done.div_rem(&self.stride.into());
        let length = if *most < BigUint::from(self.stride) << bits {
            return most.clone();
        } else if rest.is_zero() {
            let aligned = strides.trailing_zeros().map_or(bits, |zeros| zeros.min(bits));
            BigUint::from(self.stride) << aligned
        } else {
            self.stride - rest
        };
        debug_assert!(!length.is_zero() && length <= *most);
        length
    }

    /// Makes the jumps multiples of `stride` generations, and about as long as they were.
    pub fn set_stride(&mut self, stride: u64) {
        let longest = self.bits.map(|bits| BigUint::from(self.stride) << bits);
        self.bits = longest.map(|longest| (longest / stride).bits().max(LEAST_BITS + 1) - 1);
        self.stride = stride;
        self.done = BigUint::ZERO;
    }

    /// Whether a jump of `length` should be given up for shorter ones, when its `effort` is worth
    /// `progress` generations.
    pub fn should_cut(&self, length: &BigUint, progress: f64, effort: Effort) -> bool {
        if effort.results <= self.patience(length, progress, effort) * self.aim() {
            return false;
        }
        let strides = length / self.stride;
        let can_be_shorter = strides.bits() > LEAST_BITS + 1;
        // The partial results of another count are its own work, and no price of a short jump.
        let is_too_short = strides.count_ones() == 1 && !effort.is_mostly_full();
        can_be_shorter && !is_too_short
    }

    /// How many times its aim a jump may take.
    fn patience(&self, length: &BigUint, progress: f64, effort: Effort) -> u64 {
        // Its frames hold the last doubling, so a stop can salvage that even after a collection.
        if self.bits.is_none() && progress >= LEARNT {
            return NEAR_END * PATIENCE;
        }
        // Until the first collection a cut loses nothing, since the memo still leads to where it was.
        if effort.is_crowded && !self.was_cut {
            return 1;
        }
        // Shorter jumps have a price, which a whole count that is well on its way need not pay.
        let is_near_end = self.bits.is_none() && progress * NEAR_END as f64 >= roughly(length);
        if is_near_end && !effort.has_collected { NEAR_END * PATIENCE } else { PATIENCE }
    }

    /// Takes note of a jump of `length` that was cut when its work was worth `progress` generations.
    pub fn cut(&mut self, length: &BigUint, progress: &BigUint) {
        let mut affordable = (progress / (PATIENCE * self.stride)).bits();
        if self.bits.is_none() {
            self.done = BigUint::ZERO;
            affordable = affordable.max(FIRST_BITS);
        }
        let half = (length / self.stride).bits().saturating_sub(2);
        self.bits = Some(affordable.min(half).max(LEAST_BITS));
        self.cheap_jumps = 0;
        self.was_cut = true;
    }

    /// Takes note of a jump of `length` whose bare frames did not fit in memory.
    pub fn overflowed(&mut self, length: &BigUint, error: Error) {
        // Much shorter, and at least by half. After a single generation nothing is left.
        let bits = (length.bits() / 4 * 3).min(length.bits().saturating_sub(2));
        let longest = if length.is_one() { BigUint::ZERO } else { BigUint::one() << bits };
        self.fit = Some(Fit { longest, error: Some(error) });
    }

    /// Takes note of a jump that got no further than `reached`, however often it collected.
    pub fn thrashed(&mut self, reached: &BigUint, error: Error) {
        let longest = BigUint::one() << reached.bits().saturating_sub(1);
        self.fit = Some(Fit { longest: longest.max(SHORTEST.into()), error: Some(error) });
    }

    /// Takes note of a jump of `length` that has fitted in memory.
    pub fn fitted(&mut self, length: &BigUint, is_last: bool, effort: Effort) {
        let Some(fit) = &mut self.fit else { return };
        if !effort.has_collected && fit.longest == *length {
            fit.longest <<= 1;
        }
        if is_last {
            fit.error = None;
        }
    }

    /// Takes note of a jump that moved the cells by `length`, which may be 0.
    pub fn passed(&mut self, length: &BigUint, effort: Effort) {
        if let Some(bits) = self.bits
            && *length == BigUint::from(self.stride) << bits
        {
            self.adjust(bits, effort);
        }
        self.spent += effort.results;
        self.done += length;
    }

    /// Sets the length from the `effort` of a jump of 2^`bits` strides.
    fn adjust(&mut self, bits: u64, effort: Effort) {
        let aim = self.aim();
        let is_cheap = effort.results < aim / CHEAP_SHARE;
        self.cheap_jumps = if is_cheap { self.cheap_jumps + 1 } else { 0 };
        // Half the length would have up to twice the share of partial results, or more.
        let may_be_shorter = Effort { partial: 4 * effort.partial, ..effort }.is_mostly_full();
        self.bits = if self.cheap_jumps >= CHEAP_JUMPS {
            None
        } else if effort.results < aim / 2 || !effort.is_mostly_full() {
            Some(bits + 1)
        } else if effort.results > 2 * aim && may_be_shorter {
            Some((bits - 1).max(LEAST_BITS))
        } else {
            Some(bits)
        };
    }

    /// The results that a jump should take.
    fn aim(&self) -> u64 {
        (self.spent / AIM_SHARE).clamp(LEAST_AIM * self.slice, MOST_AIM * self.slice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cheap_jumps_after_a_cut_start_at_multiples_of_their_length_until_the_count_is_astronomical()
    {
        let jumps = |bits: u32| {
            let count = BigUint::from(1u8) << bits;
            let mut length = JumpLength::new(1000);
            length.cut(&count, &BigUint::ZERO);
            let mut done = BigUint::ZERO;
            let mut aligned = Vec::new();
            while done < count {
                let next = length.next(&(&count - &done)).unwrap();
                aligned.push(done.is_multiple_of(&next));
                length.passed(&next, Effort { results: 10, partial: 10, ..Effort::default() });
                done += next;
            }
            aligned
        };
        assert_eq!(jumps(40), [true; 35]);
        // The first length comes twice, and the rest is one jump.
        assert_eq!(jumps(3000).len(), CHEAP_JUMPS as usize + 2);
    }

    #[test]
    fn a_whole_count_is_cut_before_the_first_collection_and_else_only_if_far_from_its_end() {
        let count = BigUint::from(1u32 << 30);
        // The time slices after which it is cut.
        let cut_at = |length: &JumpLength, share_done: f64, is_crowded: bool| {
            (1..).find(|&results| {
                let effort = Effort { results, is_crowded, ..Effort::default() };
                length.should_cut(&count, share_done * roughly(&count), effort)
            })
        };
        let mut length = JumpLength::new(1);
        assert_eq!(cut_at(&length, 0.01, false), Some(801));
        assert_eq!(cut_at(&length, 0.2, false), Some(6401));
        assert_eq!(cut_at(&length, 0.2, true), Some(101));
        assert_eq!(cut_at(&length, LEARNT / roughly(&count), true), Some(6401));
        length.cut(&count, &BigUint::ZERO);
        assert_eq!(cut_at(&length, 0.2, true), Some(801));
    }
}
