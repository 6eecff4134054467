//! Makes a lit pixel that is far from all others larger, so that a lone glider is not overlooked.

use std::ops::Range;

use super::palette::Palette;
use super::sample;

/// Lit pixels are counted in square blocks of this side.
pub const BLOCK: usize = 12;
/// No row of pixels further than this from whole rows of blocks has a bearing on them.
pub const REACH: usize = 2 * BLOCK;
/// A speck has at most this many lit pixels, counting its own block and the eight around.
const SPECK: u8 = 4;

/// Grows the specks among `tiles`, whose rows are `width` long, to three pixels a side.
pub fn mark(tiles: &mut [u8], width: usize, palette: &Palette) {
    let height = tiles.len() / width;
    let (across, down) = (width.div_ceil(BLOCK), height.div_ceil(BLOCK));
    let mut lit = vec![0u8; across * down];
    let mut candidates = Vec::new();
    for (y, row) in tiles.chunks(width).enumerate() {
        for x in sample::lit(row) {
            let block = &mut lit[y / BLOCK * across + x / BLOCK];
            *block += 1;
            if *block <= SPECK {
                candidates.push((x as u16, y as u16, row[x]));
            }
        }
    }
    for (x, y, color) in candidates {
        let (x, y) = (usize::from(x), usize::from(y));
        let blocks =
            near(y / BLOCK, down).flat_map(|y| &lit[y * across..][near(x / BLOCK, across)]);
        if blocks.map(|&count| u32::from(count)).sum::<u32>() <= SPECK.into() {
            let shades = palette.shades as u8;
            let bright = color.max(palette.index((color - 1) / shades + 1, shades / 2));
            near(y, height).for_each(|y| tiles[y * width..][near(x, width)].fill(bright));
        }
    }
}

/// The indexes within one of `at`, and below `end`.
fn near(at: usize, end: usize) -> Range<usize> {
    at.saturating_sub(1)..end.min(at + 2)
}
