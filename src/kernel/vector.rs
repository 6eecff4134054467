//! The vector operations that the kernel and the tiles are written in, and their portable form.
//!
//! Code that is generic over these traits gets wide instructions only where it is inlined into an
//! entry point of [`cpu`](super::cpu). So it is all `#[inline(always)]`, and has plain loops where
//! an iterator or `array::map` would hide a closure. `.ci/kernel-loops` checks the machine code.

use std::ops::{BitAnd, BitOr, BitXor, IndexMut};

use bytemuck::{Pod, bytes_of, cast, cast_slice, pod_read_unaligned};
use wide::{u32x8, u64x4};

/// A cache line, to which any vector is aligned.
#[derive(Clone, Copy, Debug, Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Line(pub [u32; 16]);

/// A register of one or two [`Octet`]s: rows of cells side by side. Bit x of a row is column x.
pub trait Vector:
    Pod + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    /// The same instruction set at 256 bits.
    type Octet: Octet;
    /// An array of as many as hold four octets.
    type Folded: Pod + IndexMut<usize, Output = Self>;

    const OCTETS: usize = size_of::<Self>() / size_of::<Self::Octet>();
    /// Whether [`Vector::ternary`] is one instruction.
    const HAS_TERNARY: bool = false;

    /// `self & !other`
    fn and_not(self, other: Self) -> Self;

    /// Each lane shifted towards its high bits.
    fn shift_left<const BITS: i32>(self) -> Self;

    /// Each lane shifted towards its low bits.
    fn shift_right<const BITS: i32>(self) -> Self;

    /// Each cell's neighbour to the west, with every odd lane lying east of the one before it.
    fn west(self) -> Self;

    /// The same to the east.
    fn east(self) -> Self;

    /// Lane i is this one's lane i + 1. The last of each octet is arbitrary.
    fn next_lanes(self) -> Self;

    /// Lane i is this one's lane i - 1. The first of each octet is arbitrary.
    fn previous_lanes(self) -> Self;

    /// This, but each octet ends with the first lane of that of `other`.
    fn ending_with(self, other: Self) -> Self;

    /// This, but each octet starts with the last lane of that of `other`.
    fn starting_with(self, other: Self) -> Self;

    /// Its octets but the first, and then the first of `next`.
    #[inline(always)]
    fn straddle(self, next: Self) -> Self {
        pod_read_unaligned(
            &bytes_of(&[self, next])[size_of::<Self::Octet>()..][..size_of::<Self>()],
        )
    }

    /// `lanes` in each octet.
    #[inline(always)]
    fn repeat(lanes: [u32; 8]) -> Self {
        pod_read_unaligned(&bytes_of(&[lanes; 2])[..size_of::<Self>()])
    }

    /// `word` in every lane.
    #[inline(always)]
    fn splat(word: u32) -> Self {
        Self::repeat([word; 8])
    }

    /// The bits that are in any of its octets.
    #[inline(always)]
    fn merged(self) -> Self::Octet {
        let octets: &[Self::Octet] = cast_slice(std::slice::from_ref(&self));
        octets[0] | octets[Self::OCTETS - 1]
    }

    /// All ones.
    #[inline(always)]
    fn ones() -> Self {
        Self::splat(u32::MAX)
    }

    /// In each place, bit `4a + 2b + c` of `TABLE`.
    #[inline(always)]
    fn ternary<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        let mut result = Self::zeroed();
        for case in (0..8).filter(|case| TABLE >> case & 1 == 1) {
            let is = |input: Self, bit| if case & bit == 0 { input ^ Self::ones() } else { input };
            result = result | is(a, 4) & is(b, 2) & is(c, 1);
        }
        result
    }
}

/// A register of eight 32-bit lanes.
pub trait Octet: Vector<Folded = [Self; 4]> {
    /// Lane i is the lane of this one that lane i of `order` names.
    fn permute(self, order: Self) -> Self;

    /// This, but with the lanes of `other` whose bits are set in `LANES`.
    fn blend<const LANES: i32>(self, other: Self) -> Self;

    /// A bit for each lane that is zero.
    fn zero_lanes(self) -> u32;

    /// Swaps the rows and columns of 8x8 lanes.
    fn transpose(rows: [Self; 8]) -> [Self; 8];
}

impl Vector for u32x8 {
    type Octet = Self;
    type Folded = [Self; 4];

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        self & !other
    }

    #[inline(always)]
    fn shift_left<const BITS: i32>(self) -> Self {
        self << BITS
    }

    #[inline(always)]
    fn shift_right<const BITS: i32>(self) -> Self {
        self >> BITS
    }

    #[inline(always)]
    fn west(self) -> Self {
        cast(west_in_low_bits(west_in_low_bits(cast(self)) << 1))
    }

    #[inline(always)]
    fn east(self) -> Self {
        cast(west_in_low_bits(west_in_low_bits(cast(self)) >> 1))
    }

    #[inline(always)]
    fn next_lanes(self) -> Self {
        let [a, b, c, d, e, f, g, h] = self.to_array();
        Self::new([b, c, d, e, f, g, h, a])
    }

    #[inline(always)]
    fn previous_lanes(self) -> Self {
        let [a, b, c, d, e, f, g, h] = self.to_array();
        Self::new([h, a, b, c, d, e, f, g])
    }

    #[inline(always)]
    fn ending_with(self, other: Self) -> Self {
        Octet::blend::<0x80>(self, Self::splat(other.as_array()[0]))
    }

    #[inline(always)]
    fn starting_with(self, other: Self) -> Self {
        Octet::blend::<1>(self, Self::splat(other.as_array()[7]))
    }
}

/// Pairs of lanes as rows of 64 cells, or the reverse.
#[inline(always)]
fn west_in_low_bits(pairs: u64x4) -> u64x4 {
    if cfg!(target_endian = "big") { pairs << 32 | pairs >> 32 } else { pairs }
}

impl Octet for u32x8 {
    #[inline(always)]
    fn permute(self, order: Self) -> Self {
        Self::new(order.to_array().map(|lane| self.as_array()[lane as usize % 8]))
    }

    #[inline(always)]
    fn blend<const LANES: i32>(self, other: Self) -> Self {
        let taken = Self::new(std::array::from_fn(|lane| -(LANES >> lane & 1) as u32));
        self & !taken | other & taken
    }

    #[inline(always)]
    fn zero_lanes(self) -> u32 {
        self.simd_eq(Self::ZERO).to_bitmask()
    }

    #[inline(always)]
    fn transpose(rows: [Self; 8]) -> [Self; 8] {
        std::array::from_fn(|x| Self::new(rows.map(|row| row.as_array()[x])))
    }
}
