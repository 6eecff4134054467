//! Finds the ids of a batch of nodes in an arena, and adds those that are new.

use std::sync::MutexGuard;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::arena::{Arena, IdRange, WorkerId};
use super::bucket;
use super::index::{Index, Indexed, Spare};
use super::key::{Key, hash_ids, hash_words};
use super::memo::Results;
use crate::context::CurrentContext;
use crate::host::pages::prefetch;
use crate::tree::NodeId;

/// The most nodes that one call of [`Arena::intern`] takes.
pub const BATCH: usize = 160;
/// The ids of the level below that make one group of the index.
pub const GROUP: usize = 128;
/// Leaves have no children to be grouped by. They are dealt by hash into this many groups.
pub const LEAF_GROUPS: usize = 32;
/// The nodes that a collection handles between two polls, each of which takes a lock.
pub const NODES_PER_POLL: usize = 1 << 16;
/// The keys that are hashed at once.
const LANES: usize = 8;
/// The length of a batch's arrays, which any byte can index without a check.
const PLACES: usize = 256;

/// Nodes to intern, and working memory for that.
#[derive(bytemuck::Zeroable)]
#[repr(align(64))]
pub struct Lookups {
    /// The children of each node, if they are not leaves.
    pub keys: [Key; PLACES],
    /// The ids that were found.
    pub ids: [NodeId; PLACES],
    hashes: [u32; PLACES],
    /// The youngest child, or what stands for it in a leaf. It is 0 only in the empty node.
    youngest: [u32; PLACES],
    /// Four copies of each hash's tag.
    tags: [u32; PLACES],
    /// The nodes that are not empty, and their home buckets.
    queue: [u8; PLACES],
    homes: [u32; PLACES],
    /// The nodes that the first look did not find.
    unseen: [u8; PLACES],
}

impl Default for Lookups {
    fn default() -> Self {
        bytemuck::Zeroable::zeroed()
    }
}

impl Arena {
    /// Finds or adds the first `count` keys of `batch`, unless room runs out. The results in `next`
    /// of the nodes found are prefetched. The caller must name its `worker` if other threads may be here too.
    #[inline(always)]
    pub fn intern(
        &self,
        worker: Option<WorkerId>,
        batch: &mut Lookups,
        count: usize,
        next: Results,
    ) -> Option<()> {
        match worker {
            None => self.intern_keys::<false>(worker, batch, count, next),
            Some(_) => self.intern_keys::<true>(worker, batch, count, next),
        }
    }

    /// The same for any nodes, given as their words.
    pub fn intern_words(
        &self,
        worker: Option<WorkerId>,
        batch: &mut Lookups,
        words: &[u64],
    ) -> Option<()> {
        let pairs = words.as_chunks().0;
        match (self.leaf_pairs, worker) {
            (0, _) => {
                batch.keys[..pairs.len()].copy_from_slice(bytemuck::cast_slice(pairs));
                self.intern(worker, batch, pairs.len(), Results::default())
            }
            (_, None) => self.intern_leaves::<false>(worker, batch, pairs),
            (_, Some(_)) => self.intern_leaves::<true>(worker, batch, pairs),
        }
    }

    #[inline(always)]
    fn intern_keys<const SHARED: bool>(
        &self,
        worker: Option<WorkerId>,
        batch: &mut Lookups,
        count: usize,
        next: Results,
    ) -> Option<()> {
        self.cpu.widened(
            #[inline(always)]
            move || {
                let Lookups { keys, hashes, youngest, tags, .. } = batch;
                let quads = bytemuck::cast_slice::<_, [[u32; 4]; LANES]>(keys);
                let outputs = [hashes, youngest, tags].map(|array| array.as_chunks_mut().0);
                for chunk in 0..count.min(BATCH).div_ceil(LANES) {
                    [outputs[0][chunk], outputs[1][chunk], outputs[2][chunk]] =
                        describe(&quads[chunk]);
                    // Otherwise the compiler also vectorizes this loop, with many shuffles.
                    std::hint::black_box(());
                }
                self.look_up::<SHARED, 1>(worker, batch, &[], count, next)
            },
        )
    }

