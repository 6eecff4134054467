//! What all the threads of a search are told.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use num_traits::ToPrimitive;

use super::symmetry::Symmetry;
use crate::analysis::IdentifyOptions;
use crate::error::{Error, Result};
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::universe::{Control, Limits, Universe};

/// The soups to search, and the means of each thread.
pub struct Job {
    pub rule: Rule,
    pub is_life: bool,
    pub symmetry: Symmetry,
    pub root: String,
    /// The bytes that one thread may fill.
    memory: AtomicU64,
    /// Set when the threads should give up what they are doing.
    pub stopped: AtomicBool,
}

impl Job {
    pub fn new(rule: Rule, symmetry: Symmetry, root: &str, memory: u64) -> Self {
        let is_life = rule == Rule::life();
        Self {
            rule,
            is_life,
            symmetry,
            root: root.into(),
            memory: memory.into(),
            stopped: false.into(),
        }
    }

    /// The bytes that one thread may fill now. They shrink as the result grows.
    #[inline]
    pub fn memory(&self) -> u64 {
        self.memory.load(Relaxed)
    }

    pub fn set_memory(&self, bytes: u64) {
        self.memory.store(bytes, Relaxed);
    }

    pub fn soup(&self, number: u64) -> Result<Pattern> {
        self.symmetry.soup(&format!("{}{number}", self.root), self.rule.clone())
    }

    pub fn limits(&self) -> Limits {
        Limits::default().threads(1).memory(self.memory())
    }

    #[inline]
    pub fn check_room(&self, needed: u64) -> Result<()> {
        let limit = self.memory();
        if needed > limit { Err(Error::Memory { needed, limit }) } else { Ok(()) }
    }

    /// Fails once the search is stopped. Any long loop calls this.
    #[inline]
    pub fn poll(&self) -> Result<()> {
        if self.stopped.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// The same for a progress callback.
    pub fn control(&self) -> Control {
        self.poll().map_or(Control::Stop, |()| Control::Continue)
    }

    /// Options that identify within this much `work`.
    pub fn identify(&self, work: u64) -> IdentifyOptions {
        IdentifyOptions::default().limits(self.limits()).max_work(work)
    }

    /// The population of `universe`, which then advances by `stride` generations.
    pub fn sample(&self, universe: &mut Universe, stride: u64) -> Result<u64> {
        self.poll()?;
        let population = universe.population()?.to_u64().unwrap_or(u64::MAX);
        universe.advance_with(stride, |_| self.control())?;
        Ok(population)
    }
}
