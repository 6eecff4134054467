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
use crate::analysis::cells::Cell;
use crate::analysis::period::Motion;
use crate::geometry::Area;
use crate::kernel::Kernel;
use crate::rule::Rule;
use crate::ships::{Catalogue, Shape};
use crate::tiles::{Image, Patch, SIDE, Tiles};

/// The glider's code in every rule that has it.
pub const CODE: &str = "xq4_153";
pub const CELLS: u64 = 5;

/// How far a glider's box must be ahead of the front. Cells that interact differ by at most 4 in
/// x + y, the box lags its mean motion by at most 1, and the front runs ahead of its own by 1.
const LEAD: i64 = 7;

/// Two gliders that go the same way never touch if their boxes start this far apart.
const SPACING: i64 = 6;

/// A glider that is alone in its tile.
#[derive(Clone, Copy)]
struct Glider {
    direction: (i64, i64),
    /// The least x + y in its box, with the signs of its direction.
    rear: i64,
    x: i64,
    y: i64,
    rows: [u32; 3],
    /// The corner of the tile.
    patch: (i64, i64),
}

/// A glider as it was when it was removed.
pub struct Escaped {
    pub generation: u64,
    /// The corner of its box, and the 9 bits in that.
    corner: (i64, i64),
    key: usize,
}

/// Finds and removes escaping gliders.
pub struct Gliders {
    /// For the 9 bits of a 3x3 box, the place in `shapes` of the glider that they are.
    places: [Option<u8>; 512],
    /// Each phase and orientation, with coordinates that count from the corner of that box.
    shapes: Vec<Periodic>,
    found: Vec<Glider>,
}

impl Gliders {
    /// `None` unless `rule`, which `kernel` steps, has the glider, and nothing outruns it.
    pub fn new(rule: &Rule, kernel: &Kernel) -> Option<Self> {
        let lives = |rows: [u32; 3]| {
            rule.next_state(&std::array::from_fn(|i| (rows[i / 3] >> (i % 3)) as u8 & 1)) == 1
        };
        // Every set of cells that lie behind a birth at the front, except all three.
        let fewer = (0..7).map(|cells| [cells & 0b11, cells >> 2, 0]);
        let between = [[0b110, 0b011, 0b001], [0b111, 0b011, 0b001]];
        if rule.states() > 2 || !rule.is_isotropic() || fewer.chain(between).any(lives) {
            return None;
        }
        let of_life = Catalogue::new(&Kernel::default());
        let of_rule = Catalogue::new(kernel);
        if !gliders_of(&of_life).all(|glider| of_rule.shapes().contains(glider)) {
            return None;
        }
        let mut places = [None; 512];
        let mut shapes = Vec::new();
        for shape in gliders_of(&of_life) {
            let (corner, rows) = box_of(&shape.frames[0])?;
            places[key(rows)] = Some(shapes.len() as u8);
            shapes.push(periodic(shape, corner));
        }
        Some(Self { places, shapes, found: Vec::new() })
    }

    /// Moves the gliders that have escaped from the cells of `run` to its list.
    #[inline(always)]
    pub fn remove(&mut self, run: &mut Run, fold: Option<&Fold>) {
        let Run { tiles, generation, escaped, escaped_images, .. } = run;
        let images = fold.map_or(&[][..], Fold::images);
        self.found.clear();
        for patch in tiles.active_patches() {
            if u64::from(patch.population()) == CELLS {
                self.found.extend(
                    self.glider_in(&patch)
                        .filter(|it| fold.is_none_or(|fold| fold.is_inside(it.x, it.y))),
                );
            }
        }
        self.found.sort_unstable_by_key(|glider| (glider.direction, -glider.rear));
        // Gliders that fly abreast go together, or not at all.
        let abreast =
            |a: &Glider, b: &Glider| a.direction == b.direction && a.rear - b.rear < LEAD + 4;
        for fleet in self.found.chunk_by(abreast) {
            if has_escaped(fleet, tiles, images) {
                for &Glider { x, y, rows, .. } in fleet {
                    tiles.flip(x, y, 0, &rows);
                    escaped.push(Escaped {
                        generation: *generation,
                        corner: (x, y),
                        key: key(rows),
                    });
                }
                *escaped_images += fleet.len() * images.len();
            }
        }
    }

