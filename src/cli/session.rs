//! The threads and memory that a piece of work may use, and advancing a pattern within them, with
//! progress, stopping and checkpoints.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::{mem, thread};

use lifejump::{BigUint, Control, Limits, Pattern, Universe, printable};

use crate::checkpoint::Checkpoint;
use crate::failure::Result;
use crate::flags::{CheckpointFlags, EngineFlags};
use crate::progress::{self, Bar, Meter};
use crate::stop;

/// A budget for one piece of work: the whole of the flags', or a share. The default leaves the
/// choice to the library, which looks at the machine only when the work turns out to be large.
#[derive(Clone, Default)]
pub struct Session {
    threads: Option<NonZeroUsize>,
    memory: Option<u64>,
    quiet: bool,
    /// Other work follows or runs beside this, and has the progress bar.
    shared: bool,
}

impl Session {
    /// The budget of the whole process, which from now on obeys signals and the time limit.
    pub fn start(flags: &EngineFlags) -> Result<Self> {
        stop::watch(flags.time_limit)?;
        let memory = flags.memory.unwrap_or_else(lifejump::default_memory);
        Ok(Self { threads: flags.threads, memory: Some(memory), quiet: flags.quiet, shared: false })
    }

    /// The budget for one of `parts` pieces of work that run at once.
    pub fn share(&self, parts: usize) -> Self {
        Self {
            threads: NonZeroUsize::new((self.threads() / parts).max(1)),
            memory: Some(self.memory() / parts as u64),
            quiet: self.quiet,
            shared: true,
        }
    }

    pub fn threads(&self) -> usize {
        self.threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }

    pub fn memory(&self) -> u64 {
        self.memory.unwrap_or_else(lifejump::default_memory)
    }

    /// The budget, if telling it takes no look at the machine.
    pub fn memory_if_known(&self) -> Option<u64> {
        self.memory
    }

    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        if let Some(threads) = self.threads {
            limits = limits.threads(threads.get());
        }
        if let Some(memory) = self.memory {
            limits = limits.memory(memory);
        }
        limits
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

    pub fn meter(&self, from: &BigUint, to: &BigUint) -> Meter {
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
        mut pattern: Pattern,
        count: &BigUint,
        flags: &CheckpointFlags,
    ) -> Result<Pattern> {
        let target = pattern.generation() + count;
        let mut meter = self.meter(pattern.generation(), &target);
        let mut checkpoint = Checkpoint::new(flags, &pattern)?;
        if let Some(checkpoint) = &mut checkpoint {
            pattern = checkpoint.resume(pattern, &target, self)?;
        }
        if *pattern.generation() == target {
            return Ok(pattern);
        }

        let _hold = checkpoint.is_some().then(stop::hold);
        let mut universe = Universe::with_limits(pattern, self.limits());
        let outcome = self.drive(&mut universe, &target, &mut meter, &mut checkpoint);
        drop(meter);
        let Err(failure) = outcome else {
            let pattern = universe.into_pattern()?;
            // What follows may still fail, and that must not cost the whole run.
            if let Some(checkpoint) = &mut checkpoint {
                checkpoint.save_or_warn(Ok(pattern.clone()), self);
            }
            return Ok(pattern);
        };

        let reached = format!("generation {}", universe.generation());
        let fate = match &mut checkpoint {
            None => {
                self.discard(universe);
                format!("reached {reached}")
            }
            Some(checkpoint) => match checkpoint.save(universe.into_pattern(), self) {
                Ok(()) => format!("{reached} is saved in {checkpoint}, to resume from"),
                Err(unsaved) => format!("{reached} could not be saved: {unsaved}"),
            },
        };
        Err(failure.and(fate).way_out("no flag raises this limit; advance by fewer generations"))
    }

    fn drive(
        &self,
        universe: &mut Universe,
        target: &BigUint,
        meter: &mut Meter,
        checkpoint: &mut Option<Checkpoint>,
    ) -> Result<()> {
        loop {
            stop::check()?;
            let rest = target - universe.generation();
            universe.advance_with(rest, |progress| match meter.poll(progress) {
                Control::Continue if checkpoint.as_ref().is_some_and(Checkpoint::is_due) => {
                    Control::Pause
                }
                control => control,
            })?;
            if universe.generation() == target {
                return Ok(());
            }
            if let Some(checkpoint) = checkpoint {
                checkpoint.save_or_warn(universe.pattern(), self);
            }
        }
    }
}
