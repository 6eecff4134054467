//! Finds periods in about the square root of their length, by baby steps and giant steps.
//!
//! A [`Round`] remembers `stride` consecutive generations, then leaps on by `stride` at a time. If
//! the pattern is in a cycle of at most `stride * leaps` generations, some leap lands on a
//! remembered phase. That gives a multiple of the period, which [`least`] divides down. Phases are
//! compared first by population and size, which cost almost nothing, then by digest, and at last
//! cell for cell. For a large machine, [`Look::Moments`] takes the place of the first two.

use hashbrown::HashMap;
use num_bigint::{BigInt, BigUint};
use num_traits::{ToPrimitive, Zero};

use super::cells::{self, Torus};
use super::identity::Cycle;
use super::population;
use super::runner::{Look, Runner};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::tree::CentralMoments;

/// The most cells that are listed to compare two patterns across the seams of a torus.
const MAX_UNROLLED: usize = 1 << 16;

/// The memory that a round holds for each baby step.
const STEP_BYTES: u64 = 512;

/// A period and the movement in it, small enough to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Motion {
    pub period: u64,
    pub dx: i64,
    pub dy: i64,
}

impl Motion {
    pub fn moves(self) -> bool {
        (self.dx, self.dy) != (0, 0)
    }

    /// The same speed and direction in lowest terms.
    pub fn velocity(self) -> Self {
        let common = num_integer::gcd(num_integer::gcd(self.dx, self.dy), self.period as i64);
        Self { period: self.period / common as u64, dx: self.dx / common, dy: self.dy / common }
    }
}

impl Cycle {
    /// The same, if it is small enough to run.
    pub(crate) fn motion(&self) -> Option<Motion> {
        Some(Motion { period: self.period.to_u64()?, dx: self.dx.to_i64()?, dy: self.dy.to_i64()? })
    }
}

impl From<Motion> for Cycle {
    fn from(motion: Motion) -> Self {
        Self { period: motion.period.into(), dx: motion.dx.into(), dy: motion.dy.into() }
    }
}

/// Whether moving a pattern along x, and along y, leaves its evolution unchanged.
fn free_axes(rule: &Rule) -> (bool, bool) {
    match rule.grid() {
        Some(grid) if Torus::of(rule).is_none() => (grid.width == 0, grid.height == 0),
        _ => (true, true),
    }
}

/// Whether moving a pattern this far leaves its evolution unchanged.
pub fn keeps_rule(rule: &Rule, dx: i64, dy: i64) -> bool {
    let (free_x, free_y) = free_axes(rule);
    (free_x || dx == 0) && (free_y || dy == 0) && (!rule.is_checkered() || (dx ^ dy) & 1 == 0)
}

/// The move by which `later` repeats `earlier`, if it does. `odd` is whether the time between is.
pub fn displacement(earlier: &Pattern, later: &Pattern, odd: bool) -> Option<Point> {
    let rule = earlier.rule();
    if rule.is_strobing() && odd {
        return None;
    }
    let offset = match (earlier.offset_to(later), Torus::of(rule)) {
        (Some(offset), _) if offset == Point::default() => offset,
        (_, Some(torus)) => {
            let list = |pattern| cells::list(pattern, MAX_UNROLLED);
            let (dx, dy) = torus.offset(list(earlier)?, list(later)?)?;
            Point::new(dx, dy)
        }
        (offset, None) => offset?,
    };
    // Only whether a step is 0, odd or even can matter.
    let class = |step: &BigInt| if step.is_zero() { 0 } else { 2 + i64::from(step.bit(0)) };
    keeps_rule(rule, class(&offset.x), class(&offset.y)).then_some(offset)
}

/// How `later`, which is `period` generations after `earlier`, repeats it, if it does.
pub fn repetition(earlier: &Pattern, later: &Pattern, period: u64) -> Option<Motion> {
    let offset = displacement(earlier, later, period % 2 == 1)?;
    Some(Motion { period, dx: offset.x.to_i64()?, dy: offset.y.to_i64()? })
}

