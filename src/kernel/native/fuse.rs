//! Merges boolean operations into the three-input gates of AVX-512.
//!
//! A *cut* of a value is a set of at most three earlier values from which it follows, and one gate
//! computes it from those. Each value gets the cut that needs the fewest gates which nothing else
//! needs, and a few passes let the choices settle.

use super::trace::{ONES, Operation, Value, ZEROS};

/// The truth tables of a gate's three inputs.
const INPUTS: [u8; 3] = [0xf0, 0xcc, 0xaa];
/// The most cuts that are kept for a value.
const MOST_CUTS: usize = 16;
const PASSES: usize = 3;

/// Some values, and the truth table of another in terms of them.
#[derive(Clone, PartialEq, Eq)]
struct Cut {
    inputs: Vec<Value>,
    table: u8,
}

impl Cut {
    /// The cut for `apply` of the values of two cuts, if they have few enough inputs together.
    fn joined([a, b]: [&Self; 2], apply: fn(u8, u8) -> u8) -> Option<Self> {
        let mut inputs = [&a.inputs[..], &b.inputs].concat();
        inputs.sort_unstable();
        inputs.dedup();
        if inputs.len() > INPUTS.len() {
            return None;
        }
        let table_of = |cut: &Self| reordered(cut.table, &cut.inputs, &inputs);
        let table = apply(table_of(a), table_of(b));
        Some(Self { inputs, table })
    }
}

/// The truth table for the inputs `new` of what has `table` for the inputs `old`, which are among them.
pub fn reordered(table: u8, old: &[Value], new: &[Value]) -> u8 {
    let old_case = |case: u8| -> u8 {
        let is_set =
            |input| new.iter().position(|it| it == input).is_some_and(|at| case & 4 >> at != 0);
        old.iter().enumerate().map(|(at, input)| u8::from(is_set(input)) * (4 >> at)).sum()
    };
    (0..8).map(|case| (table >> old_case(case) & 1) << case).sum()
}

/// Puts gates in the place of boolean `operations`. Those that a gate has taken in stay, unread.
pub fn fuse(operations: &mut [Operation]) {
    let gates = gates(operations);
    let mut cover = Cover { operations, readers: vec![0; gates.len()] };
    for value in 0..gates.len() {
        if let Operation::Store(..) = cover.operations[value] {
            cover.count(value, 1);
        }
    }
    for value in (0..PASSES).flat_map(|_| 0..gates.len()) {
        let is_read = cover.readers[value] > 0;
        if is_read {
            cover.count(value, -1);
        }
        let cost = |gate: &&Operation| {
            cover.operations[value] = **gate;
            cover.count(value, 1);
            cover.count(value, -1)
        };
        if let Some(&best) = gates[value].iter().min_by_key(cost) {
            cover.operations[value] = best;
        }
        if is_read {
            cover.count(value, 1);
        }
    }
}

/// For each value, the gates that give it, those that reach furthest back first.
fn gates(operations: &[Operation]) -> Vec<Vec<Operation>> {
    let mut cuts = Vec::<Vec<Cut>>::new();
    let mut gates = Vec::new();
    for (value, &operation) in operations.iter().enumerate() {
        let joined = |a: Value, b: Value, apply| {
            let pairs = cuts[a].iter().flat_map(|a| cuts[b].iter().map(move |b| [a, b]));
            Vec::from_iter(pairs.filter_map(|pair| Cut::joined(pair, apply)))
        };
        let mut own = match operation {
            Operation::And(a, b) => joined(a, b, |a, b| a & b),
            Operation::Or(a, b) => joined(a, b, |a, b| a | b),
            Operation::Xor(a, b) => joined(a, b, |a, b| a ^ b),
            Operation::NotAnd(a, b) => joined(a, b, |a, b| !a & b),
            _ => Vec::new(),
        };
        own.sort_by_key(|cut| cut.inputs.last().copied());
        own.dedup();
        own.truncate(MOST_CUTS);
        gates.push(Vec::from_iter(own.iter().filter_map(|Cut { inputs, table }| {
            let last = *inputs.last()?;
            Some(Operation::Gate([0, 1, 2].map(|at| inputs.get(at).map_or(last, |&it| it)), *table))
        })));
        own.push(match operation {
            ZEROS => Cut { inputs: Vec::new(), table: 0 },
            ONES => Cut { inputs: Vec::new(), table: u8::MAX },
            _ => Cut { inputs: vec![value], table: INPUTS[0] },
        });
        cuts.push(own);
    }
    gates
}

