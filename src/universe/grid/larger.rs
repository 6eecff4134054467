//! Advances Larger than Life, a generation at a time until it repeats.

use num_bigint::BigUint;
use num_traits::{One, ToPrimitive};

use super::cycle::CycleDetector;
use super::surface::Surface;
use crate::error::Result;
use crate::larger::Stepper;
use crate::tree::Tree;
use crate::universe::backend::{Backend, Status, Supervisor};

/// The stepper for Larger than Life as a backend.
pub struct LargerTiles {
    stepper: Stepper,
    surface: Surface,
    detector: CycleDetector,
    time_slice: u64,
}

impl LargerTiles {
    pub fn new(stepper: Stepper, surface: Surface, time_slice: u64) -> Self {
        Self { stepper, surface, detector: CycleDetector::default(), time_slice }
    }
}

impl Backend for LargerTiles {
    fn name(&self) -> &'static str {
        "larger"
    }

    fn load(&mut self, tree: &Tree) -> Result<()> {
        self.detector = CycleDetector::default();
        self.stepper.load(tree, &self.surface.context())
    }

    fn tree(&mut self) -> Result<Tree> {
        self.stepper.tree()
    }

    fn advance(&mut self, most: &BigUint, odd_start: bool, _: &mut Supervisor) -> Result<BigUint> {
        let mut odd = odd_start && self.stepper.alternates();
        if self.detector.can_skip(most) {
            let (tree, done) = self.detector.skip(&self.surface, self.stepper.tree()?, most)?;
            return self.stepper.load(&tree, &self.surface.context()).map(|()| done);
        }
        let stop = self.stepper.cost() + self.time_slice;
        let left = most.to_u64().unwrap_or(u64::MAX);
        let mut done = 0;
        while done == 0
            || (done < left && self.stepper.cost() < stop && !self.detector.can_skip(most))
        {
            match self.stepper.step(odd) {
                Ok(()) => done += 1,
                Err(error) if done == 0 => return Err(error),
                // The next call meets it again, with no generations to account for.
                Err(_) => break,
            }
            odd ^= self.stepper.alternates();
            self.detector.passed(&BigUint::one());
            // Cells that cannot be copied out within the budget are only stepped further.
            let fingerprint = Some(self.stepper.fingerprint());
            let _ = self.detector.visit(&self.surface, fingerprint, odd, || self.stepper.tree());
        }
        Ok(done.into())
    }

    fn status(&self) -> Status {
        Status { cost: self.stepper.cost(), memory: self.stepper.bytes(), ..Status::default() }
    }

    fn population(&self) -> Option<BigUint> {
        Some(self.stepper.population().into())
    }
}
