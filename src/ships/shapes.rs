//! The ships that can be lifted: those of Life's four smallest that also fly in the given rule, in
//! every orientation and phase. Each repeats after one step of the tiles.

use hashbrown::HashMap;

use crate::geometry::Area;
use crate::kernel::{Kernel, Scratch};
use crate::tiles::{SIDE, STEP};

/// Cells further apart than this share no neighbour.
pub const NEAR: i64 = 2;
/// The empty cells around a ship that nothing can cross in one step, even at the speed of light.
pub const CLEARANCE: i64 = STEP as i64 + NEAR;
/// The most cells that one cell of a ship is from another.
pub const REACH: usize = 6;
/// The column and row of the middle cell of a [`Window`].
pub const MIDDLE: usize = 16;

/// The glider, and the lightweight, middleweight and heavyweight spaceships.
const SHIPS: [&[&str]; 4] = [
    &[".o.", "..o", "ooo"],
    &["o..o.", "....o", "o...o", ".oooo"],
    &["..o...", "o...o.", ".....o", "o....o", ".ooooo"],
    &["..oo...", "o....o.", "......o", "o.....o", ".oooooo"],
];

/// 32x32 cells: bit x of row y.
pub type Window = [u32; 32];
/// A place or a movement, as x and y.
pub type Xy = [i64; 2];

/// The number of a [`Shape`] in its [`Catalogue`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShapeId(pub u8);

impl ShapeId {
    /// All that the cells of one tile can reach in a step. It does not move.
    pub const TILE: Self = Self(0);
}

/// One phase of a ship. Its *box* holds every cell that it has during one step.
#[derive(PartialEq)]
pub struct Shape {
    /// How far it moves in a step.
    pub velocity: Xy,
    /// The width and height of its box.
    pub size: Xy,
    /// The rows of its box at each generation of the step.
    pub frames: [Vec<u32>; STEP],
    /// Cells whose convex hull holds all of them.
    pub outline: Vec<Xy>,
    /// Where the top-left corner of its first frame's cells lies in the box.
    offset: Xy,
}

impl Shape {
    /// Its number of cells, `generations` into a step.
    pub fn population(&self, generations: usize) -> u32 {
        self.frames[generations].iter().map(|row| row.count_ones()).sum()
    }

    /// Whether nothing else in `window` could disturb it within a step, if its box were at `at`.
    pub fn is_alone(&self, window: &Window, at: Xy) -> bool {
        let ([left, top], [width, height]) = (at.map(|at| at - CLEARANCE), self.size);
        let columns = ((1u32 << (width + 2 * CLEARANCE)) - 1) << left;
        let rows = &window[top as usize..][..(height + 2 * CLEARANCE) as usize];
        rows.iter().map(|row| (row & columns).count_ones()).sum::<u32>() == self.population(0)
    }

    /// Whether it ever shares a neighbour with `other`, whose box stays at `offset` from its own.
    pub fn touches(&self, other: &Self, [dx, dy]: Xy) -> bool {
        let meet = |(own, other): (&Vec<u32>, &Vec<u32>)| {
            (dy..).zip(other).any(|(y, &cells)| {
                let rows = (y - NEAR..=y + NEAR).filter_map(|y| own.get(usize::try_from(y).ok()?));
                let near = spread(rows.fold(0, |all, row| all | row) << MIDDLE);
                u64::from(near) & u64::from(cells) << (dx + MIDDLE as i64) != 0
            })
        };
        dx.abs() < MIDDLE as i64 && self.frames.iter().zip(&other.frames).any(meet)
    }

    fn tile() -> Self {
        let last = (SIDE + 2 * STEP - 1) as i64;
        let outline = vec![[0, 0], [last, 0], [0, last], [last, last]];
        let frames = Default::default();
        let size = [last + 1; 2];
        Self { velocity: [0; 2], size, frames, outline, offset: [0; 2] }
    }

    /// The shape of the first of `history`, which has one more generation than a step, if it is a
    /// ship that fits the bounds on which [`Catalogue::recognise`] relies.
    fn of(history: &[Window]) -> Option<Self> {
        let first = Area::of_rows(&history[0])?;
        let last = Area::of_rows(&history[STEP])?;
        let velocity = [0, 1].map(|axis| last.start[axis] - first.start[axis]);
        let all: Window = std::array::from_fn(|y| history.iter().fold(0, |all, it| all | it[y]));
        let Area { start, end } = Area::of_rows(&all)?;
        let is_compact =
            (0..2).all(|at| first.start[at] - start[at] <= 2 && end[at] - first.end[at] <= 2);
        if bitmap(&history[0], first)? != bitmap(&history[STEP], last)?
            || velocity == [0; 2]
            || !is_compact
        {
            return None;
        }
        let rows = |window: &Window| -> Vec<u32> {
            window[start[1] as usize..end[1] as usize].iter().map(|row| row >> start[0]).collect()
        };
        let ends =
            |(y, row): (i64, u32)| [row.trailing_zeros(), row.ilog2()].map(|x| [x.into(), y]);
        Some(Self {
            velocity,
            size: [0, 1].map(|axis| end[axis] - start[axis]),
            frames: std::array::from_fn(|generation| rows(&history[generation])),
            outline: (0..).zip(rows(&all)).filter(|&(_, row)| row != 0).flat_map(ends).collect(),
            offset: [0, 1].map(|axis| first.start[axis] - start[axis]),
        })
    }
}

