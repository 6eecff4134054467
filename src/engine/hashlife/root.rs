//! Grows the root before a jump and shrinks it afterwards, both about the same centre.

use super::HashLife;
use crate::store::{Key, NoRoom};
use crate::tree::{Level, NodeId};

impl HashLife {
    /// The root with empty space around it, as a square of nodes of `top`.
    pub(super) fn padded(&mut self, top: usize) -> Result<Key, NoRoom> {
        self.store.reserve_tiers(top + 1)?;
        let mut square = self.root.square.quad();
        for tier in self.root.tier + 1..=top {
            self.store.reserve_nodes(tier, 4, &mut self.crew)?;
            let parents: [Key; 4] = std::array::from_fn(|corner| {
                let mut children = [NodeId::EMPTY; 4];
                children[3 - corner] = square[corner];
                Key::new(children)
            });
            self.store.tiers()[tier]
                .nodes
                .intern::<false>(bytemuck::cast_slice(&parents), &mut square);
        }
        Ok(Key::new(square))
    }

    /// Makes a node above the leaves the root, without the empty space around its middle.
    pub(super) fn adopt(&mut self, tier: usize, node: NodeId) {
        let tiers = self.store.tiers();
        let (mut tier, mut square) = (tier - 1, tiers[tier].nodes.children(node));
        // A tree has no node smaller than its leaves, though the store of a table does.
        while tier > self.tier_of_level(Level::LEAF.0.into()) {
            let children = square.quad().map(|id| tiers[tier].nodes.children(id));
            let only_inner = |(corner, children): (usize, &Key)| {
                children.quad().iter().enumerate().all(|(at, id)| at == 3 - corner || id.is_empty())
            };
            if !children.iter().enumerate().all(only_inner) {
                break;
            }
            (tier, square) = (tier - 1, Key::centre(children));
        }
        (self.root.tier, self.root.square) = (tier, square);
    }
}
