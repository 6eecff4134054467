//! `@TREE`: a decision diagram, written one node a line with children first.

use super::line::Line;
use crate::error::{Error, Result};
use crate::rule::diagram::Nodes;
use crate::rule::program::DecisionTree;

/// What a node takes beside its branches, and what each of those takes, in tables that are growing.
const NODE_BYTES: usize = 128;
const BRANCH_BYTES: usize = 12;

pub(super) fn parse<'a>(
    heading: Line<'a>,
    lines: impl Iterator<Item = Line<'a>>,
    memory: u64,
) -> Result<DecisionTree> {
    let mut lines = lines.peekable();
    let (mut states, mut order, mut count) = (None, None, None);
    while let Some((line, (key, value))) = lines.peek().and_then(|l| Some((*l, l.setting('=')?))) {
        match (key.as_str(), value) {
            ("num_states", _) => states = Some(line.number(value, 2..=256, "num_states")?),
            ("num_neighbors", "4") => order = Some(vec![1, 3, 5, 7, 4]),
            ("num_neighbors", "8") => order = Some(vec![0, 2, 6, 8, 1, 3, 5, 7, 4]),
            ("num_neighbors", _) => {
                return Err(line.error_at(value, "num_neighbors must be 4 or 8"));
            }
            ("num_nodes", _) => count = Some(line.number(value, 1..=100_000_000, "num_nodes")?),
            _ => return Err(line.error("expected num_states, num_neighbors or num_nodes")),
        }
        lines.next();
    }
    let (Some(states), Some(order), Some(count)) = (states, order, count) else {
        return Err(heading.error("a tree starts with num_states, num_neighbors and num_nodes"));
    };

    let mut nodes = Nodes::default();
    // The depth of each node so far, and where it starts.
    let mut read: Vec<(usize, u32)> = Vec::new();
    let mut last = heading;
    for line in lines {
        let words: Vec<_> = line.words("").take(states + 2).collect();
        if words.len() != states + 1 {
            return Err(line.error(format!("a node is its depth and then {states} numbers")));
        }
        let depth = line.number(words[0], 1..=order.len(), "a node's depth")?;
        let branch = |word: &&str| {
            if depth == 1 {
                return Ok(line.number(word, 0..=states - 1, "a state")? as u32);
            }
            match word.parse().ok().and_then(|index: usize| read.get(index)) {
                Some(&(below, start)) if below == depth - 1 => Ok(start),
                _ => {
                    Err(line.error_at(word, format!("not an earlier node of depth {}", depth - 1)))
                }
            }
        };
        let branches = words[1..].iter().map(branch).collect::<Result<Vec<_>>>()?;
        read.push((depth, nodes.add(&branches)));
        let needed = (read.len() * NODE_BYTES + nodes.size() * BRANCH_BYTES) as u64;
        if needed > memory {
            return Err(Error::Memory { needed, limit: memory });
        }
        last = line;
    }
    match read.last() {
        _ if read.len() != count => {
            Err(last.error(format!("num_nodes is {count}, but the tree has {}", read.len())))
        }
        Some(&(depth, root)) if depth == order.len() => {
            Ok(nodes.finish(states as u16, order, root))
        }
        _ => Err(last.error(format!("the last node is the root, of depth {}", order.len()))),
    }
}
