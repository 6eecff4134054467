//! Writes a result as JSON, which is also how it is stored. The manual lists the keys.
//!
//! Version 2 has `version`, `checksum` and, where they apply, `table` and `mirrored`. Version 1 has none
//! of them. The checksum is taken from the values and not from the text, so the JSON may be laid out anew.
//! Version 3 is that of a list, and has `list` too.

use std::io::{BufWriter, Write};

use serde_json::{Value, json};

use super::entries::Sample;
use super::range::SoupRange;
use super::result::SearchResult;
use crate::checksum::Checksum;
use crate::error::Result;
use crate::record::{self, Record};

/// The versions that are written.
pub const VERSION: &str = "2";
pub const LIST_VERSION: &str = "3";

impl SearchResult {
    /// One line of JSON, in which every integer is a decimal string.
    ///
    /// If the soups are not one range, `ranges` lists them. If they have several roots, `root` is
    /// null and the samples are whole seeds.
    pub fn to_json(&self) -> String {
        let mut bytes = Vec::new();
        self.write_json(&mut bytes).expect("a vector takes any bytes");
        bytes.pop();
        String::from_utf8(bytes).expect("JSON is UTF-8")
    }

    /// Writes [`to_json`](Self::to_json) and a line end to `stream`, without holding all the text.
    pub fn write_json(&self, stream: impl Write) -> Result<()> {
        let mut out = BufWriter::new(stream);
        let head = self.head()?.to_string();
        let unclosed = &head[..head.len() - 1];
        write!(out, "{unclosed}")?;

        // A code has only letters, digits and `_`, so it needs no escapes.
        let entries = self.in_order();
        let comma = |index: usize| if index == 0 { "" } else { "," };
        write!(out, r#","census":{{"#)?;
        for (index, (code, entry)) in entries.iter().enumerate() {
            write!(out, r#"{}"{code}":"{}""#, comma(index), entry.count)?;
        }
        write!(out, r#"}},"samples":{{"#)?;
        let has_one_root = self.root().is_some();
        let text =
            |sample: &Sample| if has_one_root { sample.number.to_string() } else { sample.seed() };
        for (index, (code, entry)) in entries.iter().enumerate() {
            let samples = Value::from_iter(entry.samples.iter().map(text));
            write!(out, r#"{}"{code}":{samples}"#, comma(index))?;
        }
        write!(out, "}}")?;

        if self.outdated.is_none() {
            write!(out, r#","checksum":"{}""#, self.checksum())?;
        }
        writeln!(out, "}}")?;
        Ok(out.flush()?)
    }

    /// All but the census and its samples, which can be too long to copy.
    #[doc(hidden)]
    pub fn record(&self) -> Record {
        let ranges = |ranges: &[SoupRange]| record::Value::from_iter(ranges.iter().map(range));
        Record::new("SearchResult")
            .with("rule", self.rule())
            .with("table", self.table.map(|table| table.to_string()))
            .with("symmetry", self.symmetry.to_string())
            .with("list", self.list.map(|sum| format!("{sum:016x}")))
            .with("root", self.root())
            .with("first", self.root().map(|_| self.ranges[0].first))
            .with("soups", self.soups())
            .with("unsettled", self.unsettled)
            .with("objects", self.objects())
            .with("ranges", ranges(&self.ranges))
            .with("mirrored", ranges(&self.mirrored))
    }

    /// The keys that come before the census.
    fn head(&self) -> Result<Value> {
        let mut head = json!({});
        // What could not be brought up to date is still of version 1.
        if self.outdated.is_none() {
            head["version"] = if self.is_of_list() { LIST_VERSION } else { VERSION }.into();
        }
        let mut record = self.record();
        record.fields.retain(|(key, _)| match *key {
            "table" => self.table.is_some(),
            "list" => self.is_of_list(),
            "ranges" => self.ranges.len() > 1,
            "mirrored" => !self.mirrored.is_empty(),
            _ => true,
        });
        record.add_to_json(&mut head)?;
        Ok(head)
    }

    /// It covers all that a result holds. It is stored, so it may change only with [`VERSION`].
    pub(super) fn checksum(&self) -> String {
        let mut checksum = Checksum::default();
        checksum.add(&self.rule);
        checksum.add(self.table.map(|table| table.to_string()).unwrap_or_default());
        checksum.add(self.symmetry);
        if let Some(sum) = self.list {
            checksum.add(format_args!("list {sum}"));
        }
        checksum.add(self.unsettled);
        checksum.add(self.ranges.len());
        for SoupRange { root, first, soups } in &self.ranges {
            checksum.add(format_args!("{first} {soups} {root}"));
        }
        for SoupRange { root, first, soups } in &self.mirrored {
            checksum.add(format_args!("mirrored {first} {soups} {root}"));
        }
        for (code, entry) in self.entries.iter() {
            checksum.add(format_args!("{code} {} {}", entry.count, entry.samples.len()));
            for Sample { number, root } in &entry.samples {
                checksum.add(format_args!("{number} {root}"));
            }
        }
        checksum.finish()
    }
}

fn range(SoupRange { root, first, soups }: &SoupRange) -> Record {
    Record::new("SoupRange").with("root", root.as_str()).with("first", *first).with("soups", *soups)
}
