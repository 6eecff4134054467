//! Lists: files or pipes with any number of patterns, read as they arrive.
//!
//! One thread cuts the text into `lines` and those into the text of each pattern (`split`), going by
//! the `look` of each line. The cells of such an `entry` are read by whichever thread works on it.

mod batch;
mod entry;
mod lines;
pub(super) mod look;
mod split;
#[cfg(test)]
mod tests;

use std::fmt;
use std::io::Read;
use std::path::Path;
use std::task::Poll;

pub use batch::ListPlace;
pub(crate) use entry::Entry;
use lines::Lines;
use split::Splitter;

use super::options::{Loaded, ReadOptions};
use crate::context::Context;
use crate::error::Result;
use crate::host::file;
use crate::pattern::Pattern;

/// Any number of patterns, of which only a few are in memory at a time.
///
/// In a file they are RLE files in a row, perhaps among other lines, or one on each line as an
/// apgcode, the cells of an RLE or a line of the 5S project. A bad pattern is an error that names its
/// line, and the list goes on after it. [`SearchOptions::list`](crate::SearchOptions::list) and
/// [`Batch::for_each_listed`](crate::Batch::for_each_listed) work through a list on several threads.
///
/// ```
/// let text = "xq4_153\nsearching...\nx = 3, y = 1, rule = B36/S23\n3o!\n";
/// let mut populations = Vec::new();
/// for loaded in lifejump::ReadOptions::default().read_list(text.as_bytes())? {
///     populations.push(loaded?.pattern.population());
/// }
/// assert_eq!(populations, [5u8.into(), 3u8.into()]);
/// # Ok::<(), lifejump::Error>(())
/// ```
pub struct List {
    source: Source,
    context: Context,
    /// The number of its first pattern.
    pub(crate) first: u64,
}

enum Source {
    Text(Box<Splitter>),
    Patterns(Box<dyn Iterator<Item = Result<Pattern>> + Send>),
}

impl ReadOptions {
    /// The list in `source`, which a thread of its own reads a little ahead. The content decides
    /// whether gzip is taken off.
    pub fn read_list(&self, source: impl Read + Send + 'static) -> Result<List> {
        let lines = Lines::new(source, self.max_memory())?;
        let splitter = Splitter::new(lines, self.clone());
        Ok(List {
            source: Source::Text(Box::new(splitter)),
            context: self.context.clone(),
            first: 0,
        })
    }

    /// The list in the file at `path`. Rule files are also looked for beside it.
    pub fn open_list(&self, path: impl AsRef<Path>) -> Result<List> {
        let path = path.as_ref();
        self.clone().rules(self.search_beside(path)).read_list(file::open(path)?)
    }
}

impl List {
    /// The list of these patterns, each made only when it is needed.
    pub fn of(
        patterns: impl IntoIterator<Item = Result<Pattern>, IntoIter: Send + 'static>,
    ) -> Self {
        let source = Source::Patterns(Box::new(patterns.into_iter()));
        Self { source, context: Context::default(), first: 0 }
    }

    /// Waits for a pipe, and reads each pattern, within `context` from now on.
    #[must_use]
    pub fn context(self, context: Context) -> Self {
        Self { context, ..self }
    }

    /// Takes it for the part of a longer list that starts with the pattern numbered `first`.
    #[must_use]
    pub fn numbered_from(self, first: u64) -> Self {
        Self { first, ..self }
    }

    /// What a user should know about the lines that were passed over so far.
    pub fn notes(&self) -> Vec<String> {
        match &self.source {
            Source::Text(splitter) => splitter.notes(),
            Source::Patterns(_) => Vec::new(),
        }
    }

    /// The entries, as a pipeline takes them. An error among them is a failure of the whole list.
    pub(crate) fn entries(&mut self) -> impl Iterator<Item = Poll<Result<Entry>>> {
        std::iter::from_fn(|| self.poll_entry())
    }

    /// The next entry, once it has come.
    pub(crate) fn next_entry(&mut self, context: &Context) -> Option<Result<Entry>> {
        loop {
            if let Err(error) = context.poll() {
                return Some(Err(error));
            }
            if let Poll::Ready(entry) = self.poll_entry()? {
                return Some(entry);
            }
        }
    }

    fn poll_entry(&mut self) -> Option<Poll<Result<Entry>>> {
        match &mut self.source {
            Source::Text(splitter) => splitter.next(),
            Source::Patterns(patterns) => Some(Poll::Ready(patterns.next()?.map(Entry::Pattern))),
        }
    }
}

impl Iterator for List {
    type Item = Result<Loaded>;

    fn next(&mut self) -> Option<Result<Loaded>> {
        let context = self.context.clone();
        let loaded = self.next_entry(&context)?.and_then(|entry| entry.load(&context));
        if matches!(loaded, Err(crate::Error::Cancelled)) {
            // A context that has stopped stays so, and would fail for ever.
            *self = Self::of([]);
        }
        Some(loaded)
    }
}

impl fmt::Debug for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("List").finish_non_exhaustive()
    }
}
