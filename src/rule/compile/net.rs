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
    gates: Vec<Gate>,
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
        self.add(Gate::Zero, Truth::NEVER)
    }

    pub fn alive(&mut self, cell: u8) -> Signal {
        self.add(Gate::Alive(cell), Truth::bit(cell))
    }

    /// The centre, and the four bits of the block's total.
    pub fn totals(&mut self) -> [Signal; 5] {
        let mut total = |bit| {
            self.add(Gate::Total(bit), Truth::from_fn(|block| block.count_ones() >> bit & 1 == 1))
        };
        [total(0), total(1), total(2), total(3), self.alive(CENTRE)]
    }

    pub fn not(&mut self, a: Signal) -> Signal {
        self.add(Gate::Not(a.wire), !a.truth)
    }

    pub fn and(&mut self, a: Signal, b: Signal) -> Signal {
        self.add(Gate::And(a.wire, b.wire), a.truth & b.truth)
    }

    pub fn and_not(&mut self, a: Signal, b: Signal) -> Signal {
        self.add(Gate::AndNot(a.wire, b.wire), a.truth & !b.truth)
    }

    pub fn or(&mut self, a: Signal, b: Signal) -> Signal {
        self.add(Gate::Or(a.wire, b.wire), a.truth | b.truth)
    }

    pub fn xor(&mut self, a: Signal, b: Signal) -> Signal {
        self.add(Gate::Xor(a.wire, b.wire), a.truth ^ b.truth)
    }

    pub fn select(&mut self, a: Signal, b: Signal, c: Signal) -> Signal {
        self.add(Gate::Select(a.wire, b.wire, c.wire), a.truth & b.truth | !a.truth & c.truth)
    }

    /// Which gates `outputs` depend on.
    fn used(&self, outputs: &[Signal]) -> Vec<bool> {
        let mut used = vec![false; self.gates.len()];
        outputs.iter().for_each(|output| used[usize::from(output.wire.0)] = true);
        for (i, &gate) in self.gates.iter().enumerate().rev() {
            if used[i] {
                rewire(gate, |wire| {
                    used[usize::from(wire.0)] = true;
                    wire
                });
            }
        }
        used
    }

    /// The circuit for `outputs`, without the gates that they do not need.
    pub fn finish(&self, outputs: &[Signal]) -> Circuit {
        let (mut gates, mut moved) = (Vec::new(), Vec::new());
        for (&gate, used) in self.gates.iter().zip(self.used(outputs)) {
            moved.push(Wire(gates.len() as u16));
            if used {
                gates.push(rewire(gate, |wire| moved[usize::from(wire.0)]));
            }
        }
        let outputs = outputs.iter().map(|output| moved[usize::from(output.wire.0)]).collect();
        Circuit { gates, outputs }
    }

    /// About how many gates' worth of time the kernel takes for `outputs`.
    pub fn cost(&self, outputs: &[Signal]) -> usize {
        const COUNTING: usize = 5;
        let used = self.gates.iter().zip(self.used(outputs)).filter(|(_, used)| *used);
        let (mut gates, mut counts) = (0, false);
        for (gate, _) in used {
            match gate {
                Gate::Total(_) => counts = true,
                Gate::Alive(CENTRE) => {}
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
