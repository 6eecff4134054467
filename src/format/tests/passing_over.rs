//! A reader that passes over anything that could be cells or a rule refuses the file, or says so.

use super::*;

#[test]
fn cells_that_are_passed_over_get_a_note() {
    for (text, cells, note) in [
        ("3 3\n.*.\n.*.\n.*.", "o\no\no\n", "line 1 is taken for the size"),
        ("3x2\n###\n#..", "ooo\no\n", "size"),
        ("3,2\n111\n100", "ooo\no\n", "size"),
        ("3 2\n3o$o!", "ooo\no\n", "size"),
        ("  \n 1111111111\n  \n", "", "line 2 is read as a generation count"),
        ("###\n.oo", "oo\n", "line 1 is read as a comment"),
        ("3o!\nb2o$2o$bo!", "ooo\n", "another is on line 2"),
        ("3o! 2o!", "ooo\n", "another is on line 1"),
        ("3o!\n\n.O.\n.O.", "ooo\n", "another is on line 3"),
        ("```\n3o!\n```\nand\n```\n2o!\n```", "ooo\n", "first block"),
        ("#Life 1.06\n0 0\n#Life 1.06\n1 0", "oo\n", "second header"),
        ("!\nO\n9h@!\nO", "o\n\no\n", "cursor moves"),
    ] {
        let loaded = load(text);
        assert_eq!(drawn(&loaded.pattern), cells, "{text:?}");
        assert!(loaded.notes.concat().contains(note), "{text:?}: {:?}", loaded.notes);
    }
    assert!(refusal("#Life 1.06\n3 3\n.*.").contains("line 3, column 1: a row below coordinates"));
    assert!(load("3o! Found in 1970, for $50.").notes.is_empty());
}

#[test]
fn a_rule_that_is_passed_over_gets_a_note() {
    for (text, rule, note) in [
        ("x = 1, y = 1, rules = B36/S23\no!", "B36/S23", "`rules` is read as `rule`"),
        ("x = 1, y = 1, rule = B3/S23\n#r B36/S23\no!", "B3/S23", "and not `B36/S23`"),
        ("#r B36/S23\nx = 1, y = 1, rule = B3/S23\no!", "B3/S23", "and not `B36/S23`"),
        ("x = 1, y = 1, rule = B36/S23 HighLife\no!", "B36/S23", "`HighLife` after the rule"),
        ("x = 1, y = 1, rule = B3/S23 2015\no!", "B3/S23", "`2015`"),
        ("x = 1, y = 1, rule = B3/S23, a dot\no!", "B3/S23", "`a dot`"),
        ("x = 1, y = 1, rule = Day & Night by Thompson\no!", "B3678/S34678", "`by Thompson`"),
        ("!Rule: B36/S23\nO", "B3/S23", "a comment names the rule B36/S23"),
        ("#R HighLife\nx = 1, y = 1\no!", "B3/S23", "a comment names the rule B36/S23"),
        ("x = 1, y = 1\no!\n@RULE Other\n@TABLE", "B3/S23", "the @RULE on line 3 is dropped"),
    ] {
        let loaded = load(text);
        assert_eq!(loaded.pattern.rule().to_string(), rule, "{text:?}");
        assert!(loaded.notes.concat().contains(note), "{text:?}: {:?}", loaded.notes);
    }
    for text in ["x = 1, y = 1, r = B36/S23\no!", "x = 1, y = 1 (23/36)\no!"] {
        assert!(refusal(text).contains("looks like the rule"), "{text:?}");
    }
    assert!(refusal("x = 1, y = 1, rule = B3 S29\no!").contains("cannot count 9"));
}

#[test]
fn a_rule_may_have_blanks_in_it() {
    for (text, rule) in [
        ("B3 / S23", "B3/S23"),
        ("B3/S 23", "B3/S23"),
        ("B2/S34 H", "B2/S34H"),
        ("B3/S23 :T8, 9", "B3/S23:T8,9"),
        ("B3/S23:T8, 9", "B3/S23:T8,9"),
        ("R2, C0, S5, 7-9, B7, NN", "R2,C0,S5,7-9,B7,NN"),
    ] {
        let loaded = load(format!("x = 1, y = 1, rule = {text}\no!"));
        assert_eq!((loaded.pattern.rule().to_string(), loaded.notes), (rule.into(), vec![]));
    }
}

#[test]
fn a_position_counts_only_at_the_top() {
    for text in ["x = 1, y = 1\n#CXRLE Pos=5,5 Gen=9\no!", "$\n#CXRLE Pos=5,5 Gen=9\no!"] {
        let loaded = load(text);
        assert_eq!((corner(&loaded.pattern).0, loaded.pattern.generation()), (0, &0u8.into()));
        assert!(loaded.notes[0].contains("#CXRLE"));
    }
}

#[test]
fn a_negative_generation_becomes_the_first_with_its_background() {
    for (text, generation) in [
        ("#CXRLE Gen=-7\nx = 1, y = 1\no!", 0u8),
        ("#CXRLE Gen=-7\nx = 1, y = 1, rule = B0/S2\no!", 1),
        ("[M2]\n#G -8\n*$", 0),
    ] {
        let loaded = load(text);
        assert_eq!(*loaded.pattern.generation(), generation.into());
        assert!(loaded.notes[0].contains("negative"));
    }
}
