//! From a FILE argument to a pattern: a path, `-` for standard input, or, where no such file
//! exists, an apgcode or RLE.

use std::io;
use std::path::Path;

use lifejump::{Checkpoint, Error, List, Loaded, ReadOptions, Rule, RuleSearch};

use crate::cli::failure::{About, Failure, Result};
use crate::cli::flags::{CheckpointFlags, CountFlags, RuleFlags};
use crate::cli::session::Session;

const LIST_HINT: &str = "; `info --each`, `identify --each` and `search --from` read them all";

/// What messages call a FILE.
pub fn label(file: &Path) -> String {
    const LONGEST: usize = 40;
    match inline(file) {
        _ if is_stdin(file) => "standard input".into(),
        Some(text) if text.chars().count() > LONGEST => {
            text.chars().take(LONGEST).chain("...".chars()).collect()
        }
        _ => file.display().to_string(),
    }
}

pub fn check_stdin_is_read_once(files: impl IntoIterator<Item: AsRef<Path>>) -> Result<()> {
    match files.into_iter().filter(|file| is_stdin(file.as_ref())).count() {
        0 | 1 => Ok(()),
        _ => Err(Failure::usage("standard input (-) can be read only once")),
    }
}

pub fn is_stdin(file: &Path) -> bool {
    file.as_os_str() == "-"
}

/// Loads patterns as the rule flags say.
pub struct Reader {
    search: RuleSearch,
    rule: Option<Rule>,
    implies_marks: bool,
}

impl Reader {
    /// Checks the flags. A rule file that `--rule` names may also lie beside `file`.
    pub fn new(flags: &RuleFlags, file: Option<&Path>) -> Result<Self> {
        let RuleFlags { keep_history, implies_marks, .. } = *flags;
        let mut search = RuleSearch::default().keep_history(keep_history || implies_marks);
        for folder in &flags.rules_dir {
            if !folder.is_dir() {
                return Err(Failure::usage("no such folder")
                    .about(format_args!("--rules-dir {}", folder.display())));
            }
            search = search.folder(folder);
        }
        let search = search.installed().missing_hint("name its folder with --rules-dir");
        let rule = flags.rule.as_ref().map(|text| {
            let beside = file.filter(|file| inline(file).is_none()).and_then(Path::parent);
            let beside = beside.filter(|path| !path.as_os_str().is_empty());
            Rule::parse_with(text, &search.clone().folder(beside.unwrap_or(Path::new("."))))
        });
        Ok(Self { rule: rule.transpose().about("--rule")?, search, implies_marks })
    }

    /// The same reader, as if `--rule` named `rule`.
    pub fn under(&self, rule: Rule) -> Self {
        Self { search: self.search.clone(), rule: Some(rule), ..*self }
    }

    /// Where rule files are looked for.
    pub fn rules(&self) -> &RuleSearch {
        &self.search
    }

    /// The rule that `--rule` names.
    pub fn rule(&self) -> Option<&Rule> {
        self.rule.as_ref()
    }

    fn options(&self, session: &Session) -> ReadOptions {
        let options = ReadOptions::default()
            .rules(self.search.clone())
            .context(session.context())
            .memory(session.memory());
        self.rule.iter().cloned().fold(options, ReadOptions::rule)
    }

    /// What opens `file` as a list.
    pub fn list(
        &self,
        file: &Path,
        session: &Session,
    ) -> impl Fn() -> lifejump::Result<List> + use<> {
        let options = self.options(session);
        let file = file.to_owned();
        move || match inline(&file) {
            Some(text) => options.read_list(io::Cursor::new(text.to_owned())),
            None if is_stdin(&file) => options.read_list(io::stdin()),
            None => options.open_list(&file),
        }
    }

    /// Loads `file` within the session's memory, and prints the notes that reading it gave.
    pub fn load(&self, file: &Path, session: &Session) -> Result<Loaded> {
        let options = self.options(session);
        let loaded = read(options, file).map_err(|failure| failure.about(label(file)))?;
        Ok(self.checked(loaded, || label(file), session))
    }

