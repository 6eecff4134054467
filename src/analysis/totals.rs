//! Adds up lists of objects.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::identity::{CensusEntry, Object};

/// How many objects there are of each code, over any number of patterns.
///
/// ```
/// use lifejump::{ObjectTotals, Pattern};
///
/// let mut totals = ObjectTotals::default();
/// for text in ["2o5b3o$2o!", "2o5bo$2o!"] {
///     totals.add(&text.parse::<Pattern>()?.objects()?);
/// }
/// let commonest = &totals.census()[0];
/// assert_eq!((commonest.name, commonest.count), (Some("block"), 2));
/// assert_eq!(totals.without_code(), 1);
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ObjectTotals {
    by_code: BTreeMap<String, CensusEntry>,
    without_code: u64,
}

impl ObjectTotals {
    /// Counts these too.
    pub fn add(&mut self, objects: &[Object]) {
        for Object { apgcode, name, .. } in objects {
            let Some(code) = apgcode else {
                self.without_code += 1;
                continue;
            };
            let first = || CensusEntry { apgcode: code.clone(), name: *name, count: 0 };
            self.by_code.entry(code.clone()).or_insert_with(first).count += 1;
        }
    }

    /// The total of each code, commonest first.
    pub fn census(&self) -> Vec<CensusEntry> {
        let mut census = Vec::from_iter(self.by_code.values().cloned());
        census.sort_by_key(|entry| Reverse(entry.count));
        census
    }

    /// The number of parts that have no code, such as those that are not periodic.
    pub fn without_code(&self) -> u64 {
        self.without_code
    }
}
