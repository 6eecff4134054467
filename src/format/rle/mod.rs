//! Run-length encoding.

mod body;
mod comment;
mod header;
mod read;
mod ship_line;
mod trailer;
mod write;

pub use comment::comment;
pub use header::{heads_other_format, is_header, key, read_rule_only, skip_separators, word};
pub use read::read;
pub use ship_line::ShipLine;
pub use write::{Encoder, header};
