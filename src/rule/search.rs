//! Finding rule files. A name is only ever one plain file name inside a folder that was given.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::diagram::Table;
use super::file::RuleFile;
use crate::error::{Error, FileError, Result, printable};
use crate::host::encoding::{decoded, read_error};
use crate::host::file::{is_file, is_folder, open};
use crate::host::limits::Limits;
use crate::host::system;
use crate::host::text::{check_text_fits, text_room};

/// The most text that one rule file may hold.
const MAX_RULE_BYTES: usize = 64 << 20;

/// The endings of rule files, in the order in which they are tried, each with the heading that such
/// a file leaves out.
const ENDINGS: [(&str, &str); 3] = [("rule", ""), ("table", "@TABLE\n"), ("tree", "@TREE\n")];

/// Where a packaged Golly keeps the rules that come with it.
const SHIPPED: [&str; 2] = ["/usr/local/share/golly/Rules", "/usr/share/golly/Rules"];

/// Where Golly keeps a user's own rules: a variable, and a path below its value.
const PERSONAL: (&str, &str) = if cfg!(windows) {
    ("APPDATA", "Golly/Rules")
} else if cfg!(target_os = "macos") {
    ("HOME", "Library/Application Support/Golly/Rules")
} else {
    ("HOME", ".golly/Rules")
};

/// Where [`Rule::parse_with`](crate::Rule::parse_with) looks for `NAME.rule` when a rule is given
/// by name. The default looks nowhere, so only notation and built-in names are understood.
///
/// ```
/// use lifejump::{Rule, RuleSearch};
///
/// let search = RuleSearch::default().folder("my-rules").installed();
/// assert_eq!(Rule::parse_with("WireWorld", &search)?.states(), 4);
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct RuleSearch {
    inline: Option<(Arc<str>, u64)>,
    /// The rule files of an archive: the name of each, and its text.
    bundled: Vec<(String, Arc<str>)>,
    folders: Vec<PathBuf>,
    installed: bool,
    keep_history: bool,
    hint: Option<String>,
    /// What reading and compiling a rule file may take, if that is less than the process has left.
    memory: Option<u64>,
}

/// What the files for one name say.
#[derive(Default)]
pub(super) struct Found {
    /// Whether there is any such file.
    pub any: bool,
    pub table: Option<Table>,
    /// The text of the first that has colours.
    pub colors: Option<String>,
    /// The text of the last that was read, under its `@RULE` line.
    pub text: Option<Arc<str>>,
    /// Whether that came with the pattern.
    pub embedded: bool,
    /// What compiling one of the files may take.
    memory: u64,
}

impl Found {
    /// Takes what is still missing from `file`, and tells whether the rule is now defined.
    fn take(&mut self, file: RuleFile) -> Result<bool> {
        self.any = true;
        self.table = file.table(self.memory)?;
        if self.colors.is_none() && file.has_colors() {
            self.colors = Some(file.text.into());
        }
        Ok(self.table.is_some())
    }

    /// The same for the `text` of a file of the rule `name`, which leaves out `heading`.
    fn take_file(&mut self, name: &str, heading: &str, text: &str) -> Result<bool> {
        let text =
            if heading.is_empty() { Cow::from(text) } else { [heading, text].concat().into() };
        let file = RuleFile { text: &text, first_line: heading.is_empty().into() };
        self.text = Some(file.under_name(name).into());
        self.take(file)
    }
}

impl RuleSearch {
    /// Also looks in this folder, after those that were added before it.
    #[must_use]
    pub fn folder(mut self, path: impl Into<PathBuf>) -> Self {
        self.folders.push(path.into());
        self
    }

    /// Also looks, last, in the folders that `LIFEJUMP_RULES` lists and in those of an installed
    /// Golly.
    #[must_use]
    pub fn installed(self) -> Self {
        Self { installed: true, ..self }
    }

