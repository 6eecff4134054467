//! A pattern drawn with a tile for each of its cells.

use std::collections::HashSet;
use std::num::NonZeroU64;

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::pattern::{EditOptions, Pattern};
use crate::rule::Topology;
use crate::tree::{Combine, Tree};
use crate::universe::Universe;

/// How long a pattern is run to see whether it leaves its tiles, in cells times generations.
const WORK_LIMIT: u64 = 1 << 23;
/// What one step counts as, at least and at most. The latter gives any pattern a few generations.
const LEAST_WORK: u64 = WORK_LIMIT >> 12;
const MOST_WORK: u64 = WORK_LIMIT >> 3;

/// Which cells of a pattern become tiles.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Coverage {
    /// Those within its bounds, its [header's box](Pattern::header_box) and its bounded grid, and so
    /// many more on each side.
    Margin(BigUint),
    /// Exactly these.
    Window(Rect),
}

impl Default for Coverage {
    fn default() -> Self {
        Self::Margin(BigUint::ZERO)
    }
}

impl Coverage {
    fn area(&self, pattern: &Pattern) -> Option<Rect> {
        match self {
            Self::Window(window) => Some(window.clone()),
            Self::Margin(margin) => {
                let Rect { x, y, width, height } = own_area(pattern)?;
                let both_sides = margin * 2u8;
                let margin = BigInt::from(margin.clone());
                Some(Rect::new(x - &margin, y - &margin, width + &both_sides, height + &both_sides))
            }
        }
    }
}

/// The rectangle around a pattern's cells and its header's box, or its grid along a bounded axis.
fn own_area(pattern: &Pattern) -> Option<Rect> {
    let Some(grid) = pattern.rule.grid() else {
        return pattern.header_box().cloned().or_else(|| pattern.bounds());
    };
    let mut area = Rect::new(grid.left(), grid.top(), grid.width, grid.height);
    if grid.width == 0 || grid.height == 0 {
        let drawn = pattern.header_box().cloned().or_else(|| pattern.bounds())?;
        if grid.width == 0 {
            area.x = drawn.x;
            area.width = drawn.width;
        } else {
            area.y = drawn.y;
            area.height = drawn.height;
        }
    }
    Some(pattern.bounds().map_or(area.clone(), |bounds| bounds.enclosing(&area)))
}

/// What [`EditOptions::metafy_over`] makes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Metafied {
    /// The tiles.
    pub pattern: Pattern,
    /// The cells that became tiles, if any did.
    pub area: Option<Rect>,
    /// After how many generations of its own rule the pattern first has a cell without a tile.
    ///
    /// It is run until it repeats, or for some millions of cells times generations, and at least 8
    /// generations. If the dead tile is empty, every cell has a tile.
    pub leaves_after: Option<u64>,
}

impl Metafied {
    /// What a user should know if the pattern leaves the tiles.
    pub fn note(&self) -> Option<String> {
        let Rect { width, height, .. } = self.area.as_ref()?;
        let count = self.leaves_after?;
        let unit = if count == 1 { "generation" } else { "generations" };
        Some(format!("the pattern will leave the {width} x {height} tiles after {count} {unit}"))
    }
}

impl EditOptions {
    /// As [`Pattern::metafy`].
    pub fn metafy(
        &self,
        pattern: &Pattern,
        dead: &Pattern,
        alive: &Pattern,
        pitch: u64,
    ) -> Result<Pattern> {
        self.tiled(pattern, own_area(pattern).as_ref(), dead, alive, pitch)
    }

