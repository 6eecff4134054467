//! An exploration by way of a [`SearchCheckpoint`], which then holds its JSON.

use std::io::Read;

use super::options::ExploreOptions;
use super::result::Exploration;
use crate::error::{Error, Result};
use crate::host::clock::Instant;
use crate::host::file;
use crate::pattern::Pattern;
use crate::search::SearchCheckpoint;

/// Reading takes about this many times the size of the file.
const READING_FACTOR: u64 = 16;

impl SearchCheckpoint {
    /// The exploration that the file holds, or else that of [`ExploreOptions::start`].
    ///
    /// # Errors
    /// [`Invalid`](Error::Invalid) if the file is damaged, or holds anything but the beginning of this
    /// exploration. [`Memory`](Error::Memory) if it does not fit in the budget.
    pub fn load_exploration(
        &mut self,
        options: &ExploreOptions,
        pattern: &Pattern,
    ) -> Result<Exploration> {
        self.saved = None;
        let start = options.start(pattern)?;
        if !file::has_content(self.file.path()) {
            return Ok(start);
        }
        match self.read_exploration(options, &start) {
            Ok(stored) => {
                self.saved = Some(stored.rules());
                Ok(stored)
            }
            Err(error @ Error::Memory { .. }) => Err(error),
            Err(error) => {
                Err(self.refusal(&format!("is not a checkpoint of this exploration: {error}")))
            }
        }
    }

    /// Like [`ExploreOptions::resume`] for an `exploration` that came from
    /// [`load_exploration`](Self::load_exploration), which is saved on the way and however the work
    /// ends. The error of a save that fails goes to `on_unsaved`, and the work goes on.
    pub fn resume_exploration(
        &mut self,
        options: &ExploreOptions,
        exploration: &mut Exploration,
        mut on_progress: impl FnMut(&Exploration),
        mut on_unsaved: impl FnMut(Error),
    ) -> Result<()> {
        let mut last_attempt = Instant::now();
        let outcome = options.resume(exploration, |now| {
            if last_attempt.elapsed() >= self.interval {
                self.save_exploration(now).unwrap_or_else(&mut on_unsaved);
                last_attempt = Instant::now();
            }
            on_progress(now);
        });
        self.save_exploration(exploration).unwrap_or_else(on_unsaved);
        outcome
    }

    fn read_exploration(
        &self,
        options: &ExploreOptions,
        start: &Exploration,
    ) -> Result<Exploration> {
        let most = options.context.limits.max_memory() / READING_FACTOR;
        let mut text = String::new();
        file::open(self.file.path())?.take(most + 1).read_to_string(&mut text)?;
        options.context.afford(text.len() as u64 * READING_FACTOR)?;
        let stored = Exploration::from_json(&text)?;
        start.check_continues_with(&stored)?;
        if stored.rules() > options.rules_in_all(start) {
            return Err(Error::Invalid(format!("it already has {} rules", stored.rules())));
        }
        Ok(stored)
    }

    fn save_exploration(&mut self, exploration: &Exploration) -> Result<()> {
        let json = exploration.to_json()?;
        self.file.write(|out| writeln!(out, "{json}").map_err(Error::from))?;
        self.saved = Some(exploration.rules());
        Ok(())
    }
}
