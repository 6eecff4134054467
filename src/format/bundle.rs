//! Zip archives of a pattern and the rule files that it needs. They are read in memory: nothing is
//! extracted, and no script is run.

use std::io::{self, Read};
use std::path::Path;
use std::rc::Rc;

use memchr::memmem;
use zip::ZipArchive;
use zip::result::ZipError;

use super::kind::Format;
use super::named_rule::NamedRule;
use super::source::Unpacking;
use crate::error::{Error, Result, printable};
use crate::host::encoding::read_error;
use crate::rule::{RuleSearch, check_rule_size, in_file, read_rule_text};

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

/// All of `source`, and the memory that it takes once it is opened, unless that is over `limit`.
pub fn read_archive(source: impl Read, limit: u64) -> Result<(Vec<u8>, u64)> {
    /// A buffer doubles as it grows, and the names of entries are held several times.
    const OVERHEAD: u64 = 4;
    /// What an entry's record takes in memory, and how one starts in the archive's directory.
    const ENTRY_BYTES: u64 = 512;
    const ENTRY_START: &[u8] = b"PK\x01\x02";

    let mut data = Vec::new();
    source.take(limit / OVERHEAD + 1).read_to_end(&mut data).map_err(read_error)?;
    let records = memmem::find_iter(&data, ENTRY_START).count() as u64 * ENTRY_BYTES;
    let needed = OVERHEAD * data.len() as u64 + records;
    if needed > limit {
        return Err(Error::Memory { needed, limit });
    }
    data.shrink_to_fit();
    let held = data.len() as u64 + records;
    Ok((data, held))
}

/// An archive, and the name and class of each of its entries. Its clones share them, and can each
/// have an entry open.
#[derive(Clone)]
pub struct Bundle<'a> {
    archive: ZipArchive<io::Cursor<&'a [u8]>>,
    entries: Rc<[(String, Class)]>,
}

impl<'a> Bundle<'a> {
    pub fn new(data: &'a [u8]) -> Result<Self> {
        let archive = ZipArchive::new(io::Cursor::new(data)).map_err(unreadable)?;
        let names = archive.file_names().map(|name| {
            let name = name.map_err(unreadable)?;
            Ok((name.to_string(), Class::of(&name)))
        });
        Ok(Self { entries: names.collect::<Result<_>>()?, archive })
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

    /// Adds to `search` the rule files, from any folder, that `rule` may name. The others are never
    /// unpacked.
    pub fn lend_rules(
        &mut self,
        rule: &NamedRule,
        search: &mut RuleSearch,
        memory: u64,
    ) -> Result<()> {
        let mut total = 0;
        for index in self.of_class(Class::Rule) {
            let file_name = base_name(self.name(index));
            if !file_name.rsplit_once('.').is_some_and(|(stem, _)| rule.may_name(stem)) {
                continue;
            }
            let text = self.open(index).and_then(|file| read_rule_text(file, memory));
            let text = text.map_err(|error| in_file(Path::new(self.name(index)), error))?;
            total += text.len();
            check_rule_size(total, memory)?;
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