    /// As [`Pattern::metafy`] for the cells that `coverage` names, and tells when the pattern will
    /// leave them.
    ///
    /// ```
    /// use lifejump::{Coverage, EditOptions, Pattern};
    ///
    /// let glider: Pattern = "bo$2bo$3o!".parse()?;
    /// let (dead, alive) = ("o!".parse()?, "2o$2o!".parse()?);
    /// let margin = Coverage::Margin(2u8.into());
    /// let made = EditOptions::default().metafy_over(&glider, &dead, &alive, 4, &margin)?;
    /// assert_eq!(made.pattern.population(), (44u8 + 5 * 4).into());
    /// assert_eq!(made.leaves_after, Some(9));
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn metafy_over(
        &self,
        pattern: &Pattern,
        dead: &Pattern,
        alive: &Pattern,
        pitch: u64,
        coverage: &Coverage,
    ) -> Result<Metafied> {
        let area = coverage.area(pattern);
        let inside = match coverage {
            Coverage::Window(window) => self.crop(pattern, window)?,
            Coverage::Margin(_) => pattern.clone(),
        };
        let tiles = self.tiled(&inside, area.as_ref(), dead, alive, pitch)?;
        let leaves_after = match &area {
            Some(area) if !dead.is_empty() => match self.leaves_after(inside, area) {
                // The tiles are right even if there is no room to run the pattern.
                Err(Error::Memory { .. } | Error::Limit(_)) => None,
                outcome => outcome?,
            },
            _ => None,
        };
        Ok(Metafied { pattern: tiles, area, leaves_after })
    }

    /// The tiles for `area`, which holds all the cells of `pattern`.
    fn tiled(
        &self,
        pattern: &Pattern,
        area: Option<&Rect>,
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
        let planes = dead.rule.planes();
        let Some(area) = area else { return Ok(dead.bare(Tree::empty(planes))) };
        let (of_cells, of_gaps) =
            if pattern.background_is_alive() { (dead, alive) } else { (alive, dead) };

        // Each tree that is kept leaves less room for the next.
        let cells = pattern.tree.occupied(&self.context)?;
        let mut context = cells.room_in(&self.operation());
        let mut pairs = Vec::new();
        if !of_gaps.is_empty() {
            let all = Tree::filled(area, 1, 1)?;
            let gaps = all.combine_within(&cells, Combine::Difference, &context)?;
            let places = gaps.scaled(pitch, &gaps.room_in(&context))?;
            context = places.room_in(&context);
            pairs.push([places, of_gaps.tree.clone()]);
        }
        if !of_cells.is_empty() {
            let places = cells.scaled(pitch, &context)?;
            context = places.room_in(&context);
            pairs.push([places, of_cells.tree.clone()]);
        }
        Ok(dead.bare(Tree::convolve(&pairs, planes, &context)?))
    }

    /// See [`Metafied::leaves_after`].
    fn leaves_after(&self, mut pattern: Pattern, area: &Rect) -> Result<Option<u64>> {
        // Where tiles end, they act as the edge of a bounded plane does. They join no edges.
        let is_plane = pattern.rule.grid().is_some_and(|grid| grid.topology == Topology::Plane);
        if !is_plane || own_area(&pattern).as_ref() != Some(area) {
            pattern.rule = pattern.rule.unbounded();
        }
        let range = u64::from(pattern.rule.range());
        let mut universe = Universe::with_context(pattern, self.context.for_part());
        let mut seen = HashSet::new();
        let mut elapsed = 0;
        let mut work = 0;
        loop {
            let now = universe.pattern()?;
            let Some(bounds) = now.bounds() else { return Ok(None) };
            let Some(clearance) = clearance(&bounds, area) else { return Ok(Some(elapsed)) };
            let is_new = seen.insert((bounds, now.digest(), now.background_is_alive()));
            if !is_new || work >= WORK_LIMIT {
                return Ok(None);
            }
            // Nothing can cross the clearance before the last generation of this step. The step
            // at most doubles the time so far, so that the population is a fair guide to its work.
            let population = now.population().to_u64().unwrap_or(u64::MAX).min(MOST_WORK);
            let affordable = (WORK_LIMIT - work).div_ceil(population);
            let step = (clearance / range).min(elapsed).saturating_add(1).min(affordable);
            drop(now);
            universe.advance(step)?;
            elapsed += step;
            work += (step * population).max(LEAST_WORK);
        }
    }
}

