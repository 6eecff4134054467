//! The infinite plane: HashLife and, for a rule with a kernel, direct stepping beside it.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::backend::{Backend, Supervisor};
use super::jumps::Jumps;
use super::scheduled::Scheduled;
use super::watch::Status;
use crate::direct::Worker;
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::kernel::Kernel;
use crate::rule::program::Program;
use crate::streams::{Streams, Survey};
use crate::sys::limits::Limits;
use crate::sys::memory::Budget;
use crate::sys::threads::Pool;
use crate::sys::tuning::Method;
use crate::tree::Tree;

/// What runs `program`, whose states have `planes` bits.
pub fn engine(program: &Program, planes: usize, limits: &Limits) -> Box<dyn Backend> {
    let jumps = Box::new(Jumps::new(program, planes, limits));
    let Some(kernel) = jumps.kernel().cloned() else { return jumps };
    let steps =
        Steps { kernel, limits: *limits, pool: Pool::within(limits), streams: None, cost: 0 };
    Box::new(Scheduled::new(jumps, Box::new(steps), limits.tuning))
}

/// Tiles and streams as a backend.
struct Steps {
    kernel: Kernel,
    limits: Limits,
    pool: Pool<Worker>,
    streams: Option<Streams>,
    /// That of the cells before these.
    cost: u64,
}

impl Steps {
    fn lifts_ships(&self) -> bool {
        self.limits.tuning.method != Some(Method::Direct)
    }
}

impl Backend for Steps {
    fn name(&self) -> &'static str {
        if self.lifts_ships() { Method::Streams } else { Method::Direct }.name()
    }

    fn load(&mut self, tree: &Tree) -> Result<()> {
        self.unload();
        let budget = Budget(self.limits.memory);
        self.streams = Some(Streams::of(tree, &self.kernel, self.lifts_ships(), budget)?);
        Ok(())
    }

    fn tree(&mut self) -> Result<Tree> {
        self.streams.as_mut().map_or_else(|| Ok(Tree::empty(self.kernel.planes())), Streams::tree)
    }

    fn advance(&mut self, most: &BigUint, odd_start: bool, _: &mut Supervisor) -> Result<BigUint> {
        let Some(streams) = &mut self.streams else { return Ok(most.clone()) };
        streams.check_memory(Budget(self.limits.memory))?;
        match most.to_u64().unwrap_or(u64::MAX).min(streams.generations_left()) {
            0 => Err(Error::Limit("the pattern has outrun the coordinates of its tiles".into())),
            most => Ok(streams
                .advance(&mut self.pool, most, odd_start, self.limits.tuning.time_slice)
                .into()),
        }
    }

    fn status(&self) -> Status {
        let (cost, memory) = self.streams.as_ref().map_or((0, 0), |it| (it.cost(), it.bytes()));
        Status { cost: self.cost + cost, memory, ..Status::default() }
    }

    fn unload(&mut self) {
        self.cost += self.streams.take().map_or(0, |streams| streams.cost());
    }

    fn survey(&self, tree: &Tree, count: f64) -> Option<Survey> {
        let survey = Survey::of(tree, &self.kernel, self.lifts_ships(), count)?;
        let bytes = survey.bytes as u64;
        (bytes <= Budget(self.limits.memory).limit_for(0, bytes) / 2).then_some(survey)
    }

    fn population(&self) -> Option<BigUint> {
        self.streams.as_ref().map(Streams::population)
    }

    fn bounds(&self) -> Option<Option<Rect>> {
        self.streams.as_ref().map(Streams::bounds)
    }
}
