//! B3/S23 in 39 boolean operations for two rows.

use super::lanes::{Lanes, Word, add, keep_rows_apart};

/// A row, and the number of live cells among each of its cells and the two beside it.
#[derive(Clone, Copy)]
struct Row<W, const N: usize> {
    cells: Lanes<W, N>,
    ones: Lanes<W, N>,
    twos: Lanes<W, N>,
}

impl<W: Word, const N: usize> Row<W, N> {
    #[inline(always)]
    fn new(cells: [W; N]) -> Self {
        let cells = Lanes(cells);
        let [ones, twos] = add(cells.west(), cells.east(), cells);
        Self { cells, ones, twos }
    }
}

/// The next generation of the two middle rows, which share their sum.
#[inline(always)]
fn next<W: Word, const N: usize>([above, upper, lower, below]: [Row<W, N>; 4]) -> [[W; N]; 2] {
    let ones = upper.ones ^ lower.ones;
    let [twos, fours] = add(upper.twos, lower.twos, upper.ones & lower.ones);
    // A cell lives if its block holds 3, or holds 4 with the cell itself. Rounded up, both are 4.
    let lives = |cells: Lanes<W, N>, third: Row<W, N>| {
        let rounded = ones | third.ones;
        let makes_four = !(rounded ^ third.twos ^ twos) & ((rounded | third.twos) ^ fours);
        (makes_four & (ones ^ third.ones | cells)).0
    };
    [lives(upper.cells, above), lives(lower.cells, below)]
}

/// Advances all of `rows` but the first and the last by one generation. Their number is even.
#[inline(always)]
pub fn step<W: Word, const N: usize>(rows: &mut [[W; N]]) {
    let mut above = Row::new(rows[0]);
    let mut upper = Row::new(rows[1]);
    let mut y = 1;
    while y + 2 < rows.len() {
        let (lower, below) = (Row::new(rows[y + 1]), Row::new(rows[y + 2]));
        [rows[y], rows[y + 1]] = next([above, upper, lower, below]);
        (above, upper) = (lower, below);
        y += 2;
        keep_rows_apart();
    }
}
