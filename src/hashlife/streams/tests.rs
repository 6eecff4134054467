use proptest::prelude::*;

use super::*;
use crate::testing::{Cells, cells_of, picture, seeded, soup, tree_of};
use crate::{Limits, Rule, naive};

/// A ship that follows `heading`, in some phase.
fn ship(heading: Heading, phase: u64) -> Cells {
    let drawing = match heading.dx.abs() == heading.dy.abs() {
        true => picture([" o ", "  o", "ooo"]),
        false => picture(["o  o ", "    o", "o   o", " oooo"]),
    };
    let sign = |step: i32| if step < 0 { -1 } else { 1 };
    let turned = cells_of(&drawing.tree).into_keys().map(|(x, y)| {
        let (x, y) = if heading.dx == 0 { (y, x) } else { (x, y) };
        ((x * sign(heading.dx), y * sign(heading.dy)), 1)
    });
    naive::advance(&turned.collect(), &Rule::life(), 0, phase)
}

/// Two streams that head for each other, `gap` cells to one side, with ships at these distances.
fn traffic(heading: Heading, gap: i64, spacings: &[(i64, u64)]) -> Cells {
    let (dx, dy) = (i64::from(heading.dx.signum()), i64::from(heading.dy.signum()));
    let (mut cells, mut distance) = (Cells::new(), 10);
    for (&(spacing, phase), sign) in spacings.iter().zip([1, -1].into_iter().cycle()) {
        distance += spacing;
        let aside = if sign < 0 { gap } else { 0 };
        let (left, top) = if dy == 0 { (0, aside) } else { (aside, 0) };
        let place = |(x, y)| ((left + x - sign * dx * distance, top + y - sign * dy * distance), 1);
        cells.extend(ship(heading.times(sign as i32), phase).into_keys().map(place));
    }
    cells
}

fn engine(cells: &Cells) -> HashLife {
    let mut life = HashLife::new(&Rule::life().program(), 1, &Limits::default().threads(1));
    life.load(&tree_of(cells, 1)).unwrap();
    life
}

fn run(cells: &Cells, heading: Heading, steps: &[u64]) -> HashLife {
    let mut life = engine(cells);
    let mut streams = Streams::new(&life, heading).unwrap();
    for &step in steps {
        streams.jump(&mut life, &step.into(), &mut |_| true).unwrap();
    }
    life
}

#[test]
fn two_ships_that_pass_or_touch_at_any_distance_and_phase_follow_the_naive_stepper() {
    for heading in Heading::AXES {
        for (gap, timing) in (-13..=13).flat_map(|gap| (0..8).map(move |timing| (gap, timing))) {
            let cells = traffic(heading, gap, &[(2, 0), (timing / 4, timing as u64 % 4)]);
            let mut life = run(&cells, heading, &[8, 72]);
            let expected = naive::advance(&cells, &Rule::life(), 0, 80);
            assert_eq!(cells_of(&life.tree()), expected, "{heading:?}, gap {gap}, timing {timing}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn streams_among_debris_end_as_under_the_plain_engine(
        heading in prop::sample::select(&Heading::AXES[..]),
        gap in prop_oneof![-16i64..16, -300i64..300],
        spacings in prop::collection::vec((7i64..40, 0u64..4), 2..24),
        (seed, debris) in (any::<u64>(), 0i64..6),
        steps in prop::collection::vec(1u64..700, 1..4),
    ) {
        let mut cells = traffic(heading, gap, &spacings);
        cells.extend(soup(seed, debris, debris, 2));
        let mut plain = engine(&cells);
        plain.jump(&steps.iter().sum::<u64>().into(), false, &mut |_| true).unwrap();
        prop_assert!(run(&cells, heading, &steps).tree().same_cells(&plain.tree()));
    }
}

#[test]
fn long_streams_are_noticed_and_take_far_less_work_apart() {
    let heading = Heading::AXES[1];
    let spacings: Vec<_> = (0..600).map(|at: i64| (9 + at * at % 23, at as u64 / 3 % 4)).collect();
    let cells = traffic(heading, 40, &spacings);
    let (mut plain, mut survey, mut noticed) = (engine(&cells), Survey::default(), None);
    let mut go_on = |life: &HashLife| {
        noticed = noticed.or_else(|| survey.sample(life));
        true
    };
    plain.jump(&65_536u32.into(), false, &mut go_on).unwrap();
    assert_eq!(noticed, Some(heading));

    let mut apart = run(&cells, heading, &[65_536]);
    assert!(apart.tree().same_cells(&plain.tree()));
    assert!(2 * apart.work.results < plain.work.results);
}
