//! Saves a pattern on a thread of its own, and says in one line how it went.

use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use lifejump::{Pattern, WriteOptions};

use crate::failure::{Failure, Result};

pub struct Saver {
    memory: u64,
    working: Option<JoinHandle<String>>,
}

impl Saver {
    pub fn new(memory: u64) -> Self {
        Self { memory, working: None }
    }

    /// Starts to save, and returns what to tell the user meanwhile.
    pub fn start(&mut self, pattern: Pattern, path: PathBuf) -> String {
        if self.working.is_some() {
            return "not saved: the last save is still being written".into();
        }
        let memory = self.memory;
        let work = move || save(&pattern, &path, memory).unwrap_or_else(not_saved);
        match thread::Builder::new().spawn(work) {
            Ok(thread) => {
                self.working = Some(thread);
                "saving".into()
            }
            Err(error) => not_saved(error.into()),
        }
    }

    /// How the save went, if it has just ended.
    pub fn finished(&mut self) -> Option<String> {
        self.working.as_ref().filter(|thread| thread.is_finished())?;
        self.wait()
    }

    /// Waits for the save under way, if any.
    pub fn wait(&mut self) -> Option<String> {
        self.working.take()?.join().ok()
    }
}

fn not_saved(failure: Failure) -> String {
    format!("not saved: {failure}").replace("\nhint:", ";")
}

fn save(pattern: &Pattern, path: &Path, memory: u64) -> Result<String> {
    let options = WriteOptions::for_path(path)?.memory(memory);
    options.save(pattern, path).map_err(|error| Failure::from(error).way_out("try .mc"))?;
    let losses: String = options.losses(pattern).iter().map(|loss| format!("; {loss}")).collect();
    Ok(format!("saved {}{losses}", path.display()))
}
