//! Tests of identifying patterns.

use std::collections::BTreeSet;
use std::time::Duration;

use super::*;
use crate::testing::saying;
use crate::testing::{cells_of, picture};
use crate::{BigUint, Control, Error, Limits, Pattern, Transform, naive};

/// Found by Bill Gosper.
const GOSPER_GUN: &str = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$\
                          2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!";

/// Noah's ark, Charles Corderman's puffer of two switch engines.
const NOAHS_ARK: &str = "10bobo$9bo$10bo2bo$12b3o6$bo$obo2$o2bo$2b2o$3bo!";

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

fn emits(identity: &Identity) -> Vec<(&str, u64, i64, i64)> {
    let small = |step: &crate::BigInt| i64::try_from(step).unwrap();
    let streams = identity.emits.iter().flatten();
    streams
        .map(|it| (it.name.unwrap(), it.period, small(&it.ship.dx), small(&it.ship.dy)))
        .collect()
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
    assert_eq!(census(&life("2o$2o2$4o$o2bo!").identify().unwrap()), [("block on table", 1)]);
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
    let identity = life(GOSPER_GUN).identify().unwrap();
    assert_eq!(motion(&identity), (Kind::Gun, 30, 0, 0));
    assert_eq!(emits(&identity), [("glider", 30, 1, 1)]);
}

#[test]
fn the_ship_that_stands_for_a_stream_is_really_there() {
    let gun =
        life(GOSPER_GUN).shifted(BigUint::from(10u8).pow(30), -777).with_generation(5).unwrap();
    let searched = gun.identify().unwrap();
    let checked = IdentifyOptions::default().period(90u8).identify(&gun).unwrap();
    for identity in [searched, checked] {
        let first = &identity.emits.unwrap()[0].first;
        assert_eq!(first.pattern.apgcode().unwrap(), "xq4_153");
        let then = gun.advanced(first.generation.clone()).unwrap();
        assert_eq!(then.crop(&first.pattern.bounds().unwrap()).unwrap(), first.pattern);
        assert_eq!(then.generation(), first.pattern.generation());
    }
}

#[test]
fn streams_may_cross() {
    let ark = life(NOAHS_ARK);
    assert_eq!(motion(&ark.identify().unwrap()), (Kind::Puffer, 1344, -112, -112));
    // Each fires a stream of gliders across one of the other's.
    let pair = together([ark.transformed(Transform::FlipX).unwrap().shifted(3000, 100), ark]);
    let identity = pair.identify().unwrap();
    assert_eq!((identity.kind, motion(&identity).1), (Kind::Puffer, 1344));
    let ways = [(-1, -1), (-1, -1), (-1, -1), (-1, 1), (1, -1), (1, -1), (1, -1), (1, 1)];
    assert_eq!(emits(&identity), ways.map(|(dx, dy)| ("glider", 1344, dx, dy)));
}

#[test]
fn a_named_period_is_checked_and_cut_down() {
    let check = |pattern: &Pattern, period: u32| {
        IdentifyOptions::default().period(period).identify(pattern)
    };
    assert_eq!(motion(&check(&glider(), 1_000_000).unwrap()), (Kind::Spaceship, 4, 1, 1));
    assert_eq!(motion(&check(&life(GOSPER_GUN), 90).unwrap()), (Kind::Gun, 30, 0, 0));
    for (pattern, period) in [(glider(), 2), (life(GOSPER_GUN), 15), (life("3o$bo!"), 2)] {
        assert_eq!(check(&pattern, period).unwrap().outlook.unwrap().reason, StopReason::Period);
    }
    assert!(matches!(check(&glider(), 0), Err(Error::Invalid(_))));
}

