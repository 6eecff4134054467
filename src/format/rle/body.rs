//! The cells of an RLE file.
//!
//! Whether the next byte is a digit or a tag is as good as random, so the usual bytes go through a
//! loop that does the same arithmetic for all of them and has no branch to mispredict. It leaves
//! everything rare (huge counts, two-letter states, comments, faults) to a plain token reader.

use num_bigint::BigUint;

use super::comment::comment;
use crate::count::MAX_DIGITS;
use crate::error::{Error, Result};
use crate::format::draft::{ALL_STATES, Draft, planes};
use crate::format::input::Input;
use crate::format::text::{describe, lettered_state, no_such_state, too_many_digits, trim_start};
use crate::tree::build::Builder;
use crate::tree::span::Span;
use crate::tree::{Combine, Tree};

/// How many bytes are decoded before their runs go to the builder.
const BATCH: usize = 256;
/// Below these, a batch cannot overflow.
const FAST_COUNTS: u64 = 1 << 32;
const FAST_COLUMNS: u64 = 1 << 62;

/// The cells of an RLE, from (0, 0).
pub struct Body {
    pub tree: Tree,
    pub rows: Span,
    /// Whether it ended with `!`.
    pub closed: bool,
    /// The first state that the rule lacks, which is no fault if a rule file below defines it anew.
    pub state_fault: Option<Error>,
}

/// What a byte does: the pending count becomes `count * scale + digit`, which must be at least
/// `least`, and the old count of cells in `state` is passed if `moves` is all ones.
#[derive(Clone, Copy)]
#[repr(align(8))]
struct Effect {
    scale: u8,
    digit: u8,
    least: u8,
    moves: i8,
    state: u8,
    live: u8,
}

impl Effect {
    const RARE: Self = Self { scale: 0, digit: 0, least: 1, moves: 0, state: 0, live: 0 };

    fn of(byte: u8, states: u16) -> Self {
        let tag = |state| Self { least: 0, moves: -1, state, live: state.min(1), ..Self::RARE };
        match byte {
            b'0'..=b'9' => Self { scale: 10, digit: byte - b'0', ..Self::RARE },
            b'\n' => Self { scale: 1, least: 0, ..Self::RARE },
            b'b' | b'.' => tag(0),
            b'o' => tag(1),
            b'A'..=b'X' if lettered_state(0, byte) < states => tag(byte - b'A' + 1),
            _ => Self::RARE,
        }
    }
}

struct Decoder {
    builder: Builder,
    states: u16,
    effects: [Effect; 256],
    /// The live runs of a batch: the column, and the length above the state's 8 bits.
    batch: [(u64, u64); BATCH],
    x: Span,
    /// The pending count, or 0. It moves to `digits` if it is huge or starts with a zero.
    count: u64,
    digits: Vec<u8>,
    /// A bit for each unusual letter that was read as a live cell.
    odd_letters: u32,
    memory: u64,
    /// The first state that the rule lacks, and the cells before it, which have fewer planes.
    narrow: Option<(Error, Tree)>,
}

pub fn read(input: &mut Input, draft: &mut Draft, states: u16) -> Result<Body> {
    let mut decoder = Decoder {
        builder: Builder::new(planes(states), draft.memory()),
        states,
        effects: std::array::from_fn(|byte| Effect::of(byte as u8, states)),
        batch: [(0, 0); BATCH],
        x: Span::ZERO,
        count: 0,
        digits: Vec::new(),
        odd_letters: 0,
        memory: draft.memory(),
        narrow: None,
    };
    let closed = decoder.read(input, draft);
    let rows = &decoder.builder.y() + u64::from(decoder.x != Span::ZERO);
    let body = closed.and_then(|closed| {
        Ok(Body { tree: decoder.builder.finish()?, rows, closed, state_fault: None })
    });
    match (body, decoder.narrow) {
        (body, None) | (body @ Err(Error::Cancelled), _) => body,
        (Err(_), Some((fault, _))) => Err(fault),
        (Ok(body), Some((fault, before))) => {
            draft.admit_all_states();
            let before = before.map_states(planes(ALL_STATES), &draft.context(), |state| state)?;
            let tree = before.combine_within(&body.tree, Combine::Union, &draft.context())?;
            Ok(Body { tree, state_fault: Some(fault), ..body })
        }
    }
}

fn unexpected(input: &Input) -> Error {
    let found = describe(input.rest());
    input.error(0, format!("{found} has no meaning in RLE; expected a count, a cell, `$` or `!`"))
}

impl Decoder {
    /// Reads up to the end of the cells, and tells whether that is a `!`.
    fn read(&mut self, input: &mut Input, draft: &mut Draft) -> Result<bool> {
        loop {
            let used = self.usual(input.rest())?;
            input.consume(used);
            match input.peek(4)? {
                [b'!', ..] => return Ok(true),
                // Ctrl-Z ends a DOS text file.
                [] | [0x1a, ..] if self.count == 0 && self.digits.is_empty() => return Ok(false),
                [] => return Err(input.error(0, "the file is cut off after a count")),
                [b'#', ..] => {
                    if !input.follows_blank() {
                        return Err(unexpected(input));
                    }
                    comment(input, draft)?;
                }
                _ => self.token(input)?,
            }
        }
    }

