//! Standard error: messages, and a progress bar that appears only on a terminal and only once the
//! work has taken a second. There is one bar at a time, and messages never tear it.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use lifejump::{BigUint, Control, Progress, printable};
use num_traits::ToPrimitive;

use crate::cli::{signals, units};

const DELAY: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);
/// A shorter run is not worth advice, however little memory it has.
const SLOW: Duration = Duration::from_secs(5);
const STEPS: u64 = 1000;

static SHOWN: Mutex<Option<ProgressBar>> = Mutex::new(None);

fn shown() -> MutexGuard<'static, Option<ProgressBar>> {
    SHOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Prints lines that cannot steer a terminal. That standard error may be closed is no reason to fail.
pub fn say(text: impl Display) {
    let text: String = text.to_string().split('\n').map(|line| printable(line) + "\n").collect();
    let _ = aside(|| io::stderr().write_all(text.as_bytes()));
}

/// Says why a checkpoint was not saved, even to a user who asked for quiet.
pub fn warn_unsaved(cause: impl Display) {
    say(format_args!("warning: the checkpoint was not saved: {cause}"));
}

/// Takes the bar off the screen while `print` runs.
pub fn aside<T>(print: impl FnOnce() -> T) -> T {
    let bar = shown().clone();
    match bar {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}

/// Takes the bar off the screen for good.
pub fn clear() {
    if let Some(bar) = shown().take() {
        bar.finish_and_clear();
    }
}

/// What long work should do, given the signals and the time limit of the process.
pub fn control() -> Control {
    match signals::request() {
        None => Control::Continue,
        Some(signals::Request::TimeUp) => Control::Pause,
        Some(_) => Control::Stop,
    }
}

/// The progress of any piece of work. It leaves the screen when dropped.
pub struct Bar {
    started: Instant,
    /// When to draw next, or `None` for never.
    due: Option<Instant>,
    drawn: bool,
}

impl Bar {
    pub fn new(wanted: bool) -> Self {
        let started = Instant::now();
        Self { started, due: wanted.then(|| started + DELAY), drawn: false }
    }

    /// Shows the fraction done and a label. `state` is called only when it is time to draw.
    pub fn update(&mut self, state: impl FnOnce() -> (f64, String)) {
        if self.due.is_none_or(|due| Instant::now() < due) {
            return;
        }
        self.due = io::stderr().is_terminal().then(|| Instant::now() + REDRAW);
        if self.due.is_none() {
            return;
        }
        self.drawn = true;
        let (fraction, label) = state();
        let mut shown = shown();
        let bar = shown.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{elapsed_precise} [{bar:16}] {wide_msg}")
                .expect("the template is well formed")
                .progress_chars("=> ");
            let bar = ProgressBar::new(STEPS).with_style(style).with_message(label.clone());
            bar.with_elapsed(self.started.elapsed())
        });
        bar.set_position((fraction * STEPS as f64) as u64);
        bar.set_message(label);
    }

    /// An observer of work that counts its steps: draws, and passes on a request to stop.
    pub fn poll(&mut self, progress: &Progress, label: &str) -> Control {
        self.update(|| (progress.done as f64 / progress.total.max(1) as f64, label.into()));
        control()
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        if self.drawn {
            clear();
        }
    }
}

/// A [`Bar`] for the way from one generation to a later one.
pub struct Meter {
    bar: Bar,
    /// Notes are wanted, and the one on memory has not been given.
    may_advise: bool,
    from: BigUint,
    to: BigUint,
}

impl Meter {
    pub fn new(bar: Bar, from: &BigUint, to: &BigUint) -> Self {
        Self { may_advise: bar.due.is_some(), bar, from: from.clone(), to: to.clone() }
    }

    /// An observer: draws, and passes on a request to stop.
    pub fn poll(&mut self, progress: &Progress) -> Control {
        if self.may_advise && progress.is_short_of_memory && self.bar.started.elapsed() >= SLOW {
            self.may_advise = false;
            say("note: the run is slowed by lack of memory; a larger --memory would speed it up");
        }
        self.show(&progress.generation, progress.memory);
        control()
    }

    fn show(&mut self, generation: &BigUint, memory: u64) {
        self.bar.update(|| {
            let done = generation.max(&self.from) - &self.from;
            let total = (&self.to).max(&self.from) - &self.from;
            let steps = done * STEPS / total.max(1u8.into());
            let (now, end) = (units::brief(generation), units::brief(&self.to));
            let fraction = steps.to_f64().unwrap_or_default() / STEPS as f64;
            (fraction, format!("generation {now} of {end}, {}", HumanBytes(memory)))
        });
    }
}
