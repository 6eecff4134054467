//! Writes each distinct node once, in post-order, so equal patterns give equal files. Only when
//! memory is short are nodes smaller than a leaf repeated.

use std::fmt::Write;

use hashbrown::HashMap;
use num_traits::Zero;

use super::STATE_NUMBERING;
use crate::error::Result;
use crate::format::comments::{comment_lines, name_line};
use crate::format::output::Output;
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::rule::lifelib::LifelibStates;
use crate::tree::{Level, NodeId, Plane, Tree};

/// What an entry costs in a table that is doubling.
const ENTRY_BYTES: u64 = 64;

pub fn header(pattern: &Pattern) -> String {
    let mut header =
        format!("[M2] (lifejump {})\n#R {}\n", env!("CARGO_PKG_VERSION"), pattern.rule);
    if !pattern.generation.is_zero() {
        _ = writeln!(header, "#G {}", pattern.generation);
    }
    // Without this line, lifelib would take the states for its own numbers.
    if !matches!(LifelibStates::of(&pattern.rule), LifelibStates::Same { .. }) {
        _ = writeln!(header, "{STATE_NUMBERING} golly");
    }
    header += &name_line(pattern, "#N ");
    header + &comment_lines(pattern, |comment| format!("#C {comment}"))
}

/// Writes the nodes of `tree`, in which equal squares have equal ids.
pub fn write(tree: &Tree, rule: &Rule, limit: u64, output: &mut Output) -> Result<()> {
    let mut writer = Writer {
        output,
        pictures: takes_pictures(rule),
        lines: 0,
        boards: HashMap::new(),
        small_nodes: HashMap::new(),
    };
    // The number of each node that has been written, by level and id.
    let mut numbers = vec![vec![0; tree.nodes.leaves().len()]];
    let levels = Level::LEAF.0 + 1..=tree.level.0;
    numbers.extend(levels.map(|level| vec![0; tree.nodes.quads(Level(level)).len()]));
    let above_leaves = |level: Level| (level.0 - Level::LEAF.0) as usize;

    let mut path = Vec::from_iter((!tree.is_empty()).then_some((tree.level, tree.root)));
    while let Some(&(level, id)) = path.last() {
        let children = if level == Level::LEAF {
            writer.quarters(tree.nodes.leaf(id), Level::LEAF.0, 0, 0)
        } else {
            let (below, children) =
                (&numbers[above_leaves(level) - 1], tree.nodes.children(level, id));
            let unwritten = |child: &NodeId| !child.is_empty() && below[child.index()] == 0;
            if let Some(child) = children.into_iter().find(unwritten) {
                path.push((level.down(), child));
                continue;
            }
            children.map(|child| below[child.index()])
        };
        numbers[above_leaves(level)][id.index()] = writer.node(level.0, children);
        path.pop();
        writer.output.drain()?;
        // A node written twice only lengthens the file, while a refusal could cost a checkpoint.
        if (writer.boards.len() + writer.small_nodes.len()) as u64 * ENTRY_BYTES > limit / 2 {
            writer.boards.clear();
            writer.small_nodes.clear();
        }
    }
    Ok(())
}

/// Golly's multi-state engines refuse pictures, and they run even a two-state rule if it comes from
/// a rule file or is spelled as Generations.
fn takes_pictures(rule: &Rule) -> bool {
    rule.states() == 2
        && !rule.is_table()
        && !rule.name().trim_end_matches(['H', 'V']).ends_with("/2")
}

struct Writer<'a, 'b> {
    output: &'a mut Output<'b>,
    /// Whether level 3 is written as pictures, or as nodes down to single cells.
    pictures: bool,
    lines: u32,
    /// The numbers of the nodes below our leaves.
    boards: HashMap<u64, u32>,
    small_nodes: HashMap<(u32, [u32; 4]), u32>,
}

impl Writer<'_, '_> {
    /// The numbers of the children of the square of `level` at (`x`, `y`) in `leaf`.
    fn quarters(&mut self, leaf: &[Plane], level: u32, x: usize, y: usize) -> [u32; 4] {
        let half = 1 << (level - 1);
        [(x, y), (x + half, y), (x, y + half), (x + half, y + half)]
            .map(|(x, y)| self.square(leaf, level - 1, x, y))
    }

    /// The number of a square within a leaf; for a single cell, its state.
    fn square(&mut self, leaf: &[Plane], level: u32, x: usize, y: usize) -> u32 {
        if self.pictures {
            return self.picture(std::array::from_fn(|row| (leaf[0][y + row] >> x) as u8));
        }
        if level == 0 {
            return leaf
                .iter()
                .rev()
                .fold(0, |state, plane| state << 1 | u32::from(plane[y] >> x & 1));
        }
        let side = 1 << level;
        let rows = leaf.iter().flat_map(|plane| &plane[y..y + side]);
        if rows.fold(0, |all, row| all | row) >> x & ((1 << side) - 1) == 0 {
            return 0;
        }
        let children = self.quarters(leaf, level, x, y);
        let number = *self.small_nodes.entry((level, children)).or_insert(self.lines + 1);
        if number > self.lines { self.node(level, children) } else { number }
    }

    fn picture(&mut self, rows: [u8; 8]) -> u32 {
        let board = u64::from_le_bytes(rows);
        if board == 0 {
            return 0;
        }
        let number = *self.boards.entry(board).or_insert(self.lines + 1);
        if number > self.lines {
            for row in &rows[..8 - board.leading_zeros() as usize / 8] {
                let cells: [u8; 8] = std::array::from_fn(|x| b".*"[usize::from(row >> x & 1)]);
                self.output.push_first(cells, 8 - row.leading_zeros() as usize);
                self.output.push(b'$');
            }
            self.end_line();
        }
        number
    }

    fn node(&mut self, level: u32, children: [u32; 4]) -> u32 {
        self.output.number(level.into());
        for child in children {
            self.output.push(b' ');
            self.output.number(child.into());
        }
        self.end_line()
    }

    fn end_line(&mut self) -> u32 {
        self.output.push(b'\n');
        self.lines += 1;
        self.lines
    }
}
