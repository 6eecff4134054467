//! How a long run reports its progress, and how it is told to stop.

use std::time::Duration;

use num_bigint::BigUint;

use crate::host::cancel::CancelHandle;
use crate::host::clock::{Clock, Stopwatch};

/// The time between reports.
const INTERVAL: Duration = Duration::from_millis(20);

/// Where a run has got to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The generation that has been reached everywhere.
    pub generation: BigUint,
    /// The bytes of memory in use.
    pub memory: u64,
    /// Whether results have had to be forgotten again and again, so that a larger budget would
    /// probably be much faster.
    pub is_short_of_memory: bool,
}

/// What a progress callback wants the run to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Control {
    /// Go on.
    Continue,
    /// Return `Ok` early, at a generation near the one reported, so that little work is lost.
    Pause,
    /// Return [`Error::Cancelled`](crate::Error::Cancelled) within about half a second, and with
    /// most of the work kept. That may have to wait for a collection, which a [`CancelHandle`] does not.
    Stop,
}

/// What a backend says about itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Status {
    /// About the nanoseconds of all its work so far. It is counted, never timed.
    pub cost: u64,
    /// The bytes in use.
    pub memory: u64,
    /// About the generations that the work of this call is worth, if that is more than it has finished.
    pub progress: f64,
    /// The generations in its stride, if it has one.
    pub stride: u64,
    pub is_short_of_memory: bool,
}

/// The caller's side of one advance.
pub struct Watch<'a> {
    callback: &'a mut dyn FnMut(&Progress) -> Control,
    cancel: &'a CancelHandle,
    /// The generation that the counts given to [`Watch::poll`] start from.
    start: BigUint,
    /// The most generations reported, since threads that pass work around can show fewer later.
    reported: BigUint,
    stopwatch: Stopwatch,
    since_report: Duration,
    verdict: Control,
}

impl<'a> Watch<'a> {
    /// A watch on a run that starts at generation `start`.
    pub fn new(
        start: BigUint,
        cancel: &'a CancelHandle,
        clock: Clock,
        callback: &'a mut dyn FnMut(&Progress) -> Control,
    ) -> Self {
        let (stopwatch, since_report) = (Stopwatch::new(clock), Duration::ZERO);
        let (reported, verdict) = (BigUint::ZERO, Control::Continue);
        Self { callback, cancel, start, reported, stopwatch, since_report, verdict }
    }

    /// Reports, if it is time to, that `done` generations are finished. The answer only ever
    /// hardens: from `Continue` to `Pause` to `Stop`.
    pub fn poll(&mut self, status: Status, done: &dyn Fn() -> BigUint) -> Control {
        if self.verdict == Control::Stop || self.cancel.peek().is_err() {
            self.verdict = Control::Stop;
            return self.verdict;
        }
        self.since_report += self.stopwatch.lap();
        if self.since_report >= INTERVAL {
            self.since_report = Duration::ZERO;
            self.reported = done().max(std::mem::take(&mut self.reported));
            let Status { memory, is_short_of_memory, .. } = status;
            let generation = &self.start + &self.reported;
            match (self.callback)(&Progress { generation, memory, is_short_of_memory }) {
                Control::Continue => {}
                verdict => self.verdict = verdict,
            }
        }
        self.verdict
    }
}
