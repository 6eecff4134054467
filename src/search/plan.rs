//! What all the threads of a search are told.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use num_traits::ToPrimitive;

use super::symmetry::Symmetry;
use crate::analysis::IdentifyOptions;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::universe::Universe;

/// The soups to search, and the means of each thread, which has a clone.
#[derive(Clone)]
pub struct Plan {
    pub rule: Rule,
    pub is_life: bool,
    pub symmetry: Symmetry,
    pub root: String,
    /// The bytes that one thread may fill.
    memory: Arc<AtomicU64>,
    context: Context,
}

impl Plan {
    pub fn new(rule: Rule, symmetry: Symmetry, root: &str, memory: u64, context: &Context) -> Self {
        let is_life = rule == Rule::life();
        Self {
            rule,
            is_life,
            symmetry,
            root: root.into(),
            memory: Arc::new(memory.into()),
            context: context.for_part().with_limits(context.limits.threads(1)),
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

    /// The context for a piece of work that starts now.
    pub fn context(&self) -> Context {
        self.context.clone().with_memory(self.memory())
    }

    #[inline]
    pub fn check_room(&self, needed: u64) -> Result<()> {
        let limit = self.memory();
        if needed > limit { Err(Error::Memory { needed, limit }) } else { Ok(()) }
    }

    /// Fails once the search is stopped. Any long loop calls this.
    #[inline]
    pub fn tick(&self) -> Result<()> {
        self.context.tick()
    }

    /// Options that identify within this much `work`.
    pub fn identify(&self, work: u64) -> IdentifyOptions {
        IdentifyOptions::default().context(self.context()).max_work(work)
    }

    /// The population of `universe`, which then advances by `stride` generations.
    pub fn sample(&self, universe: &mut Universe, stride: u64) -> Result<u64> {
        let population = universe.population()?.to_u64().unwrap_or(u64::MAX);
        universe.advance(stride)?;
        Ok(population)
    }
}
