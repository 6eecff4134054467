//! `Pattern.find` and `lifejump.Matches`.

use lifejump::record::Record;
use lifejump::{FindOptions, Match, Orientation};
use pyo3::prelude::*;
use pyo3::types::PyIterator;

use crate::calls::cancellable;
use crate::convert::{Int, Natural, with};
use crate::errors::{OrRaise, fitting};
use crate::pattern::Pattern;
use crate::records::records;

#[pymethods]
impl Pattern {
    /// The copies of `needle`, in every phase and every orientation of the rule, unless one is named.
    ///
    /// If `isolated`, all other cells that touch a copy must be dead.
    #[pyo3(signature = (needle, *, orientation = None, phase = None, isolated = true))]
    fn find(
        &self,
        py: Python,
        needle: &Self,
        orientation: Option<&str>,
        phase: Option<Natural<u64>>,
        isolated: bool,
    ) -> PyResult<Matches> {
        let options = FindOptions::default().isolated(isolated);
        let options = with(
            options,
            orientation.map(str::parse::<Orientation>).transpose().or_raise()?,
            FindOptions::orientation,
        );
        let options = with(options, phase.map(|phase| phase.0), FindOptions::phase);
        let found = cancellable(py, |context| options.context(context).find(&needle.0, &self.0))?;
        Ok(Matches(found))
    }
}

/// All the copies of an object in a pattern, however many they are. `Pattern.find` makes one.
///
/// Iterating gives each as a `Match`, in reading order, and is refused if they are too many to list.
#[pyclass(frozen, module = "lifejump")]
pub struct Matches(lifejump::Matches);

impl Matches {
    /// Runs `work` under a context of its own, so that one interruption cannot cancel a later call.
    fn cancellable<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(lifejump::Matches) -> lifejump::Result<T> + Send,
    ) -> PyResult<T> {
        cancellable(py, |context| work(self.0.clone().context(context)))
    }
}

#[pymethods]
impl Matches {
    /// How many there are.
    #[getter]
    fn count(&self) -> Int {
        self.0.count().into()
    }

    /// The pattern with `new` in place of each match, turned and moved as the needle is.
    fn replaced(&self, py: Python, new: &Pattern) -> PyResult<Pattern> {
        self.cancellable(py, |matches| matches.replaced(&new.0)).map(Pattern)
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        let all = fitting(self.cancellable(py, |matches| Ok(matches.list()))?)?;
        let record = |found: &Match| {
            Record::new("Match")
                .with("x", &found.position.x)
                .with("y", &found.position.y)
                .with("orientation", found.orientation.name())
                .with("phase", found.phase)
        };
        records(py, all.iter().map(record))?.try_iter()
    }

    fn __bool__(&self) -> bool {
        !self.0.is_empty()
    }

    fn __repr__(&self) -> String {
        format!("<Matches: {}>", self.0.count())
    }
}
