//! Two backends as one: moves the cells between them as the [`Scheduler`] says, or when one of them
//! runs out of memory.

use num_bigint::BigUint;

use super::backend::{Backend, Supervisor, roughly};
use super::scheduler::{Scheduler, Side};
use super::watch::{Control, Status};
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::streams::Survey;
use crate::sys::tuning::{Method, Tuning};
use crate::tree::Tree;

/// Direct stepping takes over from a memo that has failed if it has fewer generations than this to go.
const REACHABLE: f64 = 1e10;
/// With more, it goes on only after this many failed trials, in case it comes to a cycle.
const FAILED_TRIALS: u32 = 2;
/// A memo that has failed is not tried again until the whole cost has grown by this factor.
const BACK_OFF: u64 = 8;

/// Who has the cells.
enum Holder {
    /// Neither backend yet, since the choice depends on the count.
    Tree(Tree),
    Backend(Side),
}

/// A memo, a direct stepper, and the choice between them.
pub struct Scheduled {
    /// By [`Side`].
    backends: [Box<dyn Backend>; 2],
    holder: Holder,
    scheduler: Scheduler,
    /// The cost of each backend that the scheduler knows of, and the cost at the last change.
    recorded: [u64; 2],
    changed_at: u64,
    /// The generations that the scheduler was told of for work in hand, and that have not passed yet.
    credited: f64,
    /// How often the memo has run out of memory on these cells, and the cost at which it may try again.
    failures: u32,
    retry_at: u64,
    tuning: Tuning,
}

impl Scheduled {
    pub fn new(memo: Box<dyn Backend>, direct: Box<dyn Backend>, tuning: Tuning) -> Self {
        Self {
            backends: [memo, direct],
            holder: Holder::Backend(Side::Memo),
            scheduler: Scheduler::default(),
            recorded: [0; 2],
            changed_at: 0,
            credited: 0.0,
            failures: 0,
            retry_at: 0,
            tuning,
        }
    }

    fn current(&self) -> Option<&dyn Backend> {
        match self.holder {
            Holder::Tree(_) => None,
            Holder::Backend(side) => Some(&*self.backends[side as usize]),
        }
    }

    /// The side that must be used whatever the scheduler thinks, when `current` has the cells.
    fn forced(&self, current: Side) -> Option<Side> {
        let is_due = |every| self.status().cost - self.changed_at >= every;
        match (self.tuning.method, self.tuning.switch_every) {
            _ if !self.scheduler.allows_direct() => Some(Side::Memo),
            _ if self.status().cost < self.retry_at => Some(Side::Direct),
            (_, Some(every)) => Some(if is_due(every) { current.other() } else { current }),
            (method, None) => method.map(|_| Side::Direct),
        }
    }

    /// Gives the cells to the backend that should have the next of the `left` generations.
    fn hand_over(&mut self, left: f64) -> Result<Side> {
        match &self.holder {
            Holder::Tree(tree) => {
                let (tree, survey) = (tree.clone(), self.survey(tree, left));
                let chosen = self.scheduler.start(survey, left);
                self.changed_at = self.status().cost;
                self.give(tree, self.forced(chosen).unwrap_or(chosen), left)
            }
            &Holder::Backend(side) => {
                let wanted = self.forced(side).unwrap_or_else(|| self.scheduler.choose(side, left));
                if wanted == side { Ok(side) } else { self.leave(side, left) }
            }
        }
    }

    /// Takes the cells from `side`, unless a look at them speaks against that.
    fn leave(&mut self, side: Side, left: f64) -> Result<Side> {
        let tree = match self.backends[side as usize].tree() {
            Ok(tree) => tree,
            // There is no room even for a copy, so the memo could not have run either.
            Err(error) if self.scheduler.allows_direct() && side == Side::Direct => {
                return self.give_way(Side::Memo, error, left).map(|()| side);
            }
            Err(error) => return Err(error),
        };
        let chosen = self.scheduler.change_to(side.other(), self.survey(&tree, left), left);
        if self.forced(side).unwrap_or(chosen) == side {
            // The copy says nothing about the rate.
            self.recorded[side as usize] = self.backends[side as usize].status().cost;
            self.trace(side);
            return Ok(side);
        }
        self.changed_at = self.status().cost;
        self.give(tree, side.other(), left)
    }

    /// Loads `tree` into `side`, or into the other if it does not fit.
    fn give(&mut self, tree: Tree, side: Side, left: f64) -> Result<Side> {
        self.trace(side);
        self.credited = 0.0;
        self.backends[side.other() as usize].unload();
        if let Err(error) = self.backends[side as usize].load(&tree) {
            self.holder = Holder::Tree(tree.clone());
            self.give_way(side, error, left)?;
            return self.give(tree, side.other(), left);
        }
        // Making the tiles says nothing about their rate.
        self.recorded[Side::Direct as usize] = self.backends[Side::Direct as usize].status().cost;
        self.holder = Holder::Backend(side);
        Ok(side)
    }

