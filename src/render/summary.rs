//! What each node looks like from afar: how many cells it has, where, and of which state.
//!
//! A population can have thousands of digits, and shading needs only ratios. So each level's
//! weights are divided by that level's largest, and a node with cells never weighs zero.

use std::ops::Range;

use crate::context::Context;
use crate::error::Result;
use crate::tree::{LEAF_SIDE, Level, NodeId, Plane, Tree};

/// The positions along a node's side that a [`Spread`] tells apart.
pub const STEPS: u32 = 1 << 16;

const LIGHTEST: f32 = 1e-30;

/// The first and last of a node's [`STEPS`] that hold a cell, along one axis.
#[derive(Clone, Copy)]
pub struct Spread {
    pub first: u16,
    pub last: u16,
}

impl Spread {
    const NOTHING: Self = Self { first: u16::MAX, last: 0 };

    /// The spread of the set bits of a leaf's row or column.
    fn of_bits(bits: u16) -> Self {
        let cell = STEPS / LEAF_SIDE as u32;
        let end = (u16::BITS - bits.leading_zeros()) * cell;
        Self { first: (bits.trailing_zeros() * cell) as u16, last: end.wrapping_sub(1) as u16 }
    }

    /// Takes in the spread of a child that fills the near (0) or far (1) `half`.
    fn include(&mut self, child: Self, half: usize) {
        let offset = half as u16 * (STEPS / 2) as u16;
        self.first = self.first.min(offset + child.first / 2);
        self.last = self.last.max(offset + child.last / 2);
    }
}

/// A node seen from afar.
#[derive(Clone, Copy)]
pub struct Summary {
    pub weight: f32,
    /// Across, then down.
    pub spreads: [Spread; 2],
    /// A state that is common in the node.
    pub state: u8,
}

/// The summary of every node of a tree.
pub struct Summaries {
    /// From the leaves up.
    levels: Vec<LevelSummary>,
}

struct LevelSummary {
    nodes: Vec<Summary>,
    /// What the sums of the children's weights were divided by.
    divisor: f32,
}

impl Summaries {
    pub fn of(tree: &Tree, context: &Context) -> Result<Self> {
        let mut levels = Vec::new();
        let nodes = collect(tree.nodes.leaves().map(of_leaf), context)?;
        let mut below = LevelSummary { nodes, divisor: 1.0 };
        for level in Level::LEAF.up().0..=tree.level.0 {
            let quads = tree.nodes.quads(Level(level)).iter();
            let mut nodes = collect(quads.map(|quad| of_children(quad, &below.nodes)), context)?;
            let divisor = nodes.iter().map(|node| node.weight).fold(1.0, f32::max);
            for node in &mut nodes[1..] {
                node.weight = (node.weight / divisor).max(LIGHTEST);
            }
            levels.push(std::mem::replace(&mut below, LevelSummary { nodes, divisor }));
        }
        levels.push(below);
        Ok(Self { levels })
    }

    pub fn get(&self, level: Level, id: NodeId) -> &Summary {
        &self.level(level).nodes[id.index()]
    }

    /// How many units of weight one level down make one unit at `level`.
    pub fn divisor(&self, level: Level) -> f32 {
        self.level(level).divisor
    }

    fn level(&self, level: Level) -> &LevelSummary {
        &self.levels[(level.0 - Level::LEAF.0) as usize]
    }
}

fn collect(summaries: impl Iterator<Item = Summary>, context: &Context) -> Result<Vec<Summary>> {
    let mut all = Vec::with_capacity(summaries.size_hint().0);
    for summary in summaries {
        context.tick()?;
        all.push(summary);
    }
    Ok(all)
}

/// The cells of a leaf that are not in state 0.
pub fn occupied(leaf: &[Plane]) -> Plane {
    leaf[1..].iter().fold(leaf[0], |all, plane| std::array::from_fn(|y| all[y] | plane[y]))
}

/// How many of `cells` lie in these rows and columns of `leaf`, and a state common among them.
#[inline]
pub fn survey(leaf: &[Plane], cells: &Plane, rows: Range<usize>, columns: u16) -> (u32, u8) {
    let total = cells[rows.clone()].iter().map(|row| (row & columns).count_ones()).sum();
    if leaf.len() == 1 || total == 0 {
        return (total, 1);
    }
    // Each bit of the state follows the majority of the cells that agree so far.
    let mut agreeing = cells.map(|row| row & columns);
    let (mut count, mut state) = (total, 0);
    for (bit, plane) in leaf.iter().enumerate() {
        let set: u32 = rows.clone().map(|y| (agreeing[y] & plane[y]).count_ones()).sum();
        let wins = 2 * set >= count;
        count = if wins { set } else { count - set };
        state |= u8::from(wins) << bit;
        rows.clone().for_each(|y| agreeing[y] &= if wins { plane[y] } else { !plane[y] });
    }
    (total, state)
}

fn of_leaf(leaf: &[Plane]) -> Summary {
    let cells = occupied(leaf);
    let (count, state) = survey(leaf, &cells, 0..LEAF_SIDE, u16::MAX);
    let columns = cells.iter().fold(0, |all, row| all | row);
    let rows = cells.iter().rev().fold(0, |all, &row| all << 1 | u16::from(row != 0));
    Summary { weight: count as f32, spreads: [columns, rows].map(Spread::of_bits), state }
}

fn of_children(quad: &[NodeId; 4], below: &[Summary]) -> Summary {
    let mut node = Summary { weight: 0.0, spreads: [Spread::NOTHING; 2], state: 0 };
    let mut heaviest = 0.0;
    for (corner, id) in quad.iter().enumerate().filter(|(_, id)| !id.is_empty()) {
        let child = &below[id.index()];
        node.weight += child.weight;
        node.spreads[0].include(child.spreads[0], corner % 2);
        node.spreads[1].include(child.spreads[1], corner / 2);
        if child.weight > heaviest {
            heaviest = child.weight;
            node.state = child.state;
        }
    }
    node
}
