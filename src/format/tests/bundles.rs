//! Zip archives.

use std::io::Write;

use zip::write::{SimpleFileOptions, ZipWriter};

use super::*;

const TABLE: &str = "n_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n";

fn archive(files: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(io::Cursor::new(Vec::new()));
    for (name, text) in files {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn one_pattern_loads_with_the_rules_beside_it() {
    for rule_file in [("rules/Fade.rule", &*format!("@TABLE\n{TABLE}")), ("Fade.table", TABLE)] {
        let loaded = load(archive(&[
            ("README", "hello"),
            ("notes.txt", "hello"),
            ("__MACOSX/._a b.rle", "?"),
            ("a b.rle", "x = 1, y = 1, rule = Fade\nA!"),
            ("start.lua", "os.exit()"),
            rule_file,
        ]));
        assert_eq!(loaded.notes, ["scripts are not run: start.lua"]);
        let written = loaded.pattern.to_text(Format::Rle).unwrap();
        assert_eq!(drawn(&load(written).pattern.advanced(1).unwrap()), "B\n");
    }
}

#[test]
fn only_the_rule_that_the_pattern_names_takes_memory() {
    let large = format!("@TABLE\n{TABLE}{}", "#\n".repeat(1 << 20));
    let read = |rule: &str| {
        let pattern = format!("x = 1, y = 1, rule = {rule}\nA!");
        let files = [("a.rle", &*pattern), ("Fade.rule", &*large), ("Fade2.table", TABLE)];
        ReadOptions::default().memory(4 << 20).read(&archive(&files)[..])
    };
    assert_eq!(read("Fade2:T8,8").unwrap().pattern.rule().states(), 3);
    assert!(matches!(read("Fade"), Err(Error::Memory { .. })));
}

#[test]
fn of_several_patterns_a_path_names_one() {
    let bytes = archive(&[("a/one.rle", "o!"), ("b/two.rle", "2o!"), ("bad.rle", "x = 1\n?")]);
    let message = refusal(&bytes);
    assert!(message.contains("3 patterns") && message.contains("\n    b/two.rle"), "{message}");

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("all.zip");
    std::fs::write(&path, bytes).unwrap();
    let open = |entry| Pattern::load(path.join(entry)).map_err(|error| error.to_string());
    assert_eq!(drawn(&open("b/two.rle").unwrap()), "oo\n");
    assert_eq!(drawn(&open("one.rle").unwrap()), "o\n");
    assert!(open("none.rle").unwrap_err().contains("0 files called none.rle"));
    assert!(open("bad.rle").unwrap_err().starts_with("bad.rle: line 2"));
}

#[test]
fn a_damaged_or_oversized_archive_is_refused() {
    assert!(refusal(archive(&[("make.lua", "")])).contains("scripts need Golly"));
    let bytes = archive(&[("a.rle", &"bo$".repeat(300))]);
    for length in 4..bytes.len() {
        assert!(refusal(&bytes[..length]).contains("zip"));
    }
    for at in 4..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x10;
        match ReadOptions::default().read(&damaged[..]) {
            Ok(loaded) => assert_eq!(loaded.pattern.population(), 300u32.into()),
            Err(error) => assert_eq!(error.kind(), ErrorKind::Input, "{error}"),
        }
    }
    let read = ReadOptions::default().memory(100).read(&bytes[..]);
    assert!(matches!(read, Err(Error::Memory { .. })));
}
