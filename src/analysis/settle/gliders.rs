//! Removes the gliders that nothing can catch, so that they cost no steps and the rest can go quiet.
//!
//! Call the greatest x + y of any live cell the *front*. In Life it gains at most 1 in two
//! generations. For it gains only by a birth from the three cells to the north, west and north-west.
//! To gain twice running, the cells north and west of the second birth must both be the first; then
//! the cell between them had neighbours at north, north-east, west and south-west, and so died.
//! A glider gains as fast as that, so one that is clear of the front of everything else stays clear.
//! The same holds on all four diagonals, and in every rule for which [`Gliders::new`] finds that the
//! argument works.

use super::fold::{self, Fold};
use super::islands::Periodic;
use super::overlay::Body;
use super::run::Run;
use crate::analysis::cells::{self, Cell};
use crate::analysis::period::Motion;
use crate::geometry::Area;
use crate::host::fork::Once;
use crate::kernel::Kernel;
use crate::rule::Rule;
use crate::ships::{Catalogue, Shape};
use crate::tiles::{Image, Rows};

/// The glider's code in every rule that has it.
pub const CODE: &str = "xq4_153";
pub const CELLS: u64 = 5;

/// How far a glider's box must be ahead of the front. Cells that interact differ by at most 4 in
/// x + y, the box lags its mean motion by at most 1, and the front runs ahead of its own by 1.
const LEAD: i64 = 7;

/// Two gliders that go the same way never touch if their boxes start this far apart.
const SPACING: i64 = 6;

/// Five cells that have the shape of a glider.
#[derive(Clone, Copy)]
struct Glider {
    direction: (i64, i64),
    /// The least x + y in its box, with the signs of its direction.
    rear: i64,
    x: i64,
    y: i64,
    rows: [u32; 3],
}

/// A glider as it was when it was removed.
pub struct Escaped {
    pub generation: u64,
    /// The corner of its box, and the 9 bits in that.
    corner: (i64, i64),
    key: usize,
}

/// Each phase and orientation of the glider.
struct Shapes {
    /// For the 9 bits of a 3x3 box, the place in `all` of the glider that they are.
    places: [Option<u8>; 512],
    /// With coordinates that count from the corner of that box.
    all: Vec<Periodic>,
}

impl Shapes {
    fn get() -> &'static Self {
        static SHAPES: Once<Shapes> = Once::new();
        SHAPES.get_or_init(|| {
            let mut shapes = Self { places: [None; 512], all: Vec::new() };
            for shape in Catalogue::new(&Kernel::default()).shapes() {
                if u64::from(shape.population(0)) == CELLS
                    && let Some((corner, rows)) = box_of(&shape.frames[0])
                {
                    shapes.places[key(rows)] = Some(shapes.all.len() as u8);
                    shapes.all.push(periodic(shape, corner));
                }
            }
            shapes
        })
    }

    #[inline(always)]
    fn find(&self, key: usize) -> Option<&Periodic> {
        self.places[key].map(|place| &self.all[usize::from(place)])
    }
}

impl Escaped {
    /// What it is, and where and when it was.
    pub fn body(&self) -> Body<'static> {
        let periodic = Shapes::get().find(self.key).expect("only gliders escape");
        Body { periodic, origin: self.corner, seen: self.generation }
    }
}

/// Finds and removes escaping gliders.
pub struct Gliders {
    shapes: &'static Shapes,
    found: Vec<Glider>,
}

impl Gliders {
    /// `None` unless `rule` has the glider, and nothing outruns it.
    pub fn new(rule: &Rule) -> Option<Self> {
        let lives = |rows: [u32; 3]| {
            rule.next_state(&std::array::from_fn(|i| (rows[i / 3] >> (i % 3)) as u8 & 1)) == 1
        };
        // Every set of cells that lie behind a birth at the front, except all three.
        let fewer = (0..7).map(|cells| [cells & 0b11, cells >> 2, 0]);
        let between = [[0b110, 0b011, 0b001], [0b111, 0b011, 0b001]];
        if rule.states() > 2 || !rule.is_isotropic() || fewer.chain(between).any(lives) {
            return None;
        }
        let shapes = Shapes::get();
        let flies = |glider: &Periodic| {
            let [now, next] = [&glider.phases[0], &glider.phases[1]];
            let rows = now.iter().fold([0; 7], |mut rows, cell| {
                rows[cell.y as usize + 2] |= 1 << (cell.x + 2);
                rows
            });
            cells::square(2).all(|(dx, dy)| {
                let block = std::array::from_fn(|y| rows[y + (dy + 2) as usize] >> (dx + 2));
                lives(block) == next.contains(&Cell { x: dx + 1, y: dy + 1, state: 1 })
            })
        };
        shapes.all.iter().all(flies).then(|| Self { shapes, found: Vec::new() })
    }

    /// Moves the gliders that have escaped from the cells of `run` to its list.
    #[inline(always)]
    pub fn remove(&mut self, run: &mut Run, fold: Option<&Fold>) {
        let images = fold.map_or(&[][..], Fold::images);
        self.found.clear();
        run.visit_changing(
            CELLS as u32,
            #[inline(always)]
            |cells| {
                let glider = self.glider_in(cells);
                self.found
                    .extend(glider.filter(|it| fold.is_none_or(|fold| fold.is_inside(it.x, it.y))));
            },
        );
        self.found.sort_unstable_by_key(|glider| (glider.direction, -glider.rear));
        // Gliders that fly abreast go together, or not at all.
        let abreast =
            |a: &Glider, b: &Glider| a.direction == b.direction && a.rear - b.rear < LEAD + 4;
        for fleet in self.found.chunk_by(abreast) {
            if has_escaped(fleet, run, images) {
                for &Glider { x, y, rows, .. } in fleet {
                    run.flip(x, y, &rows);
                    run.escaped.push(Escaped {
                        generation: run.generation,
                        corner: (x, y),
                        key: key(rows),
                    });
                }
                run.escaped_images += fleet.len() * images.len();
            }
        }
    }

