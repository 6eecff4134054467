//! How a command ends: its exit status and, if it failed, what the user is told.
//!
//! A message names the file and the cause, and a hint says what to do next.

use std::fmt::{self, Display};
use std::io;

use lifejump::{Error, ErrorKind};

use crate::cli::memory;
use crate::cli::signals::{self, Request};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// An exit status. Of several, the greatest is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done = 0,
    /// The answer to the question is "no".
    No = 1,
    /// Bad usage, bad input, or a file that cannot be read or written.
    Usage = 2,
    Limit = memory::LIMIT_STATUS as isize,
    HungUp = 129,
    Interrupted = 130,
    Terminated = 143,
}

/// Why a command ended early.
#[derive(Debug)]
pub struct Failure {
    pub status: Status,
    message: String,
    hint: Option<String>,
    /// The library's error, by which a batch knows what more memory might mend.
    source: Option<Box<Error>>,
}

impl Failure {
    pub fn new(status: Status, message: impl Display) -> Self {
        Self { status, message: message.to_string(), hint: None, source: None }
    }

    pub fn usage(message: impl Display) -> Self {
        Self::new(Status::Usage, message)
    }

    pub fn limit(message: impl Display) -> Self {
        Self::new(Status::Limit, message)
    }

    /// Names the file or flag at fault.
    pub fn about(self, subject: impl Display) -> Self {
        let subject = lifejump::printable(&subject.to_string());
        Self { message: format!("{subject}: {}", self.message), ..self }
    }

    /// Adds a clause to the message.
    pub fn and(self, clause: impl Display) -> Self {
        Self { message: format!("{}; {clause}", self.message), ..self }
    }

    /// Says what to do next, unless that is said already.
    pub fn hint(self, hint: impl Display) -> Self {
        Self { hint: self.hint.or_else(|| Some(hint.to_string())), ..self }
    }

    /// A [`hint`](Self::hint) that applies only if a limit was passed.
    pub fn way_out(self, hint: impl Display) -> Self {
        if self.status == Status::Limit { self.hint(hint) } else { self }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, "\nhint: {hint}"))
    }
}

impl std::error::Error for Failure {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

impl From<Request> for Failure {
    fn from(request: Request) -> Self {
        match request {
            Request::HangUp => Self::new(Status::HungUp, "hung up"),
            Request::Interrupt => Self::new(Status::Interrupted, "interrupted"),
            Request::Terminate => Self::new(Status::Terminated, "terminated"),
            Request::TimeUp => {
                Self::limit("the time limit is up").hint("raise --time-limit to get further")
            }
        }
    }
}

impl From<Error> for Failure {
    fn from(mut error: Error) -> Self {
        match error {
            Error::Io(error) => error.into(),
            Error::Cancelled => signals::request().unwrap_or(Request::Interrupt).into(),
            Error::Memory { needed, limit, .. } => {
                let budget = memory::budget().map_or(limit, |budget| budget.max(limit));
                // The library may have had only a share of the budget that the user gave.
                if let Error::Memory { limit, .. } = &mut error {
                    *limit = budget;
                }
                // `needed` may be only a lower bound, so suggest some room above it.
                let mebibytes = (needed.max(budget).div_ceil(1 << 20) * 2).next_power_of_two();
                let size = match mebibytes {
                    ..1024 => format!("{mebibytes}M"),
                    _ => format!("{}G", mebibytes >> 10),
                };
                let failure = Self::limit(&error)
                    .hint(format!("raise the limit, for example with --memory {size}"));
                Self { source: Some(error.into()), ..failure }
            }
            _ if error.kind() == ErrorKind::Limit => Self::limit(error),
            _ => Self::usage(error),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        let text = error.to_string();
        let cause = text.split(" (os error").next().unwrap_or_default();
        match error.kind() {
            // The reader has all that it wants, as with `| head`.
            io::ErrorKind::BrokenPipe => Self::new(Status::Done, cause),
            io::ErrorKind::StorageFull => Self::usage(cause).hint("free some space and try again"),
            io::ErrorKind::IsADirectory => Self::usage(cause).hint("give the name of a file"),
            _ => Self::usage(cause),
        }
    }
}

/// Names the subject of whatever error a result holds.
pub trait About<T> {
    fn about(self, subject: impl Display) -> Result<T>;
}

impl<T, E: Into<Failure>> About<T> for Result<T, E> {
    fn about(self, subject: impl Display) -> Result<T> {
        self.map_err(|error| error.into().about(subject))
    }
}
