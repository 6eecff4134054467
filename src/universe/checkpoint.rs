//! The file in which a long advance keeps its work.
//!
//! It is an ordinary macrocell whose first comment identifies the job: the starting cells, their
//! position and generation, and the rule. The target is no part of that, so a finished run can be
//! taken further. A file without this job's comment is never overwritten.

use std::path::Path;
use std::time::{Duration, Instant};

use num_bigint::{BigInt, BigUint};

use super::state::Universe;
use super::watch::{Control, Progress};
use crate::error::{Error, ErrorKind, Result, printable};
use crate::format::{Format, ReadOptions, WriteOptions};
use crate::geometry::checked_count;
use crate::pattern::Pattern;
use crate::rule::RuleSearch;
use crate::sys::file::OutputFile;
use crate::sys::limits::Limits;

const MARK: &str = "lifejump checkpoint of job ";

/// Advances a pattern by way of a file, so that the same call resumes after a stop or a crash.
///
/// ```
/// use lifejump::{Checkpoint, Pattern};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("work.mc");
/// let acorn: Pattern = "bo$3bo$2o2b3o!".parse()?;
/// Checkpoint::new(&path)?.advance(acorn.clone(), 1000)?;
/// // This goes on from generation 1000.
/// let ash = Checkpoint::new(&path)?.advance(acorn, 5206)?;
/// assert_eq!(ash.population(), 633u32.into());
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Debug)]
pub struct Checkpoint {
    file: OutputFile,
    interval: Duration,
    limits: Limits,
    saved: Option<BigUint>,
}

/// What [`Checkpoint::advance_with`] tells its caller beside its progress.
#[derive(Debug)]
#[non_exhaustive]
pub enum CheckpointEvent {
    /// The run goes on from this generation, which the file held.
    Resumed(BigUint),
    /// A save failed, and the file is as it was. That is no reason to throw away the work since the
    /// last one, so the run goes on.
    NotSaved(Error),
}

impl Checkpoint {
    /// The time between saves, unless another is given.
    pub const DEFAULT_INTERVAL: Duration = Duration::from_secs(600);

    /// A checkpoint at `path`, compressed if that ends in `.gz`.
    ///
    /// # Errors
    /// If `path` cannot be written, or is no regular file.
    pub fn new(path: impl AsRef<Path>) -> Result<Self> {
        let file = OutputFile::prepare(path)?;
        let checkpoint =
            Self { file, interval: Self::DEFAULT_INTERVAL, limits: Limits::default(), saved: None };
        match checkpoint.file.is_regular() {
            true => Ok(checkpoint),
            false => Err(checkpoint.refusal("cannot be a checkpoint: it is no regular file")),
        }
    }

    /// Saves this often, as well as at the target and when the run ends early.
    #[must_use]
    pub fn every(self, interval: Duration) -> Self {
        Self { interval, ..self }
    }

    /// Runs, reads and writes within `limits`.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The generation of the last advance's job that the file holds.
    pub fn saved(&self) -> Option<&BigUint> {
        self.saved.as_ref()
    }

    /// `pattern`, loaded from any file, without the comment that makes that file a checkpoint. What
    /// is made from it, such as a part or a run under another rule, must not pass for that job's work.
    pub fn unmarked(pattern: Pattern) -> Pattern {
        let mut comments = pattern.comments().to_vec();
        comments.retain(|comment| !comment.starts_with(MARK));
        pattern.with_comments(comments)
    }

    /// `start` after `generations`.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the file holds anything but this job at or before its target, and any
    /// error of [`Universe::advance`].
    pub fn advance(&mut self, start: Pattern, generations: impl Into<BigInt>) -> Result<Pattern> {
        self.advance_with(start, generations, |_| Control::Continue, drop)
    }

