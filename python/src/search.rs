//! `lifejump.search` and its result.

use std::path::PathBuf;
use std::time::Duration;

use lifejump::{Limits, SearchCheckpoint, SearchOptions, SearchProgress};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyType};

use crate::calls::{Call, Callback, cancellable, check_room};
use crate::convert::{Memory, Natural, Threads, Value, limits, record, with};
use crate::errors::{InputError, OrRaise, about, warn};
use crate::lists::Source;
use crate::output::{Output, Text};
use crate::records::{from_record, from_value};
use crate::rule::{RuleLike, rule_search};

/// Runs the soups numbered `first` to `first + soups - 1`, and counts the objects that they leave.
///
/// Each soup's seed is `root` and its number, as on Catagolue; the default root is random. The result
/// depends on neither `threads` nor `memory`. `progress` is called with a `SearchProgress`. If an
/// exception ends the search, Ctrl-C included, its attribute `partial` holds the finished soups.
///
/// `patterns`, any iterable of patterns or their texts, takes the place of random soups. They are
/// numbered from 0, and run under their own rules unless `rule` is given; `soups` is then optional.
///
/// `each` is called with the `SoupCensus` of every soup in order, or only of those that leave one of
/// the codes in `want`.
///
/// The file `checkpoint` gets the result every `checkpoint_every` seconds (600 by default) and however
/// the search ends. The same call resumes from it.
#[pyfunction]
#[pyo3(signature = (*, soups = None, patterns = None, each = None, want = None, rule = None, symmetry = "C1", root = None, first = Natural(0), progress = None, threads = None, memory = None, checkpoint = None, checkpoint_every = None))]
#[expect(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
#[pyo3(
    text_signature = "(*, soups=None, patterns=None, each=None, want=None, rule=None, symmetry='C1', root=None, first=0, progress=None, threads=None, memory=None, checkpoint=None, checkpoint_every=None)"
)]
pub fn search(
    py: Python,
    soups: Option<Natural<u64>>,
    patterns: Option<&Value>,
    each: Callback,
    want: Option<Vec<String>>,
    rule: Option<RuleLike>,
    symmetry: &str,
    root: Option<String>,
    first: Natural<u64>,
    progress: Callback,
    threads: Threads,
    memory: Memory,
    checkpoint: Option<PathBuf>,
    checkpoint_every: Option<f64>,
) -> PyResult<SearchResult> {
    if soups.is_none() && patterns.is_none() {
        return Err(PyTypeError::new_err("search() needs soups or patterns"));
    }
    if want.is_some() && each.is_none() {
        return Err(InputError::new_err("want picks the soups for each, which is not given"));
    }
    let rule = rule.map(|rule| rule.0);
    let source = patterns.map(|patterns| Source::new(patterns, rule.clone(), soups.is_none()));
    let source = source.transpose()?;
    let call = Call::begin()?;
    let mut options = with(SearchOptions::default(), root, SearchOptions::root)
        .rule(rule.unwrap_or_default())
        .symmetry(symmetry.parse().or_raise()?)
        .first(first.0)
        .context(call.context(limits(threads, memory), |_, _| Ok(())));
    options = with(options, soups.map(|soups| soups.0), SearchOptions::soups);
    options = with(options, source.as_ref().map(Source::opener), SearchOptions::list);
    if each.is_some() {
        options = options.each(want.unwrap_or_default());
    }
    let path = source.as_ref().and_then(|source| source.path.as_deref());
    let mut checkpoint = checkpoint.map(|path| prepare(path, checkpoint_every)).transpose()?;
    let start = py.detach(|| match &mut checkpoint {
        Some(checkpoint) => checkpoint.load(&options),
        None => options.start(),
    });
    call.check(py)?;
    let mut result = start.or_raise()?;
    let mut warned = Ok(());
    let outcome = py.detach(|| {
        let watch = |now: &SearchProgress| {
            if progress.is_none() && now.soups.is_empty() && now.notes.is_empty() {
                return;
            }
            call.attach(|py| {
                warn(py, &Vec::from_iter(now.notes.iter().map(|note| about(path, note))))?;
                if let Some(each) = &each {
                    for soup in now.soups {
                        each.call1(py, (from_record(py, soup.record())?,))?;
                    }
                }
                let Some(callback) = &progress else { return Ok(()) };
                let done =
                    record(py, "SearchProgress", (now.result.soups(), now.result.objects()))?;
                callback.call1(py, (done,)).map(drop)
            });
        };
        // A filter can turn the warning into an exception, which is raised when the search ends.
        let on_unsaved = |error| {
            let note = format!("the checkpoint was not saved: {error}");
            if let Some(Err(raised)) = Python::try_attach(|py| warn(py, &[note])) {
                warned = Err(raised);
            }
        };
        match &mut checkpoint {
            Some(checkpoint) => checkpoint.resume(&options, &mut result, watch, on_unsaved),
            None => options.resume(&mut result, watch),
        }
    });
    let outcome = match &source {
        Some(source) => outcome.map_err(|error| source.exception(py, &error)),
        None => outcome.or_raise(),
    };
    with_partial(py, result, call.check(py).and(outcome).and(warned))
}

