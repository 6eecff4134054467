//! Steps many 64x64 squares at once, as [`blocks`](super::blocks) does 32x32 ones.
//!
//! A square is four blocks. Its western two lie in one lane, one above the other, and its eastern
//! two in the next, so a row is a pair of lanes.

use super::code::{Code, Scratch};
use super::column::{Block, Column, LANES, gather, leaf, scatter};
use super::cpu::Work;
use super::routine::{SHEET, TOP};
use super::vector::{Octet, Vector};

/// The rows and columns around a square's middle block.
const MARGIN: usize = 16;

/// Squares to step in place.
pub struct LargeSquares<'a> {
    pub code: &'a Code,
    pub scratch: &'a mut Scratch,
    /// As for [`Kernel::step_large_squares`](super::Kernel::step_large_squares).
    pub blocks: &'a mut [Block],
    pub generations: usize,
    pub odd_start: bool,
}

impl Work for LargeSquares<'_> {
    #[inline(always)]
    fn run<V: Vector>(mut self) {
        let (octet, blocks) = (LANES * self.code.planes, std::mem::take(&mut self.blocks));
        let (north, south) = blocks.split_at_mut(blocks.len() / 2);
        let mut south = south.chunks_mut(V::OCTETS * octet);
        for north in north.chunks_mut(V::OCTETS * octet) {
            let halves = [north, south.next().unwrap_or_default()];
            if V::OCTETS > 1 && (halves[0].len() > octet || !self.code.takes_any_width()) {
                self.step::<V>(halves);
            } else {
                self.step::<V::Octet>(halves);
            }
        }
    }
}

impl LargeSquares<'_> {
    /// Steps the northern and southern `halves` of no more squares than `V` has pairs of lanes.
    #[inline(always)]
    fn step<V: Vector>(&mut self, halves: [&mut [Block]; 2]) {
        let (code, generations) = (self.code, self.generations.min(MARGIN));
        let (memory, planes) = (code.memory::<V>(self.scratch), code.planes);
        for (half, blocks) in halves.iter().enumerate() {
            for (octet, blocks) in blocks.chunks(LANES * planes).enumerate() {
                for plane in 0..planes {
                    let rows = &mut memory[plane * SHEET + TOP + 32 * half..][..32];
                    gather(&blocks[plane..], planes, true, &mut Column { rows, octet });
                }
            }
        }
        // The rows that cannot reach the middle are left out.
        let idle = MARGIN - generations;
        for done in 0..generations {
            let odd = self.odd_start != (done % 2 == 1);
            code.step_rows(&mut memory[idle..], 64 - 2 * (idle + done), odd);
        }
        for (half, blocks) in halves.into_iter().enumerate() {
            for (octet, blocks) in blocks.chunks_mut(LANES * planes).enumerate() {
                for plane in 0..planes {
                    // Each generation has moved the rows up by one.
                    let rows = &mut memory[plane * SHEET + TOP + idle + MARGIN * half..][..MARGIN];
                    let column = Column { rows, octet };
                    let mut inner = [column.get(0); MARGIN];
                    for (y, row) in inner.iter_mut().enumerate() {
                        *row = column.get(y).shift_right::<16>().blend::<0xaa>(column.get(y));
                    }
                    scatter(leaf(inner), &mut blocks[plane..], planes, 0);
                }
            }
        }
    }
}
