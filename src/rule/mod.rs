//! Rules: how a cell's neighbourhood decides its next state.
//!
//! Parsing yields a rule's definition and its canonical spelling. The [`Program`] that runs it is
//! compiled on first use, and shared by the rule's clones.

pub(crate) mod catagolue;
mod compile;
mod cursor;
mod diagram;
mod digest;
mod family;
mod file;
mod grid;
mod hensel;
mod isotropic;
mod jvn;
pub(crate) mod larger;
pub(crate) mod lifelib;
mod marks;
mod names;
mod notation;
mod parse;
pub(crate) mod program;
mod search;
mod symmetry;
mod truth;

#[cfg(test)]
mod tests;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use num_bigint::BigUint;

use crate::error::{Error, Result};
use crate::host::fork::Once;
use crate::transform::Orientation;
pub(crate) use digest::TableDigest;
use family::{Definition, Family};
pub(crate) use grid::{Grid, Topology, Twist};
pub(crate) use isotropic::{RuleRange, Transitions};
pub(crate) use marks::Marks;
use program::Program;
pub use search::RuleSearch;
pub(crate) use search::{check_rule_size, file_stem, in_file, read_rule_text};
pub(crate) use truth::Truth;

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
    grid: Option<Grid>,
}

impl Rule {
    /// Conway's Game of Life, B3/S23, on the infinite plane.
    pub fn life() -> Self {
        static LIFE: Once<Rule> = Once::new();
        LIFE.get_or_init(|| names::LIFE.parse().expect("B3/S23 is a rule")).clone()
    }

    /// Like [`str::parse`], but a name can also be that of a rule file which `search` finds.
    ///
    /// # Errors
    ///
    /// If the rule is misspelt or unknown, or its file is wrong, unreadable or too large.
    pub fn parse_with(text: &str, search: &RuleSearch) -> Result<Self> {
        let (family, grid) = parse::parse(text, search)?;
        Ok(Self { family: Arc::new(family), grid })
    }

    /// The number of cell states, from 2 to 256.
    pub fn states(&self) -> u16 {
        self.family.definition.states()
    }

    /// The red, green and blue that the rule gives to a state, if it does.
    pub fn color(&self, state: u8) -> Option<[u8; 3]> {
        *self.family.colors.get(usize::from(state))?
    }

    /// The text of its rule file, if it has one. Given to [`RuleSearch::inline`], it lets another
    /// process parse the rule from its name.
    pub fn definition(&self) -> Option<&str> {
        self.family.text.as_deref()
    }

    /// Whether the endless background is alive at this generation, as it can be under B0. A
    /// pattern's cells are those that differ from the background.
    pub fn background_is_alive(&self, generation: &BigUint) -> bool {
        let [born, stays] = self.family.definition.background();
        born && (stays || generation.bit(0))
    }

    /// The rotations and reflections that leave the rule as it is on the infinite plane, starting
    /// with the identity. They are all of the square lattice, or all of the hexagonal one.
    ///
    /// ```
    /// use lifejump::{Rule, Orientation};
    ///
    /// assert_eq!(Rule::life().symmetries(), Orientation::SQUARE);
    /// assert_eq!("B2/S34H".parse::<Rule>()?.symmetries(), Orientation::HEXAGONAL);
    /// assert_eq!("W90".parse::<Rule>()?.symmetries(), [Orientation::IDENTITY, "flip-x".parse()?]);
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn symmetries(&self) -> &[Orientation] {
        self.family.symmetries()
    }

    /// Its name on Catagolue, which also parses. A rule that has none there gives its own spelling.
    ///
    /// ```
    /// use lifejump::Rule;
    ///
    /// assert_eq!("34/2/4H".parse::<Rule>()?.catagolue_name(), "g4b2s34h");
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn catagolue_name(&self) -> String {
        catagolue::name(&self.to_string())
    }

    /// The number of bits in a state.
    pub(crate) fn planes(&self) -> usize {
        self.states().next_power_of_two().ilog2() as usize
    }

    /// The rule on the infinite plane, in the form that the kernel runs.
    pub(crate) fn program(&self) -> Program {
        self.family.program().clone()
    }

    /// Circuits with one more plane on top. A cell with that bit set is a wall: it never changes,
    /// and counts as background. `None` for a table, or if a state has no bit to spare.
    pub(crate) fn walled_program(&self) -> Option<Program> {
        compile::walled(&self.program())
    }

