//! Archives whose entries and structure both vary.

#![no_main]

use std::io::{Cursor, Write};

use zip::write::{SimpleFileOptions, ZipWriter};

libfuzzer_sys::fuzz_target!(|input: (Vec<(&str, &[u8])>, Vec<(usize, u8)>)| {
    let (entries, damage) = input;
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        if writer.start_file(name, SimpleFileOptions::default()).is_ok() {
            writer.write_all(content).unwrap();
        }
    }
    let mut bytes = writer.finish().unwrap().into_inner();
    for (at, byte) in damage {
        let at = at % bytes.len();
        bytes[at] = byte;
    }
    lifejump_fuzz::check_file(&[""], &bytes);
});
