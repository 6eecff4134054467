//! Soups a second: in several symmetries and rules on one thread, and in Life on all.

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use lifejump::{Limits, SearchOptions};

/// A rule, a symmetry, and enough soups to hold their share of the long-lived and the growing.
const SEARCHES: [(&str, &str, u64); 7] = [
    ("B3/S23", "C1", 20_000),
    ("B3/S23", "C2_4", 10_000),
    ("B3/S23", "C4_1", 10_000),
    ("B3/S23", "D2_+1", 10_000),
    ("B3/S23", "D8_1", 10_000),
    ("B36/S23", "C1", 3000),
    ("B3678/S34678", "C1", 20_000),
];

fn search(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("search");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    let mut time = |name: &str, options: SearchOptions, soups: u64| {
        let options = options.root("lifejump_a").soups(soups);
        group.throughput(Throughput::Elements(soups)).bench_function(name, |bencher| {
            bencher.iter(|| assert_eq!(options.search().unwrap().soups(), soups));
        });
    };
    for (rule, symmetry, soups) in SEARCHES {
        let options = SearchOptions::default()
            .rule(rule.parse().unwrap())
            .symmetry(symmetry.parse().unwrap())
            .limits(Limits::default().threads(1));
        time(&format!("{rule} in {symmetry}"), options, soups);
    }
    time("B3/S23 in C1 on all threads", SearchOptions::default(), 20_000);
}

criterion_group!(benches, search);
criterion_main!(benches);
