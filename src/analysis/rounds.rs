//! Runs a pattern in rounds, each four times as long as the last, until something can be proved.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, ToPrimitive, Zero};

use super::bodies::{self, Body, Collisions, Splitter};
use super::census::Phases;
use super::identity::{Cycle, Identity, Kind, Outlook, StopReason};
use super::lifespan::{self, Moment};
use super::period::{self, Finding, Motion, Round};
use super::population::Rhythm;
use super::runner::Runner;
use super::{ash, streams};
use crate::error::Result;
use crate::pattern::Pattern;

const FIRST_STRIDE: u64 = 8;

/// The most baby steps in a round. Its square is the longest period that hashing finds.
pub const MAX_STRIDE: u64 = 1 << 16;

/// From this stride on, a round is played in [`STAGES`] stages, so that a pattern is not run far
/// past its end, and its lifespan is bisected from close by.
const STAGED: u64 = 64;
const STAGES: u64 = 8;

/// From this age a pattern is taken apart even if its population shows no rhythm.
const OLD: u64 = 1 << 14;

/// The most single steps in which to look for the rhythm of a gun or puffer.
const MAX_LISTEN: u64 = (1 << 14) + 1;

/// A pattern with more cells than this that is still growing at the limit is not taken apart.
const CROWD: u32 = 1 << 16;

