//! Paints any rows of a picture by themselves, so that a picture of any size takes little memory.
//!
//! A strip is the same as those rows of the whole. Shades depend on the whole picture, so a picture
//! that has them is sampled twice: once for its exposure, and once to paint it. Only a screen, which
//! wants the whole picture soon, keeps the first samples.

use std::ops::Range;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

use super::exposure::{Bin, Exposure, Histogram};
use super::image::Image;
use super::palette::{BACKGROUND, Palette};
use super::sample::{Axis, Samples, lit, sample};
use super::specks;
use super::style::Style;
use super::summary::Summaries;
use super::viewport::Viewport;
use crate::context::Context;
use crate::error::Result;
use crate::geometry::Point;
use crate::pattern::Pattern;

/// Cells of at least this many pixels are parted by grid lines.
const GRID_FROM: usize = 6;
/// About this many tiles are sampled at once, at five bytes each.
const SAMPLE_TILES: usize = 1 << 17;
/// And at most this many rows, for hexagons need one more column for every two.
const SAMPLE_ROWS: usize = 256;
/// About this many tiles make a strip, at a byte each.
const STRIP_TILES: usize = 1 << 19;
/// The samples of at most this many tiles are kept, at eight bytes for each that is lit.
const KEPT_TILES: usize = 1 << 23;

/// What painting saves where it can.
#[derive(Clone, Copy, PartialEq)]
pub enum Thrift {
    Memory,
    Time,
}

/// A tile that is not empty.
struct Lit {
    /// Its place in the whole picture, row by row.
    tile: u32,
    state: u8,
    bin: Bin,
}

/// A picture of which nothing is painted yet.
pub struct Strips<'a> {
    pattern: &'a Pattern,
    summaries: &'a Summaries,
    context: &'a Context,
    /// The first cell of the first tile.
    corner: Point,
    /// The side of a tile in cells.
    tile: &'a BigUint,
    exposure: Option<Exposure>,
    /// Every tile that is not empty, if they were kept.
    kept: Option<Vec<Lit>>,
    marks_specks: bool,
    /// The picture without its tiles.
    blank: Image,
}

impl<'a> Strips<'a> {
    pub fn new(
        pattern: &'a Pattern,
        summaries: &'a Summaries,
        viewport: &'a Viewport,
        style: &Style,
        context: &'a Context,
        thrift: Thrift,
    ) -> Result<Self> {
        let ((corner, tiling), tile) = (viewport.tiling(), &viewport.scale.cells);
        let shaded = tile.bits() > 1;
        let blank = Image {
            rows: 0..tiling.rows(),
            tiles: Vec::new(),
            first_row: 0,
            grid: style.grid && tiling.shape.side >= GRID_FROM,
            palette: Palette::new(
                &pattern.rule,
                style.theme,
                pattern.background_is_alive(),
                shaded,
            ),
            name: pattern.name.clone(),
            comments: pattern.comments.clone(),
            tiling,
        };
        let marks_specks = shaded && style.mark_specks;
        let mut strips = Self {
            pattern,
            summaries,
            context,
            corner,
            tile,
            exposure: None,
            kept: None,
            marks_specks,
            blank,
        };
        if shaded {
            let mut histogram = Histogram::default();
            let tiles = strips.blank.rows.len() * strips.blank.tiling.columns();
            let mut kept = (thrift == Thrift::Time && tiles <= KEPT_TILES).then(Vec::new);
            let mut first = 0;
            strips.sample(strips.blank.rows.clone(), |states, weights| {
                for column in lit(states) {
                    let bin = Bin::of(weights[column]);
                    histogram.add(bin);
                    if let Some(kept) = &mut kept {
                        kept.push(Lit {
                            tile: (first + column) as u32,
                            state: states[column],
                            bin,
                        });
                    }
                }
                first += states.len();
            })?;
            strips.exposure = Some(Exposure::of(&histogram, strips.blank.palette.shades));
            strips.kept = kept;
        }
        Ok(strips)
    }

    /// The whole picture.
    pub fn whole(&self) -> Result<Image> {
        self.paint(self.blank.rows.clone())
    }

