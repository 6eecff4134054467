//! Moves the cells between a memo and a direct stepper as the [`Policy`] says, or when one of them
//! runs out of memory.

use num_bigint::BigUint;

use super::costs::Spent;
use super::estimate::Estimate;
use super::policy::{Policy, Side};
use crate::context::Control;
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::host::tuning::{Method, Tuning};
use crate::tree::{Moments, Tree};
use crate::universe::backend::{Backend, Pace, Status, Supervisor, roughly};

/// Direct stepping takes over from a memo that has failed if it has fewer generations than this to go.
const REACHABLE: f64 = 1e10;
/// With more, it takes over only from the first so many failed trials, in case it comes to a cycle.
const FAILED_TRIALS: u32 = 2;
/// A memo that has failed is not tried again until the whole cost has grown by this factor.
const BACK_OFF: u64 = 8;

/// Who has the cells.
enum Holder {
    /// Neither backend yet, since the choice depends on the count.
    Tree(Tree),
    Backend(Side),
}

/// A backend, and how much of its work the policy has been told of.
struct Metered {
    backend: Box<dyn Backend>,
    /// Its cost when the policy was last told.
    recorded: u64,
    /// The generations that the policy was told of for work in hand, and that have not passed yet.
    credited: f64,
}

impl Metered {
    fn new(backend: Box<dyn Backend>) -> Self {
        Self { backend, recorded: 0, credited: 0.0 }
    }

    /// Keeps from the policy the work since it was last told, which says nothing about the rate.
    fn skip_costs(&mut self) {
        self.recorded = self.backend.status().cost;
    }
}

/// A memo, a direct stepper, and the choice between them.
pub struct Scheduler {
    memo: Metered,
    direct: Metered,
    holder: Holder,
    policy: Policy,
    pace: Pace,
    /// The whole cost when the cells last changed sides.
    changed_at: u64,
    /// How often the memo has run out of memory on these cells, and the cost at which it may try again.
    failures: u32,
    retry_at: u64,
    tuning: Tuning,
}

impl Scheduler {
    pub fn new(memo: Box<dyn Backend>, direct: Box<dyn Backend>, tuning: Tuning) -> Self {
        Self {
            memo: Metered::new(memo),
            direct: Metered::new(direct),
            holder: Holder::Backend(Side::Memo),
            policy: Policy::default(),
            pace: Pace::Whole,
            changed_at: 0,
            failures: 0,
            retry_at: 0,
            tuning,
        }
    }

    fn side(&self, side: Side) -> &Metered {
        if side == Side::Memo { &self.memo } else { &self.direct }
    }

    fn side_mut(&mut self, side: Side) -> &mut Metered {
        if side == Side::Memo { &mut self.memo } else { &mut self.direct }
    }

    fn current(&self) -> Option<&dyn Backend> {
        match self.holder {
            Holder::Tree(_) => None,
            Holder::Backend(side) => Some(&*self.side(side).backend),
        }
    }

    /// The side that must be used whatever the policy thinks, when `current` has the cells.
    fn forced(&self, current: Side) -> Option<Side> {
        let cost = self.status().cost;
        if !self.policy.allows_direct() {
            Some(Side::Memo)
        } else if cost < self.retry_at {
            Some(Side::Direct)
        } else if let Some(switch_at) = self.switch_at() {
            Some(if cost >= switch_at { current.other() } else { current })
        } else {
            // A method that gets here steps directly: the memo as the method leaves no estimate, and
            // so takes the first branch.
            self.tuning.method.map(|_| Side::Direct)
        }
    }

    /// The whole cost at which the tuning wants the cells to change sides.
    fn switch_at(&self) -> Option<u64> {
        let every = self.tuning.switch_every?;
        self.policy.allows_direct().then_some(self.changed_at + every)
    }

