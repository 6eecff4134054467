//! Notices that a grid has come back to an earlier state, perhaps moved along.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::Zero;

use super::surface::Surface;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::tree::Tree;

/// From now on, each `period` generations move the cells by `offset` and change nothing else.
pub struct Cycle {
    pub period: BigUint,
    pub offset: Point,
}

impl Cycle {
    /// The cells after as many whole periods as fit in `most`, and the generations skipped.
    pub fn skip(&self, surface: &Surface, tree: &Tree, most: &BigUint) -> Result<(Tree, BigUint)> {
        let (periods, rest) = most.div_rem(&self.period);
        let periods = BigInt::from(periods);
        let offset = Point { x: &periods * &self.offset.x, y: periods * &self.offset.y };
        let tree =
            if offset == Point::default() { tree.clone() } else { surface.roll(tree, &offset)? };
        Ok((tree, most - rest))
    }
}

/// Compares each state that it is shown with one earlier state, which it replaces whenever their
/// number doubles (Brent's method).
#[derive(Default)]
pub struct Lookout {
    anchor: Option<(Tree, Rect, bool)>,
    /// The generations since the anchor.
    age: BigUint,
    visits: u64,
}

impl Lookout {
    pub fn passed(&mut self, generations: &BigUint) {
        self.age += generations;
    }

    /// The cycle that `tree` closes, if any. `odd` is the phase of the background.
    pub fn visit(&mut self, surface: &Surface, tree: &Tree, odd: bool) -> Option<Cycle> {
        let bounds = tree.bounds()?;
        if let Some((earlier, was, was_odd)) = &self.anchor
            && (&was.width, &was.height, *was_odd) == (&bounds.width, &bounds.height, odd)
            && !self.age.is_zero()
        {
            let offset = Point { x: &bounds.x - &was.x, y: &bounds.y - &was.y };
            if surface.is_symmetric_under(&offset) && earlier.shifted(&offset).same_cells(tree) {
                return Some(Cycle { period: self.age.clone(), offset });
            }
        }
        self.visits += 1;
        if self.visits.is_power_of_two() {
            (self.anchor, self.age) = (Some((tree.clone(), bounds, odd)), BigUint::ZERO);
        }
        None
    }

    /// The generations until the next state that must not be leapt over.
    pub fn next_visit(&self, surface: &Surface) -> Option<BigUint> {
        surface.beat().map(|beat| beat - &self.age % beat)
    }
}
