//! Saves a pattern or a picture on a thread of its own, and says in one line how it went.

use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use lifejump::render::{Framing, Painter, Style};
use lifejump::{OutputFile, Pattern, Rect, WriteOptions};

use crate::cli::failure::{Failure, Result};
use crate::cli::output::has_extension;

pub struct Saver {
    memory: u64,
    working: Option<JoinHandle<String>>,
}

impl Saver {
    pub fn new(memory: u64) -> Self {
        Self { memory, working: None }
    }

    /// Starts to save, and returns what to tell the user meanwhile. A picture shows `view`.
    pub fn start(
        &mut self,
        shown: Pattern,
        view: Option<Rect>,
        style: Style,
        path: PathBuf,
    ) -> String {
        if self.working.is_some() {
            return "not saved: the last save is still being written".into();
        }
        let memory = self.memory;
        let work = move || {
            let saved = match has_extension(&path, "png") || has_extension(&path, "svg") {
                true => draw(&Painter::new(&shown), view, &style, &path),
                false => save(&shown, &path, memory),
            };
            saved.unwrap_or_else(not_saved)
        };
        match thread::Builder::new().spawn(work) {
            Ok(thread) => {
                self.working = Some(thread);
                "saving".into()
            }
            Err(error) => not_saved(error.into()),
        }
    }

    /// How the save went, if it has just ended.
    pub fn finished(&mut self) -> Option<String> {
        self.working.as_ref().filter(|thread| thread.is_finished())?;
        self.wait()
    }

    /// Waits for the save under way, if any.
    pub fn wait(&mut self) -> Option<String> {
        self.working.take()?.join().ok()
    }
}

fn not_saved(failure: Failure) -> String {
    format!("not saved: {failure}").replace("\nhint:", ";")
}

fn draw(painter: &Painter, view: Option<Rect>, style: &Style, path: &Path) -> Result<String> {
    let viewport =
        view.into_iter().fold(Framing::default(), Framing::window).of(painter.pattern())?;
    OutputFile::prepare(path)?.write(|out| match has_extension(path, "svg") {
        true => painter.write_svg(&viewport, style, out),
        false => painter.write_png(&viewport, style, out),
    })?;
    Ok(format!("saved {}, {}x{}", path.display(), viewport.width(), viewport.height()))
}

fn save(pattern: &Pattern, path: &Path, memory: u64) -> Result<String> {
    let options = WriteOptions::for_path(path)?.memory(memory);
    options.save(pattern, path).map_err(|error| Failure::from(error).way_out("try .mc"))?;
    let losses: String = options.losses(pattern).iter().map(|loss| format!("; {loss}")).collect();
    Ok(format!("saved {}{losses}", path.display()))
}
