//! The time to identify soups and a methuselah, to take a census of a soup's ash, and to step a series.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use lifejump::{Kind, Pattern, Rule, Series, Spacing, Symmetry, Universe};

/// Found by Andrzej Okrasinski and David Bell.
const LIDKA: &str = "bo$obo$bo8$8bo$6bobo$5b2obo2$4b3o!";

fn analysis(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("analysis");
    group.sample_size(10);

    let lidka: Pattern = LIDKA.parse().unwrap();
    group.bench_function("identify Lidka", |bencher| {
        bencher.iter(|| assert_eq!(lidka.identify().unwrap().lifespan, Some(29_055)));
    });
    group.bench_function("100,000 single steps of Lidka", |bencher| {
        bencher.iter(|| {
            let universe = Universe::new(lidka.clone());
            let series = Series::new(universe, 100_000, Spacing::Every(1u8.into())).unwrap();
            assert_eq!(series.map(Result::unwrap).count(), 100_001);
        });
    });
    group.bench_function("census of a settled 1024x1024 soup", |bencher| {
        let ash = Pattern::soup(1024, 1024, 1).unwrap().advanced(1 << 16).unwrap();
        bencher.iter(|| assert_eq!(ash.identify().unwrap().kind, Kind::Settles));
    });

    let soup = |number| Symmetry::default().soup(&format!("lifejump_a{number}"), Rule::life());
    let soups = Vec::from_iter((0..2000).map(|number| soup(number).unwrap()));
    group.throughput(Throughput::Elements(soups.len() as u64));
    group.bench_function("identify 16x16 soups", |bencher| {
        bencher.iter(|| assert!(soups.iter().all(|it| it.identify().unwrap().lifespan.is_some())));
    });
}

criterion_group!(benches, analysis);
criterion_main!(benches);
