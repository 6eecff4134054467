use std::collections::HashSet;
use std::fs;

use proptest::prelude::*;

use super::*;
use crate::error::ErrorKind;
use crate::naive::{self, Cells};
use crate::testing::{seeded, soup};

const LIFE_MAP: &str =
    "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";

fn rule(text: &str) -> Rule {
    text.parse().unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn cells(places: &[(i64, i64)]) -> Cells {
    places.iter().map(|&place| (place, 1)).collect()
}

#[test]
fn every_spelling_prints_in_the_canonical_form() {
    for (canonical, spellings) in [
        (
            "B3/S23",
            "b3s23 S23/B3 s32b3 B3/23 23/B3 3/S23 23/3 B33/S23 B3_S23 Life LIFE B3/S23:T0,0",
        ),
        ("B3/S", "B3 /3 B3/ B2-aceikn3/S"),
        ("B/S", "/"),
        ("B2/S34H", "b2/s34h 34/2H"),
        ("B2-a/S12", "B2cekin/S12 12/2-a b2-as12"),
        ("B2ace/S4aceijkn", "B2ac2e/S4-qrtwyz"),
        ("B2-kn/S4-rtwyz", "B2acei/S4aceijknq"),
        ("B23/S", "B2-3/S B2cekain3"),
        ("W30", "w030"),
        ("MAPAAD//w", "mapAAD//w=="),
        ("MAPAAD//w/3", "MAPAAD//w==/3 MAPAAD//w/C3"),
        ("345/2/4", "B2/S345/4 S345/B2/C4 B2/S345/G4 b2s345/4 g4b2s345 StarWars"),
        ("34/2/4V", "B2/S34/4v B2/S34V/4"),
        ("LifeHistory", "lifehistory B3/S23History 23/3history"),
        ("B36/S23Super:T9,9", "HighLifeSuper:t9"),
        ("B2/S34HHistory", "b2s34hhistory"),
        ("B3/S23HHistory", "LifeHHistory"),
        ("B3/S23VInvestigator", "lifevinvestigator"),
        ("B2o/S2m34H", "b2os2m34h 2m34/2oH B2-mp/S2m3omp4H"),
        ("B2-p3p/S4-oH", "B2om3p/S4mpH"),
        ("JvN29", "jvn29 JvN-29"),
        ("Nobili32:T9,9", "JvN-32:T9"),
        ("Hutton32", "modJvN-32"),
        ("WireWorld:P4,0", "wireworld:p4,0"),
        ("B3/S23:T10-2,5", "Life:T10-12,5"),
        ("B3/S23:T10,5", "Life:T10+10,5"),
        ("B3/S23:K10,8*", "Life:K10,8"),
        ("B3/S23:K10*+1,8", "Life:K10*-3,8"),
        ("B3/S23:K9*,8", "Life:K9*+1,8"),
        ("B3/S23:S5", "Life:s5,5"),
    ] {
        for spelling in spellings.split(' ').chain([canonical]) {
            assert_eq!(rule(spelling).to_string(), canonical, "{spelling}");
            assert_eq!(rule(spelling), rule(canonical));
        }
    }
    assert_eq!(rule(" Day & Night "), rule("B3678 / S34678"));
}

#[test]
fn a_wrong_rule_is_refused_at_the_character_at_fault() {
    for (text, column, cause) in [
        ("B39/S23", 3, "cannot count 9"),
        ("B3/S2x3", 6, "unexpected `x`"),
        ("B3/S2é", 6, "unexpected `é`"),
        ("B1k/S", 3, "letters of 1: ce"),
        ("B2a2-a/S", 4, "twice"),
        ("B3/B2", 4, "B twice"),
        ("23", 3, "needs B, S or a slash"),
        ("B27/S34H", 3, "only 6"),
        ("B2a/S34V", 3, "Hensel"),
        ("345/02/4", 5, "birth on 0"),
        ("345/2/257", 7, "2 to 256"),
        ("W31", 2, "even"),
        ("MAPAAAA", 8, "here are 4"),
        ("B03/S23History", 8, "no History form"),
        ("B3/S23:X5", 8, "P, T, K, C or S"),
        ("B3/S23:T5+1,5+1", 13, "only one side"),
        ("B3/S23:K5,0", 11, "infinite"),
        ("B3/S23:K6*,6+1", 12, "side with the *"),
        ("B3/S23:T99999999999999999999999", 9, "at most"),
        ("B2a/S34H", 3, "letters of 2: mop"),
        ("B2o/S34", 3, "letters of 2: aceikn"),
        ("Nonesuch", 1, "Nonesuch.rule"),
    ] {
        let Err(Error::Syntax(error)) = text.parse::<Rule>() else { panic!("{text} is accepted") };
        assert!(error.cause().contains(cause), "{error}");
        assert_eq!(error.column(), column, "{error}");
    }
}

#[test]
fn hensel_letters_divide_the_rings_into_their_51_shapes() {
    let mut shapes = HashSet::new();
    for count in 0..=8 {
        let letters = hensel::letters(count);
        let mut covered = 0;
        for i in 0..letters.len().max(1) {
            let rule = rule(&format!("B{count}{}/S", letters.get(i..=i).unwrap_or("")));
            assert!(rule.is_isotropic());
            let lives = truth::Truth::from_fn(|block| rule.next_state(&truth::cells(block)) == 1);
            let rings = (0..512).filter(|&block| lives.get(block)).count();
            assert!((1..=8).contains(&rings));
            covered += rings;
            shapes.insert(lives);
        }
        assert_eq!(covered, [1, 8, 28, 56, 70, 56, 28, 8, 1][count]);
    }
    assert_eq!(shapes.len(), 51);
}

#[test]
fn each_notation_reads_the_right_neighbours() {
    let one = cells(&[(0, 0)]);
    for (text, expected) in [
        ("B1/SV", &[(0, -1), (-1, 0), (1, 0), (0, 1)][..]),
        ("B1/SH", &[(-1, -1), (0, -1), (-1, 0), (1, 0), (0, 1), (1, 1)]),
        ("B1c/S0", &[(-1, -1), (1, -1), (0, 0), (-1, 1), (1, 1)]),
        ("W110", &[(0, 0), (-1, 1), (0, 1)]),
        ("MAPAAD//w", &[(0, 1)]),
        // Birth from the lowest bit alone, which is N for two states and SE for Generations.
        ("MAPQAAAAAAAAAAAAAAAAAAAAA", &[(0, 1)]),
    ] {
        assert_eq!(naive::step(&one, &rule(text), 0), cells(expected), "{text}");
    }
    let generations = naive::step(&one, &rule("MAPQAAAAAAAAAAAAAAAAAAAAA/3"), 0);
    assert_eq!(generations, Cells::from([((-1, -1), 1), ((0, 0), 2)]));
    assert_eq!(rule(LIFE_MAP).program(), Program::Life);
}

#[test]
fn b0_stores_what_differs_from_the_background() {
    let backgrounds = |text| [0u8, 1, 2].map(|g| rule(text).background_is_alive(&g.into()));
    assert_eq!(backgrounds("B3/S238"), [false; 3]);
    assert_eq!(backgrounds("B0/S6H"), [true; 3]);
    assert_eq!(backgrounds("B0/S6"), [false, true, false]);
    let start = soup(1, 12, 12, 2);
    let after = |text| naive::advance(&start, &rule(text), 0, 9);
    assert_eq!(after("B0123478/S01234678"), after("Life"));
}

#[test]
fn only_rules_with_every_symmetry_of_the_square_are_isotropic() {
    for text in ["Life", "B2-a/S12", "B2/S3V", "345/2/4", "LifeHistory", "WireWorld", LIFE_MAP] {
        assert!(rule(text).is_isotropic(), "{text}");
    }
    for text in ["B2/S34H", "W90", "MAPAAD//w"] {
        assert!(!rule(text).is_isotropic(), "{text}");
    }
}

#[test]
fn history_leaves_marks_and_boundaries_kill() {
    let blinker = Cells::from([((-1, 0), 1), ((0, 0), 5), ((1, 0), 3), ((0, 1), 4)]);
    let after = naive::step(&blinker, &rule("LifeHistory"), 0);
    let expected = [((-1, 0), 2), ((0, 0), 5), ((1, 0), 4), ((0, 1), 3), ((0, -1), 1)];
    assert_eq!(after, Cells::from(expected));
    let block = Cells::from([((0, 0), 1), ((1, 0), 1), ((0, 1), 1), ((1, 1), 1), ((2, 2), 6)]);
    let after = naive::step(&block, &rule("LifeHistory"), 0);
    assert_eq!((after[&(0, 0)], after[&(1, 1)], after[&(2, 2)]), (1, 2, 6));
    assert_eq!(rule("LifeHistory:T8").base(), rule("Life:T8"));
}

/// The checksums are those of Golly's own functions, over every centre, north, east, south and west.
#[test]
fn whole_tables_have_gollys_checksums() {
    for (text, checksum) in [
        ("JvN29", 0xa2cd_7b17),
        ("Nobili32", 0xe1e0_43e5),
        ("Hutton32", 0x0104_8d73),
        ("B12/S013VHistory", 0x6888_1c9d),
        ("B12/S013VSuper", 0x8584_70d6),
        ("B12/S013VInvestigator", 0x7ad5_74ed),
    ] {
        let Program::Table(diagram) = rule(text).program() else { panic!("{text} is no table") };
        let (states, mut crc) = (u32::from(diagram.states), flate2::Crc::new());
        for index in 0..states.pow(4) {
            let [centre, north, east, south] =
                [3, 2, 1, 0].map(|place| (index / states.pow(place) % states) as u8);
            let next = |west| diagram.next(&[0, north, 0, west, centre, east, 0, south, 0]);
            crc.update(&Vec::from_iter((0..states as u8).map(next)));
        }
        assert_eq!(crc.sum(), checksum, "{text}");
    }
}

#[test]
fn hexagonal_letters_name_the_gaps_between_neighbours() {
    // The ring clockwise from north; lifelib gives these the same letters.
    for (condition, ring) in [
        ("2o", "110000"),
        ("2m", "101000"),
        ("2p", "100100"),
        ("3o", "111000"),
        ("3m", "110100"),
        ("3m", "101100"),
        ("3p", "101010"),
        ("4o", "111100"),
        ("4m", "111010"),
        ("4p", "110110"),
    ] {
        for turn in 0..6 {
            let mut block = [0; 9];
            for (place, digit) in ring.bytes().enumerate() {
                block[[1, 5, 8, 7, 3, 0][(place + turn) % 6]] = digit - b'0';
            }
            let born = |letters: &str| rule(&format!("B{letters}/SH")).next_state(&block);
            let all_but = format!("{}-{}", &condition[..1], &condition[1..]);
            assert_eq!((born(condition), born(&all_but)), (1, 0), "{condition} {ring}");
        }
    }
}

#[test]
fn a_marked_rule_lives_as_its_base_does() {
    let start = soup(3, 10, 10, 2);
    for text in
        ["MAPFgFoF2gXgH5oF4B+gH4A6AHistory", "MAPQAAAAAAAAAAAAAAAAAAAAASuper", "AntiLifeSuper"]
    {
        let marked = rule(text);
        let mut after = naive::advance(&start, &marked, 0, 4);
        after.retain(|_, state| *state % 2 == 1);
        let base = rule(&marked.base().to_string());
        assert_eq!((naive::advance(&start, &base, 0, 4), base), (after, marked.base()), "{text}");
    }
    // The lowest bit of an index is south-east here, as under Generations.
    let after = naive::step(&cells(&[(0, 0)]), &rule("MAPQAAAAAAAAAAAAAAAAAAAAAHistory"), 0);
    assert_eq!(after, Cells::from([((-1, -1), 1), ((0, 0), 2)]));
}

#[test]
fn a_file_with_only_colours_paints_the_rule_of_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let search = RuleSearch::default().folder(folder.path());
    let table = dying("Old").split_once("@TABLE\n").unwrap().1.to_owned();
    fs::write(folder.path().join("Old.table"), table).unwrap();
    for name in ["LifeHistory", "WireWorld", "Life", "JvN29", "Old", "Lost"] {
        let colors = format!("@RULE {name}\n@COLORS\n1 9 8 7\n@ICONS\ncircles\n");
        fs::write(folder.path().join(format!("{name}.rule")), colors).unwrap();
        match (name, Rule::parse_with(name, &search)) {
            ("Lost", found) => assert!(found.unwrap_err().to_string().contains("no @TABLE")),
            ("Old", found) => assert_eq!(found.unwrap().color(1), Some([9, 8, 7])),
            (_, found) => {
                let found = found.unwrap();
                assert_eq!((found.color(1), found), (Some([9, 8, 7]), rule(name)));
            }
        }
    }
}

