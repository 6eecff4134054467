//! The base case, and all that differs between kinds of leaf.
//!
//! A rule with a circuit has 16x16 leaves of bit planes, like a [`Tree`](crate::tree::Tree). A rule
//! table costs far more a cell, so it has 4x4 leaves of bytes and is memoized two levels further.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::store::{Arena, Key};
use crate::kernel::{self, Kernel, table};
use crate::rule::program::{DecisionTree, Program};
use crate::tree::{Level, NodeId, Plane};

/// The words in one bit plane of a leaf.
const PLANE_WORDS: usize = 4;
/// The words in a leaf of bytes.
const BYTE_WORDS: usize = 2;

/// A kind of leaf, with the rule that steps it.
#[derive(Clone)]
pub enum BaseCase {
    Bits(Kernel),
    Bytes(Arc<DecisionTree>),
}

/// The leaves in a square that is stepped.
#[derive(Clone, Copy)]
pub enum Leaves {
    Four,
    /// Only for leaves of bits. The squares come as their quarters: first the northern two of each,
    /// and then the southern.
    Sixteen,
}

/// Working memory for one thread.
#[derive(Default)]
pub struct Scratch {
    kernel: kernel::Scratch,
    blocks: Vec<[u32; 32]>,
    results: Vec<u64>,
}

impl BaseCase {
    pub fn new(program: &Program) -> Self {
        match program {
            Program::Table(table) => Self::Bytes(Arc::clone(table)),
            _ => Self::Bits(Kernel::new(program).unwrap_or_default()),
        }
    }

    /// The level of a leaf.
    pub fn leaf_level(&self) -> Level {
        match self {
            Self::Bits(_) => Level::LEAF,
            Self::Bytes(_) => Level(2),
        }
    }

    /// The words in a leaf.
    pub fn leaf_words(&self) -> usize {
        match self {
            Self::Bits(kernel) => PLANE_WORDS * kernel.planes(),
            Self::Bytes(_) => BYTE_WORDS,
        }
    }

    /// The words of the centre of each square, `generations` later. That may be 0, and at most a
    /// quarter of the square's side. Each of `squares` gives one leaf.
    pub fn step<'a>(
        &self,
        scratch: &'a mut Scratch,
        arena: &Arena,
        squares: &[Key],
        leaves: Leaves,
        generations: usize,
        odd_start: bool,
    ) -> &'a [u64] {
        let results = &mut scratch.results;
        results.clear();
        match self {
            Self::Bits(kernel) => {
                let blocks = blocks_of(squares, arena, kernel.planes(), &mut scratch.blocks);
                let step = match leaves {
                    Leaves::Four => Kernel::step_squares,
                    Leaves::Sixteen => Kernel::step_large_squares,
                };
                step(kernel, &mut scratch.kernel, blocks, generations, odd_start);
                for block in blocks {
                    results.extend(bytemuck::cast::<_, [[u64; PLANE_WORDS]; 4]>(*block)[0]);
                }
            }
            Self::Bytes(rule) => {
                for square in squares {
                    let mut block = join_bytes(square.quad().map(|id| load(arena.words(id))));
                    if generations > 0 {
                        table::step(rule, &mut block, generations);
                    }
                    results.extend(pack_bytes(|x, y| block[(2 + y) * 8 + 2 + x]));
                }
            }
        }
        results
    }
}

/// The kernel's blocks for `squares` of the leaves in `arena`.
#[inline(always)]
fn blocks_of<'a>(
    squares: &[Key],
    arena: &Arena,
    planes: usize,
    blocks: &'a mut Vec<[u32; 32]>,
) -> &'a mut [[u32; 32]] {
    if blocks.len() < squares.len() * planes {
        blocks.resize(squares.len() * planes, [0; 32]);
    }
    let words = arena.all_words().as_chunks::<PLANE_WORDS>().0;
    for (square, blocks) in squares.iter().zip(blocks.chunks_exact_mut(planes)) {
        for (plane, block) in blocks.iter_mut().enumerate() {
            let leaf = |id: NodeId| load::<PLANE_WORDS>(&words[id.index() * planes + plane]);
            let [nw, ne, sw, se] = square.quad();
            *block = bytemuck::cast([leaf(nw), leaf(ne), leaf(sw), leaf(se)]);
        }
    }
    &mut blocks[..squares.len() * planes]
}

/// The first words of a leaf.
#[inline(always)]
pub fn load<const N: usize>(words: &[AtomicU64]) -> [u64; N] {
    let words = &words[..N];
    std::array::from_fn(|index| words[index].load(Relaxed))
}

#[inline(always)]
pub fn pack_bits(plane: &Plane) -> [u64; PLANE_WORDS] {
    bytemuck::cast(*plane)
}

#[inline(always)]
pub fn unpack_bits(words: [u64; PLANE_WORDS]) -> Plane {
    bytemuck::cast(words)
}

#[inline(always)]
pub fn pack_bytes(cell: impl Fn(usize, usize) -> u8) -> [u64; BYTE_WORDS] {
    bytemuck::cast(std::array::from_fn::<u8, 16, _>(|index| cell(index % 4, index / 4)))
}

#[inline(always)]
pub fn unpack_bytes(words: [u64; BYTE_WORDS]) -> [[u8; 4]; 4] {
    bytemuck::cast(words)
}

#[inline(always)]
fn join_bytes(leaves: [[u64; BYTE_WORDS]; 4]) -> table::Block {
    let [nw, ne, sw, se] = leaves.map(unpack_bytes);
    let row = |y: usize| if y < 4 { [nw[y], ne[y]] } else { [sw[y - 4], se[y - 4]] };
    bytemuck::cast(std::array::from_fn::<_, 8, _>(row))
}
