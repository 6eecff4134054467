//! Golly's `.rule` files: their sections, and `@COLORS`. Both `@TABLE` and `@TREE` become a
//! decision diagram.

mod matcher;
mod table;
mod tree;

#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::program::DecisionTree;
use crate::error::{Error, Result, SyntaxError};

/// A rule that is given as a table or a tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    pub diagram: Arc<DecisionTree>,
    /// The colour of each state, as far as any is given.
    pub colors: Vec<Option<[u8; 3]>>,
    /// Whether it is declared to be the same under every rotation and reflection of the square.
    pub symmetric: bool,
}

/// The text of a rule file.
#[derive(Clone, Copy)]
pub struct RuleFile<'a> {
    pub text: &'a str,
    /// The number that errors give to its first line.
    pub first_line: u64,
}

/// A line without its comment.
#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    number: u64,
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

    pub fn parse(self) -> Result<Table> {
        let Some((heading, lines)) = self.section(&["@TABLE", "@TREE"]) else {
            return Err(Error::Invalid("the rule has no @TABLE or @TREE section".into()));
        };
        let (diagram, symmetric) = match heading.heading() {
            Some("@TABLE") => table::parse(heading, lines)?,
            _ => (tree::parse(heading, lines)?, false),
        };
        if diagram.next(&[0; 9]) != 0 {
            let cause = "this rule would fill the plane: state 0 must stay 0 when all around is 0";
            return Err(heading.error(cause));
        }
        Ok(Table { colors: self.colors(diagram.states), diagram: diagram.into(), symmetric })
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

impl<'a> Line<'a> {
    fn heading(self) -> Option<&'a str> {
        self.text.starts_with('@').then(|| self.words("").next()).flatten()
    }

    /// What lies between blanks and `separators`.
    fn words(self, separators: &'static str) -> impl Iterator<Item = &'a str> {
        let separates = move |c: char| c.is_whitespace() || separators.contains(c);
        self.text.split(separates).filter(|word| !word.is_empty())
    }

    /// The key, in lower case, and the value of a line such as `n_states: 4`.
    fn setting(self, separator: char) -> Option<(String, &'a str)> {
        let (key, value) = self.text.split_once(separator)?;
        Some((key.trim().to_ascii_lowercase(), value.trim_start()))
    }

    /// The number that `word`, a part of this line, spells.
    fn number(self, word: &str, range: RangeInclusive<usize>, what: &str) -> Result<usize> {
        word.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
            self.error_at(word, format!("{what} must be from {} to {}", range.start(), range.end()))
        })
    }

    fn error(self, cause: impl AsRef<str>) -> Error {
        self.error_at(self.text.trim_start(), cause)
    }

    /// An error that points at `word`, a part of this line.
    fn error_at(self, word: &str, cause: impl AsRef<str>) -> Error {
        let offset = word.as_ptr().addr().saturating_sub(self.text.as_ptr().addr());
        SyntaxError::new(cause, self.text, offset).on_line(self.number).into()
    }
}
