//! A grid as a piece of the infinite plane.
//!
//! A torus is one tile of a plane that repeats. A Klein bottle, a cross-surface and a sphere each
//! make a torus when mirrored or turned copies are set beside them. So whatever lies beyond a joined
//! edge, at any distance, is a copy of some cell of the grid.
//!
//! Here the grid's top-left cell is (0, 0), and axis 0 is x.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::Zero;

use crate::context::{Context, CurrentContext};
use crate::error::Result;
use crate::geometry::{Area, Point, Rect};
use crate::rule::{Grid, Topology, Twist};
use crate::tiles::{Edges, Image, STEP};
use crate::tree::{Combine, Transform, Tree};

/// The shape of a grid.
#[derive(Clone)]
pub struct Surface {
    /// The width and height, 0 meaning infinite.
    pub sides: [i64; 2],
    topology: Topology,
    /// Whether the rule acts on every copy as it does on the grid.
    pub copies_keep_step: bool,
    /// The width and height of the torus that the grid and its `images` make up.
    periods: [i64; 2],
    /// How far that torus slips along the other axis when it repeats along this one.
    slips: [i64; 2],
    /// The other copies in the torus: each is the grid transformed, then moved.
    images: Vec<(Transform, [i64; 2])>,
    /// Stops an operation on trees.
    context: CurrentContext,
    /// The bytes that one may use.
    memory: u64,
}

impl Surface {
    pub fn new(grid: Grid, isotropic: bool, context: &CurrentContext, memory: u64) -> Self {
        use Transform::{FlipX, FlipY, Rotate90, Rotate180, Rotate270};
        let (w, h) = (grid.width as i64, grid.height as i64);
        let (periods, images) = match grid.topology {
            Topology::Plane | Topology::Torus { .. } => ([w, h], vec![]),
            Topology::Klein { twist: Twist::Horizontal, shifted } => {
                ([w, 2 * h], vec![(FlipX, [w - 1 - i64::from(shifted), h])])
            }
            Topology::Klein { twist: Twist::Vertical, shifted } => {
                ([2 * w, h], vec![(FlipY, [w, h - 1 - i64::from(shifted)])])
            }
            Topology::Cross => (
                [2 * w, 2 * h],
                vec![(FlipX, [w - 1, h]), (FlipY, [w, h - 1]), (Rotate180, [-1, -1])],
            ),
            Topology::Sphere => (
                [2 * w, 2 * h],
                vec![(Rotate90, [-1, 0]), (Rotate270, [0, -1]), (Rotate180, [-1, -1])],
            ),
        };
        let slips = match grid.topology {
            Topology::Torus { shift_x, shift_y } => [-shift_y, -shift_x],
            _ => [0, 0],
        };
        let copies_keep_step = isotropic || images.is_empty();
        let topology = grid.topology;
        let context = context.clone();
        Self { sides: [w, h], topology, copies_keep_step, periods, slips, images, context, memory }
    }

    /// The bytes that one operation on trees may use.
    pub fn memory(&self) -> u64 {
        self.memory
    }

    /// The context of an operation on trees that starts now.
    pub fn context(&self) -> Context {
        self.context.get().with_memory(self.memory)
    }

    /// Whether background lies beyond the edges, and not copies.
    pub fn is_walled(&self) -> bool {
        self.topology == Topology::Plane
    }

    /// Whether cells that are moved by `offset` behave as they would have where they were.
    pub fn is_symmetric_under(&self, offset: &Point) -> bool {
        let free = match self.topology {
            Topology::Plane => self.sides.map(|side| side == 0),
            Topology::Torus { .. } => [true; 2],
            Topology::Klein { twist, .. } if self.copies_keep_step => {
                [twist == Twist::Vertical, twist == Twist::Horizontal]
            }
            _ => [false; 2],
        };
        (free[0] || offset.x.is_zero()) && (free[1] || offset.y.is_zero())
    }

