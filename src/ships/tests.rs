use proptest::prelude::*;

use super::flight::Flight;
use super::shapes::Catalogue;
use super::*;
use crate::context::CurrentContext;
use crate::hashlife::reference;
use crate::host::threads::Pool;
use crate::kernel::Kernel;
use crate::testing::{Cells, cells_of, eager, pattern_of, seeded, soup, tree_of};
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

/// Cells from which ships are lifted from the start, whether while loading or after it.
fn slabs(rule: &Rule, cells: &Cells, threads: usize) -> Slabs {
    let (limits, context) = (eager().threads(threads), CurrentContext::default());
    let mut slabs = Slabs::of(&tree_of(cells, 1), &kernel(rule), true, &limits, &context).unwrap();
    slabs.parts.iter_mut().for_each(Flight::make_catalogue);
    slabs
}

/// Advances by `generations`, and returns the most slabs that there were.
fn advance(slabs: &mut Slabs, mut generations: u64) -> usize {
    let (mut pool, mut most) = (Pool::within(&slabs.limits), 0);
    while generations > 0 {
        generations -= slabs.advance(&mut pool, generations, false).unwrap();
        most = most.max(slabs.parts.len());
    }
    most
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
        let mut slabs = slabs(&rule, &cells, 1);
        advance(&mut slabs, 72);
        let expected = naive::advance(&cells, &rule, 0, 72);
        assert_eq!(cells_of(&slabs.tree().unwrap()), expected, "{other} at {dx}, {dy}");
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
        let mut slabs = slabs(&rule, &cells, 1);
        steps.iter().for_each(|&step| _ = advance(&mut slabs, step));
        let count = steps.iter().sum::<u64>().into();
        let expected = reference::advanced(&pattern_of(&cells, &rule), &count).unwrap();
        prop_assert!(slabs.tree().unwrap().same_cells(&expected.tree));
        prop_assert_eq!((slabs.population().unwrap(), slabs.bounds().unwrap()), (expected.population(), expected.bounds()));
    }
}

#[test]
fn a_tight_salvo_follows_the_naive_stepper_and_flies_unless_its_gliders_touch() {
    let (rule, catalogue) = (Rule::life(), Catalogue::new(&Kernel::default()));
    let velocity = |index: usize| catalogue.shapes()[1 + index].velocity;
    let mut flying = 0;
    for other in (0..16).filter(|&it| velocity(it) == velocity(0)) {
        for (dx, dy) in (4..10).flat_map(|dx| (-9..10).map(move |dy| (dx, dy))) {
            let mut cells = ship(&catalogue, 0, [0, 0], 0);
            cells.extend(ship(&catalogue, other, [dx, dy], 0));
            let mut slabs = slabs(&rule, &cells, 1);
            advance(&mut slabs, 24);
            let expected = naive::advance(&cells, &rule, 0, 24);
            assert_eq!(cells_of(&slabs.tree().unwrap()), expected, "{other} at {dx}, {dy}");
            let ships = slabs.parts[0].ships().count();
            assert!(ships == 2 || dx < 6, "{other} at {dx}, {dy}");
            flying += usize::from(ships == 2 && dx < 6 && dy.abs() < 6);
        }
    }
    assert!(flying > 0);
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
    let sample = LeafSample::of(&tree_of(&traffic(0), 1), &kernel(&rule), true, 1e9).unwrap();
    assert_eq!((sample.flying, sample.busy), (1.0, 0.0));

    let mut slabs = slabs(&rule, &traffic(0), 1);
    let loaded = slabs.cost();
    advance(&mut slabs, 4_000_000_000);
    assert_eq!((slabs.parts[0].ships().count(), slabs.cost() - loaded < 1000), (600, true));
    assert_eq!(cells_of(&slabs.tree().unwrap()), traffic(1_000_000_000));
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn distant_machines_that_trade_ships_get_a_thread_each_and_end_as_under_the_plain_recursion(
        ships in prop::collection::vec((0usize..64, -20i64..20, 0i64..4, 0i64..1500), 10..60),
        seed: u64,
        threads in 2usize..5,
    ) {
        let (rule, catalogue) = (Rule::life(), Catalogue::new(&Kernel::default()));
        let gun: crate::Pattern = include_str!("../../patterns/gosper-glider-gun.rle").parse().unwrap();
        let mut cells = Cells::new();
        for site in 0..3 {
            let machine = cells_of(&gun.tree).into_iter().chain(soup(seed, 6, 6, 2).into_iter().map(|((x, y), it)| ((x, y + 40), it)));
            cells.extend(machine.map(|((x, y), state)| ((x + 1200 * site, y + 1130 * site), state)));
        }
        for (index, aside, site, periods) in ships {
            cells.extend(ship(&catalogue, index, [600 * site + aside, 565 * site], 300 + periods));
        }
        let mut slabs = slabs(&rule, &cells, threads);
        let mut most = 0;
        for generations in [2501, 700, 700, 700, 700, 700] {
            most = most.max(advance(&mut slabs, generations));
            prop_assert_eq!(slabs.moments().unwrap().central(), slabs.tree().unwrap().moments().central());
        }
        prop_assert!(most > 1);
        let expected = reference::advanced(&pattern_of(&cells, &rule), &6001u32.into()).unwrap();
        prop_assert!(slabs.tree().unwrap().same_cells(&expected.tree));
    }
}
