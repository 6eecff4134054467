//! Chooses between the memo and direct stepping, by counted work. The choice affects only speed.
//!
//! Direct stepping has a steady cost for each generation, its *rate*. The memo has none: it may be
//! slow for ever, or learn the pattern and then be faster without limit, and only trying tells. So
//! the policy keeps the memo's *loss*, what it has cost beyond what direct stepping would have for
//! the same generations, and lets it run while that is within an *allowance*, a small share of the
//! whole job done directly. A memo that never pays thus costs a few percent, and one that does is
//! not interrupted.
//!
//! `tests.rs` has a table of its choices and their costs. A new rule must improve several rows.

use std::fmt;

use super::costs::{Account, Spent};
use super::estimate::Estimate;

/// The allowance has this share of what direct stepping has cost so far, and again of what it would
/// cost in all.
const SHARE: f64 = 1.0 / 32.0;
/// A short job does not show whether its pattern grows. So the memo also has this share of it, up to
/// the cost that follows, in which it finishes a small pattern that is regular.
const SHORT_JOB_SHARE: f64 = 0.25;
const SHORT_JOB_ALLOWANCE: f64 = 3e5;
/// The most that the memo may lose before direct stepping gets as much time, however long the job.
const HEAD_START: f64 = 1e9;
/// A memo that is in doubt gets no head start, and at most this share of what direct stepping has cost.
const SHARE_IN_DOUBT: f64 = 0.25;
/// It gets a trial only if the rest of the job costs as much as so many.
const TRIALS_IN_DOUBT: f64 = 64.0;
/// Any memo gets one only if the rest of the job costs as much as so many.
const TRIALS: f64 = 4.0;
/// A memo speeds up as it warms, so it gives way to a mere estimate only if this many times slower.
const MARGIN: f64 = 2.0;
/// A pattern counts as growing, and what the memo did on it says nothing, after growth by this factor.
const GROWTH: f64 = 5.0;
/// The most that growth is expected to raise the cost of the rest of a job.
const MOST_GROWTH: f64 = 100.0;
/// A shorter turn of direct stepping does not show its rate.
const SHORTEST_TURN: f64 = 1e6;

/// One of the two backends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Memo,
    /// Tiles, with or without ships in flight.
    Direct,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Memo { Self::Direct } else { Self::Memo }
    }
}

/// What is known about one pattern's run, and the choices that follow.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    memo: Account,
    direct: Account,
    /// What is expected of the backends, unless direct stepping is out of the question.
    estimate: Option<Estimate>,
    loss: f64,
    /// The memory of the tiles at the start, and when the memo last had the cells.
    first_bytes: f64,
    tried_bytes: f64,
    /// The generations that have passed.
    passed: f64,
}

impl Policy {
    /// The side to start on, with `left` generations to go.
    pub fn start(&mut self, estimate: Option<Estimate>, left: f64) -> Side {
        let bytes = estimate.map_or(0.0, |estimate| estimate.bytes);
        *self = Self { estimate, first_bytes: bytes, tried_bytes: bytes, ..Self::default() };
        let Some(estimate) = estimate else { return Side::Memo };
        let is_too_short = estimate.memo_start() > self.spare(estimate, left);
        if estimate.doubt.is_some() || is_too_short { Side::Direct } else { Side::Memo }
    }

    /// Takes note of some work by the memo.
    pub fn record_memo(&mut self, spent: Spent) {
        self.passed += spent.generations;
        self.memo.add(spent);
        let saved = self.estimate.map_or(0.0, |estimate| estimate.rate * spent.generations);
        // Old gains must not pay for ever, in case the pattern turns random late.
        self.loss = (self.loss + spent.cost - saved).max(-self.memo.total / 2.0);
    }

    /// Takes note of some direct stepping, after which the tiles fill `bytes`.
    pub fn record_direct(&mut self, spent: Spent, bytes: u64) {
        self.passed += spent.generations;
        let is_first_step = self.direct.turn == 0.0;
        self.direct.add(spent);
        if is_first_step {
            // It sweeps every tile and looks for ships in each, which says nothing about the rate.
            self.direct.forget_rate();
        }
        let is_measured = self.has_measured_direct();
        let Some(estimate) = &mut self.estimate else { return };
        estimate.bytes = bytes as f64;
        if is_measured && let Some(rate) = self.direct.rate() {
            estimate.rate = rate;
        }
    }

    /// The memo's work after which it is worth asking [`Policy::choose`] again.
    pub fn review_interval(&self) -> f64 {
        if self.estimate.is_some() { self.memo.total / 64.0 } else { f64::INFINITY }
    }

    /// The side that should have the next of the `left` generations, when `current` has the cells.
    pub fn choose(&self, current: Side, left: f64) -> Side {
        let Some(estimate) = self.estimate else { return Side::Memo };
        let changes = match current {
            Side::Memo => self.has_memo_lost(estimate, left),
            Side::Direct if !self.has_measured_direct() => false,
            Side::Direct if estimate.bytes > GROWTH * self.tried_bytes => {
                self.is_growth_worth_a_trial(estimate, left)
            }
            Side::Direct => {
                self.was_memo_faster(estimate, left) || self.can_afford_a_trial(estimate, left)
            }
        };
        if changes { current.other() } else { current }
    }

    /// Whether the memo has used up its allowance, and is still the slower.
    fn has_memo_lost(&self, estimate: Estimate, left: f64) -> bool {
        let to_come = self.outlook(left);
        let by_memo = self.memo.rate().unwrap_or(0.0) * to_come;
        let directly = estimate.rate * to_come + estimate.conversion();
        let is_mere_estimate = !self.has_stepped() && estimate.doubt.is_none();
        let margin = if is_mere_estimate { MARGIN } else { 1.0 };
        self.spare(estimate, left) < 0.0 && by_memo > margin * directly
    }

