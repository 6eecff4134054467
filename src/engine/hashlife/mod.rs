//! HashLife: the memoized RESULT function on a hash-consed quadtree.
//!
//! Take a square of four nodes of side s. No signal is faster than a cell a generation, so the
//! square alone decides its central s x s cells for the next s/2 generations. That centre is the
//! square's *result*. It is found from half-size results in two stages of s/4 generations: nine
//! overlapping squares first, then the four squares that those nine results make. Equal nodes have
//! equal ids, so a square that was met before, anywhere and at any time, costs one look-up.
//!
//! A jump of N generations is one pass. At each level a square goes either its full span or
//! N mod s/2, the *partial* span, and bit s/4 of N decides how that divides between the stages.
//!
//! The recursion is depth first in time and breadth first in space: see [`wave`]. Its stack is an
//! array of [`frame`]s, so depth costs no call stack, and the frames are the collector's roots.

mod batch;
mod frame;
mod leaves;
mod room;
mod root;
mod streams;
mod transfer;
mod wave;

use num_bigint::BigUint;

pub use streams::{Heading, Streams, Survey};
pub use wave::Worker;

use super::Limits;
use crate::crew::Crew;
use crate::error::Error;
use crate::geometry::Point;
use crate::kernel::Kernel;
use crate::rule::program::Program;
use crate::store::{Budget, DEEP, Key, NoRoom, Span, Store, Tally};
use crate::tree::Level;
use batch::Posed;
use frame::{Frame, Stage};
use leaves::Leaves;

/// The most misses in a wave, for each thread. Wider waves fall out of the cache.
const WAVE: usize = 4096;
/// No budget makes a wave narrower than this.
const NARROWEST: usize = 16;
/// About the least memory that a tier and its frame need during a jump.
const TIER_BYTES: u64 = 1600;
/// The results between two calls to the supervisor.
const POLL: u64 = if cfg!(test) { 16 } else { 2048 };

/// The cells: a square of four nodes.
#[derive(Clone, Debug, Default)]
struct Root {
    tier: usize,
    square: Key,
    /// The top-left cell of the south-east node. Growing and shrinking keep it.
    centre: Point,
}

/// The jump that the partial memos are for.
#[derive(Debug, Default)]
struct Count {
    generations: BigUint,
    /// Whether it starts with the second of two alternating circuits.
    odd_start: bool,
    /// The partial span of the leaves.
    leaf_remainder: usize,
    /// The place of the lowest set bit of `generations`.
    lowest_bit: u64,
}

/// How much has been computed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    /// Results at all levels.
    pub results: u64,
    /// Those of them that came from the kernel.
    pub leaves: u64,
    pub collections: u64,
}

/// Why a jump ended early. The cells are then as they were before it.
#[derive(Debug)]
pub enum Halt {
    /// The supervisor said so, when this many generations had been reached.
    Interrupted(BigUint),
    /// Even the bare work in hand did not fit, when this many generations had been reached. A
    /// shorter jump may.
    NoRoom(Error, BigUint),
    /// The tree would be too deep, for any budget or for this one.
    Failed(Error),
}

/// See the module.
pub struct HashLife {
    store: Store,
    pub crew: Crew<Worker>,
    leaves: Leaves,
    planes: usize,
    root: Root,
    count: Count,
    posed: Posed,
    /// One for each tier.
    frames: Vec<Frame>,
    /// For each share of a loop, the misses that it has found. They are 0 between loops.
    counts: Vec<Tally>,
    /// The tiers whose frames are in use.
    active: std::ops::Range<usize>,
    work: Work,
    /// The count of results at which the supervisor is next asked.
    next_poll: u64,
    /// Collect whenever this many results have been computed, needed or not.
    #[cfg(test)]
    pub collect_every: Option<u64>,
}

