//! Tests of identifying patterns.

use std::time::Duration;

use super::*;
use crate::testing::{cells_of, picture};
use crate::{BigUint, Control, Error, Pattern, Transform, naive};

/// Found by Bill Gosper.
const GOSPER_GUN: &str = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$\
                          2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!";

fn life(rle: &str) -> Pattern {
    rle.parse().unwrap()
}

fn under(rule: &str, pattern: Pattern) -> Pattern {
    pattern.with_rule(rule.parse().unwrap()).unwrap()
}

fn glider() -> Pattern {
    picture([" o ", "  o", "ooo"])
}

fn together<const N: usize>(parts: [Pattern; N]) -> Pattern {
    parts.into_iter().reduce(|all, part| all.union(&part).unwrap()).unwrap()
}

fn motion(identity: &Identity) -> (Kind, u64, i64, i64) {
    let Cycle { period, dx, dy } = identity.cycle.clone().unwrap_or_else(|| panic!("{identity:?}"));
    (identity.kind, period.try_into().unwrap(), dx.try_into().unwrap(), dy.try_into().unwrap())
}

fn census(identity: &Identity) -> Vec<(&str, u64)> {
    let entries = identity.census.iter().flatten();
    entries.map(|entry| (entry.name.unwrap_or(&entry.apgcode), entry.count)).collect()
}

#[test]
fn a_glider_is_a_spaceship_wherever_it_is() {
    for offset in [0u32, 200].map(|bits| BigUint::from(1u8) << bits) {
        let identity = glider().shifted(offset, 0).identify().unwrap();
        assert_eq!(motion(&identity), (Kind::Spaceship, 4, 1, 1));
        assert_eq!((identity.apgcode.as_deref(), identity.lifespan), (Some("xq4_153"), Some(0)));
    }
}

#[test]
fn a_lifespan_ends_when_the_last_cell_dies() {
    // Diehard.
    let identity = life("6bo$2o$bo3b3o!").identify().unwrap();
    assert_eq!((identity.kind, identity.lifespan), (Kind::Dies, Some(130)));
    assert_eq!(identity.census, Some(vec![]));
}

#[test]
fn acorn_settles_although_gliders_escape() {
    // Found by Charles Corderman.
    let identity = life("bo$3bo$2o2b3o!").identify().unwrap();
    assert_eq!((identity.kind, identity.lifespan), (Kind::Settles, Some(5206)));
    assert_eq!(identity.final_population, Some(633u32.into()));
    assert_eq!(
        census(&identity)[..4],
        [("blinker", 41), ("block", 34), ("beehive", 30), ("glider", 13)]
    );
}

#[test]
fn close_objects_count_apart_only_if_they_are_independent() {
    assert_eq!(census(&life("3o$bo!").identify().unwrap()), [("blinker", 4)]);
    assert_eq!(census(&life("2ob2o$2ob2o!").identify().unwrap()), [("block", 2)]);
    assert_eq!(census(&life("2o$2o2$4o$o2bo!").identify().unwrap()), [("xs10_32qr", 1)]);
}

#[test]
fn gliders_that_collide_after_a_million_generations_have_not_settled_before() {
    let oncoming = glider().transformed(Transform::Rotate180).unwrap();
    let pair = |gap: i64| together([glider(), oncoming.shifted(gap, gap)]);
    let (near, far) = (pair(20).identify().unwrap(), pair(500_020));
    let early = IdentifyOptions::default().max_generations(5000).identify(&far).unwrap();
    assert_eq!(early.kind, Kind::Unknown);
    let late = far.identify().unwrap();
    assert_eq!((late.kind, &late.census), (near.kind, &near.census));
    assert_eq!(late.lifespan, near.lifespan.map(|lifespan| lifespan + 1_000_000));
}

#[test]
fn gliders_that_will_miss_each_other_have_settled_already() {
    let oncoming = glider().transformed(Transform::Rotate180).unwrap();
    let identity =
        together([glider(), oncoming.shifted(1i64 << 40, (1i64 << 40) + 30)]).identify().unwrap();
    assert_eq!((identity.kind, identity.lifespan), (Kind::Settles, Some(0)));
    assert_eq!(census(&identity), [("glider", 2)]);
}

#[test]
fn a_glider_that_grazes_an_object_gives_the_lifespan_of_a_plain_run() {
    let mut checked = 0;
    for (name, lane) in ["xs4_33", "xp2_7"].into_iter().flat_map(|n| (-9..10).map(move |l| (n, l)))
    {
        let start =
            together([glider(), Pattern::from_apgcode(name).unwrap().shifted(40 + lane, 40)]);
        let identity = start.identify().unwrap();
        let lifespan = identity.lifespan.unwrap();
        if lifespan >= 400 {
            continue;
        }
        checked += 1;
        // With only these periods, the population repeats every 4 generations once settled.
        let mut cells = cells_of(&start.tree);
        let mut populations = Vec::new();
        for generation in 0..lifespan.max(200) + 20 {
            populations.push(cells.len());
            cells = naive::step(&cells, start.rule(), generation);
        }
        let last_change = populations.windows(5).rposition(|five| five[0] != five[4]);
        let steady = last_change.map_or(0, |generation| generation as u64 + 1);
        assert!((steady..steady + 4).contains(&lifespan), "{name} in lane {lane}");
    }
    assert!(checked >= 30, "only {checked} collisions were short enough to check");
}

