//! History and Super: a two-state rule with more states that annotate it. Odd states are alive.

use super::diagram;
use super::notation::Counting;
use super::program::DecisionTree;
use super::truth::CENTRE;

/// The state that never changes, and kills its live neighbours.
const BOUNDARY: u8 = 6;

/// A way of annotating a two-state rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Marks {
    /// Seven states: 2 was once alive, 3 to 5 are marked, and 6 is a boundary.
    History,
    /// 26 states. Their colours are not modelled: a step keeps only life and boundaries.
    Super,
}

impl Marks {
    pub(super) fn states(self) -> u16 {
        match self {
            Self::History => 7,
            Self::Super => 26,
        }
    }

    pub(super) fn suffix(self) -> &'static str {
        match self {
            Self::History => "History",
            Self::Super => "Super",
        }
    }

    /// The next state of a cell that the base rule `lives` or not, beside a boundary or not.
    pub(super) fn next(self, state: u8, lives: bool, beside_boundary: bool) -> u8 {
        let lives = lives && !(beside_boundary && state % 2 == 1);
        match (self, state, lives) {
            (_, BOUNDARY, _) => BOUNDARY,
            (Self::Super, ..) => lives.into(),
            (_, 0 | 2, true) => 1,
            (_, 4, true) => 3,
            (_, 1, false) => 2,
            (_, 3 | 5, false) => 4,
            _ => state,
        }
    }

    pub(super) fn diagram(self, base: &Counting) -> DecisionTree {
        let absorb = |(centre, alive, boundary): (u8, usize, bool), cell: u8, state: u8| {
            let centre = if cell == CENTRE { state } else { centre };
            (centre, alive | usize::from(state % 2) << cell, boundary || state == BOUNDARY)
        };
        let decide = |(centre, alive, boundary)| self.next(centre, base.lives.get(alive), boundary);
        diagram::tabulate(self.states(), base.neighbourhood.ring(), absorb, decide)
    }

    pub(super) fn color(self, state: u8) -> Option<[u8; 3]> {
        const COLORS: [[u8; 3]; 6] = [
            [40, 200, 80],
            [40, 60, 150],
            [190, 240, 200],
            [220, 50, 50],
            [240, 210, 50],
            [120, 120, 120],
        ];
        COLORS.get(usize::from(state).checked_sub(1)?).copied()
    }
}
