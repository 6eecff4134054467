//! The engine's memory: hash-consed nodes and remembered results, within a budget.
//!
//! Each level of the quadtree is a [`Tier`] with tables of its own. Work alternates between two
//! modes. With `&mut Store`, one thread reserves room, which may grow a table, or collects. With
//! `&Store`, any number of threads look up and add within the room reserved. So no table ever moves
//! under a reader, and nothing needs a lock wider than a bucket.

mod arena;
mod budget;
mod collect;
mod key;
mod marks;
mod memo;
mod pages;
mod tally;

pub use arena::{Arena, BATCH};
pub use budget::{Budget, default_memory};
pub use collect::{Keep, Roots};
pub use key::Key;
pub use marks::{Marks, Ranks};
pub use memo::{Answer, Entry, Epoch, Memo, Probe, Slot};
pub use pages::{Pages, Zeroed};
pub use tally::Tally;

use crate::crew::Crew;
use pages::HUGE_PAGE;

/// The ids of a level must leave a bit free for [`Answer`].
const MAX_NODES: usize = (1 << 31) - 1;
/// Only astronomical jumps have this many tiers.
pub const DEEP: usize = 128;
/// How often the clock ticks while the budget fills once.
const EPOCHS_PER_FILL: u64 = 32;
/// The bytes of a growing table that are moved before they are released.
const MOVE_BYTES: usize = 2 * HUGE_PAGE;

/// How far a remembered result is ahead of its key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Span {
    /// As far as the level allows: half the side of a node. Such results hold for ever.
    #[default]
    Full,
    /// Less: what the current jump leaves over at this level.
    Partial,
}

/// There is no room for a table to grow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoRoom {
    /// The store would have to fill this many bytes.
    Bytes(u64),
    /// A level has run out of ids.
    Ids,
}

/// One level of the quadtree.
pub struct Tier {
    pub nodes: Arena,
    memos: [Memo; 2],
}

impl Tier {
    /// The results of 2x2 squares of this tier's nodes, which are this tier's nodes too.
    #[inline(always)]
    pub fn memo(&self, span: Span) -> &Memo {
        &self.memos[span as usize]
    }

