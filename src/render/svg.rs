//! SVG: one path for each colour, with a rectangle for each run of tiles.

use std::fmt::Write as _;
use std::io::{BufWriter, Write};

use super::image::Image;
use super::palette::BACKGROUND;
use crate::error::{Result, printable};

/// XML parsers refuse very long attributes, so a path is ended once it has this many bytes.
const LONGEST_PATH: usize = 1 << 16;

impl Image {
    /// Writes the picture as an SVG, with the pattern's name as its title and its comments as its
    /// description.
    ///
    /// # Errors
    /// [`Error::Io`](crate::Error::Io) if writing fails.
    pub fn write_svg(&self, out: impl Write) -> Result<()> {
        let mut out = BufWriter::new(out);
        let Self { width, height, hidden: [left, top], .. } = self;
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="{left} {top} {width} {height}" shape-rendering="crispEdges">"#
        )?;
        if let Some(name) = &self.name {
            writeln!(out, "<title>{}</title>", escaped(name))?;
        }
        if !self.comments.is_empty() {
            let lines: Vec<_> = self.comments.iter().map(|line| escaped(line)).collect();
            writeln!(out, "<desc>{}</desc>", lines.join("\n"))?;
        }
        self.write_path(&mut out, BACKGROUND, &format!("M{left} {top}h{width}v{height}H{left}z"))?;
        self.write_tiles(&mut out)?;
        if self.grid {
            self.write_grid(&mut out)?;
        }
        writeln!(out, "</svg>")?;
        Ok(out.flush()?)
    }

    fn write_tiles(&self, out: &mut impl Write) -> Result<()> {
        writeln!(out, r#"<g transform="scale({})">"#, self.tile)?;
        let mut paths = vec![String::new(); self.palette.colors.len()];
        for (y, row) in self.tiles.chunks(self.columns).enumerate() {
            let mut x = 0;
            for run in row.chunk_by(u8::eq) {
                if run[0] != BACKGROUND {
                    let path = &mut paths[usize::from(run[0])];
                    let _ = write!(path, "M{x} {y}h{}v1H{x}z", run.len());
                    if path.len() > LONGEST_PATH {
                        self.write_path(out, run[0], &std::mem::take(path))?;
                    }
                }
                x += run.len();
            }
        }
        for (color, path) in (0..=u8::MAX).zip(paths).filter(|(_, path)| !path.is_empty()) {
            self.write_path(out, color, &path)?;
        }
        Ok(writeln!(out, "</g>")?)
    }

    fn write_grid(&self, out: &mut impl Write) -> Result<()> {
        let [width, height] =
            [self.columns, self.tiles.len() / self.columns].map(|tiles| tiles * self.tile);
        let lines = |end| (self.tile - 1..end).step_by(self.tile);
        let upright = lines(width).map(|x| format!("M{x} 0h1V{height}H{x}z"));
        let level = lines(height).map(|y| format!("M0 {y}H{width}v1H0z"));
        self.write_path(out, self.palette.line, &upright.chain(level).collect::<String>())
    }

    fn write_path(&self, out: &mut impl Write, color: u8, path: &str) -> Result<()> {
        let [red, green, blue] = self.palette.colors[usize::from(color)];
        Ok(writeln!(out, r##"<path fill="#{red:02x}{green:02x}{blue:02x}" d="{path}"/>"##)?)
    }
}

/// `text` as the content of an element: no markup, and no character that XML forbids.
fn escaped(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
