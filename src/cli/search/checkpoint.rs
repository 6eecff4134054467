//! The file in which a search keeps its result so far. It is the JSON that the search would print.

use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fmt, fs};

use lifejump::{SearchOptions, SearchResult, printable};

use crate::failure::{About, Failure, Result};
use crate::flags::CheckpointFlags;
use crate::output::Output;
use crate::progress;

pub struct Checkpoint {
    path: PathBuf,
    file: Output,
    interval: Duration,
    last_attempt: Instant,
}

impl Checkpoint {
    /// The checkpoint that the flags ask for, which must not be the file of the `output`.
    pub fn new(flags: &CheckpointFlags, output: &Output) -> Result<Option<Self>> {
        let Some(path) = &flags.checkpoint else { return Ok(None) };
        let file = Output::prepare(Some(path))?;
        if !file.is_file() {
            return Err(Failure::usage("a checkpoint must be a regular file").about(path.display()));
        }
        output.check_apart_from(Some(path))?;
        let interval = flags.checkpoint_every.unwrap_or(lifejump::Checkpoint::DEFAULT_INTERVAL);
        Ok(Some(Self { path: path.clone(), file, interval, last_attempt: Instant::now() }))
    }

    /// What the file holds, if anything. It must be the beginning of this search.
    pub fn load(&self, options: &SearchOptions) -> Result<Option<SearchResult>> {
        // An empty file, as `mktemp` leaves, holds nothing to lose.
        if self.path.metadata().map_or(true, |file| file.len() == 0) {
            return Ok(None);
        }
        let text = fs::read_to_string(&self.path).about(self)?;
        let saved =
            SearchResult::from_json(&text).and_then(|saved| options.check(&saved).map(|()| saved));
        saved.map(Some).map_err(|cause| {
            Failure::usage(format!("{self} is not a checkpoint of this search: {cause}"))
                .hint("give --checkpoint another file, or remove that one")
        })
    }

    pub fn save_if_due(&mut self, result: &SearchResult) {
        if self.last_attempt.elapsed() >= self.interval {
            self.save(result);
        }
    }

    /// Whether it was saved. A full disk is worth a warning, but is no reason to end the search.
    pub fn save(&mut self, result: &SearchResult) -> bool {
        let saved =
            self.file.write_even_if_stopping(|out| Ok(writeln!(out, "{}", result.to_json())?));
        if let Err(failure) = &saved {
            progress::warn_unsaved(failure);
        }
        self.last_attempt = Instant::now();
        saved.is_ok()
    }
}

impl fmt::Display for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.path.display().to_string()))
    }
}
