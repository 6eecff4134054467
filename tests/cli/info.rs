//! `lifejump info`, for one file and for many.

use serde_json::json;

use crate::support::{GLIDER, Sandbox, piped};

#[test]
fn json_has_its_keys_in_order_and_integers_as_strings() {
    let outcome = piped("info - -g 2^66 --json", format!("#N Glider\n{GLIDER}"));
    let far = "18446744073709551616";
    let expected = json!({
        "file": "-", "format": "rle", "name": "Glider", "rule": "B3/S23",
        "generation": "73786976294838206464", "population": "5",
        "bounds": {"x": far, "y": far, "width": "3", "height": "3"},
        "background": "dead", "digest": piped("info - --json", GLIDER).json()["digest"],
    });
    assert_eq!(outcome.ok(), format!("{expected}\n"));
}

#[test]
fn an_empty_nameless_pattern_has_nulls() {
    let info = piped("info - -g 1 --json", "o!").json();
    assert_eq!((&info["name"], &info["bounds"]), (&json!(null), &json!(null)));
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    for flags in ["", "--json"] {
        let outcome = piped(&format!("info - {flags}"), format!("#N a\x1b[2J\u{9b}\"b\n{GLIDER}"));
        assert!(outcome.ok().chars().all(|c| c == '\n' || !c.is_control()), "{outcome:?}");
    }
}

#[test]
fn many_files_are_answered_in_order_whatever_the_threads() {
    let sandbox = Sandbox::new();
    let names: Vec<_> = (1..=300).map(|length| format!("{length}.rle")).collect();
    for (name, length) in names.iter().zip(1..) {
        sandbox.write(name, format!("{length}o!"));
    }
    let run = |threads| sandbox.run(&format!("info {} -g 1 --json {threads}", names.join(" ")));
    let parallel = run("--threads 7 --memory 1G");
    assert_eq!(parallel.ok(), run("--threads 1").ok());
    assert_eq!(parallel.json_lines().len(), names.len());
    for ((line, name), length) in parallel.json_lines().iter().zip(&names).zip(1u32..) {
        assert_eq!(line["file"], *name);
        assert_eq!(line["population"], (3 * length.saturating_sub(2)).to_string());
    }
}

#[test]
fn a_bad_file_among_several_gets_an_error_line_and_the_rest_still_run() {
    let sandbox = Sandbox::new();
    sandbox.write("good.rle", GLIDER);
    sandbox.write("bad.rle", "hello there, world\n");
    let outcome = sandbox.piped("info bad.rle good.rle missing.rle - --json", "3o!");
    let lines = outcome.json_lines();
    assert_eq!(outcome.status, 2);
    assert!(lines[0]["error"].is_string() && lines[2]["error"].is_string());
    assert_eq!(lines[2]["file"], "missing.rle");
    assert_eq!((&lines[1]["population"], &lines[3]["population"]), (&json!("5"), &json!("3")));
    assert!(outcome.stderr.contains("bad.rle"));
}

#[test]
fn standard_input_and_a_checkpoint_serve_one_pattern_only() {
    piped("info - -", GLIDER).fails(2, "once");
    piped("info - xs4_33 --checkpoint c.mc", GLIDER).fails(2, "checkpoint");
}
