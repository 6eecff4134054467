//! Bit tricks on single leaves.

use super::{LEAF_SIDE, Plane};

/// The most planes that a leaf can have.
pub const MAX_PLANES: usize = u8::BITS as usize;

/// The cells whose state is not 0.
pub fn occupied(leaf: &[Plane]) -> Plane {
    leaf[1..].iter().fold(leaf[0], |all, plane| std::array::from_fn(|y| all[y] | plane[y]))
}

/// The state of the cell at (`x`, `y`).
pub fn get(leaf: &[Plane], x: usize, y: usize) -> u8 {
    leaf.iter().rev().fold(0, |state, plane| state << 1 | (plane[y] >> x & 1) as u8)
}

/// Gives `state` to the cell at (`x`, `y`).
pub fn set(leaf: &mut [Plane], x: usize, y: usize, state: u8) {
    for (bit, plane) in leaf.iter_mut().enumerate() {
        plane[y] = plane[y] & !(1 << x) | u16::from(state >> bit & 1) << x;
    }
}

/// The cells that have `state`.
pub fn with_state(leaf: &[Plane], state: u8) -> Plane {
    let mut cells = [u16::MAX; LEAF_SIDE];
    for (bit, plane) in leaf.iter().enumerate() {
        let flip = if state >> bit & 1 == 1 { 0 } else { u16::MAX };
        cells = std::array::from_fn(|y| cells[y] & (plane[y] ^ flip));
    }
    cells
}

/// The cells whose states differ between two leaves of as many planes.
pub fn unlike(first: &[Plane], second: &[Plane]) -> Plane {
    let add = |all: Plane, (a, b): (&Plane, &Plane)| std::array::from_fn(|y| all[y] | a[y] ^ b[y]);
    first.iter().zip(second).fold(Plane::default(), add)
}

/// Visits each state other than 0 in the leaf, with the cells that have it.
pub fn for_each_state(leaf: &[Plane], mut visit: impl FnMut(u8, &Plane)) {
    let mut left = occupied(leaf);
    while let Some(y) = left.iter().position(|&row| row != 0) {
        let state = get(leaf, left[y].trailing_zeros() as usize, y);
        let cells = with_state(leaf, state);
        visit(state, &cells);
        left = std::array::from_fn(|y| left[y] ^ cells[y]);
    }
}

/// One plane of a 2x2 block of leaves: bit x of element y belongs to the cell at (x, y).
pub type Rows = [u32; 2 * LEAF_SIDE];

/// The planes of four leaves, in the order of a [`Quad`](super::Quad), as one.
#[inline]
pub fn joined([nw, ne, sw, se]: [&Plane; 4]) -> Rows {
    let mut rows = [0; 2 * LEAF_SIDE];
    for y in 0..LEAF_SIDE {
        rows[y] = u32::from(ne[y]) << LEAF_SIDE | u32::from(nw[y]);
        rows[LEAF_SIDE + y] = u32::from(se[y]) << LEAF_SIDE | u32::from(sw[y]);
    }
    rows
}

/// The 16x16 cells of `rows` from (`x`, `y`) on.
#[inline]
pub fn window(rows: &Rows, x: usize, y: usize) -> Plane {
    let rows = &rows[y..][..LEAF_SIDE];
    std::array::from_fn(|y| (rows[y] >> x) as u16)
}

/// The column and row of each cell of `plane`, in reading order.
pub fn places(mut plane: Plane) -> impl Iterator<Item = (usize, usize)> {
    let mut y = 0;
    std::iter::from_fn(move || {
        y += plane[y..].iter().position(|&row| row != 0)?;
        let x = plane[y].trailing_zeros() as usize;
        plane[y] &= plane[y] - 1;
        Some((x, y))
    })
}

/// Swaps x and y.
pub fn transposed(mut plane: Plane) -> Plane {
    for (step, mask) in [(8, 0x00ff), (4, 0x0f0f), (2, 0x3333), (1, 0x5555)] {
        for y in (0..LEAF_SIDE).filter(|y| y & step == 0) {
            let differ = (plane[y] >> step ^ plane[y + step]) & mask;
            plane[y] ^= differ << step;
            plane[y + step] ^= differ;
        }
    }
    plane
}
