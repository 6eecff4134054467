//! Walks a tree as runs of cells, row by row.
//!
//! A strip is the non-empty nodes in one row of a level. It splits into a northern and a southern
//! strip of the level below, down to the leaves. Equal neighbours stay one stretch, and empty space
//! is never entered, so the cost follows the number of runs and not their lengths or distances.

use super::span::Span;
use super::{LEAF_SIDE, Level, NodeId, Plane, Tree};
use crate::error::{Error, Result};
use crate::geometry::Rect;

/// Takes the runs of a tree in reading order, starting at the top-left corner of its bounds.
pub trait Runs {
    /// Moves down by `rows`, at least one, and back to the left edge.
    fn down(&mut self, rows: &Span) -> Result<()>;

    /// Passes `gap` dead cells, then `length` cells in `state`. The cell after them differs.
    fn run(&mut self, gap: &Span, length: &Span, state: u8) -> Result<()>;
}

/// `count` nodes `id` side by side, from `column` on.
struct Stretch {
    column: Span,
    count: Span,
    id: NodeId,
}

struct Strip {
    level: Level,
    row: Span,
    stretches: Vec<Stretch>,
    bytes: u64,
}

impl Tree {
    /// Gives every run to `runs`, within `limit` bytes of memory. `bounds` are the tree's own.
    pub fn runs(&self, bounds: &Rect, limit: u64, runs: &mut impl Runs) -> Result<()> {
        let mut joiner = Joiner {
            runs,
            left: Span::between(&self.origin.x, &bounds.x),
            y: Span::between(&self.origin.y, &bounds.y),
            given: Span::ZERO,
            start: Span::ZERO,
            end: Span::ZERO,
            state: 0,
        };
        let root = Stretch { column: Span::ZERO, count: Span::ONE, id: self.root };
        let mut waiting =
            vec![Strip { level: self.level, row: Span::ZERO, stretches: vec![root], bytes: 0 }];
        let mut held = 0;
        while let Some(strip) = waiting.pop() {
            if strip.level == Level::LEAF {
                self.leaf_runs(&strip, &mut joiner)?;
            } else {
                for half in [1, 0] {
                    let half = self.half(&strip, half, held, limit)?;
                    if !half.stretches.is_empty() {
                        held += half.bytes;
                        waiting.push(half);
                    }
                }
            }
            held -= strip.bytes;
        }
        Ok(())
    }

    /// The northern (0) or southern (1) children of `strip`.
    fn half(&self, strip: &Strip, half: usize, held: u64, limit: u64) -> Result<Strip> {
        let quads = self.nodes.quads(strip.level);
        let row = &(&strip.row << 1) + half as u64;
        let mut bytes = row.heap_bytes();
        let mut stretches = Vec::with_capacity(strip.stretches.len());
        for stretch in &strip.stretches {
            let children = &quads[stretch.id.index()][2 * half..];
            let (west, east) = (children[0], children[1]);
            if west.is_empty() && east.is_empty() {
                continue;
            }
            let mut column = &stretch.column << 1;
            let each = size_of::<Stretch>() as u64 + column.heap_bytes();
            let repeats = if west == east { 1 } else { stretch.count.saturated() };
            bytes = bytes.saturating_add(repeats.saturating_mul(2 * each));
            let needed = held.saturating_add(bytes);
            if needed > limit {
                return Err(Error::Memory { needed, limit });
            }
            if west == east {
                stretches.push(Stretch { column, count: &stretch.count << 1, id: west });
                continue;
            }
            for _ in 0..repeats {
                for id in [west, east] {
                    let next = &column + 1;
                    if !id.is_empty() {
                        stretches.push(Stretch { column, count: Span::ONE, id });
                    }
                    column = next;
                }
            }
        }
        Ok(Strip { level: strip.level.down(), row, stretches, bytes })
    }

