use proptest::prelude::*;

use super::*;
use crate::testing::{cells_of, seeded, soup, tree_of};
use crate::universe::tests::RULES;
use crate::{Rule, naive};

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn tiles_follow_the_naive_stepper_through_steps_of_any_length(
        rule in prop::sample::select(&RULES[..8]),
        seed: u64,
        (width, height) in (20i64..110, 1i64..12),
        upright: bool,
        steps in prop::collection::vec((0..=STEP, any::<bool>()), 1..7),
        threads in 1usize..4,
    ) {
        let rule: Rule = rule.parse().unwrap();
        let (width, height) = if upright { (height, width) } else { (width, height) };
        let mut cells = soup(seed, width, height, rule.states());
        cells.insert((-40, -40), 1);
        let kernel = Kernel::new(&rule.program()).unwrap();
        let mut tiles = Tiles::of(&tree_of(&cells, rule.planes()), &kernel, u64::MAX).unwrap();
        let (mut pool, mut generation) = (Pool::new(Some(threads)), 0);
        for (step, look) in steps {
            tiles.step(&mut pool, step, generation % 2 == 1);
            cells = naive::advance(&cells, &rule, generation, step as u64);
            generation += step as u64;
            prop_assert_eq!(tiles.population(), cells.len().into());
            prop_assert_eq!(tiles.bounds(), tree_of(&cells, rule.planes()).bounds());
            if look {
                prop_assert_eq!(&cells_of(&tiles.tree(&mut pool).unwrap()), &cells);
            }
        }
        prop_assert_eq!(cells_of(&tiles.tree(&mut pool).unwrap()), cells);
    }
}

#[test]
fn blinkers_beside_a_soup_are_skipped_and_stay_right() {
    let (mut pool, life) = (Pool::new(Some(2)), Rule::life());
    let mut cells = soup(4, 50, 50, 2);
    cells.extend((0..150).map(|at| ((60 + at / 3 * 45 + at % 3, 46), 1)));
    let mut tiles = Tiles::of(&tree_of(&cells, 1), &Kernel::default(), u64::MAX).unwrap();
    let busy: Vec<_> = (0..100).map(|_| tiles.step(&mut pool, STEP, false)).collect();
    assert_eq!(cells_of(&tiles.tree(&mut pool).unwrap()), naive::advance(&cells, &life, 0, 800));
    assert!(busy[99] < busy[0] / 3);
}
