//! Turns a circuit into instructions for a machine with one accumulator, a strip of rows tall.
//!
//! Working memory is one array of vectors. It starts with sheets as tall as a block: the state's
//! planes, then what the circuit may ask about the neighbourhood. After them come the registers,
//! each as tall as a strip and reused once its wire is dead, so that all of it stays in cache.

use crate::rule::program::{Circuit, Gate, Wire};

/// The rows that one gate handles at a time: a folded block, in eight registers of 128 bits.
pub const STRIP: usize = 4;
/// The spare rows at the top of a sheet, and the most by which work may start further down.
pub const TOP: usize = 16;
/// The rows of a sheet: a 64x64 square, and room for a last strip that overhangs it. Eight folded
/// blocks with their margins take less.
pub const SHEET: usize = TOP + 64 + 2 * STRIP + 1;
/// The sheets after the planes: three of live cells, and the four bits of the totals.
const NEIGHBOURHOOD_SHEETS: usize = 7;

/// A strip in working memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    row: u32,
    /// All ones for a sheet, where the strip moves down the block, and zero for a register.
    follows: u32,
}

impl Place {
    /// A sheet from row `down` of the three that make a new row. The new row replaces row 0.
    fn sheet(index: usize, down: u8) -> Self {
        Self { row: (index * SHEET) as u32 + u32::from(down), follows: !0 }
    }

    fn is_register(self) -> bool {
        self.follows == 0
    }

    /// Its first row while the strip at `y` is worked on.
    #[inline(always)]
    pub fn start(self, y: u32) -> usize {
        self.row as usize + (y & self.follows) as usize
    }
}

/// What becomes of the accumulator `x`, given the operands `a` and `b`.
#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Zero,
    /// `x`
    Keep,
    Not,
    And,
    Or,
    Xor,
    /// `x & !a`
    AndNot,
    /// `!x & a`
    NotAnd,
    /// `if x { a } else { b }`
    Choose,
    /// `if a { x } else { b }`
    Then,
    /// `if a { b } else { x }`
    Else,
}

/// Loads the accumulator if it must, operates on it, and stores it if it must.
#[derive(Debug)]
pub struct Instruction {
    pub load: Option<Place>,
    pub operation: Operation,
    pub operands: [Place; 2],
    pub store: Option<Place>,
}

/// A circuit with a place for every wire that needs one.
#[derive(Debug)]
pub struct Routine {
    pub planes: usize,
    pub instructions: Vec<Instruction>,
    /// Which sheets it reads: the live cells, those beside them, and the totals.
    pub needs_alive: bool,
    pub needs_sides: bool,
    pub needs_totals: bool,
    /// The number of vectors of working memory that it needs.
    pub rows: usize,
}

impl Routine {
    pub fn new(circuit: &Circuit) -> Self {
        let planes = circuit.outputs.len();
        let places: Vec<_> = circuit.gates.iter().map(|&gate| on_sheet(gate, planes)).collect();
        let order = schedule(circuit, &places);
        let steps = steps(circuit, &order);

        let mut last_read = vec![None; places.len()];
        for (at, step) in steps.iter().enumerate() {
            for wire in step.reads() {
                last_read[index(wire)] = Some(at);
            }
        }
        // The planes are overwritten only at the end, so outputs wait in registers. A sole output
        // that is the last wire needs none.
        let ends_with_output = planes == 1 && order.last() == circuit.outputs.first();
        if !ends_with_output {
            for &wire in &circuit.outputs {
                last_read[index(wire)] = Some(usize::MAX);
            }
        }

        let mut writer = Writer {
            places,
            last_read,
            free: Vec::new(),
            rows: (planes + NEIGHBOURHOOD_SHEETS) * SHEET,
            instructions: Vec::new(),
        };
        for (at, step) in steps.iter().enumerate() {
            writer.compute(at, step);
        }
        match writer.instructions.last_mut() {
            Some(last) if ends_with_output => last.store = Some(Place::sheet(0, 0)),
            _ => writer.store_outputs(&circuit.outputs),
        }

        let uses = |test: fn(&Gate) -> bool| circuit.gates.iter().any(test);
        Self {
            planes,
            instructions: writer.instructions,
            needs_alive: planes > 1 || uses(|gate| matches!(gate, Gate::Alive(cell) if *cell != 4)),
            needs_sides: uses(|gate| matches!(gate, Gate::Alive(cell) if cell % 3 != 1)),
            needs_totals: uses(|gate| matches!(gate, Gate::Total(_))),
            rows: writer.rows,
        }
    }
}

fn index(wire: Wire) -> usize {
    usize::from(wire.0)
}

/// An [`Instruction`] whose wires have no places yet.
struct Step {
    result: Wire,
    load: Option<Wire>,
    operation: Operation,
    operands: Vec<Wire>,
}

impl Step {
    fn reads(&self) -> impl Iterator<Item = Wire> {
        self.load.iter().chain(&self.operands).copied()
    }
}

/// The steps that compute the wires in this `order`.
fn steps(circuit: &Circuit, order: &[Wire]) -> Vec<Step> {
    let mut steps = Vec::new();
    let mut held = None;
    for &result in order {
        let (operation, first, operands) = decode(circuit.gates[index(result)], held);
        let load = if first == held { None } else { first };
        steps.push(Step { result, load, operation, operands });
        held = Some(result);
    }
    steps
}