    /// Goes on with room for every state, after one that is a `fault` under the rule as known.
    fn widen(&mut self, fault: Error) -> Result<()> {
        let mut builder = Builder::new(planes(ALL_STATES), self.memory);
        builder.down(&self.builder.y())?;
        self.narrow = Some((fault, std::mem::replace(&mut self.builder, builder).finish()?));
        self.states = ALL_STATES;
        Ok(())
    }

    /// Decodes `text` up to its first rare byte, and returns how far that was.
    fn usual(&mut self, text: &[u8]) -> Result<usize> {
        let (Span::Near(mut x), true) = (self.x.clone(), self.digits.is_empty()) else {
            return Ok(0);
        };
        let mut at = 0;
        while at < text.len() && x < FAST_COLUMNS {
            let bytes = &text[at..text.len().min(at + BATCH)];
            let (used, found) = self.decode_batch(bytes, &mut x);
            self.builder.runs(&self.batch[..found])?;
            at += used;
            match bytes.get(used) {
                None => {}
                Some(b'$') => {
                    self.builder.down(&Span::Near(self.count.max(1)))?;
                    (x, self.count, at) = (0, 0, at + 1);
                }
                Some(_) => break,
            }
        }
        self.x = Span::Near(x);
        Ok(at)
    }

    /// Returns how many bytes it took, and how many runs it put in the batch.
    #[inline(never)]
    fn decode_batch(&mut self, bytes: &[u8], column: &mut u64) -> (usize, usize) {
        let (mut x, mut count, mut used, mut found) = (*column, self.count, 0, 0);
        for &byte in bytes {
            let effect = &self.effects[usize::from(byte)];
            let next = count * u64::from(effect.scale) + u64::from(effect.digit);
            if next.wrapping_sub(effect.least.into()) >= FAST_COUNTS - 1 {
                break;
            }
            let length = count.max(1) & i64::from(effect.moves) as u64;
            self.batch[found % BATCH] = (x, length << 8 | u64::from(effect.state));
            found += usize::from(effect.live);
            (x, count, used) = (x + length, next, used + 1);
        }
        (*column, self.count) = (x, count);
        (used, found)
    }

    /// Reads one digit, tag or stretch of blanks.
    fn token(&mut self, input: &mut Input) -> Result<()> {
        let rest = input.rest();
        let (state, bytes) = match *rest {
            [digit @ b'0'..=b'9', ..] => return self.digit(input, digit),
            [b'$', ..] => {
                let rows = self.take_count(input)?;
                input.consume(1);
                self.x = Span::ZERO;
                return self.builder.down(&rows);
            }
            [b'b' | b'.', ..] => (0, 1),
            [b'o', ..] => (1, 1),
            [capital @ b'A'..=b'X', ..] => (lettered_state(0, capital), 1),
            [prefix @ b'p'..=b'y', capital @ b'A'..=b'X', ..] => {
                (lettered_state(prefix - b'o', capital), 2)
            }
            [prefix @ b'p'..=b'y', b'\n', capital @ b'A'..=b'X', ..] if self.states > 25 => {
                (lettered_state(prefix - b'o', capital), 3)
            }
            [letter @ b'a'..=b'z', ..] if self.states == 2 || letter >= b'p' => {
                self.odd_letters |= 1 << (letter - b'a');
                let words = input.follows_blank() || rest.get(1) == Some(&b' ');
                if self.odd_letters.count_ones() > 3 && words {
                    return Err(input.error(0, "this is prose, not cells; end the cells with `!`"));
                }
                (1, 1)
            }
            [b'\n', ..] => {
                input.consume(1);
                return Ok(());
            }
            _ => {
                let blanks = rest.len() - trim_start(rest).len();
                input.consume(blanks);
                return if blanks == 0 { Err(unexpected(input)) } else { Ok(()) };
            }
        };
        if state >= self.states {
            let fault = input.error(0, no_such_state(state, self.states));
            if state >= ALL_STATES {
                return Err(fault);
            }
            self.widen(fault)?;
        }
        let length = self.take_count(input)?;
        match (&self.x, &length) {
            _ if state == 0 => {}
            (Span::Near(x), Span::Near(length)) => self.builder.run(*x, *length, state as u8)?,
            (x, length) => self.builder.wide_run(x, length, state as u8)?,
        }
        self.x = &self.x + &length;
        input.consume(bytes);
        Ok(())
    }

    fn digit(&mut self, input: &mut Input, digit: u8) -> Result<()> {
        if self.count != 0 {
            self.digits = std::mem::take(&mut self.count).to_string().into_bytes();
        }
        if self.digits.len() == MAX_DIGITS {
            return Err(too_many_digits(input));
        }
        self.digits.push(digit);
        input.consume(1);
        Ok(())
    }

    fn take_count(&mut self, input: &Input) -> Result<Span> {
        if self.digits.is_empty() {
            return Ok(Span::Near(std::mem::take(&mut self.count).max(1)));
        }
        let count = BigUint::parse_bytes(&self.digits, 10).unwrap_or_default().into();
        self.digits.clear();
        if count == Span::ZERO {
            return Err(input.error(0, "a count of 0, which programs read as one cell or as none"));
        }
        Ok(count)
    }
}
