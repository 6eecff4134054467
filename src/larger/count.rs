//! Runs a [`Filter`] over a window of cells.
//!
//! The window is taken as one long row, so an offset is a distance along it and no loop knows of
//! edges. Sums wrap around, which is harmless because every true count fits its type. Each loop is
//! plain enough for the compiler to make vectors of, once it is inlined into code for the processor.

use super::filter::{Filter, Offset, RUN};

/// The cells in a vector of bytes. Rows are padded to a multiple of it.
pub const LANES: usize = 32;

/// An unsigned integer that holds a count, modulo its range.
pub trait Count: Copy + Default + Ord + Into<u32> {
    fn wrapped(value: i32) -> Self;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
}

macro_rules! count {
    ($($type:ty),*) => {$(
        impl Count for $type {
            #[inline(always)]
            fn wrapped(value: i32) -> Self {
                value as Self
            }
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }
        }
    )*};
}
count!(u8, u16, u32);

/// An endless row of bytes, which are 0 but for those from index 0 on that are stored.
#[derive(Clone, Copy)]
pub struct Window<'a> {
    /// Starts with `padding` zeros, and ends with enough for the longest slice.
    pub bytes: &'a [u8],
    pub padding: usize,
    /// The distance from a cell to the one below it.
    pub stride: usize,
}

impl<'a> Window<'a> {
    /// At most `padding` bytes from `index` on.
    #[inline(always)]
    pub fn slice(self, index: i64, length: usize) -> &'a [u8] {
        let start = (index + self.padding as i64).clamp(0, (self.bytes.len() - length) as i64);
        &self.bytes[start as usize..][..length]
    }

    #[inline(always)]
    fn distance(self, (dx, dy): Offset) -> i64 {
        i64::from(dy) * self.stride as i64 + i64::from(dx)
    }
}

/// Makes each of `sums` the sum of [`RUN`] of `cells`, up to the one at its own index. `cells` starts
/// with at least so many zeros.
#[inline(always)]
pub fn sum_runs(cells: &[u8], sums: &mut [u8]) {
    const PIECE: usize = 2048;
    #[inline(always)]
    fn sum_four(from: &[u8], gap: usize, sums: &mut [u8]) {
        let length = sums.len();
        let part = |index: usize| &from[index * gap..][..length];
        let (a, b, c, d) = (part(0), part(1), part(2), part(3));
        for at in 0..length {
            sums[at] = a[at].wrapping_add(b[at]).wrapping_add(c[at]).wrapping_add(d[at]);
        }
    }
    let mut fours = [0; PIECE + 12];
    sums[..RUN].fill(0);
    for (index, sums) in sums[RUN..].chunks_mut(PIECE).enumerate() {
        sum_four(&cells[index * PIECE + 1..], 1, &mut fours[..sums.len() + 12]);
        sum_four(&fours, 4, sums);
    }
}

/// The counts of a window, one stretch after another.
pub struct Counter<'a, T> {
    filter: &'a Filter,
    window: Window<'a>,
    /// Room for the longest of `earlier`, then a stretch of counts.
    counts: Vec<T>,
    start: usize,
    bytes: Vec<u8>,
    /// The last values of the running sum along the rows, and of each of the others.
    carry: [T; RUN],
    earlier: Vec<Vec<T>>,
}

impl<'a, T: Count> Counter<'a, T> {
    /// Rows are at least [`LANES`] cells longer than any step goes back along them.
    pub fn new(filter: &'a Filter, window: Window<'a>, longest: usize) -> Self {
        let zeros = |length| vec![T::default(); length];
        let earlier = filter.steps.iter().map(|&step| zeros(window.distance(step) as usize));
        let start = 2 * window.stride;
        let counts = zeros(start + longest);
        let carry = [T::default(); RUN];
        Self { filter, window, counts, start, bytes: Vec::new(), carry, earlier: earlier.collect() }
    }

    /// The counts of whole rows from `index` on. A stretch follows the one before it, and no cell
    /// before the first has any in reach.
    #[inline(always)]
    pub fn next(&mut self, index: i64, length: usize) -> &mut [T] {
        let (start, end) = (self.start, self.start + length);
        self.sum_terms(index, length);
        if self.filter.along_rows {
            let mut carry = self.carry;
            for run in self.counts[start..end].as_chunks_mut::<RUN>().0 {
                add(&mut carry, run);
                *run = carry;
            }
            self.carry = carry;
        }
        for earlier in &mut self.earlier {
            let distance = earlier.len();
            let counts = &mut self.counts[start - distance..end];
            counts[..distance].copy_from_slice(earlier);
            for at in (0..length).step_by(LANES) {
                let (before, after) = counts[at..].split_at_mut(distance);
                if let (Some(before), Some(own)) =
                    (before.first_chunk::<LANES>(), after.first_chunk_mut())
                {
                    add(own, before);
                }
            }
            earlier.copy_from_slice(&counts[length..]);
        }
        &mut self.counts[start..end]
    }

    #[inline(always)]
    fn sum_terms(&mut self, index: i64, length: usize) {
        let window = self.window;
        let counts = &mut self.counts[self.start..][..length];
        let zeros = &window.bytes[..length];
        let term = |offsets: &[Offset], at: usize| match offsets.get(at) {
            Some(&offset) => window.slice(index + window.distance(offset), length),
            None => zeros,
        };
        if self.filter.batches.is_empty() {
            counts.fill(T::default());
        }
        for (number, batch) in self.filter.batches.iter().enumerate() {
            let last = batch.plus.len().max(batch.minus.len()).div_ceil(2) - 1;
            let four = |group: usize| {
                let plus = &batch.plus;
                let minus = &batch.minus;
                let at = 2 * group;
                [term(plus, at), term(plus, at + 1), term(minus, at), term(minus, at + 1)]
            };
            self.bytes.clear();
            self.bytes.resize(if last > 0 { length } else { 0 }, 0);
            for group in 0..last {
                merge(&mut self.bytes, four(group), zeros, |sum, more| {
                    sum.wrapping_add(more as u8)
                });
            }
            let sums = if last > 0 { &self.bytes } else { zeros };
            let (wide, factor) = (|sum: i8| T::wrapped(sum.into()), T::wrapped(batch.factor));
            match (number, batch.factor) {
                (0, 1) => merge(counts, four(last), sums, |_, sum| wide(sum)),
                (0, _) => merge(counts, four(last), sums, |_, sum| wide(sum).times(factor)),
                (_, 1) => merge(counts, four(last), sums, |count, sum| count.plus(wide(sum))),
                _ => merge(counts, four(last), sums, |count, sum| {
                    count.plus(wide(sum).times(factor))
                }),
            }
        }
    }
}

#[inline(always)]
fn add<T: Count, const N: usize>(sums: &mut [T; N], more: &[T; N]) {
    let mut result = *more;
    for at in 0..N {
        result[at] = result[at].plus(sums[at]);
    }
    *sums = result;
}

/// Merges `base + a + b - c - d` into each of `results`.
#[inline(always)]
fn merge<T: Copy>(results: &mut [T], terms: [&[u8]; 4], base: &[u8], merged: impl Fn(T, i8) -> T) {
    let length = results.len();
    let [a, b, c, d] = terms;
    let a = &a[..length];
    let b = &b[..length];
    let c = &c[..length];
    let d = &d[..length];
    let base = &base[..length];
    for at in 0..length {
        let plus = base[at].wrapping_add(a[at]).wrapping_add(b[at]);
        results[at] = merged(results[at], plus.wrapping_sub(c[at]).wrapping_sub(d[at]) as i8);
    }
}