#[test]
fn the_figures_are_those_of_a_plain_run() {
    let brain = life("x = 2, y = 2, rule = /2/3\n2A$2B!");
    let codes = ["xs4_33", "xp2_7e", "xp8_gk2gb3z11", "xp15_4r4z4r4", "xq4_153", "xq4_27dee6"];
    for pattern in codes.map(|code| Pattern::from_apgcode(code).unwrap()).into_iter().chain([brain])
    {
        let identity = pattern.identify().unwrap();
        let (kind, period, ..) = motion(&identity);
        let mut phases = vec![cells_of(&pattern.tree)];
        (0..period)
            .for_each(|it| phases.push(naive::step(&phases[it as usize], pattern.rule(), it)));
        let ever = BTreeSet::from_iter(phases.iter().flat_map(|phase| phase.keys()));
        let changes =
            |at: &_| phases.windows(2).filter(|two| two[0].get(at) != two[1].get(at)).count();
        let rotor = ever.iter().filter(|at| changes(at) > 0).count();
        let if_fixed = |cells: usize| (kind != Kind::Spaceship).then(|| cells.into());
        let expected = Statistics {
            min_population: phases.iter().map(|phase| phase.len()).min().unwrap().into(),
            max_population: phases.iter().map(|phase| phase.len()).max().unwrap().into(),
            rotor: if_fixed(rotor),
            stator: if_fixed(ever.len() - rotor),
            heat: ever.iter().map(|at| changes(at)).sum::<usize>() as f64 / period as f64,
        };
        assert_eq!(identity.statistics, Some(expected));
    }
}

#[test]
fn the_mod_counts_turns_and_flips() {
    let modulus = |pattern: Pattern| pattern.identify().unwrap().modulus.map(|it| it.to_string());
    for (code, expected) in [("xp2_7", "1"), ("xp2_318c", "2"), ("xq4_153", "2"), ("xq4_6frc", "2")]
    {
        assert_eq!(modulus(Pattern::from_apgcode(code).unwrap()).unwrap(), expected, "{code}");
    }
    // Simon Norton's pinwheel turns a quarter in each generation.
    let pinwheel = "6b2o$6b2o2$4b4o$2obo4bo$2obo2bobo$3bo3b2ob2o$3bobo2bob2o$4b4o2$4b2o$4b2o!";
    assert_eq!(modulus(life(pinwheel)).unwrap(), "1");
}

#[test]
fn a_pattern_evolves_alike_at_both_ends_of_its_range_of_rules() {
    let range = |pattern: &Pattern| pattern.identify().unwrap().rule_range.unwrap();
    assert_eq!(range(&life("2o$2o!")).0.to_string(), "B/S3a");
    assert_eq!(range(&life("2o$2o!")).1.to_string(), "B1e2-a345678/S012345678");
    assert_eq!(range(&glider()).0.to_string(), "B3aijn/S2ae3jnr");
    for pattern in
        [glider(), life("2bo4bo$2ob4ob2o$2bo4bo!"), under("B0123478/S01234678", glider())]
    {
        let (min, max) = range(&pattern);
        for rule in [min, max] {
            let moved = pattern.clone().with_rule(rule).unwrap().advanced(61).unwrap();
            assert!(moved.tree.same_cells(&pattern.advanced(61).unwrap().tree));
        }
    }
}

#[test]
fn the_objects_of_ash_are_its_census_at_any_distance() {
    let r_pentomino = life("b2o$2o$bo!");
    let identity = r_pentomino.identify().unwrap();
    for generations in [BigUint::from(1200u32), BigUint::from(10u8).pow(30)] {
        let ash = r_pentomino.advanced(generations).unwrap();
        let objects = ash.objects().unwrap();
        for (name, count) in census(&identity) {
            assert_eq!(objects.iter().filter(|it| it.name == Some(name)).count() as u64, count);
        }
        assert_eq!(objects.len(), 25);
        for object in objects {
            let alone = ash.crop(&object.bounds).unwrap();
            assert_eq!(alone.identify().unwrap().apgcode, object.apgcode);
        }
    }
}

#[test]
fn objects_are_listed_beside_parts_that_are_not_periodic() {
    let pulsar = Pattern::from_apgcode("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401").unwrap();
    let objects = together([life("b2o$2o$bo!"), pulsar.shifted(0, 99), glider().shifted(9, 9)])
        .objects()
        .unwrap();
    let names = Vec::from_iter(objects.iter().map(|it| (it.name, it.cycle.is_some())));
    assert_eq!(names, [(None, false), (Some("glider"), true), (Some("pulsar"), true)]);
}

fn names_of(pattern: &Pattern) -> Vec<&'static str> {
    pattern.objects().unwrap().iter().map(|it| it.name.unwrap_or("?")).collect()
}

