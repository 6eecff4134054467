//! The RESULT function, a wave of squares at a time.
//!
//! ```text
//! result(node):
//!     if memo has node: return memo[node]                       claim
//!     if node is made of leaves: return step it                 Task::BaseCase
//!     nine = result of each of its nine overlapping squares     Task::Nine
//!     four = result of each 2x2 group of nine                   Task::Four
//!     return memo[node] = join(four)                            Task::Join
//! ```
//!
//! A look-up that waits for the one before costs a whole trip to memory, whereas independent ones
//! overlap. So each line is carried out for a *wave* of the squares that missed at one level, before
//! the next line is. The squares that miss in [`Task::Nine`] or [`Task::Four`] are the recursive
//! call: they fill the frame below, which goes on top of the stack.
//!
//! Where look-ups are dear, a square of sixteen leaves is stepped too: [`Task::LargeBaseCase`].
//!
//! A wave is taken in batches. A batch that finds a table with [`NoRoom`] does not move the frame's cursor,
//! so it can be taken again after the store has grown or collected.

use std::ops::Range;

use super::base_case::{self, BaseCase, Leaves};
use super::count::Count;
use super::stack::{ASKED_PER_MISS, Frame, NINE, Stack, Task, lengthen};
use super::store::{BATCH, Key, Lookups, NoRoom, Results, StepSize, Store, WorkerId};
use crate::tree::{Level, NodeId};

/// The most misses in a batch. Five squares of each have to be looked up at once.
const MISSES_PER_BATCH: usize = BATCH / 5;
/// The base cases that a large one counts for.
const LARGE_BASE_CASE: u64 = 3;

/// Working memory for one thread.
#[derive(Default)]
pub struct WaveScratch {
    pub batch: Box<Lookups>,
    base_case: base_case::Scratch,
}

/// All that one thread's waves depend on.
#[derive(Clone, Copy)]
pub struct Waves<'a> {
    pub store: &'a Store,
    pub base_case: &'a BaseCase,
    pub count: &'a Count,
    /// The most misses in a wave.
    pub widest: usize,
    /// The fewest squares of sixteen leaves that are stepped without looking at their parts.
    pub narrowest_large: usize,
    /// The thread, if others are at work too.
    pub worker: Option<WorkerId>,
}

