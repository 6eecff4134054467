//! Interprets a rule's circuit, each gate on a strip of rows at a time.
//!
//! Working memory is one array of vectors. It starts with sheets as tall as a block: the state's
//! planes, then what the circuit may ask about the neighbourhood. After them come the registers,
//! each as tall as a strip and reused once its wire is dead, so that all of it stays in cache.

use std::ops::Range;

use super::lanes::{Lanes, Word, add, keep_rows_apart};
use crate::rule::program::{Circuit, Gate, Wire};

/// The rows that one gate handles at a time.
const STRIP: usize = 8;
/// The rows of a sheet: the tallest block, and room for a last strip that overhangs it.
const SHEET: usize = 64 + STRIP + 1;

/// Where the sheet of one bit of the state starts.
pub fn state_row(plane: usize) -> usize {
    plane * SHEET
}

/// A strip in working memory.
#[derive(Clone, Copy, Debug, Default)]
struct Place {
    row: usize,
    /// All ones for a sheet, where the strip moves down the block, and zero for a register.
    follows: usize,
}

#[derive(Clone, Copy, Debug)]
enum Operation {
    Zero,
    Not,
    And,
    AndNot,
    Or,
    Xor,
    Select,
    Copy,
}

#[derive(Debug)]
struct Instruction {
    operation: Operation,
    inputs: [Place; 3],
    output: Place,
}

/// A circuit with a place for every wire.
#[derive(Debug)]
pub struct Routine {
    planes: usize,
    instructions: Vec<Instruction>,
    needs_totals: bool,
    needs_sides: bool,
    rows: usize,
}

impl Routine {
    pub fn new(circuit: &Circuit) -> Self {
        let planes = circuit.outputs.len();
        let sheet = |index: usize| Place { row: state_row(index), follows: !0 };
        let mut last_use = vec![0; circuit.gates.len()];
        for (index, &gate) in circuit.gates.iter().enumerate() {
            decode(gate).1.iter().for_each(|wire| last_use[usize::from(wire.0)] = index);
        }
        circuit.outputs.iter().for_each(|wire| last_use[usize::from(wire.0)] = usize::MAX);

        let mut rows = state_row(planes + 7);
        let mut free = Vec::new();
        let mut places: Vec<Place> = Vec::new();
        let mut instructions = Vec::new();
        for (index, &gate) in circuit.gates.iter().enumerate() {
            let (operation, wires) = decode(gate);
            let mut inputs = [Place::default(); 3];
            for (input, wire) in inputs.iter_mut().zip(wires) {
                let wire = usize::from(wire.0);
                *input = places[wire];
                if last_use[wire] == index && input.follows == 0 && !free.contains(&input.row) {
                    free.push(input.row);
                }
            }
            let on_sheet = match gate {
                Gate::Alive(cell) => {
                    let Place { row, follows } = sheet(planes + usize::from(cell % 3));
                    Some(Place { row: row + usize::from(cell / 3) - 1, follows })
                }
                Gate::Total(bit) => Some(sheet(planes + 3 + usize::from(bit))),
                Gate::State(bit) => {
                    // An output must not read a plane that an earlier output has overwritten.
                    inputs[0] = sheet(usize::from(bit));
                    (last_use[index] != usize::MAX).then_some(inputs[0])
                }
                _ => None,
            };
            places.push(on_sheet.unwrap_or_else(|| {
                let row = free.pop().unwrap_or_else(|| {
                    rows += STRIP;
                    rows - STRIP
                });
                let output = Place { row, follows: 0 };
                instructions.push(Instruction { operation, inputs, output });
                output
            }));
        }
        for (plane, wire) in circuit.outputs.iter().enumerate() {
            let (input, output) = (places[usize::from(wire.0)], sheet(plane));
            match instructions.last_mut() {
                Some(last) if planes == 1 && last.output.row == input.row => last.output = output,
                _ => instructions.push(Instruction {
                    operation: Operation::Copy,
                    inputs: [input; 3],
                    output,
                }),
            }
        }
        let uses = |test: fn(&Gate) -> bool| circuit.gates.iter().any(test);
        Self {
            planes,
            instructions,
            needs_totals: uses(|gate| matches!(gate, Gate::Total(_))),
            needs_sides: uses(|gate| matches!(gate, Gate::Alive(cell) if cell % 3 != 1)),
            rows,
        }
    }

