//! Runs a soup on the direct stepper until it is proved to have settled, or has had its share of work.
//!
//! Nearly every soup goes quiet once its gliders are removed. For the others, a population that
//! repeats tells when to try the proof, and over what span.

use std::fmt::Write;

use num_integer::Integer;

use super::ash::{Ash, Proof};
use super::gliders::{self, Gliders};
use super::islands::cells_of;
use super::job::Job;
use super::symmetry::Strip;
use super::tally::{Ending, Tally};
use crate::analysis::cells;
use crate::direct::Tiles;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::pattern::Pattern;

/// The generations between two looks for gliders, and between two counts of the population.
const STRIDE: u64 = 48;
const COUNT_EVERY: u64 = 96;
/// The generations and the steps of tiles after which a soup is handed over.
const MAX_GENERATIONS: u64 = 1 << 15;
const MAX_WORK: usize = 1 << 20;

/// How many counts must find the population repeating before the first proof is tried.
const EVIDENCE: usize = 2;
/// A population shows only some factors of the period, so failed proofs go on to these multiples.
const MULTIPLES: [u64; 5] = [1, 2, 8, 10, 14];
/// The longest span of a proof, and the most cells times generations.
const MAX_SPAN: u64 = 1 << 10;
const MAX_ENVELOPE: u64 = 1 << 20;

/// The most memory for remembered islands.
const MAX_CACHE: u64 = 4 << 20;

/// How far the direct stepper got with a soup.
pub enum Outcome {
    /// Its objects are counted.
    Settled(Ending),
    /// It has become `state`, but for some escaped gliders, which are counted.
    Unsettled { state: Pattern, escaped_cells: u64 },
}

/// One thread's stepper, with all the memory that a soup needs.
pub struct FastPath<'a> {
    job: &'a Job,
    kernel: Kernel,
    tiles: Tiles,
    gliders: Option<Gliders>,
    ash: Ash,
    seed: String,
    strips: Vec<Strip>,
    /// The population at each count since the last proof was tried.
    populations: Vec<u64>,
}

impl<'a> FastPath<'a> {
    /// `None` if the rule has a bounded grid, or the direct stepper does not run it.
    pub fn new(job: &'a Job) -> Option<Self> {
        let kernel = Kernel::new(&job.rule.program()).filter(|_| job.rule.grid().is_none())?;
        Some(Self {
            job,
            tiles: Tiles::new(kernel.clone()),
            gliders: Gliders::new(&job.rule),
            ash: Ash::new(job.rule.clone(), kernel.clone()),
            kernel,
            seed: job.root.clone(),
            strips: Vec::new(),
            populations: Vec::new(),
        })
    }

    pub fn run(&mut self, soup: u64, tally: &mut Tally) -> Result<Outcome> {
        self.ash.islands.keep_within(MAX_CACHE.min(self.job.memory / 8) as usize);
        self.load(soup);
        self.kernel.clone().widened(
            #[inline(always)]
            || self.settle(soup, tally),
        )
    }

    fn load(&mut self, soup: u64) {
        self.seed.truncate(self.job.root.len());
        _ = write!(self.seed, "{soup}");
        self.job.symmetry.lay_out(self.seed.as_bytes(), &mut self.strips);
        self.tiles.clear();
        for column in self.strips.chunk_by(|a, b| (a.x, a.y + 1) == (b.x, b.y)) {
            let mut rows = [0; 32];
            for strips in column.chunks(rows.len()) {
                rows.iter_mut().zip(strips).for_each(|(row, strip)| *row = strip.bits);
                self.tiles.flip(strips[0].x.into(), strips[0].y.into(), 0, &rows[..strips.len()]);
            }
        }
    }

    #[inline(always)]
    fn settle(&mut self, soup: u64, tally: &mut Tally) -> Result<Outcome> {
        let (mut generation, mut work, mut looks, mut escaped, mut failures) = (0, 0, 0, 0, 0);
        self.populations.clear();
        let ending = loop {
            if generation >= MAX_GENERATIONS || work >= MAX_WORK {
                break None;
            }
            self.job.poll()?;
            self.job.check_room(self.tiles.bytes())?;
            work += self.tiles.step_alone(STRIDE as usize, false);
            generation += STRIDE;
            looks += 1;
            let span = if self.tiles.is_quiet() {
                Some(2 << failures.min(1))
            } else {
                if let Some(gliders) = &mut self.gliders {
                    escaped += gliders.remove(&mut self.tiles);
                }
                if looks % (COUNT_EVERY / STRIDE) != 0 {
                    continue;
                }
                self.populations.push(self.population(escaped));
                self.likely_span(failures)
            };
            let Some(span) = span else { continue };
            let population = self.population(escaped);
            if span * population > MAX_ENVELOPE {
                continue;
            }
            match self.ash.count(&mut self.tiles, span, tally, soup) {
                Proof::Settled => break Some(Ending { generations: generation, population }),
                Proof::ShipNearby => {}
                Proof::NotPeriodic => failures += 1,
            }
            generation += span;
            work += span as usize * self.tiles.patches().count();
            self.populations.clear();
        };
        if escaped > 0 {
            tally.add_code(gliders::CODE, escaped, soup);
        }
        Ok(match ending {
            Some(ending) => Outcome::Settled(ending),
            None => {
                let like = Pattern::new(self.job.rule.clone()).with_generation(generation)?;
                let state = cells::pattern(&cells_of(&self.tiles, self.kernel.planes()), &like)?;
                Outcome::Unsettled { state, escaped_cells: gliders::CELLS * escaped }
            }
        })
    }

    /// The population, with the gliders that have `escaped`.
    #[inline(always)]
    fn population(&self, escaped: u64) -> u64 {
        let mut population = gliders::CELLS * escaped;
        for patch in self.tiles.patches() {
            population += u64::from(patch.population());
        }
        population
    }

    /// The span over which to try the proof, if the population has lately been repeating. Each of the
    /// `failures` so far calls for more evidence.
    fn likely_span(&self, failures: usize) -> Option<u64> {
        let (populations, evidence) = (&self.populations, EVIDENCE << failures.min(4));
        let latest = || populations.iter().rev();
        let repeats = |&lag: &usize| {
            let needed = evidence.max(2 * lag);
            latest().zip(latest().skip(lag)).take(needed).take_while(|(a, b)| a == b).count()
                == needed
        };
        let longest = if populations.len().is_multiple_of(4) { populations.len() / 3 } else { 1 };
        let span =
            ((1..=longest).find(repeats)? as u64).lcm(&12) * MULTIPLES[failures % MULTIPLES.len()];
        Some(span).filter(|&span| span <= MAX_SPAN)
    }
}
