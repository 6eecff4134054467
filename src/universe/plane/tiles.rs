//! Tiles and ships in flight as a backend, within the budget.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use crate::context::CurrentContext;
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::host::limits::Limits;
use crate::host::sharing::Sharing;
use crate::host::threads::Pool;
use crate::host::tuning::Method;
use crate::kernel::Kernel;
use crate::ships::Flight;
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
    /// Whether threads share the steps.
    sharing: Sharing,
    flight: Option<Flight>,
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
            sharing: Sharing::new(limits.tuning.clock),
            flight: None,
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
        let check = |flight: &Flight| {
            self.context.poll()?;
            check_memory(flight, &self.limits)
        };
        self.flight = Some(Flight::of(tree, &self.kernel, self.lifts_ships(), check)?);
        self.sharing = Sharing::new(self.limits.tuning.clock);
        Ok(())
    }

    fn tree(&mut self) -> Result<Tree> {
        let Some(flight) = &mut self.flight else { return Ok(Tree::empty(self.kernel.planes())) };
        // A copy takes up to twice the memory of what is copied.
        let held = flight.bytes();
        if 3 * held > self.limits.memory_for(held, 2 * held) {
            flight.drop_indexes();
        }
        flight.tree()
    }

    fn advance(&mut self, most: &BigUint, odd_start: bool, _: &mut Supervisor) -> Result<BigUint> {
        let Some(flight) = &mut self.flight else { return Ok(most.clone()) };
        check_memory(flight, &self.limits)?;
        let most = most.to_u64().unwrap_or(u64::MAX).min(flight.generations_left());
        if most == 0 {
            return Err(Error::Limit("the pattern has outrun the coordinates of its tiles".into()));
        }
        let before = flight.cost();
        let pool = if self.sharing.start() { Some(&mut self.pool) } else { None };
        let done = flight.advance(pool, most, odd_start, self.limits.tuning.time_slice);
        self.sharing.finish(flight.cost() - before);
        Ok(done.into())
    }

    fn status(&self) -> Status {
        let cost = self.earlier_cost + self.flight.as_ref().map_or(0, Flight::cost);
        let memory = self.flight.as_ref().map_or(0, Flight::bytes);
        Status { cost, memory, ..Status::default() }
    }

    fn moments(&mut self) -> Result<Moments> {
        Ok(self.flight.as_mut().map(Flight::moments).unwrap_or_default())
    }

    fn unload(&mut self) {
        self.earlier_cost += self.flight.take().map_or(0, |flight| flight.cost());
    }

    fn estimate(&self, tree: &Tree, count: f64) -> Option<Estimate> {
        let estimate = Estimate::of(tree, &self.kernel, self.lifts_ships(), count)?;
        // What the memo holds now does not count, since it will make room.
        let needed = (2.0 * estimate.bytes) as u64;
        (needed <= self.limits.memory_for(needed, 0)).then_some(estimate)
    }

    fn population(&self) -> Option<BigUint> {
        self.flight.as_ref().map(Flight::population)
    }

    fn bounds(&self) -> Option<Option<Rect>> {
        self.flight.as_ref().map(Flight::bounds)
    }
}

/// Fails if `flight` needs more than the budget.
fn check_memory(flight: &Flight, limits: &Limits) -> Result<()> {
    let needed = flight.bytes_needed();
    if needed > limits.memory_for(flight.bytes(), needed) {
        return Err(Error::Memory { needed, limit: limits.max_memory() });
    }
    Ok(())
}
