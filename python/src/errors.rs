//! From the library's errors to the exceptions in `lifejump._errors`.

use std::ffi::CString;
use std::fmt::Display;
use std::io;
use std::path::Path;

use lifejump::{Error, ErrorKind};
use pyo3::import_exception;
use pyo3::prelude::*;

import_exception!(lifejump._errors, InputError);
import_exception!(lifejump._errors, ParseError);
import_exception!(lifejump._errors, LimitError);
import_exception!(lifejump._errors, MemoryLimitError);
import_exception!(lifejump._errors, PatternWarning);

/// Imports all of these.
pub fn import(py: Python) {
    py.get_type::<InputError>();
    py.get_type::<ParseError>();
    py.get_type::<LimitError>();
    py.get_type::<MemoryLimitError>();
    py.get_type::<PatternWarning>();
}

/// The exception that stands for `error`, which arose in reading `file` if there is one.
pub fn exception(file: Option<&Path>, error: &Error) -> PyErr {
    let message = about(file, error);
    match error {
        Error::Syntax(fault) => ParseError::new_err((message, fault.line(), fault.column())),
        Error::Io(cause) if is_lack_of_memory(cause) => {
            out_of_memory(about(file, "the system refused more memory"))
        }
        Error::Io(cause) => file_error(file, cause),
        Error::Memory { .. } => out_of_memory(message),
        _ if error.kind() == ErrorKind::Input => InputError::new_err(message),
        _ => LimitError::new_err(message),
    }
}

/// A `MemoryLimitError` that also names the system's limit, which `memory` cannot raise.
pub fn out_of_memory(message: String) -> PyErr {
    MemoryLimitError::new_err(match crate::ALLOCATOR.call_limit() {
        Some(bytes) => {
            format!("{message} (the process's `ulimit` leaves a call {} MiB)", bytes >> 20)
        }
        None => message,
    })
}

/// For a call whose one limit is that its answer must fit in memory: makes that a `MemoryError` too.
pub fn fitting<T>(outcome: lifejump::Result<T>) -> PyResult<T> {
    match outcome {
        Err(Error::Limit(message)) => Err(out_of_memory(message)),
        other => other.or_raise(),
    }
}

/// A thread that gets no room for its stack fails to start with `WouldBlock`.
fn is_lack_of_memory(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::OutOfMemory | io::ErrorKind::WouldBlock)
}

/// `message` after the name of `file`, which cannot steer a terminal.
pub fn about(file: Option<&Path>, message: impl Display) -> String {
    match file {
        Some(file) => format!("{}: {message}", lifejump::printable(&file.to_string_lossy())),
        None => message.to_string(),
    }
}

/// An `OSError` with its `errno` and `filename`. The file that `error` names goes before `file`.
fn file_error(file: Option<&Path>, error: &io::Error) -> PyErr {
    if let Some(named) = error.get_ref().and_then(|inner| inner.downcast_ref()) {
        let lifejump::FileError { path, cause, .. } = named;
        return file_error(Some(path), cause);
    }
    // The library finds these for itself, so they have no code of the system's.
    let name = match error.kind() {
        io::ErrorKind::NotFound => "ENOENT",
        io::ErrorKind::IsADirectory => "EISDIR",
        io::ErrorKind::NotADirectory => "ENOTDIR",
        _ => "EIO",
    };
    let reason = lifejump::printable(&error.to_string());
    Python::attach(|py| {
        let make = py.import("lifejump._errors")?.getattr("file_error")?;
        let filename = file.map(Path::as_os_str);
        make.call1((error.raw_os_error(), name, reason, filename)).map(PyErr::from_value)
    })
    .unwrap_or_else(|raised| raised)
}

/// Turns a result of the library into one of Python.
pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for lifejump::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| exception(None, &error))
    }
}

/// Gives each note as a `PatternWarning`.
pub fn warn(py: Python, notes: &[String]) -> PyResult<()> {
    notes.iter().try_for_each(|note| {
        let note = CString::new(lifejump::printable(note))?;
        PyErr::warn(py, &py.get_type::<PatternWarning>(), &note, 1)
    })
}
