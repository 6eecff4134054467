use crate::{IdentifyOptions, Identity, Kind, Pattern, Rule, Symmetry};

fn fast(pattern: &Pattern, limit: u64) -> Option<Identity> {
    super::identify(pattern, limit, &crate::Context::default())
}

/// Checks the fast answer against that of the rounds, and tells whether there was one.
fn agrees(pattern: &Pattern, limit: u64, name: &str) -> bool {
    let Some(identity) = fast(pattern, limit) else { return false };
    let options = IdentifyOptions::default().max_generations(limit);
    assert_eq!(identity, options.identify_in_rounds(pattern).unwrap(), "{name}");
    true
}

fn soup(rule: &str, symmetry: &str, seed: u64) -> Pattern {
    let symmetry: Symmetry = symmetry.parse().unwrap();
    symmetry.soup(&format!("lifejump_a{seed}"), rule.parse::<Rule>().unwrap()).unwrap()
}

#[test]
fn soups_of_life_get_the_identity_that_the_rounds_give() {
    // The last two have a boat at a knight's move from a blinker, and a late collision.
    for seed in (0..12).chain([588, 27_337]) {
        assert!(agrees(&soup("B3/S23", "C1", seed), 1 << 24, &format!("soup {seed}")));
    }
    for seed in 0..3 {
        assert!(agrees(&soup("B3/S23", "D8_1", seed), 1 << 24, &format!("D8_1 soup {seed}")));
    }
}

#[test]
fn soups_of_every_kind_of_rule_do_too() {
    for rule in
        ["B36/S23", "B3678/S34678", "B368/S245", "B3/S2-i34q", "B2/S34H", "B013468/S023", "23/3/5"]
    {
        let agrees =
            |seed: &u64| agrees(&soup(rule, "C1", *seed), 1 << 24, &format!("{rule} {seed}"));
        assert!((0..6).filter(agrees).count() >= 4, "{rule}");
    }
}

#[test]
fn a_glider_that_hits_or_grazes_an_object_does_too() {
    let glider: Pattern = "bo$2bo$3o!".parse().unwrap();
    let mut answered = 0;
    for target in ["3o!", "2o$obo$2bo$2b2o!", "b3o$3o!", "bo$obo$obo$bo!"] {
        for lane in -7..=7 {
            let moved = target.parse::<Pattern>().unwrap().shifted(30 + lane, 30);
            let pattern = glider.union(&moved).unwrap();
            answered += usize::from(agrees(&pattern, 1 << 24, &format!("{target} {lane}")));
        }
    }
    assert!(answered >= 40, "{answered}");
}

#[test]
fn what_cannot_end_on_the_field_does_too() {
    let beside = |text: &str, dx: i64| {
        let pi: Pattern = "3o$obo$obo!".parse().unwrap();
        pi.union(&text.parse::<Pattern>().unwrap().shifted(dx, 0)).unwrap()
    };
    for (name, pattern) in [
        ("a ship that leaves it", beside("bo2bo$o$o3bo$4o!", -380)),
        ("a mold, of period 4", beside("3b2o$2bo2bo$o2bobo$4bo$ob2o$bo!", 60)),
        ("a pentadecathlon", beside("10o!", 60)),
        ("a block that is too far away", beside("2o$2o!", 900)),
    ] {
        assert!(agrees(&pattern, 1 << 24, name), "{name}");
    }
}

#[test]
fn a_limit_on_generations_gives_the_same_answer_either_way() {
    let pattern = soup("B3/S23", "C1", 2);
    let answers = [64, 512, 4096, 1 << 15].map(|limit| agrees(&pattern, limit, "a limit"));
    assert!(!answers[0] && answers[3]);
}

#[test]
fn what_is_periodic_or_grows_is_left_to_the_rounds() {
    let gun = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$\
               10bo5bo7bo$11bo3bo$12b2o!";
    for text in ["!", "2o$2o!", "2bo4bo$2ob4ob2o$2bo4bo!", "bo$2bo$3o!", "bo7b2o$2bo6b2o$3o!", gun]
    {
        let pattern: Pattern = text.parse().unwrap();
        assert_eq!(fast(&pattern.advanced(2).unwrap(), 1 << 24), None, "{text}");
    }
    let diehard = fast(&"6bo$2o$bo3b3o!".parse().unwrap(), 1 << 24).unwrap();
    assert_eq!((diehard.kind, diehard.lifespan), (Kind::Dies, Some(130)));
}
