//! The engine's memory: hash-consed nodes and remembered results, within a budget.
//!
//! Each level of the quadtree is a [`Tier`] with tables of its own. Every square that is asked about
//! becomes a node, so a result is simply an array's item under the node's id.
//!
//! Work alternates between two modes. With `&Store`, any number of threads look up and add, until
//! one meets a [`Lack`]. With `&mut Store`, one thread grows an array or collects. So no array ever
//! moves under a reader.

mod arena;
mod bucket;
mod collect;
mod index;
mod intern;
mod key;
mod marks;
mod memo;
mod tally;

pub use crate::sys::memory::Budget;
pub use arena::{Arena, Seat};
pub use collect::{Keep, Roots};
pub use intern::{BATCH, Batch};
pub use key::Key;
pub use marks::{Marks, Ranks};
pub use memo::{Results, Span};

use crate::sys::pages::{HUGE, HUGE_PAGE, Pages};
use bucket::Bucket;
use index::Index;
use intern::{GROUP, LEAF_GROUPS};
use memo::{Epoch, Memo};

use crate::tree::NodeId;

/// The ids of a level must leave a bit free for the memo.
const MAX_NODES: usize = (1 << 31) - 1;
/// Only astronomical jumps have this many tiers.
pub const DEEP: usize = 128;
/// How often the clock ticks while the budget fills once.
const EPOCHS_PER_FILL: u64 = 32;
/// About the memory that one more result fills.
const RESULT_BYTES: u64 = 32;
/// Until the store has filled one part in this many of its budget, it keeps no record of use.
const CAREFREE: u64 = 4;

/// There is no room for a table to grow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoRoom {
    /// The store would have to fill this many bytes.
    Bytes(u64),
    /// A level has run out of ids.
    Ids,
}

/// A tier could not take more nodes, or their results of some span.
#[derive(Clone, Copy, Debug)]
pub struct Lack {
    pub tier: usize,
    pub span: Option<Span>,
}

/// One level of the quadtree.
pub struct Tier {
    pub nodes: Arena,
    /// The results of these nodes, which are nodes of the tier below.
    memo: Memo,
}

impl Tier {
    /// The results of its nodes, unless there is not room for one for each that could be added.
    #[inline(always)]
    pub fn results(&self, span: Span) -> Option<Results<'_>> {
        (self.memo.len(span) >= self.nodes.capacity).then(|| self.memo.results(span))
    }

    fn bytes(&self) -> u64 {
        size_of::<Self>() as u64 + self.nodes.bytes() + self.memo.bytes()
    }

    /// The memory that each node fills, with its share of the index.
    pub fn node_bytes(&self) -> u64 {
        (self.nodes.stride() * size_of::<u64>()) as u64 + 16
    }
}

/// See the module.
pub struct Store {
    /// From the leaves up.
    tiers: Vec<Tier>,
    leaf_words: usize,
    budget: Budget,
    /// The memory of all tiers, and what [`Store::charge`] added.
    bytes: u64,
    epoch: Epoch,
    /// About how many bytes were filled in this epoch.
    filled: u64,
    sitting: Seat,
    /// The most ids in a level.
    pub max_nodes: usize,
}

impl Store {
    /// An empty store whose leaves are `leaf_words` long.
    pub fn new(leaf_words: usize, budget: Budget) -> Self {
        let tiers = Vec::new();
        Self {
            tiers,
            leaf_words,
            budget,
            bytes: 0,
            epoch: 0,
            filled: 0,
            sitting: Seat::default(),
            max_nodes: MAX_NODES,
        }
    }

    /// The levels, from the leaves up.
    #[inline(always)]
    pub fn tiers(&self) -> &[Tier] {
        &self.tiers
    }

    /// The memory that it fills.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The memory that it may fill.
    #[inline]
    pub fn limit(&self) -> u64 {
        self.budget.limit_near(self.bytes)
    }

    /// The same, for a caller that is about to fill `bytes` more.
    pub fn limit_near(&self, bytes: u64) -> u64 {
        self.budget.limit_near(self.bytes.saturating_add(bytes))
    }

