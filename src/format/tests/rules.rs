//! What the rule of a file does to its cells: states, marks and grids.

use super::*;
use crate::{RuleSearch, WriteOptions};

fn under(rule: &str, text: &str) -> Result<Loaded, Error> {
    try_load(&ReadOptions::default().rule(rule.parse().unwrap()), text)
}

#[test]
fn letters_are_states_up_to_255() {
    let pattern = load("x = 0, y = 0, rule = /2/256\nA.X2pAyOp\nBx!").pattern;
    assert_eq!([0, 1, 2, 3, 4, 5, 6, 7].map(|x| pattern.get(x, 0)), [1, 0, 24, 25, 25, 255, 26, 1]);
    assert_eq!(drawn(&pattern), "A XpApAyOpBA\n");
    assert_eq!(under("/2/256", &drawn(&pattern)).unwrap().pattern, pattern);
    assert!(refusal("x = 0, y = 0, rule = /2/256\nyP!").contains("state 256"));
}

#[test]
fn a_two_state_format_refuses_other_states() {
    let pattern = load("x = 0, y = 0, rule = /2/3\nAB!").pattern;
    for format in [Format::Cells, Format::Life105, Format::Life106] {
        assert!(pattern.to_text(format).unwrap_err().to_string().contains("state 2"));
    }
}

#[test]
fn marks_are_dropped_with_a_note_unless_they_matter_or_are_asked_for() {
    for rule in ["LifeHistory", "LifeSuper"] {
        let loaded = load(format!("x = 0, y = 0, rule = {rule}\nABCDE!"));
        assert_eq!(loaded.pattern, load("obobo!").pattern);
        assert!(loaded.notes[0].contains("marks"));
    }
    let keep = ReadOptions::default().rules(RuleSearch::default().keep_history(true));
    let kept = try_load(&keep, "x = 0, y = 0, rule = LifeHistory\nABCDE!").unwrap();
    assert_eq!(drawn(&kept.pattern), "ABCDE\n");

    let walled = "x = 0, y = 0, rule = LifeHistory\nABF!";
    assert_eq!(drawn(&load(walled).pattern), "ABF\n");
    assert!(under("B3/S23", walled).unwrap_err().to_string().contains("state 6"));
    assert_eq!(drawn(&load("x = 0, y = 0, rule = LifeSuper\nFM!").pattern), "FM\n");
    assert_eq!(
        drawn(&try_load(&keep, "x = 0, y = 0, rule = LifeSuper\nM!").unwrap().pattern),
        "M\n"
    );
    assert_eq!(drawn(&load("x = 0, y = 0, rule = LifeInvestigator\nAB!").pattern), "AB\n");
    assert_eq!(drawn(&load("x = 0, y = 0, rule = LifeInvestigator\nA!").pattern), "o\n");
}

#[test]
fn a_chosen_rule_replaces_even_an_unknown_one_but_must_have_the_states() {
    assert_eq!(drawn(&under("B2/S", "x = 0, y = 0, rule = Nowhere\n2o!").unwrap().pattern), "oo\n");
    assert_eq!(drawn(&under("/2/3", "x = 0, y = 0, rule = Life\nAB!").unwrap().pattern), "AB\n");
    assert_eq!(drawn(&under("/2/30", "A.BpA!").unwrap().pattern), "A BpA\n");
    let error = under("/2/3", "x = 0, y = 0, rule = /2/4\nC!").unwrap_err();
    assert!(error.to_string().contains("state 3"));
}

#[test]
fn a_rule_file_may_follow_the_cells() {
    let table = "@RULE Fade\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n";
    let file =
        |cells: &str, line: &str| format!("x = 0, y = 0, rule = Fade\n{cells}!\n\n{table}{line}");
    let pattern = load(file("A.B", "1,0,0,0,0,2")).pattern;
    assert_eq!((pattern.rule().to_string(), drawn(&pattern)), ("Fade".into(), "A B\n".into()));
    assert!(refusal(file("C", "1,0,0,0,0,2")).contains("state 3"));
    assert!(refusal(file("A", "1,0,0,0,0,7")).contains("line 9"));
    assert!(refusal("x = 0, y = 0, rule = Fade\nA!").contains("Fade"));
}

#[test]
fn a_rule_file_below_the_cells_is_written_back_under_any_name() {
    for name in ["Fade", "Life", "WireWorld", "B3/S23", "me@home/2"] {
        let table = "@TABLE\nn_states:9\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,8";
        let loaded = load(format!("x = 0, y = 0, rule = {name}\nA$AH.A!\n@RULE {name}\n{table}"));
        assert_eq!((drawn(&loaded.pattern), loaded.notes), ("A\nAH A\n".into(), vec![]));
        let later = loaded.pattern.advanced(1).unwrap();
        assert_eq!(drawn(&later), "A\nAH H\n");
        let written = later.to_text(Format::Rle).unwrap();
        assert_eq!(load(&written).pattern, later);
        assert_eq!(load(&written).pattern.to_text(Format::Rle).unwrap(), written);
    }
}

