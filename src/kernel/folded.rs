//! Steps a 32x32 block that fills four vectors by itself: lane j of vector k is row 4j + k.
//!
//! The rows above and below a vector are then whole vectors, but for two that have to change lanes.
//! Each generation also *slides* the cells one place along the diagonal, so that only one side
//! needs such rows, and a tile's result lands where the next step wants it.

use super::life::{Row, next};
use super::vector::Octet;

/// One plane of a block.
pub type Folded<V> = [V; 4];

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
pub fn life<V: Octet, const SLIDE: bool>([a, b, c, d]: Folded<V>) -> Folded<V> {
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

/// The block after one slide alone.
#[inline(always)]
pub fn slide<V: Octet, const SLIDE: bool>(block: Folded<V>) -> Folded<V> {
    let [_, a, b, c, d, _] = with_margin::<V, SLIDE>(block);
    slide_columns::<V, SLIDE>([a, b, c, d])
}

/// Six vectors, each the row below the last, whose middle four are the block with its rows slid.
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
        *rows = if SLIDE == DOWN { rows.west() } else { rows.east() };
    }
    block
}

#[inline(always)]
fn row<V: Octet, const SLIDE: bool>(cells: V) -> Row<V> {
    match SLIDE {
        DOWN => Row::between(cells.shift_left::<1>(), [cells, cells.shift_left::<2>()]),
        UP => Row::between(cells.shift_right::<1>(), [cells, cells.shift_right::<2>()]),
    }
}

/// The rows four further up or down, from where a slide brings cells.
#[inline(always)]
fn in_other_lanes<V: Octet, const SLIDE: bool>(Row { cells, ones, twos }: Row<V>) -> Row<V> {
    match SLIDE {
        DOWN => Row {
            cells: cells.previous_lanes(),
            ones: ones.previous_lanes(),
            twos: twos.previous_lanes(),
        },
        UP => Row { cells: cells.next_lanes(), ones: ones.next_lanes(), twos: twos.next_lanes() },
    }
}