    /// Looks first at this text of a rule file, which starts with `@RULE name`. Errors count its
    /// lines from `first_line`.
    #[must_use]
    pub fn inline(self, text: impl AsRef<str>, first_line: u64) -> Self {
        Self { inline: Some((text.as_ref().into(), first_line)), ..self }
    }

    /// Whether a History, Super or Investigator pattern is always read with all its states.
    /// Otherwise it is read as its two-state rule, unless its marks change how it evolves.
    #[must_use]
    pub fn keep_history(self, keep_history: bool) -> Self {
        Self { keep_history, ..self }
    }

    /// Ends the error for a rule file that is not found with `hint`, which tells how a user of your
    /// program names a folder.
    #[must_use]
    pub fn missing_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Fails with [`Error::Memory`] before a rule file takes more than `bytes`.
    pub(crate) fn memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// Also looks, before any folder, at a file of an archive.
    pub(crate) fn bundle(&mut self, file_name: &str, text: &str) {
        self.bundled.push((file_name.into(), text.into()));
    }

    /// Whether `file_name` ends like that of a rule file.
    pub(crate) fn is_rule_file(file_name: &str) -> bool {
        let ending = file_name.rsplit_once('.').map(|(_, ending)| ending);
        ENDINGS.iter().any(|(known, _)| Some(*known) == ending)
    }

    pub(crate) fn keeps_history(&self) -> bool {
        self.keep_history
    }

    /// Whether the inline text has a section for the rule called `name`.
    pub(crate) fn has_inline(&self, name: &str) -> bool {
        self.inline_file(name).is_some()
    }

    fn inline_file(&self, name: &str) -> Option<RuleFile<'_>> {
        let (text, first_line) = self.inline.as_ref().filter(|_| printable(name) == name)?;
        let mut files = RuleFile { text, first_line: *first_line }.rules();
        files.find(|file| file.name().is_some_and(|own| file_stem(own) == file_stem(name)))
    }

    /// The folders to look in, in order, with or without those of the rules that come with Golly.
    pub(super) fn folders(&self, with_shipped: bool) -> Vec<PathBuf> {
        let mut folders = self.folders.clone();
        if self.installed {
            folders.extend(system::paths_in("LIFEJUMP_RULES"));
            let (variable, below) = PERSONAL;
            let mut of_golly =
                Vec::from_iter(system::path_in(variable).map(|base| base.join(below)));
            if with_shipped {
                of_golly.extend(SHIPPED.map(PathBuf::from));
            }
            folders.extend(of_golly.into_iter().filter(|path| is_folder(path)));
        }
        folders
    }

    /// Reads the files for the rule called `name` until one defines it: the inline text, those of
    /// an archive, and those in `folders`.
    pub(super) fn find(&self, name: &str, folders: &[PathBuf]) -> Result<Found> {
        let memory = Limits::default().memory(self.memory.unwrap_or(u64::MAX)).memory_left();
        let mut found = Found { memory, ..Found::default() };
        if let Some(file) = self.inline_file(name) {
            (found.text, found.embedded) =
                (self.inline.as_ref().map(|(text, _)| text.clone()), true);
            if found.take(file)? {
                return Ok(found);
            }
        }
        let stem = file_stem(name);
        if !is_file_name(&stem) {
            return Ok(found);
        }
        for (ending, heading) in ENDINGS {
            let file_name = format!("{stem}.{ending}");
            if let Some((_, text)) = self.bundled.iter().find(|(own, _)| *own == file_name) {
                found.embedded = true;
                let defines = found.take_file(name, heading, text);
                if defines.map_err(|error| in_file(Path::new(&file_name), error))? {
                    return Ok(found);
                }
            }
        }
        let files = folders.iter().flat_map(|folder| {
            ENDINGS.map(|(ending, heading)| (folder.join(format!("{stem}.{ending}")), heading))
        });
        for (path, heading) in files.filter(|(path, _)| is_file(path)) {
            found.embedded = false;
            let defines =
                read(&path, memory).and_then(|text| found.take_file(name, heading, &text));
            if defines.map_err(|error| in_file(&path, error))? {
                break;
            }
        }
        // Foo-1 and Foo-2 may share the colours of Foo-shared.
        if let Some((family, _)) = stem.rsplit_once('-').filter(|_| found.colors.is_none()) {
            let mut paths = folders.iter().map(|dir| dir.join(format!("{family}-shared.rule")));
            found.colors =
                paths.find(|path| is_file(path)).and_then(|path| read(&path, memory).ok());
        }
        Ok(found)
    }

    /// The cause to give when no file defines `name`, though there may be `any` of that name.
    pub(super) fn why_unknown(&self, name: &str, folders: &[PathBuf], any: bool) -> String {
        let shown = |folder: &PathBuf| match folder.to_string_lossy() {
            path if path.is_empty() => ".".into(),
            path => path.into_owned(),
        };
        let (stem, folders) =
            (file_stem(name), Vec::from_iter(folders.iter().map(shown)).join(", "));
        let hint = self.hint.as_ref().map_or(String::new(), |hint| format!(", or {hint}"));
        let advice = self.hint.as_ref().map_or(String::new(), |hint| format!("; {hint}"));
        let cause = if any {
            "its rule file has no @TABLE or @TREE section".into()
        } else if !is_file_name(&stem) {
            "it is neither notation, such as B3/S23, nor a plain name".into()
        } else if folders.is_empty() {
            format!("it is not built in, and there is no folder to look for {stem}.rule in{advice}")
        } else {
            format!("there is no {stem}.rule in {folders}; put it in one of them{hint}")
        };
        format!("unknown rule: {cause}")
    }
}

