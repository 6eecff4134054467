//! The nodes of one level, hash-consed: equal contents always get the same id.
//!
//! A node is a fixed number of words: a [`Key`] of children or, at the lowest level, a leaf's
//! cells. Id 0 is all zeros. Nodes lie in the order in which they were made, so that those which
//! are used together are usually neighbours. Threads may intern at once: each then draws its ids
//! from a range of its own, and an id that is never drawn is a hole which nothing refers to.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::counter::Counter;
use super::index::{Index, Spare};
use super::key::Key;
use super::marks::Ranks;
use crate::host::pages::{Pages, prefetch};
use crate::kernel::Cpu;
use crate::tree::NodeId;

/// The most ids that a thread takes at a time.
const LONGEST_RANGE: usize = 256;

/// One of the threads that use the store at once.
#[derive(Clone, Copy, Debug, Default)]
pub struct WorkerId {
    thread: usize,
    /// Counts the times that threads were let in, from 1. All had left before each.
    pub(super) time_slice: u64,
}

impl WorkerId {
    /// Another thread in the same time slice.
    pub fn with_thread(self, thread: usize) -> Self {
        Self { thread, ..self }
    }
}

/// The ids that one thread has taken and not yet used, and its spare index tables.
#[derive(Default)]
pub struct IdRange {
    pub ids: Range<u32>,
    pub spare: Spare,
    /// The time slice in which it was last used.
    time_slice: u64,
}

#[derive(Default)]
#[repr(align(64))]
struct Lock(Mutex<IdRange>);

/// The hash-consed nodes of one level.
pub struct Arena {
    /// The pairs of words in a leaf, or 0 above the leaves.
    pub(super) leaf_pairs: usize,
    pub(super) words: Pages<AtomicU64>,
    pub(super) index: Index,
    /// The nodes that have been missing from it since a collection.
    pub(super) unindexed: Range<u32>,
    /// The ids taken, 0 included.
    pub(super) len: Counter,
    /// The ids that there is room for.
    pub(super) capacity: usize,
    /// One for each thread that has been let in.
    id_ranges: Vec<Lock>,
    pub(super) cpu: Cpu,
}

impl Arena {
    /// An arena without room, for leaves of `leaf_words` words or, if that is 0, for keys.
    pub fn new(leaf_words: usize) -> Self {
        let words = Pages::default();
        let index = Index::default();
        let len = Counter::default();
        len.set(1);
        let id_ranges = vec![Lock::default()];
        Self {
            leaf_pairs: leaf_words / 2,
            words,
            index,
            unindexed: 0..0,
            len,
            capacity: 0,
            id_ranges,
            cpu: Cpu::chosen(),
        }
    }

    /// The memory that it fills when full.
    pub fn bytes(&self) -> u64 {
        let index = self.index.directory.bytes() + self.index.pool.bytes();
        self.words.bytes() + index + size_of_val(&self.id_ranges[..]) as u64
    }

    /// The words in a node.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        2 * self.leaf_pairs.max(1)
    }

    /// The ids taken, 0 included.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len.get()
    }

    /// The words of a node.
    #[inline(always)]
    pub fn words(&self, id: NodeId) -> &[AtomicU64] {
        &self.words[id.index() * self.stride()..][..self.stride()]
    }

    /// The words of all nodes.
    #[inline(always)]
    pub fn all_words(&self) -> &[AtomicU64] {
        &self.words
    }

    /// The children of a node above the leaves.
    #[inline(always)]
    pub fn children(&self, id: NodeId) -> Key {
        Key::load(&self.words.as_chunks().0[id.index()])
    }

    /// The children of each node of a square.
    #[inline(always)]
    pub fn grandchildren(&self, square: Key) -> [Key; 4] {
        let keys = self.words.as_chunks().0;
        let [nw, ne, sw, se] = square.quad();
        let children = |id: NodeId| Key::load(&keys[id.index()]);
        [children(nw), children(ne), children(sw), children(se)]
    }

    /// Starts to fetch a node.
    #[inline(always)]
    pub fn prefetch(&self, id: NodeId) {
        prefetch(&self.words, id.index() * self.stride());
    }

    /// The same for a node above the leaves.
    #[inline(always)]
    pub fn prefetch_key(&self, id: NodeId) {
        prefetch(&self.words, id.index() * 2);
    }

    /// The memory that [`Arena::admit`] would add.
    pub(super) fn admission(&self, threads: usize) -> u64 {
        (threads.saturating_sub(self.id_ranges.len()) * size_of::<Lock>()) as u64
    }

    /// The ids that a thread takes at a time. All ranges together are a small part of the room.
    pub(super) fn id_range_len(&self) -> usize {
        (self.capacity / (16 * self.id_ranges.len()).max(64)).clamp(1, LONGEST_RANGE)
    }

    /// Makes id ranges for `threads` threads.
    pub(super) fn admit(&mut self, threads: usize) {
        if self.id_ranges.len() < threads {
            self.id_ranges.reserve_exact(threads - self.id_ranges.len());
            self.id_ranges.resize_with(threads, Lock::default);
        }
    }

    /// The id range of `worker`, or of a thread that is alone, unless it was not admitted.
    #[inline(always)]
    pub(super) fn id_range(&self, worker: Option<WorkerId>) -> Option<MutexGuard<'_, IdRange>> {
        let WorkerId { thread, time_slice } = worker.unwrap_or_default();
        let mut id_range =
            self.id_ranges.get(thread)?.0.lock().unwrap_or_else(PoisonError::into_inner);
        if std::mem::replace(&mut id_range.time_slice, time_slice) != time_slice {
            id_range.spare.recycle();
        }
        Some(id_range)
    }

    /// Keeps only the nodes in `live`, renumbered in order. `below` renumbers the children of a
    /// node that is not a leaf. The index is then out of date.
    pub(super) fn compact(&mut self, live: &Ranks, below: Option<&Ranks>) {
        let stride = self.stride();
        let words = &mut *self.words;
        for (new, old) in live.ids().enumerate() {
            match below {
                Some(below) => {
                    let key = Key::load(&words.as_chunks().0[old.index()]);
                    words.as_chunks_mut().0[new] = below.renumber_key(key).0.map(AtomicU64::new);
                }
                None => (0..stride)
                    .for_each(|at| words.swap(new * stride + at, old.index() * stride + at)),
            }
        }
        self.len.set(live.len());
        self.id_ranges.iter_mut().for_each(|id_range| *id_range = Lock::default());
    }
}
