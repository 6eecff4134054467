//! Soups a second: in several symmetries and rules on one thread, and in Life on all. Then the same
//! soups from a list, and collisions of three gliders from their draw to their censuses.

use std::io::Cursor;
use std::sync::Arc;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use lifejump::{
    CollideOptions, Format, Limits, Pattern, ReadOptions, Result, Rule, SearchOptions, Symmetry,
};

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

/// `patterns` as RLE files in a row.
fn text_of(patterns: impl Iterator<Item = Result<Pattern>>) -> Arc<[u8]> {
    let mut text = Vec::new();
    for pattern in patterns {
        pattern.unwrap().write(&mut text, Format::Rle).unwrap();
    }
    text.into()
}

fn search_of(text: Arc<[u8]>) -> SearchOptions {
    let open = move || ReadOptions::default().read_list(Cursor::new(text.clone()));
    SearchOptions::default().list(open).limits(Limits::default().threads(1))
}

fn lists(criterion: &mut Criterion) {
    const SOUPS: u64 = 20_000;
    const COLLISIONS: u64 = 100_000;
    let mut group = criterion.benchmark_group("lists");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);

    let soup = |number| Symmetry::default().soup(&format!("lifejump_a{number}"), Rule::life());
    let options = search_of(text_of((0..SOUPS).map(soup)));
    group.throughput(Throughput::Elements(SOUPS)).bench_function("B3/S23 in C1", |bencher| {
        bencher.iter(|| assert_eq!(options.search().unwrap().soups(), SOUPS));
    });

    // What `collide | search --from - --each --want` does, one after the other.
    let three = CollideOptions::default().ships(3).count(COLLISIONS);
    group.throughput(Throughput::Elements(COLLISIONS)).bench_function("three gliders", |bencher| {
        bencher.iter(|| {
            let options = search_of(text_of(three.collisions().unwrap())).each(["xs7_178c".into()]);
            let mut result = options.start().unwrap();
            let mut eaters = 0;
            options.resume(&mut result, |progress| eaters += progress.soups.len()).unwrap();
            assert!(result.soups() == COLLISIONS && eaters > 0);
        });
    });
}

criterion_group!(benches, search, lists);
criterion_main!(benches);