/// The fewest cells between `bounds` and an edge of `area`, unless it reaches outside.
fn clearance(bounds: &Rect, area: &Rect) -> Option<u64> {
    let across = (&bounds.x - &area.x).min(area.right() - bounds.right());
    let down = (&bounds.y - &area.y).min(area.bottom() - bounds.bottom());
    let least = across.min(down).to_biguint()?;
    Some(least.to_u64().unwrap_or(u64::MAX))
}

impl Pattern {
    /// Replaces each cell (x, y) within the bounds, the [header's box](Self::header_box) and the
    /// bounded grid by `dead` or `alive`, moved by (`pitch` x, `pitch` y). The result has the rule of
    /// the tiles. Tiles may overlap, and then the highest state wins. For more or fewer tiles, see
    /// [`EditOptions::metafy_over`].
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::picture;

    const GLIDER: &str = "bo$2bo$3o!";

    fn margin(cells: u32) -> Coverage {
        Coverage::Margin(cells.into())
    }

    /// With these tiles the result is the area, filled.
    fn cover(pattern: &Pattern, coverage: &Coverage) -> Metafied {
        let dot = picture(["o"]);
        EditOptions::default().metafy_over(pattern, &dot, &dot, 1, coverage).unwrap()
    }

    #[test]
    fn each_cell_gets_its_tile() {
        let cells = picture(["o.", ".o"]).shifted(-1, 0);
        let (dead, alive) = (picture(["o"]), picture(["oo"]));
        let expected = picture(["oo.o.", ".....", ".....", "o..oo"]).shifted(-3, 0);
        assert_eq!(cells.metafy(&dead, &alive, 3).unwrap(), expected);
        assert!(matches!(cells.metafy(&dead, &alive, 0), Err(Error::Invalid(_))));
    }

    #[test]
    fn tiles_cover_the_box_the_grid_the_margin_or_the_window() {
        let window = Rect::new(1, -1, 9, 3);
        for (text, coverage, area, leaves_after) in [
            ("3o!", margin(0), Rect::new(0, 0, 3, 1), Some(1)),
            ("3o!", margin(1), Rect::new(-1, -1, 5, 3), None),
            ("x = 5, y = 5\n2$b3o!", margin(0), Rect::new(0, 0, 5, 5), None),
            ("x = 5, y = 5\n!", margin(1), Rect::new(-1, -1, 7, 7), None),
            ("x = 3, y = 1, rule = B3/S23:T0,6\n3o!", margin(0), Rect::new(-1, -3, 3, 6), None),
            ("x = 3, y = 1, rule = B3/S23:P3,1\n3o!", margin(0), Rect::new(-1, 0, 3, 1), None),
            (
                "x = 3, y = 3, rule = B3/S23:T8,8\nbo$2bo$3o!",
                margin(0),
                Rect::new(-4, -4, 8, 8),
                Some(9),
            ),
            ("4o!", Coverage::Window(window.clone()), window, None),
        ] {
            let made = cover(&text.parse().unwrap(), &coverage);
            assert_eq!(made.pattern.population(), &area.width * &area.height, "{text}");
            assert_eq!(made.pattern.bounds(), Some(area), "{text}");
            assert_eq!(made.leaves_after, leaves_after, "{text}");
        }
    }

    #[test]
    fn the_first_generation_outside_is_found_as_single_steps_find_it() {
        for (seed, rule) in (0..12).zip(["Life", "B2/S", "R2,C2,S6-9,B7-8"].iter().cycle()) {
            let soup = Pattern::soup(9, 9, seed).unwrap().with_rule(rule.parse().unwrap()).unwrap();
            let made = cover(&soup, &margin(seed as u32));
            let area = made.area.unwrap();
            let mut universe = Universe::new(soup);
            let outside = (1..600).find(|_| {
                universe.advance(1).unwrap();
                universe.bounds().unwrap().is_some_and(|bounds| bounds.enclosing(&area) != area)
            });
            assert_eq!(made.leaves_after, outside, "{seed}");
        }
        assert_eq!(cover(&GLIDER.parse().unwrap(), &margin(10_000)).leaves_after, Some(40_001));
    }
}
