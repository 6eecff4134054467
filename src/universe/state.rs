//! A pattern in motion.

use std::fmt;

use num_bigint::{BigInt, BigUint};
use num_traits::Zero;

use super::backend::{self, Backend};
use super::filled::Filled;
use super::grid::{OnGrid, larger_engine};
use super::plane::{self, CycleWatch};
use super::watch::{Control, Progress, Watch};
use crate::error::{Error, Result};
use crate::geometry::{Rect, checked_count};
use crate::host::cancel::CancelHandle;
use crate::host::limits::Limits;
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::rule::program::Program;
use crate::tree::Tree;

/// A pattern that can be advanced again and again, remembering what it has computed.
///
/// After any error, a cancellation included, it is still valid, at the generation that
/// [`generation`](Self::generation) gives.
///
/// ```
/// use lifejump::{Pattern, Universe};
///
/// let r_pentomino: Pattern = "b2o$2o$bo!".parse()?;
/// let mut universe = Universe::new(r_pentomino);
/// universe.advance(1000)?;
/// universe.advance(103)?;
/// assert_eq!(universe.population()?, 116u32.into());
/// # Ok::<(), lifejump::Error>(())
/// ```
pub struct Universe {
    /// Everything about the pattern. Its tree is empty unless `held` says otherwise.
    pattern: Pattern,
    held: Held,
    /// Made by the first advance under a rule.
    engine: Option<Box<dyn Backend>>,
    limits: Limits,
    cancel: CancelHandle,
}

/// Who has the current cells.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Held {
    Pattern,
    Engine,
    Both,
}

/// What runs `rule`.
pub(super) fn engine_for(rule: &Rule, limits: &Limits, cancel: &CancelHandle) -> Box<dyn Backend> {
    if let Some((grid, with_space)) = rule.grid().zip(rule.with_state_for_space()) {
        return Box::new(Filled::new(rule, grid, engine_for(&with_space, limits, cancel)));
    }
    match (rule.grid(), rule.program()) {
        (Some(grid), _) => Box::new(OnGrid::new(rule, grid, limits, cancel)),
        (None, Program::Larger(larger)) => larger_engine(rule, &larger, limits),
        (None, program) => {
            let backend = plane::engine(&program, rule.planes(), limits, cancel);
            Box::new(CycleWatch::new(backend, rule.is_strobing(), limits))
        }
    }
}

impl Universe {
    /// A universe that may use every core and most of the available memory.
    pub fn new(pattern: Pattern) -> Self {
        Self::with_limits(pattern, Limits::default())
    }

    /// A universe that keeps within `limits`.
    pub fn with_limits(pattern: Pattern, limits: Limits) -> Self {
        Self { pattern, held: Held::Pattern, engine: None, limits, cancel: CancelHandle::default() }
    }

    /// The generation that the cells are at.
    pub fn generation(&self) -> &BigUint {
        self.pattern.generation()
    }

    /// The rule in force.
    pub fn rule(&self) -> &Rule {
        self.pattern.rule()
    }

    /// A handle with which another thread can stop an advance, even while that frees memory. The
    /// generation may then be the one at which it began, but what was computed is still remembered.
    pub fn cancel_handle(&self) -> CancelHandle {
        self.cancel.clone()
    }

    /// Advances by exactly `generations`, which may be any integer type and must not be negative.
    pub fn advance(&mut self, generations: impl Into<BigInt>) -> Result<()> {
        self.advance_with(generations, |_| Control::Continue)
    }

    /// Like [`advance`](Self::advance), but calls `on_progress` about 50 times a second and does as
    /// it says. After [`Control::Pause`] fewer generations may have passed than were asked for.
    pub fn advance_with(
        &mut self,
        generations: impl Into<BigInt>,
        mut on_progress: impl FnMut(&Progress) -> Control,
    ) -> Result<()> {
        let outcome = self.run(&checked_count(generations.into())?, &mut on_progress);
        if let Err(Error::Cancelled) = outcome {
            self.cancel.check()?;
        }
        outcome
    }

