//! The file in which a long advance keeps its work.
//!
//! It is an ordinary macrocell whose first comment identifies the job: the starting cells, their
//! position and generation, and the rule. The target is no part of that, so a finished run can be
//! taken further. A file without this job's comment is never overwritten.

use std::fmt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use lifejump::{BigUint, Format, Pattern, ReadOptions, RuleSearch, WriteOptions, printable};

use crate::failure::{About, Failure, Result, Status};
use crate::flags::CheckpointFlags;
use crate::output::{self, Output};
use crate::progress;
use crate::session::Session;

const MARK: &str = "lifejump checkpoint of job ";
const DEFAULT_INTERVAL: Duration = Duration::from_secs(600);

pub struct Checkpoint {
    path: PathBuf,
    output: Output,
    /// The comment that identifies the job.
    job: String,
    interval: Duration,
    last_attempt: Instant,
    /// The generation that the file holds.
    saved: Option<BigUint>,
}

impl Checkpoint {
    /// The checkpoint that the flags ask for, for the job that starts from `start`.
    pub fn new(flags: &CheckpointFlags, start: &Pattern) -> Result<Option<Self>> {
        let Some(path) = &flags.checkpoint else { return Ok(None) };
        let output = Output::prepare(Some(path))?;
        if !output.is_file() {
            return Err(Failure::usage("a checkpoint must be a regular file").about(path.display()));
        }
        Ok(Some(Self {
            path: path.clone(),
            output,
            job: job_comment(start),
            interval: flags.checkpoint_every.unwrap_or(DEFAULT_INTERVAL),
            last_attempt: Instant::now(),
            saved: None,
        }))
    }

    /// The pattern to go on from: the saved one if there is one, else `start`.
    pub fn resume(
        &mut self,
        start: Pattern,
        target: &BigUint,
        session: &Session,
    ) -> Result<Pattern> {
        // An empty file, as `mktemp` leaves, holds nothing to lose.
        if self.path.metadata().map_or(true, |file| file.len() == 0) {
            return Ok(start);
        }
        let (name, comments) = (start.name().map(str::to_owned), start.comments().to_vec());
        let options = ReadOptions::default()
            .rules(RuleSearch::default().keep_history(true))
            .rule(start.rule().clone())
            .memory(session.memory());
        drop(start);

        let refuse = |cause: &str| {
            Failure::usage(format!("{self} {cause}"))
                .hint("give --checkpoint another file, or remove that one")
        };
        let saved = match options.open(&self.path).map_err(Failure::from) {
            Ok(loaded) => loaded.pattern,
            Err(failure) if failure.status == Status::Limit => return Err(failure.about(&self)),
            Err(failure) => {
                return Err(refuse(&format!("is not a checkpoint of this job: {failure}")));
            }
        };
        let generation = saved.generation().clone();
        match saved.comments().iter().find(|comment| comment.starts_with(MARK)) {
            None => return Err(refuse("exists and is not a checkpoint")),
            Some(job) if *job != self.job => {
                return Err(refuse(
                    "is the checkpoint of another job: the pattern or rule differs",
                ));
            }
            Some(_) if generation > *target => {
                return Err(refuse(&format!(
                    "is the checkpoint of a longer job: it is at generation {generation}, past {target}"
                )));
            }
            Some(_) => {}
        }
        session.note(format_args!("resuming from generation {generation} in {self}"));
        self.saved = Some(generation);
        let saved = saved.with_comments(comments);
        Ok(match name {
            Some(name) => saved.with_name(name),
            None => saved,
        })
    }

    pub fn is_due(&self) -> bool {
        self.last_attempt.elapsed() >= self.interval
    }

    /// Replaces the file with a snapshot, if one could be taken.
    pub fn save(&mut self, snapshot: lifejump::Result<Pattern>, session: &Session) -> Result<()> {
        let pattern = snapshot.about(&self)?.with_comments([self.job.clone()]);
        if self.saved.as_ref() != Some(pattern.generation()) {
            let options = WriteOptions::new(Format::Macrocell)
                .gzip(output::is_gzip(&self.path))
                .max_bytes(u64::MAX)
                .memory(session.memory());
            self.output.write_even_if_stopping(|out| Ok(options.write(&pattern, out)?))?;
            self.saved = Some(pattern.generation().clone());
        }
        Ok(())
    }

    /// Saves on the way. A full disk is no reason to throw away the work since the last save.
    pub fn save_or_warn(&mut self, snapshot: lifejump::Result<Pattern>, session: &Session) {
        if let Err(failure) = self.save(snapshot, session) {
            progress::say(format_args!("warning: the checkpoint was not saved: {failure}"));
        }
        self.last_attempt = Instant::now();
    }
}

impl fmt::Display for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.path.display().to_string()))
    }
}

/// `pattern` without the comment that makes it a checkpoint. Whatever is made from it, such as a
/// window or a run under another rule, must not pass for the work of that job.
pub fn unmarked(pattern: Pattern) -> Pattern {
    let mut comments = pattern.comments().to_vec();
    comments.retain(|comment| !comment.starts_with(MARK));
    pattern.with_comments(comments)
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
