use proptest::prelude::*;

use super::*;
use crate::testing::{cells_of, seeded, soup, tree_of};
use crate::universe::tests::RULES;
use crate::{Rule, naive};

fn engine(rule: &Rule, cells: &naive::Cells, threads: usize) -> HashLife {
    let limits = Limits::default().threads(threads);
    let mut life = HashLife::new(&rule.program(), rule.planes(), &limits);
    life.load(&tree_of(cells, rule.planes())).unwrap();
    life
}

proptest! {
    #![proptest_config(seeded(50))]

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
        let mut life = engine(&rule, &cells, threads);
        life.collect_every = Some(every);
        for half in halves {
            life.jump(&(2 * half).into(), false, &mut |_| true).unwrap();
            cells = naive::advance(&cells, &rule, 0, 2 * half);
            prop_assert_eq!(&cells_of(&life.tree()), &cells);
        }
    }
}

#[test]
fn many_threads_that_collect_and_are_interrupted_agree_with_one_that_is_not() {
    let (rule, cells, count) = (Rule::life(), soup(9, 200, 200, 2), BigUint::from(333u32));
    let mut alone = engine(&rule, &cells, 1);
    alone.jump(&count, false, &mut |_| true).unwrap();

    let mut crowd = engine(&rule, &cells, 24);
    crowd.collect_every = Some(3000);
    for stop_at in [1, 5, 20] {
        let mut polls = 0..stop_at;
        let halt = crowd.jump(&count, false, &mut |_| polls.next().is_some());
        assert!(matches!(halt, Err(Halt::Interrupted(reached)) if reached < count));
    }
    crowd.jump(&count, false, &mut |_| true).unwrap();
    assert!(crowd.work.collections > 2 && crowd.pool.size() > 2);
    assert!(crowd.tree().same_cells(&alone.tree()));
}

#[test]
fn running_out_of_ids_is_a_limit_and_leaves_the_cells() {
    let cells = soup(1, 60, 60, 2);
    let mut life = engine(&Rule::life(), &cells, 1);
    life.store.max_nodes = 60;
    let halt = life.jump(&500u32.into(), false, &mut |_| true);
    assert!(matches!(halt, Err(Halt::NoRoom(Error::Limit(text), _)) if text.contains("60 nodes")));
    assert_eq!(cells_of(&life.tree()), cells);
}
