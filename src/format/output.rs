//! Where writers put their bytes: on the way to a stream, or only to be counted.

use std::io::Write;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::tree::span::Span;

/// The buffer is emptied once it holds this much.
const BUFFER: usize = 1 << 16;
/// Counting goes on through this many buffers even past the limit, to give the exact size.
const EXTRA_BUFFERS: u64 = 128;

/// A buffer on the way to a stream, or to a count of its bytes.
pub struct Output<'a> {
    /// `None` while only counting.
    stream: Option<&'a mut dyn Write>,
    buffer: Vec<u8>,
    /// The bytes that have left the buffer, or that counting never put there.
    size: Span,
    limit: u64,
    effort: u64,
    context: &'a Context,
}

impl<'a> Output<'a> {
    pub fn to(stream: &'a mut dyn Write, context: &'a Context) -> Self {
        Self { stream: Some(stream), ..Self::counting(u64::MAX, context) }
    }

    /// An output that keeps nothing, and fails with [`Error::Limit`] soon after `limit` bytes.
    pub fn counting(limit: u64, context: &'a Context) -> Self {
        Self { stream: None, buffer: Vec::new(), size: Span::ZERO, limit, effort: 0, context }
    }

    pub fn size(&self) -> Span {
        &self.size + self.buffer.len() as u64
    }

    #[inline]
    pub fn push(&mut self, byte: u8) {
        self.buffer.push(byte);
    }

    #[inline]
    pub fn extend(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
    }

    /// Adds text of any length, without holding a copy of it all.
    pub fn text(&mut self, text: &str) -> Result<()> {
        for part in text.as_bytes().chunks(BUFFER) {
            self.extend(part);
            self.drain()?;
        }
        Ok(())
    }

    /// Adds the first `length` of `bytes`, by a copy of fixed size.
    #[inline]
    pub fn push_first<const N: usize>(&mut self, bytes: [u8; N], length: usize) {
        let end = self.buffer.len() + length;
        self.buffer.extend_from_slice(&bytes);
        self.buffer.truncate(end);
    }

    #[inline]
    pub fn number(&mut self, mut value: u64) {
        let (mut digits, length) = ([0; 20], digit_count(value));
        for digit in digits[..length].iter_mut().rev() {
            *digit = b'0' + (value % 10) as u8;
            value /= 10;
        }
        self.push_first(digits, length);
    }

    /// Adds `unit`, of one or two bytes, `count` times.
    #[inline]
    pub fn repeat(&mut self, unit: &[u8], count: &Span) -> Result<()> {
        if let (&[byte], &Span::Near(count @ ..=32)) = (unit, count) {
            self.push_first([byte; 32], count as usize);
            return self.drain();
        }
        if self.stream.is_none() {
            self.size = &self.size + &(count << (unit.len() as u32 - 1));
            return self.spend(8);
        }
        let mut left = count.saturated();
        while left > 0 {
            let now = left.min(BUFFER as u64) as usize;
            match *unit {
                [byte] => self.buffer.resize(self.buffer.len() + now, byte),
                _ => self.buffer.extend(unit.iter().cycle().take(now * unit.len())),
            }
            left -= now as u64;
            self.drain()?;
        }
        Ok(())
    }

    /// Empties the buffer if it is full. Writers call this every few bytes.
    #[inline]
    pub fn drain(&mut self) -> Result<()> {
        if self.buffer.len() < BUFFER { Ok(()) } else { self.flush() }
    }

    pub fn flush(&mut self) -> Result<()> {
        self.context.poll()?;
        if let Some(stream) = &mut self.stream {
            stream.write_all(&self.buffer)?;
        }
        let length = self.buffer.len() as u64;
        self.size = self.size();
        self.buffer.clear();
        self.spend(length)
    }

    fn spend(&mut self, effort: u64) -> Result<()> {
        self.effort += effort;
        if self.effort > EXTRA_BUFFERS * BUFFER as u64 && self.size > Span::Near(self.limit) {
            return Err(Error::Limit("the output is over the limit".into()));
        }
        self.context.tick()
    }
}

#[inline]
pub fn digit_count(value: u64) -> usize {
    value.max(1).ilog10() as usize + 1
}
