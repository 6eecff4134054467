//! Runs a pattern in rounds, each four times as long as the last, until something can be proved.

use std::time::Duration;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, ToPrimitive, Zero};

use super::bodies::{Body, Collisions, Splitter};
use super::cells::{self, MAX_CELLS};
use super::census::Phases;
use super::identity::{Cycle, Identity, Kind, Outlook, StopReason};
use super::lab::Lab;
use super::lifespan::{self, Moment};
use super::period::{self, Finding, Motion, Round};
use super::{ash, streams};
use crate::engine::{Control, Limits, Progress};
use crate::error::{Error, Result};
use crate::pattern::Pattern;

/// No search goes further, so that every position that it reaches fits in 64 bits.
const MAX_GENERATIONS: u64 = 1 << 56;

const FIRST_STRIDE: u64 = 8;

/// The most baby steps in a round. Its square is the longest period that hashing finds.
const MAX_STRIDE: u64 = 1 << 16;

/// From this age a pattern is taken apart even if its population shows no rhythm.
const OLD: u64 = 1 << 14;

/// The most single steps in which to look for the rhythm of a gun or puffer.
const MAX_LISTEN: u64 = (1 << 14) + 1;

/// A pattern with more cells than this that is still growing at the limit is not taken apart.
const CROWD: u32 = 1 << 16;

/// The time allowed by default, and again for each mebibyte of the pattern's tree.
const PATIENCE: Duration = Duration::from_secs(30);

/// By default a pattern is exploding once it has this many distinct leaves, and
/// [`EXPLOSION_FACTOR`] times as many as it started with.
const EXPLOSION_LEAVES: usize = 1 << 15;
const EXPLOSION_FACTOR: usize = 16;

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
    time_limit: Option<Duration>,
    limits: Limits,
}

impl Default for IdentifyOptions {
    fn default() -> Self {
        Self { max_generations: 1 << 24, time_limit: None, limits: Limits::default() }
    }
}

impl IdentifyOptions {
    /// Runs the pattern for at most this many generations, and never more than 2^56. The default
    /// is 2^24.
    #[must_use]
    pub fn max_generations(self, generations: u64) -> Self {
        Self { max_generations: generations.min(MAX_GENERATIONS), ..self }
    }

    /// Searches for this long, even if the pattern explodes. By default the search ends at an
    /// explosion, or after 30 seconds and 30 more for each mebibyte of the pattern's tree.
    #[must_use]
    pub fn time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// Uses these threads and this memory budget for the engine.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// What `pattern` is and what becomes of it. Reaching a limit is no error, but gives
    /// [`Kind::Unknown`].
    pub fn identify(&self, pattern: &Pattern) -> Result<Identity> {
        self.identify_with(pattern, |_| Control::Continue)
    }

    /// Like [`identify`](Self::identify), but calls `watch` about every 20 ms with the number of
    /// generations looked at. [`Control::Stop`] ends the search with [`Error::Cancelled`], and
    /// [`Control::Pause`] ends it as if its time were up.
    pub fn identify_with(
        &self,
        pattern: &Pattern,
        mut watch: impl FnMut(&Progress) -> Control,
    ) -> Result<Identity> {
        let (pattern, centre) = brought_near(pattern);
        let mut search = Search {
            lab: self.lab(&pattern, &mut watch),
            limit: self.max_generations,
            centre,
            populations: vec![(0, pattern.population())],
            history: vec![Moment { time: 0, state: pattern }],
        };
        match search.run() {
            Err(Error::Cancelled) if search.lab.minder.timed_out => {
                Ok(search.unknown(StopReason::Time))
            }
            Err(Error::Memory { .. }) => Ok(search.unknown(StopReason::Memory)),
            outcome => outcome,
        }
    }

