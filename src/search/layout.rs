//! How the 256 bits of a seed's SHA-256 become the cells of a soup, as Catagolue defines it.

use sha2::{Digest, Sha256};

use crate::transform::Orientation;

/// How the bits become cells.
#[derive(Clone, Copy)]
pub enum Layout {
    /// In rows of this many, with no symmetry.
    Rows(usize),
    /// As a 16x16 square and its images.
    Images(Group, Centre),
    /// As the square and its mirror image above an empty row, moved aside by this many cells.
    Gutter(i32),
    /// As a part, turned about a hexagon by each multiple of 360 degrees over this number.
    Turns(Part, usize),
}

/// What is turned about a hexagon. These lie as lifelib lays them, with no mirroring to follow.
#[derive(Clone, Copy)]
pub enum Part {
    /// The square, with a corner on the centre.
    Square,
    /// The square, 8 cells right of that and 8 down.
    ShiftedSquare,
    /// The square with a mirror on its rising diagonal, shifted likewise.
    ShiftedRising,
    /// The square with a mirror on its falling diagonal, which passes through the centre.
    Falling,
}

#[derive(Clone, Copy)]
pub enum Group {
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
pub struct Centre {
    pub between_columns: bool,
    pub between_rows: bool,
}

pub const CELL: Centre = Centre { between_columns: false, between_rows: false };
pub const EDGE: Centre = Centre { between_columns: true, between_rows: false };
pub const CORNER: Centre = Centre { between_columns: true, between_rows: true };

/// Up to 32 cells of a row: bit i is the cell at (`x` + i, `y`).
#[derive(Clone, Copy)]
pub struct Strip {
    pub x: i32,
    pub y: i32,
    pub bits: u32,
}

/// A 16x16 square, in which bit x of word y is the cell at (x, y).
type Square = [u16; 16];

impl Layout {
    /// The left column, width, top row and height of the box that holds a soup before inflation.
    pub fn bounds(self) -> [i32; 4] {
        let centred = |between: bool| (-15 - i32::from(between), 31 + i32::from(between));
        let ((left, width), (top, height)) = match self {
            Layout::Rows(width) => ((0, width as i32), (0, 256 / width as i32)),
            Layout::Images(Group::Diagonal, _) => ((0, 16), (0, 16)),
            Layout::Images(Group::Mirror, centre) => ((0, 16), centred(centre.between_rows)),
            Layout::Images(_, centre) => {
                (centred(centre.between_columns), centred(centre.between_rows))
            }
            Layout::Gutter(skew) => ((-skew, 16 + skew), (-17, 33)),
            Layout::Turns(_, 1) => ((-15, 16), (-15, 16)),
            Layout::Turns(Part::Falling, _) => (centred(false), centred(false)),
            Layout::Turns(..) => ((-30, 61), (-30, 61)),
        };
        [left, width, top, height]
    }

    /// Replaces `strips` with the cells of the soup of `seed`, before inflation.
    pub fn lay_out(self, seed: &[u8], mirrored: bool, strips: &mut Vec<Strip>) {
        let digest = Sha256::digest(seed);
        let square: Square = std::array::from_fn(|y| {
            u16::from_be_bytes([digest[2 * y], digest[2 * y + 1]]).reverse_bits()
        });
        strips.clear();
        match self {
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
            Layout::Gutter(skew) => {
                let row = |x, y, bits: u16| Strip { x, y, bits: bits.into() };
                strips
                    .extend((-17..).zip(square.iter().rev()).map(|(y, &bits)| row(-skew, y, bits)));
                strips.extend((0..).zip(square).map(|(y, bits)| row(0, y, bits)));
            }
            Layout::Turns(part, turns) => lay_out_turns(square, part, turns, strips),
        }
        if mirrored && !matches!(self, Layout::Turns(..)) {
            let [left, width, ..] = self.bounds();
            let twice_middle = 2 * left + width - 1;
            for strip in strips.iter_mut() {
                strip.x = twice_middle - (strip.x + 31);
                strip.bits = strip.bits.reverse_bits();
            }
        }
    }
}

/// The turns of hexagons by each multiple of 360 degrees over `turns`, which divides 6.
pub fn hexagonal_turns(turns: usize) -> impl Iterator<Item = Orientation> {
    Orientation::HEXAGONAL.into_iter().take(6).step_by(6 / turns)
}

fn lay_out_turns(square: Square, part: Part, turns: usize, strips: &mut Vec<Strip>) {
    let square = match part {
        Part::Square | Part::ShiftedSquare => square,
        Part::ShiftedRising | Part::Falling => folded(square, transposed(square)),
    };
    // The 64x64 cells around the origin.
    let mut rows = [0u64; 64];
    for (y, row) in (0..).zip(square) {
        for x in (0..16).filter(|x| row >> x & 1 == 1) {
            let (x, y): (i32, i32) = match part {
                Part::Square => (-x, y),
                Part::ShiftedSquare | Part::ShiftedRising => (8 - x, 8 + y),
                Part::Falling => (-x, -y),
            };
            for turn in hexagonal_turns(turns) {
                let (x, y) = turn.apply(x, y);
                rows[(y + 32) as usize] |= 1 << (x + 32);
            }
        }
    }
    for x in [-32, 0] {
        let half = |(y, row): (i32, u64)| Strip { x, y, bits: (row >> (x + 32)) as u32 };
        strips.extend((-32..).zip(rows).map(half));
    }
}

/// The triangle of `own` on and above the diagonal, with that of `other` below it.
fn folded(own: Square, other: Square) -> Square {
    std::array::from_fn(|y| own[y] & u16::MAX << y | other[y] & !(u16::MAX << y))
}

/// The rows of the 32x32 square around the origin that holds `square` and its images.
fn images(square: Square, group: Group, centre: Centre, seed: &[u8]) -> [u32; 32] {
    let turned = transposed(square);
    // Each is one triangle of the square, diagonal included, and its transpose.
    let (upper, lower) = (folded(square, turned), folded(turned, square));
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

/// `strip` with each cell made a 2x2 block.
pub fn inflated(Strip { x, y, bits }: Strip) -> [Strip; 4] {
    [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(half, row)| Strip {
        x: 2 * x + 32 * half,
        y: 2 * y + row,
        bits: (0..16).map(|i| (bits >> (16 * half + i) & 1) * (3 << (2 * i))).sum(),
    })
}
