//! Reading and writing each format, in bytes of text a second.

use std::hint::black_box;
use std::io;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use lifejump::{Format, Pattern, ReadOptions, WriteOptions};

/// Seeded rows of runs of 1 to 4 cells, with gaps of up to `gap` between them.
fn noise(rule: &str, tags: &[char], rows: u32, runs: u32, gap: u64) -> Pattern {
    let mut seed = 1u64;
    let mut below = |limit: u64| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) % limit
    };
    let mut text = format!("x = 0, y = 0, rule = {rule}\n");
    for _ in 0..rows {
        for _ in 0..runs {
            let tag = tags[below(tags.len() as u64) as usize];
            text += &format!("{}.{}{tag}", 1 + below(gap), 1 + below(4));
        }
        text.push('$');
    }
    text.parse().unwrap()
}

fn read_and_write(
    criterion: &mut Criterion,
    name: &str,
    pattern: &Pattern,
    format: Format,
    gzip: bool,
) {
    let options = WriteOptions::new(format).gzip(gzip);
    let mut file = Vec::new();
    options.write(pattern, &mut file).unwrap();

    let mut group =
        criterion.benchmark_group(format!("{name}/{format}{}", if gzip { ".gz" } else { "" }));
    group.sample_size(10);
    group.throughput(Throughput::Bytes(pattern.to_text(format).unwrap().len() as u64));
    let reader = ReadOptions::default();
    group.bench_function("read", |b| b.iter(|| reader.read(black_box(&file[..])).unwrap()));
    group.bench_function("write", |b| {
        b.iter(|| options.write(black_box(pattern), io::sink()).unwrap())
    });
    group.finish();
}

fn formats(criterion: &mut Criterion) {
    use Format::*;
    let dense = noise("B3/S23", &['o'], 2000, 400, 4);
    for format in [Rle, Macrocell, Text, Cells, Life105, Life106] {
        read_and_write(criterion, "dense", &dense, format, false);
    }
    let sparse = noise("B3/S23", &['o'], 2000, 20, 1_000_000);
    let coloured = noise("345/2/4", &['A', 'B', 'C'], 1000, 200, 4);
    for format in [Rle, Macrocell] {
        read_and_write(criterion, "dense", &dense, format, true);
        read_and_write(criterion, "sparse", &sparse, format, false);
        read_and_write(criterion, "four states", &coloured, format, false);
    }
}

fn challenge(criterion: &mut Criterion) {
    let input = format!("30\n{}", noise("B3/S23", &['o'], 25, 5, 4).to_text(Format::Text).unwrap());
    criterion.bench_function("challenge/read and write", |b| {
        b.iter(|| {
            let loaded =
                ReadOptions::default().read_challenge(black_box(input.as_bytes())).unwrap();
            loaded.pattern.write(io::sink(), Format::Text).unwrap();
        });
    });
}

criterion_group!(benches, formats, challenge);
criterion_main!(benches);