    /// The least period of `pattern` and its movement, if it is periodic from the start and the
    /// period is found within the limits. This skips all the other work of identifying it.
    pub fn cycle(&self, pattern: &Pattern) -> Result<Option<Cycle>> {
        let mut watch = |_: &Progress| Control::Continue;
        let mut lab = self.lab(pattern, &mut watch);
        let limit = self.max_generations.min(MAX_STRIDE * MAX_STRIDE);
        match period::from_start(&mut lab, pattern, limit) {
            Err(Error::Cancelled | Error::Memory { .. }) => Ok(None),
            outcome => Ok(outcome?.map(Cycle::from)),
        }
    }

    fn lab<'a>(
        &self,
        pattern: &Pattern,
        watch: &'a mut dyn FnMut(&Progress) -> Control,
    ) -> Lab<'a> {
        let nodes = &pattern.tree.nodes;
        let patience = PATIENCE * (1 + (nodes.bytes() >> 20) as u32);
        let time = self.time_limit.unwrap_or(patience);
        let mut lab = Lab::new(pattern, self.limits.clone(), time, watch);
        let finite = pattern.rule.grid().is_some_and(|grid| grid.width > 0 && grid.height > 0);
        if self.time_limit.is_none() && !finite {
            lab.max_leaves = EXPLOSION_LEAVES.max(EXPLOSION_FACTOR * nodes.leaves().len());
        }
        lab
    }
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
}

/// `pattern`, moved to the origin if it lies far out on the plane, and its middle.
fn brought_near(pattern: &Pattern) -> (Pattern, (i64, i64)) {
    let Some(bounds) = pattern.bounds() else { return (pattern.clone(), (0, 0)) };
    let (x, y): (BigInt, BigInt) =
        ((bounds.right() + &bounds.x) / 2, (bounds.bottom() + &bounds.y) / 2);
    match (x.to_i32(), y.to_i32()) {
        (Some(x), Some(y)) => (pattern.clone(), (x.into(), y.into())),
        _ if pattern.rule.grid().is_some() => (pattern.clone(), (0, 0)),
        _ => (pattern.shifted(-x, -y), (0, 0)),
    }
}

struct Search<'a> {
    lab: Lab<'a>,
    limit: u64,
    centre: (i64, i64),
    /// The pattern at the start of each round.
    history: Vec<Moment>,
    /// The population at some generations, in order.
    populations: Vec<(u64, BigUint)>,
}

