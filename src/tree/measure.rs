//! Population and states, each found a level at a time.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigUint;

use super::{Level, NodeId, Plane, Quad, Quads, Tree, leaf};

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
