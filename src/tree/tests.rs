//! Every tree operation against the same one on a plain map of cells.

use num_bigint::{BigInt, BigUint};
use proptest::prelude::*;

use super::*;
use crate::context::Context;
use crate::error::Error;
use crate::geometry::Rect;
use crate::testing::{Cells, cells_of, seeded, tree_of};

/// Cells of states 1 to 3, and their tree at some alignment.
fn sample() -> impl Strategy<Value = (Cells, Tree)> {
    let cells = prop_oneof![Just(6i64), Just(20), Just(150)].prop_flat_map(|reach| {
        prop::collection::btree_map((-reach..reach, -reach..reach), 1..4u8, 0..60)
    });
    (cells, -40..40i64, -40..40i64).prop_map(|(cells, dx, dy)| {
        let moved = cells.iter().map(|(&(x, y), &state)| ((x - dx, y - dy), state)).collect();
        (cells, tree_of(&moved, 2).shifted(&Point::new(dx, dy)))
    })
}

/// The full square of `level`, which has one node a level.
fn full(level: u32) -> Tree {
    let side = BigInt::from(1) << level;
    Tree::filled(&Rect::new(0, 0, side.clone(), side), 1, 1).unwrap()
}

fn combined(a: &Cells, b: &Cells, how: Combine) -> Cells {
    let mut kept: Cells = b.clone().into_iter().chain(a.clone()).collect();
    kept.retain(|at, _| match how {
        Combine::Union => true,
        Combine::Intersection => a.contains_key(at) && b.contains_key(at),
        Combine::Difference => !b.contains_key(at),
        Combine::Xor => a.contains_key(at) != b.contains_key(at),
        Combine::Unlike => a.get(at) != b.get(at),
    });
    kept
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn measures_match_the_cells((cells, tree) in sample()) {
        prop_assert_eq!(&cells_of(&tree), &cells);
        prop_assert_eq!(tree.population(), cells.len().into());
        prop_assert_eq!(tree.states_used(), cells.values().copied().collect());
        for (state, population) in tree.state_populations() {
            prop_assert_eq!(population, cells.values().filter(|&&it| it == state).count().into());
        }
        let (xs, ys): (Vec<i64>, Vec<i64>) = cells.keys().copied().unzip();
        let span = |all: &[i64]| Some((*all.iter().min()?, *all.iter().max()?));
        let bounds = span(&xs).zip(span(&ys));
        let bounds = bounds.map(|((x, r), (y, b))| Rect::new(x, y, r - x + 1, b - y + 1));
        prop_assert_eq!(tree.bounds(), bounds);
    }

    #[test]
    fn a_crop_keeps_the_cells_inside(
        (mut cells, tree) in sample(), x in -70..20i64, y in -70..20i64, w in 0..140i64, h in 0..140i64,
    ) {
        cells.retain(|(cx, cy), _| (x..x + w).contains(cx) && (y..y + h).contains(cy));
        let rect = Rect::new(x, y, w, h);
        prop_assert_eq!(tree.cells_in(&rect).count(), cells.len());
        prop_assert_eq!(cells_of(&tree.crop(&rect).unwrap()), cells);
    }

    #[test]
    fn centring_keeps_the_cells_under_the_smallest_root(
        (cells, tree) in sample(), x in -70..70i64, y in -70..70i64,
    ) {
        let centred = tree.centred_on(&Point::new(x, y), &Context::unlimited()).unwrap();
        let fits = |half: &i64| {
            cells.keys().all(|(cx, cy)| [cx - x, cy - y].iter().all(|d| (-half..*half).contains(d)))
        };
        let half = (4..).map(|bits| 1 << bits).find(fits).unwrap();
        prop_assert_eq!(centred.extent(), Rect::new(x - half, y - half, 2 * half, 2 * half));
        prop_assert!(centred.same_cells(&tree));
        prop_assert_eq!(cells_of(&centred), cells);
    }

    #[test]
    fn transforms_move_each_cell_as_documented((cells, tree) in sample()) {
        for (i, transform) in Transform::ALL.into_iter().enumerate() {
            let image = |x: i64, y: i64| {
                [(x, y), (-y, x), (-x, -y), (y, -x), (-x, y), (x, -y), (y, x), (-y, -x)][i]
            };
            let expected: Cells = cells.iter().map(|(&(x, y), &s)| (image(x, y), s)).collect();
            prop_assert_eq!(cells_of(&tree.transformed_within(transform, &Context::unlimited()).unwrap()), expected);
        }
    }

    #[test]
    fn combining_acts_cell_by_cell((a, first) in sample(), (b, second) in sample()) {
        use Combine::{Difference, Intersection, Union, Unlike, Xor};
        for how in [Union, Intersection, Difference, Xor, Unlike] {
            let expected = combined(&a, &b, how);
            prop_assert_eq!(cells_of(&first.combine_within(&second, how, &Context::unlimited()).unwrap()), expected);
        }
        prop_assert_eq!(first.same_cells(&second), a == b);
    }

    #[test]
    fn patches_change_the_new_tree_and_no_earlier_one(
        start in sample(),
        patches in prop::collection::vec((sample(), 0..3usize, any::<prop::sample::Index>()), 1..9),
    ) {
        let mut versions = vec![start];
        for ((_, patch), mode, earlier) in patches {
            let how = [Combine::Union, Combine::Difference, Combine::Xor][mode];
            let (before, tree) = earlier.get(&versions);
            if tree.is_empty() {
                continue;
            }
            let merge = |leaf: &mut [Plane], second: &[Plane]| how.apply(leaf, second);
            let patched = tree.patched(&patch, how.adds_cells(), &Context::unlimited(), merge);
            versions.push((combined(before, &cells_of(&patch), how), patched.unwrap()));
        }
        for (cells, tree) in versions {
            prop_assert_eq!(tree.population(), cells.len().into());
            prop_assert_eq!(tree.digest(), tree_of(&cells, 2).digest());
            prop_assert_eq!(cells_of(&tree), cells);
        }
    }

    #[test]
    fn joining_many_trees_at_once_is_joining_each_in_turn(
        (_, base) in sample(), parts in prop::collection::vec((sample(), 0..8usize), 0..7),
    ) {
        use Combine::{Difference, Intersection, Union, Xor};
        // Most intersections leave nothing, so they are rare.
        let modes = [Union, Union, Union, Xor, Xor, Difference, Difference, Intersection];
        let parts = Vec::from_iter(parts.into_iter().map(|((_, tree), mode)| (tree, modes[mode])));
        let mut expected = base.clone();
        for (part, how) in &parts {
            expected = expected.combine_within(part, *how, &Context::unlimited()).unwrap();
        }
        let joined = base.combine_many(&parts, &Context::unlimited()).unwrap();
        prop_assert_eq!(cells_of(&joined), cells_of(&expected));
    }

    #[test]
    fn arrays_hold_the_cells_of_a_window(
        (mut cells, tree) in sample(), x in -70..20i64, y in -70..20i64, w in 1..90i64, h in 0..90i64,
    ) {
        let mut states = vec![0; (w * h) as usize];
        tree.copy_to_array(&Point::new(x, y), w as usize, &mut states);
        let state = |i| cells.get(&(x + i % w, y + i / w)).copied().unwrap_or(0);
        prop_assert_eq!(&states, &Vec::from_iter((0..w * h).map(state)));
        let back = Tree::from_array(&states, w as usize, 2, &Context::unlimited()).unwrap();
        cells.retain(|(cx, cy), _| (x..x + w).contains(cx) && (y..y + h).contains(cy));
        prop_assert_eq!(cells_of(&back.shifted(&Point::new(x, y))), cells);
    }

    #[test]
    fn scaling_multiplies_the_coordinates(
        (cells, tree) in sample(), pitch in prop_oneof![1..40i64, 2040..2050i64, 1i64 << 40..1 << 41],
    ) {
        let factor = (pitch as u64).try_into().unwrap();
        let scaled = tree.occupied(&Context::unlimited()).unwrap().scaled(factor, &Context::unlimited()).unwrap();
        let expected: Cells = cells.keys().map(|(x, y)| ((x * pitch, y * pitch), 1)).collect();
        prop_assert_eq!(cells_of(&scaled), expected);
    }

    #[test]
    fn convolving_puts_a_shape_at_each_place(pairs in prop::collection::vec([sample(), sample()], 0..3)) {
        let mut expected = Cells::new();
        for [(places, _), (shape, _)] in &pairs {
            for (dx, dy) in places.keys() {
                for ((x, y), &state) in shape {
                    let cell = expected.entry((x + dx, y + dy)).or_default();
                    *cell = state.max(*cell);
                }
            }
        }
        let trees = pairs.into_iter().map(|[(_, places), (_, shape)]| [places.occupied(&Context::unlimited()).unwrap(), shape]);
        let copies = Tree::convolve(&Vec::from_iter(trees), 2, &Context::unlimited()).unwrap();
        prop_assert_eq!(cells_of(&copies), expected);
    }

    #[test]
    fn mapping_states_can_drop_cells_and_planes((mut cells, tree) in sample()) {
        cells.retain(|_, state| { *state &= 1; *state == 1 });
        prop_assert_eq!(cells_of(&tree.map_states(1, &Context::unlimited(), |state| state & 1).unwrap()), cells);
    }
}

