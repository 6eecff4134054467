//! `lifejump.Universe`: a pattern in motion.

use lifejump::{Limits, Progress};
use pyo3::prelude::*;

use crate::calls::{Call, Callback, cancellable, describe};
use crate::convert::{Int, Memory, Natural, Threads, Value, Window, limits, rect};
use crate::errors::OrRaise;
use crate::pattern::Pattern;
use crate::turns::SharedUniverse;

/// A pattern that is advanced again and again, remembering what it has computed.
///
/// It uses at most `threads` threads and `memory` bytes, by default all cores and most of the
/// available memory. After any exception, Ctrl-C included, it is still valid, at `generation`.
///
/// `u[x, y]` is a cell's state. Setting it, `paste` and `clear` keep the generation and the memo.
///
/// Other threads and `progress` may use it while it advances, which pauses the advance meanwhile.
#[pyclass(frozen, module = "lifejump")]
pub struct Universe(SharedUniverse);

impl Universe {
    /// Runs `work` without the GIL, as soon as the universe is free or its advance has paused.
    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut lifejump::Universe) -> lifejump::Result<T> + Send,
    ) -> PyResult<T> {
        cancellable(py, |context| work(&mut *self.0.turn(&context)?))
    }
}

#[pymethods]
impl Universe {
    #[new]
    #[pyo3(signature = (pattern, *, threads = None, memory = None))]
    fn new(pattern: &Pattern, threads: Threads, memory: Memory) -> Self {
        let universe = lifejump::Universe::with_limits(pattern.0.clone(), limits(threads, memory));
        Self(SharedUniverse::new(universe))
    }

    /// Advances by exactly `generations`, calling `progress` with a `Progress` as it goes.
    #[pyo3(signature = (generations, *, progress = None))]
    fn advance(&self, py: Python, generations: Int, progress: Callback) -> PyResult<()> {
        let Some(callback) = progress else {
            return cancellable(py, |context| self.0.advance(generations.0, &context, || {}));
        };
        let call = Call::begin()?;
        let context = call.context(Limits::default(), |_, _| Ok(()));
        let report = |progress: &Progress| {
            call.attach(|py| {
                py.check_signals()?;
                callback.call1(py, (describe(py, progress)?,)).map(drop)
            });
        };
        let outcome = py.detach(|| self.0.advance_reporting(generations.0, context, report));
        call.check(py)?;
        outcome.or_raise()
    }

    /// Looks at `window` after each `every` generations, and stops once its cells differ from those now.
    ///
    /// If no look within `generations` sees a change, it stops after those and returns `False`.
    /// Other threads wait for its end.
    #[pyo3(signature = (window, generations, *, every = Int(1.into())))]
    #[pyo3(text_signature = "($self, window, generations, *, every=1)")]
    fn advance_until_change(
        &self,
        py: Python,
        window: Window,
        generations: Int,
        every: Int,
    ) -> PyResult<bool> {
        self.with(py, |universe| universe.advance_until_change(&window.0, every.0, generations.0))
    }

    /// Gives each cell of `part` the state that it has there. Its cells of state 0 change nothing.
    fn paste(&self, py: Python, part: &Pattern) -> PyResult<()> {
        self.with(py, |universe| universe.paste(&part.0))
    }

    /// Gives state 0 to every cell in `window`, which is (x, y, width, height).
    fn clear(&self, py: Python, window: Window) -> PyResult<()> {
        self.with(py, |universe| universe.clear(&window.0))
    }

    fn __getitem__(&self, py: Python, cell: [Int; 2]) -> PyResult<u8> {
        let [Int(x), Int(y)] = cell;
        Ok(self.pattern(py)?.0.get(x, y))
    }

    fn __setitem__(&self, py: Python, cell: [Int; 2], state: Natural<u8>) -> PyResult<()> {
        let [Int(x), Int(y)] = cell;
        self.with(py, |universe| universe.set(x, y, state.0))
    }

    /// Starts again from `pattern`. If its rule is the same, all that was computed stays useful.
    fn load(&self, py: Python, pattern: &Pattern) -> PyResult<()> {
        self.with(py, |universe| {
            universe.load(pattern.0.clone());
            Ok(())
        })
    }

    /// The generation that the cells are at.
    #[getter]
    fn generation(&self, py: Python) -> PyResult<Int> {
        self.with(py, |universe| Ok(universe.generation().clone().into()))
    }

    /// The number of cells whose state is not 0.
    #[getter]
    fn population(&self, py: Python) -> PyResult<Int> {
        self.with(py, lifejump::Universe::population).map(Int::from)
    }

    /// The smallest `Rect` around the cells, or `None` if there are none.
    #[getter]
    fn bounds<'py>(&self, py: Python<'py>) -> PyResult<Option<Value<'py>>> {
        rect(py, self.with(py, lifejump::Universe::bounds)?)
    }

    /// The pattern as it is now. Later advances do not change it.
    #[getter]
    fn pattern(&self, py: Python) -> PyResult<Pattern> {
        self.with(py, lifejump::Universe::pattern).map(Pattern)
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        self.with(py, |universe| {
            Ok(format!("<Universe of {} at generation {}>", universe.rule(), universe.generation()))
        })
    }
}
