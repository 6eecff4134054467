//! The universe that last advanced a large pattern, kept so that `p = p[n]` in a loop finds a warm memo.
//!
//! There is one in the process. A call takes it out while it works, so another thread starts cold.

use std::sync::Mutex;

use lifejump::{BigInt, Context, Limits, Pattern, Universe, default_memory};
use pyo3::prelude::*;

/// A smaller pattern is advanced in less time than copying it out of a large memo takes.
const LEAST_PATTERN_BYTES: u64 = 4 << 10;
/// No universe is kept that has more bytes than this, or than one part in so many of the default budget.
const MOST_BYTES: u64 = 1 << 30;
const BUDGET_SHARE: u64 = 8;

static KEPT: Mutex<Option<Universe>> = Mutex::new(None);

/// Keeps `universe`, and gives what was kept. It never waits, since a fork may have left the lock held.
fn exchange(universe: Option<Universe>) -> Option<Universe> {
    let mut kept = KEPT.try_lock().ok()?;
    std::mem::replace(&mut kept, universe)
}

/// `pattern` after `generations`.
pub fn advanced(
    pattern: &Pattern,
    generations: BigInt,
    context: Context,
) -> lifejump::Result<Pattern> {
    // A universe keeps the limits that it was made with.
    let may_keep = context.limits() == Limits::default() && pattern.memory() >= LEAST_PATTERN_BYTES;
    let kept = if may_keep { exchange(None) } else { None };
    let mut universe = match kept {
        Some(mut universe) => {
            universe.load(pattern.clone());
            universe.set_context(context);
            universe
        }
        None => Universe::with_context(pattern.clone(), context),
    };
    universe.advance(generations)?;
    let later = universe.pattern()?;
    if may_keep && universe.memory() <= MOST_BYTES.min(default_memory() / BUDGET_SHARE) {
        // The garbage collector cannot see a callback inside a context.
        universe.set_context(Context::default());
        exchange(Some(universe));
    }
    Ok(later)
}

/// Frees the memo that `Pattern.advanced` and `p[n]` keep between calls, and ends its threads.
#[pyfunction]
pub fn clear_memo() {
    exchange(None);
}