pub fn prepare(path: PathBuf, seconds: Option<f64>) -> PyResult<SearchCheckpoint> {
    let interval = seconds.map(Duration::try_from_secs_f64).transpose();
    let interval =
        interval.map_err(|_| InputError::new_err("checkpoint_every is not a number of seconds"))?;
    Ok(with(SearchCheckpoint::new(path).or_raise()?, interval, SearchCheckpoint::every))
}

/// `result`, or else the exception of `outcome` with `result` as its attribute `partial`.
fn with_partial(
    py: Python,
    result: lifejump::SearchResult,
    outcome: PyResult<()>,
) -> PyResult<SearchResult> {
    let Err(error) = outcome else { return Ok(SearchResult(result)) };
    // An exception that takes no attributes is still the one to raise.
    _ = error.value(py).setattr("partial", SearchResult(result));
    Err(error)
}

/// The objects that some soups leave. `a + b` adds up two results.
#[pyclass(frozen, eq, module = "lifejump")]
#[derive(PartialEq)]
pub struct SearchResult(lifejump::SearchResult);

impl SearchResult {
    fn copy(&self) -> PyResult<lifejump::SearchResult> {
        check_room(self.0.memory())?;
        Ok(self.0.clone())
    }

    fn add_to(&self, sum: &mut lifejump::SearchResult) -> PyResult<()> {
        check_room(self.0.memory())?;
        sum.merge(&self.0).or_raise()
    }

    fn field<'py>(&self, py: Python<'py>, key: &str) -> PyResult<Option<Value<'py>>> {
        self.0.record().into_field(key).map(|value| from_value(py, value)).transpose()
    }
}

