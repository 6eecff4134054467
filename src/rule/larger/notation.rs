//! The spellings of a Larger than Life rule.
//!
//! | Spelling | Bosco's rule |
//! |---|---|
//! | MCell's | `R5,C0,M1,S34..58,B34..45,NM` |
//! | Kellie Evans's, which prints as MCell's | `5,34,45,34,58` |
//! | HROT, with lists of counts | `R5,C0,S33-57,B34-45` |
//! | Catagolue's, which prints as MCell's | `r5b34t45s34t58` |
//!
//! Catagolue also has lists of counts, as bits in hex digits. Those print as HROT.

use std::ops::RangeInclusive;

use super::definition::{Counts, Larger};
use super::stencil::Stencil;
use crate::error::Result;
use crate::rule::cursor::Cursor;

/// Golly reads no longer rule.
const MAX_LENGTH: usize = 2000;
const MAX_RANGE: i32 = 500;
const EXAMPLES: &str =
    "such rules look like R5,C0,M1,S34..58,B34..45,NM or R2,C0,S5,7-9,B7-8,NN or 5,34,45,34,58";

/// Whether `name` starts like one of the spellings.
pub fn is_attempt(name: &str) -> bool {
    let mut cursor = Cursor::new(name, 0..name.len());
    if is_catagolues(cursor.clone()) {
        return true;
    }
    cursor.take(b"r");
    cursor.number().is_some() && cursor.take(b",").is_some()
}

/// Whether the text starts like `r5b` or `g3r5b`.
fn is_catagolues(mut cursor: Cursor) -> bool {
    let mut field = |letter| cursor.take(letter).and_then(|_| cursor.number());
    field(b"g");
    field(b"r").is_some() && cursor.take(b"b").is_some()
}

/// A number, and where it was written.
#[derive(Clone, Copy)]
struct Number {
    value: i32,
    offset: usize,
}

/// The fields before the neighbourhood, as they were written.
struct Fields {
    range: Number,
    states: u16,
    /// Whether a live cell adds itself to its count. HROT has no such field.
    middle: Option<bool>,
    /// The ends of each interval for birth, and for survival.
    lives: [Vec<[Number; 2]>; 2],
}

/// The neighbourhood's field.
struct Neighbourhood {
    stencil: Stencil,
    spelling: String,
    state_weights: Option<Vec<u8>>,
    /// The `h` or `l` that ends a listed stencil.
    suffix: Option<u8>,
}

/// A rule and its canonical spelling.
pub fn parse(mut cursor: Cursor) -> Result<(Larger, String)> {
    if cursor.rest().len() >= MAX_LENGTH {
        return Err(cursor.error("a Larger than Life rule has fewer than 2,000 characters"));
    }
    let is_catagolues = is_catagolues(cursor.clone());
    let lettered = !is_catagolues && cursor.take(b"r").is_some();
    let fields = if is_catagolues {
        catagolues(&mut cursor)?
    } else if lettered {
        lettered_fields(&mut cursor)?
    } else {
        evans(&mut cursor)?
    };
    // Only MCell's spelling has to name its neighbourhood.
    let named = lettered && (fields.middle.is_some() || cursor.peek().is_some());
    let neighbourhood = if named {
        neighbourhood(&mut cursor, &fields)?
    } else {
        Neighbourhood::named(b'm', Stencil::Moore)
    };
    cursor.finish(EXAMPLES)?;

    let Neighbourhood { stencil, spelling, state_weights, suffix } = neighbourhood;
    let most = match stencil {
        Stencil::Triangular => MAX_RANGE / 2,
        Stencil::Gaussian => 50,
        _ => MAX_RANGE,
    };
    if fields.range.value > most {
        let cause = format!("under N{spelling} the range can be at most {most}");
        return Err(cursor.error_at(fields.range.offset, cause));
    }
    let live_cells_only = || (0..fields.states).map(|state| u8::from(state == 1)).collect();
    let mut rule = Larger {
        range: fields.range.value,
        states: fields.states,
        checkered: stencil == Stencil::Triangular || suffix == Some(b'l'),
        hexagonal: matches!(stencil, Stencil::Hexagonal | Stencil::Asterisk | Stencil::Tripod)
            || suffix == Some(b'h'),
        stencil,
        state_weights: state_weights.unwrap_or_else(live_cells_only),
        lives: Default::default(),
    };
    fields.check_counts(&cursor, &rule)?;
    // Listed weights have one for the cell itself, so there M only moves the limits.
    let own = i32::from(fields.middle == Some(true) && !spelling.starts_with('W'));
    rule.lives = [counts(&fields.lives[0], 0), counts(&fields.lives[1], own)];
    Ok((rule, fields.spelling(&spelling)))
}

fn counts(intervals: &[[Number; 2]], less: i32) -> Counts {
    Counts::new(intervals.iter().map(|[low, high]| low.value - less..=high.value - less))
}