    #[inline(never)]
    fn intern_leaves<const SHARED: bool>(
        &self,
        worker: Option<WorkerId>,
        batch: &mut Lookups,
        pairs: &[[u64; 2]],
    ) -> Option<()> {
        let leaves = pairs.chunks_exact(self.leaf_pairs);
        let count = leaves.len();
        let next = Results::default();
        for (item, leaf) in (0..BATCH).zip(leaves) {
            let (hash, youngest) = describe_leaf(leaf.iter().copied());
            let any = leaf.as_flattened().iter().fold(0, |any, word| any | word);
            (batch.hashes[item], batch.tags[item]) = (hash, bucket::tags(hash));
            batch.youngest[item] = youngest * u32::from(any != 0);
        }
        // The common size gets loops of constant length.
        match self.leaf_pairs {
            2 => self.look_up::<SHARED, 2>(worker, batch, pairs, count, next),
            _ => self.look_up::<SHARED, 0>(worker, batch, pairs, count, next),
        }
    }

    /// Goes in passes, so that the reads of the buckets overlap, and then those of the candidates.
    /// `PAIRS` is 1 for the keys of `batch`, and otherwise the length of a leaf, or 0 for any length.
    #[inline(always)]
    fn look_up<const SHARED: bool, const PAIRS: usize>(
        &self,
        worker: Option<WorkerId>,
        Lookups { keys, ids, hashes, youngest, tags, queue, homes, unseen }: &mut Lookups,
        leaves: &[[u64; 2]],
        count: usize,
        next: Results,
    ) -> Option<()> {
        let directory = &*self.index.directory;
        let pool = &*self.index.pool;
        let mut queued = 0u8;
        for item in 0..count.min(BATCH) {
            ids[item] = NodeId::EMPTY;
            homes[item] =
                Index::home(directory, pool, youngest[item] as usize / GROUP, hashes[item]);
            queue[usize::from(queued)] = item as u8;
            queued += u8::from(youngest[item] != 0);
        }

        let queue = &queue[..queued.into()];
        let words = self.words.as_chunks().0;
        let pairs = if PAIRS == 0 { self.leaf_pairs } else { PAIRS };
        for item in queue.iter().map(|&item| usize::from(item)) {
            ids[item] = pool[homes[item] as usize].first_candidate(tags[item]);
            prefetch(words, ids[item].index() * pairs);
            next.prefetch(ids[item]);
        }

        let contents = if PAIRS == 1 { bytemuck::cast_slice(keys) } else { leaves };
        let sought = |item: u8| &contents[usize::from(item) * pairs..][..pairs];
        let mut missed = 0u8;
        for &item in queue {
            unseen[usize::from(missed)] = item;
            let candidate = node::<PAIRS>(words, pairs, ids[usize::from(item)]);
            missed += u8::from(!is_equal(candidate, sought(item)));
        }

        if missed == 0 {
            return Some(());
        }
        let id_range = if SHARED { Some(self.id_range(worker)?) } else { None };
        let mut search = Search::<SHARED, PAIRS> { arena: self, words, id_range, sought: &[] };
        for &item in &unseen[..missed.into()] {
            search.sought = sought(item);
            let group = youngest[usize::from(item)] as usize / GROUP;
            let hash = hashes[usize::from(item)];
            ids[usize::from(item)] = self.index.intern::<SHARED>(&mut search, group, hash)?;
        }
        Some(())
    }

    /// Empties the index, and makes room in it for all nodes. `bucket_count` is told the buckets that
    /// this needs, and gives the size of the pool.
    pub(super) fn plan_index(&mut self, bucket_count: impl FnOnce(usize) -> usize) {
        self.unindexed = 1..self.len() as u32;
        let mut counts = vec![0; self.index.directory.len()];
        self.unindexed
            .clone()
            .for_each(|id| counts[self.describe(NodeId(id)).1 as usize / GROUP] += 1);
        self.index.plan(&counts, bucket_count);
    }

    /// Puts the nodes that were planned for into the index, until that is done or cancelled.
    pub(super) fn fill_index(&mut self, context: &CurrentContext) {
        while !self.unindexed.is_empty() && context.poll().is_ok() {
            for _ in 0..NODES_PER_POLL {
                let Some(id) = self.unindexed.next().map(NodeId) else { return };
                let (hash, youngest) = self.describe(id);
                self.index.put_planned(youngest as usize / GROUP, hash, id);
            }
        }
    }

    /// The hash and the youngest child of a node that is not empty.
    #[inline(always)]
    fn describe(&self, id: NodeId) -> (u32, u32) {
        if self.leaf_pairs == 0 {
            describe_key(self.children(id).quad().map(|id| id.0))
        } else {
            describe_leaf(self.words(id).as_chunks().0.iter().map(|pair| Key::load(pair).0))
        }
    }
}

