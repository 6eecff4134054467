//! From the text of a rule to a [`Rule`]: as notation if it is that, and else as a name.

use std::path::PathBuf;

use super::cursor::Cursor;
use super::program::DecisionTree;
use super::{Definition, Grid, Marks, Rule, RuleSearch, names, notation, search};
use crate::error::{Error, Result};

pub fn parse(text: &str, search: &RuleSearch) -> Result<Rule> {
    let text = text.trim();
    let colon = text.find(':');
    let name = text[..colon.unwrap_or(text.len())].trim_end();
    let rule = match with_marks(text, name, spelled) {
        Ok(rule) => rule,
        Err(fault) => named(text, name, search, fault)?,
    };
    let grid = colon.map(|colon| Grid::parse(Cursor::new(text, colon + 1..text.len())));
    Ok(Rule { grid: grid.transpose()?.flatten(), ..rule })
}

/// The rule that `name`, the start of `text`, spells out.
pub fn spelled(text: &str, name: &str) -> Result<Rule> {
    let (counting, spelling) = notation::parse(Cursor::new(text, 0..name.len()))?;
    Ok(Rule::new(spelling, Definition::Counting(counting)))
}

/// The rule that `name`, the start of `text`, spells out or is a well-known name for.
fn well_known(text: &str, name: &str) -> Result<Rule> {
    match names::notation(name) {
        Some(notation) => spelled(notation, notation),
        None => spelled(text, name),
    }
}

/// Reads `name` with `read`, or else as something that `read` accepts and then History or Super.
fn with_marks(text: &str, name: &str, read: fn(&str, &str) -> Result<Rule>) -> Result<Rule> {
    read(text, name).or_else(|fault| {
        let (base, marks) = split_marks(name).ok_or(fault)?;
        let base_rule = read(text, base)?;
        let spelling = &base_rule.family.name;
        let is_generations = base_rule.states() > 2 || spelling.ends_with("/2");
        if is_generations || spelling.starts_with('W') || base_rule.births_from_nothing() {
            let cause = format!("a B0, Generations or Wolfram rule has no {} form", marks.suffix());
            return Err(Cursor::new(text, base.len()..name.len()).error(cause));
        }
        Ok(Rule { marks: Some(marks), ..base_rule })
    })
}

fn split_marks(name: &str) -> Option<(&str, Marks)> {
    [Marks::History, Marks::Super].into_iter().find_map(|marks| {
        let (base, suffix) =
            name.split_at_checked(name.len().checked_sub(marks.suffix().len())?)?;
        suffix.eq_ignore_ascii_case(marks.suffix()).then_some((base, marks))
    })
}

/// The rule called `name`. `fault` is why the name is not notation.
fn named(text: &str, name: &str, search: &RuleSearch, fault: Error) -> Result<Rule> {
    let built_in = match names::table(name) {
        Some((table, name)) => Some(Rule::new(name.into(), Definition::Table(table))),
        None => with_marks(text, name, well_known).ok(),
    };
    // Golly's own Life, LifeHistory and WireWorld are the built-in rules. Its files for Generations
    // rules are too, but a pattern that names one should keep that name.
    let is_generations = |rule: &Rule| rule.counting().is_some_and(|rule| rule.states > 2);
    let folders = search.folders(built_in.as_ref().is_none_or(is_generations));
    match (search.find(name, &folders)?, built_in) {
        (Some(table), Some(rule)) if restates(&table.diagram, &rule) => Ok(rule),
        (Some(table), _) => Ok(Rule::new(name.into(), Definition::Table(table))),
        (None, Some(rule)) => Ok(rule),
        (None, None) => Err(match names::unsupported_family(name) {
            Some(family) => {
                Cursor::new(text, 0..name.len()).error(format!("{family} rules are not supported"))
            }
            None if notation::is_attempt(name) => fault,
            None => unknown(text, name, &folders),
        }),
    }
}

/// Whether a file's diagram is just this two-state rule, or this History form of one.
fn restates(diagram: &DecisionTree, rule: &Rule) -> bool {
    match (rule.counting(), rule.marks) {
        (Some(base), Some(marks)) => marks.diagram(base).decides_like(diagram),
        (Some(base), None) if base.states == 2 && diagram.states == 2 => {
            diagram.two_state_truth() == base.lives
        }
        _ => false,
    }
}

fn unknown(text: &str, name: &str, folders: &[PathBuf]) -> Error {
    let shown = |folder: &PathBuf| match folder.to_string_lossy() {
        path if path.is_empty() => ".".into(),
        path => path.into_owned(),
    };
    let folders = folders.iter().map(shown).collect::<Vec<_>>().join(", ");
    let cause = if !search::is_file_name(name) {
        "unknown rule: it is neither notation, such as B3/S23, nor a plain name".into()
    } else if folders.is_empty() {
        format!(
            "unknown rule: it is not built in, and there is no folder to look for {name}.rule in"
        )
    } else {
        format!("unknown rule: there is no {name}.rule in {folders}; put it in one of them")
    };
    Cursor::new(text, 0..name.len()).error(cause)
}
