//! What a search has counted, and the sum of several searches.
//!
//! A result depends only on which soups it covers, and not on how they were divided or ordered.

use std::collections::BTreeMap;

use super::range::SoupRange;
use super::symmetry::Symmetry;
use crate::analysis::{CensusEntry, names};
use crate::error::{Error, Result};
use crate::rule::Rule;

/// How many soups are remembered for each code.
pub const SAMPLES: usize = 10;

/// The objects that some soups leave, with the soups in which each was first seen.
///
/// ```
/// use lifejump::{SearchOptions, SearchResult};
///
/// let options = SearchOptions::default().root("lifejump_a").soups(5);
/// let sent = options.clone().first(5).search()?.to_json();
/// let mut all = options.search()?;
/// all.merge(&SearchResult::from_json(&sent)?)?;
/// assert_eq!(all, options.soups(10).search()?);
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SearchResult {
    pub(super) rule: String,
    pub(super) symmetry: Symmetry,
    /// In order, with no two adjacent and no soup twice. An empty range only stands alone.
    pub(super) ranges: Vec<SoupRange>,
    pub(super) unsettled: u64,
    pub(super) entries: BTreeMap<String, Entry>,
}

/// What is known of one code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Entry {
    pub count: u64,
    /// The lowest [`SAMPLES`] soups that have it, in order.
    pub samples: Vec<Sample>,
}

/// A soup. Soups sort by number first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sample {
    pub number: u64,
    pub root: String,
}

impl Sample {
    pub fn seed(&self) -> String {
        format!("{}{}", self.root, self.number)
    }
}

impl SearchResult {
    /// The rule, as it prints.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// The symmetry of the soups.
    pub fn symmetry(&self) -> Symmetry {
        self.symmetry
    }

    /// The soups that were counted: one range, unless others were merged in.
    pub fn ranges(&self) -> &[SoupRange] {
        &self.ranges
    }

    /// The root, unless the soups have several.
    pub fn root(&self) -> Option<&str> {
        let root = &self.ranges[0].root;
        self.ranges.iter().all(|range| range.root == *root).then_some(root)
    }

    /// The number of soups.
    pub fn soups(&self) -> u64 {
        self.ranges.iter().map(|range| range.soups).sum()
    }

    /// How many of the soups never settled, and so have a `yl` or `zz_` code or `PATHOLOGICAL`.
    pub fn unsettled(&self) -> u64 {
        self.unsettled
    }

    /// The sum of all counts.
    pub fn objects(&self) -> u64 {
        self.entries.values().map(|entry| entry.count).sum()
    }

    /// Every code with its count, in descending order of count and then of code.
    pub fn census(&self) -> Vec<CensusEntry> {
        let life = self.rule == Rule::life().to_string();
        let entry = |(code, entry): (&String, &Entry)| CensusEntry {
            apgcode: code.clone(),
            name: names::of(code).filter(|_| life),
            count: entry.count,
        };
        self.in_order().into_iter().map(entry).collect()
    }

    /// The seeds of the ten soups with the lowest numbers that leave `code`, or of all if fewer do.
    pub fn samples(&self, code: &str) -> Vec<String> {
        self.entries.get(code).iter().flat_map(|entry| &entry.samples).map(Sample::seed).collect()
    }

    /// Adds the soups of `other`.
    ///
    /// # Errors
    /// [`Invalid`](Error::Invalid), with nothing changed, if the rules or symmetries differ or a
    /// soup is in both.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.check_kind(&other.rule, other.symmetry)?;
        for (ours, theirs) in [(self.soups(), other.soups()), (self.objects(), other.objects())] {
            ours.checked_add(theirs).ok_or(Error::Limit("a total would pass 2^64".into()))?;
        }
        self.ranges = joined(self.ranges.clone(), &other.ranges)?;
        self.unsettled += other.unsettled;
        for (code, entry) in &other.entries {
            self.add(code, entry.count, entry.samples.iter().cloned());
        }
        Ok(())
    }

    pub(super) fn check_kind(&self, rule: &str, symmetry: Symmetry) -> Result<()> {
        let differ = |what, ours: &str, theirs: &str| match ours == theirs {
            true => Ok(()),
            false => Err(Error::Invalid(format!("the {what} differ: {ours} and {theirs}"))),
        };
        differ("rules", &self.rule, rule)?;
        differ("symmetries", &self.symmetry.to_string(), &symmetry.to_string())
    }

    pub(super) fn add(&mut self, code: &str, count: u64, samples: impl Iterator<Item = Sample>) {
        let entry = self.entries.entry(code.into()).or_default();
        entry.count += count;
        entry.samples.extend(samples);
        entry.samples.sort_unstable();
        entry.samples.truncate(SAMPLES);
    }

    pub(super) fn in_order(&self) -> Vec<(&String, &Entry)> {
        let mut entries: Vec<_> = self.entries.iter().rev().collect();
        entries.sort_by_key(|(_, entry)| std::cmp::Reverse(entry.count));
        entries
    }
}

/// `ranges` with `more`, in the form that a result keeps.
pub(super) fn joined(mut ranges: Vec<SoupRange>, more: &[SoupRange]) -> Result<Vec<SoupRange>> {
    for range in more {
        if let Some(seed) = ranges.iter().find_map(|known| known.shared_seed(range)) {
            return Err(Error::Invalid(format!("the soup {seed} would be counted twice")));
        }
        ranges.push(range.clone());
    }
    ranges.sort_unstable();
    if ranges.iter().any(|range| range.soups > 0) {
        ranges.retain(|range| range.soups > 0);
    } else {
        ranges.truncate(1);
    }
    ranges.dedup_by(|next, last| {
        let adjacent = last.root == next.root && last.end() == next.first;
        last.soups += if adjacent { next.soups } else { 0 };
        adjacent
    });
    Ok(ranges)
}
