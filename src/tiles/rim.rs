//! Copies cells from a tile to the rim beyond a joined edge, a whole block at a time.

use bytemuck::cast;
use wide::u32x8;

use super::edges::Image;
use super::tile::{Cells, Changes, changes};
use crate::geometry::Area;
use crate::kernel::Octet;
use crate::kernel::folded::{Folded, UP};

/// How the image of one tile falls on another.
#[derive(Clone, Copy)]
pub struct RimCopy {
    /// The tile that it writes to.
    pub target: usize,
    /// The cells there that it writes.
    mask: Cells,
    /// Whether the source's axes are swapped, and then whether its rows are reversed.
    swaps: bool,
    reverses: bool,
    /// How far its rows then move towards their low bits, and towards their high bits.
    shifts: [u32; 2],
    /// For each vector of the target, the vector that it comes from, and the order of that one's lanes.
    vectors: [u8; 4],
    orders: [u32x8; 4],
}

impl RimCopy {
    /// The copy of `image` from the tile at the corner `from` to the cells `mask` of the tile
    /// `target`, whose corner is `to`.
    pub fn new(image: &Image, from: [i64; 2], target: usize, to: [i64; 2], mask: Cells) -> Self {
        let [swaps, reverses, upside_down] = image.transform.steps();
        let start = image.of(&Area::square(from, 32)).start;
        let [dx, dy] = [to[0] - start[0], to[1] - start[1]];
        let source =
            |y: usize| if upside_down { 31 - (y as i64 + dy) } else { y as i64 + dy } as u32;
        let order = |at| u32x8::new(std::array::from_fn(|lane| source(4 * lane + at) / 4 % 8));
        Self {
            target,
            mask,
            swaps,
            reverses,
            shifts: [dx.max(0) as u32, (-dx).max(0) as u32],
            vectors: std::array::from_fn(|at| (source(at) % 4) as u8),
            orders: std::array::from_fn(order),
        }
    }

    /// Writes the image of one plane, `source`, and tells where that changed `target`.
    #[inline(always)]
    pub fn apply<V: Octet>(&self, source: Cells, target: &mut Cells) -> Changes {
        let block: Folded<V> =
            if self.swaps { transposed::<V>(cast(source)) } else { cast(source) };
        let mut changed = V::zeroed();
        for at in 0..4 {
            let rows = block[usize::from(self.vectors[at] % 4)].permute(cast(self.orders[at]));
            let mut rows: [u32; 8] = cast(rows);
            if self.reverses {
                for row in &mut rows {
                    *row = row.reverse_bits();
                }
            }
            for row in &mut rows {
                *row = row.wrapping_shr(self.shifts[0]).wrapping_shl(self.shifts[1]);
            }
            let old: V = cast(target[at]);
            let flipped = (old ^ cast(rows)) & cast(self.mask[at]);
            target[at] = cast(old ^ flipped);
            changed = changed | flipped;
        }
        changes::<V, UP>(changed)
    }
}

/// `block` with x and y swapped. Each bit of y changes places with that of x in turn: the low two
/// choose the vector, and the others the lane.
#[inline(always)]
fn transposed<V: Octet>([a, b, c, d]: Folded<V>) -> Folded<V> {
    let ([a, b], [c, d]) = (swap_vectors::<V, 1>(a, b), swap_vectors::<V, 1>(c, d));
    let ([a, c], [b, d]) = (swap_vectors::<V, 2>(a, c), swap_vectors::<V, 2>(b, d));
    let mut block = [a, b, c, d];
    for rows in &mut block {
        *rows =
            swap_lanes::<V, 16, 0xf0>(swap_lanes::<V, 8, 0xcc>(swap_lanes::<V, 4, 0xaa>(*rows)));
    }
    block
}

/// The columns in whose x the bit `BIT` is clear.
#[inline(always)]
fn columns<V: Octet, const BIT: i32>() -> V {
    V::splat(u32::MAX / ((1 << BIT) + 1))
}

/// Swaps `BIT` of x and y, which is clear in the rows `upper` and set in `lower`.
#[inline(always)]
fn swap_vectors<V: Octet, const BIT: i32>(upper: V, lower: V) -> [V; 2] {
    let differ = (upper.shift_right::<BIT>() ^ lower) & columns::<V, BIT>();
    [upper ^ differ.shift_left::<BIT>(), lower ^ differ]
}

/// Swaps `BIT` of x and y, which is set in the lanes `LOWER`.
#[inline(always)]
fn swap_lanes<V: Octet, const BIT: i32, const LOWER: i32>(rows: V) -> V {
    let partners = rows.permute(cast::<_, V>([0, 1, 2, 3, 4, 5, 6, 7]) ^ V::splat(BIT as u32 / 4));
    let moved = partners.shift_left::<BIT>().blend::<LOWER>(partners.shift_right::<BIT>());
    let kept = columns::<V, BIT>().blend::<LOWER>(columns::<V, BIT>().shift_left::<BIT>());
    (rows ^ moved) & kept ^ moved
}
