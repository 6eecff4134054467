//! Draws a pattern: samples its tree into tiles, and gives each tile a colour.

use std::fmt;
use std::ops::Range;

use num_bigint::BigInt;
use num_integer::Integer;

use super::exposure::Exposure;
use super::image::Image;
use super::palette::{BACKGROUND, Palette, Theme};
use super::sample::{Samples, sample};
use super::summary::Summaries;
use super::viewport::{Axis, Viewport};
use crate::pattern::Pattern;

/// Cells of at least this many pixels are parted by grid lines.
const GRID_FROM: u16 = 6;
/// A speck is at most this many lit pixels, with no others for [`SOLITUDE`] pixels around.
const SPECK: u8 = 4;
const SOLITUDE: usize = 12;

/// How a picture looks. The default is the dark theme, with a grid and with specks marked.
#[derive(Clone, Debug)]
pub struct Style {
    theme: Theme,
    grid: bool,
    mark_specks: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self { theme: Theme::default(), grid: true, mark_specks: true }
    }
}

impl Style {
    /// Uses this theme. The states of a rule with colours of its own keep them.
    #[must_use]
    pub fn theme(self, theme: Theme) -> Self {
        Self { theme, ..self }
    }

    /// Whether to draw lines between cells that are 6 pixels wide or more.
    #[must_use]
    pub fn grid(self, grid: bool) -> Self {
        Self { grid, ..self }
    }

    /// Whether, zoomed out, a lit pixel far from all others grows to three pixels a side, so that
    /// a lone glider is not overlooked.
    #[must_use]
    pub fn mark_specks(self, mark_specks: bool) -> Self {
        Self { mark_specks, ..self }
    }
}

/// A pattern made ready for drawing.
///
/// Making one takes a pass over the pattern's distinct nodes. After that a picture costs about its
/// pixels, so keep the painter while you pan and zoom.
pub struct Painter {
    pattern: Pattern,
    summaries: Summaries,
}

impl Painter {
    /// Prepares to draw `pattern`.
    pub fn new(pattern: &Pattern) -> Self {
        Self { pattern: pattern.clone(), summaries: Summaries::of(&pattern.tree) }
    }

    /// The pattern that it draws.
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    /// Draws what `viewport` shows.
    ///
    /// Zoomed out, pixels are shaded by density relative to the rest of the picture, and even the
    /// faintest shade stands out. From 32 cells a pixel on, a cell close to a pixel's edge may
    /// count for the pixel next to it.
    pub fn paint(&self, viewport: &Viewport, style: &Style) -> Image {
        let Pattern { tree, rule, generation, name, comments } = &self.pattern;
        let scale = &viewport.scale;
        let axes = viewport.axes();
        let Samples { states: mut tiles, weights } =
            sample(tree, &self.summaries, &axes, &scale.cells);
        let shaded = !weights.is_empty();
        let palette = Palette::new(rule, style.theme, rule.background_is_alive(generation), shaded);
        if shaded {
            let exposure = Exposure::of(&weights, palette.shades);
            for (tile, weight) in tiles.iter_mut().zip(weights).filter(|(tile, _)| **tile != 0) {
                *tile = palette.index(*tile, exposure.shade(weight));
            }
            if style.mark_specks {
                mark_specks(&mut tiles, axes[0].tiles, &palette);
            }
        }
        if let Some(grid) = rule.grid() {
            let tile = BigInt::from(scale.cells.clone());
            let columns = tiles_within(&axes[0], &tile, grid.left(), grid.width);
            let rows = tiles_within(&axes[1], &tile, grid.top(), grid.height);
            shade_outside(&mut tiles, axes[0].tiles, &columns, &rows, palette.line);
        }
        Image {
            width: viewport.width(),
            height: viewport.height(),
            tiles,
            columns: axes[0].tiles,
            tile: scale.pixels.into(),
            hidden: axes.map(|axis| axis.hidden),
            grid: style.grid && scale.pixels >= GRID_FROM,
            palette,
            name: name.clone(),
            comments: comments.clone(),
        }
    }
}

impl fmt::Debug for Painter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Painter").field("pattern", &self.pattern).finish_non_exhaustive()
    }
}

/// The indexes within one of `at`, and below `end`.
fn near(at: usize, end: usize) -> Range<usize> {
    at.saturating_sub(1)..end.min(at + 2)
}

fn mark_specks(tiles: &mut [u8], width: usize, palette: &Palette) {
    let height = tiles.len() / width;
    let (across, down) = (width.div_ceil(SOLITUDE), height.div_ceil(SOLITUDE));
    let mut lit = vec![0u8; across * down];
    let mut candidates = Vec::new();
    for (y, row) in tiles.chunks(width).enumerate() {
        for (x, &color) in row.iter().enumerate().filter(|(_, color)| **color != BACKGROUND) {
            let block = &mut lit[y / SOLITUDE * across + x / SOLITUDE];
            *block += 1;
            if *block <= SPECK {
                candidates.push((x, y, color));
            }
        }
    }
    for (x, y, color) in candidates {
        let blocks =
            near(y / SOLITUDE, down).flat_map(|y| &lit[y * across..][near(x / SOLITUDE, across)]);
        if blocks.map(|&count| u32::from(count)).sum::<u32>() <= SPECK.into() {
            let shades = palette.shades as u8;
            let bright = color.max(palette.index((color - 1) / shades + 1, shades / 2));
            near(y, height).for_each(|y| tiles[y * width..][near(x, width)].fill(bright));
        }
    }
}

/// The tiles that reach into `length` cells from `start`, where a length of 0 is endless.
fn tiles_within(axis: &Axis, tile: &BigInt, start: i64, length: u64) -> Range<usize> {
    if length == 0 {
        return 0..axis.tiles;
    }
    let start = start - &axis.start;
    let ends = [start.div_floor(tile), (start + length).div_ceil(tile)];
    let [first, end] = ends.map(|end| usize::try_from(end.min(axis.tiles.into())).unwrap_or(0));
    first..end
}

fn shade_outside(
    tiles: &mut [u8],
    width: usize,
    columns: &Range<usize>,
    rows: &Range<usize>,
    color: u8,
) {
    for (y, row) in tiles.chunks_mut(width).enumerate() {
        for (x, tile) in row.iter_mut().enumerate() {
            if *tile == BACKGROUND && !(rows.contains(&y) && columns.contains(&x)) {
                *tile = color;
            }
        }
    }
}