#[test]
fn edits_leave_clones_alone_and_do_not_pile_up() {
    let mut tree = tree_of(&Cells::from([((3, 4), 1)]), 1);
    let clone = tree.clone();
    for i in 0..10_000 {
        tree.set(&Point::new(i, -i), 1).unwrap();
        tree.set(&Point::new(i - 1, 1 - i), 0).unwrap();
    }
    assert_eq!(cells_of(&tree), Cells::from([((3, 4), 1), ((9999, -9999), 1)]));
    assert!(tree.nodes.bytes() < 1 << 18);
    assert_eq!(clone.population(), 1u8.into());
}

#[test]
fn a_small_part_is_joined_to_a_large_tree_without_copying_that() {
    let field = crate::Pattern::soup(300, 300, 1).unwrap().tree;
    let part = tree_of(&Cells::from([((-40, 4), 1), ((-39, 5), 1)]), 1);
    // A copy of the field would not fit.
    let room = &Context::within(field.nodes.bytes() / 3);
    let both = field.combine_within(&part, Combine::Union, room).unwrap();
    assert_eq!(both.population(), field.population() + 2u8);
    assert!(part.combine_within(&field, Combine::Xor, room).unwrap().same_cells(&both));
    assert!(both.combine_within(&part, Combine::Difference, room).unwrap().same_cells(&field));
}

