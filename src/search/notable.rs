//! The extra entries with which Catagolue marks a soup of Life that ends large, late or empty.

use super::plan::Plan;
use super::tally::Ending;
use crate::analysis::population;
use crate::error::Result;
use crate::pattern::Pattern;
use crate::universe::Universe;

/// The least final population of a `megasized` soup.
const MEGASIZED: u64 = 3000;
/// The least lifespan of a `methuselah`, and of a `messless` soup, which leaves nothing.
const METHUSELAH: u64 = 25_000;
const MESSLESS: u64 = 500;
/// The longest period that is looked for in a population.
const MAX_PERIOD: usize = 4000;

/// The extra codes of the soup that `start` gives, which came to this `ending`.
#[inline]
pub fn codes(
    plan: &Plan,
    start: impl Fn() -> Result<Pattern>,
    ending: Ending,
) -> Result<Vec<String>> {
    let mut codes = Vec::new();
    if !plan.is_life {
        return Ok(codes);
    }
    if ending.population >= MEGASIZED {
        codes.push(format!("megasized_{}h", ending.population / 100));
    }
    let died = ending.population == 0;
    if ending.generations >= if died { MESSLESS } else { METHUSELAH } {
        let lifespan = lifespan(plan, start()?, ending)?;
        if lifespan >= METHUSELAH {
            codes.push(format!("methuselah_{}k", lifespan / 1000));
        }
        if died && lifespan >= MESSLESS {
            codes.push(format!("messless_{}h", lifespan / 100));
        }
    }
    Ok(codes)
}

/// The first generation from which the population of `soup` is periodic.
fn lifespan(plan: &Plan, soup: Pattern, ending: Ending) -> Result<u64> {
    let longest = if ending.population == 0 { 1 } else { MAX_PERIOD };
    let mut universe = Universe::with_context(soup, plan.context());
    let generations = 0..ending.generations as usize + 2 * longest;
    let populations = generations.map(|_| plan.sample(&mut universe, 1));
    let populations = populations.collect::<Result<Vec<_>>>()?;
    let since_ending = |period: usize| 2 * longest - period;
    let Some(period) = population::least_period(&populations, longest, since_ending) else {
        return Ok(0);
    };
    let repeating = population::repeating(populations.iter().rev(), period);
    Ok((populations.len() - period - repeating) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rule;

    #[test]
    fn lifespans_are_those_of_the_r_pentomino_and_diehard() {
        let plan = Plan::new(Rule::life(), Default::default(), 1 << 30, &crate::Context::default());
        let of = |rle: &str, generations, population| {
            lifespan(&plan, rle.parse().unwrap(), Ending { generations, population }).unwrap()
        };
        assert_eq!(of("b2o$2o$bo!", 1152, 116), 1103);
        assert_eq!(of("6bo$2o$bo3b3o!", 144, 0), 130);
    }
}
