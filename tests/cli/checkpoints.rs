//! Which checkpoints are resumed, and which refused.

use std::process::Command;

use crate::naive::Random;
use crate::support::{GLIDER, Outcome, R_PENTOMINO, Sandbox};

#[test]
fn a_finished_run_can_be_taken_further_and_keeps_its_name_and_comments() {
    let sandbox = Sandbox::new();
    sandbox.write("r.rle", format!("#N R\n#C a comment\n{R_PENTOMINO}"));
    sandbox.run("run r.rle -g 100 --checkpoint c.mc").ok();
    assert_eq!(sandbox.run("info c.mc --json").json()["generation"], "100");
    let resumed = sandbox.run("run r.rle -g 300 --to rle --checkpoint c.mc");
    assert!(resumed.stderr.contains("resuming from generation 100"));
    assert_eq!(resumed.ok(), sandbox.run("run r.rle -g 300 --to rle").ok());
}

#[test]
fn any_kind_of_rule_resumes() {
    for flags in ["B3/S23:T9,7", "B0124/S1", "345/2/4", "LifeHistory --keep-history", "WireWorld"] {
        let sandbox = Sandbox::new();
        let run =
            |rest| sandbox.piped(&format!("run - --to rle --rule {flags} {rest}"), R_PENTOMINO);
        run("-g 5 --checkpoint c.mc.gz").ok();
        let resumed = run("-g 12 --checkpoint c.mc.gz");
        assert_eq!(resumed.ok(), run("-g 12").ok(), "{flags}");
        assert!(resumed.stderr.contains("resuming"), "{flags}");
    }
}

#[test]
fn the_checkpoint_of_another_job_is_refused_by_name_and_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.piped("run - -g 8 --checkpoint c.mc", GLIDER).ok();
    let saved = sandbox.read("c.mc");
    for (flags, input) in [
        ("-g 8", R_PENTOMINO.into()),
        ("-g 8", format!("#CXRLE Pos=1,0\n{GLIDER}")),
        ("-g 8", format!("#CXRLE Gen=4\n{GLIDER}")),
        ("-g 8 --rule B36/S23", GLIDER.into()),
        ("-g 7", GLIDER.into()),
    ] {
        sandbox.piped(&format!("run - {flags} --checkpoint c.mc"), input).fails(2, "c.mc");
        assert_eq!(sandbox.read("c.mc"), saved);
    }
}

#[test]
fn a_damaged_checkpoint_is_refused_and_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.piped("run - -g 500 --checkpoint c.mc", R_PENTOMINO).ok();
    let good = sandbox.read("c.mc");
    let without_root = &good[..=good.trim_end().rfind('\n').unwrap()];
    let checksum = &good[good.find(", checksum").unwrap()..];
    let checksum = checksum.lines().next().unwrap();
    for (damaged, cause) in [
        (without_root.into(), "c.mc is damaged"),
        (good.replacen("**", ".*", 1), "c.mc is damaged"),
        (good.replace("#G 500", "#G 400"), "c.mc is damaged"),
        (good.replace(checksum, ""), "its checksum is missing"),
        (good.replace(checksum, "").replace("checkpoint 2", "checkpoint"), "another job"),
    ] {
        sandbox.write("c.mc", &damaged);
        sandbox.piped("run - -g 900 --checkpoint c.mc", R_PENTOMINO).fails(2, cause);
        assert_eq!(sandbox.read("c.mc"), damaged);
    }
    sandbox.write("c.mc", good.replace('\n', "\r\n"));
    let resumed = sandbox.piped("info - -g 1103 --json --checkpoint c.mc", R_PENTOMINO);
    assert_eq!(resumed.json()["population"], "116");
    assert!(resumed.stderr.contains("resuming from generation 500"));
}

