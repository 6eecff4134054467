//! A pattern: cells, with the rule that they follow and what their file said about them.

use num_bigint::BigUint;

use crate::rule::Rule;
use crate::tree::Tree;

/// Cells on the plane at one generation of a rule.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// Has `rule.planes()` planes, and only states that the rule has.
    pub(crate) tree: Tree,
    pub(crate) rule: Rule,
    pub(crate) generation: BigUint,
    pub(crate) name: Option<String>,
    pub(crate) comments: std::sync::Arc<[String]>,
}

impl Pattern {
    /// The pattern of `tree` at generation 0, without a name or comments.
    pub(crate) fn from_tree(tree: Tree, rule: Rule) -> Self {
        Self { tree, rule, generation: BigUint::ZERO, name: None, comments: [].into() }
    }
}
