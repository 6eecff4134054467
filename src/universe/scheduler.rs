//! Chooses between the memo and direct stepping, by counted work. The choice affects only speed.
//!
//! Direct stepping has a steady cost for each generation, its *rate*. The memo has none: it may be
//! slow for ever, or learn the pattern and then be faster without limit, and only trying tells. So
//! the scheduler keeps the memo's *loss*, what it has cost beyond what direct stepping would have
//! for the same generations, and lets it run while that is within an *allowance*. The allowance is
//! a share of the whole job done directly: small if the memo is far behind, and larger as it comes
//! close. A memo that never pays thus costs a few percent, and one that does is not interrupted.
//!
//! All costs are nanoseconds as the backends count them, so a run on one thread makes the same
//! choices every time.

use crate::streams::Survey;

/// The allowance has at least this share of what direct stepping has cost so far, and again of what
/// it would cost in all.
const SHARE: f64 = 1.0 / 32.0;
/// The most that the memo may lose before direct stepping gets as much time, however long the job.
const HEAD_START: f64 = 1e9;
/// In chaos it gets no head start, and at most this share.
const SHARE_IN_CHAOS: f64 = 0.25;
/// In chaos it gets a trial only if the rest of the job costs as much as so many.
const TRIALS_IN_CHAOS: f64 = 64.0;
/// A memo speeds up as it warms, so it gives way to a mere estimate only if this many times slower.
const MARGIN: f64 = 2.0;
/// The conversions that the work done and the work left must be worth, to test such an estimate.
const CONVERSIONS: f64 = 4.0;
/// A pattern counts as growing, and what the memo did on it says nothing, after growth by this factor.
const GROWTH: f64 = 5.0;
/// The most that growth is expected to raise the cost of the rest of a job.
const MOST_GROWTH: f64 = 100.0;
/// About the cost of a memo's cold start, for each byte of the tree.
const COLD_COST: f64 = 45.0;
/// The least cost of the memo, and that for each byte of the tree.
const MEMO_START_COST: [f64; 2] = [30_000.0, 25.0];
/// A shorter trial shows nothing.
const SHORTEST_TRIAL: f64 = 1e6;

/// One of the two backends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Memo,
    /// Tiles, with or without streams.
    Direct,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Memo { Self::Direct } else { Self::Memo }
    }
}

/// What one backend has done.
#[derive(Clone, Copy, Debug, Default)]
struct Account {
    spent: f64,
    generations: f64,
    /// The cost of its present or last turn, if it steps directly.
    turn: f64,
    /// The cost and the generations of about the last quarter of its work.
    recent: [f64; 2],
}

impl Account {
    fn add(&mut self, cost: f64, generations: f64) {
        (self.spent, self.turn) = (self.spent + cost, self.turn + cost);
        self.generations += generations;
        let kept = if self.recent[0] > SHORTEST_TRIAL.max(self.spent / 4.0) { 0.5 } else { 1.0 };
        self.recent = [kept * self.recent[0] + cost, kept * self.recent[1] + generations];
    }

    /// The recent cost of a generation, counting the one in progress as done.
    fn rate(&self) -> f64 {
        self.recent[0] / (self.recent[1] + 1.0)
    }
}

/// The accounts of one pattern's run.
#[derive(Clone, Debug, Default)]
pub struct Scheduler {
    memo: Account,
    direct: Account,
    /// What is expected of direct stepping, unless it is out of the question.
    survey: Option<Survey>,
    loss: f64,
    /// The memory of the tiles at the start, and when the memo last had the cells.
    first_bytes: f64,
    tried_bytes: f64,
    /// The generations that have passed.
    passed: f64,
}