#[test]
fn a_name_may_hold_a_slash_or_an_at_sign() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("B3_S23@home.rule"), dying("B3/S23@home")).unwrap();
    let search = RuleSearch::default().folder(folder.path()).inline(dying("A") + &dying("B/C"), 1);
    for name in ["B3/S23@home", "A", "B/C"] {
        let found = Rule::parse_with(name, &search).unwrap();
        assert_eq!(found.to_string(), name);
        let elsewhere = RuleSearch::default().inline(found.definition().unwrap(), 1);
        assert_eq!(Rule::parse_with(name, &elsewhere).unwrap(), found);
    }
}

/// A table in which live cells die, and nothing else happens.
fn dying(name: &str) -> String {
    format!(
        "@RULE {name}\n@TABLE\nn_states:2\nneighborhood:oneDimensional\nsymmetries:none\n1000\n"
    )
}

#[test]
fn a_file_beats_a_built_in_name_unless_it_is_the_same_rule() {
    let folder = tempfile::tempdir().unwrap();
    let search = RuleSearch::default().folder(folder.path());
    for name in ["Life", "LifeHistory", "WireWorld", "Seeds"] {
        fs::write(folder.path().join(format!("{name}.rule")), dying(name)).unwrap();
        let found = Rule::parse_with(name, &search).unwrap();
        assert_eq!((found.to_string().as_str(), found.states()), (name, 2));
        assert_ne!(found, rule(name));
    }
    let seeds = "@TABLE\nn_states:2\nneighborhood:Moore\nsymmetries:permute\n0110000001\n";
    let deaths = (0..=8).map(|n| format!("1{}{}0\n", "1".repeat(n), "0".repeat(8 - n)));
    fs::write(folder.path().join("Seeds.rule"), deaths.fold(seeds.to_owned(), |a, b| a + &b))
        .unwrap();
    assert_eq!(Rule::parse_with("Seeds", &search).unwrap(), rule("B2/S"));
}

