//! Notices that the cells on the plane repeat, moved or not, and then skips whole periods.
//!
//! A period can be millions of generations, and a look at the cells costs as much as hundreds. So a
//! *round* takes n baby steps of one generation and notes the [`Moments`]
//! after each, and then giant steps of n. Once it has gone a period, a giant step lands on a noted
//! phase. That is only a hint. The proof is that the cells, a few generations on, are exactly those
//! of the last baby step.
//!
//! Rounds get a small share of the counted work. A pattern that moves without growing is most likely
//! a ship, whose periods no memo learns, so in a long job it gets a large one. What rounds find
//! changes only the time that a run takes.

use std::cmp::Ordering;

use hashbrown::HashMap;
use num_bigint::{BigInt, BigUint};
use num_traits::{ToPrimitive, Zero};

use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::host::limits::Limits;
use crate::tree::{CentralMoments, Moments, Tree};
use crate::universe::backend::{Backend, Pace, Status, Supervisor, roughly};

/// Over a whole job, rounds cost at most about this share of it.
const SHARE: f64 = 0.015;
/// At any time they have cost at most this share of the other work, and the next if the pattern moves.
const MOST_SHARE: f64 = 0.025;
const MOST_SHARE_OF_SHIP: f64 = 8.0;
/// The time slices of work before the first review.
const FIRST_REVIEW: u64 = 20;
/// A round ends when the work has grown by this factor, since the cycle may have started after it.
const ROUND_GROWTH: f64 = 4.0;
/// A memo is speeding up if the generations grow faster than this power of the work.
const SPEEDING_UP: i32 = 3;
/// A round starts only if it can afford this many looks.
const FEWEST_LOOKS: f64 = 16.0;
/// The most baby steps, whose fingerprints take about a mebibyte. A longer period needs more giant steps.
const MOST_BABY_STEPS: u64 = 1 << 15;
/// About the nanoseconds of a look for each byte of the tree, until one has been counted.
const LOOK_COST_PER_BYTE: f64 = 2.0;
/// A round keeps a copy of the cells only if that is at most one part in this many of the budget.
const MEMORY_SHARE: u64 = 16;
/// A pattern is growing if its width and height have grown by one part in this many.
const GROWTH_SHARE: u8 = 16;

/// Each `period` generations move the cells by `offset` and change nothing else.
struct Cycle {
    period: u64,
    offset: Point,
}

/// The work and the generations since the cells were loaded, without the work of rounds.
#[derive(Clone, Copy, Default)]
struct Mark {
    cost: f64,
    generations: f64,
}

/// One search for a cycle. Its *age* is the number of generations since it began.
#[derive(Default)]
struct Round {
    age: u64,
    /// The age of the next look.
    next_look: u64,
    /// The age of each baby step, by its moments and its parity.
    seen: HashMap<(CentralMoments, bool), u32>,
    /// Set when the baby steps are over.
    anchor: Option<Anchor>,
    /// Whether the next look is to compare the cells with the anchor's.
    has_hint: bool,
    /// The overhead when it began, and how much the baby steps may add.
    began_at: f64,
    baby_credit: f64,
    /// Two measures of what it has added: its cost beyond the usual, and its looks and partial results.
    beyond_usual: f64,
    sure_overhead: f64,
    /// The baby steps after which giant steps are cheap enough.
    enough: f64,
    /// The work at which it ends.
    ends_at: f64,
}

/// The last baby step. Its age is also the length of a giant step.
struct Anchor {
    age: u64,
    tree: Tree,
}

/// What the watch has learnt about the present cells.
#[derive(Default)]
struct History {
    /// The backend's cost when it got them.
    loaded_at: u64,
    generations: f64,
    /// What rounds have cost beyond the generations that they advanced.
    overhead: f64,
    /// The cost of the last baby step with its look.
    look_cost: f64,
    /// The last review, and the cost of a generation since the one before.
    reviewed: Mark,
    rate: f64,
    /// The bounds at the first review that took any, and the greatest width plus height since.
    first_bounds: Option<Rect>,
    largest: BigUint,
    has_moved: bool,
}

