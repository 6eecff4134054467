//! The file in which a long advance keeps its work.
//!
//! It is an ordinary macrocell with the comment `lifejump checkpoint 2 of job J, checksum C`.
//!
//! J identifies the job: the starting cells, their position and generation, and the rule. The target
//! is no part of that, so a finished run can be taken further. C covers J and the saved cells, with
//! their position and generation. It is taken from the pattern and not from the bytes, so it checks
//! just what a run goes on from, and a file may be compressed or have its line ends changed. A file
//! without this job's comment is never overwritten.
//!
//! Version 1 has the comment `lifejump checkpoint of job J`, with a J that is made in another way.
//! So no part of a newer comment passes for it. A job of version 1 that dropped its marks goes on
//! without them, under a J of its own.

use std::path::Path;
use std::time::Duration;

use num_bigint::{BigInt, BigUint};

use super::state::Universe;
use crate::checksum::Checksum;
use crate::context::Context;
use crate::error::{Error, Result, printable};
use crate::format::{Format, ReadOptions, WriteOptions};
use crate::geometry::checked_count;
use crate::host::file::{self, OutputFile};
use crate::pattern::Pattern;
use crate::rule::RuleSearch;

const STAMP: &str = "lifejump checkpoint 2 of job ";
const VERSION_1_STAMP: &str = "lifejump checkpoint of job ";
const BEFORE_CHECKSUM: &str = ", checksum ";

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
    context: Context,
    marks_are_optional: bool,
    saved: Option<BigUint>,
}

/// What [`Checkpoint::advance_noting`] tells its caller.
#[derive(Debug)]
#[non_exhaustive]
pub enum CheckpointEvent {
    /// The run goes on from this generation, which the file held.
    Resumed(BigUint),
    /// The file's run began without the pattern's marks, and goes on so. See
    /// [`Checkpoint::marks_optional`].
    MarksDropped,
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
        let checkpoint = Self {
            file,
            interval: Self::DEFAULT_INTERVAL,
            context: Context::default(),
            marks_are_optional: false,
            saved: None,
        };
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

    /// Runs and reads within `context`. A save keeps within its limits, but is never stopped.
    #[must_use]
    pub fn context(self, context: Context) -> Self {
        Self { context, ..self }
    }

    /// Whether to resume a History, Super or Investigator pattern under its base rule, if that is how
    /// release 0.1.0 began the run.
    #[must_use]
    pub fn marks_optional(self, marks_are_optional: bool) -> Self {
        Self { marks_are_optional, ..self }
    }

    /// Whether `pattern`, loaded from any file as it is stored, has the comment of a checkpoint but
    /// not the cells that were saved with it.
    pub fn is_altered(pattern: &Pattern) -> bool {
        let mut stamps =
            pattern.comments().iter().filter_map(|comment| comment.strip_prefix(STAMP));
        stamps.next().is_some_and(|stamp| match stamp.split_once(BEFORE_CHECKSUM) {
            Some((id, stated)) => stated != checksum(id, pattern),
            None => true,
        })
    }

    /// The generation of the last advance's job that the file holds.
    pub fn saved(&self) -> Option<&BigUint> {
        self.saved.as_ref()
    }

    /// `pattern`, loaded from any file, without the comment that makes that file a checkpoint. What
    /// is made from it, such as a part or a run under another rule, must not pass for that job's work.
    pub fn unmarked(pattern: Pattern) -> Pattern {
        let mut comments = pattern.comments().to_vec();
        comments.retain(|comment| !is_stamp(comment));
        pattern.with_comments(comments)
    }

    /// `start` after `generations`. The generation reached is saved after a stop or an error too.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the file is damaged, or holds anything but this job at or before its
    /// target, and any error of [`Universe::advance`].
    pub fn advance(&mut self, start: Pattern, generations: impl Into<BigInt>) -> Result<Pattern> {
        self.advance_noting(start, generations, drop)
    }