    /// `loaded` without the marks of a checkpoint, after its notes are printed under `label`.
    pub fn checked(
        &self,
        mut loaded: Loaded,
        label: impl Fn() -> String,
        session: &Session,
    ) -> Loaded {
        // Another rule can change the states, and so can what a note tells of, such as dropped marks.
        let is_as_stored = self.rule.is_none() && loaded.notes.is_empty();
        if is_as_stored && Checkpoint::is_altered(&loaded.pattern) {
            loaded.notes.push("this checkpoint is damaged or edited: its checksum is wrong".into());
        }
        loaded.pattern = Checkpoint::unmarked(loaded.pattern);
        for note in &loaded.notes {
            let hint = if note.starts_with("only the first") { LIST_HINT } else { "" };
            session.note(format_args!("{}: {note}{hint}", label()));
        }
        loaded
    }

    /// Loads `file`, and advances it as the flags say.
    pub fn load_advanced(
        &self,
        file: &Path,
        count: &CountFlags,
        checkpoint: &CheckpointFlags,
        session: &Session,
    ) -> Result<Loaded> {
        self.advanced(self.load(file, session)?, &label(file), count, checkpoint, session)
    }

    /// `loaded`, which messages call `label`, advanced as the flags say.
    pub fn advanced(
        &self,
        mut loaded: Loaded,
        label: &str,
        count: &CountFlags,
        checkpoint: &CheckpointFlags,
        session: &Session,
    ) -> Result<Loaded> {
        let count = count.count(&loaded).about(label)?.unwrap_or_default();
        let checkpoint =
            CheckpointFlags { marks_optional: self.implies_marks, ..checkpoint.clone() };
        loaded.pattern = session.advance(loaded.pattern, &count, &checkpoint).about(label)?;
        Ok(loaded)
    }
}

fn read(options: ReadOptions, file: &Path) -> Result<Loaded> {
    let loaded = match inline(file) {
        // In a file, one row of lettered states could be a picture. An end of row tells it from one.
        Some(text) if !text.contains(['$', '\n']) && text.contains(char::is_uppercase) => {
            options.read(text.replacen('!', "$!", 1).as_bytes())
        }
        Some(text) => options.read(text.as_bytes()),
        None if is_stdin(file) => options.read(io::stdin().lock()),
        None => options.open(file),
    };
    loaded.map_err(|error| match error {
        Error::Io(error) if error.kind() == io::ErrorKind::NotFound => Failure::from(error)
            .hint("give a file, - for standard input, an apgcode (xq4_153) or RLE ('bo$2bo$3o!')"),
        error => Failure::from(error).way_out("no flag raises this limit; use a smaller pattern"),
    })
}

/// The argument, if it is a pattern itself and not the name of one.
pub fn inline(file: &Path) -> Option<&str> {
    file.to_str()
        .filter(|text| (looks_like_apgcode(text) || looks_like_rle(text)) && !file.exists())
}

/// A missing file must be reported as one, so RLE needs a sign that names do not have.
fn looks_like_rle(text: &str) -> bool {
    let is_tag = |c| matches!(c, '0'..='9' | 'b' | 'o' | '$');
    text.trim_end().ends_with('!')
        || (text.contains('$') && text.trim().chars().all(is_tag))
        || text.lines().any(|line| line.replace(' ', "").starts_with("x="))
}

fn looks_like_apgcode(text: &str) -> bool {
    let Some((prefix, cells)) = text.split_once('_') else { return false };
    let number = ["xs", "xp", "xq"].iter().find_map(|kind| prefix.strip_prefix(kind));
    number.is_some_and(|number| !number.is_empty() && number.bytes().all(|b| b.is_ascii_digit()))
        && !cells.contains(['.', '/'])
}
