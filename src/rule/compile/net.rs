//! A circuit under construction, in which the function of every wire is known.

use crate::rule::program::{Circuit, Gate, Wire};
use crate::rule::truth::{CENTRE, Truth};

/// A wire and the function that it carries.
#[derive(Clone, Copy, Debug)]
pub struct Signal {
    pub wire: Wire,
    pub truth: Truth,
}

/// A function to be built. Its value matters only where `care` holds.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    pub truth: Truth,
    pub care: Truth,
}

impl Goal {
    pub fn exactly(truth: Truth) -> Self {
        Self { truth, care: Truth::ALWAYS }
    }

    pub fn is_met_by(&self, truth: &Truth) -> bool {
        self.truth.matches(truth, &self.care)
    }

    /// The same goal, only where `region` holds.
    pub fn within(&self, region: Truth) -> Self {
        Self { truth: self.truth, care: self.care & region }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Net {
    pub gates: Vec<Gate>,
    /// The wires that new gates may read. No two carry the same function.
    pub signals: Vec<Signal>,
}

impl Net {
    /// The wire that carries `truth`, driven by `gate` unless there already is one.
    pub fn add(&mut self, gate: Gate, truth: Truth) -> Signal {
        if let Some(known) = self.signals.iter().find(|signal| signal.truth == truth) {
            return *known;
        }
        let signal = Signal { wire: Wire(self.gates.len() as u16), truth };
        self.gates.push(gate);
        self.signals.push(signal);
        signal
    }

    pub fn zero(&mut self) -> Signal {
        self.apply(Gate::Zero)
    }

    pub fn alive(&mut self, cell: u8) -> Signal {
        self.apply(Gate::Alive(cell))
    }

    /// The centre, and the four bits of the block's total.
    pub fn totals(&mut self) -> [Signal; 5] {
        use Gate::{Alive, Total};
        [Total(0), Total(1), Total(2), Total(3), Alive(CENTRE)].map(|gate| self.apply(gate))
    }

    pub fn not(&mut self, a: Signal) -> Signal {
        self.apply(Gate::Not(a.wire))
    }

    pub fn and(&mut self, a: Signal, b: Signal) -> Signal {
        self.apply(Gate::And(a.wire, b.wire))
    }

    pub fn and_not(&mut self, a: Signal, b: Signal) -> Signal {
        self.apply(Gate::AndNot(a.wire, b.wire))
    }

    pub fn or(&mut self, a: Signal, b: Signal) -> Signal {
        self.apply(Gate::Or(a.wire, b.wire))
    }

    pub fn xor(&mut self, a: Signal, b: Signal) -> Signal {
        self.apply(Gate::Xor(a.wire, b.wire))
    }

    pub fn select(&mut self, a: Signal, b: Signal, c: Signal) -> Signal {
        self.apply(Gate::Select(a.wire, b.wire, c.wire))
    }

    /// Adds a gate on wires that new gates may read, or an input of the first stage.
    pub fn apply(&mut self, gate: Gate) -> Signal {
        let truth = |wire| self.signals.iter().find(|signal| signal.wire == wire).map(|s| s.truth);
        self.add(gate, evaluate(gate, |wire| truth(wire).expect("the wire is of this stage")))
    }

    /// Copies in a circuit of the first stage.
    pub fn splice(&mut self, gates: &[Gate], output: Wire) -> Signal {
        let mut moved: Vec<Signal> = Vec::new();
        for &gate in gates {
            moved.push(self.apply(rewire(gate, |wire| moved[usize::from(wire.0)].wire)));
        }
        moved[usize::from(output.0)]
    }

    /// The circuit for `outputs`, without the gates that they do not need.
    pub fn finish(&self, outputs: &[Signal]) -> Circuit {
        let (mut gates, mut moved) = (Vec::new(), Vec::new());
        for (&gate, used) in
            self.gates.iter().zip(used(&self.gates, outputs.iter().map(|output| output.wire)))
        {
            moved.push(Wire(gates.len() as u16));
            if used {
                gates.push(rewire(gate, |wire| moved[usize::from(wire.0)]));
            }
        }
        let outputs = outputs.iter().map(|output| moved[usize::from(output.wire.0)]).collect();
        Circuit { gates, outputs }
    }

    /// About how many gates' worth of time the kernel takes for `outputs`. Cells and state bits
    /// cost nothing, since it reads them in place.
    pub fn cost(&self, outputs: &[Signal]) -> usize {
        const COUNTING: usize = 5;
        let used = self
            .gates
            .iter()
            .zip(used(&self.gates, outputs.iter().map(|output| output.wire)))
            .filter(|(_, used)| *used);
        let (mut gates, mut counts) = (0, false);
        for (gate, _) in used {
            match gate {
                Gate::Total(_) => counts = true,
                Gate::Alive(_) | Gate::State(_) => {}
                _ => gates += 1,
            }
        }
        gates + if counts { COUNTING } else { 0 }
    }
}

/// `gate` with each wire that it reads passed through `f`.
pub fn rewire(gate: Gate, mut f: impl FnMut(Wire) -> Wire) -> Gate {
    match gate {
        Gate::Zero | Gate::Alive(_) | Gate::Total(_) | Gate::State(_) => gate,
        Gate::Not(a) => Gate::Not(f(a)),
        Gate::And(a, b) => Gate::And(f(a), f(b)),
        Gate::AndNot(a, b) => Gate::AndNot(f(a), f(b)),
        Gate::Or(a, b) => Gate::Or(f(a), f(b)),
        Gate::Xor(a, b) => Gate::Xor(f(a), f(b)),
        Gate::Select(a, b, c) => Gate::Select(f(a), f(b), f(c)),
    }
}

/// Which gates `outputs` depend on.
pub fn used(gates: &[Gate], outputs: impl IntoIterator<Item = Wire>) -> Vec<bool> {
    let mut used = vec![false; gates.len()];
    outputs.into_iter().for_each(|output| used[usize::from(output.0)] = true);
    for (i, &gate) in gates.iter().enumerate().rev() {
        if used[i] {
            rewire(gate, |wire| {
                used[usize::from(wire.0)] = true;
                wire
            });
        }
    }
    used
}

/// The function that `gate` computes, given those of the wires.
pub fn evaluate(gate: Gate, truth: impl Fn(Wire) -> Truth) -> Truth {
    match gate {
        Gate::Zero => Truth::NEVER,
        Gate::Alive(bit) | Gate::State(bit) => Truth::bit(bit),
        Gate::Total(bit) => Truth::from_fn(|block| block.count_ones() >> bit & 1 == 1),
        Gate::Not(a) => !truth(a),
        Gate::And(a, b) => truth(a) & truth(b),
        Gate::AndNot(a, b) => truth(a) & !truth(b),
        Gate::Or(a, b) => truth(a) | truth(b),
        Gate::Xor(a, b) => truth(a) ^ truth(b),
        Gate::Select(a, b, c) => truth(a) & truth(b) | !truth(a) & truth(c),
    }
}
