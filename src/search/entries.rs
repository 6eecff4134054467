//! The count and the samples of each code, with an account of the memory that they take.

use std::collections::BTreeMap;
use std::sync::Arc;

/// How many soups are remembered for each code.
pub const SAMPLES: usize = 10;

/// What an entry takes beside its code and samples: its place in a half-full node of the map, the
/// overhead of its two blocks, and its place in the list by which a census is put in order.
const ENTRY_BYTES: usize = 144;

/// What is known of one code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    pub count: u64,
    /// The lowest [`SAMPLES`] soups that have it, in order.
    pub samples: Box<[Sample]>,
}

/// A soup. Soups sort by number first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sample {
    pub number: u64,
    pub root: Arc<str>,
}

impl Sample {
    pub fn seed(&self) -> String {
        format!("{}{}", self.root, self.number)
    }
}

/// The entries in the order of their codes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entries {
    by_code: BTreeMap<Box<str>, Entry>,
    bytes: u64,
}

impl Entries {
    /// No less than the memory of an entry for `code` with this many `samples`.
    pub fn bytes_for(code: &str, samples: usize) -> u64 {
        (ENTRY_BYTES + code.len() + samples * size_of::<Sample>()) as u64
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn get(&self, code: &str) -> Option<&Entry> {
        self.by_code.get(code)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Entry)> {
        self.by_code.iter().map(|(code, entry)| (&**code, entry))
    }

    /// Gives up the entries one by one, and their memory with them.
    pub fn drain(&mut self) -> impl Iterator<Item = (Box<str>, Entry)> + use<> {
        std::mem::take(self).by_code.into_iter()
    }

    /// Adds `count` copies of `code`, which were seen in `samples`.
    pub fn add(&mut self, code: &str, count: u64, samples: impl IntoIterator<Item = Sample>) {
        let entry = self.by_code.entry(code.into()).or_insert_with(|| {
            self.bytes += Self::bytes_for(code, 0);
            Entry::default()
        });
        entry.count += count;

        let mut all = std::mem::take(&mut entry.samples).into_vec();
        let known = all.len();
        all.extend(samples);
        all.sort_unstable();
        all.dedup();
        all.truncate(SAMPLES);
        self.bytes += size_of_val(&all[known..]) as u64;
        // A new block of the exact size leaves no gap in the heap, as a shrunken one would.
        entry.samples = all.as_slice().into();
    }
}
