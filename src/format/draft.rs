//! What a file has said so far beside its cells, and how that and the cells become a pattern.

use num_bigint::{BigInt, BigUint};

use super::Format;
use super::input::{Input, Site};
use super::read::{Loaded, ReadOptions};
use super::text::{decode, trim};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::pattern::Pattern;
use crate::rule::{Grid, Marks, Rule, RuleSearch};
use crate::tree::Tree;

/// The most that comments and the blank lines among them may hold, at `LINE_BYTES` more a line.
const MAX_COMMENT_BYTES: usize = 16 << 20;
const LINE_BYTES: usize = 32;

/// A comment that starts so is RLE's `#O` line.
pub const AUTHOR: &str = "Author: ";
/// Formats without a line for the name have it in a comment that starts so.
pub const NAME: &str = "Name: ";

pub struct Draft<'a> {
    options: &'a ReadOptions,
    pub search: RuleSearch,
    rule_text: Option<(String, Site)>,
    /// `rule_text`, once it has been read.
    rule: Option<Rule>,
    /// The most states that a reader was told to accept.
    states: u16,
    pub generation: BigUint,
    /// Where the file puts the top-left corner of its cells.
    pub position: Option<Point>,
    pub count: Option<BigUint>,
    name: Option<String>,
    comments: Vec<String>,
    comment_bytes: usize,
    pub notes: Vec<String>,
}

/// The number of bits in a state of a rule with so many `states`.
pub fn planes(states: u16) -> usize {
    states.next_power_of_two().ilog2() as usize
}

impl<'a> Draft<'a> {
    pub fn new(options: &'a ReadOptions, search: RuleSearch) -> Self {
        Self {
            options,
            search,
            rule_text: None,
            rule: None,
            states: 2,
            generation: BigUint::ZERO,
            position: None,
            count: None,
            name: None,
            comments: Vec::new(),
            comment_bytes: 0,
            notes: Vec::new(),
        }
    }

    pub fn memory(&self) -> u64 {
        self.options.memory
    }

    pub fn charge_line(&mut self, length: usize) -> Result<()> {
        self.comment_bytes += length + LINE_BYTES;
        if self.comment_bytes > MAX_COMMENT_BYTES {
            let limit = MAX_COMMENT_BYTES >> 20;
            let cause = format!("the comments and blank lines are past the limit of {limit} MiB");
            return Err(Error::Limit(cause));
        }
        Ok(())
    }

    pub fn has_comments(&self) -> bool {
        self.name.is_some() || !self.comments.is_empty()
    }

    /// Keeps what follows a comment's tag, less the one space that sets it off.
    pub fn comment(&mut self, prefix: &str, text: &[u8]) -> Result<()> {
        self.charge_line(text.len())?;
        let text = decode(text);
        let text = text.strip_prefix([' ', '\t', '\u{a0}']).unwrap_or(&text);
        self.comments.push(prefix.to_owned() + text);
        Ok(())
    }

    /// Takes the first name as the pattern's, and any other as a comment.
    pub fn name(&mut self, text: &[u8]) -> Result<()> {
        if self.name.is_some() {
            return self.comment("", text);
        }
        self.name = Some(decode(trim(text))).filter(|name| !name.is_empty());
        self.charge_line(text.len())
    }

    /// Takes a comment that may be the name.
    pub fn name_or_comment(&mut self, text: &[u8]) -> Result<()> {
        match super::text::after(trim(text), NAME.trim_end()) {
            Some(name) if self.name.is_none() => self.name(name),
            _ => self.comment("", text),
        }
    }

    /// Takes `text`, a slice of the unread input, as the file's rule.
    pub fn name_rule(&mut self, input: &Input, text: &[u8]) -> Result<()> {
        // Finding the place reads through the window, which many such lines must not repeat.
        self.charge_line(text.len() + 1024)?;
        let text = trim(text);
        if !text.is_empty() {
            (self.rule_text, self.rule) = (Some((decode(text), input.site_of(text))), None);
        }
        Ok(())
    }

    pub fn is_rule(&self, text: &[u8]) -> bool {
        text.contains(&b'/') && decode(text).parse::<Rule>().is_ok()
    }

    pub fn names_rule(&self) -> bool {
        self.rule_text.is_some()
    }

    pub fn rule_is_overridden(&self) -> bool {
        self.options.rule.is_some()
    }

    /// Puts the file's rule on the grid that `suffix` describes, unless it has one.
    pub fn bound_rule(&mut self, input: &Input, suffix: &str) {
        let (text, _) = self.rule_text.get_or_insert_with(|| ("B3/S23".into(), input.site(0)));
        if !text.contains(':') {
            text.push_str(suffix);
            self.rule = None;
        }
    }

