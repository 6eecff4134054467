//! John von Neumann's 29-state rule, and the 32-state ones of Renato Nobili and Tim Hutton.
//!
//! | States | Meaning |
//! |---|---|
//! | 0; 1 to 8 | Ground; under construction |
//! | 9 to 12, 13 to 16 | An ordinary arrow to the east, north, west or south: quiet, excited |
//! | 17 to 20, 21 to 24 | A special arrow, in the same order |
//! | 25 to 28 | Confluent; the last two emit on all sides |
//! | 29 to 31 | A crossing that emits east and west, north and south, or on all sides |
//!
//! Sides are numbered like the arrows' directions.

use super::diagram::Nodes;
use super::program::DecisionTree;
use super::truth::CENTRE;

const ORDINARY: u8 = 9;
const SPECIAL: u8 = 17;
/// Added to a quiet arrow, gives the excited one.
const EXCITED: u8 = 4;
const CONFLUENT: u8 = 25;
const MAX_STATES: usize = 32;

/// One of the three rules.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Variant {
    VonNeumann,
    Nobili,
    Hutton,
}

/// What a neighbour is to a cell. An input is an arrow that points at the cell.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// An input, as the state that it would have if it pointed east.
    Input(u8),
    /// Any other arrow.
    Output,
    /// A confluent or crossing cell that emits towards the cell.
    Emitter,
    Inert,
}

impl Role {
    const COUNT: usize = 7;

    fn index(self) -> usize {
        match self {
            Self::Input(arrow) => usize::from((arrow - ORDINARY) / 4),
            Self::Output => 4,
            Self::Emitter => 5,
            Self::Inert => 6,
        }
    }

    fn of(state: u8, side: u8) -> Self {
        match state {
            ORDINARY..CONFLUENT if direction(state) == (side + 2) % 4 => {
                Self::Input(state - direction(state))
            }
            ORDINARY..CONFLUENT => Self::Output,
            27 | 28 | 31 => Self::Emitter,
            29 | 30 if state - 29 == side % 2 => Self::Emitter,
            _ => Self::Inert,
        }
    }
}

/// What the states of one neighbour are to a cell.
#[derive(Default)]
struct Views {
    /// A role, and the [`Cell::target`] if the cell points at this neighbour.
    distinct: Vec<(Role, Option<u8>)>,
    /// For each state, its place among those.
    of_state: Vec<usize>,
}

fn direction(arrow: u8) -> u8 {
    (arrow - ORDINARY) % 4
}

/// A cell and what it sees. The masks have a bit for each side.
struct Cell {
    state: u8,
    /// For each [`Role::index`], the sides that have it.
    roles: [u8; Role::COUNT],
    /// For an arrow, the state that it points at.
    target: u8,
}

const HORIZONTAL: u8 = 0b0101;
const VERTICAL: u8 = 0b1010;

impl Cell {
    fn sides(&self, role: Role) -> u8 {
        self.roles[role.index()]
    }

    fn excited(&self, kind: u8) -> u8 {
        self.sides(Role::Input(kind + EXCITED))
    }

    fn inputs(&self, kind: u8) -> u8 {
        self.sides(Role::Input(kind)) | self.excited(kind)
    }

    /// Whether it has an excited input of this kind.
    fn is_hit(&self, kind: u8) -> bool {
        self.excited(kind) != 0
    }

    /// Whether it has ordinary inputs, and all are excited.
    fn all_excited(&self) -> bool {
        self.is_hit(ORDINARY) && self.sides(Role::Input(ORDINARY)) == 0
    }

    /// Whether an arrow of this kind gets a signal from a side that it does not point to.
    fn is_fed(&self, kind: u8) -> bool {
        (self.excited(kind) | self.sides(Role::Emitter)) & !(1 << direction(self.state)) != 0
    }

    /// The arrow that passes its signal on.
    fn relayed(&self, kind: u8) -> u8 {
        kind + direction(self.state) + if self.is_fed(kind) { EXCITED } else { 0 }
    }