    /// Where and when `glider` was.
    pub fn body(&self, glider: &Escaped) -> Body<'_> {
        let periodic = self.shape(glider.key).expect("only gliders escape");
        Body { periodic, origin: glider.corner, seen: glider.generation }
    }

    #[inline(always)]
    fn shape(&self, key: usize) -> Option<&Periodic> {
        self.places[key].map(|place| &self.shapes[usize::from(place)])
    }

    /// The glider that the five cells of `patch` are, if they are one. One that lies across two
    /// tiles is left for another time.
    #[inline(always)]
    fn glider_in(&self, patch: &Patch) -> Option<Glider> {
        let ([left, top], rows) = box_of(&patch.rows(0))?;
        let Motion { dx, dy, .. } = self.shape(key(rows))?.motion;
        let direction = (dx, dy);
        let (x, y) = (patch.x + left, patch.y + top);
        let rear = direction.0 * (x + 1) + direction.1 * (y + 1) - 2;
        Some(Glider { direction, rear, x, y, rows, patch: (patch.x, patch.y) })
    }
}

/// Each phase and orientation of the glider.
fn gliders_of(catalogue: &Catalogue) -> impl Iterator<Item = &Shape> {
    catalogue.shapes().iter().filter(|shape| u64::from(shape.population(0)) == CELLS)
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
fn has_escaped(fleet: &[Glider], tiles: &Tiles, images: &[Image]) -> bool {
    let Glider { direction, rear, .. } = fleet[fleet.len() - 1];
    for patch in tiles.patches() {
        if reaches(&patch, direction, rear - LEAD + 1)
            && !fleet.iter().any(|glider| glider.patch == (patch.x, patch.y))
        {
            return false;
        }
    }
    for image in images {
        // The x + y of a cell's image is a linear function of the cell, with signs of its own.
        let [base, across, down] = [[0, 0], [1, 0], [0, 1]].map(|cell| {
            let [x, y] = fold::moved(image, cell);
            direction.0 * x + direction.1 * y
        });
        let signs = (across - base, down - base);
        if tiles.patches().any(|patch| reaches(&patch, signs, rear - LEAD + 1 - base)) {
            return false;
        }
    }
    let apart = |a: &Glider, b: &Glider| (a.x - b.x).abs().max((a.y - b.y).abs()) >= SPACING;
    (1..fleet.len()).all(|last| fleet[..last].iter().all(|glider| apart(glider, &fleet[last])))
}

/// Whether a cell of `patch` has an x + y, with these signs, of `least` or more.
#[inline(always)]
fn reaches(patch: &Patch, (sx, sy): (i64, i64), least: i64) -> bool {
    let least = least - sx * patch.x - sy * patch.y;
    if least > (SIDE as i64 - 1) * (sx.max(0) + sy.max(0)) {
        return false;
    }
    let mut beyond = 0;
    for (y, &row) in patch.rows(0).iter().enumerate() {
        // The cell in column x counts if sx * x reaches this.
        let needed = least as i32 - sy as i32 * y as i32;
        beyond |= match sx > 0 {
            true => row >> needed.clamp(0, 31),
            false => row & !(u32::MAX << (1 - needed).clamp(0, 31)),
        };
    }
    beyond != 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gliders_are_removed_only_where_they_fly_and_nothing_is_faster() {
        let directions = |rule: &str| {
            let rule: Rule = rule.parse().unwrap();
            let kernel = Kernel::new(&rule.program()).unwrap();
            Gliders::new(&rule, &kernel).map(|it| it.places.iter().flatten().count())
        };
        assert_eq!(["B3/S23", "B36/S23"].map(directions), [Some(16); 2]);
        assert_eq!(["B3/S2", "B23/S23", "23/3/3"].map(directions), [None; 3]);
    }
}
