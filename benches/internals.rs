//! The kernel on each instruction set, the store's tables beside hashbrown's, and the thread pool
//! beside rayon.

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use hashbrown::HashMap;
use lifejump::internals::{Stepper, Tables, Threads};
use rayon::prelude::*;

fn random_words() -> impl Iterator<Item = u64> {
    let xorshift = |&word: &u64| {
        let word = word ^ word << 13;
        let word = word ^ word >> 7;
        Some(word ^ word << 17)
    };
    std::iter::successors(Some(0x2545_f491_4f6c_dd1d), xorshift)
}

fn kernel(criterion: &mut Criterion) {
    let words: Vec<u32> = random_words().map(|word| word as u32).take(256 * 32).collect();
    let blocks = words.as_chunks().0;
    let mut group = criterion.benchmark_group("kernel");
    for rule in ["B3/S23", "B3678/S34678", "B3/S2-i34q"] {
        for mut stepper in Stepper::all(&rule.parse().unwrap()) {
            let name = format!("{rule} {}", stepper.cpu);
            // Both count only the cells that come out right.
            let mut squares = blocks[..64].to_vec();
            group.throughput(Throughput::Elements(squares.len() as u64 * 16 * 16 * 8));
            group.bench_function(format!("squares {name}"), |bencher| {
                bencher.iter(|| stepper.step_squares(&mut squares));
            });
            let swept = stepper.step_tiles(blocks, 512);
            group.throughput(Throughput::Elements(swept as u64 * 28 * 28 * 2));
            group.bench_function(format!("tiles {name}"), |bencher| {
                bencher.iter(|| stepper.step_tiles(blocks, 512));
            });
        }
    }
}

fn store(criterion: &mut Criterion) {
    // As in a run, the tables outgrow the cache and each key comes a few times. Unlike in a run,
    // the keys come in no order, which is the index's worst case.
    let key = |word: u64| [word % 1021 + 1, (word >> 32) % 2039];
    let keys: Vec<_> = random_words().take(6_000_000).map(key).collect();
    let mut group = criterion.benchmark_group("store");
    group.sample_size(10).throughput(Throughput::Elements(keys.len() as u64));
    group.bench_function("intern", |bencher| {
        bencher.iter_batched_ref(
            || Tables::new(2048),
            |it| it.intern(&keys),
            BatchSize::PerIteration,
        );
    });
    group.bench_function("hashbrown", |bencher| {
        let fill = |map: &mut HashMap<[u64; 2], u32>| {
            keys.iter().map(|&key| *map.entry(key).or_insert(1)).sum::<u32>()
        };
        bencher.iter_batched_ref(HashMap::new, fill, BatchSize::PerIteration);
    });
}

/// Loops as short as one sweep of the tiles, with a little serial work between two of them.
fn threads(criterion: &mut Criterion) {
    const STRETCH: usize = 64;
    let work = |items: &mut [u64]| {
        for item in items {
            *item = (0..24).fold(*item, |word, _| (word ^ word >> 29).wrapping_mul(0xbf58_476d));
        }
    };
    let mut group = criterion.benchmark_group("threads");
    for len in [256, 1024, 16384] {
        let mut items: Vec<u64> = random_words().take(len).collect();
        group.bench_function(format!("{len} alone"), |bencher| {
            bencher.iter(|| {
                work(&mut items[..len / 16]);
                work(&mut items);
            });
        });
        let mut threads = Threads::start();
        group.bench_function(format!("{len} pool"), |bencher| {
            bencher.iter(|| {
                work(&mut items[..len / 16]);
                threads.for_each(&mut items, STRETCH, work);
            });
        });
        drop(threads);
        // From inside its pool, which is rayon's best case.
        group.bench_function(format!("{len} rayon"), |bencher| {
            bencher.iter_custom(|loops| {
                rayon::scope(|_| {
                    let start = std::time::Instant::now();
                    for _ in 0..loops {
                        work(&mut items[..len / 16]);
                        items.par_chunks_mut(STRETCH).for_each(work);
                    }
                    start.elapsed()
                })
            });
        });
    }
}

criterion_group!(benches, kernel, store, threads);
criterion_main!(benches);
