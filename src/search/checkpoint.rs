//! The file in which a search keeps its result so far. It is the result's JSON.

use std::path::Path;
use std::time::Duration;

use super::options::SearchOptions;
use super::progress::SearchProgress;
use super::result::SearchResult;
use crate::error::{Error, Result, printable};
use crate::host::clock::Instant;
use crate::host::file::{self, OutputFile};
use crate::universe::Checkpoint;

/// Searches by way of a file, so that the same call resumes after a stop or a crash.
///
/// ```
/// use lifejump::{SearchCheckpoint, SearchOptions};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("work.json");
/// let options = SearchOptions::default().root("lifejump_a");
/// SearchCheckpoint::new(&path)?.search(&options.clone().soups(60))?;
/// // This goes on from soup 60.
/// let result = SearchCheckpoint::new(&path)?.search(&options.soups(100))?;
/// assert_eq!(result.objects(), 2382);
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Debug)]
pub struct SearchCheckpoint {
    pub(super) file: OutputFile,
    pub(super) interval: Duration,
    pub(super) saved: Option<u64>,
    recounted: Option<u64>,
}

impl SearchCheckpoint {
    /// A checkpoint at `path`, which is saved every [`Checkpoint::DEFAULT_INTERVAL`].
    ///
    /// # Errors
    /// If `path` cannot be written, or is no regular file.
    pub fn new(path: impl AsRef<Path>) -> Result<Self> {
        let file = OutputFile::prepare(path)?;
        let checkpoint =
            Self { file, interval: Checkpoint::DEFAULT_INTERVAL, saved: None, recounted: None };
        if !checkpoint.file.is_regular() {
            return Err(checkpoint.refusal("cannot be a checkpoint: it is no regular file"));
        }
        Ok(checkpoint)
    }

    /// Saves this often, as well as when the search ends.
    #[must_use]
    pub fn every(self, interval: Duration) -> Self {
        Self { interval, ..self }
    }

    /// The number of soups, or of rules, that the file held when it was last loaded or saved.
    pub fn saved(&self) -> Option<u64> {
        self.saved
    }

    /// The number of soups in the file that was last loaded, if release 0.1.0 counted their marks.
    /// They are counted again without, and the file stays as it is until that has caught up.
    pub fn recounted(&self) -> Option<u64> {
        self.recounted
    }

    /// What [`SearchOptions::search`] gives, without running the soups that the file holds.
    ///
    /// # Errors
    /// As for [`load`](Self::load) and [`SearchOptions::search`].
    pub fn search(&mut self, options: &SearchOptions) -> Result<SearchResult> {
        options.check_has_end()?;
        let mut result = self.load(options)?;
        self.resume(options, &mut result, |_| {}, drop)?;
        Ok(result)
    }

    /// The result that the file holds, or else that of [`SearchOptions::start`].
    ///
    /// # Errors
    /// [`Invalid`](Error::Invalid) if the file is damaged, or holds anything but the beginning of this
    /// search. [`Memory`](Error::Memory) if the result does not fit in the budget.
    pub fn load(&mut self, options: &SearchOptions) -> Result<SearchResult> {
        self.saved = None;
        self.recounted = None;
        let start = options.start()?;
        // An empty file, as `mktemp` leaves, holds nothing to lose.
        if !file::has_content(self.file.path()) {
            return Ok(start);
        }
        match self.read(options) {
            Ok(result) => Ok(result),
            Err(error @ Error::Memory { .. }) => Err(error),
            Err(error) => {
                Err(self.refusal(&format!("is not a checkpoint of this search: {error}")))
            }
        }
    }

    /// Like [`SearchOptions::resume`] for a `result` that came from [`load`](Self::load), which is
    /// saved on the way and however the search ends.
    ///
    /// A save that fails leaves the file as it was. That is no reason to throw away the work since
    /// the last one, so its error goes to `on_unsaved` and the search goes on.
    pub fn resume(
        &mut self,
        options: &SearchOptions,
        result: &mut SearchResult,
        mut on_progress: impl FnMut(&SearchProgress),
        mut on_unsaved: impl FnMut(Error),
    ) -> Result<()> {
        // The result of another search must not replace the file.
        options.check(result)?;
        let mut last_attempt = Instant::now();
        let outcome = options.resume(result, |progress| {
            // First, so that the file never holds a soup that has not been reported.
            on_progress(progress);
            if last_attempt.elapsed() >= self.interval {
                self.save(progress.result).unwrap_or_else(&mut on_unsaved);
                last_attempt = Instant::now();
            }
        });
        self.save(result).unwrap_or_else(on_unsaved);
        outcome
    }

    fn read(&mut self, options: &SearchOptions) -> Result<SearchResult> {
        let file = file::open(self.file.path())?;
        let mut result = SearchResult::read_as_stored(file, options.context.limits.max_memory())?;
        result.upgrade(&options.rule);
        if let Some(restarted) = result.restarted(&options.rule) {
            options.check(&restarted)?;
            self.recounted = Some(result.soups());
            return Ok(restarted);
        }
        options.check(&result)?;
        self.saved = Some(result.soups());
        Ok(result)
    }

    fn save(&mut self, result: &SearchResult) -> Result<()> {
        if self.recounted.is_some_and(|soups| result.soups() < soups) {
            return Ok(());
        }
        self.file.write(|out| result.write_json(out))?;
        self.saved = Some(result.soups());
        Ok(())
    }

    pub(super) fn refusal(&self, cause: &str) -> Error {
        Error::Invalid(format!("{} {cause}", printable(&self.file.path().to_string_lossy())))
    }
}
