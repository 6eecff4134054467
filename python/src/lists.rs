//! `lifejump.load_all` and `lifejump.collide`, and any iterable as a list of the library.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use lifejump::{CollideOptions, Context, Error, Limits, List};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::calls::cancellable;
use crate::convert::{Natural, Value, with};
use crate::errors::{OrRaise, about, exception, warn};
use crate::files;
use crate::pattern::Pattern;
use crate::rule::RuleLike;

/// The patterns in the file or pipe at `path`, each read when it is asked for.
///
/// They are RLE files in a row, perhaps among other lines, or one on each line as an apgcode, RLE
/// cells or a 5S line. A bad one raises an error that names its line, and the next call of `next`
/// goes on after it. The other arguments are those of `load`.
#[pyfunction]
#[pyo3(signature = (path, rule = None, *, rules_dir = None, keep_history = false))]
pub fn load_all(
    py: Python,
    path: PathBuf,
    rule: Option<&Value>,
    rules_dir: Option<PathBuf>,
    keep_history: bool,
) -> PyResult<PatternList> {
    let rule = rule.map(|rule| RuleLike::find(rule, rules_dir.clone())).transpose()?;
    let options = files::read_options(rule, rules_dir, keep_history);
    let list = py.detach(|| options.memory(lifejump::default_memory()).open_list(&path));
    let list = list.map_err(|error| exception(Some(&path), &error))?;
    Ok(PatternList { list: Some(list).into(), path: Some(path) })
}

/// The distinct collisions of so many `gliders`, which could all have come from infinitely far.
///
/// They are aimed at the periodic `target` if there is one, and `ship` takes the glider's place.
/// Without `count` it gives all, which needs two gliders, or one and a target. With it, so many are
/// drawn at random by `seed`.
#[pyfunction]
#[pyo3(signature = (gliders = Natural(2), *, target = None, ship = None, rule = None, count = None, seed = Natural(0)))]
#[pyo3(text_signature = "(gliders=2, *, target=None, ship=None, rule=None, count=None, seed=0)")]
pub fn collide(
    py: Python,
    gliders: Natural<usize>,
    target: Option<PyRef<Pattern>>,
    ship: Option<PyRef<Pattern>>,
    rule: Option<RuleLike>,
    count: Option<Natural<u64>>,
    seed: Natural<u64>,
) -> PyResult<PatternList> {
    let mut options = CollideOptions::default().ships(gliders.0).seed(seed.0);
    options = with(options, target.map(|target| target.0.clone()), CollideOptions::target);
    options = with(options, ship.map(|ship| ship.0.clone()), CollideOptions::ship);
    options = with(options, rule.map(|rule| rule.0), CollideOptions::rule);
    options = with(options, count.map(|count| count.0), CollideOptions::count);
    let collisions = cancellable(py, |context| options.context(context).collisions())?;
    // That context belongs to this call, and each collision is quickly made.
    Ok(PatternList::of(List::of(collisions.context(Context::default()))))
}

/// A part of a longer list, which starts with the pattern numbered `first`.
#[pyfunction]
pub fn list_part(
    patterns: Vec<Value>,
    first: u64,
    rule: Option<RuleLike>,
) -> PyResult<PatternList> {
    let rule = rule.map(|rule| rule.0);
    let patterns = patterns.iter().map(|item| pattern_of(item, rule.as_ref()));
    let patterns = patterns.collect::<PyResult<Vec<_>>>()?;
    Ok(PatternList::of(List::of(patterns.into_iter().map(Ok)).numbered_from(first)))
}

/// An iterator of patterns, of which only a few are in memory at a time.
#[pyclass(frozen, module = "lifejump")]
pub struct PatternList {
    /// `None` once it has ended.
    list: Mutex<Option<List>>,
    path: Option<PathBuf>,
}

impl PatternList {
    fn of(list: List) -> Self {
        Self { list: Some(list).into(), path: None }
    }

