//! The tables of every level, and how they grow within the budget.

use bytemuck::Zeroable;

use super::arena::{Arena, WorkerId};
use super::bucket::Bucket;
use super::index::{FIRST_LEN, Index};
use super::intern::{BATCH, GROUP, LEAF_GROUPS, Lookups};
use super::memo::{Epoch, Memo, Results, StepSize};
use crate::error::{Error, Result};
use crate::host::limits::Limits;
use crate::host::pages::{DuePage, HUGE_PAGE, Pages};
use crate::tree::{Level, NodeId};

/// The ids of a level must leave a bit free for the memo.
const MAX_NODES: usize = (1 << 31) - 1;
/// Only astronomical jumps reach this level.
pub const DEEP: Level = Level(128);
/// The nodes that a new level has room for.
const FIRST_CAPACITY: usize = 8;
/// How often the epoch moves on while the budget fills once.
const EPOCHS_PER_FILL: u64 = 32;
/// About the memory that one more result fills.
const RESULT_BYTES: u64 = 32;
/// Until the store has filled one part in this many of its budget, it keeps no times of use.
const UNTIMED: u64 = 4;
/// A store of this size grows on huge pages. In a smaller one, the half-used page at the end of each
/// array costs more than the misses in the TLB.
const LARGE: u64 = 96 << 20;

/// A level cannot take more nodes, or their results of some step size, until it has grown.
#[derive(Clone, Copy, Debug)]
pub struct NoRoom {
    pub level: Level,
    pub size: Option<StepSize>,
}

/// The nodes of one level, and their results.
pub struct StoredLevel {
    pub nodes: Arena,
    /// The results are nodes of the level below.
    pub(super) memo: Memo,
}

impl StoredLevel {
    /// The results of its nodes, unless there is not room for one for each that could be added.
    #[inline(always)]
    pub fn results(&self, size: StepSize) -> Option<Results<'_>> {
        (self.memo.len(size) >= self.nodes.capacity).then(|| self.memo.results(size))
    }

    pub(super) fn bytes(&self) -> u64 {
        size_of::<Self>() as u64 + self.nodes.bytes() + self.memo.bytes()
    }

    /// Partial results are too few and scattered for huge pages.
    fn prefer_huge_pages(&mut self) {
        self.nodes.words.prefer_huge_pages();
        self.nodes.index.pool.prefer_huge_pages();
        self.memo.array(StepSize::Full).prefer_huge_pages();
        self.memo.array(StepSize::Stride).prefer_huge_pages();
    }

    fn due_page(&self) -> Option<DuePage<'_>> {
        let Self { nodes, memo } = self;
        let words = nodes.words.due_page(nodes.len() * nodes.stride());
        let buckets = nodes.index.pool.due_page(nodes.index.used());
        words.or(buckets).or_else(|| memo.due_page(nodes.len()))
    }

    /// The memory that each node fills, with its share of the index.
    pub fn node_bytes(&self) -> u64 {
        (self.nodes.stride() * size_of::<u64>()) as u64 + 16
    }
}

/// All nodes and results. `store[level]` gives those of one level.
pub struct Store {
    /// From the leaves up.
    pub(super) levels: Vec<StoredLevel>,
    pub(super) leaf_level: Level,
    leaf_words: usize,
    pub(super) limits: Limits,
    /// The memory of all levels, and what [`Store::charge`] added.
    pub(super) bytes: u64,
    /// Whether every level's index holds all its nodes.
    pub(super) is_indexed: bool,
    epoch: Epoch,
    /// About how many bytes were filled in this epoch.
    filled: u64,
    first_worker: WorkerId,
    /// The most ids in a level.
    pub max_nodes: usize,
    /// The bytes from which it grows on huge pages.
    pub large: u64,
}

impl std::ops::Index<Level> for Store {
    type Output = StoredLevel;

    #[inline(always)]
    fn index(&self, level: Level) -> &StoredLevel {
        &self.levels[self.height(level)]
    }
}

impl Store {
    /// An empty store whose leaves are of `leaf_level`, and `leaf_words` long.
    pub fn new(leaf_level: Level, leaf_words: usize, limits: Limits) -> Self {
        Self {
            levels: Vec::new(),
            leaf_level,
            leaf_words,
            limits,
            bytes: 0,
            is_indexed: true,
            epoch: 0,
            filled: 0,
            first_worker: WorkerId::default(),
            max_nodes: MAX_NODES,
            large: LARGE,
        }
    }

    /// How far `level` is above the leaves.
    #[inline(always)]
    pub fn height(&self, level: Level) -> usize {
        level.0.wrapping_sub(self.leaf_level.0) as usize
    }

    fn is_deep(&self) -> bool {
        self.levels.len() >= self.height(DEEP)
    }

    fn at(&mut self, level: Level) -> &mut StoredLevel {
        let height = self.height(level);
        &mut self.levels[height]
    }

