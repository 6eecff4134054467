//! `identify` and `objects`.

use std::time::Duration;

use lifejump::{BigUint, Context, IdentifyOptions};
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::calls::{Callback, reporting};
use crate::convert::{Memory, Natural, Threads, Value, limits, with};
use crate::errors::InputError;
use crate::pattern::Pattern;
use crate::records::{from_record, records};

#[pymethods]
impl Pattern {
    /// What the pattern is and what becomes of it, as an `Identity`.
    ///
    /// `period` checks that period in place of searching for one. With `match`, `rule_range` is that of
    /// so many generations. At a limit the kind is "unknown". `time_limit` is in seconds, and takes the
    /// place of the default limit on work.
    #[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    #[pyo3(signature = (*, period = None, r#match = None, max_generations = None, max_work = None, time_limit = None, progress = None, threads = None, memory = None))]
    fn identify<'py>(
        &self,
        py: Python<'py>,
        period: Option<Natural<BigUint>>,
        r#match: Option<Natural<u64>>,
        max_generations: Option<Natural<u64>>,
        max_work: Option<Natural<u64>>,
        time_limit: Option<f64>,
        progress: Callback,
        threads: Threads,
        memory: Memory,
    ) -> PyResult<Value<'py>> {
        let time_limit = time_limit.map(Duration::try_from_secs_f64).transpose();
        let time_limit =
            time_limit.map_err(|_| InputError::new_err("time_limit is not a number of seconds"))?;
        let options = IdentifyOptions::default().until_stopped(time_limit.is_some());
        let options = with(options, r#match.map(|it| it.0), IdentifyOptions::matching);
        let options = with(options, max_work.map(|most| most.0), IdentifyOptions::max_work);
        let options = with(options, period.map(|period| period.0), IdentifyOptions::period);
        let options =
            with(options, max_generations.map(|most| most.0), IdentifyOptions::max_generations);
        let identity = reporting(py, limits(threads, memory), &progress, |context| {
            options.context(with(context, time_limit, Context::time_limit)).identify(&self.0)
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
