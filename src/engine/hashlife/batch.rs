//! The engine's operations on plain lists: how a jump starts, and what a caller with a recursion of
//! its own needs.

use std::sync::atomic::AtomicU32;

use super::HashLife;
use super::frame::{Frame, make_room, read};
use super::leaves::Scratch;
use crate::store::{BATCH, Key, NoRoom, Span};
use crate::tree::NodeId;

/// The squares that the frames are working for.
#[derive(Default)]
pub struct Posed {
    /// The tier of the squares as nodes.
    pub tier: usize,
    pub span: Span,
    pub squares: Vec<AtomicU32>,
}

impl HashLife {
    /// Starts work on `squares` of `tier`.
    pub(super) fn pose(&mut self, tier: usize, span: Span, squares: &[Key]) -> Result<(), NoRoom> {
        let ids = self.intern(tier + 1, bytemuck::cast_slice(squares))?;
        let Self { store, frames, .. } = self;
        if frames.len() <= tier {
            store.charge(((tier + 1 - frames.len()) * size_of::<Frame>()) as u64)?;
            frames.resize_with(tier + 1, Frame::default);
        }
        let frame = &mut frames[tier];
        make_room(&mut frame.misses, ids.len() + 1, store)?;
        store.reserve_results(tier + 1, span)?;
        let squares: Vec<_> = ids.iter().map(|id| AtomicU32::new(id.0)).collect();
        frame.begin(span, store.results(tier + 1, span).claim::<false>(&squares, &frame.misses));
        self.active = tier + usize::from(frame.len == 0)..tier + 1;
        self.posed = Posed { tier: tier + 1, span, squares };
        Ok(())
    }

    /// The results of the squares that were posed, once the frames are finished.
    pub(super) fn answers(&mut self) -> Vec<NodeId> {
        let Posed { tier, span, squares } = std::mem::take(&mut self.posed);
        squares.iter().map(|square| self.store.results(tier, span).get(read(square))).collect()
    }

    /// The results of `squares` under the current count, unless there is no room or `go_on` says
    /// to stop. If that takes a collection, all the caller's other ids are void.
    pub(super) fn results(
        &mut self,
        tier: usize,
        span: Span,
        squares: &[Key],
        go_on: &mut dyn FnMut(u64) -> bool,
    ) -> Option<Vec<NodeId>> {
        self.pose(tier, span, squares).ok()?;
        self.solve(&mut |life| go_on(life.store.bytes())).ok()?;
        Some(self.answers())
    }

    /// The ids of the nodes whose words are `contents`.
    pub(super) fn intern(&mut self, tier: usize, contents: &[u64]) -> Result<Vec<NodeId>, NoRoom> {
        self.store.reserve_tiers(tier + 1)?;
        let (store, batch) = (&mut self.store, &mut self.crew.local().batch);
        let stride = store.tiers()[tier].nodes.stride();
        let mut ids = Vec::with_capacity(contents.len() / stride);
        for contents in contents.chunks(BATCH * stride) {
            store.intern(tier, batch, contents)?;
            ids.extend_from_slice(&batch.ids[..contents.len() / stride]);
        }
        Ok(ids)
    }

    /// The middle node of each square.
    pub(super) fn centres(&mut self, tier: usize, squares: &[Key]) -> Result<Vec<NodeId>, NoRoom> {
        let (nodes, mut contents) = (&self.store.tiers()[tier].nodes, Vec::new());
        self.leaves.centres(&mut Scratch::default(), tier, (nodes, squares), &mut contents);
        self.intern(tier, &contents)
    }
}
