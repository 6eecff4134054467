//! Finds a node's id from its contents, through many small hash tables.
//!
//! One large table would send every look-up to a random line of main memory. But ids are handed out
//! in order, and a square is nearly always asked about soon after its youngest quarter was made, or
//! soon after others with much the same youngest quarter. So each *group* of consecutive quarter ids
//! has a table of its own, and the tables in use at any moment fit in the cache.
//!
//! A table is a power of two of [`Bucket`]s in one pool, probed in order. When it is crowded it
//! moves to one twice as large, and its place goes to a later group. The thread that moves it first
//! locks every bucket for good, which sends other writers back to the directory.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use super::bucket::{Bucket, WAYS, tags};
use super::counter::Counter;
use crate::host::pages::{Pages, prefetch};
use crate::host::threads::Backoff;
use crate::tree::NodeId;

/// The buckets in a group's first table.
pub const FIRST_LEN: usize = 4;
/// A group that has no nodes has this table, which stays empty.
const NO_TABLE: Table = Table(0);

/// Where a table starts in the pool, and in the low half its number of buckets less one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Table(u64);

impl Table {
    fn new(start: usize, len: usize) -> Self {
        Self((start as u64) << 32 | (len as u64 - 1))
    }

    #[inline(always)]
    fn start(self) -> usize {
        (self.0 >> 32) as usize
    }

    #[inline(always)]
    fn len(self) -> usize {
        self.0 as u32 as usize + 1
    }

    #[inline(always)]
    fn bucket(self, hash: u32) -> u32 {
        (self.0 >> 32) as u32 + (hash & self.0 as u32)
    }

    /// The full buckets in a row that show it to be crowded. A large table has longer runs by chance.
    fn reach(self) -> u32 {
        2 + self.len().ilog2() / 3
    }
}

/// The tables that one thread has moved away from.
#[derive(Default)]
pub struct Spare {
    /// Their starts, by the logarithm of their length.
    free: Vec<Vec<u32>>,
    /// Those that other threads may still be reading.
    retired: Vec<Table>,
}

impl Spare {
    /// Frees the retired tables, once no other thread can be in them.
    pub fn recycle(&mut self) {
        while let Some(table) = self.retired.pop() {
            self.put(table);
        }
    }

    fn put(&mut self, table: Table) {
        let order = table.len().ilog2() as usize;
        if self.free.len() <= order {
            self.free.resize_with(order + 1, Vec::new);
        }
        self.free[order].push(table.start() as u32);
    }

    /// A free table of `len` buckets, cut from a larger one if need be.
    fn take(&mut self, len: usize) -> Option<Table> {
        let order = len.ilog2() as usize;
        let larger = (order..self.free.len()).find(|&order| !self.free[order].is_empty())?;
        let start = self.free[larger].pop()?;
        (order..larger).for_each(|order| self.free[order].push(start + (1 << order)));
        Some(Table::new(start as usize, len))
    }
}

/// The nodes that an index is of.
pub trait Indexed {
    /// The hash of a node.
    fn hash(&self, id: NodeId) -> u32;
    /// Starts to fetch a node.
    fn prefetch(&self, id: NodeId);
    /// Runs `work` with the calling thread's spare tables.
    fn with_spare<T>(&mut self, work: impl FnOnce(&mut Spare) -> T) -> T;
    /// Whether this is the node that is sought.
    fn is_sought(&self, id: NodeId) -> bool;
    /// Makes sure of an id for one more node, if there is any.
    fn make_room(&mut self) -> Option<()>;
    /// Stores the node that is sought.
    fn add_sought(&mut self) -> NodeId;
}

/// The hash tables of one level, in one pool of buckets.
#[derive(Default)]
pub struct Index {
    /// Each group's [`Table`].
    pub directory: Pages<AtomicU64>,
    pub pool: Pages<Bucket>,
    /// The buckets that were handed out, after that of [`NO_TABLE`].
    taken: Counter,
    /// The largest table that the pool could not supply.
    refused: AtomicUsize,
}

impl Index {
    /// The most buckets that a [`Table`] can address.
    pub const MAX_BUCKETS: usize = u32::MAX as usize;

    /// The buckets of the pool that are in use.
    #[inline(always)]
    pub fn used(&self) -> usize {
        1 + self.taken.get()
    }

    /// The most buckets that the pool was asked for in vain, since the last call.
    pub fn take_shortfall(&mut self) -> usize {
        std::mem::take(self.refused.get_mut())
    }

    /// Starts to fetch the bucket where a search begins, and returns it.
    #[inline(always)]
    pub fn home(directory: &[AtomicU64], pool: &[Bucket], group: usize, hash: u32) -> u32 {
        let home = Table(directory[group].load(Acquire)).bucket(hash);
        prefetch(pool, home as usize);
        home
    }

