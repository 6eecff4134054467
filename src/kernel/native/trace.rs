//! Writes out what a circuit does to four rows, as operations on whole vectors.
//!
//! An operation is written when its value is first asked for, and only once. So the rows share their
//! sums and shifts, and whatever the circuit does not read is never computed.

use hashbrown::HashMap;

use crate::kernel::vector::Line;
use crate::rule::program::{Circuit, Gate, Wire};

/// What [`Operation::Constant`] reads, from the start of each: zeros, ones, and the orders of the next
/// and the previous lanes.
pub static CONSTANTS: [Line; 4] = [
    Line([0; 16]),
    Line([u32::MAX; 16]),
    Line([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0]),
    Line([15, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]),
];
pub const ZEROS: Operation = Constant(0);
pub const ONES: Operation = Constant(1);

/// The instruction set to compile for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Avx2,
    /// It has twice as many registers, twice as wide, and [`Operation::Gate`].
    Avx512,
}

impl Target {
    /// The octets in a vector.
    pub fn octets(self) -> usize {
        if self == Self::Avx2 { 1 } else { 2 }
    }

    /// The bytes in a vector.
    pub fn bytes(self) -> usize {
        32 * self.octets()
    }
}

/// How the rows lie in memory.
#[derive(Clone, Copy)]
pub enum Layout {
    /// Six rows of each plane, `pitch` vectors from the next plane's. The new ones replace the first four.
    Column { pitch: usize },
    /// A [`folded`](crate::kernel::folded) block, which slides `down` or up.
    Folded { down: bool },
}

/// The index of the operation that computes a vector.
pub type Value = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    /// The vector at this index of the rows.
    Row(usize),
    /// The vector at this index of [`CONSTANTS`].
    Constant(usize),
    And(Value, Value),
    Or(Value, Value),
    Xor(Value, Value),
    /// `!a & b`
    NotAnd(Value, Value),
    /// In each place, bit `4a + 2b + c` of this table.
    Gate([Value; 3], u8),
    /// The lanes of the second in the order of the first.
    Permute(Value, Value),
    /// The second octet of the first, and then the first of the second.
    Straddle(Value, Value),
    /// Moves the cells this many columns to the east, or if it is negative to the west.
    Shift(Value, i8),
    /// Writes a value to this index of the rows.
    Store(Value, usize),
}

use Operation::{And, Constant, NotAnd, Or, Permute, Row, Shift, Store, Straddle, Xor};

impl Operation {
    /// The values that it reads.
    pub fn inputs(self) -> impl Iterator<Item = Value> {
        let (inputs, count) = match self {
            Row(_) | Constant(_) => ([0; 3], 0),
            Shift(a, _) | Store(a, _) => ([a; 3], 1),
            And(a, b) | Or(a, b) | Xor(a, b) | NotAnd(a, b) | Permute(a, b) | Straddle(a, b) => {
                ([a, b, b], 2)
            }
            Self::Gate(inputs, _) => (inputs, 3),
        };
        inputs.into_iter().take(count)
    }
}

/// The operations that make four new rows. The stores come last, in the order of the rows.
pub fn rows(target: Target, circuit: &Circuit, layout: Layout) -> Vec<Operation> {
    let mut trace =
        Trace { target, circuit, layout, operations: Vec::new(), values: HashMap::new() };
    let mut stores = Vec::new();
    for y in (0..4).step_by(trace.rows_per_vector()) {
        let mut wires = vec![None; circuit.gates.len()];
        for (plane, &output) in circuit.outputs.iter().enumerate() {
            let mut value = trace.wire(output, y, &mut wires);
            if let Row(_) = trace.operations[value] {
                // An earlier store could overwrite the row itself.
                value = trace.value(Or(value, value));
            }
            stores.push(Store(value, trace.index(plane, y)));
        }
    }
    trace.operations.extend(stores);
    trace.operations
}

/// The operations so far. New row y is made from the old rows y, y + 1 and y + 2.
struct Trace<'a> {
    target: Target,
    circuit: &'a Circuit,
    layout: Layout,
    operations: Vec<Operation>,
    values: HashMap<Operation, Value>,
}

