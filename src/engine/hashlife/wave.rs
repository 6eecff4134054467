//! The three loops of the RESULT function, each over a whole wave of squares.
//!
//! A square's result needs nine results from the level below, then four more, then a join. Doing
//! each of those for a wave at a time lets the memory reads overlap, fills the kernel's lanes, and
//! gives threads a loop to share. Each loop first reserves all the room that it can need, and
//! changes nothing if there is none, so that it can be run again after a collection.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::frame::{Frame, Miss, Misses, Stage, answer, make_room};
use super::{HashLife, leaves};
use crate::crew::Stretch;
use crate::store::{Answer, Arena, BATCH, Entry, Epoch, Key, Memo, NoRoom, Probe, Span, Store};
use crate::tree::NodeId;

/// The most misses that a thread takes at a time.
const STRETCH: usize = 32;
/// The fewest misses that are worth another thread.
const SHARE: usize = 24;
/// A wave of at most this many misses waits for memory, and has bandwidth to spare for guesses.
const NARROW: usize = 4;

/// A square to look up.
#[derive(Clone, Copy, Default)]
struct Question {
    key: Key,
    number: u32,
    home: u32,
}

/// Working memory for one thread.
pub struct Worker {
    questions: Box<[Question; 9 * STRETCH + 1]>,
    misses: Box<[Miss; 9 * STRETCH]>,
    keys: Box<[Key; BATCH]>,
    pub ids: Box<[NodeId; BATCH]>,
    pub contents: Vec<u64>,
    pub leaves: leaves::Scratch,
    pub blocks: Vec<[u64; 64]>,
}

impl Default for Worker {
    fn default() -> Self {
        Self {
            questions: Box::new([Question::default(); _]),
            misses: Box::new([Miss::default(); _]),
            keys: Box::new([Key::default(); _]),
            ids: Box::new([NodeId::EMPTY; _]),
            contents: Vec::new(),
            leaves: leaves::Scratch::default(),
            blocks: Vec::new(),
        }
    }
}

/// Calls a function that is generic over whether threads share the tables.
macro_rules! dispatch {
    ($stretch:expr, $($callee:ident).+($($argument:expr),*)) => {
        if $stretch.shared { $($callee).+::<true>($($argument),*) } else { $($callee).+::<false>($($argument),*) }
    };
}
pub(super) use dispatch;

/// Where one stage's questions go.
struct Asking<'a> {
    memo: &'a Memo,
    /// The nodes that the questions are made of.
    nodes: &'a Arena,
    epoch: Epoch,
    answers: &'a [AtomicU32],
    misses: &'a Misses,
    /// Whether to prefetch what may not be needed.
    narrow: bool,
}

impl<'a> Asking<'a> {
    #[inline(always)]
    fn new(
        store: &'a Store,
        tier: usize,
        span: Span,
        answers: &'a [AtomicU32],
        misses: &'a Misses,
    ) -> Self {
        let tier = &store.tiers()[tier];
        Self {
            memo: tier.memo(span),
            nodes: &tier.nodes,
            epoch: store.epoch(),
            answers,
            misses,
            narrow: false,
        }
    }

    /// Queues a question, unless its square is empty.
    #[inline(always)]
    fn pose(&self, questions: &mut [Question], count: &mut usize, key: Key, number: usize) {
        self.answers[number].store(NodeId::EMPTY.0, Relaxed);
        let home = self.memo.home(key);
        self.memo.prefetch(home);
        if self.narrow {
            self.memo.prefetch(home + 1);
        }
        questions[*count] = Question { key, number: number as u32, home };
        *count += usize::from(!key.is_empty());
    }

