use num_bigint::BigUint;
use proptest::prelude::*;

use super::*;
use crate::context::{CancelHandle, Context};
use crate::hashlife::reference;
use crate::host::tuning::Method;
use crate::testing::{RULES, cells_of, eager, pattern_of, picture, seeded, soup};
use crate::{Error, ErrorKind, Pattern, Rect, Rule, naive};

impl Universe {
    /// Advances as `supervise` says. It is asked at every poll, and can pause as a checkpoint does.
    pub(super) fn advance_with(
        &mut self,
        generations: impl Into<num_bigint::BigInt>,
        mut supervise: impl FnMut(&Progress) -> Control,
    ) -> crate::Result<()> {
        let (start, context) = (self.generation().clone(), self.context().clone());
        let mut verdict = Control::Continue;
        self.run(generations.into(), &mut |status, done| {
            if context.poll().is_err() {
                verdict = Control::Stop;
            }
            if verdict != Control::Stop {
                let super::backend::Status { memory, is_short_of_memory, .. } = status;
                let generation = &start + done();
                let progress =
                    Progress { generation, memory, is_short_of_memory, ..Progress::default() };
                match supervise(&progress) {
                    Control::Continue => {}
                    said => verdict = said,
                }
            }
            verdict
        })
    }
}

fn glider() -> Pattern {
    picture([" o ", "  o", "ooo"])
}

fn life_soup(seed: u64, side: i64) -> Pattern {
    pattern_of(&soup(seed, side, side, 2), &Rule::life())
}

/// Each method alone, the scheduler's own choice, and changes between the backends all the time.
fn schedules() -> impl Strategy<Value = Limits> {
    (prop::option::of(prop::sample::select(&Method::ALL[..])), prop::option::of(1u64..200_000))
        .prop_map(|(method, switch_every)| {
            let mut limits = eager();
            (limits.tuning.method, limits.tuning.switch_every) = (method, switch_every);
            limits
        })
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_universe_advanced_again_and_again_follows_the_naive_stepper(
        rule in prop::sample::select(&RULES[..]),
        seed: u64,
        (width, height) in (1i64..36, 1i64..36),
        steps in prop::collection::vec(0u64..24, 1..4),
        threads in prop::sample::select(&[1, 1, 3][..]),
        limits in schedules(),
    ) {
        let rule: Rule = rule.parse().unwrap();
        let mut cells = soup(seed, width, height, rule.states());
        let mut universe = Universe::with_limits(pattern_of(&cells, &rule), limits.threads(threads));
        let mut generation = 0;
        for step in steps {
            universe.advance(step).unwrap();
            cells = naive::advance(&cells, &rule, generation, step);
            generation += step;
            prop_assert_eq!(&cells_of(&universe.pattern().unwrap().tree), &cells);
        }
    }

    #[test]
    fn every_schedule_agrees_with_the_plain_recursion(
        seed: u64,
        count in 1u64..6000,
        limits in schedules(),
    ) {
        let start = life_soup(seed, 12);
        let mut universe = Universe::with_limits(start.clone(), limits.threads(1));
        universe.advance(count).unwrap();
        let expected = reference::advanced(&start, &count.into()).unwrap();
        prop_assert_eq!(universe.population().unwrap(), expected.population());
        prop_assert_eq!(universe.into_pattern().unwrap(), expected);
    }

    #[test]
    fn a_plus_b_generations_equal_a_and_then_b(seed: u64, a: u64, b in 0u64..5000) {
        let start = life_soup(seed, 10);
        let in_two = start.advanced(b).unwrap().advanced(a).unwrap();
        prop_assert_eq!(start.advanced(u128::from(a) + u128::from(b)).unwrap(), in_two);
    }
}

#[test]
fn a_glider_moves_one_cell_diagonally_every_four_generations_however_many() {
    let distance = BigUint::from(10u8).pow(1000);
    let later = glider().advanced(&distance * 4u8).unwrap();
    assert_eq!(later.bounds(), Some(Rect::new(distance.clone(), distance, 3, 3)));
    assert_eq!(later.digest(), glider().digest());
}

#[test]
fn growth_at_the_speed_of_light_loses_nothing_at_the_edge() {
    let seed = picture(["o"]).with_rule("B12345678/S012345678".parse().unwrap()).unwrap();
    for count in [7u64, 8, 15, 16, 17, 31, 32, 63, 64, 1023, (1 << 30) - 1, 1 << 30] {
        assert_eq!(seed.advanced(count).unwrap().population(), (2 * count + 1).pow(2).into());
    }
}

