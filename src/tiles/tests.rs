use proptest::prelude::*;

use super::tile::place_of;
use super::*;
use crate::host::threads::Pool;
use crate::kernel::{Cpu, Kernel};
use crate::testing::{Cells, RULES, cells_of, eager, seeded, soup, tree_of};
use crate::{Rule, naive};

fn tiles_of(cells: &Cells, kernel: &Kernel) -> Tiles {
    let mut tiles = Tiles::new(kernel.clone());
    for (&(x, y), &state) in cells {
        (0..kernel.planes())
            .for_each(|plane| tiles.flip(x, y, plane, &[u32::from(state) >> plane & 1]));
    }
    tiles
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn tiles_follow_the_naive_stepper_through_steps_of_any_length(
        rule in prop::sample::select(&RULES[..8]),
        seed: u64,
        (width, height) in (20i64..110, 1i64..12),
        upright: bool,
        steps in prop::collection::vec((0..=3 * STEP, any::<bool>()), 1..7),
        threads in 1usize..4,
        cpu in prop::sample::select(Vec::from_iter(Cpu::available())),
    ) {
        let rule: Rule = rule.parse().unwrap();
        let (width, height) = if upright { (height, width) } else { (width, height) };
        let mut cells = soup(seed, width, height, rule.states());
        cells.insert((-40, -40), 1);
        let kernel = Kernel::on(cpu, &rule.program()).unwrap();
        let mut tiles = tiles_of(&cells, &kernel);
        let (mut pool, mut generation) = (Pool::within(&eager().threads(threads)), 0);
        for (step, look) in steps {
            tiles.step(&mut pool, step, generation % 2 == 1);
            cells = naive::advance(&cells, &rule, generation, step as u64);
            generation += step as u64;
            prop_assert_eq!(tiles.count(), cells.len() as u64);
            prop_assert_eq!(tiles.bounds(), tree_of(&cells, rule.planes()).bounds());
            if look {
                prop_assert_eq!(&cells_of(&tiles.to_tree(u64::MAX).unwrap()), &cells);
            }
        }
        prop_assert_eq!(cells_of(&tiles.to_tree(u64::MAX).unwrap()), cells);
    }
}

#[test]
fn blinkers_beside_a_soup_are_skipped_and_stay_right() {
    let (mut pool, life) = (Pool::within(&eager().threads(2)), Rule::life());
    let mut cells = soup(4, 50, 50, 2);
    cells.extend((0..150).map(|at| ((60 + at / 3 * 45 + at % 3, 46), 1)));
    let mut tiles = tiles_of(&cells, &Kernel::default());
    let busy: Vec<_> = (0..100).map(|_| tiles.step(&mut pool, 8, false)).collect();
    assert_eq!(cells_of(&tiles.to_tree(u64::MAX).unwrap()), naive::advance(&cells, &life, 0, 800));
    assert!(busy[99] < busy[0] / 3);
}

#[test]
fn cells_flipped_between_steps_take_part_from_then_on() {
    let (life, mut tiles) = (Rule::life(), Tiles::new(Kernel::default()));
    for seed in 0..4 {
        tiles.clear();
        let mut cells = Cells::new();
        for round in 0..6 {
            let (left, top) = (round * 11 - 40, seed as i64 * 9 - round * 7);
            let mut rows = [0; 9];
            for (x, y) in soup(seed + 10 * round as u64, 32, 9, 2).into_keys() {
                rows[y as usize] |= 1 << x;
                if cells.remove(&(left + x, top + y)).is_none() {
                    cells.insert((left + x, top + y), 1);
                }
            }
            tiles.flip(left, top, 0, &rows);
            tiles.step_alone(20, false);
            cells = naive::advance(&cells, &life, 0, 20);
            let alive = |x, y| cells.contains_key(&(x, y));
            let row = |x: i64, y: i64, len| {
                (0..len).map(|dx| u32::from(alive(x + dx, y)) << dx).sum::<u32>()
            };
            assert_eq!(
                tiles.window(left, top, 0),
                std::array::from_fn(|y| row(left, top + y as i64, 32))
            );
            for patch in tiles.patches() {
                assert_eq!(
                    patch.rows(0),
                    std::array::from_fn(|y| row(patch.x, patch.y + y as i64, 28))
                );
            }
            assert_eq!(
                tiles.patches().map(|patch| patch.population()).sum::<u32>(),
                cells.len() as u32
            );
            assert_eq!(tiles.count(), cells.len() as u64);
        }
    }
}

