//! What is written reads back as the same pattern, and runs build the cells that they describe.

use num_bigint::BigInt;
use proptest::prelude::*;

use super::*;
use crate::format::text::state_letters;
use crate::naive::Cells;
use crate::testing::{cells_of, pattern_of, seeded, soup};
use crate::{Rule, WriteOptions};

const RULES: [&str; 6] = ["B3/S23", "B36/S23", "B2-a/S12", "/2/3", "345/2/26", "/2/256"];

pub const WRITTEN: [Format; 7] = [
    Format::Text,
    Format::Rle,
    Format::Macrocell,
    Format::Cells,
    Format::Life105,
    Format::Life106,
    Format::MCell,
];

/// A soup, and a smaller one some way off.
pub fn patterns() -> impl Strategy<Value = Pattern> {
    let place = || (-150..150i64, -60..60i64);
    (0..RULES.len(), any::<u64>(), 1..100i64, 1..30i64, place(), place()).prop_map(
        |(rule, seed, width, height, first, second)| {
            let rule: Rule = RULES[rule].parse().unwrap();
            let part = |width, height, (x, y)| {
                pattern_of(&soup(seed, width, height, rule.states()), &rule).shifted(x, y)
            };
            part(width, height, first).union(&part(5, 5, second)).unwrap()
        },
    )
}

pub fn holds(format: Format, pattern: &Pattern) -> bool {
    pattern.rule().states() == 2
        || !matches!(format, Format::Cells | Format::Life105 | Format::Life106)
}

