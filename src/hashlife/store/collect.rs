//! Collection: forget the least valuable results, then drop the nodes that nothing refers to.
//!
//! Ids are per level and refer only to the level below, so marking ends in one sweep down the
//! levels, and threads do the rest a level each. Survivors keep their order, which keeps neighbours
//! together in memory.
//!
//! Marking changes nothing, and filling the index again can be taken up later, so both can be
//! cancelled. Only the one pass between them, which moves the survivors, always runs to its end.

use super::intern::NODES_PER_POLL;
use super::levels::{Store, StoredLevel, groups};
use super::marks::{Marks, Ranks};
use super::memo::{Epoch, StepSize};
use crate::context::CurrentContext;
use crate::error::{Error, Result};
use crate::host::threads::Pool;
use crate::tree::{Level, NodeId};

/// Older results count as this old, so that the clock never wraps past them.
const OLDEST: Epoch = 127;
/// Levels above this one are all worth the same.
const HIGHEST: usize = 24;
const WORTHS: usize = OLDEST as usize + HIGHEST + 1;
/// The nodes of a level that stand for all of them in a census.
const SAMPLE: usize = 4096;

/// Gives the id that takes the place of a root. It is told the root's level, and the step size of
/// the result that must stay with it, if any.
pub type Visit<'a> = dyn FnMut(Level, NodeId, Option<StepSize>) -> NodeId + 'a;

/// The ids that are held outside the store.
pub trait Roots {
    /// Replaces each id by what `visit` returns.
    fn update(&mut self, visit: &mut Visit);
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
fn worth(height: usize, age: Epoch) -> usize {
    usize::from(OLDEST - age.min(OLDEST)) + height.min(HIGHEST)
}

impl Store {
    /// Frees memory and renumbers the nodes. Returns the memory that the survivors need,
    /// without room to spare. Nothing can be interned until [`Store::reindex`] has finished.
    pub fn collect<L: Default + 'static>(
        &mut self,
        roots: &mut dyn Roots,
        keep: Keep,
        pool: &mut Pool<L>,
        context: &CurrentContext,
    ) -> Result<u64> {
        let (mut share, target) = match keep {
            Keep::Best => (0.5, self.limit() / 5 * 3),
            Keep::Within(bytes) => (bytes as f64 / self.bytes as f64, bytes),
        };
        let census = self.census();
        let (live, needed) = loop {
            let least_worth = cut(&census, share);
            let (live, bytes) = self.mark(roots, least_worth, pool, context)?;
            if bytes <= target || least_worth == WORTHS {
                break (live, bytes);
            }
            // Results keep their nodes alive, so a share of them can need far more than its share.
            share = if share < 0.1 { 0.0 } else { share / 2.0 };
        };
        roots.update(&mut |level, id, _| live[self.height(level)].renumber(id));

        let capacity = |(stored, live): (&StoredLevel, &Ranks)| {
            keep.size(stored.nodes.capacity, stored.nodes.len(), live.len() + 8)
        };
        let capacities = Vec::from_iter(self.levels.iter().zip(&live).map(capacity));
        self.bytes -= self.levels.iter().map(StoredLevel::bytes).sum::<u64>();
        pool.each(&mut self.levels, |index, stored| {
            let kept = |at: usize| Survivors { live: &live[at], capacity: capacities[at] };
            stored.compact(kept(index), index.checked_sub(1).map(kept), keep);
        });
        self.bytes += self.levels.iter().map(StoredLevel::bytes).sum::<u64>();
        self.is_indexed = false;
        Ok(needed)
    }

