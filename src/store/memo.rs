//! The memo of one level: from four nodes to the node that their centre becomes.
//!
//! Keys are stored inline, three to a cache line, so a look-up is one prefetchable read. A full
//! bucket overflows into the next. While threads share the table, entries are only ever added, and
//! a bucket's count is published after its entry, so readers take no lock.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicU64};

use super::key::{Key, home};
use super::pages::{Pages, prefetch};
use super::tally::Tally;
use crate::tree::NodeId;

const WAYS: usize = 3;
/// Set in a bucket's count while a thread adds to it.
const LOCKED: u8 = 4;
/// No ids are this large, so an entry with this key matches nothing.
const DEAD: u64 = u64::MAX;

/// What the memo holds for a key: its result, or which question of the current wave will find it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Answer(pub u32);

impl Answer {
    const PENDING: u32 = 1 << 31;

    /// The answer that question number `question` is waiting for.
    #[inline(always)]
    pub fn pending(question: u32) -> Self {
        Self(question | Self::PENDING)
    }

    /// The result, or else the number of the question.
    #[inline(always)]
    pub fn known(self) -> Result<NodeId, usize> {
        match self.0 & Self::PENDING {
            0 => Ok(NodeId(self.0)),
            _ => Err((self.0 & !Self::PENDING) as usize),
        }
    }
}

/// Where an entry is, until the table is rebuilt.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slot(pub u32);

/// A coarse clock that ticks as memory fills, and wraps round.
pub type Epoch = u8;

/// One entry.
#[derive(Clone, Copy, Debug, Default)]
pub struct Entry {
    pub key: Key,
    pub answer: Answer,
    pub last_used: Epoch,
}

/// What a look at one bucket found.
pub enum Probe {
    Found(Answer),
    /// The key was new. The caller owes [`Memo::count`] for it.
    Added(Slot),
    /// Only the bucket [`Memo::after`] this one can tell.
    Full,
}

#[derive(Default)]
#[repr(C, align(64))]
pub struct Bucket {
    keys: [[AtomicU64; 2]; WAYS],
    answers: [AtomicU32; WAYS],
    last_used: [AtomicU8; WAYS],
    count: AtomicU8,
}

impl Bucket {
    /// Adds `entry`, unless another thread is adding one or has since `count` was read.
    #[inline(always)]
    fn add<const SHARED: bool>(&self, count: u8, entry: Entry) -> bool {
        let way = usize::from(count);
        let lock = || self.count.compare_exchange(count, count | LOCKED, Acquire, Relaxed).is_ok();
        if way >= WAYS || SHARED && !lock() {
            std::hint::spin_loop();
            return false;
        }
        self.keys[way][0].store(entry.key.0[0], Relaxed);
        self.keys[way][1].store(entry.key.0[1], Relaxed);
        self.answers[way].store(entry.answer.0, Relaxed);
        self.last_used[way].store(entry.last_used, Relaxed);
        self.count.store(count + 1, Release);
        true
    }

    /// Which of the first `count` entries has `key`, found without branching on each.
    #[inline(always)]
    fn find(&self, key: Key, count: u8) -> Option<usize> {
        let matches = |way: usize| {
            let [north, south] = &self.keys[way];
            u32::from((north.load(Relaxed) ^ key.0[0]) | (south.load(Relaxed) ^ key.0[1]) == 0)
        };
        let way = (matches(0) | matches(1) << 1 | matches(2) << 2 | 1 << WAYS).trailing_zeros();
        (way < u32::from(count & !LOCKED).min(WAYS as u32)).then_some(way as usize)
    }
}

/// See the module.
#[derive(Default)]
pub struct Memo {
    buckets: Pages<Bucket>,
    len: Tally,
}

impl Memo {
    /// The largest table that a [`Slot`] can address.
    pub const MAX_BYTES: u64 = 1 << 36;

    /// An empty table that fills `bytes`, unless the system refuses the memory.
    pub fn with_bytes(bytes: u64) -> Option<Self> {
        let buckets = Pages::zeroed(usize::try_from(bytes).ok()?.div_ceil(size_of::<Bucket>()))?;
        Some(Self { buckets, len: Tally::default() })
    }

    /// The least size that works well for `len` entries and can take `more` at a pinch.
    #[inline]
    pub fn bytes_for(len: usize, more: usize) -> u64 {
        let entries = (len as u64 * 10 / 7).max((len + more) as u64 * 9 / 8);
        (entries / WAYS as u64 + 1) * size_of::<Bucket>() as u64
    }

    /// The memory that it fills.
    pub fn bytes(&self) -> u64 {
        self.buckets.bytes()
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.len.get()
    }

    /// The number of buckets, which [`Memo::for_each`] counts in.
    pub fn buckets(&self) -> usize {
        self.buckets.len()
    }