/// A backend on the plane, watched for cycles.
pub struct CycleWatch {
    backend: Box<dyn Backend>,
    /// Whether even and odd generations follow different rules.
    alternates: bool,
    limits: Limits,
    /// How far the skipped periods have moved the cells from where the backend has them.
    moved: Point,
    cycle: Option<Cycle>,
    round: Option<Round>,
    history: History,
}

impl CycleWatch {
    pub fn new(backend: Box<dyn Backend>, alternates: bool, limits: &Limits) -> Self {
        Self {
            backend,
            alternates,
            limits: *limits,
            moved: Point::default(),
            cycle: None,
            round: None,
            history: History::default(),
        }
    }

    /// Skips the whole periods in `most`, if there are any, and returns their generations.
    fn skip(&mut self, most: &BigUint) -> Option<BigUint> {
        let Cycle { period, offset } = self.cycle.as_ref()?;
        let periods = most / period;
        if periods.is_zero() {
            return None;
        }
        let done = &periods * period;
        let periods = BigInt::from(periods);
        self.moved.x += &periods * &offset.x;
        self.moved.y += periods * &offset.y;
        Some(done)
    }

    fn now(&self) -> Mark {
        let cost = (self.backend.status().cost - self.history.loaded_at) as f64;
        Mark { cost: cost - self.history.overhead, generations: self.history.generations }
    }

    /// What rounds may still cost, with `left` generations to go. In all they get a share of the
    /// geometric mean of the work so far and the whole job.
    fn credit(&self, left: f64) -> f64 {
        let spent = self.now().cost.max(0.0);
        let whole_job = spent + self.history.rate * left;
        let most = if self.history.has_moved { MOST_SHARE_OF_SHIP } else { MOST_SHARE };
        (SHARE * (spent * whole_job).sqrt()).min(most * spent) - self.history.overhead
    }

    /// Whenever the work has doubled, starts a round if that looks worth while.
    fn review(&mut self, left: f64) {
        let now = self.now();
        let last = self.history.reviewed;
        let first_review = (FIRST_REVIEW * self.limits.tuning.time_slice) as f64;
        if now.cost < first_review.max(2.0 * last.cost) || now.generations <= last.generations {
            return;
        }
        self.history.reviewed = now;
        self.history.rate = (now.cost - last.cost) / (now.generations - last.generations);
        // A memo that is learning the pattern will soon be at the end by itself.
        let is_speeding_up =
            now.generations > last.generations * (now.cost / last.cost).powi(SPEEDING_UP);
        // A skip could save little, or not even a ship's share would pay for a round.
        let least = FEWEST_LOOKS * self.history.look_cost;
        if left < now.generations || SHARE * (now.cost + self.history.rate * left) < least {
            return;
        }
        let is_growing = self.review_bounds();
        let credit = self.credit(left);
        // The first review has no earlier one to compare with.
        let is_first = last.generations == 0.0;
        if is_growing || is_speeding_up || is_first || credit < least {
            return;
        }
        self.round = Some(Round {
            next_look: 1,
            began_at: self.history.overhead,
            baby_credit: credit / 2.0,
            // n baby steps and n giant steps cover n² generations.
            enough: (ROUND_GROWTH * now.generations).sqrt(),
            ends_at: ROUND_GROWTH * now.cost,
            ..Round::default()
        });
    }

    /// Takes note of whether the pattern has moved, and says whether it is clearly larger than at any
    /// earlier review.
    fn review_bounds(&mut self) -> bool {
        let before = self.backend.status().cost;
        let bounds = self.backend.bounds().or_else(|| Some(self.backend.tree().ok()?.bounds()));
        let history = &mut self.history;
        history.overhead += (self.backend.status().cost - before) as f64;
        let Some(Some(now)) = bounds else { return true };
        let size = &now.width + &now.height;
        let is_growing = size > &history.largest + &history.largest / GROWTH_SHARE;
        history.largest = size.max(std::mem::take(&mut history.largest));
        let first = history.first_bounds.get_or_insert_with(|| now.clone());
        let both_ways = |start: Ordering, end: Ordering| start == end && start.is_ne();
        history.has_moved = both_ways(now.x.cmp(&first.x), now.right().cmp(&first.right()))
            || both_ways(now.y.cmp(&first.y), now.bottom().cmp(&first.bottom()));
        is_growing
    }

