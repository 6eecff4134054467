//! Reads a macrocell straight into nodes. The file has shared its subtrees, so nothing is hashed.

use memchr::{memmem, memrchr};
use num_bigint::BigInt;

use super::STATE_NUMBERING;
use crate::error::{Error, Result};
use crate::format::draft::{AUTHOR, Draft, planes};
use crate::format::embedded;
use crate::format::input::Input;
use crate::format::text::{describe, first_word, no_such_state, split_while, trim, trim_start};
use crate::geometry::Point;
use crate::rule::lifelib::LifelibStates;
use crate::tree::{Level, NodeId, Nodes, Plane, Tree};

const PICTURE_LEVEL: u32 = 3;

/// A node of the file. Below the leaves, `id` numbers its boards.
#[derive(Clone, Copy, Default)]
struct Line {
    id: NodeId,
    /// The level, shifted up over a bit that says whether another node refers to this one.
    level_and_used: u32,
}

impl Line {
    fn level(self) -> u32 {
        self.level_and_used >> 1
    }
}

struct Reader {
    /// What the numbers in a node of level 1 stand for.
    numbering: LifelibStates,
    states: u16,
    nodes: Nodes,
    /// By their numbers in the file; number 0 is empty space.
    lines: Vec<Line>,
    boards: Vec<u64>,
    /// How many lines there were when the memory was last counted.
    checked: usize,
}

enum Fault {
    /// The offset of what is wrong, and the cause.
    At(usize, String),
    Limit(Error),
}

#[cold]
fn fault<T>(at: usize, cause: impl Into<String>) -> Result<T, Box<Fault>> {
    Err(Box::new(Fault::At(at, cause.into())))
}

pub fn read(input: &mut Input, draft: &mut Draft) -> Result<Tree> {
    let length = input.line()?.unwrap_or(0);
    // lifelib's files have its own state numbers even where they do not say so.
    let mut by_lifelib = memmem::find(&input.rest()[..length], b"(lifelib").is_some();
    input.skip_line()?;
    let (mut reader, mut timeline) = (None, false);
    while let Some(length) = input.line()? {
        let line = trim_start(&input.rest()[..length]);
        if embedded::is_tagged_heading(line) {
            embedded::read_tagged(input, draft)?;
            continue;
        }
        if line.starts_with(b"#") || trim(line).is_empty() {
            timeline |= line.starts_with(b"#FRAME");
            match line.strip_prefix(STATE_NUMBERING.as_bytes()).map(trim) {
                None => comment(input, line, draft)?,
                Some(b"lifelib") => by_lifelib = true,
                Some(b"golly") => by_lifelib = false,
                Some(other) => return Err(input.site_of(other).error("expected golly or lifelib")),
            }
            input.skip_line()?;
            continue;
        }
        let reader = match &mut reader {
            Some(reader) => reader,
            None => reader.insert(Reader::new(draft, by_lifelib)?),
        };
        input.consume(length - line.len());
        let rest = input.rest();
        let whole_lines = &rest[..memrchr(b'\n', rest).map_or(rest.len(), |end| end + 1)];
        let used = reader.nodes_in(whole_lines).map_err(|fault| match *fault {
            Fault::At(offset, cause) => input.error(offset, cause),
            Fault::Limit(error) => error,
        })?;
        input.consume(used);
        reader.check_limits(draft.memory())?;
    }
    let Some(reader) = reader else { return Ok(Tree::empty(1)) };
    if !timeline {
        reader.check_whole(input, draft)?;
    }
    Ok(reader.into_tree())
}

fn comment(input: &Input, line: &[u8], draft: &mut Draft) -> Result<()> {
    let (tag, text) = first_word(line);
    match tag {
        b"#R" | b"#r" => draft.name_rule(input, text),
        [b'#', b'R', rule @ ..] if draft.is_rule(rule) => draft.name_rule(input, rule),
        b"#G" | [b'#', b'G', b'-' | b'0'..=b'9', ..] => {
            draft.name_generation(input, trim(&line[2..]))
        }
        b"#N" => draft.name(text),
        b"#C" | b"#c" | b"#D" => draft.comment("", text),
        b"#O" => draft.comment(AUTHOR, text),
        [b'#', rest @ ..] if !rest.starts_with(b"FRAME") => draft.comment("", &line[1..]),
        _ => Ok(()),
    }
}

impl Reader {
    fn new(draft: &mut Draft, by_lifelib: bool) -> Result<Self> {
        let states = draft.states()?;
        let numbering = match draft.rule_of_cells()? {
            Some(rule) if by_lifelib && rule.states() > 2 => LifelibStates::of(&rule),
            _ => LifelibStates::Same { states },
        };
        let planes = planes(states);
        let (lines, boards) = (vec![Line::default()], vec![0; planes]);
        Ok(Self { numbering, states, nodes: Nodes::new(planes), lines, boards, checked: 0 })
    }

