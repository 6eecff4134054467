//! The engine's memory: hash-consed nodes and remembered results, within a budget.
//!
//! Each level of the quadtree has tables of its own. Every square that is asked about becomes a
//! node, so a result is simply an array's item under the node's id.
//!
//! Work alternates between two modes. With `&Store`, any number of threads look up and add, until
//! a table has [`NoRoom`]. With `&mut Store`, one thread grows an array or collects. So no array ever
//! moves under a reader.

mod arena;
mod bucket;
mod collect;
mod counter;
mod index;
mod intern;
mod key;
mod levels;
mod marks;
mod memo;

pub use arena::{Arena, WorkerId};
pub use collect::{Keep, Roots, Visit};
pub use intern::{BATCH, Lookups};
pub use key::Key;
pub use levels::{DEEP, NoRoom, Store};
pub use marks::{Marks, Ranks};
pub use memo::{Results, StepSize};

#[cfg(test)]
mod tests;
