//! The public way in to an exploration.

use num_traits::ToPrimitive;

use super::find::Finds;
use super::plan::Plan;
use super::result::Exploration;
use super::run::{CELL_BYTES, Run};
use super::stepper::{Generation, REACH};
use crate::analysis::IdentifyOptions;
use crate::analysis::cells::MAX_CELLS;
use crate::context::pipeline::{Pipeline, Queued, at_hand};
use crate::context::{Context, Limits};
use crate::error::{Error, Result};
use crate::pattern::Pattern;
use crate::rule::{Rule, RuleRange, Transitions};
use crate::search::shares::Shares;

/// The default limits are these more than the generations that match, and than twice the cells.
const GENERATIONS: u64 = 1000;
const POPULATION: u64 = 300;

/// A range of more rules than this would never be finished.
const ENDLESS: u128 = 1 << 40;

/// Which rules to run a pattern under, and for how long.
///
/// ```
/// use lifejump::{ExploreOptions, Kind, Pattern};
///
/// let glider: Pattern = "bo$2bo$3o!".parse()?;
/// let exploration = ExploreOptions::default().matching(1).rules(300).explore(&glider)?;
/// let ship = exploration.finds().iter().find(|find| find.kind == Kind::Spaceship).unwrap();
/// assert_eq!(ship.pattern.identify()?.apgcode, ship.apgcode);
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ExploreOptions {
    matching: Option<u64>,
    min_rule: Option<Rule>,
    max_rule: Option<Rule>,
    seed: u64,
    first: u64,
    rules: Option<u64>,
    max_generations: Option<u64>,
    max_population: Option<u64>,
    pub(super) context: Context,
}

impl ExploreOptions {
    /// Takes only rules in which the pattern's next so many `generations` are as they are in its own.
    /// The default is 1, or none if [`min_rule`](Self::min_rule) or [`max_rule`](Self::max_rule) is set.
    #[must_use]
    pub fn matching(self, generations: u64) -> Self {
        Self { matching: Some(generations), ..self }
    }

    /// Takes only rules that have every transition of this one.
    #[must_use]
    pub fn min_rule(self, rule: Rule) -> Self {
        Self { min_rule: Some(rule), ..self }
    }

    /// Takes only rules that have no transition which this one lacks. Without it, a rule has B0 only
    /// if it must.
    #[must_use]
    pub fn max_rule(self, rule: Rule) -> Self {
        Self { max_rule: Some(rule), ..self }
    }

    /// Picks the order in which the rules of the range are numbered. The default is 0.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Starts at the rule with this number.
    #[must_use]
    pub fn first(self, first: u64) -> Self {
        Self { first, ..self }
    }

    /// Ends after this many rules, unless the range ends sooner.
    #[must_use]
    pub fn rules(self, rules: u64) -> Self {
        Self { rules: Some(rules), ..self }
    }

    /// Gives a rule up after this many generations, and never more than 2^27. The default is 1000 more
    /// than those that match.
    #[must_use]
    pub fn max_generations(self, generations: u64) -> Self {
        Self { max_generations: Some(generations), ..self }
    }

    /// Gives a rule up once the pattern has more cells. The default is 300 more than twice what it
    /// starts with.
    #[must_use]
    pub fn max_population(self, cells: u64) -> Self {
        Self { max_population: Some(cells), ..self }
    }

    /// Keeps within the limits of `context`, which do not change the result, and stops for it. At its
    /// time limit, or a [`Pause`](crate::Control::Pause), the exploration gives the rules that are done.
    #[must_use]
    pub fn context(self, context: Context) -> Self {
        Self { context, ..self }
    }

