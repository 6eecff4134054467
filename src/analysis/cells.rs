//! Patterns as plain lists of cells, for taking them apart.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

use crate::error::Result;
use crate::geometry::{Area, Point};
use crate::pattern::Pattern;
use crate::rule::{Rule, Topology};
use crate::tree::leaf;

/// The most cells that are ever listed.
pub const MAX_CELLS: usize = 1 << 22;

/// No listed coordinate has more bits, so sums of a few cannot overflow.
const MAX_COORDINATE_BITS: u64 = 58;

/// A cell whose state is not 0. Cells sort in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cell {
    pub y: i64,
    pub x: i64,
    pub state: u8,
}

impl Cell {
    pub fn moved(self, dx: i64, dy: i64) -> Self {
        Self { x: self.x + dx, y: self.y + dy, ..self }
    }
}

/// Cells further apart than this have no neighbour in common, so they evolve independently.
pub fn reach(rule: &Rule) -> i64 {
    2 * i64::from(rule.range())
}

/// The cells of `pattern` in reading order, unless there are over `limit` or they lie too far out.
pub fn list(pattern: &Pattern, limit: usize) -> Option<Vec<Cell>> {
    let population = pattern.population().to_usize().filter(|&cells| cells <= limit)?;
    let small = |n: &BigInt| if n.bits() <= MAX_COORDINATE_BITS { n.to_i64() } else { None };
    let mut cells = Vec::with_capacity(population);
    for (corner, planes) in pattern.tree.leaves_in(&pattern.tree.extent()) {
        let (left, top) = (small(&corner.x)?, small(&corner.y)?);
        let planes = &planes[..pattern.rule.planes()];
        for (y, mut row) in leaf::occupied(planes).into_iter().enumerate() {
            while row != 0 {
                let x = row.trailing_zeros() as usize;
                row &= row - 1;
                let state = leaf::get(planes, x, y);
                cells.push(Cell { y: top + y as i64, x: left + x as i64, state });
            }
        }
    }
    cells.sort_unstable();
    Some(cells)
}

/// The pattern of `cells`, with the rule and generation of `like`.
pub fn pattern(cells: &[Cell], like: &Pattern) -> Result<Pattern> {
    let cells = cells.iter().map(|cell| (crate::Point::new(cell.x, cell.y), cell.state));
    let pattern = Pattern::from_cells(like.rule.clone(), cells)?;
    Ok(Pattern { generation: like.generation.clone(), ..pattern })
}

/// The places in some list of the cells of a 3x3 block, in reading order.
pub type Block = [Option<usize>; 9];

/// Visits each 3x3 block that holds any of `cells`, which are in reading order.
pub fn for_each_block(cells: &[Cell], mut visit: impl FnMut(&Block)) {
    let row_start = |y: i64| cells.partition_point(|cell| cell.y < y);
    let mut y = i64::MIN + 1;
    while let Some(first) = cells.get(row_start(y - 1)) {
        y = y.max(first.y - 1);
        let mut rows = [-1, 0, 1].map(|dy| row_start(y + dy)..row_start(y + dy + 1));
        let mut x = i64::MIN;
        while let Some(left) =
            rows.iter().flat_map(|row| row.clone().next()).map(|i| cells[i].x).min()
        {
            x = x.max(left - 1);
            let mut block = [None; 9];
            for (line, row) in rows.iter_mut().enumerate() {
                for index in row.clone().take_while(|&index| cells[index].x <= x + 1) {
                    block[3 * line + (cells[index].x - x + 1) as usize] = Some(index);
                }
                row.start += usize::from(block[3 * line].is_some());
            }
            visit(&block);
            x += 1;
        }
        y += 1;
    }
}

/// Calls `join` with the places of each cell of `from`, and of the first and the last cell of `to`
/// within the range of `rule` in each row. Any cell between those two is within range of one of
/// them. Both lists are in reading order.
pub fn link(
    from: impl Iterator<Item = Cell>,
    to: &[Cell],
    rule: &Rule,
    mut join: impl FnMut(usize, usize) -> bool,
) {
    let distance = i64::from(rule.range());
    let is_hexagon = rule.sees_a_hexagon();
    // A range of `to` for each row within reach. None of them ever has to go back.
    let mut rows = vec![0..0; 2 * distance as usize + 1];
    for (index, cell) in from.enumerate() {
        for (y, row) in (cell.y - distance..).zip(&mut rows) {
            let is_before = |place, x| to.get(place).is_some_and(|it: &Cell| (it.y, it.x) < (y, x));
            // A hexagon lacks the corners at north-east and south-west.
            let slant = if is_hexagon { y - cell.y } else { 0 };
            while is_before(row.start, cell.x - distance + slant.max(0)) {
                row.start += 1;
            }
            while is_before(row.end, cell.x + distance + slant.min(0) + 1) {
                row.end += 1;
            }
            if row.start < row.end {
                join(index, row.start);
                join(index, row.end - 1);
            }
        }
    }
}

/// `cells` sorted and moved so that the first is at the origin, and where that one was.
pub fn normalized(mut cells: Vec<Cell>) -> (Vec<Cell>, (i64, i64)) {
    cells.sort_unstable();
    let (x, y) = cells.first().map_or((0, 0), |first| (first.x, first.y));
    cells.iter_mut().for_each(|cell| *cell = cell.moved(-x, -y));
    (cells, (x, y))
}

/// The offsets of the square of cells within `radius` of the origin, in reading order.
pub fn square(radius: i64) -> impl Iterator<Item = (i64, i64)> {
    (-radius..=radius).flat_map(move |dy| (-radius..=radius).map(move |dx| (dx, dy)))
}

