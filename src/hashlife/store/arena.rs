//! The nodes of one level, hash-consed: equal contents always get the same id.
//!
//! A node is a fixed number of words: a [`Key`] of children or, at the lowest level, a leaf's
//! cells. Id 0 is all zeros. Nodes lie in the order in which they were made, so that those which
//! are used together are usually neighbours. Threads may intern at once: each then draws its ids
//! from a *lot* of its own, and an id that is never drawn is a hole which nothing refers to.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::index::{Index, Spare};
use super::key::Key;
use super::marks::Ranks;
use super::tally::Tally;
use crate::kernel::Cpu;
use crate::sys::pages::{Pages, prefetch};
use crate::tree::NodeId;

/// The most ids that a thread takes at a time.
const LOT: usize = if cfg!(test) { 4 } else { 256 };

/// A thread's place among those that use the store at once.
#[derive(Clone, Copy, Debug, Default)]
pub struct Seat {
    thread: usize,
    /// Counts the times that threads were let in, from 1. All had left before each.
    pub(super) sitting: u64,
}

impl Seat {
    /// The place of another thread in the same sitting.
    pub fn seat(self, thread: usize) -> Self {
        Self { thread, ..self }
    }
}

/// What belongs to one thread.
#[derive(Default)]
pub struct Lot {
    pub ids: Range<u32>,
    pub spare: Spare,
    /// The sitting in which it was last used.
    sitting: u64,
}

#[derive(Default)]
#[repr(align(64))]
struct Lock(Mutex<Lot>);

/// See the module.
pub struct Arena {
    /// The pairs of words in a leaf, or 0 above the leaves.
    pub(super) leaf_pairs: usize,
    pub(super) words: Pages<AtomicU64>,
    pub(super) index: Index,
    /// The ids taken, 0 included.
    pub(super) len: Tally,
    /// The ids that there is room for.
    pub(super) capacity: usize,
    /// One for each thread that has been let in.
    lots: Vec<Lock>,
    pub(super) cpu: Cpu,
}

impl Arena {
    /// An arena without room, for leaves of `leaf_words` words or, if that is 0, for keys.
    pub fn new(leaf_words: usize) -> Self {
        let (words, index, len) = (Pages::default(), Index::default(), Tally::default());
        len.set(1);
        let lots = vec![Lock::default()];
        Self {
            leaf_pairs: leaf_words / 2,
            words,
            index,
            len,
            capacity: 0,
            lots,
            cpu: Cpu::chosen(),
        }
    }

    /// The memory that it fills when full.
    pub fn bytes(&self) -> u64 {
        let index = self.index.directory.bytes() + self.index.pool.bytes();
        self.words.bytes() + index + size_of_val(&self.lots[..]) as u64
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
        let (keys, [nw, ne, sw, se]) = (self.words.as_chunks().0, square.quad());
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
        (threads.saturating_sub(self.lots.len()) * size_of::<Lock>()) as u64
    }

    /// The ids that a thread takes at a time. All lots together are a small part of the room.
    pub(super) fn lot_len(&self) -> usize {
        (self.capacity / (16 * self.lots.len()).max(64)).clamp(1, LOT)
    }

    /// Makes lots for `threads` threads.
    pub(super) fn admit(&mut self, threads: usize) {
        if self.lots.len() < threads {
            self.lots.reserve_exact(threads - self.lots.len());
            self.lots.resize_with(threads, Lock::default);
        }
    }

    /// What belongs to the thread in `seat`, or to one that is alone, unless it was not admitted.
    #[inline(always)]
    pub(super) fn lot(&self, seat: Option<Seat>) -> Option<MutexGuard<'_, Lot>> {
        let Seat { thread, sitting } = seat.unwrap_or_default();
        let mut lot = self.lots.get(thread)?.0.lock().unwrap_or_else(PoisonError::into_inner);
        if std::mem::replace(&mut lot.sitting, sitting) != sitting {
            lot.spare.recycle();
        }
        Some(lot)
    }

    /// Keeps only the nodes in `live`, renumbered in order. `below` renumbers the children of a
    /// node that is not a leaf. Nothing can be interned until [`Arena::reindex`].
    pub(super) fn compact(&mut self, live: &Ranks, below: Option<&Ranks>) {
        let (stride, words) = (self.stride(), &mut *self.words);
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
        self.lots.iter_mut().for_each(|lot| *lot = Lock::default());
    }
}
