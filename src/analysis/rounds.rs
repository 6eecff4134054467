//! Runs a pattern in rounds, each four times as long as the last, until something can be proved.

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::ending::Prospect;
use super::identity::{Emission, Identity, Kind, Outlook, StopReason};
use super::lifespan::Moment;
use super::period::{self, Finding, Round};
use super::population::{self, Samples};
use super::runner::{Look, Runner};
use super::{emissions, ending, given_period, linear_growth};
use crate::error::Result;
use crate::geometry::Point;
use crate::pattern::Pattern;

const FIRST_STRIDE: u64 = 8;

/// The most baby steps in a round. Its square is the longest period that hashing finds.
pub const MAX_STRIDE: u64 = 1 << 16;

/// From this stride on, a round is run in [`STAGES`] stages, so that a pattern is not run far past
/// its end, and its lifespan is bisected from close by.
const STAGED: u64 = 64;
const STAGES: u64 = 8;

/// From this age a pattern is taken apart, or tried as a gun, even if its population shows no short
/// period.
const OLD: u64 = 1 << 14;

/// A population grows fast if it gains this factor while the time doubles.
const FAST: f64 = 1.4;

/// A pattern with more cells than this that is still growing at the limit is not taken apart.
const MANY_CELLS: u32 = 1 << 16;

/// A pattern is large from this many nodes, and steady if it changes by less than one part in so many.
const MANY_NODES: u64 = 2048;
const STEADY: u8 = 16;

/// The run of one pattern.
pub struct Rounds {
    runner: Runner,
    limit: u64,
    /// The pattern at the start, and at some later times.
    history: Vec<Moment>,
    samples: Samples,
    /// How far the pattern was moved, to start it about (0, 0).
    centring: Point,
}

impl Rounds {
    /// A run of `pattern` for at most `limit` generations.
    pub fn new(runner: Runner, pattern: &Pattern, limit: u64) -> Self {
        let centring = centring(pattern);
        let state = pattern.shifted(centring.x.clone(), centring.y.clone());
        let history = vec![Moment { time: 0, state }];
        Self { runner, limit, history, samples: Samples::new(pattern.population()), centring }
    }

    /// What can be proved about the pattern.
    pub fn identify(mut self) -> Result<Identity> {
        self.run().or_else(|error| Ok(self.unknown(self.runner.limit_behind(error)?)))
    }

    /// The identity of the pattern if it repeats after `period`, or is a gun or puffer that does.
    pub fn check(mut self, period: &BigUint) -> Result<Identity> {
        self.run_period(period).or_else(|error| Ok(self.unknown(self.runner.limit_behind(error)?)))
    }

    fn now(&self) -> &Moment {
        &self.history[self.history.len() - 1]
    }

    fn run(&mut self) -> Result<Identity> {
        while self.now().time < self.limit {
            if let Some(identity) = self.round()? {
                return Ok(identity);
            }
        }
        let is_large = self.now().state.population() > MANY_CELLS.into();
        if !(is_large && self.samples.factor() > FAST)
            && let Some(identity) = self.settled()?
        {
            return Ok(identity);
        }
        // A pattern that is by far at its widest has not been seen before.
        let (now, earlier) = (size(&self.now().state), &self.history[..self.history.len() - 1]);
        let is_widest = earlier.iter().all(|moment| size(&moment.state) < now);
        if self.limit >= OLD && is_widest && now > size(&self.history[0].state) * 8u8 {
            return Ok(self.unknown(StopReason::Generations));
        }
        // The rounds share the generations between them, so none could see the longest periods.
        let span = self.limit.min(MAX_STRIDE * MAX_STRIDE);
        let stride = span.isqrt().next_power_of_two().min(span);
        let finding = period::search(&mut self.runner, &self.history[0].state, stride, span)?;
        self.conclude(finding)
    }

    fn run_period(&mut self, period: &BigUint) -> Result<Identity> {
        let start = self.now().state.clone();
        let later = self.runner.after_uncounted(&start, period)?;
        if let Some(cycle) = given_period::cycle(&start, &later, period) {
            let cycle = given_period::least(&mut self.runner, &start, cycle)?;
            return ending::periodic(&mut self.runner, &self.history[0], cycle);
        }
        let time = period.to_u64().unwrap_or(u64::MAX);
        if time <= self.limit / linear_growth::MIN_PERIODS && self.grows_on_the_plane(&later) {
            while self.now().time < self.limit {
                let found = self.double(time)?;
                let divides =
                    |it: &Identity| it.cycle.iter().all(|it| period % &it.period == BigUint::ZERO);
                match found {
                    Some(identity) if divides(&identity) => return Ok(identity),
                    Some(_) => break,
                    None => {}
                }
            }
        }
        self.samples.push(time, later.population());
        Ok(self.unknown(StopReason::Period))
    }

