//! The one place where the bytes of a file become text.

use std::io::{self, Read};

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Error, Result};

/// How much of a file decides its encoding. Comments, the only part that is not ASCII, come first.
const HEAD: u64 = 256 << 10;

/// The text of `source` as UTF-8, without a byte order mark.
///
/// A mark decides the encoding. Without one, a file that is neither UTF-8 nor UTF-16 is taken for
/// Windows' Western encoding, as nearly all old patterns are.
pub fn decoded<'a>(mut source: impl Read + 'a) -> Result<impl Read + 'a> {
    let mut head = Vec::new();
    source.by_ref().take(HEAD).read_to_end(&mut head).map_err(read_error)?;
    let unmarked = match head[..] {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err(Error::Invalid("this is UTF-32 text; save it as UTF-8".into()));
        }
        [1..0x80, 0, 1..0x80, 0, ..] => UTF_16LE,
        [0, 1..0x80, 0, 1..0x80, ..] => UTF_16BE,
        _ if str::from_utf8(&head).is_err_and(|error| error.error_len().is_some()) => WINDOWS_1252,
        _ => UTF_8,
    };
    let whole = io::Cursor::new(head).chain(source);
    Ok(DecodeReaderBytesBuilder::new().encoding(Some(unmarked)).bom_override(true).build(whole))
}

/// Tells damaged input, for which a reader has wrapped an [`Error`], from a failure to read it.
pub fn read_error(error: io::Error) -> Error {
    error.downcast().unwrap_or_else(Error::Io)
}
