//! The remembered results of one level's nodes: plain arrays, indexed by id.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU32};

use super::arena::WorkerId;
use super::marks::Ranks;
use crate::host::pages::{DuePage, Pages, prefetch};
use crate::tree::NodeId;

/// Nothing is known. A result is stored as the complement of its id, which is above [`PENDING`].
const UNKNOWN: u32 = 0;
/// A thread has claimed the node, and will find its result.
const PENDING: u32 = 1 << 31;

/// How far a remembered result is ahead of its node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StepSize {
    /// As far as the level allows: a quarter of the node's side. Such results hold for ever.
    #[default]
    Full,
    /// As far as the stride takes a node of its level. Such results hold until the stride changes.
    Stride,
    /// Less: what the current jump leaves over at this level.
    Partial,
}

/// A coarse clock that ticks as memory fills, and wraps round.
pub type Epoch = u8;

/// A result counts as this old until it is used again in a later epoch. Most never are, and they
/// would push out those that a machine needs once in each of its periods.
const FIRST_AGE: Epoch = 40;

/// The results and times of use of one level's nodes. Each array is only as long as it has had to be.
#[derive(Default)]
pub struct Memo {
    results: [Pages<AtomicU32>; 3],
    /// When each node was last asked about.
    pub last_used: Pages<AtomicU8>,
    /// The time to stamp on the nodes that are asked about now.
    pub now: Epoch,
}

impl Memo {
    /// The memory that it fills.
    pub fn bytes(&self) -> u64 {
        self.results.iter().map(Pages::bytes).sum::<u64>() + self.last_used.bytes()
    }

    /// The nodes that have room for a result.
    #[inline(always)]
    pub fn len(&self, size: StepSize) -> usize {
        self.results[size as usize].len()
    }

    /// The results of one step size, to resize.
    pub fn array(&mut self, size: StepSize) -> &mut Pages<AtomicU32> {
        &mut self.results[size as usize]
    }

    /// A huge page that will soon be needed, now that there are `len` nodes.
    pub fn due_page(&self, len: usize) -> Option<DuePage<'_>> {
        self.results.iter().find_map(|results| results.due_page(len))
    }

    /// The results of one step size.
    #[inline(always)]
    pub fn results(&self, size: StepSize) -> Results<'_> {
        Results { results: &self.results[size as usize], last_used: &self.last_used, now: self.now }
    }

    /// The finished results of a node.
    #[inline(always)]
    pub fn known(&self, id: NodeId) -> [Option<NodeId>; 3] {
        let known = |results: &Pages<AtomicU32>| decode(results.get(id.index())?.load(Relaxed));
        [known(&self.results[0]), known(&self.results[1]), known(&self.results[2])]
    }

    /// The epochs since a node was asked about.
    #[inline(always)]
    pub fn age(&self, id: NodeId) -> Epoch {
        self.now.wrapping_sub(self.last_used.get(id.index()).map_or(0, |time| time.load(Relaxed)))
    }

    /// Gives up the room for nodes from `len` on, if the system lets it.
    pub fn truncate(&mut self, len: usize) {
        self.results.iter_mut().for_each(|results| _ = results.resize(len.min(results.len())));
        let _ = self.last_used.resize(len.min(self.last_used.len()));
    }

    /// Keeps the items of the `live` nodes out of `len`, renumbered, but not results that are missing
    /// from `below`. No node stays older than `oldest`.
    pub fn compact(&mut self, len: usize, [live, below]: [&Ranks; 2], oldest: Epoch) {
        for results in &mut self.results {
            compact(results, len, live, |old| {
                let old = *old.get_mut();
                let renumbered =
                    |id| if below.contains(id) { !below.renumber(id).0 } else { UNKNOWN };
                decode(old).map_or(old, renumbered).into()
            });
        }
        let now = self.now;
        let younger = |time: Epoch| now.wrapping_sub(now.wrapping_sub(time).min(oldest));
        compact(&mut self.last_used, len, live, |time| younger(*time.get_mut()).into());
    }
}

/// Moves what `update` makes of the `live` items to the front, and clears the rest up to `len`.
fn compact<T: Default>(items: &mut [T], len: usize, live: &Ranks, update: impl Fn(&mut T) -> T) {
    let len = len.min(items.len());
    let mut kept = 0;
    for old in live.ids().take_while(|id| id.index() < len) {
        items[kept] = update(&mut items[old.index()]);
        kept += 1;
    }
    items[kept..len].fill_with(T::default);
}

