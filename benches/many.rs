//! Very many small patterns, in whole processes and on one thread: soups, lists, collisions and rules.
//!
//! `cargo bench --bench many` prints Markdown tables. It needs Debian's `golly` package. If
//! `LIFEJUMP_OTHER` is the full path of another build, such as a release, the jobs that release 0.1.0 can do are
//! timed on that too.

use std::error::Error;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use lifejump::{ExploreOptions, Format, Pattern, Rule, Symmetry};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SOUPS: u32 = 100_000;
const IDENTIFIED: u32 = 2000;
const COLLISIONS: u32 = 100_000;

const LIFEJUMP: &str = env!("CARGO_BIN_EXE_lifejump");
const R_PENTOMINO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/patterns/r-pentomino.rle");

/// Under the last two the R-pentomino explodes, and under the last at the speed of light.
const RULES: [&str; 5] = [
    "B3/S23",
    "B3/S2-i34q",
    "B34kz5e7c8/S23-a4ityz5k",
    "B2ce3-ay4ikt5r6n/S1e23-k4cz5a",
    "B2-k3ceiq4aekrw5cjy/S01e2ak3-jn4ctz",
];

/// A name, a pattern, the generations that match, and the number of rules.
const EXPLORATIONS: [(&str, &str, u64, u32); 4] = [
    ("Glider", "xq4_153", 1, 100_000),
    ("Lightweight spaceship", "xq4_6frc", 1, 50_000),
    ("R-pentomino", "b2o$2o$bo!", 4, 50_000),
    ("R-pentomino", "b2o$2o$bo!", 20, 5000),
];

/// Runs jobs in a folder of their own.
struct Bench<'a> {
    folder: &'a Path,
    other: Option<String>,
}

impl Bench<'_> {
    /// The median seconds of so many `runs` of `program`.
    fn seconds(&self, runs: usize, program: &str, arguments: &[&str]) -> Result<f64> {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.folder).stdout(Stdio::null());
        let mut times = Vec::new();
        for _ in 0..runs {
            let start = Instant::now();
            if !command.status()?.success() {
                return Err(format!("{program} {} failed", arguments[0]).into());
            }
            times.push(start.elapsed().as_secs_f64());
        }
        times.sort_by(f64::total_cmp);
        Ok(times[runs / 2])
    }

    /// The same for a `job` of a build of lifejump, on one thread.
    fn seconds_alone(&self, build: &str, job: &str) -> Result<f64> {
        let words = job.split(' ').chain(["--threads=1", "--quiet"]);
        self.seconds(5, build, &Vec::from_iter(words))
    }

    /// How many of so many `items` the other build does in a second of `job`, if there is one.
    fn other_rate(&self, items: u32, job: &str) -> Result<String> {
        let Some(other) = &self.other else { return Ok(String::new()) };
        Ok(rate(items, self.seconds_alone(other, job)?))
    }

    /// Saves each of `patterns` as a file, and gives their names.
    fn files(&self, stem: &str, patterns: &[Pattern]) -> Result<String> {
        let mut names = Vec::new();
        for (number, pattern) in patterns.iter().enumerate() {
            let name = format!("{stem}{number}.rle");
            fs::write(self.folder.join(&name), pattern.to_text(Format::Rle)?)?;
            names.push(name);
        }
        Ok(names.join(" "))
    }

    fn soups_and_collisions(&self) -> Result<()> {
        let soup = |number| Symmetry::default().soup(&format!("lifejump_a{number}"), Rule::life());
        let mut list = Vec::new();
        for number in 0..SOUPS {
            soup(number)?.write(&mut list, Format::Rle)?;
        }
        fs::write(self.folder.join("soups.rle"), list)?;
        let few = (0..IDENTIFIED).map(soup).collect::<lifejump::Result<Vec<_>>>()?;

        println!("| Job | A second | The other build |\n|---|---|---|");
        let seeded = format!("search --root=lifejump_a --soups={SOUPS}");
        let identify = format!("identify {}", self.files("soup", &few)?);
        for (name, items, job) in
            [("Soups from seeds", SOUPS, seeded), ("Soups identified", IDENTIFIED, identify)]
        {
            let ours = rate(items, self.seconds_alone(LIFEJUMP, &job)?);
            println!("| {name} | {ours} | {} |", self.other_rate(items, &job)?);
        }
        let listed = self.seconds_alone(LIFEJUMP, "search --from=soups.rle")?;
        println!("| Soups from a list | {} | |", rate(SOUPS, listed));

        // One after the other, as a pipe would run on one core.
        let draw = format!("collide --gliders=3 --count={COLLISIONS} -o three.rle");
        let drawn = self.seconds_alone(LIFEJUMP, &draw)?;
        let sifted =
            self.seconds_alone(LIFEJUMP, "search --from=three.rle --each --want=xs7_178c")?;
        println!("| Three gliders, drawn and counted | {} | |", rate(COLLISIONS, drawn + sifted));
        Ok(())
    }

    fn short_jobs(&self) -> Result<()> {
        let milliseconds = |program: &str, arguments: &[&str]| {
            self.seconds(101, program, arguments).map(|seconds| format!("{:.1} ms", seconds * 1e3))
        };
        println!(
            "\n| The R-pentomino for 500 generations of | lifejump | bgolly | The other build |"
        );
        println!("|---|---|---|---|");
        for rule in RULES {
            let job = ["info", R_PENTOMINO, "-r", rule, "-g", "500"];
            let ours = milliseconds(LIFEJUMP, &job)?;
            let golly =
                milliseconds("bgolly", &["-r", rule, "-m", "500", "-q", "-q", R_PENTOMINO])?;
            let theirs = self.other.as_ref().map(|other| milliseconds(other, &job)).transpose()?;
            println!("| {rule} | {ours} | {golly} | {} |", theirs.unwrap_or_default());
        }
        Ok(())
    }

    /// The other build runs one file for each rule, as a loop in Python would. It gets only the
    /// rules that gave finds, which spares it those that explode.
    fn explorations(&self) -> Result<()> {
        println!("\n| Pattern | `--match` | Rules a second | A loop in the other build |");
        println!("|---|---|---|---|");
        for (name, cells, matching, rules) in EXPLORATIONS {
            let job = format!("explore {cells} --match={matching} --rules={rules}");
            let ours = rate(rules, self.seconds_alone(LIFEJUMP, &job)?);

            let pattern: Pattern = cells.parse()?;
            let options = ExploreOptions::default().matching(matching).rules(rules.into());
            let mut tries = Vec::new();
            for find in options.explore(&pattern)?.finds().iter().take(20) {
                tries.push(pattern.clone().with_rule(find.pattern.rule().clone())?);
            }
            let job = format!("info -g 1000 {}", self.files("rule", &tries)?);
            let theirs = self.other_rate(tries.len() as u32, &job)?;
            println!("| {name} | {matching} | {ours} | {theirs} |");
        }
        Ok(())
    }
}

fn rate(items: u32, seconds: f64) -> String {
    format!("{:.0}", f64::from(items) / seconds)
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let bench = Bench { folder: folder.path(), other: env::var("LIFEJUMP_OTHER").ok() };
    bench.soups_and_collisions()?;
    bench.short_jobs()?;
    bench.explorations()
}
