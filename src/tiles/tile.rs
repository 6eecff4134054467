//! How a tile's cells lie in memory, and what it knows of its neighbours.

use std::ops::{Deref, DerefMut};

use wide::u32x8;

use crate::kernel::Octet;
use crate::kernel::folded::{DOWN, Folded, UP};

/// The side of a tile.
pub const SIDE: usize = 28;
/// The generations in a whole step, and the rows and columns borrowed from a neighbour.
pub const STEP: usize = 32 - SIDE;
/// The cells of a row in half 0.
pub const ROW: u32 = (1 << SIDE) - 1;
/// The tile that stands for all that do not exist. It stays empty.
pub const NOWHERE: u32 = 0;

/// A tile's column and row.
pub type Place = (i64, i64);

/// One plane of one half of a tile, as the part of its block that is not borrowed: the first 28
/// rows and columns in half 0, and the last in half 1. The rest is zero.
pub type Cells = Folded<u32x8>;

/// A list of [`Cells`], each of which fills two whole cache lines.
#[derive(Default)]
pub struct CellList(Vec<Aligned>);

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(128))]
struct Aligned(Cells);

impl CellList {
    /// Cuts it to `len`, or adds empty cells.
    pub fn resize(&mut self, len: usize) {
        self.0.resize(len, Aligned::default());
    }
}

impl Deref for CellList {
    type Target = [Cells];

    #[inline(always)]
    fn deref(&self) -> &[Cells] {
        bytemuck::cast_slice(&self.0)
    }
}

impl DerefMut for CellList {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Cells] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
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

/// Whether there are no `cells`.
#[inline(always)]
pub fn is_empty(&[a, b, c, d]: &Cells) -> bool {
    a | b | c | d == u32x8::ZERO
}

/// The number of `cells`.
#[inline(always)]
pub fn population(cells: &Cells) -> u32 {
    bytemuck::cast_ref::<_, [u64; 16]>(cells).iter().map(|pair| pair.count_ones()).sum()
}

/// The first column and row of the tile at `place`. The first tile starts a little before the cell
/// (0, 0), so that the rim of an area that starts there needs no tiles of its own.
#[inline(always)]
pub fn corner((x, y): Place) -> [i64; 2] {
    [x * SIDE as i64 - STEP as i64, y * SIDE as i64 - STEP as i64]
}

/// The tile that holds the cell at (`x`, `y`).
#[inline(always)]
pub fn place_of(x: i64, y: i64) -> Place {
    let line = |at: i64| (at + STEP as i64).div_euclid(SIDE as i64);
    (line(x), line(y))
}

/// The part of a row or column of cells that lies in one tile.
pub struct Overlap {
    /// The tile's column or row.
    pub place: i64,
    /// Where the part starts in the tile.
    pub in_tile: usize,
    /// Where it starts in the whole.
    pub in_whole: usize,
    pub len: usize,
}

/// The parts of the `len` cells from `start`.
#[inline(always)]
pub fn overlaps(start: i64, len: usize) -> impl Iterator<Item = Overlap> {
    let (mut place, _) = place_of(start, 0);
    let mut in_tile = (start - corner((place, 0))[0]) as usize;
    let mut in_whole = 0;
    std::iter::from_fn(move || {
        let part = Overlap { place, in_tile, in_whole, len: (len - in_whole).min(SIDE - in_tile) };
        place += 1;
        in_tile = 0;
        in_whole += part.len;
        (part.len > 0).then_some(part)
    })
}

/// The directions in which `half` borrows: across, down or up, and diagonally. What it makes is
/// borrowed by the same three neighbours.
pub fn directions(half: usize) -> [Place; 3] {
    let sign = if half == 0 { 1 } else { -1 };
    [(sign, 0), (0, sign), (sign, sign)]
}

/// Where a sweep changed a tile: bit j for anywhere in lane j, and bit 8 + j for the columns of
/// that lane that a neighbour borrows.
pub type Changes = u16;

/// The changes of a sweep with this `SLIDE`, from the columns that `changed` in each lane.
#[inline(always)]
pub fn changes<V: Octet, const SLIDE: bool>(changed: V) -> Changes {
    !(changed.zero_lanes() | lent::<V, SLIDE>(changed).zero_lanes() << 8) as Changes
}

/// The `columns`, made by a sweep with this `SLIDE`, that the neighbour across borrows.
#[inline(always)]
pub fn lent<V: Octet, const SLIDE: bool>(columns: V) -> V {
    match SLIDE {
        DOWN => columns.shift_right::<{ SIDE as i32 }>(),
        UP => columns.shift_left::<{ SIDE as i32 }>(),
    }
}

/// The changes, made by a sweep of `half`, that each of its [`directions`] sees.
#[inline(always)]
pub const fn seen(half: usize) -> [Changes; 3] {
    let lane = if half == 0 { 1 << 7 } else { 1 };
    [0xff00, lane, lane << 8]
}

/// The neighbours of a tile in one half.
#[derive(Clone, Copy)]
pub struct Links {
    /// In the order of [`directions`].
    pub tiles: [u32; 3],
    /// The changes that a neighbour would see which does not exist yet.
    pub unseen: Changes,
    /// Whether the tile is near an edge.
    pub is_border: bool,
}

impl Links {
    /// No neighbours.
    pub fn none(half: usize, is_border: bool) -> Self {
        let [across, vertical, diagonal] = seen(half);
        Self { tiles: [NOWHERE; 3], unseen: across | vertical | diagonal, is_border }
    }

    /// Takes note of the neighbour in direction `which`.
    pub fn set(&mut self, half: usize, which: usize, neighbour: u32) {
        self.tiles[which] = neighbour;
        let missing = (0..3).filter(|&which| self.tiles[which] == NOWHERE);
        self.unseen = missing.fold(0, |unseen, which| unseen | seen(half)[which]);
    }
}
