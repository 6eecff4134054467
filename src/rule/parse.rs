//! From the text of a rule to its family and grid.
//!
//! A rule file that came with the pattern has the first say. Then the text is read as notation,
//! and if it is none, as the name of a file or of a built-in rule.

use std::ops::Range;
use std::sync::Arc;

use super::cursor::Cursor;
use super::family::{Definition, Family};
use super::file::RuleFile;
use super::grid::{Grid, Topology};
use super::larger::{self, Larger};
use super::marks::{Marked, Marks};
use super::program::DecisionTree;
use super::search::RuleSearch;
use super::truth::{FULL, Truth};
use super::{catagolue, names, notation};
use crate::error::Result;

pub fn parse(text: &str, search: &RuleSearch) -> Result<(Family, Option<Grid>)> {
    let text = text.trim();
    let colon = text.find(':');
    let name = text[..colon.unwrap_or(text.len())].trim_end();
    let family = family(text, name, search)?;
    let suffix = colon.map_or(text.len(), |colon| colon + 1)..text.len();
    let grid = Grid::parse(Cursor::new(text, suffix.clone()))?;
    let fault = |cause| Err(Cursor::new(text, suffix.clone()).error(cause));
    let grid = match &family.definition {
        Definition::Larger(rule) => larger_grid(rule, grid, text, suffix)?,
        Definition::Table(table) if table.fills_empty_space() => match grid {
            _ if table.diagram.states == 256 => {
                return fault("a rule in which empty space changes can have at most 255 states");
            }
            Some(Grid { width: 1.., height: 1.., .. }) => grid,
            _ => {
                return fault(
                    "this rule would fill the plane, since state 0 changes when all around is 0; \
                     give it a finite grid such as :T100,100",
                );
            }
        },
        _ => grid,
    };
    Ok((family, grid))
}

/// The rule that `name` spells out, if it is notation.
pub fn spelt(name: &str) -> Option<Family> {
    let is_marked_life = split_marks(name).is_some_and(|(base, _)| base == "Life");
    with_marks(name, name, is_marked_life).ok()
}

/// The rule that `name`, the start of `text`, stands for.
fn family(text: &str, name: &str, search: &RuleSearch) -> Result<Family> {
    let spelt = with_marks(text, name, false);
    let built_in = match &spelt {
        Ok(family) => Some(family.clone()),
        Err(_) => names::table(name).or_else(|| with_marks(text, name, true).ok()),
    };
    // Golly's own Life, LifeHistory and WireWorld are the built-in rules. Its files for Generations
    // rules are too, but a pattern that names one should keep that name.
    let with_shipped = built_in.as_ref().is_none_or(
        |family| matches!(family.definition, Definition::Counting(rule) if rule.states > 2),
    );
    let folders = if spelt.is_ok() { Vec::new() } else { search.folders(with_shipped) };
    let found = search.find(name, &folders)?;
    let mut family = match (found.table, built_in) {
        (Some(table), Some(family)) if restates(&table.diagram, &family.definition) => family,
        (Some(table), _) => Family::new(name.into(), Definition::Table(table)),
        (None, Some(family)) => family,
        (None, None) if notation::is_attempt(name) || larger::notation::is_attempt(name) => {
            return spelt;
        }
        (None, None) => {
            let table = catagolue::table_name(name);
            if let Some(table) = table.and_then(|it| self::family(&it, &it, search).ok()) {
                return Ok(table);
            }
            let cause = search.why_unknown(name, &folders, found.any);
            return Err(Cursor::new(text, 0..name.len()).error(cause));
        }
    };
    if let Some(text) = found.colors {
        family.colors = RuleFile { text: &text, first_line: 1 }.colors(family.definition.states());
    }
    if family.name == name {
        family.text = found.text;
        family.embedded = found.embedded;
    }
    Ok(family)
}

