//! The values that decide how the engine goes about a run. None of them changes a result.
//!
//! Tests set them so that small patterns take every path, in the same code that ships.

use super::clock::Clock;
use super::fork::Once;
use super::system;

/// A way to advance the cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    HashLife,
    /// Tiles that hold every cell.
    Direct,
    /// Tiles that hold all but the ships in flight.
    Ships,
}

impl Method {
    pub const ALL: [Self; 3] = [Self::HashLife, Self::Direct, Self::Ships];

    /// Its name in `LIFEJUMP_BACKEND` and in a trace.
    pub fn name(self) -> &'static str {
        match self {
            Self::HashLife => "hashlife",
            Self::Direct => "direct",
            Self::Ships => "streams",
        }
    }
}

/// Thresholds and overrides for one engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuning {
    /// Use only this method, wherever the rule and the pattern allow it.
    pub method: Option<Method>,
    /// Print the scheduler's choices on standard error.
    pub trace: bool,
    pub clock: Clock,
    /// The work between two polls of the supervisor, in nanoseconds by the counted estimate.
    pub time_slice: u64,
    /// Share even the smallest work among threads, from the start.
    pub eager_threads: bool,
    /// Step 64x64 squares without the memo in every wave of this many, whether or not that pays.
    pub narrowest_large: Option<usize>,
    /// Collect whenever this many results have been computed, needed or not.
    pub collect_every: Option<u64>,
    /// Change backend after this much work, whichever is faster.
    pub switch_every: Option<u64>,
}

impl Default for Tuning {
    /// The measured values, with the overrides of `LIFEJUMP_BACKEND` and `LIFEJUMP_TRACE`.
    fn default() -> Self {
        static DEFAULT: Once<Tuning> = Once::new();
        *DEFAULT.get_or_init(|| {
            let wanted = system::variable("LIFEJUMP_BACKEND");
            Self {
                method: Method::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(&wanted)),
                trace: !system::variable("LIFEJUMP_TRACE").is_empty(),
                clock: Clock::System,
                time_slice: 500_000,
                eager_threads: false,
                narrowest_large: None,
                collect_every: None,
                switch_every: None,
            }
        })
    }
}
