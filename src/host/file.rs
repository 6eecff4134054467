//! Files, which are replaced atomically.
//!
//! A file is written under a temporary name beside its target, synced, and renamed. Whenever the
//! process dies, the target is either the whole old file or the whole new one.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::{Duration, Instant};

use super::fork::PerProcess;
use crate::error::{FileError, Result};

/// The bytes of the file at `path`, without a buffer.
pub fn open(path: &Path) -> io::Result<impl Read + use<>> {
    File::open(path)
}

/// Whether `path` leads to a regular file.
pub fn is_file(path: &Path) -> bool {
    path.is_file()
}

/// Whether `path` leads to a folder.
pub fn is_folder(path: &Path) -> bool {
    path.is_dir()
}

/// Whether `path` leads to a file that is not empty.
pub fn has_content(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.len() > 0)
}

/// The temporary files that exist.
static UNFINISHED: PerProcess<Mutex<Vec<PathBuf>>> = PerProcess::new();
/// Whether they were abandoned, so that no more may be made.
static IS_ABANDONED: AtomicBool = AtomicBool::new(false);

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.get().lock().unwrap_or_else(PoisonError::into_inner)
}

/// A path that was found to be writable before the work began, and is written whole or not at all.
///
/// The file keeps its permissions, and a symbolic link to it is followed. A device or a pipe is
/// written in place.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("answer.txt");
/// let file = lifejump::OutputFile::prepare(&path)?;
/// file.write(|out| writeln!(out, "633"))?;
/// assert_eq!(std::fs::read_to_string(path)?, "633\n");
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct OutputFile {
    path: PathBuf,
    /// The regular file, present or not, with links followed. `None` for a device or a pipe.
    target: Option<PathBuf>,
}

impl OutputFile {
    /// Checks that `path` can be written, and leaves it as it is.
    ///
    /// # Errors
    /// [`Error::Io`](crate::Error::Io) if it cannot. Like all errors of this type, it names the path.
    pub fn prepare(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let target = checked_target(path).map_err(|error| FileError::writing(path, error))?;
        Ok(Self { path: path.into(), target })
    }

    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it is a regular file, and so replaced atomically.
    pub fn is_regular(&self) -> bool {
        self.target.is_some()
    }

    /// Whether `path` leads to this regular file, which need not exist yet.
    pub fn is_at(&self, path: impl AsRef<Path>) -> bool {
        let place = |path: &Path| {
            let path = with_links_followed(path).ok()?;
            Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
        };
        self.target.as_deref().and_then(place).is_some_and(|own| Some(own) == place(path.as_ref()))
    }

    /// Writes what `fill` gives, buffered. If it fails, a regular file is left as it was.
    pub fn write<T, E: From<io::Error>>(
        &self,
        fill: impl FnOnce(&mut dyn Write) -> Result<T, E>,
    ) -> Result<T, E> {
        let named = |error| FileError::writing(&self.path, error);
        let fill = |file: &File| -> Result<T, E> {
            let mut out = BufWriter::with_capacity(1 << 16, Named { file, path: &self.path });
            let value = fill(&mut out)?;
            out.flush()?;
            Ok(value)
        };
        let Some(target) = &self.target else {
            return fill(&OpenOptions::new().append(true).open(&self.path).map_err(named)?);
        };
        let temporary = Temporary::beside(target).map_err(named)?;
        let value = fill(&temporary.file)?;
        temporary.replace(target).map_err(named)?;
        Ok(value)
    }

    /// For a process that is about to exit while other threads may be writing: removes their
    /// temporary files. Those writes fail, and so do all later ones.
    pub fn abandon_all() {
        IS_ABANDONED.store(true, SeqCst);
        let Some(listed) = UNFINISHED.existing() else { return };
        // This very thread holds the lock if it was refused memory while it made such a file.
        let start = Instant::now();
        while let Err(TryLockError::WouldBlock) = listed.try_lock() {
            if start.elapsed() > Duration::from_secs(1) {
                return;
            }
            std::thread::yield_now();
        }
        for path in unfinished().drain(..) {
            let _ = fs::remove_file(path);
        }
    }
}

fn checked_target(path: &Path) -> io::Result<Option<PathBuf>> {
    // These name something already open, even when that is a regular file.
    let open_already = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"];
    let open_already = open_already.iter().any(|start| path.starts_with(start));
    let folder = || Err(io::Error::new(ErrorKind::IsADirectory, "it is a folder"));
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => return folder(),
        Ok(found) if !found.is_file() || open_already => return Ok(None),
        // Renaming would get round a file's being read-only.
        Ok(_) => drop(OpenOptions::new().write(true).open(path)?),
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        Err(_) if path.to_string_lossy().ends_with(std::path::is_separator) => return folder(),
        Err(_) => {}
    }
    let target = with_links_followed(path)?;
    match Temporary::beside(&target) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            Err(io::Error::new(error.kind(), "its folder does not exist"))
        }
        trial => trial.map(|_| Some(target)),
    }
}

/// Unlike `canonicalize`, this follows a link to a file that does not exist yet.
fn with_links_followed(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(link) = fs::read_link(&path) else { break };
        path.pop();
        path.push(link);
    }
    Ok(path)
}

/// A file whose errors say which it is, however many layers they pass through.
struct Named<'a> {
    file: &'a File,
    path: &'a Path,
}

impl Write for Named<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| FileError::writing(self.path, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A file that is removed when dropped or abandoned, unless it was renamed.
struct Temporary {
    file: File,
    path: PathBuf,
}

impl Temporary {
    fn beside(target: &Path) -> io::Result<Self> {
        // It is created and listed under one lock, so that abandoning cannot miss it.
        let mut unfinished = unfinished();
        if IS_ABANDONED.load(SeqCst) {
            return Err(io::Error::other("the process is ending"));
        }
        // Opened here so that it gets an ordinary file's permissions, not a private one's.
        let (file, path) = tempfile::Builder::new()
            .prefix(".lifejump-")
            .suffix(".tmp")
            .make_in(target.parent().unwrap_or(target), |path| File::create_new(path))?
            .keep()?;
        unfinished.push(path.clone());
        drop(unfinished);
        if let Ok(old) = fs::metadata(target) {
            // Some file systems have no permissions to keep.
            let _ = file.set_permissions(old.permissions());
        }
        Ok(Self { file, path })
    }

    fn replace(self, target: &Path) -> io::Result<()> {
        self.file.sync_all()?;
        fs::rename(&self.path, target)?;
        // Makes the new name last through a power cut, where folders can be synced.
        let _ = File::open(target.parent().unwrap_or(target)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
        unfinished().retain(|path| *path != self.path);
    }
}