#[test]
fn a_name_cannot_reach_outside_the_folders() {
    let outer = tempfile::tempdir().unwrap();
    let inner = outer.path().join("rules");
    fs::create_dir(&inner).unwrap();
    fs::write(outer.path().join("Outer.rule"), dying("Outer")).unwrap();
    let search = RuleSearch::default().folder(&inner);
    let absolute = outer.path().join("Outer");
    for name in ["../Outer", "..\\Outer", absolute.to_str().unwrap()] {
        assert_eq!(Rule::parse_with(name, &search).unwrap_err().kind(), ErrorKind::Input);
    }
    let missing = Rule::parse_with("Outer", &search).unwrap_err().to_string();
    assert!(missing.contains(inner.to_str().unwrap()), "{missing}");
    assert!(Rule::parse_with("Outer", &search.folder(outer.path())).is_ok());
}

#[test]
fn errors_name_the_rule_file_or_count_lines_from_the_inline_text() {
    let folder = tempfile::tempdir().unwrap();
    let wrong = dying("Wrong") + "1020\n";
    fs::write(folder.path().join("Wrong.rule"), &wrong).unwrap();
    let search = RuleSearch::default().folder(folder.path());
    let error = |search| Rule::parse_with("Wrong", search).unwrap_err().to_string();
    assert!(error(&search).contains("Wrong.rule: line 7, column 3"), "{}", error(&search));
    assert!(error(&search.clone().inline(wrong, 11)).starts_with("line 17, column 3"));
}

