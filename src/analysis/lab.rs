//! The one universe in which all experiments on a pattern run, so that they share a memo, a
//! deadline and a way to be cancelled.

use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::pattern::Pattern;
use crate::universe::{Control, Limits, Progress, Universe};

const REPORT_EVERY: Duration = Duration::from_millis(20);

/// A universe under supervision.
pub struct Lab<'a> {
    pub universe: Universe,
    pub minder: Minder<'a>,
    /// A pattern with more distinct leaves than this counts as exploding.
    pub max_leaves: usize,
}

/// Decides whether the work may go on.
pub struct Minder<'a> {
    /// How far the pattern itself has been run, whatever experiment is under way.
    pub horizon: u64,
    /// Whether [`Error::Cancelled`] came from running out of time, and not from the caller.
    pub timed_out: bool,
    deadline: Option<Instant>,
    reported: Instant,
    memory: u64,
    report: &'a mut dyn FnMut(&Progress) -> Control,
}

impl Minder<'_> {
    /// Fails once the work should end. Any long loop calls this.
    pub fn poll(&mut self) -> Result<()> {
        let now = Instant::now();
        self.timed_out |= self.deadline.is_some_and(|deadline| now >= deadline);
        if !self.timed_out && now - self.reported >= REPORT_EVERY {
            self.reported = now;
            let progress = Progress { generation: self.horizon.into(), memory: self.memory };
            match (self.report)(&progress) {
                Control::Continue => {}
                Control::Pause => self.timed_out = true,
                Control::Stop => return Err(Error::Cancelled),
            }
        }
        if self.timed_out { Err(Error::Cancelled) } else { Ok(()) }
    }
}

impl<'a> Lab<'a> {
    pub fn new(
        pattern: &Pattern,
        limits: Limits,
        time: Duration,
        report: &'a mut dyn FnMut(&Progress) -> Control,
    ) -> Self {
        let now = Instant::now();
        let deadline = now.checked_add(time);
        Self {
            universe: Universe::with_limits(pattern.clone(), limits),
            minder: Minder {
                horizon: 0,
                timed_out: false,
                deadline,
                reported: now,
                memory: 0,
                report,
            },
            max_leaves: usize::MAX,
        }
    }

    pub fn load(&mut self, pattern: &Pattern) {
        self.universe.load(pattern.clone());
    }

    pub fn advance(&mut self, count: u64) -> Result<()> {
        let minder = &mut self.minder;
        minder.poll()?;
        self.universe.advance_with(count, |progress| {
            minder.memory = progress.memory;
            minder.poll().map_or(Control::Stop, |()| Control::Continue)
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
}
