//! `lifejump.Rule`, and the arguments that name a rule or where to find one.

use std::path::PathBuf;

use lifejump::RuleSearch;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::calls::cancellable;
use crate::convert::{Value, with};

/// A rule, spelled as in Golly: `"B36/S23"`, `"HighLife"`, `"B3/S23:T64,64"`, `"WireWorld"`.
///
/// Rule files are looked for in `rules_dir`, in the folders that `LIFEJUMP_RULES` lists, and in an
/// installed Golly. Wherever a rule goes, its text will do. A rule equals the text that it prints as.
#[pyclass(frozen, module = "lifejump")]
pub struct Rule(pub lifejump::Rule);

#[pymethods]
impl Rule {
    #[new]
    #[pyo3(signature = (text, *, rules_dir = None))]
    fn new(py: Python, text: &str, rules_dir: Option<PathBuf>) -> PyResult<Self> {
        parse(py, text, rule_search(rules_dir))
    }

    /// The number of cell states, from 2 to 256.
    #[getter]
    fn states(&self) -> u16 {
        self.0.states()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("Rule({:?})", self.0.to_string())
    }

    fn __eq__(&self, other: &Value) -> bool {
        match other.cast::<Self>() {
            Ok(other) => self.0 == other.get().0,
            Err(_) => other.extract::<&str>().is_ok_and(|text| text == self.0.to_string()),
        }
    }

    fn __hash__(&self, py: Python) -> PyResult<isize> {
        PyString::new(py, &self.0.to_string()).hash()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Value<'py>, (String, Option<&str>))> {
        let rebuild = py.import("lifejump._native")?.getattr("unpickle_rule")?;
        Ok((rebuild, (self.0.to_string(), self.0.definition())))
    }
}

/// Rebuilds a rule from its name and the text of its file, which this machine need not have.
#[pyfunction]
pub fn unpickle_rule(py: Python, name: &str, definition: Option<&str>) -> PyResult<Rule> {
    let search = with(rule_search(None), definition, |search, text| search.inline(text, 1));
    parse(py, name, search)
}

fn parse(py: Python, text: &str, search: RuleSearch) -> PyResult<Rule> {
    let parse = |_| lifejump::Rule::parse_with(text, &search);
    cancellable(py, parse).map(Rule)
}

/// Where the command line would look for rule files.
pub fn rule_search(folder: Option<PathBuf>) -> RuleSearch {
    with(RuleSearch::default(), folder, RuleSearch::folder).installed()
}

/// A `Rule`, or the text of one.
#[derive(Default)]
pub struct RuleLike(pub lifejump::Rule);

impl RuleLike {
    /// Reads `value` as `Rule(value, ...)` would.
    pub fn find(value: &Value, rules_dir: Option<PathBuf>) -> PyResult<Self> {
        match value.cast::<Rule>() {
            Ok(rule) => Ok(Self(rule.get().0.clone())),
            Err(_) => Ok(Self(Rule::new(value.py(), value.extract()?, rules_dir)?.0)),
        }
    }
}

impl FromPyObject<'_, '_> for RuleLike {
    type Error = PyErr;

    fn extract(value: Borrowed<PyAny>) -> PyResult<Self> {
        Self::find(&value, None)
    }
}
