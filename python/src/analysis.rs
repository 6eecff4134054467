//! `identify` and `objects`.

use lifejump::{BigUint, IdentifyOptions};
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::calls::{Callback, reporting};
use crate::convert::{Memory, Natural, Threads, Value, limits, with};
use crate::pattern::Pattern;
use crate::records::{from_record, records};

#[pymethods]
impl Pattern {
    /// What the pattern is and what becomes of it, as an `Identity`.
    ///
    /// `period` checks that period in place of searching for one. At a limit the kind is "unknown".
    #[pyo3(signature = (*, period = None, max_generations = None, progress = None, threads = None, memory = None))]
    fn identify<'py>(
        &self,
        py: Python<'py>,
        period: Option<Natural<BigUint>>,
        max_generations: Option<Natural<u64>>,
        progress: Callback,
        threads: Threads,
        memory: Memory,
    ) -> PyResult<Value<'py>> {
        let options = IdentifyOptions::default();
        let options = with(options, period.map(|period| period.0), IdentifyOptions::period);
        let options =
            with(options, max_generations.map(|most| most.0), IdentifyOptions::max_generations);
        let identity = reporting(py, limits(threads, memory), &progress, |context| {
            options.context(context).identify(&self.0)
        })?;
        from_record(py, identity.record())
    }

    /// The separate parts of the pattern, each as an `Object`, in reading order.
    #[pyo3(signature = (*, progress = None, threads = None, memory = None))]
    fn objects<'py>(
        &self,
        py: Python<'py>,
        progress: Callback,
        threads: Threads,
        memory: Memory,
    ) -> PyResult<Bound<'py, PyList>> {
        let objects = reporting(py, limits(threads, memory), &progress, |context| {
            IdentifyOptions::default().context(context).objects(&self.0)
        })?;
        records(py, objects.into_iter().map(|object| object.record()))
    }
}
