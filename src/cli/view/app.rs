//! The viewer's state, and what each key and movement of the mouse does to it.

use std::path::PathBuf;

use lifejump::render::{Camera, Style, Theme};
use lifejump::{BigUint, parse_count};
use ratatui::crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};

use super::canvas::{Colors, Dots, Glyphs};
use super::player::{Change, Player};
use super::runner::Snapshot;
use super::saver::Saver;
use crate::cli::units;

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

/// Why the viewer ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Quit,
    EngineLost,
}

pub struct App {
    pub player: Player,
    pub saver: Saver,
    pub camera: Camera,
    pub following: bool,
    pub glyphs: Glyphs,
    pub colors: Colors,
    pub theme: Theme,
    pub mode: Mode,
    /// Shows until the next key.
    pub message: Option<String>,
    pub ending: Option<Ending>,
    /// The picture's columns and rows of characters, once it has been drawn.
    area: Option<[u16; 2]>,
    /// The generation that the command line asked for, until it shows.
    opening: Option<BigUint>,
    /// Where a drag began, and the camera then.
    grip: Option<(Dots, Camera)>,
}

impl App {
    pub fn new(player: Player, saver: Saver, colors: Colors) -> Self {
        Self {
            player,
            saver,
            camera: Camera::default(),
            following: false,
            glyphs: Glyphs::HalfBlocks,
            colors,
            theme: Theme::default(),
            mode: Mode::Viewing,
            message: None,
            ending: None,
            area: None,
            opening: None,
            grip: None,
        }
    }

    /// Jumps ahead by `count`, and fits the pattern once it is there.
    pub fn open_at(&mut self, count: BigUint) {
        self.opening = Some(self.player.shown.generation() + &count);
        self.player.advance(count);
    }

    /// Learns the picture's size in characters. The first time, the pattern is fitted to it.
    pub fn set_area(&mut self, area: [u16; 2]) {
        self.camera.resize(self.dots(area));
        if self.area.replace(area).is_none() {
            self.fit();
        }
    }

