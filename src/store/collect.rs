//! Collection: forget the least valuable results, then drop the nodes that nothing refers to.
//!
//! Ids are per level and refer only to the level below, so marking is one sweep down the tiers and
//! compacting one sweep up. Survivors keep their order, which keeps neighbours together in memory.

use std::cmp::Reverse;

use super::marks::{Marks, Ranks};
use super::memo::{Answer, Bucket, Entry, Epoch, Memo};
use super::{MOVE_BYTES, Store, Tier};
use crate::tree::NodeId;

/// Older entries count as this old, so that the clock never wraps past them.
const OLDEST: Epoch = 127;
/// Levels above this one are all worth the same.
const HIGHEST: usize = 24;
const WORTHS: usize = OLDEST as usize + HIGHEST + 1;

/// The ids that are held outside the store.
pub trait Roots {
    /// Replaces each id, given with its tier, by what `visit` returns.
    fn update(&mut self, visit: &mut dyn FnMut(usize, NodeId) -> NodeId);
}

/// What a collection keeps besides the roots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// The better part of the results, and tables large enough to go on as before.
    Best,
    /// As many results as fit, without spare room, in about this many bytes.
    Within(u64),
}

impl Keep {
    /// The next size of a table that has `size`, needed `used`, and now needs `kept`. One that was
    /// well filled stays as it is, since fresh pages cost more than all the rest of a collection.
    fn size(self, size: u64, used: u64, kept: u64) -> u64 {
        let least = kept + kept / 16;
        match self {
            Self::Best if used >= size / 3 * 2 => size,
            Self::Best => least.max(used + used / 8).min(size),
            Self::Within(_) => least.min(size),
        }
    }
}

/// How much an entry is worth keeping. One that was used lately will be used again, and one high in
/// the tree stands for far more work than a low one.
fn worth(tier: usize, now: Epoch, entry: &Entry) -> usize {
    let youth = OLDEST - now.wrapping_sub(entry.last_used).min(OLDEST);
    usize::from(youth) + tier.min(HIGHEST)
}

impl Store {
    /// Frees memory and renumbers the nodes. Pending entries are dropped. Returns the memory that
    /// the survivors need, without room to spare.
    pub fn collect(&mut self, roots: &mut dyn Roots, keep: Keep) -> u64 {
        let (mut share, target) = match keep {
            Keep::Best => (0.5, self.limit() / 5 * 3),
            Keep::Within(bytes) => (bytes as f64 / self.bytes as f64, bytes),
        };
        let census = self.census();
        let (least_worth, live, needed) = loop {
            let least_worth = cut(&census, share);
            let (live, bytes) = self.mark(roots, least_worth);
            if bytes <= target || least_worth == WORTHS {
                break (least_worth, live, bytes);
            }
            share = if share < 0.1 { 0.0 } else { share / 2.0 };
        };
        roots.update(&mut |tier, id| live[tier].renumber(id));

        let mut kept = Vec::new();
        for (index, tier) in self.tiers.iter_mut().enumerate() {
            self.bytes -= tier.bytes();
            for memo in &mut tier.memos {
                let wanted = |entry: &Entry| worth(index, self.epoch, entry) >= least_worth;
                rebuild(memo, &mut kept, wanted, (&live[index], self.epoch), keep);
            }
            let (nodes, survivors) = (&mut tier.nodes, live[index].len() as u64);
            let capacity = keep.size(nodes.capacity() as u64, nodes.len() as u64, survivors + 8);
            let below = index.checked_sub(1).map(|below| &live[below]);
            nodes.compact(&live[index], below, capacity as usize);
            self.bytes += tier.bytes();
        }
        needed
    }

    /// The nodes under `marks`, which hold a set for each tier from the leaves up.
    pub fn close(&self, mut marks: Vec<Marks>) -> Vec<Ranks> {
        let mut live = Vec::with_capacity(marks.len());
        while let Some(tier) = marks.pop() {
            let ranks = tier.ranked();
            let nodes = &self.tiers[marks.len()].nodes;
            if let Some(below) = marks.last_mut() {
                ranks.ids().for_each(|id| below.mark_key(nodes.children(id)));
            }
            live.push(ranks);
        }
        live.reverse();
        live
    }

