//! Rules that their own text defines: B/S, Generations, MAP and Wolfram's.
//!
//! Each comes down to one function of the block's live cells, and a number of states.

use super::cursor::Cursor;
use super::hensel::Conditions;
use super::truth::{CENTRE, RING, Truth, gather};
use crate::error::Result;

const BASE64: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// The cell behind each bit of an index into a hexagonal MAP, lowest first.
const HEXAGONAL_MAP: [u8; 7] = [8, 7, 5, 4, 3, 1, 0];
/// Golly reads such a MAP upside down under a plain two-state rule, and patterns rely on that.
const PLAIN_HEXAGONAL_MAP: [u8; 7] = [1, 0, 5, 4, 3, 8, 7];

/// A rule in which a cell is born or survives according to which cells of its block are alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Counting {
    /// Whether the centre is born or survives.
    pub lives: Truth,
    pub neighbourhood: Neighbourhood,
    /// Beyond two, a cell that does not survive passes through every later state on its way to 0.
    pub states: u16,
}

/// The cells of a 3x3 block that count as neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Neighbourhood {
    Moore,
    Hexagonal,
    VonNeumann,
}

impl Neighbourhood {
    /// The neighbours' places in a block, clockwise from north.
    pub fn ring(self) -> &'static [u8] {
        match self {
            Self::Moore => &RING,
            Self::Hexagonal => &[1, 5, 8, 7, 3, 0],
            Self::VonNeumann => &[1, 5, 7, 3],
        }
    }

    /// The centre's place, then those of the ring.
    pub fn block(self) -> Vec<u8> {
        [&[CENTRE], self.ring()].concat()
    }

    fn suffix(self) -> &'static str {
        match self {
            Self::Moore => "",
            Self::Hexagonal => "H",
            Self::VonNeumann => "V",
        }
    }
}

/// Whether `name` is meant as notation, and not as the name of a rule, even if it is wrong.
pub fn is_attempt(name: &str) -> bool {
    match name.to_ascii_lowercase().as_bytes() {
        [] | [b'0'..=b'9' | b'/', ..] | [b'b' | b's' | b'w', b'0'..=b'9' | b'/', ..] => true,
        [b'g', b'0'..=b'9', ..] => true,
        [b'm', b'a', b'p', rest @ ..] => name.starts_with("MAP") || rest.len() > 20,
        _ => false,
    }
}

/// A rule and its canonical spelling. `marked` says that a suffix such as History follows it.
pub fn parse(mut cursor: Cursor, marked: bool) -> Result<(Counting, String)> {
    if cursor.rest().get(..3).is_some_and(|start| start.eq_ignore_ascii_case(b"map")) {
        cursor.skip(3);
        map(cursor, marked)
    } else if cursor.take(b"w").is_some() {
        wolfram(cursor)
    } else {
        birth_and_survival(cursor)
    }
}

fn wolfram(mut cursor: Cursor) -> Result<(Counting, String)> {
    let start = cursor.offset();
    let Some(number) = cursor.number().filter(|&number| number <= 254 && number % 2 == 0) else {
        return Err(cursor.error_at(start, "a Wolfram rule needs an even number from 0 to 254"));
    };
    cursor.finish("a Wolfram rule looks like W110")?;
    let lives = Truth::from_fn(|block| number >> gather(block, &[2, 1, 0]) & 1 == 1);
    let lives = lives | Truth::bit(CENTRE);
    Ok((Counting { lives, neighbourhood: Neighbourhood::Moore, states: 2 }, format!("W{number}")))
}

