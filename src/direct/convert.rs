//! Moves cells between a [`Tree`] and tiles. In phase 0 a tile is exactly 3x3 leaves.

use num_bigint::BigInt;

use super::Worker;
use super::{Place, SIDE, Tiles, directions};
use crate::error::Result;
use crate::geometry::Point;
use crate::kernel::Kernel;
use crate::sys::threads::Pool;
use crate::tree::{Forest, LEAF_SIDE, Level, NodeId, Plane, Tree};

/// The leaves along a tile's side.
const LEAVES: i64 = (SIDE / LEAF_SIDE) as i64;
/// In a tree up to this level, a leaf's place fits a machine word with room to travel.
const DEEPEST: Level = Level(56);

impl Tiles {
    /// The tiles for `tree`, unless they would fill more than `limit` bytes.
    pub fn of(tree: &Tree, kernel: &Kernel, limit: u64) -> Option<Self> {
        if tree.level > DEEPEST || tree.level == Level::LEAF {
            return None;
        }
        // Counting from the centre keeps the tree's grid, and so its memo, across the round trip.
        let half = 1i64 << tree.level.down().0;
        let anchor = Point { x: &tree.origin.x + half, y: &tree.origin.y + half };
        let mut tiles = Self::new(kernel.clone(), anchor);
        let corner = -half / LEAF_SIDE as i64;
        let mut stack = vec![(tree.level, tree.root, corner, corner)];
        while let Some((level, id, x, y)) = stack.pop() {
            if level == Level::LEAF {
                tiles.put_leaf((x, y), tree.nodes.leaf(id));
                if tiles.bytes() > limit {
                    return None;
                }
                continue;
            }
            let side = 1 << (level.down().0 - Level::LEAF.0);
            for (at, child) in tree.nodes.children(level, id).into_iter().enumerate().rev() {
                if !child.is_empty() {
                    stack.push((
                        level.down(),
                        child,
                        x + side * (at as i64 % 2),
                        y + side * (at as i64 / 2),
                    ));
                }
            }
        }
        tiles.tidy();
        Some(tiles)
    }

    fn put_leaf(&mut self, (x, y): Place, leaf: &[Plane]) {
        let tile = self.tile_at((x.div_euclid(LEAVES), y.div_euclid(LEAVES)));
        let [left, top] = [x, y].map(|at| at.rem_euclid(LEAVES) as usize * LEAF_SIDE);
        for (plane, rows) in leaf.iter().zip(&mut self.rows[0][tile * leaf.len()..]) {
            for (&cells, row) in plane.iter().zip(&mut rows[top..]) {
                *row |= u64::from(cells) << left;
            }
        }
    }

    /// In phase 0, keeps only the tiles that have cells and those that borrow from them. They are
    /// put in reading order, so that each thread works on one band of the plane.
    pub(super) fn tidy(&mut self) {
        let planes = self.kernel.planes();
        let mut old = std::mem::replace(self, Self::new(self.kernel.clone(), self.anchor.clone()));
        old.rows[1] = Vec::new();
        let tiles = old.places.iter().zip(old.rows[0].chunks_exact_mut(planes));
        let mut occupied: Vec<_> =
            tiles.filter(|(_, rows)| rows.as_flattened().iter().any(|&row| row != 0)).collect();
        occupied.sort_unstable_by_key(|((x, y), _)| (*y, *x));
        for (&(x, y), rows) in occupied {
            for (dx, dy) in directions(1) {
                self.tile_at((x + dx, y + dy));
            }
            let tile = self.tile_at((x, y));
            self.rows[0][tile * planes..][..planes].swap_with_slice(rows);
        }
        self.tidy_at = self.places.len() / 2 * 3 + 64;
    }

    /// A copy of the cells.
    pub fn tree(&mut self, pool: &mut Pool<Worker>) -> Result<Tree> {
        if self.phase == 1 {
            self.step(pool, 0, false);
        }
        let planes = self.kernel.planes();
        let mut forest = Forest::new(planes, u64::MAX);
        let mut leaf = vec![Plane::default(); planes];
        let mut nodes: Vec<(Place, NodeId)> = Vec::new();
        for (&(x, y), rows) in self.places.iter().zip(self.rows[0].chunks_exact(planes)) {
            for (dx, dy) in (0..LEAVES * LEAVES).map(|at| (at % LEAVES, at / LEAVES)) {
                let [left, top] = [dx, dy].map(|at| at as usize * LEAF_SIDE);
                for (plane, rows) in leaf.iter_mut().zip(rows) {
                    *plane = std::array::from_fn(|y| (rows[top + y] >> left) as u16);
                }
                let id = forest.leaf(&leaf)?;
                nodes.extend((!id.is_empty()).then_some(((x * LEAVES + dx, y * LEAVES + dy), id)));
            }
        }

        let magnitude = |at: i64| if at < 0 { !at } else { at };
        let reach =
            nodes.iter().fold(0, |reach, ((x, y), _)| reach | magnitude(*x) | magnitude(*y));
        let half = (reach as u64 + 1).next_power_of_two() as i64;
        let top = Level(Level::LEAF.0 + half.ilog2() + 1);
        nodes.iter_mut().for_each(|((x, y), _)| (*x, *y) = (*x + half, *y + half));
        nodes.sort_unstable_by(|(a, _), (b, _)| z_order(*a, *b));
        for level in Level::LEAF.up().0..=top.0 {
            let parent = |(x, y): Place| (x / 2, y / 2);
            let families = nodes.chunk_by(|(a, _), (b, _)| parent(*a) == parent(*b));
            let join = |family: &[(Place, NodeId)]| {
                let mut children = [NodeId::EMPTY; 4];
                family.iter().for_each(|((x, y), id)| children[(y % 2 * 2 + x % 2) as usize] = *id);
                Ok((parent(family[0].0), forest.join(Level(level), children)?))
            };
            nodes = families.map(join).collect::<Result<_>>()?;
        }
        let half = BigInt::from(half) * LEAF_SIDE;
        let origin = Point { x: &self.anchor.x - &half, y: &self.anchor.y - half };
        Ok(forest.into_tree(top, nodes.first().map_or(NodeId::EMPTY, |(_, id)| *id), origin))
    }
}

/// The order of a walk over a quadtree, in which siblings are adjacent at every level.
fn z_order(a: Place, b: Place) -> std::cmp::Ordering {
    let x_differs_first = (a.0 ^ b.0).leading_zeros() < (a.1 ^ b.1).leading_zeros();
    if x_differs_first { a.0.cmp(&b.0) } else { a.1.cmp(&b.1) }
}
