//! Catagolue's soups: the 256 bits of a seed's SHA-256, laid out with a symmetry.

use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use crate::error::{Error, Result, printable};
use crate::geometry::Point;
use crate::pattern::Pattern;
use crate::rule::Rule;

/// The most leading `i`s. With more, a soup has millions of cells.
const MAX_INFLATION: usize = 5;

/// The shape and symmetry of a soup, under Catagolue's name for it: `C1`, `D8_4`, `1x256`.
///
/// Each leading `i` makes every cell a 2x2 block. `G` and `H` are read as `C` and `D`.
///
/// ```
/// use lifejump::{Rule, Symmetry};
///
/// let soup = "D8_1".parse::<Symmetry>()?.soup("lifejump_a0", Rule::life())?;
/// assert_eq!(soup.population(), 492u32.into());
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Symmetry {
    /// The index in [`LAYOUTS`].
    layout: u8,
    inflation: u8,
}

/// How the bits become cells.
#[derive(Clone, Copy)]
enum Layout {
    /// In rows of this many, with no symmetry.
    Rows(usize),
    /// As a 16x16 square and its images.
    Images(Group, Centre),
}

#[derive(Clone, Copy)]
enum Group {
    HalfTurn,
    QuarterTurn,
    Mirror,
    Diagonal,
    Mirrors,
    Diagonals,
    All,
}

/// Whether the centre lies between two columns, and between two rows, rather than on one.
#[derive(Clone, Copy, PartialEq)]
struct Centre {
    between_columns: bool,
    between_rows: bool,
}

const CELL: Centre = Centre { between_columns: false, between_rows: false };
const EDGE: Centre = Centre { between_columns: true, between_rows: false };
const CORNER: Centre = Centre { between_columns: true, between_rows: true };

const LAYOUTS: [(&str, Layout); 20] = [
    ("C1", Layout::Rows(16)),
    ("C2_1", Layout::Images(Group::HalfTurn, CELL)),
    ("C2_2", Layout::Images(Group::HalfTurn, EDGE)),
    ("C2_4", Layout::Images(Group::HalfTurn, CORNER)),
    ("C4_1", Layout::Images(Group::QuarterTurn, CELL)),
    ("C4_4", Layout::Images(Group::QuarterTurn, CORNER)),
    ("D2_+1", Layout::Images(Group::Mirror, CELL)),
    ("D2_+2", Layout::Images(Group::Mirror, CORNER)),
    ("D2_x", Layout::Images(Group::Diagonal, CELL)),
    ("D4_+1", Layout::Images(Group::Mirrors, CELL)),
    ("D4_+2", Layout::Images(Group::Mirrors, EDGE)),
    ("D4_+4", Layout::Images(Group::Mirrors, CORNER)),
    ("D4_x1", Layout::Images(Group::Diagonals, CELL)),
    ("D4_x4", Layout::Images(Group::Diagonals, CORNER)),
    ("D8_1", Layout::Images(Group::All, CELL)),
    ("D8_4", Layout::Images(Group::All, CORNER)),
    ("8x32", Layout::Rows(32)),
    ("4x64", Layout::Rows(64)),
    ("2x128", Layout::Rows(128)),
    ("1x256", Layout::Rows(256)),
];

/// Up to 32 cells of a row: bit i is the cell at (`x` + i, `y`).
#[derive(Clone, Copy)]
pub(super) struct Strip {
    pub x: i32,
    pub y: i32,
    pub bits: u32,
}

/// The turns that map a soup to itself.
#[derive(Clone, Copy)]
pub(super) struct Rotation {
    pub twice_centre: [i64; 2],
    /// If not, there is only the half turn.
    pub quarter_turns: bool,
}

/// A 16x16 square, in which bit x of word y is the cell at (x, y).
type Square = [u16; 16];