    /// The bucket to prefetch and then to ask about `key`.
    #[inline(always)]
    pub fn home(&self, key: Key) -> u32 {
        home(key.hashed(), self.buckets.len()) as u32
    }

    /// Starts to fetch a bucket.
    #[inline(always)]
    pub fn prefetch(&self, home: u32) {
        prefetch(&self.buckets, home as usize);
    }

    /// Starts to fetch an entry.
    #[inline(always)]
    pub fn prefetch_slot(&self, slot: Slot) {
        self.prefetch(slot.0 / 4);
    }

    /// The bucket that takes what does not fit in this one.
    #[inline(always)]
    pub fn after(&self, bucket: u32) -> u32 {
        if bucket as usize + 1 == self.buckets.len() { 0 } else { bucket + 1 }
    }

    /// Looks for `entry.key` in one bucket, and stores `entry` if the key is not there and there is
    /// room. `SHARED` says whether other threads may be here too.
    #[inline(always)]
    pub fn probe<const SHARED: bool>(&self, index: u32, entry: Entry) -> Probe {
        let bucket = &self.buckets[index as usize];
        loop {
            let count = bucket.count.load(Acquire);
            if let Some(way) = bucket.find(entry.key, count) {
                if bucket.last_used[way].load(Relaxed) != entry.last_used {
                    bucket.last_used[way].store(entry.last_used, Relaxed);
                }
                return Probe::Found(Answer(bucket.answers[way].load(Relaxed)));
            } else if usize::from(count) == WAYS {
                return Probe::Full;
            } else if bucket.add::<SHARED>(count, entry) {
                return Probe::Added(Slot(index * 4 + u32::from(count)));
            }
        }
    }

    /// Adds an entry whose key is not in the table. The caller owes [`Memo::count`] for it.
    #[inline(always)]
    pub fn add<const SHARED: bool>(&self, mut index: u32, entry: Entry) {
        loop {
            let bucket = &self.buckets[index as usize];
            let count = bucket.count.load(Relaxed);
            if usize::from(count) == WAYS {
                index = self.after(index);
            } else if bucket.add::<SHARED>(count, entry) {
                return;
            }
        }
    }

    /// Adds the entries in these buckets of `old`, which land in the same order here.
    pub fn copy_from<const SHARED: bool>(&self, old: &Self, buckets: Range<usize>) {
        let mut added = 0;
        old.for_each(buckets, |entry| {
            self.add::<SHARED>(self.home(entry.key), entry);
            added += 1;
        });
        self.count::<SHARED>(added);
    }

    /// Records that `added` entries were added.
    #[inline(always)]
    pub fn count<const SHARED: bool>(&self, added: usize) {
        self.len.add::<SHARED>(added);
    }

    /// Adds entries whose keys are not in the table.
    pub fn extend<const SHARED: bool>(&self, entries: &[Entry]) {
        const AHEAD: usize = 16;
        for (index, &entry) in entries.iter().enumerate() {
            if let Some(later) = entries.get(index + AHEAD) {
                self.prefetch(self.home(later.key));
            }
            self.add::<SHARED>(self.home(entry.key), entry);
        }
        self.count::<SHARED>(entries.len());
    }

    /// Forgets every entry.
    pub fn clear(&mut self) {
        self.buckets.iter_mut().for_each(|bucket| *bucket.count.get_mut() = 0);
        self.len.set(0);
    }

    /// Gives up the memory and the entries of the first `buckets` buckets.
    pub fn release(&mut self, buckets: usize) {
        self.buckets.release(buckets);
    }

    /// Gives a pending entry its result.
    #[inline(always)]
    pub fn fill(&self, slot: Slot, result: NodeId) {
        self.buckets[slot.0 as usize / 4].answers[slot.0 as usize % 4].store(result.0, Relaxed);
    }

    /// Withdraws a pending entry whose result will never come.
    pub fn abandon(&self, slot: Slot) {
        self.buckets[slot.0 as usize / 4].keys[slot.0 as usize % 4][0].store(DEAD, Relaxed);
    }

    /// Calls `visit` on the finished entries in these buckets.
    #[inline(always)]
    pub fn for_each(&self, buckets: Range<usize>, mut visit: impl FnMut(Entry)) {
        // Packing the entries first avoids a mispredicted branch on each bucket's count.
        const RUN: usize = 32;
        let mut entries = [Entry::default(); RUN * WAYS];
        for run in self.buckets[buckets].chunks(RUN) {
            let mut len = 0;
            for bucket in run {
                let count = usize::from(bucket.count.load(Relaxed));
                for way in 0..WAYS {
                    let answer = Answer(bucket.answers[way].load(Relaxed));
                    let last_used = bucket.last_used[way].load(Relaxed);
                    entries[len] = Entry { key: Key::load(&bucket.keys[way]), answer, last_used };
                    len += usize::from((way < count) & answer.known().is_ok());
                }
            }
            entries[..len].iter().for_each(|&entry| visit(entry));
        }
    }
}
