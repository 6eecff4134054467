//! Fixtures shared by the unit tests.

use proptest::test_runner::{Config, RngSeed};

use crate::context::{CancelHandle, Context, Control};
use crate::geometry::Point;
use crate::host::clock::Clock;
use crate::host::limits::Limits;
use crate::host::tuning::Tuning;
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::tree::Tree;

pub use crate::naive::Cells;

/// One of each kind of rule.
pub const RULES: [&str; 9] = [
    "B3/S23",
    "B2/S",
    "B3/S2-i34q",
    "B2/S34H",
    "B013568/S01",
    "B0123478/S01234678",
    "345/2/4",
    "WireWorld",
    "LifeHistory",
];

/// Limits under which even a tiny pattern is shared among threads, has both base cases, and
/// reports its progress.
pub fn eager() -> Limits {
    let (clock, time_slice) = (Clock::Scripted(&[20_000]), 4000);
    let (eager_threads, narrowest_large) = (true, Some(3));
    let tuning = Tuning { clock, time_slice, eager_threads, narrowest_large, ..Tuning::default() };
    Limits { tuning, ..Limits::default() }
}

/// A context whose handle is cancelled.
pub fn cancelled() -> Context {
    let handle = CancelHandle::default();
    handle.cancel();
    Context::default().cancel_handle(handle)
}

/// A context whose observer is asked at every poll, lets `polls` of them pass, and then says `control`.
pub fn saying(control: Control, polls: u64) -> Context {
    let mut passing = 0..polls;
    let observer = move |_: &_| if passing.next().is_some() { Control::Continue } else { control };
    Context::default().observer_every(std::time::Duration::ZERO, observer)
}

/// Settings under which a property test tries the same `cases` cases on every run. A build for an
/// emulator caps them with `LIFEJUMP_TEST_CASES`.
pub fn seeded(cases: u32) -> Config {
    let cases =
        option_env!("LIFEJUMP_TEST_CASES").map_or(cases, |most| cases.min(most.parse().unwrap()));
    Config { cases, rng_seed: RngSeed::Fixed(1970), failure_persistence: None, ..Config::default() }
}

pub fn tree_of(cells: &Cells, planes: usize) -> Tree {
    let mut tree = Tree::empty(planes);
    for (&(x, y), &state) in cells {
        tree.set(&Point::new(x, y), state).unwrap();
    }
    tree
}

pub fn pattern_of(cells: &Cells, rule: &Rule) -> Pattern {
    Pattern::from_tree(tree_of(cells, rule.planes()), rule.clone())
}

pub fn cells_of(tree: &Tree) -> Cells {
    let small = |Point { x, y }| (x.try_into().unwrap(), y.try_into().unwrap());
    tree.cells_in(&tree.extent()).map(|(point, state)| (small(point), state)).collect()
}

/// The Life pattern drawn in `rows` from (0, 0), where a space or a dot is dead.
pub fn picture<const N: usize>(rows: [&str; N]) -> Pattern {
    let mut cells = Cells::new();
    for (y, row) in (0..).zip(rows) {
        let alive = (0..).zip(row.chars()).filter(|(_, cell)| !" .".contains(*cell));
        cells.extend(alive.map(|(x, _)| ((x, y), 1)));
    }
    pattern_of(&cells, &Rule::life())
}

/// A rectangle from (0, 0) in which half of the cells have a random state from 1 to `states - 1`.
pub fn soup(mut seed: u64, width: i64, height: i64, states: u16) -> Cells {
    let mut random = move || {
        seed = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (seed ^ seed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 32
    };
    let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let state = |bits: u64| (bits & 1 == 1).then(|| (bits / 2 % u64::from(states - 1) + 1) as u8);
    places.filter_map(|place| Some((place, state(random())?))).collect()
}
