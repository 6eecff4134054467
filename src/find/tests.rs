//! Finding and replacing against a plain search through a map of cells.

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;
use crate::rule::Rule;
use crate::testing::{Cells, cells_of, pattern_of, picture, seeded};
use crate::transform::Transform;
use crate::{Rect, naive};

/// The cells of each copy of `needle`, in any orientation, found by trying every place.
fn copies(needle: &Pattern, cells: &Cells, isolated: bool) -> BTreeSet<Cells> {
    let mut copies = BTreeSet::new();
    for turn in Transform::ALL {
        let shape = cells_of(&needle.transformed(turn).unwrap().tree);
        let first = *shape.keys().next().unwrap();
        for (dx, dy) in cells.keys().map(|(x, y)| (x - first.0, y - first.1)) {
            let copy: Cells = shape.iter().map(|((x, y), &s)| ((x + dx, y + dy), s)).collect();
            let reach = i64::from(isolated);
            let around = |&(x, y): &(i64, i64)| {
                (-reach..=reach).flat_map(move |i| (-reach..=reach).map(move |j| (x + i, y + j)))
            };
            if copy.keys().flat_map(around).all(|at| cells.get(&at) == copy.get(&at)) {
                copies.insert(copy);
            }
        }
    }
    copies
}

fn scattered(reach: i64, count: std::ops::Range<usize>) -> impl Strategy<Value = Cells> {
    prop::collection::btree_map((-reach..reach, -reach..reach), 1..3u8, count)
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_matches_are_those_of_a_plain_search(
        needle in prop_oneof![scattered(2, 1..5), scattered(9, 1..9), scattered(40, 2..9)],
        noise in scattered(30, 0..200),
        planted in prop::collection::vec((0..8usize, -50..50, -50..50), 0..9),
        isolated: bool,
    ) {
        let rule: Rule = "/2/3".parse().unwrap();
        let needle = pattern_of(&needle, &rule);
        let mut pattern = pattern_of(&noise, &rule);
        for (turn, x, y) in planted {
            let copy = needle.transformed(Transform::ALL[turn]).unwrap().shifted(x, y);
            pattern = copy.union(&pattern).unwrap();
        }
        let mut cells = cells_of(&pattern.tree);
        let expected = copies(&needle, &cells, isolated);

        let matches = FindOptions::default().phase(0).isolated(isolated).find(&needle, &pattern).unwrap();
        prop_assert_eq!(matches.count(), expected.len().into());
        let listed = matches.list().unwrap().into_iter().map(|Match { position, orientation, .. }| {
            let shape = needle.oriented(orientation).unwrap();
            let bounds = shape.bounds().unwrap();
            cells_of(&shape.shifted(position.x - bounds.x, position.y - bounds.y).tree)
        });
        prop_assert_eq!(&listed.collect::<BTreeSet<_>>(), &expected);
        prop_assert_eq!(matches.replaced(&needle).unwrap(), pattern);
        cells.retain(|at, _| !expected.iter().any(|copy| copy.contains_key(at)));
        prop_assert_eq!(cells_of(&matches.replaced(&Pattern::default()).unwrap().tree), cells);
    }
}

#[test]
fn a_periodic_object_is_found_once_in_each_phase() {
    let glider = picture([".o.", "..o", "ooo"]);
    let mut fleet = Pattern::default();
    for phase in 0..4 {
        fleet = fleet.union(&glider.advanced(phase).unwrap().shifted(0, 10 * phase)).unwrap();
    }
    let found = |options: FindOptions| {
        let list = options.find(&glider, &fleet).unwrap().list().unwrap();
        Vec::from_iter(list.iter().map(|found| (found.phase, found.orientation.name())))
    };
    let (all, as_given) = (FindOptions::default, Transform::Identity);
    assert_eq!(
        found(all()),
        [(0, "identity"), (1, "identity"), (0, "transpose"), (1, "transpose")]
    );
    assert_eq!(found(all().orientation(as_given)), [0, 1, 2, 3].map(|phase| (phase, "identity")));
    assert_eq!(found(all().orientation(as_given).phase(3)), [(3, "identity")]);
    assert_eq!(fleet.find(&glider).unwrap().replaced(&glider).unwrap(), fleet);
}

#[test]
fn a_replacement_is_turned_as_the_match_is() {
    let (needle, new) = (picture(["oo.", "o.o", ".o."]), picture(["...", "...", "..oo"]));
    let place = |cells: &Pattern| cells.transformed(Transform::Rotate180).unwrap().shifted(100, -7);
    assert_eq!(place(&needle).find(&needle).unwrap().replaced(&new).unwrap(), place(&new));
}

#[test]
fn too_many_matches_are_counted_but_not_listed() {
    let mut blocks = picture(["oo", "oo"]);
    for bit in 2..82 {
        blocks = blocks.union(&blocks.shifted(1u128 << bit, 0)).unwrap();
    }
    let error = blocks.find(&picture(["oo", "oo"])).unwrap().list().unwrap_err();
    assert_eq!(error.to_string(), format!("there are {} matches, too many to list", 1u128 << 80));
    assert!(matches!(blocks.find(&Pattern::default()), Err(Error::Invalid(_))));
}

fn under(rule: &str, cells: &str) -> Pattern {
    cells.parse::<Pattern>().unwrap().with_rule(rule.parse().unwrap()).unwrap()
}