    /// The picture from the top down.
    pub fn iter(&self) -> impl Iterator<Item = Result<Image>> {
        let end = self.blank.rows.end;
        let height = (STRIP_TILES / self.blank.tiling.columns()).next_multiple_of(specks::BLOCK);
        (0..end).step_by(height).map(move |top| self.paint(top..end.min(top + height)))
    }

    fn paint(&self, rows: Range<usize>) -> Result<Image> {
        let Image { tiling, palette, .. } = &self.blank;
        // The tips of hexagons leave pixels to the row above.
        let spare = if self.marks_specks { specks::REACH } else { 1 };
        let painted = rows.start.saturating_sub(spare)..tiling.rows().min(rows.end + spare);
        let mut tiles = Vec::with_capacity(painted.len() * tiling.columns());
        match (&self.exposure, &self.kept) {
            (None, _) => {
                self.sample(painted.clone(), |states, _| tiles.extend_from_slice(states))?
            }
            (Some(exposure), Some(kept)) if painted == self.blank.rows => {
                tiles.resize(painted.len() * tiling.columns(), BACKGROUND);
                for &Lit { tile, state, bin } in kept {
                    tiles[tile as usize] = palette.index(state, exposure.shade(bin));
                }
            }
            (Some(exposure), _) => self.sample(painted.clone(), |states, weights| {
                let first = tiles.len();
                tiles.resize(first + states.len(), BACKGROUND);
                for column in lit(states) {
                    let shade = exposure.shade(Bin::of(weights[column]));
                    tiles[first + column] = palette.index(states[column], shade);
                }
            })?,
        }
        if self.marks_specks {
            specks::mark(&mut tiles, tiling.columns(), palette);
        }
        self.shade_outside_grid(&mut tiles, painted.clone());
        Ok(Image { rows, tiles, first_row: painted.start, ..self.blank.clone() })
    }

    /// Shows `visit` the states and the weights, if there are any, of each of `rows`.
    fn sample(&self, rows: Range<usize>, mut visit: impl FnMut(&[u8], &[f32])) -> Result<()> {
        let (shape, columns) = (self.blank.tiling.shape, self.blank.tiling.columns());
        let height = (SAMPLE_TILES / columns).clamp(1, SAMPLE_ROWS);
        let axis = |corner: &BigInt, tiles: &Range<usize>| Axis {
            start: corner + BigInt::from(self.tile * tiles.start),
            tiles: tiles.len(),
        };
        for top in rows.clone().step_by(height) {
            self.context.poll()?;
            let down = top..rows.end.min(top + height);
            let across = shape.first_column(top)..shape.first_column(down.end - 1) + columns;
            let axes = [axis(&self.corner.x, &across), axis(&self.corner.y, &down)];
            let Samples { states, weights } =
                sample(&self.pattern.tree, self.summaries, &axes, self.tile);
            for row in down {
                let first = (row - top) * across.len() + shape.first_column(row) - across.start;
                let stored = first..first + columns;
                visit(&states[stored.clone()], weights.get(stored).unwrap_or_default());
            }
        }
        Ok(())
    }

    fn shade_outside_grid(&self, tiles: &mut [u8], rows: Range<usize>) {
        let Some(grid) = self.pattern.rule.grid() else { return };
        let Image { tiling, palette, .. } = &self.blank;
        let across = self.tiles_within(grid.left() - &self.corner.x, grid.width);
        let down = self.tiles_within(grid.top() - &self.corner.y, grid.height);
        for (row, tiles) in rows.zip(tiles.chunks_mut(tiling.columns())) {
            for (column, tile) in (tiling.shape.first_column(row)..).zip(tiles) {
                if *tile == BACKGROUND && !(down.contains(&row) && across.contains(&column)) {
                    *tile = palette.line;
                }
            }
        }
    }

    /// The tiles that reach into `length` cells from `start`, where a length of 0 is endless.
    fn tiles_within(&self, start: BigInt, length: u64) -> Range<usize> {
        if length == 0 {
            return 0..usize::MAX;
        }
        let tile = BigInt::from(self.tile.clone());
        let ends = [start.div_floor(&tile), (start + length).div_ceil(&tile)];
        let [first, end] = ends.map(|end| usize::try_from(end.min(usize::MAX.into())).unwrap_or(0));
        first..end
    }
}
