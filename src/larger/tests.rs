use proptest::prelude::*;

use super::Stepper;
use crate::kernel::Cpu;
use crate::naive::{self, Cells};
use crate::testing::{cells_of, eager, pattern_of, seeded, soup, tree_of};
use crate::{BigInt, ErrorKind, Limits, Pattern, Rule, Universe};

const SHAPES: &str = "MNC2+X*#BDHA3LG";
const BOSCO: &str = "R5,C0,M1,S34..58,B34..45,NM";

/// A rule with this neighbourhood under which a soup neither dies nor fills up at once. Each of
/// `spans` makes an interval for birth and one for survival, in hundredths of the full count.
fn rule(range: u32, states: u16, shape: &str, spans: &[(i32, i32)], tail: &str) -> Rule {
    let with = |lists: &str| format!("R{range},C{states},{lists},N{shape}{tail}").parse::<Rule>();
    let places =
        with("S,B").unwrap().larger().unwrap().weights().map(|it| it.2.max(0)).sum::<i32>();
    let list = |later: i32| {
        let count = |share: i32| (places * share / 100).clamp((share > 0).into(), places);
        let span =
            |&(low, length): &(i32, i32)| format!("{}-{}", count(low), count(low + length + later));
        Vec::from_iter(spans.iter().map(span)).join(",")
    };
    with(&format!("S{},B{}", list(spans[0].1), list(0))).unwrap()
}

fn shape() -> impl Strategy<Value = (u32, String)> {
    prop_oneof![
        6 => (1..6u32, "[MNC2+X*#BDHA3LG]"),
        1 => (Just(2), "@f[0-9a-f]{5}L?"),
        1 => (Just(1), "W7[0-9a-f]{8}L?"),
        1 => (Just(2), "W7f([0189][0-9a-f]){24}L?"),
    ]
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn every_kind_of_rule_steps_as_the_naive_stepper_does(
        (range, shape) in shape(),
        states in prop_oneof![Just(2u16), 3..6u16, Just(256)],
        mut spans in prop_oneof![3 => Just(1), 1 => 2..9usize].prop_flat_map(|count| {
            prop::collection::vec((5..70, 0..30 / count as i32), count)
        }),
        b0 in prop::option::weighted(0.3, any::<bool>()),
        grid in "|:[PT][0-9]{1,2},[12]?[0-9]",
        (seed, x, y, generation) in (any::<u64>(), -9..3i64, -9..3i64, 0..2u64),
    ) {
        if let Some(stays) = b0.filter(|_| states == 2) {
            spans.extend([(0, 2)].into_iter().chain(stays.then_some((100, 0))));
        }
        let rule = rule(range, states, &shape, &spans, &grid);
        let cells = soup(seed, 12, 9, states.min(3)).into_iter();
        let cells: Cells = cells.map(|(at, state)| ((at.0 + x, at.1 + y), state)).collect();
        let later = pattern_of(&cells, &rule).with_generation(generation)?.advanced(3)?;
        prop_assert_eq!(cells_of(&later.tree), naive::advance(&cells, &rule, generation, 3), "{}", rule);
    }
}

#[test]
fn states_count_with_their_weights() {
    for text in [
        "R1,C3,S3-14,B5-9,NW123411323,012",
        "R2,C4,S90-200,B99-170,NW7A345123451234512345123F5,0F2B",
    ] {
        let rule: Rule = text.parse().unwrap();
        let cells = soup(5, 14, 14, rule.states());
        let expected = naive::advance(&cells, &rule, 0, 4);
        assert!(expected.len() > 50);
        assert_eq!(cells_of(&pattern_of(&cells, &rule).advanced(4).unwrap().tree), expected);
    }
}