    /// Reads the first line of `text` and the nodes right after it. Returns the bytes that it took.
    fn nodes_in(&mut self, text: &[u8]) -> Result<usize, Box<Fault>> {
        let mut at = 0;
        loop {
            at = match text.get(at) {
                Some(b'.' | b'*' | b'$') => self.picture(text, at)?,
                Some(b'0'..=b'9') => self.node(text, at)?,
                _ if at > 0 => return Ok(at),
                _ => return fault(0, format!("{} starts no macrocell node", describe(text))),
            };
            if text.get(at) != Some(&b'\n') {
                let (rest, _) = split_while(&text[at..], |byte| byte != b'\n');
                if !trim(rest).is_empty() {
                    let stray = trim_start(rest);
                    let cause = format!("expected the end of the node, found {}", describe(stray));
                    return fault(at + rest.len() - stray.len(), cause);
                }
                at += rest.len();
            }
            at = text.len().min(at + 1);
        }
    }

    /// Reads an 8x8 picture, and returns where it ends.
    #[inline]
    fn picture(&mut self, text: &[u8], start: usize) -> Result<usize, Box<Fault>> {
        // A row is 256 places here, so that one test of the place catches a cell beyond either side.
        let (mut board, mut place, mut beyond, mut end) = (0u64, 0u64, 0, start);
        for &byte in text[start..].iter().take(255) {
            if byte | 4 != b'.' && byte != b'$' {
                break;
            }
            let live = u64::from(byte == b'*');
            board |= live << ((place >> 5 | place) & 63);
            beyond |= place & live.wrapping_neg();
            place = (place | (255 * u64::from(byte == b'$'))) + 1;
            end += 1;
        }
        if beyond & !0x707 != 0 {
            return fault(start, "a macrocell leaf has at most 8 rows of 8 cells");
        }
        let id = self.push_boards(|plane| if plane == 0 { board } else { 0 });
        self.lines.push(Line { id, level_and_used: PICTURE_LEVEL << 1 });
        Ok(end)
    }

    /// Reads `level nw ne sw se`, and returns where it ends.
    #[inline]
    fn node(&mut self, text: &[u8], start: usize) -> Result<usize, Box<Fault>> {
        let (level, mut at) = number(text, start)?;
        if level == 0 {
            return fault(start, "a node's level is at least 1");
        }
        let level = u32::try_from(level).unwrap_or(u32::MAX);
        Level(level).check().map_err(Fault::Limit)?;
        let mut children = [NodeId::EMPTY; 4];
        for child in &mut children {
            at = match text[at..] {
                [b' ', b'0'..=b'9', ..] => at + 1,
                _ => text.len() - trim_start(&text[at..]).len(),
            };
            let (value, end) = number(text, at)?;
            *child = self.child(level, value, at)?;
            at = end;
        }
        let id = match level {
            _ if children == [NodeId::EMPTY; 4] => NodeId::EMPTY,
            1 => self.push_boards(|plane| {
                let [nw, ne, sw, se] = children.map(|state| u64::from(state.0 >> plane & 1));
                nw | ne << 1 | sw << 8 | se << 9
            }),
            2 | 3 => {
                let (half, mut joined) = (1 << (level - 1), [0; 8]);
                for (plane, board) in joined.iter_mut().enumerate().take(self.nodes.planes()) {
                    let [nw, ne, sw, se] = self.boards_of(children, plane);
                    *board = nw | ne << half | (sw | se << half) << (8 * half);
                }
                self.push_boards(|plane| joined[plane])
            }
            4 => self.push_leaf(children),
            _ => self.nodes.push(Level(level), children),
        };
        self.lines.push(Line { id, level_and_used: level << 1 });
        Ok(at)
    }

    /// The id that `number` stands for in a node of `level`; at level 1, the state.
    #[inline]
    fn child(&mut self, level: u32, number: u64, at: usize) -> Result<NodeId, Box<Fault>> {
        if level == 1 {
            let state = u16::try_from(number).ok().and_then(|number| self.numbering.state(number));
            return match (state, self.numbering) {
                (Some(state), _) => Ok(NodeId(state.into())),
                (None, LifelibStates::Same { .. }) => fault(at, no_such_state(number, self.states)),
                (None, _) => fault(at, format!("lifelib has no state {number} under this rule")),
            };
        }
        let own = self.lines.len();
        let Some(line) = usize::try_from(number).ok().and_then(|n| self.lines.get_mut(n)) else {
            return fault(
                at,
                format!("node {own} refers forward to node {number}; children come first"),
            );
        };
        if (line.level() + 1 != level) & (number != 0) {
            let (found, wanted) = (line.level(), level - 1);
            return fault(
                at,
                format!("node {number} is of level {found}, and must be of {wanted}"),
            );
        }
        line.level_and_used |= 1;
        Ok(line.id)
    }

