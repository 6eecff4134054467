//! Finds a cheap way to sum a neighbourhood.
//!
//! The counts of two adjacent cells differ only by the cells along the neighbourhood's edges. Those
//! differences again differ, along an edge, only by its ends. So after taking differences in each
//! direction that its edges have, a polygon is a few *terms* at its corners, whatever its size, and
//! running sums in the same directions give the counts back. A square has four terms:
//!
//! ```text
//! count(x, y) = count(x-1, y) + count(x, y-1) - count(x-1, y-1)
//!             + cell(x+r, y+r) - cell(x-r-1, y+r) - cell(x+r, y-r-1) + cell(x-r-1, y-r-1)
//! ```
//!
//! A circle has no straight edges, and keeps two terms for each column.

use std::collections::BTreeMap;

use crate::rule::larger::{Larger, Stencil};

/// An offset across and down.
pub type Offset = (i32, i32);

/// A running sum along a row would take one cell at a time. So it goes in steps of this many, over
/// cells that are each the sum of so many.
pub const RUN: usize = 16;

const ACROSS: Offset = (1, 0);
const DOWN: Offset = (0, 1);
const DOWN_RIGHT: Offset = (1, 1);
const DOWN_LEFT: Offset = (-1, 1);

/// The weight of each cell around an even one.
pub struct Mask {
    reach: Offset,
    weights: Vec<i16>,
}

impl Mask {
    /// The neighbourhood of `rule`, with `own` more for the cell itself.
    pub fn new(rule: &Larger, own: i32) -> Self {
        let mut weights = Vec::new();
        rule.weights().for_each(|(_, _, weight)| weights.push(weight as i16));
        let centre = weights.len() / 2;
        weights[centre] += own as i16;
        Self { reach: rule.reach(), weights }
    }

    pub fn upside_down(&self) -> Self {
        Self { weights: self.rows().rev().flatten().copied().collect(), ..*self }
    }

    fn rows(&self) -> impl DoubleEndedIterator<Item = &[i16]> {
        self.weights.chunks(2 * self.reach.0 as usize + 1)
    }

    fn get(&self, dx: i32, dy: i32) -> i32 {
        let (across, down) = self.reach;
        let at = (dy + down) * (2 * across + 1) + dx + across;
        if dx.abs() <= across && dy.abs() <= down { self.weights[at as usize].into() } else { 0 }
    }

    /// The sum of the negative weights, and that of the positive ones.
    pub fn totals(&self) -> [i32; 2] {
        let sum = |part: fn(i16, i16) -> i16| -> i32 {
            self.weights.iter().map(|&weight| i32::from(part(weight, 0))).sum()
        };
        [sum(i16::min), sum(i16::max)]
    }

    /// The furthest, across and down, that a cell can be from some cells and still sum `least`.
    pub fn furthest(&self, least: i32) -> [i64; 2] {
        let positive = |weight: &i16| i32::from(*weight.max(&0));
        let rows = Vec::from_iter(self.rows().map(|row| row.iter().map(positive).sum::<i32>()));
        let mut columns = vec![0; 2 * self.reach.0 as usize + 1];
        for row in self.rows() {
            columns.iter_mut().zip(row).for_each(|(sum, weight)| *sum += positive(weight));
        }
        [columns, rows].map(|lines| {
            let reach = lines.len() / 2;
            let outer = |count: usize| [&lines[..count], &lines[lines.len() - count..]];
            let enough =
                |&count: &usize| outer(count).iter().any(|it| it.iter().sum::<i32>() >= least);
            (1..=reach).find(enough).map_or(0, |count| reach + 1 - count) as i64
        })
    }

    /// The terms of the difference between a cell's count and that of the cell `step` before it.
    fn differences(&self, step: Option<Offset>) -> Terms {
        let (across, down) = self.reach;
        let mut terms = Terms::new();
        for dy in -down - 2..=down {
            for dx in -across - 1..=across + 1 {
                let earlier = step.map_or(0, |step| self.get(dx + step.0, dy + step.1));
                if self.get(dx, dy) != earlier {
                    terms.insert((dx, dy), self.get(dx, dy) - earlier);
                }
            }
        }
        terms
    }
}

