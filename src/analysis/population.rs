//! What the population over time suggests. It proves nothing, but tells which proof is worth trying.

use hashbrown::HashMap;
use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::runner::Runner;
use crate::error::Result;
use crate::pattern::Pattern;

/// The most periods that [`long_period`] tries by running them.
const MAX_CANDIDATES: usize = 24;

/// The longest period of the objects in a stream that is looked for.
const MAX_COMMON_PERIOD: usize = 1 << 10;

/// The populations of a growing pattern may stray from their curve by this share of its rise.
const TOLERANCE: f64 = 0.04;

/// How many of `values`, from the first on, are each equal to the one `lag` places later.
pub fn repeating(values: impl Iterator<Item: PartialEq> + Clone, lag: usize) -> usize {
    let pairs = values.clone().zip(values.skip(lag));
    pairs.take_while(|(value, later)| value == later).count()
}

/// The least period of up to `longest` for which the last `evidence(period)` of `values` are each
/// equal to the one a period before.
pub fn least_period<T: PartialEq>(
    values: &[T],
    longest: usize,
    evidence: impl Fn(usize) -> usize,
) -> Option<usize> {
    (1..=longest).find(|&period| repeating(values.iter().rev(), period) >= evidence(period))
}

/// A period in the changes of a population that is not shrinking.
#[derive(Clone, Copy)]
pub struct ShortPeriod {
    pub period: u64,
    pub grows: bool,
}

/// The least period that the changes in consecutive `populations` go through at least twice.
pub fn short_period(populations: &[BigUint]) -> Option<ShortPeriod> {
    let change = |pair: &[BigUint]| BigInt::from(pair[1].clone()) - BigInt::from(pair[0].clone());
    let changes: Vec<BigInt> = populations.windows(2).map(change).collect();
    let period = least_period(&changes, changes.len() / 2, |period| changes.len() - period)?;
    let grows = populations[period] > populations[0];
    (populations[period] >= populations[0]).then_some(ShortPeriod { period: period as u64, grows })
}

/// A period of up to about `stride` squared in which the population of `state` grows by a fixed
/// amount.
///
/// The changes over three strides in a row are the same a period later. So those that follow each
/// of the baby steps are remembered, and those that follow each leap are looked up.
pub fn long_period(runner: &mut Runner, state: &Pattern, stride: usize) -> Result<Option<u64>> {
    let changes = |values: [i128; 4]| [1, 2, 3].map(|i| values[i] - values[i - 1]);
    let mut steps = populations(runner, state, 1, 4 * stride)?;
    let unit = common_period(&steps);
    let stride = stride / unit.isqrt() + usize::from(unit > 1);
    if unit > 1 {
        steps = populations(runner, state, unit as u64, 4 * stride)?;
    }
    let leaps = populations(runner, state, (unit * stride) as u64, stride + 4)?;
    let mut seen = HashMap::<_, Vec<usize>>::new();
    for step in (0..stride).rev() {
        seen.entry(changes([0, 1, 2, 3].map(|i| steps[step + i * stride]))).or_default().push(step);
    }
    let matches = |leap: usize| {
        let found = seen.get(&changes([0, 1, 2, 3].map(|i| leaps[leap + i])));
        let (steps, leaps) = (&steps, &leaps);
        found
            .into_iter()
            .flatten()
            .map(move |&it| ((leap * stride - it) * unit, leaps[leap] - steps[it]))
    };
    let candidates = (1..=stride).flat_map(matches).filter(|&(_, gain)| gain > 0);
    for (period, gain) in candidates.take(MAX_CANDIDATES) {
        if steady_gain(runner, state, period as u64)? == Some(gain) {
            return Ok(Some(period as u64));
        }
    }
    Ok(None)
}

/// The period of the objects that a stream has piled up, or 1. If they are in step, they swing the
/// population more and more, and only samples that are whole periods apart can be compared.
fn common_period(populations: &[i128]) -> usize {
    let swing = |lag: usize| {
        let changes = || populations.iter().zip(&populations[lag..]).map(|(a, b)| b - a);
        changes().max().unwrap_or(0) - changes().min().unwrap_or(0)
    };
    let swings = Vec::from_iter((1..=(populations.len() / 2).min(MAX_COMMON_PERIOD)).map(swing));
    let (least, most) = (swings.iter().min().unwrap_or(&0), swings.iter().max().unwrap_or(&0));
    swings.iter().position(|swing| *swing <= 3 * least && 4 * swing < *most).map_or(1, |it| it + 1)
}

