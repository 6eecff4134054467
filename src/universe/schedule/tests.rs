//! What the scheduler chooses for varied patterns, and how the policy treats modelled backends.

use super::costs::Spent;
use super::policy::{Policy, Side};
use super::*;
use crate::context::{Control, CurrentContext};
use crate::host::limits::Limits;
use crate::kernel::Kernel;
use crate::testing::{pattern_of, soup};
use crate::universe::backend::drive;
use crate::universe::state::engine_for;
use crate::{Pattern, Rule};

/// A pattern, its rule, the generations, the advances that they are cut into, the backend that ends
/// the run, and the counted microseconds.
const TABLE: &[(&str, &str, u64, u64, &str, u64)] = &[
    ("glider", "B3/S23", 4, 1, "streams", 0),
    ("glider", "B3/S23", 1 << 60, 1, "hashlife", 221),
    ("r-pentomino", "B3/S23", 1103, 1, "streams", 205),
    ("r-pentomino", "B3/S23", 1000, 1000, "streams", 620),
    ("acorn", "B3/S23", 5206, 1, "streams", 1_588),
    ("acorn", "B3/S23", 1_000_000_000, 1, "hashlife", 6_419),
    ("rabbits", "B3/S23", 20_000, 1, "streams", 5_227),
    ("lidka", "B3/S23", 30_000, 1, "streams", 9_033),
    ("gun", "B3/S23", 300, 1, "streams", 30),
    ("gun", "B3/S23", 100_000, 1, "hashlife", 450),
    ("gun", "B3/S23", 1_000_000, 1000, "hashlife", 21_031),
    ("guns", "B3/S23", 100, 1, "streams", 2_156),
    ("guns", "B3/S23", 20_000, 1, "hashlife", 20_981),
    ("switch-engine", "B3/S23", 10_000, 1, "hashlife", 728),
    ("switch-engine", "B3/S23", 1 << 40, 1, "hashlife", 2_193),
    ("replicator", "B36/S23", 100_000, 1, "hashlife", 139),
    ("dot", "B1357/S1357", 4001, 1, "hashlife", 111),
    ("dot", "B1/S012345678", 2000, 1, "hashlife", 6_407),
    ("dot", "W22", 8001, 1, "hashlife", 111),
    ("tape", "B3/S23", 8, 1, "hashlife", 3_535),
    ("tape", "B3/S23", 100_000, 1, "streams", 6_419),
    ("soup 16", "B3/S23", 2000, 1, "streams", 10),
    ("soup 16", "B2/S", 500, 1, "streams", 2_615),
    ("soup 64", "B34/S34", 1500, 1, "streams", 4_922),
    ("soup 100", "345/2/4", 1500, 1, "hashlife", 28_108),
    ("soup 400", "B3/S23", 10, 1, "streams", 305),
    ("soup 400", "B3/S23", 4096, 1, "streams", 6_500),
    ("soup 400", "B3/S23", 1 << 30, 1, "streams", 6_690),
    ("soup 400", "B3678/S34678", 1000, 1, "streams", 4_672),
    ("soup 400", "B3/S2-i34q", 1000, 1, "streams", 3_999),
    ("soup 100", "B3/S23:T256,256", 1 << 40, 1, "hashlife", 1_494),
    ("gun", "B3/S23:T100000,100000", 300_000, 1, "hashlife", 17_459),
];

fn pattern(name: &str, rule: &str) -> Pattern {
    let gun = include_str!("../../../patterns/gosper-glider-gun.rle");
    let copies = |text: &str, count: i64, place: fn(i64) -> (i64, i64)| {
        let part: Pattern = text.parse().unwrap();
        let cells =
            (0..count).map(place).flat_map(|(x, y)| Vec::from_iter(part.shifted(x, y).cells()));
        Pattern::from_cells(Rule::life(), cells).unwrap()
    };
    let rule: Rule = rule.parse().unwrap();
    let text = match name {
        "glider" => include_str!("../../../patterns/glider.rle"),
        "r-pentomino" => include_str!("../../../patterns/r-pentomino.rle"),
        "acorn" => include_str!("../../../patterns/acorn.rle"),
        "rabbits" => include_str!("../../../patterns/rabbits.rle"),
        "lidka" => include_str!("../../../patterns/lidka.rle"),
        "switch-engine" => include_str!("../../../patterns/ten-cell-growth.rle"),
        "replicator" => include_str!("../../../patterns/highlife-replicator.rle"),
        "gun" => gun,
        "dot" => "o!",
        "guns" => return copies(gun, 200, |at| (70 * at + at * at % 13, at * at % 11)),
        "tape" => {
            let place =
                |at: i64| (30 * at + at * at * at % 1009 % 17, 30 * at + at * at % 1013 % 17);
            return copies("bo$2bo$3o!", 5000, place);
        }
        _ => {
            let side = name.strip_prefix("soup ").unwrap().parse().unwrap();
            return pattern_of(&soup(1, side, side, rule.states()), &rule);
        }
    };
    text.parse::<Pattern>().unwrap().with_rule(rule).unwrap()
}

