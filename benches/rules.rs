//! What a new rule costs, in whole processes: a short job beside bgolly, and the rate of `explore`.
//!
//! `cargo bench --bench rules` prints two Markdown tables. It needs Debian's `golly` package. If
//! `LIFEJUMP_OTHER` names another build, such as a release, the short jobs are timed on that too.

use std::error::Error;
use std::process::{Command, Stdio};
use std::time::Instant;

const LIFEJUMP: &str = env!("CARGO_BIN_EXE_lifejump");
const R_PENTOMINO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/patterns/r-pentomino.rle");

/// Under the last two, the R-pentomino grows to thousands of cells.
const RULES: [&str; 5] = [
    "B3/S23",
    "B3/S2-i34q",
    "B34kz5e7c8/S23-a4ityz5k",
    "B2ce3-ay4ikt5r6n/S1e23-k4cz5a",
    "B2-k3ceiq4aekrw5cjy/S01e2ak3-jn4ctz",
];

/// A name, a pattern, the generations that match, and the number of rules.
const EXPLORATIONS: [(&str, &str, u32, u32); 4] = [
    ("Glider", "xq4_153", 1, 100_000),
    ("Lightweight spaceship", "xq4_6frc", 1, 50_000),
    ("R-pentomino", R_PENTOMINO, 4, 50_000),
    ("R-pentomino", R_PENTOMINO, 20, 5000),
];

/// The median seconds of so many `runs` of `program`.
fn seconds(runs: usize, program: &str, arguments: &[&str]) -> Result<f64, Box<dyn Error>> {
    let mut times = Vec::new();
    for _ in 0..runs {
        let start = Instant::now();
        let status = Command::new(program).args(arguments).stdout(Stdio::null()).status()?;
        if !status.success() {
            return Err(format!("{program} {arguments:?} failed").into());
        }
        times.push(start.elapsed().as_secs_f64());
    }
    times.sort_by(f64::total_cmp);
    Ok(times[runs / 2])
}

fn main() -> Result<(), Box<dyn Error>> {
    let other = std::env::var("LIFEJUMP_OTHER").ok();
    let milliseconds = |program: &str, arguments: &[&str]| {
        seconds(101, program, arguments).map(|seconds| format!("{:.1} ms", seconds * 1e3))
    };
    println!("| The R-pentomino for 500 generations of | lifejump | bgolly | The other build |");
    println!("|---|---|---|---|");
    for rule in RULES {
        let job = ["info", R_PENTOMINO, "-r", rule, "-g", "500"];
        let ours = milliseconds(LIFEJUMP, &job)?;
        let golly = milliseconds("bgolly", &["-r", rule, "-m", "500", "-q", "-q", R_PENTOMINO])?;
        let theirs = other.as_ref().map(|other| milliseconds(other, &job)).transpose()?;
        println!("| {rule} | {ours} | {golly} | {} |", theirs.unwrap_or_default());
    }

    println!("\n| Pattern | `--match` | Rules a second on one thread |\n|---|---|---|");
    for (name, pattern, matching, rules) in EXPLORATIONS {
        let flags = [format!("--match={matching}"), format!("--rules={rules}")];
        let job = ["explore", pattern, &flags[0], &flags[1], "--threads=1", "--quiet"];
        println!("| {name} | {matching} | {:.0} |", f64::from(rules) / seconds(3, LIFEJUMP, &job)?);
    }
    Ok(())
}