    /// To be called without the GIL, which the holder of the lock may be waiting for.
    fn lock(&self) -> MutexGuard<'_, Option<List>> {
        self.list.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl PatternList {
    fn __iter__(this: Bound<Self>) -> Bound<Self> {
        this
    }

    fn __next__(&self, py: Python) -> PyResult<Option<Pattern>> {
        let (next, notes) = cancellable(py, |context| {
            let mut slot = self.lock();
            let Some(list) = slot.take() else { return Ok((Ok(None), Vec::new())) };
            let limits = Limits::default().memory(lifejump::default_memory());
            let mut list = list.context(context.with_limits(limits));
            let Some(next) = list.next() else { return Ok((Ok(None), list.notes())) };
            *slot = Some(list);
            Ok(match next {
                Ok(loaded) => (Ok(Some(Pattern(loaded.pattern))), loaded.notes),
                Err(error) => (Err(error), Vec::new()),
            })
        })?;
        let path = self.path.as_deref();
        warn(py, &Vec::from_iter(notes.iter().map(|note| about(path, note))))?;
        next.map_err(|error| exception(path, &error))
    }
}

/// The `patterns` of a search.
pub struct Source {
    list: Arc<Mutex<Option<List>>>,
    /// The file that they are from.
    pub path: Option<PathBuf>,
    /// What the iterable raised. To the library it is a bad pattern, so all before it are counted.
    raised: Arc<OnceLock<PyErr>>,
}

impl Source {
    /// `rule` replaces each pattern's own. Unless `takes_all`, the rest are left to the iterator.
    pub fn new(patterns: &Value, rule: Option<lifejump::Rule>, takes_all: bool) -> PyResult<Self> {
        let raised = Arc::<OnceLock<PyErr>>::default();
        if patterns.is_instance_of::<PyString>() {
            let cause = "patterns is one string; give a list of them, or load_all(path)";
            return Err(PyTypeError::new_err(cause));
        }
        // Then the threads of the search read the text, and Python never sees the patterns.
        if let Ok(own) = patterns.cast::<PatternList>()
            && rule.is_none()
            && takes_all
        {
            let own = own.get();
            let list = patterns.py().detach(|| own.lock().take());
            return Ok(Self { list: Arc::new(list.into()), path: own.path.clone(), raised });
        }
        let iterator = patterns.try_iter()?.unbind();
        let slot = raised.clone();
        let next = move || {
            let next = Python::try_attach(|py| {
                let item = iterator.bind(py).clone().next()?;
                Some(item.and_then(|item| pattern_of(&item, rule.as_ref())))
            });
            Some(next??.map_err(|error| {
                _ = slot.set(error);
                Error::Invalid("the iterable has raised an exception".into())
            }))
        };
        Ok(Self {
            list: Arc::new(Some(List::of(std::iter::from_fn(next))).into()),
            path: None,
            raised,
        })
    }

    /// What gives the list to a search, once.
    pub fn opener(&self) -> impl Fn() -> lifejump::Result<List> + use<> {
        let list = self.list.clone();
        move || {
            let list = list.lock().unwrap_or_else(PoisonError::into_inner).take();
            Ok(list.unwrap_or_else(|| List::of([])))
        }
    }

    /// The exception for an `error` of the search.
    pub fn exception(&self, py: Python, error: &Error) -> PyErr {
        match self.raised.get() {
            Some(raised) => raised.clone_ref(py),
            None => exception(self.path.as_deref(), error),
        }
    }
}

/// `item`, which is a `Pattern` or the text of one, under `rule` if there is one.
fn pattern_of(item: &Value, rule: Option<&lifejump::Rule>) -> PyResult<lifejump::Pattern> {
    if let Ok(text) = item.cast::<PyString>() {
        let rule = rule.cloned().map(RuleLike);
        return Ok(Pattern::new(item.py(), &text.to_cow()?, rule, false)?.0);
    }
    let pattern = item.cast::<Pattern>()?.get().0.clone();
    rule.into_iter().try_fold(pattern, |pattern, rule| pattern.with_rule(rule.clone())).or_raise()
}
