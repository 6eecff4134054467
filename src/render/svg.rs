//! SVG: paths for each colour, with a rectangle for each run of square tiles, or a hexagon a tile.

use std::borrow::Borrow;
use std::fmt::Write as _;
use std::io::{BufWriter, Write};

use super::image::Image;
use super::palette::{BACKGROUND, Rgb};
use super::tiling::{TileShape, Tiling};
use crate::error::{Result, printable};

/// XML parsers refuse very long attributes, so a path is ended once it has this many bytes.
const LONGEST_PATH: usize = 1 << 16;
/// The paths of all colours together wait in no more bytes than this.
const ALL_PATHS: usize = 1 << 20;

impl Image {
    /// Writes the picture as an SVG, with the pattern's name as its title and its comments as its
    /// description.
    ///
    /// # Errors
    /// [`Error::Io`](crate::Error::Io) if writing fails.
    pub fn write_svg(&self, out: impl Write) -> Result<()> {
        write([Ok(self)].into_iter(), out)
    }
}

/// Writes the picture that `strips` make from the top down.
pub fn write(
    mut strips: impl Iterator<Item = Result<impl Borrow<Image>>>,
    out: impl Write,
) -> Result<()> {
    let mut out = BufWriter::new(out);
    let Some(top) = strips.next().transpose()? else { return Ok(()) };
    let first: &Image = top.borrow();
    write_head(first, &mut out)?;
    let (tiling, palette, grid) = (first.tiling.clone(), first.palette.clone(), first.grid);
    let TileShape { hexagonal, side } = tiling.shape;
    writeln!(out, r#"<g transform="scale({})">"#, if hexagonal { 1 } else { side })?;
    let mut paths = vec![String::new(); palette.colors.len()];
    let longest = LONGEST_PATH.min(ALL_PATHS / paths.len());
    for strip in [Ok(top)].into_iter().chain(strips) {
        let strip = strip?;
        let strip: &Image = strip.borrow();
        for row in strip.rows.clone() {
            let mut column = 0;
            for run in strip.row(row).chunk_by(|a, b| a == b && tiling.shape.tip() == 0) {
                if run[0] != BACKGROUND {
                    let (color, path) = (usize::from(run[0]), &mut paths[usize::from(run[0])]);
                    outline(path, tiling.shape, column, row, run.len());
                    if path.len() > longest {
                        write_path(&mut out, palette.colors[color], &std::mem::take(path))?;
                    }
                }
                column += run.len();
            }
        }
    }
    for (color, path) in palette.colors.iter().zip(paths).filter(|(_, path)| !path.is_empty()) {
        write_path(&mut out, *color, &path)?;
    }
    writeln!(out, "</g>")?;
    if grid {
        let write_grid = if hexagonal { write_honeycomb } else { write_square_grid };
        write_grid(&mut out, &tiling, palette.colors[usize::from(palette.line)])?;
    }
    writeln!(out, "</svg>")?;
    Ok(out.flush()?)
}

fn write_head(image: &Image, out: &mut dyn Write) -> Result<()> {
    let Tiling { width, height, hidden: [left, top], shape } = image.tiling;
    let edges = if shape.tip() == 0 { "crispEdges" } else { "geometricPrecision" };
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="{left} {top} {width} {height}" shape-rendering="{edges}">"#
    )?;
    if let Some(name) = &image.name {
        writeln!(out, "<title>{}</title>", escaped(name))?;
    }
    if !image.comments.is_empty() {
        let lines: Vec<_> = image.comments.iter().map(|line| escaped(line)).collect();
        writeln!(out, "<desc>{}</desc>", lines.join("\n"))?;
    }
    write_path(out, image.background(), &format!("M{left} {top}h{width}v{height}H{left}z"))
}

/// Adds `length` tiles of a row to `path`: squares in units of a tile, and hexagons in pixels.
fn outline(path: &mut String, shape: TileShape, column: usize, row: usize, length: usize) {
    let (side, pitch, tip) = (shape.side, shape.pitch(), shape.tip());
    let (x, y) = ((column * side) as i64 - shape.indent(row) as i64, row * pitch + tip);
    let (half, upright) = (side as f32 / 2.0, pitch - tip);
    let _ = match (shape.hexagonal, tip) {
        (false, _) => write!(path, "M{column} {row}h{length}v1H{column}z"),
        (true, 0) => write!(path, "M{x} {y}h{}v{pitch}H{x}z", length * side),
        (true, _) => {
            write!(path, "M{x} {y}l{half}-{tip} {half} {tip}v{upright}l-{half} {tip}-{half}-{tip}z")
        }
    };
}

fn write_square_grid(out: &mut dyn Write, tiling: &Tiling, color: Rgb) -> Result<()> {
    let side = tiling.shape.side;
    let [width, height] = [tiling.columns(), tiling.rows()].map(|tiles| tiles * side);
    let lines = |end| (side - 1..end).step_by(side);
    let upright = lines(width).map(|x| format!("M{x} 0h1V{height}H{x}z"));
    let level = lines(height).map(|y| format!("M0 {y}H{width}v1H0z"));
    write_path(out, color, &upright.chain(level).collect::<String>())
}

/// The lines between hexagons repeat every column and every two rows.
fn write_honeycomb(out: &mut dyn Write, tiling: &Tiling, color: Rgb) -> Result<()> {
    let Tiling { width, height, hidden: [left, top], shape } = *tiling;
    let mut path = String::new();
    for (column, row) in [(0, 0), (0, 1), (1, 1)] {
        outline(&mut path, shape, column, row, 1);
    }
    let (side, rows, color) = (shape.side, 2 * shape.pitch(), hex(color));
    writeln!(
        out,
        r#"<defs><pattern id="grid" width="{side}" height="{rows}" patternUnits="userSpaceOnUse"><path fill="none" stroke="{color}" d="{path}"/></pattern></defs>"#
    )?;
    Ok(writeln!(out, r#"<path fill="url(#grid)" d="M{left} {top}h{width}v{height}H{left}z"/>"#)?)
}

fn write_path(out: &mut dyn Write, color: Rgb, path: &str) -> Result<()> {
    Ok(writeln!(out, r#"<path fill="{}" d="{path}"/>"#, hex(color))?)
}

pub fn hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// `text` as the content of an element: no markup, and no character that XML forbids.
pub fn escaped(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
