//! Takes the compression and the encoding off a stream, going by its first bytes.

use std::io::{self, Read};

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::error::{Error, Result};

/// A browser may compress a `.gz` file once more. Deeper layers only serve to hide a huge size.
const MAX_GZIP_LAYERS: usize = 2;

/// The text of `source`, in an encoding that agrees with ASCII and without a byte order mark.
pub fn unwrapped<'a>(mut source: Box<dyn Read + 'a>) -> Result<Box<dyn Read + 'a>> {
    for _ in 0..=MAX_GZIP_LAYERS {
        let mut magic = Vec::with_capacity(4);
        source.by_ref().take(4).read_to_end(&mut magic).map_err(read_error)?;
        let refusal = |what: &str| {
            Err(Error::Invalid(format!("this is {what}; unpack it and load the pattern inside")))
        };
        let (gzip, encoding) = match magic[..] {
            [0x1f, 0x8b, ..] => (true, None),
            [b'P', b'K', 3, 4] => return refusal("a zip archive"),
            [0xfd, b'7', b'z', b'X'] => return refusal("an xz file"),
            [0x28, 0xb5, 0x2f, 0xfd] => return refusal("a zstd file"),
            [b'B', b'Z', b'h', _] => return refusal("a bzip2 file"),
            [0xff, 0xfe, 0, 0] | [0, 0, 0xfe, 0xff] => {
                return Err(Error::Invalid("this is UTF-32 text; save it as UTF-8".into()));
            }
            [0xff, 0xfe, ..] | [1..0x80, 0, 1..0x80, 0] => (false, Some(UTF_16LE)),
            [0xfe, 0xff, ..] | [0, 1..0x80, 0, 1..0x80] => (false, Some(UTF_16BE)),
            [0xef, 0xbb, 0xbf, ..] => {
                magic.drain(..3);
                (false, None)
            }
            _ => (false, None),
        };
        let whole = io::Cursor::new(magic).chain(source);
        if gzip {
            source = Box::new(Gunzip(MultiGzDecoder::new(whole)));
        } else if encoding.is_some() {
            return Ok(Box::new(DecodeReaderBytesBuilder::new().encoding(encoding).build(whole)));
        } else {
            return Ok(Box::new(whole));
        }
    }
    Err(Error::Limit(format!("the file is past the limit of {MAX_GZIP_LAYERS} layers of gzip")))
}

/// Tells damaged input from a failure to read it.
pub fn read_error(error: io::Error) -> Error {
    error.downcast().unwrap_or_else(Error::Io)
}

struct Gunzip<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| {
            let fault = match error.kind() {
                io::ErrorKind::UnexpectedEof => "is cut off before its end".into(),
                io::ErrorKind::InvalidInput => format!("is damaged ({error})"),
                _ => return error,
            };
            io::Error::other(Error::Invalid(format!("the gzip data {fault}; get the file again")))
        })
    }
}
