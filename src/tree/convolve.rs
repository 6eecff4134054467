//! A copy of a shape at each cell of a tree of places: the convolution of the two.
//!
//! The copies of one node of a shape, at the places within one node of the same level, cover a 2x2
//! block of squares of that level. So a square of the result is the union of a few *terms*: a pair
//! of nodes, and which square of their block is meant. Equal lists of terms are worked out once.

use super::leaf::{self, MAX_PLANES};
use super::rebuild::{Key, Square, heap_bytes};
use super::{LEAF_SIDE, Level, NodeId, Plane, Tree};
use crate::context::Context;
use crate::error::Result;
use crate::geometry::Point;

/// One quarter of the copies of `shape` at `places`, which are nodes of the trees of one `pair`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Term {
    pair: u32,
    places: NodeId,
    shape: NodeId,
    quarter: u8,
}

/// Sorted, without repeats.
impl Key for Vec<Term> {
    fn heap_bytes(&self) -> usize {
        heap_bytes(self)
    }
}

impl Tree {
    /// For each pair of a one-plane tree of places and a shape of `planes` planes, the shape moved
    /// by each place. Where copies overlap, the highest state wins.
    pub fn convolve(pairs: &[[Self; 2]], planes: usize, context: &Context) -> Result<Self> {
        let mut context = context.clone();
        let pairs = || pairs.iter().filter(|pair| !pair.iter().any(Self::is_empty));
        let corners = pairs().map(|[places, shape]| places.shifted(&shape.origin).origin);
        let least = |a: Point, b: Point| Point { x: a.x.min(b.x), y: a.y.min(b.y) };
        let Some(origin) = corners.reduce(least) else { return Ok(Self::empty(planes)) };
        // The terms of all pairs must lie on one grid.
        let mut aligned = Vec::new();
        for [places, shape] in pairs() {
            let start = Point::new(&origin.x - &places.origin.x, &origin.y - &places.origin.y);
            let shape = shape.starting_at(start, &context)?;
            context = shape.room_in(&context);
            aligned.push([places.clone(), shape]);
        }
        let level =
            aligned.as_flattened().iter().map(|tree| tree.level).fold(Level::LEAF, Ord::max);
        let roots = (0..).zip(&aligned).map(|(pair, [places, shape])| Term {
            pair,
            places: places.root,
            shape: shape.root,
            quarter: 0,
        });
        let split = |level, terms: &Vec<Term>| split(&aligned, level, terms);
        let draw = |terms: &Vec<Term>, leaf: &mut [Plane]| {
            terms.iter().for_each(|term| draw(&aligned[term.pair as usize], term, leaf));
        };
        let square = Square { level: level.up(), origin, planes };
        square.build(&context, roots.collect(), split, draw).map(Self::trimmed)
    }
}

fn split(pairs: &[[Tree; 2]], level: Level, terms: &[Term]) -> [Vec<Term>; 4] {
    let mut quarters = <[Vec<Term>; 4]>::default();
    for term in terms {
        let [places, shape] = &pairs[term.pair as usize];
        let occupied = |tree: &Tree, id| {
            (0u8..).zip(tree.children(level, id)).filter(|(_, child)| !child.is_empty())
        };
        for (i, places) in occupied(places, term.places) {
            for (j, shape) in occupied(shape, term.shape) {
                for quarter in 0..4 {
                    // In halves of the square, counted from its own corner.
                    let at = |bit: u8| {
                        let sum = (i >> bit & 1) + (j >> bit & 1) + (quarter >> bit & 1);
                        usize::from(sum.wrapping_sub(2 * (term.quarter >> bit & 1)))
                    };
                    if let (x @ 0..2, y @ 0..2) = (at(0), at(1)) {
                        quarters[2 * y + x].push(Term { places, shape, quarter, ..*term });
                    }
                }
            }
        }
    }
    for terms in &mut quarters {
        terms.sort_unstable();
        terms.dedup();
    }
    quarters
}

fn draw([places, shape]: &[Tree; 2], term: &Term, leaf: &mut [Plane]) {
    let blank = Plane::default();
    let [east, south] = [1, 2].map(|bit| usize::from(term.quarter & bit != 0));
    // The shape is in the corner of a block opposite the quarter, and a window moves over it.
    let mut blocks = [leaf::Rows::default(); MAX_PLANES];
    for (rows, plane) in blocks.iter_mut().zip(shape.nodes.leaf(term.shape)) {
        let mut leaves = [&blank; 4];
        leaves[3 - 2 * south - east] = plane;
        *rows = leaf::joined(leaves);
    }
    let copy = &mut [blank; MAX_PLANES][..leaf.len()];
    for (x, y) in leaf::places(places.nodes.leaf(term.places)[0]) {
        for (plane, rows) in copy.iter_mut().zip(&blocks) {
            *plane = leaf::window(rows, LEAF_SIDE - x, LEAF_SIDE - y);
        }
        keep_highest(leaf, copy);
    }
}

/// Gives each cell of `leaf` its state in `other`, where that is higher.
fn keep_highest(leaf: &mut [Plane], other: &[Plane]) {
    let mut higher = Plane::default();
    for (old, new) in leaf.iter().zip(other) {
        higher = std::array::from_fn(|y| new[y] & !old[y] | higher[y] & !(new[y] ^ old[y]));
    }
    for (old, new) in leaf.iter_mut().zip(other) {
        *old = std::array::from_fn(|y| new[y] & higher[y] | old[y] & !higher[y]);
    }
}
