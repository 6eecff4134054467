//! Sorting that can be stopped.

use std::cmp::Ordering;

use super::Context;
use crate::error::Result;

/// So many items are sorted in a few milliseconds.
const SORTED_AT_ONCE: usize = 1 << 15;

impl Context {
    /// As `sort_unstable_by`, with no more than one pass over `items` between two polls.
    pub(crate) fn sort<T>(
        &self,
        items: &mut [T],
        compare: &impl Fn(&T, &T) -> Ordering,
    ) -> Result<()> {
        self.poll()?;
        if items.len() <= SORTED_AT_ONCE {
            items.sort_unstable_by(compare);
            return Ok(());
        }
        let (lower, _, upper) = items.select_nth_unstable_by(items.len() / 2, compare);
        self.sort(lower, compare)?;
        self.sort(upper, compare)
    }
}
