//! Brings a result of release 0.1.0 up to date, where that can be done.
//!
//! That release spelt some codes differently, laid some soups as their mirror images, and counted
//! marks. A result that cannot be converted stays whole, and is kept apart from newer ones.

use std::fmt;

use super::old_codes;
use super::result::SearchResult;
use crate::rule::Rule;

/// Why a result is still as release 0.1.0 wrote it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outdated {
    RuleNotFound,
    Marks,
    Soups,
    Codes,
}

impl fmt::Display for Outdated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::RuleNotFound => "its codes are converted only where its rule is found",
            Self::Marks => "it counted the marks with the objects",
            Self::Soups => "its seeds stood for other soups under this rule",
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
        if !old_codes::same_soups(rule, self.symmetry) {
            self.outdated = Some(Outdated::Soups);
            return;
        }
        // All codes change or none does. To keep the new ones from this pass would take memory.
        if self.entries.iter().any(|(code, _)| old_codes::convert(code, rule).is_none()) {
            self.outdated = Some(Outdated::Codes);
            return;
        }
        for (old, entry) in self.entries.drain() {
            let code = old_codes::convert(&old, rule).unwrap_or_else(|| old.into());
            self.entries.add(&code, entry.count, entry.samples);
        }
        self.table = rule.table_digest();
        self.outdated = None;
    }
}
