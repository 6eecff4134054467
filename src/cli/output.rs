//! Where results go: standard output, a device or pipe, or a file that is replaced atomically.
//!
//! A file is written under a temporary name beside its target, synced, and renamed. Whenever the
//! process dies, the target is either the whole old file or the whole new one.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use lifejump::{Format, IdentifyOptions, Pattern, WriteOptions};

use crate::failure::{About, Failure, Result};
use crate::flags::{MAX_OUTPUT, OutputFlags};
use crate::session::Session;
use crate::stop;

/// A place to write that was checked before the work began.
pub struct Output {
    label: String,
    target: Target,
}

enum Target {
    Stdout,
    /// A device or pipe, which is written in place.
    Stream(PathBuf),
    /// A regular file, present or not, with links followed.
    File(PathBuf),
}

impl Output {
    pub fn stdout() -> Self {
        Self { label: "standard output".into(), target: Target::Stdout }
    }

    /// Checks that `path` can be written, and leaves it as it is. No path, or `-`, is stdout.
    pub fn prepare(path: Option<&Path>) -> Result<Self> {
        let path = path.filter(|path| !matches!(path.to_str(), Some("-" | "/dev/stdout")));
        let Some(path) = path else { return Ok(Self::stdout()) };
        let label = path.display().to_string();
        let target = Target::check(path).about(format_args!("cannot write {label}"))?;
        Ok(Self { label, target })
    }

    pub fn is_file(&self) -> bool {
        matches!(self.target, Target::File(_))
    }

    /// Whether both are the same regular file, which need not exist yet.
    pub fn is_same_file(&self, other: &Self) -> bool {
        let place = |output: &Self| match &output.target {
            Target::File(path) => Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)),
            _ => None,
        };
        place(self).is_some_and(|ours| Some(ours) == place(other))
    }

    /// Writes what `fill` gives, buffered. If it fails or the process is asked to stop, a file is
    /// left as it was.
    pub fn write<T>(&self, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
        self.write_even_if_stopping(|out| {
            let value = fill(out)?;
            if self.is_file() {
                stop::check()?;
            }
            Ok(value)
        })
    }

    pub fn write_even_if_stopping<T>(
        &self,
        fill: impl FnOnce(&mut dyn Write) -> Result<T>,
    ) -> Result<T> {
        match &self.target {
            Target::Stdout => self.buffered(io::stdout(), fill),
            Target::Stream(path) => {
                self.buffered(OpenOptions::new().append(true).open(path).about(&self.label)?, fill)
            }
            Target::File(path) => {
                let temporary = Temporary::beside(path).about(&self.label)?;
                let value = self.buffered(&temporary.file, fill)?;
                temporary.replace(path).about(&self.label)?;
                Ok(value)
            }
        }
    }

    fn buffered<T>(
        &self,
        inner: impl Write,
        fill: impl FnOnce(&mut dyn Write) -> Result<T>,
    ) -> Result<T> {
        let mut out = BufWriter::with_capacity(1 << 16, Named { inner, label: &self.label });
        let value = fill(&mut out)?;
        out.flush()?;
        Ok(value)
    }
}

/// A writer whose errors say what it is, however many layers they pass through.
struct Named<'a, W> {
    inner: W,
    label: &'a str,
}

impl<W> Named<'_, W> {
    fn name(&self, error: io::Error) -> io::Error {
        let label = lifejump::printable(self.label);
        io::Error::new(error.kind(), format!("cannot write {label}: {error}"))
    }
}

impl<W: Write> Write for Named<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner.write(bytes).map_err(|error| self.name(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush().map_err(|error| self.name(error))
    }
}

impl Target {
    fn check(path: &Path) -> Result<Self> {
        // These name something already open, even when that is a regular file.
        let open_already = ["/dev/stderr", "/dev/fd", "/proc"].iter().any(|p| path.starts_with(p));
        let folder = || Failure::usage("it is a folder").hint("give the name of a file");
        match fs::metadata(path) {
            Ok(found) if found.is_dir() => return Err(folder()),
            Ok(found) if !found.is_file() || open_already => return Ok(Self::Stream(path.into())),
            // Renaming would get round a file's being read-only.
            Ok(_) => drop(OpenOptions::new().write(true).open(path)?),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
            Err(_) if path.to_string_lossy().ends_with(std::path::is_separator) => {
                return Err(folder());
            }
            Err(_) => {}
        }
        // A loop of links has failed above.
        let mut path = std::path::absolute(path)?;
        while let Ok(link) = fs::read_link(&path) {
            path.pop();
            path.push(link);
        }
        Temporary::beside(&path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Failure::usage("its folder does not exist")
                .hint("create the folder, or give another path"),
            _ => error.into(),
        })?;
        Ok(Self::File(path))
    }
}

