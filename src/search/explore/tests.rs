use std::collections::BTreeSet;

use proptest::prelude::*;

use super::stepper::{Generation, Stepper};
use super::*;
use crate::rule::Transitions;
use crate::testing::{cells_of, pattern_of, saying, seeded, soup};
use crate::{Control, Error, Kind, Limits, Pattern, Rule, SearchCheckpoint, naive};

fn glider() -> Pattern {
    "bo$2bo$3o!".parse().unwrap()
}

fn rule(text: &str) -> Rule {
    text.parse().unwrap()
}

/// The finds of `pattern` under its own rule alone, each as its kind and the start of its 5S line.
fn finds_in_own_rule(pattern: &str) -> Vec<String> {
    let pattern: Pattern = pattern.parse().unwrap();
    let own = pattern.rule().clone();
    let options = ExploreOptions::default().min_rule(own.clone()).max_rule(own);
    let exploration = options.max_generations(2000).explore(&pattern).unwrap();
    assert_eq!(exploration.rules(), 1);
    let describe = |find: &Find| {
        let code = find.apgcode.as_deref().unwrap_or("-");
        format!("{} {code} ({}, {})/{}", find.kind, find.cycle.dx, find.cycle.dy, find.cycle.period)
    };
    exploration.finds().iter().map(describe).collect()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn the_table_follows_the_naive_stepper(choice: u128, seed: u64, is_sparse: bool) {
        let transitions = Transitions::ALL.subset(choice);
        let rule = transitions.rule();
        let mut cells = soup(seed, 7, 7, 2);
        if is_sparse {
            cells = cells.into_keys().map(|(x, y)| ((x * x - 20, y * y - 20), 1)).collect();
        }
        let start = pattern_of(&cells, &rule).at(0, 0);
        let mut generation = Generation::of(&start).unwrap();
        let mut stepper = Stepper::new(transitions);
        for _ in 0..3 {
            stepper.step(&mut generation);
        }
        let stepped = cells_of(&generation.pattern(rule.clone()).unwrap().tree);
        prop_assert_eq!(stepped, naive::advance(&cells_of(&start.tree), &rule, 0, 3));
    }
}

#[test]
fn each_kind_is_found_in_life() {
    assert_eq!(finds_in_own_rule("3o$2bo$bo!"), ["spaceship xq4_153 (1, 1)/4"]);
    assert_eq!(finds_in_own_rule("10o!"), ["oscillator xp15_4r4z4r4 (0, 0)/15"]);
    assert_eq!(finds_in_own_rule("2o$2o!"), [""; 0]);
    // Ash with ships that leave it, and two oscillators that are not one of period 30.
    let expected = ["spaceship xq4_153 (1, 1)/4", "oscillator xp2_7 (0, 0)/2"];
    assert_eq!(finds_in_own_rule("3o$o$bo9$9b3o!"), expected);
    assert_eq!(finds_in_own_rule("10o12$3o!").len(), 2);
    assert_eq!(finds_in_own_rule("b2o$2o$bo!"), [""; 0], "it is active in the later half");
    let gun = include_str!("../../../patterns/gosper-glider-gun.rle");
    assert_eq!(finds_in_own_rule(gun), ["gun - (0, 0)/30", "spaceship xq4_153 (1, 1)/4"]);
}

#[test]
fn every_find_is_what_identify_sees_and_its_rule_is_in_the_range() {
    let flashing: Pattern = "x = 0, y = 0, rule = B013/S01\nbo$2bo$3o!".parse().unwrap();
    for (pattern, generations) in [(glider(), 1), (flashing, 1)] {
        let options = ExploreOptions::default().matching(generations).rules(400);
        let exploration = options.max_generations(150).explore(&pattern).unwrap();
        assert!(exploration.finds().len() >= 3, "{pattern:?}");
        for find in exploration.finds() {
            let identity = find.pattern.identify().unwrap();
            assert_eq!((identity.kind, &identity.apgcode), (find.kind, &find.apgcode));
            assert_eq!(identity.cycle.as_ref(), Some(&find.cycle));
            let moved = pattern.clone().with_rule(find.pattern.rule().clone()).unwrap();
            let later = |pattern: &Pattern| cells_of(&pattern.advanced(generations).unwrap().tree);
            assert_eq!(later(&moved), later(&pattern));
        }
    }
}

#[test]
fn a_small_range_is_tried_whole_and_no_rule_twice() {
    let options = ExploreOptions::default().min_rule(rule("B3/S23")).max_rule(rule("B378/S237"));
    let exploration = options.rules(1000).seed(5).explore(&glider()).unwrap();
    assert_eq!((exploration.rules(), exploration.range_size()), (32, 32));
    let rules = BTreeSet::from_iter((0..32).map(|number| exploration.plan.rule(number).spelling()));
    assert_eq!(rules.len(), 32);
    assert!(rules.contains("B3/S23") && rules.contains("B378/S237"));
    assert_eq!(exploration.finds().len(), 1, "the glider is new once");
}

fn quick() -> ExploreOptions {
    ExploreOptions::default().max_generations(64).max_population(40)
}

