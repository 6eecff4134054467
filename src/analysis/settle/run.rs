//! A pattern on its way to settling.

use super::gliders::{self, Escaped};
use crate::error::Result;
use crate::kernel::Kernel;
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::tiles::{STEP, Tiles};

/// The generations of one advance.
const STRIDE: u64 = 48;

/// A running pattern. Its memory serves one pattern after another.
pub struct Run {
    pub(super) tiles: Tiles,
    /// Whether the tiles hold only a part of it, as they may until the first proof.
    pub(super) is_folded: bool,
    pub(super) generation: u64,
    /// The sweeps of tiles so far.
    pub(super) work: usize,
    pub(super) looks: u64,
    /// The proofs that found it not to be periodic.
    pub(super) failures: usize,
    /// The gliders that have been removed, in order of time.
    pub(super) escaped: Vec<Escaped>,
    /// The images of those that were removed while it was folded.
    pub(super) escaped_images: usize,
    /// The population at each count since the last proof was tried.
    pub(super) populations: Vec<u64>,
}

impl Run {
    pub(super) fn new(kernel: Kernel) -> Self {
        Self {
            tiles: Tiles::new(kernel),
            is_folded: false,
            generation: 0,
            work: 0,
            looks: 0,
            failures: 0,
            escaped: Vec::new(),
            escaped_images: 0,
            populations: Vec::new(),
        }
    }

    /// Sets all counts back to the start.
    pub(super) fn reset(&mut self) {
        self.generation = 0;
        self.work = 0;
        self.looks = 0;
        self.failures = 0;
        self.escaped.clear();
        self.escaped_images = 0;
        self.populations.clear();
    }

    /// Runs on to the next [look](super::Prover::look).
    pub fn advance(&mut self) {
        self.work += self.tiles.step_alone(STRIDE as usize, false);
        self.generation += STRIDE;
    }

    /// The same for two, which hides the stepper's latency. Neither has any effect on the other.
    pub fn advance_both(&mut self, other: &mut Self) {
        let work = Tiles::step_both([&mut self.tiles, &mut other.tiles], STRIDE as usize / STEP);
        for (run, work) in [self, other].into_iter().zip(work) {
            run.work += work;
            run.generation += STRIDE;
        }
    }

    /// The number of gliders that have escaped, and have been removed.
    #[inline(always)]
    pub fn escaped_gliders(&self) -> u64 {
        (self.escaped.len() + self.escaped_images) as u64
    }

    /// The number of their cells.
    #[inline(always)]
    pub fn escaped_cells(&self) -> u64 {
        gliders::CELLS * self.escaped_gliders()
    }

    /// The memory that it fills.
    pub fn bytes(&self) -> u64 {
        self.tiles.bytes()
    }

    /// What it has become, but for the escaped gliders, in at most `limit` bytes. It must have had
    /// its verdict.
    pub fn pattern(&self, rule: &Rule, limit: u64) -> Result<Pattern> {
        debug_assert!(!self.is_folded);
        let like = Pattern::new(rule.clone()).with_generation(self.generation)?;
        Ok(Pattern { tree: self.tiles.to_tree(limit)?, ..like })
    }

    /// The cells on the tiles and those of the escaped gliders.
    #[inline(always)]
    pub(super) fn population(&self) -> u64 {
        let mut population = self.escaped_cells();
        for patch in self.tiles.patches() {
            population += u64::from(patch.population());
        }
        population
    }
}
