//! Where an interactive viewer looks: a centre cell and a scale that is a power of two.

use num_bigint::{BigInt, BigUint};

use super::viewport::{Scale, Viewport};
use crate::error::Result;
use crate::geometry::{Point, Rect};

/// Eight pixels a cell.
const CLOSEST: i32 = -3;
/// Fitting stops at two pixels a cell, which leaves a small pattern room to move.
const CLOSEST_FIT: i32 = -1;
/// Further out than any pattern is wide.
const FURTHEST: i32 = 1 << 17;
/// How many cells a followed pattern may stray, so that a pulsing one does not shake the view.
const SLACK: u8 = 3;

/// A view of the plane that pans, zooms and follows, at any distance and any scale.
///
/// ```
/// use lifejump::Rect;
/// use lifejump::render::Camera;
///
/// let mut camera = Camera::default();
/// camera.resize([80, 40]);
/// camera.fit(&Rect::new(0, 0, 1000, 1000));
/// camera.zoom(-1, [40, 20]);
/// assert_eq!(camera.viewport()?.cells().width, (80u32 * 16).into());
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Camera {
    centre: Point,
    /// A pixel is 2^this cells wide.
    zoom: i32,
    size: [u32; 2],
}

impl Camera {
    /// The screen's width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Changes the size of the screen, and keeps the centre and the scale.
    pub fn resize(&mut self, size: [u32; 2]) {
        self.size = size;
    }

    /// The cell in the middle of the screen.
    pub fn centre(&self) -> &Point {
        &self.centre
    }

    /// Puts `cell` in the middle of the screen.
    pub fn look_at(&mut self, cell: Point) {
        self.centre = cell;
    }

    /// How far out it is: a pixel is 2^this cells wide.
    pub fn zoom_level(&self) -> i32 {
        self.zoom
    }

    /// What the screen shows.
    ///
    /// # Errors
    /// As for [`Viewport::new`], if the screen has no pixels or too many.
    pub fn viewport(&self) -> Result<Viewport> {
        let scale = match self.zoom {
            ..0 => Scale::pixels_per_cell(1 << -self.zoom),
            zoom => Scale::cells_per_pixel(BigUint::from(1u8) << zoom),
        };
        // Each pixel keeps its own cells while the view moves, or the picture would shimmer.
        let snapped = |cell: BigInt| cell >> self.zoom.max(0) << self.zoom.max(0);
        let corner = self.cell_at([0, 0]);
        let corner = Point::new(snapped(corner.x), snapped(corner.y));
        Viewport::new(&corner, scale, self.size[0], self.size[1])
    }

    /// Moves so many pixels to the right and down, or a cell if that is more.
    pub fn pan(&mut self, pixels: [i32; 2]) {
        let [dx, dy] = pixels.map(|by| self.cells(by.unsigned_abs()).max(1.into()) * by.signum());
        self.centre = Point::new(&self.centre.x + dx, &self.centre.y + dy);
    }

    /// Zooms out by `steps` powers of two, or in if it is negative, keeping the pixel `pivot` in place.
    pub fn zoom(&mut self, steps: i32, pivot: [u32; 2]) {
        let before = self.cell_at(pivot);
        self.zoom = self.zoom.saturating_add(steps).clamp(CLOSEST, FURTHEST);
        let after = self.cell_at(pivot);
        self.centre.x += before.x - after.x;
        self.centre.y += before.y - after.y;
    }

    /// Shows the whole of `bounds`.
    pub fn fit(&mut self, bounds: &Rect) {
        self.centre = middle(bounds);
        self.zoom = self.fitting_zoom(bounds);
    }

    /// Keeps up with a pattern whose bounds were `old`. If all of it showed, all of it still will.
    pub fn follow(&mut self, old: Option<&Rect>, new: &Rect) {
        if old.is_none_or(|old| self.fitting_zoom(old) <= self.zoom) {
            self.zoom = self.zoom.max(self.fitting_zoom(new));
        }
        let near = |at: &BigInt, goal: BigInt| at.clone().clamp(&goal - SLACK, goal + SLACK);
        let goal = middle(new);
        self.centre = Point::new(near(&self.centre.x, goal.x), near(&self.centre.y, goal.y));
    }

    fn cell_at(&self, pixel: [u32; 2]) -> Point {
        let [dx, dy] = [0, 1].map(|i| self.cells(pixel[i]) - self.cells(self.size[i] / 2));
        Point::new(&self.centre.x + dx, &self.centre.y + dy)
    }

    fn cells(&self, pixels: u32) -> BigInt {
        BigInt::from(pixels) << self.zoom.max(0) >> -self.zoom.min(0)
    }

    /// The closest zoom at which `bounds` shows whole, with room for slack and snapping.
    fn fitting_zoom(&self, bounds: &Rect) -> i32 {
        let zoom = |cells: &BigUint, pixels: u32| {
            let closest = (cells + 2 * SLACK) << -CLOSEST_FIT;
            let room = pixels.saturating_sub(2).max(1);
            ((closest - 1u8) / room).bits().min(FURTHEST as u64) as i32 + CLOSEST_FIT
        };
        zoom(&bounds.width, self.size[0]).max(zoom(&bounds.height, self.size[1]))
    }
}

fn middle(bounds: &Rect) -> Point {
    let half = |side: &BigUint| BigInt::from(side >> 1);
    Point::new(&bounds.x + half(&bounds.width), &bounds.y + half(&bounds.height))
}
