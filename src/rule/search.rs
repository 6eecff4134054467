//! Finding rule files. A name is only ever one plain file name inside a folder that was given.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs, io};

use super::file::{RuleFile, Table};
use crate::error::{Error, Result, printable};

const MAX_FILE_BYTES: u64 = 64 << 20;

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
    folders: Vec<PathBuf>,
    installed: bool,
    keep_history: bool,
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

    /// Whether a History pattern is always read with its seven states. Otherwise it is read as its
    /// two-state rule, unless it has boundary cells.
    #[must_use]
    pub fn keep_history(self, keep_history: bool) -> Self {
        Self { keep_history, ..self }
    }

    pub(crate) fn keeps_history(&self) -> bool {
        self.keep_history
    }

    /// The folders to look in, in order, with or without those of the rules that come with Golly.
    pub(super) fn folders(&self, with_shipped: bool) -> Vec<PathBuf> {
        let mut folders = self.folders.clone();
        if self.installed {
            let listed = env::var_os("LIFEJUMP_RULES").unwrap_or_default();
            folders.extend(env::split_paths(&listed).filter(|path| !path.as_os_str().is_empty()));
            let personal = env::var_os(PERSONAL.0).map(|base| Path::new(&base).join(PERSONAL.1));
            let shipped = SHIPPED.iter().filter(|_| with_shipped).map(PathBuf::from);
            folders.extend(personal.into_iter().chain(shipped).filter(|path| path.is_dir()));
        }
        folders
    }

    /// The rule called `name`, from the inline text or the first of `folders` that has its file.
    pub(super) fn find(&self, name: &str, folders: &[PathBuf]) -> Result<Option<Table>> {
        if !is_file_name(name) {
            return Ok(None);
        }
        if let Some((text, first_line)) = &self.inline {
            let file = RuleFile { text, first_line: *first_line };
            if file.name() == Some(name) {
                return file.parse().map(Some);
            }
        }
        let Some(path) = locate(name, folders) else { return Ok(None) };
        let parsed = read(&path).and_then(|text| RuleFile { text: &text, first_line: 1 }.parse());
        let mut table = parsed.map_err(|error| in_file(&path, error))?;
        // Foo-1 and Foo-2 may share the colours of Foo-shared.
        if let Some((family, _)) = name.rsplit_once('-').filter(|_| table.colors.is_empty())
            && let Some(path) = locate(&format!("{family}-shared"), folders)
            && let Ok(text) = read(&path)
        {
            table.colors = RuleFile { text: &text, first_line: 1 }.colors(table.diagram.states);
        }
        Ok(Some(table))
    }
}

/// Whether `name` can be the name of a rule file. Such a name cannot lead out of a folder.
pub(super) fn is_file_name(name: &str) -> bool {
    let allowed = |c: char| c.is_alphanumeric() || "-_+.,'&()[]~".contains(c);
    (1..=250).contains(&name.len()) && !name.starts_with('.') && name.chars().all(allowed)
}

fn locate(name: &str, folders: &[PathBuf]) -> Option<PathBuf> {
    folders.iter().map(|folder| folder.join(format!("{name}.rule"))).find(|path| path.is_file())
}

fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::Limit("a rule file's size is limited to 64 MiB".into()));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Names the file in an error. A syntax error becomes plain text, since its line and column are
/// not those of the pattern that named the rule.
fn in_file(path: &Path, error: Error) -> Error {
    let message = format!("{}: {error}", printable(&path.to_string_lossy()));
    match error {
        Error::Io(error) => io::Error::new(error.kind(), message).into(),
        Error::Limit(_) => Error::Limit(message),
        _ => Error::Invalid(message),
    }
}
