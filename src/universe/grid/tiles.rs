//! Advances a grid directly, as tiles within edges.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::cycle::CycleDetector;
use super::surface::Surface;
use crate::error::{Error, Result};
use crate::host::limits::Limits;
use crate::host::threads::Pool;
use crate::kernel::Kernel;
use crate::tiles::{STEP, SweepScratch, Tiles};
use crate::tree::Tree;
use crate::universe::backend::{Backend, Status, Supervisor};
use crate::universe::schedule::{Doubt, Estimate};

/// The generations between two looks for a cycle.
const LOOK_EVERY: usize = 8 * STEP;
/// About the nanoseconds of a generation and a look without any tiles.
const GENERATION_COST: u64 = 30;
/// Larger tiles go a step at a time: they could outgrow their room, or keep a cancelled run waiting.
const LARGE: u64 = 32 << 20;

/// The tiles of a grid as a backend.
pub struct GridTiles {
    surface: Surface,
    kernel: Kernel,
    tiles: Tiles,
    pool: Pool<SweepScratch>,
    detector: CycleDetector,
    time_slice: u64,
    cost: u64,
}

impl GridTiles {
    pub fn new(kernel: Kernel, surface: Surface, limits: &Limits) -> Self {
        Self {
            surface,
            tiles: Tiles::new(kernel.clone()),
            kernel,
            pool: Pool::within(limits),
            detector: CycleDetector::default(),
            time_slice: limits.tuning.time_slice,
            cost: 0,
        }
    }

    fn fill(&mut self, tree: &Tree) -> Result<()> {
        let tiles =
            Tiles::within(self.surface.edges(), tree, &self.kernel, &self.surface.context())?;
        self.tiles = tiles.ok_or_else(|| self.out_of_memory())?;
        Ok(())
    }

    fn out_of_memory(&self) -> Error {
        let limit = 4 * self.surface.memory();
        Error::Memory { needed: limit.saturating_add(1), limit }
    }
}

impl Backend for GridTiles {
    fn name(&self) -> &'static str {
        "direct"
    }

    fn load(&mut self, tree: &Tree) -> Result<()> {
        self.unload();
        self.fill(tree)
    }

    fn tree(&mut self) -> Result<Tree> {
        self.cost += 2 * self.tiles.bytes();
        self.tiles.to_tree(3 * self.surface.memory())
    }

    fn advance(&mut self, most: &BigUint, mut odd: bool, _: &mut Supervisor) -> Result<BigUint> {
        if self.detector.can_skip(most) {
            let tree = self.tree()?;
            let (tree, done) = self.detector.skip(&self.surface, tree, most)?;
            return self.fill(&tree).map(|()| done);
        }
        let room = self.surface.memory();
        let stop = self.cost + self.time_slice;
        if self.tiles.bytes() > room {
            return Err(self.out_of_memory());
        }
        let left = most.to_usize().unwrap_or(usize::MAX);
        let mut done = 0;
        while done < left
            && self.cost < stop
            && self.tiles.bytes() <= room
            && !self.detector.can_skip(most)
        {
            let is_large = self.tiles.bytes() > LARGE.min(room / 4);
            let generations = (left - done).min(if is_large { STEP } else { LOOK_EVERY });
            let swept = self.tiles.step(&mut self.pool, generations, odd);
            self.cost += swept as u64 * self.kernel.cost() + generations as u64 * GENERATION_COST;
            done += generations;
            odd ^= self.kernel.alternates() && generations % 2 == 1;
            self.detector.passed(&generations.into());
            // Cells that cannot be copied out within the budget are only stepped further.
            let cells = || self.tiles.to_tree(3 * room);
            let _ = self.detector.visit(&self.surface, Some(self.tiles.fingerprint()), odd, cells);
        }
        Ok(done.into())
    }

    fn status(&self) -> Status {
        Status { cost: self.cost, memory: self.tiles.bytes(), ..Status::default() }
    }

    fn unload(&mut self) {
        self.tiles = Tiles::new(self.kernel.clone());
        self.detector = CycleDetector::default();
    }

    fn estimate(&self, tree: &Tree, count: f64) -> Option<Estimate> {
        let mut estimate = Estimate::of(tree, &self.kernel, false, count)?;
        if estimate.bytes < LARGE as f64 {
            estimate.doubt.get_or_insert(Doubt::SmallGrid);
        }
        (estimate.bytes <= 2.0 * self.surface.memory() as f64).then_some(estimate)
    }
}