    /// Advances to the next look of `round`, or as far towards it as `most` and the backend go.
    fn advance_round(
        &mut self,
        mut round: Round,
        most: &BigUint,
        odd_start: bool,
        supervisor: &mut Supervisor,
    ) -> Result<BigUint> {
        let left = roughly(most);
        let step = most.clone().min((round.next_look - round.age).into());
        let pace = if round.anchor.is_some() { Pace::Part { left } } else { Pace::Untypical };
        let before = self.backend.status();
        self.backend.set_pace(pace);
        let done = self.backend.advance(&step, odd_start, supervisor)?;
        let advanced = self.backend.status();

        round.age += done.to_u64().unwrap_or(0);
        // A round is a spare job, so one that meets an error only ends.
        let goes_on = round.age < round.next_look || self.look(&mut round).unwrap_or(false);
        let looked = self.backend.status();
        let cost = (looked.cost - before.cost) as f64;
        if round.anchor.is_none() {
            self.history.look_cost = cost;
        }
        let usual = self.history.rate * roughly(&done);
        // A memo that has sped up since the last review would hide these behind its usual cost.
        let sure = looked.cost - advanced.cost + advanced.partial_cost - before.partial_cost;
        round.beyond_usual += cost - usual;
        round.sure_overhead += sure as f64;
        self.history.overhead = round.began_at + round.beyond_usual.max(round.sure_overhead);
        // A memo that steps for nothing has been there before. It has learnt a cycle that began after
        // the baby steps, and needs only a long jump.
        let is_learnt = cost == 0.0;
        if goes_on && !is_learnt && self.credit(left) > 0.0 && self.now().cost < round.ends_at {
            self.round = Some(round);
        }
        Ok(done)
    }

    /// Looks at the cells, plans the next look, and says whether the round goes on.
    fn look(&mut self, round: &mut Round) -> Result<bool> {
        if std::mem::take(&mut round.has_hint) && self.closes_cycle(round)? {
            return Ok(false);
        }
        let key = (self.backend.moments()?.central(), self.alternates && round.age % 2 == 1);

        let Some(anchor) = &round.anchor else {
            round.seen.insert(key, round.age as u32);
            return self.plan_baby_step(round);
        };
        // If these are the cells of a baby step, the anchor's follow as they did then. Looks that
        // come sooner than a giant step miss nothing.
        let wait = round.seen.get(&key).map(|&baby| anchor.age - u64::from(baby));
        if wait == Some(0) && self.closes_cycle(round)? {
            return Ok(false);
        }
        round.has_hint = wait.is_some_and(|wait| wait > 0);
        round.next_look = round.age + wait.filter(|&wait| wait > 0).unwrap_or(anchor.age);
        Ok(true)
    }

    /// Whether the cells are exactly the anchor's, moved or not. If so, that is the cycle.
    fn closes_cycle(&mut self, round: &Round) -> Result<bool> {
        let Some(anchor) = &round.anchor else { return Ok(false) };
        let period = round.age - anchor.age;
        debug_assert!(period > 0 && (period.is_multiple_of(2) || !self.alternates));
        let offset = anchor.tree.offset_to(&self.backend.tree()?);
        self.cycle = offset.map(|offset| Cycle { period, offset });
        Ok(self.cycle.is_some())
    }

