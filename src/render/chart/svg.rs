//! A chart's marks as SVG.

use std::io::{self, Write};

use super::mark::{Anchor, HEIGHT, INK, Mark, PAPER, WIDTH};
use crate::render::svg::{escaped, hex};

pub fn write(marks: &[Mark], out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{HEIGHT}\" \
         viewBox=\"0 0 {WIDTH} {HEIGHT}\" font-family=\"sans-serif\" font-size=\"14\" fill=\"{}\" \
         stroke-linecap=\"round\" stroke-linejoin=\"round\">",
        hex(INK)
    )?;
    writeln!(out, r#"<rect width="100%" height="100%" fill="{}"/>"#, hex(PAPER))?;
    for mark in marks {
        match mark {
            Mark::Line { places, width, color } => {
                let color = hex(*color);
                write!(out, r#"<path fill="none" stroke="{color}" stroke-width="{width}" d="M"#)?;
                places.iter().try_for_each(|(x, y)| write!(out, "{x:.2},{y:.2} "))?;
                // A piece of no length makes a single place show.
                writeln!(out, r#"h0"/>"#)?;
            }
            Mark::Text { place: (x, y), anchor, text } => {
                let (anchor, turn) = match anchor {
                    Anchor::Middle => ("middle", ""),
                    Anchor::End => ("end", ""),
                    Anchor::Upwards => ("middle", " rotate(-90)"),
                };
                writeln!(
                    out,
                    "<text transform=\"translate({x:.1} {y:.1}){turn}\" y=\"5\" \
                     text-anchor=\"{anchor}\">{}</text>",
                    escaped(text)
                )?;
            }
        }
    }
    writeln!(out, "</svg>")
}