#[test]
fn the_finds_depend_on_the_seed_and_not_on_how_the_work_is_divided() {
    let on = |threads| quick().rules(300).limits(Limits::default().threads(threads));
    let whole = on(1).explore(&glider()).unwrap();
    assert_eq!(on(3).explore(&glider()).unwrap(), whole);
    assert_ne!(on(1).seed(1).explore(&glider()).unwrap().finds(), whole.finds());

    let mut sum = quick().rules(110).explore(&glider()).unwrap();
    let rest = quick().first(110).rules(190).explore(&glider()).unwrap();
    sum.merge(&Exploration::from_json(&rest.to_json().unwrap()).unwrap()).unwrap();
    assert_eq!(sum, whole);
    assert!(sum.merge(&rest).unwrap_err().to_string().contains("starts at rule 110"));

    for (at, find) in whole.finds().iter().enumerate() {
        let mut like = whole.finds()[..at]
            .iter()
            .filter(|it| (it.kind, &it.cycle) == (find.kind, &find.cycle));
        assert!(like.all(|earlier| earlier.pattern.population() > find.pattern.population()));
    }
}

#[test]
fn a_stopped_exploration_resumes_from_its_checkpoint() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("work.json");
    let run = |options: &ExploreOptions| {
        let mut checkpoint = SearchCheckpoint::new(&path)?;
        let mut exploration = checkpoint.load_exploration(options, &glider())?;
        checkpoint.resume_exploration(
            options,
            &mut exploration,
            |_| {},
            |error| panic!("{error}"),
        )?;
        Ok::<_, Error>(exploration)
    };
    let context = saying(Control::Pause, 60).with_limits(Limits::default().threads(1));
    let paused = run(&quick().rules(300).context(context)).unwrap();
    assert!((1..300).contains(&paused.rules()));
    assert_eq!(run(&quick().rules(300)).unwrap(), quick().rules(300).explore(&glider()).unwrap());

    let refusal = |options: ExploreOptions| run(&options).unwrap_err().to_string();
    assert!(refusal(quick().rules(300).seed(1)).contains("another seed"));
    assert!(refusal(quick().rules(300).matching(3)).contains("of the rules from"));
    assert!(refusal(quick().rules(200)).contains("already has 300"));
    let text = std::fs::read_to_string(&path).unwrap();
    std::fs::write(&path, text.replace(r#""rules":"300""#, r#""rules":"100""#)).unwrap();
    assert!(refusal(quick().rules(300)).contains("checksum"));
}

#[test]
fn what_cannot_be_explored_is_refused_with_the_cause() {
    let options = ExploreOptions::default;
    let hexagonal = glider().with_rule(rule("B2/S34H")).unwrap();
    let wide = glider().union(&glider().shifted(1u64 << 40, 0)).unwrap();
    for (options, pattern, cause) in [
        (options(), glider(), "needs a number of rules"),
        (options(), Pattern::default(), "empty"),
        (options(), hexagonal, "B2/S34H"),
        (options(), wide, "2^27"),
        (options().max_rule(rule("/2/3")), glider(), "isotropic"),
        (options().max_population(4), glider(), "starts with 5 cells"),
        (options().matching(1).min_rule(rule("B1c/S")), glider(), "have B1c/S,"),
    ] {
        let error = options.explore(&pattern).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn only_ships_and_oscillators_have_a_5s_line() {
    let exploration = ExploreOptions::default().min_rule(Rule::life()).max_rule(Rule::life());
    let ship = exploration.explore(&glider()).unwrap().finds()[0].clone();
    let line = ship.to_5s().unwrap().unwrap();
    assert!(line.starts_with("5, B3/S23, 1, 1, 4, "), "{line}");
    assert_eq!(
        line.parse::<Pattern>().unwrap().identify().unwrap().cycle,
        Some(ship.cycle.clone())
    );
    assert_eq!(Find { kind: Kind::Puffer, ..ship }.to_5s().unwrap(), None);
}

#[test]
fn a_glider_that_matches_for_two_generations_is_a_glider_for_ever() {
    let matching = |generations| ExploreOptions::default().matching(generations).rules(50);
    assert!(!matching(1).start(&glider()).unwrap().is_foregone());
    let exploration = matching(2).explore(&glider()).unwrap();
    assert!(exploration.is_foregone());
    assert_eq!(exploration.finds().len(), 1);
}

#[test]
fn a_run_that_outlasts_the_populations_it_keeps_still_finds_its_parts() {
    // A glider flies between two blocks that are so far apart that the pattern never seems to spread.
    let blocks = "2o$2o!".parse::<Pattern>().unwrap();
    let blocks = blocks.shifted(-50_000, 50_000).union(&blocks.shifted(50_000, -50_000)).unwrap();
    let options = ExploreOptions::default().min_rule(Rule::life()).max_rule(Rule::life());
    let exploration = options.max_generations(40_000).explore(&blocks.union(&glider()).unwrap());
    assert_eq!(exploration.unwrap().finds()[0].apgcode.as_deref(), Some("xq4_153"));
}
