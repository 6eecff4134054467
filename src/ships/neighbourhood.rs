//! Walks down a tree with the eight neighbours of each node in hand.

use super::shapes::{Catalogue, MIDDLE, ShapeId, Window, Xy, candidates};
use crate::tree::{LEAF_SIDE, Level, NodeId, Nodes};

/// The leaves in three rows of three.
pub type Rows = [u64; 3 * LEAF_SIDE];

/// A node in the middle of its neighbours, in reading order.
#[derive(Clone, Copy)]
pub struct Neighbourhood {
    pub level: Level,
    ids: [NodeId; 9],
}

impl Neighbourhood {
    /// A root, which has no neighbours.
    pub fn alone(level: Level, root: NodeId) -> Self {
        let mut ids = [NodeId::EMPTY; 9];
        ids[4] = root;
        Self { level, ids }
    }

    /// The node in the middle.
    pub fn node(&self) -> NodeId {
        self.ids[4]
    }

    /// The neighbourhood of one of its four children.
    pub fn child(&self, nodes: &Nodes, corner: usize) -> Self {
        let quads = nodes.quads(self.level);
        let ids = std::array::from_fn(|at| {
            let (x, y) = (1 + corner % 2 + at % 3, 1 + corner / 2 + at / 3);
            quads[self.ids[y / 2 * 3 + x / 2].index()][y % 2 * 2 + x % 2]
        });
        Self { level: self.level.down(), ids }
    }

    /// One plane of a neighbourhood of leaves.
    pub fn rows(&self, nodes: &Nodes, plane: usize) -> Rows {
        let mut rows = [0; 3 * LEAF_SIDE];
        for (at, id) in self.ids.into_iter().enumerate().filter(|(_, id)| !id.is_empty()) {
            for (row, cells) in rows[at / 3 * LEAF_SIDE..].iter_mut().zip(nodes.leaf(id)[plane]) {
                *row |= u64::from(cells) << (at % 3 * LEAF_SIDE);
            }
        }
        rows
    }
}

/// The 32x32 cells of `rows` from column `x` and row `y`.
pub fn window(rows: &Rows, x: usize, y: usize) -> Window {
    std::array::from_fn(|row| (rows[y + row] >> x) as u32)
}

/// The middle leaf of `rows` without the ships that could be lifted. Each of those is shown to `found`,
/// with the place of its box from the leaf's corner.
pub fn without_ships(
    catalogue: &Catalogue,
    rows: &Rows,
    mut found: impl FnMut(ShapeId, Xy),
) -> [u32; LEAF_SIDE] {
    let mut leaf = std::array::from_fn(|y| u32::from((rows[LEAF_SIDE + y] >> LEAF_SIDE) as u16));
    for [x, y] in candidates(leaf).take_while(|_| !catalogue.is_empty()) {
        let window = window(rows, x, y);
        let is_alone = |&(shape, at): &(ShapeId, Xy)| catalogue[shape].is_alone(&window, at);
        let Some((shape, at)) = catalogue.recognise(&window).filter(is_alone) else { continue };
        let [left, top] = [at[0] + x as i64, at[1] + y as i64].map(|at| at - MIDDLE as i64);
        for (y, &cells) in (top..).zip(&catalogue[shape].frames[0]) {
            if let Some(row) = usize::try_from(y).ok().and_then(|y| leaf.get_mut(y)) {
                *row &= !(u64::from(cells) << (left + 32) >> 32) as u32;
            }
        }
        found(shape, [left, top]);
    }
    leaf
}
