//! The recursion's stack: one frame for each level, holding that level's current wave.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::store::{NoRoom, Pages, Results, Span, Store};
use crate::tree::NodeId;

/// What a frame does when it is next on top of the stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    /// Take the next wave of misses, and ask about the nine squares of each.
    #[default]
    First,
    /// The nine have results of this span: ask about the four squares that those make.
    Second(Span),
    /// The four have results of this span, or if there is none are themselves the four quarters of
    /// the result: join them.
    Join(Option<Span>),
}

/// The work in hand on the squares of one tier. A square is a node of the tier above.
#[derive(Default)]
pub struct Frame {
    /// The squares whose results the frame above needs, and that the memo lacked.
    pub misses: Pages<AtomicU32>,
    /// The number of `misses`. Those before `wave` are finished.
    pub len: usize,
    pub span: Span,
    /// The misses being worked on.
    pub wave: Range<usize>,
    pub stage: Stage,
    /// Nine smaller squares for each miss of the wave, then four for each.
    pub asked: Pages<AtomicU32>,
}

impl Frame {
    /// Starts on `len` new misses.
    #[inline]
    pub fn begin(&mut self, span: Span, len: usize) {
        (self.len, self.span, self.wave, self.stage) = (len, span, 0..0, Stage::First);
    }

    /// The misses that are not finished.
    #[inline]
    pub fn unfinished(&self) -> &[AtomicU32] {
        &self.misses[self.wave.start..self.len]
    }

    /// Gives up the misses that are not finished.
    #[cold]
    pub fn abandon(&self, results: Results) {
        self.unfinished().iter().for_each(|miss| results.abandon(read(miss)));
    }

    /// The memory that is charged for it.
    pub fn bytes(&self) -> u64 {
        self.asked.bytes() + self.misses.bytes()
    }

    /// Replaces each id in use by what `visit` returns, as for [`Roots`](crate::store::Roots).
    pub fn update(
        &self,
        tier: usize,
        visit: &mut dyn FnMut(usize, NodeId, Option<Span>) -> NodeId,
    ) {
        let mut update = |ids: &[AtomicU32], tier, span| {
            ids.iter().for_each(|id| write(id, visit(tier, read(id), span)));
        };
        update(self.unfinished(), tier + 1, None);
        let len = self.wave.len();
        match self.stage {
            Stage::First => {}
            Stage::Second(span) => update(&self.asked[..9 * len], tier, Some(span)),
            Stage::Join(span) => {
                update(&self.asked[9 * len..13 * len], tier - usize::from(span.is_none()), span);
            }
        }
    }
}

#[inline(always)]
pub fn read(place: &AtomicU32) -> NodeId {
    NodeId(place.load(Relaxed))
}

#[inline(always)]
pub fn write(place: &AtomicU32, id: NodeId) {
    place.store(id.0, Relaxed);
}

/// Makes `ids` at least `len` long. Their values are lost.
#[inline(always)]
pub fn make_room(ids: &mut Pages<AtomicU32>, len: usize, store: &mut Store) -> Result<(), NoRoom> {
    #[cold]
    fn replace(ids: &mut Pages<AtomicU32>, len: usize, store: &mut Store) -> Result<(), NoRoom> {
        store.refund(std::mem::take(ids).bytes());
        let larger = Pages::zeroed(len + len / 2).ok_or(NoRoom::Bytes(store.bytes()))?;
        store.charge(larger.bytes())?;
        *ids = larger;
        Ok(())
    }
    if ids.len() < len { replace(ids, len, store) } else { Ok(()) }
}