    /// The results of a tier's nodes. Only those that [`Store::reserve_results`] covered may be used.
    #[inline(always)]
    pub fn results(&self, tier: usize, span: Span) -> Results<'_> {
        self.tiers[tier].memo.results(span)
    }

    /// Moves the clock on for `results` new results.
    pub fn age(&mut self, results: u64) {
        self.filled += results * RESULT_BYTES;
        if self.filled > self.limit() / EPOCHS_PER_FILL {
            (self.filled, self.epoch) = (0, self.epoch.wrapping_add(1));
            for tier in 0..self.tiers.len() {
                self.tiers[tier].memo.now = self.epoch;
                // Without times, a tier's results only look older than they are.
                let _ = self.keep_times(tier);
            }
        }
    }

    /// Counts memory that is held elsewhere against the budget.
    pub fn charge(&mut self, bytes: u64) -> Result<(), NoRoom> {
        let total = self.bytes.saturating_add(bytes);
        if total > self.budget.limit_near(total) {
            return Err(NoRoom::Bytes(total));
        }
        self.bytes = total;
        Ok(())
    }

    /// The reverse of [`Store::charge`].
    pub fn refund(&mut self, bytes: u64) {
        self.bytes -= bytes;
    }

    /// Makes sure that there are `count` tiers.
    pub fn reserve_tiers(&mut self, count: usize) -> Result<(), NoRoom> {
        while self.tiers.len() < count {
            let mut nodes = Arena::new(if self.tiers.is_empty() { self.leaf_words } else { 0 });
            let groups =
                self.tiers.last().map_or(LEAF_GROUPS, |below| groups(below.nodes.capacity));
            let (capacity, stride, Index { directory, pool, .. }) =
                (8, nodes.stride(), &mut nodes.index);
            if !(directory.resize(groups)
                && pool.resize(1 + index::FIRST_LEN)
                && nodes.words.resize(capacity * stride))
            {
                return Err(NoRoom::Bytes(self.bytes));
            }
            nodes.capacity = capacity;
            let mut tier = Tier { nodes, memo: Memo::default() };
            tier.memo.now = self.epoch;
            self.charge(tier.bytes())?;
            self.tiers.push(tier);
        }
        Ok(())
    }

    /// Drops the tiers from `count` up. Lower ones never refer to them.
    pub fn truncate(&mut self, count: usize) {
        self.bytes -= self.tiers.iter().skip(count).map(Tier::bytes).sum::<u64>();
        self.tiers.truncate(count);
        self.tiers.shrink_to_fit();
    }

    /// The first seat for threads that are about to use the store at once.
    pub fn seats(&mut self) -> Seat {
        self.sitting.sitting += 1;
        self.sitting
    }

    /// Makes room for what one of `threads` threads was lacking.
    pub fn supply(&mut self, Lack { tier, span }: Lack, threads: usize) -> Result<(), NoRoom> {
        self.grow_index(tier, 0)?;
        self.reserve_nodes(tier, 1, threads)?;
        span.map_or(Ok(()), |span| self.reserve_results(tier, span))
    }

    /// Makes room for `threads` threads to add `more` nodes to a tier.
    #[inline(always)]
    pub fn reserve_nodes(
        &mut self,
        tier: usize,
        more: usize,
        threads: usize,
    ) -> Result<(), NoRoom> {
        self.charge(self.tiers[tier].nodes.admission(threads))?;
        let nodes = &mut self.tiers[tier].nodes;
        nodes.admit(threads);
        let needed = nodes.len() + more + if threads > 1 { threads * nodes.lot_len() } else { 0 };
        if needed <= nodes.capacity { Ok(()) } else { self.grow_nodes(tier, needed) }
    }

    /// Makes room for a result of each node that a tier has room for.
    #[inline(always)]
    pub fn reserve_results(&mut self, tier: usize, span: Span) -> Result<(), NoRoom> {
        if self.tiers[tier].results(span).is_none() {
            self.resize(tier, self.tiers[tier].nodes.capacity, |tier| tier.memo.array(span))?;
            self.results(tier, span).set(NodeId::EMPTY, NodeId::EMPTY);
            self.keep_times(tier)?;
        }
        Ok(())
    }

    /// Makes room in the index of a tier, if it was short, and then for about `more` nodes.
    #[cold]
    pub fn grow_index(&mut self, tier: usize, more: usize) -> Result<(), NoRoom> {
        let index = &mut self.tiers[tier].nodes.index;
        if !index.is_short() {
            return Ok(());
        }
        let (needed, old) =
            (index.used() + index.take_shortfall().max(more / 16), index.pool.len());
        let len = self.grown(old, needed, size_of::<Bucket>())?.min(Index::MAX_BUCKETS);
        if len < needed {
            return Err(NoRoom::Ids);
        }
        self.resize(tier, len, |tier| &mut tier.nodes.index.pool)
    }

    /// Finds or adds at most a batch of nodes, given as their words, on this thread alone.
    pub fn intern(&mut self, tier: usize, batch: &mut Batch, words: &[u64]) -> Result<(), NoRoom> {
        while self.tiers[tier].nodes.intern_words(None, batch, words).is_none() {
            self.supply(Lack { tier, span: None }, 1)?;
        }
        Ok(())
    }

    /// Forgets the partial results of the nodes from tier `first` up.
    pub fn forget_partial(&mut self, first: usize) {
        for tier in self.tiers.iter_mut().skip(first) {
            self.bytes -= std::mem::take(tier.memo.array(Span::Partial)).bytes();
        }
    }

    /// The new length for an array of `old` items of `size` bytes that needs `needed`: a multiple of
    /// the old while memory is plentiful, and then a part of what is left.
    fn grown(&self, old: usize, needed: usize, size: usize) -> Result<usize, NoRoom> {
        let [old, needed] = [old, needed].map(|len| len as u64 * size as u64);
        let generous = needed.max(match old {
            // In a deep tree, small tables are most of the memory.
            ..0x1_0000 if self.tiers.len() < DEEP => old * 4,
            ..0x20_0000 => old * 2,
            _ => old + old / 4,
        });
        let page = if generous > HUGE as u64 { HUGE_PAGE as u64 } else { 1 };
        let generous = generous.next_multiple_of(page);
        let left = self.limit_near(generous).saturating_sub(self.bytes);
        let least = needed.max(old + old / 16);
        if least - old > left {
            return Err(NoRoom::Bytes(self.bytes + least - old));
        }
        Ok(generous.min(old + left / 8).max(least).div_ceil(size as u64) as usize)
    }

    /// Lengthens one of a tier's arrays to `len`, unless it is that long.
    fn resize<T: bytemuck::Zeroable>(
        &mut self,
        tier: usize,
        len: usize,
        array: impl Fn(&mut Tier) -> &mut Pages<T>,
    ) -> Result<(), NoRoom> {
        let old = array(&mut self.tiers[tier]).len();
        let more = len.saturating_sub(old) as u64 * size_of::<T>() as u64;
        self.charge(more)?;
        if array(&mut self.tiers[tier]).resize(len.max(old)) {
            return Ok(());
        }
        self.refund(more);
        Err(NoRoom::Bytes(self.bytes + more))
    }

    #[cold]
    fn grow_nodes(&mut self, tier: usize, needed: usize) -> Result<(), NoRoom> {
        if needed > self.max_nodes {
            return Err(NoRoom::Ids);
        }
        let (old, stride) = (self.tiers[tier].nodes.capacity, self.tiers[tier].nodes.stride());
        let capacity = self.grown(old, needed, stride * size_of::<u64>())?.min(self.max_nodes);
        if tier + 1 < self.tiers.len() {
            self.resize(tier + 1, groups(capacity), |above| &mut above.nodes.index.directory)?;
        }
        self.resize(tier, capacity * stride, |tier| &mut tier.nodes.words)?;
        self.tiers[tier].nodes.capacity = capacity;
        Ok(())
    }

    /// Makes room for the times when a tier's nodes are used, once a collection is in sight.
    fn keep_times(&mut self, tier: usize) -> Result<(), NoRoom> {
        if tier == 0 || self.bytes <= self.limit() / CAREFREE {
            return Ok(());
        }
        self.resize(tier, self.tiers[tier].nodes.capacity, |tier| &mut tier.memo.last_used)
    }
}

/// The groups in the index above a tier with room for `capacity` nodes.
fn groups(capacity: usize) -> usize {
    capacity.div_ceil(GROUP)
}

#[cfg(test)]
mod tests;
