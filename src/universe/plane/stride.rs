//! Decides, by counted work, whether a stride pays.
//!
//! A right stride saves most of a clocked machine's misses, and a wrong one triples them. So a long
//! job starts plainly, and its progress is noted. If the pattern then seems to have a clock, the same
//! jump starts again with a stride, and keeps it only if it gets as far for less.

use super::jump_length::LEARNT;

/// The time slices of plain work before a stride is considered.
const PLAIN_SLICES: u64 = 400;
/// A stride is tried only if that work is worth less than one part in this many of the count.
const LONG_COUNT: f64 = 8.0;
/// A stride wins if it gets as far with this share of the results.
const WINNING_SHARE: f64 = 0.8;
/// It loses early if it needs this many times the results, once it has had this share of them.
const HOPELESS: f64 = 1.5;
const FAIR_SHARE: f64 = 0.1;
/// A plain jump that got less far was still on its first waves, where progress is too rough for that.
const FAR_ENOUGH: f64 = 4096.0;

/// The results of a jump so far, and the generations that they are worth.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub results: u64,
    pub progress: f64,
}

/// What a jump should do about its stride.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    GoOn,
    /// Stop, and look for a stride to try.
    Consider,
    /// Stop, and go back to plain steps.
    Lost,
}

/// How far the choice has got for the present cells.
#[derive(Debug)]
pub enum StrideTrial {
    /// A plain jump is running, or about to. These are its standings.
    Plain(Vec<Standing>),
    /// The same jump is running with a stride.
    Racing(Vec<Standing>),
    Over,
}

impl StrideTrial {
    /// Takes note of where a jump of `count` generations stands, in an engine that computes `slice`
    /// results in a time slice.
    pub fn judge(&mut self, now: Standing, count: f64, slice: u64) -> Verdict {
        match self {
            Self::Plain(standings) => {
                standings.push(now);
                if now.progress >= LEARNT {
                    // A stride would only make the memo learn the pattern again.
                    *self = Self::Over;
                    Verdict::GoOn
                } else if now.results < PLAIN_SLICES * slice {
                    Verdict::GoOn
                } else if now.progress * LONG_COUNT < count {
                    Verdict::Consider
                } else {
                    *self = Self::Over;
                    Verdict::GoOn
                }
            }
            Self::Racing(plain) => {
                let all = plain.last().map_or(0.0, |last| last.results as f64);
                let Some(level) = plain.iter().find(|it| it.progress >= now.progress) else {
                    *self = Self::Over;
                    return Verdict::GoOn;
                };
                let results = now.results as f64;
                let is_telling = plain.last().is_some_and(|last| last.progress >= FAR_ENOUGH);
                let is_far_behind =
                    results > (FAIR_SHARE * all).max(HOPELESS * level.results as f64);
                let is_hopeless = is_telling && is_far_behind;
                if is_hopeless || results > WINNING_SHARE * all {
                    Verdict::Lost
                } else {
                    Verdict::GoOn
                }
            }
            Self::Over => Verdict::GoOn,
        }
    }

    /// After [`Verdict::Consider`], when there is a stride to try.
    pub fn start_race(&mut self) {
        if let Self::Plain(standings) = self {
            *self = Self::Racing(std::mem::take(standings));
        }
    }

    /// Takes note that a jump has ended for another reason, and says whether a race was left undecided.
    pub fn abandon(&mut self) -> bool {
        match self {
            // The next jump may be a long one.
            Self::Plain(standings) => standings.clear(),
            Self::Racing(_) => {
                *self = Self::Over;
                return true;
            }
            Self::Over => {}
        }
        false
    }
}
