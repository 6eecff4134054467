//! Turns operations into a loop of AVX2 or AVX-512 instructions.
//!
//! When the registers run out, the value that is needed last gives up its own (Belady's rule). An
//! instruction can read its second operand from memory, so such a value seldom has to come back.

use super::fuse::reordered;
use super::trace::{CONSTANTS, Operation, Target, Value};

/// The general registers that hold the function's first three arguments.
#[derive(Clone, Copy)]
enum Base {
    Rows = 7,
    Spills = 6,
    Constants = 2,
}

/// What an instruction reads, or a store writes.
#[derive(Clone, Copy)]
enum Operand {
    Register(u8),
    /// A vector at this index.
    Memory(Base, usize),
}

/// An instruction's opcode map and its opcode. All have the prefix 66.
#[derive(Clone, Copy, PartialEq)]
struct Opcode(u8, u8);

const LOAD: Opcode = Opcode(1, 0x6f);
const STORE: Opcode = Opcode(1, 0x7f);
const AND: Opcode = Opcode(1, 0xdb);
const NOT_AND: Opcode = Opcode(1, 0xdf);
const OR: Opcode = Opcode(1, 0xeb);
const XOR: Opcode = Opcode(1, 0xef);
/// Of 64-bit rows.
const SHIFT: Opcode = Opcode(1, 0x73);
const PERMUTE: Opcode = Opcode(2, 0x36);
const ALIGN: Opcode = Opcode(3, 0x03);
const GATE: Opcode = Opcode(3, 0x25);

/// For each array, the number of vectors up to the last that one round's instructions address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reach {
    pub rows: usize,
    pub spills: usize,
    pub constants: usize,
}

impl Reach {
    fn include(&mut self, base: Base, index: usize) {
        let reach = match base {
            Base::Rows => &mut self.rows,
            Base::Spills => &mut self.spills,
            Base::Constants => &mut self.constants,
        };
        *reach = (*reach).max(index + 1);
    }
}

/// Appends a System V function `(rows, spills, constants, rounds)`, which does the stores among
/// `operations` in each round and then moves on by `stride` rows. Returns what a round touches.
pub fn function(
    target: Target,
    operations: &[Operation],
    stride: usize,
    bytes: &mut Vec<u8>,
) -> Reach {
    // From the last operation back, since one is needed only if a needed one reads it.
    let mut uses = vec![Vec::new(); operations.len()];
    let mut needed = Vec::new();
    for (at, &operation) in operations.iter().enumerate().rev() {
        if matches!(operation, Operation::Store(..)) || !uses[at].is_empty() {
            operation.inputs().for_each(|input| uses[input].push(at));
            needed.push(at);
        }
    }
    let start = bytes.len();
    let homes = vec![None; operations.len()];
    let registers = vec![None; 16 * target.octets()];
    let mut assembler =
        Assembler { target, bytes, registers, homes, uses, reach: Reach::default() };
    for &value in needed.iter().rev() {
        assembler.operation(value, operations[value]);
    }
    let reach = assembler.reach;
    // add rdi, stride; dec rcx; jnz start; ret
    bytes.extend([0x48, 0x81, 0xc7]);
    bytes.extend(displacement(target, stride));
    bytes.extend([0x48, 0xff, 0xc9, 0x0f, 0x85]);
    bytes.extend((start as i32 - (bytes.len() as i32 + 4)).to_le_bytes());
    bytes.push(0xc3);
    reach
}

/// The length of so many `vectors`, as an instruction holds it.
fn displacement(target: Target, vectors: usize) -> [u8; 4] {
    let bytes = vectors.checked_mul(target.bytes()).and_then(|bytes| i32::try_from(bytes).ok());
    bytes.expect("a circuit's rows and spills take far less than 2 GiB").to_le_bytes()
}

/// Where each value is, part of the way through the operations.
struct Assembler<'a> {
    target: Target,
    bytes: &'a mut Vec<u8>,
    registers: Vec<Option<Value>>,
    /// Where each value lies in memory, if it does.
    homes: Vec<Option<Operand>>,
    /// The operations that have yet to read each value, the next one last.
    uses: Vec<Vec<usize>>,
    /// What the instructions so far address.
    reach: Reach,
}

