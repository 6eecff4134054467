//! Building and inspecting decision diagrams.
//!
//! A diagram from [`Nodes`] is reduced: two nodes of one depth that decide alike are one node.

use std::sync::Arc;

use hashbrown::HashMap;

use super::program::DecisionTree;
use super::truth::{CENTRE, Truth, cells};

/// A rule that is defined by its diagram.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    pub diagram: Arc<DecisionTree>,
}

impl Table {
    pub fn fills_empty_space(&self) -> bool {
        self.diagram.next(&[0; 9]) != 0
    }

    /// The table with one more state, which takes the part of state 0. A cell in state 0 stays so.
    pub fn with_state_for_space(&self) -> Self {
        let DecisionTree { states, ref order, root, ref branches } = *self.diagram;
        let absorb = |node: Option<u32>, cell, state: u8| {
            if cell == CENTRE && state == 0 {
                return None;
            }
            Some(branches[node? as usize + usize::from(u16::from(state) % states)])
        };
        let decide = |next| match next {
            None => 0,
            Some(0) => states as u8,
            Some(state) => state as u8,
        };
        Self { diagram: tabulate(states + 1, order, Some(root), absorb, decide).into() }
    }
}

/// The nodes of a diagram under construction.
#[derive(Default)]
pub struct Nodes {
    branches: Vec<u32>,
    /// A node's meaning depends on its depth, but nodes of any depth can share their storage.
    known: HashMap<Vec<u32>, u32>,
}

impl Nodes {
    /// Where the node with these branches starts.
    pub fn add(&mut self, branches: &[u32]) -> u32 {
        *self.known.entry_ref(branches).or_insert_with(|| {
            self.branches.extend_from_slice(branches);
            (self.branches.len() - branches.len()) as u32
        })
    }

    /// The number of branches in all.
    pub fn size(&self) -> usize {
        self.branches.len()
    }

    pub fn finish(self, states: u16, order: Vec<u8>, root: u32) -> DecisionTree {
        DecisionTree { states, order, root, branches: self.branches }
    }
}

/// The diagram of a function that sorts states into a few classes as it goes: `absorb` folds a
/// cell's place and state into a summary, from `start` on, and `decide` gives the next state for
/// the summary of all the cells in `order`.
pub fn tabulate<S: Copy + Eq + std::hash::Hash>(
    states: u16,
    order: &[u8],
    start: S,
    absorb: impl Fn(S, u8, u8) -> S,
    decide: impl Fn(S) -> u8,
) -> DecisionTree {
    // For each cell: each summary's successor for each state, as a place among the next summaries.
    let mut layers = Vec::new();
    let mut summaries = vec![start];
    for &cell in order {
        let mut places = HashMap::new();
        let mut next = Vec::new();
        let mut successors = Vec::with_capacity(summaries.len() * usize::from(states));
        for &summary in &summaries {
            for state in 0..states {
                let successor = absorb(summary, cell, state as u8);
                let place = places.entry(successor).or_insert_with(|| {
                    next.push(successor);
                    next.len() as u32 - 1
                });
                successors.push(*place);
            }
        }
        layers.push(successors);
        summaries = next;
    }
    let mut nodes = Nodes::default();
    let mut below = Vec::from_iter(summaries.into_iter().map(|summary| u32::from(decide(summary))));
    for mut branches in layers.into_iter().rev() {
        for branch in &mut branches {
            *branch = below[*branch as usize];
        }
        below = branches.chunks(states.into()).map(|node| nodes.add(node)).collect();
    }
    nodes.finish(states, order.to_vec(), below[0])
}

impl DecisionTree {
    fn node(&self, start: u32) -> &[u32] {
        &self.branches[start as usize..][..usize::from(self.states)]
    }

    /// Whether the centre comes to state 1, for the blocks of states 0 and 1.
    pub(super) fn two_state_truth(&self) -> Truth {
        Truth::from_fn(|block| self.next(&cells(block)) == 1)
    }

    /// Whether all that matters about a neighbour is whether it is in state 1.
    pub(super) fn sees_only_live_neighbours(&self) -> bool {
        let mut layer = vec![self.root];
        self.order.iter().all(|&cell| {
            let alike = |node: &[u32]| node[2..].iter().all(|&branch| branch == node[0]);
            let blind = cell == CENTRE || layer.iter().all(|&start| alike(self.node(start)));
            layer = layer.iter().flat_map(|&start| self.node(start)).copied().collect();
            layer.sort_unstable();
            layer.dedup();
            blind
        })
    }

    /// Whether the two ask the same questions and reach the same answers.
    pub(super) fn decides_like(&self, other: &Self) -> bool {
        if (self.states, &self.order) != (other.states, &other.order) {
            return false;
        }
        // Equal reduced diagrams pair their nodes one to one.
        let mut pairs = HashMap::from([(self.root, other.root)]);
        for _ in &self.order {
            let mut next = HashMap::new();
            for (ours, theirs) in pairs {
                let mut branches = self.node(ours).iter().zip(other.node(theirs));
                if branches.any(|(&a, &b)| *next.entry(a).or_insert(b) != b) {
                    return false;
                }
            }
            pairs = next;
        }
        pairs.iter().all(|(ours, theirs)| ours == theirs)
    }
}