#[test]
fn a_long_period_is_found_by_jumps() {
    // A glider shuttles between two of John Conway's pentadecathlons.
    let relay = |extra: i64| {
        let pentadecathlon = life("2bo4bo$2ob4ob2o$2bo4bo!");
        let far = pentadecathlon.shifted(25 + 15 * extra, 4 + 15 * extra);
        together([pentadecathlon, life("b2o$2o$2bo!").shifted(16, 1), far])
    };
    assert_eq!(motion(&relay(0).identify().unwrap()), (Kind::Oscillator, 60, 0, 0));
    let identity = relay(10_000).identify().unwrap();
    assert_eq!(motion(&identity), (Kind::Oscillator, 1_200_060, 0, 0));
    let quick = |limit| IdentifyOptions::default().max_generations(limit).cycle(&relay(1)).unwrap();
    assert_eq!((quick(179), quick(180).map(|cycle| cycle.period)), (None, Some(180u8.into())));
}

#[test]
fn a_gun_has_the_period_of_its_engine() {
    assert_eq!(motion(&life(GOSPER_GUN).identify().unwrap()), (Kind::Gun, 30, 0, 0));
}

#[test]
fn a_gun_that_will_hit_something_is_not_yet_a_gun() {
    let doomed = together([life(GOSPER_GUN), life("2o$2o!").shifted(1_000_013, 1_000_000)]);
    let identity = IdentifyOptions::default().max_generations(30_000).identify(&doomed).unwrap();
    let outlook = identity.outlook.unwrap();
    assert_eq!((outlook.reason, outlook.generations), (StopReason::Generations, 30_000));
    assert!((outlook.growth.unwrap() - 1.0).abs() < 0.05);
}

#[test]
fn a_switch_engine_is_a_puffer() {
    // Paul Callahan's ten-cell seed of Charles Corderman's block-laying switch engine.
    let identity = life("6bo$4bob2o$4bobo$4bo$2bo$obo!").identify().unwrap();
    let (kind, period, dx, dy) = motion(&identity);
    assert_eq!((kind, period, dx.abs(), dy.abs()), (Kind::Puffer, 288, 24, 24));
}

#[test]
fn a_glider_on_a_torus_is_a_spaceship_even_across_a_seam() {
    let start = under("B3/S23:T12,10", glider());
    for generation in [0, 13, 18] {
        let identity = start.advanced(generation).unwrap().identify().unwrap();
        assert_eq!(motion(&identity), (Kind::Spaceship, 4, 1, 1));
        assert_eq!(census(&identity), [("glider", 1)]);
    }
}

#[test]
fn on_a_grid_period_and_lifespan_are_those_of_a_plain_run() {
    let rules = ["B3/S23:P9,8", "B3/S23:K8*,8", "B36/S23:C8,8", "345/2/4:P8,8", "B013/S2:P6,6"];
    for (seed, rule) in (0..).zip(rules.repeat(3)) {
        let soup =
            SoupOptions::default().seed(seed).rule(rule.parse().unwrap()).generate(6, 6).unwrap();
        let mut seen = std::collections::BTreeMap::new();
        let mut cells = cells_of(&soup.tree);
        let parity = |generation: u64| soup.rule().is_strobing() && generation % 2 == 1;
        let repeat = (0..3000).find_map(|generation| {
            let earlier = seen.insert((cells.clone(), parity(generation)), generation);
            cells = naive::step(&cells, soup.rule(), generation);
            earlier.map(|earlier| (earlier, generation - earlier))
        });
        let (lifespan, period) = repeat.unwrap_or_else(|| panic!("{rule} {seed} does not repeat"));
        let identity = soup.identify().unwrap();
        assert_eq!(identity.lifespan, Some(lifespan), "{rule} {seed}");
        let expected = (!cells.is_empty()).then(|| period.into());
        assert_eq!(identity.cycle.map(|cycle| cycle.period), expected, "{rule} {seed}");
    }
}

#[test]
fn a_multi_state_spaceship_has_a_period_and_no_apgcode() {
    let identity = life("x = 2, y = 2, rule = /2/3\n2A$2B!").identify().unwrap();
    assert_eq!(motion(&identity), (Kind::Spaceship, 1, 0, -1));
    assert_eq!((identity.apgcode, identity.census), (None, None));
}

#[test]
fn a_search_ends_when_it_is_told_to() {
    let seeds = under("B2/S", Pattern::soup(16, 16, 1).unwrap());
    let endless = IdentifyOptions::default().time_limit(Duration::MAX);
    assert!(matches!(endless.identify_with(&seeds, |_| Control::Stop), Err(Error::Cancelled)));
    let paused = endless.identify_with(&seeds, |_| Control::Pause).unwrap();
    assert_eq!(paused.outlook.unwrap().reason, StopReason::Time);
}
