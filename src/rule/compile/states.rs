//! The second stage of a circuit with more than two states.
//!
//! The first stage answers a few questions about the block's live cells. From there on a wire is a
//! function of the centre's state, in the low bits of its argument, and of those answers above it.

use super::net::{Goal, Net, Signal};
use super::{Effort, draft, formula, split};
use crate::rule::program::{Circuit, DecisionTree, Gate};
use crate::rule::truth::{CENTRE, Truth, cells};

fn planes(states: u16) -> u8 {
    states.next_power_of_two().ilog2() as u8
}

/// Starts the second stage. Returns the bits of the centre's state, then `answers`.
fn second_stage(net: &mut Net, planes: u8, answers: &[Signal]) -> Vec<Signal> {
    let renamed = |(bit, answer): (u8, &Signal)| Signal { truth: Truth::bit(bit), ..*answer };
    let answers: Vec<_> = (planes..).zip(answers).map(renamed).collect();
    net.signals.clone_from(&answers);
    // The kernel has this at hand.
    net.add(Gate::Alive(CENTRE), Truth::from_fn(|point| point % (1 << planes) == 1));
    let bits = (0..planes).map(|bit| net.add(Gate::State(bit), Truth::bit(bit)));
    bits.collect::<Vec<_>>().into_iter().chain(answers).collect()
}

/// The cheapest circuit found for the bits of `next`, which takes a state and the answers, and
/// returns `None` if they never occur together.
fn search(
    net: &Net,
    inputs: &[Signal],
    states: u16,
    effort: Effort,
    next: impl Fn(u8, usize) -> Option<u8>,
) -> (usize, Circuit) {
    let planes = planes(states);
    let results: [Option<u8>; 512] = std::array::from_fn(|point| {
        let state = point % (1 << planes);
        let exists = state < states.into() && point >> inputs.len() == 0;
        exists.then(|| next(state as u8, point >> planes)).flatten()
    });
    let care = Truth::from_fn(|point| results[point].is_some());
    let goal = |bit: u8| {
        let truth = Truth::from_fn(|point| results[point].is_some_and(|next| next >> bit & 1 == 1));
        Goal { truth, care }
    };
    let goals: Vec<_> = (0..planes).map(goal).collect();
    if effort == Effort::Draft {
        let mut net = net.clone();
        let outputs = Vec::from_iter(goals.iter().map(|goal| draft::build(&mut net, inputs, goal)));
        return (net.cost(&outputs), net.finish(&outputs));
    }
    let attempt = |way: u8| {
        let (mut net, mut pivots, mut goals) = (net.clone(), inputs.to_vec(), goals.clone());
        let (high_pivots_first, high_bits_first) = (way & 1 != 0, way & 2 != 0);
        if high_pivots_first {
            pivots.reverse();
        }
        if high_bits_first {
            goals.reverse();
        }
        let by_formula = way == 4 && inputs.len() <= formula::MAX_INPUTS;
        let build = |goal| {
            let formula = by_formula.then(|| formula::build(&mut net, inputs, goal)).flatten();
            formula.unwrap_or_else(|| split::build(&mut net, &pivots, goal))
        };
        let mut outputs: Vec<_> = goals.iter().map(build).collect();
        if high_bits_first {
            outputs.reverse();
        }
        (net.cost(&outputs), net.finish(&outputs))
    };
    (1..5).map(attempt).fold(attempt(0), |best, other| if other.0 < best.0 { other } else { best })
}

/// The circuit of a Generations rule.
pub(super) fn generations(lives: Truth, states: u16, effort: Effort) -> Circuit {
    let mut net = Net::default();
    let answer = effort.first_stage(&mut net, &Goal::exactly(lives));
    let inputs = second_stage(&mut net, planes(states), &[answer]);
    let never_survives = lives & Truth::bit(CENTRE) == Truth::NEVER;
    let searched = (states <= 16).then(|| {
        search(&net, &inputs, states, effort, |state, lives| match (state, lives) {
            (1, 1) if never_survives => None,
            (0 | 1, 1) => Some(1),
            (0, _) => Some(0),
            _ => Some((state + 1) % states as u8),
        })
    });
    let outputs = counter(&mut net, &inputs, states);
    match searched {
        Some((cost, circuit)) if cost < net.cost(&outputs) => circuit,
        _ => net.finish(&outputs),
    }
}

