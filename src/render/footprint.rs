//! The part of a picture's plane that some cells take up.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

use super::sample::{Axis, sample};
use super::summary::Summaries;
use crate::context::Context;
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::pattern::Pattern;

/// A hexagonal pattern is measured in at most this many steps a side.
const STEPS: u32 = 512;

/// An upright rectangle in a picture. Among squares it is a rectangle of cells. Among hexagons x
/// counts half cells, and the cell (x, y) starts at 2x - y.
#[derive(Clone, Debug)]
pub struct Footprint {
    pub rect: Rect,
    pub hexagonal: bool,
}

impl Footprint {
    /// The least area that holds `cells`.
    pub fn of_rect(cells: &Rect, hexagonal: bool) -> Self {
        let mut rect = cells.clone();
        if hexagonal {
            rect.x = 2 * &cells.x - (cells.bottom() - 1);
            rect.width = (2u8 * &cells.width + &cells.height).max(1u8.into()) - 1u8;
        }
        Self { rect, hexagonal }
    }

    /// The area of a pattern's cells, if it has any. The bounds of a round hexagonal pattern would
    /// make it half as wide again, so its cells are looked at.
    pub fn of_pattern(
        pattern: &Pattern,
        hexagonal: bool,
        context: &Context,
    ) -> Result<Option<Self>> {
        let Some(bounds) = pattern.bounds() else { return Ok(None) };
        if !hexagonal {
            return Ok(Some(Self { rect: bounds, hexagonal }));
        }
        let summaries = Summaries::of(&pattern.tree, context)?;
        Ok(Self::of_hexagons(pattern, bounds, &summaries))
    }

    fn of_hexagons(pattern: &Pattern, bounds: Rect, summaries: &Summaries) -> Option<Self> {
        let step = (&bounds.width).max(&bounds.height).div_ceil(&STEPS.into());
        let axis = |start: &BigInt, cells: &BigUint| Axis {
            start: start.clone(),
            tiles: cells.div_ceil(&step).try_into().unwrap_or_default(),
        };
        let axes = [axis(&bounds.x, &bounds.width), axis(&bounds.y, &bounds.height)];
        let tiles = sample(&pattern.tree, summaries, &axes, &step).states;
        let columns = axes[0].tiles as i64;
        let lit = (0i64..).zip(&tiles).filter(|(_, state)| **state != 0);
        let starts = lit.map(|(tile, _)| 2 * (tile % columns) - tile / columns);
        let (left, right) = (starts.clone().min()?, starts.max()?);
        let mut area =
            Self::of_rect(&Rect::new(bounds.x, bounds.y, step.clone(), step.clone()), true);
        area.rect.x += left * BigInt::from(step.clone());
        area.rect.width += right.abs_diff(left) * step;
        area.rect.height = bounds.height;
        Some(area)
    }

    /// The area as a camera sees it that has moved `offset` / `divisor` cells.
    pub fn seen_from(&self, offset: &Point, divisor: &BigUint) -> Self {
        let across = if self.hexagonal { 2 * &offset.x - &offset.y } else { offset.x.clone() };
        let divisor = BigInt::from(divisor.clone());
        // The camera may stand between two cells.
        let [near, far] = [Integer::div_floor, Integer::div_ceil].map(|round| {
            let x = &self.rect.x - round(&across, &divisor);
            let y = &self.rect.y - round(&offset.y, &divisor);
            Self { rect: Rect { x, y, ..self.rect.clone() }, ..*self }
        });
        near.hull(&far)
    }

    /// The least area that holds both.
    pub fn hull(&self, other: &Self) -> Self {
        Self { rect: self.rect.enclosing(&other.rect), ..*self }
    }
}
