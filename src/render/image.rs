//! A finished picture. It is kept as tiles, not pixels, so that an SVG can draw whole cells.

use std::sync::Arc;

use super::palette::{BACKGROUND, Palette};

/// A picture of a pattern, made by [`Painter::paint`](super::Painter::paint).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub(super) width: u32,
    pub(super) height: u32,
    /// Indexes into `palette`, row by row.
    pub(super) tiles: Vec<u8>,
    /// The number of tiles in a row.
    pub(super) columns: usize,
    /// The side of a tile in pixels.
    pub(super) tile: usize,
    /// How many pixels of the first column and row of tiles lie outside the picture.
    pub(super) hidden: [usize; 2],
    /// Whether the last column and row of pixels in each tile are a line.
    pub(super) grid: bool,
    pub(super) palette: Palette,
    pub(super) name: Option<String>,
    pub(super) comments: Arc<[String]>,
}

impl Image {
    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The red, green and blue of empty space.
    pub fn background(&self) -> [u8; 3] {
        self.palette.colors[usize::from(BACKGROUND)]
    }

    /// The red, green and blue of a pixel. Outside the picture it is the background.
    pub fn color(&self, x: u32, y: u32) -> [u8; 3] {
        self.palette.colors[usize::from(self.index(x, y))]
    }

    /// Whether a pixel shows cells that differ from the background.
    pub fn shows_cells(&self, x: u32, y: u32) -> bool {
        ![BACKGROUND, self.palette.line].contains(&self.index(x, y))
    }

    fn index(&self, x: u32, y: u32) -> u8 {
        if x >= self.width || y >= self.height {
            return BACKGROUND;
        }
        let (x, y) = (x as usize + self.hidden[0], y as usize + self.hidden[1]);
        if self.is_line(x) || self.is_line(y) {
            return self.palette.line;
        }
        self.tiles[y / self.tile * self.columns + x / self.tile]
    }

    fn is_line(&self, pixel: usize) -> bool {
        self.grid && (pixel + 1).is_multiple_of(self.tile)
    }

    /// The palette index of every pixel, row by row.
    pub(super) fn pixels(&self) -> Vec<u8> {
        if self.tile == 1 {
            return self.tiles.clone();
        }
        let width = self.width as usize;
        let mut pixels = Vec::with_capacity(width * self.height as usize);
        for y in 0..self.height {
            let tiled = y as usize + self.hidden[1];
            if y == 0 || tiled.is_multiple_of(self.tile) || self.is_line(tiled) {
                pixels.extend((0..self.width).map(|x| self.index(x, y)));
            } else {
                pixels.extend_from_within(pixels.len() - width..);
            }
        }
        pixels
    }
}
