//! What release 0.1.0 wrote must still be read, and its flags and JSON keys must still be there.
//!
//! The files in `released/` were written by that release from `patterns/` and `Fade.rule`, and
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
        ("hexagonal", "B2/S34H", "other soups"),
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
        if name != "table" {
            let resume = format!("search --rule {rule} --soups 30 --checkpoint old.json");
            sandbox.run(&resume).fails(2, cause);
            assert_eq!(sandbox.read("old.json"), old);
        }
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