/// The cells of `rows`, which fill `area`, a byte to a row, unless that is larger than any ship.
fn bitmap(rows: &[u32], area: Area) -> Option<u64> {
    let rows = rows[area.start[1] as usize..area.end[1] as usize].iter();
    let fits = area.sides().into_iter().all(|side| side <= REACH + 1);
    fits.then(|| rows.fold(0, |bitmap, row| bitmap << 8 | u64::from(row >> area.start[0])))
}

/// The shapes of one rule.
pub struct Catalogue {
    shapes: Vec<Shape>,
    by_bitmap: HashMap<u64, ShapeId>,
}

impl std::ops::Index<ShapeId> for Catalogue {
    type Output = Shape;

    fn index(&self, id: ShapeId) -> &Shape {
        &self.shapes[usize::from(id.0)]
    }
}

impl Catalogue {
    /// A catalogue without ships.
    pub fn empty() -> Self {
        Self { shapes: vec![Shape::tile()], by_bitmap: HashMap::new() }
    }

    /// Tries each ship in each orientation under `kernel`.
    pub fn new(kernel: &Kernel) -> Self {
        let mut catalogue = Self::empty();
        if kernel.planes() > 1 || kernel.alternates() {
            return catalogue;
        }
        let drawings =
            SHIPS.iter().flat_map(|ship| (0..8).map(|orientation| draw(ship, orientation)));
        let mut windows = Vec::from_iter(drawings);
        let mut scratch = Scratch::default();
        let mut histories = vec![Vec::new(); windows.len()];
        for _ in 0..2 * STEP {
            histories.iter_mut().zip(&windows).for_each(|(history, window)| history.push(*window));
            kernel.step_small_blocks(&mut scratch, &mut windows, 1, false);
            // The kernel spoils the edge, which nothing reaches in so few generations.
            for window in &mut windows {
                (window[0], window[31]) = (0, 0);
                window.iter_mut().for_each(|row| *row &= u32::MAX >> 2 << 1);
            }
        }
        for history in histories.iter().flat_map(|history| history.windows(STEP + 1)) {
            let bitmap = Area::of_rows(&history[0]).and_then(|bounds| bitmap(&history[0], bounds));
            if let Some(bitmap) = bitmap.filter(|bitmap| !catalogue.by_bitmap.contains_key(bitmap))
                && let Some(shape) = Shape::of(history)
            {
                catalogue.by_bitmap.insert(bitmap, ShapeId(catalogue.shapes.len() as u8));
                catalogue.shapes.push(shape);
            }
        }
        catalogue
    }

    /// Whether the rule has none of the ships.
    pub fn is_empty(&self) -> bool {
        self.by_bitmap.is_empty()
    }

    /// Every shape, in the order of their ids.
    pub fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    /// The ship that the middle cell of `window` belongs to, and where its box is in the window, if it
    /// shares no neighbour with another cell. Each of its cells gives the same answer.
    pub fn recognise(&self, window: &Window) -> Option<(ShapeId, Xy)> {
        const FIRST: usize = MIDDLE - REACH - NEAR as usize;
        const ROWS: usize = 2 * (MIDDLE - FIRST) + 1;
        let mut object = [0; 32];
        object[MIDDLE] = window[MIDDLE] & 1 << MIDDLE;
        loop {
            let near =
                |y: usize| spread(object[y - 2..=y + 2].iter().fold(0, |all, row| all | row));
            let grown: [u32; ROWS] = std::array::from_fn(|y| window[FIRST + y] & near(FIRST + y));
            let bounds = Area::of_rows(&grown)?;
            let bitmap = bitmap(&grown, bounds)?;
            if object[FIRST..][..ROWS] == grown {
                let id = *self.by_bitmap.get(&bitmap)?;
                let ([x, y], [left, top]) = (bounds.start, self[id].offset);
                return Some((id, [x - left, FIRST as i64 + y - top]));
            }
            object[FIRST..][..ROWS].copy_from_slice(&grown);
        }
    }
}

/// The cells of `row`, and those that are [`NEAR`] them in it.
fn spread(row: u32) -> u32 {
    let row = row | row << 1 | row >> 1;
    row | row << 1 | row >> 1
}

/// A cell from each group of `rows` that could be a ship. The cells within [`REACH`] of one are
/// skipped, since they are either the same ship or in one salvo with it.
pub fn candidates<const N: usize>(mut rows: [u32; N]) -> impl Iterator<Item = [usize; 2]> {
    std::iter::from_fn(move || {
        let y = rows.iter().position(|&row| row != 0)?;
        let x = rows[y].trailing_zeros() as usize;
        let near = (((2u64 << (2 * REACH)) - 1) << x >> REACH) as u32;
        rows.iter_mut().skip(y).take(REACH + 1).for_each(|row| *row &= !near);
        Some([x, y])
    })
}

/// `ship` in the middle of a window, in one of the eight orientations.
fn draw(ship: &[&str], orientation: usize) -> Window {
    let mut window = [0; 32];
    for (y, row) in ship.iter().enumerate() {
        for (x, _) in row.match_indices('o') {
            let flip = |at: usize, bit: usize| if orientation & bit == 0 { at } else { REACH - at };
            let [x, y] = [flip(x, 1), flip(y, 2)].map(|at| at + MIDDLE - REACH / 2);
            let (x, y) = if orientation & 4 == 0 { (x, y) } else { (y, x) };
            window[y] |= 1 << x;
        }
    }
    window
}
