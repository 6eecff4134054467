use std::sync::Mutex;
use std::sync::atomic::AtomicU32;

use super::*;
use crate::sys::threads::Pool;

/// Interns a node of two words for each of `contents`.
fn intern(
    store: &mut Store,
    pool: &mut Pool<Batch>,
    tier: usize,
    contents: &[[u64; 2]],
) -> Vec<NodeId> {
    store.reserve_tiers(tier + 1).unwrap();
    let ids = Mutex::new(vec![NodeId::EMPTY; contents.len()]);
    let split = pool.split(contents.len(), 7, 1);
    loop {
        store.reserve_nodes(tier, contents.len(), split.shares()).unwrap();
        let seats = store.seats();
        pool.run(split, |batch, stretch| {
            let (words, len) =
                (contents[stretch.items.clone()].as_flattened(), stretch.items.len());
            store.tiers[tier].nodes.intern_words(
                stretch.thread.map(|own| seats.seat(own)),
                batch,
                words,
            );
            ids.lock().unwrap()[stretch.items].copy_from_slice(&batch.ids[..len]);
        });
        if !store.tiers[tier].nodes.index.is_short() {
            return ids.into_inner().unwrap();
        }
        store.grow_index(tier, 0).unwrap();
    }
}

fn content(store: &Store, tier: usize, id: NodeId) -> [u64; 2] {
    store.tiers[tier].nodes.children(id).0
}

struct Leaves(Vec<NodeId>);

impl Roots for Leaves {
    fn update(&mut self, visit: &mut dyn FnMut(usize, NodeId, Option<Span>) -> NodeId) {
        self.0.iter_mut().for_each(|id| *id = visit(0, *id, None));
    }
}

#[test]
fn equal_nodes_get_one_id_whoever_adds_them_and_however_the_tables_grow() {
    for (tier, threads) in [(0, 1), (0, 8), (1, 1), (1, 8)] {
        let (mut store, mut pool) =
            (Store::new(2, Budget(Some(1 << 30))), Pool::new(Some(threads)));
        intern(&mut store, &mut pool, 0, &Vec::from_iter((1..300).map(|at| [at, 1])));
        let mut known = std::collections::HashMap::new();
        for round in 1..14 {
            let node = |at: u64| [at * at % (round * 21), at * 7 % (round * 5) % 41];
            let contents = Vec::from_iter((0..round * round * 200).map(node));
            for (&wanted, id) in contents.iter().zip(intern(&mut store, &mut pool, tier, &contents))
            {
                assert_eq!(content(&store, tier, id), wanted);
                assert_eq!(*known.entry(wanted).or_insert(id), id);
            }
        }
    }
}

#[test]
fn a_collection_keeps_the_roots_and_the_results_used_last() {
    let (mut store, mut pool) = (Store::new(2, Budget(Some(1 << 30))), Pool::new(Some(1)));
    let leaves = intern(&mut store, &mut pool, 0, &Vec::from_iter((0..100).map(|at| [at, 1])));
    let square = |id: &NodeId| Key::new([*id; 4]).0;
    let squares =
        intern(&mut store, &mut pool, 1, &Vec::from_iter(leaves[..90].iter().map(square)));
    store.budget = Budget(Some(2 * store.bytes));
    store.reserve_results(1, Span::Full).unwrap();
    store.tiers[1].memo.now = 5;
    let results = store.results(1, Span::Full);
    squares.iter().zip(&leaves).for_each(|(&square, &leaf)| results.set(square, leaf));
    assert_eq!(results.claim(None, &squares[..30], &mut [NodeId::EMPTY; 30]), 0);

    let mut roots = Leaves(vec![leaves[99]]);
    store.collect(&mut roots, Keep::Best, &mut pool);
    assert_eq!(content(&store, 0, roots.0[0]), [99, 1]);
    assert_eq!([0, 1].map(|tier| store.tiers[tier].nodes.len()), [1 + 30 + 1, 1 + 30]);
    let leaf = intern(&mut store, &mut pool, 0, &[[7, 1]])[0];
    let survivor = intern(&mut store, &mut pool, 1, &[square(&leaf)])[0];
    assert_eq!(store.tiers[1].memo.known(survivor), [Some(leaf), None]);
}

#[test]
fn a_table_does_not_grow_past_the_budget() {
    let mut store = Store::new(2, Budget(Some(10_000)));
    store.reserve_tiers(1).unwrap();
    assert_eq!(store.reserve_nodes(0, 100, 1), Ok(()));
    let refused = store.reserve_nodes(0, 1000, 1);
    assert!(matches!(refused, Err(NoRoom::Bytes(needed)) if needed > 10_000));
    assert!(store.bytes() <= 10_000);
}

#[test]
fn an_array_keeps_its_items_and_gains_only_zeros_when_resized() {
    let (mut items, mut kept) = (Pages::<AtomicU32>::default(), 0);
    for len in [10, 50_000, 300_000, 40_001, 90_000, 5, 0, 7] {
        assert!(items.resize(len) && items.len() == len);
        for (at, item) in items.iter_mut().enumerate() {
            assert_eq!(std::mem::replace(item.get_mut(), 9), if at < kept { 9 } else { 0 });
        }
        kept = len;
    }
}

#[test]
fn many_threads_neither_inflate_a_tier_nor_go_uncharged() {
    let mut store = Store::new(2, Budget(Some(1 << 30)));
    store.reserve_tiers(1).unwrap();
    for _ in 0..10 {
        store.supply(Lack { tier: 0, span: None }, 200).unwrap();
    }
    assert_eq!(store.tiers[0].nodes.capacity, 1 + 1 + 200);
    assert!(store.bytes() > 200 * 64 && store.bytes() == store.tiers[0].bytes());
}
