//! Takes periodic objects back in time, and checks that by running them forward again.

use std::sync::Arc;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::Zero;

use super::cells::Torus;
use super::identify::IdentifyOptions;
use super::identity::{Cycle, Object};
use super::parts::{Joining, MAX_PERIOD};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect, checked_count};
use crate::pattern::{EditOptions, Pattern};

/// A pattern some generations ago, or why its objects do not give one.
enum Past {
    Found(Pattern),
    /// The part within these bounds has no period.
    NotPeriodic(Rect),
    /// Running the objects forward again gives another state to this cell.
    Differs(Point),
}

impl EditOptions {
    /// As [`Pattern::rewound`].
    pub fn rewound(&self, pattern: &Pattern, generations: impl Into<BigInt>) -> Result<Pattern> {
        let count = checked_count(generations.into())?;
        if count.is_zero() {
            return Ok(pattern.clone());
        }
        // In a synthesis every glider is about to hit something, and it is slow to make sure that
        // none is part of a larger object. The check shows whether that is needed.
        let mut past = self.past(pattern, &count, Joining::WhereNotPeriodic)?;
        if !matches!(past, Past::Found(_)) {
            past = self.past(pattern, &count, Joining::Whole)?;
        }
        let cause = match past {
            Past::Found(earlier) => return Ok(earlier),
            Past::NotPeriodic(Rect { x, y, width, height }) => format!(
                "the part of {width} x {height} cells at ({x}, {y}) has no period up to {MAX_PERIOD}"
            ),
            Past::Differs(Point { x, y }) => format!(
                "its objects would have met something on the way, and the cell at ({x}, {y}) would differ"
            ),
        };
        Err(Error::Invalid(format!("the pattern cannot be rewound by {count}: {cause}")))
    }

    fn past(&self, pattern: &Pattern, count: &BigUint, joining: Joining) -> Result<Past> {
        let edits = Self::default().context(self.context.for_part());
        let options = IdentifyOptions::default().context(edits.context.clone());
        let objects = options.objects_joined(pattern, joining)?;
        let torus = Torus::of(pattern.rule());

        // Like objects share a tree, so each is run once.
        let mut known = HashMap::new();
        let mut cells = Vec::new();
        for Object { cycle, bounds, pattern: alone, .. } in &objects {
            self.context.tick()?;
            let Some(cycle) = cycle else { return Ok(Past::NotPeriodic(bounds.clone())) };
            let earlier = match known.entry(Arc::as_ptr(&alone.tree.nodes)) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(edits.earlier_cells(alone, cycle, count)?),
            };
            let origin = &alone.tree.origin;
            for (offset, state) in earlier.iter() {
                let place = Point::new(&origin.x + &offset.x, &origin.y + &offset.y);
                cells.push(match torus {
                    Some(torus) => (torus.wrap_point(&place), *state),
                    None => (place, *state),
                });
            }
        }
        let tree = edits.pattern_of_cells(pattern.rule.clone(), cells)?.tree;
        let earlier =
            Pattern { generation: earlier_generation(pattern, count), ..pattern.with_tree(tree) };

        let again = edits.advanced(earlier.clone(), count.clone().into())?;
        let unlike = again.tree.unlike(&pattern.tree, &edits.operation())?;
        let differing = unlike.cells_in(&unlike.extent()).next();
        Ok(differing.map_or(Past::Found(earlier), |(place, _)| Past::Differs(place)))
    }

    /// The cells of `object` `count` generations ago, counted from the origin of its tree.
    fn earlier_cells(
        &self,
        object: &Pattern,
        cycle: &Cycle,
        count: &BigUint,
    ) -> Result<Vec<(Point, u8)>> {
        // It goes back by whole periods, and forward by what that was too much.
        let periods = count.div_ceil(&cycle.period);
        let phase = self.advanced(object.clone(), (&periods * &cycle.period - count).into())?;
        let periods = BigInt::from(periods);
        let origin = &object.tree.origin;
        let dx = -&periods * &cycle.dx - &origin.x;
        let dy = -&periods * &cycle.dy - &origin.y;
        Ok(phase.shifted(dx, dy).cells().collect())
    }
}

