//! The functions that make a pattern from a file or a pickle.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::convert::{Int, Value, Window, with};
use crate::files;
use crate::pattern::Pattern;
use crate::rule::RuleLike;

/// The pattern in the file at `path`, in any format, compressed or not.
///
/// `rule` replaces the file's own. Rule files are looked for beside it, and as for a `Rule`.
/// `keep_history` keeps every state of a History rule, as naming it in `rule` does. Notes are given
/// as a `PatternWarning`.
#[pyfunction]
#[pyo3(signature = (path, rule = None, *, rules_dir = None, keep_history = false))]
pub fn load(
    py: Python,
    path: PathBuf,
    rule: Option<&Value>,
    rules_dir: Option<PathBuf>,
    keep_history: bool,
) -> PyResult<Pattern> {
    let rule = rule.map(|rule| RuleLike::find(rule, rules_dir.clone())).transpose()?;
    files::open(py, &path, files::read_options(rule, rules_dir, keep_history)).map(Pattern)
}

/// Rebuilds a pickled pattern. A pickle from version 0.1 has no `header_box`.
#[pyfunction]
#[pyo3(signature = (cells, rule, generation, name, comments, header_box = None))]
pub fn unpickle_pattern(
    py: Python,
    cells: &str,
    rule: RuleLike,
    generation: Int,
    name: Option<String>,
    comments: Vec<String>,
    header_box: Option<Window>,
) -> PyResult<Pattern> {
    let pattern = Pattern::new(py, cells, None, false)?.replace(
        py,
        Some(rule),
        Some(generation),
        name,
        Some(comments),
    )?;
    let header_box = header_box.map(|window| window.0);
    Ok(Pattern(with(pattern.0, header_box, lifejump::Pattern::with_header_box)))
}
