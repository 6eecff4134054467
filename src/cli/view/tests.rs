//! The viewer, driven by keys and read back from ratatui's test back end.

use std::time::Duration;

use lifejump::{BigUint, Limits, Pattern};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::{
    Event, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::style::Color;

use super::app::{App, KEYS};
use super::canvas::Colors;
use super::saver::Saver;
use super::screen;

const GLIDER: &str = "bo$2bo$3o!";
const R_PENTOMINO: &str = "b2o$2o$bo!";

struct Viewer {
    app: App,
    terminal: Terminal<TestBackend>,
}

impl Viewer {
    fn of(pattern: &str) -> Self {
        let (pattern, limits) = (pattern.parse().unwrap(), Limits::default().threads(1));
        let app = App::new(pattern, limits, Saver::new(1 << 30), Colors::None).unwrap();
        let mut viewer = Self { app, terminal: Terminal::new(TestBackend::new(80, 24)).unwrap() };
        viewer.lines();
        viewer
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            let code = match key {
                '\n' => KeyCode::Enter,
                '\t' => KeyCode::Tab,
                '\x1b' => KeyCode::Esc,
                key => KeyCode::Char(key),
            };
            self.app.handle(&Event::Key(code.into()));
        }
        self
    }

    fn mouse(&mut self, kind: MouseEventKind, column: u16, row: u16) {
        let modifiers = KeyModifiers::NONE;
        self.app.handle(&Event::Mouse(MouseEvent { kind, column, row, modifiers }));
    }

    fn until(&mut self, done: impl Fn(&App) -> bool) -> &mut Self {
        while !done(&self.app) {
            std::thread::sleep(Duration::from_millis(1));
            self.app.tick();
        }
        self
    }

    fn settle(&mut self) -> &mut Self {
        self.until(|app| !app.editor.is_busy())
    }

    fn lines(&mut self) -> Vec<String> {
        let frame = self.terminal.draw(|frame| screen::draw(&mut self.app, frame)).unwrap();
        let rows = frame.buffer.content.chunks(frame.area.width.max(1).into());
        rows.map(|row| row.iter().map(|cell| cell.symbol()).collect()).collect()
    }

    fn status(&mut self) -> String {
        self.lines()[22].trim().to_owned()
    }

    fn talk(&mut self) -> String {
        self.lines()[23].trim().to_owned()
    }

    /// The column and row of each character of the picture that is not blank.
    fn marks(&mut self) -> Vec<(usize, usize)> {
        let lines = self.lines();
        let all = (0..22).flat_map(|y| (0..80).map(move |x| (x, y)));
        all.filter(|&(x, y)| lines[y].chars().nth(x) != Some(' ')).collect()
    }

    fn drawing(&mut self) -> Vec<String> {
        let left = self.marks().iter().map(|mark| mark.0).min().unwrap();
        let lines = self.lines().into_iter().take(22).filter(|line| !line.trim().is_empty());
        lines.map(|line| line[left..].trim_end().to_owned()).collect()
    }
}

#[test]
fn it_opens_fitted_with_a_status_line() {
    let mut viewer = Viewer::of(GLIDER);
    assert_eq!(viewer.drawing(), ["  ██", "    ██", "██████"]);
    assert_eq!(viewer.status(), "B3/S23  gen 0  pop 5  scale 2  step 1");
}

#[test]
fn half_blocks_and_braille_show_single_cells() {
    let mut viewer = Viewer::of(GLIDER);
    assert_eq!(viewer.press("-").drawing(), [" ▄", "▄▄█"]);
    assert_eq!(viewer.press("b-").drawing(), [" ⡀", "⠐⠚"]);
}

#[test]
fn every_press_of_a_step_key_counts() {
    let mut viewer = Viewer::of(GLIDER);
    assert!(viewer.press("nnn]]]\t\t").settle().status().contains("gen 19 "));
}

#[test]
fn the_step_moves_between_powers_of_two_and_ten() {
    let mut viewer = Viewer::of(GLIDER);
    for (keys, step) in [("[", "1"), ("}}}", "1,000"), ("]]", "2^11"), ("{", "1,000"), ("[", "512")]
    {
        assert!(viewer.press(keys).status().ends_with(&format!("step {step}")), "{keys}");
    }
}

#[test]
fn it_goes_to_any_generation_forwards_or_back() {
    let mut viewer = Viewer::of(R_PENTOMINO);
    assert!(viewer.press("g1,103\n").settle().status().contains("gen 1,103  pop 116 "));
    assert!(viewer.press("g-1102\n").settle().status().contains("gen 1  pop 6 "));
    assert!(viewer.press("g10^30\n").settle().status().contains("gen 1e30  pop 116 "));
    assert!(viewer.press("r").status().contains("gen 0  pop 5 "));
    assert!(!viewer.press("gsoon\n").talk().contains("paused"));
    assert!(!viewer.app.editor.is_busy());
}

#[test]
fn playing_advances_until_it_is_paused() {
    let mut viewer = Viewer::of(GLIDER);
    viewer.press(" ").until(|app| *app.editor.scene().generation() >= BigUint::from(2u8));
    assert!(viewer.talk().starts_with("playing"));
    assert!(viewer.press(" ").talk().starts_with("paused"));
}

#[test]
fn playing_never_flashes_an_alternating_background() {
    let mut viewer = Viewer::of("x = 3, y = 3, rule = B03/S23\nbo$2bo$3o!");
    viewer.press(" ").until(|app| *app.editor.scene().generation() > BigUint::ZERO);
    assert!(viewer.status().contains("gen 2 "));
}