    /// Looks up the first `count` queued questions, and passes the new ones down as misses.
    #[inline(always)]
    fn look_up<const SHARED: bool>(&self, worker: &mut Worker, count: usize, share: usize) {
        let Self { memo, nodes, epoch, answers, .. } = *self;
        let (questions, misses) = (&mut *worker.questions, &mut *worker.misses);
        let (mut count, mut missed) = (count, 0);
        // A question that overflows its bucket waits for the next round, instead of for memory.
        while count > 0 {
            let mut overflowed = 0;
            for index in 0..count {
                let Question { key, number, home } = questions[index];
                let entry = Entry { key, answer: Answer::pending(number), last_used: epoch };
                let answer = match memo.probe::<SHARED>(home, entry) {
                    Probe::Found(answer) => answer,
                    Probe::Added(slot) => {
                        key.quad().into_iter().for_each(|id| nodes.prefetch(id));
                        misses[missed] = Miss { key, question: number, slot };
                        missed += 1;
                        entry.answer
                    }
                    Probe::Full => {
                        questions[overflowed] = Question { key, number, home: memo.after(home) };
                        memo.prefetch(memo.after(home));
                        overflowed += 1;
                        continue;
                    }
                };
                answers[number as usize].store(answer.0, Relaxed);
            }
            count = overflowed;
        }
        if missed > 0 {
            self.memo.count::<SHARED>(missed);
            self.misses.append::<SHARED>(share, &worker.misses[..missed]);
        }
    }
}

/// The four squares that the nine answers of a wave's `item` make.
#[inline(always)]
fn four(answers: &[AtomicU32], item: usize) -> [Key; 4] {
    let mut nine = [NodeId::EMPTY; 9];
    for (index, id) in nine.iter_mut().enumerate() {
        *id = answer(answers, 9 * item + index);
    }
    Key::four(nine)
}

impl Frame {
    /// The places in the list of misses of these items of the wave.
    #[inline(always)]
    fn places(&self, items: &Range<usize>) -> Range<usize> {
        self.wave.start + items.start..self.wave.start + items.end
    }
}

impl HashLife {
    /// Starts work on `squares` of `tier`. Their answers go to the frame above.
    pub(super) fn pose(&mut self, tier: usize, span: Span, squares: &[Key]) -> Result<(), NoRoom> {
        let Self { store, crew, frames, .. } = self;
        if frames.len() < tier + 2 {
            store.charge(((tier + 2 - frames.len()) * size_of::<Frame>()) as u64)?;
            frames.resize_with(tier + 2, Frame::default);
        }
        let [frame, above] = &mut frames[tier..=tier + 1] else { unreachable!() };
        make_room(&mut above.answers, squares.len(), store)?;
        store.reserve_memo(tier, span, squares.len(), crew)?;
        let split = crew.split(squares.len(), 9 * STRETCH, 9 * SHARE);
        frame.misses.reset(store, split, 1)?;
        frame.begin(span);
        let asking = Asking::new(store, tier, span, &above.answers, &frame.misses);
        crew.run(split, |worker, stretch| {
            let mut count = 0;
            for number in stretch.items.clone() {
                asking.pose(&mut worker.questions[..], &mut count, squares[number], number);
            }
            dispatch!(stretch, asking.look_up(worker, count, stretch.share));
        });
        self.active = tier + usize::from(frame.misses.len() == 0)..tier + 1;
        Ok(())
    }

    /// Asks the tier below about the nine (`FAN` = 9) or the four squares of each miss in the wave.
    /// What it does not know becomes the misses of its frame.
    pub(super) fn ask<const FAN: usize>(&mut self, tier: usize, span: Span) -> Result<(), NoRoom> {
        let Self { store, crew, frames, .. } = self;
        let [below, frame] = &mut frames[tier - 1..=tier] else { unreachable!() };
        let len = frame.wave.len();
        if FAN == 9 {
            make_room(&mut frame.answers, 13 * len, store)?;
        }
        store.reserve_memo(tier - 1, span, FAN * len, crew)?;
        let split = crew.split(len, STRETCH, SHARE);
        below.misses.reset(store, split, FAN)?;
        below.begin(span);
        frame.stage = if FAN == 9 { Stage::Second } else { Stage::Join };

        let frame = &*frame;
        let nodes = &store.tiers()[tier].nodes;
        let asking = Asking::new(store, tier - 1, span, &frame.answers, &below.misses);
        let asking = Asking { narrow: len <= NARROW, ..asking };
        crew.run(split, |worker, stretch| {
            let (questions, mut count) = (&mut worker.questions[..], 0);
            if FAN == 9 {
                let mut number = 9 * stretch.items.start;
                frame.misses.for_each(frame.places(&stretch.items), |miss| {
                    for key in Key::nine(nodes.grandchildren(miss.key)) {
                        asking.pose(questions, &mut count, key, number);
                        number += 1;
                    }
                    if asking.narrow {
                        let ids = nodes.grandchildren(miss.key).into_iter().flat_map(Key::quad);
                        ids.for_each(|id| asking.nodes.prefetch(id));
                    }
                });
            } else {
                for item in stretch.items.clone() {
                    for (key, number) in
                        four(asking.answers, item).into_iter().zip(9 * len + 4 * item..)
                    {
                        asking.pose(questions, &mut count, key, number);
                    }
                }
            }
            dispatch!(stretch, asking.look_up(worker, count, stretch.share));
        });
        Ok(())
    }

