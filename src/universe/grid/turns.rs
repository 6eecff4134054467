//! Shares the time between the two methods, since nothing but trying tells which is faster.
//!
//! In each round the favourite has a turn, and then the other has a much shorter one. The faster
//! becomes the favourite, and the next round is twice as long. So trials cost a fixed small share
//! of a run, and the cells are converted only a few times. Both methods are exact, so the clock
//! never affects a result.

use std::time::Duration;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

/// How many times longer the favourite's turn is.
const ODDS: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Dense,
    Sparse,
}

pub struct Turns {
    pub method: Method,
    /// The length of the favourite's turn.
    length: Duration,
    /// During the other's turn, the favourite's generations a second.
    to_beat: Option<f64>,
    spent: Duration,
    generations: f64,
}

impl Turns {
    /// For cells that take `tree_bytes` as a tree and `board_bytes` as an array.
    pub fn new(tree_bytes: u64, board_bytes: u64) -> Self {
        // Long enough that the cost of a first trial is small beside it.
        let nanoseconds = 5_000_000 + 2_000 * tree_bytes + 20 * board_bytes;
        let method = if tree_bytes * 64 >= board_bytes { Method::Dense } else { Method::Sparse };
        Self { length: Duration::from_nanos(nanoseconds), ..Self::only(method) }
    }

    /// One turn that never ends.
    pub fn only(method: Method) -> Self {
        Self {
            method,
            length: Duration::MAX,
            to_beat: None,
            spent: Duration::ZERO,
            generations: 0.,
        }
    }

    /// The time that is left of this turn.
    fn left(&self) -> Duration {
        let length = if self.to_beat.is_some() { self.length / ODDS } else { self.length };
        length.saturating_sub(self.spent)
    }

    /// Takes note of some work by the current method, and ends its turn if the time is up.
    pub fn record(&mut self, generations: &BigUint, time: Duration) {
        self.generations += generations.to_f64().unwrap_or(f64::INFINITY);
        self.spent += time;
        if !self.left().is_zero() {
            return;
        }
        let speed = self.generations / self.spent.as_secs_f64();
        let other = if self.method == Method::Dense { Method::Sparse } else { Method::Dense };
        match self.to_beat.take() {
            None => (self.to_beat, self.method) = (Some(speed), other),
            Some(to_beat) => {
                // A trial that overran, because its one leap was slow, is paid for by a later next.
                self.length = self.length.saturating_mul(2).max(self.spent * ODDS / 2);
                if speed < to_beat {
                    self.method = other;
                }
            }
        }
        (self.spent, self.generations) = (Duration::ZERO, 0.);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_faster_method_gets_most_of_the_time() {
        for faster in [Method::Dense, Method::Sparse] {
            let mut turns = Turns::new(100, 100);
            let ticks = (0..10_000).filter(|_| {
                let fast = turns.method == faster;
                turns.record(&BigUint::from(1 + u8::from(fast)), Duration::from_millis(1));
                fast
            });
            assert!((8_000..10_000).contains(&ticks.count()));
        }
    }
}
