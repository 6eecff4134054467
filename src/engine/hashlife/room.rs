//! What the engine does when the store is full.

use super::batch::Posed;
use super::frame::{Frame, read, write};
use super::{HashLife, Root};
use crate::error::Error;
use crate::store::{Keep, Key, NoRoom, Roots, Span};
use crate::tree::NodeId;

impl HashLife {
    /// Runs `step`, which changes nothing if it fails, collecting harder and harder until it fits.
    #[inline(always)]
    pub(super) fn retrying<T>(
        &mut self,
        mut step: impl FnMut(&mut Self) -> Result<T, NoRoom>,
    ) -> Result<T, Error> {
        let mut attempt = 0;
        loop {
            match step(self) {
                Ok(value) => return Ok(value),
                Err(lack) => self.find_room(attempt, lack)?,
            }
            attempt += 1;
        }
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
        for frame in std::mem::take(&mut self.frames) {
            self.store.refund(frame.bytes() + size_of::<Frame>() as u64);
        }
        self.store.truncate(self.root.tier + 1);
    }

    /// Collects, and returns the memory that the survivors need.
    pub fn collect(&mut self, keep: Keep) -> u64 {
        self.work.collections += 1;
        for (tier, frame) in self.frames.iter_mut().enumerate() {
            // The frame below the lowest is next.
            if !(self.active.start.saturating_sub(1)..self.active.end).contains(&tier) {
                self.store.refund(std::mem::take(frame).bytes());
            }
        }
        let Self { root, posed, frames, active, .. } = self;
        let mut roots = Held { root, posed, frames: &frames[active.clone()], lowest: active.start };
        self.store.collect(&mut roots, keep)
    }
}

/// Every id that the engine holds.
struct Held<'a> {
    root: &'a mut Root,
    posed: &'a Posed,
    frames: &'a [Frame],
    lowest: usize,
}

impl Roots for Held<'_> {
    fn update(&mut self, visit: &mut dyn FnMut(usize, NodeId, Option<Span>) -> NodeId) {
        let Root { tier, square, .. } = self.root;
        if !square.is_empty() {
            *square = Key::new(square.quad().map(|id| visit(*tier, id, None)));
        }
        let Posed { tier, span, squares } = self.posed;
        squares.iter().for_each(|square| write(square, visit(*tier, read(square), Some(*span))));
        for (frame, tier) in self.frames.iter().zip(self.lowest..) {
            frame.update(tier, visit);
        }
    }
}
