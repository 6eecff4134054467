//! Which parts depend on each other under Larger than Life, where a cell sees a weighted count.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use super::{Generation, join_dependent};
use crate::analysis::cells::{Cell, Sets};
use crate::geometry::Area;
use crate::rule::larger::Larger;

/// [`join_dependent`] under Larger than Life.
pub fn join_by_counts<'a>(
    generations: impl Iterator<Item = Generation<'a>>,
    larger: &Larger,
    sets: &mut Sets,
) {
    let range = i64::from(larger.reach().0);
    let weights = LazyCell::new(|| Weights::new(larger));
    // What each part adds to the count of a place. Places with the same counts are alike.
    let mut shared = BTreeSet::new();
    for generation in generations {
        for (tile, parts) in parts_around_tiles(&generation, range, sets) {
            let places = (0..range * range)
                .map(|place| (tile.0 * range + place % range, tile.1 * range + place / range));
            for (x, y) in places {
                let place = Area::square([x, y], 1);
                let near = parts.iter().filter(|(_, part)| part.area.touches(&place, range));
                if near.clone().count() < 2 {
                    continue;
                }
                let counts = near.map(|(&root, part)| (root, weights.count(&part.runs, x, y)));
                let counts = Vec::from_iter(counts.filter(|&(_, count)| count != 0));
                if counts.len() > 1 {
                    shared.insert((counts, generation.backgrounds));
                }
            }
        }
    }
    join_dependent(&Vec::from_iter(shared), sets, |(counts, backgrounds), sets| {
        let mut totals = BTreeMap::<usize, i32>::new();
        for &(member, count) in counts {
            *totals.entry(sets.find(member)).or_default() += count;
        }
        let gives_birth = |&total: &i32| {
            // On a live background the listed cells are the dead ones.
            let count = if backgrounds.now { weights.full_count - total } else { total };
            larger.lives[usize::from(backgrounds.now)].contains(count) != backgrounds.next
        };
        if totals.values().any(gives_birth) { totals.into_keys().collect() } else { Vec::new() }
    });
}

/// Cells of one state in a row, from `first` to the column `last`.
#[derive(Clone, Copy)]
struct Run {
    first: Cell,
    last: i64,
}

/// The cells of one part that are within range of a tile.
struct Nearby {
    runs: Vec<Run>,
    area: Area,
}

/// For each square tile of side `range` that is within range of several parts, their cells by root.
fn parts_around_tiles(
    generation: &Generation,
    range: i64,
    sets: &mut Sets,
) -> BTreeMap<(i64, i64), BTreeMap<usize, Nearby>> {
    let mut tiles = BTreeMap::<_, BTreeMap<_, Nearby>>::new();
    let mut number = generation.start;
    for cells in generation.cells.chunk_by(|a, b| a.moved(1, 0) == *b) {
        let run = Run { first: cells[0], last: cells[cells.len() - 1].x };
        let area = Area { start: [run.first.x, run.first.y], end: [run.last + 1, run.first.y + 1] };
        let root = sets.find(number);
        number += cells.len();
        let around = |axis: usize| {
            area.start[axis].div_euclid(range) - 1..=area.last()[axis].div_euclid(range) + 1
        };
        for tile in around(0).flat_map(|x| around(1).map(move |y| (x, y))) {
            let parts = tiles.entry(tile).or_default();
            let part = parts.entry(root).or_insert(Nearby { runs: Vec::new(), area });
            part.runs.push(run);
            part.area = part.area.enclosing(area);
        }
    }
    tiles.retain(|_, parts| parts.len() > 1);
    tiles
}

/// The weights of a neighbourhood, summed along its rows.
struct Weights<'a> {
    larger: &'a Larger,
    /// For each row, the total weight left of each column.
    sums: Vec<Vec<i32>>,
    full_count: i32,
}

impl<'a> Weights<'a> {
    fn new(larger: &'a Larger) -> Self {
        let (_, down) = larger.reach();
        let mut sums = vec![vec![0]; 2 * down as usize + 1];
        for (_, dy, weight) in larger.weights() {
            let row = &mut sums[(dy + down) as usize];
            row.push(row[row.len() - 1] + weight);
        }
        Self { larger, sums, full_count: larger.full_count() }
    }

    /// What `runs` add to the count of the cell (`x`, `y`).
    fn count(&self, runs: &[Run], x: i64, y: i64) -> i32 {
        let (across, down) = self.larger.reach();
        let (across, down) = (i64::from(across), i64::from(down));
        let is_upside_down = self.larger.checkered && (x + y) % 2 != 0;
        let of_run = |run: &Run| {
            let dy = if is_upside_down { y - run.first.y } else { run.first.y - y };
            let row = self.sums.get(usize::try_from(dy + down).ok()?)?;
            let left_of =
                |column: i64| row[(column - x + across).clamp(0, 2 * across + 1) as usize];
            let worth = self.larger.state_weights[usize::from(run.first.state)];
            Some((left_of(run.last + 1) - left_of(run.first.x)) * i32::from(worth))
        };
        runs.iter().filter_map(of_run).sum()
    }
}
