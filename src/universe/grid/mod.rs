//! Bounded grids: planes, tori, tubes, Klein bottles, cross-surfaces and spheres.
//!
//! There are two exact ways to advance one. [`dense`] steps an array of bits at the kernel's speed,
//! which suits a busy grid of moderate size. [`sparse`] leaps by HashLife, which suits the rest.
//! They take [`turns`], and both look out for a [`cycle`], after which whole periods are skipped.
//!
//! Inside this module the grid's top-left cell is (0, 0).

mod board;
mod cycle;
mod dense;
mod halo;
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
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::kernel::Kernel;
use crate::rule::{Grid, Rule};
use crate::sys::memory::default_memory;
use crate::tree::Tree;
use board::Layout;
use cycle::{Cycle, Lookout};
use dense::Dense;
use sparse::Sparse;
use surface::Surface;
use turns::{Method, Turns};

/// The engine for a rule on a bounded grid.
pub struct Bounded {
    rule: Rule,
    surface: Surface,
    /// The grid's top-left cell on the plane.
    corner: Point,
    /// What is left for [`Sparse`], which is made when it is first needed.
    limits: Limits,
    sparse: Option<Sparse>,
    /// What a [`Dense`] is made of, if the grid and the rule allow one.
    array: Option<(Kernel, Layout)>,
    /// The cells, unless `dense` has moved on since.
    tree: Option<Tree>,
    /// The cells, during the dense method's turn.
    dense: Option<Dense>,
    turns: Turns,
    lookout: Lookout,
    cycle: Option<Cycle>,
}

impl Bounded {
    /// An empty `grid`.
    pub fn new(rule: &Rule, grid: Grid, limits: &Limits) -> Self {
        let memory = limits.memory.unwrap_or_else(default_memory);
        let surface = Surface::new(grid, rule.is_isotropic(), memory / 4);
        let plan = Dense::plan(&surface, rule.planes()).filter(|&(_, bytes)| bytes <= memory / 4);
        Self {
            rule: rule.clone(),
            surface,
            corner: Point::new(grid.left(), grid.top()),
            limits: limits.memory(memory - memory / 4),
            sparse: None,
            array: plan.and_then(|(layout, _)| Some((Kernel::new(&rule.program())?, layout))),
            tree: Some(Tree::empty(rule.planes())),
            dense: None,
            turns: Turns::only(Method::Sparse),
            lookout: Lookout::default(),
            cycle: None,
        }
    }

    /// Replaces the cells by those of `tree` that lie in the grid.
    pub fn load(&mut self, tree: &Tree) -> Result<()> {
        let tree =
            self.surface.clip(&tree.shifted(&Point::new(-&self.corner.x, -&self.corner.y)))?;
        if let Some((_, layout)) = &self.array {
            self.turns = Turns::new(tree.nodes.bytes(), layout.bytes() as u64);
        }
        (self.lookout, self.cycle) = (Lookout::default(), None);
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
                Method::Dense => self.step(most, odd, started),
                Method::Sparse => self.leap(most, odd, watch)?,
            };
            self.turns.record(&done, started.elapsed());
            done
        };
        self.lookout.passed(&done);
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

    /// Works by the dense method for about a millisecond.
    fn step(&mut self, most: &BigUint, mut odd: bool, started: Instant) -> BigUint {
        if let (None, Some((kernel, layout)), Some(tree)) = (&self.dense, &self.array, &self.tree) {
            self.dense = Some(Dense::new(kernel.clone(), &self.surface, *layout, tree));
        }
        let Some(dense) = &mut self.dense else { return BigUint::ZERO };
        self.tree = None;
        let (most, mut done) = (most.to_usize().unwrap_or(usize::MAX), 0);
        loop {
            let generations = dense.step(most - done, odd);
            done += generations;
            odd ^= self.rule.is_strobing() && generations % 2 == 1;
            if self.cycle.is_none()
                && let Some(period) = dense.period(odd)
            {
                self.cycle = Some(Cycle { period: period.into(), offset: Point::default() });
                return done.into();
            }
            if done == most || started.elapsed().as_millis() > 0 {
                return done.into();
            }
        }
    }

    /// Makes one leap by the sparse method, unless that turns out to be needless or impossible.
    fn leap(&mut self, most: &BigUint, odd: bool, watch: &mut Watch) -> Result<BigUint> {
        let tree = self.cells()?;
        self.dense = None;
        let mut most = most.clone();
        if self.cycle.is_none() && !tree.is_empty() {
            self.cycle = self.lookout.visit(&self.surface, &tree, odd);
            if self.cycle.is_some() {
                return Ok(BigUint::ZERO);
            }
            most = self.lookout.next_visit(&self.surface).into_iter().fold(most, BigUint::min);
        }
        let Self { rule, surface, limits, .. } = self;
        let sparse = self.sparse.get_or_insert_with(|| Sparse::new(rule, surface, limits));
        match sparse.leap(surface, &tree, &most, odd, watch) {
            Ok((tree, done)) => {
                self.replace(tree);
                Ok(done)
            }
            Err(Error::Memory { .. }) if self.array.is_some() => {
                (self.sparse, self.turns) = (None, Turns::only(Method::Dense));
                Ok(BigUint::ZERO)
            }
            Err(error) => Err(error),
        }
    }

    fn cells(&mut self) -> Result<Tree> {
        if let (None, Some(dense)) = (&self.tree, &self.dense) {
            self.tree = Some(dense.tree(3 * self.surface.memory)?);
        }
        Ok(self.tree.clone().unwrap_or_else(|| Tree::empty(self.rule.planes())))
    }

    fn replace(&mut self, tree: Tree) {
        (self.tree, self.dense) = (Some(tree), None);
    }

    /// The bytes in use.
    fn memory(&self) -> u64 {
        let boards = self.dense.as_ref().map_or(0, Dense::bytes);
        boards + self.sparse.as_ref().map_or(0, Sparse::bytes)
    }
}

#[cfg(test)]
mod tests;
