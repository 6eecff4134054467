//! Catagolue's names for objects, such as `xq4_153`.
//!
//! After the prefix, the cells are cut into strips 5 rows high, joined by `z`. Each column of a
//! strip is a digit in base 32, and `w`, `x` and `y` shorten stretches of empty columns.

use std::collections::BTreeMap;

use super::draft::Draft;
use super::input::Input;
use super::text::{describe, split_while, trim};
use crate::error::{Error, Result, SyntaxError};
use crate::tree::Tree;
use crate::tree::build::Scatter;

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const STRIP: i64 = 5;

/// Whether `line` starts like an apgcode, be it one with cells or without.
pub fn has_prefix(line: &[u8]) -> bool {
    match line {
        [b'x', b's' | b'p' | b'q', rest @ ..] | [b'y', b'l', rest @ ..] => {
            matches!(split_while(rest, |byte| byte.is_ascii_digit()), ([_, ..], [b'_', ..]))
        }
        _ => line.starts_with(b"ov_") || line.starts_with(b"zz_"),
    }
}

pub(super) fn read(input: &mut Input, draft: &Draft) -> Result<Tree> {
    let length = input.line()?.unwrap_or(0);
    let code = trim(&input.rest()[..length]);
    let tree =
        decode(code, draft.memory()).map_err(|error| input.site_of(code).locate(error, ""))?;
    input.skip_line()?;
    while let Some(length) = input.line()? {
        if !trim(&input.rest()[..length]).is_empty() {
            return Err(input.error(0, "a file holds one apgcode, and nothing after it"));
        }
        input.skip_line()?;
    }
    Ok(tree)
}

pub(super) fn decode(code: &[u8], memory: u64) -> Result<Tree> {
    let fault = |at: usize, cause: &str| Err(Error::from(SyntaxError::new(cause, code, at)));
    if !has_prefix(code) || code[0] != b'x' {
        return fault(0, "only an apgcode that starts like xs4_, xp2_ or xq4_ holds cells");
    }
    let (prefix, _) = split_while(code, |byte| byte != b'_');
    let value = |at: usize| DIGITS.iter().position(|digit| code.get(at) == Some(digit));
    let mut cells = Scatter::new(memory);
    let (mut x, mut top, mut population, mut at) = (0, 0, 0u64, prefix.len() + 1);
    if at == code.len() {
        return fault(at, "the apgcode has no cells after its prefix");
    }
    while at < code.len() {
        match value(at) {
            Some(column @ ..32) => {
                for row in (0..STRIP).filter(|row| column >> row & 1 == 1) {
                    cells.set(x, top + row)?;
                    population += 1;
                }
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
            Some(_) => (x, top) = (0, top + STRIP),
            None if code[at] == b'_' => {
                return fault(at, "multi-state apgcodes are not read; use RLE");
            }
            None => {
                return fault(at, &format!("{} is no part of an apgcode", describe(&code[at..])));
            }
        }
        at += 1;
    }
    if prefix[1] == b's' && prefix[2..] != *population.to_string().as_bytes() {
        return fault(
            2,
            &format!("the code holds {population} cells, not this many; is it all there?"),
        );
    }
    cells.finish()
}

/// The part of an apgcode after `_`, for one phase and orientation. The cells are (x, y), anywhere.
pub fn encode(cells: impl IntoIterator<Item = (i64, i64)>) -> String {
    let cells = Vec::from_iter(cells);
    let left = cells.iter().map(|cell| cell.0).min().unwrap_or(0);
    let Some(top) = cells.iter().map(|cell| cell.1).min() else { return "0".into() };
    let mut columns = BTreeMap::<_, usize>::new();
    for (x, y) in cells {
        *columns.entry(((y - top) / STRIP, x - left)).or_default() |= 1 << ((y - top) % STRIP);
    }
    let (mut code, mut current, mut next_x) = (String::new(), 0, 0);
    for ((strip, x), column) in columns {
        while current < strip {
            code.push('z');
            (current, next_x) = (current + 1, 0);
        }
        let mut gap = (x - next_x) as usize;
        while gap >= 40 {
            code.push_str("yz");
            gap -= 39;
        }
        match gap {
            0..4 => code.push_str(["", "0", "w", "x"][gap]),
            _ => code.extend(['y', DIGITS[gap - 4].into()]),
        }
        code.push(DIGITS[column].into());
        next_x = x + 1;
    }
    code
}
