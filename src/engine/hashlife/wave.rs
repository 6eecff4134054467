//! The three loops of the RESULT function, each over a whole wave of squares.
//!
//! A square's result needs nine results from the level below, then four more, then a join. Doing
//! each of those for a wave at a time lets the memory reads overlap, fills the kernel's lanes, and
//! gives threads a loop to share. A loop that lacks room leaves its frame as it was, so that it can
//! be run again after the store has grown or collected.

use std::ops::Range;
use std::sync::atomic::AtomicU32;

use super::frame::{Stage, make_room, read, write};
use super::{HashLife, leaves};
use crate::crew::{Split, Stretch};
use crate::store::{Arena, BATCH, Batch, Key, NoRoom, Results, Span, Tally, Tier};
use crate::tree::NodeId;

/// The most misses that a thread takes at a time.
const STRETCH: usize = BATCH / 5;
/// The fewest misses that are worth another thread.
const SHARE: usize = 24;

/// Working memory for one thread.
pub struct Worker {
    pub batch: Box<Batch>,
    misses: Box<[AtomicU32; 9 * STRETCH + 1]>,
    pub contents: Vec<u64>,
    pub leaves: leaves::Scratch,
    pub blocks: Vec<[u64; 64]>,
}

impl Default for Worker {
    fn default() -> Self {
        Self {
            batch: Box::default(),
            misses: Box::new(std::array::from_fn(|_| AtomicU32::default())),
            contents: Vec::new(),
            leaves: leaves::Scratch::default(),
            blocks: Vec::new(),
        }
    }
}

/// Where the misses of a loop go. Each share of the loop fills a region of its own, so the list
/// stays in spatial order and the next loop gives each thread the same part of space.
struct Missed<'a> {
    results: Results<'a>,
    misses: &'a [AtomicU32],
    /// The misses in each region.
    counts: &'a [Tally],
    split: Split,
    /// The most misses from one item of the loop.
    fan: usize,
}

impl Missed<'_> {
    /// Passes down those of `asked` that have no result.
    #[inline(always)]
    fn claim(&self, worker: &Worker, stretch: &Stretch, asked: &[AtomicU32]) {
        let count = &self.counts[stretch.share];
        if stretch.thread.is_none() {
            count.add::<false>(self.results.claim::<false>(asked, &self.misses[count.get()..]));
            return;
        }
        let found = &worker.misses[..self.results.claim::<true>(asked, &worker.misses[..])];
        let first = self.split.start(stretch.share) * self.fan + count.add::<true>(found.len());
        self.misses[first..].iter().zip(found).for_each(|(to, from)| write(to, read(from)));
    }

    /// Closes the gaps between the regions, and returns the number of misses.
    #[inline(always)]
    fn close(&self) -> usize {
        let mut len = self.counts[0].take();
        for share in 1..self.split.shares() {
            let region = &self.misses[self.split.start(share) * self.fan..];
            let region = &region[..self.counts[share].take()];
            self.misses[len..].iter().zip(region).for_each(|(to, from)| write(to, read(from)));
            len += region.len();
        }
        len
    }
}

/// Asks about the nine squares of each of `misses`. The four at the corners are nodes already.
#[inline(always)]
fn ask_nine(
    (squares, nodes, results): (&Arena, &Arena, Results),
    (batch, thread): (&mut Batch, Option<usize>),
    misses: &[AtomicU32],
    asked: &[[AtomicU32; 9]],
) {
    for miss in misses {
        for id in squares.children(read(miss)).quad() {
            nodes.prefetch_key(id);
            results.prefetch(id);
        }
    }
    for ((miss, asked), keys) in misses.iter().zip(asked).zip(batch.keys.as_chunks_mut().0) {
        let square = squares.children(read(miss));
        let [_, n, _, w, centre, e, _, s, _] = Key::nine(nodes.grandchildren(square));
        *keys = [n, w, centre, e, s];
        let [nw, ne, sw, se] = square.quad();
        [(0, nw), (2, ne), (6, sw), (8, se)].into_iter().for_each(|(at, id)| write(&asked[at], id));
    }
    nodes.intern(thread, batch, 5 * misses.len(), results);
    for (asked, &[n, w, centre, e, s]) in asked.iter().zip(batch.ids.as_chunks().0) {
        let middles = [(1, n), (3, w), (4, centre), (5, e), (7, s)];
        middles.into_iter().for_each(|(at, id)| write(&asked[at], id));
    }
}

/// Puts into `batch` the four squares that the results of each nine make.
#[inline(always)]
fn form_fours(results: Results, nines: &[[AtomicU32; 9]], batch: &mut Batch) {
    for (nine, keys) in nines.iter().zip(batch.keys.as_chunks_mut().0) {
        let mut ids = [NodeId::EMPTY; 9];
        ids.iter_mut().zip(nine).for_each(|(id, square)| *id = results.get(read(square)));
        *keys = Key::four(ids);
    }
}

/// The part of a list with `N` ids for each item that belongs to `items`.
#[inline(always)]
fn part<'a, const N: usize>(ids: &'a [AtomicU32], items: &Range<usize>) -> &'a [[AtomicU32; N]] {
    &ids.as_chunks().0[items.clone()]
}

#[inline(always)]
fn write_all(places: &[AtomicU32], ids: &[NodeId]) {
    places.iter().zip(ids).for_each(|(place, &id)| write(place, id));
}