impl Assembler<'_> {
    fn operation(&mut self, value: Value, operation: Operation) {
        let (opcode, mut a, mut b) = match operation {
            Operation::Row(at) => return self.homes[value] = Some(Operand::Memory(Base::Rows, at)),
            Operation::Constant(at) => {
                let at = size_of_val(&CONSTANTS[..at]) / self.target.bytes();
                return self.homes[value] = Some(Operand::Memory(Base::Constants, at));
            }
            Operation::Store(a, at) => {
                let source = self.load(a);
                self.release(a);
                return self.emit(STORE, source, 0, Operand::Memory(Base::Rows, at));
            }
            Operation::Shift(a, by) => {
                let source = Operand::Register(self.load(a));
                self.release(a);
                let target = self.claim(value);
                // The field for a register holds the direction here.
                self.emit(SHIFT, if by > 0 { 6 } else { 2 }, target, source);
                return self.bytes.push(by.unsigned_abs());
            }
            Operation::Gate(inputs, table) => return self.gate(value, inputs, table),
            Operation::And(a, b) => (AND, a, b),
            Operation::Or(a, b) => (OR, a, b),
            Operation::Xor(a, b) => (XOR, a, b),
            Operation::NotAnd(a, b) => (NOT_AND, a, b),
            Operation::Permute(a, b) => (PERMUTE, a, b),
            Operation::Straddle(a, b) => (ALIGN, b, a),
        };
        let commutes =
            matches!(operation, Operation::And(..) | Operation::Or(..) | Operation::Xor(..));
        if commutes && self.register(a).is_none() {
            // Only the second operand may be in memory.
            std::mem::swap(&mut a, &mut b);
        }
        let first = self.load(a);
        let second = self.operand(b);
        self.release(a);
        self.release(b);
        let target = self.claim(value);
        self.emit(opcode, target, first, second);
        if opcode == ALIGN {
            // The lanes by which to move.
            self.bytes.push(8);
        }
    }

    /// A gate overwrites its first input, and only its last may be in memory.
    fn gate(&mut self, value: Value, inputs: [Value; 3], table: u8) {
        let mut order = inputs;
        let is_needed_later = |input: Value| self.uses[input].first() != Some(&value);
        order.sort_by_key(|&input| (self.register(input).is_none(), is_needed_later(input)));
        let [a, b, c] = order;
        let is_copied = is_needed_later(a);
        // Loading `b` cannot evict `a`: no other value is needed sooner.
        let mut first = self.load(a);
        let second = self.load(b);
        if is_copied {
            let source = Operand::Register(first);
            first = self.claim(value);
            self.emit(LOAD, first, 0, source);
        }
        self.emit(GATE, first, second, self.operand(c));
        self.bytes.push(reordered(table, &inputs, &order));
        order.into_iter().for_each(|input| self.release(input));
        self.registers[usize::from(first)] = Some(value);
    }

    fn register(&self, value: Value) -> Option<u8> {
        self.registers.iter().position(|&held| held == Some(value)).map(|at| at as u8)
    }

    fn operand(&self, value: Value) -> Operand {
        let operand = self.register(value).map(Operand::Register).or(self.homes[value]);
        operand.expect("a value that is still needed is somewhere")
    }

    /// The register of `value`, into which it is loaded if need be.
    fn load(&mut self, value: Value) -> u8 {
        match self.operand(value) {
            Operand::Register(register) => register,
            memory => {
                let register = self.claim(value);
                self.emit(LOAD, register, 0, memory);
                register
            }
        }
    }

    /// Takes note that `value` has been read.
    fn release(&mut self, value: Value) {
        self.uses[value].pop();
        if self.uses[value].is_empty()
            && let Some(register) = self.register(value)
        {
            self.registers[usize::from(register)] = None;
        }
    }

    /// Gives `value` a register.
    fn claim(&mut self, value: Value) -> u8 {
        let next_use = |held: Option<Value>| held.and_then(|held| self.uses[held].last().copied());
        let wait = |&register: &usize| next_use(self.registers[register]).unwrap_or(usize::MAX);
        let register = (0..self.registers.len()).max_by_key(wait).unwrap_or(0);
        if let Some(evicted) = self.registers[register].replace(value)
            && self.homes[evicted].is_none()
        {
            let home = Operand::Memory(Base::Spills, self.reach.spills);
            self.homes[evicted] = Some(home);
            self.emit(STORE, register as u8, 0, home);
        }
        register as u8
    }

    /// An instruction with a VEX or an EVEX prefix, given its fields reg, vvvv and r/m.
    fn emit(&mut self, Opcode(map, opcode): Opcode, reg: u8, vvvv: u8, operand: Operand) {
        if let Operand::Memory(base, index) = operand {
            self.reach.include(base, index);
        }
        let (mode, rm, offset) = match (operand, self.target) {
            (Operand::Register(register), _) => (0b11, register, Vec::new()),
            // EVEX counts a short offset in vectors.
            (Operand::Memory(base, index @ ..128), Target::Avx512) => {
                (0b01, base as u8, vec![index as u8])
            }
            (Operand::Memory(base, index), _) => {
                (0b10, base as u8, displacement(self.target, index).into())
            }
        };
        // A prefix holds the high bits of the registers, inverted.
        let not = |register: u8, bit: u8, at: u8| (!register >> bit & 1) << at;
        let first = not(reg, 3, 7) | not(rm, 4, 6) | not(rm, 3, 5) | map;
        let second = u8::from(Opcode(map, opcode) == SHIFT) << 7 | (!vvvv & 15) << 3 | 0b101;
        if self.target == Target::Avx2 {
            self.bytes.extend([0xc4, first, second]);
        } else {
            self.bytes.extend([0x62, first | not(reg, 4, 4), second, 0x40 | not(vvvv, 4, 3)]);
        }
        self.bytes.extend([opcode, mode << 6 | (reg & 7) << 3 | rm & 7]);
        self.bytes.extend(offset);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reach_is_that_of_the_instructions() {
        let reach = |target, read, written| {
            let unused = Operation::Row(999);
            let operations = [
                Operation::Row(read),
                Operation::Constant(1),
                unused,
                Operation::Xor(0, 1),
                Operation::Store(3, written),
            ];
            function(target, &operations, 4, &mut Vec::new())
        };
        assert_eq!(reach(Target::Avx2, 200, 3), Reach { rows: 201, spills: 0, constants: 3 });
        assert_eq!(reach(Target::Avx512, 2, 40), Reach { rows: 41, spills: 0, constants: 2 });
    }
}