impl Scheduler {
    /// The side to start on, with `left` generations to go.
    pub fn start(&mut self, survey: Option<Survey>, left: f64) -> Side {
        let bytes = survey.map_or(0.0, |it| it.bytes);
        *self = Self { survey, first_bytes: bytes, tried_bytes: bytes, ..Self::default() };
        let is_better = |it: Survey| {
            let least = MEMO_START_COST[0] + MEMO_START_COST[1] * it.tree_bytes;
            it.is_chaotic || least > self.allowance(it, left) + conversion(it) / 2.0
        };
        if survey.is_some_and(is_better) { Side::Direct } else { Side::Memo }
    }

    /// Takes note of some work by `side`.
    pub fn record(&mut self, side: Side, cost: f64, generations: f64) {
        self.passed += generations;
        if side == Side::Memo {
            self.memo.add(cost, generations);
            let gain = self.survey.map_or(0.0, |survey| survey.rate * generations);
            // Old gains must not pay for ever, in case chaos breaks out late.
            self.loss = (self.loss + cost - gain).max(-self.memo.spent / 2.0);
        } else {
            // The first step sweeps every tile, which says nothing about the rate.
            let is_first = self.direct.turn == 0.0;
            self.direct.add(cost, generations);
            if is_first {
                self.direct.recent = [0.0; 2];
            } else if let (true, Some(survey)) = (self.has_tried_direct(), &mut self.survey) {
                // A machine has busy spells, which say little about the rest of its run.
                let average = self.direct.spent / (self.direct.generations + 1.0);
                let has_grown = survey.bytes > GROWTH * self.first_bytes;
                survey.rate = self.direct.rate().min(if has_grown { f64::MAX } else { average });
            }
        }
    }

    /// Takes note of the memory that the tiles fill.
    pub fn resize(&mut self, bytes: u64) {
        self.survey.iter_mut().for_each(|survey| survey.bytes = bytes as f64);
    }

    /// The memo's work after which it is worth asking [`Scheduler::choose`] again.
    pub fn review_interval(&self) -> f64 {
        if self.survey.is_some() { self.memo.spent / 64.0 } else { f64::INFINITY }
    }

    /// The side that should have the next of the `left` generations, when `current` has the cells.
    pub fn choose(&self, current: Side, left: f64) -> Side {
        let Some(survey) = self.survey else { return Side::Memo };
        let (conversion, spare) = (conversion(survey), self.allowance(survey, left) - self.loss);
        let left = self.outlook(left);
        let [by_memo, directly] = [self.memo.rate(), survey.rate].map(|rate| rate * left);
        let margin = if self.direct.spent > 0.0 || survey.is_chaotic { 1.0 } else { MARGIN };
        let is_untried =
            !self.has_stepped() && self.memo.spent > HEAD_START + CONVERSIONS * conversion;
        let changes = match current {
            // The estimate may be as wrong the other way, and in a long job it pays to find out.
            Side::Memo if is_untried && MARGIN * by_memo > directly + CONVERSIONS * conversion => {
                true
            }
            Side::Memo => {
                spare + conversion / 2.0 < 0.0 && by_memo > margin * (directly + conversion)
            }
            Side::Direct if !self.has_tried_direct() => false,
            Side::Direct if self.has_outgrown(survey) => {
                let to_come = survey.rate * self.with_growth(survey, left);
                self.direct.turn.min(directly).max(to_come / 4.0) > 2.0 * trial(survey)
            }
            Side::Direct if self.memo.recent[0] > 0.0 && by_memo + conversion < directly => true,
            // Each trial is long beside the last ones, and short beside the rest of the job.
            Side::Direct => spare > trial(survey) + self.loss / 2.0 && directly > 4.0 * spare,
        };
        if changes { current.other() } else { current }
    }

    /// The side that gets the cells when `wanted` was chosen, now that there is a fresh `survey` of them.
    pub fn change_to(&mut self, wanted: Side, survey: Option<Survey>, left: f64) -> Side {
        match (self.survey, wanted) {
            (None, _) => Side::Memo,
            (Some(old), Side::Memo) => self.try_memo(old, survey.unwrap_or(old), left),
            (Some(old), Side::Direct) => self.try_direct(old, survey, left),
        }
    }

