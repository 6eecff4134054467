//! Steps a short list of cells by looking each block up in the rule's table.
//!
//! It needs nothing prepared, and takes time for the cells alone, however far apart they are.

use crate::analysis::cells::{self, Cell};
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::pattern::Pattern;
use crate::rule::{Rule, Transitions, Truth};

/// A cell as `y * ROW + x`, so that cells sort in reading order and move by one addition.
pub type Position = i64;

const ROW: i64 = 1 << 32;
/// No coordinate may pass this.
pub const REACH: u64 = 1 << 29;
/// Stands for the cell after the last.
const END: Position = i64::MAX / 2;
/// In a block, the cells of the left and middle columns.
const FIRST_COLUMNS: usize = 0b011_011_011;

pub fn position(cell: &Cell) -> Position {
    cell.y * ROW + cell.x
}

pub fn cell(position: Position) -> Cell {
    let y = (position + ROW / 2).div_euclid(ROW);
    Cell { y, x: position - y * ROW, state: 1 }
}

/// The cells of one generation that differ from the background.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Generation {
    /// In order.
    pub cells: Vec<Position>,
    /// Whether the background flashes, and is alive now.
    pub is_odd: bool,
}

impl Generation {
    /// The cells of `pattern`, with the corner of their box at (0, 0).
    pub fn of(pattern: &Pattern) -> Result<Self> {
        let most = (REACH / 4).into();
        let is_near = pattern.bounds().is_none_or(|it| it.width <= most && it.height <= most);
        match cells::list(&pattern.at(0, 0), cells::MAX_CELLS) {
            Some(cells) if is_near => Ok(Self {
                cells: cells.iter().map(position).collect(),
                is_odd: pattern.rule().is_strobing() && pattern.generation().bit(0),
            }),
            _ => Err(Error::Limit(
                "a pattern to explore can have at most 2^22 cells, and be 2^27 across".into(),
            )),
        }
    }

    /// Its cells at generation 0 of `rule`.
    pub fn pattern(&self, rule: Rule) -> Result<Pattern> {
        Pattern::from_cells(rule, self.list().iter().map(|cell| (Point::new(cell.x, cell.y), 1)))
    }

    /// How far `self` has to move to be `later`, if they are alike and not empty.
    pub fn offset_to(&self, later: &Self) -> Option<Position> {
        let offset = later.cells.first()? - self.cells.first()?;
        let is_alike = self.is_odd == later.is_odd
            && self.cells.len() == later.cells.len()
            && self.cells.iter().zip(&later.cells).all(|(cell, moved)| cell + offset == *moved);
        is_alike.then_some(offset)
    }

    pub fn list(&self) -> Vec<Cell> {
        self.cells.iter().copied().map(cell).collect()
    }
}

/// One rule, with working memory.
pub struct Stepper {
    /// One for each phase of the background.
    tables: Vec<Truth>,
    spare: Vec<Position>,
}

impl Stepper {
    pub fn new(rule: Transitions) -> Self {
        Self { tables: rule.tables(), spare: Vec::new() }
    }

    pub fn is_strobing(&self) -> bool {
        self.tables.len() == 2
    }

    /// Slides a block along every row that is at or next to a cell, and leaps over what is empty.
    pub fn step(&mut self, generation: &mut Generation) {
        let table = &self.tables[usize::from(generation.is_odd)];
        let cells = &mut generation.cells;
        // Each cell is in nine blocks.
        let next = &mut self.spare;
        next.resize(9 * cells.len() + 1, 0);
        cells.push(END);

        // The first cells that have not yet entered the block's top, middle and bottom rows.
        let mut top = 0;
        let mut middle = 0;
        let mut bottom = 0;
        // The block, and the place of its right column.
        let mut block = 0;
        let mut right = 0;
        let mut count = 0;
        loop {
            let heads = [cells[top] + ROW, cells[middle], cells[bottom] - ROW];
            block = block >> 1 & FIRST_COLUMNS;
            right = if block == 0 { heads[0].min(heads[1]).min(heads[2]) } else { right + 1 };
            if right == END - ROW {
                break;
            }
            // Whether a cell is there is as good as random, so nothing branches on it.
            let [above, beside, below] = heads.map(|head| usize::from(head == right));
            top += above;
            middle += beside;
            bottom += below;
            block |= above << 2 | beside << 5 | below << 8;
            next[count] = right - 1;
            count += usize::from(table.get(block));
        }
        next.truncate(count);
        std::mem::swap(cells, next);
        generation.is_odd ^= self.is_strobing();
    }
}
