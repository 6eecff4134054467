//! The lines of `search --each`.

use std::io::{self, IsTerminal, Write};

use lifejump::SoupCensus;

use crate::cli::failure::Result;
use crate::cli::{json, progress, stop};

/// Writes a line for each of `soups`, at once. If that fails the process ends here, so that no
/// checkpoint is saved with soups that nobody has been told of.
pub fn print(soups: &[SoupCensus], out: &mut dyn Write) {
    if soups.is_empty() {
        return;
    }
    let mut write = || -> Result<()> {
        for soup in soups {
            out.write_all(json::line(&soup.record().to_json()?).as_bytes())?;
        }
        Ok(out.flush()?)
    };
    let written = if io::stdout().is_terminal() { progress::aside(write) } else { write() };
    if let Err(failure) = written {
        stop::exit(Err(failure));
    }
}
