//! Pattern files, read and written as streams.
//!
//! Readers turn text into runs or nodes and writers walk runs or nodes; none holds a whole file or
//! a list of cells. What cannot be read for certain is refused, with its line and column,
//! and a reader that passes over anything that could be cells or a rule says so in a note.

pub(crate) mod apgcode;
mod bundle;
mod comments;
mod detect;
mod draft;
mod embedded;
mod glyphs;
mod input;
mod kind;
mod life;
mod list;
mod macrocell;
mod mcell;
mod named_rule;
mod options;
mod output;
mod picture;
#[cfg(feature = "editor")]
mod post;
mod read;
mod rle;
pub(crate) mod script;
mod size;
mod source;
#[cfg(test)]
mod tests;
mod text;
mod write;

pub use kind::Format;
pub(crate) use list::Entry;
pub use list::{List, ListPlace};
pub use options::{Loaded, ReadOptions};
pub use write::WriteOptions;
