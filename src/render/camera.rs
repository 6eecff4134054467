//! Where an interactive viewer looks: a centre cell and a scale.

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::footprint::Footprint;
use super::tiling::TileShape;
use super::viewport::{Scale, Viewport};
use crate::error::Result;
use crate::geometry::{Point, Rect};

/// The zoom is counted in this many parts of a doubling.
const DOUBLING: i32 = 1 << 10;
/// A place within a cell is counted in this many parts of its side.
const CELL_PARTS: f64 = (1u64 << 32) as f64;
/// Eight pixels a cell, and 128 for a fine camera.
const CLOSEST: i32 = -3 * DOUBLING;
const CLOSEST_FINE: i32 = -7 * DOUBLING;
/// Fitting stops at two pixels a cell, which leaves a small pattern room to move.
const CLOSEST_FIT: i32 = -1;
/// A fine camera stops when so many cells span the shorter side of the screen.
const FEWEST_FITTED: u32 = 40;
/// Further out than any pattern is wide.
const FURTHEST: i32 = (1 << 17) * DOUBLING;
/// How many cells a followed pattern may stray, so that a pulsing one does not shake the view.
const SLACK: u8 = 3;

/// A view of the plane that pans, zooms and follows, at any distance and any scale.
///
/// The default one suits a screen of few dots: its scale is a power of two, and it moves by whole
/// cells. For a screen of pixels there is [`Camera::fine`].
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
#[cfg_attr(feature = "editor", derive(serde::Serialize, serde::Deserialize))]
pub struct Camera {
    centre: Point,
    /// Where in that cell the middle of the screen lies, in [`CELL_PARTS`].
    within: [u32; 2],
    /// A pixel is about 2^(this / [`DOUBLING`]) cells wide.
    zoom: i32,
    size: [u32; 2],
    is_fine: bool,
    hexagonal: bool,
}

impl Camera {
    /// A camera that moves by single pixels, shows a cell at any whole number of them up to 128, and
    /// can draw hexagons.
    pub fn fine() -> Self {
        Self { is_fine: true, zoom: -4 * DOUBLING, ..Self::default() }
    }

