//! Reading and writing patterns as text, files and pickles.

use std::path::{Path, PathBuf};

use lifejump::{CancelHandle, Format, Limits, Pattern, ReadOptions, Rule, WriteOptions};
use pyo3::prelude::*;

use crate::calls::{SMALL_BYTES, cancellable};
use crate::convert::with;
use crate::errors::{OrRaise, about, exception, warn};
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
    with(options.memory(lifejump::default_memory()), rule.map(|rule| rule.0), ReadOptions::rule)
}

/// The pattern that `text` spells.
pub fn parse(py: Python, text: &str, options: ReadOptions) -> PyResult<Pattern> {
    let handle = CancelHandle::default();
    let options = options.cancel_handle(handle.clone());
    let read = || options.read(text.as_bytes());
    let small = (text.len() as u64) < SMALL_BYTES;
    let loaded =
        if small { py.detach(read) } else { cancellable(py, &handle, read)? }.or_raise()?;
    warn(py, &loaded.notes).map(|()| loaded.pattern)
}

/// The pattern in the file at `path`.
pub fn open(py: Python, path: &Path, options: ReadOptions) -> PyResult<Pattern> {
    let handle = CancelHandle::default();
    let options = options.cancel_handle(handle.clone());
    let loaded = cancellable(py, &handle, || options.open(path))?
        .map_err(|error| exception(Some(path), &error))?;
    warn(py, &Vec::from_iter(loaded.notes.iter().map(|note| about(Some(path), note))))?;
    Ok(loaded.pattern)
}

/// Runs `write` with `options`, made cancellable and given the machine's memory.
fn writing<T: Send>(
    py: Python,
    options: WriteOptions,
    write: impl FnOnce(&WriteOptions) -> lifejump::Result<T> + Send,
) -> PyResult<T> {
    let handle = CancelHandle::default();
    let options = options.memory(lifejump::default_memory()).cancel_handle(handle.clone());
    cancellable(py, &handle, || write(&options))?.or_raise()
}

/// What `options` write of `pattern`.
pub fn to_text(py: Python, pattern: &Pattern, options: WriteOptions) -> PyResult<String> {
    let mut text = Vec::new();
    writing(py, options, |options| options.export(pattern, Limits::default(), &mut text))?;
    Ok(String::from_utf8(text)?)
}

/// Saves `pattern`, and warns of what the format loses.
pub fn save(py: Python, pattern: &Pattern, path: &Path, options: WriteOptions) -> PyResult<()> {
    let losses = options.losses(pattern);
    writing(py, options, |options| options.save(pattern, path))?;
    warn(py, &losses)
}

/// The cells alone, as a macrocell. It is written under a plain rule of as many states, because a
/// reader drops the cells outside a bounded grid, and may not have a rule's file.
pub fn bare_cells(py: Python, pattern: &Pattern) -> PyResult<String> {
    let plain = || {
        let rule: Rule = match pattern.rule().states() {
            2 => Rule::life(),
            states => format!("/2/{states}").parse()?,
        };
        Pattern::new(rule).union(pattern)
    };
    let cells = py.detach(plain).or_raise()?;
    to_text(py, &cells, WriteOptions::new(Format::Macrocell).max_bytes(u64::MAX))
}
