//! Finding and replacing against a plain search through a map of cells.

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;
use crate::rule::Rule;
use crate::testing::{Cells, cells_of, pattern_of, picture, seeded};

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
            let shape = needle.transformed(orientation).unwrap();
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