fn number(cursor: &mut Cursor, valid: RangeInclusive<i32>, what: &str) -> Result<Number> {
    let offset = cursor.offset();
    let value = cursor.number().map(|value| i32::try_from(value).unwrap_or(i32::MAX));
    match value {
        Some(value) if valid.contains(&value) => Ok(Number { value, offset }),
        Some(_) => {
            let cause = format!("{what} must be from {} to {}", valid.start(), valid.end());
            Err(cursor.error_at(offset, cause))
        }
        None => Err(cursor.error(format!("expected {what}; {EXAMPLES}"))),
    }
}

fn count(cursor: &mut Cursor) -> Result<Number> {
    number(cursor, 0..=i32::MAX, "a count")
}

fn expect(cursor: &mut Cursor, text: &str) -> Result<()> {
    match cursor.take_all(text) {
        true => Ok(()),
        false => Err(cursor.error(format!("expected `{text}` here; {EXAMPLES}"))),
    }
}

fn evans(cursor: &mut Cursor) -> Result<Fields> {
    let range = number(cursor, 1..=MAX_RANGE, "the range")?;
    let mut next = || expect(cursor, ",").and_then(|()| count(cursor));
    let lives = [vec![[next()?, next()?]], vec![[next()?, next()?]]];
    Ok(Fields { range, states: 2, middle: Some(true), lives })
}

fn catagolues(cursor: &mut Cursor) -> Result<Fields> {
    let states = match cursor.take(b"g") {
        Some(_) => number(cursor, 2..=256, "the number of states")?.value as u16,
        None => 2,
    };
    expect(cursor, "r")?;
    let range = number(cursor, 1..=MAX_RANGE, "the range")?;
    if cursor.rest().iter().any(|byte| byte.eq_ignore_ascii_case(&b't')) {
        let mut after = |label| expect(cursor, label).and_then(|()| count(cursor));
        let lives = [vec![[after("b")?, after("t")?]], vec![[after("s")?, after("t")?]]];
        return Ok(Fields { range, states, middle: Some(true), lives });
    }
    let birth = counts_as_bits(cursor, "b", range.value)?;
    let mut survival = counts_as_bits(cursor, "s", range.value)?;
    let offset = cursor.offset();
    if cursor.take(b"z").is_some() {
        survival.push([Number { value: 0, offset }; 2]);
    }
    Ok(Fields { range, states, middle: None, lives: [birth, survival] })
}

/// Reads `label` and a number in hex, whose lowest bit stands for a count of 1.
fn counts_as_bits(cursor: &mut Cursor, label: &str, range: i32) -> Result<Vec<[Number; 2]>> {
    expect(cursor, label)?;
    let offset = cursor.offset();
    let digits = hex_digits(cursor, &[(range * (range + 1)) as usize], "at this range the counts")?;
    let bits = digits.iter().rev().flat_map(|&digit| (0..4).map(move |bit| digit >> bit & 1));
    let counts = (1..).zip(bits).filter(|&(_, bit)| bit == 1);
    Ok(counts.map(|(value, _)| [Number { value, offset }; 2]).collect())
}

fn lettered_fields(cursor: &mut Cursor) -> Result<Fields> {
    let range = number(cursor, 1..=MAX_RANGE, "the range")?;
    expect(cursor, ",C")?;
    let states = number(cursor, 0..=256, "the number of states")?.value.max(2) as u16;
    let middle = cursor.take_all(",M").then(|| number(cursor, 0..=1, "M")).transpose()?;
    let mut intervals = |label| {
        expect(cursor, label)?;
        if middle.is_none() {
            return list(cursor);
        }
        let low = count(cursor)?;
        expect(cursor, "..")?;
        Ok(vec![[low, count(cursor)?]])
    };
    let (survival, birth) = (intervals(",S")?, intervals(",B")?);
    Ok(Fields { range, states, middle: middle.map(|m| m.value == 1), lives: [birth, survival] })
}

/// Reads HROT's counts and intervals, up to the comma before the next field.
fn list(cursor: &mut Cursor) -> Result<Vec<[Number; 2]>> {
    let mut intervals = Vec::new();
    loop {
        let mut ahead = cursor.clone();
        let separated = intervals.is_empty() || ahead.take(b",").is_some();
        if !(separated && ahead.peek().is_some_and(|byte| byte.is_ascii_digit())) {
            return match cursor.peek() {
                Some(b'.') => Err(cursor.error("`..` needs an M field; a list has `-` instead")),
                _ => Ok(intervals),
            };
        }
        *cursor = ahead;
        let low = count(cursor)?;
        intervals.push([low, if cursor.take(b"-").is_some() { count(cursor)? } else { low }]);
    }
}

impl Fields {
    fn check_counts(&self, cursor: &Cursor, rule: &Larger) -> Result<()> {
        let places: i32 = rule.weights().map(|(_, _, weight)| weight.max(0)).sum();
        let own = i32::from(self.middle == Some(true));
        let most = places * rule.heaviest_state() + own;
        for (intervals, least) in self.lives.iter().zip([0, own]) {
            for &[low, high] in intervals {
                let wrong =
                    [low, high].into_iter().find(|end| !(least..=most).contains(&end.value));
                if let Some(end) = wrong {
                    let cause =
                        format!("in this neighbourhood the count is from {least} to {most}");
                    return Err(cursor.error_at(end.offset, cause));
                }
                if low.value > high.value {
                    return Err(
                        cursor.error_at(low.offset, "an interval starts with its lower end")
                    );
                }
            }
        }
        match self.lives[0].iter().find(|[low, _]| low.value == 0 && self.states > 2) {
            Some([low, _]) => Err(cursor.error_at(low.offset, "birth on 0 needs two states")),
            None => Ok(()),
        }
    }

