//! Runs commands within `--memory`, and prints their peaks as a Markdown table. It fails if one is
//! more than 8 MiB past its budget.
//!
//! `cargo bench --bench memory [-- WORD]` runs the jobs that hold WORD. It needs Debian's `golly` and
//! `time` packages. The large constructions are not in Golly's collection: `CONSTRUCTIONS` names a
//! folder that has them, and without it their jobs are left out.

mod support;

use std::error::Error;

use support::{LIFEJUMP, golly_folder, measure, wanted_word};

/// What a process may take beyond its budget, in mebibytes.
const ALLOWED: u64 = 8;

/// The budget in mebibytes, and the command. `G/` is Golly's patterns, `C/` the constructions and
/// `T/` a scratch folder.
const JOBS: [(u64, &str); 13] = [
    (256, "info patterns/gosper-glider-gun.rle -g 1e4000"),
    (64, "soup 16000x16000 --seed 1 -o T/large.rle"),
    (16, "soup 1024x1024 --seed 1 -o T/soup.rle"),
    (16, "identify T/soup.rle"),
    (16, "series T/soup.rle -g 4096 --every 64"),
    (32, "info G/Life/Miscellaneous/fermat-primes.rle -g 10^6"),
    (64, "info G/HashLife/jagged.mc -g 2^22"),
    (64, "info C/10hd-demonoid-c12700.mc.gz -g 2^16"),
    (128, "info C/0hd-demonoid-p438852.mc.gz -g 2^19"),
    (64, "info C/sparked.mc.gz -g 2^17"),
    (64, "info C/gemini.mc.gz -g 2^18"),
    (64, "run C/caterpillar.mc.gz -g 1 -o T/caterpillar.mc"),
    (16, "diff C/caterpillar.mc.gz T/caterpillar.mc"),
];

fn main() -> Result<(), Box<dyn Error>> {
    let constructions = std::env::var("CONSTRUCTIONS").unwrap_or_default();
    let (golly, word) = (golly_folder() + "/Patterns", wanted_word());
    let is_wanted =
        |job: &str| job.contains(&word) && !(job.contains("C/") && constructions.is_empty());
    let path = |word: &str| match word.split_once('/') {
        Some(("G", rest)) => format!("{golly}/{rest}"),
        Some(("C", rest)) => format!("{constructions}/{rest}"),
        Some(("T", rest)) => format!("{}/{rest}", env!("CARGO_TARGET_TMPDIR")),
        _ => word.to_owned(),
    };

    let mut past = Vec::new();
    println!("| Command | Budget | Peak | Time |\n|---|---|---|---|");
    for (budget, job) in JOBS.into_iter().filter(|job| is_wanted(job.1)) {
        let words = Vec::from_iter(format!("{job} --memory {budget}M").split(' ').map(path));
        let command =
            Vec::from_iter([LIFEJUMP].into_iter().chain(words.iter().map(String::as_str)));
        let (seconds, peak, _) = measure(&command)?;
        let shown = Vec::from_iter(job.split(' ').filter_map(|word| word.rsplit('/').next()));
        println!("| `{}` | {budget} MiB | {peak} MiB | {seconds:.1} s |", shown.join(" "));
        past.extend((peak > budget + ALLOWED).then_some(job));
    }
    if past.is_empty() { Ok(()) } else { Err(format!("past the budget: {past:?}").into()) }
}