#[test]
fn a_blinker_is_quiet_and_a_glider_is_not_until_it_is_flipped_out() {
    let mut tiles = Tiles::new(Kernel::default());
    let glider = [0b010, 0b100, 0b111];
    tiles.flip(-1, -30, 0, &[0b111]);
    tiles.flip(0, 0, 0, &glider);
    // Far enough to leave many empty tiles behind.
    tiles.step_alone(40_000, false);
    assert!(!tiles.is_quiet() && tiles.bytes() < Tiles::bytes_for(200, 1));
    tiles.flip(10_000, 10_000, 0, &glider);
    tiles.step_alone(2 * STEP, false);
    assert!(tiles.is_quiet() && tiles.active_patches().count() == 0);
    assert_eq!(tiles.step_alone(usize::MAX - 3, false), 0);
    assert_eq!(tiles.window(-1, -30, 0)[..2], [0b111, 0]);
    assert_eq!(tiles.count(), 3);
}

#[test]
fn arrivals_are_the_occupied_tiles_that_are_not_marked() {
    let mut tiles = Tiles::new(Kernel::default());
    // Among so many still tiles, the due ones are found without searching all flags.
    (0..900).for_each(|at| tiles.flip(1000 + at % 30 * 28, at / 30 * 28, 0, &[3, 3]));
    let (mut cells, mut marked, mut arrivals) = (Cells::new(), Vec::new(), Vec::new());
    for (x, y) in [(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)] {
        tiles.flip(x, y, 0, &[1]);
        cells.insert((x, y), 1);
    }
    for round in 0..30 {
        if round == 20 {
            tiles.tidy();
        }
        if round == 0 || round == 20 {
            tiles.postpone_tidying();
            marked.clear();
        }
        tiles.step_alone(12, false);
        tiles.arrivals(&mut arrivals);
        let occupied = tiles.patches().map(|patch| place_of(patch.x, patch.y));
        let mut expected = Vec::from_iter(occupied.filter(|place| !marked.contains(place)));
        expected.sort_unstable();
        arrivals.sort_unstable();
        assert_eq!(arrivals, expected);
        for &place in arrivals.iter().skip(round % 2) {
            assert_eq!(tiles.patch(place).map(|patch| [patch.x, patch.y]), Some(corner(place)));
            tiles.mark(place);
            marked.push(place);
        }
    }
    let mut got = cells_of(&tiles.to_tree(u64::MAX).unwrap());
    got.retain(|&(x, _), _| x < 1000);
    assert_eq!((got, tiles.tidyings()), (naive::advance(&cells, &Rule::life(), 0, 360), 1));
}

#[test]
fn rules_of_any_shape_run_on_every_instruction_set() {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let map = |lives: &dyn Fn(usize) -> bool| {
        let digit = |first| {
            (first..first + 6)
                .fold(0, |digit, case| 2 * digit + usize::from(case < 512 && lives(case)))
        };
        String::from_iter((0..512).step_by(6).map(|first| char::from(DIGITS[digit(first)])))
    };
    // Rules that only copy one neighbour have no gates, and a random one needs far more than 16 registers.
    let mut maps = Vec::from_iter((0..9).map(|cell| map(&|case| case >> cell & 1 == 1)));
    let random = soup(1, 512, 1, 2);
    maps.push(map(&|case| random.contains_key(&(case as i64, 0))));
    let texts = maps
        .iter()
        .map(|map| format!("MAP{map}"))
        .chain(["B/S", "12/34/48", "23/3/256"].map(String::from));
    for text in texts {
        let rule: Rule = text.parse().unwrap();
        let cells = soup(2, 30, 30, rule.states().min(3));
        let expected = naive::advance(&cells, &rule, 0, 7);
        for cpu in Cpu::available() {
            let kernel = Kernel::on(cpu, &rule.program()).unwrap();
            let mut tiles = tiles_of(&cells, &kernel);
            tiles.step_alone(7, false);
            assert!(
                cells_of(&tiles.to_tree(u64::MAX).unwrap()) == expected,
                "{text} on {}",
                cpu.name()
            );
        }
    }
}

