//! Takes the compression off a stream, going by its first bytes.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

use crate::error::{Error, Result};
use crate::host::encoding::read_error;

/// A browser may compress a `.gz` file once more. Deeper layers only serve to hide a huge size.
const MAX_GZIP_LAYERS: usize = 2;

/// A stream without its gzip.
pub struct Source<'a> {
    pub bytes: Box<dyn Read + 'a>,
    pub is_zip: bool,
}

impl<'a> Source<'a> {
    pub fn new(source: impl Read + 'a) -> Result<Self> {
        let mut source: Box<dyn Read + 'a> = Box::new(source);
        for _ in 0..=MAX_GZIP_LAYERS {
            let mut magic = Vec::with_capacity(4);
            source.by_ref().take(4).read_to_end(&mut magic).map_err(read_error)?;
            let refusal = |what: &str| {
                Err(Error::Invalid(format!(
                    "this is {what}; unpack it and load the pattern inside"
                )))
            };
            let (is_gzip, is_zip) = match magic[..] {
                [0x1f, 0x8b, ..] => (true, false),
                [b'P', b'K', 3, 4] | [b'P', b'K', 5, 6] => (false, true),
                [0xfd, b'7', b'z', b'X'] => return refusal("an xz file"),
                [0x28, 0xb5, 0x2f, 0xfd] => return refusal("a zstd file"),
                [b'B', b'Z', b'h', _] => return refusal("a bzip2 file"),
                _ => (false, false),
            };
            let whole = io::Cursor::new(magic).chain(source);
            if !is_gzip {
                return Ok(Self { bytes: Box::new(whole), is_zip });
            }
            source = Box::new(Unpacking { packed: MultiGzDecoder::new(whole), kind: "gzip" });
        }
        Err(Error::Limit(format!("the file is past the limit of {MAX_GZIP_LAYERS} layers of gzip")))
    }

    /// The bytes, where they have to be those of one file.
    pub fn into_file(self) -> Result<Box<dyn Read + 'a>> {
        if self.is_zip {
            return Err(Error::Invalid("this is a zip archive; unpack it first".into()));
        }
        Ok(self.bytes)
    }
}

/// A decompressor whose complaints about its data are faults of the input, not failures to read.
pub struct Unpacking<R> {
    pub packed: R,
    pub kind: &'static str,
}

impl<R: Read> Read for Unpacking<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.packed.read(buffer).map_err(|error| {
            let fault = match error.kind() {
                io::ErrorKind::UnexpectedEof => "is cut off before its end".into(),
                io::ErrorKind::InvalidInput
                | io::ErrorKind::InvalidData
                | io::ErrorKind::Unsupported => {
                    format!("is damaged ({error})")
                }
                _ => return error,
            };
            let cause = format!("the {} data {fault}; get the file again", self.kind);
            io::Error::other(Error::Invalid(cause))
        })
    }
}
