//! Bounded grids: planes, tori, tubes, Klein bottles, cross-surfaces and spheres.
//!
//! There are two exact ways to advance one. [`Tiles`] step it directly, which suits a busy grid.
//! [`sparse`] leaps by HashLife, which suits the rest.
//! They take [`turns`], and both look out for a [`cycle`], after which whole periods are skipped.
//!
//! Inside this module the grid's top-left cell is (0, 0).

mod cycle;
mod sparse;
mod surface;
mod turns;
mod walls;

use std::time::Instant;

use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};

use super::Limits;
use super::plane::Advance;
use super::watch::{Control, Watch};
use crate::direct::{STEP, Tiles, Worker};
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::kernel::Kernel;
use crate::rule::{Grid, Rule};
use crate::sys::memory::default_memory;
use crate::sys::threads::Pool;
use crate::tree::Tree;
use cycle::{Cycle, Lookout};
use sparse::Sparse;
use surface::Surface;
use turns::{Method, Turns};

/// The tiles swept between two polls, which take about a millisecond.
const SWEEPS_PER_POLL: usize = 1 << 15;
/// The generations that tiles advance between two looks for a cycle.
const LOOK_EVERY: usize = 8 * STEP;
/// Tiles get a turn if they fit in this many bytes, or are not much larger than the tree.
const SMALL_TILES: u64 = 32 << 20;

/// The engine for a rule on a bounded grid.
pub struct Bounded {
    rule: Rule,
    surface: Surface,
    /// The grid's top-left cell on the plane.
    corner: Point,
    /// What is left for [`Sparse`], which is made when it is first needed.
    limits: Limits,
    sparse: Option<Sparse>,
    /// What tiles are stepped by, if the rule has one.
    kernel: Option<Kernel>,
    /// The cells, unless `tiles` have moved on since.
    tree: Option<Tree>,
    /// The cells, during the dense method's turn.
    tiles: Option<Tiles>,
    pool: Pool<Worker>,
    turns: Turns,
    /// One for each [`Method`], since they look at different times.
    lookouts: [Lookout; 2],
    cycle: Option<Cycle>,
}

impl Bounded {
    /// An empty `grid`.
    pub fn new(rule: &Rule, grid: Grid, limits: &Limits) -> Self {
        let memory = limits.memory.unwrap_or_else(default_memory);
        let surface = Surface::new(grid, rule.is_isotropic(), memory / 4);
        Self {
            rule: rule.clone(),
            surface,
            corner: Point::new(grid.left(), grid.top()),
            limits: limits.memory(memory - memory / 4),
            sparse: None,
            kernel: Kernel::new(&rule.program()),
            tree: Some(Tree::empty(rule.planes())),
            tiles: None,
            pool: Pool::new(limits.threads),
            turns: Turns::only(Method::Sparse),
            lookouts: Default::default(),
            cycle: None,
        }
    }

    /// Replaces the cells by those of `tree` that lie in the grid.
    pub fn load(&mut self, tree: &Tree) -> Result<()> {
        let tree =
            self.surface.clip(&tree.shifted(&Point::new(-&self.corner.x, -&self.corner.y)))?;
        if self.kernel.is_some() {
            let cells = tree.bounds().map(|bounds| self.surface.area(&bounds, &1.into()));
            let cells = cells.and_then(|area| (area.width * area.height).to_u64());
            let bytes = cells.unwrap_or(u64::MAX) / 8 * self.rule.planes() as u64;
            self.turns = Turns::new(tree.nodes.bytes(), bytes.min(SMALL_TILES / 4));
        }
        (self.lookouts, self.cycle) = Default::default();
        self.replace(tree);
        Ok(())
    }

    /// The cells.
    pub fn tree(&mut self) -> Result<Tree> {
        Ok(self.cells()?.shifted(&self.corner))
    }

    /// Advances by `count` generations, which is not 0, or by fewer if `watch` says so or there is
    /// an error.
    pub fn advance(&mut self, count: &BigUint, odd_start: bool, watch: &mut Watch) -> Advance {
        let mut done = BigUint::ZERO;
        let outcome = loop {
            let odd = self.rule.is_strobing() && odd_start != done.bit(0);
            match self.work(&(count - &done), odd, watch) {
                Ok(generations) => done += generations,
                Err(error) => break Err(error),
            }
            if done == *count {
                break Ok(());
            }
            match watch.poll(BigUint::default, self.memory()) {
                Control::Stop => break Err(Error::Cancelled),
                Control::Pause if !done.is_zero() => break Ok(()),
                _ => {}
            }
        };
        Advance { done, outcome }
    }

