//! The time to find, replace and metafy, and to pass through an array.

use criterion::{Criterion, criterion_group, criterion_main};
use lifejump::{BigUint, Pattern, Rect, Rule};

fn building(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("building");
    group.sample_size(10);

    let glider: Pattern = "xq4_153".parse().unwrap();
    let gun = Pattern::load("patterns/gosper-glider-gun.rle").unwrap();
    let stream = gun.advanced(3 * 10u128.pow(20)).unwrap();
    group.bench_function("count 10^19 gliders", |bencher| {
        bencher.iter(|| {
            assert_eq!(stream.find(&glider).unwrap().count(), BigUint::from(10u8).pow(19))
        });
    });
    group.bench_function("remove 10^19 gliders", |bencher| {
        let gliders = stream.find(&glider).unwrap();
        bencher.iter(|| assert_eq!(gliders.replaced(&Pattern::default()).unwrap(), gun));
    });
    group.bench_function("metafy a 64x64 soup with 2048x2048 tiles", |bencher| {
        let soup = Pattern::soup(64, 64, 0).unwrap();
        let [dead, alive] = [1, 2].map(|seed| Pattern::soup(2048, 2048, seed).unwrap());
        bencher.iter(|| soup.metafy(&dead, &alive, 2048).unwrap());
    });
    group.bench_function("4096x4096 cells to an array and back", |bencher| {
        let (soup, all) = (Pattern::soup(4096, 4096, 0).unwrap(), Rect::new(0, 0, 4096, 4096));
        bencher.iter(|| {
            Pattern::from_array(Rule::life(), 4096, &soup.to_array(&all).unwrap()).unwrap()
        });
    });
}

criterion_group!(benches, building);
criterion_main!(benches);
