//! From a rule's definition to the program that the kernel runs.
//!
//! A circuit has two stages: functions of which cells are alive, and with more than two states
//! [`states`], which combines those with the centre's state. The kernel pays for each gate at every
//! cell, so [`block`] searches for a small first stage. That takes longer than most short runs, so a
//! rule starts with a [`draft`].

mod block;
mod draft;
mod formula;
mod net;
mod shrink;
mod shuffler;
mod split;
mod states;

#[cfg(test)]
pub mod tests;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::notation::Counting;
use super::program::{Circuit, DecisionTree, Gate, Program, Wire};
use super::truth::{CENTRE, FULL, Truth};
use crate::host::fork::Once;
use net::{Goal, Net, Signal};
use states::Questions;

/// A table whose draft has more gates than this is looked up instead.
const MAX_DRAFT_GATES: usize = 400;

/// The circuits of a rule. Generation g is stepped by circuit g mod len, and there are two only if the
/// background flashes.
pub struct Circuits {
    source: Source,
    draft: Vec<Circuit>,
    minimized: Once<Vec<Circuit>>,
    /// What all kernels together have stepped under the rule, until that paid for minimizing.
    pub work: AtomicU64,
}

/// What circuits compute.
#[derive(Debug, PartialEq, Eq)]
enum Source {
    /// A function for each phase of the background.
    TwoState(Vec<Truth>),
    Generations {
        lives: Truth,
        states: u16,
    },
    Table(Questions),
    Walled(Arc<Circuits>),
}

/// How hard to look for a small circuit.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Effort {
    Draft,
    Search,
}

impl Effort {
    /// Adds a wire that meets `goal`, a function of which cells of the block are alive.
    fn first_stage(self, net: &mut Net, goal: &Goal) -> Signal {
        match self {
            Self::Draft => draft::of_block(net, goal),
            Self::Search => block::build(net, goal),
        }
    }
}

impl Source {
    fn circuits(&self, effort: Effort) -> Vec<Circuit> {
        match self {
            Self::TwoState(phases) => phases.iter().map(|&lives| circuit(lives, effort)).collect(),
            Self::Generations { lives, states } => {
                vec![states::generations(*lives, *states, effort)]
            }
            Self::Table(questions) => vec![questions.circuit(effort)],
            Self::Walled(base) => {
                let circuits =
                    if effort == Effort::Draft { base.draft() } else { base.minimized() };
                circuits.iter().cloned().map(with_walls).collect()
            }
        }
    }
}

impl Circuits {
    fn new(source: Source) -> Arc<Self> {
        let draft = source.circuits(Effort::Draft);
        Arc::new(Self { source, draft, minimized: Once::new(), work: AtomicU64::new(0) })
    }

    /// What each circuit computes, if the rule has two states.
    #[cfg(target_arch = "x86_64")]
    pub fn tables(&self) -> Option<&[Truth]> {
        if let Source::TwoState(phases) = &self.source { Some(phases) } else { None }
    }

    /// Circuits that are ready at once.
    pub fn draft(&self) -> &[Circuit] {
        &self.draft
    }

    /// The smallest circuits that a search finds. The first call takes up to tens of milliseconds.
    pub fn minimized(&self) -> &[Circuit] {
        self.minimized.get_or_init(|| self.source.circuits(Effort::Search))
    }

    /// The number of bits in a state.
    pub fn planes(&self) -> usize {
        self.draft[0].outputs.len()
    }

    /// About how many gates a [`minimized`](Self::minimized) circuit has, its inputs included.
    pub fn expected_gates(&self) -> usize {
        let gates = self.draft.iter().map(|circuit| circuit.gates.len()).max().unwrap_or(0);
        // The search removes about a third of those that are not inputs or of the second stage.
        gates - gates.saturating_sub(6 * self.planes()) / 3
    }
}

impl PartialEq for Circuits {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl Eq for Circuits {}

impl fmt::Debug for Circuits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source.fmt(f)
    }
}

/// The program of a B/S, MAP, Wolfram or Generations rule.
pub fn counting(rule: &Counting) -> Program {
    match rule.states {
        2 => two_state(rule.lives),
        states => {
            Program::Circuits(Circuits::new(Source::Generations { lives: rule.lives, states }))
        }
    }
}

/// The program of a table: a circuit if there is a small one.
pub fn table(diagram: &Arc<DecisionTree>) -> Program {
    if diagram.states == 2 {
        return two_state(diagram.two_state_truth());
    }
    match Questions::of(diagram).map(|questions| Circuits::new(Source::Table(questions))) {
        Some(circuits) if circuits.draft[0].gates.len() <= MAX_DRAFT_GATES => {
            Program::Circuits(circuits)
        }
        _ => Program::Table(diagram.clone()),
    }
}

fn life() -> Truth {
    Truth::from_fn(|block| block.count_ones() == 3 || (block & !(1 << CENTRE)).count_ones() == 3)
}

/// Whether a stored cell is set in the next generation, for each phase of the background. Under B0
/// the cells that are stored are those that differ from the background.
pub fn phases(lives: Truth) -> Vec<Truth> {
    let from_live_background = || Truth::from_fn(|block| lives.get(block ^ FULL));
    match (lives.get(0), lives.get(FULL)) {
        (false, _) => vec![lives],
        (true, true) => vec![!from_live_background()],
        (true, false) => vec![!lives, from_live_background()],
    }
}

fn two_state(lives: Truth) -> Program {
    let phases = phases(lives);
    if phases == [life()] {
        return Program::Life;
    }
    Program::Circuits(Circuits::new(Source::TwoState(phases)))
}

fn circuit(lives: Truth, effort: Effort) -> Circuit {
    let mut net = Net::default();
    let output = effort.first_stage(&mut net, &Goal::exactly(lives));
    net.finish(&[output])
}

/// `program` with a plane of walls on top, if it is made of circuits and a state has room.
pub fn walled(program: &Program) -> Option<Program> {
    let base = match program {
        Program::Life => Circuits::new(Source::TwoState(vec![life()])),
        Program::Circuits(circuits) if circuits.planes() < 8 => circuits.clone(),
        _ => return None,
    };
    Some(Program::Circuits(Circuits::new(Source::Walled(base))))
}

fn with_walls(Circuit { mut gates, mut outputs }: Circuit) -> Circuit {
    let mut add = |gate| {
        let known = gates.iter().position(|&known| known == gate);
        Wire(known.unwrap_or_else(|| {
            gates.push(gate);
            gates.len() - 1
        }) as u16)
    };
    let wall = add(Gate::State(outputs.len() as u8));
    for (bit, output) in outputs.iter_mut().enumerate() {
        let unchanged = add(Gate::State(bit as u8));
        *output = add(Gate::Select(wall, unchanged, *output));
    }
    outputs.push(wall);
    Circuit { gates, outputs }
}
