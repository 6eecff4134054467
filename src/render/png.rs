//! PNG with a palette, written a row at a time.

use std::borrow::Borrow;
use std::io::Write;

use png::{BitDepth, ColorType, DeflateCompression, Encoder, EncodingError, Filter};

use super::image::{Image, Scanner};
use crate::context::Context;
use crate::error::{Error, Result};

impl Image {
    /// Writes the picture as a PNG.
    ///
    /// # Errors
    /// [`Error::Io`] if writing fails.
    pub fn write_png(&self, out: impl Write) -> Result<()> {
        write([Ok(self)].into_iter(), &Context::default(), out)
    }
}

/// Writes the picture that `strips` make from the top down.
pub fn write(
    mut strips: impl Iterator<Item = Result<impl Borrow<Image>>>,
    context: &Context,
    out: impl Write,
) -> Result<()> {
    let Some(top) = strips.next().transpose()? else { return Ok(()) };
    let first: &Image = top.borrow();
    let mut encoder = Encoder::new(out, first.width(), first.height());
    encoder.set_color(ColorType::Indexed);
    encoder.set_depth(BitDepth::Eight);
    encoder.set_palette(first.palette.colors.concat());
    encoder.set_deflate_compression(DeflateCompression::Level(4));
    // Most rows of a magnified picture repeat the row above.
    encoder.set_filter(if first.tiling.shape.side > 1 { Filter::Up } else { Filter::NoFilter });
    let mut file = encoder.write_header().map_err(failure)?;
    let mut pixels = file.stream_writer_with_size(1 << 16).map_err(failure)?;
    for strip in [Ok(top)].into_iter().chain(strips) {
        let strip = strip?;
        let strip: &Image = strip.borrow();
        let mut scanner = Scanner::new(strip);
        for y in strip.tiling.pixel_rows(&strip.rows) {
            context.tick()?;
            pixels.write_all(scanner.row(y))?;
        }
    }
    pixels.finish().map_err(failure)?;
    file.finish().map_err(failure)
}

pub fn failure(error: EncodingError) -> Error {
    match error {
        EncodingError::IoError(error) => Error::Io(error),
        other => Error::Invalid(other.to_string()),
    }
}
