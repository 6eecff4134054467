//! Steps many blocks at once, a different one in each lane.
//!
//! A vector holds the same row of several blocks, so the rows above and below are whole vectors and
//! nothing crosses lanes. Each generation spoils one more ring of cells at the block's edge, and
//! the spoilt rows are not computed.

use bytemuck::cast;

use super::code::{Code, Scratch};
use super::cpu::Work;
use super::routine::{SHEET, TOP};
use super::vector::{Octet, Vector};

/// 256 bits of a block: `LANES` rows, or one leaf.
pub type Chunk = [u32; 8];

/// Blocks to step in place, `LANES` of whose rows fill a [`Chunk`].
pub struct Blocks<'a, const LANES: usize> {
    pub code: &'a Code,
    pub scratch: &'a mut Scratch,
    /// Block after block, and in each plane after plane.
    pub chunks: &'a mut [Chunk],
    pub generations: usize,
    pub odd_start: bool,
    /// Whether each plane of a block comes as four leaves, and goes as one.
    pub as_leaves: bool,
}

impl<const LANES: usize> Work for Blocks<'_, LANES> {
    #[inline(always)]
    fn run<V: Vector>(mut self) {
        let per_octet = LANES * Self::CHUNKS * self.code.planes;
        let mut rest = std::mem::take(&mut self.chunks);
        while !rest.is_empty() {
            let (group, wide);
            wide = size_of::<V>() > size_of::<Chunk>()
                && rest.len() > per_octet
                && self.code.takes_any_width();
            let len =
                if wide { size_of::<V>() / size_of::<Chunk>() * per_octet } else { per_octet };
            (group, rest) = rest.split_at_mut(len.min(rest.len()));
            if wide { self.step::<V>(group) } else { self.step::<V::Octet>(group) }
        }
    }
}

impl<const LANES: usize> Blocks<'_, LANES> {
    const SIDE: usize = 256 / LANES;
    /// The chunks in one plane of a block.
    const CHUNKS: usize = Self::SIDE / LANES;

    /// Steps a `group` of no more blocks than `V` has lanes.
    #[inline(always)]
    fn step<V: Vector>(&mut self, group: &mut [Chunk]) {
        let generations = self.generations.min(Self::SIDE / 2 - 1);
        let (planes, octets) = (self.code.planes, size_of::<V>() / size_of::<Chunk>());
        let memory = self.code.memory::<V>(self.scratch);
        for (octet, blocks) in group.chunks(LANES * Self::CHUNKS * planes).enumerate() {
            for plane in 0..planes {
                let rows = &mut memory[plane * SHEET + TOP..][..Self::SIDE];
                let mut column = Column { rows: bytemuck::cast_slice_mut(rows), octets, octet };
                let blocks = &blocks[plane * Self::CHUNKS..];
                Self::gather::<V::Octet>(blocks, planes, self.as_leaves, &mut column);
            }
        }
        for done in 0..generations {
            self.code.step_rows(memory, Self::SIDE - 2 * done, self.odd_start != (done % 2 == 1));
        }
        for (octet, blocks) in group.chunks_mut(LANES * Self::CHUNKS * planes).enumerate() {
            for plane in 0..planes {
                // Each generation has moved the rows up by one.
                let skipped = if self.as_leaves { 8 } else { generations / LANES * LANES };
                let rows = &mut memory[plane * SHEET + TOP + skipped - generations..][..Self::SIDE];
                let column = Column { rows: bytemuck::cast_slice_mut(rows), octets, octet };
                let blocks = &mut blocks[plane * Self::CHUNKS..];
                if LANES == 8 && self.as_leaves {
                    Self::put(middle_leaf::<V::Octet, LANES>(&column), blocks, planes);
                    continue;
                }
                for chunk in skipped / LANES..Self::CHUNKS - skipped / LANES {
                    let mut rows = [column.get(0); LANES];
                    for (y, row) in rows.iter_mut().enumerate() {
                        *row = column.get(chunk * LANES + y - skipped);
                    }
                    Self::put(rows, &mut blocks[chunk..], planes);
                }
            }
        }
    }

    /// Puts the first plane of each of `blocks` into a lane of `column`.
    #[inline(always)]
    fn gather<O: Octet>(blocks: &[Chunk], planes: usize, as_leaves: bool, column: &mut Column<O>) {
        // Spare lanes repeat the first block.
        let mut lanes = [&blocks[..Self::CHUNKS]; LANES];
        for (lane, block) in lanes.iter_mut().enumerate() {
            let start = lane * planes * Self::CHUNKS;
            *block = blocks.get(start..start + Self::CHUNKS).unwrap_or(block);
        }
        if LANES == 8 && as_leaves {
            for half in [0, 1] {
                let (west, east) =
                    (take::<O, LANES>(&lanes, 2 * half), take::<O, LANES>(&lanes, 2 * half + 1));
                for word in 0..LANES {
                    let rows = swap_halves([west[word], east[word]]);
                    column.set(16 * half + 2 * word + LOW_HALF, rows[0]);
                    column.set(16 * half + 2 * word + 1 - LOW_HALF, rows[1]);
                }
            }
            return;
        }
        for chunk in 0..Self::CHUNKS {
            for (y, &row) in take::<O, LANES>(&lanes, chunk).iter().enumerate() {
                column.set(chunk * LANES + y, row);
            }
        }
    }

    /// Stores each lane of `words` in the first chunk of one of `blocks`.
    #[inline(always)]
    fn put<O: Octet>(words: [O; LANES], blocks: &mut [Chunk], planes: usize) {
        for (lane, &words) in O::transpose(words).iter().enumerate() {
            if let Some(chunk) = blocks.get_mut(lane * planes * Self::CHUNKS) {
                *chunk = cast(words);
            }
        }
    }
}

