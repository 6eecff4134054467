//! Which cells of a run of generations belong to one object.
//!
//! Cells that touch belong together, and so does a cell with those that gave birth to it. Parts are
//! then joined wherever the pattern does not evolve as they would apart. So a bi-block is two blocks,
//! and the two halves of an aircraft carrier are one object. Under a rule of longer range, all cells
//! that have a neighbour in common belong together.

use hashbrown::HashMap;
use num_bigint::BigUint;

use super::cells::{self, Block, Cell, Sets};
use crate::rule::Rule;

/// Sorts the cells of consecutive `phases`, numbered in order, into objects. If the phases are a
/// whole period, `movement` is the movement in it. `odd` is whether the first generation is.
pub fn partition(
    phases: &[Vec<Cell>],
    movement: Option<(i64, i64)>,
    odd: bool,
    rule: &Rule,
) -> Sets {
    let mut starts = vec![0];
    phases.iter().for_each(|phase| starts.push(starts[starts.len() - 1] + phase.len()));
    let mut sets = Sets::new(starts[phases.len()]);
    let range = i64::from(rule.range());
    let by_blocks = range == 1 && !rule.is_checkered();
    let near = if by_blocks { 1 } else { cells::reach(rule) };
    let with_next = &phases[..phases.len() - usize::from(movement.is_none())];
    for (time, phase) in with_next.iter().enumerate() {
        let next = (time + 1) % phases.len();
        let (dx, dy) = movement.filter(|_| next == 0).unwrap_or_default();
        let children = phases[next].iter().map(|cell| cell.moved(dx, dy));
        let (here, there) = (starts[time], starts[next]);
        cells::link(phase.iter().copied(), phase, near, |a, b| sets.join(here + a, here + b));
        cells::link(children, phase, range, |a, b| sets.join(there + a, here + b));
    }
    if by_blocks {
        join_dependent(with_next, odd, rule, &mut sets);
    }
    sets
}

/// Follows the objects of a run that is too long to keep, a few generations at a time.
pub struct Tracker {
    /// The generations that are not sorted yet. The first, if it is not the run's, has `labels`.
    phases: Vec<Vec<Cell>>,
    labels: Vec<usize>,
    odd: bool,
    pub objects: Sets,
}

impl Tracker {
    /// The even number of generations that are sorted at once.
    pub const STEP: usize = 4;

    pub fn new(odd: bool) -> Self {
        Self { phases: Vec::new(), labels: Vec::new(), odd, objects: Sets::new(0) }
    }

    /// Adds the next generation. After every [`Tracker::STEP`] more, it gives that one's cells, each
    /// with a member of `objects`.
    pub fn push(&mut self, phase: Vec<Cell>, rule: &Rule) -> Option<(&[Cell], &[usize])> {
        self.phases.push(phase);
        if self.phases.len() <= Self::STEP {
            return None;
        }
        let mut sets = partition(&self.phases, None, self.odd, rule);
        let mut labels = HashMap::new();
        for (number, &label) in self.labels.iter().enumerate() {
            self.objects.join(label, *labels.entry(sets.find(number)).or_insert(label));
        }
        let first: usize = self.phases.drain(..Self::STEP).map(|phase| phase.len()).sum();
        let label = |number| *labels.entry(sets.find(number)).or_insert_with(|| self.objects.add());
        self.labels = (first..first + self.phases[0].len()).map(label).collect();
        Some((&self.phases[0], &self.labels))
    }
}

/// Joins the parts around each dead cell that stays dead, where one of them alone would give birth.
fn join_dependent(phases: &[Vec<Cell>], odd: bool, rule: &Rule, sets: &mut Sets) {
    let background =
        |time: usize| u8::from(rule.background_is_alive(&BigUint::from(time + usize::from(odd))));
    let (mut shared, mut start) = (Vec::new(), 0);
    for (time, phase) in phases.iter().enumerate() {
        let backgrounds = [time, time + 1].map(background);
        cells::for_each_block(phase, |block| {
            let mut roots = block.iter().flatten().map(|&index| sets.find(start + index));
            let first = roots.next();
            if roots.any(|root| Some(root) != first) {
                let numbers = block.map(|index| index.map(|index| (start + index) as u32));
                let states = block.map(|index| index.map_or(0, |index| phase[index].state));
                shared.push((numbers, states, backgrounds));
            }
        });
        start += phase.len();
    }
    // Pairs go first: once they are joined, a third part nearby is often not needed.
    let mut most = 2;
    while most <= 9 && !shared.is_empty() {
        let mut joined = false;
        for (numbers, states, [now, next]) in &shared {
            let roots: Block = numbers.map(|cell| cell.map(|cell| sets.find(cell as usize)));
            let mut parts = Vec::from_iter(roots.into_iter().flatten());
            parts.sort_unstable();
            parts.dedup();
            let gives_birth = |&part: &usize| {
                let state = |i: usize| if roots[i] == Some(part) { states[i] ^ now } else { *now };
                rule.next_state(&std::array::from_fn(state)) != *next
            };
            if (2..=most).contains(&parts.len()) && parts.iter().any(gives_birth) {
                parts.iter().for_each(|&part| joined |= sets.join(parts[0], part));
            }
        }
        most = if joined { 2 } else { most + 1 };
    }
}
