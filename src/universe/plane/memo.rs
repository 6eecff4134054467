//! HashLife as a backend: cuts an advance into jumps that fit in memory and that a stop can afford
//! to lose, and keeps what an interrupted jump had reached.

use num_bigint::BigUint;
use num_traits::{FromPrimitive, One, ToPrimitive, Zero};

use super::jump_length::{Effort, JumpLength};
use crate::error::{Error, Result};
use crate::hashlife::{Halt, HashLife, Work};
use crate::kernel::Kernel;
use crate::rule::program::Program;
use crate::sys::cancel::CancelHandle;
use crate::sys::limits::Limits;
use crate::tree::Tree;
use crate::universe::backend::{Backend, Supervisor};
use crate::universe::watch::{Control, Status};

/// The work that a stopped run may spend on each try at keeping what it had reached.
const GRACE: u64 = 150_000_000;
/// A jump is cut shorter after this many collections in a row without progress.
const FRUITLESS: u32 = 6;
/// A jump that is heading for fewer collections than this is making progress.
const BEARABLE: f64 = 64.0;
/// No jump is cut shorter than this for lack of progress.
const SHORTEST: u32 = 8;
/// Jumps that are this many bits shorter than the count would never get there.
const ENDLESS: u64 = 64;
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
    /// Set once a jump has not fitted in memory.
    limit: Option<JumpLimit>,
    /// The engine's collections before it got these cells.
    earlier: u64,
}

/// The longest jump that is thought to fit, which may be 0, and what a longer one ran into in
/// this advance.
struct JumpLimit {
    longest: BigUint,
    error: Option<Error>,
}

/// Why a jump was interrupted.
enum Interruption {
    /// The supervisor said so.
    Asked,
    /// It collects again and again, and gets no further.
    Hopeless,
    /// A stop would lose too much of it. Its work is worth about `progress` generations.
    TooLong { progress: BigUint },
}

/// Notices a jump that collects again and again without getting any further.
struct Thrashing {
    collections: u64,
    reached: BigUint,
    progress: f64,
    /// The progress between two collections that is enough, even if part of the pattern waits.
    enough: f64,
    fruitless: u32,
}

impl Thrashing {
    fn new(life: &HashLife, step: &BigUint) -> Self {
        let enough = step.to_f64().unwrap_or(f64::MAX) / BEARABLE;
        let collections = life.work().collections;
        Self { collections, reached: BigUint::ZERO, progress: 0.0, enough, fruitless: 0 }
    }

    /// Takes note of any new collection, and says whether the jump is hopeless.
    fn update(&mut self, life: &HashLife) -> bool {
        let collections = life.work().collections;
        if std::mem::replace(&mut self.collections, collections) != collections {
            let before = std::mem::replace(&mut self.reached, life.reached());
            // With threads the estimate can fall again, so only a new best counts.
            let gain = life.progress() - self.progress;
            self.progress += gain.max(0.0);
            let is_stuck = self.reached == before && gain < self.enough;
            self.fruitless = if is_stuck { self.fruitless + 1 } else { 0 };
        }
        self.fruitless >= FRUITLESS
    }
}

impl PlaneMemo {
    /// No cells, with states of `planes` bits.
    pub fn new(program: &Program, planes: usize, limits: &Limits, cancel: &CancelHandle) -> Self {
        let mut life = HashLife::new(program, planes, limits);
        life.cancel = cancel.clone();
        let alternates = life.kernel().is_some_and(|kernel| kernel.code().alternates());
        let length = JumpLength::new(life.quota());
        Self { life, alternates, length, limit: None, earlier: 0 }
    }

    /// The rule's vector kernel, if it has one.
    pub fn kernel(&self) -> Option<&Kernel> {
        self.life.kernel()
    }

    /// The length of the next jump, when `most` generations are left.
    fn next_step(&self, most: &BigUint) -> BigUint {
        let step = self.length.next(most);
        match &self.limit {
            Some(limit) => step.min(limit.longest.clone()),
            None => step,
        }
    }

    /// Advances by nearly all that an interrupted jump had `reached`, and returns how far that is.
    /// The memo still holds that work, so this is quick; once told to stop, it gives up if it is not.
    fn salvage(&mut self, reached: &BigUint, supervisor: &mut Supervisor) -> BigUint {
        for bits in [8, 1].into_iter().filter(|_| !reached.is_zero()) {
            let dropped = reached.bits().saturating_sub(bits);
            let (step, before) = (reached >> dropped << dropped, self.life.work());
            let mut go_on = |life: &HashLife| {
                let (verdict, work) =
                    (supervisor(status(life, self.earlier), &|| step.clone()), life.work());
                let forgotten = work.collections - before.collections > 2 && step > SHORTEST.into();
                !forgotten && (verdict != Control::Stop || work.cost - before.cost < GRACE)
            };
            if self.life.jump(&step, false, &mut go_on).is_ok() {
                return step;
            }
        }
        BigUint::ZERO
    }
}

