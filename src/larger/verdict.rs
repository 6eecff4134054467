//! From a cell's state and count to its next state.
//!
//! Under B0 the stored cells are those that differ from the background, so each phase of the
//! background has a verdict of its own, in terms of what is stored.

use std::ops::RangeInclusive;

use super::count::{Count, LANES};
use crate::rule::larger::{Counts, Larger};

/// With more intervals than this, looking a count up is faster than testing it against each.
const MAX_TESTED: usize = 4;

/// The rule for one generation.
pub struct Verdict {
    /// The counts at which a cell in state 0, and one in state 1, comes to state 1.
    lives: [Counts; 2],
    /// If there are many intervals: a bit for each of `lives`, for each count from `lowest` on.
    table: Vec<u8>,
    lowest: i32,
    last_state: u8,
}

impl Verdict {
    /// The verdicts for even generations and, if they differ, for odd ones. The counts lie in
    /// `possible`, and that of a live cell is `own` more than the rule's.
    pub fn phases(rule: &Larger, own: i32, possible: &RangeInclusive<i32>) -> Vec<Self> {
        let backgrounds: &[[bool; 2]] = match rule.background() {
            [false, _] => &[[false, false]],
            [true, true] => &[[true, true]],
            [true, false] => &[[false, true], [true, false]],
        };
        let verdict = |&[now, next]: &[bool; 2]| {
            let full = if now { rule.full_count() } else { 0 };
            let lives = [0, 1].map(|state| {
                let stored = |count: i32| own * state + if now { full - count } else { count };
                let spans = rule.lives[state as usize ^ usize::from(now)].intervals().iter();
                let lives = Counts::new(spans.map(|span| {
                    let one = stored(*span.start());
                    let other = stored(*span.end());
                    one.min(other).max(*possible.start())..=one.max(other).min(*possible.end())
                }));
                if next { lives.complement(possible) } else { lives }
            });
            Self::new(lives, possible, rule.states)
        };
        backgrounds.iter().map(verdict).collect()
    }

    fn new(lives: [Counts; 2], possible: &RangeInclusive<i32>, states: u16) -> Self {
        let mut table = Vec::new();
        let lowest = *possible.start();
        if lives.iter().any(|counts| counts.intervals().len() > MAX_TESTED) {
            table.resize(possible.clone().count(), 0);
            for (state, counts) in lives.iter().enumerate() {
                for count in counts.intervals().iter().cloned().flatten() {
                    table[(count - lowest) as usize] |= 1 << state;
                }
            }
        }
        Self { lives, table, lowest, last_state: (states - 1) as u8 }
    }

    /// The lowest count that gives birth, if any does.
    pub fn least_birth(&self) -> Option<i32> {
        self.lives[0].intervals().first().map(|span| *span.start())
    }

    /// Fills `rows` with next states.
    #[inline(always)]
    pub fn apply<T: Count>(&self, rows: Rows<T>) {
        match self.lives.iter().map(|counts| counts.intervals().len()).max() {
            Some(0 | 1) => self.test::<T, 1>(rows),
            _ if self.table.is_empty() => self.test::<T, MAX_TESTED>(rows),
            _ => rows.fill(self.last_state, |count| {
                let index: u32 = count.minus(T::wrapped(self.lowest)).into();
                let bits = self.table.get(index as usize).unwrap_or(&0);
                (bits & 1 != 0, bits & 2 != 0)
            }),
        }
    }

    #[inline(always)]
    fn test<T: Count, const N: usize>(&self, rows: Rows<T>) {
        let [births, survivals] = self.lives.each_ref().map(|counts| -> [(T, T); N] {
            std::array::from_fn(|index| {
                let span = counts.intervals().get(index);
                let (start, length) =
                    span.map_or((0, 0), |it| (*it.start(), it.end() - it.start() + 1));
                (T::wrapped(start), T::wrapped(length))
            })
        });
        rows.fill(
            self.last_state,
            #[inline(always)]
            |count| {
                let mut born = false;
                let mut survives = false;
                for index in 0..N {
                    born |= count.minus(births[index].0) < births[index].1;
                    survives |= count.minus(survivals[index].0) < survivals[index].1;
                }
                (born, survives)
            },
        );
    }
}

/// Some rows of cells, their counts, and the room for their next states.
pub struct Rows<'a, T> {
    pub states: &'a [u8],
    pub counts: &'a [T],
    /// The length of a row of `states` and of `counts`.
    pub stride: usize,
    /// Has rows as long as `columns`.
    pub next: &'a mut [u8],
    /// All ones for each column that counts, and 0 for the padding.
    pub columns: &'a [u8],
}

impl<T: Count> Rows<'_, T> {
    /// `lives` tells whether a count gives birth, and whether it lets a cell survive.
    #[inline(always)]
    fn fill(self, last_state: u8, lives: impl Fn(T) -> (bool, bool)) {
        let rows = self.states.chunks(self.stride).zip(self.counts.chunks(self.stride));
        for ((states, counts), next) in rows.zip(self.next.chunks_mut(self.columns.len())) {
            let cells = states.as_chunks::<LANES>().0.iter().zip(counts.as_chunks::<LANES>().0);
            let next = next.as_chunks_mut::<LANES>().0.iter_mut();
            for ((states, counts), (next, columns)) in
                cells.zip(next.zip(self.columns.as_chunks::<LANES>().0))
            {
                let mut result = [0; LANES];
                for at in 0..LANES {
                    let state = states[at];
                    let aged = if (state == 0) | (state == last_state) {
                        0
                    } else {
                        state.wrapping_add(1)
                    };
                    let (born, survives) = lives(counts[at]);
                    let alive = (born & (state == 0)) | (survives & (state == 1));
                    result[at] = if alive { 1 } else { aged } & columns[at];
                }
                *next = result;
            }
        }
    }
}
