//! Rotations and reflections. Each is a swap of the axes or not, then a flip of either axis or not.

use num_bigint::BigInt;

use super::rebuild::{Frame, UNLIMITED};
use super::{Plane, Tree, leaf};
use crate::error::Result;
use crate::geometry::Point;

/// One of the eight symmetries of a square. The cell (0, 0) stays where it is, and y grows
/// downwards.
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

impl Tree {
    /// The cells, rotated or reflected about the cell (0, 0).
    pub fn transformed(&self, transform: Transform) -> Result<Self> {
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
        let split = |level, id| sources.map(|source| self.nodes.children(level, id)[source]);
        let draw = |id, leaf: &mut [Plane]| {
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
        Frame { origin, ..Frame::of(self) }.build(UNLIMITED, self.root, split, draw)
    }
}