#[inline(always)]
fn decode(stored: u32) -> Option<NodeId> {
    (stored > PENDING).then_some(NodeId(!stored))
}

/// The results of one step size at one level.
#[derive(Clone, Copy, Default)]
pub struct Results<'a> {
    results: &'a [AtomicU32],
    last_used: &'a [AtomicU8],
    now: Epoch,
}

impl Results<'_> {
    /// Whether a node's result is finished.
    #[inline(always)]
    pub fn is_known(self, id: NodeId) -> bool {
        self.results[id.index()].load(Acquire) > PENDING
    }

    /// The result of a node, which must be finished.
    #[inline(always)]
    pub fn get(self, id: NodeId) -> NodeId {
        debug_assert!(self.is_known(id));
        NodeId(!self.results[id.index()].load(Relaxed))
    }

    /// Gives a node its result.
    #[inline(always)]
    pub fn set(self, id: NodeId, result: NodeId) {
        debug_assert!(!result.0 > PENDING, "ids leave the top bit free");
        self.results[id.index()].store(!result.0, Release);
    }

    /// Starts to fetch a result.
    #[inline(always)]
    pub fn prefetch(self, id: NodeId) {
        // Fetching from an empty array would walk the page tables for nothing.
        if !self.results.is_empty() {
            prefetch(self.results, id.index());
        }
        if !self.last_used.is_empty() {
            prefetch(self.last_used, id.index());
        }
    }

    /// Withdraws the claim on a node whose result will never come.
    pub fn abandon(self, id: NodeId) {
        self.results[id.index()].store(UNKNOWN, Relaxed);
    }

    /// Claims those of `ids` whose results are neither known nor claimed, puts them into `misses`,
    /// which is as long, and returns their number. The caller must name its `worker` unless it is alone.
    #[inline(always)]
    pub fn claim(self, worker: Option<WorkerId>, ids: &[NodeId], misses: &mut [NodeId]) -> usize {
        if !self.last_used.is_empty() {
            self.stamp(ids);
        }
        match worker {
            None => unknown::<true>(self.results, ids, misses),
            Some(_) => {
                // Another thread may claim a candidate first. Only the winner keeps it.
                let mut count = 0;
                for candidate in 0..unknown::<false>(self.results, ids, misses) {
                    misses[count] = misses[candidate];
                    let result = &self.results[misses[count].index()];
                    count += usize::from(
                        result.compare_exchange(UNKNOWN, PENDING, Relaxed, Relaxed).is_ok(),
                    );
                }
                count
            }
        }
    }

    /// Notes that `ids` were asked about. A needless write would take the line from other threads.
    fn stamp(self, ids: &[NodeId]) {
        let first_use = self.now.wrapping_sub(FIRST_AGE);
        for id in ids {
            let Some(time) = self.last_used.get(id.index()) else { continue };
            let last = time.load(Relaxed);
            if (last != self.now) & (last != first_use) {
                let is_new = self.results[id.index()].load(Relaxed) == UNKNOWN;
                time.store(if is_new { first_use } else { self.now }, Relaxed);
            }
        }
    }
}

/// Puts into `misses` those of `ids` of which nothing is known, and returns their number. It has no
/// branch to mispredict, and stays out of line so that all it needs is in registers.
#[inline(never)]
fn unknown<const CLAIM: bool>(
    results: &[AtomicU32],
    ids: &[NodeId],
    misses: &mut [NodeId],
) -> usize {
    let mut count = 0;
    for &id in ids {
        let result = &results[id.index()];
        let stored = result.load(Relaxed);
        misses[count] = id;
        count += usize::from(stored == UNKNOWN);
        if CLAIM {
            // A known result has this bit already.
            result.store(stored | PENDING, Relaxed);
        }
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_that_was_used_again_counts_as_younger_than_a_newer_one_that_was_not() {
        let mut memo = Memo::default();
        assert!(memo.array(StepSize::Full).resize(3) && memo.last_used.resize(3));
        let (reused, newer) = (NodeId(1), NodeId(2));
        for (now, id) in [(250, reused), (251, reused), (4, newer), (4, newer)] {
            memo.now = now;
            memo.results(StepSize::Full).claim(None, &[id], &mut [NodeId::EMPTY]);
        }
        assert_eq!([memo.age(reused), memo.age(newer)], [9, FIRST_AGE]);
    }
}
