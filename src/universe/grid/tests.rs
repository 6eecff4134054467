//! Both methods, on every topology and kind of rule, against the naive stepper.

use num_bigint::BigInt;
use num_traits::{ToPrimitive, Zero};
use proptest::prelude::*;

use super::*;
use crate::host::tuning::{Method, Tuning};
use crate::naive;
use crate::pattern::Pattern;
use crate::rule::RuleSearch;
use crate::testing::{Cells, cells_of, eager, pattern_of, picture, seeded, soup, tree_of};
use crate::universe::backend::drive;
use crate::universe::{Control, Universe};

const METHODS: [Method; 2] = [Method::Direct, Method::HashLife];

/// Isotropic or not, with B0 of both kinds, with several planes, and a table.
const RULES: [&str; 9] = [
    "B3/S23",
    "B36/S125",
    "B2-a/S12",
    "B2/S34H",
    "W110",
    "B026/S1",
    "B0123478/S01234678",
    "345/2/4",
    "Drift",
];

/// Cells age from 1 to 2 to 0, and are born below or to the left of a young one.
const DRIFT: &str = "@RULE Drift\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none
var a={0,1,2}\nvar b={0,1,2}\nvar c={0,1,2}\nvar d={0,1,2}
0,1,a,0,b,1\n0,a,1,b,0,1\n1,a,b,c,d,2\n2,a,b,c,d,0\n";

fn rule(text: &str) -> Rule {
    Rule::parse_with(text, &RuleSearch::default().inline(DRIFT, 1)).unwrap()
}

/// The suffix of every topology, for these sides.
fn suffixes(w: i64, h: i64) -> Vec<String> {
    let shapes = "Pw,h P0,h Pw,0 Tw,h Tw+5,h Tw,h-2 T0,h Tw,0 Kw*,h Kw,h* Kw*+1,h Kw,h*+1 Cw,h Sw";
    let sized = shapes.replace('w', &w.to_string()).replace('h', &h.to_string());
    sized.split(' ').map(String::from).collect()
}

fn moved(cells: &Cells, dx: i64, dy: i64) -> Cells {
    cells.iter().map(|(&(x, y), &state)| ((x + dx, y + dy), state)).collect()
}

fn engine(rule: &Rule, cells: &Cells, method: Method) -> OnGrid {
    engine_with(rule, cells, Tuning { method: Some(method), ..Tuning::default() })
}

fn engine_with(rule: &Rule, cells: &Cells, tuning: Tuning) -> OnGrid {
    let limits = Limits { tuning, ..Limits::default().threads(1) };
    let mut engine = OnGrid::new(rule, rule.grid().unwrap(), &limits, &Default::default());
    engine.load(&tree_of(cells, rule.planes())).unwrap();
    engine
}

fn advance(engine: &mut OnGrid, from: u64, count: u64) -> Cells {
    let advance = drive(engine, &count.into(), from % 2 == 1, &mut |_, _| Control::Continue);
    advance.outcome.unwrap();
    assert_eq!(advance.done, count.into());
    cells_of(&engine.tree().unwrap())
}

/// Advances `cells` from generation `from` by each of `counts` in turn.
fn check(rule: &Rule, cells: &Cells, mut from: u64, counts: &[u64]) {
    let mut engines = METHODS.map(|method| engine(rule, cells, method));
    let mut expected = cells.clone();
    for &count in counts {
        expected = naive::advance(&expected, rule, from, count);
        for (engine, method) in engines.iter_mut().zip(METHODS) {
            let cells = advance(engine, from, count);
            assert!(cells == expected, "{rule}, {method:?}, {count} generations from {from}");
        }
        from += count;
    }
}

fn glider(suffix: &str) -> Pattern {
    picture([" o ", "  o", "ooo"]).with_rule(rule(&format!("B3/S23:{suffix}"))).unwrap()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn small_grids_match_the_naive_stepper(
        name in prop::sample::select(&RULES), shape in 0..14usize, w in 1..14i64, h in 1..14i64,
        seed: u64, from in 0..2u64, counts in prop::collection::vec(1..30u64, 1..4),
    ) {
        let rule = rule(&format!("{name}:{}", suffixes(w, h)[shape]));
        check(&rule, &moved(&soup(seed, 14, 14, rule.states()), -7, -7), from, &counts);
    }
}

#[test]
fn grids_of_several_blocks_match_the_naive_stepper() {
    for (seed, (w, h)) in (0..).zip([(96, 50), (51, 113)]) {
        for (i, suffix) in suffixes(w, h).iter().enumerate() {
            let rule =
                rule(&format!("{}:{suffix}", ["B3/S23", "B2/S34H", "345/2/4"][(i + seed) % 3]));
            let grid = rule.grid().unwrap();
            let (left, top) = (grid.left(), grid.top());
            let patch = soup((i + seed) as u64, 12, 12, rule.states());
            let corners = [(left - 3, top - 2), (-left - 9, top + 40), (left + 40, -top - 10)];
            let cells = corners.iter().flat_map(|&(x, y)| moved(&patch, x, y)).collect();
            check(&rule, &cells, 0, &[43, 1, 1, 1, 24]);
        }
    }
}

#[test]
fn a_glider_wakes_the_blocks_that_it_enters() {
    for suffix in ["T100,99", "T150+31,97", "K98*+1,145", "C110,100", "S101", "P200,150"] {
        let glider = glider(suffix);
        check(glider.rule(), &moved(&cells_of(&glider.tree), 20, 3), 0, &[900]);
    }
}

