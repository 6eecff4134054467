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

/// Stops the compiler from vectorizing the loop that this is in. A loop over rows is made of vectors
/// already, and vectorizing across them costs many shuffles.
#[inline(always)]
pub fn keep_rows_apart() {
    std::hint::black_box(());
}

/// Puts every `stride`th block into a lane of `rows`. Spare lanes repeat the first block.
#[inline(always)]
pub fn gather<W: Word, const SIDE: usize, const N: usize>(
    blocks: &[[W; SIDE]],
    stride: usize,
    rows: &mut [[W; N]],
) {
    let mut lanes = [&blocks[0]; N];
    for (lane, block) in lanes.iter_mut().zip(blocks.iter().step_by(stride)) {
        *lane = block;
    }
    for (y, row) in rows[..SIDE].iter_mut().enumerate() {
        for lane in 0..N {
            row[lane] = lanes[lane][y];
        }
    }
}

/// The reverse of [`gather`].
#[inline(always)]
pub fn scatter<W: Word, const SIDE: usize, const N: usize>(
    rows: &[[W; N]],
    blocks: &mut [[W; SIDE]],
    stride: usize,
) {
    let rows = &rows[..rows.len().min(SIDE)];
    if let (1, Ok(blocks)) = (stride, <&mut [[W; SIDE]; N]>::try_from(&mut *blocks)) {
        // With every lane in use, this compiles to a transposition in registers.
        for (y, row) in rows.iter().enumerate() {
            for lane in 0..N {
                blocks[lane][y] = row[lane];
            }
        }
        return;
    }
    for (lane, block) in (0..N).zip(blocks.iter_mut().step_by(stride)) {
        for (word, row) in block.iter_mut().zip(rows) {
            *word = row[lane];
        }
    }
}

/// In a word that holds two 16-bit rows, the place of the first and of the second.
const HALVES: [u32; 2] = if cfg!(target_endian = "little") { [0, 16] } else { [16, 0] };

/// Turns the 32-bit words of four leaves into the rows of their square.
#[inline(always)]
pub fn join_leaves<W: Word, const N: usize>(words: &mut [[W; N]]) {
    for half in words[..32].as_chunks_mut::<16>().0 {
        let leaves = *half;
        for (y, row) in half.iter_mut().enumerate() {
            let (west, east) = (Lanes(leaves[y / 2]), Lanes(leaves[8 + y / 2]));
            let place = HALVES[y % 2];
            *row = west.zip(east, |west, east| west << (16 - place) >> 16 | east >> place << 16).0;
        }
        keep_rows_apart();
    }
}

/// The words of the leaf in the middle of 32 rows of 32 bits.
#[inline(always)]
pub fn middle_leaf<W: Word, const N: usize>(rows: &[[W; N]]) -> [[W; N]; 8] {
    let (mut words, middle) = ([rows[0]; 8], |row: W| row << 8 >> 16);
    for (word, &[first, second]) in words.iter_mut().zip(rows[8..24].as_chunks().0) {
        let pack = |first, second| middle(first) << HALVES[0] | middle(second) << HALVES[1];
        *word = Lanes(first).zip(Lanes(second), pack).0;
        keep_rows_apart();
    }
    words
}