    /// Takes another baby step, or else makes this one the anchor. Says whether the round goes on.
    fn plan_baby_step(&mut self, round: &mut Round) -> Result<bool> {
        // The memo is quickest in jumps of its stride times a power of two.
        let stride = self.backend.status().stride.max(1);
        let can_stop = round.age > 1
            && round.age.is_multiple_of(stride)
            && (round.age / stride).is_power_of_two();
        let cost_if_doubled = 2.0 * (self.history.overhead - round.began_at);
        let must_stop = round.age as f64 >= round.enough
            || round.age >= MOST_BABY_STEPS
            || cost_if_doubled > round.baby_credit;
        if !(can_stop && must_stop) {
            round.next_look = round.age + 1;
            return Ok(true);
        }
        let tree = self.backend.tree()?;
        let bytes = tree.nodes.bytes() * MEMORY_SHARE;
        round.anchor = Some(Anchor { age: round.age, tree });
        round.next_look = 2 * round.age;
        Ok(bytes <= self.limits.memory_for(bytes, 0))
    }
}

impl Backend for CycleWatch {
    fn name(&self) -> &'static str {
        self.backend.name()
    }

    fn load(&mut self, tree: &Tree) -> Result<()> {
        self.moved = Point::default();
        self.cycle = None;
        self.round = None;
        self.history = History {
            loaded_at: self.backend.status().cost,
            look_cost: LOOK_COST_PER_BYTE * tree.nodes.bytes() as f64,
            ..History::default()
        };
        self.backend.load(tree)
    }

    fn tree(&mut self) -> Result<Tree> {
        Ok(self.backend.tree()?.shifted(&self.moved))
    }

    fn advance(
        &mut self,
        most: &BigUint,
        odd_start: bool,
        supervisor: &mut Supervisor,
    ) -> Result<BigUint> {
        if let Some(done) = self.skip(most) {
            return Ok(done);
        }
        if self.cycle.is_none() && self.round.is_none() {
            self.review(roughly(most));
        }
        let done = match self.round.take() {
            Some(round) => self.advance_round(round, most, odd_start, supervisor)?,
            None => {
                self.backend.set_pace(Pace::Whole);
                self.backend.advance(most, odd_start, supervisor)?
            }
        };
        self.history.generations += roughly(&done);
        Ok(done)
    }

    fn status(&self) -> Status {
        self.backend.status()
    }

    fn moments(&mut self) -> Result<Moments> {
        self.backend.moments()
    }

    fn population(&self) -> Option<BigUint> {
        self.backend.population()
    }

    fn bounds(&self) -> Option<Option<Rect>> {
        let moved =
            |rect: Rect| Rect { x: rect.x + &self.moved.x, y: rect.y + &self.moved.y, ..rect };
        Some(self.backend.bounds()?.map(moved))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::context::{Control, CurrentContext};
    use crate::hashlife::reference;
    use crate::universe::backend::drive;
    use crate::universe::plane::memo::PlaneMemo;
    use crate::{Pattern, Rule};

    #[test]
    fn a_round_on_the_memo_ends_whether_the_cycle_starts_before_its_baby_steps_or_after() {
        let ship = include_str!("../../../patterns/lwss.rle");
        let dies_later = include_str!("../../../patterns/diehard.rle");
        let becomes_blinkers = "3o$bo!";
        for (text, finds_cycle) in [(ship, true), (dies_later, false), (becomes_blinkers, false)] {
            let start: Pattern = text.parse().unwrap();
            let limits = Limits::default().threads(1);
            let memo =
                PlaneMemo::new(&Rule::life().program(), 1, &limits, &CurrentContext::default());
            let mut watch = CycleWatch::new(Box::new(memo), false, &limits);
            watch.load(&start.tree).unwrap();
            // With so much credit, only the round itself can end it.
            watch.round = Some(Round {
                next_look: 1,
                enough: 4.0,
                began_at: -1e15,
                baby_credit: f64::MAX,
                ends_at: f64::MAX,
                ..Round::default()
            });

            let count = BigUint::from(10u8).pow(30) + 1u8;
            let mut polls = 0..1000;
            let mut supervisor = |_, _: &dyn Fn() -> BigUint| match polls.next() {
                Some(_) => Control::Continue,
                None => Control::Stop,
            };
            drive(&mut watch, &count, false, &mut supervisor).outcome.unwrap();
            let expected = reference::advanced(&start, &count).unwrap();
            assert!(watch.tree().unwrap().same_cells(&expected.tree));
            assert_eq!(watch.cycle.is_some(), finds_cycle);
        }
    }
}