    /// The memory that it fills.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The memory that it may fill.
    pub fn limit(&self) -> u64 {
        self.limit_for(0)
    }

    /// The same, for a caller that is about to fill `more` bytes.
    pub fn limit_for(&self, more: u64) -> u64 {
        let limit = self.limits.memory_for(self.bytes, more);
        // The many small tables of a deep tree leave gaps in the heap when they grow and shrink.
        if self.is_deep() { limit - limit / 8 } else { limit }
    }

    /// The error for work that would have to fill `needed` bytes.
    pub fn out_of_memory(&self, needed: u64) -> Error {
        let limit = self.limits.max_memory();
        Error::Memory { needed: needed.max(limit.saturating_add(1)), limit }
    }

    /// The results of a level's nodes. Only those that [`Store::grow`] made room for may be used.
    #[inline(always)]
    pub fn results(&self, level: Level, size: StepSize) -> Results<'_> {
        self[level].memo.results(size)
    }

    /// Moves the epoch on for `results` new results.
    pub fn age(&mut self, results: u64) {
        self.filled += results * RESULT_BYTES;
        if self.filled > self.limit() / EPOCHS_PER_FILL {
            self.filled = 0;
            self.epoch = self.epoch.wrapping_add(1);
            for height in 0..self.levels.len() {
                self.levels[height].memo.now = self.epoch;
                // Without times, a level's results only look older than they are.
                let _ = self.keep_times(Level(self.leaf_level.0 + height as u32));
            }
        }
    }

    /// Counts memory that is held elsewhere against the budget.
    pub fn charge(&mut self, bytes: u64) -> Result<()> {
        let total = self.bytes.saturating_add(bytes);
        if bytes > 0 && total > self.limit_for(bytes) {
            return Err(self.out_of_memory(total));
        }
        self.bytes = total;
        Ok(())
    }

    /// The reverse of [`Store::charge`].
    pub fn refund(&mut self, bytes: u64) {
        self.bytes -= bytes;
    }

    /// Drops the levels above `top`. Lower ones never refer to them.
    pub fn truncate(&mut self, top: Level) {
        let count = self.height(top.max(self.leaf_level)) + 1;
        self.bytes -= self.levels.iter().skip(count).map(StoredLevel::bytes).sum::<u64>();
        self.levels.truncate(count);
        self.levels.shrink_to_fit();
    }

    /// The first of the threads that are about to use the store at once.
    pub fn start_time_slice(&mut self) -> WorkerId {
        self.first_worker.time_slice += 1;
        self.first_worker
    }

    /// The ids of the nodes of `level` whose words are `words`, found or added on this thread alone.
    pub fn intern(
        &mut self,
        level: Level,
        batch: &mut Lookups,
        words: &[u64],
    ) -> Result<Vec<NodeId>> {
        debug_assert!(self.is_indexed, "a collection must be followed by `reindex`");
        self.add_levels(level)?;
        let stride = self[level].nodes.stride();
        let mut ids = Vec::with_capacity(words.len() / stride);
        for words in words.chunks(BATCH * stride) {
            while self[level].nodes.intern_words(None, batch, words).is_none() {
                self.grow(NoRoom { level, size: None }, 1)?;
            }
            ids.extend_from_slice(&batch.ids[..words.len() / stride]);
        }
        Ok(ids)
    }

    /// Makes room in the tables that one of `threads` threads found full.
    pub fn grow(&mut self, NoRoom { level, size }: NoRoom, threads: usize) -> Result<()> {
        if self.bytes >= self.large {
            self.at(level).prefer_huge_pages();
        }
        self.grow_index(level)?;
        self.charge(self[level].nodes.admission(threads))?;
        let nodes = &mut self.at(level).nodes;
        nodes.admit(threads);
        // Threads take their ids a range at a time.
        let reserved = if threads > 1 { threads * nodes.id_range_len() } else { 0 };
        let needed = nodes.len() + 1 + reserved;
        if needed > nodes.capacity {
            self.grow_nodes(level, needed)?;
        }
        if let Some(size) = size.filter(|&size| self[level].results(size).is_none()) {
            self.resize(level, self[level].nodes.capacity, |stored| stored.memo.array(size))?;
            self.results(level, size).set(NodeId::EMPTY, NodeId::EMPTY);
            self.keep_times(level)?;
        }
        Ok(())
    }

    /// A huge page that will soon be needed, if there is one, and room for it.
    pub fn due_page(&self) -> Option<DuePage<'_>> {
        // The levels of a deep tree are small, and too many to look at so often.
        if self.bytes < self.large || self.is_deep() {
            return None;
        }
        let due = self.levels.iter().find_map(StoredLevel::due_page)?;
        let page = HUGE_PAGE as u64;
        (self.bytes + page <= self.limit_for(page)).then_some(due)
    }

    /// Forgets the results of step `size` of the nodes from level `first` up.
    pub fn forget(&mut self, size: StepSize, first: Level) {
        let height = self.height(first.max(self.leaf_level));
        for stored in self.levels.iter_mut().skip(height) {
            self.bytes -= std::mem::take(stored.memo.array(size)).bytes();
        }
    }

    /// Makes sure that there are levels up to `top`.
    fn add_levels(&mut self, top: Level) -> Result<()> {
        while self.levels.len() <= self.height(top) {
            let below = self.levels.last().map(|below| below.nodes.capacity);
            let mut nodes = Arena::new(below.map_or(self.leaf_words, |_| 0));
            let stride = nodes.stride();
            let Index { directory, pool, .. } = &mut nodes.index;
            if !(directory.resize(below.map_or(LEAF_GROUPS, groups))
                && pool.resize(1 + FIRST_LEN)
                && nodes.words.resize(FIRST_CAPACITY * stride))
            {
                return Err(self.out_of_memory(self.bytes));
            }
            nodes.capacity = FIRST_CAPACITY;
            let mut stored = StoredLevel { nodes, memo: Memo::default() };
            stored.memo.now = self.epoch;
            self.charge(stored.bytes())?;
            self.levels.push(stored);
        }
        Ok(())
    }

    fn grow_index(&mut self, level: Level) -> Result<()> {
        let index = &mut self.at(level).nodes.index;
        let shortfall = index.take_shortfall();
        if shortfall == 0 {
            return Ok(());
        }
        let needed = index.used() + shortfall;
        let old = index.pool.len();
        let len = self.grown(old, needed, size_of::<Bucket>())?.min(Index::MAX_BUCKETS);
        if len < needed {
            return Err(self.out_of_ids());
        }
        self.resize(level, len, |stored| &mut stored.nodes.index.pool)
    }

    fn grow_nodes(&mut self, level: Level, needed: usize) -> Result<()> {
        if needed > self.max_nodes {
            return Err(self.out_of_ids());
        }
        let old = self[level].nodes.capacity;
        let stride = self[level].nodes.stride();
        let capacity = self.grown(old, needed, stride * size_of::<u64>())?.min(self.max_nodes);
        // The level above is indexed by the ids of this one.
        if self.height(level.up()) < self.levels.len() {
            self.resize(level.up(), groups(capacity), |above| &mut above.nodes.index.directory)?;
        }
        self.resize(level, capacity * stride, |stored| &mut stored.nodes.words)?;
        self.at(level).nodes.capacity = capacity;
        Ok(())
    }

    /// Makes room for the times when a level's nodes are used, once a collection is in sight.
    fn keep_times(&mut self, level: Level) -> Result<()> {
        if level == self.leaf_level || self.bytes <= self.limit() / UNTIMED {
            return Ok(());
        }
        self.resize(level, self[level].nodes.capacity, |stored| &mut stored.memo.last_used)
    }

    /// The new length for an array of `old` items of `size` bytes that needs `needed`: a multiple of
    /// the old while memory is plentiful, and then a part of what is left.
    fn grown(&self, old: usize, needed: usize, size: usize) -> Result<usize> {
        let [old, needed] = [old, needed].map(|len| len as u64 * size as u64);
        let generous = needed.max(match old {
            // In a deep tree, small tables are most of the memory.
            _ if self.is_deep() => old + old / 4,
            ..0x1_0000 => old * 4,
            0x1_0000..0x20_0000 => old * 2,
            _ => old + old / 4,
        });
        let left = self.limit_for(generous).saturating_sub(self.bytes);
        let least = needed.max(old + old / 16);
        if least - old > left {
            return Err(self.out_of_memory(self.bytes + least - old));
        }
        Ok(generous.min(old + left / 8).max(least).div_ceil(size as u64) as usize)
    }

    /// Lengthens one of a level's arrays to `len`, unless it is that long.
    fn resize<T: Zeroable>(
        &mut self,
        level: Level,
        len: usize,
        array: impl Fn(&mut StoredLevel) -> &mut Pages<T>,
    ) -> Result<()> {
        let old = array(self.at(level)).len();
        let more = len.saturating_sub(old) as u64 * size_of::<T>() as u64;
        self.charge(more)?;
        if array(self.at(level)).resize(len.max(old)) {
            return Ok(());
        }
        // The system has less than the budget says, so what it gave is the budget from now on.
        self.refund(more);
        self.limits = Limits::default().memory(self.bytes);
        Err(self.out_of_memory(self.bytes + more))
    }

    fn out_of_ids(&self) -> Error {
        let most = self.max_nodes;
        Error::Limit(format!("the pattern needs more than the limit of {most} nodes in one level"))
    }
}

/// The groups in the index above a level with room for `capacity` nodes.
pub(super) fn groups(capacity: usize) -> usize {
    capacity.div_ceil(GROUP)
}