    /// Whether `later` has outgrown the start, where there is room to grow for ever.
    fn grows_on_the_plane(&self, later: &Pattern) -> bool {
        let start = &self.history[0].state;
        start.rule.grid().is_none()
            && (later.population() > start.population() || size(later) > size(start))
    }

    /// Runs a round, and unless that decides the matter adds to the history.
    fn round(&mut self) -> Result<Option<Identity>> {
        let Moment { time: start, state } = self.now().clone();
        let stride = (3 * start).isqrt().next_power_of_two().clamp(FIRST_STRIDE, MAX_STRIDE);
        if start >= OLD && self.is_spreading() {
            if let Some(period) =
                population::long_period(&mut self.runner, &state, stride as usize / 4)?
            {
                return self.follow_growth(period);
            }
            // No cycle is to be found while it grows this fast.
            if self.samples.factor() > FAST {
                return self.jump(4 * start);
            }
        }
        let mut round = Round::new(&state, self.look());
        let outcome = self.seek_cycle(&mut round, stride);
        self.samples.push(start + round.reached.0, round.reached.1);
        outcome
    }

    /// The kind of look that is the cheaper. A large pattern that keeps its population and its size is
    /// a machine or a ship, and mostly still at any one time.
    fn look(&self) -> Look {
        let Moment { time, state } = self.now();
        let first = &self.history[0].state;
        let is_near = |now: BigUint, then: BigUint| {
            &now * (STEADY - 1) <= &then * STEADY && then * (STEADY - 1) <= now * STEADY
        };
        // The mass of the moments is then the population.
        let has_mass = state.rule.states() == 2 && size(state).bits() < 31;
        let is_large = self.runner.work.size.nodes >= MANY_NODES;
        let is_steady =
            || is_near(state.population(), first.population()) && is_near(size(state), size(first));
        let is_machine = *time > 0 && is_large && state.rule.grid().is_none() && is_steady();
        if has_mass && is_machine { Look::Moments } else { Look::Size }
    }

    /// Whether the pattern has lately become wider, and is not just the fading ash of a large soup.
    fn is_spreading(&self) -> bool {
        let Moment { time, state } = self.now();
        let earlier = self.history.iter().rfind(|moment| moment.time <= time / 2);
        let is_fading = state.population() * 2u8 < self.history[0].state.population();
        state.rule.grid().is_none()
            && earlier.is_some_and(|earlier| size(state) > size(&earlier.state))
            && (!is_fading || self.samples.factor() > 1.05)
    }

    fn seek_cycle(&mut self, round: &mut Round, stride: u64) -> Result<Option<Identity>> {
        let start = self.now().time;
        let span = (self.limit - start).min(stride * stride);
        let mut state = match round.step(&mut self.runner, stride.min(span))? {
            Finding::Nothing(state) => state,
            finding => return self.conclude(finding).map(Some),
        };
        let mut may_have_settled = false;
        if start > 0 && state.rule.grid().is_none() {
            may_have_settled = match population::short_period(&round.populations) {
                Some(short) if short.grows && self.still_grows(short.period)? => {
                    return self.follow_growth(short.period);
                }
                Some(short) => !short.grows,
                None => start >= OLD && self.samples.factor() < 1.25,
            };
        }
        // Failing to take a machine apart costs more than the leaps, which may find its cycle.
        let leaps_first = round.look == Look::Moments;
        if may_have_settled
            && !leaps_first
            && let Some(identity) = self.settled()?
        {
            return Ok(Some(identity));
        }
        let mut may_settle = !leaps_first;
        for stage in (1..=STAGES).skip(if stride < STAGED { STAGES as usize - 1 } else { 0 }) {
            let end = span.min(stride * stride / STAGES * stage);
            let passed = |runner: &mut Runner, generations: u64, population: &BigUint| {
                runner.context.set_generation(|| (start + generations).into());
                self.samples.push(start + generations, population.clone());
            };
            state = match round.leap(&mut self.runner, &state, end, passed)? {
                Finding::Nothing(state) => state,
                finding => return self.conclude(finding).map(Some),
            };
            self.remember(Moment { time: start + end, state: state.clone() });
            if end == span {
                break;
            }
            if may_settle && round.population_repeats() {
                may_settle = false;
                if let Some(identity) = self.settled()? {
                    return Ok(Some(identity));
                }
            }
        }
        if may_have_settled
            && leaps_first
            && let Some(identity) = self.settled_by(start)?
        {
            return Ok(Some(identity));
        }
        // Once the stride can grow no more, plain jumps keep the rounds growing.
        if stride == MAX_STRIDE { self.jump(4 * start) } else { Ok(None) }
    }

    fn still_grows(&mut self, period: u64) -> Result<bool> {
        let state = self.now().state.clone();
        Ok(population::steady_gain(&mut self.runner, &state, period)?.is_some())
    }