/// A file that is removed when dropped or when the process exits, unless it was renamed.
struct Temporary {
    file: File,
    path: PathBuf,
}

impl Temporary {
    fn beside(target: &Path) -> io::Result<Self> {
        let mut listed = stop::temporary_files();
        // Opened here so that it gets an ordinary file's permissions, not a private one's.
        let (file, path) = tempfile::Builder::new()
            .prefix(".lifejump-")
            .suffix(".tmp")
            .make_in(target.parent().unwrap_or(target), |path| File::create_new(path))?
            .keep()?;
        listed.push(path.clone());
        drop(listed);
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
        let mut listed = stop::temporary_files();
        let _ = fs::remove_file(&self.path);
        listed.retain(|path| *path != self.path);
    }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

pub fn is_gzip(path: &Path) -> bool {
    has_extension(path, "gz")
}

/// An [`Output`] for a pattern, in the format that the flags choose.
pub struct PatternOutput {
    output: Output,
    format: Format,
    /// The user chose the format, and so is told what it loses.
    chosen: bool,
    gzip: bool,
    max_bytes: u64,
}

impl PatternOutput {
    /// Checks the flags and the path. `default` is the format if nothing names one.
    pub fn prepare(flags: &OutputFlags, default: Format) -> Result<Self> {
        let path = flags.output.as_deref();
        let chosen = flags.to.or_else(|| path.and_then(Format::from_path));
        if let (None, Some(path)) = (chosen, path)
            && ["png", "gif", "svg"].iter().any(|extension| has_extension(path, extension))
        {
            return Err(Failure::usage("this command writes patterns, not pictures")
                .about(path.display())
                .hint("use `lifejump render`"));
        }
        Ok(Self {
            output: Output::prepare(path)?,
            format: chosen.unwrap_or(default),
            chosen: chosen.is_some(),
            gzip: path.is_some_and(is_gzip),
            max_bytes: flags.max_output.unwrap_or(MAX_OUTPUT),
        })
    }

    /// Refuses a `checkpoint` that the result would replace, for then the command could not resume.
    pub fn check_apart_from(&self, checkpoint: &Path) -> Result<()> {
        if self.output.is_same_file(&Output::prepare(Some(checkpoint))?) {
            return Err(Failure::usage("the result would overwrite the checkpoint")
                .about(checkpoint.display())
                .hint("give -o and --checkpoint different files"));
        }
        Ok(())
    }

    pub fn write(&self, pattern: &Pattern, session: &Session) -> Result<()> {
        let mut options = WriteOptions::new(self.format).gzip(self.gzip).max_bytes(self.max_bytes);
        if let Some(memory) = session.memory_if_known() {
            options = options.memory(memory);
        }
        match self.format {
            Format::Apgcode => self.write_line(&apgcode(pattern, session)?),
            _ => self.output.write(|out| {
                options.write(pattern, out).map_err(|e| Failure::from(e).way_out(self.ways_out()))
            }),
        }?;
        if self.chosen {
            options.losses(pattern).iter().for_each(|loss| session.note(loss));
        }
        Ok(())
    }

    fn write_line(&self, line: &str) -> Result<()> {
        if line.len() as u64 >= self.max_bytes {
            let cause = format!("the output is {} bytes, over the limit", line.len() + 1);
            return Err(Failure::limit(cause).hint("raise --max-output"));
        }
        self.output.write(|out| {
            if !self.gzip {
                return Ok(writeln!(out, "{line}")?);
            }
            let mut encoder = GzEncoder::new(out, Compression::default());
            writeln!(encoder, "{line}")?;
            Ok(encoder.try_finish()?)
        })
    }

    fn ways_out(&self) -> String {
        let smaller = match self.format {
            Format::Macrocell => "",
            Format::Rle => "--to mc for a smaller format, ",
            _ => "--to rle or --to mc for a smaller format, ",
        };
        format!(
            "use `lifejump run` with {smaller}--window X,Y,W,H for a part, or a larger \
             --max-output; `lifejump render` draws a pattern of any size"
        )
    }
}

/// An apgcode depends on the period, so unlike the other formats it takes a search.
fn apgcode(pattern: &Pattern, session: &Session) -> Result<String> {
    let identity = IdentifyOptions::default().limits(session.limits()).identify(pattern)?;
    identity.apgcode.ok_or_else(|| {
        Failure::usage(format!(
            "an apgcode is for a two-state still life, oscillator or spaceship of moderate size, \
             and this pattern's kind is `{}`",
            identity.kind
        ))
        .hint("`lifejump identify` tells what it becomes; --to rle holds any pattern")
    })
}
