//! Cuts the lines of a list into the text of each pattern.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::task::Poll;

use hashbrown::HashMap;
use memchr::{memchr, memchr2, memmem};
use serde_json::Deserializer;

use super::entry::{Entry, EntryText, Form, KnownRule};
use super::lines::{Line, Lines, check_length};
use super::look::{BROKEN_LINE, Look, is_header, look, rule_of_usual_header, without_colours};
use crate::error::{Error, Result};
use crate::format::options::ReadOptions;
use crate::format::text::{after, decode, first_word, trim};
use crate::rule::Rule;

/// So many comments in a row are a program's log, and not about one pattern.
const MAX_PREFACE: usize = 1 << 20;
/// How many rules are remembered by their spelling.
const MAX_RULES: usize = 64;
/// How many lines are passed over before the caller gets a turn.
const MAX_LINES_AT_ONCE: usize = 1 << 12;

/// What Logic Life Search prints above the later generations of a pattern, whose rows have no `!`.
const LATER_GENERATIONS: &[u8] = b"Other generations:";

/// The entries of a list.
pub struct Splitter {
    /// `None` once the list has ended or failed.
    lines: Option<Lines>,
    gathered: Gatherer,
    /// Why it has failed, which is told after the entries before that.
    fault: Option<Error>,
}

impl Splitter {
    pub fn new(lines: Lines, options: ReadOptions) -> Self {
        Self { lines: Some(lines), gathered: Gatherer::new(options), fault: None }
    }

    pub fn next(&mut self) -> Option<Poll<Result<Entry>>> {
        for _ in 0..MAX_LINES_AT_ONCE {
            if let Some(entry) = self.gathered.finished.pop_front() {
                return Some(Poll::Ready(Ok(Entry::Text(entry))));
            }
            let Some(lines) = &mut self.lines else {
                return self.fault.take().map(|fault| Poll::Ready(Err(fault)));
            };
            let outcome = match lines.next() {
                Some(line) => self.gathered.add(line),
                None => match lines.read_on() {
                    Some(Poll::Ready(outcome)) => outcome,
                    Some(Poll::Pending) => break,
                    None => {
                        self.lines = None;
                        self.gathered.end_entry();
                        Ok(())
                    }
                },
            };
            if let Err(error) = outcome {
                self.lines = None;
                self.fault = Some(error);
            }
        }
        Some(Poll::Pending)
    }

    pub fn notes(&self) -> Vec<String> {
        let Gatherer { has_patterns, has_other_lines, .. } = self.gathered;
        let mut notes = Vec::from_iter(self.gathered.doubtful_line.map(|line| {
            format!("line {line} is passed over, though it may hold a pattern or a rule")
        }));
        notes.extend(self.gathered.code_without_cells.map(|line| {
            format!("codes that hold no cells are passed over, the first on line {line}")
        }));
        if self.lines.is_none() && has_other_lines && !has_patterns {
            notes.push(
                "no line starts an RLE, an apgcode or a 5S ship, so the list is empty".into(),
            );
        }
        notes
    }
}

/// What the next line is a part of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// No pattern yet.
    Between,
    /// The cells of an RLE.
    Cells { has_header: bool },
    /// What follows an RLE whose rule file may stand below it.
    Trailer { in_rule_file: bool },
    /// A file that is one pattern.
    File,
}

/// Some lines, at the distances that they have in the list.
#[derive(Default)]
struct Text {
    bytes: Vec<u8>,
    first_line: u64,
    next_line: u64,
}

impl Text {
    /// Adds `line`, and returns its offset.
    fn push(&mut self, line: &[u8], number: u64) -> usize {
        if self.bytes.is_empty() {
            self.first_line = number;
        } else {
            let left_out = number.saturating_sub(self.next_line) as usize;
            self.bytes.resize(self.bytes.len() + left_out, b'\n');
        }
        let offset = self.bytes.len();
        self.bytes.extend_from_slice(line);
        self.bytes.push(b'\n');
        self.next_line = number + 1;
        offset
    }

    /// About the length that it would have with `line`.
    fn length_with(&self, line: &Line) -> usize {
        let left_out = if self.bytes.is_empty() { 0 } else { line.number + 1 - self.next_line };
        self.bytes.len() + left_out as usize + line.text.len()
    }
}

/// Takes lines, and gathers them into entries.
struct Gatherer {
    options: Arc<ReadOptions>,
    finished: VecDeque<EntryText>,
    state: State,
    /// The comments that belong to a pattern, if one comes next.
    preface: Text,
    /// Whether one of them gives a rule, a position or a generation.
    preface_acts: bool,
    /// The pattern that is being gathered, and what the fields of its [`EntryText`] will be.
    text: Text,
    line: u64,
    named: Option<Arc<KnownRule>>,
    cells: Option<usize>,
    is_usual: bool,
    may_have_rule_file: bool,
    rules: HashMap<Vec<u8>, Option<Arc<KnownRule>>>,
    has_patterns: bool,
    has_other_lines: bool,
    /// The first line that was passed over and should perhaps not have been.
    doubtful_line: Option<u64>,
    code_without_cells: Option<u64>,
    /// Whether the last lines were [`LATER_GENERATIONS`] and its rows.
    in_later_generations: bool,
}