    /// The confluent cell that delays its signal by a generation.
    fn delayed(&self) -> u8 {
        CONFLUENT + 2 * u8::from(matches!(self.state, 26 | 28)) + u8::from(self.all_excited())
    }

    fn crossed(&self) -> u8 {
        let along = |axis: u8| usize::from(self.excited(ORDINARY) & axis != 0);
        [CONFLUENT, 29, 30, 31][along(HORIZONTAL) + 2 * along(VERTICAL)]
    }

    fn von_neumann(&self) -> u8 {
        let (ordinary, special) = (self.is_hit(ORDINARY), self.is_hit(SPECIAL));
        let state = usize::from(self.state);
        match self.state {
            ..ORDINARY if ordinary || special => [1, 3, 5, 7, 11, 17, 19, 25, 10][state],
            ..ORDINARY => [0, 2, 4, 6, 8, 12, 18, 20, 9][state],
            SPECIAL..CONFLUENT if ordinary => 0,
            SPECIAL..CONFLUENT => self.relayed(SPECIAL),
            _ if special => 0,
            ORDINARY..SPECIAL => self.relayed(ORDINARY),
            CONFLUENT.. => self.delayed(),
        }
    }

    fn nobili(&self) -> u8 {
        let both_ways = |sides: u8| sides & HORIZONTAL != 0 && sides & VERTICAL != 0;
        let outputs = self.sides(Role::Output);
        match self.state {
            _ if self.state < CONFLUENT || self.is_hit(SPECIAL) => self.von_neumann(),
            _ if both_ways(self.inputs(ORDINARY)) && both_ways(outputs) => self.crossed(),
            _ if self.all_excited() || outputs != 0 => self.delayed(),
            29.. => CONFLUENT,
            stored => stored,
        }
    }

    fn hutton(&self) -> u8 {
        match self.state {
            ..ORDINARY => self.hutton_constructed(),
            SPECIAL..CONFLUENT => self.hutton_special(),
            _ if self.is_hit(SPECIAL) => 0,
            ORDINARY..SPECIAL => self.hutton_ordinary(),
            29.. => self.crossed(),
            state => {
                let inputs = self.inputs(ORDINARY) | self.inputs(SPECIAL);
                let crossing = [inputs, self.sides(Role::Output)].map(u8::count_ones) == [2, 2];
                if state == CONFLUENT && crossing { self.crossed() } else { self.delayed() }
            }
        }
    }

    /// What is built depends on the direction of the arrow that writes it.
    fn hutton_constructed(&self) -> u8 {
        let writers = self.excited(ORDINARY) | self.excited(SPECIAL);
        let Some(side) = [2, 3, 0, 1].into_iter().find(|side| writers >> side & 1 == 1) else {
            return [0, 2, 4, 6, 8, 7, 17, 15, 8][usize::from(self.state)];
        };
        let turned = |first: u8, turns: u8| first + (side + 2 + turns) % 4;
        match (self.state, self.is_hit(ORDINARY)) {
            (state @ 0..=3, true) => 2 * state + 1,
            (0 | 8, false) => turned(ORDINARY, 0),
            (state @ 1..=4, false) => 2 * state,
            (4, true) => turned(ORDINARY, 2),
            (5, true) if self.excited(SPECIAL) >> side & 1 == 1 => turned(CONFLUENT, 0),
            (5, true) => turned(SPECIAL, 0),
            (5, false) => turned(ORDINARY, 3),
            (6, true) => turned(SPECIAL, 2),
            (6, false) => turned(SPECIAL, 1),
            (7, true) => CONFLUENT,
            (7, false) => turned(SPECIAL, 3),
            _ => turned(ORDINARY, 1),
        }
    }

    fn hutton_ordinary(&self) -> u8 {
        match (self.is_fed(ORDINARY), self.state >= ORDINARY + EXCITED, self.target) {
            (true, _, 8 | 17..=20) | (true, true, 4) | (true, false, 5) => 0,
            (fed, true, 7) => fed.into(),
            (false, true, 0..=3) => SPECIAL + EXCITED + direction(self.state),
            _ => self.relayed(ORDINARY),
        }
    }

