//! The public way in to identifying a pattern, and the limits of the search.

use num_bigint::BigUint;
use num_traits::Zero;

use super::cells::Cell;
use super::identity::{CensusEntry, Cycle, Identity, Object};
use super::parts::Joining;
use super::rounds::{MAX_STRIDE, Rounds};
use super::rule_range;
use super::runner::Runner;
use super::{ash, objects, period, settle};
use crate::context::{Context, Limits};
use crate::error::{Error, Result};
use crate::pattern::Pattern;
use crate::rule::RuleRange;

/// No search goes further, so that every position that it reaches fits in 64 bits.
const MAX_GENERATIONS: u64 = 1 << 56;

/// The work allowed by default, and what each node of the pattern's tree adds to that.
const DEFAULT_WORK: u64 = 1 << 27;
const WORK_PER_NODE: u64 = 1 << 13;

/// By default a pattern is exploding once it has this many distinct leaves, and
/// [`EXPLOSION_FACTOR`] times as many as it started with.
const EXPLOSION_LEAVES: u64 = 1 << 15;
const EXPLOSION_FACTOR: u64 = 16;

/// How far to look when identifying a pattern.
///
/// ```
/// use lifejump::{IdentifyOptions, Kind, Pattern};
///
/// let r_pentomino: Pattern = "b2o$2o$bo!".parse()?;
/// let early = IdentifyOptions::default().max_generations(500).identify(&r_pentomino)?;
/// assert_eq!(early.kind, Kind::Unknown);
/// assert_eq!(early.outlook.unwrap().generations, 500);
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct IdentifyOptions {
    max_generations: u64,
    max_work: Option<u64>,
    until_stopped: bool,
    period: Option<BigUint>,
    matching: Option<u64>,
    fails_without_memory: bool,
    context: Context,
}

impl Default for IdentifyOptions {
    fn default() -> Self {
        Self {
            max_generations: 1 << 24,
            max_work: None,
            until_stopped: false,
            period: None,
            matching: None,
            fails_without_memory: false,
            context: Context::default(),
        }
    }
}

impl IdentifyOptions {
    /// Runs the pattern for at most this many generations, and never more than 2^56. The default
    /// is 2^24.
    #[must_use]
    pub fn max_generations(self, generations: u64) -> Self {
        Self { max_generations: generations.min(MAX_GENERATIONS), ..self }
    }

    /// Does at most this much work. It is counted from the cells alone, so the answer is the same
    /// on every machine and for any number of threads. A unit is about one node of the pattern's
    /// tree in one advance. The default is 2^27, and 2^13 more for each node that the pattern has.
    #[must_use]
    pub fn max_work(self, units: u64) -> Self {
        Self { max_work: Some(units), ..self }
    }

    /// Searches until the [`context`](Self::context) ends it, as at its time limit, in place of the
    /// default limit on work and even if the pattern explodes.
    #[must_use]
    pub fn until_stopped(self, until_stopped: bool) -> Self {
        Self { until_stopped, ..self }
    }

    /// Checks this period in place of searching for one. The period reported is the least that
    /// divides it. No limit on work or generations applies to running the pattern that far.
    ///
    /// ```
    /// use lifejump::{BigUint, IdentifyOptions, Kind, Pattern};
    ///
    /// let glider: Pattern = "bo$2bo$3o!".parse()?;
    /// let check = |period: BigUint| IdentifyOptions::default().period(period).identify(&glider);
    /// assert_eq!(check(BigUint::from(10u8).pow(30))?.cycle.unwrap().period, 4u8.into());
    /// assert_eq!(check(6u8.into())?.kind, Kind::Unknown);
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    #[must_use]
    pub fn period(self, period: impl Into<BigUint>) -> Self {
        Self { period: Some(period.into()), ..self }
    }

