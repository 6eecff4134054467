//! Compares two patterns tree against tree, at a cost that follows their nodes and not their cells.

use num_bigint::BigUint;

use crate::error::Result;
use crate::geometry::Point;
use crate::pattern::{Comparison, EditOptions, Pattern};
use crate::rule::Rule;

/// Where two patterns differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diff {
    /// A two-state pattern with a live cell at each place where the two have different states.
    pub cells: Pattern,
    /// How many cells only the first pattern has.
    pub only_in_first: BigUint,
    /// How many cells only the second pattern has.
    pub only_in_second: BigUint,
    /// How many cells both have, but in different states.
    pub changed: BigUint,
}

impl From<&Diff> for Comparison {
    fn from(diff: &Diff) -> Self {
        let Diff { cells, only_in_first, only_in_second, changed } = diff.clone();
        Self { bounds: cells.bounds(), only_in_first, only_in_second, changed }
    }
}

impl EditOptions {
    /// As [`Pattern::diff`].
    pub fn diff(&self, first: &Pattern, second: &Pattern) -> Result<Diff> {
        let mut counts = Comparison::default();
        let cells = counts.add(&first.tree, &second.tree, &self.operation())?;
        let Comparison { only_in_first, only_in_second, changed, .. } = counts;
        let rule = if first.rule.states() == 2 { first.rule.unbounded() } else { Rule::life() };
        Ok(Diff { cells: Pattern::from_tree(cells, rule), only_in_first, only_in_second, changed })
    }
}

impl Pattern {
    /// Where the cells of this pattern and `other` differ, whatever their rules and generations.
    ///
    /// ```
    /// use lifejump::Pattern;
    ///
    /// let diff = "3o!".parse::<Pattern>()?.diff(&"b3o!".parse()?)?;
    /// assert_eq!(diff.cells.population(), 2u32.into());
    /// assert_eq!(diff.only_in_first, 1u32.into());
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn diff(&self, other: &Self) -> Result<Diff> {
        EditOptions::default().diff(self, other)
    }

    /// The move that takes this pattern's cells onto those of `other`, if there is one.
    pub fn offset_to(&self, other: &Self) -> Option<Point> {
        self.tree.offset_to(&other.tree)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{cells_of, pattern_of, soup};

    #[test]
    fn a_diff_marks_exactly_the_cells_whose_states_differ() {
        for (seed, rules) in [(1, ["Life", "Life"]), (2, ["/2/6", "/2/6"]), (3, ["Life", "/2/6"])] {
            let rules = rules.map(|rule| rule.parse::<Rule>().unwrap());
            let a = soup(seed, 40, 20, rules[0].states());
            let b = soup(seed + 9, 25, 35, rules[1].states());
            let diff = pattern_of(&a, &rules[0]).diff(&pattern_of(&b, &rules[1])).unwrap();
            let places = a.keys().chain(b.keys()).filter(|at| a.get(at) != b.get(at));
            assert_eq!(cells_of(&diff.cells.tree), places.map(|&at| (at, 1)).collect());
            let changed = a.iter().filter(|(at, state)| b.get(at).is_some_and(|s| s != *state));
            assert_eq!(diff.changed, changed.count().into());
            assert_eq!(
                diff.only_in_first,
                a.keys().filter(|at| !b.contains_key(at)).count().into()
            );
            assert_eq!(
                diff.only_in_second,
                b.keys().filter(|at| !a.contains_key(at)).count().into()
            );
        }
    }

    #[test]
    fn an_offset_is_found_only_between_equal_shapes() {
        let soup = Pattern::soup(30, 30, 1).unwrap();
        assert_eq!(soup.offset_to(&soup.shifted(-7, 1i64 << 40)), Some(Point::new(-7, 1i64 << 40)));
        assert_eq!(soup.offset_to(&Pattern::soup(30, 30, 2).unwrap()), None);
    }
}
