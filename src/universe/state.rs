//! A pattern in motion.

use std::fmt;
use std::time::Duration;

use num_bigint::{BigInt, BigUint};
use num_traits::Zero;

use super::backend::{self, Backend, Status, Supervisor};
use super::filled::Filled;
use super::grid::{OnGrid, larger_engine};
use super::plane::{self, CycleWatch};
use crate::context::{Context, Control, CurrentContext, Limits};
use crate::error::Result;
use crate::geometry::{Rect, checked_count};
use crate::host::clock::Instant;
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::rule::program::Program;
use crate::tree::{Moments, Tree};

/// A pattern that can be advanced again and again, remembering what it has computed.
///
/// After any error, a cancellation included, it is still valid, at the generation that
/// [`generation`](Self::generation) gives. If its [`Context`] has stopped, it advances again once
/// [`set_context`](Self::set_context) has given it another.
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
    context: Context,
    /// The same, as the engine holds it.
    engine_context: CurrentContext,
}

/// Who has the current cells.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Held {
    Pattern,
    Engine,
    Both,
}

/// What runs `rule`.
pub(super) fn engine_for(
    rule: &Rule,
    limits: &Limits,
    context: &CurrentContext,
) -> Box<dyn Backend> {
    if let Some((grid, with_space)) = rule.grid().zip(rule.with_state_for_space()) {
        let backend = engine_for(&with_space, limits, context);
        return Box::new(Filled::new(rule, grid, backend, context));
    }
    match (rule.grid(), rule.program()) {
        (Some(grid), _) => Box::new(OnGrid::new(rule, grid, limits, context)),
        (None, Program::Larger(larger)) => larger_engine(rule, &larger, limits, context),
        (None, program) => {
            let backend = plane::engine(&program, rule.planes(), limits, context);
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
        Self::with_context(pattern, Context::new(limits))
    }

    /// A universe that keeps within the limits of `context`, reports to it and stops for it.
    pub fn with_context(pattern: Pattern, context: Context) -> Self {
        let engine_context = CurrentContext::default();
        Self { pattern, held: Held::Pattern, engine: None, context, engine_context }
    }

    /// Reports to `context` from now on, and stops for it alone. What was computed is still
    /// remembered, so the limits stay as they were.
    pub fn set_context(&mut self, context: Context) {
        self.context = context.with_limits(self.context.limits);
        self.engine_context.set(&self.context);
    }

    /// The context in force.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The generation that the cells are at.
    pub fn generation(&self) -> &BigUint {
        self.pattern.generation()
    }

    /// The rule in force.
    pub fn rule(&self) -> &Rule {
        self.pattern.rule()
    }

    /// Advances by exactly `generations`, which may be any integer type and must not be negative.
    pub fn advance(&mut self, generations: impl Into<BigInt>) -> Result<()> {
        self.advance_until(generations, || false)
    }

    /// Advances by `generations`, or by fewer if that takes over `time`. It then ends at the next
    /// point where little work is lost, and never before it has got somewhere.
    pub fn advance_for(&mut self, generations: impl Into<BigInt>, time: Duration) -> Result<()> {
        let start = Instant::now();
        self.advance_until(generations, || start.elapsed() >= time)
    }

    /// Like [`advance_for`](Self::advance_for), but ends early once `should_pause` says so. It must
    /// then keep saying so.
    pub fn advance_until(
        &mut self,
        generations: impl Into<BigInt>,
        should_pause: impl Fn() -> bool,
    ) -> Result<()> {
        let context = self.context.clone();
        let start = self.generation().clone();
        // Threads that pass work around can show fewer generations than they did before.
        let mut most_done = BigUint::ZERO;
        self.run(generations.into(), &mut |status: Status, done: &dyn Fn() -> BigUint| {
            let outcome = context.report(|progress| {
                progress.memory = status.memory;
                progress.is_short_of_memory = status.is_short_of_memory;
                if !context.is_part() {
                    most_done = done().max(std::mem::take(&mut most_done));
                    progress.generation = &start + &most_done;
                }
            });
            match outcome {
                Err(_) => Control::Stop,
                Ok(()) if should_pause() => Control::Pause,
                Ok(()) => Control::Continue,
            }
        })
    }

    pub(super) fn run(&mut self, count: BigInt, supervisor: &mut Supervisor) -> Result<()> {
        let count = &checked_count(count)?;
        checked_count((self.generation() + count).into())?;
        self.context.set_generation(|| self.generation().clone());
        self.context.poll()?;
        if count.is_zero() {
            return Ok(());
        }
        let Pattern { rule, tree, generation, .. } = &mut self.pattern;
        let limits = &self.context.limits;
        self.engine_context.set(&self.context);
        let engine =
            self.engine.get_or_insert_with(|| engine_for(rule, limits, &self.engine_context));
        if self.held == Held::Pattern {
            engine.load(tree)?;
        }
        *tree = Tree::empty(rule.planes());
        self.held = Held::Engine;
        let advance = backend::drive(&mut **engine, count, generation.bit(0), supervisor);
        if limits.tuning.trace {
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

    /// The moments of the cells, counted from any point.
    pub(crate) fn moments(&mut self) -> Result<Moments> {
        match &mut self.engine {
            Some(engine) if self.held != Held::Pattern => engine.moments(),
            _ => Ok(self.pattern.tree.moments()),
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
    /// If it is what [`pattern`](Self::pattern) has just given, the run simply goes on.
    pub fn load(&mut self, pattern: Pattern) {
        let has_same_rule = pattern.rule() == self.rule();
        if !has_same_rule {
            self.engine = None;
        }
        let is_in_engine = has_same_rule
            && self.held == Held::Both
            && pattern.generation() == self.generation()
            && pattern.tree.is_clone_of(&self.pattern.tree);
        if !is_in_engine {
            self.held = Held::Pattern;
        }
        self.pattern = pattern;
    }

    /// The bytes that the running cells and all that was computed take.
    pub fn memory(&self) -> u64 {
        self.engine.as_ref().map_or(0, |engine| engine.status().memory)
    }

    /// The counted cost of all its work.
    #[cfg(test)]
    pub(super) fn cost(&self) -> u64 {
        self.engine.as_ref().map_or(0, |engine| engine.status().cost)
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
            self.pattern.tree = engine.tree()?;
            self.held = Held::Both;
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