    /// Takes in the work of other threads, and says whether there is anything new to draw.
    pub fn tick(&mut self) -> bool {
        let saved = self.saver.finished().map(|outcome| self.message = Some(outcome));
        match self.player.tick() {
            Change::Nothing => return saved.is_some(),
            Change::Progress => return saved.is_some() || self.player.long_jump().is_some(),
            Change::Replaced(old) => match self.opening.take() {
                Some(wanted) if wanted == *self.player.shown.generation() => self.fit(),
                _ => self.follow(&old),
            },
            Change::Failed(error) => self.message = Some(error),
            Change::EngineLost => self.ending = Some(Ending::EngineLost),
        }
        true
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
                (KeyCode::Char('c'), _) => self.ending = Some(Ending::Quit),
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
            Char(' ') | Esc if self.player.is_busy() => self.player.halt(),
            Char(' ') => self.player.playing = true,
            Char('n') | Enter => self.player.advance(1u8.into()),
            Tab => self.player.advance(self.player.step.clone()),
            Char(key @ ('[' | ']')) => self.player.change_step(2, key == ']'),
            Char(key @ ('{' | '}')) => self.player.change_step(10, key == '}'),
            Char('g') => self.mode = Mode::Typing(Question::Generation, String::new()),
            Char('c') => self.mode = Mode::Typing(Question::Coordinate, String::new()),
            Char('r') | Home => {
                self.player.rewind();
                self.fit();
            }
            Left | Char('h' | 'H') => self.pan([-1, 0], far),
            Right | Char('l' | 'L') => self.pan([1, 0], far),
            Up | Char('k' | 'K') => self.pan([0, -1], far),
            Down | Char('j' | 'J') => self.pan([0, 1], far),
            Char('+' | '=') => self.zoom(-1),
            Char('-' | '_') => self.zoom(1),
            Char('>') => self.zoom(-8),
            Char('<') => self.zoom(8),
            Char('f') => self.fit(),
            Char('F') => {
                self.following = !self.following;
                self.follow(&self.player.shown.clone());
            }
            Char('b') => self.switch_glyphs(),
            Char('t') if self.theme == Theme::Light => self.theme = Theme::Dark,
            Char('t') => self.theme = Theme::Light,
            Char('s') => self.mode = Mode::Typing(Question::FileName, String::new()),
            Char('?') | KeyCode::F(1) => self.mode = Mode::Help,
            Char('q') => self.ending = Some(Ending::Quit),
            _ => {}
        }
    }

    fn answer(&mut self, question: Question, text: &str) {
        let path = PathBuf::from(text);
        match question {
            _ if text.is_empty() => {}
            Question::Generation => self.message = self.go_to(text).err(),
            Question::Coordinate => match units::point(text) {
                Ok(cell) => {
                    self.camera.look_at(cell);
                    self.following = false;
                }
                Err(error) => self.message = Some(error.to_string()),
            },
            Question::FileName if path.exists() => self.mode = Mode::ConfirmingOverwrite(path),
            Question::FileName => self.save(path),
        }
    }

    /// A leading sign makes the count relative to the generation that shows.
    fn go_to(&mut self, text: &str) -> Result<(), String> {
        let now = self.player.shown.generation();
        let whole = if text.starts_with(['+', '-']) { format!("{now}{text}") } else { text.into() };
        self.player.go_to(&parse_count(&whole).map_err(|error| error.to_string())?)
    }

    fn save(&mut self, path: PathBuf) {
        let view = self.camera.viewport().ok().map(|viewport| viewport.cells());
        let style = Style::default().theme(self.theme);
        self.message = Some(self.saver.start(self.player.shown.clone(), view, style, path));
    }

    fn point(&mut self, mouse: MouseEvent) {
        let at = self.dots([mouse.column, mouse.row]);
        match (mouse.kind, &self.grip) {
            (MouseEventKind::Down(MouseButton::Left), _) => {
                self.grip = Some((at, self.camera.clone()));
            }
            (MouseEventKind::Drag(MouseButton::Left), Some((from, camera))) => {
                self.camera.clone_from(camera);
                self.camera.pan([0, 1].map(|i| from[i] as i32 - at[i] as i32));
                self.following = false;
            }
            (MouseEventKind::Up(_), _) => self.grip = None,
            (MouseEventKind::ScrollUp, None) => self.camera.zoom(-1, at),
            (MouseEventKind::ScrollDown, None) => self.camera.zoom(1, at),
            _ => {}
        }
    }

    fn dots(&self, characters: [u16; 2]) -> Dots {
        [0, 1].map(|i| u32::from(characters[i]) * self.glyphs.dots()[i])
    }

    fn pan(&mut self, direction: [i32; 2], far: bool) {
        let (screen, parts) = (self.camera.size(), if far { 2 } else { 10 });
        self.camera.pan([0, 1].map(|i| direction[i] * (screen[i] / parts).max(1) as i32));
        self.following = false;
    }

    fn zoom(&mut self, steps: i32) {
        self.camera.zoom(steps, self.camera.size().map(|side| side / 2));
    }

    /// Braille's dots are half as wide, so a step of zoom keeps the same cells in view.
    fn switch_glyphs(&mut self) {
        let (glyphs, steps) = match self.glyphs {
            Glyphs::HalfBlocks => (Glyphs::Braille, -1),
            Glyphs::Braille => (Glyphs::HalfBlocks, 1),
        };
        self.glyphs = glyphs;
        self.camera.resize(self.dots(self.area.unwrap_or_default()));
        self.zoom(steps);
    }

    fn fit(&mut self) {
        if let Some(bounds) = &self.player.shown.bounds {
            self.camera.fit(bounds);
        }
    }

    fn follow(&mut self, old: &Snapshot) {
        if let (true, Some(bounds)) = (self.following, &self.player.shown.bounds) {
            self.camera.follow(old.bounds.as_ref(), bounds);
        }
    }
}
