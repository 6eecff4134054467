//! Grows a root before a jump and shrinks it afterwards, both about the same centre.

use num_bigint::BigUint;

use super::HashLife;
use crate::hashlife::store::{Key, NoRoom};
use crate::tree::{Level, NodeId};

impl HashLife {
    /// The tier at which a root of `tier` can jump. Its cells then fill at most the middle half of
    /// the result, and cannot cross the quarter on each side even at the speed of light.
    pub(super) fn top_for(&self, tier: usize, generations: &BigUint) -> usize {
        (tier + 2).max(self.tier_of_level(generations.bits() + 2))
    }

    /// A square of `tier` with empty space around it, as a square of `top`.
    pub(super) fn padded(&mut self, tier: usize, square: Key, top: usize) -> Result<Key, NoRoom> {
        let mut square = square.quad();
        for tier in tier + 1..=top {
            let parents: [Key; 4] = std::array::from_fn(|corner| {
                let mut children = [NodeId::EMPTY; 4];
                children[3 - corner] = square[corner];
                Key::new(children)
            });
            square.copy_from_slice(&self.intern(tier, bytemuck::cast_slice(&parents))?);
        }
        Ok(Key::new(square))
    }

    /// `nodes` of `tier` as squares of a lower tier, without the empty space around them all.
    pub(super) fn shrunk<const N: usize>(
        &self,
        tier: usize,
        nodes: [NodeId; N],
    ) -> (usize, [Key; N]) {
        let tiers = self.store.tiers();
        let (mut tier, mut squares) = (tier - 1, nodes.map(|id| tiers[tier].nodes.children(id)));
        // A tree has no node smaller than its leaves, though the store of a table does.
        while tier > self.tier_of_level(Level::LEAF.0.into()) {
            let children =
                squares.map(|square| square.quad().map(|id| tiers[tier].nodes.children(id)));
            let only_inner = |(corner, children): (usize, &Key)| {
                children.quad().iter().enumerate().all(|(at, id)| at == 3 - corner || id.is_empty())
            };
            if !children.iter().all(|square| square.iter().enumerate().all(only_inner)) {
                break;
            }
            (tier, squares) = (tier - 1, children.map(Key::centre));
        }
        (tier, squares)
    }
}
