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
        (
            "0,1,0\n0,1,0\n\n0,0,0\n1,1,1",
            " o\n o\n\n\nooo\n",
            "second grid seems to start on line 4",
        ),
        (".X\n.X\n \n\nXX\n..", " o\n o\n\n\noo\n", "second grid seems to start on line 5"),
        (".O\nO.\n\nO.\n.O", " o\no\n\no\n o\n", "second grid"),
        ("!Name: a\nO\n!Name: b\nO", "o\no\n", "second header"),
        ("3, B3/S23, 0, 0, 2, 3o!\n2, B2/S, 0, 0, 1, 2o!", "ooo\n", "another is on line 2"),
        ("2o!\n#C [[ PASTE bo$2bo$3o! 9 9 ]]", "oo\n", "the cells of its PASTE are missing"),
        ("#C [[ RLE a 3o!\n#C paste a ]]\n2o!", "oo\n", "the cells of its PASTE are missing"),
        ("!\nO\n9h@!\nO", "o\n\no\n", "cursor moves"),
    ] {
        let loaded = load(text);
        assert_eq!(drawn(&loaded.pattern), cells, "{text:?}");
        assert!(loaded.notes.concat().contains(note), "{text:?}: {:?}", loaded.notes);
    }
    assert!(refusal("#Life 1.06\n3 3\n.*.").contains("line 3, column 1: a row below coordinates"));
    for text in ["3o! Found in 1970, for $50.", "OO\nOO\n\nOO", ".O\nO\n\nO", "01\n10\n\n"] {
        assert_eq!(load(text).notes, [""; 0], "{text:?}");
    }
}

#[test]
fn text_after_the_cells_is_kept_unless_it_may_be_another_patterns() {
    for (text, comments, notes) in [
        (
            "#C a\n3o!\n#C [[ ZOOM 8 ]]\n\n#C[[ GPS 2 ]]",
            &["a", "[[ ZOOM 8 ]]", "[[ GPS 2 ]]"][..],
            0,
        ),
        ("3o! Found in 1970.\n#r B2/S\n\x1a", &["Found in 1970.", "r B2/S"], 1),
        ("3o!\n[[\nRLE a\nbo$3o!\n]]", &["[[", "RLE a", "bo$3o!", "]]"], 0),
        ("3o!\n[[ \"do PASTE it\" ]] PASTE", &["[[ \"do PASTE it\" ]] PASTE"], 0),
        ("3o!\n[[ GPS 2 ]]\n#N Block\nx = 2, y = 2\n2o$2o!\n[[ GPS 3 ]]", &["[[ GPS 2 ]]"], 1),
    ] {
        let loaded = load(text);
        assert_eq!(loaded.pattern, load("3o!").pattern);
        assert_eq!(loaded.pattern.comments(), comments);
        assert_eq!(loaded.notes.len(), notes, "{text:?}");
        assert_eq!(load(loaded.pattern.to_text(Format::Rle).unwrap()).pattern.comments(), comments);
    }
}

#[test]
fn a_line_of_a_list_of_ships_gives_its_rule_and_cells() {
    for (text, rule) in [
        ("5, B3/S23, 1, 1, 4, bo$2bo$3o!", "B3/S23"),
        ("# Diagonal\n  5,B3-k/S2-i3,-1,1,4,bo$2bo$3o!\n", "B3-k/S2-i3"),
        ("5, R2,C0,S5,7-9,B7,NN, 1, 1, 4, bo$2bo$3o!, 2019", "R2,C0,S5,7-9,B7,NN"),
    ] {
        let loaded = load(text);
        assert_eq!(drawn(&loaded.pattern), " o\n  o\nooo\n");
        assert_eq!((loaded.pattern.rule().to_string(), loaded.notes), (rule.into(), vec![]));
    }
    assert!(refusal("5, B9/S23, 1, 1, 4, bo$2bo$3o!").contains("line 1, column 5"));
}

#[test]
fn a_line_above_a_picture_may_give_its_rule() {
    let headers =
        ["Rule = B36/S23", "rule=23/36", "Rule: HighLife", "x = 3, y = 3, rule = B36/S23"];
    for header in headers {
        for cells in [
            ".O\n..O\nOOO",
            ".o.\n..o\nooo",
            " o\n  o\nooo",
            "0 1 0\n0 0 1\n1 1 1",
            ".#.\n..#\n###",
        ]
        .into_iter()
        .chain(["bo$2bo$3o!", "#C A glider!\n.*\n..*\n***"])
        {
            let loaded = load(format!("{header}\n{cells}\n"));
            assert_eq!(drawn(&loaded.pattern), " o\n  o\nooo\n", "{header} {cells:?}");
            assert_eq!(loaded.pattern.rule().to_string(), "B36/S23");
            assert_eq!(loaded.notes, [""; 0], "{header} {cells:?}");
        }
    }
    assert_eq!(drawn(&load("Rule = /2/3\nA.B\n.BA").pattern), "A B\n BA\n");
    assert_eq!(load("Rule = B2/S\n12\noo").count, Some(12u8.into()));
    assert_eq!(drawn(&load("x = 4, y = 1\noo\noo").pattern), "oooo\n");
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