    fn bytes(&self) -> u64 {
        size_of::<Self>() as u64
            + self.nodes.bytes()
            + self.memos.iter().map(Memo::bytes).sum::<u64>()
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
    /// The most ids in a level.
    pub max_nodes: usize,
}

impl Store {
    /// An empty store whose leaves are `leaf_words` long.
    pub fn new(leaf_words: usize, budget: Budget) -> Self {
        let tiers = Vec::new();
        Self { tiers, leaf_words, budget, bytes: 0, epoch: 0, filled: 0, max_nodes: MAX_NODES }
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

    /// The time to stamp on the entries that are used now.
    #[inline(always)]
    pub fn epoch(&self) -> Epoch {
        self.epoch
    }

    /// Moves the clock on for `results` new results.
    pub fn age(&mut self, results: usize) {
        self.filled += results as u64 * 48;
        if self.filled > self.limit() / EPOCHS_PER_FILL {
            (self.filled, self.epoch) = (0, self.epoch.wrapping_add(1));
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
            let stride = if self.tiers.is_empty() { self.leaf_words } else { 2 };
            let nodes = Arena::new(stride, 8).ok_or(NoRoom::Bytes(self.bytes))?;
            let tier = Tier { nodes, memos: Default::default() };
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

    /// Makes room for `more` new nodes in a tier.
    #[inline(always)]
    pub fn reserve_nodes<L: Default + 'static>(
        &mut self,
        tier: usize,
        more: usize,
        crew: &mut Crew<L>,
    ) -> Result<(), NoRoom> {
        // Threads that race for a node may each use up a second id.
        let needed = self.tiers[tier].nodes.len() + 2 * more;
        if needed <= self.tiers[tier].nodes.capacity() {
            return Ok(());
        }
        self.grow_nodes(tier, needed, crew)
    }

    /// Makes room for `more` new entries in a memo.
    #[inline(always)]
    pub fn reserve_memo<L: Default + 'static>(
        &mut self,
        tier: usize,
        span: Span,
        more: usize,
        crew: &mut Crew<L>,
    ) -> Result<(), NoRoom> {
        let memo = self.tiers[tier].memo(span);
        let needed = Memo::bytes_for(memo.len(), more);
        if needed <= memo.bytes() { Ok(()) } else { self.grow_memo(tier, span, needed, crew) }
    }

    /// Forgets the partial results of the tiers from `first` up.
    pub fn forget_partial(&mut self, first: usize) {
        for tier in self.tiers.iter_mut().skip(first) {
            self.bytes -= std::mem::take(&mut tier.memos[Span::Partial as usize]).bytes();
        }
    }

    /// The new size for a table of `old` bytes that needs `needed`: a multiple of the old while
    /// memory is plentiful, and then a part of what is left.
    fn grown(&self, old: u64, needed: u64) -> Result<u64, NoRoom> {
        let generous = needed.max(match old {
            // In a deep tree, small tables are most of the memory.
            ..0x1_0000 if self.tiers.len() < DEEP => old * 4,
            ..0x20_0000 => old * 2,
            _ => old / 10 * 17,
        });
        let left = self.budget.limit_near(self.bytes + generous).saturating_sub(self.bytes);
        let least = needed.max(old + old / 8);
        if least - old > left {
            return Err(NoRoom::Bytes(self.bytes + least - old));
        }
        Ok(generous.min(old + left / 2).max(least))
    }

    #[cold]
    fn grow_nodes<L: Default + 'static>(
        &mut self,
        tier: usize,
        needed: usize,
        crew: &mut Crew<L>,
    ) -> Result<(), NoRoom> {
        if needed > self.max_nodes {
            return Err(NoRoom::Ids);
        }
        let old = &self.tiers[tier].nodes;
        let bytes = self.grown(old.bytes(), needed as u64 * old.node_bytes())?;
        let capacity = ((bytes / old.node_bytes()) as usize).min(self.max_nodes);
        let new = Arena::new(old.stride(), capacity).ok_or(NoRoom::Bytes(self.bytes + bytes))?;
        let old = &mut self.tiers[tier].nodes;
        let step = MOVE_BYTES / old.node_bytes() as usize;
        for first in (0..old.capacity()).step_by(step) {
            let len = step.min(old.capacity() - first);
            crew.each(len, 2048, 4096, |_, stretch| {
                let share = first + stretch.items.start..first + stretch.items.end;
                match stretch.shared {
                    true => new.copy_from::<true>(old, share),
                    false => new.copy_from::<false>(old, share),
                }
            });
            old.release(first + len);
        }
        self.bytes += new.bytes() - old.bytes();
        *old = new;
        Ok(())
    }

    #[cold]
    fn grow_memo<L: Default + 'static>(
        &mut self,
        tier: usize,
        span: Span,
        needed: u64,
        crew: &mut Crew<L>,
    ) -> Result<(), NoRoom> {
        let bytes = self.grown(self.tiers[tier].memo(span).bytes(), needed)?.min(Memo::MAX_BYTES);
        if bytes < needed {
            return Err(NoRoom::Ids);
        }
        let new = Memo::with_bytes(bytes).ok_or(NoRoom::Bytes(self.bytes + bytes))?;
        let old = &mut self.tiers[tier].memos[span as usize];
        let step = MOVE_BYTES / size_of::<memo::Bucket>();
        for first in (0..old.buckets()).step_by(step) {
            let len = step.min(old.buckets() - first);
            crew.each(len, 1024, 2048, |_, stretch| {
                let share = first + stretch.items.start..first + stretch.items.end;
                match stretch.shared {
                    true => new.copy_from::<true>(old, share),
                    false => new.copy_from::<false>(old, share),
                }
            });
            old.release(first + len);
        }
        self.bytes += new.bytes() - old.bytes();
        *old = new;
        Ok(())
    }
}

#[cfg(test)]
mod tests;