    /// Does some of the `most` generations that are left, and returns how many.
    fn work(&mut self, most: &BigUint, odd: bool, watch: &mut Watch) -> Result<BigUint> {
        let started = Instant::now();
        let done = if self.cycle.as_ref().is_some_and(|cycle| cycle.period <= *most) {
            self.skip(most)?
        } else {
            let done = match self.turns.method {
                Method::Dense => self.step(most, odd),
                Method::Sparse => self.leap(most, odd, watch)?,
            };
            self.turns.record(&done, started.elapsed());
            done
        };
        watch.passed(&done);
        Ok(done)
    }

    fn skip(&mut self, most: &BigUint) -> Result<BigUint> {
        let tree = self.cells()?;
        let Some(cycle) = &self.cycle else { return Ok(BigUint::ZERO) };
        let (tree, done) = cycle.skip(&self.surface, &tree, most)?;
        self.replace(tree);
        Ok(done)
    }

    /// Steps the tiles for a moment, unless they turn out not to fit.
    fn step(&mut self, most: &BigUint, mut odd: bool) -> BigUint {
        let room = self.surface.memory;
        if let (None, Some(kernel), Some(tree)) = (&self.tiles, &self.kernel, &self.tree) {
            let limit = room.min(SMALL_TILES + 16 * tree.nodes.bytes());
            self.tiles = Tiles::within(self.surface.edges(), tree, kernel, limit);
        }
        let Some(tiles) = self.tiles.as_mut().filter(|tiles| tiles.bytes() <= room) else {
            (self.kernel, self.turns) = (None, Turns::only(Method::Sparse));
            return BigUint::ZERO;
        };
        self.tree = None;
        let lookout = &mut self.lookouts[Method::Dense as usize];
        let (most, mut done, mut swept) = (most.to_usize().unwrap_or(usize::MAX), 0, 0);
        while done < most && swept < SWEEPS_PER_POLL && tiles.bytes() <= room {
            // So many tiles could outgrow their room, or keep a cancelled run waiting.
            let is_large = tiles.bytes() > SMALL_TILES.min(room / 4);
            let generations = (most - done).min(if is_large { STEP } else { LOOK_EVERY });
            swept += 1 + tiles.step(&mut self.pool, generations, odd);
            done += generations;
            odd ^= self.rule.is_strobing() && generations % 2 == 1;
            lookout.passed(&generations.into());
            if self.cycle.is_none() {
                // Cells that cannot be copied out within the budget are only stepped further.
                let cells = || tiles.to_tree(3 * room);
                self.cycle = lookout
                    .visit(&self.surface, Some(tiles.fingerprint()), odd, cells)
                    .unwrap_or(None);
                if self.cycle.is_some() {
                    break;
                }
            }
        }
        self.lookouts[Method::Sparse as usize].passed(&done.into());
        done.into()
    }

    /// Makes one leap by the sparse method, unless that turns out to be needless or impossible.
    fn leap(&mut self, most: &BigUint, odd: bool, watch: &mut Watch) -> Result<BigUint> {
        let tree = self.cells()?;
        self.tiles = None;
        let mut most = most.clone();
        if self.cycle.is_none() && !tree.is_empty() {
            let lookout = &mut self.lookouts[Method::Sparse as usize];
            self.cycle = lookout.visit(&self.surface, None, odd, || Ok(tree.clone()))?;
            if self.cycle.is_some() {
                return Ok(BigUint::ZERO);
            }
            most = lookout.next_visit(&self.surface).into_iter().fold(most, BigUint::min);
        }
        let Self { rule, surface, limits, .. } = self;
        let sparse = self.sparse.get_or_insert_with(|| Sparse::new(rule, surface, limits));
        match sparse.leap(surface, &tree, &most, odd, watch) {
            Ok((tree, done)) => {
                self.replace(tree);
                self.lookouts.iter_mut().for_each(|lookout| lookout.passed(&done));
                Ok(done)
            }
            Err(Error::Memory { .. }) if self.kernel.is_some() => {
                (self.sparse, self.turns) = (None, Turns::only(Method::Dense));
                Ok(BigUint::ZERO)
            }
            Err(error) => Err(error),
        }
    }

    fn cells(&mut self) -> Result<Tree> {
        if let (None, Some(tiles)) = (&self.tree, &self.tiles) {
            self.tree = Some(tiles.to_tree(3 * self.surface.memory)?);
        }
        Ok(self.tree.clone().unwrap_or_else(|| Tree::empty(self.rule.planes())))
    }

    fn replace(&mut self, tree: Tree) {
        (self.tree, self.tiles) = (Some(tree), None);
    }

    /// The bytes in use.
    fn memory(&self) -> u64 {
        self.tiles.as_ref().map_or(0, Tiles::bytes) + self.sparse.as_ref().map_or(0, Sparse::bytes)
    }
}

#[cfg(test)]
mod tests;