#[test]
fn the_methods_can_take_over_from_each_other_at_any_generation() {
    for text in ["B3/S23:T20+3,17", "B026/S1:K10*,9", "B2/S34H:S12", "345/2/4:P20,15"] {
        let rule = rule(text);
        let mut expected = moved(&soup(7, 9, 9, rule.states()), -4, -4);
        let tuning = Tuning { switch_every: Some(1000), ..Tuning::default() };
        let mut engine = engine_with(&rule, &expected, tuning);
        for turn in 0..20 {
            expected = naive::advance(&expected, &rule, 11 * turn, 11);
            assert_eq!(advance(&mut engine, 11 * turn, 11), expected, "{text}");
        }
    }
}

#[test]
fn copies_at_any_distance_have_the_neighbours_of_their_sources() {
    for suffix in ["T5,3", "T5+2,3", "T4,6-1", "K4*+1,3", "K5,3*", "C4,3", "S4"] {
        let grid = glider(suffix).rule().grid().unwrap();
        let surface = Surface::new(grid, true, &Default::default(), u64::MAX);
        let [w, h] = surface.sides;
        let cells: Cells = (0..w * h).map(|i| ((i % w, i / w), i as u8 + 1)).collect();
        for margin in [1, 7, 11, 40] {
            let copies = cells_of(&surface.unfold(&tree_of(&cells, 5), &margin.into()).unwrap());
            assert_eq!(copies.len() as i64, (w + 2 * margin) * (h + 2 * margin), "{suffix}");
            let around = |(x, y): (i64, i64)| {
                let block = (0..9).map(|at| copies.get(&(x + at % 3 - 1, y + at / 3 - 1)));
                let mut states = block.collect::<Option<Vec<_>>>()?;
                states.sort_unstable();
                Some(states)
            };
            for (&place, &state) in copies.iter().filter(|(place, _)| around(**place).is_some()) {
                let source = (i64::from(state - 1) % w, i64::from(state - 1) / w);
                assert_eq!(around(place), around(source), "{suffix}");
            }
        }
    }
}

#[test]
fn skipping_cycles_lands_on_the_right_phase() {
    let count = 10u64.pow(15) + 7;
    for text in ["B3/S23:T7+2,6", "B3/S23:K8*+1,7", "B026/S1:T4,4", "B0/S:C3,4", "Drift:P5,6"] {
        let rule = rule(text);
        let mut states = vec![naive::step(&moved(&soup(5, 8, 8, rule.states()), -4, -4), &rule, 1)];
        // Every second generation, so that the background is the same in all.
        let first = loop {
            let next = naive::advance(states.last().unwrap(), &rule, 0, 2);
            match states.iter().position(|state| *state == next) {
                Some(first) => break first,
                None => states.push(next),
            }
        };
        let before = first + (count / 2 - first as u64) as usize % (states.len() - first);
        let expected = naive::step(&states[before], &rule, 0);
        for method in METHODS {
            assert_eq!(
                advance(&mut engine(&rule, &states[0], method), 0, count),
                expected,
                "{text}"
            );
        }
    }
}

#[test]
fn a_glider_goes_round_a_torus_of_any_size_at_once() {
    let steps = BigInt::from(10).pow(40);
    for (w, h) in [(10, 7), (101, 100), (4096, 4095), (1_999_999_999, 1_000_003), (0, 9)] {
        let start = glider(&format!("T{w},{h}"));
        let wrap = |at: BigInt, side: i64| match side {
            0 => at + &steps,
            _ => (at + &steps + side / 2) % side - side / 2,
        };
        let cells =
            start.cells().map(|(at, state)| (Point::new(wrap(at.x, w), wrap(at.y, h)), state));
        let expected = Pattern::from_cells(start.rule().clone(), cells).unwrap();
        assert_eq!(start.advanced(4 * &steps).unwrap(), expected);
    }
}

#[test]
fn a_glider_comes_home_on_huge_grids_of_other_shapes() {
    let laps = 16 * 1_000_000_007u128 * 10u128.pow(20);
    for suffix in ["K1000000007*,1000000007", "C1000000007,1000000007", "S1000000007"] {
        let start = glider(suffix).shifted(1000, 0);
        assert_eq!(start.advanced(laps).unwrap(), start, "{suffix}");
    }
}

#[test]
fn a_glider_becomes_a_block_at_a_distant_wall() {
    let end = glider("P2000000000,2000000000").advanced(BigInt::from(10).pow(100)).unwrap();
    assert_eq!(end.bounds(), Some(crate::Rect::new(999_999_998, 999_999_998, 2, 2)));
}

#[test]
fn a_paused_or_stopped_grid_is_at_the_generation_that_it_reports() {
    for (text, control) in [("B36/S23:T30,30", Control::Pause), ("B36/S23:T0,12", Control::Stop)] {
        let (rule, cells) = (rule(text), moved(&soup(2, 30, 12, 2), -15, -6));
        let mut universe = Universe::with_limits(pattern_of(&cells, &rule), eager());
        let outcome = universe.advance_with(1_000_000_000, |progress| {
            if progress.generation.is_zero() { Control::Continue } else { control }
        });
        assert_eq!(outcome.is_ok(), control == Control::Pause);
        let reached = universe.generation().to_u64().unwrap();
        assert!((1..1_000_000_000).contains(&reached));
        let expected = naive::advance(&cells, &rule, 0, reached);
        assert_eq!(cells_of(&universe.pattern().unwrap().tree), expected);
    }
}
