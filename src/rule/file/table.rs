//! `@TABLE`: transitions with variables and symmetries, of which the first that matches applies.

use std::collections::BTreeMap;

use super::line::Line;
use super::matcher::{Matcher, Set};
use crate::error::{Error, Result};
use crate::rule::notation::Neighbourhood;
use crate::rule::program::DecisionTree;

/// The most transitions that a table may stand for, once its bound variables take each of their
/// values and it is rotated and reflected.
const MAX_TRANSITIONS: usize = 1_000_000;

/// What sets off the words of `var a={0,1}`. Published tables have every kind of bracket, or no `=`.
const VARIABLE_MARKS: &str = "={,}[]();";

#[derive(Clone, Copy, PartialEq)]
enum Symmetry {
    /// This many rotations of the neighbours, and perhaps their mirror images.
    Turns(usize, bool),
    Permute,
}

/// The neighbours of a table, in the order of its columns, and the symmetries that they admit.
type Layout = (&'static [u8], &'static [&'static str]);

fn layout(name: &str) -> Option<Layout> {
    const SQUARE: &[&str] = &[
        "none",
        "permute",
        "reflect_horizontal",
        "rotate4",
        "rotate4reflect",
        "rotate8",
        "rotate8reflect",
    ];
    const HEXAGON: &[&str] =
        &["none", "permute", "rotate2", "rotate3", "rotate6", "rotate6reflect"];
    match name.to_ascii_lowercase().as_str() {
        "moore" => Some((Neighbourhood::Moore.ring(), SQUARE)),
        "vonneumann" => Some((Neighbourhood::VonNeumann.ring(), &SQUARE[..5])),
        "hexagonal" => Some((Neighbourhood::Hexagonal.ring(), HEXAGON)),
        "onedimensional" => Some((&[3, 5], &["none", "permute", "reflect"])),
        _ => None,
    }
}

fn symmetry(name: &str) -> Symmetry {
    match name.as_bytes() {
        // Of two neighbours, a reflection is the only permutation.
        b"permute" | b"reflect" => Symmetry::Permute,
        [b'r', b'o', b't', b'a', b't', b'e', digit, reflect @ ..] => {
            Symmetry::Turns(usize::from(digit - b'0'), !reflect.is_empty())
        }
        _ => Symmetry::Turns(1, name != "none"),
    }
}

/// The settings in force. Only the symmetries can change once they are given.
#[derive(Default)]
struct Settings<'a> {
    states: Option<usize>,
    layout: Option<Layout>,
    symmetries: Option<(Line<'a>, &'a str)>,
}

impl<'a> Settings<'a> {
    /// Takes `line` if it is a setting, and tells whether it is.
    fn read(&mut self, line: Line<'a>, in_body: bool) -> Result<bool> {
        let is_word =
            |key: &str| key.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
        let Some((key, value)) = line.setting(':').filter(|(key, _)| is_word(key)) else {
            return Ok(false);
        };
        let value = value.split_whitespace().next().unwrap_or(value);
        let before = (self.states, self.layout);
        match key.as_str() {
            "n_states" => self.states = Some(line.number(value, 2..=256, "n_states")?),
            "neighborhood" | "neighbourhood" => {
                let cause =
                    "the neighborhood must be Moore, vonNeumann, hexagonal or oneDimensional";
                self.layout = Some(layout(value).ok_or_else(|| line.error_at(value, cause))?);
            }
            "symmetries" => self.symmetries = Some((line, value)),
            _ => return Err(line.error("expected n_states, neighborhood or symmetries")),
        }
        if in_body && before != (self.states, self.layout) {
            return Err(line.error("this setting must come before all variables and transitions"));
        }
        Ok(true)
    }

    /// The symmetry of the next transition, which is on `line`.
    fn symmetry(&self, line: Line) -> Result<Symmetry> {
        let Some(((line, name), (_, admitted))) = self.symmetries.zip(self.layout) else {
            return Err(line.error(INCOMPLETE));
        };
        match admitted.iter().find(|known| known.eq_ignore_ascii_case(name)) {
            Some(name) => Ok(symmetry(name)),
            None => {
                let cause = format!("this neighborhood's symmetries are {}", admitted.join(", "));
                Err(line.error_at(name, cause))
            }
        }
    }
}

const INCOMPLETE: &str = "a table starts with n_states, neighborhood and symmetries";

/// The diagram of a table.
pub(super) fn parse<'a>(
    heading: Line<'a>,
    lines: impl Iterator<Item = Line<'a>>,
    memory: u64,
) -> Result<DecisionTree> {
    let (mut lines, mut settings) = (lines.peekable(), Settings::default());
    while let Some(&line) = lines.peek()
        && settings.read(line, false)?
    {
        lines.next();
    }
    let Some((states, (ring, _))) = settings.states.zip(settings.layout) else {
        return Err(heading.error(INCOMPLETE));
    };
    let mut reader = Reader {
        states,
        neighbours: ring.len(),
        variables: BTreeMap::new(),
        matcher: Matcher::new(states, ring, memory),
        transitions: 0,
    };
    for line in lines {
        if line.words(VARIABLE_MARKS).next().is_some_and(|word| word.eq_ignore_ascii_case("var")) {
            reader.variable(line)?;
        } else if !settings.read(line, true)? {
            let symmetry = settings.symmetry(line)?;
            reader.transition(line, symmetry)?;
        }
    }
    settings.symmetry(heading)?;
    reader.matcher.diagram()
}