    /// Looks for the file's rule in the text of a rule file first.
    pub fn inline_rule(&mut self, text: String, first_line: u64) {
        self.search = std::mem::take(&mut self.search).inline(text, first_line);
        self.rule = None;
    }

    /// The rule that the file names. One that is overridden need not be readable.
    pub fn own_rule(&mut self) -> Result<Option<&Rule>> {
        if let (None, Some((text, site))) = (&self.rule, &self.rule_text) {
            match Rule::parse_with(text, &self.search) {
                Ok(rule) => self.rule = Some(rule),
                Err(_) if self.options.rule.is_some() => {}
                Err(error) => return Err(site.locate(error, "")),
            }
        }
        Ok(self.rule.as_ref())
    }

    /// The number of states that the cells may use while they are read.
    pub fn states(&mut self) -> Result<u16> {
        let chosen = self.options.rule.as_ref().map_or(2, Rule::states);
        let states = self.own_rule()?.map_or(2, Rule::states).max(chosen);
        self.states = self.states.max(states);
        Ok(states)
    }

    /// Like [`Draft::states`], where a rule that is unknown may still be defined below the cells.
    pub fn possible_states(&mut self) -> u16 {
        self.states = self.states().unwrap_or(256);
        self.states
    }

    /// The pattern of `tree`, which may have any number of planes.
    pub fn finish(mut self, mut tree: Tree, format: Format) -> Result<Loaded> {
        let own = self.own_rule()?.cloned();
        let mut rule = self.options.rule.clone().or(own.clone()).unwrap_or_default();
        let marked = match &own {
            Some(own) if own.marks().is_some() && rule.states() == 2 => own.clone(),
            _ => rule.clone(),
        };
        if self.drops_marks(&tree, &marked, &rule)? {
            tree = tree.map_states(1, |state| state & 1)?;
            (rule, self.states) = (rule.base(), 2);
            self.notes.push(format!("the marks of {marked} are dropped; it runs as {rule}"));
        }
        if self.states > rule.states() {
            check_states(&tree, &rule)?;
        }
        if tree.nodes.planes() != rule.planes() {
            tree = tree.map_states(rule.planes(), |state| state)?;
        }
        if let Some(grid) = rule.grid() {
            let placed = self.position.is_some()
                || matches!(format, Format::Macrocell | Format::Life105 | Format::Life106)
                || own.and_then(|own| own.grid()) == Some(grid);
            tree = self.fit(tree, &grid, placed);
        }
        let Self { generation, name, comments, count, notes, .. } = self;
        let pattern = Pattern { tree, rule, generation, name, comments: comments.into() };
        Ok(Loaded { pattern, format, count, notes })
    }

    /// Whether cells of the rule `marked` shed their marks to run as `rule`.
    fn drops_marks(&self, tree: &Tree, marked: &Rule, rule: &Rule) -> Result<bool> {
        let Some(marks) = marked.marks() else { return Ok(false) };
        check_states(tree, marked)?;
        let walled = tree.states_used().contains(&6);
        if matches!(marks, Marks::History) && marked == rule {
            return Ok(!walled && !self.search.keeps_history());
        }
        if walled {
            let base = rule.base();
            return Err(Error::Invalid(format!(
                "the pattern uses state 6 of {marked}, which kills its neighbours, so it cannot \
                 run as {base}; only History rules run with that state"
            )));
        }
        Ok(true)
    }

    /// Centres cells that lie off the grid, unless their file has `placed` them.
    fn fit(&mut self, mut tree: Tree, grid: &Grid, placed: bool) -> Tree {
        let Some(mut bounds) = tree.bounds() else { return tree };
        if !placed && !lies_on(&bounds, grid) {
            let centred = |size: &BigUint| -BigInt::from(size >> 1u8);
            let (x, y) = (centred(&bounds.width), centred(&bounds.height));
            tree = tree.shifted(&Point { x: &x - bounds.x, y: &y - bounds.y });
            (bounds.x, bounds.y) = (x, y);
        }
        if !lies_on(&bounds, grid) {
            self.notes.push("some cells lie outside the grid, and are gone after one step".into());
        }
        tree
    }
}

fn lies_on(bounds: &Rect, grid: &Grid) -> bool {
    let within = |from: &BigInt, to: BigInt, start: i64, size: u64| {
        size == 0 || (*from >= start.into() && to <= BigInt::from(start) + size)
    };
    within(&bounds.x, bounds.right(), grid.left(), grid.width)
        && within(&bounds.y, bounds.bottom(), grid.top(), grid.height)
}

fn check_states(tree: &Tree, rule: &Rule) -> Result<()> {
    let states = rule.states();
    match tree.states_used().into_iter().find(|&state| u16::from(state) >= states) {
        Some(state) => Err(Error::Invalid(format!(
            "the pattern has cells in state {state}, but {rule} has only {states} states"
        ))),
        None => Ok(()),
    }
}
