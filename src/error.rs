//! Everything that can go wrong, as one type.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// The result of any fallible operation in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed. [`Error::kind`] sorts the cases into a few broad classes.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A pattern, rule or count that is not well formed.
    #[error(transparent)]
    Syntax(Box<SyntaxError>),

    /// A well-formed request that cannot be met, such as a negative count.
    #[error("{0}")]
    Invalid(String),

    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] io::Error),

    /// The work does not fit in the memory budget.
    #[error("{}", shortage(*needed, *limit))]
    #[non_exhaustive]
    Memory {
        /// The bytes that it would take, where that can be told beforehand. Otherwise it is only a
        /// little more than the budget.
        needed: u64,
        /// The budget in bytes.
        limit: u64,
    },

    /// A stated limit other than memory was passed; the text names it.
    #[error("{0}")]
    Limit(String),

    /// The work was stopped on request.
    #[error("cancelled")]
    Cancelled,
}

/// Names what is `needed` only if that is more than the point at which the work happened to stop.
fn shortage(needed: u64, limit: u64) -> String {
    let (mebibytes, allowed) = (needed.div_ceil(1 << 20), limit >> 20);
    if needed / 2 > limit {
        format!(
            "the pattern needs at least {mebibytes} MiB of memory, and the limit is {allowed} MiB"
        )
    } else {
        format!("the pattern needs more memory than the limit of {allowed} MiB")
    }
}

/// The broad class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input or the request is at fault.
    Input,
    /// Reading or writing failed.
    Io,
    /// The job is too large: for memory, or for another stated limit.
    Limit,
    /// The work was stopped on request.
    Cancelled,
}

impl Error {
    /// The broad class of this error.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Syntax(_) | Self::Invalid(_) => ErrorKind::Input,
            Self::Io(_) => ErrorKind::Io,
            Self::Memory { .. } | Self::Limit(_) => ErrorKind::Limit,
            Self::Cancelled => ErrorKind::Cancelled,
        }
    }
}

/// What an [`Error::Io`] holds, as its [`io::Error::get_ref`], when it names a file.
#[derive(Debug, thiserror::Error)]
#[error("{action}{}: {cause}", printable(&path.to_string_lossy()))]
#[non_exhaustive]
pub struct FileError {
    /// The file, as it was given.
    pub path: PathBuf,
    /// The error that it caused, with the system's code if there is one.
    pub cause: io::Error,
    action: &'static str,
}

impl FileError {
    pub(crate) fn reading(path: &Path, cause: io::Error) -> io::Error {
        io::Error::new(cause.kind(), Self { path: path.into(), cause, action: "" })
    }

    pub(crate) fn writing(path: &Path, cause: io::Error) -> io::Error {
        io::Error::new(cause.kind(), Self { path: path.into(), cause, action: "cannot write " })
    }
}

/// A fault at a known place in some text. It prints as the place and the cause, then the line with
/// a caret under the place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    cause: String,
    line: Option<u64>,
    column: u64,
    /// The part of the line around the fault, safe to print.
    excerpt: String,
    /// How many characters of `excerpt` come before the fault.
    caret: usize,
}

impl SyntaxError {
    /// A fault at byte `offset` of the one-line `text`.
    pub(crate) fn new(cause: impl AsRef<str>, text: impl AsRef<[u8]>, offset: usize) -> Self {
        const CONTEXT: usize = 36;
        let text = text.as_ref();
        let (before, after) = text.split_at(offset.min(text.len()));
        let before = String::from_utf8_lossy(before);
        let after = String::from_utf8_lossy(&after[..after.len().min(8 * CONTEXT)]);
        let column = before.chars().count();
        let skipped = column.saturating_sub(CONTEXT);
        let mut excerpt = String::from(if skipped > 0 { "..." } else { "" });
        excerpt.extend(before.chars().skip(skipped));
        let caret = excerpt.chars().count();
        excerpt.extend(after.chars().take(CONTEXT));
        if after.chars().count() > CONTEXT {
            excerpt.push_str("...");
        }
        Self {
            cause: printable(cause.as_ref()),
            line: None,
            column: column as u64 + 1,
            excerpt: printable(&excerpt),
            caret,
        }
    }

    /// The same fault, on this line of a file.
    pub(crate) fn on_line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    /// The same fault, where the text given was only the end of a longer line.
    pub(crate) fn after_columns(self, columns: u64) -> Self {
        Self { column: self.column + columns, ..self }
    }

    /// What is wrong.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// The line, counted from 1, if the text came from a file.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// The column, counted from 1.
    pub fn column(&self) -> u64 {
        self.column
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}, column {}: ", self.column)?;
        }
        write!(f, "{}", self.cause)?;
        if !self.excerpt.is_empty() {
            write!(f, "\n    {}\n    {}^", self.excerpt, " ".repeat(self.caret))?;
        }
        Ok(())
    }
}

impl std::error::Error for SyntaxError {}

impl From<SyntaxError> for Error {
    fn from(error: SyntaxError) -> Self {
        Self::Syntax(Box::new(error))
    }
}

/// `text` with each character that could steer a terminal replaced by one that cannot.
pub fn printable(text: &str) -> String {
    let harmless = |c: char| match c {
        '\t' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        c if c.is_control() => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    text.chars().map(harmless).collect()
}
