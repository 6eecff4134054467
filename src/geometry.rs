//! Places on the plane. x grows to the right and y downwards, and no coordinate of a [`Point`] or a
//! [`Rect`] can overflow. An `Area` is for work near one such point, where 64 bits are enough.

use num_bigint::{BigInt, BigUint};

use crate::error::{Error, Result};

/// No count may have more bits than this, which allows a little over 10^19728.
pub(crate) const MAX_BITS: u64 = 1 << 16;

/// `count` as a number of generations, unless it is negative or past the limit.
pub(crate) fn checked_count(count: BigInt) -> Result<BigUint> {
    if count.bits() > MAX_BITS {
        return Err(Error::Limit(format!("the generation is past the limit of 2^{MAX_BITS}")));
    }
    count.try_into().map_err(|_| Error::Invalid("a generation count cannot be negative".into()))
}

/// A cell's position, or the offset between two cells.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "editor", derive(serde::Serialize, serde::Deserialize))]
pub struct Point {
    /// The column, growing to the right.
    pub x: BigInt,
    /// The row, growing downwards.
    pub y: BigInt,
}

impl Point {
    /// The point in column `x` and row `y`.
    pub fn new(x: impl Into<BigInt>, y: impl Into<BigInt>) -> Self {
        Self { x: x.into(), y: y.into() }
    }
}

/// A rectangle of cells.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "editor", derive(serde::Serialize, serde::Deserialize))]
pub struct Rect {
    /// The left-most column.
    pub x: BigInt,
    /// The top-most row.
    pub y: BigInt,
    /// The number of columns.
    pub width: BigUint,
    /// The number of rows.
    pub height: BigUint,
}

impl Rect {
    /// The rectangle with its top-left cell at (`x`, `y`). A negative size counts as zero.
    pub fn new(
        x: impl Into<BigInt>,
        y: impl Into<BigInt>,
        width: impl Into<BigInt>,
        height: impl Into<BigInt>,
    ) -> Self {
        let size = |size: BigInt| size.try_into().unwrap_or_default();
        Self { x: x.into(), y: y.into(), width: size(width.into()), height: size(height.into()) }
    }

    /// The first column to the right of the rectangle.
    pub(crate) fn right(&self) -> BigInt {
        &self.x + BigInt::from(self.width.clone())
    }

    /// The first row below the rectangle.
    pub(crate) fn bottom(&self) -> BigInt {
        &self.y + BigInt::from(self.height.clone())
    }

    /// The cell in its middle, or just to the right of that and below.
    #[cfg(feature = "render")]
    pub(crate) fn middle(&self) -> Point {
        let half = |side: &BigUint| BigInt::from(side >> 1);
        Point::new(&self.x + half(&self.width), &self.y + half(&self.height))
    }

    /// Whether `cell` lies inside.
    #[cfg(feature = "editor")]
    pub(crate) fn contains(&self, cell: &Point) -> bool {
        self.x <= cell.x && cell.x < self.right() && self.y <= cell.y && cell.y < self.bottom()
    }

    /// The smallest rectangle around both.
    pub(crate) fn enclosing(&self, other: &Self) -> Self {
        let x = (&self.x).min(&other.x);
        let y = (&self.y).min(&other.y);
        let width = self.right().max(other.right()) - x;
        let height = self.bottom().max(other.bottom()) - y;
        Self::new(x.clone(), y.clone(), width, height)
    }
}

/// A rectangle of cells in small coordinates. Axis 0 is x.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Area {
    /// The first column and row.
    pub start: [i64; 2],
    /// The column and row after the last.
    pub end: [i64; 2],
}

impl Area {
    /// Further than any cell gets, and so the end of an axis that has none.
    pub const FAR: i64 = 1 << 60;

    /// The square of `side` from `start`.
    #[inline(always)]
    pub fn square(start: [i64; 2], side: usize) -> Self {
        Self { start, end: [start[0] + side as i64, start[1] + side as i64] }
    }

    /// The smallest area that holds all of `areas`, if there are any.
    pub fn around(areas: impl Iterator<Item = Self>) -> Option<Self> {
        areas.reduce(Self::enclosing)
    }

    /// The smallest area around the set bits of `rows`, if there are any. Bit x is column x.
    #[inline]
    pub fn of_rows(rows: &[u32]) -> Option<Self> {
        let columns = rows.iter().fold(0, |columns, row| columns | row);
        let top = rows.iter().position(|&row| row != 0)?;
        let bottom = rows.iter().rposition(|&row| row != 0)?;
        let start = [columns.trailing_zeros().into(), top as i64];
        Some(Self { start, end: [i64::from(columns.ilog2()) + 1, bottom as i64 + 1] })
    }

    /// Its width and height.
    #[inline(always)]
    pub fn sides(&self) -> [usize; 2] {
        [(self.end[0] - self.start[0]) as usize, (self.end[1] - self.start[1]) as usize]
    }

    /// Its last column and row.
    #[inline(always)]
    pub fn last(&self) -> [i64; 2] {
        [self.end[0] - 1, self.end[1] - 1]
    }

    /// The cells that are in both, if any.
    #[inline(always)]
    pub fn meet(&self, other: &Self) -> Option<Self> {
        let start = [self.start[0].max(other.start[0]), self.start[1].max(other.start[1])];
        let end = [self.end[0].min(other.end[0]), self.end[1].min(other.end[1])];
        (start[0] < end[0] && start[1] < end[1]).then_some(Self { start, end })
    }

    /// The smallest area around both.
    #[inline]
    pub fn enclosing(self, other: Self) -> Self {
        Self {
            start: [self.start[0].min(other.start[0]), self.start[1].min(other.start[1])],
            end: [self.end[0].max(other.end[0]), self.end[1].max(other.end[1])],
        }
    }

    /// Whether a cell of one is within `reach` of a cell of the other, along both axes.
    pub fn touches(&self, other: &Self, reach: i64) -> bool {
        self.with_margins([reach; 2]).meet(other).is_some()
    }

    #[inline(always)]
    pub fn moved(&self, by: [i64; 2]) -> Self {
        let moved = |corner: [i64; 2]| [corner[0] + by[0], corner[1] + by[1]];
        Self { start: moved(self.start), end: moved(self.end) }
    }

    #[inline(always)]
    pub fn with_margins(&self, [across, down]: [i64; 2]) -> Self {
        Self { start: self.moved([-across, -down]).start, end: self.moved([across, down]).end }
    }

    /// It and a margin of `by` cells.
    #[inline(always)]
    pub fn grown(&self, by: usize) -> Self {
        self.with_margins([by as i64; 2])
    }

    /// The same cells, if its coordinates count from `origin`.
    pub fn placed_at(&self, origin: &Point) -> Rect {
        let [left, top] = self.start;
        Rect::new(&origin.x + left, &origin.y + top, self.end[0] - left, self.end[1] - top)
    }
}
