//! Chooses a viewport for a rectangle of cells: whatever the caller leaves open is made to fit.

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::One;

use super::viewport::{Scale, Viewport, checked_size};
use crate::error::Result;
use crate::geometry::Rect;

/// A picture of no stated size or scale is at most this large.
const ROOM: (u32, u32) = (1280, 960);
/// Nor are its cells larger than this, so that a blinker does not fill the screen.
const LARGEST_CELL: u16 = 24;
/// A margin makes a picture of no stated size at least this wide and high.
const SHORTEST_SIDE: u32 = 120;
/// The margin is at least one cell and at least this many pixels.
const MARGIN: u32 = 12;

/// How to choose a [`Viewport`] around some cells.
///
/// By default the cells get a margin and the largest scale that fits in 1280 by 960 pixels, up to
/// 24 pixels a cell, and the picture is no larger than they need.
#[derive(Clone, Debug, Default)]
pub struct Framing {
    size: Option<(u32, u32)>,
    scale: Option<Scale>,
    tight: bool,
}

impl Framing {
    /// Makes the picture exactly this many pixels wide and high.
    #[must_use]
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: Some((width, height)), ..self }
    }

    /// Draws at exactly this scale. If a size is given too, the cells may not all show.
    #[must_use]
    pub fn scale(self, scale: Scale) -> Self {
        Self { scale: Some(scale), ..self }
    }

    /// Whether to leave space round the cells.
    #[must_use]
    pub fn margin(self, margin: bool) -> Self {
        Self { tight: !margin, ..self }
    }

    /// The viewport with `cells` in its middle.
    ///
    /// # Errors
    /// As for [`Viewport::new`], if the size, whether given or implied by the scale, is too large.
    pub fn around(&self, cells: &Rect) -> Result<Viewport> {
        let scale = self.scale.clone().unwrap_or_else(|| self.fitting_scale(cells));
        let side = |cells: &BigUint| {
            let pixels = scale.pixels_for(cells);
            if self.tight {
                return pixels;
            }
            let cell = u32::from(scale.pixels);
            let margin = MARGIN.max(SHORTEST_SIDE.saturating_sub(saturated(&pixels)).div_ceil(2));
            pixels + 2 * margin.next_multiple_of(cell)
        };
        let (width, height) = match self.size {
            Some((width, height)) => checked_size(&width.into(), &height.into())?,
            None => checked_size(&side(&cells.width), &side(&cells.height))?,
        };
        Ok(Viewport::centred(cells, scale, width, height))
    }

    fn fitting_scale(&self, cells: &Rect) -> Scale {
        let (width, height) = self.size.unwrap_or(ROOM);
        let sides = [(&cells.width, width), (&cells.height, height)];
        let [across, down] = sides.map(|(cells, pixels)| {
            let margin = if self.tight { 0 } else { MARGIN.min(pixels / 8) };
            let inside = (pixels - 2 * margin).max(1);
            let cells = cells.clone().max(BigUint::one());
            let mut cell = inside / saturated(&cells);
            while margin > 0 && cell > 1 {
                let padded = cell * saturated(&cells);
                if margin.next_multiple_of(cell) <= (pixels - padded) / 2 {
                    break;
                }
                cell = (cell - 1).min(u16::MAX.into());
            }
            (cell, cells.div_ceil(&inside.into()))
        });
        let largest = if self.size.is_some() { u16::MAX } else { LARGEST_CELL };
        match across.0.min(down.0) {
            0 => Scale::cells_per_pixel(across.1.max(down.1)),
            cell => Scale::pixels_per_cell(cell.min(largest.into()) as u16),
        }
    }
}

fn saturated(number: &BigUint) -> u32 {
    number.try_into().unwrap_or(u32::MAX)
}
