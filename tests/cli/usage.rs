//! What all commands share: the kinds of FILE, windows, and the errors for wrong arguments.

use crate::support::{Sandbox, lifejump};

#[test]
fn a_file_may_be_rle_or_an_apgcode_unless_a_file_has_that_name() {
    let sandbox = Sandbox::new();
    for glider in ["bo$2bo$3o!", "bo$2bo$3o"] {
        assert_eq!(sandbox.run(&format!("run {glider}")).ok(), " o\n  o\nooo\n");
    }
    for command in ["info", "identify", "series -g 1", "render -o a.png", "diff o!"] {
        sandbox.run(&format!("{command} o!")).ok();
    }
    assert_eq!(sandbox.run("run A.B! --rule 23/3/5").ok(), "A B\n");
    let long = format!("{}o!", "ob".repeat(500));
    assert_eq!(sandbox.run(&format!("info {long} --json")).json()["population"], "501");
    let mut with_header = sandbox.command("info --json");
    let outcome = crate::support::Outcome::of(with_header.arg("x=1,y=1,rule=B2/S\no!"), b"");
    assert_eq!(outcome.json()["rule"], "B2/S");

    sandbox.run("run missing$1.rle").fails(2, "No such file");
    sandbox.run("run 2o$o?o!").fails(2, "line 1");
    sandbox.write("3o!", "o");
    assert_eq!(sandbox.run("run 3o!").ok(), "o\n");
}

#[test]
fn a_window_narrows_what_is_measured_and_not_what_runs() {
    let gun = "patterns/gosper-glider-gun.rle";
    let part = lifejump(&format!("info {gun} -g 3e20 --window 0,0,36,9 --json")).json();
    assert_eq!((&part["population"], &part["bounds"]["width"]), (&"36".into(), &"36".into()));
    let missed = lifejump("run xs4_33 --window 5,5,1,1");
    assert!(missed.ok().is_empty() && missed.stderr.contains("all cells are in 0,0,2,2"));
    let rows = lifejump("series bo$2bo$3o! -g 80 --every 40 --window 9,9,5,5");
    assert!(rows.ok().ends_with("\n0,0,,,0,0\n40,5,10,10,3,3\n80,0,,,0,0\n"), "{rows:?}");
}

#[test]
fn bgollys_flags_point_to_ours() {
    for arguments in ["-m 100 a.rle", "run a.rle -m 100", "info -m100 a.rle"] {
        lifejump(arguments).fails(2, "--until");
    }
    lifejump("run a.rle -M 4000").fails(2, "--memory");
}

#[test]
fn a_missing_command_or_flag_is_pointed_out() {
    lifejump("xq4_153 -g 4").fails(2, "lifejump run 'xq4_153'");
    lifejump("run xq4_153 1e6").fails(2, "-g 1e6");
}

#[test]
fn escape_codes_in_arguments_do_not_reach_the_terminal() {
    const CODE: &str = "\u{1b}]0;title\u{7}\u{9b}2J";
    for arguments in [
        "@",
        "run @",
        "run o! @",
        "run o! --@",
        "run o! -g @",
        "run o! --to @",
        "run o! --rule @",
        "run o! --rules-dir @",
        "run o! -o @/a.rle",
        "run o! --checkpoint @/a.mc",
        "run #N@!",
    ] {
        let mut command = Sandbox::new().command(&arguments.replace('@', CODE));
        // Without colours, the parser would strip some codes by itself.
        let output = command.current_dir(".").env("CLICOLOR_FORCE", "1").output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2), "{arguments}");
        assert!(!stderr.contains(['\u{7}', '\u{9b}']) && !stderr.contains("\u{1b}]"), "{stderr:?}");
    }
}