    fn hutton_special(&self) -> u8 {
        let (wired, hit) = (self.inputs(ORDINARY) != 0, self.is_hit(ORDINARY));
        let becomes = |arrow: u8| arrow + direction(self.state);
        match (self.state >= SPECIAL + EXCITED, self.target) {
            (true, 1..=4) if wired => becomes(if hit { ORDINARY } else { SPECIAL } + EXCITED),
            (true, 5..=8) if wired && !hit => becomes(ORDINARY),
            (true, 0) => becomes(if self.is_hit(SPECIAL) { SPECIAL + EXCITED } else { SPECIAL }),
            _ if hit => 0,
            _ => self.relayed(SPECIAL),
        }
    }
}

impl Variant {
    pub fn name(self) -> &'static str {
        match self {
            Self::VonNeumann => "JvN29",
            Self::Nobili => "Nobili32",
            Self::Hutton => "Hutton32",
        }
    }

    fn states(self) -> u8 {
        if self == Self::VonNeumann { 29 } else { 32 }
    }

    pub fn diagram(self) -> DecisionTree {
        let mut nodes = Nodes::default();
        let mut branches = Vec::new();
        for state in 0..self.states() {
            let sides = [0, 1, 2, 3].map(|side| self.views(state, side));
            let mut cell = Cell { state, roles: [0; Role::COUNT], target: CONFLUENT };
            branches.push(self.node(&mut cell, &sides, &mut nodes));
        }
        let root = nodes.add(&branches);
        nodes.finish(self.states().into(), vec![CENTRE, 5, 1, 3, 7], root)
    }

    /// How a cell in state `centre` sees each state of the neighbour on `side`.
    fn views(self, centre: u8, side: u8) -> Views {
        let is_arrow = (ORDINARY..CONFLUENT).contains(&centre);
        let is_aimed_at = self == Self::Hutton && is_arrow && direction(centre) == side;
        let mut views = Views::default();
        for state in 0..self.states() {
            let target = if matches!(state, 0..=8 | 17..=20) { state } else { CONFLUENT };
            let view = (Role::of(state, side), is_aimed_at.then_some(target));
            let known = views.distinct.iter().position(|other| *other == view);
            views.of_state.push(known.unwrap_or(views.distinct.len()));
            if known.is_none() {
                views.distinct.push(view);
            }
        }
        views
    }

    /// The node that asks for the neighbours on the last `sides`, once `cell` has those before. States
    /// that are the same to the cell share a branch, so a few thousand cases stand for 32^5.
    fn node(self, cell: &mut Cell, sides: &[Views], nodes: &mut Nodes) -> u32 {
        let Some((views, later)) = sides.split_first() else {
            return match self {
                Self::VonNeumann => cell.von_neumann(),
                Self::Nobili => cell.nobili(),
                Self::Hutton => cell.hutton(),
            }
            .into();
        };
        let side = 1 << (4 - sides.len());
        let mut of_view = [0; MAX_STATES];
        for (node, &(role, target)) in of_view.iter_mut().zip(&views.distinct) {
            cell.roles[role.index()] |= side;
            cell.target = target.unwrap_or(cell.target);
            *node = self.node(cell, later, nodes);
            cell.roles[role.index()] &= !side;
        }
        let mut branches = [0; MAX_STATES];
        for (branch, &view) in branches.iter_mut().zip(&views.of_state) {
            *branch = of_view[view];
        }
        nodes.add(&branches[..views.of_state.len()])
    }

    pub fn colors(self) -> Vec<Option<[u8; 3]>> {
        let color = |state: u8| match state {
            0 => None,
            1..=8 => Some([250, 100 + 15 * state, 40]),
            9..=12 => Some([70, 100, 220]),
            13..=16 => Some([60, 220, 110]),
            17..=20 => Some([200, 60, 60]),
            21..=24 => Some([240, 110, 240]),
            CONFLUENT => Some([150, 130, 90]),
            _ => Some([240, 220, 90]),
        };
        (0..self.states()).map(color).collect()
    }
}
