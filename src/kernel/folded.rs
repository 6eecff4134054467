//! Steps a 32x32 block that fills four octets by itself: lane j of octet k is row 4j + k.
//!
//! The rows above and below an octet are then whole octets, but for two that have to change lanes.
//! Each generation also *slides* the cells one place along the diagonal, so that only one side
//! needs such rows, and a tile's result lands where the next step wants it.

use bytemuck::cast;

use super::life::{Row, next, next_ternary};
use super::vector::{Octet, Vector};

/// One plane of a block.
pub type Folded<V> = <V as Vector>::Folded;

/// Where row `y` is among a block's 32 words.
#[inline(always)]
pub fn word_of(y: usize) -> usize {
    y % 4 * 8 + y / 4 % 8
}

/// The slide that moves each cell down and to the right, and spoils the first two rows and columns.
pub const DOWN: bool = true;
/// The slide that moves each cell up and to the left, and spoils the last two.
pub const UP: bool = false;

/// The block after one generation of Life and one slide.
#[inline(always)]
pub fn life<V: Vector, const SLIDE: bool>(block: Folded<V>) -> Folded<V> {
    match V::OCTETS {
        1 => cast(life_in_four::<V, SLIDE>(cast(block))),
        _ => cast(life_in_two::<V, SLIDE>(cast(block))),
    }
}

#[inline(always)]
fn life_in_four<V: Vector, const SLIDE: bool>([a, b, c, d]: [V; 4]) -> [V; 4] {
    let (a, b) = (row::<V, SLIDE>(a), row::<V, SLIDE>(b));
    let (c, d) = (row::<V, SLIDE>(c), row::<V, SLIDE>(d));
    let inner = next([a, b, c, d]);
    if SLIDE == DOWN {
        let outer = next([in_other_lanes::<V, SLIDE>(c), in_other_lanes::<V, SLIDE>(d), a, b]);
        [outer[0], outer[1], inner[0], inner[1]]
    } else {
        let outer = next([c, d, in_other_lanes::<V, SLIDE>(a), in_other_lanes::<V, SLIDE>(b)]);
        [inner[0], inner[1], outer[0], outer[1]]
    }
}

/// A vector holds two rows here, so every other pair of rows straddles two vectors.
#[inline(always)]
fn life_in_two<V: Vector, const SLIDE: bool>([a, b]: [V; 2]) -> [V; 2] {
    let (a, b) = (row::<V, SLIDE>(a), row::<V, SLIDE>(b));
    let [top, middle, bottom] = match SLIDE {
        DOWN => [in_other_lanes::<V, SLIDE>(b), a, b],
        UP => [a, b, in_other_lanes::<V, SLIDE>(a)],
    };
    [next_between(top, middle), next_between(middle, bottom)]
}

/// The same four `octets` in the order that [`life_alternating`] takes, or back again.
#[inline(always)]
pub fn alternating<V: Vector, T>(octets: [T; 4]) -> [T; 4] {
    let [a, b, c, d] = octets;
    if V::OCTETS == 1 { [a, b, c, d] } else { [a, c, b, d] }
}

/// [`life`] for a block that, if it fills two vectors, has its even rows in one and its odd rows in
/// the other. Each then holds half of the other's neighbours in place, which saves three shuffles.
#[inline(always)]
pub fn life_alternating<V: Vector, const SLIDE: bool>(block: Folded<V>) -> Folded<V> {
    if V::OCTETS == 1 {
        return life::<V, SLIDE>(block);
    }
    let even = row::<V, SLIDE>(block[0]);
    let odd = row::<V, SLIDE>(block[1]);
    let [a, b, c, d] = match SLIDE {
        DOWN => [two_rows_away::<V, SLIDE>(even), two_rows_away::<V, SLIDE>(odd), even, odd],
        UP => [even, odd, two_rows_away::<V, SLIDE>(even), two_rows_away::<V, SLIDE>(odd)],
    };
    cast([next_ternary(a, b, c), next_ternary(b, c, d)])
}

/// For a vector of every other row, the rows two further up or down, from where a slide brings cells.
#[inline(always)]
fn two_rows_away<V: Vector, const SLIDE: bool>(rows: Row<V>) -> Row<V> {
    match SLIDE {
        DOWN => straddle(in_other_lanes::<V, SLIDE>(rows), rows),
        UP => straddle(rows, in_other_lanes::<V, SLIDE>(rows)),
    }
}

/// The second octet of `first`, and then the first of `second`.
#[inline(always)]
fn straddle<V: Vector>(first: Row<V>, second: Row<V>) -> Row<V> {
    Row {
        cells: first.cells.straddle(second.cells),
        ones: first.ones.straddle(second.ones),
        twos: first.twos.straddle(second.twos),
    }
}

/// The next generation of the two middle rows of four.
#[inline(always)]
fn next_between<V: Vector>(above: Row<V>, below: Row<V>) -> V {
    next_ternary(above, straddle(above, below), below)
}

/// The block after one slide alone.
#[inline(always)]
pub fn slide<V: Vector, const SLIDE: bool>(block: Folded<V>) -> Folded<V> {
    let [_, a, b, c, d, _] = with_margin::<V::Octet, SLIDE>(cast(block));
    cast(slide_columns::<V::Octet, SLIDE>([a, b, c, d]))
}

/// Six octets, each the row below the last, whose middle four are the block with its rows slid.
#[inline(always)]
pub(super) fn with_margin<V: Octet, const SLIDE: bool>([a, b, c, d]: Folded<V>) -> [V; 6] {
    match SLIDE {
        DOWN => [c.previous_lanes(), d.previous_lanes(), a, b, c, d],
        UP => [a, b, c, d, a.next_lanes(), b.next_lanes()],
    }
}

/// The other half of a slide.
#[inline(always)]
pub(super) fn slide_columns<V: Octet, const SLIDE: bool>(mut block: Folded<V>) -> Folded<V> {
    for rows in &mut block {
        *rows = if SLIDE == DOWN { rows.shift_left::<1>() } else { rows.shift_right::<1>() };
    }
    block
}

#[inline(always)]
fn row<V: Vector, const SLIDE: bool>(cells: V) -> Row<V> {
    match SLIDE {
        DOWN => Row::between(cells.shift_left::<1>(), [cells, cells.shift_left::<2>()]),
        UP => Row::between(cells.shift_right::<1>(), [cells, cells.shift_right::<2>()]),
    }
}

/// The rows four further up or down, from where a slide brings cells.
#[inline(always)]
fn in_other_lanes<V: Vector, const SLIDE: bool>(Row { cells, ones, twos }: Row<V>) -> Row<V> {
    match SLIDE {
        DOWN => Row {
            cells: cells.previous_lanes(),
            ones: ones.previous_lanes(),
            twos: twos.previous_lanes(),
        },
        UP => Row { cells: cells.next_lanes(), ones: ones.next_lanes(), twos: twos.next_lanes() },
    }
}