    /// The number of vectors of working memory that it needs.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Advances all the `valid` rows but the first and the last by one generation.
    #[inline(always)]
    pub fn step<W: Word, const N: usize>(&self, memory: &mut [[W; N]], valid: Range<usize>) {
        self.survey(memory, valid.clone());
        for y in (valid.start + 1..valid.end - 1).step_by(STRIP) {
            for Instruction { operation, inputs, output } in &self.instructions {
                let start = |place: &Place| place.row + (y & place.follows);
                let input = |which: usize| &memory[start(&inputs[which])..][..STRIP];
                let mut strip = [[W::default(); N]; STRIP];
                macro_rules! each_row {
                    ($($name:ident = $which:literal),* => $value:expr) => {{
                        $(let $name = input($which);)*
                        for (index, row) in strip.iter_mut().enumerate() {
                            $(let $name = Lanes($name[index]);)*
                            *row = $value.0;
                        }
                    }};
                }
                match operation {
                    Operation::Zero => {}
                    Operation::Copy => each_row!(a = 0 => a),
                    Operation::Not => each_row!(a = 0 => !a),
                    Operation::And => each_row!(a = 0, b = 1 => a & b),
                    Operation::AndNot => each_row!(a = 0, b = 1 => a & !b),
                    Operation::Or => each_row!(a = 0, b = 1 => a | b),
                    Operation::Xor => each_row!(a = 0, b = 1 => a ^ b),
                    Operation::Select => each_row!(a = 0, b = 1, c = 2 => ((b ^ c) & a) ^ c),
                }
                memory[start(output)..][..STRIP].copy_from_slice(&strip);
            }
        }
    }

    /// Fills the sheets that describe each cell's neighbourhood.
    #[inline(always)]
    fn survey<W: Word, const N: usize>(&self, memory: &mut [[W; N]], valid: Range<usize>) {
        let (states, derived) = memory.as_chunks_mut::<SHEET>().0.split_at_mut(self.planes);
        let [west, alive, east, ones, twos, fours, eights, ..] = derived else { return };
        let valid = valid.start..valid.end.min(SHEET);
        alive[valid.clone()].copy_from_slice(&states[0][valid.clone()]);
        for higher in &states[1..] {
            for y in valid.clone() {
                alive[y] = (Lanes(alive[y]) & !Lanes(higher[y])).0;
                keep_rows_apart();
            }
        }
        if self.needs_sides {
            for y in valid.clone() {
                (west[y], east[y]) = (Lanes(alive[y]).west().0, Lanes(alive[y]).east().0);
                keep_rows_apart();
            }
        }
        if self.needs_totals {
            let mut above = across(alive[valid.start]);
            let mut middle = across(alive[valid.start + 1]);
            for y in valid.start + 1..valid.end - 1 {
                let below = across(alive[y + 1]);
                let [one, carry] = add(above[0], middle[0], below[0]);
                let [two, four] = add(above[1], middle[1], below[1]);
                let both = two & carry;
                (ones[y], twos[y]) = (one.0, (two ^ carry).0);
                (fours[y], eights[y]) = ((four ^ both).0, (four & both).0);
                (above, middle) = (middle, below);
                keep_rows_apart();
            }
        }
    }
}

/// The number of live cells among each cell and the two beside it.
#[inline(always)]
fn across<W: Word, const N: usize>(row: [W; N]) -> [Lanes<W, N>; 2] {
    add(Lanes(row).west(), Lanes(row).east(), Lanes(row))
}

/// What a gate does, and to which wires.
fn decode(gate: Gate) -> (Operation, Vec<Wire>) {
    match gate {
        Gate::Zero => (Operation::Zero, vec![]),
        Gate::Alive(_) | Gate::Total(_) | Gate::State(_) => (Operation::Copy, vec![]),
        Gate::Not(a) => (Operation::Not, vec![a]),
        Gate::And(a, b) => (Operation::And, vec![a, b]),
        Gate::AndNot(a, b) => (Operation::AndNot, vec![a, b]),
        Gate::Or(a, b) => (Operation::Or, vec![a, b]),
        Gate::Xor(a, b) => (Operation::Xor, vec![a, b]),
        Gate::Select(a, b, c) => (Operation::Select, vec![a, b, c]),
    }
}
