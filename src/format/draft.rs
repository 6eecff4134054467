//! What a file has said so far beside its cells, and how that and the cells become a pattern.

use num_bigint::{BigInt, BigUint, TryFromBigIntError};

use super::bundle::Bundle;
use super::input::Input;
use super::kind::Format;
use super::named_rule::{NamedRule, mentioned_in};
use super::options::{Loaded, ReadOptions};
use super::script::Scripts;
use super::text::{after, decode, integer, quoted, trim};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::host::text::check_text_fits;
use crate::pattern::Pattern;
use crate::rule::{Grid, Rule, RuleSearch};
use crate::tree::Tree;

/// The most that comments and the blank lines among them may hold, at `LINE_BYTES` more a line.
const MAX_COMMENT_BYTES: usize = 16 << 20;
const LINE_BYTES: usize = 32;
/// What a comment takes in memory beside its text, as a share of what its copies take.
const COMMENT_OVERHEAD: usize = 24;
/// More notes than this would hide the first.
const MAX_NOTES: usize = 20;

/// The most states that any rule has.
pub const ALL_STATES: u16 = 256;

/// A comment that starts so is RLE's `#O` line.
pub const AUTHOR: &str = "Author: ";
/// Formats without a line for the name have it in a comment that starts so.
pub const NAME: &str = "Name: ";

