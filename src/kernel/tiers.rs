//! Compiles a rule only as far as the work under it has paid for.
//!
//! | Tier | Making it | From |
//! |---|---|---|
//! | The rule's table where `lookup` runs it, or else the draft circuit, interpreted | Microseconds | The start |
//! | The draft as machine code, unless the table is as fast | Up to a millisecond or two | [`PAYS_FOR_MACHINE_CODE`] |
//! | The minimized circuit as machine code | Up to tens of milliseconds | [`PAYS_FOR_MINIMIZING`] |
//!
//! Making a circuit and running it both take time in proportion to its gates, so the same counts of
//! work suit every rule. All tiers give the same cells.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use super::code::Code;
use super::cpu::Cpu;
use crate::host::fork::{Once, PerProcess};
use crate::rule::program::Circuits;

/// Work is counted in generations of one 32x32 block. By this much, interpreting has lost about
/// what it takes to make machine code.
const PAYS_FOR_MACHINE_CODE: u64 = 1 << 12;
/// By this much, the table or the draft has lost about what it takes to minimize the circuit. A small
/// pattern that grows at the speed of light gets there after some 500 generations.
const PAYS_FOR_MINIMIZING: u64 = 1 << 18;

/// Looking up takes about as long as the machine code of a draft with this many gates.
const GATES_OF_A_LOOKUP: usize = 48;

/// The code of one rule on one instruction set.
pub struct Tiers {
    /// `None` for Life, which has only the last tier.
    pub circuits: Option<Arc<Circuits>>,
    cpu: Cpu,
    interpreted: Once<Code>,
    draft: Once<Code>,
    minimized: Once<Code>,
}

impl Tiers {
    pub fn new(cpu: Cpu, circuits: Option<Arc<Circuits>>) -> Arc<Self> {
        Arc::new(Self {
            circuits,
            cpu,
            interpreted: Once::new(),
            draft: Once::new(),
            minimized: Once::new(),
        })
    }

    /// Those of `circuits`. An analysis makes many runs in one rule, so the last rule's are kept.
    pub fn recall(cpu: Cpu, circuits: &Arc<Circuits>) -> Arc<Self> {
        static LAST: PerProcess<Mutex<Option<Arc<Tiers>>>> = PerProcess::new();
        let mut last = LAST.get().lock().unwrap_or_else(PoisonError::into_inner);
        match &*last {
            Some(known) if known.cpu == cpu && known.circuits.as_ref() == Some(circuits) => {
                Arc::clone(known)
            }
            _ => Arc::clone(last.insert(Self::new(cpu, Some(Arc::clone(circuits))))),
        }
    }

    /// Counts `work`, and gives the code to do it with.
    #[inline]
    pub fn code_for(&self, work: usize) -> &Code {
        self.minimized.get().unwrap_or_else(|| self.early_code_for(work as u64))
    }

    #[cold]
    fn early_code_for(&self, work: u64) -> &Code {
        let Some(circuits) = &self.circuits else { return self.minimized.get_or_init(Code::life) };
        let work = work.min(PAYS_FOR_MINIMIZING);
        let total = circuits.work.fetch_add(work, Relaxed) + work;
        if total >= PAYS_FOR_MINIMIZING {
            self.minimized.get_or_init(|| Code::compiled(self.cpu, circuits.minimized()))
        } else if total >= PAYS_FOR_MACHINE_CODE {
            self.draft.get_or_init(|| match Code::table(self.cpu, circuits) {
                Some(table) if circuits.draft()[0].gates.len() >= GATES_OF_A_LOOKUP => table,
                _ => Code::compiled(self.cpu, circuits.draft()),
            })
        } else {
            self.interpreted.get_or_init(|| {
                Code::table(self.cpu, circuits)
                    .unwrap_or_else(|| Code::interpreted(circuits.draft()))
            })
        }
    }

    /// Tiers that have only `code`.
    #[cfg(test)]
    pub fn fixed(cpu: Cpu, code: Code) -> Arc<Self> {
        let tiers = Self::new(cpu, None);
        tiers.minimized.get_or_init(|| code);
        tiers
    }

    /// Whether even the last tier is interpreted, as far as that is known.
    pub fn stays_interpreted(&self) -> bool {
        self.minimized.get().is_some_and(Code::is_interpreted)
    }
}

impl fmt::Debug for Tiers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.circuits.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::tuning::{Method, Tuning};
    use crate::kernel::Kernel;
    use crate::rule::program::Program;
    use crate::testing::{cells_of, pattern_of, soup};
    use crate::{Limits, Rule, Universe, naive};

    fn circuits(rule: &Rule) -> Arc<Circuits> {
        let Program::Circuits(circuits) = rule.program() else { panic!("{rule} has no circuit") };
        circuits
    }

    #[test]
    fn each_tier_is_made_when_the_work_of_all_kernels_has_paid_for_it() {
        let circuits = circuits(&"B2n3/S23-q".parse().unwrap());
        let fresh = || Tiers::new(Cpu::chosen(), Some(Arc::clone(&circuits)));
        let made_for = |work: u64| {
            let tiers = fresh();
            tiers.code_for(work as usize);
            [&tiers.interpreted, &tiers.draft, &tiers.minimized].map(|tier| tier.get().is_some())
        };
        assert_eq!(made_for(PAYS_FOR_MACHINE_CODE - 1), [true, false, false]);
        assert_eq!(made_for(1), [false, true, false]);
        assert_eq!(made_for(PAYS_FOR_MINIMIZING - PAYS_FOR_MACHINE_CODE), [false, false, true]);
    }

    #[test]
    fn a_run_goes_on_exactly_from_one_tier_to_the_next() {
        // No other test has these rules, so their work is counted here alone.
        let rules = ["B2e3-y6k/S23-j7c", "B02ce3-k7e/S12-a4i", "23-a7e/2n3/5", "B34w/S237c:P30,30"];
        for (text, method) in rules.into_iter().zip(Method::ALL.into_iter().cycle()) {
            for threshold in [PAYS_FOR_MACHINE_CODE, PAYS_FOR_MINIMIZING] {
                let rule: Rule = text.parse().unwrap();
                let cells = soup(threshold, 10, 10, rule.states());
                let kernel = Kernel::new(&rule.program()).unwrap();
                let work = &kernel.tiers.circuits.as_ref().unwrap().work;
                work.store(threshold - 8, Relaxed);
                let limits = Limits::default();
                let tuning = Tuning { method: Some(method), ..limits.tuning };
                let pattern = pattern_of(&cells, &rule);
                let mut universe = Universe::with_limits(pattern, Limits { tuning, ..limits });
                universe.advance(16).unwrap();
                let expected = naive::advance(&cells, &rule, 0, 16);
                assert_eq!(cells_of(&universe.pattern().unwrap().tree), expected, "{text}");
            }
        }
    }
}