/// What the population of `state` gains in a `period`, if it gains the same in each of the next few.
pub fn steady_gain(runner: &mut Runner, state: &Pattern, period: u64) -> Result<Option<i128>> {
    runner.load(state);
    let mut before = current(runner)?;
    let mut gain = None;
    for _ in 0..3 {
        runner.advance(period)?;
        let after = current(runner)?;
        if after <= before || *gain.get_or_insert(after - before) != after - before {
            return Ok(None);
        }
        before = after;
    }
    Ok(gain)
}

fn current(runner: &mut Runner) -> Result<i128> {
    Ok(runner.universe.population()?.to_i128().unwrap_or(i128::MAX))
}

/// The first `count` populations of `state`, `step` generations apart.
fn populations(runner: &mut Runner, state: &Pattern, step: u64, count: usize) -> Result<Vec<i128>> {
    runner.load(state);
    let sample = |index| {
        runner.advance(if index == 0 { 0 } else { step })?;
        current(runner)
    };
    (0..count).map(sample).collect()
}

/// The population at some generations, in order. There is always one.
pub struct Samples(Vec<(u64, BigUint)>);

impl Samples {
    pub fn new(population: BigUint) -> Self {
        Self(vec![(0, population)])
    }

    pub fn last(&self) -> &(u64, BigUint) {
        &self.0[self.0.len() - 1]
    }

    /// Adds a sample, unless a later one is there already.
    pub fn push(&mut self, time: u64, population: BigUint) {
        if self.last().0 < time {
            self.0.push((time, population));
        }
    }

    /// The population at `time`, on the straight line between the samples around it.
    fn at(&self, time: f64) -> f64 {
        let after = self.0.partition_point(|sample| (sample.0 as f64) < time).max(1);
        let point = |index: usize| {
            let (time, population) = &self.0[index.min(self.0.len() - 1)];
            (*time as f64, population.to_f64().unwrap_or(f64::INFINITY))
        };
        let ((t0, p0), (t1, p1)) = (point(after - 1), point(after));
        if t1 > t0 { p0 + (p1 - p0) * (time - t0) / (t1 - t0) } else { p0 }
    }

    /// The factor by which the population grew over the last half of the run.
    pub fn factor(&self) -> f64 {
        let end = self.last().0 as f64;
        self.at(end) / self.at(end / 2.0)
    }

    /// The power k for which a + b t^k fits every sample of the last three doublings of the time,
    /// if there is one. It is 0 if the population stayed within a narrow range.
    pub fn power(&self) -> Option<f64> {
        let end = self.last().0 as f64;
        let recent = || self.0.iter().map(|it| it.0 as f64).filter(|&time| time >= end / 8.0);
        if recent().count() < 8 {
            return None;
        }
        let [p0, p1, p2, p3] = [8.0, 4.0, 2.0, 1.0].map(|part| self.at(end / part));
        let range = |early: bool| {
            let half = recent().filter(|&time| (time < end / 2.0) == early).map(|it| self.at(it));
            half.fold((f64::INFINITY, 0.0), |(low, high), it| (it.min(low), it.max(high)))
        };
        let ((low, high), (late_low, late_high)) = (range(true), range(false));
        if low <= late_low && late_high <= high && high - low <= TOLERANCE * high {
            return Some(0.0);
        }
        // Differences leave out the constant, which would pull the power of a large rake down.
        let (earlier, power) = (((p2 - p1) / (p1 - p0)).log2(), ((p3 - p2) / (p2 - p1)).log2());
        let curve = |time: f64| {
            p3 - (p3 - p2) * (1.0 - (time / end).powf(power)) / (1.0 - 0.5f64.powf(power))
        };
        let fits = |time: f64| (self.at(time) - curve(time)).abs() <= TOLERANCE * (p3 - p0);
        (power > 0.2 && (power - earlier).abs() <= 0.15 && recent().all(fits)).then_some(power)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn power(population: impl Fn(u64) -> u64) -> Option<f64> {
        let mut samples = Samples::new(population(0).into());
        (1..=64).for_each(|step| samples.push(step * 100, population(step * 100).into()));
        samples.power().map(|power| (power * 100.0).round() / 100.0)
    }

    #[test]
    fn a_power_is_given_only_where_one_fits() {
        assert_eq!(power(|time| 50_000 + time), Some(1.0));
        assert_eq!(power(|time| 7 + time * time), Some(2.0));
        assert_eq!(power(|time| 1000 + time % 3), Some(0.0));
        assert_eq!(power(|time| 4u64.pow(time.count_ones())), None);
        assert_eq!(power(|time| time.min(3000)), None);
        assert_eq!(power(|time| 10_000 - time), None);
    }
}
