//! What takes the place of `system.rs` in WebAssembly: one thread, the heap, and a given clock.
//! There are no environment variables, and whatever asks for a file gets an error.

use std::cell::Cell;
use std::path::PathBuf;
use std::time::Duration;

pub const HAS_PAGES: bool = false;

thread_local! {
    static CLOCK: Cell<fn() -> Duration> = const { Cell::new(|| Duration::ZERO) };
}

/// Gives the library a clock, which WebAssembly lacks. `time` returns the time since any fixed
/// moment, as `performance.timeOrigin + performance.now()` does.
///
/// Without one, time stands still: results are the same, but no time limit is reached, no periodic
/// progress report falls due, and every program draws the same random roots for its searches.
pub fn set_clock(time: fn() -> Duration) {
    CLOCK.set(time);
}

pub fn time() -> Duration {
    CLOCK.get()()
}

pub fn threads(_wanted: Option<usize>) -> usize {
    1
}

/// Only the number of addresses is known to limit it.
pub fn available_memory() -> u64 {
    usize::MAX as u64
}

pub fn addresses_left() -> Option<u64> {
    None
}

pub fn variable(_name: &str) -> String {
    String::new()
}

pub fn path_in(_name: &str) -> Option<PathBuf> {
    None
}

pub fn paths_in(_name: &str) -> Vec<PathBuf> {
    Vec::new()
}
