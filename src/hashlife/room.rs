//! What the engine does when the store is full.

use super::frame::Stack;
use super::solve::Posed;
use super::{HashLife, Root};
use crate::error::Error;
use crate::hashlife::store::{Keep, Key, Lack, NoRoom, Roots, Span};
use crate::tree::NodeId;

impl HashLife {
    /// Runs `step`, which changes nothing if it fails, collecting harder and harder until it fits.
    /// `attempts` counts the collections since work last went forward.
    pub(super) fn retrying<T>(
        &mut self,
        attempts: &mut u32,
        mut step: impl FnMut(&mut Self) -> Result<T, NoRoom>,
    ) -> Result<T, Error> {
        loop {
            match step(self) {
                Ok(value) => return Ok(value),
                Err(lack) => self.find_room(*attempts, lack)?,
            }
            *attempts += 1;
        }
    }

    /// After a shift, pays for the stacks and supplies what was lacking.
    pub(super) fn supply(&mut self, lack: Option<Lack>, attempts: &mut u32) -> Result<(), Error> {
        #[cfg(test)]
        if self
            .collect_every
            .is_some_and(|every| self.work.results >= every * (self.work.collections + 1))
        {
            self.collect(if self.work.collections % 3 == 2 { Keep::Within(0) } else { Keep::Best });
        }
        self.retrying(attempts, Self::charge_stacks)?;
        let mut lack = lack;
        while let Some(lack) = lack.take().or_else(|| self.team.take_lack()) {
            self.retrying(attempts, |life| life.store.supply(lack, life.stacks.len()))?;
        }
        Ok(())
    }

    fn charge_stacks(&mut self) -> Result<(), NoRoom> {
        let bytes = self.stacks.iter().map(Stack::bytes).sum::<u64>();
        match bytes.checked_sub(self.stack_bytes) {
            Some(more @ 1..) => self.store.charge(more)?,
            _ => self.store.refund(self.stack_bytes - bytes),
        }
        self.stack_bytes = bytes;
        Ok(())
    }

    #[cold]
    fn find_room(&mut self, attempt: u32, lack: NoRoom) -> Result<(), Error> {
        let limit = self.store.limit();
        let bare = match attempt {
            0 => self.collect(Keep::Best),
            1 => self.collect(Keep::Within(limit / 3)),
            2 => self.collect(Keep::Within(0)),
            _ => {
                return Err(match lack {
                    NoRoom::Bytes(needed) => Error::Memory { needed: needed.max(limit + 1), limit },
                    NoRoom::Ids => Error::Limit(format!(
                        "the pattern needs more than the limit of {} nodes in one level",
                        self.store.max_nodes
                    )),
                });
            }
        };
        // With less room than this, nearly all the time would go into collecting.
        let needed = bare / 2 * 3;
        if needed > limit { Err(Error::Memory { needed, limit }) } else { Ok(()) }
    }

    /// Between jumps, gives back what only a longer jump needed.
    pub(super) fn drop_unused_tiers(&mut self) {
        self.stacks = vec![Stack::default()];
        self.store.refund(std::mem::take(&mut self.stack_bytes));
        self.store.truncate(self.root.tier + 1);
    }

    /// Collects, and returns the memory that the survivors need.
    pub fn collect(&mut self, keep: Keep) -> u64 {
        self.work.collections += 1;
        let Self { store, pool, root, posed, stacks, .. } = self;
        stacks.iter_mut().for_each(Stack::trim);
        store.collect(&mut Held { root, posed, stacks }, keep, pool)
    }
}

/// Every id that the engine holds.
struct Held<'a> {
    root: &'a mut Root,
    posed: &'a mut Posed,
    stacks: &'a mut [Stack],
}

impl Roots for Held<'_> {
    fn update(&mut self, visit: &mut dyn FnMut(usize, NodeId, Option<Span>) -> NodeId) {
        let Root { tier, square, .. } = self.root;
        if !square.is_empty() {
            *square = Key::new(square.quad().map(|id| visit(*tier, id, None)));
        }
        let Posed { tier, span, squares } = self.posed;
        squares.iter_mut().for_each(|square| *square = visit(*tier, *square, Some(*span)));
        self.stacks.iter_mut().for_each(|stack| stack.update(visit));
    }
}