impl Gatherer {
    fn new(options: ReadOptions) -> Self {
        Self {
            options: Arc::new(options),
            finished: VecDeque::new(),
            state: State::Between,
            preface: Text::default(),
            preface_acts: false,
            text: Text::default(),
            line: 0,
            named: None,
            cells: None,
            is_usual: true,
            may_have_rule_file: false,
            rules: HashMap::new(),
            has_patterns: false,
            has_other_lines: false,
            doubtful_line: None,
            code_without_cells: None,
            in_later_generations: false,
        }
    }

    fn add(&mut self, line: Line) -> Result<()> {
        if self.state != State::Between {
            check_length(self.text.length_with(&line), self.options.max_memory())?;
        }
        if self.preface.length_with(&line) > MAX_PREFACE + line.text.len() {
            self.drop_preface();
        }
        if self.state == State::File {
            self.text.push(line.text, line.number);
            return Ok(());
        }
        let text = without_colours(line.text);
        // Files that lack their last line end run together, so more may follow a `!`.
        let mut rest = trim(&text);
        while !rest.is_empty() {
            rest = trim(match self.state {
                State::Cells { has_header } => self.add_to_cells(rest, line.number, has_header),
                _ => self.add_outside_cells(rest, line.number)?,
            });
        }
        Ok(())
    }

