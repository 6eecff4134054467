//! From a FILE argument to a pattern: a path, `-` for standard input, or, where no such file
//! exists, an apgcode.

use std::io;
use std::path::Path;

use lifejump::{Error, Loaded, ReadOptions, Rule, RuleSearch};

use crate::checkpoint;
use crate::failure::{About, Failure, Result};
use crate::flags::RuleFlags;
use crate::session::Session;

/// What messages call a FILE.
pub fn label(file: &Path) -> String {
    if is_stdin(file) { "standard input".into() } else { file.display().to_string() }
}

pub fn is_stdin(file: &Path) -> bool {
    file.as_os_str() == "-"
}

/// Loads patterns as the rule flags say.
pub struct Reader {
    search: RuleSearch,
    rule: Option<Rule>,
}

impl Reader {
    /// Checks the flags. A rule file that `--rule` names may also lie beside `file`.
    pub fn new(flags: &RuleFlags, file: Option<&Path>) -> Result<Self> {
        let mut search = RuleSearch::default().keep_history(flags.keep_history);
        for folder in &flags.rules_dir {
            if !folder.is_dir() {
                return Err(Failure::usage("no such folder")
                    .about(format_args!("--rules-dir {}", folder.display())));
            }
            search = search.folder(folder);
        }
        let search = search.installed();
        let rule = flags.rule.as_ref().map(|text| {
            let beside = file.and_then(Path::parent).filter(|path| !path.as_os_str().is_empty());
            Rule::parse_with(text, &search.clone().folder(beside.unwrap_or(Path::new("."))))
        });
        Ok(Self { rule: rule.transpose().about("--rule")?, search })
    }

    /// The rule that `--rule` names.
    pub fn rule(&self) -> Option<&Rule> {
        self.rule.as_ref()
    }

    /// Loads `file` within the session's memory, and prints the notes that reading it gave.
    pub fn load(&self, file: &Path, session: &Session) -> Result<Loaded> {
        let mut options =
            ReadOptions::default().rules(self.search.clone()).memory(session.memory());
        if let Some(rule) = &self.rule {
            options = options.rule(rule.clone());
        }
        let mut loaded = read(options, file).map_err(|failure| failure.about(label(file)))?;
        loaded.pattern = checkpoint::unmarked(loaded.pattern);
        for note in &loaded.notes {
            session.note(format_args!("{}: {note}", label(file)));
        }
        Ok(loaded)
    }
}

fn read(options: ReadOptions, file: &Path) -> Result<Loaded> {
    let loaded = match file.to_str() {
        Some("-") => options.read(io::stdin().lock()),
        Some(code) if looks_like_apgcode(code) && !file.exists() => options.read(code.as_bytes()),
        _ => options.open(file),
    };
    loaded.map_err(|error| match error {
        Error::Io(error) if error.kind() == io::ErrorKind::NotFound => Failure::from(error)
            .hint("give a pattern file, - for standard input, or an apgcode such as xq4_153"),
        error => Failure::from(error).way_out("no flag raises this limit; use a smaller pattern"),
    })
}

fn looks_like_apgcode(text: &str) -> bool {
    let Some((prefix, cells)) = text.split_once('_') else { return false };
    let number = ["xs", "xp", "xq"].iter().find_map(|kind| prefix.strip_prefix(kind));
    number.is_some_and(|number| !number.is_empty() && number.bytes().all(|b| b.is_ascii_digit()))
        && !cells.contains(['.', '/'])
}