fn reread(pattern: &Pattern, options: &WriteOptions) -> Pattern {
    let mut bytes = Vec::new();
    options.write(pattern, &mut bytes).unwrap();
    ReadOptions::default().read(Trickle(&bytes, 61)).unwrap().pattern
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn every_format_keeps_the_cells_and_all_that_it_does_not_say_it_loses(pattern in patterns()) {
        prop_assume!(!pattern.is_empty());
        for format in WRITTEN.into_iter().filter(|format| holds(*format, &pattern)) {
            let lost = WriteOptions::new(format).losses(&pattern).concat();
            let mut options = ReadOptions::default();
            if lost.contains("rule") {
                options = options.rule(pattern.rule().clone());
            }
            let loaded = options.read(pattern.to_text(format).unwrap().as_bytes()).unwrap();
            let (x, y) = if lost.contains("position") { corner(&pattern) } else { (0, 0) };
            prop_assert_eq!(&loaded.pattern.shifted(x, y), &pattern, "{}", format);
        }
    }

    #[test]
    fn rle_and_macrocell_keep_everything_at_any_distance(
        pattern in patterns(),
        powers in [0..200u32, 0..200, 0..200],
        gzip: bool,
    ) {
        let [x, y, apart] = powers.map(|power| BigInt::from(-2).pow(power) - 3u8);
        let comments = ["", " two  blanks ", "Author: Ann", "Name: no", "#R B2/S", "x = 1 [/code] é"];
        let pattern = pattern.union(&pattern.shifted(apart.clone(), &apart / 5)).unwrap().shifted(x, y);
        let pattern = pattern.with_generation(apart.magnitude().clone()).unwrap();
        let pattern = pattern.with_name("A name!").with_comments(comments);
        for format in [Format::Rle, Format::Macrocell] {
            let read = reread(&pattern, &WriteOptions::new(format).gzip(gzip));
            prop_assert_eq!(&read, &pattern);
            prop_assert_eq!(read.generation(), pattern.generation());
            prop_assert_eq!((read.name(), read.comments()), (pattern.name(), pattern.comments()));
        }
    }

    #[test]
    fn runs_of_any_length_make_the_cells_that_they_describe(
        runs in prop::collection::vec((prop_oneof![4 => 1..9i64, 2 => 1..150i64, 1 => 1000..1200i64], 0..7u8), 0..40),
        margin in prop_oneof![Just(1), Just(65_500i64), Just(1i64 << 40)],
    ) {
        let mut text = format!("x = 0, y = 0, rule = /2/5\n{margin}.");
        let (mut cells, mut x, mut y) = (Cells::new(), margin, 0);
        for (length, kind) in runs {
            if kind >= 5 {
                let rows = length % 20 + 1;
                text += &format!("{rows}${margin}.");
                (x, y) = (margin, y + rows);
                continue;
            }
            text += &format!("{length}{}", if kind == 0 { '.' } else { state_letters(kind, b'p').1.into() });
            cells.extend((x..x + length).filter(|_| kind != 0).map(|x| ((x, y), kind)));
            x += length;
        }
        let pattern = load(text).pattern;
        prop_assert_eq!(cells_of(&pattern.tree), cells);
        prop_assert_eq!(reread(&pattern, &WriteOptions::new(Format::Rle)), pattern);
    }

    #[test]
    fn lines_of_rle_keep_within_70_columns_and_end_with_a_tag(pattern in patterns()) {
        for line in pattern.to_text(Format::Rle).unwrap().lines().skip_while(|line| line.contains('=')) {
            let split = line.ends_with(|c| matches!(c, '0'..='9' | 'p'..='y'));
            prop_assert!(line.len() <= 70 && !split, "{}", line);
        }
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_but_never_a_panic(
        pattern in patterns(),
        damage in prop::collection::vec((any::<usize>(), "[0-9 \n$!#.*a-zA-Z=,é-]{0,3}"), 1..4),
    ) {
        let pattern = pattern.crop(&crate::Rect::new(-60, -20, 120, 40)).unwrap();
        for format in WRITTEN.into_iter().filter(|format| holds(*format, &pattern)) {
            let mut bytes = pattern.to_text(format).unwrap().into_bytes();
            for (at, text) in &damage {
                let at = at % (bytes.len() + 1);
                bytes.splice(at..bytes.len().min(at + 1), text.bytes());
            }
            if let Ok(loaded) = try_load(&ReadOptions::default(), &bytes) {
                prop_assert_eq!(reread(&loaded.pattern, &WriteOptions::new(Format::Macrocell)), loaded.pattern);
            }
        }
    }
}

#[test]
fn a_pattern_without_cells_survives_every_format_but_text() {
    let empty = Pattern::new(Rule::life());
    assert_eq!(drawn(&empty), "");
    for format in WRITTEN.into_iter().skip(1) {
        assert_eq!(reread(&empty, &WriteOptions::new(format)), empty, "{format}");
    }
}

#[test]
fn a_line_end_in_a_name_or_comment_never_becomes_cells() {
    let pattern = load("3o!").pattern.with_name("a\n5o!").with_comments(["b\r9o!\nOOOO"]);
    for format in WRITTEN {
        assert_eq!(reread(&pattern, &WriteOptions::new(format)), pattern, "{format}");
    }
}

#[test]
fn written_names_and_comments_are_short_enough_for_golly_and_safe_for_a_terminal() {
    let long = "é".repeat(15_000);
    let pattern = load("3o!").pattern.with_name(format!("\u{1b}[2J{long}"));
    let pattern = pattern.with_comments([format!("\u{9b}0m\u{7}{long}")]);
    for format in [Format::Rle, Format::Macrocell, Format::Cells, Format::Life105, Format::MCell] {
        let text = pattern.to_text(format).unwrap();
        assert!(text.lines().all(|line| line.len() < 10_000 && !line.contains(char::is_control)));
        assert_eq!((text.matches('é').count(), load(&text).pattern), (30_000, pattern.clone()));
    }
}

#[test]
fn a_position_on_a_grid_survives() {
    let pattern = load("#CXRLE Pos=0,0\nx = 3, y = 1, rule = B3/S23:T10,7\n3o!").pattern;
    for format in [Format::Rle, Format::Macrocell, Format::Life105] {
        assert_eq!(reread(&pattern, &WriteOptions::new(format)), pattern, "{format}");
    }
}
