//! Bounded grids: planes, tori, tubes, Klein bottles, cross-surfaces and spheres.
//!
//! There are two exact ways to advance one: [`tiles`], which suit a busy grid, and leaps of the [`memo`]
//! which suit the rest. Both look out for a [`cycle`], and then skip whole periods.
//! [`larger`] neighbourhoods are only stepped.
//!
//! Inside this module the grid's top-left cell is (0, 0).

mod cycle;
mod larger;
mod memo;
mod surface;
mod tiles;
mod walls;

use std::sync::Arc;

use num_bigint::BigUint;

use super::backend::{Backend, Status, Supervisor};
use super::schedule::Scheduler;
use crate::context::CurrentContext;
use crate::error::Result;
use crate::geometry::Point;
use crate::host::limits::Limits;
use crate::kernel::{Cpu, Kernel};
use crate::larger::Stepper;
use crate::rule::larger::Larger;
use crate::rule::program::Program;
use crate::rule::{Grid, Rule};
use crate::tree::Tree;
use larger::LargerTiles;
use memo::GridMemo;
pub use surface::Surface;
use tiles::GridTiles;

/// The engine for a rule on a bounded grid.
pub struct OnGrid {
    surface: Surface,
    /// The grid's top-left cell on the plane.
    corner: Point,
    /// Whether the background flashes, so that odd generations differ from even ones.
    strobes: bool,
    backend: Box<dyn Backend>,
}

impl OnGrid {
    /// An empty `grid`.
    pub fn new(rule: &Rule, grid: Grid, limits: &Limits, context: &CurrentContext) -> Self {
        let surface = surface_of(rule, grid, limits, context);
        let memo = || {
            let limits = limits.memory(limits.max_memory() - surface.memory());
            Box::new(GridMemo::new(rule, surface.clone(), &limits, context))
        };
        let program = rule.program();
        let backend: Box<dyn Backend> = match (&program, Kernel::new(&program)) {
            (Program::Larger(larger), _) => larger_engine(rule, larger, limits, context),
            (_, Some(kernel)) => {
                let tiles = Box::new(GridTiles::new(kernel, surface.clone(), limits));
                Box::new(Scheduler::new(memo(), tiles, limits.tuning))
            }
            (_, None) => memo(),
        };
        Self {
            surface,
            corner: Point::new(grid.left(), grid.top()),
            strobes: rule.is_strobing(),
            backend,
        }
    }
}

/// What runs `rule`, which is `larger`, on its grid or on the plane.
pub fn larger_engine(
    rule: &Rule,
    larger: &Arc<Larger>,
    limits: &Limits,
    context: &CurrentContext,
) -> Box<dyn Backend> {
    let stepper = Stepper::new(larger, rule.planes(), rule.grid(), limits, Cpu::chosen());
    let surface = surface_of(rule, rule.grid().unwrap_or(Grid::ENDLESS), limits, context);
    Box::new(LargerTiles::new(stepper, surface, limits.tuning.time_slice))
}

/// A quarter of the memory is for a grid's trees and tiles, and the rest for the memo.
fn surface_of(rule: &Rule, grid: Grid, limits: &Limits, context: &CurrentContext) -> Surface {
    Surface::new(grid, rule.is_isotropic(), context, limits.max_memory() / 4)
}

impl Backend for OnGrid {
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
