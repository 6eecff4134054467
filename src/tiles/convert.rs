//! Moves cells between a [`Tree`] and tiles.

use num_bigint::BigInt;

use super::edges::Edges;
use super::step::Tiles;
use super::tile::{Place, SIDE};
use crate::context::Context;
use crate::error::Result;
use crate::geometry::Point;
use crate::kernel::Kernel;
use crate::tree::{Forest, LEAF_SIDE, Level, NodeId, Plane, Tree};

/// The side of a window, which is a square of four leaves.
pub const WINDOW: i64 = 2 * LEAF_SIDE as i64;
/// The most bits in a cell's distance from (0, 0), which leave it room to travel.
const REACH: u64 = 56;

impl Tiles {
    /// The tiles for `tree`, which has no cells beyond `edges`, unless they would fill more than the
    /// memory of `context` or lie too far out.
    pub fn within(
        edges: Edges,
        tree: &Tree,
        kernel: &Kernel,
        context: &Context,
    ) -> Result<Option<Self>> {
        let mut tiles = Self::new(kernel.clone());
        tiles.clear_within(Some(edges));
        let near =
            |offset: BigInt| if offset.bits() <= REACH { i64::try_from(offset).ok() } else { None };
        let limit = context.limits.max_memory();
        for (corner, leaf) in tree.leaves_in(&tree.extent()) {
            context.tick()?;
            let (Some(x), Some(y)) = (near(corner.x), near(corner.y)) else { return Ok(None) };
            for (plane, rows) in leaf[..kernel.planes()].iter().enumerate() {
                tiles.flip(x, y, plane, &rows.map(u32::from));
            }
            if tiles.bytes() > limit {
                return Ok(None);
            }
        }
        tiles.postpone_tidying();
        Ok(Some(tiles))
    }

    /// A copy of the cells, in at most `limit` bytes.
    pub fn to_tree(&self, limit: u64) -> Result<Tree> {
        let read = |(x, y): Place, plane| self.window(x * WINDOW, y * WINDOW, plane);
        assemble(&self.anchor, self.kernel.planes(), self.windows(), read, limit)
    }

    /// The columns and rows of the windows that may have cells, some of them several times.
    pub fn windows(&self) -> Vec<Place> {
        let mut windows = Vec::new();
        for patch in self.patches() {
            let span = |start: i64| {
                start.div_euclid(WINDOW)..=(start + SIDE as i64 - 1).div_euclid(WINDOW)
            };
            windows.extend(span(patch.y).flat_map(|y| span(patch.x).map(move |x| (x, y))));
        }
        windows
    }
}

/// The tree of at most `limit` bytes that is made of `windows`, which count from `anchor` and may
/// come in any order and more than once. `read` gives one plane of a window.
pub fn assemble(
    anchor: &Point,
    planes: usize,
    mut windows: Vec<Place>,
    mut read: impl FnMut(Place, usize) -> [u32; 32],
    limit: u64,
) -> Result<Tree> {
    windows.sort_unstable_by(|a, b| z_order(*a, *b));
    windows.dedup();

    let mut forest = Forest::new(planes, limit);
    let mut leaves = vec![Plane::default(); 4 * planes];
    let mut nodes: Vec<(Place, NodeId)> = Vec::new();
    for (x, y) in windows {
        for plane in 0..planes {
            let rows = read((x, y), plane);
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
    let reach = nodes.iter().fold(0, |reach, ((x, y), _)| reach | magnitude(*x) | magnitude(*y));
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
    let origin = Point { x: &anchor.x - &half, y: &anchor.y - half };
    Ok(forest.into_tree(top, nodes.first().map_or(NodeId::EMPTY, |(_, id)| *id), origin))
}

/// The order of a walk over a quadtree, in which siblings are adjacent at every level.
fn z_order(a: Place, b: Place) -> std::cmp::Ordering {
    let x_differs_first = (a.0 ^ b.0).leading_zeros() < (a.1 ^ b.1).leading_zeros();
    if x_differs_first { a.0.cmp(&b.0) } else { a.1.cmp(&b.1) }
}
