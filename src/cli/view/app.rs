//! The viewer's state, and what each key and movement of the mouse does to it.

use std::io;
use std::path::PathBuf;

use lifejump::editor::{self, Command, Editor, Options};
use lifejump::render::{Camera, Style, Theme};
use lifejump::{Limits, Pattern};
use ratatui::crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};

use super::canvas::{Colors, Dots, Glyphs};
use super::saver::Saver;
use crate::cli::engine_thread::EngineThread;

/// Playing shows at most this many steps a second.
const RATE: f64 = 25.0;

/// The keys, as the help lists them.
pub const KEYS: &[(&str, &str)] = &[
    ("Space", "play or pause"),
    ("n  Tab", "advance one generation, or one step"),
    ("]  [", "next power of 2 up or down as the step"),
    ("}  {", "next power of 10 up or down as the step"),
    ("g", "go to a generation"),
    ("c", "centre on a coordinate"),
    ("r  Home", "back to the start"),
    ("Esc", "cancel a jump"),
    ("arrows  hjkl", "pan; further with Shift; or drag"),
    ("+  -", "zoom in or out; or turn the wheel"),
    (">  <", "zoom by 256 times"),
    ("f", "fit the pattern"),
    ("F", "follow the pattern, or stop"),
    ("b", "braille or half blocks"),
    ("t", "light or dark"),
    ("s", "save this generation, or a PNG of the view"),
    ("?", "this help"),
    ("q", "quit"),
];

/// What the keyboard is talking to.
#[derive(Clone, Debug, PartialEq)]
pub enum Mode {
    Viewing,
    Help,
    Typing(Question, String),
    ConfirmingOverwrite(PathBuf),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Question {
    Generation,
    Coordinate,
    FileName,
}

pub struct App {
    pub editor: Editor,
    engine: EngineThread,
    pub saver: Saver,
    pub glyphs: Glyphs,
    pub colors: Colors,
    pub theme: Theme,
    pub mode: Mode,
    /// Shows until the next key.
    pub message: Option<String>,
    pub has_quit: bool,
    /// The picture's columns and rows of characters, once it has been drawn.
    area: Option<[u16; 2]>,
    /// Where a drag began, and the camera then.
    grip: Option<(Dots, Camera)>,
}

impl App {
    pub fn new(pattern: Pattern, limits: Limits, saver: Saver, colors: Colors) -> io::Result<Self> {
        let camera = Camera::default();
        let options = Options { limits, camera, remembers: false, ..Options::default() };
        let mut editor = Editor::new(pattern, options.clone());
        editor.obey(Command::SetRate { rate: RATE });
        Ok(Self {
            editor,
            engine: EngineThread::spawn(options)?,
            saver,
            glyphs: Glyphs::HalfBlocks,
            colors,
            theme: Theme::default(),
            mode: Mode::Viewing,
            message: None,
            has_quit: false,
            area: None,
            grip: None,
        })
    }

    /// Learns the picture's size in characters. The first time, the pattern is fitted to it.
    pub fn set_area(&mut self, area: [u16; 2]) {
        self.area = Some(area);
        self.editor.resize(self.dots(area));
    }

    /// Takes in the work of other threads, and says whether there is anything new to draw.
    pub fn tick(&mut self) -> bool {
        let saved = self.saver.finished().map(|outcome| self.message = Some(outcome));
        let has_news = self.engine.pass_reports(&mut self.editor);
        self.editor.tick();
        self.engine.pass_job(&mut self.editor);
        self.take_messages();
        saved.is_some() || has_news
    }

    pub fn obey(&mut self, command: Command) {
        self.editor.obey(command);
        self.engine.pass_job(&mut self.editor);
        self.take_messages();
    }

    fn take_messages(&mut self) {
        for event in self.editor.take_events() {
            if let editor::Event::Message { text, .. } = event {
                self.message = Some(text);
            }
        }
    }

    pub fn handle(&mut self, event: &Event) {
        match event {
            Event::Key(key) if !key.is_release() => self.press(*key),
            Event::Mouse(mouse) => self.point(*mouse),
            _ => {}
        }
    }

    fn press(&mut self, key: KeyEvent) {
        self.message = None;
        // Control with Alt is how some keyboards type a plain character.
        let held = key.modifiers & (KeyModifiers::CONTROL | KeyModifiers::ALT);
        if held == KeyModifiers::CONTROL {
            match (key.code, &mut self.mode) {
                (KeyCode::Char('c'), _) => self.has_quit = true,
                (KeyCode::Char('u'), Mode::Typing(_, text)) => text.clear(),
                _ => {}
            }
            return;
        }
        match (std::mem::replace(&mut self.mode, Mode::Viewing), key.code) {
            (Mode::Viewing, _) => self.command(key),
            (Mode::Typing(question, text), KeyCode::Enter) => self.answer(question, text.trim()),
            (Mode::Typing(question, mut text), code) if code != KeyCode::Esc => {
                match code {
                    KeyCode::Char(typed) => text.push(typed),
                    KeyCode::Backspace => drop(text.pop()),
                    _ => {}
                }
                self.mode = Mode::Typing(question, text);
            }
            (Mode::ConfirmingOverwrite(path), KeyCode::Char('y' | 'Y')) => self.save(path),
            _ => {}
        }
    }

