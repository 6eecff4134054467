//! Which part of the plane a picture shows, and how large.
//!
//! Positions are kept in *ticks*. A tick is the smaller of a cell and a pixel, so both are a whole
//! number of ticks and nothing is ever rounded, however far out the viewport is.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, ToPrimitive};

use super::footprint::Footprint;
use super::tiling::{TileShape, Tiling};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};

/// A whole number of pixels to a cell, or of cells to a pixel.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Scale {
    /// The side of a cell in ticks. This or `cells` is 1.
    pub(super) pixels: u16,
    /// The side of a pixel in ticks.
    pub(super) cells: BigUint,
}

impl Scale {
    /// Each cell is a square of `pixels` pixels a side. Zero counts as one.
    pub fn pixels_per_cell(pixels: u16) -> Self {
        Self { pixels: pixels.max(1), cells: BigUint::one() }
    }

    /// Each pixel is a square of `cells` cells a side. Zero counts as one.
    pub fn cells_per_pixel(cells: impl Into<BigUint>) -> Self {
        Self { pixels: 1, cells: cells.into().max(BigUint::one()) }
    }

    /// The rectangle of ticks that `area` takes up.
    pub(super) fn ticks_of(&self, Footprint { rect, hexagonal }: &Footprint) -> Rect {
        let shape = TileShape { hexagonal: *hexagonal, side: self.pixels.into() };
        let halves = u8::from(*hexagonal);
        // Rows are slanted by whole ticks, so with an odd side they can lie one further right.
        let spare = usize::from(halves) * (shape.side % 2);
        Rect {
            x: (&rect.x * shape.side) >> halves,
            y: &rect.y * shape.pitch(),
            width: ((&rect.width * shape.side + halves) >> halves) + spare,
            height: &rect.height * shape.pitch() + shape.tip(),
        }
    }
}

/// A rectangle of pixels, laid over the plane at some [`Scale`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Viewport {
    /// The top-left corner, in ticks.
    corner: Point,
    pub(super) scale: Scale,
    hexagonal: bool,
    width: u32,
    height: u32,
}

impl Viewport {
    /// The longest side that a picture may have, in pixels.
    pub const MAX_SIDE: u32 = u16::MAX as u32;
    /// The most pixels that a picture may have, which is 8192 by 8192.
    pub const MAX_PIXELS: u64 = 1 << 26;

    /// `width` by `height` pixels of square cells, with the cell `corner` at the top left.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a size of zero, and [`Error::Limit`] past [`Self::MAX_SIDE`] or
    /// [`Self::MAX_PIXELS`].
    pub fn new(corner: &Point, scale: Scale, width: u32, height: u32) -> Result<Self> {
        let (width, height) = checked_size(&width.into(), &height.into())?;
        let corner = Point::new(&corner.x * scale.pixels, &corner.y * scale.pixels);
        Ok(Self { corner, scale, hexagonal: false, width, height })
    }

    /// `width` by `height` pixels from the tick `corner`.
    pub(super) fn of_ticks(
        corner: Point,
        scale: Scale,
        hexagonal: bool,
        [width, height]: [u32; 2],
    ) -> Result<Self> {
        let (width, height) = checked_size(&width.into(), &height.into())?;
        Ok(Self { corner, scale, hexagonal, width, height })
    }