#[test]
fn gliders_that_pass_close_by_are_two() {
    let mut passing = 0;
    for turn in [Transform::Rotate90, Transform::Rotate180] {
        for (dx, dy) in cells::square(7) {
            let other =
                glider().advanced(dx & 3).unwrap().transformed(turn).unwrap().shifted(dx, dy);
            let pair = together([glider(), other.clone()]);
            let apart = |time| together([&glider(), &other].map(|it| it.advanced(time).unwrap()));
            let (own, others) = (cells_of(&glider().tree), cells_of(&other.tree));
            let touches = |&(x, y): &(i64, i64)| {
                cells::square(1).any(|(i, j)| others.contains_key(&(x + i, y + j)))
            };
            if !own.keys().any(touches) && pair.advanced(40).unwrap() == apart(40) {
                assert_eq!(names_of(&pair), ["glider"; 2], "{turn} {dx} {dy}");
                passing += 1;
            }
        }
    }
    assert!(passing > 100, "only {passing} pairs passed");
}

#[test]
fn an_object_in_pieces_is_whole_beside_other_cells() {
    // Paul Schick's engine, and John Conway's pentadecathlons with a glider between them.
    let schick = life("bo2bo$o$o3bo$4o9b2o$6b3o5b2o$6b2ob2o6b3o$6b3o5b2o$4o9b2o$o3bo$o$bo2bo!");
    let pentadecathlon = life("2bo4bo$2ob4ob2o$2bo4bo!");
    let far = pentadecathlon.shifted(55, 34);
    let relay = together([pentadecathlon, life("b2o$2o$2bo!").shifted(16, 1), far]);
    let label = life("obobo2$4bo2$obobo!");
    for (whole, generations) in [(schick, 0..12), (relay, 100..102)] {
        let code = whole.identify().unwrap().apgcode;
        assert!(code.is_some());
        for generation in generations {
            let phase = whole.advanced(generation).unwrap();
            let bounds = phase.bounds().unwrap();
            let labelled = together([phase.clone(), label.shifted(bounds.x + 9, bounds.y - 14)]);
            let mut objects = labelled.objects().unwrap();
            objects.retain(|it| it.cycle.is_some());
            assert_eq!(Vec::from_iter(objects.iter().map(|it| &it.apgcode)), [&code]);
            assert_eq!(objects[0].pattern, phase);
        }
    }
}

#[test]
fn the_objects_hold_every_cell_once() {
    for (seed, rule) in (0..).zip(["B3/S23", "B36/S23", "345/2/4", "B2/S34H", "B013/S2"]) {
        let soup = SoupOptions::default().seed(seed).rule(rule.parse().unwrap()).generate(24, 24);
        let pattern = soup.unwrap().advanced(41).unwrap().shifted(1i128 << 80, -7);
        let objects = pattern.objects().unwrap();
        let population: u64 = objects.iter().map(|it| it.population).sum();
        assert_eq!(pattern.population(), population.into());
        let rest = objects.iter().fold(pattern, |rest, it| rest.difference(&it.pattern).unwrap());
        assert!(rest.is_empty(), "{rule}");
    }
}

#[test]
fn the_work_on_ships_that_fly_four_ways_is_near_linear() {
    let ships = (0..4000i64).flat_map(|ship| {
        let (x, y) = (ship * ship * 7919 % 1_000_000_007, ship.pow(3) * 104_729 % 998_244_353);
        let (across, down) = (1 - (ship & 2), 1 - 2 * (ship & 1));
        let cells = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
        cells.map(|(i, j)| (crate::Point::new(x + across * i, y + down * j), 1))
    });
    let pattern = Pattern::from_cells(crate::Rule::life(), ships).unwrap();
    let objects = IdentifyOptions::default().max_work(100 * 4000).objects(&pattern).unwrap();
    assert_eq!(objects.iter().filter(|it| it.name == Some("glider")).count(), 4000);
}

#[test]
fn under_a_longer_range_objects_are_apart_unless_they_touch_or_need_each_other() {
    let square = under("R5,C0,M1,S34..58,B34..45,NM", life("6o$6o$6o$6o$6o$6o!"));
    for gap in [6, 9, 10] {
        let pair = together([square.clone(), square.shifted(6 + gap, 6)]);
        assert_eq!(census(&pair.identify().unwrap()), [("xs36_vvvvvvz111111", 2)]);
        assert_eq!(pair.objects().unwrap().len(), 2);
    }
}

