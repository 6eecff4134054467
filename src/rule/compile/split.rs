//! A circuit for any function, by splitting it on one wire after another.
//!
//! The result is a decision diagram that shares more than equal nodes: a part is not split if a
//! wire that exists, or one gate on such wires, is right wherever that part is consulted.

use super::net::{Goal, Net, Signal};
use crate::rule::program::Gate;
use crate::rule::truth::Truth;

/// Builds `goal`, splitting on `pivots` in order. Together they must determine it.
pub fn build(net: &mut Net, pivots: &[Signal], goal: &Goal) -> Signal {
    if let Some(signal) = shortcut(net, goal) {
        return signal;
    }
    let (&pivot, rest) = pivots.split_first().expect("a goal that no pivot splits is constant");
    let (inside, outside) = (goal.within(pivot.truth), goal.within(!pivot.truth));
    if inside.care == Truth::NEVER || outside.care == Truth::NEVER {
        return build(net, rest, goal);
    }
    if outside.is_met_by(&Truth::NEVER) {
        let a = build(net, rest, &inside);
        return if goal.is_met_by(&a.truth) { a } else { net.and(pivot, a) };
    }
    let b = build(net, rest, &outside);
    if let Some(signal) = shortcut(net, goal) {
        return signal;
    }
    let a = build(net, rest, &inside);
    if goal.is_met_by(&a.truth) { a } else { net.select(pivot, a, b) }
}

/// Meets `goal` with what there is and at most one more gate, or with a constant.
fn shortcut(net: &mut Net, goal: &Goal) -> Option<Signal> {
    if let Some(signal) = existing(&net.signals, goal) {
        return Some(signal);
    }
    let gate = one_gate(&net.signals, goal)
        .or_else(|| goal.is_met_by(&Truth::ALWAYS).then(|| Gate::Not(net.zero().wire)))?;
    Some(net.apply(gate))
}

/// The first of `signals` that meets `goal`.
pub fn existing(signals: &[Signal], goal: &Goal) -> Option<Signal> {
    signals.iter().find(|signal| goal.is_met_by(&signal.truth)).copied()
}

/// A gate on `signals` that meets `goal`. Earlier signals are preferred.
pub fn one_gate(signals: &[Signal], goal: &Goal) -> Option<Gate> {
    if goal.is_met_by(&Truth::NEVER) {
        return Some(Gate::Zero);
    }
    let find = |goal: &Goal| existing(signals, goal).map(|signal| signal.wire);
    let opposite = Goal { truth: !goal.truth, care: goal.care };
    let with = |&Signal { wire: a, truth }: &Signal| {
        let (inside, outside) = (goal.within(truth), goal.within(!truth));
        let gate = if outside.is_met_by(&Truth::NEVER) {
            let and = find(&inside).map(|b| Gate::And(a, b));
            and.or_else(|| find(&opposite.within(truth)).map(|b| Gate::AndNot(a, b)))
        } else if inside.is_met_by(&Truth::ALWAYS) {
            find(&outside).map(|b| Gate::Or(a, b))
        } else {
            find(&outside).and_then(|c| Some(Gate::Select(a, find(&inside)?, c)))
        };
        let difference = Goal { truth: goal.truth ^ truth, care: goal.care };
        gate.or_else(|| find(&difference).map(|b| Gate::Xor(a, b)))
    };
    find(&opposite).map(Gate::Not).or_else(|| signals.iter().find_map(with))
}