/// Splits `cells` into islands. Cells within `reach` of each other share an island, and a gap of
/// twice that parts two.
pub fn islands(cells: &[Cell], reach: i64) -> Vec<Vec<Cell>> {
    let tile = |cell: &Cell| (cell.x.div_euclid(reach), cell.y.div_euclid(reach));
    let mut sets = Sets::new(cells.len());
    let mut tiles = HashMap::new();
    for (index, cell) in cells.iter().enumerate() {
        sets.join(index, *tiles.entry(tile(cell)).or_insert(index));
    }
    for (&(x, y), &index) in &tiles {
        for (dx, dy) in square(1).take(4) {
            if let Some(&other) = tiles.get(&(x + dx, y + dy)) {
                sets.join(index, other);
            }
        }
    }
    sets.group(cells.iter().copied())
}

/// A partition of the numbers below some bound, in which the least of each set stands for it.
pub struct Sets(Vec<usize>);

impl Sets {
    pub fn new(len: usize) -> Self {
        Self((0..len).collect())
    }

    /// Adds a set of one new number.
    pub fn add(&mut self) -> usize {
        self.0.push(self.0.len());
        self.0.len() - 1
    }

    pub fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    /// Unites two sets, and tells whether they were two.
    pub fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b);
        a != b
    }

    /// Sorts `items`, one for each number, into their sets, keeping their order.
    pub fn group<T>(mut self, items: impl IntoIterator<Item = T>) -> Vec<Vec<T>> {
        let mut groups: Vec<Vec<T>> = Vec::new();
        let mut places = vec![0; self.0.len()];
        for (index, item) in items.into_iter().enumerate() {
            let first = self.find(index);
            if first == index {
                places[index] = groups.len();
                groups.push(Vec::new());
            }
            groups[places[first]].push(item);
        }
        groups
    }
}

/// The smallest area around `cells`, if there are any.
pub fn area(cells: &[Cell]) -> Option<Area> {
    Area::around(cells.iter().map(|cell| Area::square([cell.x, cell.y], 1)))
}

/// A finite torus whose edges meet without a shift.
#[derive(Clone, Copy)]
pub struct Torus {
    left: i64,
    top: i64,
    width: i64,
    height: i64,
}

impl Torus {
    pub fn of(rule: &Rule) -> Option<Self> {
        let grid = rule.grid()?;
        let (width, height) = (grid.width as i64, grid.height as i64);
        let plain = matches!(grid.topology, Topology::Torus { shift_x: 0, shift_y: 0 });
        (plain && width > 0 && height > 0).then(|| Self {
            left: grid.left(),
            top: grid.top(),
            width,
            height,
        })
    }

    /// The cell of the grid that `cell` stands for.
    pub fn wrap(self, cell: Cell) -> Cell {
        let x = (cell.x - self.left).rem_euclid(self.width) + self.left;
        let y = (cell.y - self.top).rem_euclid(self.height) + self.top;
        Cell { x, y, ..cell }
    }

    /// [`Torus::wrap`] for a place at any distance.
    pub fn wrap_point(self, point: &Point) -> Point {
        let wrap =
            |at: &BigInt, start: i64, size: i64| (at - start).mod_floor(&size.into()) + start;
        Point::new(wrap(&point.x, self.left, self.width), wrap(&point.y, self.top, self.height))
    }

    /// Lays `cells` out on the plane, cutting the torus along its widest empty bands. Also tells
    /// whether there was such a band across x, and across y.
    pub fn unroll(self, mut cells: Vec<Cell>) -> (Vec<Cell>, (bool, bool)) {
        let cut = |used: BTreeSet<i64>, size: i64| {
            let before = used.last().map(|last| last - size).into_iter().chain(used.clone());
            let gaps = used.iter().zip(before).map(|(&line, before)| (line - before, -line));
            gaps.max().filter(|&(gap, _)| gap > 2).map(|(_, line)| -line)
        };
        let x = cut(cells.iter().map(|cell| cell.x).collect(), self.width);
        let y = cut(cells.iter().map(|cell| cell.y).collect(), self.height);
        for cell in &mut cells {
            cell.x += if Some(cell.x) < x { self.width } else { 0 };
            cell.y += if Some(cell.y) < y { self.height } else { 0 };
        }
        (cells, (x.is_some(), y.is_some()))
    }

    /// The shortest move that takes `from` to `to`. A pattern that runs right round the torus, such
    /// as an agar, does not count as moving that way.
    pub fn offset(self, from: Vec<Cell>, to: Vec<Cell>) -> Option<(i64, i64)> {
        let (from, (cut_x, cut_y)) = self.unroll(from);
        let (from, (x0, y0)) = normalized(from);
        let (to, (x1, y1)) = normalized(self.unroll(to).0);
        let shortest = |step: i64, size: i64| (step + size / 2).rem_euclid(size) - size / 2;
        let (dx, dy) = (shortest(x1 - x0, self.width), shortest(y1 - y0, self.height));
        (from == to && (cut_x || dx == 0) && (cut_y || dy == 0)).then_some((dx, dy))
    }

    /// Lays `cells` out on the plane so that no seam runs through an island.
    pub fn mend(self, cells: &[Cell]) -> Vec<Cell> {
        let mut left: HashMap<_, _> = cells.iter().map(|c| ((c.x, c.y), c.state)).collect();
        let mut mended = Vec::with_capacity(cells.len());
        let mut take = |at: Cell| {
            let home = self.wrap(at);
            left.remove(&(home.x, home.y)).map(|state| Cell { state, ..at })
        };
        for &seed in cells {
            let mut stack: Vec<Cell> = take(seed).into_iter().collect();
            while let Some(cell) = stack.pop() {
                mended.push(cell);
                stack.extend(square(3).filter_map(|(dx, dy)| take(cell.moved(dx, dy))));
            }
        }
        mended
    }
}