#[test]
fn related_rules_share_colours() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("Foo-1.rule"), dying("Foo-1")).unwrap();
    fs::write(folder.path().join("Foo-shared.rule"), "@COLORS\n1 9 8 7\n").unwrap();
    let rule = Rule::parse_with("Foo-1", &RuleSearch::default().folder(folder.path())).unwrap();
    assert_eq!([0, 1, 2].map(|state| rule.color(state)), [None, Some([9, 8, 7]), None]);
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn any_text_is_refused_or_survives_printing(
        text in "(B|S|W|MAP|g|Life)?[0-8a-kSé/ -]{0,8}(/[0-9])?(H|V|History)?(:[PTKCS][0-9,*+-]{0,6})?"
    ) {
        if let Ok(parsed) = text.parse::<Rule>() {
            prop_assert_eq!(rule(&parsed.to_string()), parsed);
        }
    }
}

proptest! {
    #![proptest_config(seeded(9))]

    #[test]
    fn marked_programs_follow_their_definition(
        text in "B[1-4]{1,2}/S[0-4]{0,3}[HV]?(History|Super|Investigator)",
        blocks in prop::collection::vec(prop::array::uniform9(prop_oneof![Just(0), 0..26u8]), 3000),
    ) {
        let rule = rule(&text);
        let Program::Table(diagram) = rule.program() else { panic!("{text} is not a table") };
        for block in blocks {
            let block = block.map(|state| state % rule.states() as u8);
            prop_assert_eq!(diagram.next(&block), rule.next_state(&block));
        }
    }
}