/// Gives wires their registers, and writes the instructions.
struct Writer {
    /// Where each wire lies, if it is an input or was stored.
    places: Vec<Option<Place>>,
    /// The last step that reads each wire from memory.
    last_read: Vec<Option<usize>>,
    /// The registers whose wires are dead.
    free: Vec<Place>,
    /// The working memory so far.
    rows: usize,
    instructions: Vec<Instruction>,
}

impl Writer {
    fn compute(&mut self, at: usize, step: &Step) {
        let load = step.load.map(|wire| self.place(wire));
        let mut operands = [Place::default(); 2];
        for (operand, &wire) in operands.iter_mut().zip(&step.operands) {
            *operand = self.place(wire);
        }
        // An instruction reads before it stores, so its result may take an operand's register.
        for wire in step.reads() {
            let place = self.place(wire);
            let is_dead = self.last_read[index(wire)] == Some(at);
            if is_dead && place.is_register() && !self.free.contains(&place) {
                self.free.push(place);
            }
        }
        let is_read_later = self.last_read[index(step.result)].is_some();
        let store = if is_read_later { Some(self.register()) } else { None };
        self.places[index(step.result)] = store;
        self.instructions.push(Instruction { load, operation: step.operation, operands, store });
    }

    fn store_outputs(&mut self, outputs: &[Wire]) {
        let mut sources = Vec::from_iter(outputs.iter().map(|&wire| self.place(wire)));
        // An output that is just an input may lie on a plane that is about to be overwritten.
        for source in sources.iter_mut().filter(|source| !source.is_register()) {
            let saved = self.register();
            self.copy(*source, saved);
            *source = saved;
        }
        for (plane, source) in sources.into_iter().enumerate() {
            self.copy(source, Place::sheet(plane, 0));
        }
    }

    fn copy(&mut self, from: Place, to: Place) {
        self.instructions.push(Instruction {
            load: Some(from),
            operation: Operation::Keep,
            operands: Default::default(),
            store: Some(to),
        });
    }

    fn place(&self, wire: Wire) -> Place {
        let place = self.places[index(wire)];
        debug_assert!(place.is_some(), "a wire is stored before it is read");
        place.unwrap_or_default()
    }

    fn register(&mut self) -> Place {
        if let Some(register) = self.free.pop() {
            return register;
        }
        let register = Place { row: self.rows as u32, follows: 0 };
        self.rows += STRIP;
        register
    }
}

/// Where a gate's value lies ready, if it is an input.
fn on_sheet(gate: Gate, planes: usize) -> Option<Place> {
    match gate {
        Gate::State(bit) => Some(Place::sheet(bit.into(), 1)),
        Gate::Alive(4) if planes == 1 => Some(Place::sheet(0, 1)),
        Gate::Alive(cell) => Some(Place::sheet(planes + usize::from(cell % 3), cell / 3)),
        Gate::Total(bit) => Some(Place::sheet(planes + 3 + usize::from(bit), 1)),
        _ => None,
    }
}

/// The gates that are not inputs, depth first, so that most come right after one of their operands.
fn schedule(circuit: &Circuit, inputs: &[Option<Place>]) -> Vec<Wire> {
    let mut done = Vec::from_iter(inputs.iter().map(Option::is_some));
    let mut order = Vec::new();
    let mut stack = circuit.outputs.clone();
    while let Some(&wire) = stack.last() {
        let (_, first, operands) = decode(circuit.gates[index(wire)], None);
        if let Some(operand) = first.into_iter().chain(operands).find(|&it| !done[index(it)]) {
            stack.push(operand);
            continue;
        }
        stack.pop();
        if !done[index(wire)] {
            done[index(wire)] = true;
            order.push(wire);
        }
    }
    order
}

/// How to compute a gate while the accumulator has `held`: the operation, the wire that it needs in
/// the accumulator, and its operands.
fn decode(gate: Gate, held: Option<Wire>) -> (Operation, Option<Wire>, Vec<Wire>) {
    let either_way = |operation, a, b| {
        if held == Some(b) { (operation, Some(b), vec![a]) } else { (operation, Some(a), vec![b]) }
    };
    match gate {
        Gate::Zero | Gate::Alive(_) | Gate::Total(_) | Gate::State(_) => {
            (Operation::Zero, None, vec![])
        }
        Gate::Not(a) => (Operation::Not, Some(a), vec![]),
        Gate::And(a, b) => either_way(Operation::And, a, b),
        Gate::Or(a, b) => either_way(Operation::Or, a, b),
        Gate::Xor(a, b) => either_way(Operation::Xor, a, b),
        Gate::AndNot(a, b) if held == Some(b) => (Operation::NotAnd, held, vec![a]),
        Gate::AndNot(a, b) => (Operation::AndNot, Some(a), vec![b]),
        Gate::Select(a, b, c) if held == Some(b) => (Operation::Then, held, vec![a, c]),
        Gate::Select(a, b, c) if held == Some(c) => (Operation::Else, held, vec![a, b]),
        Gate::Select(a, b, c) => (Operation::Choose, Some(a), vec![b, c]),
    }
}
