//! Tells what a tree's cells are doing, without making its tiles.
//!
//! The leaves are counted on the tree, and a sample of them is stepped to see which share is busy,
//! which is in flight, and which is still.

use super::convert::DEEPEST;
use super::neighbourhood::{Neighbourhood, window, without_ships};
use super::shapes::Catalogue;
use crate::kernel::{Kernel, Scratch};
use crate::tiles::STEP;
use crate::tree::{LEAF_SIDE, Level, Tree};

/// With fewer leaves than this, all count as busy.
const FEW: f64 = 32.0;
/// The fewest and the most leaves in a sample, and the busy ones after which it is large enough.
const SMALLEST: usize = 16;
const LARGEST: usize = 8192;
const ENOUGH_BUSY: f64 = 128.0;
/// A leaf with more cells than this is well filled.
const DENSE: u32 = 32;
/// Its multiples spread a sample evenly, and are in step with no pattern.
const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

/// The leaves of a tree that have cells, and the shares of them that are of each kind.
#[derive(Clone, Copy, Debug, Default)]
pub struct LeafSample {
    /// Their number, counting repeats.
    pub leaves: f64,
    /// They change, and not only because ships fly.
    pub busy: f64,
    /// They are busy and well filled.
    pub dense: f64,
    pub with_ships: f64,
    /// They hold nothing but ships.
    pub flying: f64,
}

impl LeafSample {
    /// That of `tree`, unless it is too wide for tiles. Without `lifts`, ships count as busy. It looks
    /// at no more leaves than an advance by `count` generations is worth.
    pub fn of(tree: &Tree, kernel: &Kernel, lifts: bool, count: f64) -> Option<Self> {
        if tree.level > DEEPEST {
            return None;
        }
        let counts = count_leaves(tree);
        let leaves = f64::from(counts.last()?[tree.root.index()]);
        let mut found = Self { leaves, ..Self::default() };
        if leaves < FEW {
            return Some(Self { busy: 1.0, ..found });
        }
        let size = ((leaves / 8.0).min(count) as usize).clamp(SMALLEST, LARGEST);
        let catalogue = if lifts { Catalogue::new(kernel) } else { Catalogue::empty() };
        let mut scratch = Scratch::default();
        let mut looked_at = 0;
        while looked_at < size && found.busy < ENOUGH_BUSY {
            looked_at += 1;
            let around = leaf_at(tree, &counts, (looked_at as f64 * GOLDEN_RATIO).fract());
            let mut has_ships = false;
            let rows = around.rows(&tree.nodes, 0);
            let rest = without_ships(&catalogue, &rows, |_, _| has_ships = true);
            let population: u32 = rest.iter().map(|row| row.count_ones()).sum();
            let is_flying = has_ships && population == 0;
            let is_busy = !is_flying && changes_in_a_step(tree, &around, kernel, &mut scratch);
            found.busy += f64::from(is_busy);
            found.dense += f64::from(is_busy && population > DENSE);
            found.with_ships += f64::from(has_ships);
            found.flying += f64::from(is_flying);
        }
        for share in [&mut found.busy, &mut found.dense, &mut found.with_ships, &mut found.flying] {
            *share /= looked_at as f64;
        }
        Some(found)
    }
}

/// For each level from the leaves up, the leaves with cells under each node, counting repeats.
fn count_leaves(tree: &Tree) -> Vec<Vec<f32>> {
    let ids = 0..tree.nodes.leaves().len();
    let mut counts = vec![Vec::from_iter(ids.map(|id| f32::from(id > 0)))];
    for (below, level) in (Level::LEAF.up().0..=tree.level.0).enumerate() {
        let quads = tree.nodes.quads(Level(level)).iter();
        let sums =
            quads.map(|quad| quad.iter().map(|id| counts[below][id.index()]).sum()).collect();
        counts.push(sums);
    }
    counts
}

/// Whether the leaf in the middle of `around` is different a step later.
fn changes_in_a_step(
    tree: &Tree,
    around: &Neighbourhood,
    kernel: &Kernel,
    scratch: &mut Scratch,
) -> bool {
    let margin = LEAF_SIDE / 2;
    let planes = (0..kernel.planes()).map(|plane| around.rows(&tree.nodes, plane));
    let before = Vec::from_iter(planes.map(|rows| window(&rows, margin, margin)));
    let mut after = before.clone();
    kernel.step_small_blocks(scratch, &mut after, STEP, false);
    let differs = |(old, new): (&[u32; 32], &[u32; 32])| {
        (margin..margin + LEAF_SIDE).any(|y| ((old[y] ^ new[y]) >> margin) as u16 != 0)
    };
    before.iter().zip(&after).any(differs)
}

/// The leaf that comes at `share` of the way through all that have cells.
fn leaf_at(tree: &Tree, counts: &[Vec<f32>], mut share: f64) -> Neighbourhood {
    let mut around = Neighbourhood::alone(tree.level, tree.root);
    for below in counts.iter().rev().skip(1) {
        let children = tree.nodes.children(around.level, around.node());
        let weights = children.map(|id| f64::from(below[id.index()]));
        let mut rest = share * weights.iter().sum::<f64>();
        let last = weights.iter().rposition(|&weight| weight > 0.0).unwrap_or(0);
        let mut corner = 0;
        while corner < last && rest >= weights[corner] {
            rest -= weights[corner];
            corner += 1;
        }
        share = rest / weights[corner];
        around = around.child(&tree.nodes, corner);
    }
    around
}