#[inline(always)]
fn describe_key(quad @ [nw, ne, sw, se]: [u32; 4]) -> (u32, u32) {
    (hash_ids(quad), nw.max(ne).max(sw.max(se)))
}

/// The hashes, youngest children and tags of several keys.
#[inline(always)]
fn describe(quads: &[[u32; 4]; LANES]) -> [[u32; LANES]; 3] {
    let mut hashes = [0; LANES];
    let mut youngest = [0; LANES];
    for lane in 0..LANES {
        (hashes[lane], youngest[lane]) = describe_key(quads[lane]);
    }
    [hashes, youngest, hashes.map(bucket::tags)]
}

#[inline(always)]
fn describe_leaf(pairs: impl Iterator<Item = [u64; 2]>) -> (u32, u32) {
    let hash = hash_words(pairs);
    (hash as u32, ((hash >> 32) as u32 % (LEAF_GROUPS * GROUP) as u32) | 1)
}

/// The `pairs` pairs of words of a node.
#[inline(always)]
fn node<const PAIRS: usize>(
    words: &[[AtomicU64; 2]],
    pairs: usize,
    id: NodeId,
) -> &[[AtomicU64; 2]] {
    match PAIRS {
        1 => std::slice::from_ref(&words[id.index()]),
        _ => &words[id.index() * pairs..][..pairs],
    }
}

#[inline(always)]
fn is_equal(stored: &[[AtomicU64; 2]], sought: &[[u64; 2]]) -> bool {
    let pairs = stored.as_flattened().iter().zip(sought.as_flattened());
    pairs.fold(0, |differences, (stored, sought)| differences | stored.load(Relaxed) ^ sought) == 0
}

/// One thread's search for one node after another.
struct Search<'a, const SHARED: bool, const PAIRS: usize> {
    arena: &'a Arena,
    words: &'a [[AtomicU64; 2]],
    /// Held throughout if other threads are here too.
    id_range: Option<MutexGuard<'a, IdRange>>,
    sought: &'a [[u64; 2]],
}

impl<const SHARED: bool, const PAIRS: usize> Search<'_, SHARED, PAIRS> {
    #[inline(always)]
    fn pairs(&self) -> usize {
        if PAIRS == 0 { self.arena.leaf_pairs } else { PAIRS }
    }

    #[inline(always)]
    fn node(&self, id: NodeId) -> &[[AtomicU64; 2]] {
        node::<PAIRS>(self.words, self.pairs(), id)
    }
}

impl<const SHARED: bool, const PAIRS: usize> Indexed for Search<'_, SHARED, PAIRS> {
    #[inline(always)]
    fn hash(&self, id: NodeId) -> u32 {
        match PAIRS {
            1 => hash_ids(Key::load(&self.node(id)[0]).quad().map(|id| id.0)),
            _ => describe_leaf(self.node(id).iter().map(|pair| Key::load(pair).0)).0,
        }
    }

    #[inline(always)]
    fn prefetch(&self, id: NodeId) {
        prefetch(self.words, id.index() * self.pairs());
    }

    fn with_spare<T>(&mut self, work: impl FnOnce(&mut Spare) -> T) -> T {
        match &mut self.id_range {
            Some(id_range) => work(&mut id_range.spare),
            None => match self.arena.id_range(None) {
                Some(mut id_range) => work(&mut id_range.spare),
                None => work(&mut Spare::default()),
            },
        }
    }

    #[inline(always)]
    fn is_sought(&self, id: NodeId) -> bool {
        is_equal(self.node(id), &self.sought[..self.pairs()])
    }

    #[inline(always)]
    fn make_room(&mut self) -> Option<()> {
        let len = &self.arena.len;
        let capacity = self.arena.capacity;
        match &mut self.id_range {
            Some(id_range) if SHARED && id_range.ids.is_empty() => {
                let count = self.arena.id_range_len();
                let first = len.add_within(count, capacity)?;
                id_range.ids = first as u32..(first + count) as u32;
                Some(())
            }
            _ => (SHARED || len.get() < capacity).then_some(()),
        }
    }

    #[inline(always)]
    fn add_sought(&mut self) -> NodeId {
        let id = NodeId(match &mut self.id_range {
            Some(id_range) if SHARED => id_range.ids.next().unwrap_or_default(),
            _ => self.arena.len.add::<false>(1) as u32,
        });
        let words =
            self.node(id).as_flattened().iter().zip(self.sought[..self.pairs()].as_flattened());
        words.for_each(|(word, &new)| word.store(new, Relaxed));
        id
    }
}
