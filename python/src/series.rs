//! `lifejump.Series`: a pattern's size over time.

use lifejump::{BigUint, Context, Limits, Spacing, Universe};
use pyo3::prelude::*;

use crate::calls::{Callback, reporting};
use crate::convert::{
    Int, Memory, Natural, Threads, Value, Window, limits, populations, record, rect, with,
};
use crate::errors::{InputError, OrRaise};
use crate::pattern::Pattern;

#[pymethods]
impl Pattern {
    /// A `Sample` for now, for each `every` generations, and for `generations` from now.
    ///
    /// With `every=None` the steps double. A `window` measures only the cells inside it. With
    /// `states`, each is a `StateSample`.
    #[pyo3(signature = (generations, every = Some(Natural(1u8.into())), *, window = None, states = false, progress = None, threads = None, memory = None))]
    #[pyo3(
        text_signature = "($self, generations, every=1, *, window=None, states=False, progress=None, threads=None, memory=None)"
    )]
    #[expect(clippy::too_many_arguments, reason = "they are keywords in Python")]
    fn series(
        &self,
        generations: Int,
        every: Option<Natural<BigUint>>,
        window: Option<Window>,
        states: bool,
        progress: Callback,
        threads: Threads,
        memory: Memory,
    ) -> PyResult<Series> {
        let universe = Universe::with_limits(self.0.clone(), limits(threads, memory));
        let spacing = every.map_or(Spacing::Doubling, |every| Spacing::Every(every.0));
        let samples =
            lifejump::Series::new(universe, generations.0, spacing).or_raise()?.states(states);
        Ok(Series {
            samples: with(samples, window.map(|window| window.0), lifejump::Series::window),
            progress,
        })
    }
}

/// An iterator of `Sample`s, each computed when it is asked for. `Pattern.series` makes one.
#[pyclass(module = "lifejump")]
pub struct Series {
    samples: lifejump::Series,
    progress: Callback,
}

#[pymethods]
impl Series {
    fn __iter__(this: Bound<Self>) -> Bound<Self> {
        this
    }

    fn __next__<'py>(this: &Bound<'py, Self>) -> PyResult<Option<Value<'py>>> {
        let py = this.py();
        let busy = |_| InputError::new_err("the series is already computing a sample");
        let mut series = this.try_borrow_mut().map_err(busy)?;
        // `list()` runs no bytecode between two quick samples, and so would miss a signal.
        py.check_signals()?;
        let Self { samples, progress } = &mut *series;
        let next = reporting(py, Limits::default(), progress, |context| {
            samples.set_context(context);
            let next = samples.next();
            // The garbage collector cannot see a callback inside a context.
            samples.set_context(Context::default());
            next.transpose()
        })?;
        let Some(sample) = next else { return Ok(None) };
        let generation = Int::from(sample.generation);
        let population = Int::from(sample.population);
        let bounds = rect(py, sample.bounds)?;
        let sample = match sample.states.map(populations) {
            Some(states) => record(py, "StateSample", (generation, population, bounds, states)),
            None => record(py, "Sample", (generation, population, bounds)),
        };
        sample.map(Some)
    }
}