    /// Like [`advance`](Self::advance), but tells `on_event` what happens to the file.
    pub fn advance_noting(
        &mut self,
        start: Pattern,
        generations: impl Into<BigInt>,
        mut on_event: impl FnMut(CheckpointEvent),
    ) -> Result<Pattern> {
        let target = start.generation() + checked_count(generations.into())?;
        let had_marks = start.rule().marks().is_some();
        let (pattern, job) = self.resume(start, &target)?;
        if had_marks && pattern.rule().marks().is_none() {
            on_event(CheckpointEvent::MarksDropped);
        }
        self.saved.iter().for_each(|saved| on_event(CheckpointEvent::Resumed(saved.clone())));
        if *pattern.generation() == target {
            return Ok(pattern);
        }

        let mut universe = Universe::with_context(pattern, self.context.clone());
        let outcome = loop {
            let outcome = universe.advance_for(&target - universe.generation(), self.interval);
            if outcome.is_err() || *universe.generation() == target {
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
    fn resume(&mut self, start: Pattern, target: &BigUint) -> Result<(Pattern, JobId)> {
        self.saved = None;
        let mut job = JobId::new(&start);
        // An empty file, as `mktemp` leaves, holds nothing to lose.
        if !file::has_content(self.file.path()) {
            return Ok((start, job));
        }
        let (name, comments) = (start.name.clone(), start.comments.clone());
        let options = ReadOptions::default()
            .rules(RuleSearch::default().keep_history(true))
            .rule(start.rule().clone())
            .context(self.context.clone())
            .memory(self.context.limits.max_memory());
        let job_without_marks =
            if self.marks_are_optional { job.without_marks(&start)? } else { None };
        drop(start);

        let mut saved = match options.open(self.file.path()) {
            Ok(loaded) => loaded.pattern,
            Err(error @ (Error::Memory { .. } | Error::Cancelled)) => return Err(error),
            Err(error) => {
                let cause = format!("is damaged, or is not a checkpoint of this job: {error}");
                return Err(self.refusal(&cause));
            }
        };
        if let Some(other) = job_without_marks
            && saved.comments().iter().any(|comment| other.is_named_by(comment))
        {
            saved = without_marks(&saved)?;
            job = other;
        }
        job.check(&saved).map_err(|cause| self.refusal(cause))?;
        let generation = saved.generation().clone();
        if generation > *target {
            return Err(self.refusal(&format!(
                "is the checkpoint of a longer job: it is at generation {generation}, past {target}"
            )));
        }
        self.saved = Some(generation);
        saved.name = name;
        saved.comments = comments;
        Ok((saved, job))
    }

    fn save(&mut self, pattern: &Pattern, job: &JobId) -> Result<()> {
        if self.saved.as_ref() != Some(pattern.generation()) {
            let options = WriteOptions::new(Format::Macrocell)
                .gzip_for(self.file.path())
                .max_bytes(u64::MAX)
                .memory(self.context.limits.max_memory());
            let stamped = pattern.clone().with_comments([job.comment(pattern)]);
            self.file.write(|out| options.write(&stamped, out))?;
            self.saved = Some(pattern.generation().clone());
        }
        Ok(())
    }

    fn refusal(&self, cause: &str) -> Error {
        Error::Invalid(format!("{} {cause}", printable(&self.file.path().to_string_lossy())))
    }
}

fn is_stamp(comment: &str) -> bool {
    comment.starts_with(STAMP) || comment.starts_with(VERSION_1_STAMP)
}

/// What tells the checkpoints of one job from all other files.
struct JobId {
    id: String,
    version_1_id: String,
}

impl JobId {
    fn new(start: &Pattern) -> Self {
        let cells = start.digest();
        let place = place(start);
        let rule = start.rule();

        let mut id = Checksum::default();
        id.add(cells);
        id.add(&place);
        match rule.table_digest() {
            Some(table) => id.add(format_args!("table {table}")),
            None => id.add(rule.name()),
        }
        id.add(rule.grid().map(|grid| grid.to_string()).unwrap_or_default());

        let version_1_id = format!("{cells}-{:016x}", fnv_1a(&format!("{place} {rule}")));
        Self { id: id.finish(), version_1_id }
    }

    /// The job that release 0.1.0 made of this one's `start` by dropping its marks, if it could.
    fn without_marks(&self, start: &Pattern) -> Result<Option<Self>> {
        let Some(marks) = start.rule().marks() else { return Ok(None) };
        if start.tree.states_used().into_iter().any(|state| marks.changes_evolution(state)) {
            return Ok(None);
        }
        // With the base rule's own id, any new run under that rule would pass for this job.
        let mut id = Checksum::default();
        id.add(&self.id);
        id.add("without marks");
        Ok(Some(Self { id: id.finish(), ..Self::new(&without_marks(start)?) }))
    }

    fn is_named_by(&self, comment: &str) -> bool {
        comment.strip_prefix(STAMP).is_some_and(|stamp| stamp.starts_with(&self.id))
            || comment.strip_prefix(VERSION_1_STAMP) == Some(&self.version_1_id)
    }

    /// The comment of the file that holds `saved`.
    fn comment(&self, saved: &Pattern) -> String {
        format!("{STAMP}{}{BEFORE_CHECKSUM}{}", self.id, checksum(&self.id, saved))
    }

    /// Tells what is wrong with the file that `saved` was read from, unless it is this job's work.
    fn check(&self, saved: &Pattern) -> Result<(), &'static str> {
        const ANOTHER_JOB: &str = "is the checkpoint of another job: the pattern or rule differs";
        let Some(comment) = saved.comments().iter().find(|comment| is_stamp(comment)) else {
            return Err("exists and is not a checkpoint");
        };
        if let Some(id) = comment.strip_prefix(VERSION_1_STAMP) {
            return if id == self.version_1_id { Ok(()) } else { Err(ANOTHER_JOB) };
        }
        let Some((id, stated)) = comment[STAMP.len()..].split_once(BEFORE_CHECKSUM) else {
            return Err("is damaged: its checksum is missing");
        };
        // The checksum covers the id, so in the file of another job neither is right.
        match (id == self.id, stated == checksum(&self.id, saved)) {
            (true, true) => Ok(()),
            (false, false) => Err(ANOTHER_JOB),
            _ => Err("is damaged: what it holds does not match its checksum"),
        }
    }
}

fn checksum(id: &str, saved: &Pattern) -> String {
    let mut checksum = Checksum::default();
    checksum.add(id);
    checksum.add(saved.digest());
    checksum.add(place(saved));
    checksum.finish()
}

/// The live cells of `pattern`, under its base rule.
fn without_marks(pattern: &Pattern) -> Result<Pattern> {
    let tree = pattern.tree.map_states(1, &Context::unlimited(), |state| state & 1)?;
    Ok(Pattern { tree, rule: pattern.rule().base(), ..pattern.clone() })
}

/// The position and generation of `pattern`. They can have thousands of digits, more than Golly takes
/// in a comment, so only their hashes are written.
fn place(pattern: &Pattern) -> String {
    let corner = pattern.bounds().map(|bounds| format!("{},{}", bounds.x, bounds.y));
    format!("{} {}", corner.unwrap_or_default(), pattern.generation())
}

fn fnv_1a(text: &str) -> u64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, step)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cut_or_changed_byte_gives_other_cells() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("work.mc");
        let start: Pattern = "b2o$2o$bo!".parse().unwrap();
        let advance = || Checkpoint::new(&path).unwrap().advance(start.clone(), 100);
        let expected = advance().unwrap();
        let good = std::fs::read(&path).unwrap();

        let mut files = Vec::from_iter((1..good.len()).map(|end| good[..end].to_vec()));
        for place in 0..good.len() {
            // These turn a digit into another, and a dead cell into a live one.
            for bit in [1, 4] {
                let mut changed = good.clone();
                changed[place] ^= bit;
                files.push(changed);
            }
        }
        let mut harmless = 0;
        for file in &files {
            std::fs::write(&path, file).unwrap();
            match advance() {
                Ok(resumed) => {
                    assert_eq!(resumed, expected);
                    harmless += 1;
                }
                Err(error) => assert!(matches!(error, Error::Invalid(_)), "{error}"),
            }
            assert_eq!(std::fs::read(&path).unwrap(), *file);
        }
        assert!(harmless < files.len() / 10, "{harmless} of {}", files.len());
    }
}
