//! How the pixels of a picture fall into *tiles*: cells when zoomed in, and pixels when zoomed out.
//!
//! Tiles are squares, or hexagons that stand on a corner. A hexagonal rule has no neighbours to the
//! north-east and south-west, so each row lies half a tile to the left of the row above. To keep the
//! tiles in a rectangle, row `r` is stored from its column `r / 2` on, which leaves only the odd rows
//! half a tile to the left:
//!
//! ```text
//!  row 0     0   1   2         stored as    0   1   2
//!  row 1   0   1   2                      0   1   2
//!  row 2     1   2   3                      0   1   2
//! ```

use std::ops::Range;

use num_bigint::BigInt;

use crate::geometry::Point;

/// The shape and size of a tile, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TileShape {
    pub hexagonal: bool,
    /// From one column to the next.
    pub side: usize,
}

impl TileShape {
    /// From one row to the next.
    pub fn pitch(self) -> usize {
        if self.hexagonal {
            (self.side as f64 * 0.75f64.sqrt()).round() as usize
        } else {
            self.side
        }
    }

    /// The height of the pointed top, which lies between two tiles of the row above.
    pub fn tip(self) -> usize {
        if self.hexagonal { self.pitch() / 3 } else { 0 }
    }

    /// The top-left tick of the box around the cell (`x`, `y`).
    pub fn corner_of(self, x: &BigInt, y: &BigInt) -> Point {
        let slant = if self.hexagonal { (y * self.side) >> 1u8 } else { BigInt::ZERO };
        Point::new(x * self.side - slant, y * self.pitch())
    }

    /// How far to the left a row lies.
    pub fn indent(self, row: usize) -> usize {
        if self.hexagonal { row % 2 * (self.side / 2) } else { 0 }
    }

    /// The first column of a row that is stored.
    pub fn first_column(self, row: usize) -> usize {
        if self.hexagonal { row / 2 } else { 0 }
    }
}

/// The tiles that cover a picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tiling {
    pub shape: TileShape,
    pub width: usize,
    pub height: usize,
    /// How many pixels of the first column and row lie outside the picture.
    pub hidden: [usize; 2],
}

impl Tiling {
    /// The number of tiles in a row.
    pub fn columns(&self) -> usize {
        (self.hidden[0] + self.shape.indent(1) + self.width).div_ceil(self.shape.side)
    }

    pub fn rows(&self) -> usize {
        (self.hidden[1] + self.height).div_ceil(self.shape.pitch())
    }

    /// The rows of pixels from the top of the first of `rows` to the top of the row after them.
    pub fn pixel_rows(&self, rows: &Range<usize>) -> Range<usize> {
        let top =
            |row: usize| (row * self.shape.pitch()).saturating_sub(self.hidden[1]).min(self.height);
        top(rows.start)..top(rows.end)
    }

    /// The column and row of the tile that holds a pixel.
    pub fn tile_at(&self, x: usize, y: usize) -> (usize, usize) {
        let (side, pitch, tip) = (self.shape.side, self.shape.pitch(), self.shape.tip());
        let (mut row, down) = ((y + self.hidden[1]) / pitch, (y + self.hidden[1]) % pitch);
        let across = |row| x + self.hidden[0] + self.shape.indent(row);
        if down < tip {
            let off_centre = (2 * (across(row) % side) + 1).abs_diff(side);
            row -=
                usize::from(2 * tip as u64 * off_centre as u64 >= ((2 * down + 1) * side) as u64);
        }
        (across(row) / side, row)
    }

    /// Whether a pixel is at the lower or right edge of its tile.
    pub fn is_edge(&self, x: usize, y: usize) -> bool {
        let (here, right) = (self.tile_at(x, y), self.tile_at(x + 1, y));
        (right.1 == here.1 && right != here) || self.tile_at(x, y + 1) != here
    }

    /// Whether a row of pixels crosses the same tiles and edges as the row above.
    pub fn repeats_row_above(&self, y: usize) -> bool {
        let (pitch, tip) = (self.shape.pitch(), self.shape.tip());
        (tip + 1..pitch - 1).contains(&((y + self.hidden[1]) % pitch))
    }
}
