//! Skipped periods and strides, against the plain recursion.

use num_bigint::BigUint;
use proptest::prelude::*;

use super::stride::{Standing, StrideTrial, Verdict};
use super::*;
use crate::context::Context;
use crate::hashlife::reference;
use crate::host::tuning::Method;
use crate::testing::{eager, pattern_of, seeded, soup};
use crate::universe::backend::drive;
use crate::universe::{Control, Universe};
use crate::{CancelHandle, Combine, Error, Pattern, Rule};

fn parsed(text: &str) -> Pattern {
    text.parse().unwrap()
}

/// Copies of `parts` in turn, in a row that lies across their flight, each in another phase.
fn row_of(parts: &[Pattern], copies: u32, pitch: [i64; 2]) -> Pattern {
    let mut row = Pattern::default().with_rule(parts[0].rule().clone()).unwrap();
    for (copy, part) in (0..copies).zip(parts.iter().cycle()) {
        let [x, y] = pitch.map(|pitch| pitch * i64::from(copy) + i64::from(copy * copy % 7));
        let later = part.advanced(copy).unwrap().shifted(x, y);
        row.tree =
            row.tree.combine_within(&later.tree, Combine::Union, &Context::unlimited()).unwrap();
    }
    row
}

fn with_method(method: Method, threads: usize) -> Limits {
    let mut limits = eager().threads(threads);
    limits.tuning.method = Some(method);
    limits
}

proptest! {
    #![proptest_config(seeded(12))]

    /// Tiles alone would never get there.
    #[test]
    fn whatever_repeats_from_the_start_or_later_reaches_any_count_on_tiles(
        kind in 0usize..4,
        copies in 1u32..12,
        count in 1u128 << 70..,
        threads in 1usize..3,
    ) {
        let pentadecathlon = parsed(include_str!("../../../patterns/pentadecathlon.rle"));
        let parts = match kind {
            0 => vec![parsed(include_str!("../../../patterns/lwss.rle"))],
            1 => vec![pentadecathlon, parsed(include_str!("../../../patterns/pulsar.rle"))],
            2 => vec![pentadecathlon, parsed(include_str!("../../../patterns/diehard.rle"))],
            _ => vec![parsed("x = 2, y = 2, rule = /2/3\n2A$2B!")],
        };
        let start = row_of(&parts, copies, if kind == 3 { [90, 0] } else { [0, 90] });
        let mut universe = Universe::with_limits(start.clone(), with_method(Method::Direct, threads));
        let mut reports = 0..200_000;
        let watch = |_: &_| if reports.next().is_some() { Control::Continue } else { Control::Stop };
        universe.advance_with(count, watch).unwrap();
        universe.advance(1001).unwrap();
        let expected = reference::advanced(&start, &(BigUint::from(count) + 1001u32)).unwrap();
        prop_assert_eq!(universe.bounds().unwrap(), expected.bounds());
        prop_assert_eq!(universe.into_pattern().unwrap(), expected);
    }
}

#[test]
fn a_cancellation_ends_the_loading_of_any_backend_and_loses_no_cell() {
    let start = pattern_of(&soup(1, 300, 300, 2), &Rule::life());
    for method in Method::ALL {
        let (handle, current) = (CancelHandle::default(), CurrentContext::default());
        current.set(&Context::default().cancel_handle(handle.clone()));
        let mut backend = engine(&Rule::life().program(), 1, &with_method(method, 1), &current);
        backend.load(&start.tree).unwrap();
        handle.cancel();
        // The supervisor never says stop, so only the loading can notice.
        let advance = drive(&mut *backend, &1u8.into(), false, &mut |_, _| Control::Continue);
        assert!(matches!(advance.outcome, Err(Error::Cancelled)), "{method:?}");
        assert!(backend.tree().unwrap().same_cells(&start.tree));
    }
}

#[test]
fn a_cycle_under_a_flashing_background_keeps_its_parity() {
    let rule: Rule = "B0123478/S01234678".parse().unwrap();
    let start =
        parsed(include_str!("../../../patterns/pentadecathlon.rle")).with_rule(rule).unwrap();
    for count in [(1u128 << 80) + 7, (1 << 90) + 22] {
        let mut universe = Universe::with_limits(start.clone(), with_method(Method::Direct, 1));
        universe.advance(count).unwrap();
        let expected = reference::advanced(&start, &count.into()).unwrap();
        assert_eq!(universe.into_pattern().unwrap(), expected);
    }
}

