//! Collection: forget the least valuable results, then drop the nodes that nothing refers to.
//!
//! Ids are per level and refer only to the level below, so marking ends in one sweep down the
//! tiers, and threads do the rest a tier each. Survivors keep their order, which keeps neighbours together in memory.

use super::marks::{Marks, Ranks};
use super::memo::{Epoch, Span};
use super::{Store, Tier, groups};
use crate::sys::threads::Pool;
use crate::tree::NodeId;

/// Older results count as this old, so that the clock never wraps past them.
const OLDEST: Epoch = 127;
/// Levels above this one are all worth the same.
const HIGHEST: usize = 24;
const WORTHS: usize = OLDEST as usize + HIGHEST + 1;
/// The nodes of a level that stand for all of them in a census.
const SAMPLE: usize = 4096;

/// The ids that are held outside the store.
pub trait Roots {
    /// Replaces each id by what `visit` returns. It is given with its tier, and with the span of
    /// the result that must stay with it, if any.
    fn update(&mut self, visit: &mut dyn FnMut(usize, NodeId, Option<Span>) -> NodeId);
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
    fn size(self, size: usize, used: usize, kept: usize) -> usize {
        let least = kept + kept / 16;
        match self {
            Self::Best if used >= size / 3 * 2 => size,
            Self::Best => least.max(used + used / 8).min(size),
            Self::Within(_) => least.min(size),
        }
    }
}

/// How much a result is worth keeping. One that was used lately will be used again, and one high in
/// the tree stands for far more work than a low one.
#[inline(always)]
fn worth(tier: usize, age: Epoch) -> usize {
    usize::from(OLDEST - age.min(OLDEST)) + tier.min(HIGHEST)
}

impl Store {
    /// Frees memory and renumbers the nodes. Returns the memory that the survivors need,
    /// without room to spare.
    pub fn collect<L: Default + 'static>(
        &mut self,
        roots: &mut dyn Roots,
        keep: Keep,
        pool: &mut Pool<L>,
    ) -> u64 {
        let (mut share, target) = match keep {
            Keep::Best => (0.5, self.limit() / 5 * 3),
            Keep::Within(bytes) => (bytes as f64 / self.bytes as f64, bytes),
        };
        let census = self.census();
        let (live, needed) = loop {
            let least_worth = cut(&census, share);
            let (live, bytes) = self.mark(roots, least_worth, pool);
            if bytes <= target || least_worth == WORTHS {
                break (live, bytes);
            }
            share = if share < 0.1 { 0.0 } else { share / 2.0 };
        };
        roots.update(&mut |tier, id, _| live[tier].renumber(id));

        let capacity = |(tier, live): (&Tier, &Ranks)| {
            keep.size(tier.nodes.capacity, tier.nodes.len(), live.len() + 8)
        };
        let capacities = Vec::from_iter(self.tiers.iter().zip(&live).map(capacity));
        self.bytes -= self.tiers.iter().map(Tier::bytes).sum::<u64>();
        pool.each_mut((&mut self.tiers, 1), 1, 1, |_, index, tier| {
            let kept = |index: usize| (&live[index], capacities[index]);
            tier[0].compact(kept(index.start), index.start.checked_sub(1).map(kept), keep);
        });
        self.bytes += self.tiers.iter().map(Tier::bytes).sum::<u64>();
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

    /// About how many results there are of each worth, from a sample of each level.
    fn census(&self) -> [f64; WORTHS] {
        let mut census = [0.0; WORTHS];
        for (index, Tier { nodes, memo, .. }) in self.tiers.iter().enumerate() {
            let step = nodes.len().div_ceil(SAMPLE);
            for id in (1..nodes.len() as u32).step_by(step).map(NodeId) {
                let results = memo.known(id).iter().flatten().count();
                census[worth(index, memo.age(id))] += (results * step) as f64;
            }
        }
        census
    }

    /// The nodes that stay if results of `least_worth` do, and the memory that they need.
    fn mark<L: Default + 'static>(
        &self,
        roots: &mut dyn Roots,
        least_worth: usize,
        pool: &mut Pool<L>,
    ) -> (Vec<Ranks>, u64) {
        // For each tier, the nodes whose results are wanted, and those results.
        let none = |tier: usize| Marks::new(self.tiers[tier].nodes.len());
        let mut wanted = Vec::from_iter(
            (0..self.tiers.len()).map(|tier| [tier, tier.saturating_sub(1)].map(none)),
        );
        pool.each_mut((&mut wanted, 1), 1, 1, |_, index, marks| {
            let (Tier { nodes, memo, .. }, [marks, below]) =
                (&self.tiers[index.start], &mut marks[0]);
            let is_wanted = |&id: &NodeId| worth(index.start, memo.age(id)) >= least_worth;
            for id in (1..nodes.len() as u32).map(NodeId).filter(is_wanted) {
                for result in memo.known(id).into_iter().flatten() {
                    marks.mark(id);
                    below.mark(result);
                }
            }
        });
        let mut marks: Vec<Marks> = Vec::new();
        for [own, results] in wanted {
            if let Some(below) = marks.last_mut() {
                below.add(&results);
            }
            marks.push(own);
        }
        roots.update(&mut |tier, id, span| {
            marks[tier].mark(id);
            if let Some(result) =
                span.and_then(|span| self.tiers[tier].memo.known(id)[span as usize])
            {
                marks[tier - 1].mark(result);
            }
            id
        });
        let live = self.close(marks);
        let bytes = |(tier, live): (&Tier, &Ranks)| live.len() as u64 * tier.node_bytes();
        let bytes = self.tiers.iter().zip(&live).map(bytes).sum();
        (live, bytes)
    }
}

impl Tier {
    /// Keeps only the `live` nodes, with room for `smaller`. Above the leaves, `below` has the same
    /// of the tier below. If the system does not let an array shrink, its end goes unused.
    fn compact(
        &mut self,
        (live, smaller): (&Ranks, usize),
        below: Option<(&Ranks, usize)>,
        keep: Keep,
    ) {
        let Self { nodes, memo } = self;
        let (len, buckets, used) = (nodes.len(), nodes.index.pool.len(), nodes.index.used());
        nodes.compact(live, below.map(|(live, _)| live));
        if let Some((below, below_capacity)) = below {
            memo.compact(len, [live, below], OLDEST);
            memo.truncate(smaller);
            let _ = nodes.index.directory.resize(groups(below_capacity));
        }
        nodes.capacity = smaller;
        let _ = nodes.words.resize(smaller * nodes.stride());
        nodes.reindex(|needed| keep.size(buckets, used, needed));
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
