//! What a chart is drawn from, in either format.

use crate::render::palette::Rgb;

pub const WIDTH: u32 = 960;
pub const HEIGHT: u32 = 540;

pub const PAPER: Rgb = [255, 255, 255];
pub const INK: Rgb = [36, 41, 47];

pub type Place = (f64, f64);

/// Something to draw, in pixels from the top left.
pub enum Mark {
    /// Straight pieces through the places, with round ends, so that one place alone is a dot.
    Line { places: Vec<Place>, width: f64, color: Rgb },
    /// One line of text, whose middle is level with the place.
    Text { place: Place, anchor: Anchor, text: String },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    Middle,
    End,
    /// Like `Middle`, reading upwards.
    Upwards,
}
