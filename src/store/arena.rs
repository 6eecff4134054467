//! The nodes of one level, hash-consed: equal contents always get the same id.
//!
//! A node is a fixed number of words: a [`Key`] of children or, at the lowest level, a leaf's
//! cells. Id 0 is all zeros. Threads may intern at once: a node is written before its id is
//! swapped into the index, and an id that lost that race is simply never handed out.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::key::{Key, hash, home};
use super::marks::Ranks;
use super::pages::{HUGE_PAGE, Pages, prefetch};
use super::tally::Tally;
use crate::tree::NodeId;

/// The most nodes that one call of [`Arena::intern`] takes.
pub const BATCH: usize = 128;

/// See the module.
pub struct Arena {
    /// The words in a node, an even number.
    stride: usize,
    words: Pages<AtomicU64>,
    /// Linear probing over `hash << 32 | id`, 0 being free. It has two slots for each node that
    /// `words` has room for.
    index: Pages<AtomicU64>,
    /// The ids taken, 0 included.
    len: Tally,
}

impl Arena {
    /// An arena with room for `capacity` nodes, unless the system refuses the memory.
    pub fn new(stride: usize, capacity: usize) -> Option<Self> {
        let (words, index) = (Pages::zeroed(capacity * stride)?, Pages::zeroed(capacity * 2)?);
        let len = Tally::default();
        len.set(1);
        Some(Self { stride, words, index, len })
    }

    /// The memory that each node of room fills.
    pub fn node_bytes(&self) -> u64 {
        ((self.stride + 2) * size_of::<u64>()) as u64
    }

    /// The memory that it fills when full.
    pub fn bytes(&self) -> u64 {
        self.words.bytes() + self.index.bytes()
    }

    /// The words in a node.
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// The ids taken, 0 included.
    pub fn len(&self) -> usize {
        self.len.get()
    }

    /// The number of nodes that it has room for.
    pub fn capacity(&self) -> usize {
        self.index.len() / 2
    }

    /// The words of a node.
    #[inline(always)]
    pub fn words(&self, id: NodeId) -> &[AtomicU64] {
        &self.words[id.index() * self.stride..][..self.stride]
    }

    /// The children of a node above the leaves.
    #[inline(always)]
    pub fn children(&self, id: NodeId) -> Key {
        Key::load(&self.words.as_chunks().0[id.index()])
    }

    /// The children of each node of a square.
    #[inline(always)]
    pub fn grandchildren(&self, square: Key) -> [Key; 4] {
        let [nw, ne, sw, se] = square.quad();
        [self.children(nw), self.children(ne), self.children(sw), self.children(se)]
    }

    /// Starts to fetch a node.
    #[inline(always)]
    pub fn prefetch(&self, id: NodeId) {
        prefetch(&self.words, id.index() * self.stride);
    }

    /// Finds or adds the nodes in `contents`, one for each of `ids`. There must be room for all.
    /// `SHARED` says whether other threads may be here too.
    #[inline(always)]
    pub fn intern<const SHARED: bool>(&self, contents: &[u64], ids: &mut [NodeId]) {
        // The common sizes get loops of constant length.
        match self.stride {
            2 => self.intern_sized::<SHARED>(2, contents, ids),
            4 => self.intern_sized::<SHARED>(4, contents, ids),
            stride => self.intern_sized::<SHARED>(stride, contents, ids),
        }
    }

    /// Three passes, so that the reads of the index overlap, and then those of the candidates.
    #[inline(always)]
    fn intern_sized<const SHARED: bool>(
        &self,
        stride: usize,
        contents: &[u64],
        ids: &mut [NodeId],
    ) {
        let (index, words) = (&*self.index, &*self.words);
        let next = |slot: usize| if slot + 1 == index.len() { 0 } else { slot + 1 };
        let node = |item: u8| &contents[usize::from(item) * stride..][..stride];
        let (mut items, mut hashes) = ([0u8; BATCH], [0u32; BATCH]);
        let mut count = 0;
        for (item, id) in (0..BATCH as u8).zip(ids.iter_mut()) {
            *id = NodeId::EMPTY;
            (items[count], hashes[count]) = (item, hash(node(item)));
            prefetch(index, home(hashes[count], index.len()));
            count += usize::from(node(item).iter().fold(0, |any, word| any | word) != 0);
        }

        let mut slots = [0u32; BATCH];
        let mut unseen = 0;
        for (slot, &hash) in slots.iter_mut().zip(&hashes[..count]) {
            let mut probe = home(hash, index.len());
            let mut entry = index[probe].load(Relaxed);
            while entry != 0 && (entry >> 32) as u32 != hash {
                probe = next(probe);
                entry = index[probe].load(Relaxed);
            }
            prefetch(words, entry as u32 as usize * stride);
            unseen += usize::from(entry == 0);
            *slot = probe as u32;
        }

        let first = self.len.add::<SHARED>(unseen);
        let mut fresh = first..first + unseen;
        for ((&item, &hash), &slot) in items[..count].iter().zip(&hashes).zip(&slots) {
            let mut slot = slot as usize;
            ids[usize::from(item)] = loop {
                let entry = index[slot].load(Acquire);
                if entry == 0 {
                    if fresh.is_empty() {
                        // The candidate had the same hash and other contents.
                        let id = self.len.add::<SHARED>(1);
                        fresh = id..id + 1;
                    }
                    let target = &words[fresh.start * stride..][..stride];
                    target.iter().zip(node(item)).for_each(|(word, &new)| word.store(new, Relaxed));
                    let entry = u64::from(hash) << 32 | fresh.start as u64;
                    if !SHARED {
                        index[slot].store(entry, Relaxed);
                    } else if index[slot].compare_exchange(0, entry, Release, Relaxed).is_err() {
                        continue;
                    }
                    fresh.start += 1;
                    break NodeId(entry as u32);
                }
                if (entry >> 32) as u32 == hash {
                    let known = &words[entry as u32 as usize * stride..][..stride];
                    if known.iter().zip(node(item)).all(|(word, &new)| word.load(Relaxed) == new) {
                        break NodeId(entry as u32);
                    }
                }
                slot = next(slot);
            };
        }
        if !fresh.is_empty() {
            self.len.rewind(fresh.end, fresh.start);
        }
    }

