//! What release 0.1.0 wrote must still be read, and its flags and JSON keys must still be there.
//!
//! The files in `released/` were written by that release from `patterns/` and the rule files, and
//! `info.jsonl` is what it said of them. Never write them again with a later build.

use std::fs;

use serde_json::Value;

use crate::support::{ROOT, Sandbox, lifejump};

fn stored(name: &str) -> Vec<u8> {
    fs::read(format!("{ROOT}/tests/cli/released/{name}")).unwrap()
}

/// Checks that `now` has every key of `then`, with the same value.
#[track_caller]
fn assert_keeps(now: &Value, then: &str) {
    let then: Value = serde_json::from_str(then).unwrap();
    for (key, value) in then.as_object().unwrap() {
        assert_eq!(now.get(key), Some(value), "{key} of {now}");
    }
}

#[test]
fn a_file_in_each_format_reads_as_it_did() {
    let sandbox = Sandbox::new();
    let answers = String::from_utf8(stored("info.jsonl")).unwrap();
    assert_eq!(answers.lines().count(), 15);
    for answer in answers.lines() {
        let name = answer.split('"').nth(3).unwrap();
        sandbox.write(name, stored(name));
        assert_keeps(&sandbox.run(&format!("info {name} --json")).json(), answer);
    }
}

#[test]
fn its_checkpoints_are_resumed() {
    for (name, flags, saved, population) in [
        ("acorn-checkpoint.mc", "-g 5206", 200, "633"),
        ("torus-checkpoint.mc.gz", "-g 60 --rule B36/S23:T20,16", 30, "35"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(name, stored(name));
        let acorn = fs::read(format!("{ROOT}/patterns/acorn.rle")).unwrap();
        let resumed = sandbox.piped(&format!("info - --json {flags} --checkpoint {name}"), acorn);
        assert_eq!(resumed.json()["population"], population);
        assert!(resumed.stderr.contains(&format!("resuming from generation {saved}")));
    }
}

#[test]
fn its_checkpoint_of_a_table_is_resumed_and_gets_a_checksum() {
    let sandbox = Sandbox::new();
    sandbox.write("Fade.rule", stored("Fade.rule"));
    sandbox.write("c.mc", stored("table-checkpoint.mc"));
    let resumed = sandbox.run("run o2b2o! --rule Fade -g 2 --to rle --checkpoint c.mc");
    assert!(resumed.ok().ends_with("\nB!\n"));
    assert!(resumed.stderr.contains("resuming from generation 1"));
    assert!(sandbox.read("c.mc").contains("checksum"));
}

#[test]
fn its_checkpoint_that_dropped_marks_goes_on_without_them() {
    let sandbox = Sandbox::new();
    sandbox.write("c.mc", stored("marks-checkpoint.mc"));
    let info = |flags: &str| sandbox.run(&format!("info b2o$2o$bo! --json {flags}"));
    info("-r LifeHistory --keep-history -g 30 --checkpoint c.mc").fails(2, "another job");
    for (saved, count) in [(20, 30), (30, 40)] {
        let resumed = info(&format!("-r LifeHistory -g {count} --checkpoint c.mc"));
        assert_eq!(resumed.ok(), info(&format!("-g {count}")).ok());
        assert!(resumed.stderr.contains(&format!("resuming from generation {saved}")));
        assert!(resumed.stderr.contains("began without marks"));
    }
    info("-g 10 --checkpoint new.mc").ok();
    info("-r LifeHistory -g 20 --checkpoint new.mc").fails(2, "another job");
}

#[test]
fn a_checkpoint_that_is_opened_as_a_pattern_is_checked() {
    let sandbox = Sandbox::new();
    sandbox.run("info b2o$2o$bo! -r LifeHistory -g 20 --checkpoint c.mc").ok();
    let is_noted = |flags| sandbox.run(&format!("info c.mc {flags}")).stderr.contains("checksum");
    assert_eq!(["", "--keep-history", "-r B36/S23"].map(is_noted), [false; 3]);
    sandbox.write("c.mc", sandbox.read("c.mc").replace("#G 20", "#G 21"));
    assert!(is_noted("--keep-history"));
}

#[test]
fn its_searches_of_mirror_images_go_on_and_say_so() {
    for (name, rule, soups) in [("hexagonal", "B2/S34H", 20), ("one-sided", "Drift", 3)] {
        let sandbox = Sandbox::new();
        sandbox.write("Drift.rule", stored("Drift.rule"));
        sandbox.write("old.json", stored(&format!("search-{name}.json")));
        let search = |flags: &str| sandbox.run(&format!("search --rule {rule} --root a {flags}"));
        search(&format!("--first {soups} --soups 2 -o new.json")).ok();
        let sum = sandbox.run("search --merge new.json old.json --json");
        assert_eq!(sum.json()["mirrored"][0]["soups"], soups.to_string());

        // The second time, the file is of today's version.
        for saved in [soups, soups + 2] {
            let resumed = search(&format!("--soups {} --checkpoint old.json --json", soups + 2));
            assert!(resumed.stderr.contains(&format!("resuming after {saved} soups")), "{name}");
            assert!(resumed.stderr.contains("mirror images"));
            assert_eq!(resumed.ok(), sum.ok());
        }
        let haul = sandbox.run("search --merge old.json --haul");
        let (_, samples) = haul.ok().split_once("@SAMPLE_SOUPIDS").unwrap();
        let numbers = samples.split_whitespace().filter_map(|word| word.parse::<u32>().ok());
        assert!(numbers.min().is_some_and(|least| least >= soups));
    }
}

#[test]
fn its_search_with_marks_is_counted_again_without() {
    let sandbox = Sandbox::new();
    let old = String::from_utf8(stored("search-marks.json")).unwrap();
    sandbox.write("old.json", &old);
    let search = |flags| sandbox.run(&format!("search --checkpoint old.json --json {flags}"));
    search("--rule B36/S23 --soups 3").fails(2, "not a checkpoint of this search");
    search("--rule LifeHistory --soups 0").ok();
    assert_eq!(sandbox.read("old.json"), old);

    let resumed = search("--rule LifeHistory --soups 3");
    assert!(resumed.stderr.contains("counted again"));
    assert_eq!(resumed.ok(), sandbox.run("search --root a --soups 3 --json").ok());
    assert_eq!(sandbox.read("old.json"), resumed.ok());
}

#[test]
fn its_searches_are_resumed_and_merged_under_todays_codes() {
    for (name, rule) in [("life", "B3/S23"), ("generations", "23/3/3"), ("table", "Fade")] {
        let sandbox = Sandbox::new();
        sandbox.write("Fade.rule", stored("Fade.rule"));
        sandbox.write("old.json", stored(&format!("search-{name}.json")));
        let search = |flags| sandbox.run(&format!("search --rule {rule} --root a --json {flags}"));
        let whole = search("--soups 30");
        search("--first 20 --soups 10 -o new.json").ok();
        assert_eq!(sandbox.run("search --merge old.json new.json --json").ok(), whole.ok());

        let resumed = search("--soups 30 --checkpoint old.json");
        assert!(resumed.stderr.contains("resuming after 20 soups"), "{name}");
        assert_eq!(resumed.ok(), whole.ok());
    }
}

#[test]
fn its_searches_that_cannot_be_converted_open_whole_and_are_kept_apart() {
    for (name, rule, cause) in [
        ("marks", "LifeHistory", "counted the marks"),
        ("table", "Fade --rules-dir rules", "where its rule is found"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("rules/Fade.rule", stored("Fade.rule"));
        let old = String::from_utf8(stored(&format!("search-{name}.json"))).unwrap();
        sandbox.write("old.json", &old);
        assert_eq!(sandbox.run("search --merge old.json --json").ok(), old);

        sandbox.run(&format!("search --rule {rule} --root b --soups 1 -o new.json")).ok();
        sandbox.run("search --merge old.json new.json").fails(2, cause);
        sandbox.run("search --merge new.json old.json").fails(2, cause);
    }
}

#[test]
fn its_json_keys_remain() {
    assert_keeps(
        &lifejump("identify patterns/lwss.rle --json").json(),
        r#"{"kind":"spaceship","period":"4","dx":"2","dy":"0","speed":"c/2 orthogonal",
            "apgcode":"xq4_6frc","lifespan":"0","final_population":"9",
            "census":{"xq4_6frc":"1"},"outlook":null}"#,
    );
    let undecided = lifejump("identify patterns/acorn.rle --json --max-generations 100");
    assert_eq!(undecided.status, 1);
    assert_keeps(
        &undecided.json_lines()[0]["outlook"],
        r#"{"reason":"generations","generations":"100","population":"76","growth":null}"#,
    );
    assert_keeps(
        &lifejump("diff xs4_33 xq4_153 --json").json_lines()[0],
        r#"{"same":false,"differing":"5","only_in_a":"2","only_in_b":"3","changed":"0",
            "bounds":{"x":"0","y":"0","width":"3","height":"3"},"dx":null,"dy":null}"#,
    );
}

