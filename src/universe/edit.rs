//! Changes the cells of a running universe.
//!
//! An edit leaves the other cells where they lie within the tree's nodes, so the memo still knows them.

use num_bigint::BigInt;

use super::Universe;
use crate::error::Result;
use crate::geometry::Rect;
use crate::pattern::{EditOptions, Pattern};
use crate::tree::{Combine, Tree};

impl Universe {
    /// Gives `state` to the cell at (`x`, `y`), as [`Pattern::set`] does.
    ///
    /// Like [`paste`](Self::paste) and [`clear`](Self::clear), this keeps the generation and all
    /// that was computed. The first edit after an advance copies the cells out of the engine; the
    /// others cost only what they change.
    ///
    /// ```
    /// use lifejump::{Rect, Universe};
    ///
    /// let mut universe = Universe::new("bo$2bo$3o!".parse()?);
    /// universe.advance(40)?;
    /// universe.paste(&"2o!".parse()?)?;
    /// universe.set(2, 0, 1)?;
    /// universe.clear(&Rect::new(10, 10, 3, 3))?;
    /// assert_eq!(universe.pattern()?, "3o!".parse()?);
    /// assert_eq!(*universe.generation(), 40u8.into());
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn set(&mut self, x: impl Into<BigInt>, y: impl Into<BigInt>, state: u8) -> Result<()> {
        let mut pattern = self.pattern()?;
        pattern.set(x, y, state)?;
        self.load(pattern);
        Ok(())
    }

    /// Gives each cell of `part` the state that it has there. Where `part` has state 0, nothing changes.
    ///
    /// # Errors
    /// As for [`Pattern::union`].
    pub fn paste(&mut self, part: &Pattern) -> Result<()> {
        let edits = self.edits();
        let rest = edits.combine(&self.pattern()?, part, Combine::Difference)?;
        self.load(edits.combine(&rest, part, Combine::Union)?);
        Ok(())
    }

    /// Gives state 0 to every cell inside `rect`.
    pub fn clear(&mut self, rect: &Rect) -> Result<()> {
        let pattern = self.pattern()?;
        let inside = Tree::filled(rect, 1, 1)?;
        let tree =
            pattern.tree.combine_within(&inside, Combine::Difference, &self.edits().operation())?;
        self.load(Pattern { tree, ..pattern });
        Ok(())
    }

    /// Operations on trees, within this universe's context.
    pub(crate) fn edits(&self) -> EditOptions {
        EditOptions::default().context(self.context().clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::context::Limits;
    use crate::geometry::Point;
    use crate::host::tuning::Method;

    #[test]
    fn a_paste_replaces_states_and_a_refused_one_changes_nothing() {
        let wires = |cells: &[(i32, u8)]| {
            let cells = cells.iter().map(|&(x, state)| (Point::new(x, 0), state));
            Pattern::from_cells("WireWorld".parse().unwrap(), cells).unwrap()
        };
        let mut universe = Universe::new(wires(&[(0, 3), (1, 3), (2, 3)]));
        universe.paste(&wires(&[(0, 1), (3, 3)])).unwrap();
        assert_eq!(universe.pattern().unwrap(), wires(&[(0, 1), (1, 3), (2, 3), (3, 3)]));
        let mut life = Universe::new("3o!".parse().unwrap());
        assert!(life.paste(&wires(&[(0, 3)])).is_err());
        assert_eq!(life.population().unwrap(), 3u8.into());
    }

    #[test]
    fn the_memo_still_knows_the_cells_that_edits_left_alone() {
        let mut limits = Limits::default().threads(1);
        limits.tuning.method = Some(Method::HashLife);
        // Pentadecathlons, no two of which lie alike within the nodes.
        let oscillator: Pattern = "xp15_4r4z4r4".parse().unwrap();
        let mut field = Pattern::default();
        for i in 0..40 {
            field = field.union(&oscillator.shifted(i % 7 * 41, i / 7 * 43 + i % 7)).unwrap();
        }
        let mut universe = Universe::with_limits(field.clone(), limits);
        let cost_of_advance = |universe: &mut Universe| {
            let before = universe.cost();
            universe.advance(240).unwrap();
            universe.cost() - before
        };
        let cold = cost_of_advance(&mut universe);

        let block = "2o$2o!".parse::<Pattern>().unwrap().at(-77, -5);
        universe.paste(&block).unwrap();
        universe.clear(&Rect::new(0, 0, 12, 12)).unwrap();
        universe.set(-333, 7, 1).unwrap();
        let warm = cost_of_advance(&mut universe);
        assert!(warm < cold / 4, "{warm} against {cold}");
        let expected = field.difference(&oscillator).unwrap().union(&block).unwrap();
        assert_eq!(universe.pattern().unwrap(), expected);
        assert_eq!(*universe.generation(), 480u32.into());
    }
}