    /// Rules out `side` after its `error`, or returns that if the other side cannot take over.
    fn give_way(&mut self, side: Side, error: Error, left: f64) -> Result<()> {
        if let Error::Cancelled = error {
            return Err(error);
        }
        let cost = self.status().cost;
        let has_memo_failed = cost < std::mem::take(&mut self.retry_at);
        let was_trial = self.scheduler.has_stepped() && self.failures < FAILED_TRIALS;
        match side {
            Side::Direct if !has_memo_failed => self.scheduler.bar_direct(),
            Side::Memo if self.scheduler.allows_direct() && (left < REACHABLE || was_trial) => {
                (self.failures, self.retry_at) = (self.failures + 1, BACK_OFF * (cost + 1));
            }
            _ => return Err(error),
        }
        Ok(())
    }

    fn trace(&self, side: Side) {
        if self.tuning.trace {
            eprintln!("lifejump: {} {}", self.backends[side as usize].name(), self.scheduler);
        }
    }
}

impl Backend for Scheduled {
    fn name(&self) -> &'static str {
        self.current().map_or("undecided", Backend::name)
    }

    fn load(&mut self, tree: &Tree) -> Result<()> {
        self.backends[Side::Direct as usize].unload();
        (self.holder, self.failures, self.retry_at) = (Holder::Tree(tree.clone()), 0, 0);
        self.recorded = self.backends.each_ref().map(|backend| backend.status().cost);
        Ok(())
    }

    fn tree(&mut self) -> Result<Tree> {
        match &self.holder {
            Holder::Tree(tree) => Ok(tree.clone()),
            &Holder::Backend(side) => self.backends[side as usize].tree(),
        }
    }

    fn advance(
        &mut self,
        most: &BigUint,
        odd_start: bool,
        supervisor: &mut Supervisor,
    ) -> Result<BigUint> {
        let left = roughly(most);
        let side = self.hand_over(left)?;
        let (idle, is_free) =
            (self.backends[side.other() as usize].status(), self.forced(side).is_none());
        let deadline = self.tuning.switch_every.filter(|_| self.scheduler.allows_direct());
        let deadline = deadline.map_or(u64::MAX, |every| self.changed_at + every);
        let Self { backends, scheduler, recorded, .. } = self;
        let (backend, recorded) = (&mut backends[side as usize], &mut recorded[side as usize]);

        let (mut reached, mut gives_way) = (self.credited, false);
        let outcome = backend.advance(most, odd_start, &mut |status, done| {
            if is_free && (status.cost - *recorded) as f64 >= scheduler.review_interval() {
                let generations = (roughly(&done()).max(status.progress) - reached).max(0.0);
                record(scheduler, side, status, recorded, generations);
                reached += generations;
                gives_way |= scheduler.choose(side, left - reached) != side;
            }
            let status = together(status, idle);
            let verdict = supervisor(status, done);
            if gives_way || status.cost >= deadline { Control::Stop } else { verdict }
        });
        let done = outcome.as_ref().map_or(0.0, roughly);
        record(scheduler, side, backend.status(), recorded, (done - reached).max(0.0));
        self.credited = (reached - done).max(0.0);
        outcome.or_else(|error| self.give_way(side, error, left).map(|()| BigUint::ZERO))
    }

    fn status(&self) -> Status {
        together(self.backends[0].status(), self.backends[1].status())
    }

    fn survey(&self, tree: &Tree, count: f64) -> Option<Survey> {
        let may_step = self.tuning.method != Some(Method::HashLife);
        may_step.then(|| self.backends[Side::Direct as usize].survey(tree, count)).flatten()
    }

    fn unload(&mut self) {
        self.backends.iter_mut().for_each(|backend| backend.unload());
        self.holder = Holder::Backend(Side::Memo);
    }

    fn population(&self) -> Option<BigUint> {
        self.current()?.population()
    }

    fn bounds(&self) -> Option<Option<Rect>> {
        self.current()?.bounds()
    }
}

/// Tells `scheduler` of the `generations` that `side` has done since its cost was `recorded`.
fn record(
    scheduler: &mut Scheduler,
    side: Side,
    status: Status,
    recorded: &mut u64,
    generations: f64,
) {
    scheduler.record(
        side,
        (status.cost - std::mem::replace(recorded, status.cost)) as f64,
        generations,
    );
    if side == Side::Direct {
        scheduler.resize(status.memory);
    }
}

fn together(one: Status, other: Status) -> Status {
    Status { cost: one.cost + other.cost, memory: one.memory + other.memory, ..one }
}
