//! Places on the plane. x grows to the right and y downwards, and no coordinate can overflow.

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

    /// The smallest rectangle around both.
    pub(crate) fn enclosing(&self, other: &Self) -> Self {
        let x = (&self.x).min(&other.x);
        let y = (&self.y).min(&other.y);
        let width = self.right().max(other.right()) - x;
        let height = self.bottom().max(other.bottom()) - y;
        Self::new(x.clone(), y.clone(), width, height)
    }
}
