//! History, Super and Investigator: a two-state rule with more states that annotate it.
//!
//! A cell's next state depends on three things: its state, whether the two-state rule makes it
//! alive, and the set of states among its neighbours.

use super::diagram::tabulate;
use super::notation::Counting;
use super::program::DecisionTree;
use super::truth::CENTRE;

/// A set of states, a bit for each.
type States = u32;

const fn set<const N: usize>(states: [u8; N]) -> States {
    let (mut bits, mut i) = (0, 0);
    while i < N {
        bits |= 1 << states[i];
        i += 1;
    }
    bits
}

/// Under History and Super: the state that never changes, and kills its live neighbours.
const BOUNDARY: u8 = 6;
const ODD: States = 0xaaaa_aaaa;
/// Under Super: the live states that leave no trail.
const TRAILLESS: States = ODD >> 13 << 13;

/// Under Investigator: the states that kill a live neighbour, give birth to a dead one, hinder
/// births, and always count as alive.
const KILLING: States = set([2, 3, 6, 7, 14, 16]);
const BEARING: States = set([8, 9, 12, 13, 14]);
const HINDERING: States = set([15, 16]);
const COUNTED: States = set([1, 2, 4, 6, 8, 10, 12, 15, 16]);

/// A way of annotating a two-state rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Marks {
    /// Super's first seven states: 2 was once alive, 3 to 5 are marked, and 6 is a boundary.
    History,
    /// 26 states, of which the odd ones are alive and hand their colour down.
    Super,
    /// 21 states, of which all from 2 up are fixed parts that act on their neighbours.
    Investigator,
}

/// A two-state rule with marks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Marked {
    pub marks: Marks,
    /// Has no birth from nothing.
    pub base: Counting,
}

impl Marks {
    pub(super) const ALL: [Self; 3] = [Self::History, Self::Super, Self::Investigator];

    pub(super) fn states(self) -> u16 {
        match self {
            Self::History => 7,
            Self::Super => 26,
            Self::Investigator => 21,
        }
    }

