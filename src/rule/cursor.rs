//! A place in the text of a rule. Blanks and the case of letters mean nothing.

use crate::error::{Error, SyntaxError};

/// The part of a rule's text that is still to be read.
#[derive(Clone)]
pub struct Cursor<'a> {
    /// The whole rule, which errors quote.
    text: &'a str,
    at: usize,
    end: usize,
}

impl<'a> Cursor<'a> {
    /// A cursor over part of `text`.
    pub fn new(text: &'a str, part: std::ops::Range<usize>) -> Self {
        Self { text, at: part.start, end: part.end }
    }

    /// The bytes that are left, as they were written.
    pub fn rest(&self) -> &'a [u8] {
        self.text.as_bytes()[self.at..self.end].trim_ascii_start()
    }

    /// Where the next character is.
    pub fn offset(&self) -> usize {
        self.end - self.rest().len()
    }

    /// Where the last character that was taken ends.
    pub fn taken(&self) -> usize {
        self.at
    }

    /// The next byte, in lower case.
    pub fn peek(&self) -> Option<u8> {
        self.rest().first().map(u8::to_ascii_lowercase)
    }

    pub fn skip(&mut self, bytes: usize) {
        self.at = self.offset() + bytes;
    }

    /// Takes the next byte if it is one of `choices`, which are in lower case.
    pub fn take(&mut self, choices: &[u8]) -> Option<u8> {
        self.peek().filter(|byte| choices.contains(byte)).inspect(|_| self.skip(1))
    }

    /// Takes `text` if all of it is next.
    pub fn take_all(&mut self, text: &str) -> bool {
        let mut ahead = self.clone();
        let found = text.bytes().all(|byte| ahead.take(&[byte.to_ascii_lowercase()]).is_some());
        if found {
            *self = ahead;
        }
        found
    }

    /// Takes a number, if one is next. It saturates, so callers need only check their own limit.
    pub fn number(&mut self) -> Option<u64> {
        let rest = self.rest();
        let digits = &rest[..rest.iter().take_while(|byte| byte.is_ascii_digit()).count()];
        self.skip(digits.len());
        let push = |n: u64, digit: &u8| n.saturating_mul(10).saturating_add((digit - b'0').into());
        (!digits.is_empty()).then(|| digits.iter().fold(0, push))
    }

    /// Fails unless all the text has been taken. `hint` says what is valid.
    pub fn finish(&self, hint: &str) -> Result<(), Error> {
        match String::from_utf8_lossy(self.rest()).chars().next() {
            Some(stray) => Err(self.error(format!("unexpected `{stray}` in the rule; {hint}"))),
            None => Ok(()),
        }
    }

    /// An error that points at the next character.
    pub fn error(&self, cause: impl AsRef<str>) -> Error {
        self.error_at(self.offset(), cause)
    }

    pub fn error_at(&self, offset: usize, cause: impl AsRef<str>) -> Error {
        SyntaxError::new(cause, self.text, offset).into()
    }
}
