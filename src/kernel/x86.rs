//! The vector operations in AVX2 and AVX-512.
//!
//! The invariant: the vector types are private, and reach other code only as type parameters of
//! the entry points below, which may be called only on a processor that has their instructions.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::ops::{BitAnd, BitOr, BitXor};

use bytemuck::{Pod, Zeroable, cast};

use super::cpu::Work;
use super::vector::{Octet, Vector};

/// Does `work` with AVX2.
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
#[inline(never)]
pub fn run_avx2<W: Work>(work: W) {
    work.run::<Ymm<false>>();
}

/// Does `work` with AVX-512.
#[target_feature(enable = "avx512f,avx512vl,bmi1,bmi2,popcnt")]
#[inline(never)]
pub fn run_avx512<W: Work>(work: W) {
    work.run::<Zmm>();
}

/// Calls `work`, compiled for AVX2 as far as it is inlined.
#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub fn widened<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Whether [`run_avx2`] and [`widened`] may be called.
pub fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt")
}

/// Whether [`run_avx512`] may be called too.
pub fn has_avx512() -> bool {
    has_avx2() && is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vl")
}

/// 256 bits, with or without AVX-512's three-input logic.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Ymm<const TERNARY: bool>(__m256i);

/// 512 bits.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Zmm(__m512i);

// SAFETY: a `__m512i` is 64 bytes without padding, and any bits are valid.
unsafe impl Zeroable for Zmm {}
// SAFETY: as above.
unsafe impl Pod for Zmm {}

/// Evaluates instructions that work on registers alone.
macro_rules! vector {
    ($value:expr) => {
        // SAFETY: by the module's invariant, the processor has the instructions of `Self`.
        unsafe { $value }
    };
}

/// Implements binary operators, each with one instruction.
macro_rules! operators {
    ([$($generics:tt)*] $type:ty: $trait:ident $method:ident $instruction:ident $($rest:ident)*) => {
        impl<$($generics)*> $trait for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(vector!($instruction(self.0, other.0)))
            }
        }
        operators!([$($generics)*] $type: $($rest)*);
    };
    ($generics:tt $type:ty:) => {};
}

operators!([const TERNARY: bool] Ymm<TERNARY>:
    BitAnd bitand _mm256_and_si256 BitOr bitor _mm256_or_si256 BitXor bitxor _mm256_xor_si256);
operators!([] Zmm:
    BitAnd bitand _mm512_and_si512 BitOr bitor _mm512_or_si512 BitXor bitxor _mm512_xor_si512);

impl Vector for Zmm {
    type Octet = Ymm<true>;
    type Folded = [Self; 2];

    const HAS_TERNARY: bool = true;

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(vector!(_mm512_andnot_si512(other.0, self.0)))
    }

    #[inline(always)]
    fn shift_left<const BITS: i32>(self) -> Self {
        Self(vector!(_mm512_sllv_epi32(self.0, _mm512_set1_epi32(BITS))))
    }

    #[inline(always)]
    fn shift_right<const BITS: i32>(self) -> Self {
        Self(vector!(_mm512_srlv_epi32(self.0, _mm512_set1_epi32(BITS))))
    }

    #[inline(always)]
    fn west(self) -> Self {
        Self(vector!(_mm512_slli_epi64::<1>(self.0)))
    }

    #[inline(always)]
    fn east(self) -> Self {
        Self(vector!(_mm512_srli_epi64::<1>(self.0)))
    }

    #[inline(always)]
    fn next_lanes(self) -> Self {
        Self(vector!(_mm512_alignr_epi32::<1>(self.0, self.0)))
    }

    #[inline(always)]
    fn previous_lanes(self) -> Self {
        Self(vector!(_mm512_alignr_epi32::<15>(self.0, self.0)))
    }

    #[inline(always)]
    fn ending_with(self, other: Self) -> Self {
        Self(vector!(_mm512_mask_alignr_epi32::<9>(self.0, 0x8080, other.0, other.0)))
    }

    #[inline(always)]
    fn starting_with(self, other: Self) -> Self {
        Self(vector!(_mm512_mask_alignr_epi32::<7>(self.0, 0x0101, other.0, other.0)))
    }

    #[inline(always)]
    fn straddle(self, next: Self) -> Self {
        Self(vector!(_mm512_alignr_epi32::<8>(next.0, self.0)))
    }

    #[inline(always)]
    fn ternary<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        Self(vector!(_mm512_ternarylogic_epi32::<TABLE>(a.0, b.0, c.0)))
    }
}

