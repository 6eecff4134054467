//! Estimates what stepping a tree directly would cost, without making its tiles.
//!
//! The leaves are counted on the tree, and a sample of them is stepped to see which share is busy,
//! which is in flight, and which is still.

use super::convert::DEEPEST;
use super::neighbourhood::{Neighbourhood, window, without_ships};
use super::shapes::{Catalogue, PERIOD};
use crate::direct::Tiles;
use crate::kernel::{Kernel, Scratch};
use crate::tree::{LEAF_SIDE, Level, Tree};

/// With fewer leaves than this, all count as busy.
const FEW: f64 = 32.0;
/// The fewest and the most leaves in a sample, and the busy ones after which it is large enough.
const SAMPLE: [usize; 2] = [16, 8192];
const ENOUGH_BUSY: f64 = 128.0;
/// The tiles for a leaf with cells: a third where they are dense, and two or more where it is alone.
const TILES_PER_LEAF: f64 = 0.6;
/// Where there are many ships, lifting and landing them makes a busy tile dearer: by the first
/// factor if hardly any leaves are busy, and by the second more if all are.
const TRAFFIC: [f64; 2] = [3.0, 60.0];
/// About the nanoseconds to copy a tile in and out again, and a leaf that holds only ships.
const CONVERSION_COST: [f64; 2] = [900.0, 1400.0];
/// About the memory for a leaf that holds only ships.
const SHIP_BYTES: f64 = 80.0;
/// About the nanoseconds of a generation in which next to nothing happens.
const LEAST_RATE: f64 = 30.0;

/// Streams that carry data have at least so many leaves, and so many bytes of tree for each.
const TAPE_LEAVES: f64 = 2000.0;
const TAPE_BYTES: f64 = 0.5;
/// If its steps cost less than this share of its conversions, a memo may be done before those are.
const SHORT_JOB: f64 = 1.0 / 16.0;
/// In a job of more nanoseconds than this, a memo may learn a machine's whole period.
const LONG_JOB: f64 = 1e10;

/// What is expected of stepping a pattern directly.
#[derive(Clone, Copy, Debug)]
pub struct Survey {
    /// The memory that it would fill.
    pub bytes: f64,
    /// The memory of the tree, which tells how much a memo would have to learn.
    pub tree_bytes: f64,
    /// The nanoseconds for each byte that it would fill, to copy the cells from a tree and back.
    pub cost_per_byte: f64,
    /// The nanoseconds for a generation.
    pub rate: f64,
    /// Whether a memo would hardly hit: the cells look random, or are mostly ships that carry data.
    pub is_chaotic: bool,
}

impl Survey {
    /// That of advancing `tree` by `count` generations at a time, unless it is too wide for tiles.
    /// Without `lifts`, ships count as busy.
    pub fn of(tree: &Tree, kernel: &Kernel, lifts: bool, count: f64) -> Option<Self> {
        let counts = (tree.level <= DEEPEST).then(|| count_leaves(tree))?;
        let leaves = f64::from(counts.last()?[tree.root.index()]);
        let distinct = tree.nodes.leaves().len();
        // A short advance costs mostly its conversions, which a small sample tells well enough.
        let Shares { busy, dense, with_ships, flying } =
            match ((leaves / 8.0).min(count) as usize).clamp(SAMPLE[0], SAMPLE[1]) {
                _ if leaves < FEW => Shares { busy: 1.0, ..Shares::default() },
                size => sample(tree, kernel, lifts, &counts, size),
            };
        let tiles = leaves * (1.0 - flying) * TILES_PER_LEAF;
        // Less than a whole step is a step of every tile.
        let due = if count < PERIOD as f64 { tiles } else { leaves * busy * TILES_PER_LEAF };
        let traffic = if with_ships > 0.02 { TRAFFIC[0] + TRAFFIC[1] * busy } else { 1.0 };
        let (planes, ships) = (kernel.planes(), leaves * flying);
        let bytes = 1.0 + tiles * Tiles::bytes_for(1, planes) as f64 + ships * SHIP_BYTES;
        let rate =
            LEAST_RATE + 2.0 * due * traffic * kernel.cost() as f64 / count.min(PERIOD as f64);
        let tree_bytes = tree.nodes.bytes() as f64;
        let is_random = dense > 0.5 && 2.0 * distinct as f64 > leaves;
        let is_tape = flying > 0.5 && leaves > TAPE_LEAVES && tree_bytes > TAPE_BYTES * leaves;
        let conversion = tiles * planes as f64 * CONVERSION_COST[0] + ships * CONVERSION_COST[1];
        let suits_streams = (SHORT_JOB * conversion..LONG_JOB).contains(&(rate * count));
        Some(Self {
            bytes,
            tree_bytes,
            cost_per_byte: conversion / bytes,
            rate,
            is_chaotic: is_random || (is_tape && suits_streams),
        })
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

/// The shares of the leaves that are of each kind.
#[derive(Default)]
struct Shares {
    /// They change, and not only because ships fly.
    busy: f64,
    /// They are busy and well filled.
    dense: f64,
    with_ships: f64,
    /// They hold nothing but ships.
    flying: f64,
}

/// Looks at `size` leaves, or fewer if enough of them are busy.
fn sample(tree: &Tree, kernel: &Kernel, lifts: bool, counts: &[Vec<f32>], size: usize) -> Shares {
    let catalogue = if lifts { Catalogue::new(kernel) } else { Catalogue::empty() };
    let (mut scratch, mut found) = (Scratch::default(), [0.0; 4]);
    let mut index = 0;
    while index < size && found[0] < ENOUGH_BUSY {
        index += 1;
        // The golden ratio spreads the sample evenly, and is in step with no pattern.
        let around = leaf_at(tree, counts, (index as f64 * 0.618_033_988_749_895).fract());
        let mut has_ships = false;
        let rest = without_ships(&catalogue, &around.rows(&tree.nodes, 0), |_, _| has_ships = true);
        let margin = LEAF_SIDE / 2;
        let planes = (0..kernel.planes()).map(|plane| around.rows(&tree.nodes, plane));
        let before = Vec::from_iter(planes.map(|rows| window(&rows, margin, margin)));
        let mut after = before.clone();
        kernel.step_small_blocks(&mut scratch, &mut after, PERIOD, false);
        let changes = |(a, b): (&[u32; 32], &[u32; 32])| {
            (margin..margin + LEAF_SIDE).any(|y| ((a[y] ^ b[y]) >> margin) as u16 != 0)
        };
        let population: u32 = rest.iter().map(|row| row.count_ones()).sum();
        let is_flying = has_ships && population == 0;
        let is_busy = !is_flying && before.iter().zip(&after).any(changes);
        for (count, is) in
            found.iter_mut().zip([is_busy, is_busy && population > 32, has_ships, is_flying])
        {
            *count += f64::from(is);
        }
    }
    let [busy, dense, with_ships, flying] = found.map(|count| count / index as f64);
    Shares { busy, dense, with_ships, flying }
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
            (rest, corner) = (rest - weights[corner], corner + 1);
        }
        (share, around) = (rest / weights[corner], around.child(&tree.nodes, corner));
    }
    around
}
