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
        let (pattern, options) = if is_path && is_missing {
            let options = WriteOptions::for_path(path).about("no such file")?;
            lifejump::OutputFile::prepare(path)?;
            session.note(format_args!("{} is a new file", path.display()));
            (Pattern::new(reader.rule().cloned().unwrap_or_default()), options)
        } else {
            let loaded = reader.load(path, session)?;
            // Saving would replace a whole archive by one pattern, or drop a challenge's count.
            if !is_path || !path.is_file() || is_archive(path) || loaded.count.is_some() {
                return Ok((loaded.pattern, None));
            }
            let format = if loaded.format == Format::Apgcode { Format::Rle } else { loaded.format };
            (loaded.pattern, WriteOptions::new(format).gzip(has_extension(path, "gz")))
        };
        let file = Self {
            path: std::path::absolute(path)?,
            options: options.memory(session.memory()),
            pattern: pattern.clone(),
            stamp,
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

    /// Writes `pattern`, unless another program has written the file and it may not `overwrite` that.
    pub fn save(&mut self, pattern: &Pattern, overwrite: bool) -> lifejump::Result<Vec<Event>> {
        if !overwrite && Stamp::of(&self.path) != self.stamp {
            return Ok(vec![Event::ChangedOnDisk]);
        }
        if self.options.loses_rule(pattern) {
            let rule = pattern.rule();
            return Err(Error::Invalid(format!(
                "the file's format cannot name {rule}; export RLE"
            )));
        }
        self.options.save(pattern, &self.path)?;
        self.stamp = Stamp::of(&self.path);
        self.pattern = pattern.clone();
        let losses = self.options.losses(pattern).into_iter().map(Event::note);
        Ok([Event::Saved].into_iter().chain(losses).collect())
    }
}

fn is_archive(path: &Path) -> bool {
    let mut start = [0; 4];
    let read =
        fs::File::open(path).and_then(|mut file| io::Read::read_exact(&mut file, &mut start));
    read.is_ok() && start == *b"PK\x03\x04"
}
