//! What all the threads of a search are told.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use num_traits::ToPrimitive;

use super::symmetry::Symmetry;
use crate::analysis::IdentifyOptions;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::rule::Rule;
use crate::universe::Universe;

/// How to search, and the means of each thread, which has a clone.
#[derive(Clone)]
pub struct Plan {
    pub rule: Rule,
    pub is_life: bool,
    pub symmetry: Symmetry,
    /// If soups are reported one by one: the codes of which each must leave one, or none for all.
    pub wanted: Option<Arc<BTreeSet<String>>>,
    /// The bytes that one thread may fill.
    memory: Arc<AtomicU64>,
    context: Context,
}

impl Plan {
    pub fn new(rule: Rule, symmetry: Symmetry, memory: u64, context: &Context) -> Self {
        let is_life = rule == Rule::life();
        Self {
            rule,
            is_life,
            symmetry,
            wanted: None,
            memory: Arc::new(memory.into()),
            context: context.for_part().with_limits(context.limits.threads(1)),
        }
    }

    /// The same plan for another rule, within the same memory.
    pub fn under(&self, rule: Rule) -> Self {
        Self { is_life: rule == Rule::life(), rule, ..self.clone() }
    }

    /// The bytes that one thread may fill now. They shrink as the result grows.
    #[inline]
    pub fn memory(&self) -> u64 {
        self.memory.load(Relaxed)
    }

    pub fn set_memory(&self, bytes: u64) {
        self.memory.store(bytes, Relaxed);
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
