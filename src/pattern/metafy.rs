//! A pattern drawn with a tile for each of its cells.

use std::num::NonZeroU64;

use super::{EditOptions, Pattern};
use crate::error::{Error, Result};
use crate::tree::{Combine, Tree};

impl EditOptions {
    /// As [`Pattern::metafy`].
    pub fn metafy(
        &self,
        pattern: &Pattern,
        dead: &Pattern,
        alive: &Pattern,
        pitch: u64,
    ) -> Result<Pattern> {
        let pitch = NonZeroU64::new(pitch).ok_or(Error::Invalid("the pitch cannot be 0".into()))?;
        dead.check_can_join(alive)?;
        if let Some(state) = pattern.tree.states_used().into_iter().find(|&state| state > 1) {
            let cause = format!("a cell has state {state}, but there are tiles only for 0 and 1");
            return Err(Error::Invalid(cause));
        }
        let (allowance, planes) = (self.allowance(), dead.rule.planes());
        let Some(bounds) = pattern.bounds() else { return Ok(dead.bare(Tree::empty(planes))) };
        let cells = pattern.tree.occupied()?;
        let gaps =
            Tree::filled(&bounds, 1, 1)?.combine_within(&cells, Combine::Difference, allowance)?;
        let places = if pattern.background_is_alive() { [cells, gaps] } else { [gaps, cells] };
        let mut pairs = Vec::new();
        for (places, tile) in places.iter().zip([dead, alive]).filter(|(_, tile)| !tile.is_empty())
        {
            pairs.push([places.scaled(pitch, allowance)?, tile.tree.clone()]);
        }
        Ok(dead.bare(Tree::convolve(&pairs, planes, allowance)?))
    }
}

impl Pattern {
    /// Replaces each cell (x, y) within the bounds by `dead` or `alive`, moved by (`pitch` x,
    /// `pitch` y). The result has the rule of the tiles. Tiles may overlap, and then the highest
    /// state wins.
    ///
    /// ```
    /// use lifejump::Pattern;
    ///
    /// let row: Pattern = "obo!".parse()?;
    /// assert_eq!(row.metafy(&"o!".parse()?, &"3o!".parse()?, 4)?, "3obo3b3o!".parse()?);
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Invalid`] if `pitch` is 0, the tiles have different rules, or a cell of this
    /// pattern has a state above 1, and [`Error::Memory`] if the result is too large.
    pub fn metafy(&self, dead: &Self, alive: &Self, pitch: u64) -> Result<Self> {
        EditOptions::default().metafy(self, dead, alive, pitch)
    }
}