#[test]
fn a_table_counts_by_what_it_does() {
    let sandbox = Sandbox::new();
    let run = |name: &str, transitions: &str, count: u32| {
        let head = "@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none";
        sandbox.write(&format!("{name}.rule"), format!("@RULE {name}\n{head}\n{transitions}\n"));
        sandbox.run(&format!("run o! --rule {name} -g {count} --to rle --checkpoint c.mc"))
    };
    run("Fade", "1,0,0,0,0,2", 1).ok();
    run("Fade", "1,0,0,0,0,0", 2).fails(2, "another job");
    assert!(run("Fade", "# Shorter\n100002", 2).stderr.contains("resuming from generation 1"));
    let renamed = run("Dim", "1,0,0,0,0,2", 3);
    assert!(renamed.stderr.contains("resuming from generation 2"));
    assert!(renamed.ok().ends_with("rule = Dim\nB!\n"));
}

#[test]
fn a_file_that_is_no_checkpoint_is_never_overwritten() {
    let sandbox = Sandbox::new();
    for content in [GLIDER, "My thesis, chapter one\n"] {
        sandbox.write("mine", content);
        sandbox.piped("run - -g 8 --checkpoint mine", GLIDER).fails(2, "not a checkpoint");
        assert_eq!(sandbox.read("mine"), content);
    }
}

#[test]
fn a_pattern_made_from_a_checkpoint_is_no_checkpoint() {
    let sandbox = Sandbox::new();
    sandbox.piped("run - -g 8 --checkpoint c.mc", R_PENTOMINO).ok();
    sandbox.run("run c.mc --window 0,0,2,2 -o part.mc").ok();
    sandbox.piped("run - -g 9 --checkpoint part.mc", R_PENTOMINO).fails(2, "not a checkpoint");
}

#[test]
fn the_result_may_not_overwrite_the_checkpoint() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("sub")).unwrap();
    for output in ["c.mc", "sub/../c.mc"] {
        let command = format!("run xq4_153 -g 8 --checkpoint c.mc -o {output}");
        sandbox.run(&command).fails(2, "would overwrite the checkpoint");
    }
    sandbox.run("render xq4_153 -g 8 --checkpoint a.png -o a.png").fails(2, "would overwrite");
    assert_eq!(sandbox.names(), ["sub"]);
}

#[cfg(target_os = "linux")]
#[test]
fn nor_may_standard_output_be_a_file_that_is_replaced() {
    for command in [
        "run xq4_153 -g 8 --checkpoint a.svg",
        "info xq4_153 -g 8 --checkpoint a.svg",
        "series xq4_153 -g 8 --plot a.svg",
    ] {
        Sandbox::new().shell(&format!("lifejump {command} > a.svg")).fails(2, "would overwrite");
    }
}

#[test]
fn a_result_that_cannot_be_written_is_still_in_the_checkpoint() {
    let sandbox = Sandbox::new();
    sandbox.piped("run - -g 1e15 --checkpoint c.mc", R_PENTOMINO).fails(3, "--max-output");
    assert_eq!(sandbox.run("info c.mc --json").json()["generation"], "1000000000000000");
}

#[test]
fn a_chaotic_pattern_is_saved_and_resumed_with_little_memory_to_spare() {
    let sandbox = Sandbox::new();
    sandbox.write("soup.txt", Random(5).grid(1500, 1500));
    let run = |flags| sandbox.run(&format!("info soup.txt --rule B34/S34 --json {flags}"));
    assert_eq!(run("-g 1 --memory 2M --checkpoint c.mc").stderr, "");
    let resumed = run("-g 2 --memory 2M --checkpoint c.mc");
    assert!(resumed.stderr.contains("resuming"), "{resumed:?}");
    assert_eq!(resumed.json(), run("-g 2").json());
}

#[test]
#[ignore = "needs bgolly"]
fn golly_goes_on_from_a_checkpoint() {
    let sandbox = Sandbox::new();
    sandbox.piped("run - -g 500 --checkpoint c.mc", R_PENTOMINO).ok();
    let mut bgolly = Command::new("bgolly");
    let outcome = Outcome::of(bgolly.args(["-h", "-m", "1103"]).arg(sandbox.path("c.mc")), b"");
    assert!(
        outcome.ok().contains("\n500: ") && outcome.ok().ends_with("1,103: 116\n"),
        "{outcome:?}"
    );
}