    fn leaf_runs(&self, strip: &Strip, joiner: &mut Joiner<impl Runs>) -> Result<()> {
        let top = &strip.row << Level::LEAF.0;
        for y in 0..LEAF_SIDE {
            let mut entered = false;
            for stretch in &strip.stretches {
                let leaf = self.nodes.leaf(stretch.id);
                let live = leaf.iter().fold(0, |live, plane| live | plane[y]);
                if live == 0 {
                    continue;
                }
                if !std::mem::replace(&mut entered, true) {
                    joiner.enter_row(&top + y as u64)?;
                }
                let mut x = &stretch.column << Level::LEAF.0;
                if let (state, u16::MAX) = cells_like(leaf, 0, y, live) {
                    let end = &x + &(&stretch.count << Level::LEAF.0);
                    joiner.add(x, end, state)?;
                    continue;
                }
                for _ in 0..stretch.count.saturated() {
                    let mut rest = u32::from(live);
                    while rest != 0 {
                        let start = rest.trailing_zeros();
                        let (state, same) = cells_like(leaf, start, y, live);
                        let end = start + (same >> start).trailing_ones();
                        rest &= u32::MAX << end;
                        joiner.add(&x + u64::from(start), &x + u64::from(end), state)?;
                    }
                    x = &x + LEAF_SIDE as u64;
                }
            }
            joiner.flush()?;
        }
        Ok(())
    }
}

/// The state at (`x`, `y`), if it is not 0, and the cells among the row's `live` ones that share it.
#[inline]
fn cells_like(leaf: &[Plane], x: u32, y: usize, live: u16) -> (u8, u16) {
    if leaf.len() == 1 {
        return (1, live);
    }
    leaf.iter().rev().fold((0, live), |(state, same), plane| {
        let bit = plane[y] >> x & 1;
        (state << 1 | bit as u8, same & (plane[y] ^ bit.wrapping_sub(1)))
    })
}

/// Joins the pieces of a run that crosses leaves. Positions count from the tree's origin.
struct Joiner<'a, R> {
    runs: &'a mut R,
    left: Span,
    y: Span,
    /// Where the last run that was given ends.
    given: Span,
    /// The run that may still grow; there is none while `state` is 0.
    start: Span,
    end: Span,
    state: u8,
}

impl<R: Runs> Joiner<'_, R> {
    fn enter_row(&mut self, y: Span) -> Result<()> {
        if y != self.y {
            self.runs.down(&(&y - &self.y))?;
        }
        (self.y, self.given) = (y, self.left.clone());
        Ok(())
    }

    #[inline(always)]
    fn add(&mut self, start: Span, end: Span, state: u8) -> Result<()> {
        if state != self.state || start != self.end {
            self.flush()?;
            (self.start, self.state) = (start, state);
        }
        self.end = end;
        Ok(())
    }

    #[inline(always)]
    fn flush(&mut self) -> Result<()> {
        if self.state != 0 {
            let (gap, length) = (&self.start - &self.given, &self.end - &self.start);
            self.runs.run(&gap, &length, std::mem::take(&mut self.state))?;
            std::mem::swap(&mut self.given, &mut self.end);
        }
        Ok(())
    }
}

/// How often the state changes along a node's rows, and its live cells at either side.
#[derive(Clone, Copy, Default)]
struct Changes {
    inside: u64,
    left: u64,
    right: u64,
}

impl Tree {
    /// A lower bound on how often the state changes from one cell to the next along the rows.
    pub fn least_changes(&self) -> u64 {
        let of_leaf = |leaf: &[Plane]| {
            let mut changes = Changes::default();
            for y in 0..LEAF_SIDE {
                let any = |bits: fn(u16) -> u16| leaf.iter().fold(0, |all, p| all | bits(p[y]));
                changes.inside += u64::from(any(|row| (row ^ row >> 1) & 0x7fff).count_ones());
                changes.left += u64::from(any(|row| row & 1));
                changes.right += u64::from(any(|row| row >> 15));
            }
            changes
        };
        let sum = |parts: &[u64]| parts.iter().fold(0u64, |sum, part| sum.saturating_add(*part));
        // The leaves are the most numerous, so theirs are worked out each time and not kept.
        let mut below: Option<Vec<Changes>> = None;
        let of_node = |below: &Option<Vec<Changes>>, id: NodeId| {
            below.as_ref().map_or_else(|| of_leaf(self.nodes.leaf(id)), |all| all[id.index()])
        };
        for level in self.levels() {
            let of_quad = |quad: &[NodeId; 4]| {
                let [nw, ne, sw, se] = quad.map(|id| of_node(&below, id));
                let (north, south) = (nw.right.abs_diff(ne.left), sw.right.abs_diff(se.left));
                Changes {
                    inside: sum(&[nw.inside, ne.inside, sw.inside, se.inside, north, south]),
                    left: sum(&[nw.left, sw.left]),
                    right: sum(&[ne.right, se.right]),
                }
            };
            below = Some(self.nodes.quads(level).iter().map(of_quad).collect());
        }
        let root = of_node(&below, self.root);
        sum(&[root.inside, root.left, root.right])
    }
}