    /// Takes what belongs to the cells of `line`, and returns the rest.
    fn add_to_cells<'a>(&mut self, line: &'a [u8], number: u64, has_header: bool) -> &'a [u8] {
        if line[0] == b'#' {
            self.is_usual = false;
            self.text.push(line, number);
            return &[];
        }
        if is_header(line) {
            self.end_entry();
            return line;
        }
        let rest = self.push_cells(line, number, 0);
        if !has_header && !BROKEN_LINE.contains(&line.len()) && self.is_in_cells() {
            self.end_entry();
        }
        rest
    }

    /// Takes the first thing on `line`, and returns the rest.
    fn add_outside_cells<'a>(&mut self, line: &'a [u8], number: u64) -> Result<&'a [u8]> {
        if let Some(rest) = after(line, "[code]") {
            return Ok(rest);
        }
        if self.in_later_generations && line.iter().all(|byte| b"bo$".contains(byte)) {
            return Ok(&[]);
        }
        self.in_later_generations = line == LATER_GENERATIONS;
        let look = look(line);
        let in_rule_file = self.state == State::Trailer { in_rule_file: true };
        match look {
            Look::Blank => {}
            Look::Comment => self.add_to_preface(line, number),
            Look::Header => return Ok(self.begin_with_header(line, number)),
            Look::Ship { rule, cells } => {
                self.begin(State::Cells { has_header: false }, number);
                self.name_rule(rule);
                let rest = self.push_cells(line, number, cells);
                if self.is_in_cells() {
                    self.end_entry();
                }
                return Ok(rest);
            }
            Look::Cells => {
                self.begin(State::Cells { has_header: false }, number);
                return Ok(line);
            }
            Look::Apgcode(code) => {
                self.begin(State::Between, number);
                self.text.push(code, number);
                self.finish(Form::Apgcode);
            }
            Look::OtherCode => {
                self.code_without_cells.get_or_insert(number);
                self.pass_over(line, number, Look::Other)?;
            }
            Look::Record(value) => self.add_record(value, number)?,
            Look::RuleFile if self.state != State::Between => {
                self.state = State::Trailer { in_rule_file: true };
                self.add_to_rule_file(line, number);
            }
            Look::Other if in_rule_file => self.add_to_rule_file(line, number),
            Look::OtherFormat if !self.has_patterns && !self.has_other_lines => {
                self.begin(State::File, number);
                self.text.push(line, number);
            }
            Look::Setting | Look::RuleFile | Look::OtherFormat | Look::Other => {
                self.pass_over(line, number, look)?
            }
        }
        Ok(&[])
    }

    /// Takes the RLE file in the JSON string that starts `value`.
    fn add_record(&mut self, value: &[u8], number: u64) -> Result<()> {
        let Some(Ok(file)) = Deserializer::from_slice(value).into_iter::<String>().next() else {
            return Err(Error::Invalid(format!("line {number}: its `rle` is not a JSON string")));
        };
        self.end_entry();
        self.drop_preface();
        for line in file.lines() {
            self.add(Line { text: line.as_bytes(), number })?;
        }
        self.end_entry();
        Ok(())
    }

    fn add_to_preface(&mut self, line: &[u8], number: u64) {
        let (tag, _) = first_word(line);
        // This line opens a file, so what stands above it closed the one before.
        if tag == b"#CXRLE" && !self.preface.bytes.starts_with(tag) {
            self.drop_preface();
        }
        self.preface_acts |= matches!(tag, b"#CXRLE" | b"#r" | b"#R");
        self.preface.push(line, number);
    }

    fn drop_preface(&mut self) {
        self.preface.bytes.clear();
        self.preface_acts = false;
    }

    fn add_to_rule_file(&mut self, line: &[u8], number: u64) {
        // They were the rule file's own comments.
        self.drop_preface();
        self.is_usual = false;
        self.text.push(line, number);
    }

    fn pass_over(&mut self, line: &[u8], number: u64, look: Look) -> Result<()> {
        if line.contains(&0) {
            let cause = "this is binary data, not a list; if it is text, save it as UTF-8";
            return Err(Error::Invalid(format!("line {number}: {cause}")));
        }
        self.drop_preface();
        self.has_other_lines = true;
        let has_cells = memchr(b'$', line).is_some_and(|at| line[at..].contains(&b'!'));
        // The cells below a header that is quoted or prefixed would run under another rule.
        let has_header =
            memmem::find(line, b"rule = ").is_some() && memmem::find(line, b"x = ").is_some();
        if has_cells || has_header || look != Look::Other {
            self.doubtful_line.get_or_insert(number);
        }
        Ok(())
    }

    /// Starts a pattern on the line `number`, below its preface.
    fn begin(&mut self, state: State, number: u64) {
        self.end_entry();
        mem::swap(&mut self.text, &mut self.preface);
        self.is_usual = !self.preface_acts;
        self.drop_preface();
        self.state = state;
        self.line = number;
        self.may_have_rule_file = false;
        self.has_patterns = true;
    }

    fn begin_with_header<'a>(&mut self, line: &'a [u8], number: u64) -> &'a [u8] {
        self.begin(State::Cells { has_header: true }, number);
        let Some(rule) = rule_of_usual_header(line) else {
            self.is_usual = false;
            // Cells may follow on this line.
            if line.ends_with(b"!") {
                return self.push_cells(line, number, line.len() - 1);
            }
            self.text.push(line, number);
            return &[];
        };
        self.name_rule(rule);
        self.text.push(line, number);
        &[]
    }

    fn name_rule(&mut self, spelling: &[u8]) {
        if spelling.is_empty() {
            return;
        }
        if self.rules.len() >= MAX_RULES {
            self.rules.clear();
        }
        let options = &self.options;
        let named = self.rules.entry_ref(spelling).or_insert_with(|| {
            let spelling = decode(spelling);
            let search = options.search.clone().memory(options.max_memory());
            // What a blank means in a rule is for the reader of the pattern to say.
            let rule =
                Rule::parse_with(&spelling, &search).ok().filter(|_| !spelling.contains(' '))?;
            Some(Arc::new(KnownRule { spelling, rule }))
        });
        self.named = named.clone();
        self.may_have_rule_file = named.as_ref().is_none_or(|named| named.rule.is_table());
        if named.is_none() {
            self.is_usual = false;
        }
    }

    /// Adds `line`, whose cells begin at `start`, up to its `!`. Returns the rest.
    fn push_cells<'a>(&mut self, line: &'a [u8], number: u64, start: usize) -> &'a [u8] {
        // A `!` in a comment ends nothing.
        let mark = memchr2(b'!', b'#', &line[start..]).map(|length| start + length);
        let end = mark.filter(|&mark| line[mark] == b'!');
        let (cells, rest) = line.split_at(end.map_or(line.len(), |end| end + 1));
        let offset = self.text.push(cells, number);
        self.cells.get_or_insert(offset + start);
        if end.is_none() {
            return rest;
        }
        if self.may_have_rule_file {
            self.state = State::Trailer { in_rule_file: false };
        } else {
            self.finish(Form::Rle);
        }
        rest
    }

    fn is_in_cells(&self) -> bool {
        matches!(self.state, State::Cells { .. })
    }

    /// Ends the pattern that is being gathered, if there is one.
    fn end_entry(&mut self) {
        match self.state {
            State::Between => {}
            State::Cells { .. } => self.finish(Form::CutOff),
            State::Trailer { .. } => self.finish(Form::Rle),
            State::File => self.finish(Form::File),
        }
    }

    fn finish(&mut self, form: Form) {
        self.finished.push_back(EntryText {
            options: self.options.clone(),
            form,
            // A copy is one block of the right size, and the buffer is used again.
            text: self.text.bytes.clone(),
            first_line: self.text.first_line,
            line: self.line,
            named: self.named.take(),
            cells: self.cells.take().filter(|_| self.is_usual),
        });
        self.text.bytes.clear();
        self.state = State::Between;
    }
}