/// As in Golly, the file of a rule has `_` for each slash in its name.
pub(crate) fn file_stem(name: &str) -> String {
    name.replace(['/', '\\'], "_")
}

/// Whether `stem` can start the name of a rule file. Such a name cannot lead out of a folder.
fn is_file_name(stem: &str) -> bool {
    let allowed = |c: char| c.is_alphanumeric() || "-_+.,'&()[]~@".contains(c);
    (1..=248).contains(&stem.len()) && !stem.starts_with('.') && stem.chars().all(allowed)
}

/// Fails if a rule file of `bytes` is past the limit, or too large to read within `memory`.
pub(crate) fn check_rule_size(bytes: usize, memory: u64) -> Result<()> {
    if bytes > MAX_RULE_BYTES {
        let limit = MAX_RULE_BYTES >> 20;
        return Err(Error::Limit(format!("the rule file is past the limit of {limit} MiB")));
    }
    check_text_fits(bytes, memory)
}

/// The text of a rule file, read within `memory`.
pub(crate) fn read_rule_text(source: impl Read, memory: u64) -> Result<String> {
    let room = text_room(memory).min(MAX_RULE_BYTES);
    let mut source = decoded(source).take(room as u64 + 1);
    let mut text = Vec::new();
    source.read_to_end(&mut text).map_err(read_error)?;
    // What does not fit is only counted, so that the error can say how much memory it needs.
    source.set_limit((MAX_RULE_BYTES - room) as u64);
    let more = io::copy(&mut source, &mut io::sink()).map_err(read_error)?;
    check_rule_size(text.len() + more as usize, memory)?;
    String::from_utf8(text).map_err(|error| Error::Invalid(error.to_string()))
}

fn read(path: &Path, memory: u64) -> Result<String> {
    read_rule_text(open(path)?, memory)
}

/// Names the file in an error. A syntax error becomes plain text, since its line and column are
/// not those of the pattern that named the rule.
pub(crate) fn in_file(path: &Path, error: Error) -> Error {
    let message = format!("{}: {error}", printable(&path.to_string_lossy()));
    match error {
        Error::Io(error) => FileError::reading(path, error).into(),
        Error::Limit(_) => Error::Limit(message),
        Error::Syntax(_) | Error::Invalid(_) => Error::Invalid(message),
        other => other,
    }
}
