//! Where the viewer looks: a centre cell and a scale that is a power of two.

use lifejump::render::{Scale, Viewport};
use lifejump::{BigInt, BigUint, Point, Rect};

/// Eight dots a cell.
const CLOSEST: i32 = -3;
/// Fitting stops at two dots a cell, which leaves a small pattern room to move.
const CLOSEST_FIT: i32 = -1;
/// Further out than any pattern is wide.
const FURTHEST: i32 = 1 << 17;
/// How many cells a followed pattern may stray, so that a pulsing one does not shake the view.
const SLACK: u8 = 3;

/// A size or position on the screen, in dots: half blocks or the dots of braille.
pub type Dots = [i32; 2];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Camera {
    centre: Point,
    /// A dot is 2^this cells wide.
    zoom: i32,
}

impl Camera {
    pub fn viewport(&self, screen: Dots) -> lifejump::Result<Viewport> {
        let scale = match self.zoom {
            ..0 => Scale::pixels_per_cell(1 << -self.zoom),
            zoom => Scale::cells_per_pixel(BigUint::from(1u8) << zoom),
        };
        // Each dot keeps its own cells while the view moves, or the picture would shimmer.
        let snapped = |cell: BigInt| cell >> self.zoom.max(0) << self.zoom.max(0);
        let corner = self.cell_at([0, 0], screen);
        let corner = Point::new(snapped(corner.x), snapped(corner.y));
        Viewport::new(&corner, scale, screen[0] as u32, screen[1] as u32)
    }

    /// Dots to a cell, spelled as `render --scale` takes it.
    pub fn scale(&self) -> String {
        match self.zoom {
            ..=0 => (1 << -self.zoom).to_string(),
            1..=10 => format!("1/{}", 1 << self.zoom),
            zoom => format!("1/2^{zoom}"),
        }
    }

    pub fn centre(&self) -> &Point {
        &self.centre
    }

    pub fn pan(&mut self, [dx, dy]: Dots) {
        let cells =
            |dots: i32| self.cells(dots.abs()).max(dots.abs().min(1).into()) * dots.signum();
        self.centre = Point::new(&self.centre.x + cells(dx), &self.centre.y + cells(dy));
    }

    /// Zooms out by `steps` powers of two, or in if it is negative, keeping `pivot` in place.
    pub fn zoom(&mut self, steps: i32, pivot: Dots, screen: Dots) {
        let before = self.cell_at(pivot, screen);
        self.zoom = (self.zoom + steps).clamp(CLOSEST, FURTHEST);
        let after = self.cell_at(pivot, screen);
        self.centre.x += before.x - after.x;
        self.centre.y += before.y - after.y;
    }

    pub fn fit(&mut self, bounds: &Rect, screen: Dots) {
        *self = Self { centre: middle(bounds), zoom: fitting_zoom(bounds, screen) };
    }

    /// Keeps up with a pattern whose bounds were `old`. If all of it showed, all of it still will.
    pub fn follow(&mut self, old: Option<&Rect>, new: &Rect, screen: Dots) {
        if old.is_none_or(|old| fitting_zoom(old, screen) <= self.zoom) {
            self.zoom = self.zoom.max(fitting_zoom(new, screen));
        }
        let near = |at: &BigInt, goal: BigInt| at.clone().clamp(&goal - SLACK, goal + SLACK);
        let goal = middle(new);
        self.centre = Point::new(near(&self.centre.x, goal.x), near(&self.centre.y, goal.y));
    }

    fn cell_at(&self, dot: Dots, screen: Dots) -> Point {
        let [dx, dy] = [0, 1].map(|i| self.cells(dot[i]) - self.cells(screen[i] / 2));
        Point::new(&self.centre.x + dx, &self.centre.y + dy)
    }

    fn cells(&self, dots: i32) -> BigInt {
        BigInt::from(dots) << self.zoom.max(0) >> -self.zoom.min(0)
    }
}

fn middle(bounds: &Rect) -> Point {
    let half = |side: &BigUint| BigInt::from(side >> 1);
    Point::new(&bounds.x + half(&bounds.width), &bounds.y + half(&bounds.height))
}

/// The closest zoom at which `bounds` shows whole, with room for slack and snapping.
fn fitting_zoom(bounds: &Rect, screen: Dots) -> i32 {
    let zoom = |cells: &BigUint, dots: i32| {
        let half_dots = (cells + 2 * SLACK) << -CLOSEST_FIT;
        let room = (dots - 2).max(1) as u32;
        ((half_dots - 1u8) / room).bits().min(FURTHEST as u64) as i32 + CLOSEST_FIT
    };
    zoom(&bounds.width, screen[0]).max(zoom(&bounds.height, screen[1]))
}
