use std::io::{self, Read, Write};

use super::look::{Look, look};
use crate::{Context, Error, Format, List, Loaded, Pattern, ReadOptions};

fn list(text: impl Into<Vec<u8>>) -> List {
    ReadOptions::default().read_list(io::Cursor::new(text.into())).unwrap()
}

/// The rule and population of each pattern, or the first line of its error.
fn summary(list: impl Iterator<Item = crate::Result<Loaded>>) -> Vec<String> {
    let summary = |loaded: crate::Result<Loaded>| match loaded {
        Ok(Loaded { pattern, .. }) => format!("{} {}", pattern.rule(), pattern.population()),
        Err(error) => error.to_string().split([':', ',']).next().unwrap().into(),
    };
    list.map(summary).collect()
}

const MIXED: &str = "\
gfind 4.9, x = 3
Searching... depth 12, 100%!

#N Glider
#C Found by Richard Guy!
x = 3, y = 3, rule = B36/S23
bo$2bo$
3o! and a remark
Done!
xs4_33
\"xp2_7\",\"1234\"
3o$bo!
5, B3/S238, 1, 1, 4, bo$2bo$3o!
x=2,y=1,rule=/2/3
AB!x = 1, y = 1
o!#r B2/S
2o!
x = 3, y = 1
3o?!
!
";

