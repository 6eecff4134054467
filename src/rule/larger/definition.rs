//! A Larger than Life rule, and what follows from it for one cell.

use std::ops::RangeInclusive;

use super::stencil::Stencil;
use crate::rule::notation::{Counting, Neighbourhood};
use crate::rule::truth::Truth;

/// A set of counts, as intervals in ascending order that neither overlap nor touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts(Vec<RangeInclusive<i32>>);

impl Counts {
    /// The counts in any of `intervals`.
    pub fn new(intervals: impl IntoIterator<Item = RangeInclusive<i32>>) -> Self {
        let mut intervals = Vec::from_iter(intervals.into_iter().filter(|span| !span.is_empty()));
        intervals.sort_unstable_by_key(|span| *span.start());
        intervals.dedup_by(|next, last| {
            let touches = *next.start() <= last.end() + 1;
            if touches {
                *last = *last.start()..=*last.end().max(next.end());
            }
            touches
        });
        Self(intervals)
    }

    pub fn intervals(&self) -> &[RangeInclusive<i32>] {
        &self.0
    }

    /// The other counts of `all`, which holds these.
    pub fn complement(&self, all: &RangeInclusive<i32>) -> Self {
        let starts = [*all.start()].into_iter().chain(self.0.iter().map(|span| span.end() + 1));
        let ends = self.0.iter().map(|span| span.start() - 1).chain([*all.end()]);
        Self::new(starts.zip(ends).map(|(start, end)| start..=end))
    }

    pub fn contains(&self, count: i32) -> bool {
        self.0.iter().any(|span| span.contains(&count))
    }
}

/// A rule that goes by a weighted count of the cells around.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Larger {
    /// The R of its spelling. See [`Larger::reach`] for how far a cell sees.
    pub(in crate::rule) range: i32,
    /// Beyond two, a cell that does not survive passes through every later state on its way to 0.
    pub states: u16,
    pub stencil: Stencil,
    /// Whether a cell with x + y odd sees the stencil upside down.
    pub checkered: bool,
    /// Whether it is meant for a grid of hexagons.
    pub hexagonal: bool,
    /// What a cell in each state adds to a count, times the weight of its place. State 0 adds 0.
    pub state_weights: Vec<u8>,
    /// The counts at which a cell in state 0, and one in state 1, comes to state 1.
    pub lives: [Counts; 2],
}

impl Larger {
    /// How far a cell sees across, and how far down.
    pub fn reach(&self) -> (i32, i32) {
        (self.range * if self.stencil == Stencil::Triangular { 2 } else { 1 }, self.range)
    }

    /// Each offset within reach and its weight for a cell with x + y even, in reading order.
    pub fn weights(&self) -> impl Iterator<Item = (i32, i32, i32)> {
        let (across, down) = self.reach();
        let weighted = move |dx, dy| (dx, dy, self.stencil.weight(self.range, dx, dy));
        (-down..down + 1).flat_map(move |dy| (-across..across + 1).map(move |dx| weighted(dx, dy)))
    }

    /// The largest of the states' weights.
    pub fn heaviest_state(&self) -> i32 {
        self.state_weights.iter().copied().max().map_or(0, i32::from)
    }

    /// The count when every cell is in state 1.
    pub fn full_count(&self) -> i32 {
        self.weights().map(|(_, _, weight)| weight).sum::<i32>() * i32::from(self.state_weights[1])
    }

    /// Whether a cell with x + y even is born or survives, given the state at each offset.
    pub fn lives_among(&self, state: impl Fn(i32, i32) -> u8) -> bool {
        let worth = |dx, dy| i32::from(self.state_weights[usize::from(state(dx, dy))]);
        let count = self.weights().map(|(dx, dy, weight)| weight * worth(dx, dy)).sum();
        self.lives[usize::from(state(0, 0) == 1)].contains(count)
    }

    /// Whether a dead plane comes alive and, if so, whether a live one stays.
    pub fn background(&self) -> [bool; 2] {
        let born = self.lives[0].contains(0);
        [born, born && self.lives[1].contains(self.full_count())]
    }

    /// The same rule as a function of the live cells of a 3x3 block, if it is one. Then it gets a
    /// circuit, and HashLife.
    pub(in crate::rule) fn as_counting(&self) -> Option<Counting> {
        let only_live_cells_count = self.state_weights[2..].iter().all(|&weight| weight == 0);
        (self.reach() == (1, 1) && !self.checkered && only_live_cells_count).then(|| {
            let lives =
                |block: usize| self.lives_among(|dx, dy| (block >> (3 * dy + dx + 4) & 1) as u8);
            let (neighbourhood, states) = (Neighbourhood::Moore, self.states);
            Counting { lives: Truth::from_fn(lives), neighbourhood, states }
        })
    }
}
