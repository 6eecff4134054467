//! Splits a periodic pattern into objects, and gives each its canonical apgcode.
//!
//! Over one period, cells that touch belong together, and so does a cell with those that gave
//! birth to it. Parts are then joined wherever the pattern does not evolve as they would apart.
//! So a bi-block is two blocks, and the two halves of an aircraft carrier are one object.

use hashbrown::{HashMap, HashSet};

use super::cells::{self, Cell, Sets, Torus};
use super::envelope::Extent;
use super::lab::Lab;
use super::period::Motion;
use crate::error::Result;
use crate::format::apgcode;
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::rule::program::{Circuit, Gate, Program};

/// The most cells, over all phases, that are listed to name or split a pattern.
const MAX_CELLS: usize = 1 << 20;

/// The longest apgcode worth making, roughly. Only cells that lie far apart reach it.
const MAX_CODE: i128 = 1 << 20;

/// Every phase of a periodic two-state pattern.
pub struct Phases {
    phases: Vec<Vec<Cell>>,
    motion: Motion,
    /// Whether the first phase is at an odd generation.
    odd: bool,
}

impl Phases {
    /// `None` if there are too many cells.
    pub fn of(lab: &mut Lab, pattern: &Pattern, motion: Motion) -> Result<Option<Self>> {
        if pattern.rule().states() > 2 || pattern.population() * motion.period > MAX_CELLS.into() {
            return Ok(None);
        }
        let (mut phases, mut room) = (Vec::new(), 2 * MAX_CELLS);
        lab.load(pattern);
        for generation in 0..motion.period {
            lab.advance(generation.min(1))?;
            let Some(cells) = cells::list(&lab.snapshot()?, room) else { return Ok(None) };
            room -= cells.len();
            phases.push(cells);
        }
        Ok(Some(Self { phases, motion, odd: pattern.generation.bit(0) }))
    }

    /// The code that Catagolue gives an object too large for an apgcode.
    pub fn oversized(motion: Motion, population: usize) -> String {
        format!("ov_{}", prefix(motion, population))
    }

    /// The shortest code, and then the least, over all phases and all the orientations in which
    /// the pattern would behave the same. `None` if it would be absurdly long.
    pub fn apgcode(&self, lab: &mut Lab, rule: &Rule) -> Result<Option<String>> {
        let orientations = if rule.is_isotropic() { 8 } else { 1 };
        let mut best: Option<(usize, String)> = None;
        for (index, phase) in self.phases.iter().enumerate() {
            // A code is read at generation 0, so under a flashing background it needs an even one.
            if rule.is_strobing() && (index % 2 == 1) != self.odd {
                continue;
            }
            lab.minder.poll()?;
            let unrolled = Torus::of(rule).map(|torus| torus.unroll(phase.clone()).0);
            let phase = unrolled.as_ref().unwrap_or(phase);
            let Some(Extent { low, high }) = Extent::around(phase) else { return Ok(None) };
            let (width, height) = (i128::from(high[0] - low[0]), i128::from(high[1] - low[1]));
            if width.min(height).min(phase.len() as i128) * width.max(height) / 100 > MAX_CODE
                || width.max(height) > MAX_CODE
            {
                return Ok(None);
            }
            for orientation in 0..orientations {
                let turn = |cell: &Cell| {
                    let x = if orientation & 1 == 0 { cell.x - low[0] } else { high[0] - cell.x };
                    let y = if orientation & 2 == 0 { cell.y - low[1] } else { high[1] - cell.y };
                    if orientation & 4 == 0 { (x, y) } else { (y, x) }
                };
                let code = apgcode::encode(phase.iter().map(turn));
                best = best.into_iter().chain([(code.len(), code)]).min();
            }
        }
        let prefix = prefix(self.motion, self.phases[0].len());
        Ok(best.map(|(_, code)| format!("x{prefix}_{code}")))
    }

    /// The code of each independent object. `rule` is on the infinite plane.
    pub fn objects(&self, lab: &mut Lab, rule: &Rule) -> Result<Vec<String>> {
        let all = self.phases.iter().enumerate();
        let all = all.flat_map(|(time, phase)| phase.iter().map(move |&cell| (time, cell)));
        let mut codes = Vec::new();
        for object in self.partition(lab, rule)?.group(all) {
            let mut phases = vec![Vec::new(); self.phases.len()];
            object.into_iter().for_each(|(time, cell)| phases[time].push(cell));
            let object = Self { phases, ..*self }.shortened(rule);
            let oversized = || Self::oversized(object.motion, object.phases[0].len());
            codes.push(object.apgcode(lab, rule)?.unwrap_or_else(oversized));
        }
        Ok(codes)
    }

    /// Cuts the phases down to the least period.
    fn shortened(mut self, rule: &Rule) -> Self {
        let (first, (x0, y0)) = cells::normalized(self.phases[0].clone());
        let step = if rule.is_strobing() { 2 } else { 1 };
        for period in (step..self.phases.len()).step_by(step) {
            if self.phases.len().is_multiple_of(period) {
                let (phase, (x, y)) = cells::normalized(self.phases[period].clone());
                if phase == first {
                    self.motion = Motion { period: period as u64, dx: x - x0, dy: y - y0 };
                    self.phases.truncate(period);
                    break;
                }
            }
        }
        self
    }

