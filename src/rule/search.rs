//! Where rule files are looked for.

use std::path::PathBuf;
use std::sync::Arc;

/// Where [`Rule::parse_with`](crate::Rule::parse_with) looks for `NAME.rule` when a rule is given
/// by name. The default looks nowhere, so only notation and built-in names are understood.
///
/// ```
/// use lifejump::{Rule, RuleSearch};
///
/// let search = RuleSearch::default().folder("my-rules").installed();
/// assert_eq!(Rule::parse_with("WireWorld", &search)?.states(), 4);
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct RuleSearch {
    inline: Option<(Arc<str>, u64)>,
    folders: Vec<PathBuf>,
    installed: bool,
    keep_history: bool,
}

impl RuleSearch {
    /// Also looks in this folder, after those that were added before it.
    #[must_use]
    pub fn folder(mut self, path: impl Into<PathBuf>) -> Self {
        self.folders.push(path.into());
        self
    }

    /// Also looks, last, in the folders that `LIFEJUMP_RULES` lists and in those of an installed
    /// Golly.
    #[must_use]
    pub fn installed(self) -> Self {
        Self { installed: true, ..self }
    }

    /// Looks first at this text of a rule file, which starts with `@RULE name`. Errors count its
    /// lines from `first_line`.
    #[must_use]
    pub fn inline(self, text: impl AsRef<str>, first_line: u64) -> Self {
        Self { inline: Some((text.as_ref().into(), first_line)), ..self }
    }

    /// Whether a History pattern is always read with its seven states. Otherwise it is read as its
    /// two-state rule, unless it has boundary cells.
    #[must_use]
    pub fn keep_history(self, keep_history: bool) -> Self {
        Self { keep_history, ..self }
    }

    pub(crate) fn keeps_history(&self) -> bool {
        self.keep_history
    }
}
