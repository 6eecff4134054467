//! Checks a period that the caller names, which may be far longer than any search would find.

use num_bigint::BigUint;
use num_traits::{One, Pow, Zero};

use super::identity::Cycle;
use super::period;
use super::runner::Runner;
use crate::error::Result;
use crate::pattern::Pattern;

/// Primes below this are divided out of a period. What is left is tried as one factor.
const LARGEST_PRIME: u32 = 1 << 20;

/// How `later`, which is `period` generations after `pattern`, repeats it, if it does.
pub fn cycle(pattern: &Pattern, later: &Pattern, period: &BigUint) -> Option<Cycle> {
    let offset = period::displacement(pattern, later, period.bit(0))?;
    Some(Cycle { period: period.clone(), dx: offset.x, dy: offset.y })
}

/// The least period of `pattern`, which is known to repeat by `known`.
pub fn least(runner: &mut Runner, pattern: &Pattern, mut known: Cycle) -> Result<Cycle> {
    for (factor, power) in factors(known.period.clone()) {
        // Bisects how often the factor can go, starting with once: most named periods are least.
        let (full, mut good, mut bad) = (known.period.clone(), 0, power + 1);
        while bad - good > 1 {
            let times = if good == 0 { 1 } else { good + (bad - good) / 2 };
            let period = &full / Pow::pow(&factor, times);
            match cycle(pattern, &runner.after_uncounted(pattern, &period)?, &period) {
                Some(shorter) => (known, good) = (shorter, times),
                None => bad = times,
            }
        }
    }
    Ok(known)
}

/// The factors of `number`, which is not 0, with their powers.
fn factors(mut number: BigUint) -> Vec<(BigUint, u32)> {
    let mut factors = Vec::new();
    for candidate in 2..LARGEST_PRIME {
        if number < BigUint::from(u64::from(candidate).pow(2)) {
            break;
        }
        let mut power = 0;
        while (&number % candidate).is_zero() {
            number /= candidate;
            power += 1;
        }
        if power > 0 {
            factors.push((candidate.into(), power));
        }
    }
    factors.extend((!number.is_one()).then_some((number, 1)));
    factors
}
