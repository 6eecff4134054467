//! Steps many 32x32 blocks at once, a different one in each lane.
//!
//! A vector holds the same row of several blocks, so the rows above and below are whole vectors and
//! nothing crosses lanes. Each generation spoils one more ring of cells at the block's edge, and
//! the spoilt rows are not computed. Blocks that would leave most lanes empty are folded instead.

use bytemuck::{cast, cast_mut, cast_ref, cast_slice_mut};

use super::code::{Code, Scratch, grow};
use super::cpu::Work;
use super::folded::{Folded, UP, word_of};
use super::routine::{SHEET, TOP};
use super::vector::{Octet, Vector};

/// One plane of a block: its rows, or four leaves.
pub type Block = [u32; 32];
/// Eight rows of a block, or one leaf.
type Chunk = [u32; 8];

/// The lanes of an [`Octet`].
const LANES: usize = 8;
/// The most blocks that are quicker folded.
const FEW: usize = 3;
/// The rows and columns around a block's middle leaf.
const MARGIN: usize = 8;
/// Which of the two 16-bit rows in a word of a leaf is its low half.
const LOW_HALF: usize = cfg!(target_endian = "big") as usize;

/// Blocks to step in place.
pub struct Blocks<'a> {
    pub code: &'a Code,
    pub scratch: &'a mut Scratch,
    /// Block after block, and in each plane after plane.
    pub blocks: &'a mut [Block],
    pub generations: usize,
    pub odd_start: bool,
    /// Whether each plane of a block comes as four leaves, and goes as its middle one.
    pub as_leaves: bool,
}

impl Work for Blocks<'_> {
    #[inline(always)]
    fn run<V: Vector>(mut self) {
        self.generations = self.generations.min(if self.as_leaves { MARGIN } else { 15 });
        let (planes, widest) = (self.code.planes, size_of::<V>() / size_of::<u32>());
        let mut rest = std::mem::take(&mut self.blocks);
        while rest.len() > FEW * planes {
            let is_wide =
                widest > LANES && (rest.len() > LANES * planes || !self.code.takes_any_width());
            let (group, len) = (rest, if is_wide { widest } else { LANES } * planes);
            let (group, others) = group.split_at_mut(len.min(group.len()));
            if is_wide {
                self.step::<V>(group)
            } else {
                self.step::<V::Octet>(group)
            }
            rest = others;
        }
        if !rest.is_empty() {
            self.step_folded::<V>(rest);
        }
    }
}

impl Blocks<'_> {
    /// Steps a `group` of no more blocks than `V` has lanes.
    #[inline(always)]
    fn step<V: Vector>(&mut self, group: &mut [Block]) {
        let Self { code, generations, as_leaves, .. } = *self;
        let (memory, planes) = (code.memory::<V>(self.scratch), code.planes);
        for (octet, blocks) in group.chunks(LANES * planes).enumerate() {
            for plane in 0..planes {
                let rows = &mut memory[plane * SHEET + TOP..][..32];
                gather(&blocks[plane..], planes, as_leaves, &mut Column { rows, octet });
            }
        }
        // The rows that cannot reach the middle leaf are left out.
        let idle = if as_leaves { MARGIN - generations } else { 0 };
        for done in 0..generations {
            let odd = self.odd_start != (done % 2 == 1);
            code.step_rows(&mut memory[idle..], 32 - 2 * (idle + done), odd);
        }
        let first = if as_leaves { 1 } else { generations / LANES };
        for (octet, blocks) in group.chunks_mut(LANES * planes).enumerate() {
            for plane in 0..planes {
                // Each generation has moved the rows up by one.
                let rows = &mut memory[plane * SHEET + TOP + first * LANES - generations..][..32];
                let (column, blocks) = (Column { rows, octet }, &mut blocks[plane..]);
                if as_leaves {
                    scatter(middle_leaf(&column), blocks, planes, 0);
                    continue;
                }
                for chunk in first..4 - first {
                    let mut rows = [column.get(0); LANES];
                    for (y, row) in rows.iter_mut().enumerate() {
                        *row = column.get((chunk - first) * LANES + y);
                    }
                    scatter(rows, blocks, planes, chunk);
                }
            }
        }
    }

    /// Steps a `group` of at most [`FEW`] blocks.
    #[inline(always)]
    fn step_folded<V: Vector>(&mut self, group: &mut [Block]) {
        let Self { code, generations, as_leaves, .. } = *self;
        let mut folded = std::mem::take(&mut self.scratch.folded);
        if folded.len() < group.len() {
            grow(&mut folded, group.len());
        }
        for (block, folded) in group.iter().zip(&mut folded) {
            let (leaves, words): (&[[u16; 16]; 4], &mut Block) =
                (cast_ref(block), cast_mut(folded));
            for y in 0..32 {
                let half = |side: usize| u32::from(leaves[y / 16 * 2 + side][y % 16]);
                words[word_of(y)] = if as_leaves { half(0) | half(1) << 16 } else { block[y] };
            }
        }
        let blocks: &mut [Folded<V>] = cast_slice_mut(&mut folded[..group.len()]);
        for done in 0..generations {
            code.step_folded::<V, UP>(self.scratch, blocks, self.odd_start != (done % 2 == 1));
        }
        for (block, folded) in group.iter_mut().zip(&folded) {
            // Each generation has slid the cells up and to the left.
            let row =
                |y: usize| cast_ref::<_, Block>(folded)[word_of(y - generations)] << generations;
            if as_leaves {
                for (y, half) in cast_mut::<_, [u16; 64]>(block)[..16].iter_mut().enumerate() {
                    *half = (row(MARGIN + y) >> MARGIN) as u16;
                }
            } else {
                for (y, word) in block.iter_mut().enumerate().skip(generations) {
                    *word = row(y);
                }
            }
        }
        self.scratch.folded = folded;
    }
}

/// One octet of each of some rows.
struct Column<'a, V> {
    rows: &'a mut [V],
    octet: usize,
}

impl<V: Vector> Column<'_, V> {
    #[inline(always)]
    fn get(&self, y: usize) -> V::Octet {
        bytemuck::cast_slice(self.rows)[y * V::OCTETS + self.octet % V::OCTETS]
    }

    #[inline(always)]
    fn set(&mut self, y: usize, row: V::Octet) {
        cast_slice_mut(self.rows)[y * V::OCTETS + self.octet % V::OCTETS] = row;
    }
}

/// Puts the first plane of each of `blocks` into a lane of `column`.
#[inline(always)]
fn gather<V: Vector>(blocks: &[Block], planes: usize, as_leaves: bool, column: &mut Column<V>) {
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
fn scatter<O: Octet>(words: [O; LANES], blocks: &mut [Block], planes: usize, chunk: usize) {
    for (lane, &words) in O::transpose(words).iter().enumerate() {
        if let Some(block) = blocks.get_mut(lane * planes) {
            cast_mut::<_, [Chunk; 4]>(block)[chunk] = cast(words);
        }
    }
}

/// The words of the leaf that is made of the middle columns of the first 16 rows of `column`.
#[inline(always)]
fn middle_leaf<V: Vector>(column: &Column<V>) -> [V::Octet; LANES] {
    let low = V::Octet::splat(0xffff);
    let mut words = [low; LANES];
    for (at, word) in words.iter_mut().enumerate() {
        let (first, second) = (column.get(2 * at + LOW_HALF), column.get(2 * at + 1 - LOW_HALF));
        *word = first.shift_right::<8>() & low | second.shift_left::<8>().and_not(low);
    }
    words
}
