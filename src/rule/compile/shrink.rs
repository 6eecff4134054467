//! Shrinks a circuit by a random walk among the circuits that meet the same goal.
//!
//! A gate often matters for only some blocks, and then other wires can stand in for it. A move
//! replaces one gate by any other that serves, and drops the gates that nothing reads any more, so
//! the circuit never grows.

use super::net::{Goal, Net, Signal, evaluate, rewire, used};
use super::shuffler::Shuffler;
use super::split;
use crate::rule::program::{Circuit, Gate, Wire};
use crate::rule::truth::Truth;

/// The length of a walk: so many moves for each gate, up to a few milliseconds' worth.
const MOVES_PER_GATE: usize = 40;
const MAX_MOVES: usize = 1000;

/// Adds to `net` a wire that meets `goal` as `circuit` does, with as few gates or fewer.
pub fn shrink(net: &mut Net, circuit: &Circuit, goal: &Goal) -> Signal {
    let mut start = Net::default();
    for cell in 0..9 {
        start.alive(cell);
    }
    if circuit.gates.iter().any(|gate| matches!(gate, Gate::Total(_))) {
        start.totals();
    }
    let inputs = start.gates.len();
    let output = start.splice(&circuit.gates, circuit.outputs[0]).wire;
    let mut walk = Walk { gates: start.gates, signals: start.signals, inputs, output };

    let mut shuffler = Shuffler::default();
    for _ in 0..(MOVES_PER_GATE * (walk.gates.len() - inputs)).min(MAX_MOVES) {
        if walk.gates.len() > inputs {
            let target = inputs + shuffler.below(walk.gates.len() - inputs);
            walk.replace(target, goal, &mut shuffler);
        }
    }
    net.splice(&walk.gates, walk.output)
}

/// A circuit with the signal of wire i at index i. Its inputs come first.
struct Walk {
    gates: Vec<Gate>,
    signals: Vec<Signal>,
    inputs: usize,
    output: Wire,
}

fn index(wire: Wire) -> usize {
    wire.0.into()
}

impl Walk {
    fn replace(&mut self, target: usize, goal: &Goal, shuffler: &mut Shuffler) {
        // Flip the target, to see which gates depend on it and for which blocks the output does.
        let mut flipped: Vec<Truth> = self.signals.iter().map(|signal| signal.truth).collect();
        let mut depends = vec![false; self.gates.len()];
        flipped[target] = !flipped[target];
        depends[target] = true;
        for (i, &gate) in self.gates.iter().enumerate().skip(target + 1) {
            rewire(gate, |wire| {
                depends[i] |= depends[index(wire)];
                wire
            });
            if depends[i] {
                flipped[i] = evaluate(gate, |wire| flipped[index(wire)]);
            }
        }
        let noticed = flipped[index(self.output)] ^ self.signals[index(self.output)].truth;
        let part = Goal { truth: self.signals[target].truth, care: noticed & goal.care };

        let mut others = self.signals.clone();
        others.retain(|signal| !depends[index(signal.wire)]);
        shuffler.shuffle(&mut others);
        let stand_in = split::existing(&others, &part).map(|signal| signal.wire);
        if let Some(wire) = stand_in {
            let redirect = |read| if index(read) == target { wire } else { read };
            self.gates.iter_mut().for_each(|gate| *gate = rewire(*gate, redirect));
            self.output = redirect(self.output);
        } else {
            match split::one_gate(&others, &part) {
                Some(gate) if gate != self.gates[target] => self.gates[target] = gate,
                _ => return,
            }
        }

        // The target may now read later gates, so it and its dependants move to the end.
        let (mut order, last): (Vec<_>, Vec<_>) = (0..depends.len()).partition(|&i| !depends[i]);
        order.extend(last);
        self.keep(order.into_iter());
        let (used, inputs) = (used(&self.gates, [self.output]), self.inputs);
        self.keep((0..used.len()).filter(|&i| i < inputs || used[i]));
        self.signals.truncate(inputs);
        for (i, &gate) in self.gates.iter().enumerate().skip(inputs) {
            let truth = evaluate(gate, |wire| self.signals[index(wire)].truth);
            self.signals.push(Signal { wire: Wire(i as u16), truth });
        }
    }

    /// Keeps these gates, in this order.
    fn keep(&mut self, order: impl Iterator<Item = usize>) {
        let mut moved = vec![Wire(0); self.gates.len()];
        let renumber = |(new, old): (u16, usize)| {
            moved[old] = Wire(new);
            rewire(self.gates[old], |wire| moved[index(wire)])
        };
        self.gates = (0..).zip(order).map(renumber).collect();
        self.output = moved[index(self.output)];
    }
}