    /// How far a cell's neighbourhood reaches along each axis, which is also the speed of light.
    pub(crate) fn range(&self) -> u32 {
        self.larger().map_or(1, |larger| larger.reach().0.unsigned_abs())
    }

    /// Whether a cell's neighbourhood depends on the parity of x + y. Then only a shift with an
    /// even dx + dy keeps the evolution.
    pub(crate) fn is_checkered(&self) -> bool {
        self.larger().is_some_and(|larger| larger.checkered)
    }

    /// Whether its cells stand for hexagons: those at north-east and south-west do not touch.
    #[cfg(feature = "render")]
    pub(crate) fn is_hexagonal(&self) -> bool {
        self.family.definition.is_hexagonal()
    }

    /// Whether a cell surely sees only the hexagon of its range, without the corners at north-east
    /// and south-west.
    pub(crate) fn sees_a_hexagon(&self) -> bool {
        // Larger than Life may be drawn as hexagons whatever its weights are.
        let is_declared = self.larger().is_none() && self.family.definition.is_hexagonal();
        is_declared || self.symmetries().iter().any(|symmetry| symmetry.square().is_none())
    }

    /// Whether it is a table under which state 0 changes with nothing around it. Such a rule has a
    /// finite grid, on which nothing runs alone, and its states are stored as they are.
    pub(crate) fn fills_empty_space(&self) -> bool {
        matches!(&self.family.definition, Definition::Table(table) if table.fills_empty_space())
    }

    /// For a rule that [fills empty space](Self::fills_empty_space), one that does not: its last
    /// state is a new one that acts as state 0 did, while 0 itself never changes.
    pub(crate) fn with_state_for_space(&self) -> Option<Self> {
        let Definition::Table(table) = &self.family.definition else { return None };
        let table = table.fills_empty_space().then(|| table.with_state_for_space())?;
        let family = Family::new(self.family.name.clone(), Definition::Table(table));
        Some(Self { family: Arc::new(family), grid: self.grid })
    }

    /// Its definition, if it is spelt as Larger than Life.
    pub(crate) fn larger(&self) -> Option<&larger::Larger> {
        match &self.family.definition {
            Definition::Larger(larger) => Some(larger),
            _ => None,
        }
    }

    /// Whether it is a table or a tree, be it built in or from a file.
    pub(crate) fn is_table(&self) -> bool {
        matches!(self.family.definition, Definition::Table(_))
    }

    /// The text of its rule file, if that came with a pattern.
    pub(crate) fn source(&self) -> Option<&str> {
        if self.family.embedded { self.definition() } else { None }
    }

    pub(crate) fn grid(&self) -> Option<Grid> {
        self.grid
    }

    /// Its spelling without the grid.
    pub(crate) fn name(&self) -> &str {
        &self.family.name
    }

    /// The same rule on the infinite plane, unless it would fill that.
    pub(crate) fn unbounded(&self) -> Self {
        let grid = if self.fills_empty_space() { self.grid } else { None };
        Self { grid, ..self.clone() }
    }

    pub(crate) fn marks(&self) -> Option<Marks> {
        match &self.family.definition {
            Definition::Marked(marked, _) => Some(marked.marks),
            _ => None,
        }
    }

    /// The same rule on the same grid, without its marks.
    pub(crate) fn base(&self) -> Self {
        match &self.family.definition {
            Definition::Marked(_, base) => Self { family: base.clone(), grid: self.grid },
            _ => self.clone(),
        }
    }

    /// Whether it has all eight symmetries of the square.
    pub(crate) fn is_isotropic(&self) -> bool {
        self.symmetries() == Orientation::SQUARE
    }

    /// Whether the background flips every generation: B0 without S8.
    pub(crate) fn is_strobing(&self) -> bool {
        self.family.definition.background() == [true, false]
    }

    /// The next state of a block's centre by the rule's definition, with no allowance for B0.
    /// All cells beyond the block are taken to be 0.
    pub(crate) fn next_state(&self, block: &[u8; 9]) -> u8 {
        self.family.definition.next_state(block)
    }
}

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
        f.write_str(&self.family.name)?;
        self.grid.map_or(Ok(()), |grid| write!(f, ":{grid}"))
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({self})")
    }
}
