use proptest::prelude::*;

use super::shapes::Catalogue;
use super::*;
use crate::hashlife::reference;
use crate::kernel::Kernel;
use crate::sys::memory::Budget;
use crate::sys::threads::Pool;
use crate::testing::{Cells, cells_of, pattern_of, seeded, soup, tree_of};
use crate::{Rule, naive};

fn kernel(rule: &Rule) -> Kernel {
    Kernel::new(&rule.program()).unwrap()
}

/// Life's ship number `index`, placed so that it will be at `target` after `periods`.
fn ship(catalogue: &Catalogue, index: usize, target: [i64; 2], periods: i64) -> Cells {
    let shape = &catalogue.shapes()[1 + index % (catalogue.shapes().len() - 1)];
    let [left, top] = [0, 1].map(|at| target[at] - periods * shape.velocity[at]);
    let rows = (top..).zip(&shape.frames[0]);
    let cells =
        |(y, &row): (i64, &u32)| (0..16).filter(move |x| row >> x & 1 == 1).map(move |x| (x, y));
    rows.flat_map(cells).map(|(x, y)| ((left + x, y), 1)).collect()
}

/// Streams that lift ships from the start, whether while loading or after it.
fn streams(rule: &Rule, cells: &Cells) -> Streams {
    let mut streams = Streams::of(&tree_of(cells, 1), &kernel(rule), true, Budget(None)).unwrap();
    streams.make_catalogue();
    streams
}

fn advance(streams: &mut Streams, generations: u64) {
    assert_eq!(streams.advance(&mut Pool::new(Some(1)), generations, false, 1 << 60), generations);
}

#[test]
fn a_rule_has_the_ships_that_fly_in_it() {
    let ships = |rule: &str| Catalogue::new(&kernel(&rule.parse().unwrap())).shapes().len() - 1;
    assert_eq!(
        ["B3/S23", "B36/S23", "B3/S2-i34q", "B2/S", "345/2/4"].map(ships),
        [64, 64, 16, 0, 0]
    );
}

#[test]
fn two_gliders_that_pass_or_touch_at_any_distance_and_phase_follow_the_naive_stepper() {
    let (rule, catalogue) = (Rule::life(), Catalogue::new(&Kernel::default()));
    for (other, dx, dy) in
        (0..16).flat_map(|it| (-11..=11).flat_map(move |dx| [0, 1].map(|dy| (it, dx, dy))))
    {
        let mut cells = ship(&catalogue, 0, [0, 0], 12);
        cells.extend(ship(&catalogue, other, [dx, dy], 12));
        let mut streams = streams(&rule, &cells);
        advance(&mut streams, 72);
        let expected = naive::advance(&cells, &rule, 0, 72);
        assert_eq!(cells_of(&streams.tree().unwrap()), expected, "{other} at {dx}, {dy}");
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn ships_from_all_sides_among_debris_end_as_under_the_plain_recursion(
        rule in prop::sample::select(&["B3/S23", "B3/S23", "B38/S23", "B3/S2-i34q"][..]),
        ships in prop::collection::vec((0usize..96, -30i64..30, -30i64..30, 0i64..150), 2..40),
        (seed, debris) in (any::<u64>(), 0i64..7),
        steps in prop::collection::vec(1u64..300, 1..4),
    ) {
        let (rule, catalogue) = (rule.parse::<Rule>().unwrap(), Catalogue::new(&Kernel::default()));
        let mut cells = soup(seed, debris, debris, 2);
        for (index, x, y, periods) in ships {
            cells.extend(ship(&catalogue, if index < 64 { index } else { index % 16 }, [x, y], periods));
        }
        let mut streams = streams(&rule, &cells);
        steps.iter().for_each(|&step| advance(&mut streams, step));
        let count = steps.iter().sum::<u64>().into();
        let expected = reference::advanced(&pattern_of(&cells, &rule), &count).unwrap();
        prop_assert!(streams.tree().unwrap().same_cells(&expected.tree));
        prop_assert_eq!((streams.population(), streams.bounds()), (expected.population(), expected.bounds()));
    }
}

#[test]
fn long_streams_that_pass_each_other_stay_in_flight_and_cost_nothing() {
    let (rule, catalogue) = (Rule::life(), Catalogue::new(&Kernel::default()));
    let velocity = |index: usize| catalogue.shapes()[1 + index].velocity;
    let opposite = (0..16).find(|&it| velocity(it) == velocity(0).map(|at| -at)).unwrap();
    let traffic = |periods: i64| -> Cells {
        let distances = (0..300).map(|at: i64| 20 * at + at * at % 7 - periods);
        let pair = |it| [ship(&catalogue, 0, [0, 0], it), ship(&catalogue, opposite, [30, 0], it)];
        distances.flat_map(pair).flatten().collect()
    };
    let survey = Survey::of(&tree_of(&traffic(0), 1), &kernel(&rule), true, 1e9).unwrap();
    assert!(survey.rate < 1000.0 && !survey.is_chaotic, "{survey:?}");

    let mut streams = streams(&rule, &traffic(0));
    let loaded = streams.cost();
    advance(&mut streams, 4_000_000_000);
    assert_eq!((streams.ships().count(), streams.cost() - loaded < 1000), (600, true));
    assert_eq!(cells_of(&streams.tree().unwrap()), traffic(1_000_000_000));
}

#[test]
fn a_gun_that_feeds_a_distant_eater_keeps_few_tiles() {
    let mut cells = cells_of(
        &include_str!("../../patterns/gosper-glider-gun.rle")
            .parse::<crate::Pattern>()
            .unwrap()
            .tree,
    );
    cells.extend(soup(3, 5, 5, 2).into_iter().map(|((x, y), state)| ((x + 914, y + 900), state)));
    let (rule, mut streams) = (Rule::life(), streams(&Rule::life(), &cells));
    advance(&mut streams, 6000);
    let expected = reference::advanced(&pattern_of(&cells, &rule), &6000u32.into()).unwrap();
    assert!(streams.tree().unwrap().same_cells(&expected.tree));
}
