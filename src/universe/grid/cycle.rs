//! Notices that a grid has come back to an earlier state, perhaps moved along.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::Zero;

use super::surface::Surface;
use crate::error::Result;
use crate::geometry::Point;
use crate::tree::Tree;

/// From now on, each `period` generations move the cells by `offset` and change nothing else.
struct Cycle {
    period: BigUint,
    offset: Point,
}

/// Compares each state that it is shown with one earlier state, which it replaces whenever their
/// number doubles (Brent's method).
///
/// A state may come with a fingerprint, if its tree is dear. Then trees are made only once the
/// fingerprint has repeated, and the cycle is proved the next time round.
#[derive(Default)]
pub struct CycleDetector {
    cycle: Option<Cycle>,
    anchor: Option<Anchor>,
    /// The generations since the anchor.
    age: BigUint,
    visits: u64,
}

/// The earlier state.
struct Anchor {
    fingerprint: Option<u64>,
    tree: Option<Tree>,
    odd: bool,
}

impl CycleDetector {
    pub fn passed(&mut self, generations: &BigUint) {
        self.age += generations;
    }

    /// Whether a cycle is known that fits in `most` generations.
    pub fn can_skip(&self, most: &BigUint) -> bool {
        self.cycle.as_ref().is_some_and(|cycle| cycle.period <= *most)
    }

    /// The cells after as many whole periods as fit in `most`, and the generations skipped.
    pub fn skip(&self, surface: &Surface, tree: Tree, most: &BigUint) -> Result<(Tree, BigUint)> {
        let Some(Cycle { period, offset }) = &self.cycle else { return Ok((tree, BigUint::ZERO)) };
        let (periods, rest) = most.div_rem(period);
        let periods = BigInt::from(periods);
        let offset = Point { x: &periods * &offset.x, y: periods * &offset.y };
        let tree = if offset == Point::default() { tree } else { surface.roll(&tree, &offset)? };
        Ok((tree, most - rest))
    }

    /// Looks whether the `cells` close a cycle. `odd` is the parity of the generation.
    pub fn visit(
        &mut self,
        surface: &Surface,
        fingerprint: Option<u64>,
        odd: bool,
        cells: impl FnOnce() -> Result<Tree>,
    ) -> Result<()> {
        if self.cycle.is_some() {
            return Ok(());
        }
        let alike = |anchor: &&Anchor| (anchor.fingerprint, anchor.odd) == (fingerprint, odd);
        let earlier = if self.age.is_zero() { None } else { self.anchor.as_ref().filter(alike) };
        let needs_tree = fingerprint.is_none() || earlier.is_some();
        let tree = if needs_tree { Some(cells()?) } else { None };
        match (earlier.map(|anchor| &anchor.tree), &tree) {
            (Some(Some(earlier)), Some(tree)) => {
                if let Some(offset) = offset_between(surface, earlier, tree) {
                    self.cycle = Some(Cycle { period: self.age.clone(), offset });
                    return Ok(());
                }
            }
            // This state becomes the anchor, for as long as the last one would have been.
            (Some(None), _) => self.visits = (1 << self.visits.ilog2()) - 1,
            _ => {}
        }
        self.visits += 1;
        if self.visits.is_power_of_two() {
            self.anchor = Some(Anchor { fingerprint, tree, odd });
            self.age = BigUint::ZERO;
        }
        Ok(())
    }

    /// The generations until the next state that must not be leapt over.
    pub fn next_visit(&self, surface: &Surface) -> Option<BigUint> {
        if self.cycle.is_some() {
            return None;
        }
        surface.beat().map(|beat| beat - &self.age % beat)
    }
}

/// The symmetry of the surface that moves `earlier` onto `later`, if there is one.
fn offset_between(surface: &Surface, earlier: &Tree, later: &Tree) -> Option<Point> {
    let offset = earlier.offset_to(later)?;
    surface.is_symmetric_under(&offset).then_some(offset)
}
