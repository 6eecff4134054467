//! Runs a pattern until the cells in a window change.
//!
//! Looks whose answers are known are skipped. If the window has not changed since some earlier look,
//! and all cells near it are again as they were then, it repeats those looks until a signal from
//! further away can have reached it. That is tried after each *round* of looks.

use num_bigint::{BigInt, BigUint};
use num_traits::{One, Zero};

use super::Universe;
use crate::error::{Error, Result};
use crate::geometry::{Rect, checked_count};
use crate::pattern::Pattern;

/// The looks in a round. Most common periods divide it, and it makes the test a small part of the cost.
const ROUND: u32 = 120;

impl Universe {
    /// Looks at `window` after each `every` generations, and stops at the first look at which its
    /// cells differ from those now. If none does within `generations`, it stops after those, and
    /// answers `false`.
    ///
    /// ```
    /// use lifejump::{Rect, Universe};
    ///
    /// let mut universe = Universe::new("bo$2bo$3o!".parse()?);
    /// assert!(universe.advance_until_change(&Rect::new(20, 20, 2, 2), 1, 1000)?);
    /// assert_eq!(*universe.generation(), 72u8.into());
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn advance_until_change(
        &mut self,
        window: &Rect,
        every: impl Into<BigInt>,
        generations: impl Into<BigInt>,
    ) -> Result<bool> {
        let every = checked_count(every.into())?;
        if every.is_zero() {
            return Err(Error::Invalid("looks must be at least one generation apart".into()));
        }
        let end = self.generation() + checked_count(generations.into())?;
        self.look_in_rounds(window, &every, &end, ROUND)
    }

    fn look_in_rounds(
        &mut self,
        window: &Rect,
        every: &BigUint,
        end: &BigUint,
        looks: u32,
    ) -> Result<bool> {
        let edits = self.edits();
        let start = edits.crop(&self.pattern()?, window)?;
        loop {
            let earlier = self.pattern()?;
            for _ in 0..looks {
                let left = end - self.generation();
                if left < *every {
                    self.advance(left)?;
                    return Ok(false);
                }
                self.advance(every.clone())?;
                if !edits.crop(&self.pattern()?, window)?.tree.same_cells(&start.tree) {
                    return Ok(true);
                }
            }
            let known_looks = self.time_to_change(&earlier, window, end)? / every;
            self.advance(known_looks * every)?;
        }
    }

    /// For how many generations, up to `end`, `window` is sure to do as it has done since `earlier`.
    fn time_to_change(
        &mut self,
        earlier: &Pattern,
        window: &Rect,
        end: &BigUint,
    ) -> Result<BigUint> {
        let now = self.pattern()?;
        let left = end - now.generation();
        if now.background_is_alive() != earlier.background_is_alive() {
            return Ok(BigUint::ZERO);
        }
        let edits = self.edits();
        let changed = now.tree.unlike(&earlier.tree, &edits.operation())?;
        if changed.is_empty() {
            return Ok(left);
        }
        // Across a seam, cells that seem far away are near.
        if now.rule.grid().is_some() {
            return Ok(BigUint::ZERO);
        }
        // The greatest power of two, by bisection of its exponent.
        let (mut sure, mut low, mut high) = (BigUint::ZERO, 0, left.bits() + 1);
        while low < high {
            let exponent = low.midpoint(high);
            let time = BigUint::one() << exponent;
            let near = widened(window, &time * now.rule.range());
            if changed.crop_within(&near, &edits.operation())?.is_empty() {
                sure = time;
                low = exponent + 1;
            } else {
                high = exponent;
            }
        }
        Ok(sure.min(left))
    }
}

/// `rect` with `margin` more cells on each side.
fn widened(rect: &Rect, margin: BigUint) -> Rect {
    let width = &rect.width + &margin * 2u8;
    let height = &rect.height + &margin * 2u8;
    let margin = BigInt::from(margin);
    Rect { x: &rect.x - &margin, y: &rect.y - &margin, width, height }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::naive;
    use crate::rule::Rule;
    use crate::testing::{Cells, pattern_of, seeded, soup};

    proptest! {
        #![proptest_config(seeded(40))]

        #[test]
        fn it_stops_where_taking_every_look_would(
            rule in prop::sample::select(vec!["B3/S23", "B2/S", "B013/S012", "B3/S23:T30,30", "/2/3"]),
            seed: u64, x in -15..12i64, y in -15..12i64, every in 1..4u64, most in 0..36u64,
            round in 1..5u32,
        ) {
            let rule: Rule = rule.parse().unwrap();
            let cells = soup(seed, 4, 4, rule.states());
            let inside = |count: u64| {
                let mut later: Cells = naive::advance(&cells, &rule, 0, count);
                later.retain(|(cx, cy), _| (x..x + 3).contains(cx) && (y..y + 3).contains(cy));
                later
            };
            let mut looks = (1..=most / every).map(|look| look * every);
            let expected = looks.find(|&count| inside(count) != inside(0));

            let mut universe = Universe::new(pattern_of(&cells, &rule));
            let window = Rect::new(x, y, 3, 3);
            let changed = universe.look_in_rounds(&window, &every.into(), &most.into(), round).unwrap();
            prop_assert_eq!(changed, expected.is_some());
            prop_assert_eq!(universe.generation(), &expected.unwrap_or(most).into());
        }
    }

    #[test]
    fn a_long_wait_takes_few_looks() {
        let far = BigInt::from(10).pow(12);
        let window = Rect::new(&far + 20, &far + 20, 2, 2);
        let glider: Pattern = "bo$2bo$3o!".parse().unwrap();
        let blinker = "3o!".parse::<Pattern>().unwrap().at(&far + 30, &far + 10);
        let mut universe = Universe::new(glider.union(&blinker).unwrap());
        assert!(
            universe.look_in_rounds(&window, &1u8.into(), &(far.magnitude() * 10u8), 2).unwrap()
        );
        assert_eq!(BigInt::from(universe.generation().clone()), &far * 4 + 72);

        let mut universe = Universe::new(blinker);
        assert!(!universe.advance_until_change(&window, 1, far.clone()).unwrap());
        assert_eq!(BigInt::from(universe.generation().clone()), far);
    }
}
