//! Builds a tree from runs of cells that come row by row.
//!
//! Runs gather in a band one leaf high. Short ones near the left are painted into a bitmap; of long
//! or distant ones only the two ends are kept. A finished band becomes a strip of leaves, so the
//! working memory is that of 16 rows, and a run or a gap costs the logarithm of its length.

mod scatter;
mod strips;

pub use scatter::Scatter;
use strips::{Stack, Strip};

use super::leaf::MAX_PLANES;
use super::span::Span;
use super::{LEAF_SIDE, Level, NodeId, Plane, Tree};
use crate::error::Result;
use crate::geometry::Point;

/// One plane of 64 columns of the band.
type Block = [u64; LEAF_SIDE];

const LEAF_BITS: u32 = Level::LEAF.0;
/// A longer run is cheaper as two edges.
const LONGEST_PAINTED: u64 = 1024;
/// The bitmap may always grow this large, and further if the band has the runs to justify it.
const FREE_BLOCKS: u64 = 2048;

/// From `x` on, the cells in `row` of the band have the bits of `state` flipped.
struct Edge {
    x: Span,
    row: u8,
    state: u8,
}

/// A tree under construction, with a current row that only moves down.
pub struct Builder {
    stack: Stack,
    planes: usize,
    band: Span,
    row: usize,
    /// The bitmap: `planes` blocks for each 64 columns. Zero between bands.
    blocks: Vec<Block>,
    /// A bit for each 64 columns that have been painted, and the indexes of the non-zero words.
    painted: Vec<u64>,
    painted_words: Vec<usize>,
    edges: Vec<Edge>,
    edge_bytes: u64,
    runs_in_band: u64,
}

impl Builder {
    /// A builder at row 0 for states of `planes` bits, which keeps within `limit` bytes.
    pub fn new(planes: usize, limit: u64) -> Self {
        Self {
            stack: Stack::new(planes, limit),
            planes,
            band: Span::ZERO,
            row: 0,
            blocks: Vec::new(),
            painted: Vec::new(),
            painted_words: Vec::new(),
            edges: Vec::new(),
            edge_bytes: 0,
            runs_in_band: 0,
        }
    }

    /// Sets `length` cells, at least one, of the current row from `x` on. Runs must not overlap.
    #[inline]
    pub fn run(&mut self, x: u64, length: u64, state: u8) -> Result<()> {
        self.runs_in_band += 1;
        let (column, offset) = (x / 64, x % 64);
        if length <= 64 - offset && column * (self.planes as u64) < self.blocks.len() as u64 {
            self.paint(column as usize, u64::MAX >> (64 - length) << offset, state);
            return Ok(());
        }
        self.wide_run(&Span::Near(x), &Span::Near(length), state)
    }

    /// [`Builder::run`] for each column, and length above a state's 8 bits, from left to right.
    #[inline]
    pub fn runs(&mut self, runs: &[(u64, u64)]) -> Result<()> {
        let (mut column, mut bits) = (0, 0);
        let width = if self.planes == 1 { self.blocks.len() as u64 } else { 0 };
        for &(x, run) in runs {
            let (offset, length) = (x % 64, run >> 8);
            if length > 64 - offset || x / 64 >= width {
                self.run(x, length, run as u8)?;
                continue;
            }
            // The runs of one word are painted together.
            if x / 64 != column {
                self.paint_live(column, std::mem::take(&mut bits));
                column = x / 64;
            }
            bits |= u64::MAX >> (64 - length) << offset;
            self.runs_in_band += 1;
        }
        self.paint_live(column, bits);
        Ok(())
    }

    #[inline(always)]
    fn paint_live(&mut self, column: u64, bits: u64) {
        if bits != 0 {
            self.paint(column as usize, bits, 1);
        }
    }

    /// [`Builder::run`] at any distance and of any length.
    pub fn wide_run(&mut self, x: &Span, length: &Span, state: u8) -> Result<()> {
        let end = x + length;
        if length.saturated() <= LONGEST_PAINTED && self.reach(end.saturated())? {
            let (mut x, end) = (x.low(), end.low());
            while x < end {
                let length = (end - x).min(64 - x % 64);
                self.paint((x / 64) as usize, u64::MAX >> (64 - length) << (x % 64), state);
                x += length;
            }
            return Ok(());
        }
        for x in [x.clone(), end] {
            // Sorting takes half as much again.
            self.edge_bytes += size_of::<Edge>() as u64 * 3 / 2 + x.heap_bytes();
            self.edges.push(Edge { x, row: self.row as u8, state });
        }
        self.stack.afford(self.band_bytes())
    }

    /// Moves down by `rows`.
    #[inline]
    pub fn down(&mut self, rows: &Span) -> Result<()> {
        let row = rows + self.row as u64;
        if row.saturated() >= LEAF_SIDE as u64 {
            self.close_band()?;
            self.band = &self.band + &(&row >> LEAF_BITS);
        }
        self.row = row.low() as usize % LEAF_SIDE;
        Ok(())
    }

    /// The number of the current row.
    pub fn y(&self) -> Span {
        &(&self.band << LEAF_BITS) + self.row as u64
    }

    /// The tree, with column 0 of row 0 at (0, 0).
    pub fn finish(mut self) -> Result<Tree> {
        self.close_band()?;
        self.stack.finish(Point::default())
    }