#[test]
fn its_flags_remain() {
    const ALL: &str =
        "-r --rule --rules-dir --keep-history --threads --memory --time-limit -q --quiet";
    const COUNT: &str = "-g --generations --until";
    const OUTPUT: &str = "-o --output --to --max-output";
    const CHECKPOINT: &str = "--checkpoint --checkpoint-every";
    const PICTURE: &str =
        "--size --scale --window --theme --no-grid --frames --step --fps --no-follow";
    for (command, groups) in [
        ("run", &[COUNT, OUTPUT, CHECKPOINT, "--window"][..]),
        ("info", &[COUNT, CHECKPOINT, "--json"]),
        ("identify", &["--max-generations --json"]),
        ("series", &[COUNT, "--every --log --plot --axes --max-output"]),
        ("diff", &[OUTPUT, "--ignore-position --json"]),
        ("soup", &[OUTPUT, "--seed --density"]),
        ("render", &[COUNT, OUTPUT, CHECKPOINT, PICTURE]),
        ("view", &[COUNT, "--step --play --follow --braille --theme"]),
    ] {
        let help = lifejump(&format!("{command} -h"));
        let (_, options) = help.ok().split_once("Usage:").unwrap();
        let words: Vec<_> = options.split([' ', ',', '\n']).collect();
        for flag in groups.iter().chain([&ALL]).flat_map(|group| group.split(' ')) {
            assert!(words.contains(&flag), "{command} {flag}");
        }
    }
}