    /// Gives the cells to the backend that should have the next of the `left` generations.
    fn hand_over(&mut self, left: f64) -> Result<Side> {
        match &self.holder {
            Holder::Tree(tree) => {
                let tree = tree.clone();
                let chosen = self.policy.start(self.estimate(&tree, left), left);
                self.changed_at = self.status().cost;
                self.give(tree, self.forced(chosen).unwrap_or(chosen), left)
            }
            &Holder::Backend(side) => {
                let wanted = self.forced(side).unwrap_or_else(|| self.policy.choose(side, left));
                if wanted == side { Ok(side) } else { self.leave(side, left) }
            }
        }
    }

    /// Takes the cells from `side`, unless a look at them speaks against that.
    fn leave(&mut self, side: Side, left: f64) -> Result<Side> {
        let tree = match self.tree() {
            Ok(tree) => tree,
            // There is no room even for a copy, so the memo could not have run either.
            Err(error) if self.policy.allows_direct() && side == Side::Direct => {
                self.give_way(Side::Memo, error, left)?;
                return Ok(side);
            }
            Err(error) => return Err(error),
        };
        let chosen = self.policy.change_to(side.other(), self.estimate(&tree, left), left);
        if self.forced(side).unwrap_or(chosen) == side {
            self.side_mut(side).skip_costs();
            self.trace(side);
            return Ok(side);
        }
        self.changed_at = self.status().cost;
        self.give(tree, side.other(), left)
    }

    /// Loads `tree` into `side`, or into the other if it does not fit.
    fn give(&mut self, tree: Tree, side: Side, left: f64) -> Result<Side> {
        self.trace(side);
        self.side_mut(side.other()).backend.unload();
        self.side_mut(side).credited = 0.0;
        if let Err(error) = self.side_mut(side).backend.load(&tree) {
            self.holder = Holder::Tree(tree.clone());
            self.give_way(side, error, left)?;
            return self.give(tree, side.other(), left);
        }
        // The policy reckons with the tiles' conversion itself, whereas the memo's load is part of its loss.
        self.direct.skip_costs();
        self.holder = Holder::Backend(side);
        Ok(side)
    }

    /// Rules out `side` after its `error`, or returns that if the other side cannot take over.
    fn give_way(&mut self, side: Side, error: Error, left: f64) -> Result<()> {
        if let Error::Cancelled = error {
            return Err(error);
        }
        let cost = self.status().cost;
        let has_memo_failed = cost < self.retry_at;
        self.retry_at = 0;
        let was_trial = self.policy.has_stepped() && self.failures < FAILED_TRIALS;
        match side {
            Side::Direct if !has_memo_failed => self.policy.bar_direct(),
            Side::Memo if self.policy.allows_direct() && (left < REACHABLE || was_trial) => {
                self.failures += 1;
                self.retry_at = BACK_OFF * (cost + 1);
            }
            _ => return Err(error),
        }
        Ok(())
    }

    /// Advances `side` by up to `most` of the `left` generations, and stops it as soon as the policy
    /// prefers the other.
    fn run(
        &mut self,
        side: Side,
        most: &BigUint,
        left: f64,
        odd_start: bool,
        supervisor: &mut Supervisor,
    ) -> Result<BigUint> {
        let idle = self.side(side.other()).backend.status();
        let is_free = self.forced(side).is_none();
        let switch_at = self.switch_at().unwrap_or(u64::MAX);
        let Self { memo, direct, policy, .. } = self;
        let Metered { backend, recorded, credited } =
            if side == Side::Memo { memo } else { direct };

        let mut gives_way = false;
        let outcome = backend.advance(most, odd_start, &mut |status, done| {
            let unrecorded = (status.cost - *recorded) as f64;
            if is_free && unrecorded >= policy.review_interval() {
                let reached = roughly(&done()).max(status.progress);
                record(policy, side, status, recorded, credited, reached);
                gives_way |= policy.choose(side, left - *credited) != side;
            }
            let status = together(status, idle);
            let verdict = supervisor(status, done);
            if gives_way || status.cost >= switch_at { Control::Stop } else { verdict }
        });
        let done = outcome.as_ref().map_or(0.0, roughly);
        record(policy, side, backend.status(), recorded, credited, done);
        *credited -= done;
        outcome
    }

