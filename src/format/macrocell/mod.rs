//! Golly's macrocell format: a quadtree with one node a line, children first and the root last.
//!
//! The file's smallest nodes are 8x8 pictures, or 2x2 cells of many states. Nodes below the size of
//! our leaves live as boards: a `u64` for each plane, with the cell at (x, y) in bit 8y + x.
//! The root's south-east child starts at (0, 1).

mod read;
mod write;

pub use read::read;
pub use write::{header, write};

/// Starts the line on which lifelib says whose numbers the states have: `golly` or `lifelib`.
const STATE_NUMBERING: &str = "#CLL state-numbering";
