//! From a rule's definition to the program that the kernel runs.
//!
//! The kernel pays for each gate at every cell, so circuits are made small. A circuit has two
//! stages: [`block`] builds functions of which cells are alive, and with more than two states
//! [`states`] combines those with the centre's state.

mod block;
mod formula;
mod net;
mod shrink;
mod shuffler;
mod split;
mod states;

#[cfg(test)]
pub mod tests;

use std::sync::Arc;

use super::notation::Counting;
use super::program::{Circuit, DecisionTree, Gate, Program, Wire};
use super::truth::{CENTRE, FULL, Truth};
use net::{Goal, Net};

/// The program of a B/S, MAP, Wolfram or Generations rule.
pub fn counting(rule: &Counting) -> Program {
    match rule.states {
        2 => two_state(rule.lives),
        states => Program::Circuits([states::generations(rule.lives, states)].into()),
    }
}

/// The program of a table: a circuit if there is a small one.
pub fn table(diagram: &Arc<DecisionTree>) -> Program {
    if diagram.states == 2 {
        return two_state(diagram.two_state_truth());
    }
    match states::table(diagram) {
        Some(circuit) => Program::Circuits([circuit].into()),
        None => Program::Table(diagram.clone()),
    }
}

fn life() -> Truth {
    Truth::from_fn(|block| block.count_ones() == 3 || (block & !(1 << CENTRE)).count_ones() == 3)
}

fn two_state(lives: Truth) -> Program {
    // Under B0 the cells that are stored are those that differ from the background.
    let from_live_background = Truth::from_fn(|block| lives.get(block ^ FULL));
    let phases = match (lives.get(0), lives.get(FULL)) {
        (false, _) => vec![lives],
        (true, true) => vec![!from_live_background],
        (true, false) => vec![!lives, from_live_background],
    };
    if phases == [life()] {
        return Program::Life;
    }
    Program::Circuits(phases.into_iter().map(circuit).collect())
}

fn circuit(lives: Truth) -> Circuit {
    let mut net = Net::default();
    let output = block::build(&mut net, &Goal::exactly(lives));
    net.finish(&[output])
}

/// `program` with a plane of walls on top, if it is made of circuits and a state has room.
pub fn walled(program: &Program) -> Option<Program> {
    let circuits = match program {
        Program::Life => vec![circuit(life())],
        Program::Circuits(circuits) if circuits[0].outputs.len() < 8 => circuits.to_vec(),
        _ => return None,
    };
    Some(Program::Circuits(circuits.into_iter().map(with_walls).collect()))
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
