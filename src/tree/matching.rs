//! Where templates of cells occur in a tree.
//!
//! A template is cut into pieces the size of a leaf. A piece that starts within a leaf ends within
//! the 2x2 block of leaves from there on, so each distinct block is tried once, at its 256 places
//! together. The answer is itself a tree, with a cell at each place. The first piece is tried
//! everywhere, and each later one only where those before it matched.

use std::cmp::Reverse;

use super::leaf::{self, MAX_PLANES, Rows};
use super::realign::View;
use super::rebuild::{Key, Square};
use super::{Allowance, Combine, Forest, LEAF_SIDE, NodeId, Plane, Quad, Tree};
use crate::error::Result;
use crate::geometry::Point;

/// The states that some cells must have, counted from the place of a match.
pub struct Template {
    /// The one with the most live cells comes first.
    pieces: Vec<Piece>,
}

/// The part of a template within one 16x16 square.
struct Piece {
    corner: Point,
    /// Column, row and state. Live cells come first, since they rule out the most places.
    cells: Vec<[u8; 3]>,
    live: usize,
}

impl Template {
    /// Asks for the cells of `shape`, which must have some, and if `isolated`, for state 0 in all
    /// the others that touch them.
    pub fn new(shape: &Tree, isolated: bool, allowance: Allowance) -> Result<Self> {
        let mut asked = shape.occupied()?;
        for (dx, dy) in [(1, 0), (-1, 0), (0, 1), (0, -1)].into_iter().filter(|_| isolated) {
            let moved = asked.shifted(&Point::new(dx, dy));
            asked = asked.combine_within(&moved, Combine::Union, allowance)?;
        }
        allowance.afford(u64::try_from(asked.population() * 3u8).unwrap_or(u64::MAX))?;
        let corner =
            asked.bounds().map(|bounds| Point::new(bounds.x, bounds.y)).unwrap_or_default();
        let asked = asked.starting_at(corner.clone(), allowance)?;
        let shape = shape.starting_at(corner, allowance)?;

        let (mut pieces, mut bytes) = (Vec::new(), 0);
        for (corner, [asked, ..]) in asked.leaves_in(&asked.extent()) {
            let leaf = shape.leaf_at(&corner);
            let live = leaf::occupied(leaf);
            let dead = std::array::from_fn(|y| asked[y] & !live[y]);
            let places = leaf::places(live).chain(leaf::places(dead));
            let cells =
                Vec::from_iter(places.map(|(x, y)| [x as u8, y as u8, leaf::get(leaf, x, y)]));
            let piece = Piece { corner, cells, live: leaf::places(live).count() };
            bytes += piece.bytes();
            allowance.afford(bytes)?;
            pieces.push(piece);
        }
        pieces.sort_by_key(|piece| Reverse(piece.live));
        Ok(Self { pieces })
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> u64 {
        self.pieces.iter().map(Piece::bytes).sum()
    }
}

impl Piece {
    fn bytes(&self) -> u64 {
        let corner = (self.corner.x.bits() + self.corner.y.bits()) / 8 + 64;
        corner + (size_of::<Self>() + 3 * self.cells.capacity()) as u64
    }

    /// Those of `places`, in the first leaf of a block with these planes, where the piece matches.
    #[inline]
    fn matches(&self, block: &[Rows], places: &Plane) -> Plane {
        let mut places = places.map(u32::from);
        for &[x, y, state] in &self.cells {
            for (bit, rows) in block.iter().enumerate() {
                let flip = u32::from(state >> bit & 1).wrapping_sub(1);
                let rows = &rows[usize::from(y) % LEAF_SIDE..][..LEAF_SIDE];
                places = std::array::from_fn(|row| places[row] & (rows[row] >> x ^ flip));
            }
            if places.iter().fold(0, |any, row| any | row) == 0 {
                return Plane::default();
            }
        }
        places.map(|row| row as u16)
    }
}

/// A node of the places that are left, and the block of the searched tree beside it.
impl Key for (NodeId, Quad) {}

impl Tree {
    /// For each template, which must have this tree's planes, the one-plane tree of its places.
    pub fn places_of(&self, templates: &[Template], allowance: Allowance) -> Result<Vec<Self>> {
        // A piece may start above the root, or left of it.
        let square = Square { planes: 1, ..self.square_around(&self.origin, self.level.up()) };
        let view = View::with_margin(self, &square);
        let (outline, blocks) =
            square.outline(allowance, view.root, |level, block| view.split(level, *block))?;
        let leaves = blocks.len() + 1;
        let mut held = outline.bytes + size_of_val(&blocks[..]) as u64;

        let mut hits = vec![Vec::new(); templates.len()];
        let rows = &mut [Rows::default(); MAX_PLANES][..self.nodes.planes()];
        for (number, block) in (1u32..).zip(blocks) {
            view.read(block, rows);
            for (template, hits) in templates.iter().zip(&mut hits) {
                let places = template.pieces[0].matches(rows, &[u16::MAX; LEAF_SIDE]);
                if places != Plane::default() {
                    hits.push((number, places));
                    held += size_of::<(u32, Plane)>() as u64;
                }
            }
            allowance.afford(held)?;
        }

        let mut found = Vec::new();
        for (template, hits) in templates.iter().zip(hits) {
            let mut starts = Self::empty(1);
            if !hits.is_empty() {
                let (mut forest, mut ids) = (Forest::new(1, u64::MAX), vec![NodeId::EMPTY; leaves]);
                for (number, places) in hits {
                    ids[number as usize] = forest.leaf(&[places])?;
                }
                starts = outline.assemble(allowance, forest, ids)?.trimmed();
            }
            let Point { x, y } = &template.pieces[0].corner;
            let mut places = starts.shifted(&Point::new(-x, -y));
            for piece in &template.pieces[1..] {
                if places.is_empty() {
                    break;
                }
                places = self.narrow(&places, piece, allowance)?;
            }
            held += places.nodes.bytes();
            allowance.afford(held)?;
            found.push(places);
        }
        Ok(found)
    }

    /// Those of `places` where `piece` matches too.
    fn narrow(&self, places: &Self, piece: &Piece, allowance: Allowance) -> Result<Self> {
        let view = View::with_margin(self, &Square::of(&places.shifted(&piece.corner)));
        let split = |level, &(id, block): &(NodeId, Quad)| {
            let (ids, blocks) = (places.nodes.children(level, id), view.split(level, block));
            std::array::from_fn(|i| {
                if ids[i].is_empty() { Default::default() } else { (ids[i], blocks[i]) }
            })
        };
        let draw = |&(id, block): &(NodeId, Quad), leaf: &mut [Plane]| {
            let rows = &mut [Rows::default(); MAX_PLANES][..self.nodes.planes()];
            view.read(block, rows);
            leaf[0] = piece.matches(rows, &places.nodes.leaf(id)[0]);
        };
        Square::of(places)
            .build(allowance, (places.root, view.root), split, draw)
            .map(Self::trimmed)
    }
}
