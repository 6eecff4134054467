//! Steps Larger than Life, whose neighbourhoods are too wide for a memo to pay.
//!
//! The cells are bytes, in *patches*: rectangles that do not overlap, and outside which all is
//! empty. A generation cuts the space within reach of them into tiles, and makes a new patch of each
//! tile in which a cell can live. So empty space costs nothing, and threads take a tile each.
//!
//! ```text
//! for each tile:                                       tiling.rs
//!     window = the patches within reach, side by side  patch.rs
//!     count  = each cell's weighted sum over window    filter.rs, count.rs
//!     patch  = the rule's verdict on state and count   verdict.rs
//! ```

mod count;
mod filter;
mod patch;
mod stepper;
mod tile;
mod tiling;
mod verdict;

pub use stepper::Stepper;

#[cfg(test)]
mod tests;