impl Backend for PlaneMemo {
    fn name(&self) -> &'static str {
        "hashlife"
    }

    fn load(&mut self, tree: &Tree) -> Result<()> {
        self.length = JumpLength::new(self.life.quota());
        self.limit = None;
        self.earlier = self.life.work().collections;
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
        let is_endless =
            |it: &mut JumpLimit| it.longest.is_zero() || most.bits() > it.longest.bits() + ENDLESS;
        if let Some(JumpLimit { error: Some(error), .. }) = self.limit.take_if(is_endless) {
            return Err(error);
        }
        let odd = self.alternates && odd_start;
        let step = if odd { BigUint::one() } else { self.next_step(most) };
        let before = self.life.work();
        let mut thrashing = Thrashing::new(&self.life, &step);
        let mut interruption = None;
        let mut go_on = |life: &HashLife| {
            let is_hopeless = step > SHORTEST.into() && thrashing.update(life);
            let verdict = supervisor(status(life, self.earlier), &|| life.reached());
            // After a collection the memo may no longer lead there, so the jump must run to its end.
            let can_pause =
                || life.work().collections == before.collections && !life.reached().is_zero();
            // Shorter jumps would hide that the memo is too small ever to get there.
            let is_stuck = thrashing.fruitless > 0;
            interruption = if is_hopeless {
                Some(Interruption::Hopeless)
            } else if verdict == Control::Stop || (verdict == Control::Pause && can_pause()) {
                Some(Interruption::Asked)
            } else if !is_stuck && self.length.should_cut(&step, effort(life, before)) {
                let progress = BigUint::from_f64(life.progress()).unwrap_or_default();
                Some(Interruption::TooLong { progress })
            } else {
                None
            };
            interruption.is_none()
        };
        let outcome = self.life.jump(&step, odd, &mut go_on);
        let effort = effort(&self.life, before);
        let done = match (outcome, interruption) {
            (Ok(()), _) => {
                let fitted_well = self.life.work().collections == before.collections;
                if let Some(limit) = &mut self.limit {
                    limit.longest <<= u8::from(fitted_well && limit.longest == step);
                    limit.error.take_if(|_| step == *most);
                }
                step
            }
            (Err(Halt::Interrupted(reached)), Some(Interruption::TooLong { progress })) => {
                // The shorter jumps find its work in the memo.
                self.length.cut(&step, &progress.max(reached), effort);
                return Ok(BigUint::ZERO);
            }
            (Err(Halt::Interrupted(reached)), Some(Interruption::Hopeless)) => {
                let longest = BigUint::one() << reached.bits().saturating_sub(1);
                let error = Some(self.life.store().out_of_memory(0));
                self.limit = Some(JumpLimit { longest: longest.max(SHORTEST.into()), error });
                self.salvage(&reached, supervisor)
            }
            (Err(Halt::Interrupted(reached)), _) => self.salvage(&reached, supervisor),
            (Err(Halt::Overflowed(error, reached)), _) => {
                let bits = (step.bits() / 4 * 3).min(step.bits().saturating_sub(2));
                let longest = BigUint::from(!step.is_one()) << bits;
                self.limit = Some(JumpLimit { longest, error: Some(error) });
                self.salvage(&reached, supervisor)
            }
            (Err(Halt::TooDeep(error)), _) => return Err(error),
        };
        self.length.passed(&done, done == *most, effort);
        Ok(done)
    }

    fn status(&self) -> Status {
        status(&self.life, self.earlier)
    }

    fn unload(&mut self) {
        self.life.clear();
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
    }
}

/// That of `life`, which had made `earlier` collections when it got its cells.
fn status(life: &HashLife, earlier: u64) -> Status {
    let (work, kernel_cost) = (life.work(), life.kernel().map_or(0, Kernel::cost));
    Status {
        cost: work.cost + work.base_cases * (LEAF_COST + 2 * kernel_cost),
        memory: life.store().bytes(),
        progress: life.progress(),
        is_short_of_memory: work.collections - earlier >= MANY_COLLECTIONS,
    }
}
