//! The text of a rule file inside a pattern's file, where it may exist nowhere else.
//!
//! In RLE it follows the cells, as Golly 5 has it. The other formats that name a rule have it above
//! the cells, on lines that start with `#@`, which other programs pass over as comments.

use super::comments::pieces;
use super::draft::Draft;
use super::input::{HEAD, Input};
use super::kind::Format;
use super::output::Output;
use super::text::{decode, first_word, trim_start};
use crate::error::Result;
use crate::host::text::text_room;
use crate::rule::{Rule, check_rule_size};

/// Start a line of the rule file, and the rest of one that was too long for Golly.
const LINE_TAG: &[u8] = b"#@";
const REST_TAG: &[u8] = b"#@+";

/// Whether `line` is the first of a rule file.
pub fn is_heading(line: &[u8]) -> bool {
    first_word(trim_start(line)).0.eq_ignore_ascii_case(b"@RULE")
}

/// A rule file as it is read. One that is too large to keep does no harm unless the pattern needs it.
struct Gathered {
    text: Vec<u8>,
    /// All that was read, kept or not.
    bytes: usize,
    first_line: u64,
    is_needed: bool,
}

impl Gathered {
    fn new(input: &Input) -> Self {
        Self { text: Vec::new(), bytes: 0, first_line: input.line_number(), is_needed: false }
    }

    /// Adds a line, or a piece of one.
    fn add(&mut self, piece: &[u8], draft: &Draft) -> Result<()> {
        if let (b"@RULE", rest) = first_word(piece) {
            self.is_needed |= decode(rest).split_whitespace().take(1).any(|n| draft.may_name(n));
        }
        self.bytes += piece.len();
        if self.bytes <= text_room(draft.memory()) {
            self.text.extend_from_slice(piece);
        } else {
            self.text = Vec::new();
        }
        check_rule_size(self.bytes, u64::MAX)
    }

    fn finish(self, draft: &mut Draft) -> Result<()> {
        if self.is_needed {
            check_rule_size(self.bytes, draft.memory())?;
        }
        draft.inline_rule(&String::from_utf8_lossy(&self.text), self.first_line);
        Ok(())
    }
}

/// Reads the rest of the input, which follows the cells of an RLE, as a rule file.
pub fn read_rest(input: &mut Input, draft: &mut Draft) -> Result<()> {
    let mut gathered = Gathered::new(input);
    while let Some(length) = input.line_up_to(HEAD)? {
        let with_line_end = input.rest().len().min(length + 1);
        gathered.add(&input.rest()[..with_line_end], draft)?;
        input.consume(with_line_end);
    }
    gathered.finish(draft)
}

/// Whether `line` is the first of a rule file on tagged lines.
pub fn is_tagged_heading(line: &[u8]) -> bool {
    matches!(first_word(line), (LINE_TAG, text) if is_heading(text))
}

/// Reads a rule file on tagged lines, up to the first line without a tag.
pub fn read_tagged(input: &mut Input, draft: &mut Draft) -> Result<()> {
    let mut gathered = Gathered::new(input);
    while let Some(length) = input.line()? {
        let (tag, text) = first_word(trim_start(&input.rest()[..length]));
        match tag {
            LINE_TAG if gathered.bytes > 0 => gathered.add(b"\n", draft)?,
            LINE_TAG | REST_TAG => {}
            _ => break,
        }
        gathered.add(text.strip_prefix(b" ").unwrap_or(text), draft)?;
        input.skip_line()?;
    }
    gathered.finish(draft)
}

/// The lines of the rule's file, if that came with a pattern.
fn lines(rule: &Rule) -> impl Iterator<Item = &str> {
    let lines = rule.source().unwrap_or_default().trim_end().lines();
    lines.flat_map(|line| line.split('\r')).skip_while(|line| !is_heading(line.as_bytes()))
}

/// Writes what `format` has of the rule's file above the cells.
pub fn write_above(rule: &Rule, format: Format, output: &mut Output) -> Result<()> {
    if !matches!(format, Format::Macrocell | Format::Life105 | Format::MCell) {
        return Ok(());
    }
    for line in lines(rule) {
        for (index, piece) in pieces(line).enumerate() {
            output.extend(if index == 0 { LINE_TAG } else { REST_TAG });
            if !piece.is_empty() {
                output.push(b' ');
                output.extend(piece.as_bytes());
            }
            output.push(b'\n');
            output.drain()?;
        }
    }
    Ok(())
}

/// Writes what `format` has of the rule's file below the cells.
pub fn write_below(rule: &Rule, format: Format, output: &mut Output) -> Result<()> {
    if format != Format::Rle || rule.source().is_none() {
        return Ok(());
    }
    output.push(b'\n');
    for line in lines(rule) {
        pieces(line).try_for_each(|piece| output.text(&piece))?;
        output.push(b'\n');
    }
    Ok(())
}
