//! The infinite plane: cuts an advance into jumps and runs of direct steps, and keeps what an
//! interrupted jump had reached.

use std::cell::Cell;
use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::{One, ToPrimitive, Zero};

use super::Limits;
use super::pace::{Pace, Rival};
use super::watch::{Control, Watch};
use crate::direct::{STEP, Tiles, Worker};
use crate::error::{Error, Result};
use crate::hashlife::store::Keep;
use crate::hashlife::{Halt, HashLife, Heading, Streams};
use crate::rule::program::Program;
use crate::sys::threads::Pool;
use crate::tree::Tree;

/// How long a stopped run may spend on each try at keeping its work.
const GRACE: Duration = Duration::from_millis(200);
/// A jump that takes less than this is no loss if it is interrupted.
const QUICK: Duration = Duration::from_millis(500);
/// The tiles stepped between two looks at the clock.
const TILES_PER_POLL: usize = if cfg!(test) { 16 } else { 1024 };
/// A jump is cut shorter after this many collections in a row without progress.
const FRUITLESS: u32 = 6;
/// Jumps that are this many bits shorter than the count would never get there.
const ENDLESS: u64 = 64;
/// Tiles may fill one part in this many of the budget. The rest is for moving them to a tree.
const TILE_SHARE: u64 = 3;

/// What came of an advance.
#[derive(Debug)]
pub struct Advance {
    /// The generations that passed. Fewer than asked for, without an error, means a pause.
    pub done: BigUint,
    pub outcome: Result<()>,
}

/// An advance in progress.
struct Run<'a, 'w> {
    count: &'a BigUint,
    done: BigUint,
    /// The longest jump that is thought to fit in memory.
    longest: BigUint,
    odd_start: bool,
    watch: &'a mut Watch<'w>,
}

/// Notices a jump that collects again and again without getting any further.
struct Stall {
    collections: u64,
    reached: BigUint,
    fruitless: u32,
}

impl Stall {
    fn new(life: &HashLife) -> Self {
        Self { collections: life.work().collections, reached: BigUint::ZERO, fruitless: 0 }
    }

    /// Takes note of any new collection, and says whether the jump is hopeless.
    fn update(&mut self, life: &HashLife) -> bool {
        let collections = life.work().collections;
        if std::mem::replace(&mut self.collections, collections) != collections {
            let before = std::mem::replace(&mut self.reached, life.reached());
            self.fruitless = if self.reached == before { self.fruitless + 1 } else { 0 };
        }
        self.is_hopeless()
    }

    fn is_hopeless(&self) -> bool {
        self.fruitless >= FRUITLESS
    }
}

/// See the module.
pub struct Plane {
    life: HashLife,
    /// If there are tiles then they hold the cells, and `life` has none.
    tiles: Option<Tiles>,
    pool: Pool<Worker>,
    pace: Pace,
    /// Whether even and odd generations follow different circuits.
    alternates: bool,
}

impl Plane {
    /// A plane without cells, whose states have `planes` bits.
    pub fn new(program: Program, planes: usize, limits: &Limits) -> Self {
        let alternates = matches!(&program, Program::Circuits(circuits) if circuits.len() > 1);
        let life = HashLife::new(&program, planes, limits);
        Self {
            life,
            tiles: None,
            pool: Pool::new(limits.threads),
            pace: Pace::default(),
            alternates,
        }
    }

    /// Replaces the cells, and keeps what is remembered.
    pub fn load(&mut self, tree: &Tree) -> Result<()> {
        (self.tiles, self.pace) = (None, Pace::default());
        self.life.load(tree)
    }

    /// The bytes in use.
    pub fn bytes(&self) -> u64 {
        self.life.store().bytes()
    }

    /// A copy of the cells.
    pub fn tree(&mut self) -> Result<Tree> {
        match &mut self.tiles {
            Some(tiles) => tiles.tree(&mut self.pool),
            None => Ok(self.life.tree()),
        }
    }

