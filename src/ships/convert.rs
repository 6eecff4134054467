//! Copies cells between a [`Tree`] and [`Flight`], and measures them without a copy.

use num_bigint::BigUint;

use super::flight::Flight;
use super::lanes::Body;
use super::neighbourhood::{Neighbourhood, without_ships};
use super::shapes::{ShapeId, Window, Xy};
use crate::error::Result;
use crate::geometry::{Area, Point, Rect};
use crate::kernel::Kernel;
use crate::tiles::{Place, WINDOW};
use crate::tree::{Level, Moments, Tree};

/// Up to this level, the places of ships fit their index with room to travel.
pub const DEEPEST: Level = Level(46);
/// With more bytes of nodes than this, ships are lifted before they have been drawn into tiles.
const LIFT_AT_ONCE: u64 = 4096;
/// About the nanoseconds that a leaf or a ship takes to copy.
pub const COPY_COST: u64 = 300;
/// The same for the moments of one plane of a tile, and for those of a ship.
const TILE_MOMENTS_COST: u64 = 80;
const SHIP_MOMENTS_COST: u64 = 20;

impl Flight {
    /// The cells of `tree`, which is no deeper than [`DEEPEST`], in the leaves that touch `area`.
    /// Without `lifts` they stay in tiles. Now and then it shows `check` what it has, and gives up
    /// if that fails.
    pub fn of(
        tree: &Tree,
        area: &Area,
        kernel: &Kernel,
        lifts: bool,
        check: impl Fn(&Self) -> Result<()>,
    ) -> Result<Self> {
        debug_assert!(tree.level <= DEEPEST);
        // Counting from the centre keeps the tree's grid, and so its memo, across the round trip.
        let half = 1i64 << tree.level.down().0;
        let anchor = Point { x: &tree.origin.x + half, y: &tree.origin.y + half };
        let mut flight = Self::new(kernel, anchor, lifts);
        if tree.nodes.bytes() > LIFT_AT_ONCE {
            flight.make_catalogue();
        }
        let nodes = &*tree.nodes;
        let mut ships = Vec::new();
        let mut next_check = 0;
        let mut stack = vec![(Neighbourhood::alone(tree.level, tree.root), -half, -half)];
        while let Some((around, x, y)) = stack.pop() {
            let side = 1 << around.level.0;
            if area.meet(&Area { start: [x, y], end: [x + side, y + side] }).is_none() {
                continue;
            }
            if around.level > Level::LEAF {
                let side = 1 << around.level.down().0;
                for (at, child) in nodes.children(around.level, around.node()).iter().enumerate() {
                    if !child.is_empty() {
                        let [dx, dy] = [at % 2, at / 2].map(|half| side * half as i64);
                        stack.push((around.child(nodes, at), x + dx, y + dy));
                    }
                }
                continue;
            }
            for plane in 0..kernel.planes() {
                let found =
                    |shape, [dx, dy]: Xy| ships.push(Body { origin: [x + dx, y + dy], shape });
                let rest = without_ships(&flight.catalogue, &around.rows(nodes, plane), found);
                flight.tiles.flip(x, y, plane, &rest);
            }
            ships.drain(..).for_each(|ship| _ = flight.add_ship(ship));
            flight.cost += COPY_COST;
            if flight.cost >= next_check {
                check(&flight)?;
                next_check = flight.cost + 64 * COPY_COST;
            }
        }
        flight.tiles.postpone_tidying();
        Ok(flight)
    }

    /// Its cells, ready to be read a window at a time.
    pub fn drawing(&self) -> Drawing<'_> {
        let mut ships = Vec::new();
        for ship in self.ships() {
            let place = ship.place(&self.catalogue, self.now);
            let size = self.catalogue[ship.shape].size;
            let [columns, rows] = [0, 1].map(|at| {
                place[at].div_euclid(WINDOW)..=(place[at] + size[at] - 1).div_euclid(WINDOW)
            });
            for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
                let at = [place[0] - x * WINDOW, place[1] - y * WINDOW].map(|at| at as i8);
                ships.push(((x, y), at, ship.shape));
            }
        }
        ships.sort_unstable_by_key(|&(window, ..)| window);
        Drawing { flight: self, ships }
    }

    /// The number of cells.
    pub fn population(&self) -> BigUint {
        let cells = |ship: Body| u64::from(self.catalogue[ship.shape].population(self.frame));
        (self.tiles.count() + self.ships().map(cells).sum::<u64>()).into()
    }

    /// The moments of the cells, counted from the anchor, and what finding them has cost. A ship counts
    /// only if the corner of its box `is_own`.
    pub fn moments(&self, is_own: impl Fn(Xy) -> bool) -> (Moments, u64) {
        let mut sum = Moments::default();
        let mut cost = 0;
        for patch in self.tiles.patches() {
            for plane in 0..self.kernel.planes() {
                sum += Moments::of_rows(patch.rows(plane), plane).shifted([patch.x, patch.y]);
                cost += TILE_MOMENTS_COST;
            }
        }
        let frames = self.catalogue.shapes().iter().map(|shape| &shape.frames[self.frame]);
        let of_shapes = Vec::from_iter(frames.map(|rows| Moments::of_rows(rows.clone(), 0)));
        for ship in self.ships() {
            let place = ship.place(&self.catalogue, self.now);
            if is_own(place) {
                sum += of_shapes[usize::from(ship.shape.0)].shifted(place);
            }
            cost += SHIP_MOMENTS_COST;
        }
        (sum, cost)
    }

    /// The smallest rectangle around the cells, if there are any.
    pub fn bounds(&self) -> Option<Rect> {
        let ships = self.ships().filter_map(|ship| {
            let cells = Area::of_rows(&self.catalogue[ship.shape].frames[self.frame])?;
            Some(cells.moved(ship.place(&self.catalogue, self.now)))
        });
        let ships = Area::around(ships).map(|area| area.placed_at(&self.anchor));
        ships.into_iter().chain(self.tiles.bounds()).reduce(|a, b| a.enclosing(&b))
    }
}

/// The cells of [`Flight`], by windows of 32x32.
pub struct Drawing<'a> {
    flight: &'a Flight,
    /// Each ship under each window that it touches, with its place in that window.
    ships: Vec<(Place, [i8; 2], ShapeId)>,
}

impl Drawing<'_> {
    /// The windows that may have cells, some of them several times.
    pub fn windows(&self) -> impl Iterator<Item = Place> {
        self.flight.tiles.windows().into_iter().chain(self.ships.iter().map(|&(window, ..)| window))
    }

    /// One plane of a window.
    pub fn read(&self, window @ (x, y): Place, plane: usize) -> Window {
        let Flight { tiles, catalogue, frame, .. } = self.flight;
        let mut rows = tiles.window(x * WINDOW, y * WINDOW, plane);
        let ships = self.ships[self.ships.partition_point(|ship| ship.0 < window)..].iter();
        for &(_, [left, top], shape) in ships.take_while(|ship| ship.0 == window) {
            for (y, &cells) in (top..).zip(&catalogue[shape].frames[*frame]) {
                if let Some(row) = usize::try_from(y).ok().and_then(|y| rows.get_mut(y)) {
                    *row |= (u64::from(cells) << (left + 16) >> 16) as u32;
                }
            }
        }
        rows
    }
}
