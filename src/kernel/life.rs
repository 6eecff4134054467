//! B3/S23 in 21 boolean operations a row.

use super::lanes::{Lanes, Word, add, keep_rows_apart};

/// A row, with the number of live cells around each of its cells as a low and a high bit.
#[derive(Clone, Copy)]
struct Row<W, const N: usize> {
    cells: Lanes<W, N>,
    /// West and east.
    beside: [Lanes<W, N>; 2],
    /// West, east and the cell itself.
    across: [Lanes<W, N>; 2],
}

impl<W: Word, const N: usize> Row<W, N> {
    #[inline(always)]
    fn new(cells: [W; N]) -> Self {
        let cells = Lanes(cells);
        let (west, east) = (cells.west(), cells.east());
        let beside = [west ^ east, west & east];
        Self { cells, beside, across: [beside[0] ^ cells, beside[1] | (beside[0] & cells)] }
    }

    /// A cell lives if its neighbours make exactly one pair, and it or an odd neighbour is alive.
    #[inline(always)]
    fn next(self, above: Self, below: Self) -> [W; N] {
        let [ones, carry] = add(above.across[0], below.across[0], self.beside[0]);
        let [a, b, c] = [above.across[1], below.across[1], self.beside[1]];
        let one_pair = (a ^ b ^ c ^ carry) & ((a | b) ^ (c | carry));
        (one_pair & (ones | self.cells)).0
    }
}

/// Advances all of `rows` but the first and the last by one generation. Their number is even.
#[inline(always)]
pub fn step<W: Word, const N: usize>(rows: &mut [[W; N]]) {
    let mut above = Row::new(rows[0]);
    let mut middle = Row::new(rows[1]);
    let mut y = 1;
    while y + 2 < rows.len() {
        let (first, second) = (Row::new(rows[y + 1]), Row::new(rows[y + 2]));
        rows[y] = middle.next(above, first);
        rows[y + 1] = first.next(middle, second);
        (above, middle) = (first, second);
        y += 2;
        keep_rows_apart();
    }
}
