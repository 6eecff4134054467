//! The files of Mirek's Cellebration: tagged lines, with runs like RLE's on the `#L` ones.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

use super::draft::{Draft, planes};
use super::embedded;
use super::input::{Input, Site};
use super::life::{JOINED, description, old_spelling};
use super::text::{decode, describe, first_word, lettered_state, too_many_digits, trim};
use crate::count::MAX_DIGITS;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::pattern::Pattern;
use crate::rule::{Grid, Topology};
use crate::tree::Tree;
use crate::tree::build::Builder;
use crate::tree::span::Span;

/// The games whose `#RULE` means what the same text means in any other file.
const KNOWN_GAMES: [&[u8]; 3] = [b"Life", b"Generations", b"Larger than Life"];

/// Where cells that fill `bounds` from (0, 0) go on a board: in the middle.
pub fn corner(bounds: &Rect, width: u64, height: u64) -> Point {
    let middle = |size: &BigUint, side: u64| {
        let slack: BigInt = BigInt::from(side) + 1 - BigInt::from(size.clone());
        slack.div_floor(&2.into()) - side / 2
    };
    Point { x: middle(&bounds.width, width), y: middle(&bounds.height, height) }
}

pub fn read(input: &mut Input, draft: &mut Draft) -> Result<Tree> {
    let (mut board, mut wraps, mut cells) = (None, false, None);
    let mut other_game: Option<Site> = None;
    while let Some(length) = input.line()? {
        let line = trim(&input.rest()[..length]);
        if embedded::is_tagged_heading(line) {
            embedded::read_tagged(input, draft)?;
            continue;
        }
        let (tag, rest) = first_word(line);
        let text = trim(rest);
        match &tag.to_ascii_uppercase()[..] {
            b"#L" => {
                // A table that fills empty space is no rule without its board.
                if cells.is_none() && draft.states().is_err() {
                    put_on_board(input, draft, board, wraps);
                }
                let cells = match &mut cells {
                    Some(cells) => cells,
                    None => cells.insert(Cells::new(draft, other_game.take())?),
                };
                cells.read(input, text)?;
            }
            b"#MCELL" if cells.is_some() => draft.note(JOINED),
            b"#D" => draft.name_or_comment(rest)?,
            b"#GAME" if !draft.names_rule() => {
                let known = KNOWN_GAMES.iter().any(|game| game.eq_ignore_ascii_case(text));
                draft.charge_line(1024)?;
                other_game = (!known).then(|| input.site_of(text));
            }
            b"#GOLLY" if !draft.names_rule() || other_game.is_some() => {
                draft.name_rule(input, text)?;
                other_game = None;
            }
            b"#RULE" if !draft.names_rule() => draft.name_rule(input, text)?,
            b"#BOARD" => {
                let malformed = || input.site_of(text).error("expected a board such as 200x100");
                board = Some(board_size(text).ok_or_else(malformed)?);
            }
            b"#WRAP" => wraps = text != b"0",
            [] | [b'#', ..] => {}
            _ => {
                return Err(input
                    .site_of(line)
                    .error("every line of an MCell file starts with `#`"));
            }
        }
        input.skip_line()?;
    }
    let cells = match cells {
        Some(cells) => cells,
        None => Cells::new(draft, other_game)?,
    };
    if !cells.digits.is_empty() || cells.prefix != 0 {
        return Err(input.error(0, "the file is cut off in the middle of a run"));
    }
    if cells.recoloured {
        draft.note("cells in states that the rule lacks are read as state 1");
    }
    let tree = cells.builder.finish()?;
    let Some((width, height)) = put_on_board(input, draft, board, wraps) else { return Ok(tree) };
    Ok(tree.bounds().map_or(tree.clone(), |bounds| tree.shifted(&corner(&bounds, width, height))))
}

/// Gives the rule the grid of `board`, and returns the size of that if it has any.
fn put_on_board(
    input: &Input,
    draft: &mut Draft,
    board: Option<(u64, u64)>,
    wraps: bool,
) -> Option<(u64, u64)> {
    let (width, height) = board.filter(|&(width, height)| width > 0 && height > 0)?;
    draft.bound_rule(input, &format!(":{}{width},{height}", if wraps { 'T' } else { 'P' }));
    Some((width, height))
}