impl Waves<'_> {
    /// Takes the frame at `level`, which is on top of `stack`, one batch further.
    #[inline(always)]
    pub fn advance(
        &self,
        level: Level,
        stack: &mut Stack,
        scratch: &mut WaveScratch,
    ) -> Result<(), NoRoom> {
        debug_assert_eq!(stack.top, Some(level));
        // Whoever chose this frame has seen that all it waited for is finished.
        stack.frame(level).awaited = 0..0;
        if stack.frame(level).task == Task::Start {
            self.start_wave(level, stack);
        }
        let frame = stack.frame(level);
        match frame.task {
            Task::Start | Task::BaseCase => self.base_case(level, stack, scratch),
            Task::LargeBaseCase => self.large_base_case(level, stack, scratch),
            Task::Nine => self.nine(level, stack, &mut scratch.batch),
            Task::Four => match frame.stages.four {
                Some(size) => self.four(level, size, stack, &mut scratch.batch),
                None => self.four_centres(level, frame, scratch),
            },
            Task::Join => self.join(level, stack, &mut scratch.batch),
        }
    }

    #[inline(always)]
    fn start_wave(&self, level: Level, stack: &mut Stack) {
        let frame = &mut stack.frames[level.0 as usize];
        debug_assert!(frame.wave.start < frame.len && frame.cursor == 0);
        frame.wave.end = frame.len.min(frame.wave.start + self.widest);
        if self.store.height(level) == 1 {
            frame.task = Task::BaseCase;
        } else if self.store.height(level) == 2 && frame.wave.len() >= self.narrowest_large {
            frame.task = Task::LargeBaseCase;
        } else {
            frame.task = Task::Nine;
            frame.stages = self.count.stages(level, frame.size);
            lengthen(&mut frame.asked, ASKED_PER_MISS * frame.wave.len(), &mut stack.list_bytes);
        }
    }

    /// `if node is made of leaves: return step it`
    #[inline(always)]
    fn base_case(
        &self,
        level: Level,
        stack: &mut Stack,
        scratch: &mut WaveScratch,
    ) -> Result<(), NoRoom> {
        let WaveScratch { batch, base_case: scratch } = scratch;
        let frame = stack.frame(level);
        let squares = &self.store[level].nodes;
        let leaves = &self.store[level.down()].nodes;
        let misses = frame.batch_misses();
        for (key, &miss) in batch.keys.iter_mut().zip(misses) {
            *key = squares.children(miss);
            key.quad().into_iter().for_each(|id| leaves.prefetch(id));
        }
        let keys = &batch.keys[..misses.len()];
        let generations = self.count.base_generations(level, frame.size);
        let words = self.base_case.step(
            scratch,
            leaves,
            keys,
            Leaves::Four,
            generations,
            self.count.odd_start,
        );
        leaves.intern_words(self.worker, batch, words).ok_or(nodes_full(level.down()))?;
        stack.base_cases += frame.batch().len() as u64;
        self.remember(level, stack, batch);
        Ok(())
    }

    /// The same line a level higher. It spares the memo the level with most misses.
    #[inline(never)]
    fn large_base_case(
        &self,
        level: Level,
        stack: &mut Stack,
        scratch: &mut WaveScratch,
    ) -> Result<(), NoRoom> {
        let WaveScratch { batch, base_case: scratch } = scratch;
        let frame = stack.frame(level);
        let lowest = level.down().down();
        let [squares, quarters, leaves] =
            [level, level.down(), lowest].map(|it| &self.store[it].nodes);
        let misses = frame.batch_misses();
        let count = misses.len();
        for &miss in misses {
            squares.children(miss).quad().into_iter().for_each(|id| quarters.prefetch_key(id));
        }
        // The kernel takes the northern quarters of all squares first, and then the southern.
        let (north, south) = batch.keys.as_chunks_mut().0.split_at_mut(count);
        for (at, &miss) in misses.iter().enumerate() {
            let keys @ [nw, ne, sw, se] = quarters.grandchildren(squares.children(miss));
            north[at] = [nw, ne];
            south[at] = [sw, se];
            for key in keys {
                key.quad().into_iter().for_each(|id| leaves.prefetch(id));
            }
        }
        let keys = &batch.keys[..4 * count];
        let generations = self.count.base_generations(level, frame.size);
        let words = self.base_case.step(
            scratch,
            leaves,
            keys,
            Leaves::Sixteen,
            generations,
            self.count.odd_start,
        );
        leaves.intern_words(self.worker, batch, words).ok_or(nodes_full(lowest))?;
        let (north, south) = batch.ids.as_chunks().0.split_at(count);
        for (key, (&[nw, ne], &[sw, se])) in batch.keys.iter_mut().zip(north.iter().zip(south)) {
            *key = Key::new([nw, ne, sw, se]);
        }
        let joined = quarters.intern(self.worker, batch, count, Results::default());
        joined.ok_or(nodes_full(level.down()))?;
        stack.base_cases += LARGE_BASE_CASE * count as u64;
        self.remember(level, stack, batch);
        Ok(())
    }

    /// `nine = result of each of its nine overlapping squares`. The corners are its children, so
    /// only the other five need a look-up.
    #[inline(always)]
    fn nine(&self, level: Level, stack: &mut Stack, batch: &mut Lookups) -> Result<(), NoRoom> {
        let frame = stack.frame(level);
        let items = frame.batch();
        let size = frame.stages.nine;
        let upper = &self.store[level].nodes;
        let lower = &self.store[level.down()].nodes;
        let full = NoRoom { level: level.down(), size: Some(size) };
        let results = self.store[level.down()].results(size).ok_or(full)?;
        // Each nine is in reading order. The loops are apart so that the reads of one overlap.
        let nines = &mut frame.asked.as_chunks_mut::<NINE>().0[items.clone()];
        for (nine, &miss) in nines.iter_mut().zip(&frame.misses[frame.wave.start + items.start..]) {
            let corners = upper.children(miss).quad();
            [nine[0], nine[2], nine[6], nine[8]] = corners;
            for id in corners {
                lower.prefetch_key(id);
                results.prefetch(id);
            }
        }
        for (nine, keys) in nines.iter().zip(batch.keys.as_chunks_mut().0) {
            let corners = lower.grandchildren(Key::new([nine[0], nine[2], nine[6], nine[8]]));
            let [_, north, _, west, centre, east, _, south, _] = Key::nine(corners);
            *keys = [north, west, centre, east, south];
        }
        lower.intern(self.worker, batch, 5 * nines.len(), results).ok_or(full)?;
        for (nine, &middles) in nines.iter_mut().zip(batch.ids.as_chunks().0) {
            [nine[1], nine[3], nine[4], nine[5], nine[7]] = middles;
        }
        self.claim(level, stack, NINE * items.start..NINE * items.end, size, results);
        if stack.frame(level).finish_batch(Task::Four) {
            recurse(level, stack, 0..NINE);
        }
        Ok(())
    }

    /// `four = result of each 2x2 group of nine`
    #[inline(always)]
    fn four(
        &self,
        level: Level,
        size: StepSize,
        stack: &mut Stack,
        batch: &mut Lookups,
    ) -> Result<(), NoRoom> {
        let frame = stack.frame(level);
        let lower = &self.store[level.down()];
        let full = NoRoom { level: level.down(), size: Some(size) };
        let results = lower.results(size).ok_or(full)?;
        let fours = self.group_nines(level, frame, batch);
        lower.nodes.intern(self.worker, batch, fours.len(), results).ok_or(full)?;
        frame.asked[fours.clone()].copy_from_slice(&batch.ids[..fours.len()]);
        self.claim(level, stack, fours, size, results);
        if stack.frame(level).finish_batch(Task::Join) {
            recurse(level, stack, NINE..ASKED_PER_MISS);
        }
        Ok(())
    }

    /// The same line when no generations are left for it: each group's plain centre.
    fn four_centres(
        &self,
        level: Level,
        frame: &mut Frame,
        scratch: &mut WaveScratch,
    ) -> Result<(), NoRoom> {
        let batch = &mut *scratch.batch;
        let lowest = level.down().down();
        let nodes = &self.store[lowest].nodes;
        let fours = self.group_nines(level, frame, batch);
        let keys = &mut batch.keys[..fours.len()];
        keys.iter().flat_map(|key| key.quad()).for_each(|id| nodes.prefetch(id));
        let interned = if self.store.height(lowest) == 0 {
            // Leaves have no children to pick from, so the kernel steps them by no generations.
            let words =
                self.base_case.step(&mut scratch.base_case, nodes, keys, Leaves::Four, 0, false);
            nodes.intern_words(self.worker, batch, words)
        } else {
            keys.iter_mut().for_each(|key| *key = Key::centre(nodes.grandchildren(*key)));
            nodes.intern(self.worker, batch, fours.len(), Results::default())
        };
        interned.ok_or(nodes_full(lowest))?;
        frame.asked[fours.clone()].copy_from_slice(&batch.ids[..fours.len()]);
        frame.finish_batch(Task::Join);
        Ok(())
    }

    /// `return memo[node] = join(four)`
    #[inline(always)]
    fn join(&self, level: Level, stack: &mut Stack, batch: &mut Lookups) -> Result<(), NoRoom> {
        let frame = stack.frame(level);
        let results = frame.stages.four.map(|size| self.store.results(level.down(), size));
        let fours = &frame.asked[NINE * frame.wave.len()..].as_chunks().0[frame.batch()];
        for (key, &[nw, ne, sw, se]) in batch.keys.iter_mut().zip(fours) {
            // Without a second stage, the centres already stand in the place of the four.
            let quarter = |id| results.map_or(id, |results| results.get(id));
            *key = Key::new([quarter(nw), quarter(ne), quarter(sw), quarter(se)]);
        }
        let nodes = &self.store[level.down()].nodes;
        let joined = nodes.intern(self.worker, batch, fours.len(), Results::default());
        joined.ok_or(nodes_full(level.down()))?;
        self.remember(level, stack, batch);
        Ok(())
    }

    /// `if memo has node`, for the `asked` squares of the frame at `level`. Those of which nothing
    /// is known are marked as claimed, so that equal questions merge, and join the frame below.
    #[inline(always)]
    fn claim(
        &self,
        level: Level,
        stack: &mut Stack,
        asked: Range<usize>,
        size: StepSize,
        results: Results,
    ) {
        let (lower, upper) = stack.frames.split_at_mut(level.0 as usize);
        let below = &mut lower[level.down().0 as usize];
        let asked = &upper[0].asked[asked];
        debug_assert!(below.len == 0 || below.size == size, "a frame has one step size");
        lengthen(&mut below.misses, below.len + asked.len(), &mut stack.list_bytes);
        below.len += results.claim(self.worker, asked, &mut below.misses[below.len..]);
        below.size = size;
    }

    /// Puts into `batch` the four groups in the results of each nine, and returns their places in
    /// the frame's `asked`.
    #[inline(always)]
    fn group_nines(&self, level: Level, frame: &Frame, batch: &mut Lookups) -> Range<usize> {
        let results = self.store.results(level.down(), frame.stages.nine);
        let items = frame.batch();
        let nines = &frame.asked.as_chunks::<NINE>().0[items.clone()];
        for (nine, keys) in nines.iter().zip(batch.keys.as_chunks_mut().0) {
            let mut ids = [NodeId::EMPTY; NINE];
            ids.iter_mut().zip(nine).for_each(|(id, &square)| *id = results.get(square));
            *keys = Key::four(ids);
        }
        let first = NINE * frame.wave.len();
        first + 4 * items.start..first + 4 * items.end
    }

    /// `memo[node] =` the ids in `batch`, and `return` once the frame has no misses left.
    #[inline(always)]
    fn remember(&self, level: Level, stack: &mut Stack, batch: &Lookups) {
        let frame = &mut stack.frames[level.0 as usize];
        let results = self.store.results(level, frame.size);
        let misses = frame.batch_misses();
        misses.iter().zip(&batch.ids).for_each(|(&miss, &id)| results.set(miss, id));
        stack.results += misses.len() as u64;
        if frame.size == StepSize::Partial {
            stack.partial_results += misses.len() as u64;
        }
        if frame.finish_batch(Task::Start) {
            frame.wave.start = frame.wave.end;
            if frame.wave.end == frame.len {
                stack.pop(level);
            }
        }
    }
}