#[test]
fn a_negative_count_and_one_past_the_limit_are_refused() {
    assert_eq!(glider().advanced(-1).unwrap_err().kind(), ErrorKind::Input);
    let too_many = BigUint::from(1u8) << 70_000;
    assert_eq!(glider().advanced(too_many).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_new_rule_uses_no_old_result() {
    let (start, high_life) = (life_soup(5, 20), "B36/S23".parse::<Rule>().unwrap());
    let mut universe = Universe::new(start.clone());
    universe.advance(40).unwrap();
    universe.load(start.clone());
    universe.set_rule(high_life.clone()).unwrap();
    universe.advance(40).unwrap();
    let expected = naive::advance(&cells_of(&start.tree), &high_life, 0, 40);
    assert_eq!(cells_of(&universe.pattern().unwrap().tree), expected);
}

#[test]
fn a_run_that_is_paused_and_stopped_at_any_moment_ends_like_an_unbroken_one() {
    let start = life_soup(1, 48);
    let target = BigUint::from(3000u32);
    let expected = start.advanced(target.clone()).unwrap();
    for (threads, control) in [(1, Control::Pause), (1, Control::Stop), (7, Control::Stop)] {
        let mut universe = Universe::with_limits(start.clone(), eager().threads(threads));
        let mut breaks = 0;
        while *universe.generation() < target {
            breaks += 1;
            let mut polls = 3 * breaks;
            let outcome = universe.advance_with(&target - universe.generation(), |_| {
                polls -= 1;
                if polls > 0 { Control::Continue } else { control }
            });
            assert!(matches!(
                (outcome, control),
                (Ok(()), _) | (Err(Error::Cancelled), Control::Stop)
            ));
        }
        assert!(breaks > 2);
        assert_eq!(universe.into_pattern().unwrap(), expected);
    }
}

/// The generation that a run of `start` keeps when it gets `control` at its report number `at`.
fn kept_after(start: &Pattern, limits: Limits, at: u32, control: Control) -> Universe {
    let mut universe = Universe::with_limits(start.clone(), limits);
    let mut reports = 0..at;
    let watch = |_: &Progress| if reports.next().is_some() { Control::Continue } else { control };
    let outcome = universe.advance_with(1u64 << 40, watch);
    assert_eq!(outcome.is_ok(), control == Control::Pause);
    universe
}

#[test]
fn a_stop_or_a_pause_keeps_nearly_all_the_work_however_often_the_store_is_collected() {
    // It explodes, so the memo cannot find its way back quickly.
    for (rule, threads) in [("B34/S34", 1), ("B34/S34", 3), ("B34/S34:P4000,4000", 1)] {
        let start = life_soup(3, 60).with_rule(rule.parse().unwrap()).unwrap();
        let mut limits = eager().threads(threads);
        (limits.tuning.method, limits.tuning.collect_every) = (Some(Method::HashLife), Some(3000));
        for control in [Control::Stop, Control::Pause] {
            let [early, late] = [2000, 8000].map(|at| kept_after(&start, limits, at, control));
            // The work grows as the cube of the generation, so four times the work goes 1.6 times as far.
            let reached = late.generation().clone();
            assert!(*early.generation() > 100u8.into(), "{rule} {control:?} {early:?}");
            assert!(&reached * 3u8 > early.generation() * 4u8, "{early:?} {late:?}");
            assert_eq!(late.into_pattern().unwrap(), start.advanced(reached).unwrap());
        }
    }
}

#[test]
fn a_cancellation_in_a_collection_keeps_nearly_all_that_was_reported() {
    let start = life_soup(3, 60).with_rule("B34/S34".parse().unwrap()).unwrap();
    let mut limits = eager().threads(1);
    (limits.tuning.method, limits.tuning.collect_every) = (Some(Method::HashLife), Some(3000));
    let handle = CancelHandle::default();
    let context = Context::new(limits).cancel_handle(handle.clone());
    let mut universe = Universe::with_context(start, context);
    let watch = |progress: &Progress| {
        if progress.generation >= 600u32.into() {
            handle.cancel();
        }
        Control::Continue
    };
    assert!(matches!(universe.advance_with(1u64 << 40, watch), Err(Error::Cancelled)));
    assert!(*universe.generation() >= 500u32.into(), "{universe:?}");
}

#[test]
fn a_soup_ends_alike_however_it_is_cut_into_advances_and_shared_among_threads() {
    let start = life_soup(6, 300);
    let expected = start.advanced(2000).unwrap();
    for (threads, step) in [(1, 1), (2, 25), (32, 1000)] {
        let mut universe = Universe::with_limits(start.clone(), eager().threads(threads));
        (0..2000 / step).for_each(|_| universe.advance(step).unwrap());
        assert_eq!(universe.population().unwrap(), expected.population());
        assert_eq!(universe.bounds().unwrap(), expected.bounds());
        assert_eq!(universe.into_pattern().unwrap(), expected);
    }
}

#[test]
fn a_cancellation_holds_until_there_is_another_context() {
    let mut universe = Universe::with_context(glider(), crate::testing::cancelled());
    assert!(matches!(universe.advance(4), Err(Error::Cancelled)));
    assert!(matches!(universe.advance(4), Err(Error::Cancelled)));
    universe.set_context(Context::default());
    universe.advance(4).unwrap();
    assert_eq!(universe.bounds().unwrap(), Some(Rect::new(1, 1, 3, 3)));
}

#[test]
fn a_run_that_is_cancelled_among_its_collections_goes_on_to_the_same_cells() {
    for rule in ["B3/S23", "B3/S23:T70,70"] {
        let start = life_soup(2, 64).shifted(-32, -32).with_rule(rule.parse().unwrap()).unwrap();
        let mut limits = eager().threads(2);
        (limits.tuning.collect_every, limits.tuning.switch_every) = (Some(100), Some(400_000));
        for cancel_at in 1..10 {
            let (handle, mut polls) = (CancelHandle::default(), 0..cancel_at);
            let context = Context::new(limits).cancel_handle(handle.clone());
            let mut universe = Universe::with_context(start.clone(), context);
            let watch = |_: &Progress| {
                if polls.next().is_none() {
                    handle.cancel();
                }
                Control::Continue
            };
            assert!(matches!(universe.advance_with(1 << 20, watch), Err(Error::Cancelled)));
            universe.set_context(Context::default());
            universe.advance(10).unwrap();
            let expected = start.advanced(universe.generation().clone()).unwrap();
            assert_eq!(universe.into_pattern().unwrap(), expected);
        }
    }
}

#[test]
fn a_small_budget_changes_no_cell() {
    let start = life_soup(2, 64);
    let mut universe = Universe::with_limits(start.clone(), eager().memory(400 << 10));
    let mut most = 0;
    let watch = |progress: &Progress| {
        most = most.max(progress.memory);
        Control::Continue
    };
    universe.advance_with(20_000, watch).unwrap();
    assert!((1..=400 << 10).contains(&most));
    assert_eq!(universe.into_pattern().unwrap(), start.advanced(20_000).unwrap());
}

#[test]
fn a_pattern_that_outgrows_its_budget_stops_at_a_true_generation() {
    let start = life_soup(3, 16).with_rule("B2/S".parse().unwrap()).unwrap();
    let mut universe = Universe::with_limits(start.clone(), eager().memory(200 << 10));
    let error = universe.advance(1 << 20).unwrap_err();
    assert!(matches!(error, Error::Memory { needed, limit } if needed > limit));
    let reached = universe.generation().clone();
    assert!(reached > 100u8.into());
    assert_eq!(universe.into_pattern().unwrap(), start.advanced(reached).unwrap());
}

#[test]
fn a_jump_too_deep_for_its_budget_says_what_its_depth_needs() {
    let mut universe = Universe::with_limits(glider(), eager().memory(1 << 20));
    let error = universe.advance(BigUint::from(1u8) << 30_000).unwrap_err();
    assert!(matches!(error, Error::Memory { needed, .. } if needed > 30 << 20));
    universe.advance(4).unwrap();
    assert_eq!(universe.bounds().unwrap(), Some(Rect::new(1, 1, 3, 3)));
}

#[test]
fn a_run_that_is_short_of_memory_gets_on_although_it_is_always_asked_to_pause() {
    let start = life_soup(2, 64);
    let mut universe = Universe::with_limits(start.clone(), eager().memory(150 << 10));
    for _ in 0..20 {
        let before = universe.generation().clone();
        universe.advance_with(1u64 << 40, |_| Control::Pause).unwrap();
        assert!(*universe.generation() > before);
    }
    let reached = universe.generation().clone();
    assert_eq!(universe.into_pattern().unwrap(), start.advanced(reached).unwrap());
}

#[test]
fn a_run_at_the_edge_of_its_budget_ends_the_same_way_every_time() {
    let start = life_soup(3, 60).with_rule("B34/S34".parse().unwrap()).unwrap();
    let run = || {
        let limits = Limits::default().threads(1).memory(150 << 10);
        let mut universe = Universe::with_limits(start.clone(), limits);
        let error = universe.advance(1 << 20).unwrap_err();
        (error.to_string(), universe.generation().clone())
    };
    assert_eq!(run(), run());
}

#[test]
fn a_run_that_collects_again_and_again_says_that_it_is_short_of_memory() {
    let is_short = |collect_every| {
        let mut limits = eager().threads(1);
        (limits.tuning.method, limits.tuning.collect_every) =
            (Some(Method::HashLife), collect_every);
        let mut is_short = false;
        let watch = |progress: &Progress| {
            is_short |= progress.is_short_of_memory;
            Control::Continue
        };
        Universe::with_limits(life_soup(2, 64), limits).advance_with(1000, watch).unwrap();
        is_short
    };
    assert_eq!([Some(50), None].map(is_short), [true, false]);
}
