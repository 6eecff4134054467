//! A pattern on its way between two workers, for `#[serde(with)]`. Its tree goes as it lies in memory,
//! so that nothing is hashed or realigned. Both ends are one build: this is no format to store.

use std::cell::RefCell;
use std::sync::Arc;

use num_bigint::BigUint;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::pattern::Pattern;
use crate::rule::{Rule, RuleSearch};
use crate::tree::{Level, NodeId, Nodes, Plane, Tree};

#[derive(Serialize, Deserialize)]
struct Parts {
    rule: RuleText,
    generation: BigUint,
    name: Option<String>,
    comments: Vec<String>,
    header_box: Option<Rect>,
    origin: Point,
    root: u32,
    /// Without the empty node, as each of the `levels` is.
    leaves: Vec<Plane>,
    levels: Vec<Vec<[u32; 4]>>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct RuleText {
    spelling: String,
    file: Option<String>,
}

thread_local! {
    /// The same rule comes with every step, and a table takes long to compile.
    static LAST_RULE: RefCell<Option<(RuleText, Rule)>> = const { RefCell::new(None) };
}

impl RuleText {
    fn parse(self) -> Result<Rule> {
        LAST_RULE.with_borrow_mut(|last| {
            if let Some((_, rule)) = last.as_ref().filter(|(text, _)| *text == self) {
                return Ok(rule.clone());
            }
            let search =
                self.file.iter().fold(RuleSearch::default(), |all, file| all.inline(file, 1));
            let rule = Rule::parse_with(&self.spelling, &search)?;
            *last = Some((self, rule.clone()));
            Ok(rule)
        })
    }
}

fn levels_up_to(top: Level) -> impl Iterator<Item = Level> {
    (Level::LEAF.up().0..=top.0).map(Level)
}

pub fn serialize<S: Serializer>(pattern: &Pattern, serializer: S) -> Result<S::Ok, S::Error> {
    let Pattern { tree, rule, .. } = pattern;
    let quads = |level| tree.nodes.quads(level).iter().skip(1).map(|quad| quad.map(|id| id.0));
    let parts = Parts {
        rule: RuleText { spelling: rule.to_string(), file: rule.source().map(Into::into) },
        generation: pattern.generation.clone(),
        name: pattern.name.clone(),
        comments: pattern.comments.to_vec(),
        header_box: pattern.header_box.as_deref().cloned(),
        origin: tree.origin.clone(),
        root: tree.root.0,
        leaves: tree.nodes.leaves().skip(1).flatten().copied().collect(),
        levels: levels_up_to(tree.level).map(|level| quads(level).collect()).collect(),
    };
    parts.serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Pattern, D::Error> {
    let parts = Parts::deserialize(deserializer)?;
    let rule = parts.rule.parse().map_err(D::Error::custom)?;
    let mut nodes = Nodes::new(rule.planes());
    for leaf in parts.leaves.chunks_exact(rule.planes()) {
        nodes.push_leaf(leaf);
    }
    let top = Level(Level::LEAF.0 + parts.levels.len() as u32);
    for (level, quads) in levels_up_to(top).zip(parts.levels) {
        for quad in quads {
            nodes.push(level, quad.map(NodeId));
        }
    }
    Ok(Pattern {
        tree: Tree {
            nodes: nodes.shared(),
            level: top,
            root: NodeId(parts.root),
            origin: parts.origin,
        },
        rule,
        generation: parts.generation,
        name: parts.name,
        comments: parts.comments.into(),
        header_box: parts.header_box.map(Arc::new),
    })
}
