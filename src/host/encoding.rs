//! The one place where the bytes of a file become text.

use std::io::{self, Read};

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::Error;

/// The text of `source` as UTF-8, without a byte order mark.
///
/// It is UTF-8 already unless such a mark says UTF-16. A byte that is not valid becomes U+FFFD, which
/// does no harm in a comment and is refused among cells.
pub fn decoded<'a>(source: impl Read + 'a) -> impl Read + 'a {
    DecodeReaderBytesBuilder::new().encoding(Some(UTF_8)).bom_override(true).build(source)
}

/// Tells damaged input, for which a reader has wrapped an [`Error`], from a failure to read it.
pub fn read_error(error: io::Error) -> Error {
    error.downcast().unwrap_or_else(Error::Io)
}
