//! Where templates of cells occur in a tree.
//!
//! A template is cut into pieces the size of a leaf. A piece that starts within a leaf ends within
//! the 2x2 block of leaves from there on, so each distinct block is tried once, at its 256 places
//! together. The answer is itself a tree, with a cell at each place. The first piece is tried
//! everywhere, and each later one only where those before it matched. Those are cut only when their
//! turn comes, since a piece takes over twenty times the memory of its leaf.

use num_integer::Integer;

use super::leaf::{self, MAX_PLANES, Rows};
use super::realign::View;
use super::rebuild::{Key, Square};
use super::{Combine, Forest, LEAF_SIDE, NodeId, Plane, Quad, Tree};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::geometry::Point;

/// The most live cells in a template. Each of its leaves is tried by itself, however many are alike.
const MAX_CELLS: u32 = 1 << 28;

/// The cells round a shape that must have state 0.
#[derive(Clone, Copy)]
pub enum Rim {
    None,
    /// All that touch it, also diagonally.
    Square,
    /// The same, but for those at north-east and south-west.
    Hexagonal,
}

impl Rim {
    /// Adding a copy that is moved by each of these in turn gives a shape its rim.
    fn moves(self) -> &'static [(i8, i8)] {
        match self {
            Self::None => &[],
            Self::Square => &[(1, 0), (-1, 0), (0, 1), (0, -1)],
            Self::Hexagonal => &[(1, 0), (0, 1), (-1, -1)],
        }
    }
}

/// The states that some cells must have, counted from the place of a match.
pub struct Template {
    /// The cells whose states are asked for.
    asked: Tree,
    /// Their states, in leaves that line up with those of `asked`.
    shape: Tree,
    /// The piece with the most live cells.
    first: Piece,
}

/// The part of a template within one 16x16 square.
struct Piece {
    corner: Point,
    /// Column, row and state. Live cells come first, since they rule out the most places.
    cells: Vec<[u8; 3]>,
}

impl Template {
    /// Asks for the cells of `shape`, which must have some, and for its `rim`.
    pub fn new(shape: &Tree, rim: Rim, context: &Context) -> Result<Self> {
        let population = shape.population();
        if population > MAX_CELLS.into() {
            let cause =
                format!("{population} cells are too many to look for; the limit is {MAX_CELLS}");
            return Err(Error::Limit(cause));
        }
        let mut asked = shape.occupied(context)?;
        for &(dx, dy) in rim.moves() {
            let moved = asked.shifted(&Point::new(dx, dy));
            asked = asked.combine_within(&moved, Combine::Union, &asked.room_in(context))?;
        }
        let corner =
            asked.bounds().map(|bounds| Point::new(bounds.x, bounds.y)).unwrap_or_default();
        asked = asked.starting_at(corner.clone(), &asked.room_in(context))?;
        let shape = shape.starting_at(corner, &asked.room_in(context))?;

        let (mut fullest, mut most) = (Point::default(), 0);
        for (corner, leaf) in shape.leaves_in(&shape.extent()) {
            context.afford(0)?;
            let live: u32 = leaf::occupied(&leaf).iter().map(|row| row.count_ones()).sum();
            if live > most {
                (fullest, most) = (corner, live);
            }
        }
        let first = Piece::new(&asked.leaf_at(&fullest)[0], &shape, fullest);
        Ok(Self { asked, shape, first })
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> u64 {
        let first = size_of::<Self>() + size_of_val(&self.first.cells[..]);
        self.asked.nodes.bytes() + self.shape.nodes.bytes() + first as u64
    }

    fn later_pieces(&self) -> impl Iterator<Item = Piece> {
        let leaves = self.asked.leaves_in(&self.asked.extent());
        let later = leaves.filter(|(corner, _)| *corner != self.first.corner);
        later.map(|(corner, [asked, ..])| Piece::new(&asked, &self.shape, corner))
    }
}

impl Piece {
    /// The `asked` cells of the leaf of `shape` at `corner`.
    fn new(asked: &Plane, shape: &Tree, corner: Point) -> Self {
        let leaf = shape.leaf_at(&corner);
        let live = leaf::occupied(leaf);
        let dead = std::array::from_fn(|y| asked[y] & !live[y]);
        let places = leaf::places(live).chain(leaf::places(dead));
        let cells = places.map(|(x, y)| [x as u8, y as u8, leaf::get(leaf, x, y)]).collect();
        Self { corner, cells }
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
    pub fn places_of(&self, templates: &[Template], context: &Context) -> Result<Vec<Self>> {
        // A piece may start above the root, or left of it.
        let square = Square { planes: 1, ..self.square_around(&self.origin, self.level.up()) };
        let view = View::with_margin(self, &square);
        let (outline, blocks) =
            square.outline(context, view.root, |level, block| view.split(level, *block))?;
        let leaves = blocks.len() + 1;
        let mut held = outline.bytes + size_of_val(&blocks[..]) as u64;

        let mut hits = vec![Vec::new(); templates.len()];
        let rows = &mut [Rows::default(); MAX_PLANES][..self.nodes.planes()];
        for (number, block) in (1u32..).zip(blocks) {
            view.read(block, rows);
            for (template, hits) in templates.iter().zip(&mut hits) {
                let places = template.first.matches(rows, &[u16::MAX; LEAF_SIDE]);
                if places != Plane::default() {
                    hits.push((number, places));
                    // With room for the list to double.
                    held += 2 * size_of::<(u32, Plane)>() as u64;
                }
            }
            context.afford(held)?;
        }

        let mut found = Vec::new();
        for (template, hits) in templates.iter().zip(hits) {
            let room = &context.beside(held);
            let mut starts = Self::empty(1);
            if !hits.is_empty() {
                let (mut forest, mut ids) = (Forest::new(1, u64::MAX), vec![NodeId::EMPTY; leaves]);
                for (number, places) in hits {
                    ids[number as usize] = forest.leaf(&[places])?;
                    room.afford(forest.bytes())?;
                }
                starts = outline.assemble(room, forest, ids)?.trimmed();
            }
            let Point { x, y } = &template.first.corner;
            let mut places = starts.shifted(&Point::new(-x, -y));
            for piece in template.later_pieces() {
                if places.is_empty() {
                    break;
                }
                places = self.narrow(&places, &piece, &places.room_in(room))?;
            }
            held += places.nodes.bytes();
            context.afford(held)?;
            found.push(places);
        }
        Ok(found)
    }

    /// The cells of a one-plane tree at which x + y is `odd`, or else even.
    pub fn with_parity(&self, odd: bool, context: &Context) -> Result<Self> {
        let keeps_corner = (&self.origin.x + &self.origin.y).is_odd() == odd;
        let split = |level, &id: &NodeId| self.nodes.children(level, id);
        let draw = |&id: &NodeId, leaf: &mut [Plane]| {
            let kept = |y: usize| if y.is_multiple_of(2) == keeps_corner { 0x5555 } else { 0xaaaa };
            leaf[0] = std::array::from_fn(|y| self.nodes.leaf(id)[0][y] & kept(y));
        };
        Square::of(self).build(context, self.root, split, draw).map(Self::trimmed)
    }

    /// Those of `places` where `piece` matches too.
    fn narrow(&self, places: &Self, piece: &Piece, context: &Context) -> Result<Self> {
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
        Square::of(places).build(context, (places.root, view.root), split, draw).map(Self::trimmed)
    }
}
