//! Counts work from the cells alone, so that a limit falls at the same point on every machine.
//!
//! The engine's own counters depend on threads and timing, so they are not used. Instead the pattern
//! is measured now and then, as a tree that is aligned to (0, 0) and has no two equal nodes. An
//! advance costs a unit for each node, and more for each generation of each leaf that no earlier
//! measurement met: such leaves are the ones that a memo cannot help with.

use hashbrown::HashSet;
use num_traits::ToPrimitive;

use crate::context::Context;
use crate::geometry::Point;
use crate::pattern::Pattern;
use crate::tree::Level;

/// What any advance costs, however small the pattern.
const OVERHEAD: u64 = 32;

/// A new leaf costs a unit for this many generations, and is taken to stay new for at most
/// [`LONGEST_NEW`].
const GENERATIONS_PER_UNIT: u64 = 16;
const LONGEST_NEW: u64 = 1 << 12;

/// Larger than Life has no memo, so there every leaf costs a unit for this many generations. Whole
/// cycles are skipped, so an advance counts as at most [`LONGEST_STEPPED`].
const STEPPED_PER_UNIT: u64 = 4;
const LONGEST_STEPPED: u64 = 1 << 20;

/// The pattern is measured again after this many times the work of one single step.
const MEASURE_EVERY: u64 = 24;
/// A steady one is not measured before the work has grown by one part in this many.
const STEADY_SHARE: u64 = 16;

/// The leaves that were met are forgotten when there are this many.
const MAX_REMEMBERED: usize = 100_000;

/// The size of a pattern's tree.
#[derive(Clone, Copy, Default)]
pub struct Size {
    pub nodes: u64,
    pub leaves: u64,
    new_leaves: u64,
}

/// The work done so far, and what the next advance will add to it.
pub struct Work {
    pub limit: u64,
    /// Of the pattern that is running, as last measured.
    pub size: Size,
    /// The largest measurement so far.
    largest: Size,
    done: u64,
    measured_at: u64,
    seen: HashSet<u64>,
    context: Context,
    has_memo: bool,
}

impl Work {
    /// No work yet and no limit, with `pattern` about to run. Measuring keeps within `context`.
    pub fn new(pattern: &Pattern, context: Context) -> Self {
        let (size, seen) = (Size::default(), HashSet::new());
        let has_memo = pattern.rule.larger().is_none();
        let mut work = Self {
            limit: u64::MAX,
            size,
            largest: size,
            done: 0,
            measured_at: 0,
            seen,
            context,
            has_memo,
        };
        work.measure(pattern);
        work
    }

    pub fn is_over_limit(&self) -> bool {
        self.done > self.limit
    }

    pub fn add(&mut self, units: u64) {
        self.done = self.done.saturating_add(units);
    }

    /// Counts an advance by `count` generations, and a look at so many `nodes` afterwards.
    pub fn add_advance(&mut self, count: u64, nodes: u64) {
        let fresh = match self.has_memo {
            true => self.size.new_leaves * count.min(LONGEST_NEW) / GENERATIONS_PER_UNIT,
            false => self.size.leaves * count.min(LONGEST_STEPPED) / STEPPED_PER_UNIT,
        };
        self.add(OVERHEAD + nodes + fresh);
    }

    /// Estimates the size of `pattern`, which is the whole that was measured before or a part of it.
    pub fn switch_to(&mut self, pattern: &Pattern) {
        let cells = pattern.population().to_u64().unwrap_or(u64::MAX);
        self.size = Size {
            nodes: self.largest.nodes.min(cells / 2),
            leaves: self.size.leaves.min(cells / 4),
            new_leaves: self.size.new_leaves.min(cells / 16),
        };
        self.add(OVERHEAD + self.size.nodes);
    }

    /// Whether it is time to measure again. A pattern that `is_steady` is measured ever more seldom.
    pub fn is_stale(&self, is_steady: bool) -> bool {
        let usual = MEASURE_EVERY * (OVERHEAD + self.size.nodes);
        let interval = if is_steady { usual.max(self.done / STEADY_SHARE) } else { usual };
        self.done - self.measured_at >= interval
    }

    pub fn measure(&mut self, pattern: &Pattern) {
        // Without the room to align it, the tree as it lies must do.
        let aligned = pattern.tree.centred_on(&Point::default(), &self.context);
        let tree = aligned.as_ref().unwrap_or(&pattern.tree);
        if self.seen.len() >= MAX_REMEMBERED {
            self.seen.clear();
        }
        let mut new_leaves = 0;
        for leaf in tree.nodes.leaves() {
            let mix = |hash: u64, &row: &u16| {
                (hash.rotate_left(23) ^ u64::from(row)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            };
            let hash = leaf.as_flattened().iter().fold(1, mix);
            new_leaves += u64::from(!self.seen.contains(&hash));
            if self.seen.len() < MAX_REMEMBERED {
                self.seen.insert(hash);
            }
        }
        let leaves = tree.nodes.leaves().len() as u64;
        let above = (Level::LEAF.up().0..=tree.level.0).map(|it| tree.nodes.quads(Level(it)).len());
        self.size = Size { nodes: leaves + above.sum::<usize>() as u64, leaves, new_leaves };
        if self.size.nodes > self.largest.nodes {
            self.largest = self.size;
        }
        self.measured_at = self.done;
    }
}
