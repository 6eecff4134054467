//! One cache line of an index: up to twelve ids, each with a byte of its node's hash.
//!
//! Ids are only ever added, and the count is published after them, so readers take no lock.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use wide::{u8x16, u32x4};

use crate::tree::NodeId;

/// The ids in a bucket.
pub const WAYS: usize = 12;
/// One more id, in the second word of the head.
const ONE: u64 = 1 << 56;
/// In the second word of the head: a thread is adding an id, or moving the whole table.
const LOCKED: u64 = 1 << 55;

/// Ids and their tags, in the order in which they were added.
#[derive(Default, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Bucket {
    /// The twelve tags from the lowest byte up, then the lock and the count.
    head: [AtomicU64; 2],
    ids: [AtomicU32; WAYS],
}

/// What a bucket held at one moment.
#[derive(Clone, Copy)]
pub struct Head([u64; 2]);

impl Head {
    /// A bit for each way whose tag is the one in `tags`.
    #[inline(always)]
    pub fn candidates(self, tags: u32) -> u32 {
        let own: u8x16 = bytemuck::cast(self.0.map(u64::to_le));
        own.simd_eq(bytemuck::cast::<_, u8x16>(u32x4::splat(tags))).to_bitmask() & ((1 << WAYS) - 1)
    }

    /// The number of ids.
    #[inline(always)]
    pub fn len(self) -> usize {
        (self.0[1] / ONE) as usize
    }
}

/// The low bits of a hash choose the bucket, so the high ones tell its nodes apart.
#[inline(always)]
fn tag(hash: u32) -> u8 {
    (hash >> 24) as u8
}

/// Four copies of the tag of `hash`.
#[inline(always)]
pub fn tags(hash: u32) -> u32 {
    u32::from(tag(hash)) * 0x0101_0101
}

impl Bucket {
    #[inline(always)]
    pub fn head(&self) -> Head {
        let second = self.head[1].load(Acquire);
        Head([self.head[0].load(Relaxed), second])
    }

    /// The id in a way. That of an unused way is 0.
    #[inline(always)]
    pub fn id(&self, way: u32) -> NodeId {
        NodeId(self.ids[way as usize].load(Acquire))
    }

    /// The first id whose tag is the one in `tags`, or 0 if there is none.
    #[inline(always)]
    pub fn first_candidate(&self, tags: u32) -> NodeId {
        let candidates = self.head().candidates(tags);
        let id = self.id((candidates | 1 << (WAYS - 1)).trailing_zeros());
        std::hint::select_unpredictable(candidates == 0, NodeId::EMPTY, id)
    }

    /// The ids.
    #[inline(always)]
    pub fn ids(&self) -> impl Iterator<Item = NodeId> {
        self.ids[..self.head().len()].iter().map(|id| NodeId(id.load(Relaxed)))
    }

    /// Shuts out other writers until the next [`Bucket::push`], unless one came since `head`.
    #[inline(always)]
    pub fn lock(&self, Head([_, seen]): Head) -> bool {
        self.head[1].compare_exchange(seen & !LOCKED, seen | LOCKED, Acquire, Relaxed).is_ok()
    }

    /// Adds an id after those that `head` shows, of which there are fewer than [`WAYS`].
    #[inline(always)]
    pub fn push(&self, head: Head, hash: u32, id: NodeId) {
        let way = head.len();
        self.ids[way].store(id.0, Release);
        let tag = u64::from(tag(hash)) << (way % 8 * 8);
        let [first, second] = if way < 8 { [tag, 0] } else { [0, tag] };
        self.head[0].store(head.0[0] | first, Relaxed);
        self.head[1].store((head.0[1] & !LOCKED | second) + ONE, Release);
    }

    /// Empties it, while no other thread looks at it.
    #[inline(always)]
    pub fn clear(&self) {
        self.head.iter().for_each(|word| word.store(0, Relaxed));
        self.ids.iter().for_each(|id| id.store(0, Relaxed));
    }
}
