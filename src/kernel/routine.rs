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
        let index = |wire: Wire| usize::from(wire.0);
        let mut places: Vec<_> = circuit.gates.iter().map(|&gate| on_sheet(gate, planes)).collect();
        let order = schedule(circuit, &places);

        // Each step's operation, the wire that it wants in the accumulator, and its operands.
        let previous = std::iter::once(None).chain(order.iter().copied().map(Some));
        let steps: Vec<_> = order
            .iter()
            .zip(previous)
            .map(|(&wire, held)| {
                let (operation, first, operands) = decode(circuit.gates[index(wire)], held);
                (wire, operation, first.filter(|&first| Some(first) != held), operands)
            })
            .collect();
        let mut last_read = vec![None; places.len()];
        for (at, (_, _, load, operands)) in steps.iter().enumerate() {
            load.iter().chain(operands).for_each(|&wire| last_read[index(wire)] = Some(at));
        }
        // The planes are overwritten only at the end, so outputs wait in registers. A sole output
        // is the last wire, and needs none.
        let direct = planes == 1 && order.last() == circuit.outputs.first();
        for &wire in circuit.outputs.iter().filter(|_| !direct) {
            last_read[index(wire)] = Some(usize::MAX);
        }

        let (mut rows, mut free) = ((planes + 7) * SHEET, Vec::new());
        let mut register = |free: &mut Vec<Place>| {
            free.pop().unwrap_or_else(|| {
                rows += STRIP;
                Place { row: (rows - STRIP) as u32, follows: 0 }
            })
        };
        let mut instructions = Vec::new();
        for (at, (wire, operation, load, operands)) in steps.into_iter().enumerate() {
            let place = |wire: Wire| places[index(wire)].unwrap_or_default();
            for dead in
                load.iter().chain(&operands).filter(|&&wire| last_read[index(wire)] == Some(at))
            {
                if place(*dead).follows == 0 && !free.contains(&place(*dead)) {
                    free.push(place(*dead));
                }
            }
            let operands =
                [0, 1].map(|at| operands.get(at).copied().map(place).unwrap_or_default());
            let (load, store) =
                (load.map(place), last_read[index(wire)].map(|_| register(&mut free)));
            places[index(wire)] = store;
            instructions.push(Instruction { load, operation, operands, store });
        }

        let copy = |load, store| Instruction {
            load,
            operation: Operation::Keep,
            operands: Default::default(),
            store: Some(store),
        };
        if let (true, Some(last)) = (direct, instructions.last_mut()) {
            last.store = Some(Place::sheet(0, 0));
        } else {
            let mut outputs =
                Vec::from_iter(circuit.outputs.iter().map(|&wire| places[index(wire)]));
            for output in outputs.iter_mut().filter(|place| place.is_some_and(|it| it.follows != 0))
            {
                let saved = register(&mut free);
                instructions.push(copy(output.replace(saved), saved));
            }
            instructions.extend(
                (0..planes).zip(outputs).map(|(plane, load)| copy(load, Place::sheet(plane, 0))),
            );
        }
        let uses = |test: fn(&Gate) -> bool| circuit.gates.iter().any(test);
        Self {
            planes,
            instructions,
            needs_alive: planes > 1 || uses(|gate| matches!(gate, Gate::Alive(cell) if *cell != 4)),
            needs_sides: uses(|gate| matches!(gate, Gate::Alive(cell) if cell % 3 != 1)),
            needs_totals: uses(|gate| matches!(gate, Gate::Total(_))),
            rows,
        }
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
    let (mut done, mut order) = (Vec::from_iter(inputs.iter().map(Option::is_some)), Vec::new());
    let mut stack = circuit.outputs.clone();
    while let Some(&wire) = stack.last() {
        let (_, first, operands) = decode(circuit.gates[usize::from(wire.0)], None);
        match first.into_iter().chain(operands).find(|wire| !done[usize::from(wire.0)]) {
            Some(operand) => stack.push(operand),
            None => {
                stack.pop();
                order.extend(
                    (!std::mem::replace(&mut done[usize::from(wire.0)], true)).then_some(wire),
                );
            }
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
