//! Counts the places where two patterns differ, without keeping them all at once.

use num_bigint::BigUint;

use super::{EditOptions, Pattern};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::tree::Tree;

/// A comparison that is short of memory halves its window at most this often.
const MAX_HALVINGS: u32 = 8;

/// What a comparison may take even when the two patterns fill the budget.
const LEAST_MEMORY: u64 = 3 << 20;

/// How much two patterns differ, and within what rectangle.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comparison {
    /// The smallest rectangle around the places where they differ, if there are any.
    pub bounds: Option<Rect>,
    /// How many cells only the first pattern has.
    pub only_in_first: BigUint,
    /// How many cells only the second pattern has.
    pub only_in_second: BigUint,
    /// How many cells both have, but in different states.
    pub changed: BigUint,
}

impl Comparison {
    /// At how many places they differ.
    pub fn differing(&self) -> BigUint {
        &self.only_in_first + &self.only_in_second + &self.changed
    }

    /// Counts in two more trees, and gives the places where those differ.
    pub(crate) fn add(&mut self, first: &Tree, second: &Tree, context: &Context) -> Result<Tree> {
        let places = first.unlike(second, context)?;
        let differing = places.population();
        let unshared = match first.nodes.planes().max(second.nodes.planes()) {
            1 => differing.clone(),
            _ => first.occupied(context)?.unlike(&second.occupied(context)?, context)?.population(),
        };
        // The two one-sided counts add up to `unshared`, and differ as the populations do.
        let only_in_first = (&unshared + first.population() - second.population()) / 2u32;
        self.only_in_second += &unshared - &only_in_first;
        self.only_in_first += only_in_first;
        self.changed += differing - unshared;
        self.bounds = around([self.bounds.take(), places.bounds()]);
        Ok(places)
    }

    /// [`Comparison::add`] for the cells in `window`.
    fn add_window(&mut self, trees: [&Tree; 2], window: &Rect, context: &Context) -> Result<Tree> {
        let first = trees[0].crop_within(window, context)?;
        let second = trees[1].crop_within(window, &first.room_in(context))?;
        self.add(&first, &second, &second.room_in(&first.room_in(context)))
    }
}

impl EditOptions {
    /// The figures of [`Pattern::diff`] without its cells. This takes little memory, because
    /// patterns that leave too little room are compared a window at a time.
    pub fn compare(&self, first: &Pattern, second: &Pattern) -> Result<Comparison> {
        let (first, second) = (&first.tree, &second.tree);
        let left = second.room_in(&first.room_in(&self.operation())).limits.max_memory();
        let context = &self.context.clone().with_memory(left.max(LEAST_MEMORY));
        let mut counts = Comparison::default();
        let mut windows =
            Vec::from_iter(around([first.bounds(), second.bounds()]).map(|all| (all, 0)));
        while let Some((window, halvings)) = windows.pop() {
            let outcome = match halvings {
                0 => counts.add(first, second, context),
                _ => counts.add_window([first, second], &window, context),
            };
            match outcome {
                Err(Error::Memory { .. }) if halvings < MAX_HALVINGS => {
                    windows.extend(halves(window).map(|half| (half, halvings + 1)));
                }
                outcome => drop(outcome?),
            }
        }
        Ok(counts)
    }
}

/// The smallest rectangle around both.
fn around(rects: [Option<Rect>; 2]) -> Option<Rect> {
    rects.into_iter().flatten().reduce(|a, b| a.enclosing(&b))
}

/// `rect`, cut across its longer side.
fn halves(rect: Rect) -> [Rect; 2] {
    let [mut first, mut second] = [rect.clone(), rect];
    if first.width > first.height {
        first.width /= 2u8;
        (second.x, second.width) = (first.right(), second.width - &first.width);
    } else {
        first.height /= 2u8;
        (second.y, second.height) = (first.bottom(), second.height - &first.height);
    }
    [first, second]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comparison_in_little_memory_agrees_with_the_diff() {
        let first = Pattern::soup(3000, 3300, 1).unwrap();
        let second = first.shifted(7, -3);
        let tight = EditOptions::default().limits(crate::Limits::default().memory(1 << 20));
        assert!(first.tree.unlike(&second.tree, &Context::within(LEAST_MEMORY)).is_err());
        let whole = Comparison::from(&first.diff(&second).unwrap());
        assert_eq!(tight.compare(&first, &second).unwrap(), whole);
    }
}