/// One octet of each of some rows, which are `octets` wide.
struct Column<'a, O> {
    rows: &'a mut [O],
    octets: usize,
    octet: usize,
}

impl<O: Octet> Column<'_, O> {
    #[inline(always)]
    fn get(&self, y: usize) -> O {
        self.rows[y * self.octets + self.octet % self.octets]
    }

    #[inline(always)]
    fn set(&mut self, y: usize, row: O) {
        self.rows[y * self.octets + self.octet % self.octets] = row;
    }
}

/// Which of the two 16-bit rows in a word of a leaf is its low half.
const LOW_HALF: usize = cfg!(target_endian = "big") as usize;

/// The words of one chunk of each of `blocks`, a block in each lane.
#[inline(always)]
fn take<O: Octet, const LANES: usize>(blocks: &[&[Chunk]; LANES], chunk: usize) -> [O; LANES] {
    let mut chunks = [O::zeroed(); LANES];
    for lane in 0..LANES {
        chunks[lane] = cast(blocks[lane][chunk]);
    }
    O::transpose(chunks)
}

/// The low halves of two words side by side, and their high halves.
#[inline(always)]
fn swap_halves<O: Octet>([first, second]: [O; 2]) -> [O; 2] {
    let low = O::splat(0xffff);
    [first & low | second.shift_left::<16>(), first.shift_right::<16>() | second.and_not(low)]
}

/// The words of the leaf that is made of the middle columns of the first 16 rows of `column`.
#[inline(always)]
fn middle_leaf<O: Octet, const LANES: usize>(column: &Column<O>) -> [O; LANES] {
    let (mut words, low) = ([O::zeroed(); LANES], O::splat(0xffff));
    for (at, word) in words.iter_mut().enumerate() {
        let (first, second) = (column.get(2 * at + LOW_HALF), column.get(2 * at + 1 - LOW_HALF));
        *word = first.shift_right::<8>() & low | second.shift_left::<8>().and_not(low);
    }
    words
}
