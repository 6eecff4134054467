//! Rules: how a cell's neighbourhood decides its next state.

pub(crate) mod program;

use std::fmt;

use program::Program;

/// A cellular automaton's rule.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Rule;

impl Rule {
    /// Conway's Game of Life, B3/S23, on the infinite plane.
    pub fn life() -> Self {
        Self
    }

    /// The number of cell states, from 2 to 256.
    pub fn states(&self) -> u16 {
        2
    }

    /// The number of bits in a state.
    pub(crate) fn planes(&self) -> usize {
        self.states().next_power_of_two().ilog2() as usize
    }

    /// The rule on the infinite plane, in the form that the kernel runs.
    pub(crate) fn program(&self) -> Program {
        Program::Life
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("B3/S23")
    }
}