#[test]
fn threads_change_neither_the_cells_nor_the_count_of_work() {
    for rule in ["B3/S23", "345/2/4"] {
        let rule: Rule = rule.parse().unwrap();
        let (cells, kernel) =
            (soup(3, 420, 420, rule.states()), Kernel::new(&rule.program()).unwrap());
        let (mut alone, mut shared) = (tiles_of(&cells, &kernel), tiles_of(&cells, &kernel));
        let mut pool = Pool::within(&eager().threads(3));
        assert_eq!(shared.step(&mut pool, 201, false), alone.step_alone(201, false));
        assert!(shared.to_tree(u64::MAX).unwrap().same_cells(&alone.to_tree(u64::MAX).unwrap()));
    }
}

/// It is small enough for Miri.
#[test]
fn threads_wake_the_tiles_that_a_glider_enters() {
    let glider = [0b010, 0b100, 0b111];
    let mut tiles = Tiles::new(Kernel::default());
    tiles.flip(-2, -2, 0, &glider);
    tiles.flip(100, 0, 0, &glider);
    tiles.step(&mut Pool::within(&eager().threads(2)), 8, false);
    assert_eq!(tiles.window(0, 0, 0)[..3], glider);
    assert_eq!(tiles.window(102, 2, 0)[..3], glider);
    assert_eq!(tiles.count(), 10);
}

/// The cells of the parts that `visit` gives, each as often as it is given.
fn listed(visit: impl FnOnce(&mut dyn FnMut(&Rows))) -> Vec<(i64, i64)> {
    let mut cells = Vec::new();
    visit(&mut |part| {
        for (y, row) in (part.y..).zip(part.rows) {
            cells.extend((0..32).filter(|x| row >> x & 1 == 1).map(|x| (part.x + x, y)));
        }
    });
    cells.sort_unstable();
    cells
}

fn on_field(field: &Field) -> Vec<(i64, i64)> {
    listed(|visit| {
        field.any(|part| {
            visit(part);
            false
        });
    })
}

fn places(cells: &Cells) -> Vec<(i64, i64)> {
    let mut places = Vec::from_iter(cells.keys().copied());
    places.sort_unstable();
    places
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_field_follows_the_naive_stepper_through_flips_and_across_pages(
        seed: u64,
        left in -180i64..150,
        // The pages meet at -116 and 140.
        top in prop_oneof![-140i64..-110, 115i64..145, -250i64..250],
        rounds in prop::collection::vec((1..=4usize, -12i64..12, -12i64..12), 1..4),
        cpu in prop::sample::select(Vec::from_iter(Cpu::available())),
    ) {
        let (life, mut field) = (Rule::life(), Field::new(cpu));
        for seed in [seed, !seed] {
            field.clear();
            let mut cells = Cells::new();
            for &(steps, dx, dy) in &rounds {
                let mut rows = [0; 11];
                for (x, y) in soup(seed ^ dx as u64, 32, 11, 2).into_keys() {
                    rows[y as usize] |= 1 << x;
                    let place = (left + dx + x, top + dy + y);
                    if cells.remove(&place).is_none() {
                        cells.insert(place, 1);
                    }
                }
                field.flip(left + dx, top + dy, &rows);
                Field::advance([&mut field], steps);
                cells = naive::advance(&cells, &life, 0, (steps * STEP - 2) as u64);
                prop_assert_eq!(field.population(1), cells.len() as u64);
                cells = naive::advance(&cells, &life, 0, 2);
                prop_assert_eq!(on_field(&field), places(&cells));
                let mut next = listed(|visit| field.visit_next(visit));
                next.dedup();
                prop_assert_eq!(next, places(&naive::step(&cells, &life, 0)));
            }
        }
    }
}

#[test]
fn a_field_runs_out_of_room_before_a_ship_is_lost_at_any_edge() {
    let lightweight = [(1, 0), (4, 0), (0, 1), (0, 2), (4, 2), (0, 3), (1, 3), (2, 3), (3, 3)];
    for (sign, is_upright) in [(1, false), (-1, false), (1, true), (-1, true)] {
        let after = |generations: i64| {
            let mut cells = lightweight.map(|(x, y)| (sign * (x - generations / 2), y));
            cells = cells.map(|(x, y)| if is_upright { (y, x) } else { (x, y) });
            cells.sort_unstable();
            cells
        };
        let mut field = Field::new(Cpu::chosen());
        after(0).into_iter().for_each(|(x, y)| field.flip(x, y, &[1]));
        let mut generations = 0;
        while field.has_room() {
            Field::advance([&mut field], Field::MAX_STEPS);
            generations += (Field::MAX_STEPS * STEP) as i64;
            assert_eq!(on_field(&field), after(generations));
            assert!(generations < 800);
        }
        assert!(generations > 400);
    }
}
