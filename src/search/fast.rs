//! Runs soups on the direct stepper until each is proved to have settled, or has had its share of work.
//! Two run at a time, which hides the stepper's latency; neither has any effect on the other.
//!
//! Nearly every soup goes quiet once its gliders are removed. For the others, a population that
//! repeats tells when to try the proof, and over what span.

use std::fmt::Write;
use std::ops::Range;

use num_integer::Integer;

use super::ash::{Ash, Proof};
use super::fold::Fold;
use super::gliders::{self, Gliders};
use super::plan::Plan;
use super::symmetry::{self, Strip};
use super::tally::{Ending, Tally};
use crate::analysis::population;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::pattern::Pattern;
use crate::tiles::{STEP, Tiles};

/// Soups are moved this far right and down, which keeps their first cells off the edges of tiles.
const MARGIN: i64 = 4;

/// The generations between two looks for gliders.
const STRIDE: u64 = 48;
/// The look at which the population is first counted, and the looks between two counts.
const FIRST_COUNT: u64 = 8;
const LOOKS_PER_COUNT: u64 = 2;
/// The generations and the sweeps of tiles after which a soup is handed over.
const MAX_GENERATIONS: u64 = 1 << 15;
const MAX_WORK: usize = 1 << 19;

/// How many counts must find the population repeating before the first proof is tried.
const EVIDENCE: usize = 2;
/// The counts are too far apart to show the factors 2 and 3 of a period. So a span is a multiple of
/// this, and after each failed proof of the next of these too.
const LEAST_SPAN: u64 = 12;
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

/// A soup that is running.
struct Soup {
    number: u64,
    tiles: Tiles,
    /// Whether the tiles hold only a part of it, as they may until the first proof.
    is_folded: bool,
    generation: u64,
    work: usize,
    looks: u64,
    /// The proofs that found it not to be periodic.
    failures: usize,
    /// The gliders that have been removed.
    escaped: u64,
    /// The population at each count since the last proof was tried.
    populations: Vec<u64>,
}

impl Soup {
    /// The cells on the tiles and those of the escaped gliders.
    #[inline(always)]
    fn population(&self) -> u64 {
        let mut population = gliders::CELLS * self.escaped;
        for patch in self.tiles.patches() {
            population += u64::from(patch.population());
        }
        population
    }
}

/// One thread's stepper, with all the memory that soups need.
pub struct FastPath {
    plan: Plan,
    kernel: Kernel,
    mirrors_soups: bool,
    fold: Option<Fold>,
    gliders: Option<Gliders>,
    ash: Ash,
    /// Where a soup is unfolded.
    spare: Tiles,
    seed: String,
    strips: Vec<Strip>,
}

impl FastPath {
    /// `None` if the rule has a bounded grid, or the direct stepper does not run it.
    pub fn new(plan: &Plan) -> Option<Self> {
        if plan.rule.grid().is_some() {
            return None;
        }
        let kernel = Kernel::new(&plan.rule.program())?;
        let rotation = plan.symmetry.rotation();
        Some(Self {
            plan: plan.clone(),
            mirrors_soups: symmetry::is_mirrored(&plan.rule),
            fold: rotation.map(|rotation| Fold::new(rotation, MARGIN)),
            gliders: Gliders::new(&plan.rule, &kernel),
            ash: Ash::new(plan.rule.clone(), kernel.clone()),
            spare: Tiles::new(kernel.clone()),
            kernel,
            seed: plan.root.clone(),
            strips: Vec::new(),
        })
    }

    /// Runs the soups with these `numbers`, and gives each one's number and outcome to `finish`, in
    /// no particular order.
    pub fn run(
        &mut self,
        mut numbers: Range<u64>,
        tally: &mut Tally,
        mut finish: impl FnMut(u64, Outcome, &mut Tally) -> Result<()>,
    ) -> Result<()> {
        let mut soups = Vec::new();
        for number in numbers.by_ref().take(2) {
            let mut soup = Soup {
                number,
                tiles: Tiles::new(self.kernel.clone()),
                is_folded: false,
                generation: 0,
                work: 0,
                looks: 0,
                failures: 0,
                escaped: 0,
                populations: Vec::new(),
            };
            self.load(&mut soup, number);
            soups.push(soup);
        }
        loop {
            self.plan.tick()?;
            let work = match &mut soups[..] {
                [] => return Ok(()),
                [only] => [only.tiles.step_alone(STRIDE as usize, false), 0],
                [first, second, ..] => {
                    Tiles::step_both([&mut first.tiles, &mut second.tiles], STRIDE as usize / STEP)
                }
            };
            for index in (0..soups.len()).rev() {
                let soup = &mut soups[index];
                soup.generation += STRIDE;
                soup.work += work[index];
                let Some(outcome) = self.outcome(soup, tally)? else { continue };
                if soup.escaped > 0 {
                    tally.add_code(gliders::CODE, soup.escaped, soup.number);
                }
                finish(soup.number, outcome, tally)?;
                match numbers.next() {
                    Some(number) => self.load(soup, number),
                    None => drop(soups.remove(index)),
                }
            }
        }
    }