/// How `pattern` repeats after exactly `period` generations, if it does.
pub fn repeats_after(
    runner: &mut Runner,
    pattern: &Pattern,
    period: u64,
) -> Result<Option<Motion>> {
    Ok(repetition(pattern, &runner.after(pattern, period)?, period))
}

/// The least period of `pattern`, which is known to repeat by `motion`.
pub fn least(runner: &mut Runner, pattern: &Pattern, mut motion: Motion) -> Result<Motion> {
    for prime in prime_factors(motion.period) {
        while motion.period.is_multiple_of(prime) {
            match repeats_after(runner, pattern, motion.period / prime)? {
                Some(shorter) => motion = shorter,
                None => break,
            }
        }
    }
    Ok(motion)
}

/// The distinct primes that divide `number`.
pub fn prime_factors(mut number: u64) -> Vec<u64> {
    let mut primes = Vec::new();
    let mut candidate = 2;
    while candidate * candidate <= number {
        if number.is_multiple_of(candidate) {
            primes.push(candidate);
            while number.is_multiple_of(candidate) {
                number /= candidate;
            }
        }
        candidate += 1;
    }
    primes.extend((number > 1).then_some(number));
    primes
}

/// What two phases of one cycle have in common and the universe can tell without a snapshot.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Summary {
    population: BigUint,
    /// With the position zeroed along each axis on which the pattern may move.
    bounds: Option<Rect>,
    moments: Option<CentralMoments>,
}

impl Summary {
    fn at(runner: &mut Runner, look: Look) -> Result<Self> {
        if look == Look::Moments {
            let moments = runner.universe.moments()?;
            let population = moments.mass().into();
            return Ok(Self { population, bounds: None, moments: Some(moments.central()) });
        }
        let (free_x, free_y) = free_axes(runner.universe.rule());
        let bounds = runner.universe.bounds()?.map(|bounds| Rect {
            x: if free_x { BigInt::ZERO } else { bounds.x },
            y: if free_y { BigInt::ZERO } else { bounds.y },
            ..bounds
        });
        Ok(Self { population: runner.universe.population()?, bounds, moments: None })
    }
}

/// How a part of a round ended.
pub enum Finding {
    /// This state is in a cycle, of this least period.
    Cycle(Pattern, Motion),
    /// The pattern has more distinct leaves than the runner allows.
    Explosion,
    /// The state after the last step.
    Nothing(Pattern),
}

/// One search for a cycle.
pub struct Round {
    start: Pattern,
    /// The population of `start` and of each baby step.
    pub populations: Vec<BigUint>,
    pub look: Look,
    /// The last baby step with each summary.
    summaries: HashMap<Summary, u64>,
    /// The baby steps with each digest; filled only once a leap's summary has matched.
    digests: HashMap<crate::Digest, Vec<u64>>,
    /// The generations run so far, and the population then.
    pub reached: (u64, BigUint),
    /// The population after each leap.
    landings: Vec<BigUint>,
}

impl Round {
    pub fn new(start: &Pattern, look: Look) -> Self {
        Self {
            start: start.clone(),
            populations: Vec::new(),
            look,
            summaries: HashMap::new(),
            digests: HashMap::new(),
            reached: (0, start.population()),
            landings: Vec::new(),
        }
    }

    /// Whether the last few leaps landed on populations that repeat, as those of common ash do.
    pub fn population_repeats(&self) -> bool {
        [3, 15].into_iter().any(|lag| population::repeating(self.landings.iter().rev(), lag) >= 4)
    }

