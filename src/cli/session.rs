//! The threads and memory that a piece of work may use, and advancing a pattern within them, with
//! progress, stopping and checkpoints.

use std::fmt::Display;
use std::mem;
use std::num::NonZeroUsize;
use std::path::Path;

use lifejump::{
    BigUint, Checkpoint, CheckpointEvent, Context, Control, EditOptions, Error, Limits, Pattern,
    Progress, Rect, Universe, printable,
};

use crate::cli::failure::{About, Failure, Result};
use crate::cli::flags::{CheckpointFlags, EngineFlags};
use crate::cli::progress::{self, Bar, Meter};
use crate::cli::{memory, stop};

/// A budget for one piece of work: the whole of the flags', or a share. The default leaves the
/// choice to the library, which looks at the machine only when the work turns out to be large.
#[derive(Clone, Default)]
pub struct Session {
    context: Context,
    /// It is not the default.
    is_started: bool,
    quiet: bool,
    /// Other work follows or runs beside this, and has the progress bar.
    shared: bool,
}

impl Session {
    /// The budget of the whole process, which from now on obeys signals and the time limit.
    pub fn start(flags: &EngineFlags) -> Result<Self> {
        stop::watch(flags.time_limit)?;
        flags.memory.into_iter().for_each(memory::limit);
        let limits = flags.memory.into_iter().fold(Limits::default(), Limits::memory);
        let limits = flags.threads.map(NonZeroUsize::get).into_iter().fold(limits, Limits::threads);
        Ok(Self {
            context: Context::new(limits),
            is_started: true,
            quiet: flags.quiet,
            shared: false,
        })
    }

    /// The session of one piece of work among several.
    pub fn share(&self, context: Context) -> Self {
        Self { context, is_started: true, quiet: self.quiet, shared: true }
    }

    pub fn limits(&self) -> Limits {
        self.context.limits()
    }

    pub fn memory(&self) -> u64 {
        self.limits().max_memory()
    }

    /// The budget, unless it is left to the library.
    pub fn memory_if_known(&self) -> Option<u64> {
        self.is_started.then(|| self.memory())
    }

    /// Tells the user something that is not a result, unless they asked for quiet.
    pub fn note(&self, note: impl Display) {
        if !self.quiet {
            progress::say(format_args!("note: {}", printable(&note.to_string())));
        }
    }

    pub fn bar(&self) -> Bar {
        Bar::new(!self.quiet && !self.shared)
    }

    /// The context of work that shows no progress.
    pub fn context(&self) -> Context {
        self.observed(|_| progress::control())
    }

    /// The context of work that shows its way from one generation to a later one.
    pub fn metered(&self, from: &BigUint, to: &BigUint) -> Context {
        let mut meter = self.meter(from, to);
        self.observed(move |progress| meter.poll(progress))
    }

    /// The context with this observer, unless the work is one of a batch, which has its own.
    pub fn observed(&self, observer: impl FnMut(&Progress) -> Control + Send + 'static) -> Context {
        if self.shared { self.context.clone() } else { self.context.clone().observer(observer) }
    }

    fn meter(&self, from: &BigUint, to: &BigUint) -> Meter {
        Meter::new(self.bar(), from, to)
    }

    /// Lets go of something large. If it was the process's only work, exiting frees it sooner.
    pub fn discard<T>(&self, large: T) {
        if !self.shared {
            mem::forget(large);
        }
    }

    /// `pattern` after `count` generations, by way of the checkpoint if the flags name one.
    pub fn advance(
        &self,
        pattern: Pattern,
        count: &BigUint,
        flags: &CheckpointFlags,
    ) -> Result<Pattern> {
        let outcome = match &flags.checkpoint {
            Some(path) => self.advance_through(path, pattern, count, flags),
            None if *count == BigUint::ZERO => Ok(pattern),
            None => self.advance_in_memory(pattern, count),
        };
        outcome
            .map_err(|why| why.way_out("no flag raises this limit; advance by fewer generations"))
    }

    /// The cells of `pattern`, called `label`, that lie in the window if there is one.
    pub fn crop(&self, pattern: Pattern, window: Option<&Rect>, label: &str) -> Result<Pattern> {
        let Some(window) = window else { return Ok(pattern) };
        let inside =
            EditOptions::default().context(self.context()).crop(&pattern, window).about(label)?;
        if let Some(bounds) = inside.is_empty().then(|| pattern.bounds()).flatten() {
            let Rect { x, y, width, height } = bounds;
            self.note(format_args!(
                "{label}: the window is empty; all cells are in {x},{y},{width},{height}"
            ));
        }
        Ok(inside)
    }

    fn advance_in_memory(&self, pattern: Pattern, count: &BigUint) -> Result<Pattern> {
        let context = self.metered(pattern.generation(), &(pattern.generation() + count));
        let mut universe = Universe::with_context(pattern, context);
        if let Err(error) = universe.advance(count.clone()) {
            let reached = format!("reached generation {}", universe.generation());
            // The bar goes with its context, and has to leave the screen.
            universe.set_context(Context::default());
            self.discard(universe);
            return Err(Failure::from(error).and(reached));
        }
        Ok(universe.into_pattern()?)
    }

    fn advance_through(
        &self,
        path: &Path,
        pattern: Pattern,
        count: &BigUint,
        flags: &CheckpointFlags,
    ) -> Result<Pattern> {
        if path == Path::new("-") {
            return Err(Failure::usage("a checkpoint must be a regular file").about("-"));
        }
        let name = printable(&path.to_string_lossy());
        let interval = flags.checkpoint_every.unwrap_or(Checkpoint::DEFAULT_INTERVAL);
        let checkpoint =
            Checkpoint::new(path)?.every(interval).marks_optional(flags.marks_optional);
        let mut meter = self.meter(pattern.generation(), &(pattern.generation() + count));
        // Until the engine reports, as while the file is read, there is nothing worth waiting for.
        let mut hold = None;
        let mut checkpoint = checkpoint.context(self.observed(move |progress| {
            if progress.memory > 0 {
                hold.get_or_insert_with(stop::hold);
            }
            meter.poll(progress)
        }));
        let on_event = |event| match event {
            CheckpointEvent::Resumed(generation) => {
                self.note(format_args!("resuming from generation {generation} in {name}"));
            }
            CheckpointEvent::MarksDropped => {
                self.note(format_args!("the run in {name} began without marks, and goes on so"));
            }
            CheckpointEvent::NotSaved(error) => progress::warn_unsaved(Failure::from(error)),
        };
        let outcome = checkpoint.advance_noting(pattern, count.clone(), on_event);
        outcome.map_err(|error| match (&error, checkpoint.saved()) {
            (_, Some(saved)) => Failure::from(error)
                .and(format_args!("generation {saved} is saved in {name}, to resume from")),
            (Error::Invalid(_), None) => {
                Failure::from(error).hint("give --checkpoint another file, or remove that one")
            }
            _ => error.into(),
        })
    }
}