#[test]
fn the_parts_of_one_step_make_it_alone() {
    let rules = ["R2,C0,S2-5,B2,NM", "R3,C3,S1-4,B2-3,NN", "R1,C0,S1-3,B2,NL", "R2,C0,S1-3,B1,NH"];
    let mut several = 0;
    for (seed, rule) in (0..).zip([rules, ["B2/S34H"; 4]].concat().repeat(8)) {
        let options = SoupOptions::default().seed(seed).rule(rule.parse().unwrap());
        let soup = options.density(0.03).generate(30, 30).unwrap();
        let phases = [0, 1].map(|time| cells::list(&soup.advanced(time).unwrap(), 9999).unwrap());
        let mut sets = separation::partition(&phases, None, false, soup.rule());
        let mut parts = std::collections::BTreeMap::<usize, [naive::Cells; 2]>::new();
        let timed = (0..2).flat_map(|time| phases[time].iter().map(move |cell| (time, cell)));
        for (number, (time, cell)) in timed.enumerate() {
            parts.entry(sets.find(number)).or_default()[time].insert((cell.x, cell.y), cell.state);
        }
        for [now, next] in parts.values() {
            assert_eq!(&naive::step(now, soup.rule(), 0), next, "{rule} {seed}");
        }
        several += usize::from(parts.len() > 1);
    }
    assert!(several > 40, "only {several} soups had several parts");
}

#[test]
fn hexagons_are_separated_alike_in_every_orientation() {
    let pair = under("B/S1H", life("2b2o$2o!"));
    for orientation in crate::Orientation::HEXAGONAL {
        assert_eq!(pair.oriented(orientation).unwrap().objects().unwrap().len(), 2);
    }
}

#[test]
fn an_object_on_a_grid_must_live_there() {
    let names = |rule| {
        let objects = under(rule, life("3o!").shifted(0, -5)).objects().unwrap();
        Vec::from_iter(objects.into_iter().map(|it| (it.name, it.bounds)))
    };
    let bounds = crate::Rect::new(0, -5, 3, 1);
    assert_eq!(names("B3/S23:T10,10"), [(Some("blinker"), bounds.clone())]);
    assert_eq!(names("B3/S23:P10,10"), [(None, bounds)]);
}

#[test]
fn the_limit_on_work_falls_at_one_point_whatever_the_threads() {
    let soup = Pattern::soup(200, 200, 1).unwrap();
    let outlook = |threads| {
        let options = IdentifyOptions::default().max_work(100_000);
        options.limits(Limits::default().threads(threads)).identify(&soup).unwrap().outlook.unwrap()
    };
    assert_eq!(outlook(1).reason, StopReason::Work);
    assert_eq!(outlook(1), outlook(3));
}

#[test]
fn a_replicator_has_no_power_of_growth() {
    let replicator = under("B1e2i3a/S", life("o!"));
    let identity =
        IdentifyOptions::default().max_generations(1 << 12).identify(&replicator).unwrap();
    assert_eq!(identity.outlook.unwrap().growth, None);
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
fn a_multi_state_spaceship_has_a_period_a_code_and_a_census() {
    let identity = life("x = 2, y = 2, rule = /2/3\n2A$2B!").identify().unwrap();
    assert_eq!(motion(&identity), (Kind::Spaceship, 1, 0, -1));
    assert_eq!(identity.apgcode.unwrap(), "xq1_03_3");
    assert_eq!(identity.census.unwrap()[0].apgcode, "xq1_03_3");
}

#[test]
fn a_search_ends_when_it_is_told_to() {
    let seeds = under("B2/S", Pattern::soup(16, 16, 1).unwrap());
    let endless = |context| IdentifyOptions::default().until_stopped(true).context(context);
    let stopped = endless(saying(Control::Stop, 50)).identify(&seeds);
    assert!(matches!(stopped, Err(Error::Cancelled)));
    let late =
        endless(crate::Context::default().time_limit(Duration::ZERO)).identify(&seeds).unwrap();
    assert_eq!(late.outlook.unwrap().reason, StopReason::Time);
    let paused = endless(saying(Control::Pause, 50)).identify(&seeds).unwrap();
    assert_eq!(paused.outlook.unwrap().reason, StopReason::Time);
}