    /// Takes `stride` single steps, which find a period of up to `stride` by themselves.
    pub fn step(&mut self, runner: &mut Runner, stride: u64) -> Result<Finding> {
        runner.check_room(stride * STEP_BYTES)?;
        runner.load(&self.start);
        let first = Summary::at(runner, self.look)?;
        let mut summary = first.clone();
        for generation in 1..=stride {
            self.populations.push(summary.population.clone());
            self.summaries.insert(summary, generation - 1);
            runner.advance_to_look(1, self.look)?;
            summary = Summary::at(runner, self.look)?;
            self.reached = (generation, summary.population.clone());
            if summary == first
                && let Some(motion) = repetition(&self.start, &runner.snapshot()?, generation)
            {
                // On a torus a shorter period may have been hidden by a seam.
                let seamless = self.start.rule().grid().is_none();
                let motion = if seamless { motion } else { least(runner, &self.start, motion)? };
                return Ok(Finding::Cycle(self.start.clone(), motion));
            }
        }
        Ok(Finding::Nothing(runner.snapshot()?))
    }

    /// Leaps from `from`, the last state reached, until the round has run `span` generations.
    /// `passed` is told each generation reached, and the population then.
    pub fn leap(
        &mut self,
        runner: &mut Runner,
        from: &Pattern,
        span: u64,
        mut passed: impl FnMut(&mut Runner, u64, &BigUint),
    ) -> Result<Finding> {
        let stride = self.populations.len() as u64;
        let mut generation = self.reached.0;
        runner.load(from);
        loop {
            let summary = Summary::at(runner, self.look)?;
            if generation > self.reached.0 {
                self.landings.push(summary.population.clone());
            }
            self.reached = (generation, summary.population.clone());
            passed(runner, generation, &summary.population);
            if let Some(&baby) = self.summaries.get(&summary)
                && let Some(cycle) = self.confirm(runner, generation, baby)?
            {
                return Ok(cycle);
            }
            if runner.is_exploding() {
                return Ok(Finding::Explosion);
            }
            if generation >= span {
                return Ok(Finding::Nothing(runner.snapshot()?));
            }
            let count = stride.min(span - generation);
            runner.advance_to_look(count, self.look)?;
            generation += count;
        }
    }

    /// Whether the universe, at `generation`, repeats a baby step, when it has the summary of the one
    /// that is `alike`. If not, it is left as it was.
    fn confirm(
        &mut self,
        runner: &mut Runner,
        generation: u64,
        alike: u64,
    ) -> Result<Option<Finding>> {
        let now = runner.snapshot()?;
        let mut disturbed = self.look == Look::Size && self.digests.is_empty();
        if disturbed {
            runner.load(&self.start);
            for baby in 0..self.populations.len() as u64 {
                self.digests.entry(runner.snapshot()?.digest()).or_default().push(baby);
                runner.advance(1)?;
            }
        }
        let babies = match self.look {
            Look::Size => self.digests.get(&now.digest()).cloned().unwrap_or_default(),
            Look::Moments => vec![alike],
        };
        for baby in babies.into_iter().rev() {
            disturbed = true;
            let earlier = runner.after(&self.start, baby)?;
            if let Some(motion) = repetition(&earlier, &now, generation - baby) {
                let motion = least(runner, &earlier, motion)?;
                return Ok(Some(Finding::Cycle(earlier, motion)));
            }
        }
        if disturbed {
            runner.load(&now);
        }
        Ok(None)
    }
}

/// The least period of `pattern`, if it is periodic from the start with one of at most `limit`.
pub fn from_start(runner: &mut Runner, pattern: &Pattern, limit: u64) -> Result<Option<Motion>> {
    let mut stride = 8;
    loop {
        let span = limit.min(stride * stride);
        match search(runner, pattern, stride.min(span), span)? {
            Finding::Cycle(state, motion) if state.generation == pattern.generation => {
                return Ok(Some(motion));
            }
            Finding::Cycle(_, motion) => return repeats_after(runner, pattern, motion.period),
            Finding::Nothing(_) if span < limit => stride *= 4,
            _ => return Ok(None),
        }
    }
}

/// One whole round.
pub fn search(runner: &mut Runner, pattern: &Pattern, stride: u64, span: u64) -> Result<Finding> {
    let mut round = Round::new(pattern, Look::Size);
    match round.step(runner, stride)? {
        Finding::Nothing(state) if span > stride => round.leap(runner, &state, span, |_, _, _| {}),
        finding => Ok(finding),
    }
}
