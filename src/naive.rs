//! The plainest stepper there is, as the reference for tests: one cell at a time, straight from the
//! rule's definition.

use std::collections::{BTreeMap, BTreeSet};

use crate::rule::larger::Larger;
use crate::rule::{Grid, Rule, Topology, Twist};

/// The state of each cell that differs from the background, by x and y.
pub type Cells = BTreeMap<(i64, i64), u8>;

/// The cells one step after `generation`. Cells off a bounded grid vanish and affect nothing.
pub fn step(cells: &Cells, rule: &Rule, generation: u64) -> Cells {
    let background = |generation: u64| u8::from(rule.background_is_alive(&generation.into()));
    let (before, after) = (background(generation), background(generation.wrapping_add(1)));
    let seen_at = |x: i64, y: i64| match rule.grid() {
        None => Some((x, y)),
        Some(grid) => {
            let (x, y) = source(grid, x - grid.left(), y - grid.top())?;
            Some((x + grid.left(), y + grid.top()))
        }
    };
    let around = |(x, y): (i64, i64), range: i64| {
        (y - range..=y + range)
            .flat_map(move |y| (x - range..=x + range).map(move |x| seen_at(x, y)))
    };

    let on_grid = cells.keys().filter(|&&(x, y)| seen_at(x, y) == Some((x, y)));
    let mut may_change: BTreeSet<_> =
        on_grid.flat_map(|&cell| around(cell, rule.range().into())).flatten().collect();
    if let Some(grid) = rule.grid().filter(|_| rule.fills_empty_space()) {
        let columns = grid.left()..grid.left() + grid.width as i64;
        let rows = grid.top()..grid.top() + grid.height as i64;
        may_change.extend(rows.flat_map(|y| columns.clone().map(move |x| (x, y))));
    }
    let state = |cell: Option<_>| cell.and_then(|cell| cells.get(&cell)).unwrap_or(&0) ^ before;
    let (left, top) = rule.grid().map_or((0, 0), |grid| (grid.left(), grid.top()));
    let next = |(x, y): (i64, i64)| match rule.larger() {
        Some(larger) => {
            next_larger(larger, (x - left, y - top), |x, y| state(seen_at(x + left, y + top)))
        }
        None => rule.next_state(&std::array::from_fn(|i| {
            state(seen_at(x + i as i64 % 3 - 1, y + i as i64 / 3 - 1))
        })),
    };
    let next_cells = may_change.into_iter().map(|cell| (cell, next(cell) ^ after));
    next_cells.filter(|&(_, state)| state != 0).collect()
}

/// The next state of one cell under Larger than Life, given the state at each x and y.
pub fn next_larger(rule: &Larger, (x, y): (i64, i64), state: impl Fn(i64, i64) -> u8) -> u8 {
    let down = if rule.checkered && (x + y) % 2 != 0 { -1 } else { 1 };
    let lives = rule.lives_among(|dx, dy| state(x + i64::from(dx), y + down * i64::from(dy)));
    match state(x, y) {
        0 | 1 if lives => 1,
        0 => 0,
        dying => ((u16::from(dying) + 1) % rule.states) as u8,
    }
}

/// The cells `count` steps after generation `from`.
pub fn advance(cells: &Cells, rule: &Rule, from: u64, count: u64) -> Cells {
    (0..count).fold(cells.clone(), |cells, done| step(&cells, rule, from.wrapping_add(done)))
}

/// The cell that is seen at a place in the grid or within reach of it, or `None` for
/// background. Both count from [`Grid::left`] and [`Grid::top`].
fn source(grid: Grid, x: i64, y: i64) -> Option<(i64, i64)> {
    let (w, h) = (grid.width as i64, grid.height as i64);
    let wrap = |at: i64, side: i64| at.checked_rem_euclid(side).unwrap_or(at);
    let laps = |at: i64, side: i64| at.checked_div_euclid(side).unwrap_or(0);
    let (across, down) = (laps(x, w), laps(y, h));
    if across == 0 && down == 0 {
        return Some((x, y));
    }
    let (x, y) = match grid.topology {
        Topology::Plane => return None,
        Topology::Torus { shift_x, shift_y } => (x + shift_x * down, y + shift_y * across),
        Topology::Klein { twist, shifted } => match twist {
            Twist::Horizontal if down != 0 => (w - 1 - i64::from(shifted) - x, y),
            Twist::Vertical if across != 0 => (x, h - 1 - i64::from(shifted) - y),
            _ => (x, y),
        },
        Topology::Cross | Topology::Sphere if across != 0 && down != 0 => {
            (x.clamp(0, w - 1), y.clamp(0, h - 1))
        }
        Topology::Cross if down != 0 => (w - 1 - x, y),
        Topology::Cross => (x, h - 1 - y),
        Topology::Sphere => (y.clamp(0, h - 1), x.clamp(0, w - 1)),
    };
    Some((wrap(x, w), wrap(y, h)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(suffix: &str) -> Grid {
        format!("B3/S23:{suffix}").parse::<Rule>().unwrap().grid().unwrap()
    }

    #[test]
    fn edges_are_joined_as_in_golly() {
        // The grid's cells are lettered in reading order, and framed by what lies beyond them.
        for (suffix, expected) in [
            ("P2,1", ".... .AB. ...."),
            ("T4+1,3", "KLIJKL DABCDA HEFGHE LIJKLI ABCDAB"),
            ("T4,3+1", "HIJKLA LABCDE DEFGHI HIJKLA LABCDE"),
            ("K4*+1,3", "LKJILK DABCDA HEFGHE LIJKLI DCBADC"),
            ("K3,4*+1", "LJKLJ IABCG FDEFD CGHIA LJKLJ IABCG"),
            ("C4,3", "ALKJID LABCDI HEFGHE DIJKLA IDCBAL"),
            ("S3", "AADGC AABCG BDEFH CGHII GCFII"),
        ] {
            let grid = grid(suffix);
            let (w, h) = (grid.width as i64, grid.height as i64);
            let letter = |(x, y)| char::from(b'A' + (y * w + x) as u8);
            let row = |y| (-1..=w).map(|x| source(grid, x, y).map_or('.', letter)).collect();
            assert_eq!((-1..=h).map(row).collect::<Vec<String>>().join(" "), expected, "{suffix}");
        }
    }

    /// [`step`] relies on this to find the cells that can change.
    #[test]
    fn a_cell_is_a_neighbour_of_its_neighbours() {
        for suffix in ["T5-2,4", "T1,3+1", "K4*+1,3", "K5,3*", "K1,2*+1", "C4,3", "C1,2", "S4"] {
            let grid = grid(suffix);
            let around = |(x, y): (i64, i64)| {
                (0..9).filter_map(move |i| source(grid, x + i % 3 - 1, y + i / 3 - 1))
            };
            for i in 0..(grid.width * grid.height) as i64 {
                let cell = (i % grid.width as i64, i / grid.width as i64);
                assert!(around(cell).all(|other| around(other).any(|back| back == cell)));
            }
        }
    }

    #[test]
    fn a_tube_wraps_one_way_only() {
        assert_eq!(source(grid("T0,5"), -70, 5), Some((-70, 0)));
        assert_eq!(source(grid("P5,0"), 4, -70), Some((4, -70)));
        assert_eq!(source(grid("P5,0"), 5, -70), None);
    }
}
