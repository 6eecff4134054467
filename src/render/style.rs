//! The choices of how a picture looks.

use super::palette::Theme;

/// How a picture looks. The default is the dark theme, with a grid and with specks marked.
#[derive(Clone, Debug)]
pub struct Style {
    pub(super) theme: Theme,
    pub(super) grid: bool,
    pub(super) mark_specks: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self { theme: Theme::default(), grid: true, mark_specks: true }
    }
}

impl Style {
    /// Uses this theme. The states of a rule with colours of its own keep them.
    #[must_use]
    pub fn theme(self, theme: Theme) -> Self {
        Self { theme, ..self }
    }

    /// Whether to draw lines between cells that are 6 pixels wide or more.
    #[must_use]
    pub fn grid(self, grid: bool) -> Self {
        Self { grid, ..self }
    }

    /// Whether, zoomed out, a lit pixel far from all others grows to three pixels a side, so that
    /// a lone glider is not overlooked.
    #[must_use]
    pub fn mark_specks(self, mark_specks: bool) -> Self {
        Self { mark_specks, ..self }
    }
}