    /// Gives as [`Identity::rule_range`] the rules in which the pattern's next so many `generations`
    /// are as they are in its own, whether it is periodic or not.
    ///
    /// ```
    /// use lifejump::{IdentifyOptions, Pattern};
    ///
    /// let r_pentomino: Pattern = "b2o$2o$bo!".parse()?;
    /// let identity = IdentifyOptions::default().matching(1).identify(&r_pentomino)?;
    /// assert_eq!(identity.rule_range.unwrap().0.to_string(), "B3a/S2a3ij");
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    #[must_use]
    pub fn matching(self, generations: u64) -> Self {
        Self { matching: Some(generations), ..self }
    }

    /// Makes a lack of memory an [`Error::Memory`], where it would otherwise give a lesser answer.
    /// This suits a caller that can try again with more, as a [`Batch`](crate::Batch) does.
    #[must_use]
    pub fn fail_without_memory(self, fails: bool) -> Self {
        Self { fails_without_memory: fails, ..self }
    }

    /// Keeps within the limits of `context`, reports to it and stops for it. Its time limit, or a
    /// [`Pause`](crate::Control::Pause), is a limit like the others.
    #[must_use]
    pub fn context(self, context: Context) -> Self {
        Self { context, ..self }
    }

    /// Short for a [`context`](Self::context) with these limits.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { context: self.context.with_limits(limits), ..self }
    }

    /// What `pattern` is and what becomes of it. Reaching a limit is no error, but gives
    /// [`Kind::Unknown`](crate::Kind::Unknown).
    ///
    /// # Errors
    /// With [`matching`](Self::matching): [`Error::Invalid`] unless the rule is isotropic, of two
    /// states and on the infinite plane, and [`Error::Limit`] if those generations pass a limit.
    pub fn identify(&self, pattern: &Pattern) -> Result<Identity> {
        let Some(generations) = self.matching else { return self.identify_any_way(pattern) };
        let range = self.matching_range(pattern, generations)?;
        Ok(Identity { rule_range: Some(range.rules()), ..self.identify_any_way(pattern)? })
    }

    /// The rules in which the next so many `generations` of `pattern` are as they are in its own.
    pub(crate) fn matching_range(&self, pattern: &Pattern, generations: u64) -> Result<RuleRange> {
        let mut runner = self.runner(pattern);
        let range = rule_range::of_first(&mut runner, pattern, generations);
        range.map_err(|error| match (&error, runner.stop_reason()) {
            (Error::Cancelled, Some(_)) => Error::Limit(format!(
                "{generations} generations were not matched within the limit on work or time"
            )),
            _ => error,
        })
    }

    fn identify_any_way(&self, pattern: &Pattern) -> Result<Identity> {
        // The direct stepper counts no units of work, so a tight limit on them rules it out.
        let has_work = self.max_work.is_none_or(|units| units >= DEFAULT_WORK);
        if has_work
            && self.period.is_none()
            && let Some(identity) =
                settle::identify(pattern, self.generations(pattern), &self.context)
        {
            return Ok(identity);
        }
        self.identify_in_rounds(pattern)
    }

    /// The same by the general method alone.
    pub(crate) fn identify_in_rounds(&self, pattern: &Pattern) -> Result<Identity> {
        let rounds = Rounds::new(self.runner(pattern), pattern, self.generations(pattern));
        match &self.period {
            Some(period) if period.is_zero() => {
                Err(Error::Invalid("a period is at least 1".into()))
            }
            Some(period) => rounds.check(period),
            None => rounds.identify(),
        }
    }

    /// The separate objects of `pattern`, from top to bottom. Each is described as it would be
    /// alone, so a glider is a glider even if it is about to hit something.
    ///
    /// # Errors
    /// [`Error::Limit`] for more than 2^22 cells, or at the limit on work or time.
    pub fn objects(&self, pattern: &Pattern) -> Result<Vec<Object>> {
        self.objects_joined(pattern, Joining::Whole)
    }

    pub(super) fn objects_joined(
        &self,
        pattern: &Pattern,
        joining: Joining,
    ) -> Result<Vec<Object>> {
        let mut runner = self.runner(pattern);
        // A part that explodes is not periodic, however much time there is.
        runner.max_leaves = explosion_leaves(runner.work.size.leaves);
        let objects = objects::list(&mut runner, pattern, joining);
        objects.map_err(|error| match (&error, runner.stop_reason()) {
            (Error::Cancelled, Some(_)) => Error::Limit(
                "the objects were not told apart within the limit on work or time".into(),
            ),
            _ => error,
        })
    }

    /// The census of the objects in `pattern` that repeat alone within `max_period`, and the cells
    /// that are left. `None` if that takes too much work.
    pub(crate) fn split_partly(
        &self,
        pattern: &Pattern,
        max_period: u64,
    ) -> Result<Option<(Vec<CensusEntry>, Vec<Cell>)>> {
        let mut runner = self.runner(pattern);
        match ash::of_part(&mut runner, pattern, max_period) {
            Err(Error::Cancelled) if runner.stop_reason().is_some() => Ok(None),
            outcome => outcome,
        }
    }

    /// The least period of `pattern` and its movement, if it is periodic from the start and the
    /// period is found within the limits. This skips all the other work of identifying it.
    pub fn cycle(&self, pattern: &Pattern) -> Result<Option<Cycle>> {
        let mut runner = self.runner(pattern);
        let limit = self.generations(pattern).min(MAX_STRIDE * MAX_STRIDE);
        match period::from_start(&mut runner, pattern, limit) {
            Err(error) => runner.limit_behind(error).map(|_| None),
            Ok(motion) => Ok(motion.map(Cycle::from)),
        }
    }

    /// The limit on generations, which is lower where light is faster.
    fn generations(&self, pattern: &Pattern) -> u64 {
        self.max_generations.min(MAX_GENERATIONS / u64::from(pattern.rule.range()))
    }

    fn runner(&self, pattern: &Pattern) -> Runner {
        let mut runner = Runner::new(pattern, &self.context);
        let size = runner.work.size;
        runner.fails_without_memory = self.fails_without_memory;
        runner.names = !pattern.rule.fills_empty_space();
        runner.work.limit = match (self.max_work, self.until_stopped) {
            (Some(units), _) => units,
            (None, true) => u64::MAX,
            (None, false) => DEFAULT_WORK + WORK_PER_NODE * size.nodes,
        };
        let finite = pattern.rule.grid().is_some_and(|grid| grid.width > 0 && grid.height > 0);
        if !self.until_stopped && !finite {
            runner.max_leaves = explosion_leaves(size.leaves);
        }
        runner
    }
}

