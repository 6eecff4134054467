//! A fingerprint of the cells that ignores their position and the shape of their tree.
//!
//! It is the sum of state · a^x · b^y over the cells, with x and y counted from the corner of the
//! bounds, modulo each of two primes. A node's sum follows from its children's, so nothing needs
//! realigning. Digests are stored and compared across releases: the constants must never change.

use std::convert::Infallible;
use std::fmt;

use num_bigint::BigUint;

use super::bounds::{Quadtree, Side};
use super::{LEAF_SIDE, Plane, Tree};
use crate::context::Context;
use crate::error::Result;

/// A 122-bit fingerprint of a pattern's cells, which prints as 32 hexadecimal digits.
///
/// It depends on the cells alone: not on where the pattern lies, its rule, the machine or the
/// release. Different patterns do not share one by accident, but it is not cryptographic.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Digest([u64; 2]);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:016x}{:016x}", self.0[0], self.0[1]))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Digest({self})")
    }
}

/// The two largest primes p = 4r + 3 under 2^61 for which 2r + 1 and r are prime too, each with two
/// primitive roots. Then a^(2^k) does not repeat for any level k; modulo 2^61 - 1 it would repeat
/// every 60 levels, and cells 2^10 apart would pass for cells 2^70 apart.
static LANES: [Lane; 2] = [
    Lane::new(0x1fff_ffff_fffe_9fd7, 0x0970_a7f0_58a7_7604, 0x02fe_b73f_9030_05b2),
    Lane::new(0x1fff_ffff_fffd_b22f, 0x0924_7d76_7be1_b36b, 0x0839_72df_84cd_fd57),
];

impl Tree {
    /// The fingerprint of the cells.
    pub fn digest(&self) -> Digest {
        let Ok(digest) = self.digest_while(|| Ok::<_, Infallible>(()));
        digest
    }

    /// The same, unless `context` stops.
    pub fn digest_within(&self, context: &Context) -> Result<Digest> {
        self.digest_while(|| context.tick())
    }

    /// `go_on` is asked before each leaf. The levels above them take little time.
    fn digest_while<E>(&self, go_on: impl Fn() -> Result<(), E>) -> Result<Digest, E> {
        if self.is_empty() {
            return Ok(Digest([0; 2]));
        }
        let mut sums: Vec<[u64; 2]> = Vec::with_capacity(self.nodes.leaves().len());
        for leaf in self.nodes.leaves() {
            go_on()?;
            sums.push([LANES[0].leaf_sum(leaf), LANES[1].leaf_sum(leaf)]);
        }
        let mut next = Vec::new();
        let mut strides = LANES.each_ref().map(|lane| lane.leaf_strides);
        for level in self.levels() {
            next.clear();
            next.extend(self.nodes.quads(level).iter().map(|quad| {
                let [nw, ne, sw, se] = quad.map(|id| sums[id.index()]);
                let sum = |i: usize| LANES[i].node_sum([nw[i], ne[i], sw[i], se[i]], strides[i]);
                [sum(0), sum(1)]
            }));
            std::mem::swap(&mut sums, &mut next);
            strides = [0, 1].map(|i| strides[i].map(|s| LANES[i].reduce(wide(s, s))));
        }
        let (left, top) = (self.edge(Side::Left), self.edge(Side::Top));
        Ok(Digest([0, 1].map(|i| LANES[i].moved_back(sums[self.root.index()][i], &left, &top))))
    }
}

/// The arithmetic modulo one prime. A "scaled" factor has been multiplied by 2^64, which
/// [`Lane::reduce`] divides out again (Montgomery's method).
struct Lane {
    prime: u64,
    /// 1 / prime, modulo 2^64.
    inverse: u64,
    a: u64,
    b: u64,
    /// The sums of a^x over the bits of a row's low byte, and of its high byte.
    bytes: [[u64; 256]; 2],
    /// b^y, scaled.
    rows: [u64; LEAF_SIDE],
    /// The factors, scaled, that move a leaf east, south, and both.
    leaf_strides: [u64; 3],
}

impl Lane {
    const fn new(prime: u64, a: u64, b: u64) -> Self {
        let mut inverse = prime;
        while inverse.wrapping_mul(prime) != 1 {
            inverse = inverse.wrapping_mul(2u64.wrapping_sub(inverse.wrapping_mul(prime)));
        }
        let scale = power(2, 64, prime);
        let (mut bytes, mut rows) = ([[0; 256]; 2], [0; LEAF_SIDE]);
        let mut i = 0;
        while i < LEAF_SIDE {
            rows[i] = times(scale, power(b, i as u64, prime), prime);
            let (table, bit, term) = (&mut bytes[i / 8], 1 << (i % 8), power(a, i as u64, prime));
            let mut lower = 0;
            while lower < bit {
                table[bit + lower] = (table[lower] + term) % prime;
                lower += 1;
            }
            i += 1;
        }
        let (east, south) = (power(a, LEAF_SIDE as u64, prime), power(b, LEAF_SIDE as u64, prime));
        let scaled_east = times(scale, east, prime);
        let leaf_strides =
            [scaled_east, times(scale, south, prime), times(scaled_east, south, prime)];
        Self { prime, inverse, a, b, bytes, rows, leaf_strides }
    }

