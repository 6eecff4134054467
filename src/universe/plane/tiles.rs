//! Tiles and ships in flight as a backend.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use crate::context::CurrentContext;
use crate::error::Result;
use crate::geometry::Rect;
use crate::host::limits::Limits;
use crate::host::threads::Pool;
use crate::host::tuning::Method;
use crate::kernel::Kernel;
use crate::ships::Slabs;
use crate::tiles::SweepScratch;
use crate::tree::{Moments, Tree};
use crate::universe::backend::{Backend, Status, Supervisor};
use crate::universe::schedule::Estimate;

/// Direct stepping on the plane.
pub struct PlaneTiles {
    kernel: Kernel,
    limits: Limits,
    context: CurrentContext,
    pool: Pool<SweepScratch>,
    slabs: Option<Slabs>,
    /// The cost of the cells before these.
    earlier_cost: u64,
}

impl PlaneTiles {
    /// No cells.
    pub fn new(kernel: Kernel, limits: &Limits, context: &CurrentContext) -> Self {
        Self {
            kernel,
            limits: *limits,
            context: context.clone(),
            pool: Pool::within(limits),
            slabs: None,
            earlier_cost: 0,
        }
    }

    fn lifts_ships(&self) -> bool {
        self.limits.tuning.method != Some(Method::Direct)
    }
}

impl Backend for PlaneTiles {
    fn name(&self) -> &'static str {
        if self.lifts_ships() { Method::Ships } else { Method::Direct }.name()
    }

    fn load(&mut self, tree: &Tree) -> Result<()> {
        self.unload();
        let lifts = self.lifts_ships();
        self.slabs = Some(Slabs::of(tree, &self.kernel, lifts, &self.limits, &self.context)?);
        Ok(())
    }

    fn tree(&mut self) -> Result<Tree> {
        self.slabs.as_mut().map_or_else(|| Ok(Tree::empty(self.kernel.planes())), Slabs::tree)
    }

    fn advance(&mut self, most: &BigUint, odd_start: bool, _: &mut Supervisor) -> Result<BigUint> {
        let Some(slabs) = &mut self.slabs else { return Ok(most.clone()) };
        let most = most.to_u64().unwrap_or(u64::MAX);
        slabs.advance(&mut self.pool, most, odd_start).map(BigUint::from)
    }

    fn status(&self) -> Status {
        let cost = self.earlier_cost + self.slabs.as_ref().map_or(0, Slabs::cost);
        let memory = self.slabs.as_ref().map_or(0, Slabs::bytes);
        Status { cost, memory, ..Status::default() }
    }

    fn moments(&mut self) -> Result<Moments> {
        self.slabs.as_mut().map_or(Ok(Moments::default()), Slabs::moments)
    }

    fn unload(&mut self) {
        self.earlier_cost += self.slabs.take().map_or(0, |slabs| slabs.cost());
    }

    fn estimate(&self, tree: &Tree, count: f64) -> Option<Estimate> {
        let estimate = Estimate::of(tree, &self.kernel, self.lifts_ships(), count)?;
        // What the memo holds now does not count, since it will make room.
        let needed = (2.0 * estimate.bytes) as u64;
        (needed <= self.limits.memory_for(needed, 0)).then_some(estimate)
    }

    fn population(&self) -> Option<BigUint> {
        self.slabs.as_ref().and_then(Slabs::population)
    }

    fn bounds(&self) -> Option<Option<Rect>> {
        self.slabs.as_ref().and_then(Slabs::bounds)
    }
}
