//! B3/S23 in 39 operations for two rows, or in 2 shifts and 9 three-input gates for each.

use super::vector::Vector;

/// The low and the high bit of `a + b + c`.
#[inline(always)]
pub fn add<V: Vector>(a: V, b: V, c: V) -> [V; 2] {
    let either = a ^ b;
    [either ^ c, (a & b) | (either & c)]
}

/// The number of live cells among each cell and the two beside it.
#[inline(always)]
pub fn across<V: Vector>(row: V) -> [V; 2] {
    add(row.west(), row.east(), row)
}

/// [`add`] in two three-input gates: parity and majority.
#[inline(always)]
fn add_ternary<V: Vector>(a: V, b: V, c: V) -> [V; 2] {
    [V::ternary::<0x96>(a, b, c), V::ternary::<0xe8>(a, b, c)]
}

/// A row, and the number of live cells among each of its cells and the two beside it.
#[derive(Clone, Copy)]
pub struct Row<V> {
    pub cells: V,
    pub ones: V,
    pub twos: V,
}

impl<V: Vector> Row<V> {
    /// The row of `cells`, each of which lies between two cells of `beside`.
    #[inline(always)]
    pub fn between(cells: V, beside: [V; 2]) -> Self {
        let [ones, twos] = match V::HAS_TERNARY {
            true => add_ternary(cells, beside[0], beside[1]),
            false => add(cells, beside[0], beside[1]),
        };
        Self { cells, ones, twos }
    }

    #[inline(always)]
    fn new(cells: V) -> Self {
        Self::between(cells, [cells.west(), cells.east()])
    }
}

/// The next generation of the two middle rows.
#[inline(always)]
pub fn next<V: Vector>([above, upper, lower, below]: [Row<V>; 4]) -> [V; 2] {
    if V::HAS_TERNARY {
        return [next_ternary(above, upper, lower), next_ternary(upper, lower, below)];
    }
    let ones = upper.ones ^ lower.ones;
    let [twos, fours] = add(upper.twos, lower.twos, upper.ones & lower.ones);
    [lives(upper.cells, [ones, twos, fours], above), lives(lower.cells, [ones, twos, fours], below)]
}

/// The next generation of `cells`, from the sum of two of the rows around them, and the third.
#[inline(always)]
fn lives<V: Vector>(cells: V, [ones, twos, fours]: [V; 3], third: Row<V>) -> V {
    // A cell lives if its block holds 3, or holds 4 with the cell itself. Rounded up, both are 4.
    let rounded = ones | third.ones;
    let makes_four = ((rounded | third.twos) ^ fours).and_not(rounded ^ third.twos ^ twos);
    makes_four & (ones ^ third.ones | cells)
}

/// The next generation of `middle`. The last three gates were found by search.
#[inline(always)]
pub fn next_ternary<V: Vector>(above: Row<V>, middle: Row<V>, below: Row<V>) -> V {
    let [ones, carry] = add_ternary(above.ones, middle.ones, below.ones);
    let [twos, fours] = add_ternary(above.twos, middle.twos, below.twos);
    let exactly_one = V::ternary::<0x16>(ones, carry, fours);
    V::ternary::<0x54>(ones, middle.cells, V::ternary::<0xd6>(twos, fours, exactly_one))
}

/// Advances an even number of `rows` by one generation, which moves them up by one: row y comes of
/// rows y to y + 2, and the last two are left over.
#[inline(always)]
pub fn step<V: Vector>(rows: &mut [V]) {
    let pairs = rows.as_chunks_mut::<2>().0;
    let (mut above, mut upper) = (Row::new(pairs[0][0]), Row::new(pairs[0][1]));
    for at in 1..pairs.len() {
        let (lower, below) = (Row::new(pairs[at][0]), Row::new(pairs[at][1]));
        pairs[at - 1] = next([above, upper, lower, below]);
        (above, upper) = (lower, below);
    }
}
