//! PNG with a palette.

use std::io::Write;

use png::{BitDepth, ColorType, DeflateCompression, Encoder, EncodingError, Filter};

use super::image::Image;
use crate::error::{Error, Result};

impl Image {
    /// Writes the picture as a PNG.
    ///
    /// # Errors
    /// [`Error::Io`] if writing fails.
    pub fn write_png(&self, out: impl Write) -> Result<()> {
        let mut encoder = Encoder::new(out, self.width, self.height);
        encoder.set_color(ColorType::Indexed);
        encoder.set_depth(BitDepth::Eight);
        encoder.set_palette(self.palette.colors.as_flattened());
        encoder.set_deflate_compression(DeflateCompression::Level(4));
        // Most rows of a magnified picture repeat the row above.
        encoder.set_filter(if self.tile > 1 { Filter::Up } else { Filter::NoFilter });
        let written = encoder.write_header().and_then(|mut writer| {
            writer.write_image_data(&self.pixels())?;
            writer.finish()
        });
        written.map_err(|error| match error {
            EncodingError::IoError(error) => Error::Io(error),
            other => Error::Invalid(other.to_string()),
        })
    }
}
