//! Prints the answers of a [`Batch`] of files, or of all the patterns in them.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use indicatif::HumanCount;
use lifejump::{Batch, Error, Format, ListPlace, Loaded, Pattern};
use serde_json::{Value, json};

use crate::cli::failure::{About, Failure, Result, Status};
use crate::cli::input::Reader;
use crate::cli::output::Output;
use crate::cli::session::Session;
use crate::cli::{input, json, progress, stop};

/// The patterns to answer for.
pub struct Files<'a> {
    pub paths: &'a [PathBuf],
    /// If not, each has one pattern.
    pub are_lists: bool,
    pub reader: &'a Reader,
}

/// Where a pattern is from.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub file: &'a Path,
    /// Its place in the file, if that is a list.
    pub place: Option<ListPlace>,
}

impl Origin<'_> {
    /// What messages call the pattern.
    pub fn label(self) -> String {
        let file = input::label(self.file);
        match self.place.and_then(|place| place.line) {
            Some(line) => format!("{file}: line {line}"),
            None => file,
        }
    }

    /// [`json::pattern`], with the place.
    pub fn json(self, format: Format, pattern: &Pattern) -> Value {
        self.with_place(json::pattern(self.file, format, pattern))
    }

    fn with_place(self, mut object: Value) -> Value {
        if let Some(place) = self.place {
            object["index"] = json::integer(place.index);
            object["line"] = place.line.map(json::integer).into();
        }
        object
    }
}

/// The answer for one pattern.
pub struct Report {
    /// Whole lines.
    pub text: String,
    pub status: Status,
}

/// What makes a report. A failure should have the label of its origin.
type Answer<'a> = &'a (dyn Fn(Origin, Loaded, &Session) -> Result<Report> + Sync);

/// Prints `answer` for each pattern of `files`, and returns the greatest status. Of several, one that
/// fails does not stop the rest.
pub fn run(files: &Files, session: &Session, as_json: bool, answer: Answer) -> Result<Status> {
    input::check_stdin_is_read_once(files.paths)?;
    let mut printer = Printer {
        as_json,
        status: Status::Done,
        printed: 0,
        printed_any: false,
        text: String::new(),
    };
    if !files.are_lists {
        run_files(files, session, &mut printer, answer)?;
        return Ok(printer.status);
    }
    for file in files.paths {
        match run_list(file, files.reader, session, &mut printer, answer) {
            Ok(()) => {}
            Err(Error::Cancelled) => {
                let done = format!("{} patterns are done", printer.printed);
                return Err(Failure::from(Error::Cancelled).and(done));
            }
            Err(error) => {
                printer.add(Origin { file, place: None }, Err(error).about(input::label(file)));
                printer.print()?;
            }
        }
    }
    Ok(printer.status)
}

fn run_files(
    files: &Files,
    session: &Session,
    printer: &mut Printer,
    answer: Answer,
) -> Result<()> {
    let answer = |file: &Path, session: &Session| {
        answer(Origin { file, place: None }, files.reader.load(file, session)?, session)
    };
    if let [file] = files.paths {
        printer.add(Origin { file, place: None }, Ok(answer(file, session)?));
        return printer.print();
    }
    let total = files.paths.len() as u64;
    // A pipe cannot be read a second time, so it runs alone, with the whole budget.
    let is_pipe =
        |file: &Path| input::is_stdin(file) || file.metadata().is_ok_and(|m| !m.is_file());
    for files in files.paths.chunk_by(|a, b| !is_pipe(a) && !is_pipe(b)) {
        let (mut bar, before) = (session.bar(), printer.printed);
        let context = session.observed(move |progress| {
            let done = before + progress.done;
            bar.update(|| (done as f64 / total as f64, format!("{done} of {total} files")));
            progress::control()
        });
        let outcome = Batch::new(context).for_each(
            files,
            |file, context| answer(file, &session.share(context)),
            |file, outcome| {
                printer.add(Origin { file, place: None }, outcome);
                printer.print_or_exit()
            },
        );
        let done = format!("{} of {total} files are done", printer.printed);
        outcome.map_err(|error| Failure::from(error).and(done))?;
    }
    Ok(())
}

fn run_list(
    file: &Path,
    reader: &Reader,
    session: &Session,
    printer: &mut Printer,
    answer: Answer,
) -> lifejump::Result<()> {
    let mut list = reader.list(file, session)()?;
    let mut bar = session.bar();
    let context = session.observed(move |progress| {
        bar.update(|| (0.0, format!("{} patterns", HumanCount(progress.done))));
        progress::control()
    });
    let origin = |place| Origin { file, place: Some(place) };
    Batch::new(context).for_each_listed(
        &mut list,
        |place, loaded, context| {
            let loaded = loaded.map_err(|error| Failure::from(error).about(input::label(file)))?;
            let loaded = reader.checked(loaded, || origin(place).label(), session);
            answer(origin(place), loaded, &session.share(context))
        },
        |answers| {
            answers.into_iter().for_each(|(place, outcome)| printer.add(origin(place), outcome));
            printer.print_or_exit()
        },
    )?;
    for note in list.notes() {
        session.note(format_args!("{}: {note}", input::label(file)));
    }
    Ok(())
}

struct Printer {
    as_json: bool,
    status: Status,
    /// How many patterns are done.
    printed: u64,
    printed_any: bool,
    /// What has been added and not yet printed.
    text: String,
}

impl Printer {
    fn add(&mut self, origin: Origin, outcome: Result<Report>) {
        let Report { text, status } = outcome.unwrap_or_else(|failure: Failure| {
            progress::say(format_args!("error: {failure}"));
            let object =
                json!({"file": origin.file.to_string_lossy(), "error": failure.to_string()});
            let line = json::line(&origin.with_place(object));
            Report { text: if self.as_json { line } else { String::new() }, status: failure.status }
        });
        self.status = self.status.max(status);
        // A blank line parts reports of several lines.
        if self.printed_any && text.lines().nth(1).is_some() {
            self.text.push('\n');
        }
        self.printed += 1;
        self.printed_any |= !text.is_empty();
        self.text += &text;
    }

    fn print(&mut self) -> Result<()> {
        let text = std::mem::take(&mut self.text);
        let print = || Output::stdout().write(|out| Ok(out.write_all(text.as_bytes())?));
        if io::stdout().is_terminal() { progress::aside(print) } else { print() }
    }

    /// Returning a failure would wait for workers whose answers nobody wants any more.
    fn print_or_exit(&mut self) -> lifejump::Result<()> {
        self.print().map_err(|failure| stop::exit(Err(failure)))
    }
}
