//! The one universe in which a pattern and all its parts are run, so that they share a memo and a
//! context.

use num_bigint::BigUint;

use super::identity::StopReason;
use super::work::Work;
use crate::context::{Context, Control};
use crate::error::{Error, Result};
use crate::host::allocator::call_limit;
use crate::host::memory::within_call_limit;
use crate::pattern::{EditOptions, Pattern};
use crate::universe::Universe;

/// The engine, and the lists of cells and trees that one step of a proof holds, each get one part in
/// this many of the memory budget. The rest is for snapshots.
const ENGINE_SHARE: u64 = 2;
const LIST_SHARE: u64 = 3;

/// Of a tiny budget, each of them may take this much all the same.
const LEAST_SHARE: u64 = 1 << 20;

/// A look at the moments visits only the nodes that have changed, taken to be one in this many.
const CHANGING: u64 = 8;

/// What is noted about each generation that is looked at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Look {
    /// The population and the bounds, which tiles know without any work.
    Size,
    /// The moments, which the memo finds at the cost of what has changed, and which seldom match by
    /// chance. They suit a large pattern of two states on the plane, most of which is still.
    Moments,
}

/// A universe that counts its work, and fails once a limit is reached.
pub struct Runner {
    pub universe: Universe,
    pub work: Work,
    pub context: Context,
    /// A pattern with more distinct leaves than this counts as exploding.
    pub max_leaves: u64,
    /// Whether objects get codes.
    pub names: bool,
    /// Whether a lack of memory is an error, and not a limit like the others.
    pub fails_without_memory: bool,
    is_out_of_work: bool,
}

fn room_within(memory: Option<u64>) -> u64 {
    memory.map_or(u64::MAX, |all| (all / LIST_SHARE).max(LEAST_SHARE))
}

impl Runner {
    /// A runner with no limit on work.
    pub fn new(pattern: &Pattern, context: &Context) -> Self {
        let memory = context.limits.memory.map(within_call_limit).or(call_limit());
        let mut context = context.clone();
        context.limits.memory = memory;
        let mut engine = context.for_part();
        engine.limits.memory = memory.map(|all| (all / ENGINE_SHARE).max(LEAST_SHARE.min(all)));
        Self {
            universe: Universe::with_context(pattern.clone(), engine),
            work: Work::new(pattern, context.clone().with_memory(room_within(memory) / 2)),
            context,
            max_leaves: u64::MAX,
            fails_without_memory: false,
            names: false,
            is_out_of_work: false,
        }
    }

    /// Counts `units` of work, and fails if the work should end. Any long loop calls this.
    pub fn spend(&mut self, units: usize) -> Result<()> {
        self.work.add(units as u64);
        self.context.poll()?;
        self.is_out_of_work |= self.work.is_over_limit();
        if self.is_out_of_work { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// The limit behind [`Error::Cancelled`], unless that came from the caller.
    pub fn stop_reason(&self) -> Option<StopReason> {
        match self.context.control() {
            Control::Stop => None,
            _ if self.is_out_of_work => Some(StopReason::Work),
            Control::Pause => Some(StopReason::Time),
            Control::Continue => None,
        }
    }

    /// Counts the work of `count` passes over trees the size of the running pattern.
    pub fn spend_on_trees(&mut self, count: usize) -> Result<()> {
        self.spend(count * self.work.size.nodes as usize)
    }

    pub fn is_exploding(&self) -> bool {
        self.work.size.leaves > self.max_leaves
    }

    /// The bytes that lists and trees may fill.
    pub fn room(&self) -> u64 {
        room_within(self.context.limits.memory)
    }

    /// Operations on trees that keep within that room.
    pub fn edits(&self) -> EditOptions {
        EditOptions::default().context(self.context.clone().with_memory(self.room()))
    }

    /// Fails unless `bytes` fit in that room.
    pub fn check_room(&self, bytes: u64) -> Result<()> {
        match self.context.limits.memory {
            Some(limit) if bytes > self.room() => {
                Err(Error::Memory { needed: bytes.saturating_mul(LIST_SHARE), limit })
            }
            _ => Ok(()),
        }
    }

    /// The limit that caused `error`, or else the error itself.
    pub fn limit_behind(&self, error: Error) -> Result<StopReason> {
        match error {
            Error::Memory { .. } if !self.fails_without_memory => Ok(StopReason::Memory),
            Error::Cancelled => self.stop_reason().ok_or(error),
            _ => Err(error),
        }
    }

    pub fn load(&mut self, pattern: &Pattern) {
        self.work.switch_to(pattern);
        self.universe.load(pattern.clone());
    }

    pub fn advance(&mut self, count: u64) -> Result<()> {
        self.advance_to_look(count, Look::Size)
    }

    /// The same, counting the work of a `look` at the result.
    pub fn advance_to_look(&mut self, count: u64, look: Look) -> Result<()> {
        self.spend(0)?;
        let nodes = self.work.size.nodes;
        self.work.add_advance(count, if look == Look::Size { nodes } else { nodes / CHANGING });
        self.universe.advance(count)?;
        if self.work.is_stale(look == Look::Moments) {
            self.work.measure(&self.universe.pattern()?);
        }
        Ok(())
    }

    pub fn snapshot(&mut self) -> Result<Pattern> {
        self.universe.pattern()
    }

    /// `pattern` after `count` generations. The universe is left in no particular state.
    pub fn after(&mut self, pattern: &Pattern, count: u64) -> Result<Pattern> {
        if count == 0 {
            return Ok(pattern.clone());
        }
        self.load(pattern);
        self.advance(count)?;
        self.snapshot()
    }

    /// [`Runner::after`] for a count that the caller named, to which no limit on work applies.
    pub fn after_uncounted(&mut self, pattern: &Pattern, count: &BigUint) -> Result<Pattern> {
        self.load(pattern);
        self.universe.advance(count.clone())?;
        self.snapshot()
    }
}