#[test]
fn keys_answer_during_an_endless_jump_and_one_cancels_it() {
    let mut viewer = Viewer::of("x = 3, y = 3, rule = B234/S03\nb2o$2o$bo!");
    viewer.press("g10^12\n").until(|app| app.editor.long_job().is_some());
    assert!(viewer.talk().starts_with("Esc cancels"));
    assert!(viewer.press("+").status().contains("scale 4"));
    assert!(viewer.press("\x1b").status().contains("gen 0 "));
    assert!(viewer.press("n").settle().status().contains("gen 1 "));
}

#[test]
fn fitting_shows_the_whole_of_a_pattern_2_to_the_100_wide() {
    let mut viewer = Viewer::of(R_PENTOMINO);
    assert!(viewer.press("g2^101\n").settle().press("f").status().contains("scale 1/2^95"));
    // The ash in the middle, and gliders that have left in three directions.
    assert!((4..=7).contains(&viewer.marks().len()));
}

#[test]
fn following_keeps_a_ship_in_view() {
    let mut viewer = Viewer::of(GLIDER);
    let glider = viewer.drawing();
    assert_eq!(viewer.press("g4e20\n").settle().marks(), []);
    assert_eq!(viewer.press("Fg8e20\n").settle().drawing(), glider);
}

#[test]
fn keys_and_the_mouse_pan_and_zoom() {
    let mut viewer = Viewer::of(GLIDER);
    let (x, y) = viewer.marks()[0];
    assert_eq!(viewer.press("hk").marks()[0], (x + 8, y + 2));
    viewer.mouse(MouseEventKind::Down(MouseButton::Left), 30, 10);
    viewer.mouse(MouseEventKind::Drag(MouseButton::Left), 10, 5);
    viewer.mouse(MouseEventKind::Up(MouseButton::Left), 10, 5);
    let (x, y) = (x - 12, y - 3);
    assert_eq!(viewer.marks()[0], (x, y));
    viewer.mouse(MouseEventKind::ScrollUp, x as u16, y as u16);
    assert!(viewer.status().contains("scale 4") && viewer.marks().contains(&(x, y)));
}

#[test]
fn it_saves_the_generation_shown_and_asks_before_replacing_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.rle");
    let saved = |app: &App| app.message.as_ref().is_some_and(|text| text.contains("saved"));
    let keys = format!("s{}\n", path.display());
    let mut viewer = Viewer::of(GLIDER);
    viewer.press("n").settle().press(&keys).until(saved);
    let first = viewer.app.editor.pattern().clone();
    assert!(viewer.press("n").settle().press(&keys).talk().ends_with("(y/n)"));
    assert_eq!(viewer.press("n").app.saver.wait(), None);
    assert_eq!(Pattern::load(&path).unwrap(), first);
    viewer.press(&keys).press("y").until(saved);
    assert_eq!(Pattern::load(&path).unwrap(), *viewer.app.editor.pattern());
}

#[test]
fn it_centres_on_a_coordinate_and_saves_a_picture_of_the_view() {
    let mut viewer = Viewer::of(GLIDER);
    let glider = viewer.marks();
    assert_eq!(viewer.press("g4e20\n").settle().marks(), []);
    assert_eq!(viewer.press("c1e20+1, 10^20+1\n").marks(), glider);
    assert!(viewer.press("c5\n").talk().contains("X,Y"));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("view.png");
    viewer.press(&format!("s{}\n", path.display())).app.saver.wait();
    let file = std::io::Cursor::new(std::fs::read(path).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut indexes = vec![0; reader.output_buffer_size().unwrap()];
    // The screen shows 40 by 22 cells, and a cell is 23 pixels wide within its grid lines.
    assert_eq!(reader.next_frame(&mut indexes).unwrap().width, 40 * 24);
    assert_eq!(indexes.iter().filter(|&&index| index == 1).count(), 5 * 23 * 23);
}

#[test]
fn the_help_fits_on_the_screen_and_any_key_closes_it() {
    let mut viewer = Viewer::of(GLIDER);
    let text = viewer.press("?").lines().concat();
    assert!(KEYS.iter().all(|(keys, action)| text.contains(keys) && text.contains(action)));
    assert!(!viewer.press("q").app.has_quit);
    assert!(viewer.press("q").app.has_quit);
}

#[test]
fn it_draws_at_any_size_of_terminal() {
    let mut viewer = Viewer::of(GLIDER);
    let glider = viewer.drawing();
    for (width, height) in [(0, 0), (1, 1), (3, 2), (10, 3), (300, 90), (80, 24)] {
        viewer.terminal.backend_mut().resize(width, height);
        for keys in ["?", "\x1bg123", "\x1bf"] {
            assert_eq!(viewer.press(keys).lines().len(), usize::from(height));
        }
    }
    assert_eq!(viewer.press("f").drawing(), glider);
}

#[test]
fn states_have_colours_unless_colour_is_off() {
    let mut viewer = Viewer::of("x = 3, y = 1, rule = WireWorld\nABC!");
    let inks = |viewer: &mut Viewer| {
        let marks = viewer.marks();
        let buffer = viewer.terminal.backend().buffer();
        let mut inks: Vec<_> =
            marks.iter().map(|&(x, y)| buffer[(x as u16, y as u16)].fg).collect();
        inks.dedup();
        inks
    };
    assert_eq!(inks(&mut viewer), [Color::Reset]);
    for colors in [Colors::Indexed, Colors::True] {
        viewer.app.colors = colors;
        assert_eq!(inks(&mut viewer).len(), 3);
    }
}
