//! The colours of a picture. There are at most 256, so every format can hold them exactly.

use crate::rule::Rule;

pub type Rgb = [u8; 3];

/// The index of the background's colour.
pub const BACKGROUND: u8 = 0;

/// Zoomed out, each state gets up to this many shades.
const SHADES: usize = 24;
/// How much of its colour the faintest shade of a state keeps.
const FAINTEST: f32 = 0.45;
/// A state's colour must differ from the background by this much in some channel.
const CONTRAST: u8 = 72;

/// Whether pictures are light on dark or dark on light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "editor", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "editor", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Theme {
    /// Light cells on a dark background.
    #[default]
    Dark,
    /// Dark cells on a light background.
    Light,
}

impl Theme {
    /// The red, green and blue of each state of `rule`.
    pub fn colors(self, rule: &Rule) -> Vec<[u8; 3]> {
        let mut colors = Palette::new(rule, self, false, false).colors;
        colors.truncate(rule.states().into());
        colors
    }

    fn paper(self) -> Rgb {
        match self {
            Self::Dark => [13, 17, 23],
            Self::Light => [255, 255, 255],
        }
    }

    /// The colours of live cells, from the sparsest to the densest.
    fn inks(self) -> [Rgb; 3] {
        match self {
            Self::Dark => [[62, 98, 186], [72, 196, 212], [244, 248, 240]],
            Self::Light => [[132, 168, 220], [36, 100, 176], [16, 22, 44]],
        }
    }

    /// For the states of a rule that has no colours of its own, from first to last.
    fn spectrum(self) -> [Rgb; 3] {
        match self {
            Self::Dark => [[255, 214, 92], [226, 84, 96], [84, 72, 176]],
            Self::Light => [[112, 28, 108], [220, 72, 60], [240, 190, 90]],
        }
    }

    pub(crate) fn opposite(self) -> Self {
        if self == Self::Dark { Self::Light } else { Self::Dark }
    }
}

/// The background, then the shades of each state, then the colour of lines if there is room.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Palette {
    pub colors: Vec<Rgb>,
    /// How many shades each state has.
    pub shades: usize,
    /// For grid lines and the outside of a bounded grid.
    pub line: u8,
}

impl Palette {
    /// The colours of `rule`. On a live background the two states of `theme` swap colours.
    pub fn new(rule: &Rule, theme: Theme, background_is_alive: bool, shaded: bool) -> Self {
        let theme = if background_is_alive { theme.opposite() } else { theme };
        let suits_theme = |color: &Rgb| is_light(*color) == is_light(theme.paper());
        let paper = rule.color(0).filter(suits_theme).unwrap_or(theme.paper());
        let ink = theme.inks()[2];
        let last = (rule.states() - 1) as u8;
        let shades = if shaded { (254 / usize::from(last)).clamp(1, SHADES) } else { 1 };
        let mut colors = vec![paper];
        for state in 1..=last {
            let color = match rule.color(state) {
                Some(color) => Some(legible(color, paper, ink)),
                None if last == 1 => None,
                None if state == 1 => Some(ink),
                None => Some(along(theme.spectrum(), fraction(state - 2, last - 2))),
            };
            colors.extend((0..shades as u8).rev().map(|fainter| {
                let density = 1.0 - fraction(fainter, shades as u8 - 1);
                match color {
                    Some(color) => mix(mix(paper, color, FAINTEST), color, density),
                    None => along(theme.inks(), density),
                }
            }));
        }
        let line = u8::try_from(colors.len()).unwrap_or(BACKGROUND);
        if line != BACKGROUND {
            colors.push(mix(paper, ink, 0.11));
        }
        Self { colors, shades, line }
    }

    /// The index of a shade of a state other than 0.
    pub fn index(&self, state: u8, shade: u8) -> u8 {
        1 + (state - 1) * self.shades as u8 + shade
    }
}

fn fraction(part: u8, whole: u8) -> f32 {
    f32::from(part) / f32::from(whole.max(1))
}

fn is_light(color: Rgb) -> bool {
    color.map(u32::from).iter().sum::<u32>() > 3 * 127
}

/// A rule's colours were chosen for one background, and may vanish on another.
fn legible(color: Rgb, paper: Rgb, ink: Rgb) -> Rgb {
    let stands_out = (0..3).any(|i| color[i].abs_diff(paper[i]) >= CONTRAST);
    if stands_out { color } else { mix(color, ink, 0.4) }
}

fn mix(from: Rgb, to: Rgb, part: f32) -> Rgb {
    [0, 1, 2].map(|i| (f32::from(from[i]) * (1.0 - part) + f32::from(to[i]) * part).round() as u8)
}

fn along([first, middle, last]: [Rgb; 3], part: f32) -> Rgb {
    if part < 0.5 { mix(first, middle, 2.0 * part) } else { mix(middle, last, 2.0 * part - 1.0) }
}
