//! A near-shortest formula for a function of at most five wires.
//!
//! Such a function is a 32-bit table. Every formula of up to two gates is listed, cheapest first.
//! A longer one is sought as a gate that joins a short formula, the pivot, to what then remains.

use bumpalo::Bump;
use hashbrown::HashSet;

use super::net::{Goal, Net, Signal};

pub const MAX_INPUTS: usize = 5;

#[derive(Clone, Copy)]
enum Connective<'a> {
    Input(usize),
    Zero,
    Not(Formula<'a>),
    And(Formula<'a>, Formula<'a>),
    AndNot(Formula<'a>, Formula<'a>),
    Or(Formula<'a>, Formula<'a>),
    Xor(Formula<'a>, Formula<'a>),
    Select(Formula<'a>, Formula<'a>, Formula<'a>),
}

type Formula<'a> = &'a Term<'a>;

struct Term<'a> {
    connective: Connective<'a>,
    table: u32,
    gates: u32,
}

impl<'a> Term<'a> {
    fn new(connective: Connective<'a>) -> Self {
        const INPUTS: [u32; MAX_INPUTS] =
            [0xaaaa_aaaa, 0xcccc_cccc, 0xf0f0_f0f0, 0xff00_ff00, 0xffff_0000];
        let (table, gates) = match connective {
            Connective::Input(i) => return Self { connective, table: INPUTS[i], gates: 0 },
            Connective::Zero => (0, 0),
            Connective::Not(a) => (!a.table, a.gates),
            Connective::And(a, b) => (a.table & b.table, a.gates + b.gates),
            Connective::AndNot(a, b) => (a.table & !b.table, a.gates + b.gates),
            Connective::Or(a, b) => (a.table | b.table, a.gates + b.gates),
            Connective::Xor(a, b) => (a.table ^ b.table, a.gates + b.gates),
            Connective::Select(a, b, c) => {
                (a.table & b.table | !a.table & c.table, a.gates + b.gates + c.gates)
            }
        };
        Self { connective, table, gates: gates + 1 }
    }

    fn build(&self, net: &mut Net, inputs: &[Signal]) -> Signal {
        let mut build = |term: Formula| term.build(net, inputs);
        let (gate, a, b): (fn(&mut Net, Signal, Signal) -> Signal, _, _) = match self.connective {
            Connective::Input(i) => return inputs[i],
            Connective::Zero => return net.zero(),
            Connective::Not(a) => {
                let a = build(a);
                return net.not(a);
            }
            Connective::Select(a, b, c) => {
                let [a, b, c] = [a, b, c].map(build);
                return net.select(a, b, c);
            }
            Connective::And(a, b) => (Net::and, build(a), build(b)),
            Connective::AndNot(a, b) => (Net::and_not, build(a), build(b)),
            Connective::Or(a, b) => (Net::or, build(a), build(b)),
            Connective::Xor(a, b) => (Net::xor, build(a), build(b)),
        };
        gate(net, a, b)
    }
}

/// Builds `goal` from `inputs` alone, if they determine it.
pub fn build(net: &mut Net, inputs: &[Signal], goal: &Goal) -> Option<Signal> {
    let (mut ones, mut zeros) = (0u32, 0u32);
    for point in (0..512).filter(|&point| goal.care.get(point)) {
        let row = inputs.iter().rev().fold(0, |row, s| row << 1 | u32::from(s.truth.get(point)));
        *(if goal.truth.get(point) { &mut ones } else { &mut zeros }) |= 1 << row;
    }
    if ones & zeros != 0 {
        return None;
    }
    let arena = Bump::new();
    let library = Library::new(&arena, inputs.len(), ones | zeros);
    Some(library.solve(ones, ones | zeros).build(net, inputs))
}

/// The formulas of up to two gates that differ on the rows that matter.
struct Library<'a> {
    arena: &'a Bump,
    formulas: Vec<Formula<'a>>,
    /// The formulas' tables, side by side for quick scanning.
    tables: Vec<u32>,
    /// How many formulas have at most 0, 1 and 2 gates.
    ends: [usize; 3],
}