    /// A number of generations after each multiple of which to look for a cycle. Ships that go
    /// different ways meet again after a multiple of the side, which leaps of powers of two would
    /// miss. A small grid needs none: its leaps may span it many times.
    pub fn beat(&self) -> Option<u64> {
        let [width, height] = self.sides.map(i64::unsigned_abs);
        (!self.is_walled() && width.min(height) >= 256).then_some(width.max(height))
    }

    /// The fewest cells between `bounds` and an edge.
    pub fn clearance(&self, bounds: &Rect) -> BigUint {
        let gaps = self.finite_axes().flat_map(|axis| {
            let (start, end) = span(bounds, axis);
            [start, self.sides[axis] - end]
        });
        gaps.min().unwrap_or_default().try_into().unwrap_or_default()
    }

    /// The edges within which tiles step the grid.
    pub fn edges(&self) -> Edges {
        let bound = |finite: [i64; 2], far| {
            [0, 1].map(|axis| if self.sides[axis] == 0 { far } else { finite[axis] })
        };
        let area = Area { start: bound([0, 0], -Area::FAR), end: bound(self.sides, Area::FAR) };
        if self.is_walled() {
            return Edges::walled(area);
        }
        let grid = Image { transform: Transform::Identity, offset: [0, 0] };
        let mut images = vec![grid];
        images.extend(self.images.iter().map(|&(transform, offset)| Image { transform, offset }));
        for axis in self.finite_axes() {
            // An image starts up to one torus from the grid, and a slip moves it by up to another.
            let most = STEP as i64 / self.periods[axis] + 3;
            let moved = |(mut image, laps): (Image, i64)| {
                image.offset[axis] += laps * self.periods[axis];
                image.offset[1 - axis] += laps * self.slips[axis] % self.periods[1 - axis].max(1);
                image
            };
            let copies = |&image| (-most..=most).map(move |laps| (image, laps));
            images = images.iter().flat_map(copies).map(moved).collect();
        }
        Edges::joined(
            area,
            images.into_iter().filter(|&image| image != grid),
            self.copies_keep_step,
        )
    }

    /// The grid, which along an infinite axis is taken to end `margin` cells beyond `bounds`.
    pub fn area(&self, bounds: &Rect, margin: &BigInt) -> Rect {
        rect([0, 1].map(|axis| match (self.sides[axis], span(bounds, axis)) {
            (0, (start, end)) => (start - margin, end + margin),
            (side, _) => (BigInt::ZERO, side.into()),
        }))
    }

    /// `tree` without the cells outside the grid.
    pub fn clip(&self, tree: &Tree) -> Result<Tree> {
        let Some(bounds) = tree.bounds() else { return Ok(tree.clone()) };
        let area = self.area(&bounds, &BigInt::ZERO);
        let inside = |axis| {
            let (start, end) = span(&bounds, axis);
            let (first, limit) = span(&area, axis);
            first <= start && end <= limit
        };
        if inside(0) && inside(1) { Ok(tree.clone()) } else { self.crop(tree, &area) }
    }

    /// The cells of the grid, with the copies that lie within `margin` cells of it.
    pub fn unfold(&self, tree: &Tree, margin: &BigInt) -> Result<Tree> {
        if self.is_walled() {
            return Ok(tree.clone());
        }
        let mut tree = self.wrap(self.with_images(tree)?)?;
        for axis in self.finite_axes() {
            // Each round triples the tiles, so a margin of many grids is cheap.
            let mut tiles = BigInt::from(1);
            let mut covered = BigInt::ZERO;
            while covered < *margin {
                covered += &tiles * self.periods[axis];
                // Only the last round may cut into a torus, since the others' are copied whole.
                let kept = if covered < *margin { self.periods } else { self.sides };
                let (start, end) = (-margin, kept[axis] + margin);
                let copy = |laps: &BigInt| {
                    self.slab(&tree.shifted(&self.lap(axis, laps)), axis, &start, &end)
                };
                let mut copies = self.union(&copy(&tiles)?, &copy(&-&tiles)?)?;
                if self.slips[axis] != 0 {
                    copies = self.wrap_axis(copies, 1 - axis)?;
                }
                tree = self.union(&self.slab(&tree, axis, &start, &end)?, &copies)?;
                tiles *= 3;
            }
        }
        Ok(tree)
    }

