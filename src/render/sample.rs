//! Finds how much of a tree lies in each tile of a viewport, visiting a few nodes for each.
//!
//! The walk has two stages. Big integers pick the four squares, each at least as large as the
//! viewport, that cover it. From there it is at most twenty levels down to the size of a tile, and
//! positions fit in 64 bits, counted from the viewport's corner in *units* of 2^k cells.
//!
//! Below 32 cells a tile, every cell is counted in its own tile. Further out, a node that lies
//! across a border is shared out by area. So every cell lights its own tile or one next to it.

use std::ops::Range;

use num_bigint::{BigInt, BigUint};

use super::summary::{STEPS, Spread, Summaries, Summary, occupied, survey};
use crate::tree::{LEAF_SIDE, Level, NodeId, Plane, Tree};

/// A tile is less than 2^this units wide.
const TILE_BITS: u64 = 32;
/// How many levels below the size of a tile the walk may go to keep thin lines thin.
const REFINEMENT: u32 = 3;

/// The columns or the rows of some tiles.
pub struct Axis {
    /// The first cell of the first tile.
    pub start: BigInt,
    pub tiles: usize,
}

/// What lies in each tile, row by row.
pub struct Samples {
    /// A state that is common in the tile, or 0 if it is empty.
    pub states: Vec<u8>,
    /// In proportion to the tiles' populations. There are none if a tile is a single cell.
    pub weights: Vec<f32>,
}

/// A node and the position of its top-left corner in units.
#[derive(Clone, Copy)]
struct Placed {
    id: NodeId,
    level: Level,
    at: [i64; 2],
    /// What its weight is multiplied by, to be comparable with those of other levels.
    gain: f32,
}

struct Walk<'a> {
    tree: &'a Tree,
    summaries: &'a Summaries,
    /// A unit is 2^this cells.
    unit: u32,
    /// The side of a tile in units.
    tile: i64,
    /// The highest level whose nodes are no larger than a tile, or else that of the leaves.
    tile_level: Level,
    /// The number of tiles across and down.
    size: [usize; 2],
    samples: Samples,
}

/// Samples `tree` along `axes` in tiles of `tile` cells a side.
pub fn sample(tree: &Tree, summaries: &Summaries, axes: &[Axis; 2], tile: &BigUint) -> Samples {
    let size = [axes[0].tiles, axes[1].tiles];
    let weighed = if tile.bits() > 1 { size[0] * size[1] } else { 0 };
    // Past this, the whole tree is a speck at any scale.
    let bits = tile.bits().min(u32::MAX.into()) as u32;
    let unit = bits.saturating_sub(TILE_BITS as u32);
    let mut walk = Walk {
        tree,
        summaries,
        unit,
        tile: (tile >> unit).try_into().unwrap_or(1 << TILE_BITS),
        tile_level: Level(bits - 1).max(Level::LEAF),
        size,
        samples: Samples { states: vec![0; size[0] * size[1]], weights: vec![0.0; weighed] },
    };
    let mut stack = walk.cover(axes, tile);
    while let Some(node) = stack.pop() {
        walk.visit(node, &mut stack);
    }
    walk.samples
}

/// The places in `row` that are not 0. Most pictures are mostly empty, so it skips whole words.
pub fn lit(row: &[u8]) -> impl Iterator<Item = usize> {
    const WORD: usize = size_of::<u64>();
    let words = row.chunks(WORD).enumerate().filter(|(_, word)| **word != [0; WORD]);
    let places = words.flat_map(|(index, word)| index * WORD..index * WORD + word.len());
    places.filter(|&place| row[place] != 0)
}