/// `count` less than that of `pattern`, or else the first that has the right background.
fn earlier_generation(pattern: &Pattern, count: &BigUint) -> BigUint {
    if pattern.generation >= *count {
        return &pattern.generation - count;
    }
    let is_odd = pattern.generation.bit(0) != count.bit(0);
    u8::from(is_odd && pattern.rule.is_strobing()).into()
}

impl Pattern {
    /// The pattern with each of its [`objects`](Self::objects) as it was `generations` ago.
    /// Advancing that by `generations` gives these cells, which is checked. Its generation is so
    /// much less, but not below 0.
    ///
    /// ```
    /// use lifejump::Pattern;
    ///
    /// let glider: Pattern = "bo$2bo$3o!".parse()?;
    /// assert_eq!(glider.rewound(400)?, glider.shifted(-100, -100));
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Invalid`], with the place, if a part is not periodic or the check fails.
    /// Otherwise as for [`IdentifyOptions::objects`].
    pub fn rewound(&self, generations: impl Into<BigInt>) -> Result<Self> {
        EditOptions::default().rewound(self, generations)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::cells_of;
    use crate::{Transform, naive};

    fn parsed(text: &str) -> Pattern {
        text.parse().unwrap()
    }

    fn glider() -> Pattern {
        parsed("bo$2bo$3o!")
    }

    #[test]
    fn objects_of_each_kind_go_back_to_what_gives_them() {
        let oncoming = glider().transformed(Transform::FlipX).unwrap().shifted(9, 0);
        let mut whole = glider().union(&oncoming).unwrap();
        let codes = ["xs4_33", "xp15_4r4z4r4", "xq4_6frc", "xp30_w33z8kqrqk8zzzw33"];
        for (row, code) in (1..).zip(codes) {
            whole = whole.union(&parsed(code).at(60 * row, 60 * row)).unwrap();
        }
        let whole = whole.with_generation(20).unwrap();
        for count in [1u64, 7, 20, 33] {
            let earlier = whole.rewound(count).unwrap();
            assert_eq!(*earlier.generation(), 20u64.saturating_sub(count).into());
            let again = naive::advance(&cells_of(&earlier.tree), whole.rule(), 0, count);
            assert_eq!(again, cells_of(&whole.tree));
        }
    }

    #[test]
    fn distances_and_counts_may_have_any_size() {
        let far = BigInt::from(10).pow(30);
        let pair = glider().union(&glider().shifted(far.clone(), 0)).unwrap();
        assert_eq!(pair.rewound(&far * 4).unwrap(), pair.shifted(-&far, -&far));
    }

    #[test]
    fn a_ship_goes_back_round_a_torus() {
        let ship = glider().with_rule("B3/S23:T10,10".parse().unwrap()).unwrap();
        assert_eq!(ship.rewound(4023).unwrap(), ship.advanced(17).unwrap());
    }

    #[test]
    fn under_a_flashing_background_the_generation_keeps_its_parity() {
        let strobing = parsed("o!").with_rule("B0/S".parse().unwrap()).unwrap();
        let earlier = strobing.rewound(3).unwrap();
        assert_eq!(earlier, strobing.advanced(1).unwrap());
        assert_eq!(*earlier.generation(), 1u8.into());
    }

    #[test]
    fn a_refusal_names_the_place() {
        let refusal = |pattern: Pattern, count| pattern.rewound(count).unwrap_err().to_string();
        let dying = parsed("xs4_33").union(&parsed("2o!").at(30, 5)).unwrap();
        assert!(refusal(dying, 1).contains("2 x 1 cells at (30, 5) has no period"));
        let behind = glider().union(&parsed("xs4_33").at(-10, -10)).unwrap();
        assert!(behind.rewound(8).is_ok());
        assert!(refusal(behind, 80).contains("would have met something"));
    }
}
