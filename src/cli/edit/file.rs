//! FILE, the only file that the editor writes.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use lifejump::editor::{Editor, Event, ServedFile};
use lifejump::{Error, Format, Pattern, WriteOptions};
use sha2::{Digest, Sha256};

use crate::cli::failure::{About, Result};
use crate::cli::input::{self, Reader};
use crate::cli::output::has_extension;
use crate::cli::session::Session;

pub struct EditedFile {
    path: PathBuf,
    options: WriteOptions,
    /// The pattern that was last read or written, and how the file was then.
    pattern: Pattern,
    stamp: Option<Stamp>,
    /// The editor's document that `pattern` belongs to.
    document: u64,
    /// What reading the file said, such as that it has a second pattern. A save would drop that.
    notes: Vec<String>,
}

/// What changes when a file is written.
#[derive(PartialEq)]
struct Stamp {
    bytes: u64,
    modified: SystemTime,
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        Some(Self { bytes: metadata.len(), modified: metadata.modified().ok()? })
    }
}

impl EditedFile {
    /// The pattern that the argument names, and its file, unless that is none to save to.
    pub fn open(
        path: &Path,
        reader: &Reader,
        session: &Session,
    ) -> Result<(Pattern, Option<Self>)> {
        // It is taken first, so that a change while the file is read counts as one.
        let stamp = Stamp::of(path);
        let is_path = !input::is_stdin(path) && input::inline(path).is_none();
        let is_missing = fs::metadata(path).is_err_and(|it| it.kind() == io::ErrorKind::NotFound);
        let (pattern, options, notes) = if is_path && is_missing {
            let options = WriteOptions::for_path(path).about("no such file")?;
            lifejump::OutputFile::prepare(path)?;
            session.note(format_args!("{} is a new file", path.display()));
            (Pattern::new(reader.rule().cloned().unwrap_or_default()), options, Vec::new())
        } else {
            let loaded = reader.load(path, session)?;
            // Saving would replace a whole archive by one pattern, or drop a challenge's count.
            if !is_path || !path.is_file() || is_archive(path) || loaded.count.is_some() {
                return Ok((loaded.pattern, None));
            }
            let format = if loaded.format == Format::Apgcode { Format::Rle } else { loaded.format };
            let options = WriteOptions::new(format).gzip(has_extension(path, "gz"));
            (loaded.pattern, options, loaded.notes)
        };
        let file = Self {
            path: std::path::absolute(path)?,
            options: options.memory(session.memory()),
            pattern: pattern.clone(),
            stamp,
            document: 0,
            notes,
        };
        Ok((pattern, Some(file)))
    }

    pub fn folder(&self) -> PathBuf {
        self.path.parent().unwrap_or(&self.path).into()
    }

    /// A number that depends on the path alone, in every release.
    pub fn key(&self) -> u64 {
        let hash = Sha256::digest(self.path.as_os_str().as_encoded_bytes());
        hash[..8].iter().fold(0, |key, &byte| key << 8 | u64::from(byte))
    }

    pub fn served(&self, editor: &Editor) -> ServedFile {
        ServedFile {
            name: self.path.file_name().unwrap_or_default().to_string_lossy().into(),
            key: format!("{:016x}", self.key()),
            unsaved: !editor.comes_from(&self.pattern),
        }
    }

    /// Writes the editor's pattern, unless something could be lost and it may not `overwrite` that.
    pub fn save(&mut self, editor: &Editor, overwrite: bool) -> lifejump::Result<Vec<Event>> {
        let pattern = editor.pattern();
        if self.options.loses_rule(pattern) {
            let rule = pattern.rule();
            return Err(Error::Invalid(format!(
                "the file's format cannot name {rule}; export RLE"
            )));
        }
        let risks = self.risks(editor);
        if !overwrite && !risks.is_empty() {
            return Ok(vec![Event::NotSaved { risks }]);
        }
        self.options.save(pattern, &self.path)?;
        self.stamp = Stamp::of(&self.path);
        self.pattern = pattern.clone();
        self.document = editor.document();
        self.notes.clear();
        let losses = self.options.losses(pattern).into_iter().map(Event::note);
        Ok([Event::Saved].into_iter().chain(losses).collect())
    }

    /// What a save would lose, in sentences.
    fn risks(&self, editor: &Editor) -> Vec<String> {
        let pattern = editor.pattern();
        let mut risks = Vec::new();
        if Stamp::of(&self.path) != self.stamp {
            risks.push("It has changed on disk.".into());
        }
        for note in &self.notes {
            risks.push(format!("It may hold more than was read: {note}."));
        }
        if editor.document() != self.document && !self.pattern.is_empty() {
            risks.push("Its pattern is not the one that you have opened or restored since.".into());
        }
        if pattern.generation() != editor.start().generation()
            && pattern.generation() != self.pattern.generation()
        {
            risks.push("It would hold a later generation. To save the start, reset first.".into());
        }
        if self.options.loses_comments(pattern) {
            risks.push("Its format has no place for the name and the comments.".into());
        }
        risks
    }
}

fn is_archive(path: &Path) -> bool {
    let mut start = [0; 4];
    let read =
        fs::File::open(path).and_then(|mut file| io::Read::read_exact(&mut file, &mut start));
    read.is_ok() && start == *b"PK\x03\x04"
}
