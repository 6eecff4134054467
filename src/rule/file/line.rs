//! The lines of a rule file, and errors that point into them.

use std::ops::RangeInclusive;

use crate::error::{Error, Result, SyntaxError};

/// A line without its comment.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    pub number: u64,
}

impl<'a> Line<'a> {
    pub fn heading(self) -> Option<&'a str> {
        self.text.starts_with('@').then(|| self.words("").next()).flatten()
    }

    /// What lies between blanks and `separators`.
    pub fn words(self, separators: &'static str) -> impl Iterator<Item = &'a str> {
        let separates = move |c: char| c.is_whitespace() || separators.contains(c);
        self.text.split(separates).filter(|word| !word.is_empty())
    }

    /// The key, in lower case, and the value of a line such as `n_states: 4`.
    pub fn setting(self, separator: char) -> Option<(String, &'a str)> {
        let (key, value) = self.text.split_once(separator)?;
        Some((key.trim().to_ascii_lowercase(), value.trim_start()))
    }

    /// The number that `word`, a part of this line, spells.
    pub fn number(self, word: &str, range: RangeInclusive<usize>, what: &str) -> Result<usize> {
        word.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
            self.error_at(word, format!("{what} must be from {} to {}", range.start(), range.end()))
        })
    }

    pub fn error(self, cause: impl AsRef<str>) -> Error {
        self.error_at(self.text.trim_start(), cause)
    }

    /// Where `word`, a part of this line, starts.
    pub fn offset(self, word: &str) -> usize {
        word.as_ptr().addr().saturating_sub(self.text.as_ptr().addr())
    }

    /// An error that points at `word`, a part of this line.
    pub fn error_at(self, word: &str, cause: impl AsRef<str>) -> Error {
        SyntaxError::new(cause, self.text, self.offset(word)).on_line(self.number).into()
    }
}