/// The backend that ends the run, and the counted microseconds.
fn run(start: &Pattern, generations: u64, advances: u64) -> (&'static str, u64) {
    let mut limits = Limits::default().threads(1).memory(1 << 30);
    // Only the choice of base case depends on the processor.
    limits.tuning.narrowest_large = Some(usize::MAX);
    let mut engine = engine_for(start.rule(), &limits, &CurrentContext::default());
    engine.load(&start.tree).unwrap();
    let count = generations / advances;
    for advance in 0..advances {
        let odd = advance * count % 2 == 1;
        drive(&mut *engine, &count.into(), odd, &mut |_, _| Control::Continue).outcome.unwrap();
    }
    (engine.name(), engine.status().cost / 1000)
}

#[test]
fn each_pattern_gets_its_backend_at_about_its_cost() {
    let mut changed = String::new();
    for &(name, rule, generations, advances, backend, cost) in TABLE {
        let (chosen, counted) = run(&pattern(name, rule), generations, advances);
        if chosen != backend || counted.abs_diff(cost) > cost / 8 {
            let row = (name, rule, generations, advances, chosen, counted);
            changed += &format!("    {row:?}, // was {backend}, {cost}\n");
        }
    }
    assert!(changed.is_empty(), "these rows have changed:\n{changed}");
}

#[test]
fn a_long_job_on_a_tape_starts_directly_unless_it_is_a_busy_circuit() {
    let doubt = |pattern: &Pattern| {
        Estimate::of(&pattern.tree, &Kernel::default(), true, 1e12).unwrap().doubt
    };
    let tape = pattern("tape", "B3/S23");
    let guns = pattern("guns", "B3/S23");
    let with_row = |circuit: Pattern, row| circuit.union(&guns.shifted(0, -100 * row)).unwrap();
    let circuit = (1..4).fold(tape.clone(), with_row);
    assert_eq!([doubt(&tape), doubt(&circuit)], [Some(Doubt::Tape), None]);
}

const ESTIMATE: Estimate =
    Estimate { bytes: 1e5, tree_bytes: 1e3, conversion_per_byte: 3.0, rate: 1000.0, doubt: None };

/// What a modelled run has cost on each side, and how often it changed sides.
#[derive(Debug, Default)]
struct Outcome {
    memo: f64,
    direct: f64,
    changes: u32,
}

/// A run of `count` generations in which the memo's rate follows from what it has cost so far.
fn model(estimate: Estimate, direct_rate: f64, count: f64, memo_rate: fn(f64) -> f64) -> Outcome {
    const SLICE: f64 = 5e5;
    let (mut policy, mut outcome) = (Policy::default(), Outcome::default());
    let mut left = count;
    let mut side = policy.start(Some(estimate), left);
    while left > 0.0 {
        let rate = if side == Side::Memo { memo_rate(outcome.memo) } else { direct_rate };
        let generations = left.min(SLICE / rate);
        let spent = Spent { cost: generations * rate, generations };
        if side == Side::Memo {
            policy.record_memo(spent);
            outcome.memo += spent.cost;
        } else {
            policy.record_direct(spent, estimate.bytes as u64);
            outcome.direct += spent.cost;
        }
        left -= generations;
        if left > 0.0 && policy.choose(side, left) != side {
            side = policy.change_to(side.other(), Some(estimate), left);
            outcome.changes += 1;
        }
    }
    outcome
}

#[test]
fn a_memo_that_never_pays_costs_a_few_percent_and_few_changes() {
    for count in [1e5, 1e6, 1e8] {
        let outcome = model(ESTIMATE, 1000.0, count, |_| 20_000.0);
        assert!(outcome.memo < 0.1 * outcome.direct && outcome.changes < 20, "{outcome:?}");
    }
}

#[test]
fn a_memo_that_pays_or_soon_learns_is_never_interrupted() {
    assert_eq!(model(ESTIMATE, 1000.0, 1e7, |_| 500.0).changes, 0);
    assert_eq!(
        model(ESTIMATE, 1000.0, 1e18, |spent| if spent < 5e8 { 1e5 } else { 1e-9 }).changes,
        0
    );
}

#[test]
fn a_soup_starts_directly_and_ends_in_the_memo_once_that_has_learnt_it() {
    let random = Estimate { doubt: Some(Doubt::Random), ..ESTIMATE };
    let outcome = model(random, 1000.0, 1e18, |spent| if spent < 1e8 { 1e5 } else { 1e-9 });
    assert!((2e8..8e8).contains(&outcome.direct) && outcome.memo < 2e9, "{outcome:?}");
}

#[test]
fn direct_stepping_that_is_slower_than_its_estimate_gives_way_at_once() {
    let outcome = model(ESTIMATE, 50_000.0, 1e6, |_| 5000.0);
    assert!(outcome.direct < 0.01 * outcome.memo && outcome.changes == 2, "{outcome:?}");
}

#[test]
fn a_pattern_that_is_too_wide_for_tiles_goes_to_the_memo() {
    assert_eq!(Policy::default().start(None, 4.0), Side::Memo);
}