impl Trace<'_> {
    fn value(&mut self, operation: Operation) -> Value {
        *self.values.entry(operation).or_insert_with(|| {
            self.operations.push(operation);
            self.operations.len() - 1
        })
    }

    fn rows_per_vector(&self) -> usize {
        if let Layout::Folded { .. } = self.layout { self.target.octets() } else { 1 }
    }

    /// Where row `y` of `plane` is stored.
    fn index(&self, plane: usize, y: usize) -> usize {
        match self.layout {
            Layout::Column { pitch } => plane * pitch + y,
            Layout::Folded { .. } => (plane * 4 + y) / self.target.octets(),
        }
    }

    /// What `make` gives for old row `y`, from the index at which that is stored.
    fn old(&mut self, y: usize, make: impl Fn(&mut Self, usize) -> Value + Copy) -> Value {
        if !y.is_multiple_of(self.rows_per_vector()) {
            let operation = Straddle(self.old(y - 1, make), self.old(y + 1, make));
            return self.value(operation);
        }
        let (stored, order) = match (self.layout, y) {
            (Layout::Folded { down: true }, 0..2) => (y + 2, 3),
            (Layout::Folded { down: true }, _) => return make(self, y - 2),
            (Layout::Folded { down: false }, 4..) => (y - 4, 2),
            _ => return make(self, y),
        };
        let (order, value) = (self.value(Constant(order)), make(self, stored));
        self.value(Permute(order, value))
    }

    /// Brings the cells of `row` in `column` 0, 1 or 2 of each neighbourhood to where its result goes.
    fn column(&mut self, row: Value, column: u8) -> Value {
        let slide = match self.layout {
            Layout::Column { .. } => 0,
            Layout::Folded { down: true } => 1,
            Layout::Folded { down: false } => -1,
        };
        match slide + 1 - column as i8 {
            0 => row,
            shift => self.value(Shift(row, shift)),
        }
    }

    /// The cells in state 1 of the row that is stored at `y`.
    fn alive(&mut self, y: usize) -> Value {
        let first = self.value(Row(self.index(0, y)));
        (1..self.circuit.outputs.len()).fold(first, |alive, plane| {
            let higher = self.value(Row(self.index(plane, y)));
            self.value(NotAnd(higher, alive))
        })
    }

    /// The low or the `high` bit of `a + b + c`.
    fn add(&mut self, [a, b, c]: [Value; 3], high: bool) -> Value {
        let either = self.value(Xor(a, b));
        if !high {
            return self.value(Xor(either, c));
        }
        let carries = [And(a, b), And(either, c)].map(|carry| self.value(carry));
        self.value(Or(carries[0], carries[1]))
    }

    /// The two bits of the number of live cells in three columns of old row `y`.
    fn across(&mut self, y: usize) -> [Value; 2] {
        [false, true].map(|high| {
            self.old(y, |trace, y| {
                let alive = trace.alive(y);
                let columns = [0, 1, 2].map(|column| trace.column(alive, column));
                trace.add(columns, high)
            })
        })
    }

    /// One `bit` of the number of live cells around new row `y`.
    fn total(&mut self, y: usize, bit: u8) -> Value {
        if self.target == Target::Avx512 {
            return self.total_by_adders(y, bit);
        }
        // Rows 2i and 2i + 1 share the sum of the two old rows that both see.
        let (shared, third) = if y.is_multiple_of(2) { (y + 1, y) } else { (y, y + 2) };
        let [upper, lower, third] = [shared, shared + 1, third].map(|y| self.across(y));
        let ones = self.value(Xor(upper[0], lower[0]));
        if bit == 0 {
            return self.value(Xor(ones, third[0]));
        }
        let shared = [upper[1], lower[1], self.value(And(upper[0], lower[0]))];
        let twos = [self.add(shared, false), third[1], self.value(And(ones, third[0]))];
        if bit == 1 {
            return self.add(twos, false);
        }
        let (fours, carry) = (self.add(shared, true), self.add(twos, true));
        self.value(if bit == 2 { Xor(fours, carry) } else { And(fours, carry) })
    }

    /// The same where each bit of an adder is one gate, so that sharing saves nothing.
    fn total_by_adders(&mut self, y: usize, bit: u8) -> Value {
        let rows = [y, y + 1, y + 2].map(|y| self.across(y));
        let [ones, carry] = [false, true].map(|high| self.add(rows.map(|row| row[0]), high));
        let [twos, fours] = [false, true].map(|high| self.add(rows.map(|row| row[1]), high));
        let more = self.value(And(twos, carry));
        match bit {
            0 => ones,
            1 => self.value(Xor(twos, carry)),
            2 => self.value(Xor(fours, more)),
            _ => self.value(And(fours, more)),
        }
    }

    /// The value of `wire` in new row `y`, of which `wires` holds those that are known.
    fn wire(&mut self, wire: Wire, y: usize, wires: &mut [Option<Value>]) -> Value {
        if let Some(value) = wires[usize::from(wire.0)] {
            return value;
        }
        let value = match self.circuit.gates[usize::from(wire.0)] {
            Gate::Zero => self.value(ZEROS),
            Gate::Total(bit) => self.total(y, bit),
            Gate::Alive(cell) => {
                let row = self.old(y + usize::from(cell / 3), Self::alive);
                self.column(row, cell % 3)
            }
            Gate::State(bit) => {
                let row = self.old(y + 1, |trace, y| trace.value(Row(trace.index(bit.into(), y))));
                self.column(row, 1)
            }
            Gate::Not(a) => {
                let operation = Xor(self.wire(a, y, wires), self.value(ONES));
                self.value(operation)
            }
            Gate::And(a, b) => self.gate(And, [a, b], y, wires),
            Gate::Or(a, b) => self.gate(Or, [a, b], y, wires),
            Gate::Xor(a, b) => self.gate(Xor, [a, b], y, wires),
            Gate::AndNot(a, b) => self.gate(NotAnd, [b, a], y, wires),
            Gate::Select(test, then, otherwise) => {
                let differ = self.gate(Xor, [then, otherwise], y, wires);
                let test = self.wire(test, y, wires);
                let change = Xor(self.value(And(differ, test)), self.wire(otherwise, y, wires));
                self.value(change)
            }
        };
        wires[usize::from(wire.0)] = Some(value);
        value
    }

    fn gate(
        &mut self,
        operation: fn(Value, Value) -> Operation,
        inputs: [Wire; 2],
        y: usize,
        wires: &mut [Option<Value>],
    ) -> Value {
        let [a, b] = inputs.map(|wire| self.wire(wire, y, wires));
        self.value(operation(a, b))
    }
}