#[test]
fn parts_that_come_and_go_do_not_pile_up() {
    let field = crate::Pattern::soup(200, 200, 1).unwrap().tree;
    let part = tree_of(&Cells::from([((0, 0), 1), ((1, 1), 1)]), 1);
    let mut tree = field.clone();
    for i in 0..3000 {
        let part = part.shifted(&Point::new(i / 2 % 300, i / 2 % 77));
        tree = tree.combine_within(&part, Combine::Xor, &Context::unlimited()).unwrap();
        assert!(tree.nodes.bytes() < 1 << 17);
    }
    assert!(tree.same_cells(&field));
}

#[test]
fn a_population_outgrows_machine_integers() {
    for level in [30, 31, 32, 33, 63, 64, 65, 1000] {
        assert_eq!(full(level).population(), BigUint::from(1u8) << (2 * level));
    }
}

#[test]
fn huge_squares_are_cut_and_combined_without_visiting_their_cells() {
    let (square, side) = (full(300), BigInt::from(10).pow(80));
    let inner = square.crop(&Rect::new(12_345, 77, side.clone(), side.clone())).unwrap();
    assert_eq!(BigInt::from(inner.population()), &side * &side);
    let rims = inner
        .combine_within(&inner.shifted(&Point::new(1, 0)), Combine::Xor, &Context::unlimited())
        .unwrap();
    assert_eq!(BigInt::from(rims.population()), side * 2);
}

#[test]
fn a_huge_square_is_scaled_and_tiled_without_visiting_its_cells() {
    for pitch in [3, 2048] {
        let places = full(200).scaled(pitch.try_into().unwrap(), &Context::unlimited()).unwrap();
        let tiled = Tree::convolve(&[[places, full(1)]], 1, &Context::unlimited()).unwrap();
        assert_eq!(tiled.population(), BigUint::from(4u8) << 400);
    }
}

#[test]
fn the_deepest_trees_need_no_stack() {
    let far = Point::new(BigInt::from(-1) << 65_000, 5);
    let mut tree = tree_of(&Cells::from([((0, 0), 1)]), 1);
    tree.set(&far, 1).unwrap();
    assert_eq!(tree.get(&far), 1);
    assert_eq!(tree.cells_in(&tree.extent()).count(), 2);
    assert!(tree.centred_on(&Point::new(3, 3), &Context::unlimited()).unwrap().same_cells(&tree));
    let too_far = Point::new(BigInt::from(1) << 70_000, 0);
    assert!(matches!(tree.set(&too_far, 1), Err(Error::Limit(_))));
}

#[test]
fn realigning_keeps_to_its_memory_limit() {
    let result = full(300).centred_on(&Point::new(1, 1), &Context::within(1000));
    assert!(matches!(result, Err(Error::Memory { .. })));
}
