//! Bounded grids: the suffix after a rule's colon, and how a grid's edges are joined.

use std::fmt;

use num_bigint::BigInt;

use super::cursor::Cursor;
use crate::error::Result;
use crate::geometry::Rect;

/// The longest side of a grid, which is Golly's too.
const MAX_SIDE: u64 = 2_000_000_000;

/// A bounded grid. That of a rule has at least one finite side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    /// 0 means infinite, which only a plane or an unshifted torus can be.
    pub width: u64,
    /// 0 means infinite, as for `width`.
    pub height: u64,
    pub topology: Topology,
}

/// How the edges of a grid are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topology {
    /// Not at all: beyond them lies background.
    Plane,
    /// Each to its opposite. Crossing the bottom edge adds `shift_x` to x, and crossing the right
    /// edge adds `shift_y` to y. At most one is not 0, and it is less than its side.
    Torus { shift_x: i64, shift_y: i64 },
    /// Each to its opposite, one pair reversed. `shifted` moves that pair, of even length, by one.
    Klein { twist: Twist, shifted: bool },
    /// Each to its opposite, both pairs reversed.
    Cross,
    /// Top to left and bottom to right. The grid is square.
    Sphere,
}

/// Which edges of a Klein bottle are joined in reverse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Twist {
    /// Top and bottom: crossing them mirrors x.
    Horizontal,
    /// Left and right: crossing them mirrors y.
    Vertical,
}

/// A width or height as it was written.
#[derive(Clone, Copy)]
struct Side {
    length: u64,
    twisted: bool,
    shift: i64,
    offset: usize,
}

impl Side {
    fn parse(cursor: &mut Cursor, default: u64) -> Result<Self> {
        let offset = cursor.offset();
        let length = cursor.number().unwrap_or(default);
        if length > MAX_SIDE {
            return Err(cursor.error_at(offset, "a grid's side can be at most 2,000,000,000"));
        }
        let twisted = cursor.take(b"*").is_some();
        let mut shift = 0;
        if let Some(sign) = cursor.take(b"+-") {
            let start = cursor.offset();
            let Some(amount) = cursor.number().filter(|&amount| amount <= MAX_SIDE) else {
                return Err(cursor.error_at(start, "a shift needs a number up to 2,000,000,000"));
            };
            shift = amount.checked_rem(length).unwrap_or(amount) as i64;
            shift *= if sign == b'-' { -1 } else { 1 };
        }
        Ok(Self { length, twisted, shift, offset })
    }
}

impl Grid {
    /// The infinite plane.
    pub const ENDLESS: Self = Self { width: 0, height: 0, topology: Topology::Plane };

    /// Reads what follows the colon. `None` is the infinite plane.
    pub(super) fn parse(mut cursor: Cursor) -> Result<Option<Self>> {
        let Some(letter) = cursor.take(b"ptkcs") else {
            return cursor.finish("a grid starts with P, T, K, C or S").map(|()| None);
        };
        let x = Side::parse(&mut cursor, 0)?;
        let y = match cursor.take(b",") {
            Some(_) => Side::parse(&mut cursor, x.length)?,
            None => Side { twisted: false, shift: 0, ..x },
        };
        cursor.finish("grids look like :P30,20, :T30+5,20, :K30*,20, :C30,20 or :S30")?;

        let refuse = |wrong: &dyn Fn(Side) -> bool, cause: &str| {
            let side = [x, y].into_iter().find(|&side| wrong(side));
            side.map_or(Ok(()), |side| Err(cursor.error_at(side.offset, cause)))
        };
        let infinite = x.length == 0 || y.length == 0;
        refuse(&|s| s.twisted && letter != b'k', "only a Klein bottle takes a twist (*)")?;
        refuse(
            &|s| s.shift != 0 && !b"tk".contains(&letter),
            "only a torus or a Klein bottle takes a shift",
        )?;
        refuse(
            &|s| s.length == 0 && !b"pt".contains(&letter),
            "only a plane or a torus can have an infinite side (0)",
        )?;
        refuse(&|s| s.shift != 0 && infinite, "a grid with an infinite side takes no shift")?;
        let refuse_y = |wrong: bool, cause| refuse(&|s| wrong && s.offset == y.offset, cause);
        refuse_y(x.shift != 0 && y.shift != 0, "only one side can have a shift")?;
        refuse_y(x.twisted && y.twisted, "only one side can have a twist; C twists both")?;
        refuse_y(letter == b's' && x.length != y.length, "a sphere's sides must be equal")?;

        let topology = match letter {
            b'p' => Topology::Plane,
            b't' => Topology::Torus { shift_x: x.shift, shift_y: y.shift },
            b'k' => {
                refuse(
                    &|s| s.shift != 0 && !s.twisted,
                    "the shift must be on the side with the *",
                )?;
                let (twist, side) =
                    if x.twisted { (Twist::Horizontal, x) } else { (Twist::Vertical, y) };
                Topology::Klein { twist, shifted: side.shift != 0 && side.length % 2 == 0 }
            }
            b'c' => Topology::Cross,
            _ => Topology::Sphere,
        };
        let (width, height) = (x.length, y.length);
        Ok((width != 0 || height != 0).then_some(Self { width, height, topology }))
    }

    /// The x of the first column, or 0 if the width is infinite.
    pub fn left(&self) -> i64 {
        -((self.width / 2) as i64)
    }

    /// The y of the first row, or 0 if the height is infinite.
    pub fn top(&self) -> i64 {
        -((self.height / 2) as i64)
    }

    /// Whether all of `cells` lie on it.
    pub(crate) fn holds(&self, cells: &Rect) -> bool {
        let within = |from: &BigInt, to: BigInt, start: i64, size: u64| {
            size == 0 || (*from >= start.into() && to <= BigInt::from(start) + size)
        };
        within(&cells.x, cells.right(), self.left(), self.width)
            && within(&cells.y, cells.bottom(), self.top(), self.height)
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { width, height, topology } = *self;
        match topology {
            Topology::Plane => write!(f, "P{width},{height}"),
            Topology::Torus { shift_x: 0, shift_y: 0 } => write!(f, "T{width},{height}"),
            Topology::Torus { shift_x: 0, shift_y } => write!(f, "T{width},{height}{shift_y:+}"),
            Topology::Torus { shift_x, .. } => write!(f, "T{width}{shift_x:+},{height}"),
            Topology::Klein { twist, shifted } => {
                let mark = if shifted { "*+1" } else { "*" };
                match twist {
                    Twist::Horizontal => write!(f, "K{width}{mark},{height}"),
                    Twist::Vertical => write!(f, "K{width},{height}{mark}"),
                }
            }
            Topology::Cross => write!(f, "C{width},{height}"),
            Topology::Sphere => write!(f, "S{width}"),
        }
    }
}