    pub(super) fn suffix(self) -> &'static str {
        match self {
            Self::History => "History",
            Self::Super => "Super",
            Self::Investigator => "Investigator",
        }
    }

    /// Whether a cell in this state changes which cells live. If none does, the odd states evolve
    /// as the two-state rule's live cells do.
    pub fn changes_evolution(self, state: u8) -> bool {
        if self == Self::Investigator { state > 1 } else { state == BOUNDARY }
    }

    pub(super) fn colors(self) -> Vec<Option<[u8; 3]>> {
        const COLORS: [[u8; 3]; 6] = [
            [40, 200, 80],
            [40, 60, 150],
            [190, 240, 200],
            [220, 50, 50],
            [240, 210, 50],
            [120, 120, 120],
        ];
        let colored = if self == Self::Investigator { 1 } else { COLORS.len() };
        [None].into_iter().chain(COLORS[..colored].iter().copied().map(Some)).collect()
    }

    /// Whether a cell in state `centre` counts one in `state`, or itself, as alive.
    fn is_alive(self, centre: u8, state: u8) -> bool {
        let alive = match (self, centre) {
            (Self::Investigator, 0) => COUNTED | set([17, 19]),
            (Self::Investigator, _) => COUNTED | set([18, 20]),
            _ => ODD,
        };
        alive >> state & 1 == 1
    }

    /// The next state of a cell that the two-state rule makes alive or not.
    fn next(self, state: u8, lives: bool, around: States) -> u8 {
        let near = |states: States| around & states != 0;
        if self == Self::Investigator {
            return match state {
                0 if near(BEARING) => 1,
                0 if near(HINDERING) && !near(set([1])) => 0,
                1 if near(KILLING) => 0,
                0 | 1 => lives.into(),
                6 | 10 | 12 | 19 => state + 1,
                7 | 11 | 13 | 20 => state - 1,
                _ => state,
            };
        }
        let walled = near(set([BOUNDARY]));
        match (state, lives) {
            (BOUNDARY, _) => BOUNDARY,
            (7 | 8 | 13.., _) if walled => 0,
            (_, true) if state % 2 == 1 && !walled => state,
            (1 | 3 | 7 | 9 | 11, _) => state + 1,
            (5, _) => 4,
            (4 | 8, true) => state - 1,
            (_, true) => inherited(around & ODD),
            _ if state % 2 == 1 || state == 14 => 0,
            (16, _) if near(ODD | set([14])) => 14,
            (18, _) if near(set([22])) => 22,
            (20, _) if near(set([18])) => 18,
            (22, _) if near(set([20])) => 20,
            (24, _) if near(ODD | set([14, 18])) => 18,
            _ => state,
        }
    }

    /// A set that a cell in state `centre` cannot tell from `around`, whatever joins both. There
    /// are few such sets, which keeps the diagram quick to build.
    fn simplest(self, centre: u8, around: States) -> States {
        let any = |states: States| if around & states != 0 { 1_u32 << states.ilog2() } else { 0 };
        if self == Self::Investigator {
            return match centre {
                0 => any(BEARING) | any(HINDERING) | any(set([1])),
                1 => any(KILLING),
                _ => 0,
            };
        }
        let parents = match around & ODD {
            _ if centre % 2 == 1 || matches!(centre, 4 | 6 | 8) => 0,
            parents if parents.count_ones() < 2 => parents,
            parents => match inherited(parents) {
                1 => set([1]),
                _ if parents & !(TRAILLESS | set([7])) == 0 => set([13, 15]),
                _ => parents,
            },
        };
        let signals = match centre {
            16 => any(set([14])),
            18 => any(set([22])),
            20 => any(set([18])),
            22 => any(set([20])),
            24 => any(set([14, 18])),
            _ => 0,
        };
        any(set([BOUNDARY])) | parents | signals
    }
}

/// The state of a cell that is born to `parents`.
fn inherited(parents: States) -> u8 {
    let Some(highest) = parents.checked_ilog2() else { return 1 };
    match (highest, parents ^ 1_u32 << highest) {
        (9.., 0) => highest as u8,
        (13.., other) if other == set([3]) => highest as u8,
        (9 | 11, other) if other == set([7]) => highest as u8,
        _ if parents & !(TRAILLESS | set([7])) == 0 => 13,
        _ => 1,
    }
}

impl Marked {
    /// The next state of the centre of `block`.
    pub(super) fn next(&self, block: &[u8; 9]) -> u8 {
        let centre = block[usize::from(CENTRE)];
        let alive = |cell: usize| usize::from(self.marks.is_alive(centre, block[cell])) << cell;
        let ring = self.base.neighbourhood.ring().iter();
        let around = ring.fold(0, |around: States, &cell| around | 1 << block[usize::from(cell)]);
        self.marks.next(centre, self.base.lives.get((0..9).map(alive).sum()), around)
    }

    pub(super) fn diagram(&self) -> DecisionTree {
        let (marks, order) = (self.marks, self.base.neighbourhood.block());
        let gather = |alive: usize, cell: u8, state: u8| alive | usize::from(state) << cell;
        let base = tabulate(2, &order, 0, gather, |alive| self.base.lives.get(alive).into());
        // The base's own diagram sums up which cells were alive.
        let absorb = |(centre, node, around): (u8, u32, States), cell: u8, state: u8| {
            let (centre, around) = match cell {
                CENTRE => (state, 0),
                _ => (centre, marks.simplest(centre, around | 1 << state)),
            };
            let branch = node as usize + usize::from(marks.is_alive(centre, state));
            (centre, base.branches[branch], around)
        };
        let decide = |(centre, lives, around)| marks.next(centre, lives == 1, around);
        tabulate(marks.states(), &order, (0, base.root, 0), absorb, decide)
    }
}