    /// The tiles, if they hold the cells. They can be measured without a copy.
    pub fn tiles(&self) -> Option<&Tiles> {
        self.tiles.as_ref()
    }

    /// Advances by `count` generations, the first of which is odd if `odd_start`. The watch is told
    /// of them only while they run.
    pub fn advance(&mut self, count: &BigUint, odd_start: bool, watch: &mut Watch) -> Advance {
        let mut run = Run { count, done: BigUint::ZERO, longest: count.clone(), odd_start, watch };
        self.pace.resume(roughly(count));
        let outcome = self.run(&mut run);
        self.pace.suspend(roughly(&run.done));
        Advance { done: run.done, outcome }
    }

    fn run(&mut self, run: &mut Run) -> Result<()> {
        while run.done < *run.count {
            if self.tiles.is_some() {
                self.step_tiles(run)?
            } else {
                self.jump(run)?
            }
            if run.done < *run.count {
                let memory = self.life.store().bytes() + self.tiles().map_or(0, Tiles::bytes);
                match run.watch.poll(|| run.done.clone(), memory) {
                    Control::Stop => return Err(Error::Cancelled),
                    Control::Pause if !run.done.is_zero() => break,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn is_odd(&self, run: &Run) -> bool {
        self.alternates && run.odd_start != run.done.bit(0)
    }

    /// Jumps as far as it can, and changes to another method if one promises better.
    fn jump(&mut self, run: &mut Run) -> Result<()> {
        let odd = self.is_odd(run);
        let step =
            if odd { BigUint::one() } else { (run.count - &run.done).min(run.longest.clone()) };
        let at_once = self.pace.rival(&self.life, || roughly(&run.done));
        let mut rival = at_once;
        let mut stall = Stall::new(&self.life);
        let collections = stall.collections;
        // While threads pass work around, the frames can show less than they did before.
        let furthest = Cell::new(BigUint::ZERO);
        let mut go_on = |life: &HashLife| {
            let done = || {
                let reached = life.reached().max(furthest.take());
                furthest.set(reached.clone());
                &run.done + reached
            };
            rival = self.pace.rival(life, || roughly(&done()));
            let worth_going_on = rival.is_none() && (step <= STEP.into() || !stall.update(life));
            match run.watch.poll(done, life.store().bytes()) {
                Control::Continue => worth_going_on,
                Control::Pause => worth_going_on && life.reached().is_zero(),
                Control::Stop => false,
            }
        };
        if at_once.is_none() {
            match self.life.jump(&step, odd, &mut go_on) {
                Ok(()) => {
                    run.done += &step;
                    if self.life.work().collections == collections && step == run.longest {
                        run.longest <<= 1;
                    }
                }
                Err(Halt::Interrupted(reached)) => {
                    let reached = reached.max(furthest.take());
                    if stall.is_hopeless() {
                        run.longest = BigUint::one() << reached.bits().saturating_sub(1).max(3);
                    }
                    self.salvage(&reached, run);
                    if stall.is_hopeless() && run.count.bits() > run.longest.bits() + ENDLESS {
                        let limit = self.life.store().limit();
                        return Err(Error::Memory { needed: limit.saturating_mul(2), limit });
                    }
                }
                Err(Halt::NoRoom(error, reached)) => {
                    self.salvage(&reached, run);
                    let shorter = (step.bits() / 4 * 3).min(step.bits().saturating_sub(2));
                    if step.is_one() || run.count.bits() - shorter > ENDLESS {
                        return Err(error);
                    }
                    run.longest = BigUint::one() << shorter;
                }
                Err(Halt::Failed(error)) => return Err(error),
            }
        }
        match rival {
            Some(Rival::Tiles) => self.change_to_tiles(),
            Some(Rival::Streams(heading)) => self.follow_streams(heading, run),
            None => return Ok(()),
        }
        self.pace.settle(roughly(&run.done), self.life.work());
        Ok(())
    }

    /// Advances with the streams along `heading` kept apart, for as long as that pays. Work is kept
    /// only between its jumps, so they double only while they are quick or a small part of the run.
    fn follow_streams(&mut self, heading: Heading, run: &mut Run) {
        let streams = Streams::new(&self.life, heading).filter(|_| !self.alternates);
        let Some(mut streams) = streams else { return self.pace.reject() };
        let mut step = BigUint::one() << (run.done.bits() + 1).max(8);
        while run.done < *run.count {
            let (start, before) = (Instant::now(), roughly(&run.done));
            step = step.min(run.count - &run.done);
            let mut verdict = Control::Continue;
            let mut go_on = |memory| {
                verdict = run.watch.poll(|| run.done.clone(), memory);
                verdict != Control::Stop && !self.pace.is_hopeless(before, roughly(&step))
            };
            if streams.jump(&mut self.life, &step, &mut go_on).is_err() {
                return self.pace.reject();
            }
            run.done += &step;
            if verdict != Control::Continue {
                return;
            }
            if self.pace.streams_yield(roughly(&run.done), self.life.work()) {
                return self.pace.reject();
            }
            if start.elapsed() < QUICK {
                step <<= 2;
            } else if step < &run.done >> 4 {
                step <<= 1;
            }
        }
    }

    /// Advances by nearly all that an interrupted jump had `reached`. The memo still holds that
    /// work, so this is quick; once told to stop, it gives up if it is not.
    fn salvage(&mut self, reached: &BigUint, run: &mut Run) {
        for bits in [8, 1].into_iter().filter(|_| !reached.is_zero()) {
            let dropped = reached.bits().saturating_sub(bits);
            let step = reached >> dropped << dropped;
            let (start, before) = (Instant::now(), self.life.work().collections);
            let mut go_on = |life: &HashLife| {
                let verdict = run.watch.poll(|| &run.done + &step, life.store().bytes());
                let forgotten = life.work().collections - before > 2 && step > STEP.into();
                !forgotten && (verdict != Control::Stop || start.elapsed() < GRACE)
            };
            if self.life.jump(&step, false, &mut go_on).is_ok() {
                return run.done += step;
            }
        }
    }

    /// The memory that the tiles may fill.
    fn tile_room(&self, bytes: u64) -> u64 {
        self.life.store().limit_near(TILE_SHARE * bytes) / TILE_SHARE
    }

    fn change_to_tiles(&mut self) {
        let room = self.tile_room(u64::MAX / TILE_SHARE);
        if self.life.store().bytes() > room / 2 {
            self.life.collect(Keep::Within(room / 2));
        }
        let tree = self.life.tree();
        self.tiles = self.life.kernel().and_then(|kernel| Tiles::of(&tree, kernel, room / 3 * 2));
        match self.tiles {
            Some(_) => self.life.clear(),
            None => self.pace.reject(),
        }
    }

    /// Steps the tiles for a moment, and changes back to the memo if it is due a turn.
    fn step_tiles(&mut self, run: &mut Run) -> Result<()> {
        let odd = self.is_odd(run);
        let Some(tiles) = &mut self.tiles else { return Ok(()) };
        let left = (run.count - &run.done).to_usize().unwrap_or(usize::MAX);
        let (mut passed, mut stepped) = (0, 0);
        while passed < left && stepped < TILES_PER_POLL {
            let generations = STEP.min(left - passed);
            stepped += 1 + tiles.step(&mut self.pool, generations, odd);
            passed += generations;
        }
        run.done += passed;
        let bytes = tiles.bytes();
        let too_large = bytes > self.tile_room(bytes);
        if too_large || self.pace.tiles_yield(roughly(&run.done), self.life.work()) {
            let tree = self.tree()?;
            self.life.load(&tree)?;
            self.tiles = None;
            if too_large {
                self.pace.reject();
            }
            self.pace.settle(roughly(&run.done), self.life.work());
        }
        Ok(())
    }
}

/// A count for estimates. It stays finite, so that differences do too.
fn roughly(count: &BigUint) -> f64 {
    count.to_f64().unwrap_or(f64::MAX).min(1e300)
}