    fn run(
        &mut self,
        count: &BigUint,
        callback: &mut dyn FnMut(&Progress) -> Control,
    ) -> Result<()> {
        checked_count((self.generation() + count).into())?;
        self.cancel.peek()?;
        if count.is_zero() {
            return Ok(());
        }
        let Pattern { rule, tree, generation, .. } = &mut self.pattern;
        let engine =
            self.engine.get_or_insert_with(|| engine_for(rule, &self.limits, &self.cancel));
        if self.held == Held::Pattern {
            engine.load(tree)?;
        }
        (*tree, self.held) = (Tree::empty(rule.planes()), Held::Engine);
        let mut watch =
            Watch::new(generation.clone(), &self.cancel, self.limits.tuning.clock, callback);
        let supervisor = &mut |status, done: &dyn Fn() -> BigUint| watch.poll(status, done);
        let advance = backend::drive(&mut **engine, count, generation.bit(0), supervisor);
        if self.limits.tuning.trace {
            let seconds = engine.status().cost as f64 / 1e9;
            eprintln!("lifejump: ends on {}, having cost {seconds:.4} s", engine.name());
        }
        *generation += advance.done;
        advance.outcome
    }

    /// The number of cells whose state is not 0.
    pub fn population(&mut self) -> Result<BigUint> {
        match self.running().and_then(Backend::population) {
            Some(population) => Ok(population),
            None => Ok(self.current()?.population()),
        }
    }

    /// The smallest rectangle around the cells, if there are any.
    pub fn bounds(&mut self) -> Result<Option<Rect>> {
        match self.running().and_then(Backend::bounds) {
            Some(bounds) => Ok(bounds),
            None => Ok(self.current()?.bounds()),
        }
    }

    /// The pattern as it is now. Later advances do not change it.
    pub fn pattern(&mut self) -> Result<Pattern> {
        self.current().cloned()
    }

    /// The pattern as it is now, giving up everything else.
    pub fn into_pattern(mut self) -> Result<Pattern> {
        self.current()?;
        Ok(self.pattern)
    }

    /// Starts again from `pattern`. If its rule is the same, all that was computed stays useful.
    pub fn load(&mut self, pattern: Pattern) {
        if pattern.rule() != self.rule() {
            self.engine = None;
        }
        (self.pattern, self.held) = (pattern, Held::Pattern);
    }

    /// Changes the rule, as [`Pattern::with_rule`] does. No earlier result is used under it.
    pub fn set_rule(&mut self, rule: Rule) -> Result<()> {
        let pattern = self.pattern()?.with_rule(rule)?;
        self.load(pattern);
        Ok(())
    }

    /// The engine, if it alone has the cells.
    fn running(&self) -> Option<&dyn Backend> {
        self.engine.as_deref().filter(|_| self.held == Held::Engine)
    }

    fn current(&mut self) -> Result<&Pattern> {
        if let (Held::Engine, Some(engine)) = (self.held, &mut self.engine) {
            (self.pattern.tree, self.held) = (engine.tree()?, Held::Both);
        }
        Ok(&self.pattern)
    }
}

impl fmt::Debug for Universe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Universe");
        fields.field("rule", self.rule()).field("generation", self.generation());
        fields.finish_non_exhaustive()
    }
}

impl Pattern {
    /// The pattern `generations` later. To advance many times, a [`Universe`] is faster.
    ///
    /// ```
    /// let glider: lifejump::Pattern = "bo$2bo$3o!".parse()?;
    /// assert_eq!(glider.advanced(4_000_000)?.bounds(), glider.shifted(1_000_000, 1_000_000).bounds());
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn advanced(&self, generations: impl Into<BigInt>) -> Result<Self> {
        let mut universe = Universe::new(self.clone());
        universe.advance(generations)?;
        universe.into_pattern()
    }
}
