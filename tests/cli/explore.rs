//! `explore`, and `identify --match`.

use crate::support::{Sandbox, lifejump, piped};

const QUICK: &str = "explore xq4_153 --max-generations 64 --max-population 40 --seed 3";

#[test]
fn each_line_holds_a_pattern_that_is_what_the_line_says() {
    let finds = lifejump(&format!("{QUICK} --rules 300 --json -q")).json_lines();
    let ship_lines = lifejump(&format!("{QUICK} --rules 300 --to 5s -q"));
    let periodic = Vec::from_iter(finds.iter().filter(|find| !find["apgcode"].is_null()));
    assert!(periodic.len() >= 3);
    assert_eq!(ship_lines.ok().lines().count(), periodic.len());
    for (find, line) in periodic.into_iter().zip(ship_lines.ok().lines()) {
        for text in [find["rle"].as_str().unwrap(), line] {
            let seen = piped("identify - --json", text).json();
            for key in ["rule", "kind", "apgcode", "period", "dx", "dy", "population"] {
                assert_eq!(seen[key], find[key], "{key} of {text}");
            }
            assert_eq!(seen["min_population"], find["population"]);
        }
    }
}

#[test]
fn a_resumed_run_prints_what_an_unbroken_one_does() {
    let sandbox = Sandbox::new();
    let run = |flags: &str| sandbox.run(&format!("{QUICK} --checkpoint work.json {flags}"));
    run("--rules 100").ok();
    let resumed = run("--rules 300 --threads 2");
    assert!(resumed.stderr.contains("resuming after 100 rules"));
    assert_eq!(resumed.stdout, lifejump(&format!("{QUICK} --rules 300 --threads 1 -q")).ok());
    run("--rules 300 --match 2").fails(2, "work.json is not a checkpoint of this exploration");
}

#[test]
fn a_run_without_a_count_ends_at_the_time_limit() {
    let outcome = lifejump(&format!("{QUICK} --time-limit 0.3s"));
    assert_eq!(outcome.status, 3);
    assert!(outcome.stderr.contains("rules are tried"), "{}", outcome.stderr);
}

#[test]
fn a_match_that_leaves_nothing_open_is_pointed_out() {
    assert!(lifejump("explore xq4_153 --match 2 --rules 1").stderr.contains("--match fewer"));
    assert!(!lifejump("explore xq4_153 --match 1 --rules 1").stderr.contains("--match fewer"));
    lifejump("explore xq4_153 --min-rule B3/S23 --max-rule B3/S2").fails(2, "have B/S3,");
}

#[test]
fn identify_gives_the_range_of_the_first_generations() {
    let range = |arguments: &str| {
        let identity = lifejump(&format!("identify {arguments} --json")).json();
        ["min_rule", "max_rule"].map(|key| identity[key].as_str().unwrap().to_owned())
    };
    assert_eq!(range("xp2_7 --match 0"), ["B/S", "B12345678/S012345678"]);
    // A domino dies, and is seen by cells with 1c, 1e and 2a.
    assert_eq!(range("2o! --match 5"), ["B/S", "B2-a345678/S01c2345678"]);
    assert_eq!(range("xq4_153 --match 10^15"), range("xq4_153"));
    lifejump("identify xq4_153 -r B2/S34H --match 1").fails(2, "isotropic two-state");
}