#[pymethods]
impl SearchResult {
    /// The rule, as it prints.
    #[getter]
    fn rule<'py>(&self, py: Python<'py>) -> PyResult<Option<Value<'py>>> {
        self.field(py, "rule")
    }

    /// A fingerprint of the rule's table, or `None` if it has no rule file.
    #[getter]
    fn table<'py>(&self, py: Python<'py>) -> PyResult<Option<Value<'py>>> {
        self.field(py, "table")
    }

    /// The symmetry of the soups.
    #[getter]
    fn symmetry<'py>(&self, py: Python<'py>) -> PyResult<Option<Value<'py>>> {
        self.field(py, "symmetry")
    }

    /// A fingerprint of the patterns if they are from a list, or `None` for random soups.
    #[getter]
    fn list<'py>(&self, py: Python<'py>) -> PyResult<Option<Value<'py>>> {
        self.field(py, "list")
    }

    /// The text that each seed starts with, or `None` if the soups have several roots.
    #[getter]
    fn root<'py>(&self, py: Python<'py>) -> PyResult<Option<Value<'py>>> {
        self.field(py, "root")
    }

    /// The number of the first soup, or `None` if the soups have several roots.
    #[getter]
    fn first<'py>(&self, py: Python<'py>) -> PyResult<Option<Value<'py>>> {
        self.field(py, "first")
    }

    /// The number of soups.
    #[getter]
    fn soups<'py>(&self, py: Python<'py>) -> PyResult<Option<Value<'py>>> {
        self.field(py, "soups")
    }

    /// The number of soups that never settle.
    #[getter]
    fn unsettled<'py>(&self, py: Python<'py>) -> PyResult<Option<Value<'py>>> {
        self.field(py, "unsettled")
    }

    /// The sum of all counts.
    #[getter]
    fn objects<'py>(&self, py: Python<'py>) -> PyResult<Option<Value<'py>>> {
        self.field(py, "objects")
    }

    /// Each run of soups, as a `SoupRange`.
    #[getter]
    fn ranges<'py>(&self, py: Python<'py>) -> PyResult<Option<Value<'py>>> {
        self.field(py, "ranges")
    }

    /// The runs of soups that release 0.1.0 counted as the mirror images of what their seeds give now.
    #[getter]
    fn mirrored<'py>(&self, py: Python<'py>) -> PyResult<Option<Value<'py>>> {
        self.field(py, "mirrored")
    }

    /// The count of each apgcode, commonest first.
    #[getter]
    fn census<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        check_room(self.0.memory())?;
        self.0.iter().map(|entry| (entry.apgcode, entry.count)).into_py_dict(py)
    }

    /// The seeds of the first ten soups that leave `apgcode`, for `Pattern.from_seed`.
    fn samples(&self, apgcode: &str) -> Vec<String> {
        self.0.samples(apgcode)
    }

    /// What `lifejump search --json` prints.
    fn to_json<'py>(&self, py: Python<'py>) -> PyResult<Text<'py>> {
        let mut json = Output::default();
        cancellable(py, |_| self.0.write_json(&mut json))?;
        json.without_line_end().into_text(py)
    }

    /// Reads what `to_json` wrote, or a checkpoint.
    ///
    /// A result of release 0.1.0 gets today's codes, for which its rule file must be found.
    #[classmethod]
    #[pyo3(signature = (text, *, rules_dir = None))]
    fn from_json(class: &Bound<PyType>, text: &str, rules_dir: Option<PathBuf>) -> PyResult<Self> {
        let rules = rule_search(rules_dir);
        let read = |_| lifejump::SearchResult::read(text.as_bytes(), &rules, Limits::default());
        cancellable(class.py(), read).map(Self)
    }

    /// The result as a haul in Catagolue's format.
    fn to_haul<'py>(&self, py: Python<'py>) -> PyResult<Text<'py>> {
        let mut haul = Output::default();
        cancellable(py, |_| self.0.write_haul(&mut haul))?;
        haul.into_text(py)
    }

    /// The sum of `results`, which are taken one at a time.
    ///
    /// They must share rule and symmetry, and no soup. An exception has the sum so far as `partial`.
    #[staticmethod]
    fn merged(results: &Value) -> PyResult<Self> {
        let mut parts = results.try_iter()?.map(|part| Ok::<_, PyErr>(part?.cast_into::<Self>()?));
        let first =
            parts.next().ok_or_else(|| InputError::new_err("there are no results to merge"))?;
        let mut sum = first?.get().copy()?;
        let outcome = parts.try_for_each(|part| {
            results.py().check_signals()?;
            part?.get().add_to(&mut sum)
        });
        with_partial(results.py(), sum, outcome)
    }

    fn __add__(&self, other: &Self) -> PyResult<Self> {
        let mut sum = self.copy()?;
        other.add_to(&mut sum)?;
        Ok(Self(sum))
    }

    fn __repr__(&self) -> String {
        let (soups, objects) = (self.0.soups(), self.0.objects());
        format!(
            "<SearchResult of {soups} soups in {}/{}: {objects} objects>",
            self.0.rule(),
            self.0.symmetry()
        )
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Value<'py>, (Text<'py>,))> {
        Ok((this.get_type().getattr("from_json")?, (this.get().to_json(this.py())?,)))
    }
}
