//! Reading and writing patterns as text, files and pickles.

use std::path::{Path, PathBuf};

use lifejump::{
    Combine, Context, EditOptions, Format, Limits, Pattern, ReadOptions, Rule, WriteOptions,
};
use pyo3::prelude::*;

use crate::calls::cancellable;
use crate::convert::with;
use crate::errors::{about, exception, warn};
use crate::output::{Output, Text};
use crate::rule::{RuleLike, rule_search};

/// Reads as the command line would, with these of its flags.
pub fn read_options(
    rule: Option<RuleLike>,
    rules_dir: Option<PathBuf>,
    keep_history: bool,
) -> ReadOptions {
    // To name a rule such as LifeHistory is to ask for its marks.
    let keep_history = keep_history || rule.is_some();
    let options = ReadOptions::default().rules(rule_search(rules_dir).keep_history(keep_history));
    with(options, rule.map(|rule| rule.0), ReadOptions::rule)
}

/// Runs `work` with the machine's memory, and not only the library's default for files.
fn with_all_memory<T: Send>(
    py: Python,
    work: impl FnOnce(Context) -> lifejump::Result<T> + Send,
) -> PyResult<T> {
    cancellable(py, |context| {
        work(context.with_limits(Limits::default().memory(lifejump::default_memory())))
    })
}

/// The pattern that `text` spells.
pub fn parse(py: Python, text: &str, options: ReadOptions) -> PyResult<Pattern> {
    let read = |context| options.context(context).read(text.as_bytes());
    let loaded = with_all_memory(py, read)?;
    warn(py, &loaded.notes).map(|()| loaded.pattern)
}

/// The pattern in the file at `path`.
pub fn open(py: Python, path: &Path, options: ReadOptions) -> PyResult<Pattern> {
    let open = |context| Ok(options.context(context).open(path));
    let loaded = with_all_memory(py, open)?;
    let loaded = loaded.map_err(|error| exception(Some(path), &error))?;
    warn(py, &Vec::from_iter(loaded.notes.iter().map(|note| about(Some(path), note))))?;
    Ok(loaded.pattern)
}

/// Runs `write` with `options`, made cancellable and given the machine's memory.
fn writing<T: Send>(
    py: Python,
    options: WriteOptions,
    write: impl FnOnce(&WriteOptions) -> lifejump::Result<T> + Send,
) -> PyResult<T> {
    with_all_memory(py, |context| write(&options.context(context)))
}

/// What `options` write of `pattern`.
pub fn to_text<'py>(
    py: Python<'py>,
    pattern: &Pattern,
    options: WriteOptions,
) -> PyResult<Text<'py>> {
    let mut text = Output::default();
    writing(py, options, |options| options.export(pattern, &mut text))?;
    text.into_text(py)
}

/// Saves `pattern`, and warns of what the format loses.
pub fn save(py: Python, pattern: &Pattern, path: &Path, options: WriteOptions) -> PyResult<()> {
    let losses = options.losses(pattern);
    writing(py, options, |options| options.save(pattern, path))?;
    warn(py, &losses)
}

/// The cells alone, as a macrocell. It is written under a plain rule of as many states, because a
/// reader drops the cells outside a bounded grid, and may not have a rule's file.
pub fn bare_cells<'py>(py: Python<'py>, pattern: &Pattern) -> PyResult<Text<'py>> {
    let plain = |context| {
        let rule: Rule = match pattern.rule().states() {
            2 => Rule::life(),
            states => format!("/2/{states}").parse()?,
        };
        EditOptions::default().context(context).combine(
            &Pattern::new(rule),
            pattern,
            Combine::Union,
        )
    };
    let cells = cancellable(py, plain)?;
    to_text(py, &cells, WriteOptions::new(Format::Macrocell).max_bytes(u64::MAX))
}
