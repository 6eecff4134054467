//! The pattern in a whole forum post, which has other text above it.

use std::io::Read;

use super::options::{Loaded, ReadOptions};
use super::text::{after, trim};
use super::{embedded, rle};
use crate::error::{ErrorKind, Result};

/// What may stand at the start of a block of code, and at its end.
const OPENERS: [&str; 4] = ["[code]", "```", "~~~", "Code: Select all"];
const CLOSER: &str = "[/code]";

impl ReadOptions {
    /// Like [`read`](Self::read), but if `text` is no pattern, reads the first one in it. A rule file
    /// above that counts as the pattern's own.
    pub(crate) fn read_post(&self, text: &[u8]) -> Result<Loaded> {
        let error = match self.read(text) {
            Err(error) if error.kind() == ErrorKind::Input => error,
            outcome => return outcome,
        };
        let lines = || text.split_inclusive(|&byte| byte == b'\n');
        let Some(first) = first_line(lines()).filter(|&first| first > 0) else { return Err(error) };
        let mut options = self.clone();
        if let Some(heading) = lines().take(first).position(|line| embedded::is_heading(code(line)))
        {
            let rule_file = block(lines().take(first).skip(heading));
            options.search = options.search.inline(rule_file, heading as u64 + 1);
        }
        let start: usize = lines().take(first).map(<[u8]>::len).sum();
        // Blank lines take the place of the text, so that messages count lines as the user does.
        let mut loaded =
            options.read(std::io::repeat(b'\n').take(first as u64).chain(&text[start..]))?;
        loaded.notes.push(format!("the text above line {} is passed over", first + 1));
        Ok(loaded)
    }
}

/// The text of the block of code that starts with the first of `lines`.
fn block<'a>(mut lines: impl Iterator<Item = &'a [u8]>) -> String {
    let mut text = code(lines.next().unwrap_or_default()).to_vec();
    for line in lines.take_while(|line| !is_opener(line)) {
        let end = memchr::memmem::find(line, CLOSER.as_bytes());
        text.push(b'\n');
        text.extend(trim(&line[..end.unwrap_or(line.len())]));
        if end.is_some() {
            break;
        }
    }
    String::from_utf8_lossy(&text).into()
}

/// The index of the line on which the first pattern with a header starts, with its comments and its
/// opener. If there is none, that of the first block of code.
fn first_line<'a>(lines: impl Iterator<Item = &'a [u8]>) -> Option<usize> {
    let mut first_block = None;
    // The first of the lines just above that could belong to a pattern.
    let mut preamble = None;
    for (index, line) in lines.enumerate() {
        if is_opener(line) {
            first_block = first_block.or(Some(index));
            preamble = Some(index);
        }
        let line = code(line);
        if rle::is_header(line) || after(line, "[M2]").is_some() {
            return preamble.or(Some(index));
        } else if line.starts_with(b"#") {
            preamble = preamble.or(Some(index));
        } else if !line.is_empty() && !is_opener(line) {
            preamble = None;
        }
    }
    first_block
}

fn is_opener(line: &[u8]) -> bool {
    OPENERS.iter().any(|opener| after(trim(line), opener).is_some())
}

/// `line` without blanks, and without a tag that opens a block on the same line.
fn code(line: &[u8]) -> &[u8] {
    trim(after(trim(line), OPENERS[0]).unwrap_or(line))
}
