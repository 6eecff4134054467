//! Lists of patterns: `--each`, `search --from` and `collide`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox, lifejump, piped};

const LIST: &str =
    "searching\nxq4_153\n#N T\nx = 3, y = 2\n3o$bo!\n3o?!\n5, B36/S23, 1, 1, 4, bo$2bo$3o!\n";

fn values(lines: &[Value], key: &str) -> Value {
    lines.iter().map(|line| line[key].clone()).collect()
}

#[test]
fn each_pattern_is_answered_in_order_and_a_bad_one_does_not_stop_the_rest() {
    let sandbox = Sandbox::new();
    sandbox.write("list.txt", LIST);
    let info = sandbox.run("info --each list.txt gone.txt xp2_7 -g 9 --json --threads 3");
    assert_eq!(info.status, 2);
    assert!(info.stderr.contains("list.txt: line 6, column 3") && info.stderr.contains("gone.txt"));
    let lines = info.json_lines();
    assert_eq!(values(&lines, "index"), json!(["0", "1", "2", "3", null, "0"]));
    assert_eq!(values(&lines, "line"), json!(["2", "4", "6", "7", null, "1"]));
    assert_eq!(values(&lines, "population"), json!(["5", "12", null, "5", null, "3"]));

    let kinds = values(&piped("identify --each - --json", LIST).json_lines(), "kind");
    assert_eq!(kinds, json!(["spaceship", "settles", null, "spaceship"]));
}

#[test]
fn without_each_a_further_pattern_is_not_passed_over_in_silence() {
    for second in ["3o!", "xs4_33", "A!", "x = 1, y = 1\no!"] {
        let outcome = piped("info -", format!("bo$2bo$3o!\n{second}\n"));
        assert!(outcome.stderr.contains("another is on line 2; `info --each`"), "{second}");
    }
    assert!(piped("info -", "xs4_33\nxp2_7\n").stderr.contains("list"));
}

#[test]
fn a_search_keeps_what_came_before_a_bad_pattern_and_resumes_once_that_is_mended() {
    let sandbox = Sandbox::new();
    sandbox.write("list.txt", LIST);
    let search = "search --from list.txt --json --checkpoint work.json";
    let failed = sandbox.run(search);
    assert!(failed.status == 2 && failed.stderr.contains("list.txt: line 6"));
    assert_eq!(failed.json_lines()[0]["census"], json!({"xp2_7": "4", "xq4_153": "1"}));

    sandbox.write("list.txt", LIST.replace("xq4_153", "xs4_33"));
    let refused = sandbox.run(search);
    assert!(refused.stderr.contains("another list") && refused.json_lines().is_empty());
    sandbox.write("list.txt", LIST.replace('?', ""));
    let resumed = sandbox.run(search);
    assert!(resumed.stderr.contains("resuming after 2"));
    assert_eq!(resumed.json()["samples"], json!({"xp2_7": ["1", "2"], "xq4_153": ["0", "3"]}));
    assert_eq!(resumed.ok(), sandbox.run("search --from list.txt --json").ok());

    sandbox.run("search --from gone.txt --each -o work.json").fails(2, "gone.txt");
    assert_eq!(sandbox.read("work.json"), resumed.ok());
}

#[test]
fn a_line_of_each_has_the_soup_that_leaves_its_census() {
    let lines = lifejump("search --root a --first 3 --soups 9 --each --want xs6_356").json_lines();
    assert!((1..9).contains(&lines.len()));
    for line in lines {
        assert!(line["census"].get("xs6_356").is_some());
        let identity = piped("identify - --json", line["rle"].as_str().unwrap()).json();
        assert_eq!(identity["census"], line["census"]);
    }
    lifejump("search --each --want block").fails(2, "not a code");
}

#[test]
fn answers_come_while_the_pipe_is_open_and_the_time_limit_ends_the_wait() {
    for (arguments, is_timed) in [
        ("search --from - --each --threads 1", false),
        ("search --from - --each --threads 2", false),
        ("info --each - --json --threads 2", false),
        ("search --from - --each --time-limit 2s", true),
    ] {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command(arguments);
        let streams = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = streams.spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        if is_timed {
            Outcome::wait(child).fails(3, "0 soups are counted");
            continue;
        }
        for index in 0..3 {
            input.write_all(b"x = 3, y = 1\n3o!\n").unwrap();
            assert!(lines.next().unwrap().unwrap().contains(&format!("\"index\":\"{index}\"")));
        }
        drop(input);
        assert_eq!(Outcome::wait(child).status, 0);
    }
}

#[test]
fn the_collisions_of_two_gliders_leave_what_is_known() {
    let sandbox = Sandbox::new();
    sandbox.run("collide --gliders 2 -o two.rle.gz").ok();
    assert!(sandbox.bytes("two.rle.gz").starts_with(&[0x1f, 0x8b]));
    let lines = sandbox.run("search --from two.rle.gz --each").json_lines();
    let leaving = |census: Value| lines.iter().filter(|line| line["census"] == census).count();
    assert_eq!((lines.len(), leaving(json!({})), leaving(json!({"xs4_33": "1"}))), (71, 28, 6));

    let hits = lifejump("collide --gliders 1 --target xs4_33 --count 9 --rule B36/S23");
    assert_eq!(hits.ok().matches("rule = B36/S23").count(), 6);
    assert!(hits.stderr.contains("there are 6 distinct collisions"));
    lifejump("collide --gliders 3").fails(2, "give a count");
}
