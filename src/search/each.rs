//! The census of each soup by itself.

use std::cmp::Reverse;

use super::plan::Plan;
use super::soups::Soups;
use super::tally::{Addition, Tally};
use crate::analysis::{CensusEntry, names};
use crate::context::pipeline::Queued;
use crate::error::Result;
use crate::pattern::Pattern;
use crate::record::{Record, Value};

/// What one soup, or one pattern of a list, leaves.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SoupCensus {
    /// Its number.
    pub index: u64,
    /// The soup as it starts.
    pub pattern: Pattern,
    /// Its codes, in descending order of count and then of code.
    pub census: Vec<CensusEntry>,
}

impl SoupCensus {
    #[doc(hidden)]
    pub fn record(&self) -> Record {
        let counts = self.census.iter().map(|entry| (entry.apgcode.clone(), entry.count));
        Record::new("SoupCensus")
            .with("index", self.index)
            .with("rule", self.pattern.rule())
            .with("pattern", &self.pattern)
            .with("census", Value::Census(counts.collect()))
    }
}

impl Queued for SoupCensus {
    fn bytes(&self) -> u64 {
        let of_entry = |entry: &CensusEntry| size_of::<CensusEntry>() + entry.apgcode.len();
        let own = size_of::<Self>() + self.census.iter().map(of_entry).sum::<usize>();
        own as u64 + self.pattern.memory()
    }
}

/// Those of `soups` that the plan wants, in order. `tally` has just counted them.
pub fn censuses(plan: &Plan, soups: &Soups, tally: &mut Tally) -> Result<Vec<SoupCensus>> {
    let Some(wanted) = &plan.wanted else { return Ok(Vec::new()) };
    let mut additions = tally.take_additions();
    additions.sort_unstable_by_key(|addition| addition.soup);
    let mut rest = &mut additions[..];
    let mut censuses = Vec::new();
    for index in soups.numbers() {
        let length = rest.iter().take_while(|addition| addition.soup == index).count();
        let own = rest.split_off_mut(..length).expect("it has that many");
        let is_wanted = |addition: &Addition| wanted.contains(tally.code(addition.id));
        if wanted.is_empty() || own.iter().any(is_wanted) {
            let pattern = soups.pattern(index, plan)?;
            censuses.push(SoupCensus { index, pattern, census: census(plan, own, tally) });
        }
    }
    Ok(censuses)
}

fn census(plan: &Plan, additions: &mut [Addition], tally: &Tally) -> Vec<CensusEntry> {
    additions.sort_unstable_by_key(|addition| Reverse(tally.code(addition.id)));
    let entry = |same: &[Addition]| {
        let code = tally.code(same[0].id);
        CensusEntry {
            apgcode: code.into(),
            name: if plan.is_life { names::of(code) } else { None },
            count: same.iter().map(|addition| addition.copies).sum(),
        }
    };
    let mut census = Vec::from_iter(additions.chunk_by(|a, b| a.id == b.id).map(entry));
    census.sort_by_key(|entry| Reverse(entry.count));
    census
}
