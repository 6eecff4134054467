//! `lifejump run`, and the flags that it shares with other commands.

use crate::naive::{self, Random};
use crate::support::{GLIDER, R_PENTOMINO, Sandbox, lifejump, piped};

const PLACED: &str = "#CXRLE Pos=-5,7 Gen=100\nx = 3, y = 3\nbo$2bo$3o!\n";

#[test]
fn every_format_carries_the_cells_through_a_pipe() {
    let grid = Random(2).grid(20, 20);
    let expected = naive::answer(&format!("30\n{grid}"));
    for format in ["text", "rle", "mc", "cells", "life105", "life106"] {
        let middle = piped(&format!("run - -g 13 --to {format}"), &grid);
        assert_eq!(piped("run - -g 17", middle.ok()).ok(), expected, "{format}");
    }
}

#[test]
fn the_extension_chooses_the_format_unless_a_flag_does() {
    let sandbox = Sandbox::new();
    for (out, format) in [
        ("a.rle", "rle"),
        ("a.MC", "mc"),
        ("a.cells", "cells"),
        ("a.lif", "life106"),
        ("a.mc.gz", "mc"),
        ("a.unknown", "text"),
        ("b.rle --to cells", "cells"),
    ] {
        assert_eq!(sandbox.piped(&format!("run - -o {out}"), GLIDER).ok(), "");
        let name = out.split(' ').next().unwrap();
        assert_eq!(sandbox.run(&format!("info {name} --json")).json()["format"], format);
    }
    assert!(sandbox.bytes("a.mc.gz").starts_with(&[0x1f, 0x8b]));
    sandbox.piped("run - -o a.png", GLIDER).fails(2, "render");
}

#[test]
fn a_challenge_inputs_count_is_the_default() {
    assert_eq!(piped("run -", "1\nooo\n").ok(), "o\no\no\n");
    assert_eq!(piped("run - -g 0", "1\nooo\n").ok(), "ooo\n");
}

#[test]
fn a_file_wins_over_the_apgcode_of_the_same_name() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("run xs4_33").ok(), "oo\noo\n");
    sandbox.write("xs4_33", "3o!");
    assert_eq!(sandbox.run("run xs4_33").ok(), "ooo\n");
}

#[test]
fn only_a_periodic_pattern_has_an_apgcode() {
    let sandbox = Sandbox::new();
    assert_eq!(piped("run - -g 3 --to apgcode", GLIDER).ok(), "xq4_153\n");
    sandbox.piped("run - --to apgcode -o code.gz", GLIDER).ok();
    assert_eq!(sandbox.run("run code.gz --to apgcode").ok(), "xq4_153\n");
    piped("run - --to apgcode", "2o$o!").fails(2, "identify");
}

#[test]
fn generations_are_relative_and_until_is_absolute() {
    assert_eq!(piped("info - -g 4 --json", PLACED).json()["generation"], "104");
    assert_eq!(piped("info - --until 108 --json", PLACED).json()["bounds"]["x"], "-3");
    piped("run - --until 99", PLACED).fails(2, "before");
    piped("run - --until 200 -g 1", PLACED).fails(2, "--until");
}

#[test]
fn a_malformed_count_is_bad_usage_and_a_vast_one_is_a_limit() {
    for count in ["-5", "1.5", "ten", "10^10^10", "1-2"] {
        piped(&format!("run - -g {count}"), GLIDER).fails(2, "--generations");
    }
    piped("run - -g 10^999999999", GLIDER).fails(3, "limit");
}

#[test]
fn a_window_keeps_only_the_cells_inside_it() {
    assert_eq!(piped("run - --window -5,9,2,5", PLACED).ok(), "oo\n");
    assert_eq!(piped("run - -g 4e30 --window 1e30,1e30,3,2", GLIDER).ok(), "o\n o\n");
    assert_eq!(piped("run - --window 50,50,5,5", GLIDER).ok(), "");
}

#[test]
fn only_a_chosen_format_notes_what_it_loses() {
    assert!(piped("run - --to cells", PLACED).stderr.contains("generation"));
    for flags in ["", "--to rle", "--to cells --quiet"] {
        assert_eq!(piped(&format!("run - {flags}"), PLACED).stderr, "", "{flags}");
    }
}

