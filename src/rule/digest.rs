//! A fingerprint of what a rule table does, by which stored work knows that the table was edited.
//!
//! Each state of each of the nine cells has a weight modulo a prime, and each next state has a value.
//! The digest is the sum, over all 3x3 blocks, of the next state's value times the cells' weights. A
//! cell's weights add up to 1, so a cell that is never asked about drops out, and the sum follows
//! from one pass over the diagram. It is thus the same however the table is written or compiled.
//! Digests are stored and compared across releases: the numbers must never change.

use std::fmt;

use hashbrown::HashMap;
use sha2::{Digest, Sha256};

use super::Rule;
use super::family::Definition;
use super::program::DecisionTree;

const PRIME: u64 = (1 << 61) - 1;

/// The fingerprint of a table, which prints as 16 hexadecimal digits. Tables that differ do not share
/// one by accident, but it is not cryptographic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TableDigest(u64);

impl TableDigest {
    /// Reads what it prints as.
    pub fn parse(text: &str) -> Option<Self> {
        u64::from_str_radix(text, 16).ok().map(Self)
    }
}

impl fmt::Display for TableDigest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl Rule {
    /// The digest of its table, if it is one. Any other rule is defined by its name.
    pub(crate) fn table_digest(&self) -> Option<TableDigest> {
        let Definition::Table(table) = &self.family.definition else { return None };
        let mut sums = Sums::new(&table.diagram);
        Some(TableDigest(sums.below(0, table.diagram.root)))
    }
}

/// The sums over the parts of one diagram.
struct Sums<'a> {
    diagram: &'a DecisionTree,
    /// By depth and state.
    weights: Vec<Vec<u64>>,
    /// By next state.
    values: Vec<u64>,
    /// By depth and node, since nodes of different depths can share their storage.
    known: HashMap<(u8, u32), u64>,
}

impl<'a> Sums<'a> {
    fn new(diagram: &'a DecisionTree) -> Self {
        let states = diagram.states;
        let value = |state| number(&format!("next state {state} of {states}"));
        Self {
            diagram,
            weights: diagram.order.iter().map(|&cell| weights(cell, states)).collect(),
            values: (0..states).map(value).collect(),
            known: HashMap::new(),
        }
    }

    /// The sum over the cells that are asked about from `node` on, which is at `depth`.
    fn below(&mut self, depth: u8, node: u32) -> u64 {
        if usize::from(depth) == self.weights.len() {
            return self.values[node as usize];
        }
        if let Some(&sum) = self.known.get(&(depth, node)) {
            return sum;
        }
        let mut sum = 0;
        for state in 0..usize::from(self.diagram.states) {
            let branch = self.below(depth + 1, self.diagram.branches[node as usize + state]);
            let weight = self.weights[usize::from(depth)][state];
            sum = (sum + product(weight, branch)) % PRIME;
        }
        self.known.insert((depth, node), sum);
        sum
    }
}

/// The weight of each state of `cell`. That of state 0 brings their sum to 1.
fn weights(cell: u8, states: u16) -> Vec<u64> {
    let mut weights = vec![1];
    for state in 1..states {
        let weight = number(&format!("cell {cell} in state {state}"));
        weights[0] = (weights[0] + PRIME - weight) % PRIME;
        weights.push(weight);
    }
    weights
}

/// An arbitrary number below the prime, which depends only on `label`.
fn number(label: &str) -> u64 {
    let hash = Sha256::digest(label);
    u64::from_be_bytes(std::array::from_fn(|index| hash[index])) % PRIME
}

fn product(a: u64, b: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(PRIME)) as u64
}

#[cfg(test)]
mod tests {
    use crate::rule::{Rule, RuleSearch};

    fn digest(name: &str, body: &str) -> String {
        let search = RuleSearch::default().inline(format!("@RULE {name}\n{body}"), 1);
        Rule::parse_with(name, &search).unwrap().table_digest().unwrap().to_string()
    }

    fn table(states: u8, neighbourhood: &str, transitions: &str) -> String {
        let head = format!("n_states:{states}\nneighborhood:{neighbourhood}\nsymmetries:none");
        digest("Mine", &format!("@TABLE\n{head}\n{transitions}\n"))
    }

    #[test]
    fn it_is_the_same_however_the_table_is_written() {
        // A lone cell dies. The figure is the sum over all 512 blocks, taken one by one.
        let expected = "1d4bbad3289c9d6a";
        assert_eq!(table(2, "vonNeumann", "1,0,0,0,0,0"), expected);
        assert_eq!(table(2, "vonNeumann", "# Alone\n100000\n111111\n@COLORS\n1 9 9 9"), expected);
        let corners = "var a={0,1}\nvar b={0,1}\nvar c={0,1}\nvar d={0,1}\n1,0,a,0,b,0,c,0,d,0";
        assert_eq!(table(2, "Moore", corners), expected);
        let tree = "@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=9\n\
                    1 0 0\n1 0 1\n2 0 1\n2 1 1\n3 2 3\n3 3 3\n4 4 5\n4 5 5\n5 6 7\n";
        assert_eq!(digest("Renamed", tree), expected);
    }

    #[test]
    fn any_change_of_a_transition_changes_it() {
        let mut digests = vec![table(4, "vonNeumann", "100000")];
        for block in 0..81 {
            let [n, e, s, w] = [1, 3, 9, 27].map(|place| block / place % 3);
            for next in [0, 2] {
                digests.push(table(3, "vonNeumann", &format!("1,{n},{e},{s},{w},{next}")));
            }
        }
        digests.sort_unstable();
        digests.dedup();
        assert_eq!(digests.len(), 1 + 2 * 81);
        assert_eq!(Rule::life().table_digest(), None);
    }
}