/// What can be proved about `pattern` by running it for at most `limit` generations.
pub fn identify(runner: Runner, pattern: &Pattern, limit: u64, names: bool) -> Result<Identity> {
    let (state, centre) = brought_near(pattern);
    let populations = vec![(0, state.population())];
    let history = vec![Moment { time: 0, state }];
    let mut search = Search {
        runner,
        limit,
        names,
        centre,
        history,
        populations,
        growth_period: None,
        streams_tried: 0,
    };
    search.run().or_else(|error| Ok(search.unknown(search.runner.limit_behind(error)?)))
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
    runner: Runner<'a>,
    limit: u64,
    names: bool,
    centre: (i64, i64),
    /// The pattern at the start, and after each stage of each round.
    history: Vec<Moment>,
    /// The population at some generations, in order.
    populations: Vec<(u64, BigUint)>,
    /// The period with which the population seems to grow.
    growth_period: Option<u64>,
    /// When it was last tried as a gun or puffer.
    streams_tried: u64,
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
            self.note(start, &round);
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
        match period::search(&mut self.runner, &self.history[0].state, stride, span)? {
            Finding::Cycle(state, motion) => self.cyclic(state, motion),
            _ => Ok(self.unknown(StopReason::Generations)),
        }
    }

    /// Plays a round, and unless that decides the matter adds its stages to the history.
    fn play(&mut self, round: &mut Round, stride: u64) -> Result<Option<Identity>> {
        let start = self.now().time;
        let span = (self.limit - start).min(stride * stride);
        let mut state = match round.step(&mut self.runner, stride.min(span))? {
            Finding::Nothing(state) => state,
            finding => return self.conclude(finding).map(Some),
        };
        if let Some(identity) = self.examine(&round.populations)? {
            return Ok(Some(identity));
        }
        let mut may_settle = true;
        for stage in (1..=STAGES).skip(if stride < STAGED { STAGES as usize - 1 } else { 0 }) {
            let end = span.min(stride * stride / STAGES * stage);
            let passed =
                |runner: &mut Runner, generation| runner.reporter.generation = start + generation;
            let finding = round.leap(&mut self.runner, &state, end, passed)?;
            self.note(start, round);
            state = match finding {
                Finding::Nothing(state) => state,
                finding => return self.conclude(finding).map(Some),
            };
            self.history.push(Moment { time: start + end, state: state.clone() });
            if end == span {
                break;
            }
            let identity = if may_settle && round.population_repeats() {
                may_settle = false;
                self.settled()?
            } else if start + end >= 2 * self.streams_tried {
                self.streaming()?
            } else {
                None
            };
            if identity.is_some() {
                return Ok(identity);
            }
        }
        // Once the stride can grow no more, a plain jump keeps the rounds growing.
        let time = self.limit.min(4 * start);
        if stride == MAX_STRIDE && time > start + span {
            let state = self.runner.after(&state, time - start - span)?;
            self.populations.push((time, state.population()));
            self.history.push(Moment { time, state });
        }
        Ok(None)
    }

    /// Records how far `round`, which began at `start`, has come.
    fn note(&mut self, start: u64, round: &Round) {
        let (generations, population) = &round.reached;
        if self.populations.last().is_none_or(|(time, _)| *time < start + generations) {
            self.populations.push((start + generations, population.clone()));
        }
    }

    fn conclude(&mut self, finding: Finding) -> Result<Identity> {
        match finding {
            Finding::Cycle(state, motion) => self.cyclic(state, motion),
            Finding::Explosion => Ok(self.unknown(StopReason::Explosion)),
            Finding::Nothing(_) => Ok(self.unknown(StopReason::Generations)),
        }
    }

    /// Tries the proof that the `populations` of the next few generations make worth trying.
    fn examine(&mut self, populations: &[BigUint]) -> Result<Option<Identity>> {
        let now = self.now().clone();
        if now.time == 0 || now.state.rule.grid().is_some() {
            return Ok(None);
        }
        let growth = self.growth().unwrap_or_default();
        let rhythm = Rhythm::of(populations);
        let growing = |rhythm: Option<Rhythm>| rhythm.filter(|it| it.grows).map(|it| it.period);
        self.growth_period = growing(rhythm);
        if self.growth_period.is_none() && now.time >= OLD && (0.7..1.2).contains(&growth) {
            // Perhaps a gun whose period is longer than the baby steps.
            let mut longer = Round::new(&now.state);
            longer.step(&mut self.runner, MAX_LISTEN.min(now.time / streams::MIN_PERIODS))?;
            self.growth_period = growing(Rhythm::of(&longer.populations));
        }
        if let Some(identity) = self.streaming()? {
            return Ok(Some(identity));
        }
        match rhythm {
            Some(Rhythm { grows: false, .. }) => self.settled(),
            None if now.time >= OLD && growth < 0.3 => self.settled(),
            _ => Ok(None),
        }
    }

    /// The identity of a pattern that can by now be proved a gun or a puffer.
    fn streaming(&mut self) -> Result<Option<Identity>> {
        let now = self.now().clone();
        let ripe = |period: &u64| period * streams::MIN_PERIODS <= now.time;
        let Some(period) = self.growth_period.filter(ripe) else { return Ok(None) };
        self.streams_tried = now.time;
        Ok(streams::engine(&mut self.runner, &now, self.centre, period)?.map(|motion| {
            let kind = if motion.moves() { Kind::Puffer } else { Kind::Gun };
            Identity { cycle: Some(motion.into()), ..Identity::of_kind(kind) }
        }))
    }

    /// The identity of a pattern that has by now fallen apart into bodies that never meet.
    fn settled(&mut self) -> Result<Option<Identity>> {
        let Moment { time, state } = self.now().clone();
        if state.rule.grid().is_some() {
            return Ok(None);
        }
        let Some(cells) = bodies::list(&self.runner, &state)? else { return Ok(None) };
        let runner = &mut self.runner;
        let mut splitter = Splitter::new(&state, (time / 8).max(64).min(self.limit));
        let Some(bodies) = splitter.split(runner, &cells, Collisions::RuleOut)? else {
            return Ok(None);
        };
        let end = lifespan::of_bodies(runner, &self.history, &bodies)?;
        let mut identity = ending(&end, common_cycle(&bodies));
        if !self.names {
            return Ok(Some(identity));
        }
        identity.census = ash::of_bodies(runner, &bodies, &state)?;
        if let Some(motion) = identity.cycle.as_ref().filter(|_| end.time == 0).and_then(runnable)
            && let Some(phases) = Phases::of(runner, &end.state, motion)?
        {
            identity.apgcode = phases.apgcode(&state.rule);
        }
        Ok(Some(identity))
    }

    /// The identity of a pattern that reaches `state`, which repeats by `motion`.
    fn cyclic(&mut self, state: Pattern, motion: Motion) -> Result<Identity> {
        let runner = &mut self.runner;
        let first = self.history[0].clone();
        let repeats = |runner: &mut Runner, moment: &Moment| {
            Ok(period::repeats_after(runner, &moment.state, motion.period)?.is_some())
        };
        let time = (&state.generation - &first.state.generation).to_u64().unwrap_or_default();
        let end = if time == 0 || repeats(runner, &first)? {
            first
        } else {
            self.history.retain(|moment| moment.time < time);
            self.history.push(Moment { time, state });
            lifespan::bisect(runner, &self.history, repeats)?
        };
        let mut identity = ending(&end, Some(motion.into()));
        if !self.names {
            return Ok(identity);
        }
        let mut describe = || {
            let phases = Phases::of(runner, &end.state, motion)?;
            if let Some(phases) = phases.as_ref().filter(|_| end.time == 0) {
                identity.apgcode = phases.apgcode(&end.state.rule);
            }
            identity.census = ash::of_cycle(runner, &end.state, motion, phases)?;
            Ok(())
        };
        // The period is proved, even if a limit now leaves the objects uncounted.
        describe().or_else(|error| runner.limit_behind(error).map(drop))?;
        Ok(identity)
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
    let velocity = bodies.first()?.shape.motion.velocity();
    let mut period = BigUint::one();
    for body in bodies {
        if body.shape.motion.velocity() != velocity {
            return None;
        }
        period = period.lcm(&body.shape.motion.period.into());
    }
    let steps = BigInt::from(&period / velocity.period);
    Some(Cycle { period, dx: &steps * velocity.dx, dy: steps * velocity.dy })
}

fn runnable(cycle: &Cycle) -> Option<Motion> {
    Some(Motion { period: cycle.period.to_u64()?, dx: cycle.dx.to_i64()?, dy: cycle.dy.to_i64()? })
}
