//! `lifejump.Universe`: a pattern in motion.

use lifejump::{Context, Limits};
use pyo3::prelude::*;

use crate::calls::{Callback, reporting};
use crate::convert::{Int, Memory, Threads, Value, limits, rect};
use crate::errors::OrRaise;
use crate::pattern::Pattern;

/// A pattern that is advanced again and again, remembering what it has computed.
///
/// It uses at most `threads` threads and `memory` bytes, by default all cores and most of the
/// available memory. After any exception, Ctrl-C included, it is still valid, at `generation`.
#[pyclass(module = "lifejump")]
pub struct Universe(lifejump::Universe);

#[pymethods]
impl Universe {
    #[new]
    #[pyo3(signature = (pattern, *, threads = None, memory = None))]
    fn new(pattern: &Pattern, threads: Threads, memory: Memory) -> Self {
        Self(lifejump::Universe::with_limits(pattern.0.clone(), limits(threads, memory)))
    }

    /// Advances by exactly `generations`, calling `progress` with a `Progress` as it goes.
    #[pyo3(signature = (generations, *, progress = None))]
    fn advance(&mut self, py: Python, generations: Int, progress: Callback) -> PyResult<()> {
        reporting(py, Limits::default(), &progress, |context| {
            self.0.set_context(context);
            let outcome = self.0.advance(generations.0);
            // The garbage collector cannot see a callback inside a context.
            self.0.set_context(Context::default());
            outcome
        })
    }

    /// Starts again from `pattern`. If its rule is the same, all that was computed stays useful.
    fn load(&mut self, pattern: &Pattern) {
        self.0.load(pattern.0.clone());
    }

    /// The generation that the cells are at.
    #[getter]
    fn generation(&self) -> Int {
        self.0.generation().clone().into()
    }

    /// The number of cells whose state is not 0.
    #[getter]
    fn population(&mut self, py: Python) -> PyResult<Int> {
        py.detach(|| self.0.population()).map(Int::from).or_raise()
    }

    /// The smallest `Rect` around the cells, or `None` if there are none.
    #[getter]
    fn bounds<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Value<'py>>> {
        rect(py, py.detach(|| self.0.bounds()).or_raise()?)
    }

    /// The pattern as it is now. Later advances do not change it.
    #[getter]
    fn pattern(&mut self, py: Python) -> PyResult<Pattern> {
        py.detach(|| self.0.pattern()).map(Pattern).or_raise()
    }

    fn __repr__(&self) -> String {
        format!("<Universe of {} at generation {}>", self.0.rule(), self.0.generation())
    }
}
