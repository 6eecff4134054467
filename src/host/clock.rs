//! The engine's only clock. It times progress reports and whether threads pay; all else is decided
//! by counted work.

use std::time::{Duration, Instant};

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
