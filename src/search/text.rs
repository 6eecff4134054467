//! A result as Catagolue's haul.

use std::io::{BufWriter, Write};

use super::codes::md5;
use super::entries::Sample;
use super::result::SearchResult;
use crate::error::{Error, Result};
use crate::rule::catagolue;

impl SearchResult {
    /// The text that apgsearch logs for Catagolue, which calls it a haul. It has no way to mark a
    /// [`mirrored`](Self::mirrored) soup, so none of those is given as a sample.
    ///
    /// # Errors
    /// [`Invalid`](Error::Invalid) if the soups have several roots, for a haul has one, or are of a
    /// list, for a haul names them by their seeds.
    pub fn to_haul(&self) -> Result<String> {
        let mut bytes = Vec::new();
        self.write_haul(&mut bytes)?;
        Ok(String::from_utf8(bytes).expect("a haul is made of strings"))
    }

    /// Writes [`to_haul`](Self::to_haul) to `stream`, without holding all the text.
    pub fn write_haul(&self, stream: impl Write) -> Result<()> {
        if self.is_of_list() {
            return Err(Error::Invalid(
                "a haul names soups by their seeds, and a list has none".into(),
            ));
        }
        let Some(root) = self.root() else {
            return Err(Error::Invalid("a haul has one root, and these soups have several".into()));
        };
        let mut out = BufWriter::new(stream);
        write!(
            out,
            "@VERSION lifejump-{}\n@MD5 {}\n@ROOT {root}\n@RULE {}\n@SYMMETRY {}\n@NUM_SOUPS {}\n\
             @NUM_OBJECTS {}\n\n@CENSUS TABLE\n",
            env!("CARGO_PKG_VERSION"),
            md5(root),
            catagolue::name(&self.rule),
            self.symmetry,
            self.soups(),
            self.objects(),
        )?;
        let entries = self.in_order();
        for (code, entry) in &entries {
            writeln!(out, "{code} {}", entry.count)?;
        }
        writeln!(out, "\n@SAMPLE_SOUPIDS")?;
        for (code, entry) in &entries {
            write!(out, "{code}")?;
            for &Sample { number, .. } in &entry.samples {
                if !self.mirrored.iter().any(|range| (range.first..range.end()).contains(&number)) {
                    write!(out, " {number}")?;
                }
            }
            writeln!(out)?;
        }
        Ok(out.flush()?)
    }
}