fn board_size(text: &[u8]) -> Option<(u64, u64)> {
    let text = decode(text).to_ascii_lowercase();
    let (width, height) = text.split_once('x')?;
    width.trim().parse().ok().zip(height.trim().parse().ok())
}

/// The runs so far. A count or a prefix may be left pending at the end of a line.
struct Cells {
    builder: Builder,
    states: u16,
    x: Span,
    digits: Vec<u8>,
    prefix: u8,
    /// Whether a state was too high: MCell colours the live cells of two-state rules by age.
    recoloured: bool,
}

impl Cells {
    fn new(draft: &mut Draft, other_game: Option<Site>) -> Result<Self> {
        if let Some(site) = other_game.filter(|_| !draft.rule_is_overridden()) {
            return Err(site.error("this MCell game is not read; name the rule on a #GOLLY line"));
        }
        let states = draft.states()?;
        let builder = Builder::new(planes(states), draft.memory());
        Ok(Self {
            builder,
            states,
            x: Span::ZERO,
            digits: Vec::new(),
            prefix: 0,
            recoloured: false,
        })
    }

    fn read(&mut self, input: &Input, text: &[u8]) -> Result<()> {
        for (at, &byte) in text.iter().enumerate() {
            let fault = |cause: &str| Err(input.site_of(&text[at..]).error(cause));
            match byte {
                b' ' | b'\t' => continue,
                b'A'..=b'X' => {}
                _ if self.prefix != 0 => return fault("expected a capital from A to X"),
                b'0'..=b'9' if self.digits.len() == MAX_DIGITS => {
                    return Err(too_many_digits(input));
                }
                b'0'..=b'9' => {
                    self.digits.push(byte);
                    continue;
                }
                b'a'..=b'j' => {
                    self.prefix = byte - b'a' + 1;
                    continue;
                }
                b'.' | b'$' => {}
                _ => {
                    return fault(&format!(
                        "{} is no cell of an MCell file",
                        describe(&text[at..])
                    ));
                }
            }
            let count = BigUint::parse_bytes(&self.digits, 10).map_or(Span::ONE, Span::from);
            self.digits.clear();
            match byte {
                _ if count == Span::ZERO => return fault("a count cannot be 0"),
                b'$' => {
                    self.builder.down(&count)?;
                    self.x = Span::ZERO;
                    continue;
                }
                b'.' => {}
                _ => {
                    let state = lettered_state(std::mem::take(&mut self.prefix), byte);
                    self.recoloured |= state >= self.states;
                    let state = if state < self.states { state as u8 } else { 1 };
                    self.builder.wide_run(&self.x, &count, state)?;
                }
            }
            self.x = &self.x + &count;
        }
        Ok(())
    }
}

pub fn header(pattern: &Pattern) -> Result<String> {
    let rule = pattern.rule.unbounded();
    let generations = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'/');
    let game = match (old_spelling(&rule), rule.name()) {
        (Some(text), _) => format!("#GAME Life\n#RULE {text}"),
        (None, text) if generations(text) => format!("#GAME Generations\n#RULE {text}"),
        (None, text) if text.contains("..") => format!("#GAME Larger than Life\n#RULE {text}"),
        (None, text) => format!("#GOLLY {text}"),
    };
    let board = match pattern.rule.grid() {
        None => String::new(),
        Some(Grid {
            width: width @ 1..,
            height: height @ 1..,
            topology: topology @ (Topology::Plane | Topology::Torus { shift_x: 0, shift_y: 0 }),
            ..
        }) => {
            format!("#BOARD {width}x{height}\n#WRAP {}\n", u8::from(topology != Topology::Plane))
        }
        Some(_) => {
            let cause = "an MCell board is a finite plane or a plain torus; write rle or mc";
            return Err(Error::Invalid(cause.into()));
        }
    };
    Ok(format!("#MCell 4.20\n{game}\n{board}{}", description(pattern)))
}