/// The operations as they are chosen now, and how often those that are needed read each value.
struct Cover<'a> {
    operations: &'a mut [Operation],
    readers: Vec<i32>,
}

impl Cover<'_> {
    /// Adds or takes away the reads of `value`'s operation, and of all that only it needs. Returns
    /// the number of those operations.
    fn count(&mut self, value: Value, change: i32) -> usize {
        let mut operations = 1;
        for input in self.operations[value].inputs() {
            self.readers[input] += change;
            // It has gained its first reader, or lost its last.
            if self.readers[input] == change.max(0) {
                operations += self.count(input, change);
            }
        }
        operations
    }
}

#[cfg(test)]
mod tests {
    use super::super::trace::{Layout, Target, rows};
    use super::*;
    use crate::rule::Rule;
    use crate::rule::program::Program;

    /// What `operations` store, with a word for a vector, and how many of them it takes.
    fn outcome(operations: &[Operation]) -> (Vec<u128>, usize) {
        use Operation::*;
        let (mut words, mut stored) = (Vec::<u128>::new(), Vec::new());
        for &operation in operations {
            words.push(match operation {
                ZEROS => 0,
                ONES => u128::MAX,
                Row(at) | Constant(at) => 0x9e37_79b9_7f4a_7c15u128.wrapping_pow(at as u32 + 9),
                And(a, b) => words[a] & words[b],
                Or(a, b) => words[a] | words[b],
                Xor(a, b) => words[a] ^ words[b],
                NotAnd(a, b) => !words[a] & words[b],
                Gate(inputs, table) => {
                    let case = |at: u32| {
                        inputs.iter().fold(0, |case, &it| 2 * case + (words[it] >> at & 1))
                    };
                    (0..128).map(|at| u128::from(table >> case(at) & 1) << at).sum()
                }
                Permute(a, b) | Straddle(a, b) => {
                    words[a].rotate_left(9) ^ words[b].rotate_left(31)
                }
                Shift(a, by) => words[a].rotate_left(by as u32),
                Store(a, _) => words[a],
            });
            stored.extend(words.last().filter(|_| matches!(operation, Store(..))));
        }
        let mut needed = Vec::from_iter(operations.iter().map(|it| matches!(it, Store(..))));
        for at in (0..operations.len()).rev() {
            operations[at].inputs().for_each(|input| needed[input] |= needed[at]);
        }
        (stored, needed.into_iter().filter(|&needed| needed).count())
    }

    #[test]
    fn gates_give_the_same_rows_in_far_fewer_operations() {
        for rule in ["B36/S23", "B3/S2-i34q", "B2-ak3cn5j/S12ek4-tz6", "B013568/S01", "345/2/4"] {
            let Program::Circuits(circuits) = rule.parse::<Rule>().unwrap().program() else {
                panic!("{rule} has no circuit");
            };
            let mut operations =
                rows(Target::Avx512, &circuits.minimized()[0], Layout::Folded { down: true });
            let before = outcome(&operations);
            fuse(&mut operations);
            let after = outcome(&operations);
            assert_eq!(after.0, before.0, "{rule}");
            assert!(5 * after.1 < 4 * before.1, "{rule}: {} of {}", after.1, before.1);
        }
    }
}