impl Symmetry {
    /// Every symmetry without a leading `i`.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..LAYOUTS.len() as u8).map(|layout| Self { layout, inflation: 0 })
    }

    /// The soup of `seed`, which in a search is the root followed by the soup's number. On a
    /// bounded grid it lies in the middle.
    ///
    /// # Errors
    /// [`Invalid`](Error::Invalid) if the rule's grid is too small for it.
    pub fn soup(self, seed: &str, rule: Rule) -> Result<Pattern> {
        let (dx, dy) = self.offset_on_grid(&rule)?;
        let mut strips = Vec::new();
        self.lay_out(seed.as_bytes(), &mut strips);
        let cells = strips.iter().flat_map(|&Strip { x, y, bits }| {
            let alive = (0..32).filter(move |i| bits >> i & 1 == 1);
            alive.map(move |i| (Point::new(x + i + dx, y + dy), 1))
        });
        Pattern::from_cells(rule, cells)
    }

    /// The move that puts a soup in the middle of the rule's grid, if there is one.
    pub(super) fn offset_on_grid(self, rule: &Rule) -> Result<(i32, i32)> {
        let Some(grid) = rule.grid() else { return Ok((0, 0)) };
        let centred = |between: bool| (-15 - i32::from(between), 31 + i32::from(between));
        let ((left, width), (top, height)) = match LAYOUTS[usize::from(self.layout)].1 {
            Layout::Rows(width) => ((0, width as i32), (0, 256 / width as i32)),
            Layout::Images(Group::Diagonal, _) => ((0, 16), (0, 16)),
            Layout::Images(Group::Mirror, centre) => ((0, 16), centred(centre.between_rows)),
            Layout::Images(_, centre) => {
                (centred(centre.between_columns), centred(centre.between_rows))
            }
        };
        let [left, width, top, height] = [left, width, top, height].map(|n| n << self.inflation);
        let fits = |side: i32, room: u64| room == 0 || side as u64 <= room;
        if !fits(width, grid.width) || !fits(height, grid.height) {
            return Err(Error::Invalid(format!(
                "a {self} soup is {width}x{height} cells, and does not fit on the grid of {rule}"
            )));
        }
        Ok((-width / 2 - left, -height / 2 - top))
    }

    /// The turns of a soup that has them and no mirror.
    pub(super) fn rotation(self) -> Option<Rotation> {
        let (quarter_turns, centre) = match LAYOUTS[usize::from(self.layout)].1 {
            Layout::Images(Group::HalfTurn, centre) => (false, centre),
            Layout::Images(Group::QuarterTurn, centre) => (true, centre),
            _ => return None,
        };
        let twice = |between: bool| (i64::from(!between) << self.inflation) - 1;
        let twice_centre = [centre.between_columns, centre.between_rows].map(twice);
        Some(Rotation { twice_centre, quarter_turns })
    }

    /// Replaces `strips` with the cells of the soup of `seed`. No two strips overlap.
    pub(super) fn lay_out(self, seed: &[u8], strips: &mut Vec<Strip>) {
        let digest = Sha256::digest(seed);
        let square: Square = std::array::from_fn(|y| {
            u16::from_be_bytes([digest[2 * y], digest[2 * y + 1]]).reverse_bits()
        });
        strips.clear();
        match LAYOUTS[usize::from(self.layout)].1 {
            Layout::Rows(width) => {
                strips.extend(square.iter().enumerate().map(|(index, &bits)| {
                    let (x, y) = (16 * index % width, 16 * index / width);
                    Strip { x: x as i32, y: y as i32, bits: bits.into() }
                }))
            }
            Layout::Images(group, centre) => {
                let rows = (-16..).zip(images(square, group, centre, seed));
                strips.extend(rows.map(|(y, bits)| Strip { x: -16, y, bits }));
            }
        }
        for _ in 0..self.inflation {
            *strips = strips.iter().flat_map(|&strip| inflated(strip)).collect();
        }
    }
}

/// The rows of the 32x32 square around the origin that holds `square` and its images.
fn images(square: Square, group: Group, centre: Centre, seed: &[u8]) -> [u32; 32] {
    let turned = transposed(square);
    // Each is one triangle of the square, diagonal included, and its transpose.
    let fold = |own: Square, other: Square| -> Square {
        std::array::from_fn(|y| own[y] & u16::MAX << y | other[y] & !(u16::MAX << y))
    };
    let (upper, lower) = (fold(square, turned), fold(turned, square));
    let none = [0; 16];
    // What lies unmirrored, mirrored in x, mirrored in y, and mirrored in both.
    let quadrants = match group {
        // Catagolue changed C2_2, and marks the seeds of the new kind.
        Group::HalfTurn if centre == EDGE && !seed.starts_with(b"l_") => {
            [turned, none, none, turned]
        }
        Group::HalfTurn => [square, none, none, square],
        Group::QuarterTurn => [square, turned, turned, square],
        Group::Mirror => [square, none, square, none],
        Group::Diagonal => [upper, none, none, none],
        Group::Mirrors => [square; 4],
        Group::Diagonals => [upper, lower, lower, upper],
        Group::All => [upper; 4],
    };
    let join = |right: u16, left: u16| {
        u32::from(right) << 16
            | u32::from(left.reverse_bits()) << u32::from(!centre.between_columns)
    };
    let mut rows = [0; 32];
    for y in 0..16 {
        rows[16 + y] |= join(quadrants[0][y], quadrants[1][y]);
        rows[16 - y - usize::from(centre.between_rows)] |= join(quadrants[2][y], quadrants[3][y]);
    }
    rows
}