/// Makes the frame at `level` wait for the results of the `asked` squares of each miss, and puts
/// the frame below on top if it has misses among them.
#[inline(always)]
fn recurse(level: Level, stack: &mut Stack, asked: Range<usize>) {
    let frame = stack.frame(level);
    frame.awaited = asked.start * frame.wave.len()..asked.end * frame.wave.len();
    let below = stack.frame(level.down());
    if below.len > 0 {
        below.back = Some(level);
        stack.top = Some(level.down());
    }
}

fn nodes_full(level: Level) -> NoRoom {
    NoRoom { level, size: None }
}

impl Frame {
    /// The items of the wave that the next batch takes.
    #[inline(always)]
    fn batch(&self) -> Range<usize> {
        self.cursor..self.wave.len().min(self.cursor + MISSES_PER_BATCH)
    }

    #[inline(always)]
    fn batch_misses(&self) -> &[NodeId] {
        &self.misses[self.wave.start..][self.batch()]
    }

    /// Moves past the batch. After the last of the wave it goes on to `next`, and returns true.
    #[inline(always)]
    fn finish_batch(&mut self, next: Task) -> bool {
        self.cursor = self.batch().end;
        let last = self.cursor == self.wave.len();
        if last {
            self.cursor = 0;
            self.task = next;
        }
        last
    }
}
