//! The plainest stepper there is, as the reference for tests: one cell at a time, straight from the
//! rule's definition.

use std::collections::{BTreeMap, BTreeSet};

use crate::rule::Rule;

/// The state of each cell that differs from the background, by x and y.
pub type Cells = BTreeMap<(i64, i64), u8>;

/// The cells one step after `generation`. Cells off a bounded grid vanish and affect nothing.
pub fn step(cells: &Cells, rule: &Rule, generation: u64) -> Cells {
    let background = |generation: u64| u8::from(rule.background_is_alive(&generation.into()));
    let (before, after) = (background(generation), background(generation.wrapping_add(1)));
    let seen_at = |x: i64, y: i64| match rule.grid() {
        None => Some((x, y)),
        Some(grid) => {
            let (x, y) = grid.source(x - grid.left(), y - grid.top())?;
            Some((x + grid.left(), y + grid.top()))
        }
    };
    let block = |(x, y): (i64, i64)| -> [_; 9] {
        std::array::from_fn(|i| seen_at(x + i as i64 % 3 - 1, y + i as i64 / 3 - 1))
    };

    let on_grid = cells.keys().filter(|&&(x, y)| seen_at(x, y) == Some((x, y)));
    let may_change: BTreeSet<_> = on_grid.flat_map(|&cell| block(cell)).flatten().collect();
    let state = |cell: Option<_>| cell.and_then(|cell| cells.get(&cell)).unwrap_or(&0) ^ before;
    may_change
        .into_iter()
        .map(|cell| (cell, rule.next_state(&block(cell).map(state)) ^ after))
        .filter(|&(_, state)| state != 0)
        .collect()
}

/// The cells `count` steps after generation `from`.
pub fn advance(cells: &Cells, rule: &Rule, from: u64, count: u64) -> Cells {
    (0..count).fold(cells.clone(), |cells, done| step(&cells, rule, from.wrapping_add(done)))
}