    /// The second stage when no generations are left for it: the four squares' plain centres.
    pub(super) fn take_centres(&mut self, tier: usize) -> Result<(), NoRoom> {
        let Self { store, crew, frames, leaves, .. } = self;
        let len = frames[tier].wave.len();
        store.reserve_nodes(tier - 1, 4 * len, crew)?;
        frames[tier].stage = Stage::Join;
        let (answers, nodes) = (&*frames[tier].answers, &store.tiers()[tier - 1].nodes);
        crew.each(len, BATCH / 4, SHARE, |worker, stretch| {
            let count = 4 * stretch.items.len();
            let keys = &mut worker.keys[..count];
            for (item, keys) in stretch.items.clone().zip(keys.as_chunks_mut().0) {
                *keys = four(answers, item);
                (9 * item..9 * item + 9).for_each(|at| nodes.prefetch(answer(answers, at)));
            }
            leaves.centres(&mut worker.leaves, tier - 1, (nodes, keys), &mut worker.contents);
            dispatch!(stretch, nodes.intern(&worker.contents, &mut worker.ids[..count]));
            let targets = &answers[9 * len + 4 * stretch.items.start..][..count];
            targets
                .iter()
                .zip(&worker.ids[..])
                .for_each(|(target, id)| target.store(id.0, Relaxed));
        });
        Ok(())
    }

    /// Makes the wave's results, from its four answers or at the leaves from the kernel, and gives
    /// them to the memo and to the frame above.
    pub(super) fn finish(&mut self, tier: usize) -> Result<(), NoRoom> {
        let timing = (self.leaf_generations(self.frames[tier].span), self.count.odd_start);
        let Self { store, crew, frames, leaves, .. } = self;
        let [frame, above] = &frames[tier..=tier + 1] else { unreachable!() };
        let len = frame.wave.len();
        store.reserve_nodes(tier, len, crew)?;
        if !frame.pending {
            store.reserve_memo(tier, frame.span, len, crew)?;
        }
        let (nodes, memo) = (&store.tiers()[tier].nodes, store.tiers()[tier].memo(frame.span));
        let (answers, epoch) = (&*frame.answers, store.epoch());
        crew.each(len, STRETCH, SHARE, |worker, stretch| {
            let mut count = 0;
            frame.misses.for_each(frame.places(&stretch.items), |miss| {
                memo.prefetch_slot(miss.slot);
                (worker.misses[count], worker.keys[count]) = (miss, miss.key);
                count += 1;
            });
            let keys = &mut worker.keys[..count];
            let contents = if tier == 0 {
                leaves.step(&mut worker.leaves, (nodes, keys), timing, &mut worker.contents);
                &worker.contents[..]
            } else {
                for (key, item) in keys.iter_mut().zip(stretch.items.clone()) {
                    let quarter = |at| answer(answers, 9 * len + 4 * item + at);
                    *key = Key::new([quarter(0), quarter(1), quarter(2), quarter(3)]);
                }
                bytemuck::cast_slice(keys)
            };
            dispatch!(stretch, nodes.intern(contents, &mut worker.ids[..count]));
            let results = worker.misses[..count].iter().zip(&worker.ids[..]);
            for (miss, &id) in results.clone() {
                above.answers[miss.question as usize].store(id.0, Relaxed);
                if frame.pending {
                    memo.fill(miss.slot, id);
                }
            }
            if !frame.pending {
                remember(memo, epoch, results, &stretch);
            }
        });
        store.age(len);
        Ok(())
    }
}

/// Adds results that have no pending entry.
#[cold]
fn remember<'a>(
    memo: &Memo,
    last_used: Epoch,
    results: impl Iterator<Item = (&'a Miss, &'a NodeId)>,
    stretch: &Stretch,
) {
    let entries =
        results.map(|(miss, id)| Entry { key: miss.key, answer: Answer(id.0), last_used });
    dispatch!(stretch, memo.extend(&Vec::from_iter(entries)));
}