impl HashLife {
    /// An engine without cells.
    pub fn new(program: &Program, planes: usize, limits: &Limits) -> Self {
        let leaves = Leaves::new(program);
        Self {
            store: Store::new(leaves.words(), Budget(limits.memory)),
            crew: Crew::new(limits.threads),
            leaves,
            planes,
            root: Root::default(),
            count: Count::default(),
            posed: Posed::default(),
            frames: Vec::new(),
            counts: Vec::new(),
            active: 0..0,
            work: Work::default(),
            next_poll: POLL,
            #[cfg(test)]
            collect_every: None,
        }
    }

    /// The rule's vector kernel, if it has one.
    pub fn kernel(&self) -> Option<&Kernel> {
        match &self.leaves {
            Leaves::Bits(kernel) => Some(kernel),
            Leaves::Bytes(_) => None,
        }
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn work(&self) -> Work {
        self.work
    }

    /// Advances the cells by `generations`, which is not 0, and is 1 if `odd_start`. Every so often
    /// it asks `go_on` whether to continue.
    pub fn jump(
        &mut self,
        generations: &BigUint,
        odd_start: bool,
        go_on: &mut dyn FnMut(&Self) -> bool,
    ) -> Result<(), Halt> {
        if self.root.square.is_empty() {
            return Ok(());
        }
        self.set_count(generations, odd_start);
        let top = self.top_for(self.root.tier, generations);
        Level(top as u32 + self.leaves.level().0).check().map_err(Halt::Failed)?;
        let needed = top as u64 * TIER_BYTES;
        let limit = self.store.limit_near(needed);
        if top > DEEP && needed > limit {
            return Err(Halt::Failed(Error::Memory { needed, limit }));
        }
        let start = |life: &mut Self| {
            let square = life.padded(life.root.tier, life.root.square, top)?;
            life.pose(top, Span::Partial, &[square])
        };
        let posed = self.retrying(start).map_err(|error| Halt::NoRoom(error, BigUint::ZERO));
        if let Err(halt) = posed.and_then(|()| self.solve(go_on)) {
            if let Halt::NoRoom(..) = halt {
                self.drop_unused_tiers();
            }
            return Err(halt);
        }
        let result = self.answers()[0];
        (self.root.tier, [self.root.square]) = self.shrunk(top, [result]);
        Ok(())
    }

    /// How many generations the jump in progress has reached everywhere.
    pub fn reached(&self) -> BigUint {
        let mut reached = BigUint::ZERO;
        for tier in self.active.clone().rev().take_while(|&tier| tier > 0) {
            let frame = &self.frames[tier];
            if frame.wave.end < frame.len {
                break;
            }
            let second_stage_begun = matches!(frame.stage, Stage::Join(_));
            if second_stage_begun && self.stages(tier, frame.span).0 == Span::Full {
                reached.set_bit(self.stage_bit(tier), true);
            }
        }
        reached
    }

    /// Runs the frames until all are finished, or else abandons them.
    fn solve(&mut self, go_on: &mut dyn FnMut(&Self) -> bool) -> Result<(), Halt> {
        let mut outcome = Ok(());
        while !self.active.is_empty() && outcome.is_ok() {
            outcome = if self.is_poll_due(0) && !go_on(self) {
                Err(Halt::Interrupted(self.reached()))
            } else {
                let step = self.retrying(Self::work_on_lowest);
                step.map_err(|error| Halt::NoRoom(error, self.reached()))
            };
        }
        if outcome.is_err() {
            self.abandon();
        }
        outcome
    }

    /// Counts `results` more, and says whether it is time to ask the supervisor.
    #[inline]
    fn is_poll_due(&mut self, results: usize) -> bool {
        self.work.results += results as u64;
        let due = self.work.results >= self.next_poll;
        if due {
            self.store.age(self.work.results + POLL - self.next_poll);
            self.next_poll = self.work.results + POLL;
        }
        due
    }

    /// Takes the lowest frame in use one stage further.
    #[inline]
    fn work_on_lowest(&mut self) -> Result<(), NoRoom> {
        let tier = self.active.start;
        let frame = &mut self.frames[tier];
        if frame.wave.is_empty() {
            frame.wave.end = frame.len;
            if frame.wave.len() > NARROWEST {
                // A frame takes about 100 bytes for each miss of its wave, and there are many frames.
                let widest = (WAVE * self.crew.size()).min((self.store.limit() >> 15) as usize);
                frame.wave.end = frame.len.min(frame.wave.start + widest.max(NARROWEST));
            }
        }
        let Frame { stage, span, .. } = *frame;
        let last = match stage {
            Stage::First if tier == 0 => None,
            Stage::First => return self.ask::<9>(tier, [self.stages(tier, span).0; 2]),
            Stage::Second(first) => match self.stages(tier, span).1 {
                Some(second) => return self.ask::<4>(tier, [first, second]),
                None => return self.take_centres(tier, first),
            },
            Stage::Join(last) => last,
        };
        if self.finish(tier, last)? {
            self.end_wave(tier);
        }
        Ok(())
    }

    #[inline]
    fn end_wave(&mut self, tier: usize) {
        let frame = &mut self.frames[tier];
        let results = frame.wave.len() as u64;
        self.work.results += results;
        self.work.leaves += if tier == 0 { results } else { 0 };
        (frame.wave.start, frame.stage) = (frame.wave.end, Stage::First);
        if frame.wave.start == frame.len {
            self.active.start += 1;
            if tier > DEEP {
                // Thousands of idle frames would hold more memory than the results do.
                self.store.refund(std::mem::take(frame).bytes());
            }
        }
        #[cfg(test)]
        if let Some(every) = self.collect_every
            && self.work.results % every < results
            && !self.active.is_empty()
        {
            use crate::store::Keep;
            self.collect(if self.work.collections % 3 == 2 { Keep::Within(0) } else { Keep::Best });
        }
    }

    /// The spans of the two stages of `span` at `tier`. The second may have no generations.
    #[inline]
    fn stages(&self, tier: usize, span: Span) -> (Span, Option<Span>) {
        let bit = self.stage_bit(tier);
        match span {
            Span::Full => (Span::Full, Some(Span::Full)),
            Span::Partial if self.count.generations.bit(bit) => {
                (Span::Full, (self.count.lowest_bit < bit).then_some(Span::Partial))
            }
            Span::Partial => (Span::Partial, None),
        }
    }

    /// The base-2 logarithm of the generations in a full stage at `tier`.
    #[inline]
    fn stage_bit(&self, tier: usize) -> u64 {
        tier as u64 + u64::from(self.leaves.level().0) - 2
    }

    fn tier_of_level(&self, level: u64) -> usize {
        level.saturating_sub(self.leaves.level().0.into()) as usize
    }

    /// Forgets the partial results that do not hold for the new jump: a tier's depend only on the
    /// bits of the count that lie within its span.
    fn set_count(&mut self, generations: &BigUint, odd_start: bool) {
        let same_bits = (generations ^ &self.count.generations).trailing_zeros();
        match same_bits {
            _ if odd_start != self.count.odd_start => self.store.forget_partial(0),
            Some(bits) => self.store.forget_partial(self.tier_of_level(bits + 2) + 1),
            None => return,
        }
        let low_bits = generations.iter_u32_digits().next().unwrap_or(0) as usize;
        self.count = Count {
            generations: generations.clone(),
            odd_start,
            leaf_remainder: low_bits % (1 << (self.leaves.level().0 - 1)),
            lowest_bit: generations.trailing_zeros().unwrap_or(0),
        };
    }

    /// The generations in a span of the leaves.
    #[inline]
    fn leaf_generations(&self, span: Span) -> usize {
        match span {
            Span::Full => 1 << (self.leaves.level().0 - 1),
            Span::Partial => self.count.leaf_remainder,
        }
    }

    /// Drops the work in hand.
    fn abandon(&mut self) {
        self.posed = Posed::default();
        for tier in std::mem::take(&mut self.active) {
            let frame = &self.frames[tier];
            frame.abandon(self.store.results(tier + 1, frame.span));
        }
    }
}

#[cfg(test)]
mod tests;