fn map(mut cursor: Cursor, marked: bool) -> Result<(Counting, String)> {
    let (start, rest) = (cursor.offset(), cursor.rest());
    let run = rest.iter().take_while(|byte| BASE64.contains(byte)).count();
    // A slash is a base64 digit too, so only the length tells where the states begin.
    let ends_at = |length: usize| match rest[length..].trim_ascii_end() {
        [] | [b'=', b'=', ..] => true,
        [b'/', states @ ..] => states.len() <= 4,
        _ => false,
    };
    let Some(length) = [86, 22, 6].into_iter().find(|&length| length <= run && ends_at(length))
    else {
        let cause = format!("MAP needs 86, 22 or 6 base64 characters, and here are {run}");
        return Err(cursor.error_at(start + run, cause));
    };
    let digits = &rest[..length];
    cursor.skip(length + if rest[length..].starts_with(b"==") { 2 } else { 0 });
    let states = cursor.take(b"/").map(|_| states(&mut cursor)).transpose()?;
    cursor.finish("only a number of states, such as /3, can follow a MAP")?;

    // The cell behind each bit of an index, lowest first.
    let (neighbourhood, cells): (_, &[u8]) = match (length, states) {
        (86, _) => (Neighbourhood::Moore, &[8, 7, 6, 5, 4, 3, 2, 1, 0]),
        (22, None) if !marked => (Neighbourhood::Hexagonal, &PLAIN_HEXAGONAL_MAP),
        (22, _) => (Neighbourhood::Hexagonal, &HEXAGONAL_MAP),
        _ => (Neighbourhood::VonNeumann, &[7, 5, 4, 3, 1]),
    };
    let lives = Truth::from_fn(|block| map_bit(digits, gather(block, cells)));
    let mut name = format!("MAP{}", String::from_utf8_lossy(digits));
    if let Some(states) = states {
        if lives.get(0) {
            return Err(cursor.error_at(start, NO_GENERATIONS_B0));
        }
        name += &format!("/{states}");
    }
    Ok((Counting { lives, neighbourhood, states: states.unwrap_or(2) }, name))
}

fn map_bit(digits: &[u8], index: usize) -> bool {
    let value = BASE64.iter().position(|known| *known == digits[index / 6]);
    value.is_some_and(|value| value >> (5 - index % 6) & 1 == 1)
}

/// The spelling of the two-state rule that `name` stands for before a suffix such as History.
pub fn without_marks(name: &str) -> String {
    let Some(digits) = name.strip_prefix("MAP").filter(|digits| digits.len() == 22) else {
        return name.into();
    };
    let bit = |index: usize| {
        let block = (0..7).map(|bit| (index >> bit & 1) << PLAIN_HEXAGONAL_MAP[bit]).sum();
        index < 128 && map_bit(digits.as_bytes(), gather(block, &HEXAGONAL_MAP))
    };
    let digit =
        |at: usize| (6 * at..6 * at + 6).fold(0, |value, i| value << 1 | usize::from(bit(i)));
    "MAP".chars().chain((0..22).map(|at| char::from(BASE64[digit(at)]))).collect()
}

const NO_GENERATIONS_B0: &str = "a Generations rule cannot have birth on 0 neighbours";
const EXAMPLES: &str = "rules look like B3/S23, B2-a/S12, B2/S34H or 345/2/4";

/// One side of a rule as it was written.
#[derive(Default)]
struct Side {
    label: Option<u8>,
    conditions: Conditions,
    /// Where each count was written.
    offsets: [Option<usize>; 9],
    /// Where the first Hensel letter was written.
    first_letter: Option<usize>,
}

