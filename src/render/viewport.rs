//! Which part of the plane a picture shows, and how large.
//!
//! Positions are kept in *ticks*. A tick is the smaller of a cell and a pixel, so both are a whole
//! number of ticks and nothing is ever rounded, however far out the viewport is.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::One;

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

    /// How many pixels it takes to show a row of `cells` cells.
    pub(super) fn pixels_for(&self, cells: &BigUint) -> BigUint {
        (cells * self.pixels).div_ceil(&self.cells)
    }
}

/// A rectangle of pixels, laid over the plane at some [`Scale`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Viewport {
    /// The top-left corner, in ticks.
    corner: Point,
    pub(super) scale: Scale,
    width: u32,
    height: u32,
}

/// One axis of a viewport, cut into *tiles*: cells when zoomed in, and pixels when zoomed out.
pub(super) struct Axis {
    /// The first cell of the first tile.
    pub start: BigInt,
    /// How many pixels of the first tile lie outside the picture.
    pub hidden: usize,
    /// How many tiles show, whole or in part.
    pub tiles: usize,
}

impl Viewport {
    /// The longest side that a picture may have, in pixels.
    pub const MAX_SIDE: u32 = u16::MAX as u32;
    /// The most pixels that a picture may have, which is 8192 by 8192.
    pub const MAX_PIXELS: u64 = 1 << 26;

    /// `width` by `height` pixels, with the cell `corner` at the top left.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a size of zero, and [`Error::Limit`] past [`Self::MAX_SIDE`] or
    /// [`Self::MAX_PIXELS`].
    pub fn new(corner: &Point, scale: Scale, width: u32, height: u32) -> Result<Self> {
        let (width, height) = checked_size(&width.into(), &height.into())?;
        let corner = Point::new(&corner.x * scale.pixels, &corner.y * scale.pixels);
        Ok(Self { corner, scale, width, height })
    }

    /// The viewport with `cells` in its middle.
    pub(super) fn centred(cells: &Rect, scale: Scale, width: u32, height: u32) -> Self {
        let edge = |start: &BigInt, cells: &BigUint, pixels: u32| {
            let spare = BigInt::from(&scale.cells * pixels) - BigInt::from(cells * scale.pixels);
            start * scale.pixels - (spare >> 1)
        };
        let x = edge(&cells.x, &cells.width, width);
        let y = edge(&cells.y, &cells.height, height);
        Self { corner: Point { x, y }, scale, width, height }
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
        let ticks =
            |cells: BigInt| (cells * self.scale.pixels + (&divisor >> 1u8)).div_floor(&divisor);
        let x = &self.corner.x + ticks(dx.into());
        let y = &self.corner.y + ticks(dy.into());
        Self { corner: Point { x, y }, ..self.clone() }
    }

    /// The columns, then the rows.
    pub(super) fn axes(&self) -> [Axis; 2] {
        [(&self.corner.x, self.width), (&self.corner.y, self.height)].map(|(edge, pixels)| {
            let (start, hidden) = edge.div_mod_floor(&self.scale.pixels.into());
            let hidden = usize::try_from(hidden).unwrap_or_default();
            let tiles = (hidden + pixels as usize).div_ceil(self.scale.pixels.into());
            Axis { start, hidden, tiles }
        })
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
