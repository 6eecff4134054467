//! What the benchmarks measure from inside, and what the fuzzer needs. None of it is a stable API.

use crate::context::Limits;
use crate::hashlife::store::{Lookups, Store};
use crate::host::threads::Pool;
use crate::host::tuning::{Method, Tuning};
use crate::kernel::{Cpu, Kernel, Scratch};
use crate::rule::Rule;
use crate::tiles::Tiles;
use crate::tree::Level;

pub use crate::naive::{Cells, advance as advance_naively};

/// `limits` under which a small pattern takes the paths of a large one. Any `choices` are valid: they
/// pick the method, and how often to change it, to collect, and to step 64x64 squares directly.
pub fn tuned(limits: Limits, choices: [u8; 4]) -> Limits {
    let [method, switching, collecting, large] = choices;
    let unless_zero = |choice: u8| (choice > 0).then_some(u64::from(choice));
    let tuning = Tuning {
        method: Method::ALL.get(usize::from(method) % (Method::ALL.len() + 1)).copied(),
        switch_every: unless_zero(switching).map(|work| 1000 * work),
        collect_every: unless_zero(collecting).map(|results| 20 + results),
        narrowest_large: Some(1 + usize::from(large)),
        time_slice: 4000,
        eager_threads: true,
        ..limits.tuning
    };
    Limits { tuning, ..limits }
}

/// A rule on one instruction set.
pub struct Stepper {
    /// The name of the instruction set.
    pub cpu: &'static str,
    kernel: Kernel,
    scratch: Scratch,
    tiles: Tiles,
}

impl Stepper {
    /// One for each instruction set that this processor has.
    pub fn all(rule: &Rule) -> Vec<Self> {
        let on = |cpu: Cpu| {
            let kernel = Kernel::on(cpu, &rule.program())?;
            let tiles = Tiles::new(kernel.clone());
            Some(Self { cpu: cpu.name(), kernel, scratch: Scratch::default(), tiles })
        };
        Cpu::available().filter_map(on).collect()
    }

    /// Steps squares of four leaves by 8 generations, as HashLife does.
    pub fn step_squares(&mut self, squares: &mut [[u32; 32]]) {
        self.kernel.step_squares(&mut self.scratch, squares, 8, false);
    }

    /// Lays out `blocks` as a square, steps that in tiles, and returns the number of tiles swept.
    pub fn step_tiles(&mut self, blocks: &[[u32; 32]], generations: usize) -> usize {
        self.tiles.clear();
        let side = blocks.len().isqrt() as i64;
        for (at, rows) in (0..).zip(blocks) {
            self.tiles.flip(at % side * 32, at / side * 32, 0, rows);
        }
        self.tiles.step_alone(generations, false)
    }
}

/// One level of a store.
pub struct Tables(Store, Box<Lookups>);

impl Tables {
    /// A level whose nodes' children have ids below `children`.
    pub fn new(children: u64) -> Self {
        let (mut store, mut batch) =
            (Store::new(Level::LEAF, 2, Limits::default()), Box::default());
        let leaves = Vec::from_iter((0..children).flat_map(|leaf| [leaf, 0]));
        store.intern(Level::LEAF, &mut batch, &leaves).expect("there is room");
        Self(store, batch)
    }

    /// Finds or adds a node for each key of four 32-bit children, and returns the sum of their ids.
    pub fn intern(&mut self, keys: &[[u64; 2]]) -> u64 {
        let ids = self.0.intern(Level::LEAF.up(), &mut self.1, keys.as_flattened());
        ids.expect("there is room").iter().map(|id| u64::from(id.0)).sum()
    }
}

/// The engine's thread pool.
pub struct Threads(Pool<()>);

impl Threads {
    /// A pool with a thread for each core, all started.
    pub fn start() -> Self {
        let mut pool = Pool::within(&Limits::default());
        pool.start_helpers();
        Self(pool)
    }

    /// Runs `body` on each `stretch` of `items`.
    pub fn for_each(
        &mut self,
        items: &mut [u64],
        stretch: usize,
        body: impl Fn(&mut [u64]) + Sync,
    ) {
        self.0.each_mut((items, 1), stretch, stretch, |(), _, items| body(items));
    }
}
