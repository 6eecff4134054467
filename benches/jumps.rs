//! Whole jumps, from a pattern to a pattern.

use criterion::{Criterion, criterion_group, criterion_main};
use lifejump::{Pattern, parse_count};

fn jumps(criterion: &mut Criterion) {
    let classic = |text: &str| text.parse::<Pattern>().unwrap();
    let soup = |side, rule: &str| {
        Pattern::soup(side, side, 1).unwrap().with_rule(rule.parse().unwrap()).unwrap()
    };
    let jobs = [
        ("a challenge", soup(25, "B3/S23"), "50"),
        ("the Gosper gun", classic(include_str!("../patterns/gosper-glider-gun.rle")), "10^1000"),
        ("Lidka", classic(include_str!("../patterns/lidka.rle")), "10^9"),
        ("a 1024x1024 soup", soup(1024, "B3/S23"), "4096"),
        ("a 512x512 soup in Day & Night", soup(512, "B3678/S34678"), "4096"),
        ("a 512x512 soup at range 5", soup(512, "R5,C0,S30-60,B30-72:T512"), "256"),
        ("a 2048x2048 soup at range 50", soup(2048, "R50,C0,S2550-5100,B2550-6120:T2048"), "16"),
    ];
    let mut group = criterion.benchmark_group("jumps");
    group.sample_size(10);
    for (name, pattern, count) in jobs {
        let generations = parse_count(count).unwrap();
        group.bench_function(format!("{name}, {count}"), |bencher| {
            bencher.iter(|| pattern.advanced(generations.clone()).unwrap());
        });
    }
}

criterion_group!(benches, jumps);
criterion_main!(benches);