    /// Sorts the cells of all phases, numbered in order, into objects.
    fn partition(&self, lab: &mut Lab, rule: &Rule) -> Result<Sets> {
        let mut count = 0..;
        let number = |phase: &Vec<Cell>| -> HashMap<(i64, i64), usize> {
            phase.iter().map(|cell| (cell.x, cell.y)).zip(&mut count).collect()
        };
        let numbers: Vec<_> = self.phases.iter().map(number).collect();
        let mut sets = Sets::new(count.start);
        let block = |time: usize, (x, y): (i64, i64)| -> Block {
            std::array::from_fn(|i| {
                numbers[time].get(&(x + i as i64 % 3 - 1, y + i as i64 / 3 - 1)).copied()
            })
        };
        for (time, phase) in numbers.iter().enumerate() {
            lab.minder.poll()?;
            let next = (time + 1) % numbers.len();
            let (dx, dy) = if next == 0 { (self.motion.dx, self.motion.dy) } else { (0, 0) };
            for (&at, &cell) in phase {
                block(time, at).into_iter().flatten().for_each(|near| _ = sets.join(cell, near));
            }
            for (&(x, y), &cell) in &numbers[next] {
                let parents = block(time, (x + dx, y + dy));
                parents.into_iter().flatten().for_each(|parent| _ = sets.join(cell, parent));
            }
        }

        // What can still be shared is a dead cell that stays dead, where one part alone would
        // give birth.
        let mut shared = Vec::new();
        for (time, phase) in self.phases.iter().enumerate() {
            lab.minder.poll()?;
            let around = |cell: &Cell| {
                let &Cell { x, y, .. } = cell;
                cells::square(1).map(move |(dx, dy)| (x + dx, y + dy))
            };
            let mut seen = HashSet::new();
            for at in phase.iter().flat_map(around).filter(|&at| seen.insert(at)) {
                let block = block(time, at);
                if parts(&mut sets, &block).len() > 1 {
                    shared.push((block, (time % 2 == 1) != self.odd));
                }
            }
        }
        // Pairs go first: once they are joined, a third part nearby is often not needed.
        let program = rule.program();
        let mut most = 2;
        while most <= 9 {
            lab.minder.poll()?;
            let mut joined = false;
            for (block, odd) in &shared {
                let parts = parts(&mut sets, block);
                let breeds = |&part: &usize| {
                    let alone = block.map(|cell| cell.is_some_and(|cell| sets.find(cell) == part));
                    next_is_alive(&program, alone, *odd)
                };
                if (2..=most).contains(&parts.len()) && parts.iter().any(breeds) {
                    parts.iter().for_each(|&part| joined |= sets.join(parts[0], part));
                }
            }
            most = if joined { 2 } else { most + 1 };
        }
        Ok(sets)
    }
}

/// The numbers of the live cells in a 3x3 block, in reading order.
type Block = [Option<usize>; 9];

/// The distinct parts that have cells in `block`.
fn parts(sets: &mut Sets, block: &Block) -> Vec<usize> {
    let mut parts: Vec<usize> = block.iter().flatten().map(|&cell| sets.find(cell)).collect();
    parts.sort_unstable();
    parts.dedup();
    parts
}

fn prefix(motion: Motion, population: usize) -> String {
    match motion.period {
        period if motion.moves() => format!("q{period}"),
        1 => format!("s{population}"),
        period => format!("p{period}"),
    }
}

/// What a two-state `program` makes of the centre of `block`.
fn next_is_alive(program: &Program, block: [bool; 9], odd: bool) -> bool {
    let total = block.iter().filter(|&&alive| alive).count();
    let run = |circuit: &Circuit| {
        let mut wires: Vec<bool> = Vec::with_capacity(circuit.gates.len());
        for gate in &circuit.gates {
            let on = |wire: crate::rule::program::Wire| wires[usize::from(wire.0)];
            wires.push(match *gate {
                Gate::Zero => false,
                Gate::Alive(cell) => block[usize::from(cell)],
                Gate::Total(bit) => total >> bit & 1 == 1,
                Gate::State(bit) => bit == 0 && block[4],
                Gate::Not(a) => !on(a),
                Gate::And(a, b) => on(a) && on(b),
                Gate::AndNot(a, b) => on(a) && !on(b),
                Gate::Or(a, b) => on(a) || on(b),
                Gate::Xor(a, b) => on(a) != on(b),
                Gate::Select(a, b, c) => on(if on(a) { b } else { c }),
            });
        }
        wires[usize::from(circuit.outputs[0].0)]
    };
    match program {
        Program::Life => total == 3 || (total == 4 && block[4]),
        Program::Circuits(circuits) => run(&circuits[usize::from(odd) % circuits.len()]),
        Program::Table(table) => table.next(&block.map(u8::from)) == 1,
    }
}
