//! Steps many 32x32 blocks at once, a different one in each lane.
//!
//! A vector holds the same row of several blocks, so the rows above and below are whole vectors and
//! nothing crosses lanes. Each generation spoils one more ring of cells at the block's edge, and
//! the spoilt rows are not computed. Blocks that would leave most lanes empty are folded instead.

use bytemuck::{cast_mut, cast_ref, cast_slice_mut};

use super::code::{Code, Scratch, grow};
use super::column::{Block, Column, LANES, gather, leaf, scatter};
use super::cpu::Work;
use super::folded::{Folded, UP, word_of};
use super::routine::{SHEET, TOP};
use super::vector::Vector;

/// The most blocks that are quicker folded.
const FEW: usize = 3;
/// The rows and columns around a block's middle leaf.
const MARGIN: usize = 8;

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
        let planes = self.code.planes;
        let widest = size_of::<V>() / size_of::<u32>();
        let mut rest = std::mem::take(&mut self.blocks);
        while rest.len() > FEW * planes {
            let is_wide =
                widest > LANES && (rest.len() > LANES * planes || !self.code.takes_any_width());
            let lanes = if is_wide { widest } else { LANES };
            let len = rest.len().min(lanes * planes);
            let (group, others) = rest.split_at_mut(len);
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
                    let mut rows = [column.get(0); 2 * LANES];
                    for (y, row) in rows.iter_mut().enumerate() {
                        *row = column.get(y).shift_right::<{ MARGIN as i32 }>();
                    }
                    scatter(leaf(rows), blocks, planes, 0);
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
