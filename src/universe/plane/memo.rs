//! HashLife as a backend: cuts an advance into jumps that fit in memory and that a stop can afford
//! to lose, and keeps what an interrupted jump had reached.

use num_bigint::BigUint;
use num_traits::{FromPrimitive, One, Zero};

use super::clock::guess_stride;
use super::jump_length::{Effort, JumpLength, SHORTEST};
use super::stride::{Standing, StrideTrial, Verdict};
use super::thrashing::Thrashing;
use crate::context::{Control, CurrentContext};
use crate::error::Result;
use crate::geometry::Rect;
use crate::hashlife::{Halt, HashLife, KnownMoments, Stride, Work};
use crate::host::limits::Limits;
use crate::kernel::Kernel;
use crate::rule::program::Program;
use crate::tree::{Moments, Tree};
use crate::universe::backend::{Backend, Status, Supervisor, roughly};

/// The work that a stopped run may spend on each try at keeping what it had reached.
const GRACE: u64 = 150_000_000;
/// The leading bits of what was reached that the first try keeps, and the second.
const SALVAGED_BITS: [u64; 2] = [8, 1];
/// A try is given up after more collections than this, since the memo has forgotten the way.
const SALVAGE_COLLECTIONS: u64 = 2;
/// About the nanoseconds that a base case takes beyond its look-ups and its kernel.
const LEAF_COST: u64 = 100;
/// After this many collections, more memory would be much faster.
const MANY_COLLECTIONS: u64 = 24;
/// While another backend has the cells, the memo keeps one part in this many of the budget.
const IDLE_SHARE: u64 = 8;

/// A HashLife engine, and how long its jumps can be.
pub struct PlaneMemo {
    life: HashLife,
    /// Whether even and odd generations follow different circuits.
    alternates: bool,
    length: JumpLength,
    trial: StrideTrial,
    known_moments: KnownMoments,
    /// The engine's collections before it got these cells.
    earlier_collections: u64,
    traces: bool,
}

/// Why a jump was interrupted.
enum Interruption {
    /// The supervisor said so.
    Asked,
    /// It collects again and again, and gets no further.
    Hopeless,
    /// A stop would lose too much of it. Its work is worth about `progress` generations.
    TooLong {
        progress: f64,
    },
    /// It is long enough for a stride to be worth a try.
    ConsiderStride,
    StrideLost,
}

impl PlaneMemo {
    /// No cells, with states of `planes` bits.
    pub fn new(
        program: &Program,
        planes: usize,
        limits: &Limits,
        context: &CurrentContext,
    ) -> Self {
        let mut life = HashLife::new(program, planes, limits);
        life.context = context.clone();
        Self {
            alternates: life.kernel().is_some_and(|kernel| kernel.alternates()),
            length: JumpLength::new(life.quota()),
            life,
            trial: StrideTrial::Over,
            known_moments: KnownMoments::default(),
            earlier_collections: 0,
            traces: limits.tuning.trace,
        }
    }

    /// The rule's vector kernel, if it has one.
    pub fn kernel(&self) -> Option<&Kernel> {
        self.life.kernel()
    }

    /// Makes one jump. If it is interrupted here, and not within the engine, this also says why.
    fn jump(
        &mut self,
        length: &BigUint,
        odd: bool,
        supervisor: &mut Supervisor,
    ) -> (Result<(), Halt>, Option<Interruption>) {
        let before = self.life.work();
        let count = roughly(length);
        let mut thrashing = Thrashing::new(&self.life, length);
        let mut interruption = None;
        // With threads the estimate can fall again, which must not pass for a jump that is slow.
        let mut best_progress = 0.0f64;
        let outcome = self.life.jump(length, odd, &mut |life| {
            thrashing.update(life);
            let status = status(life, self.earlier_collections);
            let effort = effort(life, before);
            let progress = status.progress;
            let control = supervisor(status, &|| life.reached());
            // After a collection the memo may no longer lead there, so the jump must run to its end.
            let can_pause = || !effort.has_collected && !life.reached().is_zero();
            best_progress = best_progress.max(progress);
            let standing = Standing { results: effort.results, progress };
            interruption = match self.trial.judge(standing, count, life.quota()) {
                _ if thrashing.is_hopeless() && *length > SHORTEST.into() => {
                    Some(Interruption::Hopeless)
                }
                _ if control == Control::Stop => Some(Interruption::Asked),
                _ if control == Control::Pause && can_pause() => Some(Interruption::Asked),
                Verdict::Consider => Some(Interruption::ConsiderStride),
                Verdict::Lost => Some(Interruption::StrideLost),
                // Shorter jumps would hide that the memo is too small ever to get there.
                Verdict::GoOn if thrashing.is_stuck() => None,
                Verdict::GoOn => {
                    let is_too_long = self.length.should_cut(length, best_progress, effort);
                    is_too_long.then_some(Interruption::TooLong { progress: best_progress })
                }
            };
            interruption.is_none()
        });
        (outcome, interruption)
    }