fn birth_and_survival(mut cursor: Cursor) -> Result<(Counting, String)> {
    // Catagolue puts the states first: g4b2s345.
    let mut state_count = cursor.take(b"g").map(|_| states(&mut cursor)).transpose()?;
    let hexagonal = cursor.rest().iter().any(|byte| byte.eq_ignore_ascii_case(&b'h'));
    let first = side(&mut cursor, hexagonal)?;
    let divided = cursor.take(b"/_").is_some();
    let second_at = cursor.offset();
    let second = side(&mut cursor, hexagonal)?;
    let mut suffix = cursor.take(b"hv");
    if state_count.is_none() && (divided || second.label.is_some()) && cursor.take(b"/_").is_some()
    {
        state_count = Some(states(&mut cursor)?);
        suffix = suffix.or_else(|| cursor.take(b"hv"));
    }
    cursor.finish(EXAMPLES)?;

    let (birth, survival) = match (first.label, second.label) {
        (None, None) if !divided => {
            return Err(cursor.error(format!("a rule needs B, S or a slash; {EXAMPLES}")));
        }
        (Some(a), Some(b)) if a == b => {
            let label = char::from(a.to_ascii_uppercase());
            return Err(cursor.error_at(second_at, format!("the rule has {label} twice")));
        }
        (Some(b'b'), _) | (_, Some(b's')) => (first, second),
        _ => (second, first),
    };
    let neighbourhood = match suffix {
        Some(b'h') => Neighbourhood::Hexagonal,
        Some(_) => Neighbourhood::VonNeumann,
        None => Neighbourhood::Moore,
    };
    let (ring, suffix) = (neighbourhood.ring(), neighbourhood.suffix());
    for side in [&birth, &survival] {
        if let Some(&offset) = side.offsets[ring.len() + 1..].iter().flatten().next() {
            let cause = format!("under {suffix} a cell has only {} neighbours", ring.len());
            return Err(cursor.error_at(offset, cause));
        }
        if suffix == "V"
            && let Some(offset) = side.first_letter
        {
            let cause = "Hensel letters do not go with V; write the rule as a MAP";
            return Err(cursor.error_at(offset, cause));
        }
    }
    if let (Some(_), Some(offset)) = (state_count, birth.offsets[0]) {
        return Err(cursor.error_at(offset, NO_GENERATIONS_B0));
    }

    let lives = Truth::from_fn(|block| {
        let side = if block >> CENTRE & 1 == 1 { &survival } else { &birth };
        side.conditions.contains(gather(block, ring) as u8)
    });
    let (birth, survival) = (birth.conditions.spelling(), survival.conditions.spelling());
    let name = match state_count {
        Some(states) => format!("{survival}/{birth}/{states}{suffix}"),
        None => format!("B{birth}/S{survival}{suffix}"),
    };
    Ok((Counting { lives, neighbourhood, states: state_count.unwrap_or(2) }, name))
}

fn side(cursor: &mut Cursor, hexagonal: bool) -> Result<Side> {
    let mut side = Side { label: cursor.take(b"bs"), ..Side::default() };
    side.conditions.hexagonal = hexagonal;
    // For each count, whether its letters were inclusions, exclusions or absent.
    let mut forms = [None; 9];
    while let Some(digit) = cursor.take(b"0123456789") {
        let (count, offset) = (usize::from(digit - b'0'), cursor.taken() - 1);
        if count == 9 {
            return Err(
                cursor.error_at(offset, "a cell has 8 neighbours, so a rule cannot count 9")
            );
        }
        let negated = cursor.take(b"-").is_some();
        let mut listed = 0;
        while let Some(letter) = cursor.take(b"aceijkmnopqrtwyz").map(char::from) {
            let (offset, valid) = (cursor.taken() - 1, side.conditions.letters(count));
            let Some(place) = valid.find(letter) else {
                let valid = if valid.is_empty() { "none" } else { valid };
                let cause =
                    format!("{count}{letter} is not a shape; the letters of {count}: {valid}");
                return Err(cursor.error_at(offset, cause));
            };
            side.first_letter.get_or_insert(offset);
            listed |= 1 << place;
        }
        let form = (listed != 0).then_some(negated);
        if forms[count].replace(form).is_some_and(|earlier| earlier != form) {
            let cause = format!("{count} is given twice, in ways that disagree");
            return Err(cursor.error_at(offset, cause));
        }
        let (all, shapes) = (side.conditions.all(count), &mut side.conditions.shapes[count]);
        if form == Some(false) {
            *shapes |= listed;
        } else {
            let earlier = side.offsets[count].map_or(all, |_| *shapes);
            *shapes = earlier & !listed;
        }
        side.offsets[count] = Some(offset);
    }
    Ok(side)
}

fn states(cursor: &mut Cursor) -> Result<u16> {
    cursor.take(b"cg");
    let start = cursor.offset();
    match cursor.number() {
        Some(states @ 2..=256) => Ok(states as u16),
        _ => Err(cursor.error_at(start, "a Generations rule needs from 2 to 256 states")),
    }
}
