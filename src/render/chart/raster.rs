//! A chart's marks as a PNG, with smooth lines and a built-in font.

use std::io::Write;

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use super::mark::{Anchor, HEIGHT, INK, Mark, PAPER, Place, WIDTH};
use crate::render::palette::Rgb;

const WEIGHT: FontWeight = FontWeight::Regular;
const SIZE: RasterHeight = RasterHeight::Size16;

pub fn write_png(marks: &[Mark], out: impl Write) -> Result<(), png::EncodingError> {
    let mut canvas = Canvas(vec![PAPER; (WIDTH * HEIGHT) as usize]);
    for mark in marks {
        match mark {
            Mark::Line { places, width, color } => {
                for (&from, &to) in places.iter().zip(places.iter().skip(1).chain(places.last())) {
                    canvas.stroke(from, to, *width, *color);
                }
            }
            Mark::Text { place, anchor, text } => canvas.write(*place, *anchor, text),
        }
    }
    let mut encoder = png::Encoder::new(out, WIDTH, HEIGHT);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(canvas.0.as_flattened())?;
    writer.finish()
}

struct Canvas(Vec<Rgb>);

impl Canvas {
    /// Lays `color` over the part `cover` of a pixel, if that is on the canvas.
    fn blend(&mut self, x: i64, y: i64, color: Rgb, cover: f64) {
        if (0..WIDTH.into()).contains(&x) && (0..HEIGHT.into()).contains(&y) {
            let pixel = &mut self.0[y as usize * WIDTH as usize + x as usize];
            for (old, new) in pixel.iter_mut().zip(color) {
                *old = (f64::from(*old) * (1.0 - cover) + f64::from(new) * cover).round() as u8;
            }
        }
    }

    /// Covers each pixel by how near its middle is to the segment.
    fn stroke(&mut self, from: Place, to: Place, width: f64, color: Rgb) {
        let reach = (width + 1.0) / 2.0;
        let span = |a: f64, b: f64| (a.min(b) - reach) as i64..=(a.max(b) + reach) as i64;
        let (dx, dy) = (to.0 - from.0, to.1 - from.1);
        let squared_length = (dx * dx + dy * dy).max(f64::EPSILON);
        for y in span(from.1, to.1) {
            for x in span(from.0, to.0) {
                let (u, v) = (x as f64 + 0.5 - from.0, y as f64 + 0.5 - from.1);
                let along = ((u * dx + v * dy) / squared_length).clamp(0.0, 1.0);
                let distance = (u - along * dx).hypot(v - along * dy);
                self.blend(x, y, color, (reach - distance).clamp(0.0, 1.0));
            }
        }
    }

    /// Letters that the font lacks become question marks.
    fn write(&mut self, (x, y): Place, anchor: Anchor, text: &str) {
        let advance = get_raster_width(WEIGHT, SIZE) as i64;
        let length = advance * text.chars().count() as i64;
        let start = if anchor == Anchor::End { -length } else { -length / 2 };
        let glyph = |c| get_raster(c, WEIGHT, SIZE).or_else(|| get_raster('?', WEIGHT, SIZE));
        for (index, glyph) in (0..).zip(text.chars().filter_map(glyph)) {
            for (down, row) in (-(SIZE.val() as i64) / 2..).zip(glyph.raster()) {
                for (along, &ink) in (start + index * advance..).zip(*row) {
                    let (u, v) =
                        if anchor == Anchor::Upwards { (down, -along) } else { (along, down) };
                    self.blend(x as i64 + u, y as i64 + v, INK, f64::from(ink) / 255.0);
                }
            }
        }
    }
}
