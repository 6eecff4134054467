//! Catagolue's names for objects, such as `xq4_153`.
//!
//! After the prefix, the cells are cut into strips 5 rows high, joined by `z`. Each column of a
//! strip is a digit in base 32, and `w`, `x` and `y` shorten stretches of empty columns. With several
//! states there is such a text for each bit of lifelib's numbers for them, joined by `_`.

use super::draft::Draft;
use super::input::Input;
use super::text::{describe, split_while, trim};
use crate::context::Context;
use crate::error::{Error, Result, SyntaxError};
use crate::rule::Rule;
use crate::rule::lifelib::LifelibStates;
use crate::tree::Tree;
use crate::tree::build::Scatter;

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const STRIP: i64 = 5;
/// What a Generations rule of 256 states needs.
const MAX_PLANES: u8 = 10;

/// The one state that lifelib has no number for is History's boundary. It gets a plane of its own.
const BOUNDARY: u8 = 6;
const BOUNDARY_NUMBER: u16 = 1 << 4;

/// Whether `line` starts like an apgcode, be it one with cells or without.
pub fn has_prefix(line: &[u8]) -> bool {
    match line {
        [b'x', b's' | b'p' | b'q', rest @ ..] | [b'y', b'l', rest @ ..] => {
            matches!(split_while(rest, |byte| byte.is_ascii_digit()), ([_, ..], [b'_', ..]))
        }
        _ => line.starts_with(b"ov_") || line.starts_with(b"zz_"),
    }
}

pub(super) fn read(input: &mut Input, draft: &mut Draft) -> Result<Tree> {
    let length = input.line()?.unwrap_or(0);
    let code = trim(&input.rest()[..length]);
    let rule = draft.rule_of_cells()?.unwrap_or_default();
    let tree = decode(code, &rule, draft.memory())
        .map_err(|error| input.site_of(code).locate(error, ""))?;
    input.skip_line()?;
    while let Some(length) = input.line()? {
        if !trim(&input.rest()[..length]).is_empty() {
            return Err(input.error(
                0,
                "a file holds one apgcode, and nothing after it, unless it is read as a list",
            ));
        }
        input.skip_line()?;
    }
    Ok(tree)
}

/// A column of a strip that has cells in one plane. They sort as they are written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Column {
    plane: u8,
    strip: i64,
    x: i64,
    /// Bit 0 is the top row.
    bits: u8,
}

/// The columns of `code`, which take at most `memory` bytes.
fn columns(code: &[u8], memory: u64) -> Result<Vec<Column>> {
    let fault = |at: usize, cause: &str| Err(Error::from(SyntaxError::new(cause, code, at)));
    if !has_prefix(code) || code[0] != b'x' {
        return fault(0, "only an apgcode that starts like xs4_, xp2_ or xq4_ holds cells");
    }
    Context::within(memory).afford((code.len() * size_of::<Column>()) as u64)?;
    let mut columns = Vec::with_capacity(code.len());
    let value = |at: usize| DIGITS.iter().position(|digit| code.get(at) == Some(digit));
    let (mut x, mut strip, mut plane) = (0, 0, 0);
    let mut at = prefix(code).len() + 1;
    while at < code.len() || code[at - 1] == b'_' {
        match value(at) {
            Some(0) => x += 1,
            Some(bits @ ..32) => {
                columns.push(Column { plane, strip, x, bits: bits as u8 });
                x += 1;
            }
            Some(32) => x += 2,
            Some(33) => x += 3,
            Some(34) => {
                at += 1;
                let Some(more) = value(at) else {
                    return fault(at, "expected a digit or a letter after `y`");
                };
                x += 4 + more as i64;
            }
            Some(_) => (x, strip) = (0, strip + 1),
            None if code.get(at).is_some_and(|&byte| byte != b'_') => {
                return fault(at, &format!("{} is no part of an apgcode", describe(&code[at..])));
            }
            None if code[at - 1] == b'_' => return fault(at, "the apgcode has no cells after `_`"),
            None if plane + 1 == MAX_PLANES => {
                return fault(at, "the apgcode has more planes than 256 states need");
            }
            None => (x, strip, plane) = (0, 0, plane + 1),
        }
        at += 1;
    }
    Ok(columns)
}

fn prefix(code: &[u8]) -> &[u8] {
    split_while(code, |byte| byte != b'_').0
}

