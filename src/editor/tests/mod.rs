//! The editor, driven as a page drives it. Jobs and reports are serialized, as between two workers.

mod editing;
mod files;
mod random;
mod time;
mod view;

use serde_json::{Value, json};

use super::*;
use crate::render::Theme;

const GLIDER: &str = "bo$2bo$3o!";
const R_PENTOMINO: &str = "b2o$2o$bo!";
const VIEW: View = View { width: 200, height: 120, theme: Theme::Dark, grid: true };

fn pattern(text: &str) -> Pattern {
    let options = crate::ReadOptions::default().rules(Options::default().rules);
    options.read(text.as_bytes()).unwrap().pattern
}

fn sent<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    serde_json::from_slice(&serde_json::to_vec(value).unwrap()).unwrap()
}

struct Page {
    editor: Editor,
    engine: Engine,
    /// All but the frames.
    events: Vec<Event>,
}

impl Page {
    fn of(text: &str) -> Self {
        Self::with(text, Options { limits: Limits::default().threads(1), ..Options::default() })
    }

    fn with(text: &str, options: Options) -> Self {
        let mut editor = Editor::new(pattern(text), options.clone());
        editor.resize(VIEW.size());
        Self { editor, engine: Engine::new(options), events: Vec::new() }
    }

    /// Gives a command, or the type of one, and leaves its job waiting.
    fn ask(&mut self, command: impl Into<Value>) -> &mut Self {
        let command = match command.into() {
            Value::String(name) => json!({ "type": name }),
            command => command,
        };
        self.editor.obey(serde_json::from_value(command).unwrap());
        self
    }

    fn work(&mut self) -> &mut Self {
        while let Some(job) = self.editor.take_job() {
            let report = self.engine.run(sent(&job), |_| {});
            self.editor.report(sent(&report));
        }
        self.events.extend(self.editor.take_events());
        self
    }

    fn send(&mut self, command: impl Into<Value>) -> &mut Self {
        self.ask(command).work()
    }

    fn open(&mut self, file: impl Into<Vec<u8>>) -> &mut Self {
        self.editor.obey(Command::Open { data: Data::new(file), name: None });
        self.work()
    }

    fn paste(&mut self, text: &str) -> &mut Self {
        self.editor.obey(Command::Paste { data: Some(Data::new(text)) });
        self.work()
    }

    fn go_to(&mut self, generation: &str) -> &mut Self {
        self.send(json!({ "type": "go_to", "generation": generation }))
    }

    /// Plays so many steps, whatever the clock says.
    fn play(&mut self, steps: usize) -> &mut Self {
        for _ in 0..steps {
            self.ask("play").editor.tick();
            self.work();
        }
        self
    }

    /// Points at the middle of a cell.
    fn point(&mut self, x: i64, y: i64) -> &mut Self {
        let corners = self.editor.camera.viewport().unwrap().outline(&Rect::new(x, y, 1, 1));
        let mean = |i: usize| corners.iter().map(|it| it[i]).sum::<f64>() / corners.len() as f64;
        self.send(json!({ "type": "point", "at": [mean(0), mean(1)] }))
    }

    fn drag(&mut self, tool: &str, from: [i64; 2], to: [i64; 2]) -> &mut Self {
        self.point(from[0], from[1]).send(json!({ "type": "press", "tool": tool }));
        self.point(to[0], to[1]).send("release")
    }

    fn state(&mut self) -> Value {
        self.editor.reply(&VIEW, 0, None).state
    }

    /// The palette and the pixels.
    fn frame(&mut self) -> (Vec<[u8; 3]>, Vec<u8>) {
        match self.editor.reply(&VIEW, 0, None).events.pop() {
            Some(Event::Frame { palette, data, .. }) => (palette, data.bytes),
            other => panic!("{other:?} is no frame"),
        }
    }

    fn cells(&self) -> Pattern {
        self.editor.pattern().clone()
    }

    fn generation(&self) -> String {
        self.editor.pattern().generation().to_string()
    }

    /// The text of the last event.
    fn said(&mut self) -> String {
        match self.events.pop() {
            Some(Event::Message { text, .. } | Event::Copied { text }) => text,
            Some(Event::Link { fragment }) => fragment,
            Some(Event::Identified { summary, .. }) => summary,
            other => panic!("{other:?} has no text"),
        }
    }

    /// The data of the last event.
    fn bytes(&mut self) -> Vec<u8> {
        match self.events.pop() {
            Some(Event::File { data, .. } | Event::Stored { data, .. }) => data.bytes,
            other => panic!("{other:?} has no data"),
        }
    }
}