    #[inline]
    fn push_boards(&mut self, board: impl Fn(usize) -> u64) -> NodeId {
        let planes = self.nodes.planes();
        if (0..planes).all(|plane| board(plane) == 0) {
            return NodeId::EMPTY;
        }
        let id = if planes == 1 { self.boards.len() } else { self.boards.len() / planes };
        self.boards.extend((0..planes).map(board));
        NodeId(id as u32)
    }

    #[inline]
    fn boards_of(&self, children: [NodeId; 4], plane: usize) -> [u64; 4] {
        children.map(|id| self.boards[id.index() * self.nodes.planes() + plane])
    }

    #[inline]
    fn push_leaf(&mut self, children: [NodeId; 4]) -> NodeId {
        let plane = |plane| -> Plane {
            let [nw, ne, sw, se] = self.boards_of(children, plane).map(u64::to_le_bytes);
            std::array::from_fn(|y| {
                u16::from_le_bytes(if y < 8 { [nw[y], ne[y]] } else { [sw[y - 8], se[y - 8]] })
            })
        };
        let planes = self.nodes.planes();
        if planes == 1 {
            let leaf = [plane(0)];
            return self.nodes.push_leaf(&leaf);
        }
        let leaf: [Plane; 8] = std::array::from_fn(|index| plane(index.min(planes - 1)));
        self.nodes.push_leaf(&leaf[..planes])
    }

    /// Called after each stretch of nodes, which is too short to overshoot by much.
    fn check_limits(&mut self, limit: u64) -> Result<()> {
        if self.lines.len() < self.checked + 1024 {
            return Ok(());
        }
        self.checked = self.lines.len();
        let tables = size_of_val(&self.lines[..]) + size_of_val(&self.boards[..]);
        let needed = self.nodes.bytes() + tables as u64;
        if needed > limit {
            return Err(Error::Memory { needed, limit });
        }
        if self.lines.len() > 1 << 31 {
            return Err(Error::Limit("the macrocell is past the limit of 2^31 nodes".into()));
        }
        Ok(())
    }

    /// A macrocell has no end mark, but one that is cut off leaves nodes without a parent.
    fn check_whole(&self, input: &Input, draft: &mut Draft) -> Result<()> {
        let [_, others @ .., root] = &self.lines[..] else { return Ok(()) };
        let orphans = others.iter().filter(|line| line.level_and_used & 1 == 0);
        match orphans.map(|line| line.level()).max() {
            Some(level) if level > root.level() => Err(input
                .error(0, "the macrocell is cut off: its last node is not the root of the others")),
            Some(_) => {
                draft.note("the macrocell may be cut off: not all of its nodes are used");
                Ok(())
            }
            None => Ok(()),
        }
    }

    fn into_tree(mut self) -> Tree {
        let last = self.lines[self.lines.len() - 1];
        if last.id.is_empty() {
            return Tree::empty(self.nodes.planes());
        }
        let mut root = last.id;
        if last.level() < Level::LEAF.0 {
            root = self.push_leaf([root, NodeId::EMPTY, NodeId::EMPTY, NodeId::EMPTY]);
        }
        let x = -(BigInt::from(1) << (last.level() - 1));
        let origin = Point { y: &x + 1, x };
        Tree {
            nodes: self.nodes.shared(),
            level: Level(last.level()).max(Level::LEAF),
            root,
            origin,
        }
    }
}

/// The decimal number at `start`, and where it ends.
#[inline(always)]
fn number(text: &[u8], start: usize) -> Result<(u64, usize), Box<Fault>> {
    if let Some(&word) = text[start..].first_chunk::<8>() {
        // Up to 7 digits at once, with no branch on how many there are.
        let values = u64::from_le_bytes(word) ^ 0x3030_3030_3030_3030;
        let others = (values | values.wrapping_add(0x7676_7676_7676_7676)) & 0x8080_8080_8080_8080;
        let length = others.trailing_zeros() / 8;
        if (1..8).contains(&length) {
            let digits = values << (64 - 8 * length);
            let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
            let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
            return Ok((fours.wrapping_mul(10_000 << 32 | 1) >> 32, start + length as usize));
        }
    }
    let (digits, rest) = split_while(&text[start..], |byte| byte.is_ascii_digit());
    if digits.is_empty() {
        let found = describe(rest);
        return fault(start, format!("a node is a level and four numbers, but here is {found}"));
    }
    let append =
        |value: u64, digit: &u8| value.saturating_mul(10).saturating_add((digit - b'0').into());
    Ok((digits.iter().fold(0, append), start + digits.len()))
}
