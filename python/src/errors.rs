//! From the library's errors to the exceptions in `lifejump._errors`.

use std::ffi::CString;
use std::io;

use lifejump::{Error, ErrorKind};
use pyo3::import_exception;
use pyo3::prelude::*;

import_exception!(lifejump._errors, InputError);
import_exception!(lifejump._errors, ParseError);
import_exception!(lifejump._errors, FileError);
import_exception!(lifejump._errors, MissingFileError);
import_exception!(lifejump._errors, FilePermissionError);
import_exception!(lifejump._errors, LimitError);
import_exception!(lifejump._errors, MemoryLimitError);
import_exception!(lifejump._errors, PatternWarning);

/// The exception that stands for `error`, with `subject` in front of its message.
pub fn exception(subject: &str, error: &Error) -> PyErr {
    let message = format!("{subject}{error}");
    match error {
        Error::Syntax(fault) => ParseError::new_err((message, fault.line(), fault.column())),
        Error::Io(cause) => match cause.kind() {
            io::ErrorKind::NotFound => MissingFileError::new_err(message),
            io::ErrorKind::PermissionDenied => FilePermissionError::new_err(message),
            _ => FileError::new_err(message),
        },
        Error::Memory { .. } => MemoryLimitError::new_err(message),
        _ if error.kind() == ErrorKind::Input => InputError::new_err(message),
        _ => LimitError::new_err(message),
    }
}

/// Turns a result of the library into one of Python.
pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for lifejump::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| exception("", &error))
    }
}

/// Gives each note as a `PatternWarning`.
pub fn warn(py: Python, notes: &[String]) -> PyResult<()> {
    notes.iter().try_for_each(|note| {
        let note = CString::new(lifejump::printable(note))?;
        PyErr::warn(py, &py.get_type::<PatternWarning>(), &note, 1)
    })
}
