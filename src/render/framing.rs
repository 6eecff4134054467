//! Chooses a viewport for a rectangle of cells: whatever the caller leaves open is made to fit.

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::One;

use super::footprint::Footprint;
use super::viewport::{Scale, Viewport, checked_size};
use crate::context::Context;
use crate::error::Result;
use crate::geometry::Rect;
use crate::pattern::Pattern;
use crate::rule::Rule;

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
    pub(super) window: Option<Rect>,
    tight: bool,
    squares: bool,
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

    /// Makes [`of`](Self::of) frame these cells, whatever the pattern's bounds, and drops the margin.
    #[must_use]
    pub fn window(self, window: Rect) -> Self {
        Self { window: Some(window), tight: true, ..self }
    }

    /// Whether [`of`](Self::of) keeps to square cells under a hexagonal rule too.
    #[must_use]
    pub fn squares(self, squares: bool) -> Self {
        Self { squares, ..self }
    }

    /// The viewport with the cells of `pattern` in its middle, as hexagons if its rule is hexagonal.
    ///
    /// # Errors
    /// As for [`around`](Self::around).
    pub fn of(&self, pattern: &Pattern) -> Result<Viewport> {
        self.of_within(pattern, &Context::default())
    }

    pub(super) fn of_within(&self, pattern: &Pattern, context: &Context) -> Result<Viewport> {
        let hexagonal = self.is_hexagonal(pattern.rule());
        let measured = match self.window {
            None => Footprint::of_pattern(pattern, hexagonal, context)?,
            Some(_) => None,
        };
        self.around_area(measured, hexagonal)
    }

    /// The viewport with `cells` in its middle, as squares.
    ///
    /// # Errors
    /// As for [`Viewport::new`], if the size, whether given or implied by the scale, is too large.
    pub fn around(&self, cells: &Rect) -> Result<Viewport> {
        self.fit(&Footprint::of_rect(cells, false))
    }

    pub(super) fn is_hexagonal(&self, rule: &Rule) -> bool {
        !self.squares && rule.is_hexagonal()
    }

    /// The viewport round the window, or else round `area`, or else round the origin.
    pub(super) fn around_area(&self, area: Option<Footprint>, hexagonal: bool) -> Result<Viewport> {
        let window = self.window.as_ref().map(|window| Footprint::of_rect(window, hexagonal));
        let origin = || Footprint::of_rect(&Rect::new(0, 0, 1, 1), hexagonal);
        self.fit(&window.or(area).unwrap_or_else(origin))
    }

    fn fit(&self, area: &Footprint) -> Result<Viewport> {
        let scale = self.scale.clone().unwrap_or_else(|| self.fitting_scale(area));
        let ticks = scale.ticks_of(area);
        let side = |ticks: &BigUint| {
            let pixels = ticks.div_ceil(&scale.cells);
            if self.tight {
                return pixels;
            }
            let cell = u32::from(scale.pixels);
            let margin = MARGIN.max(SHORTEST_SIDE.saturating_sub(saturated(&pixels)).div_ceil(2));
            pixels + 2 * margin.next_multiple_of(cell)
        };
        let (width, height) = match self.size {
            Some((width, height)) => checked_size(&width.into(), &height.into())?,
            None => checked_size(&side(&ticks.width), &side(&ticks.height))?,
        };
        Ok(Viewport::centred(area, scale, width, height))
    }

    fn fitting_scale(&self, Footprint { rect, hexagonal }: &Footprint) -> Scale {
        let (width, height) = self.size.unwrap_or(ROOM);
        // Rows of hexagons lie closer than rows of squares, but the last has a tip too.
        let halves = u8::from(*hexagonal);
        let sides = [((&rect.width + halves) >> halves, width), (&rect.height + halves, height)];
        let [across, down] = sides.map(|(cells, pixels)| {
            let margin = if self.tight { 0 } else { MARGIN.min(pixels / 8) };
            let inside = (pixels - 2 * margin).max(1);
            let cells = cells.max(BigUint::one());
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
            // Half of an even side is whole pixels, so that all rows look alike.
            cell @ 4.. if *hexagonal => {
                Scale::pixels_per_cell(cell.min(largest.into()) as u16 & !1)
            }
            cell => Scale::pixels_per_cell(cell.min(largest.into()) as u16),
        }
    }
}

fn saturated(number: &BigUint) -> u32 {
    number.try_into().unwrap_or(u32::MAX)
}
