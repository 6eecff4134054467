//! Population, bounds and states, each found a level at a time.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::{BigInt, BigUint};

use super::{Level, NodeId, Plane, Quad, Quads, Tree, leaf};
use crate::geometry::Rect;

impl Tree {
    /// The number of cells whose state is not 0.
    pub fn population(&self) -> BigUint {
        self.count(leaf::occupied)
    }

    /// The number of cells of each state other than 0 that some cell has.
    pub fn state_populations(&self) -> BTreeMap<u8, BigUint> {
        let population = |state| self.count(|leaf| leaf::with_state(leaf, state));
        self.states_used().into_iter().map(|state| (state, population(state))).collect()
    }

    /// The number of the cells that `select` picks in each leaf, which is none in the empty one.
    fn count(&self, select: impl Fn(&[Plane]) -> Plane) -> BigUint {
        let count = |leaf: &[Plane]| {
            let words: [u64; 4] = bytemuck::cast(select(leaf));
            words.iter().map(|word| u64::from(word.count_ones())).sum()
        };
        let mut counts = Counts { width: 1, limbs: self.nodes.leaves().map(count).collect() };
        let mut spare = Vec::new();
        for level in self.levels() {
            counts.add_up(self.nodes.quads(level), &mut spare);
        }
        counts.get(self.root)
    }

    /// The smallest rectangle that holds every cell.
    pub fn bounds(&self) -> Option<Rect> {
        if self.is_empty() {
            return None;
        }
        let [left, right, top, bottom] =
            [Side::Left, Side::Right, Side::Top, Side::Bottom].map(|side| self.edge(side));
        Some(Rect {
            width: right - &left + 1u8,
            height: bottom - &top + 1u8,
            x: &self.origin.x + BigInt::from(left),
            y: &self.origin.y + BigInt::from(top),
        })
    }

    /// The outermost occupied column or row on `side`, counted from the origin. Only the nodes on
    /// that edge are visited, and each level decides one bit.
    pub(super) fn edge(&self, side: Side) -> BigUint {
        let (outer, inner) = match side {
            Side::Left => ([0, 2], [1, 3]),
            Side::Right => ([1, 3], [0, 2]),
            Side::Top => ([0, 1], [2, 3]),
            Side::Bottom => ([2, 3], [0, 1]),
        };
        let far = matches!(side, Side::Right | Side::Bottom);
        let mut place = BigUint::ZERO;
        let (mut frontier, mut next) = (vec![self.root], Vec::new());
        for level in self.levels().rev() {
            let quads = self.nodes.quads(level);
            let children = |half: [usize; 2]| {
                let all = frontier.iter().flat_map(move |id| half.map(|i| quads[id.index()][i]));
                all.filter(|child| !child.is_empty())
            };
            next.clear();
            next.extend(children(outer));
            if next.is_empty() != far {
                place.set_bit(level.down().0.into(), true);
            }
            if next.is_empty() {
                next.extend(children(inner));
            }
            next.sort_unstable();
            next.dedup();
            std::mem::swap(&mut frontier, &mut next);
        }
        let mut lines = 0u16;
        for &id in &frontier {
            for (y, row) in leaf::occupied(self.nodes.leaf(id)).into_iter().enumerate() {
                lines |= match side {
                    Side::Left | Side::Right => row,
                    Side::Top | Side::Bottom => u16::from(row != 0) << y,
                };
            }
        }
        place + if far { lines.checked_ilog2().unwrap_or(0) } else { lines.trailing_zeros() }
    }

    /// The states other than 0 that some cell has.
    pub fn states_used(&self) -> BTreeSet<u8> {
        let mut ids = vec![self.root];
        for level in self.levels().rev() {
            let below = match level.down() {
                Level::LEAF => self.nodes.leaves().len(),
                below => self.nodes.quads(below).len(),
            };
            let mut seen = vec![false; below];
            let children = ids.iter().flat_map(|&id| self.nodes.children(level, id));
            ids = children.filter(|id| !std::mem::replace(&mut seen[id.index()], true)).collect();
        }
        let mut used = [false; 256];
        for id in ids {
            leaf::for_each_state(self.nodes.leaf(id), |state, _| used[usize::from(state)] = true);
        }
        (1..=u8::MAX).filter(|&state| used[usize::from(state)]).collect()
    }
}

#[derive(Clone, Copy)]
pub(super) enum Side {
    Left,
    Right,
    Top,
    Bottom,
}

/// The populations of one level's nodes, each in `width` limbs, lowest first. The top two bits of
/// every count are clear, so a sum of four fits.
struct Counts {
    width: usize,
    limbs: Vec<u64>,
}

impl Counts {
    /// Becomes the counts of `parents`.
    fn add_up(&mut self, parents: Quads, sums: &mut Vec<u64>) {
        let Self { width, ref limbs } = *self;
        sums.clear();
        if width == 1 {
            let sum = |quad: &Quad| quad.iter().map(|id| limbs[id.index()]).sum::<u64>();
            sums.extend(parents.iter().map(sum));
        } else {
            for quad in parents.iter() {
                let [a, b, c, d] = quad.map(|id| &limbs[id.index() * width..][..width]);
                let mut carry = 0;
                sums.extend((0..width).map(|i| {
                    let sum = [a[i], b[i], c[i], d[i], carry].map(u128::from).iter().sum::<u128>();
                    carry = (sum >> 64) as u64;
                    sum as u64
                }));
            }
        }
        if sums.chunks_exact(width).any(|sum| sum[width - 1] >> 62 != 0) {
            self.limbs.clear();
            self.limbs.extend(sums.chunks_exact(width).flat_map(|sum| sum.iter().chain(&[0])));
            self.width += 1;
        } else {
            std::mem::swap(&mut self.limbs, sums);
        }
    }

    fn get(&self, id: NodeId) -> BigUint {
        let limbs = &self.limbs[id.index() * self.width..][..self.width];
        BigUint::new(limbs.iter().flat_map(|&limb| [limb as u32, (limb >> 32) as u32]).collect())
    }
}
