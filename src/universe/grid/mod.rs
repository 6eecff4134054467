//! Bounded grids: planes, tori, tubes, Klein bottles, cross-surfaces and spheres.
//!
//! There are two exact ways to advance one: [`steps`] of tiles, which suit a busy grid, and [`leaps`]
//! by HashLife, which suit the rest. Both look out for a [`cycle`], and then skip whole periods.
//!
//! Inside this module the grid's top-left cell is (0, 0).

mod cycle;
mod leaps;
mod steps;
mod surface;
mod walls;

use num_bigint::BigUint;

use super::backend::{Backend, Supervisor};
use super::scheduled::Scheduled;
use super::watch::Status;
use crate::error::Result;
use crate::geometry::Point;
use crate::kernel::Kernel;
use crate::rule::{Grid, Rule};
use crate::sys::limits::Limits;
use crate::tree::Tree;
use leaps::Leaps;
use steps::Steps;
use surface::Surface;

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
    pub fn new(rule: &Rule, grid: Grid, limits: &Limits) -> Self {
        let memory = limits.max_memory();
        let surface = Surface::new(grid, rule.is_isotropic(), memory / 4);
        let mut backend: Box<dyn Backend> =
            Box::new(Leaps::new(rule, surface.clone(), &limits.memory(memory - memory / 4)));
        if let Some(kernel) = Kernel::new(&rule.program()) {
            let steps = Box::new(Steps::new(kernel, surface.clone(), limits));
            backend = Box::new(Scheduled::new(backend, steps, limits.tuning));
        }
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
}

#[cfg(test)]
mod tests;