fn explosion_leaves(at_start: u64) -> u64 {
    EXPLOSION_LEAVES.max(EXPLOSION_FACTOR * at_start)
}

impl Pattern {
    /// What this pattern is and what becomes of it, within the default limits of
    /// [`IdentifyOptions`].
    ///
    /// ```
    /// use lifejump::{Kind, Pattern};
    ///
    /// let r_pentomino: Pattern = "b2o$2o$bo!".parse()?;
    /// let identity = r_pentomino.identify()?;
    /// assert_eq!((identity.kind, identity.lifespan), (Kind::Settles, Some(1103)));
    /// let commonest = &identity.census.unwrap()[0];
    /// assert_eq!((commonest.name, commonest.count), (Some("block"), 8));
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn identify(&self) -> Result<Identity> {
        IdentifyOptions::default().identify(self)
    }

    /// The separate objects of this pattern, as [`IdentifyOptions::objects`] lists them.
    ///
    /// ```
    /// use lifejump::{Pattern, Rect};
    ///
    /// let objects = "2o5b3o$2o!".parse::<Pattern>()?.objects()?;
    /// assert_eq!((objects[0].name, objects[1].name), (Some("block"), Some("blinker")));
    /// assert_eq!(objects[1].bounds, Rect::new(7, 0, 3, 1));
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn objects(&self) -> Result<Vec<Object>> {
        IdentifyOptions::default().objects(self)
    }
}
