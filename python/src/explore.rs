//! `lifejump.explore` and its result.

use std::path::PathBuf;

use lifejump::ExploreOptions;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyType};

use crate::calls::{Call, Callback, cancellable};
use crate::convert::{Memory, Natural, Threads, Value, limits, record, with};
use crate::errors::{OrRaise, warn};
use crate::pattern::Pattern;
use crate::records::records;
use crate::rule::{Rule, RuleLike};
use crate::search::prepare;

/// Runs `pattern` under so many isotropic `rules`, and keeps the ships, oscillators, guns and puffers.
///
/// The rules are those in which its first `match` generations are as in its own (1 by default), or
/// those between `min_rule` and `max_rule`. `seed` numbers them, and the run starts at `first`. A rule
/// is given up after `max_generations`, or beyond `max_population` cells.
///
/// `progress` is called with an `ExploreProgress`. If an exception ends the work, Ctrl-C included, its
/// attribute `partial` holds the finished rules. `checkpoint` is as for `search`.
#[pyfunction]
#[pyo3(signature = (pattern, *, rules, r#match = None, min_rule = None, max_rule = None, seed = Natural(0), first = Natural(0), max_generations = None, max_population = None, progress = None, threads = None, memory = None, checkpoint = None, checkpoint_every = None))]
#[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
#[pyo3(
    text_signature = "(pattern, *, rules, match=None, min_rule=None, max_rule=None, seed=0, first=0, max_generations=None, max_population=None, progress=None, threads=None, memory=None, checkpoint=None, checkpoint_every=None)"
)]
pub fn explore(
    py: Python,
    pattern: &Pattern,
    rules: Natural<u64>,
    r#match: Option<Natural<u64>>,
    min_rule: Option<RuleLike>,
    max_rule: Option<RuleLike>,
    seed: Natural<u64>,
    first: Natural<u64>,
    max_generations: Option<Natural<u64>>,
    max_population: Option<Natural<u64>>,
    progress: Callback,
    threads: Threads,
    memory: Memory,
    checkpoint: Option<PathBuf>,
    checkpoint_every: Option<f64>,
) -> PyResult<Exploration> {
    let call = Call::begin()?;
    let options = ExploreOptions::default()
        .rules(rules.0)
        .seed(seed.0)
        .first(first.0)
        .context(call.context(limits(threads, memory), |_, _| Ok(())));
    let options = with(options, r#match.map(|it| it.0), ExploreOptions::matching);
    let options = with(options, min_rule.map(|it| it.0), ExploreOptions::min_rule);
    let options = with(options, max_rule.map(|it| it.0), ExploreOptions::max_rule);
    let options = with(options, max_generations.map(|it| it.0), ExploreOptions::max_generations);
    let options = with(options, max_population.map(|it| it.0), ExploreOptions::max_population);
    let mut checkpoint = checkpoint.map(|path| prepare(path, checkpoint_every)).transpose()?;
    let start = py.detach(|| match &mut checkpoint {
        Some(checkpoint) => checkpoint.load_exploration(&options, &pattern.0),
        None => options.start(&pattern.0),
    });
    call.check(py)?;
    let mut exploration = start.or_raise()?;

    let mut told = 0;
    let watch = |now: &lifejump::Exploration| {
        let Some(callback) = &progress else { return };
        call.attach(|py| {
            let finds = records(py, now.finds()[told..].iter().map(lifejump::Find::record))?;
            told = now.finds().len();
            callback.call1(py, (record(py, "ExploreProgress", (now.rules(), finds))?,)).map(drop)
        });
    };
    // A filter can turn the warning into an exception, which is raised when the work ends.
    let mut warned = Ok(());
    let on_unsaved = |error| {
        let note = format!("the checkpoint was not saved: {error}");
        if let Some(Err(raised)) = Python::try_attach(|py| warn(py, &[note])) {
            warned = Err(raised);
        }
    };
    let outcome = py.detach(|| match &mut checkpoint {
        Some(file) => file.resume_exploration(&options, &mut exploration, watch, on_unsaved),
        None => options.resume(&mut exploration, watch),
    });
    let Err(error) = call.check(py).and(outcome.or_raise()).and(warned) else {
        return Ok(Exploration(exploration));
    };
    // An exception that takes no attributes is still the one to raise.
    _ = error.value(py).setattr("partial", Exploration(exploration));
    Err(error)
}

/// What a pattern becomes under some rules. `a + b` joins two, of which `b` starts where `a` ends.
#[pyclass(frozen, eq, module = "lifejump")]
#[derive(PartialEq)]
pub struct Exploration(lifejump::Exploration);

#[pymethods]
impl Exploration {
    /// Each `Find` that was the first of its kind, period and movement, or smaller than the last.
    #[getter]
    fn finds<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        records(py, self.0.finds().iter().map(lifejump::Find::record))
    }

    /// The number of the first rule.
    #[getter]
    fn first(&self) -> u64 {
        self.0.first()
    }

    /// How many rules have been tried.
    #[getter]
    fn rules(&self) -> u64 {
        self.0.rules()
    }

    /// The rules between which all of them lie, as a `RuleRange`.
    #[getter]
    fn rule_range<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
        let (min, max) = self.0.rule_range();
        record(py, "RuleRange", (Rule(min), Rule(max)))
    }

    /// How many rules that range has.
    #[getter]
    fn range_size(&self) -> u128 {
        self.0.range_size()
    }

    /// What a checkpoint holds.
    fn to_json(&self, py: Python) -> PyResult<String> {
        cancellable(py, |_| self.0.to_json())
    }

    /// Reads what `to_json` wrote, or a checkpoint.
    #[classmethod]
    fn from_json(class: &Bound<PyType>, text: &str) -> PyResult<Self> {
        cancellable(class.py(), |_| lifejump::Exploration::from_json(text)).map(Self)
    }

    fn __add__(&self, other: &Self) -> PyResult<Self> {
        let mut sum = self.0.clone();
        sum.merge(&other.0).or_raise()?;
        Ok(Self(sum))
    }

    fn __repr__(&self) -> String {
        format!("<Exploration of {} rules: {} finds>", self.0.rules(), self.0.finds().len())
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Value<'py>, (String,))> {
        Ok((this.get_type().getattr("from_json")?, (this.get().to_json(this.py())?,)))
    }
}
