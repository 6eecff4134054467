//! What takes the place of `system.rs` in WebAssembly: one thread, the heap, and a given clock.

use std::cell::Cell;
use std::time::Duration;

thread_local! {
    static CLOCK: Cell<fn() -> Duration> = const { Cell::new(|| Duration::ZERO) };
}

/// Gives the library a clock, which WebAssembly lacks. `time` returns the time since any fixed
/// moment, as `performance.now()` does.
///
/// Without one, time stands still: results are the same, but no time limit is reached, and no
/// periodic progress report falls due.
pub fn set_clock(time: fn() -> Duration) {
    CLOCK.set(time);
}

/// The time since some fixed moment.
pub fn time() -> Duration {
    CLOCK.get()()
}