/// All that is known of a pattern while its file is read, but for its cells.
pub struct Draft<'a> {
    options: &'a ReadOptions,
    search: RuleSearch,
    /// The archive that the file is in.
    bundle: Option<Bundle<'a>>,
    named: Option<NamedRule>,
    /// What `named` stands for, once that is known, and the words that follow it.
    rule: Option<(Rule, String)>,
    /// A spelling that need not be looked up, and its rule.
    pub known_rule: Option<(&'a str, &'a Rule)>,
    /// Whether an RLE's header gave the rule, which no comment then overrides.
    pub header_names_rule: bool,
    /// The error to give if no rule is named, since the header has one in the wrong place.
    pub stray_rule: Option<Error>,
    /// The line of the rule file that follows the cells.
    inline_rule_line: Option<u64>,
    /// Whether the comments at the top are over.
    pub past_opening: bool,
    /// The most states that a reader was told to accept.
    states: u16,
    generation: BigInt,
    /// Where the file puts the top-left corner of its cells.
    pub position: Option<Point>,
    /// The box of an RLE's header, where the file puts it.
    pub header_box: Option<Rect>,
    pub count: Option<BigUint>,
    name: Option<String>,
    comments: Vec<String>,
    /// What counts towards `MAX_COMMENT_BYTES`.
    comment_bytes: usize,
    /// The memory that the name and the comments take.
    text_bytes: usize,
    /// The memory that the cells take, once they have been read.
    pub cell_bytes: u64,
    notes: Vec<String>,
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
            bundle: None,
            named: None,
            rule: None,
            known_rule: None,
            header_names_rule: false,
            stray_rule: None,
            inline_rule_line: None,
            past_opening: false,
            states: 2,
            generation: BigInt::ZERO,
            position: None,
            header_box: None,
            count: None,
            name: None,
            comments: Vec::new(),
            comment_bytes: 0,
            text_bytes: 0,
            cell_bytes: 0,
            notes: Vec::new(),
        }
    }

    /// Also looks for the file's rule in the archive that it is in.
    pub fn in_bundle(self, bundle: Bundle<'a>) -> Self {
        Self { bundle: Some(bundle), ..self }
    }

    /// For an operation on the cells that were read.
    pub fn context(&self) -> Context {
        self.options.context.clone().with_memory(self.memory())
    }

    /// The memory that is left for what is read next.
    pub fn memory(&self) -> u64 {
        let definition = self.rule.as_ref().and_then(|(rule, _)| rule.definition());
        let text = self.text_bytes + definition.map_or(0, str::len);
        self.options.max_memory().saturating_sub(self.cell_bytes + text as u64)
    }

    /// Counts a line of `length` bytes that is about to be kept.
    fn charge_text(&mut self, length: usize) -> Result<()> {
        self.charge_line(length)?;
        let text_bytes = self.text_bytes + length + COMMENT_OVERHEAD;
        check_text_fits(text_bytes, self.options.max_memory().saturating_sub(self.cell_bytes))?;
        self.text_bytes = text_bytes;
        Ok(())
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

    /// Tells the user, once, something about how the file was read.
    pub fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if self.notes.len() < MAX_NOTES && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub fn has_name(&self) -> bool {
        self.name.is_some()
    }

    pub fn comment_count(&self) -> usize {
        self.comments.len()
    }

    /// Forgets all but the first `count` comments.
    pub fn truncate_comments(&mut self, count: usize) {
        self.comments.truncate(count);
    }

    pub fn has_comments(&self) -> bool {
        self.name.is_some() || !self.comments.is_empty()
    }

    /// Keeps what follows a comment's tag, less the one space that sets it off.
    pub fn comment(&mut self, prefix: &str, text: &[u8]) -> Result<()> {
        self.charge_text(text.len())?;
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
        self.charge_text(text.len())?;
        self.name = Some(decode(trim(text))).filter(|name| !name.is_empty());
        Ok(())
    }

    /// Takes a comment that may be the name.
    pub fn name_or_comment(&mut self, text: &[u8]) -> Result<()> {
        match after(trim(text), NAME.trim_end()) {
            Some(name) if self.name.is_none() => self.name(name),
            _ => self.comment("", text),
        }
    }

    /// Takes `text`, a slice of the unread input, as the file's rule.
    pub fn name_rule(&mut self, input: &Input, text: &[u8]) -> Result<()> {
        // Finding the place reads through the window, which many such lines must not repeat.
        self.charge_line(text.len() + 1024)?;
        check_text_fits(text.len(), self.memory())?;
        let text = trim(text);
        if text.is_empty() {
            return Ok(());
        }
        let mut named = Some(NamedRule { text: decode(text), site: input.site_of(text) });
        if !self.header_names_rule {
            std::mem::swap(&mut self.named, &mut named);
            self.rule = None;
        }
        if let Some((kept, other)) = self.named.as_ref().zip(named)
            && !kept.text.eq_ignore_ascii_case(&other.text)
        {
            let [kept, other] = [&kept.text, &other.text].map(|text| quoted(text.as_bytes()));
            self.note(format!("the file names two rules; {kept} is taken, and not {other}"));
        }
        Ok(())
    }

    /// Takes `text`, a slice of the unread input, as the generation.
    pub fn name_generation(&mut self, input: &Input, text: &[u8]) -> Result<()> {
        integer(input, text, "a generation").map(|generation| self.generation = generation)
    }

    pub fn is_rule(&self, text: &[u8]) -> bool {
        text.contains(&b'/') && decode(text).parse::<Rule>().is_ok()
    }

    pub fn names_rule(&self) -> bool {
        self.named.is_some()
    }

    /// Whether the rule that the file names may be the one called `name`.
    pub fn may_name(&self, name: &str) -> bool {
        self.named.as_ref().is_some_and(|named| named.may_name(name))
    }

    /// Whether the file or the options name a rule.
    pub fn has_rule(&self) -> bool {
        self.names_rule() || self.rule_is_overridden()
    }

    /// Fails if a header had what looks like the rule in the wrong place, and nothing names one.
    pub fn check_stray_rule(&mut self) -> Result<()> {
        match self.stray_rule.take() {
            Some(fault) if !self.has_rule() => Err(fault),
            _ => Ok(()),
        }
    }

    pub fn rule_is_overridden(&self) -> bool {
        self.options.rule.is_some()
    }

    /// Puts the file's rule on the grid that `suffix` describes, unless it has one.
    pub fn bound_rule(&mut self, input: &Input, suffix: &str) {
        let life = || NamedRule { text: "B3/S23".into(), site: input.site(0) };
        let text = &mut self.named.get_or_insert_with(life).text;
        if !text.contains(':') {
            text.push_str(suffix);
            self.rule = None;
        }
    }

    /// Looks for the file's rule in the text of a rule file first.
    pub fn inline_rule(&mut self, text: &str, first_line: u64) {
        self.search = std::mem::take(&mut self.search).inline(text, first_line);
        self.rule = None;
        self.known_rule = None;
        self.inline_rule_line = Some(first_line);
    }

    /// The rule that the file names. One that is overridden need not be readable.
    pub fn own_rule(&mut self) -> Result<Option<&Rule>> {
        if let (None, Some(named), Some((spelling, rule))) =
            (&self.rule, &self.named, self.known_rule)
            && named.text == spelling
        {
            self.rule = Some((rule.clone(), String::new()));
        }
        if let (None, Some(named)) = (&self.rule, &self.named) {
            let memory = self.memory();
            let mut search = self.search.clone().memory(memory);
            let lent = match &mut self.bundle {
                Some(bundle) => bundle.lend_rules(named, &mut search, memory),
                None => Ok(()),
            };
            match lent.and_then(|()| named.parse(&search)) {
                Ok((rule, words)) => self.rule = Some((rule, words.into())),
                Err(_) if self.options.rule.is_some() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(self.rule.as_ref().map(|(rule, _)| rule))
    }

    /// The rule that the cells were written under: the file's own, or else the one in the options.
    pub fn rule_of_cells(&mut self) -> Result<Option<Rule>> {
        // Cells in its states are checked against the rule that they get in the end.
        self.states()?;
        let own = self.own_rule()?.cloned();
        Ok(own.or_else(|| self.options.rule.clone()))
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
        self.states = self.states().unwrap_or(ALL_STATES);
        self.states
    }

    /// Says that the cells may be in any state, so that they are checked against the rule at the end.
    pub fn admit_all_states(&mut self) {
        self.states = ALL_STATES;
    }

    /// The pattern of `tree`, which may have any number of planes.
    pub fn finish(mut self, mut tree: Tree, format: Format) -> Result<Loaded> {
        let own = self.own_rule()?.cloned();
        let mut rule = self.options.rule.clone().or(own.clone()).unwrap_or_default();
        self.note_other_rules(&rule);
        self.note_scripted_cells();
        let marked = match &own {
            Some(own) if own.marks().is_some() && rule.states() == 2 => own.clone(),
            _ => rule.clone(),
        };
        if self.drops_marks(&tree, &marked, &rule)? {
            tree = tree.map_states(1, &self.context(), |state| state & 1)?;
            rule = rule.base();
            self.states = 2;
            self.note(format!("the marks of {marked} are dropped; it runs as {rule}"));
        }
        if self.states > rule.states() {
            check_states(&tree, &rule)?;
        }
        if tree.nodes.planes() != rule.planes() {
            tree = tree.map_states(rule.planes(), &self.context(), |state| state)?;
        }
        if let Some(grid) = rule.grid() {
            let placed = self.position.is_some()
                || matches!(format, Format::Macrocell | Format::Life105 | Format::Life106)
                || own.and_then(|own| own.grid()) == Some(grid);
            tree = self.fit(tree, &grid, placed);
        }
        let generation = self.generation(&rule);
        let Self { name, comments, count, notes, .. } = self;
        let comments = comments.into();
        let mut pattern = Pattern { generation, name, comments, ..Pattern::from_tree(tree, rule) };
        if let Some(rect) = self.header_box {
            pattern = pattern.with_header_box(rect);
        }
        Ok(Loaded { pattern, format, count, notes })
    }

    /// Says what else in the file could be taken for its rule.
    fn note_other_rules(&mut self, rule: &Rule) {
        let name = rule.name();
        let named = self.named.as_ref().and_then(|named| named.text.split([':', ' ']).next());
        let asked_for = named.filter(|_| !self.rule_is_overridden());
        if let Some(line) = self.inline_rule_line
            && !asked_for.is_some_and(|name| self.search.has_inline(name))
            && rule.source().is_none()
        {
            self.note(format!("the @RULE on line {line} is dropped, since the rule is {name}"));
        }
        if let Some((own, words)) = self.rule.as_ref().filter(|(_, words)| !words.is_empty()) {
            self.note(format!("{} after the rule {own} is ignored", quoted(words.as_bytes())));
        }
        let mentions = self.comments.iter().filter_map(|comment| mentioned_in(comment));
        let mut others = mentions.take(if self.has_rule() { 0 } else { 100 });
        if let Some(other) = others.find_map(|text| text.parse().ok().filter(|r: &Rule| r != rule))
        {
            self.note(format!("a comment names the rule {other}, but the file is read as {name}"));
        }
    }

    fn note_scripted_cells(&mut self) {
        let mut scripts = Scripts::default();
        for comment in &self.comments {
            scripts.read(comment);
        }
        if let Some(command) = scripts.adding_cells {
            self.note(format!(
                "a viewer's script is not run, so the cells of its {command} are missing"
            ));
        }
    }

    /// The file's generation or, if that is negative, the first with the same background.
    fn generation(&mut self, rule: &Rule) -> BigUint {
        std::mem::take(&mut self.generation).try_into().unwrap_or_else(
            |negative: TryFromBigIntError<BigInt>| {
                let first = u8::from(rule.is_strobing() && negative.into_original().bit(0));
                self.note(format!("the generation is negative, so it is counted from {first}"));
                first.into()
            },
        )
    }

    /// Whether cells of the rule `marked` shed their marks to run as `rule`.
    fn drops_marks(&self, tree: &Tree, marked: &Rule, rule: &Rule) -> Result<bool> {
        let Some(marks) = marked.marks() else { return Ok(false) };
        check_states(tree, marked)?;
        match tree.states_used().into_iter().find(|&state| marks.changes_evolution(state)) {
            active if marked == rule => Ok(active.is_none() && !self.search.keeps_history()),
            Some(state) => Err(Error::Invalid(format!(
                "the pattern uses state {state} of {marked}, which acts on its neighbours, so it \
                 cannot run as {rule}"
            ))),
            None => Ok(true),
        }
    }

    /// Centres cells that lie off the grid, unless their file has `placed` them.
    fn fit(&mut self, mut tree: Tree, grid: &Grid, placed: bool) -> Tree {
        let Some(mut bounds) = tree.bounds() else { return tree };
        if !placed && !grid.holds(&bounds) {
            let centred = |size: &BigUint| -BigInt::from(size >> 1u8);
            let (x, y) = (centred(&bounds.width), centred(&bounds.height));
            tree = tree.shifted(&Point { x: &x - bounds.x, y: &y - bounds.y });
            self.header_box = None;
            bounds.x = x;
            bounds.y = y;
        }
        if !grid.holds(&bounds) {
            self.note("some cells lie outside the grid, and are gone after one step");
        }
        tree
    }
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
