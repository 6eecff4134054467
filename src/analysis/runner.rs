//! The one universe in which a pattern and all its parts are run, so that they share a memo, a set
//! of limits and a way to be cancelled.

use std::time::{Duration, Instant};

use num_bigint::{BigInt, BigUint};

use super::identity::StopReason;
use super::work::Work;
use crate::error::{Error, Result};
use crate::pattern::{EditOptions, Pattern};
use crate::universe::{Control, Limits, Progress, Universe};

const REPORT_EVERY: Duration = Duration::from_millis(20);

/// The engine, and the lists of cells and trees that one step of a proof holds, each get one part in
/// this many of the memory budget. The rest is for snapshots.
const ENGINE_SHARE: u64 = 2;
const LIST_SHARE: u64 = 3;

/// Of a tiny budget, each of them may take this much all the same.
const LEAST_SHARE: u64 = 1 << 20;

/// A universe that counts its work, and fails once a limit is reached.
pub struct Runner<'a> {
    pub universe: Universe,
    pub work: Work,
    pub reporter: Reporter<'a>,
    /// A pattern with more distinct leaves than this counts as exploding.
    pub max_leaves: u64,
    /// Whether objects get codes.
    pub names: bool,
    /// Whether a lack of memory is an error, and not a limit like the others.
    pub fails_without_memory: bool,
    memory: Option<u64>,
}

/// Tells the caller of progress, and knows whether to go on.
pub struct Reporter<'a> {
    /// How far the pattern itself has been run, whatever part of it is running now.
    pub generation: u64,
    /// The limit behind [`Error::Cancelled`], unless that came from the caller.
    pub stopped: Option<StopReason>,
    pub deadline: Option<Instant>,
    reported: Instant,
    memory: u64,
    report: &'a mut dyn FnMut(&Progress) -> Control,
}

impl Reporter<'_> {
    fn poll(&mut self) -> Result<()> {
        let now = Instant::now();
        if self.deadline.is_some_and(|deadline| now >= deadline) {
            self.stopped.get_or_insert(StopReason::Time);
        }
        if self.stopped.is_none() && now - self.reported >= REPORT_EVERY {
            self.reported = now;
            let progress = Progress {
                generation: self.generation.into(),
                memory: self.memory,
                ..Progress::default()
            };
            match (self.report)(&progress) {
                Control::Continue => {}
                Control::Pause => self.stopped = Some(StopReason::Time),
                Control::Stop => return Err(Error::Cancelled),
            }
        }
        if self.stopped.is_some() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

fn room_within(memory: Option<u64>) -> u64 {
    memory.map_or(u64::MAX, |all| (all / LIST_SHARE).max(LEAST_SHARE))
}

impl<'a> Runner<'a> {
    /// A runner with no limit on work or time.
    pub fn new(
        pattern: &Pattern,
        limits: Limits,
        report: &'a mut dyn FnMut(&Progress) -> Control,
    ) -> Self {
        let engine = Limits {
            memory: limits.memory.map(|all| (all / ENGINE_SHARE).max(LEAST_SHARE.min(all))),
            ..limits
        };
        Self {
            universe: Universe::with_limits(pattern.clone(), engine),
            work: Work::new(pattern, room_within(limits.memory) / 2),
            reporter: Reporter {
                generation: 0,
                stopped: None,
                deadline: None,
                reported: Instant::now(),
                memory: 0,
                report,
            },
            max_leaves: u64::MAX,
            fails_without_memory: false,
            names: false,
            memory: limits.memory,
        }
    }

    /// Counts `units` of work, and fails if the work should end. Any long loop calls this.
    pub fn spend(&mut self, units: usize) -> Result<()> {
        self.work.add(units as u64);
        if self.work.is_over_limit() {
            self.reporter.stopped.get_or_insert(StopReason::Work);
        }
        self.reporter.poll()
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
        room_within(self.memory)
    }

    /// Operations on trees that keep within that room.
    pub fn edits(&self) -> EditOptions {
        EditOptions::default().limits(Limits::default().memory(self.room()))
    }

    /// Fails unless `bytes` fit in that room.
    pub fn check_room(&self, bytes: u64) -> Result<()> {
        match self.memory {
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
            Error::Cancelled => self.reporter.stopped.ok_or(error),
            _ => Err(error),
        }
    }

    pub fn load(&mut self, pattern: &Pattern) {
        self.work.switch_to(pattern);
        self.universe.load(pattern.clone());
    }

    pub fn advance(&mut self, count: u64) -> Result<()> {
        self.spend(0)?;
        self.work.add_advance(count);
        self.advance_uncounted(count)?;
        if self.work.is_stale() {
            self.work.measure(&self.universe.pattern()?);
        }
        Ok(())
    }

    fn advance_uncounted(&mut self, count: impl Into<BigInt>) -> Result<()> {
        let reporter = &mut self.reporter;
        self.universe.advance_with(count, |progress| {
            reporter.memory = progress.memory;
            reporter.poll().map_or(Control::Stop, |()| Control::Continue)
        })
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
        self.advance_uncounted(count.clone())?;
        self.snapshot()
    }
}
