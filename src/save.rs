//! Saving a pattern to a path, atomically and in any format.
//!
//! This lies above the analysis because one format does: an apgcode depends on the period.

use std::io::Write;
use std::path::Path;

use crate::analysis::IdentifyOptions;
use crate::context::Context;
use crate::error::{Error, Result, printable};
use crate::format::{Format, WriteOptions};
use crate::host::file::OutputFile;
use crate::pattern::Pattern;

impl WriteOptions {
    /// The format that the extension of `path` names, compressed if a final `.gz` follows it.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it names none.
    pub fn for_path(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let format = Format::from_path(path).ok_or_else(|| {
            let path = printable(&path.to_string_lossy());
            Error::Invalid(format!("{path} names no format; end it in .rle, .mc, .cells or .lif"))
        })?;
        Ok(Self::new(format).gzip_for(path))
    }

    /// Replaces the file at `path` with `pattern`, whole or not at all, as [`OutputFile`] does.
    pub fn save(&self, pattern: &Pattern, path: impl AsRef<Path>) -> Result<()> {
        OutputFile::prepare(path)?.write(|out| self.export(pattern, out))
    }

    /// Like [`write`](Self::write), but also takes [`Format::Apgcode`], for which it runs the pattern.
    pub fn export(&self, pattern: &Pattern, stream: impl Write) -> Result<()> {
        match self.format {
            Format::Apgcode => self.write_line(&apgcode(pattern, &self.context)?, stream),
            _ => self.write(pattern, stream),
        }
    }
}

fn apgcode(pattern: &Pattern, context: &Context) -> Result<String> {
    let options = IdentifyOptions::default().context(context.for_part());
    let identity = options.fail_without_memory(true).identify(pattern)?;
    identity.apgcode.ok_or_else(|| {
        Error::Invalid(format!(
            "an apgcode is for a still life, oscillator or spaceship of moderate size, \
             and this pattern's kind is `{}`; identify it to learn more, or write rle",
            identity.kind
        ))
    })
}

impl Pattern {
    /// Saves the pattern atomically, in the format that the extension of `path` names.
    /// [`WriteOptions`] offers more control.
    ///
    /// ```
    /// use lifejump::Pattern;
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("glider.mc.gz");
    /// let glider: Pattern = "bo$2bo$3o!".parse()?;
    /// glider.save(&path)?;
    /// assert_eq!(Pattern::load(&path)?, glider);
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        WriteOptions::for_path(&path)?.save(self, path)
    }

    /// The canonical apgcode of a still life, oscillator or spaceship.
    ///
    /// ```
    /// assert_eq!("bo$2bo$3o!".parse::<lifejump::Pattern>()?.apgcode()?, "xq4_153");
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Invalid`] for any other pattern.
    pub fn apgcode(&self) -> Result<String> {
        apgcode(self, &Context::default())
    }
}
