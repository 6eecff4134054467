//! Vectors as plain arrays, which the compiler maps to the registers that the caller enabled.

use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

/// One row of a block.
pub trait Word:
    bytemuck::Pod
    + Default
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
}

impl Word for u32 {}
impl Word for u64 {}

/// The same row of `N` blocks.
#[derive(Clone, Copy)]
pub struct Lanes<W, const N: usize>(pub [W; N]);

impl<W: Word, const N: usize> Lanes<W, N> {
    #[inline(always)]
    fn zip(mut self, other: Self, operation: impl Fn(W, W) -> W) -> Self {
        for lane in 0..N {
            self.0[lane] = operation(self.0[lane], other.0[lane]);
        }
        self
    }

    /// Each cell's neighbour to the west.
    #[inline(always)]
    pub fn west(self) -> Self {
        self.zip(self, |row, _| row << 1)
    }

    /// Each cell's neighbour to the east.
    #[inline(always)]
    pub fn east(self) -> Self {
        self.zip(self, |row, _| row >> 1)
    }
}

macro_rules! lanewise {
    ($trait:ident, $method:ident) => {
        impl<W: Word, const N: usize> $trait for Lanes<W, N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, W::$method)
            }
        }
    };
}

lanewise!(BitAnd, bitand);
lanewise!(BitOr, bitor);
lanewise!(BitXor, bitxor);

impl<W: Word, const N: usize> Not for Lanes<W, N> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self.zip(self, |row, _| !row)
    }
}

/// The low and the high bit of `a + b + c`.
#[inline(always)]
pub fn add<W: Word, const N: usize>(
    a: Lanes<W, N>,
    b: Lanes<W, N>,
    c: Lanes<W, N>,
) -> [Lanes<W, N>; 2] {
    let either = a ^ b;
    [either ^ c, (a & b) | (either & c)]
}

/// Puts every `stride`th block into a lane of `rows`. Spare lanes keep what they held.
#[inline(always)]
pub fn gather<W: Word, const SIDE: usize, const N: usize>(
    blocks: &[[W; SIDE]],
    stride: usize,
    rows: &mut [[W; N]],
) {
    for (lane, block) in (0..N).zip(blocks.iter().step_by(stride)) {
        for y in 0..SIDE {
            rows[y][lane] = block[y];
        }
    }
}

/// The reverse of [`gather`], but for `margin` rows at the top and at the bottom.
#[inline(always)]
pub fn scatter<W: Word, const SIDE: usize, const N: usize>(
    rows: &[[W; N]],
    blocks: &mut [[W; SIDE]],
    stride: usize,
    margin: usize,
) {
    // Constant bounds let the loop unroll.
    let mut copy = |first: usize, end: usize| {
        for (lane, block) in (0..N).zip(blocks.iter_mut().step_by(stride)) {
            for y in first..end {
                block[y] = rows[y][lane];
            }
        }
    };
    if margin >= 8 { copy(8, SIDE - 8) } else { copy(0, SIDE) }
}