    /// Whether the memo's last turn beats what direct stepping has turned out to cost.
    fn was_memo_faster(&self, estimate: Estimate, left: f64) -> bool {
        let gain = |rate: f64| (estimate.rate - rate) * self.outlook(left);
        self.memo.rate().is_some_and(|rate| gain(rate) > estimate.conversion())
    }

    /// Whether there is room for a trial that is long beside the last ones, and short beside the
    /// rest of the job.
    fn can_afford_a_trial(&self, estimate: Estimate, left: f64) -> bool {
        let room = self.allowance(estimate, left) - self.loss;
        let directly = estimate.rate * self.outlook(left);
        room > estimate.memo_trial() + self.loss / 2.0 && directly > TRIALS * room
    }

    /// Whether a pattern that has outgrown the memo's last turn has enough work ahead for another.
    fn is_growth_worth_a_trial(&self, estimate: Estimate, left: f64) -> bool {
        let to_come = estimate.rate * self.with_growth(estimate, self.outlook(left));
        to_come > 2.0 * TRIALS * estimate.memo_trial()
    }

    /// The side that gets the cells when `wanted` was chosen, now that there is a `fresh` estimate.
    pub fn change_to(&mut self, wanted: Side, fresh: Option<Estimate>, left: f64) -> Side {
        match (self.estimate, wanted) {
            (None, _) => Side::Memo,
            (Some(old), Side::Memo) => self.try_memo(old, fresh.unwrap_or(old), left),
            (Some(_), Side::Direct) => self.try_direct(fresh, left),
        }
    }

    /// Starts a trial of the memo, unless it is in doubt and the job is short beside a trial.
    fn try_memo(&mut self, measured: Estimate, fresh: Estimate, left: f64) -> Side {
        let estimate = Estimate { tree_bytes: fresh.tree_bytes, doubt: fresh.doubt, ..measured };
        self.estimate = Some(estimate);
        self.memo.start_turn();
        let allowance = self.allowance(estimate, left);
        let directly = estimate.rate * self.outlook(left);
        if estimate.doubt.is_some() && directly < TRIALS_IN_DOUBT * estimate.memo_trial() {
            // The next look comes no sooner than the next trial would have.
            self.tried_bytes = estimate.bytes;
            self.loss = self.loss.max(allowance);
            return Side::Direct;
        }
        // Whatever it has lost before, it gets a whole trial.
        self.loss = self.loss.min(allowance - estimate.memo_trial());
        Side::Memo
    }

    /// Starts a turn of direct stepping, unless the `fresh` estimate speaks against it.
    fn try_direct(&mut self, fresh: Option<Estimate>, left: f64) -> Side {
        self.estimate = fresh;
        self.tried_bytes = fresh.map_or(0.0, |estimate| estimate.bytes);
        self.direct.start_turn();
        self.choose(Side::Memo, left)
    }

    /// Whether direct stepping has had a turn.
    pub fn has_stepped(&self) -> bool {
        self.direct.total > 0.0
    }

    /// Rules out direct stepping.
    pub fn bar_direct(&mut self) {
        self.estimate = None;
    }

    /// Whether direct stepping is in the question.
    pub fn allows_direct(&self) -> bool {
        self.estimate.is_some()
    }

    /// Whether the present turn of direct stepping is long enough to tell its rate.
    fn has_measured_direct(&self) -> bool {
        let conversion = self.estimate.map_or(0.0, |estimate| estimate.conversion());
        self.direct.turn >= SHORTEST_TURN + conversion / 2.0
    }

    /// The generations to expect. A caller that has advanced before will probably go on.
    fn outlook(&self, left: f64) -> f64 {
        left.max(self.passed / 2.0)
    }

    /// The generations at today's rate that `left` will cost as much as. A pattern that has been
    /// growing will probably go on, and its rate with it.
    fn with_growth(&self, estimate: Estimate, left: f64) -> f64 {
        if estimate.bytes <= GROWTH * self.first_bytes {
            return left;
        }
        let growth = 1.0 + left / (self.passed + 1.0);
        left * growth.min(MOST_GROWTH)
    }

    /// What the memo may lose in all, with `left` generations to go.
    fn allowance(&self, estimate: Estimate, left: f64) -> f64 {
        let stepped = self.direct.total;
        let whole_job = stepped + estimate.rate * self.with_growth(estimate, left);
        let ahead = match estimate.doubt {
            Some(_) => (SHARE * whole_job).min(SHARE_IN_DOUBT * stepped),
            None => {
                let for_learning = (SHORT_JOB_SHARE * whole_job).min(SHORT_JOB_ALLOWANCE);
                (SHARE * whole_job).max(for_learning).min(HEAD_START + stepped)
            }
        };
        SHARE * stepped + ahead
    }

    /// What a memo that has the cells may still lose. It also spares their way into the tiles.
    fn spare(&self, estimate: Estimate, left: f64) -> f64 {
        self.allowance(estimate, left) - self.loss + estimate.conversion() / 2.0
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { memo, direct, passed, loss, .. } = self;
        write!(f, "after {passed:.3e} generations; memo {:.3} s", memo.total / 1e9)?;
        let memo_rate = memo.rate().unwrap_or(0.0);
        write!(f, " at {memo_rate:.3e} ns a generation, loss {:.3} s", loss / 1e9)?;
        let Some(Estimate { bytes, rate, doubt, .. }) = self.estimate else { return Ok(()) };
        write!(f, "; direct {:.3} s at {rate:.3e} ns, {:.1} MB", direct.total / 1e9, bytes / 1e6)?;
        doubt.map_or(Ok(()), |doubt| write!(f, ", {doubt:?}"))
    }
}