/// The orders in which a symmetry reads the neighbours. Permutations are left to the matcher.
fn arrangements(neighbours: usize, symmetry: Symmetry) -> Vec<Vec<usize>> {
    let (turns, mirrored) = match symmetry {
        Symmetry::Turns(turns, mirrored) => (turns, mirrored),
        Symmetry::Permute => (1, false),
    };
    let strides = &[1, neighbours - 1][..1 + usize::from(mirrored)];
    let from =
        |start: usize, stride| (0..neighbours).map(move |i| (start + i * stride) % neighbours);
    let starts = (0..neighbours).step_by(neighbours / turns);
    starts.flat_map(|start| strides.iter().map(move |&s| from(start, s).collect())).collect()
}

struct Variable {
    /// Distinct, in the order that they were written.
    values: Vec<u8>,
    set: Set,
}

/// A column of a transition.
#[derive(Clone, Copy)]
enum Column {
    State(u8),
    AnyOf(Set),
    /// The bound variable with this index.
    Bound(usize),
}

struct Reader<'a> {
    states: usize,
    neighbours: usize,
    variables: BTreeMap<&'a str, Variable>,
    matcher: Matcher,
    transitions: usize,
}

impl<'a> Reader<'a> {
    fn state(&self, line: Line, word: &str) -> Result<u8> {
        if !word.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(line.error_at(word, "not a state, and no `var` line above defines it"));
        }
        Ok(line.number(word, 0..=self.states - 1, "a state")? as u8)
    }

    fn variable(&mut self, line: Line<'a>) -> Result<()> {
        let malformed = || line.error("a variable is defined like this: var a={0,1,2}");
        // Words after the closing brace are a remark.
        let text = line.text.rfind('}').map_or(line.text, |end| &line.text[..end]);
        let mut words = Line { text, ..line }.words(VARIABLE_MARKS).skip(1);
        let name = words.next().ok_or_else(malformed)?;
        let (mut values, mut seen) = (Vec::new(), [false; 256]);
        for word in words {
            let more = match self.variables.get(word) {
                Some(variable) => &variable.values[..],
                None => &[self.state(line, word)?],
            };
            values.extend(
                more.iter().filter(|&&v| !std::mem::replace(&mut seen[usize::from(v)], true)),
            );
        }
        if values.is_empty() {
            return Err(malformed());
        }
        let set = self.matcher.set(&values)?;
        self.variables.insert(name, Variable { values, set });
        Ok(())
    }

    /// The entries of a transition: the cell, its neighbours and the result. A remark may follow
    /// them, but not what looks like one more entry.
    fn entries<'b>(&self, line: Line<'b>) -> Result<Vec<&'b str>> {
        let width = self.neighbours + 2;
        let text = line.text.split("//").next().unwrap_or_default();
        let mut words: Vec<&str> = Line { text, ..line }.words(",;").take(width + 1).collect();
        let is_number = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
        let is_packed = |word: &str| words.len() == 1 || (word.len() == width && is_number(word));
        if let Some(packed) = words.first().filter(|word| self.states <= 10 && is_packed(word)) {
            words = packed.split_inclusive(|_| true).take(width + 1).collect();
        } else if let Some(&extra) = words.get(width) {
            let after_comma = |word| text[..line.offset(word)].trim_end().ends_with(',');
            let is_entry = is_number(extra) || self.variables.contains_key(extra);
            if !is_entry || after_comma(extra) != after_comma(words[width - 1]) {
                words.pop();
            }
        }
        if words.len() != width {
            let cause =
                format!("a transition has {width} entries: the cell, its neighbours, the result");
            return Err(line.error(cause));
        }
        Ok(words)
    }

    fn transition(&mut self, line: Line, symmetry: Symmetry) -> Result<()> {
        let words = self.entries(line)?;
        let (width, arrangements) = (words.len(), arrangements(self.neighbours, symmetry));

        // A variable that appears twice has one value throughout. Where symmetric forms overlap,
        // the order of those values decides the result: as in Golly, the first name varies fastest.
        let is_repeated = |word: &&str| words.iter().filter(|other| *other == word).count() > 1;
        let mut names: Vec<_> = words.iter().copied().filter(is_repeated).collect();
        names.retain(|name| self.variables.contains_key(name));
        names.sort_unstable();
        names.dedup();
        let column = |word: &&str| match (names.binary_search(word), self.variables.get(word)) {
            (Ok(index), _) => Ok(Column::Bound(index)),
            (_, Some(Variable { values, .. })) if values.len() == 1 => Ok(Column::State(values[0])),
            (_, Some(variable)) => Ok(Column::AnyOf(variable.set)),
            (_, None) => self.state(line, word).map(Column::State),
        };
        let columns = words.iter().map(column).collect::<Result<Vec<_>>>()?;
        let bound: Vec<_> = names.iter().map(|name| &self.variables[name].values).collect();

        let choices = bound.iter().map(|values| values.len()).fold(1, usize::saturating_mul);
        let count = choices.saturating_mul(arrangements.len());
        self.transitions = self.transitions.saturating_add(count);
        if self.transitions > MAX_TRANSITIONS {
            return Err(Error::Limit(format!(
                "line {}: the table expands past the limit of 1,000,000 transitions; \
                 give a variable a new name wherever it need not repeat its value",
                line.number
            )));
        }
        for choice in 0..choices {
            let value = |index: usize| {
                let period: usize = bound[..index].iter().map(|values| values.len()).product();
                bound[index][choice / period % bound[index].len()]
            };
            let set = |column: usize| match columns[column] {
                Column::State(state) => Set::only(state),
                Column::AnyOf(set) => set,
                Column::Bound(index) => Set::only(value(index)),
            };
            let result = match columns[width - 1] {
                Column::State(state) => state,
                Column::Bound(index) => value(index),
                Column::AnyOf(_) => {
                    let cause = "a variable can be the result only if it is also among the inputs";
                    return Err(line.error_at(words[width - 1], cause));
                }
            };
            for arrangement in &arrangements {
                let ring = arrangement.iter().map(|&i| set(i + 1));
                self.matcher.add(set(0), ring, symmetry == Symmetry::Permute, result)?;
            }
        }
        Ok(())
    }
}
