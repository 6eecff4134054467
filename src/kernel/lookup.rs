//! Steps a two-state rule straight from its table, with AVX2's byte shuffles. It needs nothing
//! compiled, and takes the same time for any rule.
//!
//! One cell of every eight is done at a time, each in a byte of its own. The three cells above it and
//! the three in its row pick one of the table's 64 bytes, and the three below it pick the bit.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use bytemuck::cast;

use super::cpu::Cpu;
use super::routine::{STRIP, TOP};
use super::vector::Vector;
use crate::rule::Truth;

/// A shuffle looks among this many bytes.
const QUARTER: usize = 16;

/// A rule's table, on a processor that has AVX2.
#[derive(Debug)]
pub struct Lookup {
    /// Each quarter of the bytes, xored with the one before. A shuffle gives 0 for a negative index, so
    /// the quarters up to the one that is wanted add up to it, and the rest drop out.
    quarters: [[u8; QUARTER]; 4],
}

impl Lookup {
    /// `None` unless `cpu` has AVX2.
    pub fn new(cpu: Cpu, table: &Truth) -> Option<Self> {
        let byte = |index: usize| -> u8 {
            (0..8).map(|below| u8::from(table.get(below << 6 | index)) << below).sum()
        };
        let difference = |index: usize| byte(index) ^ index.checked_sub(QUARTER).map_or(0, byte);
        let quarters = cast(std::array::from_fn::<u8, 64, _>(difference));
        cpu.has_avx2().then_some(Self { quarters })
    }

    /// Does what [`Routine::step`](super::routine::Routine::step) does.
    #[inline(always)]
    pub fn step<V: Vector>(&self, memory: &mut [V], count: usize, stride: usize) {
        let rows = bytemuck::cast_slice_mut(&mut memory[TOP..]);
        // SAFETY: `new` makes a `Lookup` only for a processor that has AVX2.
        unsafe { self.look_up(rows, V::OCTETS, count, stride) }
    }

    /// `rows` has so many `octets` for each row.
    #[target_feature(enable = "avx2")]
    #[inline(never)]
    fn look_up(&self, rows: &mut [[u32; 8]], octets: usize, count: usize, stride: usize) {
        for y in (0..count - 2).step_by(stride) {
            for octet in 0..octets {
                let place = |row: usize| (y + row) * octets + octet;
                let mut old = [_mm256_setzero_si256(); STRIP + 2];
                for (row, cells) in old.iter_mut().enumerate() {
                    *cells = cast(rows[place(row)]);
                }
                for (row, cells) in self.strip(old).into_iter().enumerate() {
                    rows[place(row)] = cast(cells);
                }
            }
        }
    }

    /// The next generation of all the `old` rows but the first and the last.
    #[target_feature(enable = "avx2")]
    #[inline]
    fn strip(&self, old: [__m256i; STRIP + 2]) -> [__m256i; STRIP] {
        let bits = _mm256_set1_epi64x(i64::from_le_bytes([1, 2, 4, 8, 16, 32, 64, 128]));
        let mut new = [_mm256_setzero_si256(); STRIP];
        for column in (0..8).rev() {
            // In each byte, the cell in this column and the two beside it.
            let mut triples = old;
            for cells in &mut triples {
                let moved = match column {
                    0 => _mm256_slli_epi64::<1>(*cells),
                    _ => _mm256_srlv_epi64(*cells, _mm256_set1_epi64x(column - 1)),
                };
                *cells = _mm256_and_si256(moved, _mm256_set1_epi8(7));
            }
            for (y, cells) in new.iter_mut().enumerate() {
                let mut index = _mm256_or_si256(triples[y], _mm256_slli_epi16::<3>(triples[y + 1]));
                let mut byte = _mm256_setzero_si256();
                for quarter in self.quarters {
                    let quarter = _mm256_broadcastsi128_si256(cast(quarter));
                    byte = _mm256_xor_si256(byte, _mm256_shuffle_epi8(quarter, index));
                    index = _mm256_sub_epi8(index, _mm256_set1_epi8(QUARTER as i8));
                }
                let bit = _mm256_shuffle_epi8(bits, triples[y + 2]);
                let lives = _mm256_cmpeq_epi8(_mm256_and_si256(byte, bit), bit);
                // That is -1 where it holds, so this shifts it in from below.
                *cells = _mm256_sub_epi8(_mm256_add_epi8(*cells, *cells), lives);
            }
        }
        new
    }
}
