//! What goes into reading a pattern, and what comes out.

use num_bigint::BigUint;

use super::kind::{DEFAULT_MEMORY, Format};
use crate::context::{CancelHandle, Context};
use crate::pattern::Pattern;
use crate::rule::{Rule, RuleSearch};

/// How to read pattern files. The content decides the format, gzip is taken off, and a zip
/// archive stands for the one pattern in it.
///
/// ```
/// use lifejump::{Format, ReadOptions};
///
/// let options = ReadOptions::default().rule("B36/S23".parse()?).memory(64 << 20);
/// let loaded = options.read("#N Glider\nx = 3, y = 3\nbo$2bo$3o!".as_bytes())?;
/// assert_eq!(loaded.format, Format::Rle);
/// assert_eq!(loaded.pattern.name(), Some("Glider"));
/// assert_eq!(loaded.pattern.rule().to_string(), "B36/S23");
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ReadOptions {
    pub(super) rule: Option<Rule>,
    pub(super) search: RuleSearch,
    pub(super) context: Context,
}

/// A pattern, and what else reading it found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The pattern.
    pub pattern: Pattern,
    /// The format that it was in.
    pub format: Format,
    /// The generation count on the first line of a challenge input.
    pub count: Option<BigUint>,
    /// What a user should know about how it was read, such as cells that were dropped.
    pub notes: Vec<String>,
}

impl ReadOptions {
    /// Uses this rule in place of the file's own.
    pub fn rule(self, rule: Rule) -> Self {
        Self { rule: Some(rule), ..self }
    }

    /// Says where to look for a rule that a file names. By default only the built-in ones are known.
    pub fn rules(self, search: RuleSearch) -> Self {
        Self { search, ..self }
    }

    /// Stops for `context`, and fails with [`Error::Memory`](crate::Error::Memory) before it passes its
    /// memory limit, or 4 GiB if it has none.
    pub fn context(self, context: Context) -> Self {
        Self { context, ..self }
    }

    /// Short for a [`context`](Self::context) with this much memory.
    pub fn memory(self, bytes: u64) -> Self {
        Self { context: self.context.with_memory(bytes), ..self }
    }

    /// Short for a [`context`](Self::context) with this handle.
    pub fn cancel_handle(self, handle: CancelHandle) -> Self {
        Self { context: self.context.cancel_handle(handle), ..self }
    }

    pub(super) fn max_memory(&self) -> u64 {
        self.context.limits.memory.unwrap_or(DEFAULT_MEMORY)
    }
}
