//! What a running search tells its caller, and which finds are worth telling.

use std::sync::Arc;

use super::each::SoupCensus;
use super::entries::Sample;
use super::list::MAX_NOTES;
use super::result::SearchResult;
use super::tally::Subtotal;
use super::worker::Answer;
use crate::error::Result;

/// An object that turns up within this many soups is not rare.
const COMMON_WITHIN: u64 = 1000;
/// Smaller still lifes are new too often to be news.
const LARGE_STILL_LIFE: u64 = 30;
/// A soup that lasts fewer generations is not long-lived.
const LONG_LIFE: u64 = 10_000;

/// Where a search has got to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SearchProgress<'a> {
    /// All soups so far, with none left out between the first and the last.
    pub result: &'a SearchResult,
    /// What has turned up since the last report.
    pub discoveries: &'a [Discovery],
    /// The soups since then that [`SearchOptions::each`](crate::SearchOptions::each) asks for, in order.
    pub soups: &'a [SoupCensus],
    /// What a user should know about how a list was read, and has not been told yet.
    pub notes: &'a [String],
}

/// Something unusual, with the seed of its soup. In a list that is the root, if any, and its number.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Discovery {
    /// The first copy of an object that the first thousand soups lack and that is neither of period
    /// 2 nor a still life of under 30 cells, or the first soup to get some other kind of code.
    #[non_exhaustive]
    Rare {
        /// The code in the census.
        code: String,
        /// The soup's seed.
        seed: String,
    },
    /// A soup that lasts 10,000 generations or more, and longer than any since the search was
    /// started or resumed.
    #[non_exhaustive]
    LongLived {
        /// Its lifespan, roughly: it was seen to have settled by then.
        generations: u64,
        /// The soup's seed.
        seed: String,
    },
}

/// Extends a result by runs of soups, and notes the discoveries in them.
pub(super) struct Collector<'a> {
    pub result: &'a mut SearchResult,
    discoveries: Vec<Discovery>,
    pub soups: Vec<SoupCensus>,
    pub notes: Vec<String>,
    /// How many more notes about patterns are given.
    notes_left: usize,
    longest: u64,
    /// The copy that all samples share.
    root: Arc<str>,
}

impl<'a> Collector<'a> {
    pub fn new(result: &'a mut SearchResult) -> Self {
        let root = result.ranges[0].root.as_str().into();
        Self {
            result,
            discoveries: Vec::new(),
            soups: Vec::new(),
            notes: Vec::new(),
            notes_left: MAX_NOTES,
            longest: LONG_LIFE - 1,
            root,
        }
    }

    /// The number of the next soup.
    pub fn end(&self) -> u64 {
        self.result.ranges[0].end()
    }

    /// Tells `on_progress` what is new since the last time.
    pub fn report(&mut self, on_progress: &mut dyn FnMut(&SearchProgress)) {
        let Self { result, discoveries, soups, notes, .. } = self;
        on_progress(&SearchProgress { result, discoveries, soups, notes });
        discoveries.clear();
        soups.clear();
        notes.clear();
    }

    /// Adds the next soups, and fails if the one after them could not be read.
    pub fn add(&mut self, mut answer: Answer) -> Result<()> {
        for part in answer.parts {
            if let Some(sum) = self.result.list {
                self.result.list = Some(sum.wrapping_add(part.fingerprint));
                self.result.admit_rule(&part.rule.to_string(), part.rule.table_digest());
            }
            self.add_counts(part.subtotal);
            self.soups.extend(part.each);
        }
        answer.notes.truncate(self.notes_left);
        self.notes_left -= answer.notes.len();
        self.notes.extend(answer.notes);
        answer.fault.map_or(Ok(()), Err)
    }

    fn add_counts(&mut self, subtotal: Subtotal) {
        let start = self.result.ranges[0].first;
        let sample = |number| Sample { number, root: self.root.clone() };
        for count in subtotal.counts {
            let first = count.soups[0];
            if self.result.entries.get(&count.code).is_none() && is_rare(&count.code, first - start)
            {
                let seed = sample(first).seed();
                self.discoveries.push(Discovery::Rare { code: count.code.clone(), seed });
            }
            self.result.entries.add(&count.code, count.copies, count.soups.into_iter().map(sample));
        }
        let (generations, soup) = subtotal.longest;
        if generations > self.longest {
            self.longest = generations;
            self.discoveries.push(Discovery::LongLived { generations, seed: sample(soup).seed() });
        }
        self.result.unsettled += subtotal.unsettled;
        self.result.ranges[0].soups += subtotal.soups;
    }
}

/// Whether `code` is rare, given that `without` soups went by without it.
fn is_rare(code: &str, without: u64) -> bool {
    let prefix = code.split('_').next().unwrap_or_default();
    let small = |cells: &str| cells.parse().is_ok_and(|cells: u64| cells < LARGE_STILL_LIFE);
    let plain = prefix == "xp2" || prefix.strip_prefix("xs").is_some_and(small);
    !code.starts_with('x') || (without >= COMMON_WITHIN && !plain)
}