impl Search<'_> {
    fn now(&self) -> &Moment {
        &self.history[self.history.len() - 1]
    }

    fn run(&mut self) -> Result<Identity> {
        let mut stride = FIRST_STRIDE;
        while self.now().time < self.limit {
            let start = self.now().time;
            let mut round = Round::new(&self.now().state);
            let outcome = self.play(&mut round, stride);
            self.populations.push((start + round.reached.0, round.reached.1));
            if let Some(identity) = outcome? {
                return Ok(identity);
            }
            stride = MAX_STRIDE.min(2 * stride);
        }
        let swelling = self.growth() > Some(0.5) && self.now().state.population() > CROWD.into();
        if !swelling && let Some(identity) = self.settled()? {
            return Ok(identity);
        }
        // The rounds share the generations between them, so none could see the longest periods.
        let span = self.limit.min(MAX_STRIDE * MAX_STRIDE);
        let stride = span.isqrt().next_power_of_two().min(span);
        Ok(match period::search(&mut self.lab, &self.history[0].state, stride, span)? {
            Finding::Cycle(state, motion) => self.cyclic(state, motion)?,
            _ => self.unknown(StopReason::Generations),
        })
    }

    /// Plays a round, and unless that decides the matter adds its end to the history.
    fn play(&mut self, round: &mut Round, stride: u64) -> Result<Option<Identity>> {
        let start = self.now().time;
        let left = self.limit - start;
        let mut span = left.min(stride * stride);
        let mut finding = round.step(&mut self.lab, stride.min(span))?;
        if let Finding::Nothing(state) = &finding {
            if let Some(identity) = self.examine(&round.populations)? {
                return Ok(Some(identity));
            }
            finding = round.leap(&mut self.lab, state, span, |lab, generation| {
                lab.minder.horizon = start + generation;
            })?;
        }
        match finding {
            Finding::Cycle(state, motion) => self.cyclic(state, motion).map(Some),
            Finding::Explosion => {
                self.populations.push((start + round.reached.0, round.reached.1.clone()));
                Ok(Some(self.unknown(StopReason::Explosion)))
            }
            Finding::Nothing(mut state) => {
                // Once the stride can grow no more, a plain jump keeps the rounds growing.
                let jump = (3 * start).min(left).saturating_sub(span);
                if stride == MAX_STRIDE && jump > 0 {
                    state = self.lab.after(&state, jump)?;
                    span += jump;
                    round.reached = (span, state.population());
                }
                self.history.push(Moment { time: start + span, state });
                Ok(None)
            }
        }
    }

    /// Tries the proof that the `populations` of the next few generations make worth trying.
    fn examine(&mut self, populations: &[BigUint]) -> Result<Option<Identity>> {
        let now = self.now().clone();
        if now.time == 0 || now.state.rule.grid().is_some() {
            return Ok(None);
        }
        let growth = self.growth().unwrap_or_default();
        let mut rhythm = rhythm(populations);
        let grows = rhythm.is_some_and(|rhythm| rhythm.grows);
        if !grows && now.time >= OLD && (0.5..1.2).contains(&growth) {
            // Perhaps a gun whose period is longer than the baby steps.
            let mut longer = Round::new(&now.state);
            longer.step(&mut self.lab, MAX_LISTEN.min(now.time / streams::MIN_PERIODS))?;
            rhythm = self::rhythm(&longer.populations);
        }
        if let Some(Rhythm { period, grows: true }) = rhythm
            && period * streams::MIN_PERIODS <= now.time
            && let Some(motion) = streams::engine(&mut self.lab, &now, self.centre, period)?
        {
            let kind = if motion.moves() { Kind::Puffer } else { Kind::Gun };
            return Ok(Some(Identity { cycle: Some(motion.into()), ..Identity::of_kind(kind) }));
        }
        match rhythm {
            Some(Rhythm { grows: false, .. }) => self.settled(),
            None if now.time >= OLD && growth < 0.3 => self.settled(),
            _ => Ok(None),
        }
    }

    /// The identity of a pattern that has by now fallen apart into bodies that never meet.
    fn settled(&mut self) -> Result<Option<Identity>> {
        let Moment { time, state } = self.now().clone();
        if state.rule.grid().is_some() {
            return Ok(None);
        }
        let Some(cells) = cells::list(&state, MAX_CELLS) else { return Ok(None) };
        let lab = &mut self.lab;
        let mut splitter = Splitter::new(&state, (time / 8).max(64).min(self.limit));
        let Some(bodies) = splitter.split(lab, &cells, Collisions::RuleOut)? else {
            return Ok(None);
        };
        let end = lifespan::of_bodies(lab, &self.history, &bodies)?;
        let mut identity = ending(&end, common_cycle(&bodies));
        identity.census = ash::of_bodies(lab, &bodies, &state)?;
        if let Some(motion) = identity.cycle.as_ref().filter(|_| end.time == 0).and_then(runnable)
            && let Some(phases) = Phases::of(lab, &end.state, motion)?
        {
            identity.apgcode = phases.apgcode(lab, &state.rule)?;
        }
        Ok(Some(identity))
    }

    /// The identity of a pattern that reaches `state`, which repeats by `motion`.
    fn cyclic(&mut self, state: Pattern, motion: Motion) -> Result<Identity> {
        let lab = &mut self.lab;
        let first = self.history[0].clone();
        let repeats = |lab: &mut Lab, moment: &Moment| {
            Ok(period::repeats_after(lab, &moment.state, motion.period)?.is_some())
        };
        let time = (&state.generation - &first.state.generation).to_u64().unwrap_or_default();
        let end = if time == 0 || repeats(lab, &first)? {
            first
        } else {
            self.history.retain(|moment| moment.time < time);
            self.history.push(Moment { time, state });
            lifespan::bisect(lab, &self.history, repeats)?
        };
        let mut identity = ending(&end, Some(motion.into()));
        let mut describe = || {
            let phases = Phases::of(lab, &end.state, motion)?;
            if let Some(phases) = phases.as_ref().filter(|_| end.time == 0) {
                identity.apgcode = phases.apgcode(lab, &end.state.rule)?;
            }
            identity.census = ash::of_cycle(lab, &end.state, motion, phases.as_ref())?;
            Ok(())
        };
        // The period is proved, even if a limit now leaves the objects uncounted.
        match describe() {
            Err(Error::Cancelled) if lab.minder.timed_out => Ok(identity),
            Ok(()) | Err(Error::Memory { .. }) => Ok(identity),
            Err(error) => Err(error),
        }
    }

    /// The power of time by which the population grew over at least the last half of the run.
    fn growth(&self) -> Option<f64> {
        let (time, population) = self.populations.last()?;
        let mut earlier = self.populations.iter().rev();
        let (then, before) = earlier.find(|(then, _)| (1..=time / 2).contains(then))?;
        let log = |n: &BigUint| {
            let dropped = n.bits().saturating_sub(64);
            (n >> dropped).to_f64().map(|top| top.log2() + dropped as f64)
        };
        let power = (log(population)? - log(before)?) / (*time as f64 / *then as f64).log2();
        power.is_finite().then_some(power)
    }

    fn unknown(&self, reason: StopReason) -> Identity {
        let (generations, population) = self.populations[self.populations.len() - 1].clone();
        let outlook = Outlook { reason, generations, population, growth: self.growth() };
        Identity { outlook: Some(outlook), ..Identity::of_kind(Kind::Unknown) }
    }
}

