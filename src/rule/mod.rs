//! Rules: how a cell's neighbourhood decides its next state.
//!
//! Parsing yields a rule's definition and its canonical spelling. The [`Program`] that runs it is
//! compiled on first use, and shared by the rule's clones.

mod compile;
mod cursor;
mod diagram;
mod file;
mod grid;
pub(crate) mod hensel;
mod marks;
mod names;
mod notation;
mod parse;
pub(crate) mod program;
mod search;
mod truth;

#[cfg(test)]
mod tests;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;
use std::sync::{Arc, LazyLock, OnceLock};

use num_bigint::BigUint;

use crate::error::{Error, Result};
use file::Table;
pub(crate) use grid::{Grid, Topology, Twist};
pub(crate) use marks::Marks;
use notation::Counting;
use program::Program;
pub use search::RuleSearch;
use truth::FULL;

/// A cellular automaton's rule, and the grid that it runs on.
///
/// It parses from any of the usual spellings, and prints in Golly's canonical one. Rules are equal
/// if they print alike and come from the same definition. Cloning is cheap.
///
/// ```
/// use lifejump::Rule;
///
/// assert_eq!("23/3".parse::<Rule>()?, Rule::life());
/// assert_eq!("HighLife:t64".parse::<Rule>()?.to_string(), "B36/S23:T64,64");
/// assert_eq!("B2/S345/C4".parse::<Rule>()?.states(), 4);
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Rule {
    family: Arc<Family>,
    /// Only on a two-state [`Definition::Counting`] without B0.
    marks: Option<Marks>,
    grid: Option<Grid>,
}

/// What a rule has in common with its forms on other grids and with other marks.
struct Family {
    name: String,
    definition: Definition,
    /// The programs without marks, with History's and with Super's.
    programs: [OnceLock<Program>; 3],
}

#[derive(PartialEq, Eq)]
enum Definition {
    Counting(Counting),
    Table(Table),
}

impl Rule {
    fn new(name: String, definition: Definition) -> Self {
        let family = Arc::new(Family { name, definition, programs: Default::default() });
        Self { family, marks: None, grid: None }
    }

    /// Conway's Game of Life, B3/S23, on the infinite plane.
    pub fn life() -> Self {
        static LIFE: LazyLock<Rule> =
            LazyLock::new(|| parse::spelled(LIFE_NAME, LIFE_NAME).expect("B3/S23 is a rule"));
        LIFE.clone()
    }

    /// Like [`str::parse`], but a name can also be that of a rule file which `search` finds.
    ///
    /// # Errors
    ///
    /// If the rule is misspelt, unknown or of a family that is not supported, or its file is wrong,
    /// unreadable or too large.
    pub fn parse_with(text: &str, search: &RuleSearch) -> Result<Self> {
        parse::parse(text, search)
    }

    /// The number of cell states, from 2 to 256.
    pub fn states(&self) -> u16 {
        match (self.marks, &self.family.definition) {
            (Some(marks), _) => marks.states(),
            (None, Definition::Counting(counting)) => counting.states,
            (None, Definition::Table(table)) => table.diagram.states,
        }
    }

    /// The red, green and blue that the rule gives to a state, if it does.
    pub fn color(&self, state: u8) -> Option<[u8; 3]> {
        match &self.family.definition {
            Definition::Counting(_) => self.marks?.color(state),
            Definition::Table(table) => *table.colors.get(usize::from(state))?,
        }
    }

    /// Whether the endless background is alive at this generation, as it can be under B0. A
    /// pattern's cells are those that differ from the background.
    pub fn background_is_alive(&self, generation: &BigUint) -> bool {
        self.births_from_nothing() && (!self.is_strobing() || generation.bit(0))
    }

    /// The number of bits in a state.
    pub(crate) fn planes(&self) -> usize {
        self.states().next_power_of_two().ilog2() as usize
    }