    /// Copies one share of `old` into this new arena, keeping ids. The shares, which count in
    /// units of `old`'s capacity, may be copied at once.
    pub fn copy_from<const SHARED: bool>(&self, old: &Self, share: Range<usize>) {
        let ids = share.start.min(old.len()) * self.stride..share.end.min(old.len()) * self.stride;
        for (new, old) in self.words[ids.clone()].iter().zip(&old.words[ids]) {
            new.store(old.load(Relaxed), Relaxed);
        }
        let entries = old.index[share.start * 2..share.end * 2].iter();
        for entry in entries.map(|entry| entry.load(Relaxed)).filter(|&entry| entry != 0) {
            self.enter::<SHARED>(entry);
        }
        if share.start == 0 {
            self.len.set(old.len());
        }
    }

    /// Gives up the memory of the shares below `end`, which have been copied.
    pub fn release(&mut self, end: usize) {
        self.words.release(end * self.stride);
        self.index.release(end * 2);
    }

    /// Keeps only the nodes in `live`, renumbered in order, in an arena of `capacity`. `below`
    /// renumbers the children of a node that is not a leaf. If the system refuses new memory, the
    /// capacity stays as it is.
    pub fn compact(&mut self, live: &Ranks, below: Option<&Ranks>, capacity: usize) {
        let stride = self.stride;
        let mut content = vec![0; stride];
        for (new, old) in live.ids().enumerate() {
            content.iter_mut().zip(self.words(old)).for_each(|(to, from)| *to = from.load(Relaxed));
            if let Some(below) = below {
                let children = below.renumber_key(Key([content[0], content[1]]));
                content.copy_from_slice(&children.0);
            }
            let target = &self.words[new * stride..][..stride];
            target.iter().zip(&content).for_each(|(to, &from)| to.store(from, Relaxed));
        }
        match (capacity != self.capacity()).then(|| Self::new(stride, capacity)).flatten() {
            Some(mut fresh) => {
                self.index = Pages::default();
                let mut moved = 0;
                for piece in fresh.words[..live.len() * stride].chunks_mut(HUGE_PAGE / 8) {
                    piece.swap_with_slice(&mut self.words[moved..][..piece.len()]);
                    moved += piece.len();
                    self.words.release(moved);
                }
                *self = fresh;
            }
            None => self.index.fill_with(AtomicU64::default),
        }
        self.len.set(live.len());
        let mut entries = [0; BATCH];
        for first in (1..live.len()).step_by(BATCH) {
            let entries = &mut entries[..BATCH.min(live.len() - first)];
            for (entry, id) in entries.iter_mut().zip(first as u32..) {
                let words = self.words(NodeId(id));
                content.iter_mut().zip(words).for_each(|(to, from)| *to = from.load(Relaxed));
                let hash = hash(&content);
                prefetch(&self.index, home(hash, self.index.len()));
                *entry = u64::from(hash) << 32 | u64::from(id);
            }
            entries.iter().for_each(|&entry| self.enter::<false>(entry));
        }
    }

    /// Puts into the index an entry that is not there.
    #[inline(always)]
    fn enter<const SHARED: bool>(&self, entry: u64) {
        let mut slot = home((entry >> 32) as u32, self.index.len());
        loop {
            let place = &self.index[slot];
            if place.load(Relaxed) == 0 {
                if !SHARED {
                    return place.store(entry, Relaxed);
                } else if place.compare_exchange(0, entry, Relaxed, Relaxed).is_ok() {
                    return;
                }
            }
            slot = if slot + 1 == self.index.len() { 0 } else { slot + 1 };
        }
    }
}
