//! A rule in the form that the kernel runs.
//!
//! In every program an empty neighbourhood stays empty: under B0 the cells that are stored are
//! those that differ from the background.

use std::sync::Arc;

pub use super::compile::Circuits;
use super::larger::Larger;

/// One generation of a rule on the infinite plane.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Program {
    /// B3/S23, which has a kernel of its own.
    Life,
    /// Any other rule that sees only which cells of a 3x3 block are alive.
    Circuits(Arc<Circuits>),
    /// A rule that is looked up one cell at a time.
    Table(Arc<DecisionTree>),
    /// A rule that is no function of a 3x3 block, and has a stepper of its own.
    Larger(Arc<Larger>),
}

/// A boolean circuit from a neighbourhood to the bits of its centre's next state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Circuit {
    /// Gate i drives wire i, and reads only earlier wires.
    pub gates: Vec<Gate>,
    /// One wire for each bit of the next state, lowest first.
    pub outputs: Vec<Wire>,
}

/// The output of the gate at this index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Wire(pub u16);

/// One step of a [`Circuit`]. A cell is "alive" if its state is exactly 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    /// Always 0.
    Zero,
    /// Whether a cell of the 3x3 block is alive: 0 to 8 in reading order, 4 being the centre.
    Alive(u8),
    /// Bit 0 to 3 of the number of live cells in the 3x3 block, the centre included.
    Total(u8),
    /// A bit of the centre's state.
    State(u8),
    /// `!a`
    Not(Wire),
    /// `a & b`
    And(Wire, Wire),
    /// `a & !b`
    AndNot(Wire, Wire),
    /// `a | b`
    Or(Wire, Wire),
    /// `a ^ b`
    Xor(Wire, Wire),
    /// `if a { b } else { c }`
    Select(Wire, Wire, Wire),
}

/// A rule as a decision diagram that asks for the state of one cell after another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecisionTree {
    /// The number of states, and so of branches in a node.
    pub states: u16,
    /// The cells that are asked about, in order, numbered as in [`Gate::Alive`].
    pub order: Vec<u8>,
    /// Where the first node starts in `branches`.
    pub root: u32,
    /// `branches[node + state]` is where the next node starts or, after the last question, the
    /// centre's next state.
    pub branches: Vec<u32>,
}

impl DecisionTree {
    /// The next state of the centre of `block`, whose cells are in reading order.
    pub fn next(&self, block: &[u8; 9]) -> u8 {
        let follow = |node: u32, &cell: &u8| {
            self.branches[node as usize + usize::from(block[usize::from(cell)])]
        };
        self.order.iter().fold(self.root, follow) as u8
    }
}