    /// Advances by nearly all that an interrupted jump had `reached`, and returns how far that is.
    /// The memo still holds that work, so this is quick; once told to stop, it gives up if it is not.
    fn salvage(&mut self, reached: &BigUint, supervisor: &mut Supervisor) -> BigUint {
        let stride = self.life.stride().generations();
        let strides = reached / stride;
        if strides.is_zero() {
            return BigUint::ZERO;
        }
        for bits in SALVAGED_BITS {
            let dropped = strides.bits().saturating_sub(bits);
            let length = (&strides >> dropped << dropped) * stride;
            let before = self.life.work();
            let mut go_on = |life: &HashLife| {
                let control =
                    supervisor(status(life, self.earlier_collections), &|| length.clone());
                let collections = life.work().collections - before.collections;
                let is_forgotten = collections > SALVAGE_COLLECTIONS && length > SHORTEST.into();
                let is_late = control == Control::Stop && life.work().cost - before.cost >= GRACE;
                !is_forgotten && !is_late
            };
            if self.life.jump(&length, false, &mut go_on).is_ok() {
                return length;
            }
        }
        BigUint::ZERO
    }

    /// Starts the race of a stride, if the pattern seems to have a clock.
    fn consider_stride(&mut self) {
        let tree = self.life.tree();
        match guess_stride(&self.life, &tree) {
            Some(stride) => {
                self.set_stride(stride);
                self.trial.start_race();
            }
            None => self.trial = StrideTrial::Over,
        }
    }

    fn set_stride(&mut self, stride: Stride) {
        if self.traces && stride != self.life.stride() {
            eprintln!("lifejump: hashlife takes a stride of {}", stride.generations());
        }
        self.life.set_stride(stride);
        self.length.set_stride(stride.generations());
    }
}

impl Backend for PlaneMemo {
    fn name(&self) -> &'static str {
        "hashlife"
    }

    fn load(&mut self, tree: &Tree) -> Result<()> {
        self.length = JumpLength::new(self.life.quota());
        self.set_stride(Stride::PLAIN);
        // An odd stride would start every other step with the wrong circuit.
        self.trial =
            if self.alternates { StrideTrial::Over } else { StrideTrial::Plain(Vec::new()) };
        self.known_moments = KnownMoments::default();
        self.earlier_collections = self.life.work().collections;
        self.life.load(tree)
    }

    fn tree(&mut self) -> Result<Tree> {
        Ok(self.life.tree())
    }

    fn advance(
        &mut self,
        most: &BigUint,
        odd_start: bool,
        supervisor: &mut Supervisor,
    ) -> Result<BigUint> {
        let odd = self.alternates && odd_start;
        let length = self.length.next(most)?;
        // Every longer jump starts with the first of two alternating circuits.
        let length = if odd { BigUint::one() } else { length };
        let before = self.life.work();
        let (outcome, interruption) = self.jump(&length, odd, supervisor);
        let effort = effort(&self.life, before);
        let done = match (outcome, interruption) {
            (Ok(()), _) => {
                self.length.fitted(&length, length == *most, effort);
                length
            }
            (Err(Halt::TooDeep(error)), _) => return Err(error),
            (Err(Halt::Overflowed(error, reached)), _) => {
                self.length.overflowed(&length, error);
                self.salvage(&reached, supervisor)
            }
            (Err(Halt::Interrupted(reached)), Some(Interruption::Hopeless)) => {
                self.length.thrashed(&reached, self.life.store().out_of_memory(0));
                self.salvage(&reached, supervisor)
            }
            (Err(Halt::Interrupted(reached)), Some(Interruption::Asked) | None) => {
                self.salvage(&reached, supervisor)
            }
            // In these cases the next jump starts from the same cells, and finds the work in the memo.
            (Err(Halt::Interrupted(reached)), Some(Interruption::TooLong { progress })) => {
                let progress = BigUint::from_f64(progress).unwrap_or_default();
                self.length.cut(&length, &progress.max(reached));
                BigUint::ZERO
            }
            (Err(Halt::Interrupted(_)), Some(Interruption::StrideLost)) => BigUint::ZERO,
            (Err(Halt::Interrupted(_)), Some(Interruption::ConsiderStride)) => {
                self.length.passed(&BigUint::ZERO, effort);
                self.consider_stride();
                return Ok(BigUint::ZERO);
            }
        };
        debug_assert!(done <= *most, "a frame shows no more than its own step");
        self.length.passed(&done, effort);
        if self.trial.abandon() {
            self.set_stride(Stride::PLAIN);
        }
        Ok(done)
    }

    fn status(&self) -> Status {
        status(&self.life, self.earlier_collections)
    }

    fn moments(&mut self) -> Result<Moments> {
        Ok(self.life.moments(&mut self.known_moments))
    }

    fn bounds(&self) -> Option<Option<Rect>> {
        Some(self.life.bounds())
    }

    fn unload(&mut self) {
        self.life.clear();
        self.known_moments = KnownMoments::default();
        let kept = self.life.store().limit() / IDLE_SHARE;
        if self.life.store().bytes() > kept {
            self.life.shrink(kept);
        }
    }
}

/// What `life` has computed since its work was `before`.
fn effort(life: &HashLife, before: Work) -> Effort {
    let work = life.work();
    Effort {
        results: work.results - before.results,
        partial: work.partial_results - before.partial_results,
        has_collected: work.collections > before.collections,
        is_crowded: life.store().bytes() > life.store().limit() / 2,
    }
}

/// That of `life`, which had made `earlier_collections` when it got its cells.
fn status(life: &HashLife, earlier_collections: u64) -> Status {
    let work = life.work();
    // A base case takes about as long as two sweeps of a tile.
    let base_case_cost = LEAF_COST + 2 * life.kernel().map_or(0, Kernel::cost);
    Status {
        cost: work.cost + work.base_cases * base_case_cost,
        partial_cost: work.partial_cost,
        memory: life.store().bytes(),
        progress: life.progress(),
        stride: life.stride().generations(),
        is_short_of_memory: work.collections - earlier_collections >= MANY_COLLECTIONS,
    }
}