/// The cells of `code`, in the states of `rule`.
pub(super) fn decode(code: &[u8], rule: &Rule, memory: u64) -> Result<Tree> {
    let fault = |at: usize, cause: String| Err(Error::from(SyntaxError::new(cause, code, at)));
    let mut columns = columns(code, memory)?;
    columns.sort_unstable_by_key(|column| (column.strip, column.x));
    let memory = memory - (columns.capacity() * size_of::<Column>()) as u64;
    let mut cells = Scatter::with_planes(rule.planes(), memory);
    let (numbering, prefix) = (LifelibStates::of(rule), prefix(code));
    let mut population = 0u64;
    for planes in columns.chunk_by(|a, b| (a.strip, a.x) == (b.strip, b.x)) {
        for row in 0..STRIP {
            let bit = |column: &Column| u16::from(column.bits >> row & 1) << column.plane;
            let number = planes.iter().map(bit).sum();
            let (x, y) = (planes[0].x, planes[0].strip * STRIP + row);
            let state = match numbering.state(number) {
                Some(0) => continue,
                Some(state) => state,
                None if numbering == LifelibStates::History && number == BOUNDARY_NUMBER => {
                    BOUNDARY
                }
                None if rule.states() == 2 => {
                    let cause = format!(
                        "the code has several states, and {rule} has two; give the rule that it is for"
                    );
                    return fault(prefix.len() + 1, cause);
                }
                None => {
                    let cause = format!("the cell at ({x}, {y}) is in no state of {rule}");
                    return fault(prefix.len() + 1, cause);
                }
            };
            cells.put_near(x, y, state)?;
            population += 1;
        }
    }
    if prefix[1] == b's' && prefix[2..] != *population.to_string().as_bytes() {
        let cause = format!("the code holds {population} cells, not this many; is it all there?");
        return fault(2, cause);
    }
    cells.finish(&Context::default())
}

/// The width and height that `code` spans, under any rule.
pub fn size(code: &str) -> Option<(u64, u64)> {
    let columns = columns(code.as_bytes(), u64::MAX).ok()?;
    let width = columns.iter().map(|column| column.x + 1).max()?;
    let bottom = |column: &Column| column.strip * STRIP + i64::from(column.bits.ilog2()) + 1;
    let height = columns.iter().map(bottom).max()?;
    Some((width as u64, height as u64))
}

/// The part of an apgcode after its prefix, for one phase and orientation. The cells are x, y and a
/// state of `rule`, and may lie anywhere.
pub fn encode(cells: impl IntoIterator<Item = (i64, i64, u8)>, rule: &Rule) -> String {
    let cells = Vec::from_iter(cells);
    let left = cells.iter().map(|cell| cell.0).min().unwrap_or(0);
    let top = cells.iter().map(|cell| cell.1).min().unwrap_or(0);
    let numbering = LifelibStates::of(rule);
    let mut columns = Vec::with_capacity(cells.len());
    for (x, y, state) in cells {
        let (x, y) = (x - left, y - top);
        let number = numbering.number(state).unwrap_or(BOUNDARY_NUMBER);
        for plane in (0..MAX_PLANES).filter(|plane| number >> plane & 1 == 1) {
            columns.push(Column { plane, strip: y / STRIP, x, bits: 1 << (y % STRIP) });
        }
    }
    columns.sort_unstable();
    let last_plane = columns.last().map_or(0, |column| column.plane);
    let text = |plane| {
        let start = columns.partition_point(|column| column.plane < plane);
        let end = columns.partition_point(|column| column.plane <= plane);
        wechsler(&columns[start..end])
    };
    Vec::from_iter((0..=last_plane).map(text)).join("_")
}

/// The text of one plane, from its sorted `columns`, of which several may share a place.
fn wechsler(columns: &[Column]) -> String {
    if columns.is_empty() {
        return "0".into();
    }
    let (mut text, mut current, mut next_x) = (String::new(), 0, 0);
    for parts in columns.chunk_by(|a, b| (a.strip, a.x) == (b.strip, b.x)) {
        let Column { strip, x, .. } = parts[0];
        while current < strip {
            text.push('z');
            current += 1;
            next_x = 0;
        }
        let mut gap = x - next_x;
        while gap >= 40 {
            text.push_str("yz");
            gap -= 39;
        }
        match gap {
            0..4 => text.push_str(["", "0", "w", "x"][gap as usize]),
            _ => text.extend(['y', DIGITS[gap as usize - 4].into()]),
        }
        let bits = parts.iter().fold(0, |bits, part| bits | part.bits);
        text.push(DIGITS[usize::from(bits)].into());
        next_x = x + 1;
    }
    text
}
