//! Random patterns that depend on their seed alone.
//!
//! Cell number i, in reading order, is decided by output i of SplitMix64 (Steele, Lea and Flood),
//! started from the first output for the seed. Its top 32 bits decide whether the cell lives, and
//! its low 32 bits the state. People keep seeds in place of soups, so this must never change.

use crate::context::Context;
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::pattern::{EditOptions, Pattern};
use crate::rule::Rule;
use crate::tree::{LEAF_SIDE, Plane, Tree};

/// The most cells that a soup may cover.
const MAX_AREA: u64 = 1 << 32;

/// How to make a random pattern. The defaults are seed 0, density 0.5 and the rule of Life.
///
/// ```
/// use lifejump::SoupOptions;
///
/// let full = SoupOptions::default().density(1.0).generate(8, 4)?;
/// assert_eq!(full.population(), 32u32.into());
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SoupOptions {
    seed: u64,
    density: f64,
    rule: Rule,
    edit: EditOptions,
}

impl Default for SoupOptions {
    fn default() -> Self {
        Self { seed: 0, density: 0.5, rule: Rule::life(), edit: EditOptions::default() }
    }
}

impl SoupOptions {
    /// The same seed gives the same cells on every machine and in every release.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The chance, from 0 to 1, that a cell is not in state 0. The other states are equally likely.
    #[must_use]
    pub fn density(self, density: f64) -> Self {
        Self { density, ..self }
    }

    /// The rule of the soup.
    #[must_use]
    pub fn rule(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }

    /// Refuses a soup whose tree would pass the memory limit of `context`, and stops for it.
    #[must_use]
    pub fn context(self, context: Context) -> Self {
        Self { edit: self.edit.context(context), ..self }
    }

    /// A soup with its top-left corner at the origin, or in the middle of a bounded grid. It may
    /// cover at most 2^32 cells.
    pub fn generate(&self, width: u32, height: u32) -> Result<Pattern> {
        let (width, height) = (u64::from(width), u64::from(height));
        if !(0.0..=1.0).contains(&self.density) {
            return Err(Error::Invalid(format!("the density {} is not from 0 to 1", self.density)));
        }
        if width * height > MAX_AREA {
            return Err(Error::Limit(format!(
                "a {width}x{height} soup is over the limit of 2^32 cells"
            )));
        }
        let origin = self.origin(width, height)?;
        if width * height == 0 {
            return Ok(Pattern::new(self.rule.clone()));
        }

        let draw = |corner, leaf: &mut [Plane]| self.draw([width, height], corner, leaf);
        let tree =
            Tree::from_leaves([width, height], self.rule.planes(), &self.edit.operation(), draw)?;
        Ok(Pattern::from_tree(tree.shifted(&origin), self.rule.clone()))
    }

    fn origin(&self, width: u64, height: u64) -> Result<Point> {
        let Some(grid) = self.rule.grid() else { return Ok(Point::default()) };
        if (1..width).contains(&grid.width) || (1..height).contains(&grid.height) {
            let rule = &self.rule;
            return Err(Error::Invalid(format!(
                "a {width}x{height} soup does not fit on the grid of {rule}; make it smaller"
            )));
        }
        Ok(Point::new(-((width / 2) as i64), -((height / 2) as i64)))
    }

    /// Fills in the leaf at (`left`, `top`) of a soup of this size.
    fn draw(&self, [width, height]: [u64; 2], [left, top]: [u64; 2], leaf: &mut [Plane]) {
        let start = split_mix(self.seed, 0);
        let threshold = (self.density * 2f64.powi(32)) as u64;
        let live_states = u64::from(self.rule.states()) - 1;
        for y in 0..(height - top).min(LEAF_SIDE as u64) {
            for x in 0..(width - left).min(LEAF_SIDE as u64) {
                let random = split_mix(start, (top + y) * width + left + x);
                let state = 1 + (((random & 0xffff_ffff) * live_states) >> 32);
                let state = u16::from(random >> 32 < threshold) * state as u16;
                for (bit, plane) in leaf.iter_mut().enumerate() {
                    plane[y as usize] |= (state >> bit & 1) << x;
                }
            }
        }
    }
}

/// Output number `index` of SplitMix64 from the state `seed`.
#[inline]
pub(crate) fn split_mix(seed: u64, index: u64) -> u64 {
    let mut z = seed.wrapping_add((index + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

impl Pattern {
    /// A random Life pattern, half full. [`SoupOptions`] offers other densities and rules.
    ///
    /// ```
    /// use lifejump::Pattern;
    ///
    /// assert_eq!(Pattern::soup(16, 16, 7)?, Pattern::soup(16, 16, 7)?);
    /// assert_ne!(Pattern::soup(16, 16, 7)?, Pattern::soup(16, 16, 8)?);
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn soup(width: u32, height: u32, seed: u64) -> Result<Self> {
        SoupOptions::default().seed(seed).generate(width, height)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_generator_is_split_mix_64() {
        assert_eq!(split_mix(0, 0), 0xe220_a839_7b1d_cdaf);
        assert_eq!(split_mix(0, 1), 0x6e78_9e6a_a1b9_65f4);
    }

    #[test]
    fn each_cell_follows_from_the_seed_and_its_number() {
        let soup = Pattern::soup(37, 70, 5).unwrap();
        let alive = |i: u64| split_mix(split_mix(5, 0), i) >> 63 == 0;
        let expected =
            (0..37 * 70).filter(|&i| alive(i)).map(|i| ((i as i64 % 37, i as i64 / 37), 1));
        assert_eq!(crate::testing::cells_of(&soup.tree), expected.collect());
    }

    #[test]
    fn a_soup_uses_every_state_and_fills_an_odd_grid_exactly() {
        let options = SoupOptions::default().rule("345/2/6:T21,10".parse().unwrap()).density(1.0);
        let soup = options.generate(21, 10).unwrap();
        assert_eq!(soup.bounds(), Some(crate::Rect::new(-10, -5, 21, 10)));
        let states: std::collections::BTreeSet<u8> =
            crate::testing::cells_of(&soup.tree).into_values().collect();
        assert!(states.into_iter().eq(1..6));
        assert!(options.generate(22, 10).is_err());
    }
}