    /// The cells of the grid moved across its joined edges by a symmetry of any length.
    pub fn roll(&self, tree: &Tree, offset: &Point) -> Result<Tree> {
        self.clip(&self.wrap(self.with_images(tree)?.shifted(offset))?)
    }

    pub fn union(&self, first: &Tree, second: &Tree) -> Result<Tree> {
        match (first.is_empty(), second.is_empty()) {
            (_, true) => Ok(first.clone()),
            (true, _) => Ok(second.clone()),
            _ => first.combine_within(second, Combine::Union, &self.context()),
        }
    }

    fn crop(&self, tree: &Tree, rect: &Rect) -> Result<Tree> {
        tree.crop_within(rect, &self.unlimited())
    }

    /// For an operation that cannot make a tree much larger, but must stop all the same.
    pub fn unlimited(&self) -> Context {
        self.context.get().with_memory(u64::MAX)
    }

    /// The cells from `start` up to `end` along `axis`.
    fn slab(&self, tree: &Tree, axis: usize, start: &BigInt, end: &BigInt) -> Result<Tree> {
        let extent = tree.extent();
        let mut spans = [span(&extent, 0), span(&extent, 1)];
        if *start <= spans[axis].0 && spans[axis].1 <= *end {
            return Ok(tree.clone());
        }
        spans[axis] = (start.clone(), end.clone());
        self.crop(tree, &rect(spans))
    }

    /// The finite axes. One that slips comes first, since wrapping it moves cells along the other.
    fn finite_axes(&self) -> impl Iterator<Item = usize> {
        let axes = if self.slips[1] == 0 { [0, 1] } else { [1, 0] };
        axes.into_iter().filter(|&axis| self.sides[axis] != 0)
    }

    /// The offset between a cell and its copy `laps` tori further along `axis`.
    fn lap(&self, axis: usize, laps: &BigInt) -> Point {
        let along = laps * self.periods[axis];
        let across = laps * self.slips[axis] % self.periods[1 - axis].max(1);
        if axis == 0 { Point::new(along, across) } else { Point::new(across, along) }
    }

    fn with_images(&self, tree: &Tree) -> Result<Tree> {
        self.images.iter().try_fold(tree.clone(), |all, &(transform, [x, y])| {
            self.union(
                &all,
                &tree.transformed_within(transform, &self.unlimited())?.shifted(&Point::new(x, y)),
            )
        })
    }

    /// Moves every cell to its copy in the torus at (0, 0).
    fn wrap(&self, tree: Tree) -> Result<Tree> {
        self.finite_axes().try_fold(tree, |tree, axis| self.wrap_axis(tree, axis))
    }

    fn wrap_axis(&self, tree: Tree, axis: usize) -> Result<Tree> {
        let Some(bounds) = tree.bounds() else { return Ok(tree) };
        let period = BigInt::from(self.periods[axis]);
        let (start, end) = span(&bounds, axis);
        let mut laps = start.div_floor(&period);
        let last = (end - 1u8).div_floor(&period);
        if laps == last {
            return Ok(tree.shifted(&self.lap(axis, &-laps)));
        }
        let mut wrapped = Tree::empty(tree.nodes.planes());
        while laps <= last {
            let piece =
                self.slab(&tree.shifted(&self.lap(axis, &-&laps)), axis, &BigInt::ZERO, &period)?;
            wrapped = self.union(&wrapped, &piece)?;
            laps += 1;
        }
        Ok(wrapped)
    }
}

/// The first line of `rect` along `axis`, and the first beyond it.
fn span(rect: &Rect, axis: usize) -> (BigInt, BigInt) {
    if axis == 0 { (rect.x.clone(), rect.right()) } else { (rect.y.clone(), rect.bottom()) }
}

fn rect([(left, right), (top, bottom)]: [(BigInt, BigInt); 2]) -> Rect {
    let (width, height) = (right - &left, bottom - &top);
    Rect::new(left, top, width, height)
}