#[test]
fn every_form_is_read_among_other_lines_however_the_file_is_saved() {
    let expected = [
        "B36/S23 5",
        "B3/S23 4",
        "B3/S23 3",
        "B3/S23 4",
        "B3/S238 5",
        "/2/3 2",
        "B3/S23 1",
        "B2/S 2",
        "line 19",
        "B3/S23 0",
    ];
    let utf16 = format!("\u{feff}{MIXED}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(MIXED.as_bytes()).unwrap();
    let texts = ["\n", "\r\n", "\r", "\r\r\n", " \t\n"].map(|end| MIXED.replace('\n', end).into());
    let marked = MIXED.replace("\nx", "\n\u{feff}x").into();
    for bytes in texts.into_iter().chain([marked, utf16, gzip.finish().unwrap()]) {
        let mut whole = list(bytes.clone());
        assert_eq!(summary(&mut whole), expected);
        assert_eq!(whole.notes(), [""; 0]);
        let in_pieces = ReadOptions::default().read_list(ByteByByte(bytes.into_iter()));
        assert_eq!(summary(in_pieces.unwrap()), expected);
    }
    assert_eq!(list(MIXED).next().unwrap().unwrap().pattern.name(), Some("Glider"));
}

#[test]
fn colours_change_nothing() {
    let text = "\x1b[32;1mFound one!\x1b[0m\n\x1b[36mx = 3, y = 3, rule = B36/S23\nbo$2bo$3o!\x1b[m\n\
                \x1b[1m3o$bo!\x1b[0m\n";
    assert_eq!(summary(list(text)), ["B36/S23 5", "B3/S23 4"]);
}

#[test]
fn the_later_generations_that_logic_life_search_prints_are_passed_over() {
    let found = "x = 3, y = 3, rule = B3/S23\nbbb$\nooo$\nbbb!\n\nOther generations:\n\
                 bob$\nbob$\nbob\n\nbbb$\nooo$\nbbb\n\n";
    let text = format!("{found}{found}2o$2o!\nbob$\n");
    assert_eq!(summary(list(text)), ["B3/S23 3", "B3/S23 3", "B3/S23 4", "line 30"]);
}

#[test]
fn the_rows_of_a_census_that_hold_no_cells_are_passed_over_with_a_note() {
    let mut census = list(
        "\"apgcode\",\"occurrences\"\n\"xs4_33\",\"9\"\n\"yl144_1_16_afb5\",\"5\"\n\
         zz_LINEAR 3\nov_s23 2\nPATHOLOGICAL 2\nxq4_153 1\n",
    );
    assert_eq!(summary(&mut census), ["B3/S23 4", "B3/S23 5"]);
    assert_eq!(census.notes(), ["codes that hold no cells are passed over, the first on line 3"]);
}

#[test]
fn the_json_lines_of_a_search_are_a_list() {
    let text = r##"{"index":"4","rle":"#CXRLE Pos=7,0\nx = 3, y = 1, rule = B36/S23\n3o!\n","census":{}}
{"file":"gun.rle","emits":[{"first":{"rle":"x = 3, y = 3\nbo$2bo$3o!\n"}}]}
{"index":"5","rle":"x = 2, y = 2\n2o$"}
{"index":"6","rle":"x = 2, y = 2\n2o$2o!\n"}
{"index":"7","rle":"x = 2, y"##;
    assert_eq!(summary(list(text)), ["B36/S23 3", "line 3", "B3/S23 4", "line 5"]);
    assert_eq!(list(text).next().unwrap().unwrap().pattern.bounds().unwrap().x, 7.into());
}

struct ByteByByte(std::vec::IntoIter<u8>);

impl Read for ByteByByte {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.next().as_slice().read(buffer)
    }
}

#[test]
fn what_is_written_is_read_back_in_a_row() {
    let table = "x = 1, y = 1, rule = Own\no!\n@RULE Own\n@TABLE\nn_states:2\n\
                 neighborhood:vonNeumann\nsymmetries:none\n# Born below a cell.\n0,1,0,0,0,1\n";
    let patterns = [
        Pattern::soup(40, 40, 1).unwrap().shifted(-7, 1u64 << 40).with_generation(9).unwrap(),
        table.parse().unwrap(),
        "x = 2, y = 1, rule = B3/S23:T8,8\n2o!".parse().unwrap(),
        table.replace("0,1,0,0,0,1", "0,0,1,0,0,1").parse().unwrap(),
        Pattern::default().with_comments(["Nothing!"]),
    ];
    let text = String::from_iter(patterns.iter().map(|it| it.to_text(Format::Rle).unwrap()));
    let read = Vec::from_iter(list(text).map(|loaded| loaded.unwrap().pattern));
    assert_eq!(read, patterns);
    assert_eq!(read[0].generation(), patterns[0].generation());
}

#[test]
fn a_pattern_that_is_cut_off_is_refused_and_does_not_take_the_next_along() {
    let broken = format!("{}\n2o!", "bo".repeat(35));
    let text = format!("x = 3, y = 3\nbo$2bo\nx = 3, y = 1\n3o!\nbo$2bo\n{broken}\nx = 1, y = 1\n");
    assert_eq!(summary(list(text)), ["line 1", "B3/S23 3", "line 5", "B3/S23 37", "line 8"]);
}

#[test]
fn a_damaged_pattern_looks_like_one_and_a_remark_does_not() {
    for line in ["o!", "3o?!", "3o?$$%!", "A!", "2.pA!", "A.B$2A!", "bo$2bo$3o", "3o! p2"] {
        assert_eq!(look(line.as_bytes()), Look::Cells, "{line}");
    }
    assert_eq!(look(b"0,a,1,0,0,b"), Look::Other);
    for line in ["ok!", "Good!", "DONE!", "100%!", "$HOME", "$12.50", "x = 5", "!!!", "...", "42"] {
        assert_eq!(look(line.as_bytes()), Look::Other, "{line}");
    }
}

#[test]
fn a_file_of_another_format_is_a_list_of_one_and_doubtful_lines_get_a_note() {
    let glider: Pattern = "bo$2bo$3o!".parse().unwrap();
    for format in [Format::Macrocell, Format::Cells, Format::Life105, Format::Life106] {
        let text = glider.clone().with_name("Glider").to_text(format).unwrap();
        assert_eq!(summary(list(text)), ["B3/S23 5"], "{format}");
    }
    for doubtful in ["found bo$2bo$3o!", "rule = B36/S23", "> x = 1, y = 1, rule = B36/S23"] {
        let mut passed = list(format!("o!\n{doubtful}\n"));
        assert_eq!(passed.by_ref().count(), 1);
        assert!(passed.notes()[0].starts_with("line 2 is passed over"));
    }
    let mut prose = list("nothing found\n");
    assert_eq!(prose.by_ref().count(), 0);
    assert!(prose.notes()[0].ends_with("the list is empty"));
}

#[test]
fn a_pattern_is_given_while_its_pipe_is_open_and_waiting_can_be_stopped() {
    let (reader, mut writer) = io::pipe().unwrap();
    let mut list = ReadOptions::default().read_list(reader).unwrap();
    for text in [&b"x = 3, y = 1\n3o!\n"[..], b"xp2_7\r", b"\n3o!\n"] {
        writer.write_all(text).unwrap();
        assert_eq!(list.next().unwrap().unwrap().pattern.population(), 3u8.into());
    }
    let mut list = list.context(Context::default().observer(|_| crate::Control::Stop));
    assert!(matches!(list.next(), Some(Err(Error::Cancelled))));
    assert!(list.next().is_none());
}

#[test]
fn a_pattern_without_end_is_refused_at_the_budget() {
    for unit in [b'o', b'\n'] {
        let endless = b"x = 1, y = 1\n".chain(io::repeat(unit));
        let mut list = ReadOptions::default().memory(1 << 18).read_list(endless).unwrap();
        assert!(matches!(list.next(), Some(Err(Error::Memory { .. }))));
    }
}