impl<'a> Library<'a> {
    fn new(arena: &'a Bump, inputs: usize, care: u32) -> Self {
        let mut seen = HashSet::with_capacity(4096);
        let mut offer = |list: &mut Vec<Formula<'a>>, connective| {
            let term = Term::new(connective);
            if seen.insert(term.table & care) {
                list.push(arena.alloc(term));
            }
        };
        let mut levels: [Vec<Formula>; 3] = Default::default();
        (0..inputs).for_each(|i| offer(&mut levels[0], Connective::Input(i)));
        offer(&mut levels[1], Connective::Zero);
        for level in 1..3 {
            let (done, rest) = levels.split_at_mut(level);
            let mut offer = |connective| offer(&mut rest[0], connective);
            for &a in &done[level - 1] {
                offer(Connective::Not(a));
                for &b in &done[0] {
                    use Connective::{And, AndNot, Or, Xor};
                    let connectives = [And(a, b), Or(a, b), Xor(a, b), AndNot(a, b), AndNot(b, a)];
                    connectives.into_iter().for_each(&mut offer);
                }
            }
            for &a in &done[level - 1] {
                for (&b, &c) in done[0].iter().flat_map(|b| done[0].iter().map(move |c| (b, c))) {
                    use Connective::Select;
                    let connectives = [Select(a, b, c), Select(b, a, c), Select(b, c, a)];
                    connectives.into_iter().for_each(&mut offer);
                }
            }
        }
        let ends = [1, 2, 3].map(|count| levels[..count].iter().map(Vec::len).sum());
        let formulas = levels.concat();
        Self { arena, tables: formulas.iter().map(|term| term.table).collect(), formulas, ends }
    }

    fn solve(&self, table: u32, care: u32) -> Formula<'a> {
        if let Some(formula) = self.search(table, care, 8, 2) {
            return formula;
        }
        // Splitting on inputs always ends, because one row is a constant.
        let splits = |input: &&Formula| care & input.table != 0 && care & !input.table != 0;
        let input = *self.formulas.iter().find(splits).expect("two rows differ in some input");
        let [a, b] = [input.table, !input.table].map(|half| self.solve(table, care & half));
        self.arena.alloc(Term::new(Connective::Select(input, a, b)))
    }

    /// The cheapest listed formula that fits, with at most `budget` gates.
    fn listed(&self, table: u32, care: u32, budget: u32) -> Option<Formula<'a>> {
        const CHUNK: usize = 32;
        let fits = |other: &u32| (other ^ table) & care == 0;
        let tables = &self.tables[..self.ends[budget.min(2) as usize]];
        // Without an early exit, the test of a chunk is vectorized.
        let holds_one = |chunk: &[u32]| chunk.iter().fold(false, |any, other| any | fits(other));
        let start = tables.chunks(CHUNK).position(holds_one)? * CHUNK;
        Some(self.formulas[start + tables[start..].iter().position(fits)?])
    }

    /// The cheapest formula with at most `budget` gates that takes at most `depth` pivots in a row.
    fn search(&self, table: u32, care: u32, mut budget: u32, depth: u32) -> Option<Formula<'a>> {
        let mut best = self.listed(table, care, budget);
        if best.is_some() || depth == 0 {
            return best;
        }
        for &pivot in &self.formulas[..self.ends[depth as usize - 1]] {
            let (inside, outside) = (care & pivot.table, care & !pivot.table);
            let depth = if pivot.gates == 0 { depth - 1 } else { 0 };
            for way in 0..6 {
                if budget < 3 {
                    return best;
                }
                let left = budget - 1 - pivot.gates;
                let rest = |table, care| self.search(table, care, left, depth);
                let connective = match way {
                    0 if table & outside == 0 => {
                        rest(table, inside).map(|a| Connective::And(pivot, a))
                    }
                    1 if table & outside == 0 => {
                        rest(!table, inside).map(|a| Connective::AndNot(pivot, a))
                    }
                    2 if table & inside == 0 => {
                        rest(table, outside).map(|a| Connective::AndNot(a, pivot))
                    }
                    3 if !table & inside == 0 => {
                        rest(table, outside).map(|a| Connective::Or(pivot, a))
                    }
                    4 => rest(table ^ pivot.table, care).map(|a| Connective::Xor(pivot, a)),
                    5 => rest(table, inside).and_then(|a| {
                        let b = self.search(table, outside, left - a.gates, depth)?;
                        Some(Connective::Select(pivot, a, b))
                    }),
                    _ => None,
                };
                if let Some(connective) = connective {
                    let formula = self.arena.alloc(Term::new(connective));
                    budget = formula.gates - 1;
                    best = Some(formula);
                }
            }
        }
        best
    }
}