#[test]
fn every_format_that_names_a_rule_carries_its_file() {
    let table = "@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n";
    let long_line = format!("var a={{{}1}}\n", "0, ".repeat(9000));
    for (rule, name, text) in [
        ("Fade", "Fade", format!("{table}\n{long_line}1,a,0,0,0,2 # é\n@COLORS\n2 9 9 9")),
        ("B3/S23", "B3/S23", format!("{table}1,0,0,0,0,2")),
        ("B3/S23", "B3/S23", "@COLORS\n1 9 9 9".into()),
        ("Fill:T5,5", "Fill", format!("{table}0,0,0,0,0,2")),
    ] {
        let file = format!("#C a\nx = 1, y = 1, rule = {rule}\nA!\n@RULE {name}\n{text}");
        let pattern = load(file).pattern;
        for format in [Format::Macrocell, Format::Life105, Format::MCell] {
            let written = pattern.to_text(format).unwrap();
            assert!(written.lines().all(|line| line.len() < 10_000));
            let again = load(&written);
            assert_eq!(again.notes, [""; 0], "{rule} as {format}");
            assert_eq!(again.pattern.rule(), pattern.rule());
            assert_eq!(again.pattern.rule().definition(), pattern.rule().definition());
            assert_eq!(
                (&*drawn(&again.pattern), again.pattern.comments()),
                (&*drawn(&pattern), pattern.comments())
            );
            let size = written.len() as u64;
            let write =
                |limit| WriteOptions::new(format).max_bytes(limit).write(&pattern, io::sink());
            assert!(write(size).is_ok() && write(size - 1).is_err());
        }
    }
}

#[test]
fn the_states_of_lifelibs_macrocells_are_renumbered() {
    let keep = ReadOptions::default().rules(RuleSearch::default().keep_history(true));
    let read = |top: &str, rule: &str, numbers: &str| {
        try_load(&keep, format!("[M2] {top}\n#R {rule}\n1 {numbers}\n")).map(|file| file.pattern)
    };
    let marked = "(other)\n#CLL state-numbering lifelib";
    for (top, rule, numbers, cells) in [
        (marked, "B2/S345/4", "1 2 6 0", "AC\nB\n"),
        (marked, "23/3/256", "1014 2 1 0", "ByO\nA\n"),
        (marked, "LifeHistory", "3 11 10 15", "AC\nDE\n"),
        (marked, "WireWorld", "1 2 3 0", "AB\nC\n"),
        ("(lifelib ll2.0.0)", "B2/S345/4", "1 2 0 0", "AC\n"),
        ("(lifelib ll2.5.6)\n#CLL state-numbering golly", "B2/S345/4", "1 2 0 0", "AB\n"),
    ] {
        let pattern = read(top, rule, numbers).unwrap();
        assert_eq!((&*drawn(&pattern), pattern.comments()), (cells, &[][..]), "{rule}");
        let written = pattern.to_text(Format::Macrocell).unwrap();
        assert_eq!(written.contains("\n#CLL state-numbering golly\n"), rule != "WireWorld");
        assert_eq!(try_load(&keep, written).unwrap().pattern, pattern);
    }
    let error = read(marked, "B2/S345/4", "1 10 0 0").unwrap_err();
    assert!(error.to_string().contains("line 4, column 5: lifelib has no state 10"));
}

#[test]
fn on_a_grid_cells_are_centred_and_clipped() {
    for (text, expected, cells) in [
        ("x = 3, y = 1, rule = B3/S23:T10,7\n3o!", (-1, 0), "ooo\n"),
        ("x = 0, y = 0, rule = B3/S23:T10,7\n3o!", (-5, -3), "ooo\n"),
        ("x = 6, y = 1, rule = B3/S23:P4,4\n6o4$o!", (-2, -2), "oooo\n"),
        ("x = 6, y = 1, rule = B3/S23:T0,4\n6o!", (-3, 0), "oooooo\n"),
        ("#CXRLE Pos=9,9\nx = 1, y = 1, rule = B3/S23:P4,4\no!", (9, 9), "o\n"),
        ("#MCell\n#BOARD 10x9\n#WRAP 1\n#L 3A", (-1, 0), "ooo\n"),
    ] {
        let pattern = load(text).pattern;
        assert_eq!((corner(&pattern), &*drawn(&pattern)), (expected, cells), "{text:?}");
    }
}

#[test]
fn a_chosen_grid_moves_only_cells_that_would_lie_off_it() {
    assert_eq!(corner(&under("B3/S23:T8,8", "4o!").unwrap().pattern), (0, 0));
    assert_eq!(corner(&under("B3/S23:T8,8", "8o!").unwrap().pattern), (-4, 0));
    assert!(under("B3/S23:T8,8", "9o!").unwrap().notes[0].contains("outside"));
}

#[test]
fn a_format_says_what_it_loses() {
    let losses =
        |text: &str, format| WriteOptions::new(format).losses(&load(text).pattern).concat();
    let placed = "#CXRLE Pos=1,1 Gen=5\nx = 1, y = 1, rule = B2/S\no!";
    assert!(losses(placed, Format::Cells).contains("loses the position, generation and rule;"));
    assert!(losses(placed, Format::Life105).contains("loses the generation;"));
    assert_eq!(losses(placed, Format::Rle) + &losses("3o!", Format::Cells), "");
}
