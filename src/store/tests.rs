use std::sync::atomic::Ordering::Relaxed;

use super::*;
use crate::tree::NodeId;

/// Interns the leaf of two words `[value, 1]` for each value.
fn intern(store: &mut Store, crew: &mut Crew<()>, values: &[u64]) -> Vec<NodeId> {
    store.reserve_tiers(1).unwrap();
    store.reserve_nodes(0, values.len(), crew).unwrap();
    let ids = std::sync::Mutex::new(vec![NodeId::EMPTY; values.len()]);
    crew.each(values.len(), 7, 1, |(), stretch| {
        let words: Vec<_> = values[stretch.items.clone()].iter().flat_map(|&v| [v, 1]).collect();
        let mut found = vec![NodeId::EMPTY; stretch.items.len()];
        store.tiers[0].nodes.intern::<true>(&words, &mut found);
        ids.lock().unwrap()[stretch.items].copy_from_slice(&found);
    });
    ids.into_inner().unwrap()
}

fn value(store: &Store, id: NodeId) -> u64 {
    store.tiers[0].nodes.words(id)[0].load(Relaxed)
}

struct Leaves(Vec<NodeId>);

impl Roots for Leaves {
    fn update(&mut self, visit: &mut dyn FnMut(usize, NodeId) -> NodeId) {
        self.0.iter_mut().for_each(|id| *id = visit(0, *id));
    }
}

#[test]
fn equal_nodes_get_one_id_whoever_adds_them_and_however_the_tables_grow() {
    let (mut store, mut crew) = (Store::new(2, Budget(Some(1 << 30))), Crew::new(Some(4)));
    let mut known = std::collections::HashMap::new();
    for round in 1..12 {
        let values: Vec<u64> = (0..round * 40).map(|at| at * at % (round * 31)).collect();
        for (&wanted, id) in values.iter().zip(intern(&mut store, &mut crew, &values)) {
            assert_eq!(value(&store, id), wanted);
            assert_eq!(*known.entry(wanted).or_insert(id), id);
        }
    }
}

#[test]
fn a_collection_keeps_the_roots_and_the_results_used_last() {
    let (mut store, mut crew) = (Store::new(2, Budget(Some(1 << 30))), Crew::new(Some(1)));
    let ids = intern(&mut store, &mut crew, &Vec::from_iter(0..100));
    let entry =
        |id: NodeId, last_used| Entry { key: Key::new([id; 4]), answer: Answer(id.0), last_used };
    store.reserve_memo(0, Span::Full, 90, &mut crew).unwrap();
    store.epoch = 5;
    let entries = (0..90).map(|at| entry(ids[at], if at < 30 { 5 } else { 0 }));
    store.tiers[0].memo(Span::Full).extend::<false>(&Vec::from_iter(entries));

    let mut roots = Leaves(vec![ids[99]]);
    store.collect(&mut roots, Keep::Best);
    assert_eq!(value(&store, roots.0[0]), 99);
    assert_eq!(store.tiers[0].nodes.len(), 1 + 30 + 1);
    let survivor = intern(&mut store, &mut crew, &[7])[0];
    let (memo, asked) = (store.tiers[0].memo(Span::Full), entry(survivor, 5));
    let found = memo.probe::<false>(memo.home(asked.key), asked);
    assert!(matches!(found, Probe::Found(answer) if answer == asked.answer));
    assert_eq!(memo.len(), 30);
}

#[test]
fn a_table_does_not_grow_past_the_budget() {
    let (mut store, mut crew) = (Store::new(2, Budget(Some(10_000))), Crew::<()>::new(Some(1)));
    store.reserve_tiers(1).unwrap();
    assert_eq!(store.reserve_memo(0, Span::Full, 100, &mut crew), Ok(()));
    let refused = store.reserve_nodes(0, 1000, &mut crew);
    assert!(matches!(refused, Err(NoRoom::Bytes(needed)) if needed > 10_000));
    assert!(store.bytes() <= 10_000);
}
