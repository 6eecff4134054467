//! Takes over the terminal, and gives it back however the viewer ends.

use std::io::{self, BufWriter, Stdout};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, DisableMouseCapture, EnableMouseCapture, Event};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute};

/// The terminal in raw mode, on its alternate screen, until this is dropped.
pub struct FullScreen {
    pub terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
}

impl FullScreen {
    pub fn enter() -> io::Result<Self> {
        // A frame that goes out in one write does not flicker.
        let out = BufWriter::with_capacity(1 << 18, io::stdout());
        let screen = Self { terminal: Terminal::new(CrosstermBackend::new(out))? };
        // Restoring first keeps a panic's message off the alternate screen, where it would be lost.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
        }));
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen, EnableMouseCapture)?;
        Ok(screen)
    }
}

impl Drop for FullScreen {
    fn drop(&mut self) {
        restore();
    }
}

/// Keys, the mouse and resizes. They are read on a thread that nothing waits for, because reading
/// never returns once the terminal has hung up.
pub fn events() -> io::Result<Receiver<io::Result<Event>>> {
    let (sender, events) = mpsc::sync_channel(1024);
    thread::Builder::new().spawn(move || while sender.send(event::read()).is_ok() {})?;
    Ok(events)
}

/// A terminal that has hung up cannot be restored, and need not be.
fn restore() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        let _ = execute!(io::stdout(), DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}
