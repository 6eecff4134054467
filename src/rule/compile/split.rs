//! A circuit for any function, by splitting it on one wire after another.
//!
//! The result is a decision diagram that shares more than equal nodes: a part is not split if a
//! wire that exists, or one gate on such wires, is right wherever that part is consulted.

use super::net::{Goal, Net, Signal};
use crate::rule::truth::Truth;

/// Builds `goal`, splitting on `pivots` in order. Together they must determine it.
pub fn build(net: &mut Net, pivots: &[Signal], goal: &Goal) -> Signal {
    if let Some(signal) = existing(net, goal).or_else(|| one_gate(net, goal)) {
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
    if let Some(signal) = existing(net, goal).or_else(|| one_gate(net, goal)) {
        return signal;
    }
    let a = build(net, rest, &inside);
    if goal.is_met_by(&a.truth) { a } else { net.select(pivot, a, b) }
}

fn existing(net: &Net, goal: &Goal) -> Option<Signal> {
    net.signals.iter().find(|signal| goal.is_met_by(&signal.truth)).copied()
}

/// Meets `goal` with one more gate, if that can be done.
fn one_gate(net: &mut Net, goal: &Goal) -> Option<Signal> {
    if goal.is_met_by(&Truth::NEVER) {
        return Some(net.zero());
    }
    let opposite = Goal { truth: !goal.truth, care: goal.care };
    if let Some(a) = existing(net, &opposite) {
        return Some(net.not(a));
    }
    if goal.is_met_by(&Truth::ALWAYS) {
        let zero = net.zero();
        return Some(net.not(zero));
    }
    for i in 0..net.signals.len() {
        let a = net.signals[i];
        let (inside, outside) = (goal.within(a.truth), goal.within(!a.truth));
        if outside.is_met_by(&Truth::NEVER) {
            if let Some(b) = existing(net, &inside) {
                return Some(net.and(a, b));
            }
            if let Some(b) = existing(net, &opposite.within(a.truth)) {
                return Some(net.and_not(a, b));
            }
        } else if let Some(c) = existing(net, &outside) {
            if inside.is_met_by(&Truth::ALWAYS) {
                return Some(net.or(a, c));
            }
            if let Some(b) = existing(net, &inside) {
                return Some(net.select(a, b, c));
            }
        }
        if let Some(b) = existing(net, &Goal { truth: goal.truth ^ a.truth, care: goal.care }) {
            return Some(net.xor(a, b));
        }
    }
    None
}
