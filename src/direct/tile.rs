//! How a tile's cells lie in memory, and what it knows of its neighbours.

use wide::u32x8;

use crate::kernel::folded::Folded;

/// The side of a tile.
pub const SIDE: usize = 28;
/// The generations in a whole step, and the rows and columns borrowed from a neighbour.
pub const STEP: usize = 32 - SIDE;
/// The cells of a row in phase 0.
pub const ROW: u32 = (1 << SIDE) - 1;
/// The tile that stands for all that do not exist. It stays empty.
pub const NOWHERE: u32 = 0;
/// The tiles whose due flags make one word.
pub const GROUP: usize = 64;

/// A tile's column and row.
pub type Place = (i64, i64);

/// One plane of one phase of a tile, as the part of its block that is not borrowed: the first 28
/// rows and columns in phase 0, and the last in phase 1. The rest is zero.
pub type Cells = Folded<u32x8>;

/// Where row `y` is among the 32 words of a tile's [`Cells`].
#[inline(always)]
pub fn word_of(y: usize) -> usize {
    y % 4 * 8 + y / 4 % 8
}

/// The words of `cells`.
#[inline(always)]
pub fn words(cells: &Cells) -> &[u32; 32] {
    bytemuck::cast_ref(cells)
}

/// The same, to change.
#[inline(always)]
pub fn words_mut(cells: &mut Cells) -> &mut [u32; 32] {
    bytemuck::cast_mut(cells)
}

/// Whether no plane of a tile has a cell.
#[inline(always)]
pub fn is_empty(planes: &[Cells]) -> bool {
    planes.iter().fold(u32x8::ZERO, |any, &[a, b, c, d]| any | a | b | c | d) == u32x8::ZERO
}

/// The directions in which `phase` borrows: across, down or up, and diagonally. What it makes is
/// borrowed by the same three neighbours.
pub fn directions(phase: usize) -> [Place; 3] {
    let sign = if phase == 0 { 1 } else { -1 };
    [(sign, 0), (0, sign), (sign, sign)]
}

/// Where a sweep changed a tile: bit j for anywhere in lane j, and bit 8 + j for the columns of
/// that lane that a neighbour borrows.
pub type Changes = u32;

/// The changes, made by a sweep of `phase`, that each of its [`directions`] sees.
#[inline(always)]
pub const fn seen(phase: usize) -> [Changes; 3] {
    let lane = if phase == 0 { 1 << 7 } else { 1 };
    [0xff00, lane, lane << 8]
}

/// The neighbours of a tile in one phase.
#[derive(Clone, Copy)]
pub struct Links {
    /// In the order of [`directions`].
    pub tiles: [u32; 3],
    /// The changes that a neighbour would see which does not exist yet.
    pub unseen: Changes,
}

impl Links {
    /// No neighbours.
    pub fn none(phase: usize) -> Self {
        Self::to([NOWHERE; 3], phase)
    }

    pub fn to(tiles: [u32; 3], phase: usize) -> Self {
        let missing = tiles.into_iter().zip(seen(phase)).filter(|&(tile, _)| tile == NOWHERE);
        Self { tiles, unseen: missing.fold(0, |unseen, (_, seen)| unseen | seen) }
    }
}
