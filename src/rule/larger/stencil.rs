//! The neighbourhoods of Larger than Life.

/// Which cells a cell counts, and how much.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stencil {
    Moore,
    VonNeumann,
    Circular,
    Euclidean,
    Cross,
    Saltire,
    Star,
    Hash,
    Checkerboard,
    AlignedCheckerboard,
    Hexagonal,
    Asterisk,
    Tripod,
    /// Twice as wide as the others.
    Triangular,
    Gaussian,
    /// A weight for each cell of the square, in reading order.
    Listed(Vec<i8>),
}

impl Stencil {
    /// The stencil with this letter, in lower case, unless its cells are listed after the letter.
    pub(super) fn named(letter: u8) -> Option<Self> {
        Some(match letter {
            b'm' => Self::Moore,
            b'n' => Self::VonNeumann,
            b'c' => Self::Circular,
            b'2' => Self::Euclidean,
            b'+' => Self::Cross,
            b'x' => Self::Saltire,
            b'*' => Self::Star,
            b'#' => Self::Hash,
            b'b' => Self::Checkerboard,
            b'd' => Self::AlignedCheckerboard,
            b'h' => Self::Hexagonal,
            b'a' => Self::Asterisk,
            b'3' => Self::Tripod,
            b'l' => Self::Triangular,
            b'g' => Self::Gaussian,
            _ => return None,
        })
    }

    /// The weight at an offset that is within the reach of range `r`. Only the weighted stencils
    /// count the cell itself.
    #[inline]
    pub(in crate::rule) fn weight(&self, r: i32, dx: i32, dy: i32) -> i32 {
        let (across, down) = (dx.abs(), dy.abs());
        let holds = match self {
            Self::Gaussian => return (r + 1 - across) * (r + 1 - down),
            Self::Listed(weights) => {
                return weights[((dy + r) * (2 * r + 1) + dx + r) as usize].into();
            }
            _ if (dx, dy) == (0, 0) => false,
            Self::Moore => true,
            Self::VonNeumann => across + down <= r,
            Self::Circular => dx * dx + dy * dy <= r * r + r,
            Self::Euclidean => dx * dx + dy * dy <= r * r,
            Self::Cross => dx == 0 || dy == 0,
            Self::Saltire => across == down,
            Self::Star => dx == 0 || dy == 0 || across == down,
            Self::Hash => across == 1 || down == 1,
            Self::Checkerboard => (across + down) % 2 == 1,
            Self::AlignedCheckerboard => (across + down) % 2 == 0,
            Self::Hexagonal => (dx - dy).abs() <= r,
            Self::Asterisk => dx == 0 || dy == 0 || dx == dy,
            Self::Tripod => (dx == 0 && dy < 0) || (dy == 0 && dx < 0) || (dx == dy && dx > 0),
            Self::Triangular => across + down <= 2 * r + i32::from(dy < 0),
        };
        holds.into()
    }
}
