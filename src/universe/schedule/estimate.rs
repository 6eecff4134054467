//! What each backend is expected to cost on some cells, before it has had them.

use crate::kernel::Kernel;
use crate::ships::LeafSample;
use crate::tiles::{STEP, Tiles};
use crate::tree::Tree;

/// The tiles for a leaf with cells: a third where they are dense, and two or more where it is alone.
const TILES_PER_LEAF: f64 = 0.6;
/// About the nanoseconds to copy a tile in and out again.
const TILE_CONVERSION: f64 = 900.0;
/// The same for a leaf that holds only ships, and its memory.
const SHIP_CONVERSION: f64 = 1400.0;
const SHIP_BYTES: f64 = 80.0;
/// About the nanoseconds of a generation in which next to nothing happens.
const LEAST_RATE: f64 = 30.0;
/// Where more than so many of the leaves have ships, and more than this share, lifting and landing
/// them makes a busy tile dearer: by `FEW_BUSY` if hardly any leaves are busy, and by `ALL_BUSY` more
/// if all are.
const MANY_SHIPS: f64 = 64.0;
const SHARE_WITH_SHIPS: f64 = 0.02;
const FEW_BUSY: f64 = 3.0;
const ALL_BUSY: f64 = 60.0;

/// About the nanoseconds in which a memo starts, and how many more for each byte of the tree.
const MEMO_START: f64 = 30_000.0;
const MEMO_START_PER_BYTE: f64 = 25.0;
/// The same for getting past its cold start.
const MEMO_WARM_UP: f64 = 2e6;
const MEMO_WARM_UP_PER_BYTE: f64 = 45.0;

/// A tape has at least so many leaves, and so many bytes of tree for each.
const TAPE_LEAVES: f64 = 2000.0;
const TAPE_BYTES_PER_LEAF: f64 = 0.5;
/// If a tape's steps cost less than this share of its conversion, a memo is done before that is.
const SHORT_TAPE_JOB: f64 = 1.0 / 16.0;
/// With more than this share of busy leaves it is more of a circuit, which a memo learns in a job of
/// more nanoseconds than this.
const BUSY_TAPE: f64 = 0.1;
const LONG_TAPE_JOB: f64 = 1e10;

/// Why a memo is unlikely to pay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The cells look random.
    Random,
    /// They are mostly ships that carry data, as in a self-constructor.
    Tape,
    /// They are on a small grid, which the memo would have to cut and paste all the time.
    SmallGrid,
}

/// The expected costs, in nanoseconds.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// The memory that direct stepping would fill.
    pub bytes: f64,
    /// The cost for each of those bytes, to copy the cells from a tree and back.
    pub conversion_per_byte: f64,
    /// The cost of a generation of direct stepping.
    pub rate: f64,
    /// The memory of the tree, which tells how much a memo would have to learn.
    pub tree_bytes: f64,
    pub doubt: Option<Doubt>,
}

impl Estimate {
    /// That of advancing `tree` by `count` generations at a time, unless it is too wide for tiles.
    /// Without `lifts`, ships count as busy.
    pub fn of(tree: &Tree, kernel: &Kernel, lifts: bool, count: f64) -> Option<Self> {
        let sample = LeafSample::of(tree, kernel, lifts, count)?;
        let planes = kernel.planes();
        let ships = sample.leaves * sample.flying;
        let tiles = (sample.leaves - ships) * TILES_PER_LEAF;
        let bytes = 1.0 + tiles * Tiles::bytes_for(1, planes) as f64 + ships * SHIP_BYTES;
        let conversion = tiles * planes as f64 * TILE_CONVERSION + ships * SHIP_CONVERSION;
        let rate = direct_rate(&sample, tiles, kernel, count);

        let tree_bytes = tree.nodes.bytes() as f64;
        let is_mostly_distinct = tree.nodes.leaves().len() as f64 > sample.leaves / 2.0;
        let is_tape = sample.flying > 0.5
            && sample.leaves > TAPE_LEAVES
            && tree_bytes > TAPE_BYTES_PER_LEAF * sample.leaves;
        let directly = rate * count;
        let is_too_short = directly < SHORT_TAPE_JOB * conversion;
        let is_busy_for_long = sample.busy > BUSY_TAPE && directly > LONG_TAPE_JOB;
        let doubt = if sample.dense > 0.5 && is_mostly_distinct {
            Some(Doubt::Random)
        } else if is_tape && !is_too_short && !is_busy_for_long {
            Some(Doubt::Tape)
        } else {
            None
        };
        Some(Self { bytes, conversion_per_byte: conversion / bytes, rate, tree_bytes, doubt })
    }

    /// The cost of copying the cells into tiles and back.
    pub fn conversion(&self) -> f64 {
        self.bytes * self.conversion_per_byte
    }

    /// The least that the memo can cost.
    pub fn memo_start(&self) -> f64 {
        MEMO_START + MEMO_START_PER_BYTE * self.tree_bytes
    }

    /// The cost of a trial that takes the cells to the memo, past its cold start, and back.
    pub fn memo_trial(&self) -> f64 {
        self.conversion() + MEMO_WARM_UP + MEMO_WARM_UP_PER_BYTE * self.tree_bytes
    }
}

/// The cost of a generation of `tiles`, in advances of `count`.
fn direct_rate(sample: &LeafSample, tiles: f64, kernel: &Kernel, count: f64) -> f64 {
    let step = count.min(STEP as f64);
    // Less than a whole step sweeps every tile.
    let due = if step < STEP as f64 { tiles } else { sample.leaves * sample.busy * TILES_PER_LEAF };
    let has_traffic =
        sample.with_ships > SHARE_WITH_SHIPS && sample.with_ships * sample.leaves > MANY_SHIPS;
    let traffic = if has_traffic { FEW_BUSY + ALL_BUSY * sample.busy } else { 1.0 };
    let sweeps = 2.0 * due;
    LEAST_RATE + sweeps * traffic * kernel.cost() as f64 / step
}
