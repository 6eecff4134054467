//! Moves blocks into the lanes of a column of vectors, and back.

use bytemuck::{cast, cast_mut, cast_ref, cast_slice_mut};

use super::vector::{Octet, Vector};

/// One plane of a 32x32 block: its rows, or four leaves.
pub type Block = [u32; 32];
/// Eight rows of a block, or one leaf.
type Chunk = [u32; 8];

/// The lanes of an [`Octet`].
pub const LANES: usize = 8;
/// Which of the two 16-bit rows in a word of a leaf is its low half.
const LOW_HALF: usize = cfg!(target_endian = "big") as usize;

/// One octet of each of some rows.
pub struct Column<'a, V> {
    pub rows: &'a mut [V],
    pub octet: usize,
}

impl<V: Vector> Column<'_, V> {
    #[inline(always)]
    pub fn get(&self, y: usize) -> V::Octet {
        bytemuck::cast_slice(self.rows)[y * V::OCTETS + self.octet % V::OCTETS]
    }

    #[inline(always)]
    fn set(&mut self, y: usize, row: V::Octet) {
        cast_slice_mut(self.rows)[y * V::OCTETS + self.octet % V::OCTETS] = row;
    }
}

/// Puts the first plane of each of `blocks` into a lane of `column`.
#[inline(always)]
pub fn gather<V: Vector>(blocks: &[Block], planes: usize, as_leaves: bool, column: &mut Column<V>) {
    // Spare lanes repeat the first block.
    let mut lanes = [&blocks[0]; LANES];
    for (lane, block) in lanes.iter_mut().enumerate() {
        *block = blocks.get(lane * planes).unwrap_or(block);
    }
    for half in [0, 1] {
        let first = words::<V::Octet>(&lanes, 2 * half);
        let second = words::<V::Octet>(&lanes, 2 * half + 1);
        for at in 0..LANES {
            if as_leaves {
                let (west, east, low) = (first[at], second[at], V::Octet::splat(0xffff));
                column.set(16 * half + 2 * at + LOW_HALF, west & low | east.shift_left::<16>());
                column.set(
                    16 * half + 2 * at + 1 - LOW_HALF,
                    west.shift_right::<16>() | east.and_not(low),
                );
            } else {
                column.set(16 * half + at, first[at]);
                column.set(16 * half + LANES + at, second[at]);
            }
        }
    }
}

/// The words of one chunk of each of `blocks`, a block in each lane.
#[inline(always)]
fn words<O: Octet>(blocks: &[&Block; LANES], chunk: usize) -> [O; LANES] {
    let mut chunks = [O::zeroed(); LANES];
    for lane in 0..LANES {
        chunks[lane] = cast(cast_ref::<_, [Chunk; 4]>(blocks[lane])[chunk]);
    }
    O::transpose(chunks)
}

/// Stores each lane of `words` in one chunk of the first plane of one of `blocks`.
#[inline(always)]
pub fn scatter<O: Octet>(words: [O; LANES], blocks: &mut [Block], planes: usize, chunk: usize) {
    for (lane, &words) in O::transpose(words).iter().enumerate() {
        if let Some(block) = blocks.get_mut(lane * planes) {
            cast_mut::<_, [Chunk; 4]>(block)[chunk] = cast(words);
        }
    }
}

/// The words of the leaf in the low half of each lane of 16 `rows`.
#[inline(always)]
pub fn leaf<O: Octet>(rows: [O; 2 * LANES]) -> [O; LANES] {
    let mut words = [O::splat(0xffff); LANES];
    for (at, word) in words.iter_mut().enumerate() {
        *word = *word & rows[2 * at + LOW_HALF] | rows[2 * at + 1 - LOW_HALF].shift_left::<16>();
    }
    words
}