    /// Puts the survivors of the last collection into the index, unless that is done.
    pub fn reindex<L: Default + 'static>(
        &mut self,
        pool: &mut Pool<L>,
        context: &CurrentContext,
    ) -> Result<()> {
        if !self.is_indexed {
            pool.each(&mut self.levels, |_, stored| stored.nodes.fill_index(context));
            self.is_indexed = self.levels.iter().all(|stored| stored.nodes.unindexed.is_empty());
        }
        if self.is_indexed { Ok(()) } else { Err(Error::Cancelled) }
    }

    /// The nodes under `marks`, which hold a set for each level from the leaves up. They come a level
    /// at a time, from the top down.
    pub fn close(&self, mut marks: Vec<Marks>) -> impl Iterator<Item = Ranks> {
        std::iter::from_fn(move || {
            let ranks = marks.pop()?.ranked();
            let nodes = &self.levels[marks.len()].nodes;
            if let Some(below) = marks.last_mut() {
                ranks.ids().for_each(|id| below.mark_key(nodes.children(id)));
            }
            Some(ranks)
        })
    }

    /// About how many results there are of each worth, from a sample of each level.
    fn census(&self) -> [f64; WORTHS] {
        let mut census = [0.0; WORTHS];
        for (index, StoredLevel { nodes, memo, .. }) in self.levels.iter().enumerate() {
            let step = nodes.len().div_ceil(SAMPLE);
            for id in (1..nodes.len() as u32).step_by(step).map(NodeId) {
                let results = memo.known(id).iter().flatten().count();
                census[worth(index, memo.age(id))] += (results * step) as f64;
            }
        }
        census
    }

    /// The nodes of one level whose results have `least_worth`, and those results.
    fn wanted(
        &self,
        height: usize,
        least_worth: usize,
        context: &CurrentContext,
    ) -> Result<[Marks; 2]> {
        let none = |height: usize| Marks::new(self.levels[height].nodes.len());
        let [mut marks, mut below] = [height, height.saturating_sub(1)].map(none);
        let StoredLevel { nodes, memo } = &self.levels[height];
        for id in (1..nodes.len() as u32).map(NodeId) {
            if id.index().is_multiple_of(NODES_PER_POLL) {
                context.poll()?;
            }
            if worth(height, memo.age(id)) < least_worth {
                continue;
            }
            for result in memo.known(id).into_iter().flatten() {
                marks.mark(id);
                below.mark(result);
            }
        }
        Ok([marks, below])
    }

    /// The nodes that stay if results of `least_worth` do, and the memory that they need.
    fn mark<L: Default + 'static>(
        &self,
        roots: &mut dyn Roots,
        least_worth: usize,
        pool: &mut Pool<L>,
        context: &CurrentContext,
    ) -> Result<(Vec<Ranks>, u64)> {
        let mut wanted = Vec::from_iter(self.levels.iter().map(|_| Err(Error::Cancelled)));
        pool.each(&mut wanted, |height, marks| *marks = self.wanted(height, least_worth, context));
        let mut marks: Vec<Marks> = Vec::new();
        for wanted in wanted {
            let [own, results] = wanted?;
            if let Some(below) = marks.last_mut() {
                below.add(&results);
            }
            marks.push(own);
        }
        roots.update(&mut |level, id, size| {
            marks[self.height(level)].mark(id);
            if let Some(result) = size.and_then(|size| self[level].memo.known(id)[size as usize]) {
                marks[self.height(level) - 1].mark(result);
            }
            id
        });
        let live = self.close(marks).map(|live| context.poll().map(|()| live));
        let mut live = live.collect::<Result<Vec<_>>>()?;
        live.reverse();
        let bytes =
            |(stored, live): (&StoredLevel, &Ranks)| live.len() as u64 * stored.node_bytes();
        let bytes = self.levels.iter().zip(&live).map(bytes).sum();
        Ok((live, bytes))
    }
}

/// The nodes of one level that stay, and the room that they get.
#[derive(Clone, Copy)]
struct Survivors<'a> {
    live: &'a Ranks,
    capacity: usize,
}

impl StoredLevel {
    /// Keeps only its survivors. If the system does not let an array shrink, its end goes unused.
    fn compact(
        &mut self,
        Survivors { live, capacity }: Survivors,
        below: Option<Survivors>,
        keep: Keep,
    ) {
        let Self { nodes, memo } = self;
        let len = nodes.len();
        let buckets = nodes.index.pool.len();
        let used = nodes.index.used();
        nodes.compact(live, below.map(|below| below.live));
        if let Some(below) = below {
            memo.compact(len, [live, below.live], OLDEST);
            memo.truncate(capacity);
            let _ = nodes.index.directory.resize(groups(below.capacity));
        }
        nodes.capacity = capacity;
        let _ = nodes.words.resize(capacity * nodes.stride());
        nodes.plan_index(|needed| keep.size(buckets, used, needed));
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