/// Generations by a ripple counter. `inputs` are the state's bits, then whether the centre lives.
fn counter(net: &mut Net, inputs: &[Signal], states: u16) -> Vec<Signal> {
    let (bits, lives) = (&inputs[..inputs.len() - 1], inputs[inputs.len() - 1]);
    let mut sums = vec![net.not(bits[0])];
    let mut carry = bits[0];
    for &bit in &bits[1..] {
        sums.push(net.xor(bit, carry));
        carry = net.and(bit, carry);
    }
    // The last state is the only one with all of its bits, and the sum there is `states`.
    let of_last = (0..bits.len()).filter(|bit| (states - 1) >> bit & 1 == 1).map(|bit| bits[bit]);
    let is_last = of_last.fold(bits[bits.len() - 1], |all, bit| net.and(all, bit));
    for bit in (0..bits.len()).filter(|bit| states >> bit & 1 == 1) {
        sums[bit] = net.and_not(sums[bit], is_last);
    }
    let is_dying = bits[2..].iter().fold(bits[1], |any, &bit| net.or(any, bit));
    let starts_dying = net.and_not(bits[0], lives);
    sums[0] = net.select(is_dying, sums[0], lives);
    sums[1] = net.select(is_dying, sums[1], starts_dying);
    sums
}

/// Each bit of the state that follows `state`, as a function of the live neighbours.
pub fn next_bits(diagram: &DecisionTree, state: u8) -> Vec<Truth> {
    let next: [u8; 512] = std::array::from_fn(|block| {
        let mut cells = cells(block);
        cells[usize::from(CENTRE)] = state;
        diagram.next(&cells)
    });
    let bit = |bit| Truth::from_fn(|block| next[block] >> bit & 1 == 1);
    (0..planes(diagram.states)).map(bit).collect()
}

/// A table that sees only which neighbours are alive, as what its states ask about them.
#[derive(Debug, PartialEq, Eq)]
pub struct Questions {
    /// Those that dead centres ask, and those that live ones do. One wire answers the nth of each. A
    /// question is put so that the answer is no when there are no neighbours.
    asked: [Vec<Truth>; 2],
    /// For each state and bit: its value with no neighbours, and the question that flips it.
    recipes: Vec<Vec<(bool, Option<usize>)>>,
}

impl Questions {
    /// `None` if the table sees more, or asks too much for the second stage.
    pub fn of(diagram: &DecisionTree) -> Option<Self> {
        if !diagram.sees_only_live_neighbours() {
            return None;
        }
        let mut questions = Self { asked: Default::default(), recipes: Vec::new() };
        for state in 0..diagram.states {
            let asked = &mut questions.asked[usize::from(state == 1)];
            let recipe = |bit: Truth| {
                let question = if bit.get(0) { !bit } else { bit };
                if question != Truth::NEVER && !asked.contains(&question) {
                    asked.push(question);
                }
                (bit.get(0), asked.iter().position(|known| *known == question))
            };
            let recipes = next_bits(diagram, state as u8).into_iter().map(recipe).collect();
            questions.recipes.push(recipes);
        }
        (usize::from(planes(diagram.states)) + questions.count() <= 9).then_some(questions)
    }

    fn count(&self) -> usize {
        self.asked[0].len().max(self.asked[1].len())
    }

    pub(super) fn circuit(&self, effort: Effort) -> Circuit {
        let states = self.recipes.len() as u16;
        let mut net = Net::default();
        let answer = |i: usize| {
            let mut goal = Goal { truth: Truth::NEVER, care: Truth::NEVER };
            for (asked, centre) in self.asked.iter().zip([!Truth::bit(CENTRE), Truth::bit(CENTRE)])
            {
                if let Some(&question) = asked.get(i) {
                    goal = Goal { truth: goal.truth | question & centre, care: goal.care | centre };
                }
            }
            effort.first_stage(&mut net, &goal)
        };
        let answers: Vec<_> = (0..self.count()).map(answer).collect();
        let inputs = second_stage(&mut net, planes(states), &answers);
        let (_, circuit) = search(&net, &inputs, states, effort, |state, answers| {
            Some(self.recipes[usize::from(state)].iter().rev().fold(
                0,
                |next, &(alone, question)| {
                    next << 1 | u8::from(alone ^ question.is_some_and(|i| answers >> i & 1 == 1))
                },
            ))
        });
        circuit
    }
}
