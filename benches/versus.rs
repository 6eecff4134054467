//! Times the binary beside bgolly, as whole processes, and prints a Markdown table.
//!
//! `cargo bench --bench versus [-- WORD]` runs the jobs whose names hold WORD. It needs Debian's
//! `golly` and `time` packages; `GOLLY_FOLDER` names another folder of Golly's patterns and rules.

mod support;

use std::error::Error;

use lifejump::parse_count;
use support::{LIFEJUMP, golly_folder, measure, wanted_word};

/// lifejump is quick enough to be run this often, and its median is shown. bgolly runs once.
const RUNS: usize = 3;

/// A pattern (a file of Golly's, or `soup SIZE RULE`), the generations, and bgolly's best algorithm.
const JOBS: [(&str, &str, &str); 16] = [
    ("Life/Signal-Circuitry/Turing-Machine-3-state.rle", "10^18", "HashLife"),
    ("HashLife/metapixel-galaxy.mc.gz", "2^40", "HashLife"),
    ("HashLife/metacatacryst.mc", "2^32", "HashLife"),
    ("HashLife/gotts-dots.mc", "2^44", "HashLife"),
    ("HashLife/hexadecimal.mc.gz", "2^18", "HashLife"),
    ("HashLife/unlimited-novelty.mc", "2^17", "HashLife"),
    ("Life/Miscellaneous/fermat-primes.rle", "10^5", "HashLife"),
    ("Life/Miscellaneous/fermat-primes.rle", "10^6", "HashLife"),
    ("soup 1000x1000 B3/S23", "4096", "QuickLife"),
    ("soup 3162x3162 B3/S23", "4096", "QuickLife"),
    ("soup 1000x1000 B3678/S34678", "4096", "QuickLife"),
    ("soup 1000x1000 B3/S2-i34q", "4096", "QuickLife"),
    ("soup 1000x1000 B3/S23:T1000,1000", "4096", "QuickLife"),
    ("soup 100x100 345/2/4", "2048", "Generations"),
    ("WireWorld/primes.mc", "2^22", "RuleLoader"),
    ("Loops/Evoloop.rle", "2^14", "RuleLoader"),
];

fn main() -> Result<(), Box<dyn Error>> {
    let golly = golly_folder();
    let rules = format!("{golly}/Rules/");
    let word = wanted_word();
    let soup = concat!(env!("CARGO_TARGET_TMPDIR"), "/soup.rle");

    println!("| Pattern | Generations | lifejump | bgolly | Speed-up |\n|---|---|---|---|---|");
    for (pattern, count, algorithm) in JOBS.into_iter().filter(|job| job.0.contains(&word)) {
        let file = match pattern.split(' ').collect::<Vec<_>>()[..] {
            ["soup", size, rule] => {
                measure(&[LIFEJUMP, "soup", size, "--seed", "1", "--rule", rule, "-o", soup])?;
                soup.to_owned()
            }
            _ => format!("{golly}/Patterns/{pattern}"),
        };
        let target = parse_count(count)?.to_string();
        let ours = [LIFEJUMP, "info", &file, "--until", &target, "--rules-dir", &rules, "--json"];
        let mut runs = (0..RUNS).map(|_| measure(&ours)).collect::<Result<Vec<_>, _>>()?;
        runs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (seconds, memory, json) = &runs[RUNS / 2];

        // bgolly counts cells at every step unless it is quiet, so it saves them to be checked.
        let saved = if algorithm == "QuickLife" { "/end.rle" } else { "/end.mc" };
        let saved = [env!("CARGO_TARGET_TMPDIR"), saved].concat();
        let theirs =
            ["bgolly", "-a", algorithm, "-s", &rules, "-M", "4000", "-q", "-q", "-m", &target];
        let (their_seconds, their_memory, _) = measure(&[&theirs[..], &[&file]].concat())?;
        let _ = std::fs::remove_file(&saved);
        measure(&[&theirs[..], &["-o", &saved, &file]].concat())?;
        let (_, _, their_json) =
            measure(&[LIFEJUMP, "info", &saved, "--rules-dir", &rules, "--json"])?;
        let digest = |json: &str| json.split_once("\"digest\"").map(|(_, rest)| rest.to_owned());
        if digest(json).is_none() || digest(json) != digest(&their_json) {
            return Err(format!("{pattern}: the cells differ:\n{json}{their_json}").into());
        }

        let name =
            if file == soup { pattern } else { pattern.rsplit('/').next().unwrap_or(pattern) };
        println!(
            "| {name} | {count} | {seconds:.2} s, {memory} MB | {their_seconds:.2} s, {their_memory} MB | {:.1}x |",
            their_seconds / seconds
        );
    }
    Ok(())
}
