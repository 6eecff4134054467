//! Golly's `.rule` files: their sections, and `@COLORS`. Both `@TABLE` and `@TREE` become a
//! decision diagram.

mod line;
mod matcher;
mod table;
mod tree;

#[cfg(test)]
mod tests;

use super::diagram::Table;
use crate::error::Result;
use line::Line;

/// Building a diagram may always take this much, which is enough for most published rules.
const LEAST_MEMORY: u64 = 2 << 20;

/// The text of a rule file.
#[derive(Clone, Copy)]
pub struct RuleFile<'a> {
    pub text: &'a str,
    /// The number that errors give to its first line.
    pub first_line: u64,
}

impl<'a> RuleFile<'a> {
    /// The lines that hold more than blanks and a comment. They may end in LF, CRLF or CR.
    fn lines(self) -> impl Iterator<Item = Line<'a>> {
        let lines = self.text.trim_start_matches('\u{feff}').lines();
        let lines = lines.flat_map(|line| line.split('\r')).enumerate();
        let line = move |(index, text): (usize, &'a str)| Line {
            text: text.split_once('#').map_or(text, |(text, _)| text).trim_end(),
            number: self.first_line.saturating_add(index as u64),
        };
        lines.map(line).filter(|line| !line.text.is_empty())
    }

    /// The heading and the other lines of the first section that has one of these names.
    fn section(self, names: &[&str]) -> Option<(Line<'a>, impl Iterator<Item = Line<'a>>)> {
        let mut lines = self.lines();
        let heading =
            lines.find(|line| line.heading().is_some_and(|name| names.contains(&name)))?;
        Some((heading, lines.take_while(|line| line.heading().is_none())))
    }

    /// The name after `@RULE`.
    pub fn name(self) -> Option<&'a str> {
        self.section(&["@RULE"])?.0.words("").nth(1)
    }

    /// Its parts that each start with `@RULE`.
    pub fn rules(self) -> impl Iterator<Item = Self> {
        let mut rest = self;
        std::iter::from_fn(move || {
            let end = rest.text.find("\n@RULE").map_or(rest.text.len(), |end| end + 1);
            let part = Self { text: &rest.text[..end], ..rest };
            let lines = part.text.matches('\n').count() as u64;
            rest =
                Self { text: &rest.text[end..], first_line: rest.first_line.saturating_add(lines) };
            (end > 0).then_some(part)
        })
    }

    /// Its text, starting with `@RULE name` in place of any other such line.
    pub fn under_name(self, name: &str) -> String {
        let others = self.text.lines().filter(|line| !line.starts_with("@RULE"));
        others.fold(format!("@RULE {name}\n"), |text, line| text + line + "\n")
    }

    /// The rule that it defines, unless it has only colours or icons. Building that may take
    /// `memory` bytes.
    pub fn table(self, memory: u64) -> Result<Option<Table>> {
        let memory = memory.max(LEAST_MEMORY);
        let Some((heading, lines)) = self.section(&["@TABLE", "@TREE"]) else { return Ok(None) };
        let diagram = match heading.heading() {
            Some("@TABLE") => table::parse(heading, lines, memory)?,
            _ => tree::parse(heading, lines, memory)?,
        };
        Ok(Some(Table { diagram: diagram.into() }))
    }

    pub fn has_colors(self) -> bool {
        self.section(&["@COLORS"]).is_some()
    }

    /// The colour of each state, or nothing without `@COLORS`. Colours cannot change a result, so
    /// a line that is not one is skipped, as in Golly.
    pub fn colors(self, states: u16) -> Vec<Option<[u8; 3]>> {
        let Some((_, lines)) = self.section(&["@COLORS"]) else { return Vec::new() };
        let mut colors = vec![None; states.into()];
        for line in lines {
            let numbers: Vec<u8> = line.words(",").map_while(|word| word.parse().ok()).collect();
            match numbers[..] {
                [_, _, _, _, _, _, ..] => {
                    let steps = i32::from(states - 2).max(1);
                    for (step, color) in (0..).zip(&mut colors[1..]) {
                        *color = Some([0, 1, 2].map(|channel| {
                            let [from, to] = [channel, channel + 3].map(|i| i32::from(numbers[i]));
                            (from + (to - from) * step / steps) as u8
                        }));
                    }
                }
                [state, red, green, blue, ..] if u16::from(state) < states => {
                    colors[usize::from(state)] = Some([red, green, blue]);
                }
                _ => {}
            }
        }
        colors
    }
}