/// Many tiles, wide counts and every instruction set. A sample of the cells is checked.
#[test]
fn large_patterns_and_ranges_step_by_the_definition() {
    let (width, height) = (330, 200);
    let cells = soup(7, width, height, 2);
    let mut dense = vec![0; (width * height) as usize];
    cells.keys().for_each(|(x, y)| dense[(y * width + x) as usize] = 1);
    let tree = tree_of(&cells, 1);
    let small = SHAPES.chars().flat_map(|shape| [(3, shape), (12, shape)]);
    for (range, shape) in small.chain([(130, 'M'), (190, 'N'), (60, 'C'), (50, 'G'), (70, '*')]) {
        let spans = if range > 99 { [(10, 4), (19, 3)] } else { [(20, 10), (45, 5)] };
        let rule = rule(range, 2, &shape.to_string(), &spans, "");
        let mut results = Cpu::available().map(|cpu| {
            let mut stepper = Stepper::new(rule.larger().unwrap(), 1, None, &eager(), cpu);
            stepper
                .load(&tree, &crate::Context::default())
                .and_then(|()| stepper.step(false))
                .and_then(|()| stepper.tree())
                .unwrap()
        });
        let result = results.next().unwrap();
        assert!(!result.is_empty() && results.all(|other| other.same_cells(&result)), "{rule}");

        let state = |x, y| {
            let inside = (0..width).contains(&x) && (0..height).contains(&y);
            if inside { dense[(y * width + x) as usize] } else { 0 }
        };
        let margin = i64::from(range) + 2;
        for index in 0..(600_000 / margin.pow(2)).clamp(60, 3000) {
            let x = index * 7919 % (width + 2 * margin) - margin;
            let y = index * 104_729 % (height + 2 * margin) - margin;
            let expected = naive::next_larger(rule.larger().unwrap(), (x, y), state);
            assert_eq!(result.get(&crate::Point::new(x, y)), expected, "{rule} at {x}, {y}");
        }
    }
}

#[test]
fn a_torus_of_several_tiles_joins_its_edges() {
    let rule = rule(2, 2, "M", &[(25, 15)], ":T270,9");
    let moved = |((x, y), state)| ((x - 135, y - 4), state);
    let cells: Cells = soup(1, 270, 9, 2).into_iter().map(moved).collect();
    let later = pattern_of(&cells, &rule).advanced(3).unwrap();
    assert_eq!(cells_of(&later.tree), naive::advance(&cells, &rule, 0, 3));
}

/// A lone cell that moves by the opposite of the one offset that it sees.
fn ship(mask: &str, tail: &str) -> Pattern {
    format!("#CXRLE Pos=0,0\nx = 1, y = 1, rule = R2,C0,S,B1,N@{mask}{tail}\no!").parse().unwrap()
}

#[test]
fn a_pattern_that_repeats_jumps_by_any_count() {
    let far = BigInt::from(10).pow(30);
    let knight = ship("400000", "");
    assert_eq!(knight.advanced(far.clone()).unwrap(), knight.shifted(far.clone(), &far * 2));
    let on_torus = ship("400000", ":T7,11");
    assert_eq!(on_torus.advanced(&far * 77 + 1).unwrap(), on_torus.shifted(1, 2));
    // This one steps sideways onto a cell of the other kind, which sees the mask upside down.
    for (mask, tail) in [("002000", "L"), ("400008", "L"), ("002000", "L:T7,6")] {
        let start = ship(mask, tail);
        let expected = naive::advance(&cells_of(&start.tree), start.rule(), 0, 41);
        assert_eq!(cells_of(&start.advanced(41).unwrap().tree), expected, "{mask}{tail}");
    }
}

#[test]
fn empty_space_takes_no_memory_and_too_many_cells_are_refused() {
    let limits = Limits::default().memory(1 << 20);
    let later = |pattern: &Pattern| {
        let mut universe = Universe::with_limits(pattern.clone(), limits);
        universe.advance(9).and_then(|()| universe.into_pattern())
    };
    let pair = |one: &Pattern| one.union(&one.shifted(1_000_000_001, -999_999_999)).unwrap();
    let blob = pattern_of(&soup(2, 20, 20, 2), &BOSCO.parse().unwrap());
    assert!(!later(&blob).unwrap().is_empty());
    assert_eq!(later(&pair(&blob)).unwrap(), pair(&later(&blob).unwrap()));

    let growing: Pattern = "x = 1, y = 1, rule = R200,C0,S0-9999,B1-9999\no!".parse().unwrap();
    assert_eq!(later(&growing).unwrap_err().kind(), ErrorKind::Limit);
}
