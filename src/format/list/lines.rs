//! The lines of a stream, each given as soon as its end has arrived.

use std::io::Read;
use std::task::Poll;

use memchr::memchr2;

use crate::error::{Error, Result};
use crate::format::source::Source;
use crate::host::encoding::decoded;
use crate::host::incoming::Incoming;

/// The text of one pattern is held up to three times, and its cells need room too.
const COPIES: u64 = 4;

pub struct Lines {
    /// `None` once it has ended.
    incoming: Option<Incoming>,
    memory: u64,
    buffer: Vec<u8>,
    /// The unread text is from `start` on, and has no line end before `searched`.
    start: usize,
    searched: usize,
    /// The CRs right before the unread text. An LF after one or two of them ends no further line.
    returns: u8,
    /// The number of the last line that has ended.
    number: u64,
}

/// A line without its end.
pub struct Line<'a> {
    pub text: &'a [u8],
    /// It counts from 1.
    pub number: u64,
}

/// Fails unless a pattern with this many bytes of text can be read within `memory`.
pub fn check_length(length: usize, memory: u64) -> Result<()> {
    let needed = COPIES * length as u64;
    if needed > memory { Err(Error::Memory { needed, limit: memory }) } else { Ok(()) }
}

impl Lines {
    pub fn new(source: impl Read + Send + 'static, memory: u64) -> Result<Self> {
        let open = move || Ok(decoded(Source::new(source)?.into_file()?));
        Ok(Self {
            incoming: Some(Incoming::new(open)?),
            memory,
            buffer: Vec::new(),
            start: 0,
            searched: 0,
            returns: 0,
            number: 0,
        })
    }

    /// The next line, if all of it is at hand. A blank one may be left out, but is counted.
    pub fn next(&mut self) -> Option<Line<'_>> {
        self.pass_rest_of_line_end();
        let end = match memchr2(b'\n', b'\r', &self.buffer[self.searched..]) {
            Some(length) => self.searched + length,
            None if self.incoming.is_none() && self.start < self.buffer.len() => self.buffer.len(),
            None => {
                self.searched = self.buffer.len();
                return None;
            }
        };
        let start = self.start;
        self.returns = u8::from(self.buffer.get(end) == Some(&b'\r'));
        self.start = self.buffer.len().min(end + 1);
        self.searched = self.start;
        self.number += 1;
        Some(Line { text: &self.buffer[start..end], number: self.number })
    }

    /// CR CR LF is a CRLF that was converted once too often.
    fn pass_rest_of_line_end(&mut self) {
        while self.returns > 0
            && let Some(&byte) = self.buffer.get(self.start)
        {
            match (byte, self.returns) {
                (b'\n', _) => self.returns = 0,
                (b'\r', 1) => self.returns = 2,
                (b'\r', _) => self.number += 1,
                _ => {
                    self.number += u64::from(self.returns - 1);
                    self.returns = 0;
                    return;
                }
            }
            self.start += 1;
            self.searched = self.start;
        }
    }

    /// Takes in more of the stream, or finds its end. `None` if that was known already.
    pub fn read_on(&mut self) -> Option<Poll<Result<()>>> {
        self.buffer.drain(..self.start);
        self.searched -= self.start;
        self.start = 0;
        let outcome = match self.incoming.as_mut()?.next() {
            Some(Poll::Pending) => return Some(Poll::Pending),
            Some(Poll::Ready(piece)) => piece.and_then(|piece| {
                check_length(self.buffer.len(), self.memory)?;
                self.buffer.extend(piece);
                Ok(())
            }),
            None => {
                self.incoming = None;
                Ok(())
            }
        };
        Some(Poll::Ready(outcome))
    }
}
