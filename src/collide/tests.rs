use std::collections::HashSet;

use super::CollideOptions;
use super::draw::Random;
use super::track::Body;
use crate::{Digest, Error, Pattern};

fn all(options: CollideOptions) -> Vec<Pattern> {
    options.collisions().unwrap().map(Result::unwrap).collect()
}

/// Checks that `collision` is this many separate `bodies`, which have not met for long and soon do.
/// Returns its digest just before they do, in any orientation.
fn impact(collision: &Pattern, bodies: usize) -> Digest {
    let parts = Vec::from_iter(collision.objects().unwrap().into_iter().map(|it| it.pattern));
    assert_eq!(parts.len(), bodies);
    assert_eq!(collision.rewound(200u8).unwrap().advanced(200).unwrap(), *collision);
    let are_apart_after = |time: &u64| {
        let alone = parts.iter().map(|part| part.advanced(*time).unwrap());
        alone.reduce(|all, part| all.union(&part).unwrap()) == collision.advanced(*time).ok()
    };
    let times = Vec::from_iter(0..128);
    let first_together = times.partition_point(are_apart_after);
    assert!((1..times.len()).contains(&first_together));
    collision.advanced(first_together - 1).unwrap().canonical_digest().unwrap()
}

fn check_distinct(collisions: &[Pattern], bodies: usize) {
    let impacts: HashSet<_> = collisions.iter().map(|it| impact(it, bodies)).collect();
    assert_eq!(impacts.len(), collisions.len());
}

#[test]
fn the_known_collisions_are_each_listed_once() {
    let two = all(CollideOptions::default());
    assert_eq!(two.len(), 71);
    check_distinct(&two, 2);
    let with =
        |target: &str| all(CollideOptions::default().ships(1).target(target.parse().unwrap()));
    assert_eq!(with("xs4_33").len(), 6);
    assert_eq!(with("xq4_153").len(), 71);
    let blinker: Pattern = "3o!".parse().unwrap();
    assert!(
        with("3o!").iter().all(|it| it
            .objects()
            .unwrap()
            .iter()
            .any(|part| part.pattern.at(0, 0) == blinker))
    );
}

#[test]
fn a_draw_is_distinct_and_depends_on_its_seed_alone() {
    let three = CollideOptions::default().ships(3).seed(5);
    let drawn = all(three.clone().count(12));
    check_distinct(&drawn, 3);
    assert_eq!(all(three.clone().count(9)), drawn[..9]);
    assert_ne!(all(three.seed(6).count(9)), drawn[..9]);
    check_distinct(&all(CollideOptions::default().count(10).target("xp2_7".parse().unwrap())), 3);
    assert_eq!(all(CollideOptions::default().count(100)).len(), 71);
}

#[test]
fn ships_of_other_kinds_of_rule_collide() {
    for ship in
        ["x = 2, y = 2, rule = /2/3\n2A$2B!", "#r B2o/S2m34H\nxq4_3oe", "#r B013468/S02\nxq2_69"]
    {
        let options = CollideOptions::default().ship(ship.parse().unwrap()).count(4);
        let collisions = all(options);
        assert_eq!(collisions.len(), 4);
        check_distinct(&collisions, 2);
    }
}

#[test]
fn the_definition_and_the_engine_agree_on_an_interaction() {
    let mut random = Random::new(1);
    for ship in ["xq4_153", "x = 2, y = 2, rule = /2/3\n2A$2B!"] {
        let (scene, tracks) =
            CollideOptions::default().ship(ship.parse().unwrap()).scene().unwrap();
        let mut answers = HashSet::new();
        for _ in 0..300 {
            let bodies = [(); 3].map(|()| Body {
                track: random.below(tracks),
                lead: random.below(4) as i64,
                shift: [(); 2].map(|()| random.below(14) as i64),
            });
            let cells: usize =
                bodies.iter().map(|it| it.at(0, &scene.tracks).cells().count()).sum();
            if scene.pattern(&bodies, 0).unwrap().population() == cells.into() {
                let interact = scene.interact(&bodies, 0).unwrap();
                assert_eq!(interact, scene.interact_when_run(&bodies, 0).unwrap());
                answers.insert(interact);
            }
        }
        assert_eq!(answers.len(), 2);
    }
}

#[test]
fn what_cannot_collide_is_refused() {
    let two = CollideOptions::default;
    for options in [
        two().ships(1),
        two().ships(3),
        two().ship("xs4_33".parse().unwrap()),
        two().ships(1).target("b2o$2o$bo!".parse().unwrap()),
        two().ships(1).target(Pattern::default()),
        two().rule("B3/S".parse().unwrap()),
        two().rule("B3/S23:T50,50".parse().unwrap()),
    ] {
        assert!(matches!(options.collisions(), Err(Error::Invalid(_))), "{options:?}");
    }
}
