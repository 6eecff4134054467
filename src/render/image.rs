//! A finished picture. It is kept as tiles, not pixels, so that an SVG can draw whole cells.

use std::ops::Range;
use std::sync::Arc;

use super::palette::{BACKGROUND, Palette};
use super::tiling::Tiling;

/// A picture of a pattern, made by [`Painter::paint`](super::Painter::paint).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub(super) tiling: Tiling,
    /// The rows of tiles that it shows: all of them, unless it is one strip of a larger picture.
    pub(super) rows: Range<usize>,
    /// Indexes into `palette`, row by row from `first_row`. A strip has some rows to spare.
    pub(super) tiles: Vec<u8>,
    pub(super) first_row: usize,
    /// Whether the edges of the tiles are lines.
    pub(super) grid: bool,
    pub(super) palette: Palette,
    pub(super) name: Option<String>,
    pub(super) comments: Arc<[String]>,
}

impl Image {
    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.tiling.width as u32
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.tiling.height as u32
    }

    /// The red, green and blue of empty space.
    pub fn background(&self) -> [u8; 3] {
        self.palette.colors[usize::from(BACKGROUND)]
    }

    /// The red, green and blue of a pixel. Outside the picture it is the background.
    pub fn color(&self, x: u32, y: u32) -> [u8; 3] {
        self.palette.colors[usize::from(self.index(x as usize, y as usize))]
    }

    /// Whether a pixel shows cells that differ from the background.
    pub fn shows_cells(&self, x: u32, y: u32) -> bool {
        self.is_cell_index(self.index(x as usize, y as usize))
    }

    /// The colours that [`indexes`](Self::indexes) stand for. The first is the background.
    pub fn palette(&self) -> &[[u8; 3]] {
        &self.palette.colors
    }

    /// A byte for each pixel, row by row.
    pub fn indexes(&self) -> Vec<u8> {
        let mut indexes = Vec::with_capacity(self.tiling.width * self.tiling.height);
        let mut scanner = Scanner::new(self);
        for y in 0..self.tiling.height {
            indexes.extend_from_slice(scanner.row(y));
        }
        indexes
    }

    /// Whether pixels with this index show cells that differ from the background.
    pub(crate) fn is_cell_index(&self, index: u8) -> bool {
        index != BACKGROUND && index != self.palette.line
    }

    fn index(&self, x: usize, y: usize) -> u8 {
        if x >= self.tiling.width || y >= self.tiling.height {
            return BACKGROUND;
        }
        if self.grid && self.tiling.is_edge(x, y) {
            return self.palette.line;
        }
        let (column, row) = self.tiling.tile_at(x, y);
        self.row(row)[column]
    }

    /// Writes the indexes of a row of pixels. Pixels that lie a tile's side apart differ only in
    /// their column, so the shape is worked out for the first tile alone.
    fn scan(&self, y: usize, pixels: &mut [u8]) {
        let side = self.tiling.shape.side;
        for x in 0..side.min(pixels.len()) {
            let alike = pixels[x..].iter_mut().step_by(side);
            if self.grid && self.tiling.is_edge(x, y) {
                alike.for_each(|pixel| *pixel = self.palette.line);
            } else {
                let (column, row) = self.tiling.tile_at(x, y);
                alike.zip(&self.row(row)[column..]).for_each(|(pixel, &tile)| *pixel = tile);
            }
        }
    }

    /// The tiles of one row.
    pub(super) fn row(&self, row: usize) -> &[u8] {
        let columns = self.tiling.columns();
        &self.tiles[(row - self.first_row) * columns..][..columns]
    }
}

/// Reads the palette indexes of an image a row of pixels at a time, fastest from the top down.
pub struct Scanner<'a> {
    image: &'a Image,
    pixels: Vec<u8>,
    /// The row below the one in `pixels`.
    next: Option<usize>,
}

impl<'a> Scanner<'a> {
    pub fn new(image: &'a Image) -> Self {
        Self { image, pixels: Vec::new(), next: None }
    }

    pub fn row(&mut self, y: usize) -> &[u8] {
        let Self { image, pixels, next } = self;
        let tiling = &image.tiling;
        if tiling.shape.side == 1 {
            return image.row(y);
        }
        if next.replace(y + 1) != Some(y) || !tiling.repeats_row_above(y) {
            pixels.resize(tiling.width, BACKGROUND);
            image.scan(y, pixels);
        }
        pixels
    }
}
