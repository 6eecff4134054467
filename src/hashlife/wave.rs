//! The RESULT function, a wave of squares at a time.
//!
//! A square's result needs nine results from the level below, then four more, then a join. Doing
//! each of those for a whole wave lets the memory reads overlap and fills the kernel's lanes. One
//! *step* takes a stretch of the wave through one stage. A step that lacks room does not move the
//! cursor, so it can be taken again after the store has grown or collected.

use super::count::Count;
use super::frame::{Frame, Stack, Stage, make_room};
use super::leaves::{self, Leaves};
use crate::hashlife::store::{BATCH, Batch, Key, Lack, Results, Seat, Store, Tier};
use crate::tree::NodeId;

/// The most misses in a step.
pub const STRETCH: usize = BATCH / 5;

/// Working memory for one thread.
#[derive(Default)]
pub struct Worker {
    pub batch: Box<Batch>,
    pub contents: Vec<u64>,
    pub leaves: leaves::Scratch,
}

/// All that one thread's steps depend on.
#[derive(Clone, Copy)]
pub struct Waves<'a> {
    pub store: &'a Store,
    pub leaves: &'a Leaves,
    pub count: &'a Count,
    /// The most misses in a wave.
    pub widest: usize,
    /// The thread's place, if others are at work too.
    pub seat: Option<Seat>,
}

impl Waves<'_> {
    /// Whether all the results that the frame on top of `stack` needs next are finished. Alone, a
    /// thread has always finished them itself.
    #[inline(always)]
    pub fn is_ready(&self, stack: &mut Stack) -> bool {
        let Some(frame) = stack.frames.get_mut(stack.tier) else { return false };
        if !frame.awaited.is_empty() {
            let results = self.store.results(stack.tier, frame.awaited_span());
            let awaited = &frame.asked[frame.awaited.clone()];
            frame.awaited.start += awaited.iter().take_while(|&&id| results.is_known(id)).count();
        }
        frame.awaited.is_empty()
    }

    /// Takes the frame on top of `stack` one step further.
    #[inline(always)]
    pub fn step(&self, stack: &mut Stack, worker: &mut Worker) -> Result<(), Lack> {
        let (tier, frame) = (stack.tier, &mut stack.frames[stack.tier]);
        frame.awaited = 0..0;
        if frame.stage == Stage::Start {
            frame.wave.end = frame.len.min(frame.wave.start + self.widest);
            frame.stage = if tier == 0 { Stage::Join } else { Stage::First };
            if tier > 0 {
                frame.spans = self.count.stages(tier, frame.span);
                make_room(&mut frame.asked, 13 * frame.wave.len(), &mut stack.list_bytes);
            }
        }
        match frame.stage {
            Stage::Start | Stage::First => self.ask::<9>(stack, worker),
            Stage::Second if frame.spans.1.is_some() => self.ask::<4>(stack, worker),
            Stage::Second => self.take_centres(tier, frame, worker),
            Stage::Join => self.finish(stack, worker),
        }
    }

    /// Asks about the nine (`FAN` = 9) or the four squares of each miss. Those that nobody has
    /// claimed become the misses of the frame below.
    #[inline(always)]
    fn ask<const FAN: usize>(&self, stack: &mut Stack, worker: &mut Worker) -> Result<(), Lack> {
        let (tier, batch) = (stack.tier, &mut *worker.batch);
        let [below, frame] = &mut stack.frames[tier - 1..=tier] else { unreachable!() };
        let tiers @ [lower, _] = &self.store.tiers()[tier..=tier + 1] else { unreachable!() };
        let (len, items) = (frame.wave.len(), stretch(frame));
        let span = if FAN == 9 { frame.spans.0 } else { frame.spans.1.unwrap_or_default() };
        let lack = Lack { tier, span: Some(span) };
        let results = lower.results(span).ok_or(lack)?;
        let (nines, fours) = frame.asked.split_at_mut(9 * len);
        let nines = &mut nines.as_chunks_mut().0[items.clone()];
        let asked = if FAN == 9 {
            let misses = &frame.misses[frame.wave.start + items.start..][..nines.len()];
            find_nines(tiers, (self.seat, results), misses, nines, batch).ok_or(lack)?;
            nines.as_flattened()
        } else {
            form_fours(self.store.results(tier, frame.spans.0), nines, batch);
            lower.nodes.intern(self.seat, batch, 4 * nines.len(), results).ok_or(lack)?;
            let fours = &mut fours[4 * items.start..4 * items.end];
            fours.copy_from_slice(&batch.ids[..fours.len()]);
            fours
        };

        make_room(&mut below.misses, below.len + asked.len(), &mut stack.list_bytes);
        below.len += results.claim(self.seat, asked, &mut below.misses[below.len..]);
        below.span = span;
        frame.cursor = items.end;
        if items.end == len {
            (frame.cursor, frame.stage) = (0, if FAN == 9 { Stage::Second } else { Stage::Join });
            frame.awaited = if FAN == 9 { 0..9 * len } else { 9 * len..13 * len };
            if below.len > 0 {
                (below.back, stack.tier) = (tier, tier - 1);
            }
        }
        Ok(())
    }

    /// The second stage when no generations are left for it: the four squares' plain centres.
    fn take_centres(
        &self,
        tier: usize,
        frame: &mut Frame,
        worker: &mut Worker,
    ) -> Result<(), Lack> {
        let Worker { batch, contents, leaves: scratch, .. } = worker;
        let (len, items, nodes) =
            (frame.wave.len(), stretch(frame), &self.store.tiers()[tier - 1].nodes);
        let (nines, fours) = frame.asked.split_at_mut(9 * len);
        form_fours(
            self.store.results(tier, frame.spans.0),
            &nines.as_chunks().0[items.clone()],
            batch,
        );
        let keys = &batch.keys[..4 * items.len()];
        keys.iter().flat_map(|key| key.quad()).for_each(|id| nodes.prefetch(id));
        self.leaves.centres(scratch, tier - 1, (nodes, keys), contents);
        nodes
            .intern_words(self.seat, batch, contents)
            .ok_or(Lack { tier: tier - 1, span: None })?;
        fours[4 * items.start..4 * items.end].copy_from_slice(&batch.ids[..4 * items.len()]);
        frame.cursor = items.end;
        if items.end == len {
            (frame.cursor, frame.stage) = (0, Stage::Join);
        }
        Ok(())
    }

    /// Makes the results, from their four quarters or at the leaves from the kernel, and gives them
    /// to the memo.
    #[inline(always)]
    fn finish(&self, stack: &mut Stack, worker: &mut Worker) -> Result<(), Lack> {
        let Worker { batch, contents, leaves: scratch, .. } = worker;
        let (tier, frame) = (stack.tier, &mut stack.frames[stack.tier]);
        let [Tier { nodes, .. }, upper] = &self.store.tiers()[tier..=tier + 1] else {
            unreachable!()
        };
        let (len, items, lack) = (frame.wave.len(), stretch(frame), Lack { tier, span: None });
        let misses = &frame.misses[frame.wave.start + items.start..][..items.len()];
        if tier == 0 {
            for (key, &miss) in batch.keys.iter_mut().zip(misses) {
                *key = upper.nodes.children(miss);
                key.quad().into_iter().for_each(|id| nodes.prefetch(id));
            }
            let timing = (self.count.leaf_generations(frame.span), self.count.odd_start);
            self.leaves.step(scratch, (nodes, &batch.keys[..misses.len()]), timing, contents);
            nodes.intern_words(self.seat, batch, contents).ok_or(lack)?;
            stack.leaves += misses.len() as u64;
        } else {
            let results = frame.spans.1.map(|span| self.store.results(tier, span));
            let fours = &frame.asked[9 * len..].as_chunks().0[items.clone()];
            for (key, &[nw, ne, sw, se]) in batch.keys.iter_mut().zip(fours) {
                let quarter = |id| results.map_or(id, |results| results.get(id));
                *key = Key::new([quarter(nw), quarter(ne), quarter(sw), quarter(se)]);
            }
            nodes.intern(self.seat, batch, misses.len(), Results::default()).ok_or(lack)?;
        }
        let results = self.store.results(tier + 1, frame.span);
        misses.iter().zip(&batch.ids).for_each(|(&miss, &id)| results.set(miss, id));
        stack.results += misses.len() as u64;

        frame.cursor = items.end;
        if items.end == len {
            (frame.cursor, frame.stage, frame.wave.start) = (0, Stage::Start, frame.wave.end);
            if frame.wave.end == frame.len {
                stack.pop();
            }
        }
        Ok(())
    }
}

