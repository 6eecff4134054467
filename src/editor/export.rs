//! What the engine makes of a pattern for the user: files and pictures.

use std::time::Duration;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::Editor;
use super::engine::{Sent, Task};
use super::frame::Look;
use super::jobs::Purpose;
use super::player::keeping_background;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::format::{Format, WriteOptions};
use crate::pattern::Pattern;
use crate::render::{Animation, Camera, FilmOptions, Painter};
use crate::universe::Universe;

const DEFAULT_FRAMES: u32 = 60;
/// A file's name has at most this many characters before its extension.
const MAX_STEM: usize = 60;

#[derive(Serialize, Deserialize)]
pub enum Export {
    /// In the format of this name.
    Cells(String),
    Png(Camera, Look),
    Gif(Film),
}

/// The view as it would play.
#[derive(Serialize, Deserialize)]
pub struct Film {
    camera: Camera,
    look: Look,
    following: bool,
    frames: u32,
    step: BigUint,
    rate: f64,
}

impl Export {
    /// Writes about `most` bytes at most, and gives notes on what they leave out.
    pub fn write(
        self,
        pattern: Pattern,
        most: u64,
        context: Context,
        out: &mut Vec<u8>,
    ) -> Result<Vec<String>> {
        match self {
            Self::Cells(format) => {
                let options = WriteOptions::new(format.parse()?).max_bytes(most).context(context);
                options.export(&pattern, out)?;
                return Ok(options.losses(&pattern));
            }
            Self::Png(camera, look) => {
                let painter = Painter::with_context(&pattern, context)?;
                painter.write_png(&camera.viewport()?, &look.style(&pattern), out)?;
            }
            Self::Gif(film) => *out = film.write(pattern, most, &context)?,
        }
        Ok(Vec::new())
    }
}

impl Film {
    fn write(mut self, mut pattern: Pattern, most: u64, context: &Context) -> Result<Vec<u8>> {
        let mut universe = Universe::with_context(pattern.clone(), context.for_part());
        let paint = |pattern: &Pattern, camera: &Camera| {
            let painter = Painter::with_context(pattern, context.clone())?;
            painter.try_paint(&camera.viewport()?, &self.look.style(pattern))
        };
        let delay = Duration::from_secs_f64(1.0 / self.rate);
        let mut animation = Animation::new(Vec::new(), &paint(&pattern, &self.camera)?, delay)?;
        for frame in 1..self.frames {
            context.set_progress(|progress| {
                progress.done = frame.into();
                progress.total = self.frames.into();
            });
            universe.advance(self.step.clone())?;
            let old = std::mem::replace(&mut pattern, universe.pattern()?);
            if self.following
                && let Some(bounds) = pattern.bounds()
            {
                self.camera.follow(old.bounds().as_ref(), &bounds);
            }
            animation.push(&paint(&pattern, &self.camera)?)?;
            if animation.get_ref().len() as u64 > most {
                let most = most >> 20;
                return Err(Error::Limit(format!("the GIF would be over the limit of {most} MiB")));
            }
        }
        animation.finish()
    }
}

impl Editor {
    pub(super) fn export(
        &mut self,
        format: &str,
        selected: bool,
        frames: Option<u32>,
    ) -> Result<()> {
        let mut pattern = self.pattern().clone();
        let (camera, look) = (self.camera.clone(), self.frames.look);
        let (export, extension, mime) = match format {
            "png" => (Export::Png(camera, look), "png", "image/png"),
            "gif" => {
                let film = Film {
                    camera,
                    look,
                    following: self.following,
                    frames: frames.unwrap_or(DEFAULT_FRAMES).clamp(1, FilmOptions::MAX_FRAMES),
                    step: keeping_background(&pattern, self.step()),
                    rate: self.player.rate,
                };
                (Export::Gif(film), "gif", "image/gif")
            }
            _ => {
                if selected {
                    pattern = self.selected()?;
                }
                (Export::Cells(format.into()), extension(format.parse()?), "text/plain")
            }
        };
        let name = format!("{}.{extension}", file_stem(self.start.name()));
        self.jobs.push(Purpose::File { name, mime }, Task::Export(Sent(pattern), export));
        Ok(())
    }
}

fn extension(format: Format) -> &'static str {
    match format {
        Format::Rle | Format::Macrocell | Format::Cells => format.name(),
        Format::Life105 | Format::Life106 => "lif",
        Format::MCell => "mcl",
        Format::Text | Format::Apgcode => "txt",
    }
}

/// The words of a pattern's name, with nothing that a file system would refuse.
fn file_stem(name: Option<&str>) -> String {
    let words = name.unwrap_or_default().split(|letter: char| !letter.is_alphanumeric());
    let stem = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-").to_lowercase();
    if stem.is_empty() { "pattern".into() } else { stem.chars().take(MAX_STEM).collect() }
}