    /// Starts a trial of the memo, unless the cells have become a far larger tree, or are chaotic in
    /// a job that is short beside a trial.
    fn try_memo(&mut self, old: Survey, fresh: Survey, left: f64) -> Side {
        let Survey { tree_bytes, is_chaotic, .. } = fresh;
        let survey = *self.survey.insert(Survey { tree_bytes, is_chaotic, ..old });
        if is_chaotic && survey.rate * self.outlook(left) < TRIALS_IN_CHAOS * trial(survey) {
            // The next look comes no sooner than the next trial would have.
            (self.tried_bytes, self.memo.recent) = (survey.bytes, [0.0; 2]);
            self.loss = self.loss.max(self.allowance(survey, left));
            return Side::Direct;
        }
        if trial(survey) > 2.0 * trial(old) && self.choose(Side::Direct, left) == Side::Direct {
            return Side::Direct;
        }
        // Whatever it has lost before, it gets a whole trial, and is judged by that alone.
        self.memo.recent = [0.0; 2];
        self.loss = self.loss.min(self.allowance(survey, left) - trial(survey));
        Side::Memo
    }

    /// Starts a turn of direct stepping, unless `survey` speaks against it.
    fn try_direct(&mut self, old: Survey, survey: Option<Survey>, left: f64) -> Side {
        // A measured rate holds until the pattern has grown.
        let is_known = |it: &Survey| self.direct.spent > 0.0 && it.bytes < 2.0 * old.bytes;
        self.survey =
            survey.map(|it| Survey { rate: if is_known(&it) { old.rate } else { it.rate }, ..it });
        self.tried_bytes = survey.map_or(0.0, |it| it.bytes);
        (self.direct.turn, self.direct.recent) = (0.0, [0.0; 2]);
        self.choose(Side::Memo, left)
    }

    /// Whether direct stepping has had a turn.
    pub fn has_stepped(&self) -> bool {
        self.direct.spent > 0.0
    }

    /// Rules out direct stepping.
    pub fn bar_direct(&mut self) {
        self.survey = None;
    }

    /// Whether direct stepping is in the question.
    pub fn allows_direct(&self) -> bool {
        self.survey.is_some()
    }

    /// Whether the present turn of direct stepping is long enough to tell its rate.
    fn has_tried_direct(&self) -> bool {
        self.direct.turn >= SHORTEST_TRIAL + self.survey.map_or(0.0, conversion) / 2.0
    }

    /// The generations to expect. A caller that has advanced before will probably go on.
    fn outlook(&self, left: f64) -> f64 {
        left.max(self.passed / 2.0)
    }

    fn has_outgrown(&self, survey: Survey) -> bool {
        survey.bytes > GROWTH * self.tried_bytes
    }

    /// The generations at today's rate that `left` will cost as much as. A pattern that has been
    /// growing will probably go on, and its rate with it.
    fn with_growth(&self, survey: Survey, left: f64) -> f64 {
        let has_grown = survey.bytes > GROWTH * self.first_bytes;
        if has_grown { left * (1.0 + left / (self.passed + 1.0)).min(MOST_GROWTH) } else { left }
    }

    fn allowance(&self, survey: Survey, left: f64) -> f64 {
        let spent = self.direct.spent;
        let closeness =
            if self.memo.recent[0] > 0.0 { survey.rate / self.memo.rate() } else { 0.0 };
        let left = self.with_growth(survey, left);
        let most = if survey.is_chaotic { spent * SHARE_IN_CHAOS } else { spent + HEAD_START };
        spent * (closeness * closeness / 2.0).clamp(SHARE, 0.5)
            + most.min((spent + survey.rate * left) * SHARE)
    }
}

impl std::fmt::Display for Scheduler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { memo, direct, passed, loss, .. } = self;
        write!(f, "after {passed:.3e} generations; memo {:.3} s", memo.spent / 1e9)?;
        write!(f, " at {:.3e} ns a generation, loss {:.3} s", memo.rate(), loss / 1e9)?;
        let Some(Survey { bytes, rate, is_chaotic, .. }) = self.survey else { return Ok(()) };
        write!(f, "; direct {:.3} s at {rate:.3e} ns, {:.1} MB", direct.spent / 1e9, bytes / 1e6)?;
        f.write_str(if is_chaotic { ", chaotic" } else { "" })
    }
}

