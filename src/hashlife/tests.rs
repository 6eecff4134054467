use num_bigint::BigUint;
use proptest::prelude::*;

use super::*;
use crate::host::clock::Clock;
use crate::testing::{RULES, cells_of, eager, pattern_of, seeded, soup, tree_of};
use crate::{Error, Limits, Rule, naive};

fn engine(rule: &Rule, cells: &naive::Cells, limits: Limits) -> HashLife {
    let mut life = HashLife::new(&rule.program(), rule.planes(), &limits);
    life.load(&tree_of(cells, rule.planes())).unwrap();
    life
}

fn collecting(every: u64, threads: usize) -> Limits {
    let mut limits = eager().threads(threads);
    limits.tuning.collect_every = Some(every);
    limits
}

proptest! {
    #![proptest_config(seeded(50))]

    #[test]
    fn the_plain_recursion_follows_the_naive_stepper(
        rule in prop::sample::select(&RULES[..]),
        seed: u64,
        side in 2i64..30,
        count in 1u64..40,
    ) {
        let rule: Rule = rule.parse().unwrap();
        let cells = soup(seed, side, side, rule.states());
        prop_assume!(!cells.is_empty());
        let later = reference::advanced(&pattern_of(&cells, &rule), &count.into()).unwrap();
        prop_assert_eq!(cells_of(&later.tree), naive::advance(&cells, &rule, 0, count));
    }

    #[test]
    fn the_waves_agree_with_the_plain_recursion_on_any_count(
        seed: u64,
        (count, bits) in (1u128.., 0u32..127),
        threads in 1usize..4,
    ) {
        let (rule, cells) = (Rule::life(), soup(seed, 7, 7, 2));
        let count = BigUint::from((count >> bits).max(1));
        let mut life = engine(&rule, &cells, eager().threads(threads));
        life.jump(&count, false, &mut |_| true).unwrap();
        let expected = reference::advanced(&pattern_of(&cells, &rule), &count).unwrap();
        prop_assert!(life.tree().same_cells(&expected.tree));
    }

    #[test]
    fn any_stride_agrees_with_the_plain_recursion_although_it_is_collected_and_interrupted(
        rule in prop::sample::select(&["B3/S23", "B3/S2-i34q", "23/3/4", "WireWorld"][..]),
        seed: u64,
        half_period in 1u32..16,
        counts in prop::collection::vec(1u32..700, 1..4),
        (threads, every) in (1usize..4, 200u64..3000),
    ) {
        let rule: Rule = rule.parse().unwrap();
        let cells = soup(seed, 12, 12, rule.states());
        let mut life = engine(&rule, &cells, collecting(every, threads));
        life.set_stride(Stride::fitting(2 * half_period + 1));
        for &count in &counts {
            let mut polls = 0..seed % 8;
            let halt = life.jump(&count.into(), false, &mut |_| polls.next().is_some());
            if let Err(Halt::Interrupted(reached)) = halt {
                prop_assert!(reached <= count.into());
                life.jump(&count.into(), false, &mut |_| true).unwrap();
            }
        }
        let count = counts.iter().sum::<u32>().into();
        let expected = reference::advanced(&pattern_of(&cells, &rule), &count).unwrap();
        prop_assert!(life.tree().same_cells(&expected.tree));
    }

    #[test]
    fn collecting_every_few_results_changes_no_cell(
        rule in prop::sample::select(&RULES[..]),
        seed: u64,
        side in 1i64..30,
        halves in prop::collection::vec(1u64..14, 1..3),
        every in 1u64..40,
        threads in prop::sample::select(&[1, 2, 16][..]),
    ) {
        let rule: Rule = rule.parse().unwrap();
        let mut cells = soup(seed, side, side, rule.states());
        let mut life = engine(&rule, &cells, collecting(every, threads));
        for half in halves {
            life.jump(&(2 * half).into(), false, &mut |_| true).unwrap();
            cells = naive::advance(&cells, &rule, 0, 2 * half);
            prop_assert_eq!(&cells_of(&life.tree()), &cells);
        }
    }
}

#[test]
fn many_threads_that_stall_collect_and_are_interrupted_agree_with_one_that_does_not() {
    let (rule, cells, count) = (Rule::life(), soup(9, 200, 200, 2), BigUint::from(333u32));
    let mut alone = engine(&rule, &cells, Limits::default().threads(1));
    alone.jump(&count, false, &mut |_| true).unwrap();

    let mut limits = collecting(500, 24);
    limits.tuning.clock = Clock::Scripted(&[900, 900, 900, 900, 900, 900, 30_000]);
    let mut crowd = engine(&rule, &cells, limits);
    for stop_at in [1, 5, 20] {
        let mut polls = 0..stop_at;
        let halt = crowd.jump(&count, false, &mut |_| polls.next().is_some());
        assert!(matches!(halt, Err(Halt::Interrupted(reached)) if reached < count));
    }
    let mut rested = false;
    let mut go_on = |life: &HashLife| {
        rested |= !life.sharing.shares();
        true
    };
    crowd.jump(&count, false, &mut go_on).unwrap();
    assert!(rested && crowd.work.collections > 2 && crowd.pool.size() > 2);
    assert!(crowd.tree().same_cells(&alone.tree()));
}

#[test]
#[cfg(target_os = "linux")]
fn working_on_while_a_helper_populates_pages_changes_no_cell() {
    let (rule, cells, count) = (Rule::life(), soup(3, 700, 700, 2), BigUint::from(1000u32));
    let mut alone = engine(&rule, &cells, Limits::default().threads(1));
    alone.jump(&count, false, &mut |_| true).unwrap();

    let mut helped = engine(&rule, &cells, eager().threads(3));
    helped.store.large = 0;
    let mut due = 0;
    let mut go_on = |life: &HashLife| {
        due += u32::from(life.store.due_page().is_some());
        true
    };
    helped.jump(&count, false, &mut go_on).unwrap();
    // A page that nobody populated would be due again and again.
    assert!((1..20).contains(&due), "{due} pages");
    assert!(helped.tree().same_cells(&alone.tree()));
}

#[test]
fn a_cancellation_ends_a_collection_and_its_jump_and_loses_no_cell() {
    let (rule, cells) = (Rule::life(), soup(4, 60, 60, 2));
    let mut life = engine(&rule, &cells, collecting(30, 1));
    life.context.set(&crate::testing::cancelled());
    // The caller never says stop, so only a collection can notice.
    let halt = life.jump(&100u32.into(), false, &mut |_| true);
    assert!(matches!(halt, Err(Halt::Interrupted(_))) && life.work.collections == 1);
    life.shrink(0);
    assert!(matches!(life.jump(&100u32.into(), false, &mut |_| true), Err(Halt::Interrupted(_))));
    assert_eq!(cells_of(&life.tree()), cells);

    life.context.set(&crate::Context::default());
    life.jump(&100u32.into(), false, &mut |_| true).unwrap();
    assert_eq!(cells_of(&life.tree()), naive::advance(&cells, &rule, 0, 100));
}

#[test]
fn running_out_of_ids_is_a_limit_and_leaves_the_cells() {
    let cells = soup(1, 60, 60, 2);
    let mut life = engine(&Rule::life(), &cells, eager().threads(1));
    life.store.max_nodes = 60;
    let halt = life.jump(&500u32.into(), false, &mut |_| true);
    assert!(
        matches!(halt, Err(Halt::Overflowed(Error::Limit(text), _)) if text.contains("60 nodes"))
    );
    assert_eq!(cells_of(&life.tree()), cells);
}
