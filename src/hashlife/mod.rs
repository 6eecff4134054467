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
//! Threads divide it as a [`team`].

pub mod store;

mod batch;
mod count;
mod frame;
mod leaves;
mod room;
mod root;
mod rota;
mod solve;
mod streams;
mod team;
mod transfer;
mod wave;

use num_bigint::BigUint;

pub use streams::{Heading, Streams, Survey};
use wave::Worker;

use crate::error::Error;
use crate::geometry::Point;
use crate::hashlife::store::{Budget, DEEP, Key, Span, Store};
use crate::kernel::Kernel;
use crate::rule::program::Program;
use crate::sys::limits::Limits;
use crate::sys::threads::Pool;
use crate::tree::Level;
use count::Count;
use frame::Stack;
use leaves::Leaves;
use rota::Rota;
use solve::{POLL, Posed};
use team::Team;

/// About the least memory that a tier and its frame need during a jump.
const TIER_BYTES: u64 = 1600;

/// The cells: a square of four nodes.
#[derive(Clone, Debug, Default)]
struct Root {
    tier: usize,
    square: Key,
    /// The top-left cell of the south-east node. Growing and shrinking keep it.
    centre: Point,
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
    pub pool: Pool<Worker>,
    leaves: Leaves,
    planes: usize,
    root: Root,
    count: Count,
    posed: Posed,
    /// One for each thread. The first is the caller's.
    stacks: Vec<Stack>,
    /// The memory that the store was last charged for the stacks.
    stack_bytes: u64,
    team: Team,
    rota: Rota,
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
            pool: Pool::new(limits.threads),
            count: Count::new(BigUint::ZERO, false, leaves.level()),
            leaves,
            planes,
            root: Root::default(),
            posed: Posed::default(),
            stacks: vec![Stack::default()],
            stack_bytes: 0,
            team: Team::default(),
            rota: Rota::default(),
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
            let squares = life.squares(top, &[square])?;
            life.pose(top, Span::Partial, &squares)
        };
        let posed =
            self.retrying(&mut 0, start).map_err(|error| Halt::NoRoom(error, BigUint::ZERO));
        let result = posed.and_then(|()| self.solve(go_on)).inspect_err(|halt| {
            if let Halt::NoRoom(..) = halt {
                self.drop_unused_tiers();
            }
        })?;
        (self.root.tier, [self.root.square]) = self.shrunk(top, [result[0]]);
        Ok(())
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
        self.count = Count::new(generations.clone(), odd_start, self.leaves.level());
    }
}

#[cfg(test)]
mod tests;
