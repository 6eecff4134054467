//! Puts an image on the terminal, several dots to a character.

use lifejump::render::Image;
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use ratatui::style::Color;

/// A size or position on the screen, in dots: half blocks or the dots of braille.
pub type Dots = [u32; 2];

/// The bit of a braille character for the dot in each row and column.
const BRAILLE_BITS: [[u8; 2]; 4] = [[0, 3], [1, 4], [2, 5], [6, 7]];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Glyphs {
    HalfBlocks,
    Braille,
}

impl Glyphs {
    /// The dots in one character.
    pub fn dots(self) -> Dots {
        match self {
            Self::HalfBlocks => [1, 2],
            Self::Braille => [2, 4],
        }
    }
}

/// The colours that the terminal has and the user wants.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Colors {
    None,
    Indexed,
    True,
}

impl Colors {
    pub fn from_environment() -> Self {
        let set = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        match (set("NO_COLOR"), set("COLORTERM")) {
            (Some(_), _) => Self::None,
            (_, Some(kind)) if kind == "truecolor" || kind == "24bit" => Self::True,
            _ => Self::Indexed,
        }
    }

    fn nearest(self, [red, green, blue]: [u8; 3]) -> Color {
        match self {
            Self::None => Color::Reset,
            Self::Indexed => Color::Indexed(nearest_of_256([red, green, blue])),
            Self::True => Color::Rgb(red, green, blue),
        }
    }
}

/// The nearer of the best colour in xterm's 6x6x6 cube and the best of its 24 greys.
fn nearest_of_256(color: [u8; 3]) -> u8 {
    const CUBE: [u8; 6] = [0, 95, 135, 175, 215, 255];
    let error = |other: [u8; 3]| -> u32 {
        (0..3).map(|i| u32::from(color[i].abs_diff(other[i])).pow(2)).sum()
    };
    let steps = color.map(|value| if value < 48 { 0 } else { (value.max(75) - 35) / 40 });
    let mean = color.map(u32::from).iter().sum::<u32>() / 3;
    let grey = (mean.saturating_sub(3) / 10).min(23) as u8;
    if error([8 + 10 * grey; 3]) < error(steps.map(|step| CUBE[usize::from(step)])) {
        232 + grey
    } else {
        16 + 36 * steps[0] + 6 * steps[1] + steps[2]
    }
}

/// Fills `area` with `image`, which has as many pixels as the area has dots.
pub fn draw(image: &Image, glyphs: Glyphs, colors: Colors, area: Rect, buffer: &mut Buffer) {
    let [across, down] = glyphs.dots();
    for at in area.positions() {
        let (x, y) = (u32::from(at.x - area.x) * across, u32::from(at.y - area.y) * down);
        match glyphs {
            Glyphs::HalfBlocks => half_blocks(image, x, y, colors, &mut buffer[at]),
            Glyphs::Braille => braille(image, x, y, colors, &mut buffer[at]),
        }
    }
}

/// The glyph alone shows which dots are lit, where it can, so the picture survives a copy as text.
fn half_blocks(image: &Image, x: u32, y: u32, colors: Colors, cell: &mut Cell) {
    let [top, bottom] = [y, y + 1].map(|y| colors.nearest(image.color(x, y)));
    let (glyph, ink, paper) = match [y, y + 1].map(|y| image.shows_cells(x, y)) {
        [false, false] if top == bottom => (' ', top, top),
        [true, true] if top == bottom => ('█', top, top),
        [false, true] => ('▄', bottom, top),
        _ => ('▀', top, bottom),
    };
    cell.set_char(glyph).set_fg(ink).set_bg(paper);
}

/// A character has only one ink, which is that of its dot least like the background.
fn braille(image: &Image, left: u32, top: u32, colors: Colors, cell: &mut Cell) {
    let background = image.background();
    let contrast = |color: &[u8; 3]| -> u32 {
        (0..3).map(|i| u32::from(color[i].abs_diff(background[i]))).sum()
    };
    let (mut bits, mut ink, mut paper) = (0, background, background);
    for (y, row) in (top..).zip(BRAILLE_BITS) {
        for (x, bit) in (left..).zip(row) {
            if image.shows_cells(x, y) {
                bits |= 1 << bit;
                ink = std::cmp::max_by_key(ink, image.color(x, y), contrast);
            } else {
                paper = image.color(x, y);
            }
        }
    }
    let glyph = if bits == 0 { None } else { char::from_u32(u32::from('\u{2800}') + bits) };
    cell.set_char(glyph.unwrap_or(' ')).set_fg(colors.nearest(ink)).set_bg(colors.nearest(paper));
}
