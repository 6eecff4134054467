//! One thread's counts. Codes are numbered, so that counting an object touches no text.

use hashbrown::HashMap;

use super::codes;
use super::entries::SAMPLES;

/// What a code takes in a [`Tally`] or a [`Subtotal`] beside its text, roughly.
const CODE_BYTES: usize = 192;

/// A code's number in a [`Tally`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CodeId(u32);

/// The copies of one object in some soups.
#[derive(Clone)]
pub struct Count {
    pub code: String,
    pub copies: u64,
    /// The lowest [`SAMPLES`] numbers of soups that have it, in order.
    pub soups: Vec<u64>,
}

/// How a soup settled.
#[derive(Clone, Copy)]
pub struct Ending {
    /// A generation by which it had.
    pub generations: u64,
    pub population: u64,
}

/// What a run of soups left.
#[derive(Default)]
pub struct Subtotal {
    pub soups: u64,
    pub counts: Vec<Count>,
    pub unsettled: u64,
    /// The most generations by which a soup had settled, and that soup's number.
    pub longest: (u64, u64),
}

impl Subtotal {
    pub fn bytes(&self) -> u64 {
        self.counts.iter().map(|count| (CODE_BYTES + count.code.len()) as u64).sum()
    }
}

/// Some copies of an object in one soup.
pub struct Addition {
    pub soup: u64,
    pub id: CodeId,
    pub copies: u64,
}

/// The counts since the last [`Tally::take`].
#[derive(Default)]
pub struct Tally {
    ids: HashMap<String, CodeId>,
    subtotal: Subtotal,
    additions: Option<Vec<Addition>>,
}

impl Tally {
    pub fn new(keeps_additions: bool) -> Self {
        Self { additions: keeps_additions.then(Vec::new), ..Self::default() }
    }

    pub fn code(&self, id: CodeId) -> &str {
        &self.subtotal.counts[id.0 as usize].code
    }

    /// Hands over all that was added since the last call, if this tally keeps that.
    pub fn take_additions(&mut self) -> Vec<Addition> {
        self.additions.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub fn id(&mut self, code: &str) -> CodeId {
        let code = &*codes::within_limits(code);
        let counts = &mut self.subtotal.counts;
        *self.ids.entry_ref(code).or_insert_with(|| {
            counts.push(Count { code: code.into(), copies: 0, soups: Vec::new() });
            CodeId(counts.len() as u32 - 1)
        })
    }

    /// The memory of the codes that have an id, each of which is held twice.
    pub fn bytes(&self) -> u64 {
        2 * self.subtotal.bytes()
    }

    /// Counts `copies` of an object in the soup numbered `soup`. Soups may come in any order.
    #[inline]
    pub fn add(&mut self, id: CodeId, copies: u64, soup: u64) {
        if let Some(additions) = &mut self.additions {
            additions.push(Addition { soup, id, copies });
        }
        let Count { copies: total, soups, .. } = &mut self.subtotal.counts[id.0 as usize];
        *total += copies;
        if soups.get(SAMPLES - 1).is_none_or(|&last| soup < last)
            && let Err(place) = soups.binary_search(&soup)
        {
            soups.insert(place, soup);
            soups.truncate(SAMPLES);
        }
    }

    pub fn add_code(&mut self, code: &str, copies: u64, soup: u64) {
        let id = self.id(code);
        self.add(id, copies, soup);
    }

    pub fn settled(&mut self, soup: u64, generations: u64) {
        self.subtotal.longest = self.subtotal.longest.max((generations, soup));
    }

    pub fn never_settled(&mut self) {
        self.subtotal.unsettled += 1;
    }

    /// Hands over the counts of so many `soups`, and starts again from zero. The ids stay valid.
    pub fn take(&mut self, soups: u64) -> Subtotal {
        let Subtotal { counts, unsettled, longest, .. } = &mut self.subtotal;
        let take = |count: &mut Count| Count {
            code: count.code.clone(),
            copies: std::mem::take(&mut count.copies),
            soups: std::mem::take(&mut count.soups),
        };
        Subtotal {
            soups,
            counts: counts.iter_mut().filter(|count| count.copies > 0).map(take).collect(),
            unsettled: std::mem::take(unsettled),
            longest: std::mem::take(longest),
        }
    }
}
