//! The engine's operations on plain lists, for a caller with a recursion of its own.

use super::HashLife;
use super::leaves::Scratch;
use super::wave::{STRETCH, find_nines};
use crate::hashlife::store::{BATCH, Key, Lack, NoRoom, Results, Span};
use crate::tree::NodeId;

impl HashLife {
    /// The results of `squares` under the current count, unless there is no room or `go_on` says
    /// to stop. If that takes a collection, all the caller's other ids are void.
    pub(super) fn results(
        &mut self,
        tier: usize,
        span: Span,
        squares: &[NodeId],
        go_on: &mut dyn FnMut(u64) -> bool,
    ) -> Option<Vec<NodeId>> {
        self.pose(tier, span, squares).ok()?;
        self.solve(&mut |life| go_on(life.store.bytes())).ok()
    }

    /// The ids of the nodes whose words are `contents`.
    pub(super) fn intern(&mut self, tier: usize, contents: &[u64]) -> Result<Vec<NodeId>, NoRoom> {
        self.store.reserve_tiers(tier + 1)?;
        let (store, batch) = (&mut self.store, &mut self.pool.local().batch);
        let stride = store.tiers()[tier].nodes.stride();
        let mut ids = Vec::with_capacity(contents.len() / stride);
        for contents in contents.chunks(BATCH * stride) {
            store.intern(tier, batch, contents)?;
            ids.extend_from_slice(&batch.ids[..contents.len() / stride]);
        }
        Ok(ids)
    }

    /// The ids of squares of `tier`, as nodes of the tier above.
    pub(super) fn squares(&mut self, tier: usize, squares: &[Key]) -> Result<Vec<NodeId>, NoRoom> {
        self.intern(tier + 1, bytemuck::cast_slice(squares))
    }

    /// The nine smaller squares in each square of `tier`.
    pub(super) fn nines(
        &mut self,
        tier: usize,
        squares: &[NodeId],
    ) -> Result<Vec<[NodeId; 9]>, NoRoom> {
        let mut nines = vec![[NodeId::EMPTY; 9]; squares.len()];
        let batch = &mut self.pool.local().batch;
        for (squares, nines) in squares.chunks(STRETCH).zip(nines.chunks_mut(STRETCH)) {
            while find_nines(
                &self.store.tiers()[tier..],
                (None, Results::default()),
                squares,
                nines,
                batch,
            )
            .is_none()
            {
                self.store.supply(Lack { tier, span: None }, 1)?;
            }
        }
        Ok(nines)
    }

    /// The middle node of each square.
    pub(super) fn centres(&mut self, tier: usize, squares: &[Key]) -> Result<Vec<NodeId>, NoRoom> {
        let (nodes, mut contents) = (&self.store.tiers()[tier].nodes, Vec::new());
        self.leaves.centres(&mut Scratch::default(), tier, (nodes, squares), &mut contents);
        self.intern(tier, &contents)
    }
}