impl HashLife {
    /// Asks the tier below about the nine (`FAN` = 9) or the four squares of each miss in the wave.
    /// What it does not know becomes the misses of its frame. `first` is the span of the nine.
    #[inline(always)]
    pub(super) fn ask<const FAN: usize>(
        &mut self,
        tier: usize,
        [first, span]: [Span; 2],
    ) -> Result<(), NoRoom> {
        let Self { store, crew, frames, counts, .. } = self;
        let [below, frame] = &mut frames[tier - 1..=tier] else { unreachable!() };
        let len = frame.wave.len();
        let split = crew.split(len, STRETCH, SHARE);
        if FAN == 9 {
            make_room(&mut frame.asked, 13 * len, store)?;
        }
        make_room(&mut below.misses, FAN * len + 1, store)?;
        store.reserve_nodes(tier, 5 * len, split.shares())?;
        store.reserve_results(tier, span)?;
        if counts.len() < split.shares() {
            counts.resize_with(split.shares(), Tally::default);
        }

        let [lower, upper] = &store.tiers()[tier..=tier + 1] else { unreachable!() };
        let (results, misses) = (store.results(tier, span), &frame.misses[frame.wave.clone()]);
        let missed = Missed { results, misses: &below.misses, counts, split, fan: FAN };
        let (nines, fours) = frame.asked.split_at(9 * len);
        crew.run(
            split,
            #[inline(always)]
            |worker, stretch| {
                let Stretch { ref items, thread, .. } = stretch;
                let (batch, nines) = (&mut *worker.batch, part(nines, items));
                let asked = if FAN == 9 {
                    let arenas = (&upper.nodes, &lower.nodes, results);
                    ask_nine(arenas, (batch, thread), &misses[items.clone()], nines);
                    nines.as_flattened()
                } else {
                    let fours = part::<4>(fours, items).as_flattened();
                    form_fours(store.results(tier, first), nines, batch);
                    lower.nodes.intern(thread, batch, fours.len(), results);
                    write_all(fours, &batch.ids);
                    fours
                };
                missed.claim(worker, &stretch, asked);
            },
        );
        let count = missed.close();
        below.begin(span, count);
        if store.is_short(tier) {
            below.abandon(results);
            return store.grow_index(tier, FAN * len);
        }
        frame.stage = if FAN == 9 { Stage::Second(span) } else { Stage::Join(Some(span)) };
        self.active.start -= usize::from(count > 0);
        Ok(())
    }

    /// The second stage when no generations are left for it: the four squares' plain centres.
    pub(super) fn take_centres(&mut self, tier: usize, first: Span) -> Result<(), NoRoom> {
        let Self { store, crew, frames, leaves, .. } = self;
        let len = frames[tier].wave.len();
        let split = crew.split(len, STRETCH, SHARE);
        store.reserve_nodes(tier - 1, 4 * len, split.shares())?;
        let (nodes, (nines, fours)) =
            (&store.tiers()[tier - 1].nodes, frames[tier].asked.split_at(9 * len));
        crew.run(split, |Worker { batch, leaves: scratch, contents, .. }, stretch| {
            let fours = part::<4>(fours, &stretch.items).as_flattened();
            form_fours(store.results(tier, first), part(nines, &stretch.items), batch);
            let keys = &batch.keys[..fours.len()];
            keys.iter().flat_map(|key| key.quad()).for_each(|id| nodes.prefetch(id));
            leaves.centres(scratch, tier - 1, (nodes, keys), contents);
            nodes.intern_words(stretch.thread, batch, contents);
            write_all(fours, &batch.ids);
        });
        if store.is_short(tier - 1) {
            return store.grow_index(tier - 1, 4 * len);
        }
        frames[tier].stage = Stage::Join(None);
        Ok(())
    }

    /// Makes the wave's results, from its four quarters or at the leaves from the kernel, and gives
    /// them to the memo. Says whether it did.
    #[inline(always)]
    pub(super) fn finish(&mut self, tier: usize, last: Option<Span>) -> Result<bool, NoRoom> {
        let timing = (self.leaf_generations(self.frames[tier].span), self.count.odd_start);
        let Self { store, crew, frames, leaves, .. } = self;
        let frame = &frames[tier];
        let (len, misses) = (frame.wave.len(), &frame.misses[frame.wave.clone()]);
        let split = crew.split(len, STRETCH, SHARE);
        store.reserve_nodes(tier, len, split.shares())?;
        let [Tier { nodes, .. }, upper] = &store.tiers()[tier..=tier + 1] else { unreachable!() };
        let results = store.results(tier + 1, frame.span);
        crew.run(
            split,
            #[inline(always)]
            |Worker { batch, leaves: scratch, contents, .. }, Stretch { items, thread, .. }| {
                let misses = &misses[items.clone()];
                if tier == 0 {
                    for (key, miss) in batch.keys.iter_mut().zip(misses) {
                        *key = upper.nodes.children(read(miss));
                        key.quad().into_iter().for_each(|id| nodes.prefetch(id));
                    }
                    leaves.step(scratch, (nodes, &batch.keys[..misses.len()]), timing, contents);
                    nodes.intern_words(thread, batch, contents);
                } else {
                    let quarters = last.map(|span| store.results(tier, span));
                    let fours = part::<4>(&frame.asked[9 * len..], &items);
                    for (key, [nw, ne, sw, se]) in batch.keys.iter_mut().zip(fours) {
                        let quarter = |id| quarters.map_or(read(id), |them| them.get(read(id)));
                        *key = Key::new([quarter(nw), quarter(ne), quarter(sw), quarter(se)]);
                    }
                    nodes.intern(thread, batch, misses.len(), Results::default());
                }
                misses.iter().zip(&batch.ids).for_each(|(miss, &id)| results.set(read(miss), id));
            },
        );
        if store.is_short(tier) {
            return store.grow_index(tier, len).map(|()| false);
        }
        Ok(true)
    }
}
