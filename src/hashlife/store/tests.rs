use super::*;
use crate::context::CurrentContext;
use crate::error::Error;
use crate::host::limits::Limits;
use crate::host::threads::Pool;
use crate::testing::eager;
use crate::tree::{Level, NodeId};

const LEAVES: Level = Level(2);
const SQUARES: Level = Level(3);

fn store(budget: u64) -> Store {
    Store::new(LEAVES, 2, Limits::default().memory(budget))
}

/// Interns a node of two words for each of `contents`.
fn intern(store: &mut Store, level: Level, contents: &[[u64; 2]]) -> Vec<NodeId> {
    store.intern(level, &mut Lookups::default(), contents.as_flattened()).unwrap()
}

/// The same, by all threads of `pool` at once.
fn intern_together(
    store: &mut Store,
    pool: &mut Pool<Lookups>,
    level: Level,
    contents: &[[u64; 2]],
) -> Vec<NodeId> {
    let threads = pool.start_helpers();
    let share = contents.len().div_ceil(threads);
    let mut found = vec![Vec::new(); threads];
    while found.iter().map(Vec::len).sum::<usize>() < contents.len() {
        store.grow(NoRoom { level, size: None }, threads).unwrap();
        let (first, nodes) = (store.start_time_slice(), &store[level].nodes);
        pool.each_thread(&mut found, |batch, own, found| {
            let contents = contents.chunks(share).nth(own).unwrap_or_default();
            for contents in contents[found.len()..].chunks(7) {
                let worker = Some(first.with_thread(own));
                let Some(()) = nodes.intern_words(worker, batch, contents.as_flattened()) else {
                    break;
                };
                found.extend(&batch.ids[..contents.len()]);
            }
        });
    }
    found.concat()
}

struct Leaves(Vec<NodeId>);

impl Roots for Leaves {
    fn update(&mut self, visit: &mut Visit) {
        self.0.iter_mut().for_each(|id| *id = visit(LEAVES, *id, None));
    }
}

#[test]
fn equal_nodes_get_one_id_whoever_adds_them_and_however_the_tables_grow() {
    for (level, threads) in [(LEAVES, 1), (LEAVES, 8), (SQUARES, 1), (SQUARES, 8)] {
        let (mut store, mut pool) = (store(1 << 30), Pool::within(&eager().threads(threads)));
        intern(&mut store, LEAVES, &Vec::from_iter((1..300).map(|at| [at, 1])));
        intern(&mut store, SQUARES, &[]);
        let mut known = std::collections::HashMap::new();
        for round in 1..14 {
            let node = |at: u64| [at * at % (round * 21), at * 7 % (round * 5) % 41];
            let contents = Vec::from_iter((0..round * round * 200).map(node));
            let ids = match threads {
                1 => intern(&mut store, level, &contents),
                _ => intern_together(&mut store, &mut pool, level, &contents),
            };
            for (&wanted, id) in contents.iter().zip(ids) {
                assert_eq!(store[level].nodes.children(id).0, wanted);
                assert_eq!(*known.entry(wanted).or_insert(id), id);
            }
        }
    }
}

#[test]
fn a_collection_keeps_the_roots_and_the_results_used_last() {
    let mut store = store(1 << 30);
    let leaves = intern(&mut store, LEAVES, &Vec::from_iter((0..100).map(|at| [at, 1])));
    let square = |id: &NodeId| Key::new([*id; 4]).0;
    let squares = intern(&mut store, SQUARES, &Vec::from_iter(leaves[..90].iter().map(square)));
    store.limits = Limits::default().memory(2 * store.bytes());
    store.grow(NoRoom { level: SQUARES, size: Some(StepSize::Full) }, 1).unwrap();
    store.levels[1].memo.now = 5;
    let results = store.results(SQUARES, StepSize::Full);
    squares.iter().zip(&leaves).for_each(|(&square, &leaf)| results.set(square, leaf));
    assert_eq!(results.claim(None, &squares[..30], &mut [NodeId::EMPTY; 30]), 0);

    let mut roots = Leaves(vec![leaves[99]]);
    let (pool, context) = (&mut Pool::<()>::within(&eager().threads(1)), CurrentContext::default());
    context.set(&crate::testing::cancelled());
    assert!(matches!(store.collect(&mut roots, Keep::Best, pool, &context), Err(Error::Cancelled)));
    assert_eq!((store[LEAVES].nodes.len(), roots.0[0]), (1 + 100, leaves[99]));
    store.collect(&mut roots, Keep::Best, pool, &CurrentContext::default()).unwrap();
    assert!(matches!(store.reindex(pool, &context), Err(Error::Cancelled)));
    store.reindex(pool, &CurrentContext::default()).unwrap();
    assert_eq!(store[LEAVES].nodes.children(roots.0[0]).0, [99, 1]);
    assert_eq!([LEAVES, SQUARES].map(|level| store[level].nodes.len()), [1 + 30 + 1, 1 + 30]);
    let leaf = intern(&mut store, LEAVES, &[[7, 1]])[0];
    let survivor = intern(&mut store, SQUARES, &[square(&leaf)])[0];
    assert_eq!(store[SQUARES].memo.known(survivor), [Some(leaf), None, None]);
}

#[test]
fn a_table_does_not_grow_past_the_budget() {
    let mut store = store(20_000);
    let words = Vec::from_iter((0..2000).flat_map(|at| [at, 1]));
    assert!(store.intern(LEAVES, &mut Lookups::default(), &words[..200]).is_ok());
    let refused = store.intern(LEAVES, &mut Lookups::default(), &words);
    assert!(matches!(refused, Err(Error::Memory { needed, .. }) if needed > 20_000));
    assert!(store.bytes() <= 20_000);
}

#[test]
fn many_threads_neither_inflate_a_level_nor_go_uncharged() {
    let mut store = store(1 << 30);
    intern(&mut store, LEAVES, &[]);
    for _ in 0..10 {
        store.grow(NoRoom { level: LEAVES, size: None }, 200).unwrap();
    }
    assert_eq!(store[LEAVES].nodes.capacity, 1 + 1 + 200);
    assert!(store.bytes() > 200 * 64 && store.bytes() == store[LEAVES].bytes());
}
