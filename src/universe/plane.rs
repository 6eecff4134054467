//! The infinite plane: HashLife and, for a rule with a kernel, direct stepping beside it.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::backend::{Backend, Supervisor};
use super::jumps::Jumps;
use super::scheduled::Scheduled;
use super::watch::Status;
use crate::direct::Worker;
use crate::error::Result;
use crate::geometry::Rect;
use crate::kernel::Kernel;
use crate::rule::program::Program;
use crate::streams::{Slabs, Survey};
use crate::sys::cancel::CancelHandle;
use crate::sys::limits::Limits;
use crate::sys::memory::Budget;
use crate::sys::threads::Pool;
use crate::sys::tuning::Method;
use crate::tree::Tree;

/// What runs `program`, whose states have `planes` bits.
pub fn engine(
    program: &Program,
    planes: usize,
    limits: &Limits,
    cancel: &CancelHandle,
) -> Box<dyn Backend> {
    let jumps = Box::new(Jumps::new(program, planes, limits, cancel));
    let Some(kernel) = jumps.kernel().cloned() else { return jumps };
    let steps =
        PlaneSteps { kernel, limits: *limits, pool: Pool::within(limits), slabs: None, cost: 0 };
    Box::new(Scheduled::new(jumps, Box::new(steps), limits.tuning))
}

/// Tiles and streams as a backend.
struct PlaneSteps {
    kernel: Kernel,
    limits: Limits,
    pool: Pool<Worker>,
    slabs: Option<Slabs>,
    /// That of the cells before these.
    cost: u64,
}

impl PlaneSteps {
    fn lifts_ships(&self) -> bool {
        self.limits.tuning.method != Some(Method::Direct)
    }
}

impl Backend for PlaneSteps {
    fn name(&self) -> &'static str {
        if self.lifts_ships() { Method::Streams } else { Method::Direct }.name()
    }

    fn load(&mut self, tree: &Tree) -> Result<()> {
        self.unload();
        self.slabs = Some(Slabs::of(tree, &self.kernel, self.lifts_ships(), &self.limits)?);
        Ok(())
    }

    fn tree(&mut self) -> Result<Tree> {
        self.slabs.as_mut().map_or_else(|| Ok(Tree::empty(self.kernel.planes())), Slabs::tree)
    }

    fn advance(&mut self, most: &BigUint, odd_start: bool, _: &mut Supervisor) -> Result<BigUint> {
        let Some(slabs) = &mut self.slabs else { return Ok(most.clone()) };
        slabs
            .advance(&mut self.pool, most.to_u64().unwrap_or(u64::MAX), odd_start)
            .map(BigUint::from)
    }

    fn status(&self) -> Status {
        let (cost, memory) = self.slabs.as_ref().map_or((0, 0), |it| (it.cost(), it.bytes()));
        Status { cost: self.cost + cost, memory, ..Status::default() }
    }

    fn unload(&mut self) {
        self.cost += self.slabs.take().map_or(0, |slabs| slabs.cost());
    }

    fn survey(&self, tree: &Tree, count: f64) -> Option<Survey> {
        let survey = Survey::of(tree, &self.kernel, self.lifts_ships(), count)?;
        // What the memo holds now does not count, since it will make room.
        let needed = (2.0 * survey.bytes) as u64;
        (needed <= Budget(self.limits.memory).limit_for(needed, 0)).then_some(survey)
    }

    fn population(&self) -> Option<BigUint> {
        self.slabs.as_ref().and_then(Slabs::population)
    }

    fn bounds(&self) -> Option<Option<Rect>> {
        self.slabs.as_ref().and_then(Slabs::bounds)
    }
}
