//! What all the threads of a search are told.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::symmetry::Symmetry;
use crate::error::{Error, Result};
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::universe::{Control, Limits};

/// The soups to search, and one thread's means.
pub struct Job {
    pub rule: Rule,
    pub symmetry: Symmetry,
    pub root: String,
    pub limits: Limits,
    /// Set when the threads should give up what they are doing.
    pub stopped: AtomicBool,
}

impl Job {
    pub fn soup(&self, number: u64) -> Result<Pattern> {
        self.symmetry.soup(&format!("{}{number}", self.root), self.rule.clone())
    }

    /// Fails once the search is stopped. Any long loop calls this.
    pub fn poll(&self) -> Result<()> {
        if self.stopped.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// The same for a progress callback.
    pub fn control(&self) -> Control {
        self.poll().map_or(Control::Stop, |()| Control::Continue)
    }
}