    /// Short for a [`context`](Self::context) with these limits.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { context: self.context.with_limits(limits), ..self }
    }

    /// Runs `pattern` under the rules.
    ///
    /// # Errors
    /// As for [`start`](Self::start) and [`resume`](Self::resume).
    pub fn explore(&self, pattern: &Pattern) -> Result<Exploration> {
        let mut exploration = self.start(pattern)?;
        self.resume(&mut exploration, |_| {})?;
        Ok(exploration)
    }

    /// The exploration of `pattern` before its first rule.
    ///
    /// # Errors
    /// [`Invalid`](Error::Invalid) if a rule is not isotropic, of two states and on the plane, if no
    /// rule meets all conditions, or if the pattern is empty or already past the limit on cells.
    /// [`Limit`](Error::Limit) if it has over 2^22 cells or is over 2^27 across.
    pub fn start(&self, pattern: &Pattern) -> Result<Exploration> {
        if pattern.is_empty() {
            return Err(Error::Invalid("an empty pattern stays empty in every rule".into()));
        }
        if pattern.rule().states() != 2 {
            return Err(Transitions::lacking(pattern.rule()));
        }
        let cells = pattern.population().to_u64().unwrap_or(u64::MAX);
        self.context.afford(cells.min(MAX_CELLS as u64) * CELL_BYTES)?;
        let start = Generation::of(pattern)?;
        let max_population = self.max_population.unwrap_or(POPULATION + 2 * cells);
        if cells > max_population {
            return Err(Error::Invalid(format!(
                "the pattern starts with {cells} cells, more than the limit of {max_population}"
            )));
        }
        let generations = GENERATIONS.saturating_add(self.matching.unwrap_or(0));
        // A run and the trial of a part of it then stay within reach together.
        let max_generations = self.max_generations.unwrap_or(generations).min(REACH / 4);
        let range = self.range(pattern)?;
        let plan = Plan { start, range, seed: self.seed, max_generations, max_population };
        let first = u128::from(self.first).min(plan.size()) as u64;
        Ok(Exploration { plan, first, rules: 0, finds: Finds::default() })
    }

    fn range(&self, pattern: &Pattern) -> Result<RuleRange> {
        let transitions =
            |rule: &Rule| Transitions::of_rule(rule).ok_or_else(|| Transitions::lacking(rule));
        let mut range = RuleRange { min: Transitions::NONE, max: Transitions::ALL };
        let is_given = self.min_rule.is_some() || self.max_rule.is_some();
        if self.matching.is_some() || !is_given {
            let options = IdentifyOptions::default().context(self.context.clone());
            range = options.matching_range(pattern, self.matching.unwrap_or(1))?;
        }
        if let Some(rule) = &self.min_rule {
            range.min = range.min | transitions(rule)?;
        }
        let without_b0 = !Transitions::B0 | range.min;
        range.max = range.max & self.max_rule.as_ref().map_or(Ok(without_b0), transitions)?;
        let needed_and_banned = range.min & !range.max;
        if needed_and_banned != Transitions::NONE {
            return Err(Error::Invalid(format!(
                "the range has no rule: each would have to have {}, and to lack that",
                needed_and_banned.spelling()
            )));
        }
        Ok(range)
    }

    /// How many rules `exploration` will have tried when these options are through with it.
    pub fn rules_in_all(&self, exploration: &Exploration) -> u64 {
        let size = exploration.range_size().to_u64().unwrap_or(u64::MAX);
        self.rules.unwrap_or(u64::MAX).min(size - exploration.first).max(exploration.rules)
    }

    /// Goes on with `exploration` until it has tried the number of [`rules`](Self::rules). Its pattern,
    /// range, seed and limits stay its own. However this ends, it holds the rules that were finished.
    /// `on_progress` is shown it on this thread, several times a second.
    ///
    /// # Errors
    /// [`Invalid`](Error::Invalid) if nothing could end the work, [`Cancelled`](Error::Cancelled) if the
    /// context stops it, and [`Memory`](Error::Memory) if the finds or one run outgrow the budget.
    pub fn resume(
        &self,
        exploration: &mut Exploration,
        mut on_progress: impl FnMut(&Exploration),
    ) -> Result<()> {
        if self.rules.is_none() && !self.context.can_stop() && exploration.range_size() > ENDLESS {
            return Err(Error::Invalid(
                "an exploration that cannot be stopped needs a number of rules".into(),
            ));
        }
        let numbers = exploration.end()..exploration.first + self.rules_in_all(exploration);
        let shares = Shares::new(self.context.limits, numbers.end - numbers.start);
        let pipeline = Pipeline::new(&self.context, shares.threads, shares.for_waiting());
        let limits = self.context.limits.threads(1).memory(shares.share(shares.for_waiting()));
        let plan = &exploration.plan.clone();
        let worker = || {
            let context = pipeline.context.for_part().with_limits(limits);
            move |numbers: Vec<u64>| {
                let mut finds = Finds::default();
                for &number in &numbers {
                    Run::new(plan, &context, number, &mut finds).finish()?;
                }
                Ok(Tried { rules: numbers.len() as u64, finds })
            }
        };
        let receive = |tried: Option<Tried>| {
            if let Some(Tried { rules, finds }) = tried {
                shares.check_result(exploration.finds.bytes())?;
                exploration.add(rules, finds.list);
            }
            on_progress(exploration);
            Ok(())
        };
        pipeline.allow_pause(pipeline.run(at_hand(numbers), worker, receive))
    }
}

/// What some rules in a row gave.
struct Tried {
    rules: u64,
    finds: Finds,
}

impl Queued for Tried {
    fn bytes(&self) -> u64 {
        self.finds.bytes()
    }
}
