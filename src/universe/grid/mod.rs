//! Bounded grids: planes, tori, tubes, Klein bottles, cross-surfaces and spheres.
//!
//! There are two exact ways to advance one: [`steps`] of tiles, which suit a busy grid, and [`leaps`]
//! by HashLife, which suit the rest. Both look out for a [`cycle`], and then skip whole periods.
//! [`larger`] neighbourhoods are only stepped.
//!
//! Inside this module the grid's top-left cell is (0, 0).

mod cycle;
mod larger;
mod leaps;
mod steps;
mod surface;
mod walls;

use num_bigint::BigUint;

use super::backend::{Backend, Supervisor};
use super::scheduled::Scheduled;
use super::watch::Status;
use crate::direct::Stepper;
use crate::error::Result;
use crate::geometry::Point;
use crate::kernel::{Cpu, Kernel};
use crate::rule::program::Program;
use crate::rule::{Grid, Rule};
use crate::sys::cancel::CancelHandle;
use crate::sys::limits::Limits;
use crate::tree::Tree;
use larger::LargerSteps;
use leaps::Leaps;
use steps::GridSteps;
pub use surface::Surface;

/// The engine for a rule on a bounded grid.
pub struct Bounded {
    surface: Surface,
    /// The grid's top-left cell on the plane.
    corner: Point,
    /// Whether the background flashes, so that odd generations differ from even ones.
    strobes: bool,
    backend: Box<dyn Backend>,
}

impl Bounded {
    /// An empty `grid`. A quarter of the memory is for its trees and tiles, and the rest for the memo.
    pub fn new(rule: &Rule, grid: Grid, limits: &Limits, cancel: &CancelHandle) -> Self {
        let memory = limits.max_memory();
        let surface = Surface::new(grid, rule.is_isotropic(), memory / 4);
        let leaps = || {
            Box::new(Leaps::new(rule, surface.clone(), &limits.memory(memory - memory / 4), cancel))
        };
        let program = rule.program();
        let backend: Box<dyn Backend> = match (&program, Kernel::new(&program)) {
            (Program::Larger(larger), _) => {
                let stepper =
                    Stepper::new(larger, rule.planes(), rule.grid(), limits, Cpu::chosen());
                Box::new(LargerSteps::new(stepper, surface.clone(), limits.tuning.time_slice))
            }
            (_, Some(kernel)) => {
                let steps = Box::new(GridSteps::new(kernel, surface.clone(), limits));
                Box::new(Scheduled::new(leaps(), steps, limits.tuning))
            }
            (_, None) => leaps(),
        };
        Self {
            surface,
            corner: Point::new(grid.left(), grid.top()),
            strobes: rule.is_strobing(),
            backend,
        }
    }
}

impl Backend for Bounded {
    fn name(&self) -> &'static str {
        self.backend.name()
    }

    /// Only the cells that lie in the grid are kept.
    fn load(&mut self, tree: &Tree) -> Result<()> {
        let tree = tree.shifted(&Point::new(-&self.corner.x, -&self.corner.y));
        self.backend.load(&self.surface.clip(&tree)?)
    }

    fn tree(&mut self) -> Result<Tree> {
        Ok(self.backend.tree()?.shifted(&self.corner))
    }

    fn advance(
        &mut self,
        most: &BigUint,
        odd_start: bool,
        supervisor: &mut Supervisor,
    ) -> Result<BigUint> {
        self.backend.advance(most, self.strobes && odd_start, supervisor)
    }

    fn status(&self) -> Status {
        self.backend.status()
    }

    fn population(&self) -> Option<BigUint> {
        self.backend.population()
    }
}

#[cfg(test)]
mod tests;
