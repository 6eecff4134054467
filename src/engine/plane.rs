//! The infinite plane: cuts an advance into jumps, and keeps what an interrupted jump had reached.

use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::{One, Zero};

use super::Limits;
use super::hashlife::{Halt, HashLife};
use super::watch::{Control, Watch};
use crate::error::{Error, Result};
use crate::rule::program::Program;
use crate::tree::Tree;

/// How long a stopped run may spend on each try at keeping its work.
const GRACE: Duration = Duration::from_millis(200);

/// What came of an advance.
#[derive(Debug)]
pub struct Advance {
    /// The generations that passed. Fewer than asked for, without an error, means a pause.
    pub done: BigUint,
    pub outcome: Result<()>,
}

/// See the module.
pub struct Plane {
    life: HashLife,
    /// Whether even and odd generations follow different circuits.
    alternates: bool,
}

impl Plane {
    /// A plane without cells, whose states have `planes` bits.
    pub fn new(program: Program, planes: usize, limits: &Limits) -> Self {
        let alternates = matches!(&program, Program::Circuits(circuits) if circuits.len() > 1);
        Self { life: HashLife::new(&program, planes, limits), alternates }
    }

    /// Replaces the cells, and keeps what is remembered.
    pub fn load(&mut self, tree: &Tree) -> Result<()> {
        self.life.load(tree)
    }

    /// The bytes in use.
    pub fn bytes(&self) -> u64 {
        self.life.store().bytes()
    }

    /// A copy of the cells.
    pub fn tree(&mut self) -> Result<Tree> {
        Ok(self.life.tree())
    }

    /// Advances by `count` generations, the first of which is odd if `odd_start`. The watch is told
    /// of them only while they run.
    pub fn advance(&mut self, count: &BigUint, odd_start: bool, watch: &mut Watch) -> Advance {
        let mut done = BigUint::ZERO;
        let outcome = self.run(count, odd_start, watch, &mut done);
        Advance { done, outcome }
    }

    fn run(
        &mut self,
        count: &BigUint,
        odd_start: bool,
        watch: &mut Watch,
        done: &mut BigUint,
    ) -> Result<()> {
        let mut longest = count.clone();
        while *done < *count {
            let odd = self.alternates && odd_start != done.bit(0);
            let step = if odd { BigUint::one() } else { (count - &*done).min(longest.clone()) };
            let mut verdict = Control::Continue;
            let mut go_on = |life: &HashLife| {
                verdict = watch.poll(|| &*done + life.reached(), life.store().bytes());
                match verdict {
                    Control::Continue => true,
                    Control::Pause => life.reached().is_zero(),
                    Control::Stop => false,
                }
            };
            match self.life.jump(&step, odd, &mut go_on) {
                Ok(()) => *done += step,
                Err(Halt::Interrupted(reached)) => *done += self.salvage(&reached, watch, done),
                Err(Halt::NoRoom(_)) if !step.is_one() => {
                    longest = BigUint::one() << (step.bits() / 4 * 3).min(step.bits() - 2);
                }
                Err(Halt::NoRoom(error) | Halt::Failed(error)) => return Err(error),
            }
            if *done < *count {
                match watch.poll(|| done.clone(), self.life.store().bytes()) {
                    Control::Stop => return Err(Error::Cancelled),
                    Control::Pause if !done.is_zero() => break,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Advances by nearly all that an interrupted jump had `reached`, and says how far. The memo
    /// still holds that work, so this is quick; once told to stop, it gives up if it is not.
    fn salvage(&mut self, reached: &BigUint, watch: &mut Watch, done: &BigUint) -> BigUint {
        for bits in [8, 1].into_iter().filter(|_| !reached.is_zero()) {
            let dropped = reached.bits().saturating_sub(bits);
            let step = reached >> dropped << dropped;
            let start = Instant::now();
            let mut go_on = |life: &HashLife| {
                let verdict = watch.poll(|| done + &step, life.store().bytes());
                verdict != Control::Stop || start.elapsed() < GRACE
            };
            if self.life.jump(&step, false, &mut go_on).is_ok() {
                return step;
            }
        }
        BigUint::ZERO
    }
}
