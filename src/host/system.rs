//! What an operating system provides. `wasm.rs` takes this module's place where there is none.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// The time since some fixed moment.
pub fn time() -> Duration {
    static START: OnceLock<Instant> = OnceLock::new();
    START.get_or_init(Instant::now).elapsed()
}
