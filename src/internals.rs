//! What the benchmarks measure from inside. None of it is a stable API.

use crate::hashlife::store::{BATCH, Batch, Budget, Store};
use crate::kernel::{Cpu, Kernel, Scratch};
use crate::rule::Rule;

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
    pub fn new(children: usize) -> Self {
        let mut store = Store::new(2, Budget::default());
        store
            .reserve_tiers(2)
            .and_then(|()| store.reserve_nodes(0, children, 1))
            .expect("there is room");
        Self(store, Box::default())
    }

    /// Finds or adds a node for each key of four 32-bit children, and returns the sum of their ids.
    pub fn intern(&mut self, keys: &[[u64; 2]]) -> u64 {
        let Self(store, batch) = self;
        let mut sum = 0;
        for keys in keys.chunks(BATCH) {
            store.intern(1, batch, keys.as_flattened()).expect("there is room");
            sum += batch.ids[..keys.len()].iter().map(|id| u64::from(id.0)).sum::<u64>();
        }
        sum
    }
}
