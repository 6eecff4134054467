//! Collection: forget the least valuable results, then drop the nodes that nothing refers to.
//!
//! Ids are per level and refer only to the level below, so marking is one sweep down the tiers and
//! compacting one sweep up. Survivors keep their order, which keeps neighbours together in memory.

use super::marks::{Marks, Ranks};
use super::memo::{Answer, Entry, Epoch, Memo};
use super::{MOVE_BYTES, Store, Tier};
use crate::tree::NodeId;

/// Older entries count as this old, so that the clock never wraps past them.
const OLDEST: Epoch = 127;
/// Levels above this one are all worth the same.
const HIGHEST: usize = 24;
/// How many levels make up for one epoch of disuse.
const LEVELS_PER_EPOCH: usize = 1;
const WORTHS: usize = OLDEST as usize * LEVELS_PER_EPOCH + HIGHEST + 1;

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

/// How much an entry is worth keeping. One that was used lately will be used again, and one high in
/// the tree stands for far more work than a low one.
fn worth(tier: usize, now: Epoch, entry: &Entry) -> usize {
    let youth = OLDEST - now.wrapping_sub(entry.last_used).min(OLDEST);
    usize::from(youth) * LEVELS_PER_EPOCH + tier.min(HIGHEST)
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

        let spare = if keep == Keep::Best { 0.85 } else { 0.0 };
        for (index, tier) in self.tiers.iter_mut().enumerate() {
            self.bytes -= tier.bytes();
            for memo in &mut tier.memos {
                let wanted = |entry: &Entry| worth(index, self.epoch, entry) >= least_worth;
                rebuild(memo, wanted, &live[index], self.epoch, spare);
            }
            let kept = live[index].len();
            let capacity = (kept + kept / 16 + 8).max((tier.nodes.len() as f64 * spare) as usize);
            let below = index.checked_sub(1).map(|below| &live[below]);
            tier.nodes.compact(&live[index], below, capacity.min(tier.nodes.capacity()));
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
                memo.entries(0..sample)
                    .for_each(|entry| census[worth(index, self.epoch, &entry)] += weight);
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
                memo.entries(0..memo.buckets()).for_each(|entry| {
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

/// Replaces `memo` by its `wanted` entries, renumbered, with room for `spare` of what it held.
fn rebuild(memo: &mut Memo, wanted: impl Fn(&Entry) -> bool, live: &Ranks, now: Epoch, spare: f64) {
    let renumbered = |entry: Entry| Entry {
        key: live.renumber_key(entry.key),
        answer: Answer(live.renumber(NodeId(entry.answer.0)).0),
        last_used: now.wrapping_sub(now.wrapping_sub(entry.last_used).min(OLDEST)),
    };
    // The new keys hash elsewhere, so the table cannot be moved in order. Where the system grants
    // no memory for the survivors they are forgotten, which is always safe.
    let mut kept = Vec::new();
    let step = MOVE_BYTES / size_of::<super::memo::Bucket>();
    let fits = kept.try_reserve_exact(memo.len()).is_ok();
    for first in (0..memo.buckets()).step_by(step).filter(|_| fits) {
        let end = memo.buckets().min(first + step);
        memo.entries(first..end).filter(&wanted).for_each(|entry| kept.push(renumbered(entry)));
        memo.release(end);
    }
    let as_before = Memo::bytes_for(memo.len(), 0).min(memo.bytes()) as f64 * spare;
    let bytes = Memo::bytes_for(kept.len(), 0).min(memo.bytes()).max(as_before as u64);
    *memo = Memo::default();
    if bytes > 0
        && let Some(fresh) = Memo::with_bytes(bytes)
    {
        fresh.extend::<false>(kept.into_iter());
        *memo = fresh;
    }
}
