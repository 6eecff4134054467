//! What a rule is apart from its grid: a name, a definition, and the program compiled from it.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::compile;
use super::diagram::Table;
use super::larger::Larger;
use super::marks::Marked;
use super::notation::{Counting, Neighbourhood};
use super::program::Program;
use super::symmetry;
use super::truth::FULL;
use crate::host::fork::Once;
use crate::transform::Orientation;

/// The red, green and blue of each state, as far as any is given.
pub type Colors = Vec<Option<[u8; 3]>>;

/// What a rule has in common with its forms on other grids. Equality goes by name and definition.
#[derive(Clone)]
pub struct Family {
    pub name: String,
    pub definition: Definition,
    pub colors: Colors,
    /// The text of its rule file, if it has one.
    pub text: Option<Arc<str>>,
    /// Whether that text came with a pattern, and so has to travel on with it.
    pub embedded: bool,
    program: Once<Program>,
    symmetries: Once<Vec<Orientation>>,
}

/// How a neighbourhood decides the next state.
#[derive(Clone, PartialEq, Eq)]
pub enum Definition {
    Counting(Counting),
    /// With the two-state rule that it annotates.
    Marked(Marked, Arc<Family>),
    Table(Table),
    Larger(Arc<Larger>),
}

impl Family {
    pub fn new(name: String, definition: Definition) -> Self {
        Self {
            name,
            definition,
            colors: Vec::new(),
            text: None,
            embedded: false,
            program: Once::new(),
            symmetries: Once::new(),
        }
    }

    pub fn symmetries(&self) -> &[Orientation] {
        self.symmetries.get_or_init(|| symmetry::group(&self.definition))
    }

    pub fn program(&self) -> &Program {
        self.program.get_or_init(|| match &self.definition {
            Definition::Counting(counting) => compile::counting(counting),
            Definition::Marked(marked, _) => Program::Table(marked.diagram().into()),
            // Circuits would take such a table for a B0 rule, whose cells are stored complemented.
            Definition::Table(table) if table.fills_empty_space() => {
                Program::Table(table.diagram.clone())
            }
            Definition::Table(table) => compile::table(&table.diagram),
            Definition::Larger(larger) => match larger.as_counting() {
                Some(counting) => compile::counting(&counting),
                None => Program::Larger(larger.clone()),
            },
        })
    }
}

impl Definition {
    pub fn states(&self) -> u16 {
        match self {
            Self::Counting(counting) => counting.states,
            Self::Marked(marked, _) => marked.marks.states(),
            Self::Table(table) => table.diagram.states,
            Self::Larger(larger) => larger.states,
        }
    }

    pub fn is_hexagonal(&self) -> bool {
        match self {
            Self::Counting(base) | Self::Marked(Marked { base, .. }, _) => {
                base.neighbourhood == Neighbourhood::Hexagonal
            }
            Self::Table(table) => table.diagram.order == Neighbourhood::Hexagonal.block(),
            Self::Larger(larger) => larger.hexagonal,
        }
    }

    /// Whether the endless background comes alive when it is dead, and stays so when it is alive.
    pub fn background(&self) -> [bool; 2] {
        match self {
            Self::Counting(counting) => [0, FULL].map(|block| counting.lives.get(block)),
            Self::Larger(larger) => larger.background(),
            Self::Marked(..) | Self::Table(_) => [false; 2],
        }
    }

    pub fn next_state(&self, block: &[u8; 9]) -> u8 {
        match self {
            Self::Counting(counting) => {
                let alive = (0..9).map(|cell| usize::from(block[cell] == 1) << cell).sum();
                aged(block[4], counting.lives.get(alive), counting.states)
            }
            Self::Marked(marked, _) => marked.next(block),
            Self::Table(table) => table.diagram.next(block),
            Self::Larger(larger) => {
                let state = |dx: i32, dy: i32| match dx.abs().max(dy.abs()) {
                    0 | 1 => block[(3 * dy + dx + 4) as usize],
                    _ => 0,
                };
                aged(block[4], larger.lives_among(state), larger.states)
            }
        }
    }
}

/// The state after `state` where a cell that neither survives nor is born counts up to `states`.
fn aged(state: u8, lives: bool, states: u16) -> u8 {
    match state {
        0 | 1 if lives => 1,
        0 => 0,
        _ => ((u16::from(state) + 1) % states) as u8,
    }
}

impl PartialEq for Family {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.definition == other.definition
    }
}

impl Eq for Family {}

impl Hash for Family {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}