    /// Like [`advance`](Self::advance), with `on_progress` as in [`Universe::advance_with`]. The
    /// generation reached is saved after a pause, a stop or an error too.
    pub fn advance_with(
        &mut self,
        start: Pattern,
        generations: impl Into<BigInt>,
        mut on_progress: impl FnMut(&Progress) -> Control,
        mut on_event: impl FnMut(CheckpointEvent),
    ) -> Result<Pattern> {
        let target = start.generation() + checked_count(generations.into())?;
        let job = job_comment(&start);
        let pattern = self.resume(start, &job, &target)?;
        self.saved.iter().for_each(|saved| on_event(CheckpointEvent::Resumed(saved.clone())));
        if *pattern.generation() == target {
            return Ok(pattern);
        }

        let mut universe = Universe::with_limits(pattern, self.limits);
        let outcome = loop {
            let (began, mut paused) = (Instant::now(), false);
            let outcome = universe.advance_with(&target - universe.generation(), |progress| {
                let control = on_progress(progress);
                paused |= control == Control::Pause;
                let is_due = control == Control::Continue && began.elapsed() >= self.interval;
                if is_due { Control::Pause } else { control }
            });
            if outcome.is_err() || paused || *universe.generation() == target {
                break outcome;
            }
            if let Err(error) = universe.pattern().and_then(|now| self.save(&now, &job)) {
                on_event(CheckpointEvent::NotSaved(error));
            }
        };
        // The engine's memory is given up first, since the lack of it may be why the run ended.
        let (reached, unsaved) = match universe.into_pattern() {
            Ok(reached) => {
                let unsaved = self.save(&reached, &job).err();
                (outcome.map(|()| reached), unsaved)
            }
            Err(error) => match outcome {
                Ok(()) => (Err(error), None),
                Err(cause) => (Err(cause), Some(error)),
            },
        };
        unsaved.map(CheckpointEvent::NotSaved).into_iter().for_each(on_event);
        reached
    }

    /// The pattern to go on from: the saved one if there is one, else `start`.
    fn resume(&mut self, start: Pattern, job: &str, target: &BigUint) -> Result<Pattern> {
        self.saved = None;
        // An empty file, as `mktemp` leaves, holds nothing to lose.
        if self.file.path().metadata().map_or(true, |file| file.len() == 0) {
            return Ok(start);
        }
        let (name, comments) = (start.name.clone(), start.comments.clone());
        let options = ReadOptions::default()
            .rules(RuleSearch::default().keep_history(true))
            .rule(start.rule().clone())
            .memory(self.limits.max_memory());
        drop(start);

        let mut saved = match options.open(self.file.path()) {
            Ok(loaded) => loaded.pattern,
            Err(error) if error.kind() == ErrorKind::Limit => return Err(error),
            Err(error) => {
                return Err(self.refusal(&format!("is not a checkpoint of this job: {error}")));
            }
        };
        let generation = saved.generation().clone();
        match saved.comments().iter().find(|comment| comment.starts_with(MARK)) {
            None => Err(self.refusal("exists and is not a checkpoint")),
            Some(other) if other != job => {
                Err(self.refusal("is the checkpoint of another job: the pattern or rule differs"))
            }
            Some(_) if generation > *target => Err(self.refusal(&format!(
                "is the checkpoint of a longer job: it is at generation {generation}, past {target}"
            ))),
            Some(_) => {
                (self.saved, saved.name, saved.comments) = (Some(generation), name, comments);
                Ok(saved)
            }
        }
    }

    fn save(&mut self, pattern: &Pattern, job: &str) -> Result<()> {
        if self.saved.as_ref() != Some(pattern.generation()) {
            let options = WriteOptions::new(Format::Macrocell)
                .gzip_for(self.file.path())
                .max_bytes(u64::MAX)
                .memory(self.limits.max_memory());
            self.file.write(|out| options.write(&pattern.clone().with_comments([job]), out))?;
            self.saved = Some(pattern.generation().clone());
        }
        Ok(())
    }

    fn refusal(&self, cause: &str) -> Error {
        Error::Invalid(format!("{} {cause}", printable(&self.file.path().to_string_lossy())))
    }
}

/// The position and generation can have thousands of digits, more than Golly takes in a comment, so
/// they are hashed. FNV-1a, unlike the standard hasher, is the same in every release.
fn job_comment(start: &Pattern) -> String {
    let corner = start.bounds().map(|bounds| format!("{},{}", bounds.x, bounds.y));
    let rest = format!("{} {} {}", corner.unwrap_or_default(), start.generation(), start.rule());
    let hash = rest.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    format!("{MARK}{}-{hash:016x}", start.digest())
}