    fn trace(&self, side: Side) {
        if self.tuning.trace {
            eprintln!("lifejump: {} {}", self.side(side).backend.name(), self.policy);
        }
    }
}

impl Backend for Scheduler {
    fn name(&self) -> &'static str {
        self.current().map_or("undecided", Backend::name)
    }

    fn load(&mut self, tree: &Tree) -> Result<()> {
        self.direct.backend.unload();
        self.holder = Holder::Tree(tree.clone());
        self.failures = 0;
        self.retry_at = 0;
        self.memo.skip_costs();
        self.direct.skip_costs();
        Ok(())
    }

    fn tree(&mut self) -> Result<Tree> {
        match &self.holder {
            Holder::Tree(tree) => Ok(tree.clone()),
            &Holder::Backend(side) => self.side_mut(side).backend.tree(),
        }
    }

    fn advance(
        &mut self,
        most: &BigUint,
        odd_start: bool,
        supervisor: &mut Supervisor,
    ) -> Result<BigUint> {
        let left = if let Pace::Part { left } = self.pace { left } else { roughly(most) };
        if let (Pace::Untypical, &Holder::Backend(side)) = (self.pace, &self.holder) {
            let idle = self.side(side.other()).backend.status();
            let supervisor =
                &mut |status, done: &dyn Fn() -> BigUint| supervisor(together(status, idle), done);
            let outcome = self.side_mut(side).backend.advance(most, odd_start, supervisor);
            self.side_mut(side).skip_costs();
            // After an error, the usual way meets it again, and has the other side to turn to.
            if outcome.is_ok() {
                return outcome;
            }
        }
        let side = self.hand_over(left)?;
        match self.run(side, most, left, odd_start, supervisor) {
            Ok(done) => Ok(done),
            Err(error) => self.give_way(side, error, left).map(|()| BigUint::ZERO),
        }
    }

    fn set_pace(&mut self, pace: Pace) {
        self.pace = pace;
    }

    fn moments(&mut self) -> Result<Moments> {
        let &Holder::Backend(side) = &self.holder else { return Ok(self.tree()?.moments()) };
        let moments = self.side_mut(side).backend.moments();
        self.side_mut(side).skip_costs();
        moments
    }

    fn status(&self) -> Status {
        let memo = self.memo.backend.status();
        let direct = self.direct.backend.status();
        match self.holder {
            Holder::Backend(Side::Direct) => together(direct, memo),
            _ => together(memo, direct),
        }
    }

    fn estimate(&self, tree: &Tree, count: f64) -> Option<Estimate> {
        if self.tuning.method == Some(Method::HashLife) {
            return None;
        }
        self.direct.backend.estimate(tree, count)
    }

    fn unload(&mut self) {
        self.memo.backend.unload();
        self.direct.backend.unload();
        self.holder = Holder::Backend(Side::Memo);
    }

    fn population(&self) -> Option<BigUint> {
        self.current()?.population()
    }

    fn bounds(&self) -> Option<Option<Rect>> {
        self.current()?.bounds()
    }
}

/// Tells `policy` what `side` has done beyond the cost that was `recorded` and the generations that
/// were `credited`, now that its work in this call is worth `reached` generations.
fn record(
    policy: &mut Policy,
    side: Side,
    status: Status,
    recorded: &mut u64,
    credited: &mut f64,
    reached: f64,
) {
    let cost = (status.cost - *recorded) as f64;
    let generations = (reached - *credited).max(0.0);
    *recorded = status.cost;
    *credited = credited.max(reached);
    match side {
        Side::Memo => policy.record_memo(Spent { cost, generations }),
        Side::Direct => policy.record_direct(Spent { cost, generations }, status.memory),
    }
}

/// The status of two backends, of which `one` is at work.
fn together(one: Status, other: Status) -> Status {
    Status {
        cost: one.cost + other.cost,
        partial_cost: one.partial_cost + other.partial_cost,
        memory: one.memory + other.memory,
        ..one
    }
}