    /// The rule on the infinite plane, in the form that the kernel runs.
    pub(crate) fn program(&self) -> Program {
        let compile = || match (&self.family.definition, self.marks) {
            (Definition::Counting(base), Some(marks)) => Program::Table(marks.diagram(base).into()),
            (Definition::Counting(counting), None) => compile::counting(counting),
            (Definition::Table(table), _) => compile::table(&table.diagram),
        };
        let slot = self.marks.map_or(0, |marks| marks as usize + 1);
        self.family.programs[slot].get_or_init(compile).clone()
    }

    /// Circuits with one more plane on top. A cell with that bit set is a wall: it never changes,
    /// and counts as background. `None` for a table, or if a state has no bit to spare.
    pub(crate) fn walled_program(&self) -> Option<Program> {
        compile::walled(&self.program())
    }

    /// How far a cell's neighbourhood reaches along each axis, which is also the speed of light.
    pub(crate) fn range(&self) -> u32 {
        1
    }

    pub(crate) fn grid(&self) -> Option<Grid> {
        self.grid
    }

    /// The same rule on the infinite plane.
    pub(crate) fn unbounded(&self) -> Self {
        Self { grid: None, ..self.clone() }
    }

    pub(crate) fn marks(&self) -> Option<Marks> {
        self.marks
    }

    /// The same rule on the same grid, without History or Super.
    pub(crate) fn base(&self) -> Self {
        Self { marks: None, ..self.clone() }
    }

    /// Whether, on the infinite plane, no rotation or reflection changes the rule. A table that
    /// tells its neighbours' dead states apart must declare that symmetry to count.
    pub(crate) fn is_isotropic(&self) -> bool {
        match &self.family.definition {
            Definition::Counting(counting) => counting.lives.is_isotropic(),
            Definition::Table(table) => table.symmetric || compile::is_isotropic(&table.diagram),
        }
    }

    /// Whether the background flips every generation: B0 without S8.
    pub(crate) fn is_strobing(&self) -> bool {
        self.counting().is_some_and(|counting| counting.lives.get(0) && !counting.lives.get(FULL))
    }

    fn births_from_nothing(&self) -> bool {
        self.counting().is_some_and(|counting| counting.lives.get(0))
    }

    fn counting(&self) -> Option<&Counting> {
        match &self.family.definition {
            Definition::Counting(counting) => Some(counting),
            Definition::Table(_) => None,
        }
    }

    /// The next state of a block's centre by the rule's definition, with no allowance for B0.
    pub(crate) fn next_state(&self, block: &[u8; 9]) -> u8 {
        let counting = match &self.family.definition {
            Definition::Table(table) => return table.diagram.next(block),
            Definition::Counting(counting) => counting,
        };
        let is_alive = |state: u8| if self.marks.is_some() { state % 2 == 1 } else { state == 1 };
        let alive = (0..9).map(|cell| usize::from(is_alive(block[cell])) << cell).sum();
        let (centre, lives) = (block[4], counting.lives.get(alive));
        if let Some(marks) = self.marks {
            let ring = counting.neighbourhood.ring();
            let beside_boundary = ring.iter().any(|&cell| block[usize::from(cell)] == 6);
            return marks.next(centre, lives, beside_boundary);
        }
        match centre {
            0 | 1 if lives => 1,
            0 => 0,
            _ => ((u16::from(centre) + 1) % counting.states) as u8,
        }
    }
}

const LIFE_NAME: &str = "B3/S23";

impl Default for Rule {
    fn default() -> Self {
        Self::life()
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse_with(text, &RuleSearch::default())
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.family.name.as_str(), self.marks) {
            (LIFE_NAME, Some(marks)) => write!(f, "Life{}", marks.suffix())?,
            (name, marks) => write!(f, "{name}{}", marks.map_or("", Marks::suffix))?,
        }
        self.grid.map_or(Ok(()), |grid| write!(f, ":{grid}"))
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({self})")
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
