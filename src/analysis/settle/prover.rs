//! Looks at a run between its advances, and decides when to try the proof.
//!
//! Nearly every soup goes quiet once its gliders are removed. For the others, a population that
//! repeats tells when to try the proof, and over what span.

use num_integer::Integer;

use super::ash::{Ash, Proof};
use super::fold::{Fold, Rotation};
use super::gliders::Gliders;
use super::run::{Place, Run};
use crate::analysis::population;
use crate::kernel::Kernel;
use crate::rule::Rule;
use crate::tiles::{Rows, Tiles};

/// The look at which the population is first counted, and the looks between two counts.
const FIRST_COUNT: u64 = 8;
const LOOKS_PER_COUNT: u64 = 2;

/// How many counts must find the population repeating before the first proof is tried.
const EVIDENCE: usize = 2;
/// The counts are too far apart to show the factors 2 and 3 of a period. So a span is a multiple of
/// this, and after each failed proof of the next of these too.
const LEAST_SPAN: u64 = 12;
const MULTIPLES: [u64; 5] = [1, 2, 8, 10, 14];
/// The longest span of a proof, and the most cells times generations.
const MAX_SPAN: u64 = 1 << 10;
const MAX_ENVELOPE: u64 = 1 << 20;

/// How a run ends.
#[derive(Clone, Copy)]
pub enum Verdict {
    /// By this generation it is [`Prover::islands`] and the escaped gliders, and has this population.
    Settled { generation: u64, population: u64 },
    /// It has had its share of work.
    Unsettled,
}

/// One thread's means to prove that patterns of one rule settle, and what it has learnt of their ash.
pub struct Prover {
    pub(super) rule: Rule,
    kernel: Kernel,
    fold: Option<Fold>,
    gliders: Option<Gliders>,
    pub(super) ash: Ash,
    /// Where a pattern is unfolded.
    spare: Tiles,
}

impl Prover {
    /// `None` if the rule has a bounded grid, or the direct stepper does not run it.
    pub fn new(rule: &Rule) -> Option<Self> {
        if rule.grid().is_some() {
            return None;
        }
        let kernel = Kernel::new(&rule.program())?;
        Some(Self {
            rule: rule.clone(),
            fold: None,
            gliders: Gliders::new(rule),
            ash: Ash::new(rule.clone(), kernel.clone()),
            spare: Tiles::new(kernel.clone()),
            kernel,
        })
    }

    /// Takes note that `rotation` maps each pattern to itself, once that is moved back by `shift`
    /// cells to the left and up.
    pub fn fold(&mut self, rotation: Rotation, shift: i64) {
        self.fold = Some(Fold::new(rotation, shift));
    }

    /// Memory in which to [start](Self::start) patterns.
    pub fn new_run(&self) -> Run {
        Run::new(self.kernel.clone(), self.rule == Rule::life())
    }

    /// Starts the pattern of these `cells`, no two of which may overlap, in `run`.
    pub fn start(&self, run: &mut Run, cells: impl IntoIterator<Item = Rows>) {
        run.start(cells.into_iter().collect(), self.fold.as_ref());
    }

    /// What has become of `run`, unless it should advance again.
    pub fn look(&mut self, run: &mut Run) -> Option<Verdict> {
        let settled = self.kernel.cpu().widened(
            #[inline(always)]
            || self.try_proof(run),
        );
        if settled.is_some() || !run.is_spent() {
            return settled;
        }
        // What a puffer has laid is counted as it stands when the run is given up. So that moment
        // is set by the work on the tiles alone, whatever the field may save.
        if run.restart_on_tiles() {
            return None;
        }
        self.unfold(run);
        Some(Verdict::Unsettled)
    }

    /// The islands of the run that has just settled. Each is a number, which stands for the same
    /// island until they are [forgotten](Self::forget_beyond), and the codes of its objects.
    pub fn islands(&self) -> impl Iterator<Item = (usize, &[String])> {
        self.ash.found().map(|(id, _)| (id.index(), &self.ash.islands.get(id).codes[..]))
    }

    /// Forgets all islands if they take more than `bytes`, and tells whether it did.
    pub fn forget_beyond(&mut self, bytes: u64) -> bool {
        self.ash.islands.forget_beyond(bytes)
    }

    /// Removes escaped gliders, and tries the proof if it seems time to.
    #[inline(always)]
    fn try_proof(&mut self, run: &mut Run) -> Option<Verdict> {
        run.looks += 1;
        let span = if run.is_quiet() {
            if run.failures == 0 { 2 } else { 4 }
        } else {
            if let Some(gliders) = &mut self.gliders {
                let fold = if run.place == Place::Folded { self.fold.as_ref() } else { None };
                gliders.remove(run, fold);
            }
            if run.looks < FIRST_COUNT || !run.looks.is_multiple_of(LOOKS_PER_COUNT) {
                return None;
            }
            run.populations.push(run.population());
            likely_span(&run.populations, run.failures)?
        };
        if let Some(field) = run.field()
            && field.is_quiet()
            && self.ash.prove_still_or_blinking(field) == Proof::Settled
        {
            let population = run.population();
            return Some(Verdict::Settled { generation: run.generation, population });
        }
        run.leave_field();
        self.unfold(run);
        let population = run.population();
        if span * population > MAX_ENVELOPE {
            return None;
        }
        match self.ash.prove(&mut run.tiles, span) {
            Proof::Settled => {
                return Some(Verdict::Settled { generation: run.generation, population });
            }
            Proof::ShipNearby => {}
            Proof::NotPeriodic => run.failures += 1,
        }
        run.generation += span;
        run.work += span as usize * run.tiles.patches().count();
        run.populations.clear();
        None
    }

    fn unfold(&mut self, run: &mut Run) {
        if run.place == Place::Folded
            && let Some(fold) = &self.fold
        {
            fold.unfold(&run.tiles, self.kernel.planes(), &mut self.spare);
            std::mem::swap(&mut run.tiles, &mut self.spare);
            run.place = Place::Tiles;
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