/// The factor of the cell at each offset.
type Terms = BTreeMap<Offset, i32>;

fn differences(terms: &Terms, step: Offset) -> Terms {
    let mut result = terms.clone();
    for (&(dx, dy), factor) in terms {
        *result.entry((dx - step.0, dy - step.1)).or_default() -= factor;
    }
    result.retain(|_, factor| *factor != 0);
    result
}

/// Terms whose factors have the same size, and are so few that their sum fits a signed byte.
pub struct TermGroup {
    pub factor: i32,
    pub plus: Vec<Offset>,
    pub minus: Vec<Offset>,
}

/// A way to compute counts: the sum of the batches, then a running sum for each step.
pub struct Filter {
    pub batches: Vec<TermGroup>,
    /// Whether the terms read sums of [`RUN`] cells, and there is a running sum along the rows.
    pub along_rows: bool,
    /// The other running sums, which all go down.
    pub steps: Vec<Offset>,
}

impl Filter {
    /// The cheapest filter for the `mask` of `rule`, whose counts take `size` bytes.
    pub fn new(rule: &Larger, mask: &Mask, size: usize) -> Self {
        let edges: &[Offset] = match rule.stencil {
            Stencil::Moore | Stencil::Cross | Stencil::Hash => &[DOWN, ACROSS],
            Stencil::VonNeumann | Stencil::Saltire => &[DOWN_RIGHT, DOWN_LEFT],
            Stencil::Circular | Stencil::Euclidean | Stencil::Listed(_) => &[DOWN],
            Stencil::Star => &[DOWN, ACROSS, DOWN_RIGHT, DOWN_LEFT],
            Stencil::Checkerboard | Stencil::AlignedCheckerboard => &[(0, 2)],
            Stencil::Hexagonal | Stencil::Asterisk | Stencil::Tripod => &[DOWN, ACROSS, DOWN_RIGHT],
            Stencil::Triangular => &[DOWN_RIGHT, DOWN_LEFT, ACROSS],
            Stencil::Gaussian => &[DOWN, DOWN, ACROSS],
        };
        // A large shape has too many cells even to list them as terms.
        let first = usize::from(mask.weights.len() > 10_000);
        let mut choices = vec![(first, mask.differences(edges[..first].first().copied()))];
        for (taken, &step) in edges.iter().enumerate().skip(first) {
            choices.push((taken + 1, differences(&choices[taken - first].1, step)));
        }
        // In loads and stores of a vector.
        let cost = |(taken, terms): &(usize, Terms)| {
            let running = |&step| if step == ACROSS { 10 + 2 * size } else { 4 * size };
            terms.len() + edges[..*taken].iter().map(running).sum::<usize>()
        };
        let (taken, terms) = choices.into_iter().min_by_key(cost).unwrap_or_default();

        let along_rows = edges[..taken].contains(&ACROSS);
        let largest = if along_rows { RUN } else { rule.heaviest_state().max(1) as usize };
        let steps = edges[..taken].iter().copied().filter(|&step| step != ACROSS).collect();
        Self { batches: batches(&terms, i8::MAX as usize / largest), along_rows, steps }
    }
}

/// `terms` in batches with at most `most` of either sign.
fn batches(terms: &Terms, most: usize) -> Vec<TermGroup> {
    let mut by_size = BTreeMap::<i32, [Vec<Offset>; 2]>::new();
    for (&offset, &factor) in terms {
        by_size.entry(factor.abs()).or_default()[usize::from(factor < 0)].push(offset);
    }
    let mut batches = Vec::new();
    for (factor, [plus, minus]) in by_size {
        let part = |all: &[Offset], index| all.chunks(most).nth(index).unwrap_or(&[]).to_vec();
        for index in 0..plus.len().max(minus.len()).div_ceil(most) {
            batches.push(TermGroup {
                factor,
                plus: part(&plus, index),
                minus: part(&minus, index),
            });
        }
    }
    batches
}