    fn spelling(&self, neighbourhood: &str) -> String {
        let [birth, survival] = self.lives.each_ref().map(|intervals| {
            let spelt = |span: &RangeInclusive<i32>| match (span.start(), span.end()) {
                (low, high) if self.middle.is_some() => format!("{low}..{high}"),
                (low, high) if low == high => low.to_string(),
                (low, high) => format!("{low}-{high}"),
            };
            counts(intervals, 0).intervals().iter().map(spelt).collect::<Vec<_>>().join(",")
        });
        let (range, states) = (self.range.value, if self.states > 2 { self.states } else { 0 });
        let middle = self.middle.map_or(String::new(), |middle| format!(",M{}", u8::from(middle)));
        let start = format!("R{range},C{states}{middle},S{survival},B{birth}");
        match (self.middle, neighbourhood) {
            (None, "M") => start,
            _ => format!("{start},N{neighbourhood}"),
        }
    }
}

impl Neighbourhood {
    fn named(letter: u8, stencil: Stencil) -> Self {
        let spelling = char::from(letter.to_ascii_uppercase()).into();
        Self { stencil, spelling, state_weights: None, suffix: None }
    }
}

fn neighbourhood(cursor: &mut Cursor, fields: &Fields) -> Result<Neighbourhood> {
    expect(cursor, ",N")?;
    let start = cursor.clone();
    let Some(letter) = cursor.take(b"@w") else {
        let letter = cursor.peek().unwrap_or_default();
        let cause = "a neighbourhood is one of M N C 2 + X * # B D H A 3 L G @ W";
        let stencil = Stencil::named(letter).ok_or_else(|| cursor.error(cause))?;
        cursor.skip(1);
        return Ok(Neighbourhood::named(letter, stencil));
    };
    let cells = (2 * fields.range.value as usize + 1).pow(2);
    let weights = if letter == b'@' { mask(cursor, cells) } else { weights(cursor, cells) }?;
    let weighs_states = letter == b'w' && cursor.take(b",").is_some();
    let state_weights = weighs_states.then(|| state_weights(cursor, fields.states)).transpose()?;
    let suffix = cursor.take(b"hl");
    let written = &start.rest()[..cursor.taken() - start.offset()];
    let visible = written.iter().filter(|byte| byte.is_ascii_graphic());
    let spelling = visible.map(|byte| char::from(byte.to_ascii_uppercase())).collect();
    Ok(Neighbourhood { stencil: Stencil::Listed(weights), spelling, state_weights, suffix })
}

/// Reads hex digits, which must be as many as one of `lengths`.
fn hex_digits(cursor: &mut Cursor, lengths: &[usize], what: &str) -> Result<Vec<u8>> {
    let (start, mut digits) = (cursor.offset(), Vec::new());
    while let Some(digit) = cursor.peek().and_then(|byte| char::from(byte).to_digit(16)) {
        digits.push(digit as u8);
        cursor.skip(1);
    }
    if lengths.contains(&digits.len()) {
        return Ok(digits);
    }
    let lengths = lengths.iter().map(usize::to_string).collect::<Vec<_>>().join(" or ");
    let cause = format!("{what} need {lengths} hex digits, and here are {}", digits.len());
    Err(cursor.error_at(start, cause))
}

/// A bit for each of the `cells` but the middle one.
fn mask(cursor: &mut Cursor, cells: usize) -> Result<Vec<i8>> {
    let digits = hex_digits(cursor, &[cells / 4], "at this range the neighbours")?;
    let bits = digits.iter().flat_map(|&digit| [3, 2, 1, 0].map(|bit| (digit >> bit & 1) as i8));
    let mut weights: Vec<_> = bits.collect();
    weights.insert(cells / 2, 0);
    Ok(weights)
}

/// A weight for each of the `cells`, whose highest bit is its sign.
fn weights(cursor: &mut Cursor, cells: usize) -> Result<Vec<i8>> {
    let digits = hex_digits(cursor, &[cells, 2 * cells], "at this range the weights")?;
    let weight = |digits: &[u8]| {
        let size = digits[1..].iter().fold(digits[0] & 7, |size, digit| size << 4 | digit) as i8;
        if digits[0] < 8 { size } else { -size }
    };
    Ok(digits.chunks(digits.len() / cells).map(weight).collect())
}

fn state_weights(cursor: &mut Cursor, states: u16) -> Result<Vec<u8>> {
    let start = cursor.offset();
    match hex_digits(cursor, &[states.into()], "the states' weights")? {
        weights if weights[0] == 0 => Ok(weights),
        _ => {
            Err(cursor.error_at(start, "state 0 must weigh 0, since there is no end to its cells"))
        }
    }
}
