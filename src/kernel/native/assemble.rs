//! Turns operations into a loop of AVX2 instructions.
//!
//! When the registers run out, the value that is needed last gives up its own (Belady's rule). An
//! instruction can read its second operand from memory, so such a value seldom has to come back.

use super::trace::{Operation, Value};

const REGISTERS: usize = 16;
const VECTOR_BYTES: usize = 32;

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
#[derive(Clone, Copy)]
struct Opcode(u8, u8);

const LOAD: Opcode = Opcode(1, 0x6f);
const STORE: Opcode = Opcode(1, 0x7f);
const AND: Opcode = Opcode(1, 0xdb);
const NOT_AND: Opcode = Opcode(1, 0xdf);
const OR: Opcode = Opcode(1, 0xeb);
const XOR: Opcode = Opcode(1, 0xef);
const SHIFT: Opcode = Opcode(1, 0x73);
const PERMUTE: Opcode = Opcode(2, 0x36);

/// Appends a System V function `(rows, spills, constants, rounds)`, which does `operations` in each
/// round and then moves on by `stride` rows. Returns the number of spills that it needs.
pub fn function(operations: &[Operation], stride: usize, bytes: &mut Vec<u8>) -> usize {
    let mut uses = vec![Vec::new(); operations.len()];
    for (at, &operation) in operations.iter().enumerate().rev() {
        inputs(operation).for_each(|input| uses[input].push(at));
    }
    let (start, homes) = (bytes.len(), vec![None; operations.len()]);
    let mut assembler = Assembler { bytes, registers: [None; REGISTERS], homes, uses, spills: 0 };
    for (value, &operation) in operations.iter().enumerate() {
        assembler.operation(value, operation);
    }
    let spills = assembler.spills;
    // add rdi, stride; dec rcx; jnz start; ret
    bytes.extend([0x48, 0x81, 0xc7]);
    bytes.extend(((stride * VECTOR_BYTES) as u32).to_le_bytes());
    bytes.extend([0x48, 0xff, 0xc9, 0x0f, 0x85]);
    bytes.extend((start as i32 - (bytes.len() as i32 + 4)).to_le_bytes());
    bytes.push(0xc3);
    spills
}

fn inputs(operation: Operation) -> impl Iterator<Item = Value> {
    use Operation::*;
    let inputs = match operation {
        Row(_) | Constant(_) => [None, None],
        Shift(a, _) | Store(a, _) => [Some(a), None],
        And(a, b) | Or(a, b) | Xor(a, b) | NotAnd(a, b) | Permute(a, b) => [Some(a), Some(b)],
    };
    inputs.into_iter().flatten()
}

/// Where each value is, part of the way through the operations.
struct Assembler<'a> {
    bytes: &'a mut Vec<u8>,
    registers: [Option<Value>; REGISTERS],
    /// Where each value lies in memory, if it does.
    homes: Vec<Option<Operand>>,
    /// The operations that have yet to read each value, the next one last.
    uses: Vec<Vec<usize>>,
    spills: usize,
}

impl Assembler<'_> {
    fn operation(&mut self, value: Value, operation: Operation) {
        let (opcode, mut a, mut b) = match operation {
            Operation::Row(at) => return self.homes[value] = Some(Operand::Memory(Base::Rows, at)),
            Operation::Constant(at) => {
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
            Operation::And(a, b) => (AND, a, b),
            Operation::Or(a, b) => (OR, a, b),
            Operation::Xor(a, b) => (XOR, a, b),
            Operation::NotAnd(a, b) => (NOT_AND, a, b),
            Operation::Permute(a, b) => (PERMUTE, a, b),
        };
        let commutes = !matches!(operation, Operation::NotAnd(..) | Operation::Permute(..));
        if commutes && self.register(a).is_none() {
            (a, b) = (b, a);
        }
        let first = self.load(a);
        let second = self.operand(b);
        self.release(a);
        self.release(b);
        let target = self.claim(value);
        self.emit(opcode, target, first, second);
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
        if let (true, Some(register)) = (self.uses[value].is_empty(), self.register(value)) {
            self.registers[usize::from(register)] = None;
        }
    }

    /// Gives `value` a register.
    fn claim(&mut self, value: Value) -> u8 {
        let next_use = |held: Option<Value>| held.and_then(|held| self.uses[held].last().copied());
        let wait = |&register: &usize| next_use(self.registers[register]).unwrap_or(usize::MAX);
        let register = (0..REGISTERS).max_by_key(wait).unwrap_or(0);
        if let Some(evicted) = self.registers[register].replace(value)
            && self.homes[evicted].is_none()
        {
            let home = Operand::Memory(Base::Spills, self.spills);
            self.spills += 1;
            self.homes[evicted] = Some(home);
            self.emit(STORE, register as u8, 0, home);
        }
        register as u8
    }

    /// A 256-bit instruction with a three-byte VEX prefix, given its fields reg, vvvv and r/m.
    fn emit(&mut self, Opcode(map, opcode): Opcode, reg: u8, vvvv: u8, operand: Operand) {
        let (mode, rm) = match operand {
            Operand::Register(register) => (0b11, register),
            Operand::Memory(base, _) => (0b10, base as u8),
        };
        let extensions = !(reg >> 3 << 7 | rm >> 3 << 5) & 0xe0;
        let fields = mode << 6 | (reg & 7) << 3 | rm & 7;
        self.bytes.extend([0xc4, extensions | map, (!vvvv & 15) << 3 | 0b101, opcode, fields]);
        if let Operand::Memory(_, index) = operand {
            self.bytes.extend(((index * VECTOR_BYTES) as u32).to_le_bytes());
        }
    }
}
