//! Animated GIF, written a frame at a time. A frame holds only the rectangle that changed.

use std::fmt;
use std::io::{self, Write};
use std::ops::Range;
use std::time::Duration;

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

use super::image::{Image, Scanner};
use super::palette::Rgb;
use super::viewport::Viewport;
use crate::context::Context;
use crate::error::{Error, Result};

/// Browsers slow down any frame shorter than this many hundredths of a second.
const SHORTEST_DELAY: u128 = 2;
/// The compressor would take 16 MiB.
const BUFFER_BYTES: usize = 1 << 14;

/// A GIF that loops for ever. It keeps only the last frame in memory.
///
/// ```
/// use std::time::Duration;
/// use lifejump::render::{Animation, Framing, Painter, Style};
/// use lifejump::{Pattern, Rect};
///
/// let viewport = Framing::default().around(&Rect::new(0, -1, 3, 3))?;
/// let frame = |pattern| Painter::new(pattern).paint(&viewport, &Style::default());
/// let blinker: Pattern = "3o!".parse()?;
/// let turned = blinker.advanced(1)?;
///
/// let mut animation = Animation::new(Vec::new(), &frame(&blinker), Duration::from_millis(250))?;
/// animation.push(&frame(&turned))?;
/// assert!(animation.finish()?.starts_with(b"GIF89a"));
/// # Ok::<(), lifejump::Error>(())
/// ```
pub struct Animation<W: Write> {
    encoder: Encoder<W>,
    size: (u32, u32),
    /// In hundredths of a second.
    delay: u16,
    /// The palette of the first frame, which later frames need not repeat.
    shared_colors: Vec<Rgb>,
    shown: Option<Image>,
}

impl<W: Write> Animation<W> {
    /// Starts with the frame `first`. Each frame shows for `delay`, which is rounded to hundredths
    /// of a second and is at least two of them.
    ///
    /// # Errors
    /// [`Error::Io`] if writing fails.
    pub fn new(out: W, first: &Image, delay: Duration) -> Result<Self> {
        Self::new_within(out, first, delay, &Context::default())
    }

    pub(super) fn new_within(
        out: W,
        first: &Image,
        delay: Duration,
        context: &Context,
    ) -> Result<Self> {
        let colors = &first.palette.colors;
        let mut encoder =
            Encoder::new(out, first.width() as u16, first.height() as u16, colors.as_flattened())
                .map_err(failure)?;
        encoder.set_repeat(Repeat::Infinite).map_err(failure)?;
        let mut animation = Self {
            encoder,
            size: (first.width(), first.height()),
            delay: ((delay.as_millis() + 5) / 10).clamp(SHORTEST_DELAY, u16::MAX.into()) as u16,
            shared_colors: colors.clone(),
            shown: None,
        };
        animation.push_within(first, context)?;
        Ok(animation)
    }

    /// Writes the next frame.
    ///
    /// # Errors
    /// [`Error::Invalid`] if its size is not that of the first, and [`Error::Io`] if writing fails.
    pub fn push(&mut self, image: &Image) -> Result<()> {
        self.push_within(image, &Context::default())
    }

    pub(super) fn push_within(&mut self, image: &Image, context: &Context) -> Result<()> {
        if (image.width(), image.height()) != self.size {
            return Err(Error::Invalid("the frames of an animation must have one size".into()));
        }
        let colors = &image.palette.colors;
        let (columns, rows) = match self.shown.take() {
            Some(shown) if shown.palette.colors == *colors => changed(&shown, image, context)?,
            _ => (0..image.tiling.width, 0..image.tiling.height),
        };
        let frame = Frame {
            delay: self.delay,
            dispose: DisposalMethod::Keep,
            left: columns.start as u16,
            top: rows.start as u16,
            width: columns.len() as u16,
            height: rows.len() as u16,
            palette: (*colors != self.shared_colors).then(|| colors.concat()),
            buffer: compressed(image, &columns, &rows, context)?.into(),
            ..Frame::default()
        };
        self.encoder.write_lzw_pre_encoded_frame(&frame).map_err(failure)?;
        drop(frame);
        self.shown = Some(image.clone());
        Ok(())
    }

    /// The most memory that it takes to push a frame of `viewport`: its tiles, and the compressed
    /// form of its pixels, which grows by doubling.
    pub(super) fn bytes(viewport: &Viewport) -> u64 {
        let (_, tiling) = viewport.tiling();
        (3 * tiling.columns() * tiling.rows() + tiling.width * tiling.height) as u64
    }

    /// The writer, which has all the frames so far.
    pub fn get_ref(&self) -> &W {
        self.encoder.get_ref()
    }

    /// Ends the file and gives the writer back.
    ///
    /// # Errors
    /// [`Error::Io`] if writing fails.
    pub fn finish(self) -> Result<W> {
        self.encoder.into_inner().map_err(failure)
    }
}

impl<W: Write> fmt::Debug for Animation<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Animation").field("size", &self.size).finish_non_exhaustive()
    }
}

/// These pixels of `image` as a GIF holds them: the bits of a colour, and then their LZW codes.
fn compressed(
    image: &Image,
    columns: &Range<usize>,
    rows: &Range<usize>,
    context: &Context,
) -> Result<Vec<u8>> {
    // The format allows no fewer than two bits.
    let bits = image.palette.colors.len().max(4).next_power_of_two().ilog2() as u8;
    let mut encoder = weezl::encode::Encoder::new(weezl::BitOrder::Lsb, bits);
    let mut codes = vec![bits];
    let mut stream = encoder.into_stream(&mut codes);
    stream.set_buffer_size(BUFFER_BYTES);
    let mut scanner = Scanner::new(image);
    for y in rows.clone() {
        context.tick()?;
        let pixels = &scanner.row(y)[columns.clone()];
        stream.encode(pixels).status?;
    }
    stream.encode_all(io::empty()).status?;
    Ok(codes)
}

/// The columns and rows in which two frames differ, or one pixel: a frame cannot be empty.
fn changed(old: &Image, new: &Image, context: &Context) -> Result<(Range<usize>, Range<usize>)> {
    let (width, height) = (new.tiling.width, new.tiling.height);
    let (mut old, mut new) = (Scanner::new(old), Scanner::new(new));
    let spans = (0..height).take_while(|_| context.tick().is_ok()).filter_map(|y| {
        let (old, new) = Some((old.row(y), new.row(y))).filter(|(old, new)| old != new)?;
        let differs = |x: &usize| old[*x] != new[*x];
        Some(((0..width).find(differs)?..(0..width).rfind(differs)? + 1, y..y + 1))
    });
    let hull = |a: Range<usize>, b: Range<usize>| a.start.min(b.start)..a.end.max(b.end);
    let all = spans.reduce(|a, b| (hull(a.0, b.0), hull(a.1, b.1)));
    context.poll()?;
    Ok(all.unwrap_or((0..1, 0..1)))
}

fn failure(error: EncodingError) -> Error {
    match error {
        EncodingError::Io(error) => Error::Io(error),
        other => Error::Invalid(other.to_string()),
    }
}
