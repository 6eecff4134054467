//! What the benchmarks measure from inside. None of it is a stable API.

use crate::hashlife::store::{Batch, Store};
use crate::kernel::{Cpu, Kernel, Scratch};
use crate::rule::Rule;
use crate::sys::memory::Budget;
use crate::sys::threads::Pool;
use crate::tree::Level;

/// Steps 64x64 blocks by 8 generations.
pub type Stepper = Box<dyn FnMut(&mut [[u64; 64]])>;

/// The kernel of `rule` on each instruction set that this processor has, by name.
pub fn kernels(rule: &Rule) -> Vec<(&'static str, Stepper)> {
    let named = |cpu: Cpu| {
        let (kernel, mut scratch) = (Kernel::on(cpu, &rule.program())?, Scratch::default());
        let step: Stepper =
            Box::new(move |blocks| kernel.step_blocks(&mut scratch, blocks, 8, false));
        Some((cpu.name(), step))
    };
    Cpu::available().filter_map(named).collect()
}

/// One level of a store.
pub struct Tables(Store, Box<Batch>);

impl Tables {
    /// A level whose nodes' children have ids below `children`.
    pub fn new(children: u64) -> Self {
        let (mut store, mut batch) =
            (Store::new(Level::LEAF, 2, Budget::default()), Box::default());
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
        let mut pool = Pool::new(None);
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