    /// Starts the soup with this `number` in the memory of `soup`.
    fn load(&mut self, soup: &mut Soup, number: u64) {
        self.ash.islands.keep_within(MAX_CACHE.min(self.plan.memory() / 8) as usize);
        self.seed.truncate(self.plan.root.len());
        _ = write!(self.seed, "{number}");
        self.plan.symmetry.lay_out(self.seed.as_bytes(), self.mirrors_soups, &mut self.strips);
        soup.number = number;
        soup.is_folded = self.fold.is_some();
        soup.generation = 0;
        soup.work = 0;
        soup.looks = 0;
        soup.failures = 0;
        soup.escaped = 0;
        soup.populations.clear();
        soup.tiles.clear_within(self.fold.as_ref().map(Fold::edges));
        let columns = self.strips.chunk_by(|a, b| (a.x, a.y + 1) == (b.x, b.y));
        for strips in columns.flat_map(|column| column.chunks(32)) {
            let (x, top) = (i64::from(strips[0].x) + MARGIN, i64::from(strips[0].y) + MARGIN);
            let mut rows = [0; 32];
            for ((row, strip), y) in rows.iter_mut().zip(strips).zip(top..) {
                *row = self.fold.as_ref().map_or(strip.bits, |fold| fold.keep(x, y, strip.bits));
            }
            soup.tiles.flip(x, top, 0, &rows[..strips.len()]);
        }
    }

    /// What has become of `soup`, unless it should run on.
    fn outcome(&mut self, soup: &mut Soup, tally: &mut Tally) -> Result<Option<Outcome>> {
        self.plan.check_room(2 * soup.tiles.bytes())?;
        if let Some(ending) = self.kernel.cpu().widened(
            #[inline(always)]
            || self.look(soup, tally),
        ) {
            return Ok(Some(Outcome::Settled(ending)));
        }
        if soup.generation < MAX_GENERATIONS && soup.work < MAX_WORK {
            return Ok(None);
        }
        self.unfold(soup);
        let like = Pattern::new(self.plan.rule.clone()).with_generation(soup.generation)?;
        let state = Pattern { tree: soup.tiles.to_tree(self.plan.memory())?, ..like };
        Ok(Some(Outcome::Unsettled { state, escaped_cells: gliders::CELLS * soup.escaped }))
    }

    /// Removes escaped gliders, and tries the proof if it seems time to. If that succeeds, the objects
    /// on the tiles are counted.
    #[inline(always)]
    fn look(&mut self, soup: &mut Soup, tally: &mut Tally) -> Option<Ending> {
        soup.looks += 1;
        let span = if soup.tiles.is_quiet() {
            if soup.failures == 0 { 2 } else { 4 }
        } else {
            if let Some(gliders) = &mut self.gliders {
                let fold = if soup.is_folded { self.fold.as_ref() } else { None };
                soup.escaped += gliders.remove(&mut soup.tiles, fold);
            }
            if soup.looks < FIRST_COUNT || !soup.looks.is_multiple_of(LOOKS_PER_COUNT) {
                return None;
            }
            soup.populations.push(soup.population());
            likely_span(&soup.populations, soup.failures)?
        };
        self.unfold(soup);
        let population = soup.population();
        if span * population > MAX_ENVELOPE {
            return None;
        }
        match self.ash.count(&mut soup.tiles, span, tally, soup.number) {
            Proof::Settled => return Some(Ending { generations: soup.generation, population }),
            Proof::ShipNearby => {}
            Proof::NotPeriodic => soup.failures += 1,
        }
        soup.generation += span;
        soup.work += span as usize * soup.tiles.patches().count();
        soup.populations.clear();
        None
    }

    fn unfold(&mut self, soup: &mut Soup) {
        if soup.is_folded
            && let Some(fold) = &self.fold
        {
            fold.unfold(&soup.tiles, self.kernel.planes(), &mut self.spare);
            std::mem::swap(&mut soup.tiles, &mut self.spare);
            soup.is_folded = false;
        }
    }
}

/// The span over which to try the proof, if the `populations` have lately been repeating. Each of the
/// `failures` so far calls for more evidence.
fn likely_span(populations: &[u64], failures: usize) -> Option<u64> {
    let evidence = |period: usize| (EVIDENCE << failures.min(4)).max(2 * period);
    let longest = if populations.len().is_multiple_of(4) { populations.len() / 3 } else { 1 };
    let period = population::least_period(populations, longest, evidence)? as u64;
    let span = period.lcm(&LEAST_SPAN) * MULTIPLES[failures % MULTIPLES.len()];
    (span <= MAX_SPAN).then_some(span)
}