    /// The viewport with `area` in its middle.
    pub(super) fn centred(area: &Footprint, scale: Scale, width: u32, height: u32) -> Self {
        let edge = |start: BigInt, ticks: BigUint, pixels: u32| {
            start - ((BigInt::from(&scale.cells * pixels) - BigInt::from(ticks)) >> 1)
        };
        let ticks = scale.ticks_of(area);
        let (x, y) = (edge(ticks.x, ticks.width, width), edge(ticks.y, ticks.height, height));
        Self { corner: Point { x, y }, scale, hexagonal: area.hexagonal, width, height }
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The viewport after moving (`dx`, `dy`) / `divisor` cells, to the nearest pixel or cell,
    /// whichever is smaller. Fractions let it glide beside a spaceship. A divisor of zero counts
    /// as one.
    #[must_use]
    pub fn shifted(
        &self,
        dx: impl Into<BigInt>,
        dy: impl Into<BigInt>,
        divisor: impl Into<BigUint>,
    ) -> Self {
        let divisor = BigInt::from(divisor.into().max(BigUint::one()));
        let rounded =
            |ticks: BigInt, divisor: BigInt| (ticks + (&divisor >> 1u8)).div_floor(&divisor);
        let (shape, dx, dy) = (self.shape(), dx.into(), dy.into());
        let x = match self.hexagonal {
            true => rounded((2 * dx - &dy) * shape.side, 2 * &divisor),
            false => rounded(dx * shape.side, divisor.clone()),
        };
        let y = rounded(dy * shape.pitch(), divisor);
        Self { corner: Point::new(&self.corner.x + x, &self.corner.y + y), ..self.clone() }
    }

    /// A rectangle that holds every cell that shows, whole or in part.
    pub fn cells(&self) -> Rect {
        let (Point { x, y }, tiling) = self.tiling();
        let columns = tiling.shape.first_column(tiling.rows() - 1) + tiling.columns();
        Rect { x, y, width: &self.scale.cells * columns, height: &self.scale.cells * tiling.rows() }
    }

    /// The cell under a pixel, which may lie outside. Zoomed out, it is the first of the pixel's.
    pub fn cell_at(&self, [x, y]: [i32; 2]) -> Point {
        let tile = BigInt::from(self.scale.cells.clone());
        let corner = Point::new(&self.corner.x + &tile * x, &self.corner.y + &tile * y);
        let (first, tiling) = Self { corner, ..self.clone() }.tiling();
        let (column, row) = tiling.tile_at(0, 0);
        Point::new(first.x + &tile * column, first.y + &tile * row)
    }

    /// The corners of a polygon around `cells`, in pixels. It is cut off a little beyond the
    /// picture, and is empty if none of the cells is that near.
    pub fn outline(&self, cells: &Rect) -> Vec<[f64; 2]> {
        const MARGIN_TILES: u8 = 8;
        let margin = BigInt::from(&self.scale.cells * MARGIN_TILES);
        let shown = self.cells();
        let left = (&shown.x - &margin).max(cells.x.clone());
        let top = (&shown.y - &margin).max(cells.y.clone());
        let right = (shown.right() + &margin).min(cells.right());
        let bottom = (shown.bottom() + &margin).min(cells.bottom());
        if left >= right || top >= bottom {
            return Vec::new();
        }
        let shape = self.shape();
        let [side, pitch, tip] = [shape.side, shape.pitch(), shape.tip()].map(|it| it as f64);
        if self.hexagonal && cells.width.is_one() && cells.height.is_one() {
            let [x, y] = self.pixel_of(&left, &top);
            let middle = side / 2.0;
            let upper = [[0.0, tip], [middle, 0.0], [side, tip]];
            let lower = [[side, pitch], [middle, pitch + tip], [0.0, pitch]];
            return upper.iter().chain(&lower).map(|[dx, dy]| [x + dx, y + dy]).collect();
        }
        // Among hexagons, the sides run halfway between the middles of the cells.
        let [dx, dy] = if self.hexagonal { [side / 4.0, tip / 2.0] } else { [0.0, 0.0] };
        let corners = [(&left, &top), (&right, &top), (&right, &bottom), (&left, &bottom)];
        corners.map(|(x, y)| self.pixel_of(x, y)).map(|[x, y]| [x + dx, y + dy]).into()
    }

    /// The top-left corner of a cell that is near the picture, in pixels.
    fn pixel_of(&self, x: &BigInt, y: &BigInt) -> [f64; 2] {
        const PARTS: u16 = 256;
        let ticks = self.shape().corner_of(x, y);
        let tile = BigInt::from(self.scale.cells.clone());
        let parts =
            [ticks.x - &self.corner.x, ticks.y - &self.corner.y].map(|it| it * PARTS / &tile);
        parts.map(|parts| parts.to_f64().unwrap_or_default() / f64::from(PARTS))
    }

    fn shape(&self) -> TileShape {
        TileShape { hexagonal: self.hexagonal, side: self.scale.pixels.into() }
    }

    /// The first cell of the first tile, and the tiles.
    pub(super) fn tiling(&self) -> (Point, Tiling) {
        let shape = self.shape();
        let split = |ticks: BigInt, size: usize| {
            let (cell, hidden) = ticks.div_mod_floor(&size.into());
            (cell, usize::try_from(hidden).unwrap_or_default())
        };
        // The tips of the first row that shows have the row above between them.
        let above = if shape.tip() > 0 { shape.pitch() } else { 0 };
        let (y, top) = split(&self.corner.y - above, shape.pitch());
        let slant = if self.hexagonal { (&y * shape.side) >> 1u8 } else { BigInt::ZERO };
        let (x, left) = split(&self.corner.x + slant, shape.side);
        let (width, height) = (self.width as usize, self.height as usize);
        (Point { x, y }, Tiling { shape, width, height, hidden: [left, top + above] })
    }
}

/// The size, if a picture may have it.
pub(super) fn checked_size(width: &BigUint, height: &BigUint) -> Result<(u32, u32)> {
    let side = |side| u32::try_from(side).ok().filter(|&side| side <= Viewport::MAX_SIDE);
    match (side(width), side(height)) {
        (Some(0), _) | (_, Some(0)) => {
            Err(Error::Invalid("a picture must be at least one pixel wide and high".into()))
        }
        (Some(w), Some(h)) if u64::from(w) * u64::from(h) <= Viewport::MAX_PIXELS => Ok((w, h)),
        _ => {
            let [width, height] = [width, height].map(|side| match side.bits() {
                ..=64 => side.to_string(),
                bits => format!("about 2^{}", bits - 1),
            });
            Err(Error::Limit(format!(
                "the picture would be {width} by {height} pixels, and the limit is {} a side and \
                 {} in all",
                Viewport::MAX_SIDE,
                Viewport::MAX_PIXELS
            )))
        }
    }
}
