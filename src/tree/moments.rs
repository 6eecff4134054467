//! A fingerprint of cells that is quick to add up from parts of any shape, and ignores their place.
//!
//! A [`Digest`](super::Digest) is far stronger, but needs a power for every part that is not on a
//! tree's grid. This needs a few products, so tiles and ships can give the same one as a tree.

use std::num::Wrapping;
use std::ops::AddAssign;

use super::{Level, Plane, Quad, Tree};

/// The sums of 1, x, y, x², xy and y² over some cells, each weighted by its state, modulo 2^64.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moments {
    mass: Wrapping<u64>,
    x: Wrapping<u64>,
    y: Wrapping<u64>,
    xx: Wrapping<u64>,
    xy: Wrapping<u64>,
    yy: Wrapping<u64>,
}

/// A hash of the moments about the centre of mass. Cells that are only moved keep theirs, and few others share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CentralMoments(u64);

impl Moments {
    /// Those of one bit `plane` of the states, whose `rows` start at (0, 0).
    pub fn of_rows(rows: impl IntoIterator<Item = u32>, plane: usize) -> Self {
        let mut moments = Self::default();
        for (y, mut row) in (0u64..).zip(rows) {
            let [mut count, mut sum, mut squares] = [0u64; 3];
            while row != 0 {
                let x = u64::from(row.trailing_zeros());
                count += 1;
                sum += x;
                squares += x * x;
                row &= row - 1;
            }
            moments.mass += count << plane;
            moments.x += sum << plane;
            moments.y += (count * y) << plane;
            moments.xx += squares << plane;
            moments.xy += (sum * y) << plane;
            moments.yy += (count * y * y) << plane;
        }
        moments
    }

    pub fn of_leaf(leaf: &[Plane]) -> Self {
        let mut sum = Self::default();
        for (plane, rows) in leaf.iter().enumerate() {
            sum += Self::of_rows(rows.map(u32::from), plane);
        }
        sum
    }

    /// Those of a square of `level`, from those of its quarters in reading order.
    #[inline]
    pub fn of_quarters(level: Level, quarters: [Self; 4]) -> Self {
        // Half of a side of 2^65 or more is 0, modulo 2^64.
        let half = 1i64.checked_shl(level.down().0).unwrap_or(0);
        let offsets = [[0, 0], [half, 0], [0, half], [half, half]];
        let mut sum = Self::default();
        for (quarter, offset) in quarters.into_iter().zip(offsets) {
            sum += quarter.shifted(offset);
        }
        sum
    }

    /// Those of the same cells, moved.
    #[inline]
    pub fn shifted(self, offset: [i64; 2]) -> Self {
        let [dx, dy] = offset.map(|step| Wrapping(step.cast_unsigned()));
        let x = self.x + self.mass * dx;
        let y = self.y + self.mass * dy;
        Self {
            mass: self.mass,
            x,
            y,
            xx: self.xx + (self.x + x) * dx,
            xy: self.xy + self.y * dx + x * dy,
            yy: self.yy + (self.y + y) * dy,
        }
    }

    /// The sum of the states, modulo 2^64.
    pub fn mass(self) -> u64 {
        self.mass.0
    }

    pub fn central(self) -> CentralMoments {
        let Self { mass, x, y, xx, xy, yy } = self;
        let sums = [mass, mass * xx - x * x, mass * xy - x * y, mass * yy - y * y];
        let mix = |hash: u64, sum: Wrapping<u64>| {
            (hash.rotate_left(29) ^ sum.0).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        CentralMoments(sums.into_iter().fold(0, mix))
    }
}

impl AddAssign for Moments {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.mass += other.mass;
        self.x += other.x;
        self.y += other.y;
        self.xx += other.xx;
        self.xy += other.xy;
        self.yy += other.yy;
    }
}

impl Tree {
    /// The moments of the cells, counted from the origin.
    pub fn moments(&self) -> Moments {
        let mut below = Vec::from_iter(self.nodes.leaves().map(Moments::of_leaf));
        for level in self.levels() {
            let moments =
                |quad: &Quad| Moments::of_quarters(level, quad.map(|id| below[id.index()]));
            below = self.nodes.quads(level).iter().map(moments).collect();
        }
        below[self.root.index()]
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{Cells, soup, tree_of};

    #[test]
    fn central_moments_follow_the_cells_and_their_states_but_not_their_place() {
        let central = |cells: &Cells| tree_of(cells, 2).moments().central();
        let cells = soup(1, 40, 30, 4);
        let moved = cells.iter().map(|(&(x, y), &state)| ((x - 1003, y + 77), state)).collect();
        assert_eq!(central(&cells), central(&moved));

        let turned = cells.iter().map(|(&(x, y), &state)| ((y, x), state)).collect();
        let recoloured = cells.iter().map(|(&place, &state)| (place, state % 3 + 1)).collect();
        assert_ne!(central(&cells), central(&turned));
        assert_ne!(central(&cells), central(&recoloured));
    }
}
