//! Which cells of a run of generations belong to one object.
//!
//! Cells that touch belong together, and so does a cell with those that gave birth to it. Parts are
//! then joined wherever the pattern does not evolve as they would apart. So a bi-block is two blocks,
//! and the two halves of an aircraft carrier are one object. Under a rule of longer range, cells
//! touch if they are within that range.

mod larger;

use hashbrown::HashMap;
use num_bigint::BigUint;

use super::cells::{self, Block, Cell, Sets};
use crate::rule::Rule;
use larger::join_by_counts;

/// Sorts the cells of consecutive `snapshots`, numbered in order, into objects. If the snapshots are a
/// whole period, `movement` is the movement in it. `odd` is whether the first generation is.
pub fn partition(
    snapshots: &[Vec<Cell>],
    movement: Option<(i64, i64)>,
    odd: bool,
    rule: &Rule,
) -> Sets {
    let mut starts = vec![0];
    snapshots.iter().for_each(|snapshot| starts.push(starts[starts.len() - 1] + snapshot.len()));
    let mut sets = Sets::new(starts[snapshots.len()]);
    let with_next = &snapshots[..snapshots.len() - usize::from(movement.is_none())];
    for (time, snapshot) in with_next.iter().enumerate() {
        let next = (time + 1) % snapshots.len();
        let (dx, dy) = if next == 0 { movement.unwrap_or_default() } else { (0, 0) };
        let children = snapshots[next].iter().map(|cell| cell.moved(dx, dy));
        let (here, there) = (starts[time], starts[next]);
        cells::link(snapshot.iter().copied(), snapshot, rule, |a, b| sets.join(here + a, here + b));
        cells::link(children, snapshot, rule, |a, b| sets.join(there + a, here + b));
    }
    let backgrounds = |time: usize| {
        let is_alive = |time| rule.background_is_alive(&BigUint::from(time + usize::from(odd)));
        Backgrounds { now: is_alive(time), next: is_alive(time + 1) }
    };
    let generations = with_next.iter().zip(starts).enumerate();
    let generations = generations.map(|(time, (cells, start))| Generation {
        cells,
        start,
        backgrounds: backgrounds(time),
    });
    match rule.larger() {
        Some(larger) if rule.range() > 1 || larger.checkered => {
            join_by_counts(generations, larger, &mut sets)
        }
        _ => join_by_blocks(generations, rule, &mut sets),
    }
    sets
}

/// Follows the objects of a run that is too long to keep, a few generations at a time.
pub struct Tracker {
    /// The generations that are not sorted yet. The first, if it is not the run's, has `labels`.
    snapshots: Vec<Vec<Cell>>,
    labels: Vec<usize>,
    odd: bool,
    pub objects: Sets,
}

impl Tracker {
    /// The even number of generations that are sorted at once.
    pub const STEP: usize = 4;

    pub fn new(odd: bool) -> Self {
        Self { snapshots: Vec::new(), labels: Vec::new(), odd, objects: Sets::new(0) }
    }

    /// A tracker that has its `first` generation. Those cells are the first members of `objects`.
    pub fn from_start(first: Vec<Cell>, odd: bool) -> Self {
        let (labels, objects) = ((0..first.len()).collect(), Sets::new(first.len()));
        Self { snapshots: vec![first], labels, odd, objects }
    }

    /// Adds the next generation. After every [`Tracker::STEP`] more, it gives that one's cells, each
    /// with a member of `objects`.
    pub fn push(&mut self, snapshot: Vec<Cell>, rule: &Rule) -> Option<(&[Cell], &[usize])> {
        self.snapshots.push(snapshot);
        if self.snapshots.len() <= Self::STEP {
            return None;
        }
        let mut sets = partition(&self.snapshots, None, self.odd, rule);
        let mut labels = HashMap::new();
        for (number, &label) in self.labels.iter().enumerate() {
            self.objects.join(label, *labels.entry(sets.find(number)).or_insert(label));
        }
        let first: usize = self.snapshots.drain(..Self::STEP).map(|snapshot| snapshot.len()).sum();
        let label = |number| *labels.entry(sets.find(number)).or_insert_with(|| self.objects.add());
        self.labels = (first..first + self.snapshots[0].len()).map(label).collect();
        Some((&self.snapshots[0], &self.labels))
    }
}

/// The cells of one generation, in reading order, and the number of the first.
pub struct Generation<'a> {
    cells: &'a [Cell],
    start: usize,
    backgrounds: Backgrounds,
}

/// Whether the background is alive in a generation, and in the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Backgrounds {
    now: bool,
    next: bool,
}

/// Joins the parts around each `shared` place, a dead cell that stays dead, where one of them alone
/// would give birth. `dependent` gives the parts around such a place, and none around any other.
fn join_dependent<T>(
    shared: &[T],
    sets: &mut Sets,
    dependent: impl Fn(&T, &mut Sets) -> Vec<usize>,
) {
    // Pairs go first: once they are joined, a third part nearby is often not needed.
    let mut most = 2;
    loop {
        let (mut any_joined, mut any_waits) = (false, false);
        for place in shared {
            let parts = dependent(place, sets);
            if parts.len() > most {
                any_waits = true;
            } else {
                parts.iter().for_each(|&part| any_joined |= sets.join(parts[0], part));
            }
        }
        match (any_joined, any_waits) {
            (true, _) => most = 2,
            (false, true) => most += 1,
            (false, false) => return,
        }
    }
}

/// [`join_dependent`] under a rule that looks at 3x3 blocks.
fn join_by_blocks<'a>(
    generations: impl Iterator<Item = Generation<'a>>,
    rule: &Rule,
    sets: &mut Sets,
) {
    const NORTH_EAST: usize = 2;
    const SOUTH_WEST: usize = 6;
    let is_hexagon = rule.sees_a_hexagon();
    let mut shared = Vec::new();
    for Generation { cells, start, backgrounds } in generations {
        cells::for_each_block(cells, |block| {
            let mut block = *block;
            if is_hexagon {
                block[NORTH_EAST] = None;
                block[SOUTH_WEST] = None;
            }
            let mut roots = block.iter().flatten().map(|&index| sets.find(start + index));
            let first = roots.next();
            if roots.any(|root| Some(root) != first) {
                let numbers = block.map(|index| index.map(|index| (start + index) as u32));
                let states = block.map(|index| index.map_or(0, |index| cells[index].state));
                shared.push((numbers, states, backgrounds));
            }
        });
    }
    join_dependent(&shared, sets, |(numbers, states, backgrounds), sets| {
        let (now, next) = (u8::from(backgrounds.now), u8::from(backgrounds.next));
        let roots: Block = numbers.map(|cell| cell.map(|cell| sets.find(cell as usize)));
        let mut parts = Vec::from_iter(roots.into_iter().flatten());
        parts.sort_unstable();
        parts.dedup();
        let gives_birth = |&part: &usize| {
            let state = |i: usize| if roots[i] == Some(part) { states[i] ^ now } else { now };
            rule.next_state(&std::array::from_fn(state)) != next
        };
        if parts.len() > 1 && parts.iter().any(gives_birth) { parts } else { Vec::new() }
    });
}
