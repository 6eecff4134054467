//! The state of a HashLife engine, and its root.

use num_bigint::{BigInt, BigUint};

use super::base_case::BaseCase;
use super::count::{Count, Stride};
use super::parallel::Parallel;
use super::result::WaveScratch;
use super::stack::Stack;
use super::store::{Key, Store};
use crate::context::CurrentContext;
use crate::error::Result;
use crate::geometry::Point;
use crate::host::limits::Limits;
use crate::host::sharing::Sharing;
use crate::host::threads::Pool;
use crate::host::tuning::Tuning;
use crate::kernel::Kernel;
use crate::rule::program::Program;
use crate::tree::{Level, NodeId};

/// About the nanoseconds of a result's look-ups.
const RESULT_COST: u64 = 120;
/// How many more, each time that the store doubles from a mebibyte and so fits the caches less.
const RESULT_COST_PER_DOUBLING: u64 = 20;
/// What a time slice reckons for each result: the cost in a store of 16 MiB.
const USUAL_RESULT_COST: u64 = RESULT_COST + 4 * RESULT_COST_PER_DOUBLING;
/// The same for copying a node from or to a tree.
pub(super) const COPY_COST: u64 = 30;

/// The budget of a [`HashLife::small_twin`].
const TWIN_MEMORY: u64 = 4 << 20;

/// The cells: a square of four nodes, which need not be a node itself.
#[derive(Clone, Debug)]
pub(super) struct Root {
    /// The level of the square.
    pub level: Level,
    pub square: Key,
    /// The top-left cell of the south-east node. Padding and cropping keep it.
    pub centre: Point,
}

impl Root {
    /// The top-left cell of the square.
    pub fn origin(&self) -> Point {
        let half = BigInt::from(1) << self.level.down().0;
        Point { x: &self.centre.x - &half, y: &self.centre.y - half }
    }
}

impl Default for Root {
    fn default() -> Self {
        Self { level: Level::LEAF.up(), square: Key::default(), centre: Point::default() }
    }
}

/// How much has been computed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    /// Results at all levels.
    pub results: u64,
    /// Those of them that came from the kernel.
    pub base_cases: u64,
    /// Those of them that are partial, and so hold for one count only.
    pub partial_results: u64,
    pub collections: u64,
    /// About the nanoseconds that all of it took, but for the kernel.
    pub cost: u64,
    /// The same for the partial results.
    pub partial_cost: u64,
}

/// Cells, their rule, and all that is remembered under it.
pub struct HashLife {
    pub(super) store: Store,
    pub(super) base_case: BaseCase,
    pub(super) planes: usize,
    pub(super) root: Root,
    pub(super) count: Count,
    /// During a jump, the padded root, whose result is wanted.
    pub(super) request: Option<(Level, NodeId)>,
    /// One for each thread. The first is the caller's.
    pub(super) stacks: Vec<Stack>,
    /// The memory that the store was last charged for the stacks.
    pub(super) stack_bytes: u64,
    pub(super) pool: Pool<WaveScratch>,
    pub(super) parallel: Parallel,
    pub(super) sharing: Sharing,
    pub(super) work: Work,
    /// The results between two polls of the caller, and their count at the last.
    pub(super) quota: u64,
    pub(super) polled_at: u64,
    pub(super) tuning: Tuning,
    /// Ends a collection early, and the load or the jump that needed it.
    pub context: CurrentContext,
}

impl HashLife {
    /// An engine without cells, whose states have `planes` bits.
    pub fn new(program: &Program, planes: usize, limits: &Limits) -> Self {
        Self::with_base_case(BaseCase::new(program), planes, limits)
    }

    /// An engine of the same rule, without cells, for a little work on the side.
    pub fn small_twin(&self) -> Self {
        let limits = Limits::default().threads(1).memory(TWIN_MEMORY);
        Self::with_base_case(self.base_case.clone(), self.planes, &limits)
    }

    fn with_base_case(base_case: BaseCase, planes: usize, limits: &Limits) -> Self {
        let tuning = limits.tuning;
        let mut parallel = Parallel::default();
        parallel.eager = tuning.eager_threads;
        Self {
            store: Store::new(base_case.leaf_level(), base_case.leaf_words(), *limits),
            base_case,
            planes,
            root: Root::default(),
            count: Count::new(&BigUint::ZERO, Stride::PLAIN, false),
            request: None,
            stacks: vec![Stack::default()],
            stack_bytes: 0,
            pool: Pool::within(limits),
            parallel,
            sharing: Sharing::new(tuning.clock),
            work: Work::default(),
            quota: (tuning.time_slice / USUAL_RESULT_COST).max(1),
            polled_at: 0,
            tuning,
            context: CurrentContext::default(),
        }
    }

    /// The rule's vector kernel, if it has one.
    pub fn kernel(&self) -> Option<&Kernel> {
        match &self.base_case {
            BaseCase::Bits(kernel) => Some(kernel),
            BaseCase::Bytes(_) => None,
        }
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn work(&self) -> Work {
        self.work
    }

    /// The results in a time slice.
    pub fn quota(&self) -> u64 {
        self.quota
    }

    /// About the nanoseconds of one more result.
    pub(super) fn result_cost(&self) -> u64 {
        let mebibytes = (self.store.bytes() >> 20).max(1);
        RESULT_COST + RESULT_COST_PER_DOUBLING * u64::from(mebibytes.ilog2())
    }

    /// The ids of the nodes of `level` whose words are `words`.
    pub(super) fn intern(&mut self, level: Level, words: &[u64]) -> Result<Vec<NodeId>> {
        self.store.intern(level, &mut self.pool.local().batch, words)
    }

    /// The level at which the root can jump by a count with these `digits`. Its cells then fill at most the middle half of the
    /// result, and cannot cross the quarter on each side even at the speed of light.
    pub(super) fn level_for(&self, digits: &BigUint) -> Level {
        self.root.level.up().up().max(Level::with_bits(digits.bits() + 3))
    }

    /// The root with empty space around it, as a node of `top`.
    pub(super) fn padded_root(&mut self, top: Level) -> Result<NodeId> {
        debug_assert!(top > self.root.level);
        let mut quarters = self.root.square.quad();
        for level in self.root.level.0..top.0 {
            let parents: [Key; 4] = std::array::from_fn(|corner| {
                let mut children = [NodeId::EMPTY; 4];
                // Each quarter stays at the centre, which is the opposite corner of its parent.
                children[3 - corner] = quarters[corner];
                Key::new(children)
            });
            quarters.copy_from_slice(&self.intern(Level(level), bytemuck::cast_slice(&parents))?);
        }
        Ok(self.intern(top, &Key::new(quarters).0)?[0])
    }

    /// Makes `node` the root, without the empty space around its cells.
    pub(super) fn set_cropped_root(&mut self, mut level: Level, node: NodeId) {
        let mut square = self.store[level].nodes.children(node);
        // A tree has no node smaller than its leaves, though the store of a table does.
        while level > Level::LEAF.up() {
            let quarters = self.store[level.down()].nodes.grandchildren(square);
            let only_inner = |(corner, quarter): (usize, &Key)| {
                quarter.quad().iter().enumerate().all(|(at, id)| at == 3 - corner || id.is_empty())
            };
            if !quarters.iter().enumerate().all(only_inner) {
                break;
            }
            level = level.down();
            square = Key::centre(quarters);
        }
        self.root.level = level;
        self.root.square = square;
    }
}