#[test]
fn every_backend_gives_the_moments_and_bounds_of_the_tree_whatever_it_has_collected() {
    let gun = parsed(include_str!("../../../patterns/gosper-glider-gun.rle"));
    for method in Method::ALL {
        let mut limits = with_method(method, 1);
        limits.tuning.collect_every = Some(5000);
        let mut backend = engine(&Rule::life().program(), 1, &limits, &CurrentContext::default());
        backend.load(&gun.tree).unwrap();
        for count in [1u32, 20_000, 1, 1, 1, 333, 64] {
            drive(&mut *backend, &count.into(), false, &mut |_, _| Control::Continue)
                .outcome
                .unwrap();
            let tree = backend.tree().unwrap();
            assert_eq!(
                backend.moments().unwrap().central(),
                tree.moments().central(),
                "{method:?}"
            );
            let bounds = backend.bounds();
            assert!(bounds.is_some() || method != Method::HashLife);
            assert!(bounds.is_none_or(|bounds| bounds == tree.bounds()), "{method:?}");
        }
    }
}

#[test]
fn the_watch_costs_a_pattern_that_never_repeats_little() {
    let start = pattern_of(&soup(7, 300, 300, 2), &"B3678/S34678".parse().unwrap());
    let cost = |is_watched: bool| {
        let (program, limits) = (start.rule().program(), with_method(Method::Direct, 1));
        let mut backend = engine(&program, 1, &limits, &CurrentContext::default());
        if is_watched {
            backend = Box::new(CycleWatch::new(backend, false, &limits));
        }
        backend.load(&start.tree).unwrap();
        drive(&mut *backend, &2000u32.into(), false, &mut |_, _| Control::Continue)
            .outcome
            .unwrap();
        backend.status().cost as f64
    };
    assert!(cost(true) < 1.03 * cost(false));
}

/// The stride with which `start` ends `count` generations on the memo, whose cells it checks.
fn stride_after(start: &Pattern, count: u32) -> u64 {
    let mut limits = eager().threads(1);
    limits.tuning.time_slice = 20_000;
    let mut memo = PlaneMemo::new(&start.rule().program(), 1, &limits, &CurrentContext::default());
    memo.load(&start.tree).unwrap();
    drive(&mut memo, &count.into(), false, &mut |_, _| Control::Continue).outcome.unwrap();
    let expected = reference::advanced(start, &count.into()).unwrap();
    assert!(memo.tree().unwrap().same_cells(&expected.tree));
    memo.status().stride
}

/// A square of 900 copies of `part`, in irregular places and phases.
fn field_of(part: &Pattern) -> Pattern {
    let phases = Vec::from_iter((0..15).map(|phase| part.advanced(phase).unwrap()));
    let copy = |index: i64| {
        let noise = index * index * index % 10_007;
        let (x, y) = (40 * (index % 30) + noise % 13, 40 * (index / 30) + noise % 11);
        Vec::from_iter(phases[noise as usize % 15].shifted(x, y).cells())
    };
    Pattern::from_cells(Rule::life(), (0..900).flat_map(copy)).unwrap()
}

#[test]
fn a_clocked_machine_gets_a_stride_and_a_soup_does_not() {
    let pentadecathlon = parsed(include_str!("../../../patterns/pentadecathlon.rle"));
    assert_eq!(stride_after(&field_of(&pentadecathlon), 100_003), 15);
    assert_eq!(stride_after(&pattern_of(&soup(2, 200, 200, 2), &Rule::life()), 3003), 1);
}

#[test]
fn a_large_pattern_that_repeats_late_is_identified_by_its_moments() {
    let mut start = field_of(&parsed(include_str!("../../../patterns/pentadecathlon.rle")));
    let diehard = parsed(include_str!("../../../patterns/diehard.rle")).shifted(-45, 500);
    start = start.union(&diehard).unwrap();
    let identity = start.identify().unwrap();
    assert_eq!(identity.cycle.map(|cycle| cycle.period), Some(15u8.into()));
    assert_eq!(identity.lifespan, Some(130u8.into()));
}

#[test]
fn a_stride_loses_its_race_early_if_far_behind_and_wins_only_if_clearly_ahead() {
    // The verdict when each generation takes `ratio` times the results that it took plainly.
    let race = |ratio: f64| {
        let at = |results: u64, ratio: f64| Standing {
            results,
            progress: 100.0 * results as f64 / ratio,
        };
        let mut trial = StrideTrial::Plain(Vec::new());
        let plain = (1..).find(|&results| trial.judge(at(results, 1.0), 1e9, 1) != Verdict::GoOn);
        trial.start_race();
        let is_lost = |&results: &u64| trial.judge(at(results, ratio), 1e9, 1) == Verdict::Lost;
        (1..10_000).find(is_lost).map(|results| 100 * results / plain.unwrap())
    };
    assert_eq!([3.0, 0.9, 0.7].map(race), [Some(10), Some(80), None]);
}
