//! The recursion's stack: one frame for each level, holding that level's current wave.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use crate::crew::Split;
use crate::store::{Answer, Key, NoRoom, Pages, Slot, Span, Store, Tally, Zeroed};
use crate::tree::NodeId;

/// A question that the memo could not answer.
#[derive(Clone, Copy, Debug, Default)]
pub struct Miss {
    pub key: Key,
    /// Where its result goes among the answers of the frame above.
    pub question: u32,
    /// Its pending entry in the memo.
    pub slot: Slot,
}

/// The words in a stored [`Miss`].
const WORDS: usize = 3;

/// A list of misses that threads append to. Each share of the asking loop has a region of its own,
/// so the list stays in spatial order and the next loop gives each thread the same part of space.
#[derive(Default)]
pub struct Misses {
    words: Pages<AtomicU64>,
    /// Where each region starts, and how many misses it holds.
    regions: Vec<(usize, Tally)>,
}

impl Misses {
    /// Empties the list, and makes room for `fan` misses from each of the `len` items of a loop.
    #[inline]
    pub fn reset(&mut self, store: &mut Store, split: Split, fan: usize) -> Result<(), NoRoom> {
        self.regions.clear();
        make_room(&mut self.words, split.len() * fan * WORDS, store)?;
        for share in 0..split.shares() {
            self.regions.push((split.start(share) * fan, Tally::default()));
        }
        Ok(())
    }

    #[inline(always)]
    pub fn append<const SHARED: bool>(&self, share: usize, misses: &[Miss]) {
        let (start, len) = &self.regions[share];
        let first = start + len.add::<SHARED>(misses.len());
        let records = &self.words.as_chunks().0[first..][..misses.len()];
        records.iter().zip(misses).for_each(|(record, miss)| store(record, miss));
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.regions.iter().map(|(_, len)| len.get()).sum()
    }

    /// Calls `visit` on the misses at these places in the list.
    #[inline(always)]
    pub fn for_each(&self, places: Range<usize>, mut visit: impl FnMut(Miss)) {
        self.records(places, |record| visit(load(record)));
    }

    #[inline(always)]
    fn records(&self, places: Range<usize>, mut visit: impl FnMut(&[AtomicU64; WORDS])) {
        let (mut skip, mut left) = (places.start, places.len());
        for (start, len) in &self.regions {
            let len = len.get();
            if skip < len {
                let taken = left.min(len - skip);
                for record in &self.words.as_chunks().0[start + skip..][..taken] {
                    visit(record);
                }
                left -= taken;
                if left == 0 {
                    return;
                }
            }
            skip = skip.saturating_sub(len);
        }
    }
}

#[inline(always)]
fn load(record: &[AtomicU64; WORDS]) -> Miss {
    let [north, south, places] =
        [record[0].load(Relaxed), record[1].load(Relaxed), record[2].load(Relaxed)];
    Miss { key: Key([north, south]), question: places as u32, slot: Slot((places >> 32) as u32) }
}

#[inline(always)]
fn store(record: &[AtomicU64; WORDS], miss: &Miss) {
    record[0].store(miss.key.0[0], Relaxed);
    record[1].store(miss.key.0[1], Relaxed);
    record[2].store(u64::from(miss.question) | u64::from(miss.slot.0) << 32, Relaxed);
}

/// What a frame does when it is next on top of the stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    /// Take the next wave of misses, and ask about the nine squares of each.
    #[default]
    First,
    /// The nine answers are in: ask about the four squares that they make.
    Second,
    /// The four answers are in: join them into the result.
    Join,
}

/// The work in hand at one level.
#[derive(Default)]
pub struct Frame {
    /// All that the frame above needs. Those before `wave` are finished.
    pub misses: Misses,
    pub span: Span,
    /// Whether the misses still have their pending entries, which a collection drops.
    pub pending: bool,
    /// The misses being worked on.
    pub wave: Range<usize>,
    pub stage: Stage,
    /// Nine answers for each miss of the wave, then four for each.
    pub answers: Pages<AtomicU32>,
}

impl Frame {
    /// Starts on a new list of misses.
    #[inline]
    pub fn begin(&mut self, span: Span) {
        (self.span, self.pending, self.wave, self.stage) = (span, true, 0..0, Stage::First);
    }

    /// The places of the misses that are not finished.
    pub fn unfinished(&self) -> Range<usize> {
        self.wave.start..self.misses.len()
    }

    /// The memory that is charged for it.
    pub fn bytes(&self) -> u64 {
        self.answers.bytes() + self.misses.words.bytes()
    }

    /// Replaces each id in use by what `visit` returns. It is told how far below the frame's own
    /// tier the id is.
    pub fn update(&mut self, mut visit: impl FnMut(usize, NodeId) -> NodeId) {
        self.pending = false;
        self.misses.records(self.unfinished(), |record| {
            let miss = load(record);
            store(record, &Miss { key: Key::new(miss.key.quad().map(|id| visit(0, id))), ..miss });
        });
        let len = self.wave.len();
        let in_use = match self.stage {
            Stage::First => 0..0,
            Stage::Second => 0..9 * len,
            Stage::Join => 9 * len..13 * len,
        };
        for answer in self.answers[in_use].iter_mut().map(AtomicU32::get_mut) {
            if let Ok(id) = Answer(*answer).known() {
                *answer = visit(1, id).0;
            }
        }
    }
}

/// Reads a finished answer. One that waited for an equal question is read from that question.
#[inline(always)]
pub fn answer(answers: &[AtomicU32], question: usize) -> NodeId {
    let first = Answer(answers[question].load(Relaxed)).known().err().unwrap_or(question);
    NodeId(answers[first].load(Relaxed))
}

/// Makes `items` at least `len` long. Their values are lost.
#[inline]
pub fn make_room<T: Zeroed>(
    items: &mut Pages<T>,
    len: usize,
    store: &mut Store,
) -> Result<(), NoRoom> {
    if items.len() < len {
        store.refund(std::mem::take(items).bytes());
        let larger = Pages::zeroed(len + len / 2).ok_or(NoRoom::Bytes(store.bytes()))?;
        store.charge(larger.bytes())?;
        *items = larger;
    }
    Ok(())
}