#[test]
fn max_output_is_a_limit_that_names_itself() {
    piped("run - -g 1103 --max-output 1K", R_PENTOMINO).fails(3, "--max-output");
    assert_ne!(piped("run - -g 1103 --max-output 1K --to rle", R_PENTOMINO).ok(), "");
}

#[test]
fn a_pattern_that_cannot_fit_names_the_memory_flag() {
    let cells: String = (0..20_000u64).map(|i| format!("{} {}\n", i * i * 997, i * 4099)).collect();
    piped("info - -g 1 --memory 1M", format!("#Life 1.06\n{cells}")).fails(3, "--memory");
}

#[test]
fn the_rule_flag_overrides_the_files() {
    assert_eq!(piped("info - --rule b36s23 --json", GLIDER).json()["rule"], "B36/S23");
    piped("run - --rule B9/S23", GLIDER).fails(2, "--rule");
}

#[test]
fn rule_files_are_found_in_the_rules_folder_and_beside_the_pattern() {
    let table = "@RULE Fade\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n\
                 1,0,0,0,0,0\n";
    let sandbox = Sandbox::new();
    sandbox.write("rules/Fade.rule", table);
    sandbox.write("a.rle", "x = 4, y = 1, rule = Fade\nob2o!");
    sandbox.write("rules/b.rle", "ob2o!");
    sandbox.run("run a.rle -g 1").fails(2, "Fade");
    assert_eq!(sandbox.run("run a.rle -g 1 --rules-dir rules").ok(), "oo\n");
    assert_eq!(sandbox.run("run rules/b.rle -g 1 --rule Fade").ok(), "oo\n");
    sandbox.run("run a.rle --rules-dir nowhere").fails(2, "nowhere");
}

#[test]
fn a_result_and_a_checkpoint_bring_an_embedded_rule_along() {
    let sandbox = Sandbox::new();
    let table = "@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2";
    sandbox.write("a.rle", format!("x = 1, y = 1, rule = Fade\nA!\n@RULE Fade\n{table}"));
    sandbox.run("run a.rle -g 1 -o a.mc --checkpoint c.mc").ok();
    assert_eq!(sandbox.run("run a.mc").ok(), "B\n");
    assert_eq!(sandbox.run("run c.mc").ok(), "B\n");
    assert!(sandbox.run("run a.rle -g 2 --checkpoint c.mc").stderr.contains("resuming"));
}

#[test]
fn history_marks_are_dropped_with_a_note_unless_kept() {
    let marked = "x = 3, y = 2, rule = LifeHistory\n3A$3B!";
    let dropped = piped("info - --json", marked);
    assert_eq!(dropped.json()["rule"], "B3/S23");
    assert!(dropped.stderr.starts_with("note: "));
    assert_eq!(piped("info - --json --keep-history", marked).json()["rule"], "LifeHistory");
}

#[test]
fn a_conversion_keeps_marks_and_scripts_and_so_does_a_run_that_names_the_rule() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", "x = 5, y = 1, rule = LifeSuper\nCBDEM!\n[[ ZOOM 8 ]]");
    for line in ["a.rle -o a.rle", "a.rle -o a.mc", "a.mc -o a.mcl"] {
        sandbox.run(&format!("run {line}")).ok();
    }
    let converted = sandbox.run("run a.mcl --to rle");
    assert_eq!(converted.ok(), "#C [[ ZOOM 8 ]]\nx = 5, y = 1, rule = LifeSuper\nCBDEM!\n");
    assert!(sandbox.run("run a.rle --to cells -q").ok().ends_with("\nO..OO\n"));

    assert_eq!(piped("run - -g 1 -r LifeHistory", "3o!").ok(), " A\nBAB\n A\n");
    assert_eq!(piped("info - -g 1 -r LifeHistory --json", "3o!").json()["population"], "5");
    assert_eq!(piped("identify - -r LifeHistory --json", "bo$2bo$3o!").json()["period"], "4");
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    lifejump("run missing.rle").fails(2, "missing.rle");
    lifejump("run patterns").fails(2, "patterns");
}

#[test]
fn a_file_in_place_of_a_command_gets_the_command_suggested() {
    lifejump("patterns/glider.rle").fails(2, "lifejump run patterns/glider.rle");
}