    /// Runs on for as long as the population grows by a fixed amount in every `period`.
    fn follow_growth(&mut self, period: u64) -> Result<Option<Identity>> {
        let mut identity = self.growing(period)?;
        while identity.is_none() && self.now().time < self.limit {
            identity = self.double(period)?;
            if identity.is_none() && !self.still_grows(period)? {
                break;
            }
        }
        Ok(identity)
    }

    /// Doubles the time, and tries the pattern as a gun or puffer of `period`.
    fn double(&mut self, period: u64) -> Result<Option<Identity>> {
        match self.jump((2 * self.now().time).max(FIRST_STRIDE * FIRST_STRIDE))? {
            None => self.growing(period),
            exploded => Ok(exploded),
        }
    }

    /// Runs on to `end` without looking for a cycle. There is an identity only if it explodes.
    fn jump(&mut self, end: u64) -> Result<Option<Identity>> {
        let Moment { mut time, state } = self.now().clone();
        let end = end.min(self.limit);
        if time >= end {
            return Ok(None);
        }
        self.runner.load(&state);
        while time < end {
            let count = (time / 16).next_power_of_two().min(end - time);
            self.runner.advance(count)?;
            time += count;
            self.runner.context.set_generation(|| time.into());
            self.samples.push(time, self.runner.universe.population()?);
            if self.runner.is_exploding() {
                return Ok(Some(self.unknown(StopReason::Explosion)));
            }
        }
        let state = self.runner.snapshot()?;
        self.remember(Moment { time, state });
        Ok(None)
    }

    /// Adds to the history, and thins that out to fit its room. Bisection can fill in any gap.
    fn remember(&mut self, moment: Moment) {
        self.history.push(moment);
        let bytes =
            |all: &[Moment]| all[1..].iter().map(|it| it.state.tree.nodes.bytes()).sum::<u64>();
        while self.history.len() > 2 && bytes(&self.history) > self.runner.room() / 4 {
            let last = self.history.len() - 1;
            let mut index = 0..;
            self.history.retain(|_| index.next().is_some_and(|it| it % 2 == 0 || it == last));
        }
    }

    /// The identity of a pattern that can by now be proved a gun or a puffer.
    fn growing(&mut self, period: u64) -> Result<Option<Identity>> {
        let now = self.now().clone();
        let Some(growth) = linear_growth::prove(&mut self.runner, &now, period)? else {
            return Ok(None);
        };
        let Some(mut identity) = emissions::describe(&mut self.runner, &growth)? else {
            return Ok(None);
        };
        for Emission { first, .. } in identity.emits.iter_mut().flatten() {
            first.generation -= self.history[0].state.generation();
            first.pattern = first.pattern.shifted(-&self.centring.x, -&self.centring.y);
        }
        Ok(Some(identity))
    }

    /// The answer for a pattern that has fallen apart into bodies which do not meet within the limit.
    fn settled(&mut self) -> Result<Option<Identity>> {
        self.settled_by(self.now().time)
    }

    /// The same from the history up to `time`. The earlier that is, the shorter the periods that are tried.
    fn settled_by(&mut self, time: u64) -> Result<Option<Identity>> {
        let moments = self.history.partition_point(|moment| moment.time <= time);
        match ending::settled(&mut self.runner, &self.history[..moments], self.limit)? {
            None => Ok(None),
            Some(Prospect::Settled(identity)) => Ok(Some(*identity)),
            Some(Prospect::LateCollision) => {
                // No round could find anything, so it is run on only for the outlook.
                let exploded = self.jump(self.limit)?;
                Ok(exploded.or_else(|| Some(self.unknown(StopReason::Generations))))
            }
        }
    }

    fn conclude(&mut self, finding: Finding) -> Result<Identity> {
        match finding {
            Finding::Cycle(state, motion) => {
                ending::cyclic(&mut self.runner, &self.history, state, motion)
            }
            Finding::Explosion => Ok(self.unknown(StopReason::Explosion)),
            Finding::Nothing(_) => Ok(self.unknown(StopReason::Generations)),
        }
    }

    fn unknown(&self, reason: StopReason) -> Identity {
        let (generations, population) = self.samples.last().clone();
        let outlook = Outlook { reason, generations, population, growth: self.samples.power() };
        Identity { outlook: Some(outlook), ..Identity::of_kind(Kind::Unknown) }
    }
}

/// The move by even distances that puts the middle of `pattern` at about (0, 0). None on a grid.
fn centring(pattern: &Pattern) -> Point {
    let (Some(bounds), None) = (pattern.bounds(), pattern.rule.grid()) else {
        return Point::default();
    };
    let back = |ends: BigInt| ends / 4 * -2;
    Point::new(back(bounds.right() + &bounds.x), back(bounds.bottom() + &bounds.y))
}

/// The width plus the height.
fn size(pattern: &Pattern) -> BigUint {
    pattern.bounds().map_or(BigUint::ZERO, |bounds| bounds.width + bounds.height)
}
