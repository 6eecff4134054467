//! Checks the census of a search against `identify`, which runs each soup by itself.
//!
//! Run it with `cargo run --release --example check_search -- 100000`, for that many soups.

use std::collections::BTreeMap;
use std::error::Error;

use lifejump::{IdentifyOptions, Limits, Rule, SearchOptions, Symmetry, Universe};

const ROOT: &str = "lifejump_a";
/// The most soups whose censuses are compared as one sum.
const RUN: u64 = 50;

fn main() -> Result<(), Box<dyn Error>> {
    let soups: u64 = std::env::args().nth(1).map_or(Ok(1000), |soups| soups.parse())?;
    let limits = Limits::default().threads(1);
    let identify = IdentifyOptions::default().limits(limits);
    let (mut first, mut agreed) = (0, 0);
    while first < soups {
        let (mut expected, mut end) = (BTreeMap::new(), first);
        while end < soups.min(first + RUN) {
            let soup = Symmetry::default().soup(&format!("{ROOT}{end}"), Rule::life())?;
            // Starting late spares it the search for the exact lifespan.
            let mut universe = Universe::with_limits(soup, limits);
            universe.advance(4096)?;
            let Some(census) = identify.identify(&universe.into_pattern()?)?.census else { break };
            for entry in census {
                *expected.entry(entry.apgcode).or_default() += entry.count;
            }
            end += 1;
        }
        let options = SearchOptions::default().root(ROOT).first(first).soups(end - first);
        let found = options.limits(limits).search()?.census().into_iter();
        let objects = found.filter(|entry| entry.apgcode.starts_with('x'));
        if expected != BTreeMap::from_iter(objects.map(|entry| (entry.apgcode, entry.count))) {
            return Err(format!("the soups from {first} to {} differ", end - 1).into());
        }
        agreed += end - first;
        if end < soups.min(first + RUN) {
            println!("soup {end} never settles");
            end += 1;
        }
        first = end;
    }
    println!("{agreed} soups agree");
    Ok(())
}
