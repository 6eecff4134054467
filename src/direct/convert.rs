//! Moves cells between a [`Tree`] and tiles.

use num_bigint::BigInt;

use super::sweep::Worker;
use super::tile::{Place, SIDE};
use super::tiles::Tiles;
use crate::error::Result;
use crate::geometry::Point;
use crate::kernel::Kernel;
use crate::sys::threads::Pool;
use crate::tree::{Forest, LEAF_SIDE, Level, NodeId, Plane, Tree};

/// The side of a window, which is a square of four leaves.
const WINDOW: i64 = 2 * LEAF_SIDE as i64;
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
        let mut tiles = Self::new(kernel.clone());
        tiles.anchor = anchor;
        let mut stack = vec![(tree.level, tree.root, -half, -half)];
        while let Some((level, id, x, y)) = stack.pop() {
            if level == Level::LEAF {
                for (plane, rows) in tree.nodes.leaf(id).iter().enumerate() {
                    tiles.flip(x, y, plane, &rows.map(u32::from));
                }
                if tiles.bytes() > limit {
                    return None;
                }
                continue;
            }
            let side = 1 << level.down().0;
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
        tiles.postpone_tidying();
        Some(tiles)
    }

    /// A copy of the cells.
    pub fn tree(&mut self, _pool: &mut Pool<Worker>) -> Result<Tree> {
        self.to_tree(u64::MAX)
    }

    /// A copy of the cells, in at most `limit` bytes.
    pub fn to_tree(&self, limit: u64) -> Result<Tree> {
        let mut windows = Vec::new();
        for patch in self.patches() {
            let span = |start: i64| {
                start.div_euclid(WINDOW)..=(start + SIDE as i64 - 1).div_euclid(WINDOW)
            };
            windows.extend(span(patch.y).flat_map(|y| span(patch.x).map(move |x| (x, y))));
        }
        windows.sort_unstable_by(|a, b| z_order(*a, *b));
        windows.dedup();

        let planes = self.kernel.planes();
        let mut forest = Forest::new(planes, limit);
        let mut leaves = vec![Plane::default(); 4 * planes];
        let mut nodes: Vec<(Place, NodeId)> = Vec::new();
        for (x, y) in windows {
            for plane in 0..planes {
                let rows = self.window(x * WINDOW, y * WINDOW, plane);
                for (at, leaf) in leaves.chunks_exact_mut(planes).enumerate() {
                    let [left, top] = [at % 2, at / 2].map(|half| half * LEAF_SIDE);
                    leaf[plane] = std::array::from_fn(|y| (rows[top + y] >> left) as u16);
                }
            }
            let mut children = [NodeId::EMPTY; 4];
            for (child, leaf) in children.iter_mut().zip(leaves.chunks_exact(planes)) {
                *child = forest.leaf(leaf)?;
            }
            let id = forest.join(Level::LEAF.up(), children)?;
            nodes.extend((!id.is_empty()).then_some(((x, y), id)));
        }

        let magnitude = |at: i64| if at < 0 { !at } else { at };
        let reach =
            nodes.iter().fold(0, |reach, ((x, y), _)| reach | magnitude(*x) | magnitude(*y));
        let half = (reach as u64 + 1).next_power_of_two() as i64;
        let top = Level(Level::LEAF.0 + half.ilog2() + 2);
        nodes.iter_mut().for_each(|((x, y), _)| (*x, *y) = (*x + half, *y + half));
        for level in Level::LEAF.0 + 2..=top.0 {
            let parent = |(x, y): Place| (x / 2, y / 2);
            let families = nodes.chunk_by(|(a, _), (b, _)| parent(*a) == parent(*b));
            let join = |family: &[(Place, NodeId)]| {
                let mut children = [NodeId::EMPTY; 4];
                family.iter().for_each(|((x, y), id)| children[(y % 2 * 2 + x % 2) as usize] = *id);
                Ok((parent(family[0].0), forest.join(Level(level), children)?))
            };
            nodes = families.map(join).collect::<Result<_>>()?;
        }
        let half = BigInt::from(half) * WINDOW;
        let origin = Point { x: &self.anchor.x - &half, y: &self.anchor.y - half };
        Ok(forest.into_tree(top, nodes.first().map_or(NodeId::EMPTY, |(_, id)| *id), origin))
    }
}

/// The order of a walk over a quadtree, in which siblings are adjacent at every level.
fn z_order(a: Place, b: Place) -> std::cmp::Ordering {
    let x_differs_first = (a.0 ^ b.0).leading_zeros() < (a.1 ^ b.1).leading_zeros();
    if x_differs_first { a.0.cmp(&b.0) } else { a.1.cmp(&b.1) }
}
