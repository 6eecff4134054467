//! Fills the rim of a board with the cells across the grid's joined edges.

use super::board::{Board, Layout, MAX_RUN};
use super::surface::Surface;

/// Cells side by side in the rim whose sources lie evenly spaced in the array.
struct Run {
    /// The first cell.
    x: i32,
    y: i32,
    length: u32,
    /// The bit of the first cell's source.
    source: u32,
    /// From one source to the next: 1, -1 across a twist, or a row where an edge meets a column.
    step: i32,
}

/// The copying that one refresh of the rim takes.
pub struct Halo(Vec<Run>);

impl Halo {
    /// For the cells up to `depth` beyond the edges.
    pub fn new(surface: &Surface, layout: &Layout, depth: i64) -> Self {
        let [width, height] = surface.sides;
        let mut runs: Vec<Run> = Vec::new();
        for y in -depth..height + depth {
            let skipped = if (0..height).contains(&y) { width } else { 0 };
            for x in (-depth..0).chain(skipped..width + depth) {
                let Some([from_x, from_y]) = surface.source([x, y]) else { continue };
                let (x, y, source) = (x as i32, y as i32, layout.bit(from_x, from_y) as u32);
                if !runs.last_mut().is_some_and(|run| run.extend(x, y, source)) {
                    runs.push(Run { x, y, length: 1, source, step: 1 });
                }
            }
        }
        Self(runs)
    }

    /// The most memory that the halo of `layout` can take.
    pub fn bytes(layout: &Layout, depth: usize) -> usize {
        2 * depth * (layout.width + layout.height + 2 * depth) * size_of::<Run>()
    }

    /// Brings the rim up to date, and reports the first cell and length of each run that changed.
    pub fn refresh(&self, board: &mut Board, mut changed: impl FnMut(i64, i64, i64)) {
        let layout = board.layout;
        for plane in (0..layout.planes).map(|plane| plane * layout.plane_bits()) {
            for &Run { x, y, length, source, step } in &self.0 {
                let source = plane + source as usize;
                let cells = match step {
                    1 => board.read(source),
                    -1 => board.read(source + 1 - length as usize).reverse_bits() >> (64 - length),
                    _ => (0..length as isize).rev().fold(0, |cells, i| {
                        cells << 1 | board.read(source.wrapping_add_signed(i * step as isize)) & 1
                    }),
                };
                let target = plane + layout.bit(x.into(), y.into());
                let change = (cells ^ board.read(target)) & ((1 << length) - 1);
                if change != 0 {
                    board.flip(target, change);
                    changed(x.into(), y.into(), length.into());
                }
            }
        }
    }
}

impl Run {
    /// Takes in one more cell, if it continues the run.
    fn extend(&mut self, x: i32, y: i32, source: u32) -> bool {
        let distance = i64::from(source) - i64::from(self.source);
        let fits = (x, y) == (self.x + self.length as i32, self.y)
            && (self.length as usize) < MAX_RUN
            && (self.length == 1 || distance == i64::from(self.step) * i64::from(self.length));
        if fits {
            self.step = (distance / i64::from(self.length)) as i32;
            self.length += 1;
        }
        fits
    }
}