    /// The glider that five `cells` are, if they are one. One that lies across two parts of the
    /// pattern is left for another time.
    #[inline(always)]
    fn glider_in(&self, cells: &Rows) -> Option<Glider> {
        let ([left, top], rows) = box_of(&cells.rows)?;
        let Motion { dx, dy, .. } = self.shapes.find(key(rows))?.motion;
        let (x, y) = (cells.x + left, cells.y + top);
        let rear = dx * (x + 1) + dy * (y + 1) - 2;
        Some(Glider { direction: (dx, dy), rear, x, y, rows })
    }
}

/// `shape`, with coordinates that count from `origin` in its box.
fn periodic(shape: &Shape, [left, top]: [i64; 2]) -> Periodic {
    let cells = |frame: &Vec<u32>| {
        let places = (0..shape.size[1]).flat_map(|y| (0..shape.size[0]).map(move |x| (x, y)));
        let live = places.filter(|&(x, y)| frame[y as usize] >> x & 1 == 1);
        live.map(|(x, y)| Cell { x: x - left, y: y - top, state: 1 }).collect()
    };
    let [dx, dy] = shape.velocity;
    let area = Area { start: [0; 2], end: shape.size }.moved([-left, -top]);
    Periodic {
        motion: Motion { period: shape.frames.len() as u64, dx, dy },
        area: area.enclosing(area.moved([-dx, -dy])),
        phases: shape.frames.iter().map(cells).collect(),
        codes: vec![CODE.into()],
    }
}

/// The corner and the rows of the 3x3 box at the top left of the cells of `rows`, if they are three
/// columns wide. Most tiles fail on the width, so that is looked at first.
#[inline(always)]
fn box_of(rows: &[u32]) -> Option<([i64; 2], [u32; 3])> {
    let columns = rows.iter().fold(0, |columns, row| columns | row);
    let left = columns.trailing_zeros();
    if columns >> left != 0b111 {
        return None;
    }
    let top = rows.iter().position(|&row| row != 0)?;
    let rows = rows[top..].first_chunk::<3>()?.map(|row| row >> left);
    Some(([left.into(), top as i64], rows))
}

fn key(rows: [u32; 3]) -> usize {
    (rows[0] | rows[1] << 3 | rows[2] << 6) as usize
}

/// Whether the gliders of `fleet`, of which the last is the hindmost, are clear of each other and
/// lead all other cells, and the `images` of all cells.
#[inline(always)]
fn has_escaped(fleet: &[Glider], run: &Run, images: &[Image]) -> bool {
    let Glider { direction, rear, .. } = fleet[fleet.len() - 1];
    if exceeds(run, direction, rear - LEAD + 1, CELLS as u32 * fleet.len() as u32) {
        return false;
    }
    for image in images {
        // The x + y of a cell's image is a linear function of the cell, with signs of its own.
        let [base, across, down] = [[0, 0], [1, 0], [0, 1]].map(|cell| {
            let [x, y] = fold::moved(image, cell);
            direction.0 * x + direction.1 * y
        });
        let signs = (across - base, down - base);
        if exceeds(run, signs, rear - LEAD + 1 - base, 0) {
            return false;
        }
    }
    let apart = |a: &Glider, b: &Glider| (a.x - b.x).abs().max((a.y - b.y).abs()) >= SPACING;
    (1..fleet.len()).all(|last| fleet[..last].iter().all(|glider| apart(glider, &fleet[last])))
}

/// Whether more than `allowed` cells of `run` have an x + y, with these `signs`, of `least` or more.
#[inline(always)]
fn exceeds(run: &Run, signs: (i64, i64), least: i64, allowed: u32) -> bool {
    let mut count = 0;
    run.any(
        #[inline(always)]
        |cells| {
            count += count_beyond(cells, signs, least);
            count > allowed
        },
    )
}

/// The number of such `cells`.
#[inline(always)]
fn count_beyond(cells: &Rows, (sx, sy): (i64, i64), least: i64) -> u32 {
    let least = least - sx * cells.x - sy * cells.y;
    if least > 31 * (sx.max(0) + sy.max(0)) {
        return 0;
    }
    let mut count = 0;
    for (y, &row) in cells.rows.iter().enumerate() {
        // The cell in column x counts if sx * x reaches this. The last column is always empty.
        let needed = least as i32 - sy as i32 * y as i32;
        let beyond = match sx > 0 {
            true => row >> needed.clamp(0, 31),
            false => row & !(u32::MAX << (1 - needed).clamp(0, 31)),
        };
        count += beyond.count_ones();
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gliders_are_removed_only_where_they_fly_and_nothing_is_faster() {
        let removes = |rule: &str| Gliders::new(&rule.parse().unwrap()).is_some();
        assert_eq!(Shapes::get().all.len(), 16);
        assert_eq!(["B3/S23", "B36/S23", "B38/S238"].map(removes), [true; 3]);
        assert_eq!(["B3/S2", "B35/S23", "B23/S23", "23/3/3"].map(removes), [false; 4]);
    }
}
