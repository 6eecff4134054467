//! Whole jumps, from a pattern to a pattern.

use criterion::{Criterion, criterion_group, criterion_main};
use lifejump::{Limits, Pattern, Point, Rule, Universe, parse_count};

/// Four streams of `count` irregularly spaced gliders: two that pass each other on each diagonal.
fn streams(count: i64) -> Pattern {
    const GLIDER: [(i64, i64); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
    let glider = |index: i64, (sx, sy): (i64, i64)| {
        let distance = 1000 + 150 * index + index * index % 101;
        // The diagonals cross far from where the streams ever get.
        let offset = 40 * sx + (1 << 30) * sx * sy;
        GLIDER.map(|(x, y)| (Point::new(sx * (x - distance) + offset, sy * (y - distance)), 1))
    };
    let stream = |heading| (0..count).flat_map(move |index| glider(index, heading));
    let cells = [(1, 1), (-1, -1), (1, -1), (-1, 1)].into_iter().flat_map(stream);
    Pattern::from_cells(Rule::life(), cells).unwrap()
}

/// Like a computer, thousands of parts that one clock drives: `count` Gosper guns in a row, in irregular
/// places and phases.
fn guns(count: i64) -> Pattern {
    let gun: Pattern = include_str!("../patterns/gosper-glider-gun.rle").parse().unwrap();
    let phases = Vec::from_iter((0..30).map(|phase| gun.advanced(phase).unwrap()));
    let copy = |index: i64| {
        let noise = index * index * index % 10_007;
        let gun = phases[noise as usize % 30].shifted(90 * index + noise % 17, noise % 23);
        Vec::from_iter(gun.cells())
    };
    Pattern::from_cells(Rule::life(), (0..count).flat_map(copy)).unwrap()
}

fn jumps(criterion: &mut Criterion) {
    let classic = |text: &str| text.parse::<Pattern>().unwrap();
    let soup = |side, rule: &str| {
        Pattern::soup(side, side, 1).unwrap().with_rule(rule.parse().unwrap()).unwrap()
    };
    let jobs = [
        ("a challenge", soup(25, "B3/S23"), "50"),
        ("the Gosper gun", classic(include_str!("../patterns/gosper-glider-gun.rle")), "10^1000"),
        ("Lidka", classic(include_str!("../patterns/lidka.rle")), "10^9"),
        ("four streams of 10,000 gliders", streams(10_000), "2^24"),
        ("2,000 guns on one clock", guns(2000), "10^6"),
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

/// The same jump with plenty of memory, and with so little that it has to collect again and again.
fn budgets(criterion: &mut Criterion) {
    let ash = Pattern::soup(512, 512, 1).unwrap().advanced(4096).unwrap();
    let count = parse_count("10^30").unwrap();
    let mut group = criterion.benchmark_group("budgets");
    group.sample_size(10);
    for mebibytes in [1024, 4] {
        group.bench_function(format!("ash in {mebibytes} MiB"), |bencher| {
            let limits = Limits::default().memory(mebibytes << 20);
            bencher.iter(|| {
                Universe::with_limits(ash.clone(), limits).advance(count.clone()).unwrap()
            });
        });
    }
}

criterion_group!(benches, jumps, budgets);
criterion_main!(benches);
