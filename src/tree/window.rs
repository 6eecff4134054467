//! The part of a tree inside a rectangle, as a new tree or leaf by leaf.
//!
//! At each level one column of nodes holds the rectangle's left edge, and so on for the other
//! three. A node and the edges that run through it therefore say all about its part of the window.

use num_bigint::{BigInt, BigUint};

use super::leaf::{self, MAX_PLANES};
use super::rebuild::{Key, Square};
use super::{LEAF_SIDE, Level, NodeId, Plane, Tree};
use crate::context::Context;
use crate::error::Result;
use crate::geometry::{Point, Rect};

/// The first and last cell of the window along one axis, counted from the tree's origin.
struct Interval([BigUint; 2]);

/// Whether the first and the last cell of an [`Interval`] lie within a node.
type Ends = [bool; 2];

impl Interval {
    fn new(start: BigInt, length: &BigUint, side: &BigInt) -> Option<Self> {
        let last = (&start + BigInt::from(length.clone())).min(side.clone()) - 1u8;
        let first = start.max(BigInt::ZERO);
        (first <= last).then(|| Self([first, last].map(|end| end.into_parts().1)))
    }

    /// The ends within each half of a node of `level`, if that half meets the interval.
    fn halves(&self, level: Level, [has_first, has_last]: Ends) -> [Option<Ends>; 2] {
        let [first, last] = self.0.each_ref().map(|end| end.bit(level.down().0.into()));
        [
            (!(has_first && first)).then_some([has_first, has_last && !last]),
            (!has_last || last).then_some([has_first && first, has_last]),
        ]
    }

    /// One bit for each line of a leaf that is within the interval.
    fn mask(&self, [has_first, has_last]: Ends) -> u16 {
        let low_bits = |end: &BigUint| end.iter_u32_digits().next().unwrap_or(0) % LEAF_SIDE as u32;
        let [first, last] = self.0.each_ref().map(low_bits);
        let from_first = if has_first { u16::MAX << first } else { u16::MAX };
        from_first & if has_last { u16::MAX >> (15 - last) } else { u16::MAX }
    }
}

/// The part of a node that lies in the window.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Part {
    id: NodeId,
    x: Ends,
    y: Ends,
}

impl Key for Part {}

struct Window<'a> {
    tree: &'a Tree,
    x: Interval,
    y: Interval,
}

impl<'a> Window<'a> {
    /// `None` if `rect` misses the root.
    fn new(tree: &'a Tree, rect: &Rect) -> Option<Self> {
        let side = tree.side();
        let x = Interval::new(&rect.x - &tree.origin.x, &rect.width, &side)?;
        let y = Interval::new(&rect.y - &tree.origin.y, &rect.height, &side)?;
        Some(Self { tree, x, y })
    }

    fn root(&self) -> Part {
        Part { id: self.tree.root, x: [true; 2], y: [true; 2] }
    }

    fn split(&self, level: Level, part: Part) -> [Part; 4] {
        let children = self.tree.nodes.children(level, part.id);
        let (columns, rows) = (self.x.halves(level, part.x), self.y.halves(level, part.y));
        std::array::from_fn(|i| match (children[i], columns[i % 2], rows[i / 2]) {
            (id, Some(x), Some(y)) if !id.is_empty() => Part { id, x, y },
            _ => Part::default(),
        })
    }

    fn draw(&self, part: Part, leaf: &mut [Plane]) {
        let (columns, rows) = (self.x.mask(part.x), self.y.mask(part.y));
        for (new, old) in leaf.iter_mut().zip(self.tree.nodes.leaf(part.id)) {
            *new = std::array::from_fn(|y| if rows >> y & 1 == 1 { old[y] & columns } else { 0 });
        }
    }
}

impl Tree {
    /// The cells inside `rect`. Only the nodes that meet it are visited, each distinct one once.
    pub fn crop(&self, rect: &Rect) -> Result<Self> {
        self.crop_within(rect, &Context::unlimited())
    }

    /// [`Tree::crop`] within a context.
    pub fn crop_within(&self, rect: &Rect, context: &Context) -> Result<Self> {
        let Some(window) = Window::new(self, rect) else {
            return Ok(Self::empty(self.nodes.planes()));
        };
        let split = |level, part: &Part| window.split(level, *part);
        let draw = |part: &Part, leaf: &mut [Plane]| window.draw(*part, leaf);
        Square::of(self).build(context, window.root(), split, draw).map(Self::trimmed)
    }

    /// The tree of `planes` planes in which each cell of `rect`, and no other, has `state`.
    pub fn filled(rect: &Rect, planes: usize, state: u8) -> Result<Self> {
        let level = Level::with_bits(rect.width.bits().max(rect.height.bits()));
        let square = Square { level, origin: Point::new(rect.x.clone(), rect.y.clone()), planes };
        let draw = |_: &NodeId, leaf: &mut [Plane]| {
            for (bit, plane) in leaf.iter_mut().enumerate() {
                plane.fill(u16::MAX * u16::from(state >> bit & 1));
            }
        };
        square.build(&Context::unlimited(), NodeId(1), |_, &id| [id; 4], draw)?.crop(rect)
    }

    /// The square of the root.
    pub fn extent(&self) -> Rect {
        Rect::new(self.origin.x.clone(), self.origin.y.clone(), self.side(), self.side())
    }

    /// The leaves that meet `rect`, cut to it, each with its top-left cell. Unused planes are blank.
    pub fn leaves_in(
        &self,
        rect: &Rect,
    ) -> impl Iterator<Item = (Point, [Plane; MAX_PLANES])> + use<'_> {
        let window = Window::new(self, rect);
        let mut stack = Vec::from_iter(window.iter().map(|window| (self.level, 0, window.root())));
        let mut offset = Point::default();
        std::iter::from_fn(move || {
            let window = window.as_ref()?;
            loop {
                let (level, quarter, part) = stack.pop()?;
                offset.x.set_bit(level.0.into(), quarter & 1 != 0);
                offset.y.set_bit(level.0.into(), quarter & 2 != 0);
                if level == Level::LEAF {
                    let mut leaf = [Plane::default(); MAX_PLANES];
                    window.draw(part, &mut leaf);
                    let corner = Point::new(&self.origin.x + &offset.x, &self.origin.y + &offset.y);
                    return Some((corner, leaf));
                }
                let quarters = window.split(level, part).into_iter().enumerate().rev();
                let occupied = quarters.filter(|(_, part)| !part.id.is_empty());
                stack.extend(occupied.map(|(quarter, part)| (level.down(), quarter, part)));
            }
        })
    }

    /// The cells inside `rect` with their states, leaf by leaf.
    pub fn cells_in(&self, rect: &Rect) -> impl Iterator<Item = (Point, u8)> + use<'_> {
        self.leaves_in(rect).flat_map(|(corner, cells)| {
            leaf::places(leaf::occupied(&cells)).map(move |(x, y)| {
                (Point::new(&corner.x + x, &corner.y + y), leaf::get(&cells, x, y))
            })
        })
    }
}
