//! Brings a result of release 0.1.0 up to date, where that can be done.
//!
//! That release spelt some codes differently, took some objects for one that are several, laid some
//! soups as their mirror images, and counted marks. A result that cannot be converted stays whole, and
//! is kept apart from newer ones.

use std::fmt;

use super::entries::Entries;
use super::range::SoupRange;
use super::result::SearchResult;
use super::{old_codes, symmetry};
use crate::rule::Rule;

/// Why a result is still as release 0.1.0 wrote it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outdated {
    RuleNotFound,
    Marks,
    Codes,
}

impl fmt::Display for Outdated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::RuleNotFound => "its codes are converted only where its rule is found",
            Self::Marks => "it counted the marks with the objects",
            Self::Codes => "it has an object that this rule does not have",
        })
    }
}

impl SearchResult {
    /// Converts an outdated result if `rule` is the one that it names. It does not say what its table
    /// was, so the name has to be trusted.
    pub(super) fn upgrade(&mut self, rule: &Rule) {
        if self.outdated.is_none() {
            return;
        }
        if self.rule.parse().is_ok_and(|named: Rule| named.marks().is_some()) {
            self.outdated = Some(Outdated::Marks);
            return;
        }
        if self.rule != rule.to_string() {
            return;
        }
        // All codes change or none does. To keep the new ones from this pass would take memory.
        let objects = self.entries.iter().try_fold(0u64, |sum, (code, entry)| {
            let parts = old_codes::convert(code, rule)?.len() as u64;
            sum.checked_add(entry.count.checked_mul(parts)?)
        });
        if objects.is_none() {
            self.outdated = Some(Outdated::Codes);
            return;
        }
        for (old, entry) in self.entries.drain() {
            for code in old_codes::convert(&old, rule).into_iter().flatten() {
                self.entries.add(&code, entry.count, entry.samples.iter().cloned());
            }
        }
        // That release never mirrored a soup, so its soups are the mirror images of today's.
        if symmetry::is_mirrored(rule) && self.soups() > 0 {
            self.mirrored = self.ranges.clone();
        }
        self.table = rule.table_digest();
        self.outdated = None;
    }

    /// This result under `rule` with no soup counted yet, if it is one range of soups that release
    /// 0.1.0 counted with marks on that rule. Those counts cannot be converted: a ship's trail made its
    /// soup pass for one that grows.
    pub(super) fn restarted(&self, rule: &Rule) -> Option<Self> {
        let [range] = &self.ranges[..] else { return None };
        let named: Rule = self.rule.parse().ok()?;
        if self.outdated != Some(Outdated::Marks) || named.base() != *rule {
            return None;
        }
        Some(Self {
            rule: rule.to_string(),
            ranges: vec![SoupRange { soups: 0, ..range.clone() }],
            mirrored: Vec::new(),
            unsettled: 0,
            entries: Entries::default(),
            outdated: None,
            ..*self
        })
    }
}
