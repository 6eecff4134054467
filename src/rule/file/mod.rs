//! Golly's `.rule` files.

use std::sync::Arc;

use super::program::DecisionTree;

/// A rule that is given as a table or a tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    pub diagram: Arc<DecisionTree>,
    /// One entry for each state.
    pub colors: Vec<Option<[u8; 3]>>,
    /// Whether it is declared to be the same under every rotation and reflection of the square.
    pub symmetric: bool,
}