impl<const TERNARY: bool> Vector for Ymm<TERNARY> {
    type Octet = Self;
    type Folded = [Self; 4];

    const HAS_TERNARY: bool = TERNARY;

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(vector!(_mm256_andnot_si256(other.0, self.0)))
    }

    #[inline(always)]
    fn shift_left<const BITS: i32>(self) -> Self {
        Self(vector!(_mm256_slli_epi32::<BITS>(self.0)))
    }

    #[inline(always)]
    fn shift_right<const BITS: i32>(self) -> Self {
        Self(vector!(_mm256_srli_epi32::<BITS>(self.0)))
    }

    #[inline(always)]
    fn west(self) -> Self {
        Self(vector!(_mm256_slli_epi64::<1>(self.0)))
    }

    #[inline(always)]
    fn east(self) -> Self {
        Self(vector!(_mm256_srli_epi64::<1>(self.0)))
    }

    #[inline(always)]
    fn next_lanes(self) -> Self {
        self.permute(cast([1, 2, 3, 4, 5, 6, 7, 0]))
    }

    #[inline(always)]
    fn previous_lanes(self) -> Self {
        self.permute(cast([7, 0, 1, 2, 3, 4, 5, 6]))
    }

    #[inline(always)]
    fn ending_with(self, other: Self) -> Self {
        self.blend::<0x80>(Self::splat(cast::<_, [u32; 8]>(other)[0]))
    }

    #[inline(always)]
    fn starting_with(self, other: Self) -> Self {
        self.blend::<1>(Self::splat(cast::<_, [u32; 8]>(other)[7]))
    }

    #[inline(always)]
    fn ternary<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
        assert!(TERNARY);
        Self(vector!(_mm256_ternarylogic_epi32::<TABLE>(a.0, b.0, c.0)))
    }
}

impl<const TERNARY: bool> Octet for Ymm<TERNARY> {
    #[inline(always)]
    fn permute(self, order: Self) -> Self {
        Self(vector!(_mm256_permutevar8x32_epi32(self.0, order.0)))
    }

    #[inline(always)]
    fn blend<const LANES: i32>(self, other: Self) -> Self {
        Self(vector!(_mm256_blend_epi32::<LANES>(self.0, other.0)))
    }

    #[inline(always)]
    fn zero_lanes(self) -> u32 {
        vector!(_mm256_movemask_ps(cast(_mm256_cmpeq_epi32(self.0, Self::zeroed().0))) as u32)
    }

    #[inline(always)]
    fn transpose(mut rows: [Self; 8]) -> [Self; 8] {
        // First within the 128-bit halves, then the halves themselves.
        for half in [0, 4] {
            let [a, b] = [rows[half].0, rows[half + 1].0];
            let [c, d] = [rows[half + 2].0, rows[half + 3].0];
            let low = vector!((_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d)));
            let high = vector!((_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d)));
            for (at, (first, second)) in [(half, low), (half + 2, high)] {
                rows[at] = Self(vector!(_mm256_unpacklo_epi64(first, second)));
                rows[at + 1] = Self(vector!(_mm256_unpackhi_epi64(first, second)));
            }
        }
        for at in 0..4 {
            let [a, b] = [rows[at].0, rows[at + 4].0];
            rows[at] = Self(vector!(_mm256_permute2x128_si256::<0x20>(a, b)));
            rows[at + 4] = Self(vector!(_mm256_permute2x128_si256::<0x31>(a, b)));
        }
        rows
    }
}