impl Walk<'_> {
    /// Up to four nodes that hold all that the viewport shows.
    fn cover(&self, axes: &[Axis; 2], tile: &BigUint) -> Vec<Placed> {
        let tree = self.tree;
        let span = (tile * self.size[0].max(self.size[1])).bits();
        let level = Level(span.min(tree.level.0.into()) as u32).max(Level::LEAF);
        let offsets = [&axes[0].start - &tree.origin.x, &axes[1].start - &tree.origin.y];
        let [columns, rows] = offsets.map(|offset| {
            let first = (&offset >> level.0).max(BigInt::ZERO);
            let squares = [first.clone(), first + 1u8].into_iter();
            let inside = squares.filter(|index| index.bits() <= u64::from(tree.level.0 - level.0));
            let placed = inside.filter_map(|index| {
                let at = i64::try_from(((&index << level.0) - &offset) >> self.unit).ok()?;
                (at.unsigned_abs() < 1 << 56).then_some((index, at))
            });
            placed.collect::<Vec<_>>()
        });
        let mut cover = Vec::new();
        for (row, y) in &rows {
            for (column, x) in &columns {
                let id = (level.up().0..=tree.level.0).rev().fold(tree.root, |id, parent| {
                    let bit = u64::from(parent - 1 - level.0);
                    let corner = 2 * usize::from(row.bit(bit)) + usize::from(column.bit(bit));
                    tree.nodes.children(Level(parent), id)[corner]
                });
                cover.push(Placed { id, level, at: [*x, *y], gain: 1.0 });
            }
        }
        cover.retain(|node| !node.id.is_empty());
        cover
    }

    /// The side of a node in units, rounded up.
    fn side(&self, level: Level) -> i64 {
        1 << level.0.saturating_sub(self.unit)
    }

    /// Draws `node`, or leaves its children on the stack.
    fn visit(&mut self, node: Placed, stack: &mut Vec<Placed>) {
        let Placed { id, level, at, mut gain } = node;
        let side = self.side(level);
        if (0..2).any(|i| at[i] + side <= 0 || at[i] >= self.size[i] as i64 * self.tile) {
            return;
        }
        if level == Level::LEAF && self.tile == 1 {
            return self.copy_leaf(self.tree.nodes.leaf(id), at);
        }
        if level == Level::LEAF && self.tile < LEAF_SIDE as i64 {
            return self.count_leaf(self.tree.nodes.leaf(id), at, gain);
        }
        if level <= self.tile_level {
            let summary = self.summaries.get(level, id);
            let shares = [0, 1].map(|i| self.share(at[i], side, summary.spreads[i]));
            let in_one_tile = shares[0].1 == 1.0 && shares[1].1 == 1.0;
            if !in_one_tile && level == Level::LEAF && self.unit == 0 {
                return self.count_leaf(self.tree.nodes.leaf(id), at, gain);
            }
            if in_one_tile || !self.is_worth_refining(level, id) {
                return self.spread(summary, shares, gain);
            }
            gain /= self.summaries.divisor(level);
        }
        for (corner, id) in (0..).zip(self.tree.nodes.children(level, id)) {
            if !id.is_empty() {
                let at = [at[0] + corner % 2 * side / 2, at[1] + corner / 2 * side / 2];
                stack.push(Placed { id, level: level.down(), at, gain });
            }
        }
    }

    /// Sharing by area suits a node with cells all over it, but would blur a line or an edge.
    fn is_worth_refining(&self, level: Level, id: NodeId) -> bool {
        level > Level::LEAF
            && level.0 + REFINEMENT > self.tile_level.0
            && self.tree.nodes.children(level, id).contains(&NodeId::EMPTY)
    }

    /// Along one axis, the first tile that a node's cells reach and the share of them in it. The
    /// rest are in the next tile, because the node is no larger than one.
    fn share(&self, at: i64, side: i64, spread: Spread) -> (i64, f32) {
        let steps = i64::from(STEPS);
        let start = at + side * i64::from(spread.first) / steps;
        let end = at + (side * (i64::from(spread.last) + 1) + steps - 1) / steps;
        let tile = start.div_euclid(self.tile);
        let border = (tile + 1) * self.tile;
        (tile, if end <= border { 1.0 } else { (border - start) as f32 / (end - start) as f32 })
    }

    fn spread(&mut self, summary: &Summary, shares: [(i64, f32); 2], gain: f32) {
        let [columns, rows] = shares.map(|(tile, share)| [(tile, share), (tile + 1, 1.0 - share)]);
        for (y, down) in rows {
            for (x, across) in columns {
                if across * down > 0.0 {
                    self.add(x, y, summary.weight * gain * across * down, summary.state);
                }
            }
        }
    }

    fn copy_leaf(&mut self, leaf: &[Plane], at: [i64; 2]) {
        for (y, mut row) in occupied(leaf).into_iter().enumerate() {
            while row != 0 {
                let x = row.trailing_zeros();
                row &= row - 1;
                if let Some(tile) = self.index(at[0] + i64::from(x), at[1] + y as i64) {
                    let bits = leaf.iter().rev().map(|plane| (plane[y] >> x & 1) as u8);
                    self.samples.states[tile] = bits.fold(0, |state, bit| state << 1 | bit);
                }
            }
        }
    }

    fn count_leaf(&mut self, leaf: &[Plane], at: [i64; 2], gain: f32) {
        let cells = occupied(leaf);
        // Each column of tiles that the leaf reaches, with the bits of its cells.
        let mut columns = [(0, 0u16); LEAF_SIDE];
        let mut count = 0;
        for (x, band) in bands(at[0], self.tile) {
            columns[count] = (x, ((1u32 << band.end) - (1 << band.start)) as u16);
            count += 1;
        }
        for (y, rows) in bands(at[1], self.tile) {
            let lit = cells[rows.clone()].iter().fold(0, |lit, row| lit | row);
            if lit == 0 {
                continue;
            }
            for &(x, bits) in columns[..count].iter().filter(|(_, bits)| bits & lit != 0) {
                let (population, state) = survey(leaf, &cells, rows.clone(), bits);
                self.add(x, y, population as f32 * gain, state);
            }
        }
    }

    fn add(&mut self, x: i64, y: i64, weight: f32, state: u8) {
        let Some(tile) = self.index(x, y) else { return };
        let total = &mut self.samples.weights[tile];
        if weight >= *total {
            self.samples.states[tile] = state;
        }
        *total += weight;
    }

    fn index(&self, x: i64, y: i64) -> Option<usize> {
        let [width, height] = self.size.map(|side| 0..side as i64);
        (width.contains(&x) && height.contains(&y)).then(|| (y * width.end + x) as usize)
    }
}

/// The tiles that a leaf starting at cell `at` reaches, each with the leaf's rows or columns in it.
fn bands(at: i64, tile: i64) -> impl Iterator<Item = (i64, Range<usize>)> {
    let within = move |index: i64| (index * tile - at).clamp(0, LEAF_SIDE as i64) as usize;
    let all = (at.div_euclid(tile)..).map(move |index| (index, within(index)..within(index + 1)));
    all.take_while(|(_, cells)| !cells.is_empty())
}
