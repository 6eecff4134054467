//! Zip archives of a pattern and the rule files that it needs. They are read in memory: nothing is
//! extracted, and no script is run.

use std::io::{self, Read};
use std::path::Path;

use zip::ZipArchive;
use zip::result::ZipError;

use super::kind::Format;
use super::source::Unpacking;
use crate::error::{Error, Result, printable};
use crate::rule::{MAX_RULE_BYTES, RuleSearch, in_file, read_rule_text};
use crate::sys::encoding::read_error;

/// How many names a message lists.
const MAX_LISTED: usize = 40;

/// What an entry is, by its name. Of the last three, the pattern is the earliest that is there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Ignored,
    Rule,
    Script,
    Pattern,
    Unknown,
    Text,
}

impl Class {
    fn of(name: &str) -> Self {
        let lower = name.to_ascii_lowercase();
        let base = base_name(&lower);
        match base.rsplit_once('.').map_or("", |(_, ending)| ending) {
            _ if base.is_empty() || base.starts_with('.') || lower.starts_with("__macosx") => {
                Self::Ignored
            }
            _ if RuleSearch::is_rule_file(base_name(name)) => Self::Rule,
            _ if base.contains("readme") => Self::Ignored,
            "colors" | "icons" | "htm" | "html" | "doc" | "png" | "gif" | "jpg" => Self::Ignored,
            "lua" | "py" | "pl" => Self::Script,
            "txt" => Self::Text,
            _ if Format::from_path(Path::new(base)).is_some() => Self::Pattern,
            _ => Self::Unknown,
        }
    }
}

fn base_name(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

/// An archive, and the name and class of each of its entries.
pub struct Bundle {
    archive: ZipArchive<io::Cursor<Vec<u8>>>,
    entries: Vec<(String, Class)>,
    /// The memory that it takes.
    pub bytes: u64,
}

impl Bundle {
    /// Reads all of `source`, unless that takes more than `limit` bytes.
    pub fn new(source: impl Read, limit: u64) -> Result<Self> {
        // An entry's record is several times as large in memory, and a buffer doubles as it grows.
        const OVERHEAD: u64 = 4;
        let mut data = Vec::new();
        source.take(limit / OVERHEAD + 1).read_to_end(&mut data).map_err(read_error)?;
        let bytes = data.len() as u64;
        if bytes > limit / OVERHEAD {
            return Err(Error::Memory { needed: OVERHEAD * bytes, limit });
        }
        let archive = ZipArchive::new(io::Cursor::new(data)).map_err(unreadable)?;
        let names = archive.file_names().map(|name| {
            let name = name.map_err(unreadable)?;
            Ok((name.to_string(), Class::of(&name)))
        });
        Ok(Self { entries: names.collect::<Result<_>>()?, archive, bytes })
    }

    pub fn name(&self, index: usize) -> &str {
        &self.entries[index].0
    }

    /// The content of an entry.
    pub fn open(&mut self, index: usize) -> Result<impl Read> {
        Ok(Unpacking { packed: self.archive.by_index(index).map_err(unreadable)?, kind: "zip" })
    }

    fn of_class(&self, class: Class) -> Vec<usize> {
        (0..self.entries.len()).filter(|&index| self.entries[index].1 == class).collect()
    }

    /// Adds its rule files, from any folder, to `search`.
    pub fn lend_rules(&mut self, search: &mut RuleSearch) -> Result<()> {
        let mut room = MAX_RULE_BYTES;
        for index in self.of_class(Class::Rule) {
            let text = self.open(index).and_then(|file| read_rule_text(file, room));
            let text = text.map_err(|error| in_file(Path::new(self.name(index)), error))?;
            room -= text.len();
            search.bundle(base_name(self.name(index)), &text);
        }
        Ok(())
    }

    /// The entry that is `wanted`, with or without its folders, or else the only pattern.
    pub fn choose(&self, wanted: Option<&str>, notes: &mut Vec<String>) -> Result<usize> {
        let classes = [Class::Pattern, Class::Unknown, Class::Text].map(|c| self.of_class(c));
        let patterns = classes.iter().find(|found| !found.is_empty()).cloned().unwrap_or_default();
        let named = |matches: &dyn Fn(&str) -> bool| {
            Vec::from_iter((0..self.entries.len()).filter(|&index| matches(self.name(index))))
        };
        let chosen = match wanted {
            Some(wanted) => match named(&|name| name == wanted) {
                exact if exact.is_empty() => named(&|name| base_name(name) == wanted),
                exact => exact,
            },
            None => patterns.clone(),
        };
        let scripts = self.of_class(Class::Script);
        let cause = match (&chosen[..], wanted) {
            (&[only], _) => {
                if !scripts.is_empty() {
                    notes.push(format!("scripts are not run: {}", self.list(&scripts, ", ")));
                }
                if wanted.is_none() && !classes[0].is_empty() && !classes[1].is_empty() {
                    notes.push(format!(
                        "these files are not read: {}",
                        self.list(&classes[1], ", ")
                    ));
                }
                return Ok(only);
            }
            _ if patterns.is_empty() && scripts.is_empty() => "holds no pattern".into(),
            _ if patterns.is_empty() => "holds no pattern, and its scripts need Golly".into(),
            (_, wanted) => format!(
                "holds {}; name one of these as in ARCHIVE.zip/{}\n    {}",
                match wanted {
                    Some(wanted) => format!("{} files called {}", chosen.len(), printable(wanted)),
                    None => format!("{} patterns", patterns.len()),
                },
                printable(self.name(patterns[0])),
                self.list(&patterns, "\n    "),
            ),
        };
        Err(Error::Invalid(format!("the zip archive {cause}")))
    }

    fn list(&self, indexes: &[usize], separator: &str) -> String {
        let names = indexes.iter().take(MAX_LISTED).map(|&index| printable(self.name(index)));
        let more = (indexes.len() > MAX_LISTED).then(|| "...".into());
        Vec::from_iter(names.chain(more)).join(separator)
    }
}

fn unreadable(error: ZipError) -> Error {
    Error::Invalid(format!("the zip archive cannot be read: {}", printable(&error.to_string())))
}
