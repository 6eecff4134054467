//! What an editor is told and what it answers, as `web/page/protocol.js` describes it.

use serde::{Deserialize, Serialize, Serializer};

use crate::error::{Error, Result};
use crate::render::Theme;

/// The longest side of a frame, in pixels.
const MAX_SIDE: u32 = 8192;

#[derive(Debug, Deserialize)]
pub struct Request {
    pub view: View,
    /// The serial of the frame that the page shows.
    pub seen: u64,
    pub commands: Vec<Command>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub width: u32,
    pub height: u32,
    pub theme: Theme,
    pub grid: bool,
}

impl View {
    pub fn size(&self) -> [u32; 2] {
        [self.width, self.height].map(|side| side.clamp(1, MAX_SIDE))
    }
}

/// A position in the frame.
pub type Pixel = [f64; 2];

/// Counts, cells and rules are text as a user types it.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Command {
    Open {
        data: Data,
        name: Option<String>,
    },
    OpenLink {
        fragment: String,
    },
    ListExamples,
    OpenExample {
        id: String,
    },
    New,
    Export {
        format: String,
        selection: Option<bool>,
        frames: Option<u32>,
    },
    Link,
    Store,
    Restore {
        data: Data,
    },
    /// Only a driver that has a file can obey it.
    Save {
        overwrite: Option<bool>,
    },

    Play,
    Pause,
    Cancel,
    Reset,
    Step {
        count: Option<String>,
    },
    StepBack {
        count: Option<String>,
    },
    GoTo {
        generation: String,
    },
    SetStep {
        count: String,
    },
    ScaleStep {
        base: u8,
        up: bool,
    },
    SetRate {
        rate: f64,
    },
    SetAccelerating {
        on: bool,
    },

    Pan {
        dx: f64,
        dy: f64,
    },
    Zoom {
        doublings: f64,
        at: Option<Pixel>,
    },
    Fit {
        selection: Option<bool>,
    },
    SetFollowing {
        on: bool,
    },
    LookAt {
        cell: String,
    },

    Point {
        at: Option<Pixel>,
    },
    Nudge {
        dx: i32,
        dy: i32,
    },
    Press {
        tool: Tool,
        state: Option<u8>,
    },
    Release,
    Abort,

    Undo,
    Redo,
    SelectAll,
    Deselect,
    Copy,
    Cut,
    Clear,
    Crop,
    Paste {
        data: Option<Data>,
    },
    Place,
    OpenFloating,
    Turn {
        clockwise: bool,
    },
    Flip {
        axis: Axis,
    },
    Move {
        dx: i32,
        dy: i32,
    },
    Fill {
        density: f64,
        state: Option<u8>,
        seed: i64,
    },
    AdvanceSelection {
        count: Option<String>,
    },
    SetRule {
        rule: String,
    },
    Describe {
        name: String,
        comments: String,
    },

    Identify,
    SetCharting {
        on: bool,
    },
    Chart {
        generation: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tool {
    Draw,
    Erase,
    Select,
}

/// The coordinate that a flip negates.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Axis {
    X,
    Y,
}

#[derive(Debug, Serialize)]
pub struct Reply {
    pub state: serde_json::Value,
    pub events: Vec<Event>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    Frame { serial: u64, width: u32, height: u32, palette: Vec<[u8; 3]>, data: Data },
    Message { level: Level, text: String },
    Examples { examples: Vec<Example> },
    Copied { text: String },
    Link { fragment: String },
    File { name: String, mime: &'static str, data: Data },
    Stored { revision: u64, data: Data },
    Identified { summary: String, facts: Vec<(String, String)> },
    Saved,
    NotSaved { risks: Vec<String> },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Note,
    Error,
}

impl Event {
    pub fn note(text: impl ToString) -> Self {
        Self::Message { level: Level::Note, text: text.to_string() }
    }

    pub fn error(text: impl ToString) -> Self {
        Self::Message { level: Level::Error, text: text.to_string() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Example {
    pub id: &'static str,
    pub name: String,
    pub description: String,
}

/// The file that a server saves to.
#[derive(Clone, Debug, Serialize)]
pub struct ServedFile {
    pub name: String,
    pub key: String,
    pub unsaved: bool,
}

/// Bytes that follow the JSON of a packet, which has only their number.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "usize")]
pub struct Data {
    pub bytes: Vec<u8>,
    length: usize,
}

impl Data {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self { length: bytes.len(), bytes }
    }
}

impl From<usize> for Data {
    /// Bytes that are yet to be read.
    fn from(length: usize) -> Self {
        Self { bytes: Vec::new(), length }
    }
}

impl Serialize for Data {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.bytes.len().serialize(serializer)
    }
}

impl Request {
    /// Reads a packet.
    pub fn unpack(packet: &[u8]) -> Result<Self> {
        let short = || Error::Invalid("the request is cut short".into());
        let (length, rest) = packet.split_first_chunk().ok_or_else(short)?;
        let length = u32::from_le_bytes(*length) as usize;
        let (json, mut rest) = rest.split_at_checked(length).ok_or_else(short)?;
        let mut request: Self = serde_json::from_slice(json)
            .map_err(|error| Error::Invalid(format!("the request is malformed: {error}")))?;
        for command in &mut request.commands {
            if let Command::Open { data, .. }
            | Command::Restore { data }
            | Command::Paste { data: Some(data) } = command
            {
                data.bytes = rest.split_off(..data.length).ok_or_else(short)?.to_vec();
            }
        }
        Ok(request)
    }
}

impl Reply {
    /// Writes a packet.
    pub fn pack(&self) -> Vec<u8> {
        let json = serde_json::to_vec(self).expect("a reply has only strings as keys");
        let length = (json.len() as u32).to_le_bytes();
        let mut parts = vec![&length[..], &json];
        for event in &self.events {
            if let Event::Frame { data, .. }
            | Event::File { data, .. }
            | Event::Stored { data, .. } = event
            {
                parts.push(&data.bytes);
            }
        }
        parts.concat()
    }
}
