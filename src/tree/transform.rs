//! Rotations and reflections. Each is a swap of the axes or not, then a flip of either axis or not.

use std::fmt;
use std::str::FromStr;

use num_bigint::BigInt;

use super::rebuild::Square;
use super::{Allowance, NodeId, Plane, Tree, leaf};
use crate::error::{Error, Result};
use crate::geometry::Point;

/// One of the eight symmetries of a square. The cell (0, 0) stays where it is, and y grows
/// downwards. They print and parse as `identity`, `rot90`, `rot180`, `rot270`, `flip-x`, `flip-y`,
/// `transpose` and `anti-transpose`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Transform {
    /// Leaves every cell where it is.
    Identity,
    /// A quarter turn clockwise: (x, y) goes to (-y, x).
    Rotate90,
    /// A half turn: (x, y) goes to (-x, -y).
    Rotate180,
    /// A quarter turn anticlockwise: (x, y) goes to (y, -x).
    Rotate270,
    /// Swaps left and right: (x, y) goes to (-x, y).
    FlipX,
    /// Swaps top and bottom: (x, y) goes to (x, -y).
    FlipY,
    /// Reflects in the main diagonal: (x, y) goes to (y, x).
    Transpose,
    /// Reflects in the other diagonal: (x, y) goes to (-y, -x).
    AntiTranspose,
}

impl Transform {
    /// All eight, starting with the identity.
    pub const ALL: [Self; 8] = [
        Self::Identity,
        Self::Rotate90,
        Self::Rotate180,
        Self::Rotate270,
        Self::FlipX,
        Self::FlipY,
        Self::Transpose,
        Self::AntiTranspose,
    ];

    /// How it is written, such as `rot90`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Identity => "identity",
            Self::Rotate90 => "rot90",
            Self::Rotate180 => "rot180",
            Self::Rotate270 => "rot270",
            Self::FlipX => "flip-x",
            Self::FlipY => "flip-y",
            Self::Transpose => "transpose",
            Self::AntiTranspose => "anti-transpose",
        }
    }

    /// Whether to swap the axes, then to negate x, and to negate y.
    pub(crate) fn steps(self) -> [bool; 3] {
        match self {
            Self::Identity => [false, false, false],
            Self::Rotate90 => [true, true, false],
            Self::Rotate180 => [false, true, true],
            Self::Rotate270 => [true, false, true],
            Self::FlipX => [false, true, false],
            Self::FlipY => [false, false, true],
            Self::Transpose => [true, false, false],
            Self::AntiTranspose => [true, true, true],
        }
    }
}

impl fmt::Display for Transform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Transform {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|turn| turn.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::Invalid(format!("{name:?} is not one of {names}"))
        })
    }
}

impl Tree {
    /// The cells, rotated or reflected about the cell (0, 0).
    pub fn transformed(&self, transform: Transform) -> Result<Self> {
        self.transformed_within(transform, Allowance::UNLIMITED)
    }

    /// [`Tree::transformed`] within an allowance.
    pub fn transformed_within(&self, transform: Transform, allowance: Allowance) -> Result<Self> {
        if transform == Transform::Identity {
            return Ok(self.clone());
        }
        let [swap, flip_x, flip_y] = transform.steps();
        let Point { x, y } = &self.origin;
        let (x, y) = if swap { (y, x) } else { (x, y) };
        let start = |at: &BigInt, flip| if flip { 1 - at - self.side() } else { at.clone() };
        let origin = Point { x: start(x, flip_x), y: start(y, flip_y) };
        let sources = [0, 1, 2, 3].map(|quarter: usize| {
            let (x, y) = (quarter & 1 ^ usize::from(flip_x), quarter >> 1 ^ usize::from(flip_y));
            if swap { x * 2 + y } else { y * 2 + x }
        });
        let split =
            |level, &id: &NodeId| sources.map(|source| self.nodes.children(level, id)[source]);
        let draw = |&id: &NodeId, leaf: &mut [Plane]| {
            for (new, &old) in leaf.iter_mut().zip(self.nodes.leaf(id)) {
                *new = if swap { leaf::transposed(old) } else { old };
                if flip_x {
                    *new = new.map(u16::reverse_bits);
                }
                if flip_y {
                    new.reverse();
                }
            }
        };
        Square { origin, ..Square::of(self) }.build(allowance, self.root, split, draw)
    }
}
