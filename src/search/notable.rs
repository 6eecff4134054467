//! The extra entries with which Catagolue marks a soup of Life that ends large, late or empty.

use super::job::Job;
use super::tally::Ending;
use crate::error::Result;
use crate::universe::Universe;

/// The least final population of a `megasized` soup.
const MEGASIZED: u64 = 3000;
/// The least lifespan of a `methuselah`, and of a `messless` soup, which leaves nothing.
const METHUSELAH: u64 = 25_000;
const MESSLESS: u64 = 500;
/// The longest period that is looked for in a population.
const MAX_PERIOD: usize = 4000;

/// The extra codes of the soup numbered `soup`, which came to this `ending`.
#[inline]
pub fn codes(job: &Job, soup: u64, ending: Ending) -> Result<Vec<String>> {
    let mut codes = Vec::new();
    if !job.is_life {
        return Ok(codes);
    }
    if ending.population >= MEGASIZED {
        codes.push(format!("megasized_{}h", ending.population / 100));
    }
    let died = ending.population == 0;
    if ending.generations >= if died { MESSLESS } else { METHUSELAH } {
        let after = if died { 2 } else { 2 * MAX_PERIOD };
        let mut universe = Universe::with_limits(job.soup(soup)?, job.limits());
        let populations =
            (0..ending.generations as usize + after).map(|_| job.sample(&mut universe, 1));
        let populations = populations.collect::<Result<Vec<_>>>()?;
        let lifespan = periodic_from(&populations, after / 2) as u64;
        if lifespan >= METHUSELAH {
            codes.push(format!("methuselah_{}k", lifespan / 1000));
        }
        if died && lifespan >= MESSLESS {
            codes.push(format!("messless_{}h", lifespan / 100));
        }
    }
    Ok(codes)
}

/// The first generation from which `populations` have a period of at most `longest`.
fn periodic_from(populations: &[u64], longest: usize) -> usize {
    let start = |period: usize| {
        let mut pairs = populations.iter().zip(&populations[period..]);
        pairs.rposition(|(now, later)| now != later).map_or(0, |last| last + 1)
    };
    (1..=longest).map(start).find(|start| start + 2 * longest <= populations.len()).unwrap_or(0)
}
