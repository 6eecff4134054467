//! Files as people have them: read as meant, or refused with the cause.

use std::io::Write;
use std::path::Path;

use flate2::{Compression, write::GzEncoder};

use super::*;
use crate::format::apgcode;

const GLIDER: &str = " o\n  o\nooo\n";

/// A glider in each format.
const CLEAN: [(Format, &str); 10] = [
    (Format::Text, GLIDER),
    (Format::Text, "4\n o\n  o\nooo\n"),
    (Format::Rle, "#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$\n3o!\n"),
    (Format::Rle, "bo$2bo$3o!\n"),
    (Format::Macrocell, "[M2] (x)\n#R B3/S23\n$$$$$$$.*$\n..*$***$\n4 0 1 0 2\n"),
    (Format::Cells, "!Name: Glider\n.O\n..O\nOOO\n"),
    (Format::Life105, "#Life 1.05\n#N\n#P -1 -1\n.*\n..*\n***\n"),
    (Format::Life106, "#Life 1.06\n1 2\n1 0\n2 1\n0 2\n2 2\n"),
    (Format::MCell, "#MCell 4.20\n#GAME Life\n#RULE 23/3\n#L .A$..\n#L A$3A\n"),
    (Format::Apgcode, "xq4_456\n"),
];

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_format_reads_the_same_however_it_was_saved_or_pasted() {
    for (format, text) in CLEAN {
        let utf16 =
            |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        let marked = format!("\u{feff}{text}");
        let variants: [Vec<u8>; 15] = [
            text.into(),
            text.trim_end().into(),
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r\r\n").into(),
            text.replace('\n', "\r").into(),
            text.replace('\n', "  \n").into(),
            text.lines().flat_map(|line| ["    ", line, "\n"]).collect::<String>().into(),
            format!("\n\n{text}\n\n").into(),
            format!("[code]{text}[/code] as posted").into(),
            format!("```life\n{text}```\nas posted").into(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            marked.clone().into(),
            gzip(marked.as_bytes()),
            [gzip(&text.as_bytes()[..3]), gzip(&text.as_bytes()[3..])].concat(),
        ];
        for (index, variant) in variants.iter().enumerate() {
            let loaded = load(variant);
            assert_eq!((loaded.format, &*drawn(&loaded.pattern)), (format, GLIDER), "{index}");
            assert!(loaded.notes.is_empty(), "{:?}", loaded.notes);
        }
    }
}

#[test]
fn untidy_files_read_like_the_clean_one() {
    for text in [
        "x=3,y=3,rule=b3s23\nbob$2bo$3o$3b!",
        "x = 1, y = ?, Rule = Life\nbo$2bo$3o",
        "x = , y = 3, h = 0, rule = 23/3,\nbo$2bo$3o2!",
        "x = 3, y = 3,\nrule = S23/B3 (Life)\nbo$2bo$3o!",
        "x = 3, y = 3, rule = B3/S23 bo$2bo$3o! found in 1969, b2o$",
        "x\u{a0}=\u{a0}3, y = 3\n\u{a0}b o $ 2 b o $ 03o !",
        "x = 3, y = 3\nbo$2\n#C between a count and its tag\nbo$3o\n\u{1a}",
        "x = 3, y = 3\n.A$2bx$kyz!",
        "#P 5 5\nx = 3, y = 3\nbo$2bo$3o!",
        "#C no header\nbo$\n2bo$\n3o",
        "#C XLife\n#P 5 5\n.*\n..*\n***",
        "# a note\n o\n  o\nooo",
        "Code: Select all\n\nx = 3, y = 3\nbo$2bo$3o!",
        "!\n.*.\n!between rows\n..*\t\n***",
        "!\n O\n  O\nOOO",
        "\t.O.\n\t..O\n\tOOO",
        "1 0\n2 1\n0 2\n1 2\n2 2\n2 2",
        "x = 3, y = 3, color = (255,0,0), rule = Life, line_width = 2, by = \"Guy!\"\nbo$2bo$3o!",
        "x = 3, y = 3, rule = B3/S23 (Life) bo$2bo$3o!",
        ".X.\n..x\nXXX",
        "! a note\n-X-\n--X\nXXX",
        "#C a note\n #\n  #\n###",
        "010\n001\n111",
        "0 1 0\n0 0 1\n1 1 1",
        "0,1,0\n0,0,1\n1,1,1",
        " 1\n  1\n111",
        "#GLF 1.0\n#P-20,0\n.*\n..*\n#P -20, 2\n***",
        "! \"main\"\n6k9h@!\n.O\n2.O\n3O",
        "[M2]\n.*$..*$***$",
        "[M2]\n#FRAMES 2 0 2^0\n*$\n4 1 0 0 0\n#FRAME 0 2\n.*$..*$***$\n4 3 0 0 0\n#FRAME 1 4",
        "[M2]\n1 0 1 0 0\n1 0 0 1 0\n1 1 1 0 0\n1 1 0 0 0\n2 1 2 3 4",
    ] {
        assert_eq!(drawn(&load(text).pattern), GLIDER, "{text:?}");
    }
    assert_eq!(drawn(&load("##\n#\n#.#").pattern), "oo\no\no o\n");
    assert_eq!(drawn(&load("1111\n1111").pattern), "oooo\noooo\n");
    assert_eq!(drawn(&load("1\n2o!").pattern), "oooooooooooo\n");
}

#[test]
fn what_is_no_pattern_is_refused_with_its_cause() {
    for (text, cause) in [
        ("", "empty"),
        ("#C nothing else", "only comments"),
        ("hello world, no pattern here", "not a pattern"),
        ("hello!", "not a pattern"),
        ("3D version=1 size=30", "three dimensions"),
        ("OK!", "not a pattern"),
        ("<!DOCTYPE html>\n<pre>\nx = 1, y = 1\no!", "web page"),
        ("A glider:\nx = 3, y = 3\nbo$2bo$3o!", "stands above"),
        ("PK\u{3}\u{4}", "zip"),
        ("\u{7f}ELF\0\0", "binary"),
        ("#.. a row?\n...", "no live cells"),
        ("XO\nOX", "not a pattern"),
        ("10\n010\n111", "`0` is no cell"),
        ("4\n.X.\nXXX", "`X` is no cell"),
        ("x = 3, y = 3\nbo$2bo$3o\nfound by Richard Guy", "prose"),
        ("x = 3, y = 3\nbo$2bo$3", "cut off"),
        ("x = 3, y = 3\nbo$2bB!", "line 2, column 6: this is state 2"),
        ("x = 3, y = 3\nbo$2b*!", "line 2, column 6: `*`"),
        ("x = 3, y = 3\n0bo!", "count of 0"),
        ("x = 3, y = 3, rule = B3/S29\no!", "line 1, column 27"),
        ("#CXRLE Pos=1\nx = 1, y = 1\no!", "a row"),
        ("#CXRLE Gen=1e3\nx = 1, y = 1\no!", "a generation"),
        ("1\n o\n\too", "line 3, column 1: a tab"),
        ("1\n o\no$o", "line 3, column 2: `$`"),
        ("!\n.O\nO O", "line 3, column 2: a space"),
        ("#Life 1.06\n1 2 3", "two coordinates"),
        ("#MCell\n#GAME Vote for Life\n#RULE 46789\n#L A", "game"),
        ("[M2]\n.*$\n4 0 0 0 2", "line 3, column 9: node 2 refers forward"),
        ("[M2]\n.*$\n5 0 0 0 1", "level 3"),
        ("[M2]\n.*$\n4 0 0 1", "four numbers"),
        ("[M2]\n........*$", "8 rows of 8"),
        ("[M2]\n$$$$$$$$*$", "8 rows of 8"),
        ("[M2]\n1 0 0 0 2", "state 2"),
        ("[M2]\n.*$\n4 0 0 0 1\n*$", "cut off"),
        ("xs6_33", "4 cells"),
        ("xp2_7y", "after `y`"),
        ("ov_s23", "holds cells"),
    ] {
        let message = refusal(text);
        assert!(message.contains(cause), "{text:?}: {message}");
    }
}

#[test]
fn a_gzip_that_is_cut_off_anywhere_is_refused() {
    for (_, text) in CLEAN {
        let bytes = gzip(format!("```\n{text}```").as_bytes());
        for length in 2..bytes.len() {
            assert!(refusal(&bytes[..length]).contains("gzip"));
        }
    }
}

#[test]
fn a_fault_far_into_a_long_line_has_its_column_and_a_short_harmless_excerpt() {
    let text =
        format!("#C a\r\nx = 0, y = 0\r\n{}\u{1b}[2J{}!", "bo".repeat(200_000), "o".repeat(99));
    let message = ReadOptions::default().read(text.as_bytes()).unwrap_err().to_string();
    let [cause, excerpt, caret] = message.lines().collect::<Vec<_>>()[..] else {
        panic!("{message}")
    };
    assert!(cause.starts_with("line 3, column 400001: "), "{cause}");
    assert!(excerpt.len() < 100);
    assert_eq!(excerpt.chars().nth(caret.len() - 1), Some(char::REPLACEMENT_CHARACTER));
}

#[test]
fn doubtful_files_load_with_a_note() {
    for (text, note) in [
        ("x = 3, y = 3\nbo$2bo", "cut off"),
        ("x = 1, y = 1\no!\nx = 2, y = 1\n2o!", "line 3"),
        ("#C first\n#CXRLE Pos=5,5\nx = 1, y = 1\no!", "ignored"),
        ("[M2]\n*$\n**$", "cut off"),
        ("#MCell\n#L AB", "state 1"),
    ] {
        assert!(load(text).notes.concat().contains(note), "{text:?}");
    }
}

#[test]
fn cells_lie_where_golly_puts_them() {
    for (text, expected) in [
        ("x = 3, y = 3\n2$3bo!", (3, 2)),
        ("#CXRLE Pos=-7,9 Gen=3\nx = 3, y = 3\nbo!", (-6, 9)),
        (CLEAN[4].1, (0, 0)),
        ("[M2]\n*$", (-4, -3)),
        ("!\n\n\n.O", (1, 2)),
        ("#Life 1.05\n#P -20 7\n.\n.*", (-19, 8)),
    ] {
        assert_eq!(corner(&load(text).pattern), expected, "{text:?}");
    }
}

#[test]
fn the_name_and_comments_are_kept_even_with_bytes_that_are_not_utf8() {
    let pattern = load(b"#N  Glider \n#O Ren\xe9e\n#C  set in\n#Note\nx = 1, y = 1\no!").pattern;
    assert_eq!(pattern.name(), Some("Glider"));
    assert_eq!(pattern.comments(), ["Author: Ren\u{fffd}e", " set in", "Note"]);
    assert!(refusal(b"x = 2, y = 1\no\xe9o!").contains("line 2, column 2"));
    assert!(refusal(b"3\0o\0!\0").contains("save it as UTF-8"));
}

#[test]
fn a_tag_counts_whatever_sets_it_off() {
    for blank in ["\u{a0}", "\t", ""] {
        let pattern =
            load(format!("[M2]\n#R{blank}B36/S23\n#G{blank}7\n*$\n4\u{a0}1\t0  0 0")).pattern;
        assert_eq!(format!("{} {}", pattern.rule(), pattern.generation()), "B36/S23 7");
    }
}

#[test]
fn a_challenge_needs_its_count() {
    let read = |text: &str| ReadOptions::default().read_challenge(text.as_bytes());
    assert_eq!(read("\n 1e3 \n\n o").unwrap().count, Some(1000u32.into()));
    assert!(read("7").unwrap().pattern.is_empty());
    for text in ["", " o\nooo", "-5\no", "x = 1, y = 1\no!"] {
        assert!(read(text).unwrap_err().to_string().contains("generation"), "{text:?}");
    }
}

#[test]
fn an_apgcode_decodes_to_the_cells_that_it_encodes() {
    let encode = |cells: &[(i64, i64)]| {
        apgcode::encode(cells.iter().map(|&(x, y)| (x, y, 1)), &crate::Rule::life())
    };
    for gap in 0..90 {
        let cells = [(0, 0), (gap + 1, 4), (1, 17)];
        let pattern = Pattern::from_apgcode(&format!("xp1_{}", encode(&cells))).unwrap();
        let found = crate::testing::cells_of(&pattern.tree);
        assert_eq!(found, cells.into_iter().map(|cell| (cell, 1)).collect());
    }
    assert_eq!(encode(&[(5, 5), (6, 5), (5, 6), (6, 6), (49, 5)]), "33yzx1");
}

#[test]
fn an_extension_names_a_format() {
    let format = |name: &str| Format::from_path(Path::new(name));
    assert_eq!(format("a.b/c.MC.gz"), Some(Format::Macrocell));
    assert_eq!(format("a.lif"), Some(Format::Life106));
    assert_eq!((format("rle"), format("a.gz"), format("a.png")), (None, None, None));
}