/// The items of the wave that the next step takes.
#[inline(always)]
fn stretch(frame: &Frame) -> std::ops::Range<usize> {
    frame.cursor..frame.wave.len().min(frame.cursor + STRETCH)
}

/// Fills `nines` with the nine squares in each of a stretch of `misses`, unless room runs out. They
/// are nodes of the first of `tiers`, and their `results` are prefetched. The corners need no look-up.
#[inline(always)]
pub fn find_nines(
    tiers: &[Tier],
    (seat, results): (Option<Seat>, Results),
    misses: &[NodeId],
    nines: &mut [[NodeId; 9]],
    batch: &mut Batch,
) -> Option<()> {
    let (lower, upper) = (&tiers[0], &tiers[1]);
    for (&miss, nine) in misses.iter().zip(&mut *nines) {
        let corners = upper.nodes.children(miss).quad();
        [nine[0], nine[2], nine[6], nine[8]] = corners;
        for id in corners {
            lower.nodes.prefetch_key(id);
            results.prefetch(id);
        }
    }
    for (nine, keys) in nines.iter().zip(batch.keys.as_chunks_mut().0) {
        let corners = lower.nodes.grandchildren(Key::new([nine[0], nine[2], nine[6], nine[8]]));
        let [_, north, _, west, centre, east, _, south, _] = Key::nine(corners);
        *keys = [north, west, centre, east, south];
    }
    lower.nodes.intern(seat, batch, 5 * nines.len(), results)?;
    for (nine, &middles) in nines.iter_mut().zip(batch.ids.as_chunks().0) {
        [nine[1], nine[3], nine[4], nine[5], nine[7]] = middles;
    }
    Some(())
}

/// Puts into `batch` the four squares that the results of each nine make.
#[inline(always)]
fn form_fours(results: Results, nines: &[[NodeId; 9]], batch: &mut Batch) {
    for (nine, keys) in nines.iter().zip(batch.keys.as_chunks_mut().0) {
        let mut ids = [NodeId::EMPTY; 9];
        ids.iter_mut().zip(nine).for_each(|(id, &square)| *id = results.get(square));
        *keys = Key::four(ids);
    }
}