fn count(pattern: &Pattern, needle: &Pattern) -> u64 {
    pattern.find(needle).unwrap().count().try_into().unwrap()
}

#[test]
fn a_ship_is_found_once_and_replaced_all_the_way_across_any_seam() {
    let mut crossings = 0;
    for grid in ["T20,17", "T20+3,18", "T0,16", "K20*,18", "K21,18*+1", "C30,26", "S30", "T9,8"] {
        for ship in ["bo$2bo$3o!", "bo2bo$o$o3bo$4o!"] {
            let rule = format!("B3/S23:{grid}");
            let needle = under("B3/S23", ship);
            let start = under(&rule, ship).shifted(-4, 1 - 4 * i32::from(grid == "T9,8"));
            let mut cells = cells_of(&start.tree);
            for generation in 0..70 {
                cells = naive::step(&cells, start.rule(), generation);
                let pattern = pattern_of(&cells, start.rule());
                // At a corner of these two, a ship meets itself.
                let is_at_corner = |&(x, y): &(i64, i64)| x.abs() > 10 && y.abs() > 9;
                if grid.starts_with(['C', 'S']) && cells.keys().any(is_at_corner) {
                    break;
                }
                let Rect { width, height, .. } = pattern.bounds().unwrap();
                crossings += usize::from(width.max(height) > 6u8.into());
                let matches = pattern.find(&needle).unwrap();
                assert_eq!(matches.count(), 1u8.into(), "{grid} {ship} {generation}");
                assert_eq!(matches.replaced(&needle).unwrap(), pattern);
                assert!(matches.replaced(&Pattern::default()).unwrap().is_empty());
            }
        }
    }
    assert!(crossings > 100, "only {crossings} lay across a seam");
}

#[test]
fn cells_touch_across_a_seam_and_count_once() {
    let block = under("B3/S23", "2o$2o!");
    let at_corner = |grid: &str, cells| under(&format!("B3/S23:{grid}"), cells).shifted(-4, -4);
    assert_eq!(count(&at_corner("P8,8", "2o5bo$2o!"), &block), 1);
    assert_eq!(count(&at_corner("T8,8", "2o5bo$2o!"), &block), 0);
    assert_eq!(count(&at_corner("S8", "o!"), &block), 0);
    let corners = at_corner("T8,8", "o6bo7$o6bo!").find(&block).unwrap();
    assert_eq!(corners.list().unwrap()[0].position, Point::new(3, 3));
    assert!(matches!(corners.replaced(&under("B3/S23", "9o!")), Err(Error::Invalid(_))));
    // These two cells are as far apart across the seam as on the grid.
    assert_eq!(count(&at_corner("T8,8", "o3bo!"), &under("B3/S23", "o3bo!")), 1);
}

#[test]
fn an_object_is_turned_only_by_the_symmetries_of_its_rule() {
    let domino = under("B2/S34H", "2o!");
    let found = |cells| count(&under("B2/S34H", cells), &domino);
    assert_eq!(found("2o6bo6bo$8bo7bo!"), 3);
    // Hexagons do not touch along the other diagonal.
    assert_eq!(found("2b2o$2o!"), 2);
    let fixed = FindOptions::default().phase(0);
    let hook = under("B2/S34H", "3o$2bo!");
    for orientation in Orientation::all() {
        let matches = fixed.find(&hook, &hook.oriented(orientation).unwrap()).unwrap();
        let is_symmetry = Orientation::HEXAGONAL.contains(&orientation);
        assert!(is_symmetry != matches.is_empty() || orientation.square().is_some());
        if is_symmetry {
            assert_eq!(matches.list().unwrap()[0].orientation, orientation);
        }
    }
    let (row, column) = (under("W110", "3o!"), under("W110", "o$o$o!"));
    assert!(fixed.find(&row, &column).unwrap().is_empty());
    assert!(!fixed.orientation(Transform::Rotate90).find(&row, &column).unwrap().is_empty());
}

#[test]
fn a_copy_among_triangles_is_one_that_evolves_alike() {
    let needle = under("R1,C0,S2-4,B2,NL", "3o$o!");
    for (turn, dx) in Transform::ALL.into_iter().flat_map(|turn| [(turn, 6), (turn, 7)]) {
        let place = |cells: &Pattern| cells.transformed(turn).unwrap().shifted(dx, 0);
        let is_copy = place(&needle).advanced(1).unwrap() == place(&needle.advanced(1).unwrap());
        let matches = FindOptions::default().phase(0).find(&needle, &place(&needle)).unwrap();
        assert_eq!(matches.count(), u8::from(is_copy).into(), "{turn} {dx}");
    }
}

#[test]
fn a_large_needle_takes_a_few_times_its_own_memory() {
    let soup = Pattern::soup(400, 400, 1).unwrap();
    let limits = Limits::default().memory(50 * soup.tree.nodes.bytes());
    let matches = FindOptions::default().phase(0).limits(limits).find(&soup, &soup).unwrap();
    assert_eq!(matches.count(), 1u8.into());
}

#[test]
fn the_search_for_a_period_can_be_cancelled() {
    let handle = CancelHandle::default();
    handle.cancel();
    let edit = EditOptions::default().cancel_handle(handle);
    let chaos = Pattern::soup(1000, 1000, 1).unwrap();
    assert!(matches!(forms::period(&chaos, &edit), Err(Error::Cancelled)));
}
