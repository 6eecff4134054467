//! Patterns to and from arrays with a byte for each cell.

use super::{EditOptions, Pattern, check_state};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::rule::Rule;
use crate::tree::Tree;

/// About the cells that are written to an array between two polls, in whole rows.
const BAND_CELLS: usize = 1 << 22;

impl EditOptions {
    /// As [`Pattern::from_array`].
    pub fn pattern_of_array(&self, rule: Rule, width: usize, states: &[u8]) -> Result<Pattern> {
        if !states.len().is_multiple_of(width) {
            let count = states.len();
            return Err(Error::Invalid(format!("{count} cells are not whole rows of {width}")));
        }
        if states.is_empty() {
            return Ok(Pattern::new(rule));
        }
        check_state(states.iter().fold(0, |most, &state| most.max(state)), &rule)?;
        Ok(Pattern::from_tree(
            Tree::from_array(states, width, rule.planes(), &self.operation())?,
            rule,
        ))
    }

    /// As [`Pattern::to_array`].
    pub fn array_of(&self, pattern: &Pattern, rect: &Rect) -> Result<Vec<u8>> {
        let Rect { x, y, width, height } = rect;
        let too_large =
            || Error::Limit(format!("an array of {width} x {height} cells does not fit in memory"));
        let area = usize::try_from(width * height).map_err(|_| too_large())?;
        if area as u64 > self.context.limits.memory_to_try() {
            return Err(too_large());
        }
        let mut states = Vec::new();
        states.try_reserve_exact(area).map_err(|_| too_large())?;
        let (Ok(width), 1..) = (usize::try_from(width), area) else { return Ok(states) };
        while states.len() < area {
            self.context.poll()?;
            let done = states.len();
            states.resize(area.min(done + BAND_CELLS.next_multiple_of(width)), 0);
            let corner = Point::new(x.clone(), y + done / width);
            pattern.tree.copy_to_array(&corner, width, &mut states[done..]);
        }
        Ok(states)
    }
}

impl Pattern {
    /// The pattern whose states are given in rows of `width`, from the cell (0, 0).
    ///
    /// ```
    /// use lifejump::{Pattern, Rect, Rule};
    ///
    /// let glider = Pattern::from_array(Rule::life(), 3, &[0, 1, 0, 0, 0, 1, 1, 1, 1])?;
    /// assert_eq!(glider, "bo$2bo$3o!".parse()?);
    /// assert_eq!(glider.to_array(&Rect::new(1, 1, 3, 2))?, [0, 1, 0, 1, 1, 0]);
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Invalid`] if the last row is not whole, or the rule lacks one of the states.
    pub fn from_array(rule: Rule, width: usize, states: &[u8]) -> Result<Self> {
        EditOptions::default().pattern_of_array(rule, width, states)
    }

    /// The state of every cell in `rect`, row by row.
    ///
    /// # Errors
    /// [`Error::Limit`], before anything is allocated, if the array would not fit in memory.
    pub fn to_array(&self, rect: &Rect) -> Result<Vec<u8>> {
        EditOptions::default().array_of(self, rect)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_array_of_several_bands_has_each_cell_in_its_place() {
        let (width, height) = (3001, 3000);
        let seam = BAND_CELLS.div_ceil(width);
        let cells =
            [(0, 0), (width - 1, seam - 1), (0, seam), (7, 2 * seam), (width - 1, height - 1)];
        let live = cells.map(|(x, y)| (Point::new(x as i64 - 5, y as i64 - 9), 1));
        let pattern = Pattern::from_cells(Rule::life(), live).unwrap();
        let mut expected = vec![0; width * height];
        cells.iter().for_each(|(x, y)| expected[y * width + x] = 1);
        assert!(pattern.to_array(&Rect::new(-5, -9, width, height)).unwrap() == expected);
    }
}