/// The rule that `name`, the start of `text`, spells out. With `by_name` it may also be the
/// well-known name of such a spelling. `marked` says that a suffix such as History follows.
fn unmarked(text: &str, name: &str, by_name: bool, marked: bool) -> Result<Family> {
    let cursor = match names::notation(name) {
        Some(notation) if by_name => Cursor::new(notation, 0..notation.len()),
        _ => Cursor::new(text, 0..name.len()),
    };
    if larger::notation::is_attempt(name) {
        let (rule, spelling) = larger::notation::parse(cursor)?;
        return Ok(Family::new(spelling, Definition::Larger(Arc::new(rule))));
    }
    let (rule, spelling) = notation::parse(cursor, marked)?;
    Ok(Family::new(spelling, Definition::Counting(rule)))
}

/// Like [`unmarked`], but `name` may end in History, Super or Investigator.
fn with_marks(text: &str, name: &str, by_name: bool) -> Result<Family> {
    let Some((base_name, marks)) = split_marks(name) else {
        return unmarked(text, name, by_name, false);
    };
    let mut plain = unmarked(text, base_name, by_name, true)?;
    let refuse = |kind: &str| {
        let cause = format!("{kind} has no {} form", marks.suffix());
        Err(Cursor::new(text, base_name.len()..name.len()).error(cause))
    };
    let mut base = match plain.definition {
        Definition::Counting(base) if base.states == 2 && !plain.name.ends_with("/2") => base,
        Definition::Counting(_) => return refuse("a Generations rule"),
        _ => return refuse("a Larger than Life rule"),
    };
    match plain.definition.background() {
        _ if plain.name.starts_with('W') => return refuse("a Wolfram rule"),
        [true, false] => return refuse("a rule whose background flashes"),
        [true, true] => base.lives = !Truth::from_fn(|block| base.lives.get(block ^ FULL)),
        [false, _] => {}
    }
    let stem = if plain.name == names::LIFE { "Life" } else { &plain.name };
    let name = format!("{stem}{}", marks.suffix());
    plain.name = notation::without_marks(&plain.name);
    let mut family = Family::new(name, Definition::Marked(Marked { marks, base }, plain.into()));
    family.colors = marks.colors();
    Ok(family)
}

fn split_marks(name: &str) -> Option<(&str, Marks)> {
    Marks::ALL.into_iter().find_map(|marks| {
        let (base, suffix) =
            name.split_at_checked(name.len().checked_sub(marks.suffix().len())?)?;
        suffix.eq_ignore_ascii_case(marks.suffix()).then_some((base, marks))
    })
}

/// Whether a file's diagram is just this two-state rule, or this marked form of one.
fn restates(diagram: &DecisionTree, definition: &Definition) -> bool {
    match definition {
        Definition::Marked(marked, _) => marked.diagram().decides_like(diagram),
        Definition::Counting(rule) if rule.states == 2 && diagram.states == 2 => {
            // A table's cells are never stored complemented, as those of a B0 rule are.
            diagram.two_state_truth() == rule.lives && !rule.lives.get(0)
        }
        _ => false,
    }
}

/// The grid of a Larger than Life rule. As in Golly, no side is shorter than twice the reach.
fn larger_grid(
    rule: &Larger,
    grid: Option<Grid>,
    text: &str,
    suffix: Range<usize>,
) -> Result<Option<Grid>> {
    let mut cursor = Cursor::new(text, suffix);
    let start = cursor.offset();
    let topology = match cursor.take(b"pt") {
        _ if cursor.peek().is_none() => return Ok(None),
        Some(b'p') => Some(Topology::Plane),
        letter => letter.map(|_| Topology::Torus { shift_x: 0, shift_y: 0 }),
    };
    let Some(topology) = topology.filter(|&plain| grid.is_none_or(|grid| grid.topology == plain))
    else {
        return Err(cursor.error_at(start, "Larger than Life runs on :P, or on :T without a shift"));
    };
    let least = 2 * rule.reach().0 as u64;
    let (width, height) = grid.map_or((0, 0), |grid| (grid.width, grid.height));
    Ok(Some(Grid { width: width.max(least), height: height.max(least), topology }))
}
