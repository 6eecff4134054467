//! Steps cells directly, without a memo: for soups, and for patterns in which little repeats.
//!
//! The cells lie in 28x28 tiles. With 4 more columns and rows from three neighbours, a tile fills a
//! 32x32 block, whose middle 28x28 cells are right for 2 generations. That middle is 2 cells further
//! on, so a step has two *halves*, each with cells of its own. A *sweep* of half 0 borrows from the
//! east and south and makes half 1; a sweep of half 1 borrows from the west and north and makes half 0
//! again. The two are one *step* of 4 generations, and between steps the cells are those of half 0.
//!
//! Each tile keeps both halves. The invariant: a tile that is not *due* already holds what sweeping
//! it would give, and a tile that does not exist has nothing in its block. So whatever is still, or
//! has a period of 2 or 4, costs nothing.
//!
//! | File | Job |
//! |---|---|
//! | [`tile`], [`edges`] | The shape of a tile, and of the area to which cells may be kept |
//! | [`sweep`], [`rim`] | The inner loops: advancing tiles, and copying cells across joined edges |
//! | [`due`], [`arrivals`], [`measure`] | Which tiles to sweep, to report, and to count again |
//! | [`set`], [`step`] | All tiles, and their steps |
//! | [`window`], [`probe`], [`convert`], [`rows`] | Reading cells, trees, and small patterns |
//! | [`field`] | The same steps in less time, for a small pattern of Life in a fixed area |

mod arrivals;
mod convert;
mod due;
mod edges;
mod field;
mod measure;
mod probe;
mod rim;
mod rows;
mod set;
mod step;
mod sweep;
mod tile;
mod window;

pub use convert::{WINDOW, assemble};
pub use edges::{Edges, Image};
pub use field::Field;
pub use probe::{Contents, Probe};
pub use rows::Rows;
pub use step::Tiles;
pub use sweep::SweepScratch;
pub use tile::{Place, SIDE, STEP, corner};

#[cfg(test)]
mod tests;