/// The identity of a pattern that is periodic from `end`, as a whole if there is a `cycle`.
fn ending(end: &Moment, cycle: Option<Cycle>) -> Identity {
    let kind = match &cycle {
        _ if end.state.is_empty() => Kind::Dies,
        Some(cycle) if end.time == 0 && !(cycle.dx.is_zero() && cycle.dy.is_zero()) => {
            Kind::Spaceship
        }
        Some(cycle) if end.time == 0 && cycle.period.is_one() => Kind::StillLife,
        Some(_) if end.time == 0 => Kind::Oscillator,
        _ => Kind::Settles,
    };
    Identity {
        cycle: cycle.filter(|_| kind != Kind::Dies),
        lifespan: Some(end.time),
        final_population: Some(end.state.population()),
        ..Identity::of_kind(kind)
    }
}

/// The cycle of `bodies` together, if they all have one velocity.
fn common_cycle(bodies: &[Body]) -> Option<Cycle> {
    let velocity = bodies.first()?.habit.motion.velocity();
    let mut period = BigUint::one();
    for body in bodies {
        if body.habit.motion.velocity() != velocity {
            return None;
        }
        period = period.lcm(&body.habit.motion.period.into());
    }
    let steps = BigInt::from(&period / velocity.period);
    Some(Cycle { period, dx: &steps * velocity.dx, dy: steps * velocity.dy })
}

fn runnable(cycle: &Cycle) -> Option<Motion> {
    Some(Motion { period: cycle.period.to_u64()?, dx: cycle.dx.to_i64()?, dy: cycle.dy.to_i64()? })
}

/// A period in the changes of a population.
#[derive(Clone, Copy)]
struct Rhythm {
    period: u64,
    grows: bool,
}

/// The least period that the changes in `populations` go through at least twice.
fn rhythm(populations: &[BigUint]) -> Option<Rhythm> {
    let change = |pair: &[BigUint]| BigInt::from(pair[1].clone()) - BigInt::from(pair[0].clone());
    let changes: Vec<BigInt> = populations.windows(2).map(change).collect();
    let period = (1..=changes.len() / 2).find(|&p| changes[p..] == changes[..changes.len() - p])?;
    let grows = populations[period] > populations[0];
    (populations[period] >= populations[0]).then_some(Rhythm { period: period as u64, grows })
}
