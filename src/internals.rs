//! What the benchmarks measure from inside. None of it is a stable API.

use crate::crew::Crew;
use crate::kernel::{Cpu, Kernel, Scratch};
use crate::rule::Rule;
use crate::store::{Answer, BATCH, Budget, Entry, Key, Probe, Span, Store};
use crate::tree::NodeId;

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
pub struct Tables(Store, Crew<()>);

impl Default for Tables {
    fn default() -> Self {
        let mut store = Store::new(2, Budget::default());
        store.reserve_tiers(1).expect("there is room for one level");
        Self(store, Crew::new(Some(1)))
    }
}

impl Tables {
    /// Finds or adds a node for each key, and returns the sum of their ids.
    pub fn intern(&mut self, keys: &[[u64; 2]]) -> u64 {
        let batch = |keys: &[[u64; 2]]| {
            self.0.reserve_nodes(0, keys.len(), &mut self.1).expect("there is room");
            let ids = &mut [NodeId::EMPTY; BATCH][..keys.len()];
            self.0.tiers()[0].nodes.intern::<false>(keys.as_flattened(), ids);
            ids.iter().map(|id| u64::from(id.0)).sum::<u64>()
        };
        keys.chunks(BATCH).map(batch).sum()
    }

    /// Finds or adds a memo entry for each key, and returns how many were found.
    pub fn look_up(&mut self, keys: &[[u64; 2]]) -> usize {
        let batch = |keys: &[[u64; 2]]| {
            self.0.reserve_memo(0, Span::Full, keys.len(), &mut self.1).expect("there is room");
            let memo = self.0.tiers()[0].memo(Span::Full);
            keys.iter().for_each(|&key| memo.prefetch(memo.home(Key(key))));
            let is_known = |&&key: &&[u64; 2]| {
                let entry = Entry { key: Key(key), answer: Answer(1), last_used: 0 };
                let mut bucket = memo.home(entry.key);
                loop {
                    match memo.probe::<false>(bucket, entry) {
                        Probe::Full => bucket = memo.after(bucket),
                        probe => return matches!(probe, Probe::Found(_)),
                    }
                }
            };
            let found = keys.iter().filter(is_known).count();
            memo.count::<false>(keys.len() - found);
            found
        };
        keys.chunks(BATCH).map(batch).sum()
    }
}
