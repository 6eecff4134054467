//! A line of the 5S project's lists of ships: `5, B3/S23, 1, 1, 4, bo$2bo$3o!`. The fields are the
//! population, the rule, the displacement in x and y, the period and the cells.

use crate::format::text::{split_while, trim};

/// The parts of such a line that say what the pattern is.
pub struct ShipLine<'a> {
    pub rule: &'a [u8],
    /// The offset in the line at which the cells start.
    pub cells: usize,
}

impl<'a> ShipLine<'a> {
    /// Takes `line` apart, which may be cut short among the cells.
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let (line, _) = split_while(line, |byte| byte != b'!');
        let (population, rest) = split_while(line, |byte| byte != b',');
        if !is_number(population) {
            return None;
        }
        // A rule can hold commas, so the other fields are counted from the end.
        let mut fields = rest.get(1..)?.rsplitn(5, |&byte| byte == b',');
        let cells = fields.next()?;
        let has_motion = fields.by_ref().take(3).all(is_number);
        let rule = trim(fields.next()?);
        let has_rule = rule.iter().any(|byte| byte.is_ascii_alphabetic() || *byte == b'/');
        let has_cells = cells.iter().any(u8::is_ascii_alphabetic);
        (has_motion && has_rule && has_cells)
            .then(|| Self { rule, cells: line.len() - cells.len() })
    }
}

fn is_number(field: &[u8]) -> bool {
    let field = trim(field);
    let digits = field.strip_prefix(b"-").unwrap_or(field);
    !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
}