    /// `value` / 2^64 modulo the prime, for a `value` under prime · 2^64.
    #[inline]
    fn reduce(&self, value: u128) -> u64 {
        let multiple = wide((value as u64).wrapping_mul(self.inverse), self.prime);
        let difference = ((value >> 64) as u64).wrapping_sub((multiple >> 64) as u64);
        difference.min(difference.wrapping_add(self.prime))
    }

    #[inline]
    fn add(&self, left: u64, right: u64) -> u64 {
        (left + right).min((left + right).wrapping_sub(self.prime))
    }

    #[inline]
    fn leaf_sum(&self, leaf: &[Plane]) -> u64 {
        let mut sum = 0;
        for plane in leaf.iter().rev() {
            sum = self.add(sum, sum);
            // Four rows are as many as one reduction can take.
            for (rows, factors) in plane.chunks_exact(4).zip(self.rows.chunks_exact(4)) {
                let terms = rows.iter().zip(factors).map(|(row, &factor)| {
                    let [low, high] = row.to_le_bytes().map(usize::from);
                    wide(self.bytes[0][low] + self.bytes[1][high], factor)
                });
                sum = self.add(sum, self.reduce(terms.sum()));
            }
        }
        sum
    }

    #[inline]
    fn node_sum(&self, [nw, ne, sw, se]: [u64; 4], [east, south, both]: [u64; 3]) -> u64 {
        self.add(nw, self.reduce(wide(ne, east) + wide(sw, south) + wide(se, both)))
    }

    /// `sum` / (a^x · b^y).
    fn moved_back(&self, sum: u64, x: &BigUint, y: &BigUint) -> u64 {
        let order = self.prime - 1;
        [(self.a, x), (self.b, y)].into_iter().fold(sum, |sum, (base, exponent)| {
            let exponent = (exponent % order).iter_u64_digits().next().unwrap_or(0);
            times(sum, power(base, order - exponent, self.prime), self.prime)
        })
    }
}

const fn wide(left: u64, right: u64) -> u128 {
    left as u128 * right as u128
}

const fn times(left: u64, right: u64, prime: u64) -> u64 {
    (wide(left, right) % prime as u128) as u64
}

const fn power(mut base: u64, mut exponent: u64, prime: u64) -> u64 {
    let mut result = 1;
    while exponent > 0 {
        if exponent & 1 == 1 {
            result = times(result, base, prime);
        }
        base = times(base, base, prime);
        exponent >>= 1;
    }
    result
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use num_bigint::BigInt;

    use super::*;
    use crate::geometry::Point;
    use crate::testing::{picture, soup, tree_of};

    #[test]
    fn the_digest_is_the_sum_over_the_cells() {
        for (seed, states, planes) in [(1, 2, 1), (2, 2, 3), (3, 256, 8)] {
            let cells = soup(seed, 70, 45, states);
            let sums = LANES.each_ref().map(|&Lane { prime, a, b, .. }| {
                cells.iter().fold(0, |sum, (&(x, y), &state)| {
                    let place = times(power(a, x as u64, prime), power(b, y as u64, prime), prime);
                    (sum + times(state.into(), place, prime)) % prime
                })
            });
            let moved = cells.iter().map(|(&(x, y), &state)| ((x - 37, y + 5), state)).collect();
            assert_eq!(tree_of(&moved, planes).digest(), Digest(sums));
        }
    }

    #[test]
    fn the_digest_of_a_glider_never_changes() {
        assert_eq!(
            picture([" o ", "  o", "ooo"]).digest().to_string(),
            "10375587b460a2fa13c70d8f2d5ee26c"
        );
    }

    #[test]
    fn cells_a_power_of_two_apart_all_have_different_digests() {
        let digests = (0..400).map(|bits| {
            let mut tree = Tree::empty(1);
            tree.set(&Point::default(), 1).unwrap();
            tree.set(&Point::new(BigInt::from(1) << bits, 0), 1).unwrap();
            tree.digest().0
        });
        assert_eq!(digests.flatten().collect::<HashSet<_>>().len(), 800);
    }
}
