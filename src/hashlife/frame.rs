//! The recursion's stack: one frame for each level, holding that level's current wave.

use std::ops::Range;

use crate::hashlife::store::{DEEP, Span, Store};
use crate::tree::NodeId;

/// The tier of a stack that has nothing to do.
pub const IDLE: usize = usize::MAX;

/// What a frame does when it is next on top of the stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    /// Take the next wave of misses.
    #[default]
    Start,
    /// Ask about the nine squares of each miss.
    First,
    /// Ask about the four squares that the results of the nine make.
    Second,
    /// Join the results of the four.
    Join,
}

/// The work in hand on the squares of one tier. A square is a node of the tier above.
#[derive(Default)]
pub struct Frame {
    /// The first `len` are squares that this thread has claimed. Those before `wave` are finished.
    pub misses: Vec<NodeId>,
    pub len: usize,
    pub span: Span,
    /// The misses being worked on.
    pub wave: Range<usize>,
    pub stage: Stage,
    /// The misses of the wave that the stage is done with.
    pub cursor: usize,
    /// The spans of the two stages. If the second has no generations, its squares are replaced by
    /// their centres.
    pub spans: (Span, Option<Span>),
    /// Nine smaller squares for each miss of the wave, then four for each.
    pub asked: Vec<NodeId>,
    /// The squares of the last stage whose results this thread has not yet seen to be finished.
    pub awaited: Range<usize>,
    /// The tier to go back to.
    pub back: usize,
    /// The thread that first claimed the misses, if another did.
    pub lender: Option<usize>,
}

impl Frame {
    /// The misses that are not finished.
    #[inline]
    pub fn unfinished(&self) -> &[NodeId] {
        &self.misses[self.wave.start..self.len]
    }

    /// The span that was asked for in the last stage.
    #[inline]
    pub fn awaited_span(&self) -> Span {
        if self.stage == Stage::Join { self.spans.1.unwrap_or_default() } else { self.spans.0 }
    }

    fn bytes(&self) -> u64 {
        ((self.misses.capacity() + self.asked.capacity()) * size_of::<NodeId>()) as u64
    }

    /// Replaces each id in use by what `visit` returns, as for [`Roots`](crate::hashlife::store::Roots).
    fn update(
        &mut self,
        tier: usize,
        visit: &mut dyn FnMut(usize, NodeId, Option<Span>) -> NodeId,
    ) {
        let mut update = |ids: &mut [NodeId], tier, span| {
            ids.iter_mut().for_each(|id| *id = visit(tier, *id, span));
        };
        update(&mut self.misses[self.wave.start..self.len], tier + 1, None);
        let (len, (first, second)) = (self.wave.len(), self.spans);
        let (nines, fours) = match self.stage {
            _ if tier == 0 => return,
            Stage::Start => return,
            Stage::First => (self.cursor, 0),
            Stage::Second => (len, self.cursor),
            Stage::Join => (0, len),
        };
        update(&mut self.asked[..9 * nines], tier, Some(first));
        update(
            &mut self.asked[9 * len..][..4 * fours],
            tier - usize::from(second.is_none()),
            second,
        );
    }
}

/// One thread's frames.
#[repr(align(128))]
pub struct Stack {
    /// One for each tier.
    pub frames: Vec<Frame>,
    /// The tier of the frame on top, or [`IDLE`]. The others follow through [`Frame::back`].
    pub tier: usize,
    /// The memory of the frames' lists.
    pub list_bytes: u64,
    /// The results that are not yet counted in the engine's work, and the leaves among them.
    pub results: u64,
    pub leaves: u64,
}

impl Default for Stack {
    fn default() -> Self {
        Self { frames: Vec::new(), tier: IDLE, list_bytes: 0, results: 0, leaves: 0 }
    }
}

impl Stack {
    /// The memory that it fills.
    pub fn bytes(&self) -> u64 {
        self.list_bytes + (self.frames.len() * size_of::<Frame>()) as u64
    }

    /// Puts on top a frame for `misses` of `tier`, which are claimed.
    pub fn push(&mut self, tier: usize, span: Span, misses: &[NodeId], lender: Option<usize>) {
        if self.frames.len() <= tier {
            self.frames.resize_with(tier + 1, Frame::default);
        }
        let frame = &mut self.frames[tier];
        make_room(&mut frame.misses, misses.len(), &mut self.list_bytes);
        frame.misses[..misses.len()].copy_from_slice(misses);
        (frame.len, frame.span, frame.lender) = (misses.len(), span, lender);
        frame.back = std::mem::replace(&mut self.tier, tier);
    }

    /// Takes off the frame on top.
    #[inline(always)]
    pub fn pop(&mut self) {
        let frame = &mut self.frames[self.tier];
        (frame.len, frame.wave, frame.lender) = (0, 0..0, None);
        if std::mem::replace(&mut self.tier, frame.back) > DEEP {
            // Thousands of idle frames would hold more memory than the results do.
            self.list_bytes -= std::mem::take(frame).bytes();
        }
    }

    /// Gives back the memory of the frames that are not in use.
    pub fn trim(&mut self) {
        for frame in self.frames.iter_mut().filter(|frame| frame.len == 0) {
            self.list_bytes -= std::mem::take(frame).bytes();
        }
    }

    /// Drops all its work, and withdraws its claims.
    pub fn abandon(&mut self, store: &Store) {
        for (tier, frame) in self.frames.iter_mut().enumerate().filter(|(_, frame)| frame.len > 0) {
            let results = store.results(tier + 1, frame.span);
            frame.unfinished().iter().for_each(|&miss| results.abandon(miss));
            self.list_bytes -= std::mem::take(frame).bytes();
        }
        self.tier = IDLE;
    }

    /// Replaces each id in use by what `visit` returns, as for [`Roots`](crate::hashlife::store::Roots).
    pub fn update(&mut self, visit: &mut dyn FnMut(usize, NodeId, Option<Span>) -> NodeId) {
        self.frames.iter_mut().enumerate().for_each(|(tier, frame)| frame.update(tier, visit));
    }
}

/// Makes `ids` at least `len` long, and adds the memory for that to `bytes`.
#[inline(always)]
pub fn make_room(ids: &mut Vec<NodeId>, len: usize, bytes: &mut u64) {
    #[cold]
    fn lengthen(ids: &mut Vec<NodeId>, len: usize, bytes: &mut u64) {
        let before = ids.capacity();
        ids.resize(len, NodeId::EMPTY);
        *bytes += ((ids.capacity() - before) * size_of::<NodeId>()) as u64;
    }
    if ids.len() < len {
        lengthen(ids, len, bytes);
    }
}
