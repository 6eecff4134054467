//! Reading, editing, moving and combining the cells of patterns.

use num_bigint::BigInt;

use super::{EditOptions, Pattern, check_state};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::rule::Rule;
use crate::transform::Orientation;
use crate::tree::build::Scatter;
use crate::tree::{Combine, Transform};

impl EditOptions {
    /// As [`Pattern::from_cells`].
    pub fn pattern_of_cells(
        &self,
        rule: Rule,
        cells: impl IntoIterator<Item = (Point, u8)>,
    ) -> Result<Pattern> {
        let mut scatter = Scatter::with_planes(rule.planes(), self.context.limits.max_memory());
        for (Point { x, y }, state) in cells {
            self.context.tick()?;
            check_state(state, &rule)?;
            scatter.put(&x, &y, state)?;
        }
        Ok(Pattern::from_tree(scatter.finish(&self.context)?, rule))
    }
}

impl Pattern {
    /// The pattern with these cells and states. Of two states for one cell, the later counts.
    ///
    /// ```
    /// use lifejump::{Pattern, Point, Rule};
    ///
    /// let blinker = Pattern::from_cells(Rule::life(), (0..3).map(|x| (Point::new(x, 0), 1)))?;
    /// assert_eq!(blinker.get(2, 0), 1);
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Pattern::set`].
    pub fn from_cells(rule: Rule, cells: impl IntoIterator<Item = (Point, u8)>) -> Result<Self> {
        EditOptions::default().pattern_of_cells(rule, cells)
    }

    /// The state of the cell at (`x`, `y`).
    pub fn get(&self, x: impl Into<BigInt>, y: impl Into<BigInt>) -> u8 {
        self.tree.get(&Point::new(x, y))
    }

    /// Gives `state` to the cell at (`x`, `y`). That makes one new path through the tree, and
    /// shares the rest with the pattern's clones.
    ///
    /// # Errors
    /// [`Invalid`](crate::Error::Invalid) if the rule lacks `state`, and
    /// [`Limit`](crate::Error::Limit) if the pattern would be more than 2^65600 cells wide.
    pub fn set(&mut self, x: impl Into<BigInt>, y: impl Into<BigInt>, state: u8) -> Result<()> {
        check_state(state, &self.rule)?;
        self.tree.set(&Point::new(x, y), state)
    }

    /// Every cell whose state is not 0, with that state. They are found as they are asked for, in
    /// no particular order.
    pub fn cells(&self) -> impl Iterator<Item = (Point, u8)> + use<'_> {
        self.tree.cells_in(&self.tree.extent())
    }

    /// Those of [`Pattern::cells`] that lie inside `rect`. The others cost nothing.
    ///
    /// ```
    /// use lifejump::{Pattern, Point, Rect};
    ///
    /// let row: Pattern = "1000o!".parse()?;
    /// let cells: Vec<_> = row.cells_in(&Rect::new(999, -5, 10, 10)).collect();
    /// assert_eq!(cells, [(Point::new(999, 0), 1)]);
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn cells_in(&self, rect: &Rect) -> impl Iterator<Item = (Point, u8)> + use<'_> {
        self.tree.cells_in(rect)
    }

    /// The pattern without the cells outside `rect`.
    ///
    /// # Errors
    /// [`Memory`](crate::Error::Memory) if the new tree would be too large.
    pub fn crop(&self, rect: &Rect) -> Result<Self> {
        EditOptions::default().crop(self, rect)
    }

    /// The pattern moved `dx` cells to the right and `dy` down. It shares this one's tree.
    #[must_use]
    pub fn shifted(&self, dx: impl Into<BigInt>, dy: impl Into<BigInt>) -> Self {
        let offset = Point::new(dx, dy);
        let header_box = self.shifted_box(&offset);
        Self { header_box, ..self.with_tree(self.tree.shifted(&offset)) }
    }

    /// The pattern with the top-left corner of its bounds at (`x`, `y`). It shares this one's tree.
    #[must_use]
    pub fn at(&self, x: impl Into<BigInt>, y: impl Into<BigInt>) -> Self {
        match self.bounds() {
            Some(bounds) => self.shifted(x.into() - bounds.x, y.into() - bounds.y),
            None => self.clone(),
        }
    }

    /// The pattern rotated or reflected about the cell (0, 0). The rule stays as it is.
    ///
    /// ```
    /// use lifejump::{Pattern, Transform};
    ///
    /// let row: Pattern = "3o!".parse()?;
    /// assert_eq!(row.transformed(Transform::Rotate90)?, "o$o$o!".parse()?);
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Memory`](crate::Error::Memory) if the new tree would be too large.
    pub fn transformed(&self, transform: Transform) -> Result<Self> {
        EditOptions::default().transformed(self, transform)
    }

    /// Like [`transformed`](Self::transformed), but also by a turn or a mirror of hexagons.
    /// [`Rule::symmetries`](crate::Rule::symmetries) lists those that keep its behaviour.
    ///
    /// # Errors
    /// [`Memory`](crate::Error::Memory) if the new tree would be too large, and
    /// [`Limit`](crate::Error::Limit) for over 2^26 cells in an orientation that the square lacks.
    pub fn oriented(&self, orientation: Orientation) -> Result<Self> {
        EditOptions::default().oriented(self, orientation)
    }

    /// The cells that are in either pattern.
    ///
    /// Here and in the other three ways to combine patterns, the result has the rule, generation,
    /// name and comments of `self`, and a cell that is in both keeps its state from `self`. Adding a
    /// small pattern to a large one, or taking it away, costs only what it changes.
    ///
    /// ```
    /// use lifejump::{BigInt, Pattern};
    ///
    /// let block: Pattern = "2o$2o!".parse()?;
    /// let pair = block.union(&block.shifted(BigInt::from(10).pow(100), 0))?;
    /// assert_eq!(pair.population(), 8u8.into());
    /// assert_eq!(pair.intersection(&block)?, block);
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Invalid`](crate::Error::Invalid) if `other` has a state that this rule lacks, and
    /// [`Memory`](crate::Error::Memory) or [`Limit`](crate::Error::Limit) if the result is too large.
    pub fn union(&self, other: &Self) -> Result<Self> {
        EditOptions::default().combine(self, other, Combine::Union)
    }

    /// The cells that are in both patterns.
    ///
    /// # Errors
    /// [`Memory`](crate::Error::Memory) if the result is too large.
    pub fn intersection(&self, other: &Self) -> Result<Self> {
        EditOptions::default().combine(self, other, Combine::Intersection)
    }

    /// The cells that are in this pattern and not in `other`.
    ///
    /// # Errors
    /// [`Memory`](crate::Error::Memory) if the result is too large.
    pub fn difference(&self, other: &Self) -> Result<Self> {
        EditOptions::default().combine(self, other, Combine::Difference)
    }

    /// The cells that are in exactly one of the patterns, whatever their states.
    ///
    /// # Errors
    /// As for [`Pattern::union`].
    pub fn xor(&self, other: &Self) -> Result<Self> {
        EditOptions::default().combine(self, other, Combine::Xor)
    }
}
