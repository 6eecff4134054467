//! How a long run reports its progress, and how it is told to stop.

use std::time::{Duration, Instant};

use num_bigint::BigUint;

use crate::sys::cancel::CancelHandle;

/// The time between reports.
const INTERVAL: Duration = Duration::from_millis(if cfg!(test) { 0 } else { 20 });

/// Where a run has got to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The generation that has been reached everywhere.
    pub generation: BigUint,
    /// The bytes of memory in use.
    pub memory: u64,
}

/// What a progress callback wants the run to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Control {
    /// Go on.
    Continue,
    /// Return `Ok` early, at a generation near the one reported, so that little work is lost.
    Pause,
    /// Return [`Error::Cancelled`](crate::Error::Cancelled) within about half a second.
    Stop,
}

/// The caller's side of one advance.
pub struct Watch<'a> {
    callback: &'a mut dyn FnMut(&Progress) -> Control,
    cancel: &'a CancelHandle,
    /// The generation that the counts given to [`Watch::poll`] start from.
    base: BigUint,
    last_report: Option<Instant>,
    verdict: Control,
}

impl<'a> Watch<'a> {
    /// A watch on a run that starts at `generation`.
    pub fn new(
        generation: BigUint,
        cancel: &'a CancelHandle,
        callback: &'a mut dyn FnMut(&Progress) -> Control,
    ) -> Self {
        Self { callback, cancel, base: generation, last_report: None, verdict: Control::Continue }
    }

    /// Reports, if it is time to, that `done` more generations are finished. The answer only ever
    /// hardens: from `Continue` to `Pause` to `Stop`.
    pub fn poll(&mut self, done: impl FnOnce() -> BigUint, memory: u64) -> Control {
        if self.verdict == Control::Stop || self.cancel.check().is_err() {
            self.verdict = Control::Stop;
            return self.verdict;
        }
        let now = Instant::now();
        if now - *self.last_report.get_or_insert(now) >= INTERVAL {
            self.last_report = Some(now);
            match (self.callback)(&Progress { generation: &self.base + done(), memory }) {
                Control::Continue => {}
                verdict => self.verdict = verdict,
            }
        }
        self.verdict
    }

    /// Adds finished generations to all later reports.
    pub fn passed(&mut self, generations: &BigUint) {
        self.base += generations;
    }
}
