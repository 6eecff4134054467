//! The library's only clock. It times progress reports, checkpoints, time limits and whether threads
//! pay; all else is decided by counted work.

use std::ops::Sub;
use std::time::Duration;

use super::system;

/// A reading of the host's clock. The standard library's `Instant` panics in a browser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instant(Duration);

impl Instant {
    pub fn now() -> Self {
        Self(system::time())
    }

    pub fn elapsed(self) -> Duration {
        Self::now() - self
    }

    /// The instant that is `time` later, unless no clock can show it.
    pub fn checked_add(self, time: Duration) -> Option<Self> {
        self.0.checked_add(time).map(Self)
    }
}

impl Sub for Instant {
    type Output = Duration;

    /// The time since `earlier`, or zero if that is later.
    fn sub(self, earlier: Self) -> Duration {
        self.0.saturating_sub(earlier.0)
    }
}

/// Where the time comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Clock {
    #[default]
    System,
    /// Each reading is later than the last by the next of these microseconds, round and round.
    #[cfg_attr(not(test), expect(dead_code))]
    Scripted(&'static [u64]),
}

/// Measures the time from one reading to the next.
pub struct Stopwatch {
    clock: Clock,
    last: Option<Instant>,
    readings: usize,
}

impl Stopwatch {
    /// A stopwatch that its first reading starts.
    pub fn new(clock: Clock) -> Self {
        Self { clock, last: None, readings: 0 }
    }

    /// The time since the last reading.
    pub fn lap(&mut self) -> Duration {
        self.readings += 1;
        match self.clock {
            Clock::System => {
                let now = Instant::now();
                now - self.last.replace(now).unwrap_or(now)
            }
            Clock::Scripted(laps) => Duration::from_micros(laps[self.readings % laps.len()]),
        }
    }
}
