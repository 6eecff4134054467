//! Lays out the screen: the picture, the status line, a line for talk, and the help.

use lifejump::editor::LongJob;
use lifejump::render::Style as PictureStyle;
use lifejump::{BigInt, BigUint, printable};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Block, Clear, Padding, Paragraph};

use super::app::{App, KEYS, Mode, Question};
use super::canvas;

/// Numbers with more digits than this are rounded.
const DIGITS: usize = 13;
/// A rule can be spelled in hundreds of characters.
const RULE_WIDTH: usize = 24;

pub fn draw(app: &mut App, frame: &mut Frame) {
    let rows = [Constraint::Fill(1), Constraint::Length(1), Constraint::Length(1)];
    let [picture, status, talk] = Layout::vertical(rows).areas(frame.area());
    app.set_area([picture.width, picture.height]);
    // A terminal can be too small to have a picture at all.
    if let Ok(viewport) = app.editor.camera().viewport() {
        let style = PictureStyle::default().theme(app.theme).grid(false).mark_specks(false);
        let image = app.editor.scene().painter().paint(&viewport, &style);
        canvas::draw(&image, app.glyphs, app.colors, picture, frame.buffer_mut());
    }
    frame.render_widget(Line::from(status_line(app, status.width.into())).reversed(), status);
    draw_talk(app, frame, talk);
    if app.mode == Mode::Help {
        draw_help(frame);
    }
}

/// Where the line is short, the rule gives way to the numbers.
fn status_line(app: &App, width: usize) -> String {
    let shown = app.editor.scene();
    let numbers = format!(
        "  gen {}  pop {}  scale {}  step {}",
        short(shown.generation()),
        short(shown.population()),
        scale(app.editor.camera().zoom_level()),
        step(&app.editor.step()),
    );
    let room = width.saturating_sub(numbers.len() + 1).clamp(6, RULE_WIDTH);
    let mut rule = printable(&shown.pattern().rule().to_string());
    if rule.chars().count() > room {
        rule = rule.chars().take(room - 1).chain(['…']).collect();
    }
    format!(" {rule}{numbers}")
}

fn draw_talk(app: &App, frame: &mut Frame, area: Rect) {
    let text = match (&app.mode, &app.message, app.editor.long_job()) {
        (Mode::Typing(Question::Generation, text), ..) => {
            format!("Go to generation (1000, 1e9, 2^64, +500, -1): {text}")
        }
        (Mode::Typing(Question::Coordinate, text), ..) => {
            format!("Centre on X,Y (0,0 or -1e9,2^30+5): {text}")
        }
        (Mode::Typing(Question::FileName, text), ..) => {
            format!("Save as (.rle, .mc, .mc.gz, .cells; .png or .svg for the view): {text}")
        }
        (Mode::ConfirmingOverwrite(path), ..) => format!("Replace {}? (y/n) ", path.display()),
        (_, Some(message), _) => message.lines().next().unwrap_or_default().to_owned(),
        (.., Some(LongJob { target: Some(target), generation: Some(reached), .. })) => {
            format!("Esc cancels  jumping to {}, at {}", short(&target), short(&reached))
        }
        _ => {
            let state = if app.editor.is_playing() { "playing" } else { "paused" };
            let following = if app.editor.is_following() { ", following" } else { "" };
            let centre = app.editor.camera().centre();
            let [x, y] = [&centre.x, &centre.y].map(signed);
            format!("{state}{following}  Space play  ? help  q quit  x {x}  y {y}")
        }
    };
    let line = Line::from(format!(" {}", printable(&text)));
    let mut hidden = 0;
    if matches!(app.mode, Mode::Typing(..) | Mode::ConfirmingOverwrite(_)) {
        let end = u16::try_from(line.width()).unwrap_or(u16::MAX / 2);
        hidden = end.saturating_sub(area.width.saturating_sub(1));
        frame.set_cursor_position((area.x + end - hidden, area.y));
    }
    frame.render_widget(Paragraph::new(line).scroll((0, hidden)), area);
}

fn draw_help(frame: &mut Frame) {
    let line = |(keys, action): &(&'static str, &'static str)| {
        Line::from_iter([format!("{keys:14}").bold(), (*action).into()])
    };
    let lines: Vec<_> = KEYS.iter().map(line).collect();
    let width = lines.iter().map(Line::width).max().unwrap_or_default() as u16 + 4;
    let height = lines.len() as u16 + 2;
    let area = frame.area().centered(Constraint::Length(width), Constraint::Length(height));
    let block = Block::bordered().title(" Keys ").padding(Padding::horizontal(1));
    frame.render_widget(Clear, area);
    frame.render_widget(Paragraph::new(lines).block(block), area);
}

/// A number with commas, or if that is too long, its first digits and its power of ten.
fn short(number: &BigUint) -> String {
    let digits = number.to_string();
    if digits.len() > DIGITS {
        let (first, rest) = digits.split_at(1);
        let about = if rest[3..].bytes().all(|digit| digit == b'0') { "" } else { "~" };
        let mantissa = format!("{first}.{}", &rest[..3]);
        let mantissa = mantissa.trim_end_matches('0').trim_end_matches('.');
        return format!("{about}{mantissa}e{}", rest.len());
    }
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

fn signed(number: &BigInt) -> String {
    format!("{}{}", if *number < BigInt::ZERO { "-" } else { "" }, short(number.magnitude()))
}

/// Dots to a cell, spelled as `render --scale` takes it.
fn scale(zoom: i32) -> String {
    match zoom {
        ..=0 => (1 << -zoom).to_string(),
        1..=10 => format!("1/{}", 1 << zoom),
        _ => format!("1/2^{zoom}"),
    }
}

fn step(step: &BigUint) -> String {
    match step.bits() - 1 {
        power @ 11.. if step.count_ones() == 1 => format!("2^{power}"),
        _ => short(step),
    }
}
