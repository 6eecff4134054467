//! A set of ids of one level, and the renumbering that closes its gaps.

use super::key::Key;
use crate::tree::NodeId;

/// A bit for each id. Id 0 is always in.
pub struct Marks(Vec<u64>);

impl Marks {
    /// Only id 0, with room for the ids below `len`.
    pub fn new(len: usize) -> Self {
        let mut bits = vec![0; len.div_ceil(64)];
        bits[0] = 1;
        Self(bits)
    }

    /// Adds an id.
    #[inline(always)]
    pub fn mark(&mut self, id: NodeId) {
        self.0[id.index() / 64] |= 1 << (id.index() % 64);
    }

    /// Adds four ids.
    #[inline(always)]
    pub fn mark_key(&mut self, key: Key) {
        key.quad().into_iter().for_each(|id| self.mark(id));
    }

    /// Adds all of `other`.
    pub fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(bits, other)| *bits |= other);
    }

    /// Closes the set.
    pub fn ranked(self) -> Ranks {
        let mut len = 0;
        let before = self.0.iter().map(|bits| {
            len += bits.count_ones();
            len - bits.count_ones()
        });
        Ranks { before: before.collect(), bits: self.0, len: len as usize }
    }
}

/// A finished set, in which each id's new number is the count of smaller ones.
pub struct Ranks {
    bits: Vec<u64>,
    /// The number of ids in all the earlier words of `bits`.
    before: Vec<u32>,
    len: usize,
}

impl Ranks {
    /// The number of ids.
    pub fn len(&self) -> usize {
        self.len
    }

    /// The ids, in order.
    pub fn ids(&self) -> impl Iterator<Item = NodeId> {
        self.bits.iter().zip((0..).step_by(64)).flat_map(|(&bits, first): (&u64, u32)| {
            let mut left = bits;
            std::iter::from_fn(move || {
                let id = (left != 0).then(|| NodeId(first + left.trailing_zeros()));
                left &= left.wrapping_sub(1);
                id
            })
        })
    }

    /// Whether an id is in the set.
    #[inline(always)]
    pub fn contains(&self, id: NodeId) -> bool {
        self.bits[id.index() / 64] >> (id.index() % 64) & 1 == 1
    }

    /// The new number of an id in the set.
    #[inline(always)]
    pub fn renumber(&self, id: NodeId) -> NodeId {
        debug_assert!(self.contains(id));
        let word = id.index() / 64;
        let bit = id.index() % 64;
        NodeId(self.before[word] + (self.bits[word] & ((1 << bit) - 1)).count_ones())
    }

    /// The new numbers of four ids in the set.
    #[inline(always)]
    pub fn renumber_key(&self, key: Key) -> Key {
        let [nw, ne, sw, se] = key.quad();
        Key::new([self.renumber(nw), self.renumber(ne), self.renumber(sw), self.renumber(se)])
    }
}
