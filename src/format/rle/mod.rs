//! Run-length encoding.

mod body;
mod comment;
mod header;
mod read;
mod write;

pub use comment::comment;
pub use header::is_header;
pub use read::read;
pub use write::{Encoder, header, trailer};
