//! The work as a page keeps it between visits. Every later release must open it.
//!
//! Version 1 is a line of JSON, the pattern as a macrocell file, and then, if it has been run, its
//! start as another. The JSON has the `version`, the bytes of the first file, and the [`Settings`].

use serde::{Deserialize, Serialize};

use super::Editor;
use super::engine::{Sent, Task};
use super::history::Work;
use super::jobs::Purpose;
use super::protocol::{Data, Event};
use super::scene::is_same;
use crate::context::Context;
use crate::count::{parse_coordinate, parse_count};
use crate::error::{Error, Result};
use crate::format::{Format, ReadOptions, WriteOptions};
use crate::geometry::Rect;
use crate::pattern::Pattern;

const VERSION: u64 = 1;
/// Trees of so many bytes are written in a few milliseconds.
const SMALL: u64 = 256 << 10;

#[derive(Serialize, Deserialize)]
pub struct Stored {
    pub pattern: Sent,
    /// Unless it is the same.
    pub start: Option<Sent>,
    pub settings: Settings,
}

/// Whole numbers are decimal strings.
#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    /// The cell in the middle of the view, as `X,Y`.
    centre: String,
    magnification: f64,
    /// The left, top, width and height.
    selection: Option<[String; 4]>,
    step: String,
    rate: f64,
    edited: bool,
}

#[derive(Serialize, Deserialize)]
struct Header {
    version: u64,
    pattern_bytes: usize,
    settings: Settings,
}

impl Stored {
    pub fn write(self, context: &Context) -> Result<Vec<u8>> {
        let options = WriteOptions::new(Format::Macrocell).context(context.clone());
        let mut files = Vec::new();
        options.write(&self.pattern.0, &mut files)?;
        let header =
            Header { version: VERSION, pattern_bytes: files.len(), settings: self.settings };
        if let Some(Sent(start)) = &self.start {
            options.write(start, &mut files)?;
        }
        let header = serde_json::to_vec(&header).expect("a header has only strings as keys");
        Ok([&header[..], b"\n", &files].concat())
    }

    pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Self> {
        let damaged = || Error::Invalid("the stored work is damaged".into());
        let (line, files) = bytes.split_at(memchr::memchr(b'\n', bytes).ok_or_else(damaged)? + 1);
        let header: serde_json::Value = serde_json::from_slice(line).map_err(|_| damaged())?;
        if header["version"].as_u64() > Some(VERSION) {
            return Err(Error::Invalid(
                "the stored work is from a later release of lifejump".into(),
            ));
        }
        let header: Header = serde_json::from_value(header).map_err(|_| damaged())?;
        let (pattern, start) = files.split_at_checked(header.pattern_bytes).ok_or_else(damaged)?;
        let read = |file: &[u8]| options.read(file).map(|loaded| Sent(loaded.pattern));
        let pattern = read(pattern)?;
        let start = if start.is_empty() { None } else { Some(read(start)?) };
        if let Some(Sent(start)) = &start
            && (start.rule != pattern.0.rule || start.generation > pattern.0.generation)
        {
            return Err(damaged());
        }
        Ok(Self { pattern, start, settings: header.settings })
    }
}

impl Editor {
    pub(super) fn store(&mut self) -> Result<()> {
        let Work { pattern, start, selection, document } = self.work();
        let centre = self.camera.centre();
        let settings = Settings {
            centre: format!("{},{}", centre.x, centre.y),
            magnification: self.camera.magnification(),
            selection: selection.map(|Rect { x, y, width, height }| {
                [x.to_string(), y.to_string(), width.to_string(), height.to_string()]
            }),
            step: self.step().to_string(),
            rate: self.player.rate,
            edited: document.is_edited,
        };
        let is_small = pattern.memory() + start.memory() <= SMALL;
        let start = (!is_same(&start, &pattern)).then_some(Sent(start));
        let stored = Stored { pattern: Sent(pattern), start, settings };
        let revision = self.revision;
        // One that is still to be written would come after this, and take its place.
        self.jobs.drop_where(Purpose::is_store);
        if is_small || self.long_job().is_some() {
            let data = Data::new(stored.write(&self.context)?);
            self.tell(Event::Stored { revision, data });
        } else {
            self.jobs.push(Purpose::Store { revision }, Task::Store(Box::new(stored)));
        }
        Ok(())
    }

    /// Does a store at once if it waits behind a long job, which might last until the page is closed.
    pub(super) fn store_if_held_up(&mut self) {
        if self.long_job().is_some()
            && self.jobs.purposes().any(Purpose::is_store)
            && let Err(error) = self.store()
        {
            self.tell(Event::error(error));
        }
    }

    pub(super) fn restore(&mut self, bytes: Vec<u8>) {
        self.pause();
        self.jobs.push(Purpose::Restore, Task::Restore(bytes));
    }

    pub(super) fn restored(
        &mut self,
        pattern: Pattern,
        start: Option<Pattern>,
        settings: Settings,
    ) -> Result<()> {
        let area = |sides: [String; 4]| -> Result<Rect> {
            let [x, y, width, height] = sides.map(|side| parse_coordinate(&side));
            Ok(Rect::new(x?, y?, width?, height?))
        };
        let selection = settings.selection.map(area).transpose()?;
        let centre = settings.centre.parse()?;
        self.set_step(parse_count(&settings.step)?)?;
        self.player.set_rate(settings.rate);
        self.floating = None;
        let start = start.unwrap_or_else(|| pattern.clone());
        let document = self.next_document(settings.edited);
        self.commit("restore", Work { pattern, start, selection, document });
        self.framing = None;
        self.camera.look_at(centre);
        self.camera.set_magnification(settings.magnification);
        Ok(())
    }
}
