//! Where results go: standard output or an [`OutputFile`], checked before the work begins.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use lifejump::{Format, OutputFile, Pattern, WriteOptions};

use crate::cli::failure::{Failure, Result};
use crate::cli::flags::{MAX_OUTPUT, OutputFlags};
use crate::cli::session::Session;
use crate::cli::stop;

/// A file, or else standard output.
pub struct Output(Option<OutputFile>);

impl Output {
    pub fn stdout() -> Self {
        Self(None)
    }

    /// Checks that `path` can be written, and leaves it as it is. No path, or `-`, is stdout.
    pub fn prepare(path: Option<&Path>) -> Result<Self> {
        let path = path.filter(|path| !matches!(path.to_str(), Some("-" | "/dev/stdout")));
        Ok(Self(path.map(OutputFile::prepare).transpose()?))
    }

    pub fn is_file(&self) -> bool {
        self.0.as_ref().is_some_and(OutputFile::is_regular)
    }

    /// Whether this leads to the regular file `other`, as standard output can too.
    pub fn is_same_file(&self, other: &Self) -> bool {
        let path = self.0.as_ref().map_or(Path::new("/dev/stdout"), OutputFile::path);
        other.0.as_ref().is_some_and(|other| other.is_at(path))
    }

    /// Refuses a `checkpoint` that the result would replace, for then the command could not resume.
    pub fn check_apart_from(&self, checkpoint: Option<&Path>) -> Result<()> {
        match checkpoint {
            Some(path) if self.is_same_file(&Self::prepare(Some(path))?) => {
                Err(Failure::usage("the result would overwrite the checkpoint")
                    .about(path.display())
                    .hint("give the output and --checkpoint different files"))
            }
            _ => Ok(()),
        }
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
        if let Some(file) = &self.0 {
            return file.write(fill);
        }
        let mut out = BufWriter::with_capacity(1 << 16, Stdout);
        let value = fill(&mut out)?;
        out.flush()?;
        Ok(value)
    }
}

/// Standard output, whose errors say what it is.
pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut out = io::stdout().lock();
        out.write_all(bytes).and_then(|()| out.flush()).map(|()| bytes.len()).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot write standard output: {error}"))
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// An [`Output`] for a pattern, in the format that the flags choose.
pub struct PatternOutput {
    output: Output,
    format: Format,
    options: WriteOptions,
    /// The user chose the format.
    chosen: bool,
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
        let format = chosen.unwrap_or(default);
        let options = WriteOptions::new(format)
            .gzip(path.is_some_and(|path| has_extension(path, "gz")))
            .max_bytes(flags.max_output.unwrap_or(MAX_OUTPUT));
        Ok(Self { output: Output::prepare(path)?, format, options, chosen: chosen.is_some() })
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn check_apart_from(&self, checkpoint: &Path) -> Result<()> {
        self.output.check_apart_from(Some(checkpoint))
    }

    pub fn write(&self, pattern: &Pattern, session: &Session) -> Result<()> {
        let options = session.memory_if_known().into_iter();
        let options =
            options.fold(self.options.clone().context(session.context()), WriteOptions::memory);
        self.output.write(|out| {
            let written = options.export(pattern, out);
            written.map_err(|error| Failure::from(error).way_out(self.ways_out()))
        })?;
        let file = self.output.0.as_ref().filter(|file| file.is_regular());
        if let (false, Some(file)) = (self.chosen, file) {
            let (name, format) = (file.path().display(), self.format);
            session.note(format_args!(
                "{name} names no format, so it holds {format}; end it in .rle or .mc, or give --to"
            ));
        }
        if self.chosen || file.is_some() {
            options.losses(pattern).iter().for_each(|loss| session.note(loss));
        }
        Ok(())
    }

    fn ways_out(&self) -> String {
        let smaller = match self.format {
            Format::Macrocell | Format::Apgcode => "",
            Format::Rle => "--to mc for a smaller format, ",
            _ => "--to rle or --to mc for a smaller format, ",
        };
        format!(
            "use `lifejump run` with {smaller}--window X,Y,W,H for a part, or a larger \
             --max-output; `lifejump render` draws a pattern of any size"
        )
    }
}