    /// Finds or adds the node that `nodes` seeks, unless room runs out. `SHARED` says whether
    /// other threads may be here too.
    #[inline(always)]
    pub fn intern<const SHARED: bool>(
        &self,
        nodes: &mut impl Indexed,
        group: usize,
        hash: u32,
    ) -> Option<NodeId> {
        let place = &self.directory[group];
        let mut backoff = Backoff::default();
        'again: loop {
            let table = Table(place.load(Acquire));
            for passed in 0..table.len() as u32 {
                let bucket = &self.pool[table.bucket(hash.wrapping_add(passed)) as usize];
                let head = bucket.head();
                let mut candidates = head.candidates(tags(hash));
                while candidates != 0 {
                    let id = bucket.id(candidates.trailing_zeros());
                    if nodes.is_sought(id) {
                        return Some(id);
                    }
                    candidates &= candidates - 1;
                }
                if head.len() == WAYS {
                    continue;
                } else if table == NO_TABLE || passed >= table.reach() {
                    break;
                }
                nodes.make_room()?;
                if SHARED && !bucket.lock(head) {
                    backoff.wait();
                    continue 'again;
                }
                let id = nodes.add_sought();
                bucket.push(head, hash, id);
                return Some(id);
            }
            self.enlarge::<SHARED>(nodes, place, table)?;
            if SHARED {
                backoff.wait();
            }
        }
    }

    /// Moves a group from `old` to a larger table, unless another thread does.
    #[inline(never)]
    fn enlarge<const SHARED: bool>(
        &self,
        nodes: &mut impl Indexed,
        place: &AtomicU64,
        old: Table,
    ) -> Option<()> {
        let len = if old == NO_TABLE { FIRST_LEN } else { 2 * old.len() };
        let new = nodes.with_spare(|spare| spare.take(len)).or_else(|| self.fresh(len))?;
        let moving = if old == NO_TABLE { &[] } else { self.buckets(old) };
        if SHARED && !lock_all(moving) {
            nodes.with_spare(|spare| spare.put(new));
            return Some(());
        }
        self.buckets(new).iter().for_each(Bucket::clear);
        for run in moving.chunks(8) {
            run.iter().flat_map(Bucket::ids).for_each(|id| nodes.prefetch(id));
            run.iter().flat_map(Bucket::ids).for_each(|id| self.put(new, nodes.hash(id), id));
        }
        let won = place.compare_exchange(old.0, new.0, Release, Relaxed).is_ok();
        nodes.with_spare(|spare| match (won, old) {
            (false, _) => spare.put(new),
            (true, NO_TABLE) => {}
            (true, _) if SHARED => spare.retired.push(old),
            (true, _) => spare.put(old),
        });
        Some(())
    }

    /// A table that was never used.
    fn fresh(&self, len: usize) -> Option<Table> {
        let start = self.taken.add_within(len, self.pool.len() - 1);
        if start.is_none() {
            self.refused.fetch_max(len, Relaxed);
        }
        Some(Table::new(1 + start?, len))
    }

    fn buckets(&self, table: Table) -> &[Bucket] {
        &self.pool[table.start()..][..table.len()]
    }

    /// Adds a new node to a table that has room, and that no other thread is in.
    #[inline(always)]
    fn put(&self, table: Table, hash: u32, id: NodeId) {
        for place in (0..).map(|passed| table.bucket(hash.wrapping_add(passed))) {
            let bucket = &self.pool[place as usize];
            let head = bucket.head();
            if head.len() < WAYS {
                return bucket.push(head, hash, id);
            }
        }
    }

    /// Starts afresh, with a table for each group that suits its count of nodes. `bucket_count` is told
    /// the buckets that this needs, and gives the size of the pool. If the system refuses that much,
    /// some groups go without, and their nodes may later be stored twice: that costs only time.
    pub fn plan(&mut self, counts: &[u32], bucket_count: impl FnOnce(usize) -> usize) {
        let len = |count: u32, load: usize| (count as usize).div_ceil(load).next_power_of_two();
        let total =
            |load| 1 + counts.iter().filter(|&&n| n > 0).map(|&n| len(n, load)).sum::<usize>();
        // Tables get room to grow, unless the pool would have to grow for that.
        let load = if total(WAYS * 3 / 4) <= self.pool.len() { WAYS * 3 / 4 } else { WAYS - 1 };
        let needed = total(load);
        let _ = self.pool.resize(bucket_count(needed).max(needed));
        self.pool.iter_mut().take(needed).for_each(|bucket| *bucket = Bucket::default());
        self.taken.set(0);
        for (place, &count) in self.directory.iter().zip(counts) {
            let table = if count > 0 { self.fresh(len(count, load)) } else { None };
            place.store(table.unwrap_or(NO_TABLE).0, Relaxed);
        }
        self.take_shortfall();
    }

    /// Adds one of the nodes that were counted for [`Index::plan`].
    #[inline(always)]
    pub fn put_planned(&self, group: usize, hash: u32, id: NodeId) {
        let table = Table(self.directory[group].load(Relaxed));
        if table != NO_TABLE {
            self.put(table, hash, id);
        }
    }
}

/// Locks a whole table for good, unless another thread holds its first bucket.
fn lock_all(buckets: &[Bucket]) -> bool {
    let Some((first, rest)) = buckets.split_first() else { return true };
    if !first.lock(first.head()) {
        return false;
    }
    for bucket in rest {
        let mut backoff = Backoff::default();
        while !bucket.lock(bucket.head()) {
            backoff.wait();
        }
    }
    true
}