    fn command(&mut self, key: KeyEvent) {
        use KeyCode::{Char, Down, Enter, Esc, Home, Left, Right, Tab, Up};
        let far = key.modifiers.contains(KeyModifiers::SHIFT);
        match key.code {
            Char(' ') | Esc if self.editor.is_busy() => self.obey(Command::Cancel),
            Char(' ') => self.obey(Command::Play),
            Char('n') | Enter => self.obey(Command::Step { count: Some("1".into()) }),
            Tab => self.obey(Command::Step { count: None }),
            Char(key @ ('[' | ']')) => self.obey(Command::ScaleStep { base: 2, up: key == ']' }),
            Char(key @ ('{' | '}')) => self.obey(Command::ScaleStep { base: 10, up: key == '}' }),
            Char('g') => self.mode = Mode::Typing(Question::Generation, String::new()),
            Char('c') => self.mode = Mode::Typing(Question::Coordinate, String::new()),
            Char('r') | Home => {
                self.obey(Command::Reset);
                self.obey(Command::Fit { selection: None });
            }
            Left | Char('h' | 'H') => self.pan([-1, 0], far),
            Right | Char('l' | 'L') => self.pan([1, 0], far),
            Up | Char('k' | 'K') => self.pan([0, -1], far),
            Down | Char('j' | 'J') => self.pan([0, 1], far),
            Char('+' | '=') => self.zoom(-1),
            Char('-' | '_') => self.zoom(1),
            Char('>') => self.zoom(-8),
            Char('<') => self.zoom(8),
            Char('f') => self.obey(Command::Fit { selection: None }),
            Char('F') => self.obey(Command::SetFollowing { on: !self.editor.is_following() }),
            Char('b') => self.switch_glyphs(),
            Char('t') if self.theme == Theme::Light => self.theme = Theme::Dark,
            Char('t') => self.theme = Theme::Light,
            Char('s') => self.mode = Mode::Typing(Question::FileName, String::new()),
            Char('?') | KeyCode::F(1) => self.mode = Mode::Help,
            Char('q') => self.has_quit = true,
            _ => {}
        }
    }

    fn answer(&mut self, question: Question, text: &str) {
        let path = PathBuf::from(text);
        match question {
            _ if text.is_empty() => {}
            Question::Generation => self.obey(Command::GoTo { generation: text.into() }),
            Question::Coordinate => self.obey(Command::LookAt { cell: text.into() }),
            Question::FileName if path.exists() => self.mode = Mode::ConfirmingOverwrite(path),
            Question::FileName => self.save(path),
        }
    }

    fn save(&mut self, path: PathBuf) {
        let view = self.editor.camera().viewport().ok().map(|viewport| viewport.cells());
        let style = Style::default().theme(self.theme);
        self.message = Some(self.saver.start(self.editor.pattern().clone(), view, style, path));
    }

    fn point(&mut self, mouse: MouseEvent) {
        let at = self.dots([mouse.column, mouse.row]);
        match (mouse.kind, &self.grip) {
            (MouseEventKind::Down(MouseButton::Left), _) => {
                self.grip = Some((at, self.editor.camera().clone()));
            }
            (MouseEventKind::Drag(MouseButton::Left), Some((from, camera))) => {
                self.editor.camera_mut().clone_from(camera);
                let [dx, dy] = [0, 1].map(|i| f64::from(from[i]) - f64::from(at[i]));
                self.obey(Command::Pan { dx, dy });
            }
            (MouseEventKind::Up(_), _) => self.grip = None,
            (MouseEventKind::ScrollUp, None) => self.editor.camera_mut().zoom(-1, at),
            (MouseEventKind::ScrollDown, None) => self.editor.camera_mut().zoom(1, at),
            _ => {}
        }
    }

    fn dots(&self, characters: [u16; 2]) -> Dots {
        [0, 1].map(|i| u32::from(characters[i]) * self.glyphs.dots()[i])
    }

    fn pan(&mut self, direction: [i32; 2], far: bool) {
        let screen = self.editor.camera().size();
        let parts = if far { 2 } else { 10 };
        let [dx, dy] = [0, 1].map(|i| f64::from(direction[i] * (screen[i] / parts).max(1) as i32));
        self.obey(Command::Pan { dx, dy });
    }

    fn zoom(&mut self, steps: i32) {
        self.obey(Command::Zoom { doublings: (-steps).into(), at: None });
    }

    /// Braille's dots are half as wide, so a step of zoom keeps the same cells in view.
    fn switch_glyphs(&mut self) {
        let (glyphs, steps) = match self.glyphs {
            Glyphs::HalfBlocks => (Glyphs::Braille, -1),
            Glyphs::Braille => (Glyphs::HalfBlocks, 1),
        };
        self.glyphs = glyphs;
        self.editor.resize(self.dots(self.area.unwrap_or_default()));
        self.zoom(steps);
    }
}