    #[inline(always)]
    fn paint(&mut self, column: usize, bits: u64, state: u8) {
        let row = self.row % LEAF_SIDE;
        if self.planes == 1 {
            self.blocks[column][row] |= bits;
        } else {
            let blocks = &mut self.blocks[column * self.planes..][..self.planes];
            for (plane, block) in blocks.iter_mut().enumerate() {
                block[row] |= bits * u64::from(state >> plane & 1);
            }
        }
        let word = &mut self.painted[column / 64];
        if *word == 0 {
            self.painted_words.push(column / 64);
        }
        *word |= 1 << (column % 64);
    }

    /// Widens the bitmap to `width` cells, unless that would take more memory than edges.
    fn reach(&mut self, width: u64) -> Result<bool> {
        let columns = width.div_ceil(64);
        let blocks = columns * self.planes as u64;
        if blocks > self.blocks.len() as u64 {
            if blocks > FREE_BLOCKS + self.runs_in_band / 2 {
                return Ok(false);
            }
            self.stack.afford(blocks * size_of::<Block>() as u64 + self.edge_bytes)?;
            self.blocks.resize(blocks as usize, Block::default());
            self.painted.resize(columns.div_ceil(64) as usize, 0);
        }
        Ok(true)
    }

    fn band_bytes(&self) -> u64 {
        size_of_val(&self.blocks[..]) as u64 + self.edge_bytes
    }

    fn close_band(&mut self) -> Result<()> {
        if self.painted_words.is_empty() && self.edges.is_empty() {
            return Ok(());
        }
        self.painted_words.sort_unstable();
        // The stable sort only merges the rows, which are in order already.
        self.edges.sort_by(|a, b| a.x.cmp(&b.x));
        let mut sweep = Sweep {
            band_bytes: self.band_bytes(),
            stack: &mut self.stack,
            planes: self.planes,
            edges: &self.edges,
            fill: Default::default(),
            fill_id: NodeId::EMPTY,
            next_column: Span::ZERO,
            strip: Strip::default(),
        };
        let mut leaf = [Plane::default(); MAX_PLANES];
        let leaf = &mut leaf[..self.planes];
        for index in self.painted_words.drain(..) {
            let mut word = std::mem::take(&mut self.painted[index]);
            while word != 0 {
                let column = index * 64 + word.trailing_zeros() as usize;
                word &= word - 1;
                let blocks = &mut self.blocks[column * self.planes..][..self.planes];
                let mut used = blocks.as_flattened().iter().fold(0, |all, row| all | row);
                while used != 0 {
                    let shift = used.trailing_zeros() / 16 * 16;
                    used &= !(0xffff << shift);
                    for (plane, block) in leaf.iter_mut().zip(&*blocks) {
                        *plane = std::array::from_fn(|y| (block[y] >> shift) as u16);
                    }
                    let column = Span::Near(column as u64 * 4 + u64::from(shift / 16));
                    sweep.edges_before(Some(&column))?;
                    sweep.leaf(column, leaf)?;
                }
                blocks.fill(Block::default());
            }
        }
        sweep.edges_before(None)?;
        let Sweep { mut strip, next_column, .. } = sweep;
        strip.step(next_column, NodeId::EMPTY);
        self.edges.clear();
        (self.edge_bytes, self.runs_in_band) = (0, 0);
        self.stack.push(self.band.clone(), strip)
    }
}

/// Merges a band's painted leaves with its edges, from left to right.
struct Sweep<'a> {
    stack: &'a mut Stack,
    band_bytes: u64,
    planes: usize,
    edges: &'a [Edge],
    /// The leaf that repeats up to the next edge: each of its rows is of one state.
    fill: [Plane; MAX_PLANES],
    fill_id: NodeId,
    next_column: Span,
    strip: Strip,
}

impl Sweep<'_> {
    /// Adds the leaves left of `limit` that hold an edge and nothing painted.
    #[inline]
    fn edges_before(&mut self, limit: Option<&Span>) -> Result<()> {
        while let Some(edge) = self.edges.first() {
            let column = &edge.x >> LEAF_BITS;
            if limit.is_some_and(|limit| column >= *limit) {
                break;
            }
            self.leaf(column, &mut [Plane::default(); MAX_PLANES][..self.planes])?;
        }
        Ok(())
    }

    #[inline]
    fn leaf(&mut self, column: Span, leaf: &mut [Plane]) -> Result<()> {
        let from = std::mem::replace(&mut self.next_column, &column + 1);
        if from < column {
            self.strip.step(from, self.fill_id);
        }
        if !self.edges.is_empty() {
            self.add_edges(&column, leaf)?;
        }
        self.strip.step(column, self.stack.forest.leaf(leaf)?);
        self.stack.afford(self.band_bytes + self.strip.bytes())
    }

    fn add_edges(&mut self, column: &Span, leaf: &mut [Plane]) -> Result<()> {
        let fill = &mut self.fill[..self.planes];
        for (row, filled) in leaf.as_flattened_mut().iter_mut().zip(fill.as_flattened()) {
            *row ^= filled;
        }
        while let [edge, rest @ ..] = self.edges
            && &edge.x >> LEAF_BITS == *column
        {
            self.edges = rest;
            for plane in (0..self.planes).filter(|plane| edge.state >> plane & 1 == 1) {
                leaf[plane][usize::from(edge.row)] ^= u16::MAX << (edge.x.low() % 16);
                fill[plane][usize::from(edge.row)] ^= u16::MAX;
            }
        }
        self.fill_id = self.stack.forest.leaf(fill)?;
        Ok(())
    }
}
