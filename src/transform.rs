//! The rotations and reflections of the square lattice and of the hexagonal one.

use std::fmt;
use std::ops::{Neg, Sub};
use std::str::FromStr;

use crate::error::{Error, Result};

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

/// A rotation or reflection of the square lattice or of the hexagonal one, about the cell (0, 0).
///
/// On hexagons a cell does not touch those at its north-east and south-west. That lattice shares the
/// identity, the half turn and the two transposes with the square. Its other eight print and parse
/// as `rot60`, `rot120`, `rot240`, `rot300`, `flip0`, `flip30`, `flip90` and `flip120`, where the
/// angles are clockwise, as the hexagons are drawn.
///
/// ```
/// use lifejump::{Orientation, Pattern};
///
/// let row: Pattern = "3o!".parse()?;
/// assert_eq!(row.oriented(Orientation::Rotate60)?, "o$bo$2bo!".parse()?);
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Orientation {
    /// One of the eight of the square.
    Square(Transform),
    /// Turns hexagons a sixth clockwise: (x, y) goes to (x - y, x).
    Rotate60,
    /// Turns hexagons a third clockwise: (x, y) goes to (-y, x - y).
    Rotate120,
    /// Turns hexagons a third anticlockwise: (x, y) goes to (y - x, -x).
    Rotate240,
    /// Turns hexagons a sixth anticlockwise: (x, y) goes to (y, y - x).
    Rotate300,
    /// Reflects hexagons in their row: (x, y) goes to (x - y, -y).
    Flip0,
    /// Reflects hexagons in a line at 30 degrees to their row: (x, y) goes to (x, x - y).
    Flip30,
    /// Reflects hexagons in a line square to their row: (x, y) goes to (y - x, y).
    Flip90,
    /// Reflects hexagons in a line at 120 degrees to their row: (x, y) goes to (-x, y - x).
    Flip120,
}

impl Orientation {
    /// Leaves every cell where it is.
    pub const IDENTITY: Self = Self::Square(Transform::Identity);

    /// All eight of the square lattice, in the order of [`Transform::ALL`].
    pub const SQUARE: [Self; 8] = [
        Self::Square(Transform::Identity),
        Self::Square(Transform::Rotate90),
        Self::Square(Transform::Rotate180),
        Self::Square(Transform::Rotate270),
        Self::Square(Transform::FlipX),
        Self::Square(Transform::FlipY),
        Self::Square(Transform::Transpose),
        Self::Square(Transform::AntiTranspose),
    ];

    /// All twelve of the hexagonal lattice, starting with the identity.
    pub const HEXAGONAL: [Self; 12] = [
        Self::IDENTITY,
        Self::Rotate60,
        Self::Rotate120,
        Self::Square(Transform::Rotate180),
        Self::Rotate240,
        Self::Rotate300,
        Self::Flip0,
        Self::Flip30,
        Self::Square(Transform::Transpose),
        Self::Flip90,
        Self::Flip120,
        Self::Square(Transform::AntiTranspose),
    ];

    /// The sixteen of both lattices, those of the square first.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        let hexagonal = Self::HEXAGONAL.into_iter().filter(|it| it.square().is_none());
        Self::SQUARE.into_iter().chain(hexagonal)
    }

    /// The symmetry of the square that it is, if any.
    pub fn square(self) -> Option<Transform> {
        match self {
            Self::Square(transform) => Some(transform),
            _ => None,
        }
    }

    /// How it is written, such as `rot60`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Square(transform) => transform.name(),
            Self::Rotate60 => "rot60",
            Self::Rotate120 => "rot120",
            Self::Rotate240 => "rot240",
            Self::Rotate300 => "rot300",
            Self::Flip0 => "flip0",
            Self::Flip30 => "flip30",
            Self::Flip90 => "flip90",
            Self::Flip120 => "flip120",
        }
    }

    /// Where it puts the cell or the offset (`x`, `y`), in any type of signed integer.
    #[inline]
    pub(crate) fn apply<N: Clone + Neg<Output = N> + Sub<Output = N>>(self, x: N, y: N) -> (N, N) {
        match self {
            Self::Square(transform) => {
                let [swap, flip_x, flip_y] = transform.steps();
                let (x, y) = if swap { (y, x) } else { (x, y) };
                (if flip_x { -x } else { x }, if flip_y { -y } else { y })
            }
            Self::Rotate60 => (x.clone() - y, x),
            Self::Rotate120 => (-y.clone(), x - y),
            Self::Rotate240 => (y - x.clone(), -x),
            Self::Rotate300 => (y.clone(), y - x),
            Self::Flip0 => (x - y.clone(), -y),
            Self::Flip30 => (x.clone(), x - y),
            Self::Flip90 => (y.clone() - x, y),
            Self::Flip120 => (-x.clone(), y - x),
        }
    }
}

impl From<Transform> for Orientation {
    fn from(transform: Transform) -> Self {
        Self::Square(transform)
    }
}

impl fmt::Display for Orientation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Orientation {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::all().find(|turn| turn.name().eq_ignore_ascii_case(name));
        known.ok_or_else(|| {
            let names = Vec::from_iter(Self::all().map(Self::name)).join(", ");
            Error::Invalid(format!("{name:?} is not one of {names}"))
        })
    }
}