    /// Says whether cells are hexagons. Only a fine camera draws them so.
    pub fn set_hexagonal(&mut self, hexagonal: bool) {
        self.hexagonal = hexagonal && self.is_fine;
    }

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
        self.within = [0; 2];
    }

    /// How far out it is: a pixel is 2^this cells wide, to the nearest power.
    pub fn zoom_level(&self) -> i32 {
        (self.zoom + DOUBLING / 2).div_euclid(DOUBLING)
    }

    /// How far in it is: a cell is 2^this pixels wide.
    pub fn magnification(&self) -> f64 {
        (self.shape().side as f64).log2() - f64::from(self.shift())
    }

    /// Goes to the nearest [`magnification`](Self::magnification) that it has.
    pub fn set_magnification(&mut self, magnification: f64) {
        let unit = if self.is_fine { 1 } else { DOUBLING };
        let units = (-magnification * f64::from(DOUBLING / unit)).round() as i32;
        let closest = if self.is_fine { CLOSEST_FINE } else { CLOSEST };
        self.zoom = units.saturating_mul(unit).clamp(closest, FURTHEST);
    }

    /// What the screen shows.
    ///
    /// # Errors
    /// As for [`Viewport::new`], if the screen has no pixels or too many.
    pub fn viewport(&self) -> Result<Viewport> {
        let (shape, shift) = (self.shape(), self.shift());
        let scale = Scale { pixels: shape.side as u16, cells: BigUint::from(1u8) << shift };
        let centre = shape.corner_of(&self.centre.x, &self.centre.y);
        let [across, down] = self.within.map(|parts| f64::from(parts) / CELL_PARTS);
        let slant = if self.hexagonal { down / 2.0 } else { 0.0 };
        let within = [(across - slant) * shape.side as f64, down * shape.pitch() as f64];
        let edge = |centre: BigInt, axis: usize| {
            let half = self.size[axis] / 2;
            let half = if self.is_fine { half } else { half - half % shape.side as u32 };
            // The middle of a cell may lie halfway between two pixels, and must always round alike.
            let middle = centre + (within[axis] + 0.001).round() as i64;
            // Each pixel keeps its own cells while the view moves, or the picture would shimmer.
            ((middle >> shift) - half) << shift
        };
        let corner = Point::new(edge(centre.x, 0), edge(centre.y, 1));
        Viewport::of_ticks(corner, scale, self.hexagonal, self.size)
    }

    /// Moves so many pixels to the right and down, and unless it is fine, at least a cell.
    pub fn pan(&mut self, pixels: [i32; 2]) {
        let least = if self.is_fine { 1 } else { self.shape().side as u32 };
        let to = pixels.map(|by| f64::from(by.unsigned_abs().max(least)) * f64::from(by.signum()));
        self.travel([0.0; 2], to);
    }

    /// Zooms out by `steps` powers of two, or in if it is negative, keeping the pixel `pivot` in place.
    pub fn zoom(&mut self, steps: i32, pivot: [u32; 2]) {
        self.magnify(-f64::from(steps), pivot);
    }

    /// Zooms in by `doublings`, or out if it is negative, keeping the pixel `pivot` in place. In a
    /// fine camera, fractions add up.
    pub fn magnify(&mut self, doublings: f64, pivot: [u32; 2]) {
        let middle = self.size.map(|side| f64::from(side / 2));
        let pivot = pivot.map(|pixel| f64::from(pixel) + 0.5);
        self.travel(middle, pivot);
        self.set_magnification(doublings - f64::from(self.zoom) / f64::from(DOUBLING));
        self.travel(pivot, middle);
    }

    /// Shows the whole of `bounds`.
    pub fn fit(&mut self, bounds: &Rect) {
        self.look_at(bounds.middle());
        self.zoom = self.fitting_zoom(bounds);
        if self.is_fine {
            self.within = [&bounds.width, &bounds.height].map(|side| u32::from(side.bit(0)) << 31);
        }
    }

    /// Keeps up with a pattern whose bounds were `old`. If all of it showed, all of it still will.
    pub fn follow(&mut self, old: Option<&Rect>, new: &Rect) {
        if old.is_none_or(|old| self.fitting_zoom(old) <= self.zoom) {
            self.zoom = self.zoom.max(self.fitting_zoom(new));
        }
        let near = |at: &BigInt, goal: BigInt| at.clone().clamp(&goal - SLACK, goal + SLACK);
        let goal = new.middle();
        self.centre = Point::new(near(&self.centre.x, goal.x), near(&self.centre.y, goal.y));
    }

    /// The shape of a cell, or zoomed out, of a pixel.
    fn shape(&self) -> TileShape {
        let side = (-f64::from(self.zoom.min(0)) / f64::from(DOUBLING)).exp2().round() as usize;
        // Every other row of hexagons lies half a side further left.
        let odd = if self.hexagonal && side > 1 { side % 2 } else { 0 };
        TileShape { hexagonal: self.hexagonal, side: side - odd }
    }

    /// A tile is 2^this cells wide.
    fn shift(&self) -> u32 {
        self.zoom_level().max(0) as u32
    }

    /// Moves as far as it is from `from` to `to`, in pixels.
    fn travel(&mut self, from: [f64; 2], to: [f64; 2]) {
        let (shape, shift) = (self.shape(), self.shift());
        if !self.is_fine || shift > 0 {
            let tiles = |pixels: f64| pixels as i64 / shape.side as i64;
            let [dx, dy] = [0, 1].map(|i| BigInt::from(tiles(to[i]) - tiles(from[i])) << shift);
            let slant = if self.hexagonal { &dy >> 1u8 } else { BigInt::ZERO };
            self.centre.x += dx + slant;
            self.centre.y += dy;
            return;
        }
        let down = (to[1] - from[1]) / shape.pitch() as f64;
        let slant = if self.hexagonal { down / 2.0 } else { 0.0 };
        let across = (to[0] - from[0]) / shape.side as f64 + slant;
        let cell = [&mut self.centre.x, &mut self.centre.y];
        for ((cell, within), by) in cell.into_iter().zip(&mut self.within).zip([across, down]) {
            let place = f64::from(*within) / CELL_PARTS + by;
            *cell += place.floor() as i64;
            *within = ((place - place.floor()) * CELL_PARTS) as u32;
        }
    }

    /// The closest zoom at which `bounds` shows whole, with room for slack and snapping.
    fn fitting_zoom(&self, bounds: &Rect) -> i32 {
        let footprint = Footprint::of_rect(bounds, self.hexagonal).rect;
        let width = footprint.width >> u8::from(self.hexagonal);
        let across = self.fitting_zoom_of(width + 2 * SLACK, self.size[0]);
        across.max(self.fitting_zoom_of(footprint.height + 2 * SLACK, self.size[1]))
    }

    fn fitting_zoom_of(&self, cells: BigUint, pixels: u32) -> i32 {
        // A page has its controls near the edges.
        let margin = if self.is_fine { pixels / 8 } else { 0 };
        let room = pixels.saturating_sub(margin + 2).max(1);
        if let Some(cells) = cells.to_u32().filter(|&cells| self.is_fine && cells <= room) {
            let largest = (self.size[0].min(self.size[1]) / FEWEST_FITTED).max(1);
            let side = (room / cells).min(largest);
            let zoom = (-f64::from(side).log2() * f64::from(DOUBLING)).round() as i32;
            return zoom.max(CLOSEST_FINE);
        }
        let doublings = (((cells << -CLOSEST_FIT) - 1u8) / room).bits();
        (doublings.min((FURTHEST / DOUBLING) as u64) as i32 + CLOSEST_FIT) * DOUBLING
    }
}
