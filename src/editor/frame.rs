//! The picture that a page shows: the pattern, and over it the cells that float.

use serde::{Deserialize, Serialize};

use super::Editor;
use super::protocol::{Data, Event, View};
use super::scene::is_same;
use crate::error::Result;
use crate::geometry::Point;
use crate::pattern::Pattern;
use crate::render::{Camera, Style, Theme};

/// The colour of floating cells under a rule of two states, which shows on both themes.
const FLOATING: [u8; 3] = [240, 136, 62];

/// How the page wants its pictures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Look {
    theme: Theme,
    grid: bool,
}

impl Look {
    /// A live background swaps the colours. One that alternates would flash, so that is undone.
    pub fn style(self, pattern: &Pattern) -> Style {
        let flashes = pattern.rule.is_strobing() && pattern.background_is_alive();
        let theme = if flashes { self.theme.opposite() } else { self.theme };
        Style::default().theme(theme).grid(self.grid)
    }
}

/// All that a frame depends on.
struct Subject {
    pattern: Pattern,
    floating: Option<(Pattern, Point)>,
    camera: Camera,
    look: Look,
}

impl Subject {
    fn is_same(&self, other: &Self) -> bool {
        let floats_alike = match (&self.floating, &other.floating) {
            (Some((first, at)), Some((second, also))) => is_same(first, second) && at == also,
            (first, second) => first.is_none() && second.is_none(),
        };
        floats_alike
            && is_same(&self.pattern, &other.pattern)
            && self.camera == other.camera
            && self.look == other.look
    }
}

#[derive(Default)]
pub struct Frames {
    pub look: Look,
    /// The number of the last frame, and what it showed.
    serial: u64,
    subject: Option<Subject>,
}

impl Editor {
    /// The frame for `view`, unless it is the one `seen`.
    pub(super) fn frame(&mut self, view: &View, seen: u64) -> Result<Option<Event>> {
        let look = Look { theme: view.theme, grid: view.grid };
        let floating = self.floating.as_ref();
        let subject = Subject {
            pattern: self.scene.pattern().clone(),
            floating: floating.map(|it| (it.scene.pattern().clone(), it.offset.clone())),
            camera: self.camera.clone(),
            look,
        };
        if !self.frames.subject.as_ref().is_some_and(|last| last.is_same(&subject)) {
            self.frames = Frames { look, serial: self.frames.serial + 1, subject: Some(subject) };
        }
        if seen == self.frames.serial {
            return Ok(None);
        }

        let viewport = self.camera.viewport()?;
        let style = look.style(self.scene.pattern());
        let image = self.scene.painter().paint(&viewport, &style);
        let mut palette = image.palette().to_vec();
        let mut pixels = image.indexes();
        if let Some(floating) = floating {
            let moved = viewport.shifted(-&floating.offset.x, -&floating.offset.y, 1u8);
            let above = floating.scene.painter().paint(&moved, &style);
            // With more states, the cells keep their own colours, which have the same indexes.
            let own_color = (self.start.rule.states() == 2).then_some(palette.len() as u8);
            palette.extend(own_color.map(|_| FLOATING));
            for (pixel, index) in pixels.iter_mut().zip(above.indexes()) {
                if above.is_cell_index(index) {
                    *pixel = own_color.unwrap_or(index);
                }
            }
        }
        let [width, height] = self.camera.size();
        let serial = self.frames.serial;
        Ok(Some(Event::Frame { serial, width, height, palette, data: Data::new(pixels) }))
    }
}
