//! Prints the answers of a [`Batch`] of files.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use lifejump::Batch;
use serde_json::json;

use crate::cli::failure::{Failure, Result, Status};
use crate::cli::output::Output;
use crate::cli::session::Session;
use crate::cli::{input, json, progress, stop};

/// The answer for one file.
pub struct Report {
    /// Whole lines.
    pub text: String,
    pub status: Status,
}

/// Prints `answer` for each of `files`, and returns the greatest status. With several files, one
/// that fails does not stop the rest. A failure should name its file.
pub fn run(
    files: &[PathBuf],
    session: &Session,
    as_json: bool,
    answer: impl Fn(&Path, &Session) -> Result<Report> + Sync,
) -> Result<Status> {
    let mut printer = Printer { as_json, status: Status::Done, printed: 0, printed_any: false };
    if let [file] = files {
        printer.print(file, Ok(answer(file, session)?))?;
        return Ok(printer.status);
    }
    input::check_stdin_is_read_once(files)?;
    let total = files.len() as u64;
    // A pipe cannot be read a second time, so it runs alone, with the whole budget.
    let is_pipe =
        |file: &Path| input::is_stdin(file) || file.metadata().is_ok_and(|m| !m.is_file());
    for files in files.chunk_by(|a, b| !is_pipe(a) && !is_pipe(b)) {
        let (mut bar, before) = (session.bar(), printer.printed as u64);
        let context = session.observed(move |progress| {
            let done = before + progress.done;
            bar.update(|| (done as f64 / total as f64, format!("{done} of {total} files")));
            progress::control()
        });
        let outcome = Batch::new(context).for_each(
            files,
            |file, context| answer(file, &session.share(context)),
            // Returning a failure would wait for workers whose answers nobody wants any more.
            |file, outcome| {
                printer.print(file, outcome).map_err(|failure| stop::exit(Err(failure)))
            },
        );
        let done = format!("{} of {total} files are done", printer.printed);
        outcome.map_err(|error| Failure::from(error).and(done))?;
    }
    Ok(printer.status)
}

struct Printer {
    as_json: bool,
    status: Status,
    /// How many files are done.
    printed: usize,
    printed_any: bool,
}

impl Printer {
    fn print(&mut self, file: &Path, outcome: Result<Report>) -> Result<()> {
        let Report { text, status } = outcome.unwrap_or_else(|failure: Failure| {
            progress::say(format_args!("error: {failure}"));
            let object = json!({"file": file.to_string_lossy(), "error": failure.to_string()});
            let text = if self.as_json { json::line(&object) } else { String::new() };
            Report { text, status: failure.status }
        });
        self.status = self.status.max(status);
        // A blank line parts reports of several lines.
        let gap = if self.printed_any && text.lines().nth(1).is_some() { "\n" } else { "" };
        self.printed += 1;
        self.printed_any |= !text.is_empty();
        let print = || Output::stdout().write(|out| Ok(write!(out, "{gap}{text}")?));
        if io::stdout().is_terminal() { progress::aside(print) } else { print() }
    }
}