    /// About how many entries there are of each worth, from a sample of each table.
    fn census(&self) -> [f64; WORTHS] {
        let mut census = [0.0; WORTHS];
        for (index, tier) in self.tiers.iter().enumerate() {
            for memo in &tier.memos {
                let sample = memo.buckets().min(1024);
                let weight = memo.buckets() as f64 / sample as f64;
                memo.for_each(0..sample, |entry| {
                    census[worth(index, self.epoch, &entry)] += weight
                });
            }
        }
        census
    }

    /// The nodes that stay if entries of `least_worth` do, and the memory that all that needs.
    fn mark(&self, roots: &mut dyn Roots, least_worth: usize) -> (Vec<Ranks>, u64) {
        let mut marks: Vec<_> =
            self.tiers.iter().map(|tier| Marks::new(tier.nodes.len())).collect();
        roots.update(&mut |tier, id| {
            marks[tier].mark(id);
            id
        });
        let mut kept = 0;
        for (index, (tier, marks)) in self.tiers.iter().zip(&mut marks).enumerate() {
            for memo in tier.memos.iter().filter(|_| least_worth < WORTHS) {
                memo.for_each(0..memo.buckets(), |entry| {
                    if worth(index, self.epoch, &entry) >= least_worth {
                        marks.mark_key(entry.key);
                        marks.mark(NodeId(entry.answer.0));
                        kept += 1;
                    }
                });
            }
        }
        let live = self.close(marks);
        let bytes = |(tier, live): (&Tier, &Ranks)| live.len() as u64 * tier.nodes.node_bytes();
        let nodes: u64 = self.tiers.iter().zip(&live).map(bytes).sum();
        (live, nodes + Memo::bytes_for(kept, 0))
    }
}

/// The least worth that keeps at most `share` of the entries.
fn cut(census: &[f64; WORTHS], share: f64) -> usize {
    let mut room = share * census.iter().sum::<f64>();
    let too_many = |entries: &f64| {
        room -= entries;
        room <= 0.0
    };
    census
        .iter()
        .rposition(too_many)
        .map_or(0, |worth| if share > 0.0 { worth + 1 } else { WORTHS })
}

/// Replaces `memo` by its `wanted` entries, renumbered. They wait in `kept`, because the new keys
/// hash elsewhere.
fn rebuild(
    memo: &mut Memo,
    kept: &mut Vec<Entry>,
    wanted: impl Fn(&Entry) -> bool,
    (live, now): (&Ranks, Epoch),
    keep: Keep,
) {
    let renumbered = |entry: Entry| Entry {
        key: live.renumber_key(entry.key),
        answer: Answer(live.renumber(NodeId(entry.answer.0)).0),
        last_used: now.wrapping_sub(now.wrapping_sub(entry.last_used).min(OLDEST)),
    };
    // If the system grants no memory for the survivors they are forgotten, which is always safe.
    let fits = kept.try_reserve_exact(memo.len()).is_ok();
    let step = MOVE_BYTES / size_of::<Bucket>();
    for first in (0..memo.buckets()).step_by(step).filter(|_| fits) {
        let end = memo.buckets().min(first + step);
        memo.for_each(first..end, |entry| kept.extend(wanted(&entry).then(|| renumbered(entry))));
        if size_of_val(&kept[..]) > MOVE_BYTES {
            memo.release(end);
        }
    }
    let bytes =
        keep.size(memo.bytes(), Memo::bytes_for(memo.len(), 0), Memo::bytes_for(kept.len(), 0));
    if bytes == memo.bytes() && size_of_val(&kept[..]) <= MOVE_BYTES {
        memo.clear();
    } else {
        *memo = Memo::default();
        *memo = Memo::with_bytes(bytes).unwrap_or_default();
    }
    // A large table and its survivors must not both be whole at once. They go in by order of their
    // places, so that the table's pages are touched only as the list's are given back.
    let piece = MOVE_BYTES / size_of::<Entry>();
    if kept.len() > piece {
        kept.sort_unstable_by_key(|entry| Reverse(entry.key.hashed() >> 20));
    }
    while memo.buckets() > 0 && !kept.is_empty() {
        let rest = kept.len().saturating_sub(piece);
        memo.extend::<false>(&kept[rest..]);
        kept.truncate(rest);
        if rest > 0 {
            kept.shrink_to_fit();
        }
    }
    kept.clear();
}
