//! What the engine does when the store is full: grow it, or else collect.

use super::engine::{HashLife, Root};
use super::stack::Stack;
use super::store::{Keep, Key, NoRoom, Roots, StepSize, Visit};
use crate::context::CurrentContext;
use crate::error::{Error, Result};
use crate::tree::{Level, NodeId};

impl HashLife {
    /// Runs `step`, which changes nothing if it fails, collecting harder and harder until it fits.
    /// `attempts` counts the collections since work last went forward.
    pub(super) fn with_room<T>(
        &mut self,
        attempts: &mut u32,
        mut step: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<T> {
        loop {
            self.store.reindex(&mut self.pool, &self.context)?;
            let error = match step(self) {
                Ok(value) => return Ok(value),
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => error,
            };
            let limit = self.store.limit();
            let keep = match *attempts {
                0 => Keep::Best,
                1 => Keep::Within(limit / 3),
                2 => Keep::Within(0),
                _ => return Err(error),
            };
            let survivors = self.collect(keep, &self.context.clone())?;
            *attempts += 1;
            // With less room than this, nearly all the time would go into collecting.
            if survivors / 2 * 3 > limit {
                return Err(self.store.out_of_memory(limit));
            }
        }
    }

    /// After a time slice, pays for the stacks and grows the tables that were `full`.
    pub(super) fn make_room(&mut self, full: &[NoRoom], attempts: &mut u32) -> Result<()> {
        let is_due = |every| self.work.results >= every * (self.work.collections + 1);
        if self.tuning.collect_every.is_some_and(is_due) {
            let keep = if self.work.collections % 3 == 2 { Keep::Within(0) } else { Keep::Best };
            self.collect(keep, &self.context.clone())?;
        }
        self.with_room(attempts, |life| {
            let bytes = life.stacks.iter().map(Stack::bytes).sum::<u64>();
            life.store.charge(bytes.saturating_sub(life.stack_bytes))?;
            life.store.refund(life.stack_bytes.saturating_sub(bytes));
            life.stack_bytes = bytes;
            full.iter().try_for_each(|&full| life.store.grow(full, life.stacks.len()))
        })
    }

    /// Between jumps, gives back what only a longer jump needed.
    pub(super) fn drop_unused_levels(&mut self) {
        self.stacks = vec![Stack::default()];
        self.store.refund(std::mem::take(&mut self.stack_bytes));
        self.store.truncate(self.root.level.down());
    }

    /// Between jumps, keeps only the results that fit in about `bytes`. Nothing cancels this.
    pub fn shrink(&mut self, bytes: u64) {
        let _ = self.collect(Keep::Within(bytes), &CurrentContext::default());
    }

    /// Collects, and returns the memory that the survivors need.
    fn collect(&mut self, keep: Keep, context: &CurrentContext) -> Result<u64> {
        self.work.collections += 1;
        self.work.cost += self.store.bytes();
        let Self { store, pool, root, request, stacks, .. } = self;
        stacks.iter_mut().for_each(Stack::trim);
        store.collect(&mut EngineRoots { root, request, stacks }, keep, pool, context)
    }
}

/// Every id that the engine holds.
struct EngineRoots<'a> {
    root: &'a mut Root,
    request: &'a mut Option<(Level, NodeId)>,
    stacks: &'a mut [Stack],
}

impl Roots for EngineRoots<'_> {
    fn update(&mut self, visit: &mut Visit) {
        let Root { level, square, .. } = self.root;
        if !square.is_empty() {
            *square = Key::new(square.quad().map(|id| visit(level.down(), id, None)));
        }
        if let Some((level, node)) = self.request {
            *node = visit(*level, *node, Some(StepSize::Partial));
        }
        self.stacks.iter_mut().for_each(|stack| stack.update(visit));
    }
}
