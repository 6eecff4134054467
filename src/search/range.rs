//! Runs of soups, and whether two have a soup in common.

use std::fmt;

use crate::error::{Error, Result, printable};

/// The soups numbered `first` to `first + soups - 1` under one root.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct SoupRange {
    /// The text that each seed starts with.
    pub root: String,
    /// The number of the first soup.
    pub first: u64,
    /// How many soups there are.
    pub soups: u64,
}

impl SoupRange {
    pub(super) fn new(root: &str, first: u64, soups: u64) -> Result<Self> {
        // A root must fit on its line of a haul, and be safe to show.
        if printable(root) != root {
            return Err(Error::Invalid("a root cannot hold control characters".into()));
        }
        if first.checked_add(soups).is_none() {
            return Err(Error::Invalid("the numbers of soups must be below 2^64-1".into()));
        }
        Ok(Self { root: root.into(), first, soups })
    }

    /// The number after the last.
    pub(super) fn end(&self) -> u64 {
        self.first + self.soups
    }

    /// The number of the soup with this seed, if it is one of these.
    pub(super) fn number_of(&self, seed: &str) -> Option<u64> {
        let digits = seed.strip_prefix(&self.root)?;
        let number: u64 = digits.parse().ok()?;
        (number.to_string() == digits && (self.first..self.end()).contains(&number))
            .then_some(number)
    }

    /// The seed of a soup that is in both ranges. Their roots may differ: soup 10 of `a` is also
    /// soup 0 of `a1`.
    pub(super) fn shared_seed(&self, other: &Self) -> Option<String> {
        let (short, long) =
            if self.root.len() <= other.root.len() { (self, other) } else { (other, self) };
        let lead = long.root.strip_prefix(&short.root)?;
        if lead.starts_with('0') || !lead.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let lead: u64 = if lead.is_empty() { 0 } else { lead.parse().ok()? };
        (1..=20).find_map(|digits| {
            // The numbers of `long` with this many digits are those of `short` less `offset`.
            let (least, bound) =
                (10u128.pow(digits - 1) * u128::from(digits > 1), 10u128.pow(digits));
            let offset = u128::from(lead).checked_mul(bound)?;
            let first = least.max(long.first.into()).checked_add(offset)?.max(short.first.into());
            let end = bound.min(long.end().into()).checked_add(offset)?.min(short.end().into());
            (first < end).then(|| format!("{}{first}", short.root))
        })
    }
}

impl fmt::Display for SoupRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.soups {
            0 => write!(f, "root {}, from soup {}", self.root, self.first),
            _ => write!(f, "root {}, soups {} to {}", self.root, self.first, self.end() - 1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_overlap_exactly_when_they_share_a_seed() {
        let mut ranges = Vec::new();
        for root in ["a", "a1", "a0", "a12", "ab", "b"] {
            for (first, soups) in [(0, 0), (0, 10), (0, 11), (9, 3), (20, 101), (125, 1)] {
                ranges.push(SoupRange::new(root, first, soups).unwrap());
            }
        }
        for (a, b) in ranges.iter().flat_map(|a| ranges.iter().map(move |b| (a, b))) {
            let mut seeds = (a.first..a.end()).map(|number| format!("{}{number}", a.root));
            assert_eq!(a.shared_seed(b), seeds.find(|seed| b.number_of(seed).is_some()), "{a} {b}");
        }
    }
}
