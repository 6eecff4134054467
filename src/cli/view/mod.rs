//! `lifejump view`: an interactive viewer in the terminal.
//!
//! This thread only obeys keys and draws, at a cost that follows the size of the screen. Whatever
//! may take long runs elsewhere: the editor's engine, and writing files in [`saver`].

mod app;
mod canvas;
mod saver;
mod screen;
mod terminal;

#[cfg(test)]
mod tests;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use lifejump::BigUint;
use lifejump::editor::Command;

use self::app::App;
use self::canvas::{Colors, Glyphs};
use self::saver::Saver;
use self::terminal::FullScreen;
use crate::cli::failure::{About, Failure, Result, Status};
use crate::cli::flags::{CommonFlags, CountFlags, FILE_HELP, ThemeName};
use crate::cli::input::{self, Reader};
use crate::cli::session::Session;
use crate::cli::stop;
use crate::cli::units::positive_count;

const EXAMPLES: &str = "\
Examples:
  lifejump view gun.rle                        Space plays, ? lists the keys, q quits
  lifejump view acorn.rle --play --follow      watch it grow
  lifejump view gun.rle -g 2^100 --braille     start far in the future";

/// How long to wait for a key before looking for other news, while the engine works and while not.
const BUSY_WAIT: Duration = Duration::from_millis(5);
const IDLE_WAIT: Duration = Duration::from_millis(50);

/// Watch a pattern in the terminal: play, jump, pan and zoom
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    #[arg(help = FILE_HELP)]
    file: PathBuf,

    #[command(flatten)]
    count: CountFlags,

    /// Generations in one step
    #[arg(long, value_name = "N", value_parser = positive_count, default_value = "1")]
    step: BigUint,

    /// Start playing at once
    #[arg(long)]
    play: bool,

    /// Keep the pattern in view as it moves or grows
    #[arg(long)]
    follow: bool,

    /// Draw with braille, which has 8 dots to a character where half blocks have 2
    #[arg(long)]
    braille: bool,

    /// The colours; NO_COLOR in the environment turns them off
    #[arg(long, value_enum, default_value_t)]
    theme: ThemeName,

    #[command(flatten)]
    common: CommonFlags,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        if !io::stdout().is_terminal() || std::env::var_os("TERM").is_some_and(|t| t == "dumb") {
            return Err(no_terminal("the viewer needs a terminal, and its output is not one"));
        }
        let session = Session::start(&self.common.engine)?;
        let loaded = Reader::new(&self.common.rules.with_named_marks(), Some(&self.file))?
            .load(&self.file, &session)?;
        let count = self.count.count(&loaded).about(input::label(&self.file))?;

        let saver = Saver::new(session.memory());
        let mut app =
            App::new(loaded.pattern, session.limits(), saver, Colors::from_environment())?;
        if let Some(count) = count {
            app.editor.open_at(count);
        }
        app.obey(Command::SetStep { count: self.step.to_string() });
        app.obey(Command::SetFollowing { on: self.follow });
        if self.play {
            app.obey(Command::Play);
        }
        app.theme = self.theme.into();
        if self.braille {
            app.glyphs = Glyphs::Braille;
        }

        let outcome = interact(&mut app);
        app.obey(Command::Cancel);
        if let Some(saved) = app.saver.wait() {
            session.note(saved);
        }
        outcome.map(|()| Status::Done)
    }
}

fn no_terminal(message: impl std::fmt::Display) -> Failure {
    Failure::usage(message).hint("`lifejump render` draws a picture and `lifejump run` prints text")
}

fn interact(app: &mut App) -> Result<()> {
    // This would otherwise end the process with the terminal still in raw mode.
    let dismissed = Arc::new(AtomicBool::new(false));
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGQUIT, Arc::clone(&dismissed))?;
    let _hold = stop::hold();
    let mut screen = FullScreen::enter()
        .map_err(|error| no_terminal(format_args!("cannot use the terminal: {error}")))?;
    let events = terminal::events()?;
    let mut stale = true;
    loop {
        stop::check()?;
        if dismissed.load(Ordering::Relaxed) || !io::stdout().is_terminal() {
            return Err(Failure::new(Status::Terminated, "terminated"));
        }
        if app.has_quit {
            return Ok(());
        }
        if stale {
            screen.terminal.draw(|frame| screen::draw(app, frame))?;
        }
        stale = false;
        let first = events.recv_timeout(if app.editor.is_busy() { BUSY_WAIT } else { IDLE_WAIT });
        for event in first.into_iter().chain(events.try_iter()) {
            app.handle(&event?);
            stale = true;
        }
        stale |= app.tick();
    }
}
