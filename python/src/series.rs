//! `lifejump.Series`: a pattern's size over time.

use pyo3::prelude::*;

use crate::calls::{Callback, reporting};
use crate::convert::{Int, Value, record, rect};

/// An iterator of `Sample`s, each computed when it is asked for. `Pattern.series` makes one.
#[pyclass(module = "lifejump")]
pub struct Series {
    pub samples: lifejump::Series,
    pub progress: Callback,
}

#[pymethods]
impl Series {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Value<'py>>> {
        // `list()` runs no bytecode between two quick samples, and so would miss a signal.
        py.check_signals()?;
        let Self { samples, progress } = self;
        let next = reporting(py, progress, |reporter| {
            samples.next_with(|now| reporter.progress(now)).transpose()
        })?;
        let Some(sample) = next else { return Ok(None) };
        let fields =
            (Int::from(sample.generation), Int::from(sample.population), rect(py, sample.bounds)?);
        record(py, "Sample", fields).map(Some)
    }
}