fn conversion(survey: Survey) -> f64 {
    survey.bytes * survey.cost_per_byte
}

/// What the memo needs to get past its cold start.
fn trial(survey: Survey) -> f64 {
    2.0 * SHORTEST_TRIAL + conversion(survey) + COLD_COST * survey.tree_bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    const SURVEY: Survey =
        Survey { bytes: 1e5, tree_bytes: 1e3, cost_per_byte: 3.0, rate: 1000.0, is_chaotic: false };

    /// The costs of the memo and of direct stepping over `count` generations, and the changes of side.
    /// The memo's rate follows from what it has cost so far.
    fn run(
        survey: Survey,
        direct_rate: f64,
        count: f64,
        memo_rate: impl Fn(f64) -> f64,
    ) -> ([f64; 2], u32) {
        let (mut scheduler, mut left, mut changes) = (Scheduler::default(), count, 0);
        let mut side = scheduler.start(Some(survey), left);
        while left > 0.0 {
            let rate =
                if side == Side::Memo { memo_rate(scheduler.memo.spent) } else { direct_rate };
            let generations = left.min(5e5 / rate);
            scheduler.record(side, generations * rate, generations);
            left -= generations;
            if left > 0.0 && scheduler.choose(side, left) != side {
                (side, changes) =
                    (scheduler.change_to(side.other(), Some(survey), left), changes + 1);
            }
        }
        ([scheduler.memo.spent, scheduler.direct.spent], changes)
    }

    #[test]
    fn a_memo_that_never_pays_costs_a_few_percent_and_few_changes() {
        for count in [1e5, 1e6, 1e8] {
            let ([memo, direct], changes) = run(SURVEY, 1000.0, count, |_| 20_000.0);
            assert!(memo < 0.08 * direct && changes < 20, "{memo} {direct} {changes}");
        }
    }

    #[test]
    fn a_memo_that_pays_or_soon_learns_is_never_interrupted() {
        assert_eq!(run(SURVEY, 1000.0, 1e7, |_| 500.0).1, 0);
        assert_eq!(run(SURVEY, 1000.0, 1e18, |spent| if spent < 5e8 { 1e5 } else { 1e-9 }).1, 0);
    }

    #[test]
    fn chaos_starts_directly_and_ends_in_the_memo_once_that_has_learnt_it() {
        let chaos = Survey { is_chaotic: true, ..SURVEY };
        let ([memo, direct], _) =
            run(chaos, 1000.0, 1e18, |spent| if spent < 1e8 { 1e5 } else { 1e-9 });
        assert!((2.0 * 1e8..8.0 * 1e8).contains(&direct) && memo < 2e9, "{memo} {direct}");
    }

    #[test]
    fn direct_stepping_that_is_slower_than_its_survey_gives_way_at_once() {
        let ([memo, direct], changes) = run(SURVEY, 50_000.0, 1e6, |_| 5000.0);
        assert!(direct < 0.01 * memo && changes == 2, "{memo} {direct} {changes}");
    }

    #[test]
    fn a_long_job_finds_out_that_direct_stepping_is_faster_than_it_looked() {
        let ([memo, direct], _) = run(SURVEY, 300.0, 1e8, |_| 900.0);
        assert!(memo < direct / 4.0, "{memo} beside {direct}");
    }

    #[test]
    fn a_tiny_job_never_makes_a_memo() {
        let survey = Survey { bytes: 400.0, tree_bytes: 100.0, ..SURVEY };
        assert_eq!(Scheduler::default().start(Some(survey), 4.0), Side::Direct);
        assert_eq!(Scheduler::default().start(None, 4.0), Side::Memo);
    }
}
