//! What a search has counted, and the sum of several searches.
//!
//! A result depends only on which soups it covers, and not on how they were divided or ordered.

use std::cmp::Reverse;

use super::entries::{Entries, Entry, Sample};
use super::range::SoupRange;
use super::symmetry::Symmetry;
use super::upgrade::Outdated;
use crate::analysis::{CensusEntry, names};
use crate::error::{Error, Result};
use crate::rule::{Rule, TableDigest};

/// What stands for the rule of a list whose patterns have different ones. No rule is spelt so.
const SEVERAL_RULES: &str = "several rules";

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
    /// What the rule does, if it is a table. Then its name is only a label.
    pub(super) table: Option<TableDigest>,
    pub(super) symmetry: Symmetry,
    /// If the soups are from a list: the sum of their fingerprints, by which it is known again.
    pub(super) list: Option<u64>,
    /// In order, with no two adjacent and no soup twice. An empty range only stands alone.
    pub(super) ranges: Vec<SoupRange>,
    /// Those of the soups that were laid as their mirror images, in the same form, or none.
    pub(super) mirrored: Vec<SoupRange>,
    pub(super) unsettled: u64,
    pub(super) entries: Entries,
    pub(super) outdated: Option<Outdated>,
}

impl SearchResult {
    /// The rule, as it prints, or `several rules` if those of a list differ.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// Whether the soups are the patterns of a list.
    pub fn is_of_list(&self) -> bool {
        self.list.is_some()
    }

    /// The symmetry of the soups, which for a list is `C1`.
    pub fn symmetry(&self) -> Symmetry {
        self.symmetry
    }

    /// The soups that were counted: one range, unless others were merged in.
    pub fn ranges(&self) -> &[SoupRange] {
        &self.ranges
    }

    /// The soups that release 0.1.0 counted as the left-right mirror images of what their seeds give
    /// now. There are none under a rule that has that mirror.
    pub fn mirrored(&self) -> &[SoupRange] {
        &self.mirrored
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
        self.entries.iter().map(|(_, entry)| entry.count).sum()
    }

    /// Every code with its count, in descending order of count and then of code.
    pub fn census(&self) -> Vec<CensusEntry> {
        self.iter().collect()
    }

    /// The entries of the [`census`](Self::census), each made only when it is asked for.
    pub fn iter(&self) -> impl Iterator<Item = CensusEntry> {
        let is_life = self.table.is_none() && self.rule == Rule::life().to_string();
        self.in_order().into_iter().map(move |(code, entry)| CensusEntry {
            apgcode: code.to_string(),
            name: if is_life { names::of(code) } else { None },
            count: entry.count,
        })
    }

    /// The bytes that it takes, which grow with the number of codes.
    pub fn memory(&self) -> u64 {
        self.entries.bytes()
    }

    /// The seeds of the ten soups with the lowest numbers that leave `code`, or of all if fewer do.
    pub fn samples(&self, code: &str) -> Vec<String> {
        self.entries.get(code).iter().flat_map(|entry| &entry.samples).map(Sample::seed).collect()
    }

    /// Adds the soups of `other`.
    ///
    /// # Errors
    /// [`Invalid`](Error::Invalid), with nothing changed, if the rules or symmetries differ, a soup
    /// is in both, or only one has the codes of release 0.1.0. Rule tables are the same if they do the
    /// same, whatever their names. The results of lists add up under any rules, but not with those
    /// of random soups; two lists are told apart by their roots.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.merge_all_but_entries(other)?;
        for (code, entry) in other.entries.iter() {
            self.entries.add(code, entry.count, entry.samples.iter().cloned());
        }
        Ok(())
    }

    /// Like [`merge`](Self::merge), but takes no more [`memory`](Self::memory) than the two hold.
    pub fn absorb(&mut self, mut other: Self) -> Result<()> {
        self.merge_all_but_entries(&other)?;
        for (code, entry) in other.entries.drain() {
            self.entries.add(&code, entry.count, entry.samples);
        }
        Ok(())
    }

    fn merge_all_but_entries(&mut self, other: &Self) -> Result<()> {
        self.check_kind(other)?;
        for (ours, theirs) in [(self.soups(), other.soups()), (self.objects(), other.objects())] {
            ours.checked_add(theirs).ok_or(Error::Limit("a total would pass 2^64".into()))?;
        }
        let ranges = joined(self.ranges.clone(), &other.ranges)?;
        self.mirrored = joined(self.mirrored.clone(), &other.mirrored)?;
        if self.list.is_none() || other.soups() > 0 {
            self.admit_rule(&other.rule, other.table);
        }
        self.list = self.list.zip(other.list).map(|(ours, theirs)| ours.wrapping_add(theirs));
        self.ranges = ranges;
        self.unsettled += other.unsettled;
        Ok(())
    }

    /// Takes note that soups of this rule are about to be added. Only in a list can it be another.
    pub(super) fn admit_rule(&mut self, rule: &str, table: Option<TableDigest>) {
        let is_first = self.list.is_some() && self.soups() == 0;
        let is_same = self.table == table && self.is_named(rule, table);
        // Of two names for one table, the same is kept in whichever order they come.
        if is_first || (is_same && *rule < *self.rule) {
            self.rule = rule.into();
            self.table = table;
        } else if !is_same {
            self.rule = SEVERAL_RULES.into();
            self.table = None;
        }
    }

    /// Whether `rule` is the name of this one's rule, or another name for its table.
    fn is_named(&self, rule: &str, table: Option<TableDigest>) -> bool {
        let is_same_table = table.is_some() && self.table == table;
        self.rule == rule || (is_same_table && grid_of(&self.rule) == grid_of(rule))
    }

    /// Fails unless a seed and a code mean the same in both.
    pub(super) fn check_kind(&self, other: &Self) -> Result<()> {
        let (ours, theirs) = (&self.rule, &other.rule);
        let cause = match (self.outdated, other.outdated) {
            _ if self.is_of_list() && other.is_of_list() => return Ok(()),
            _ if self.is_of_list() || other.is_of_list() => {
                "one is of a list, and the other of random soups".into()
            }
            // A newer result never names a rule with marks, but its user may well have.
            (Some(Outdated::Marks), None) => self.kept_apart(Outdated::Marks),
            (None, Some(Outdated::Marks)) => other.kept_apart(Outdated::Marks),
            _ if !self.is_named(theirs, other.table) => {
                format!("the rules differ: {ours} and {theirs}")
            }
            (Some(why), None) | (None, Some(why)) => self.kept_apart(why),
            _ if self.table != other.table => {
                format!("the rules differ: they are two definitions of {ours}")
            }
            _ if self.symmetry != other.symmetry => {
                format!("the symmetries differ: {} and {}", self.symmetry, other.symmetry)
            }
            _ => return Ok(()),
        };
        Err(Error::Invalid(cause))
    }

    fn kept_apart(&self, why: Outdated) -> String {
        format!("no newer soups can be added to release 0.1.0's result for {}: {why}", self.rule)
    }

    /// In descending order of count and then of code.
    pub(super) fn in_order(&self) -> Vec<(&str, &Entry)> {
        let mut entries = Vec::from_iter(self.entries.iter());
        entries.sort_unstable_by_key(|&(code, entry)| Reverse((entry.count, code)));
        entries
    }
}

/// What follows the colon in the spelling of a rule.
fn grid_of(rule: &str) -> Option<&str> {
    rule.split_once(':').map(|(_, grid)| grid)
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