/// Swaps the off-diagonal quarters of ever smaller squares.
fn transposed(mut square: Square) -> Square {
    for (side, left) in [(8, 0x00ff), (4, 0x0f0f), (2, 0x3333), (1, 0x5555)] {
        for y in (0..16).filter(|y| y & side == 0) {
            let differ = (square[y] >> side ^ square[y + side]) & left;
            square[y] ^= differ << side;
            square[y + side] ^= differ;
        }
    }
    square
}

fn inflated(Strip { x, y, bits }: Strip) -> [Strip; 4] {
    [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(half, row)| Strip {
        x: 2 * x + 32 * half,
        y: 2 * y + row,
        bits: (0..16).map(|i| (bits >> (16 * half + i) & 1) * (3 << (2 * i))).sum(),
    })
}

impl FromStr for Symmetry {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim_start_matches('i');
        let inflation = text.len() - name.len();
        let name = name.to_ascii_uppercase().replacen('G', "C", 1).replacen('H', "D", 1);
        let text = printable(text);
        let Some(layout) = LAYOUTS.iter().position(|(known, _)| known.eq_ignore_ascii_case(&name))
        else {
            let known = LAYOUTS.map(|(name, _)| name).join(" ");
            return Err(Error::Invalid(format!(
                "unknown symmetry `{text}`; the known ones are {known}, and a leading `i` makes \
                 each cell a 2x2 block"
            )));
        };
        if inflation > MAX_INFLATION {
            return Err(Error::Invalid(format!(
                "the symmetry `{text}` has more than {MAX_INFLATION} leading `i`s"
            )));
        }
        Ok(Self { layout: layout as u8, inflation: inflation as u8 })
    }
}

impl fmt::Display for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&("i".repeat(self.inflation.into()) + LAYOUTS[usize::from(self.layout)].0))
    }
}

impl fmt::Debug for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Symmetry({self})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::Transform;

    fn soup(symmetry: &str, seed: &str) -> Pattern {
        symmetry.parse::<Symmetry>().unwrap().soup(seed, Rule::life()).unwrap()
    }

    #[test]
    fn soups_are_catagolues() {
        let top: String =
            (0..16).map(|x| ['.', 'o'][usize::from(soup("C1", "lifejump_a0").get(x, 0))]).collect();
        assert_eq!(top, ".......o..o.oooo");
        for (symmetry, population) in [
            ("C1", 132u32),
            ("1x256", 132),
            ("C4_1", 516),
            ("D2_+1", 258),
            ("D2_x", 129),
            ("D4_+1", 496),
            ("H8_1", 492),
            ("iiD2_x", 16 * 129),
        ] {
            assert_eq!(soup(symmetry, "lifejump_a0").population(), population.into(), "{symmetry}");
        }
    }

    #[test]
    fn soups_have_their_symmetry() {
        for (names, transform) in [
            ("C2_1 C2_2 C2_4 iC2_2 D4_x1 D4_x4", Transform::Rotate180),
            ("C4_1 C4_4 D8_1 D8_4", Transform::Rotate90),
            ("D2_+1 D2_+2 D4_+1 D4_+2 D4_+4 D8_1", Transform::FlipY),
            ("D2_x iD2_x D4_x1 D4_x4 D8_4", Transform::Transpose),
        ] {
            for name in names.split(' ') {
                let soup = soup(name, "any");
                assert!(soup.offset_to(&soup.transformed(transform).unwrap()).is_some(), "{name}");
            }
        }
    }

    #[test]
    fn a_soup_fills_a_grid_of_its_size_and_no_smaller() {
        let on = |symmetry: &str, rule: &str| {
            symmetry.parse::<Symmetry>().unwrap().soup("lifejump_a0", rule.parse().unwrap())
        };
        let bounds = on("D4_+2", "B3/S23:T32,31").unwrap().bounds().unwrap();
        assert_eq!(bounds, crate::Rect::new(-16, -15, 32u8, 31u8));
        assert!(on("C1", "B3/S23:T16,15").is_err());
    }

    #[test]
    fn an_unknown_name_gets_the_known_ones() {
        let error = "C3".parse::<Symmetry>().unwrap_err().to_string();
        assert!(Symmetry::all().all(|known| error.contains(&known.to_string())), "{error}");
    }
}
