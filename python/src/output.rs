//! Text and pictures on their way to Python. Either side's refusal of memory is a `MemoryError`.

use std::io::{self, Write};

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

pub type Bytes<'py> = Bound<'py, PyBytes>;
pub type Text<'py> = Bound<'py, PyString>;

/// Collects bytes. A `Vec` would end the process if it could not grow.
#[derive(Default)]
pub struct Output(Vec<u8>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.try_reserve(bytes.len())?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Output {
    pub fn into_bytes(mut self, py: Python<'_>) -> PyResult<Bytes<'_>> {
        self.0.shrink_to_fit();
        PyBytes::new_with(py, self.0.len(), |bytes| {
            bytes.copy_from_slice(&self.0);
            Ok(())
        })
    }

    pub fn into_text(mut self, py: Python<'_>) -> PyResult<Text<'_>> {
        self.0.shrink_to_fit();
        PyString::from_bytes(py, &self.0)
    }

    /// Drops the line end with which it closes.
    pub fn without_line_end(mut self) -> Self {
        self.0.pop_if(|last| *last == b'\n');
        self
    }
}
