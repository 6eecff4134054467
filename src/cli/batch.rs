//! One question asked of many files: in parallel, within one budget, and answered in order.
//!
//! The workers split the threads and the memory evenly. A file that does not fit in its share is
//! tried again alone with the whole budget, so no answer depends on the number of threads.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock, mpsc};
use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::failure::{Failure, Result, Status};
use crate::output::Output;
use crate::session::Session;
use crate::{input, json, progress, stop};

/// A worker with less memory than this would lose more time to collection than it gains.
const LEAST_SHARE: u64 = 64 << 20;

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
    let mut printer = Printer { as_json, status: Status::Done, printed_any: false };
    if let [file] = files {
        printer.print(file, Ok(answer(file, session)?))?;
        return Ok(printer.status);
    }
    if files.iter().filter(|file| input::is_stdin(file)).count() > 1 {
        return Err(Failure::usage("standard input (-) can be read only once"));
    }

    let affordable = usize::try_from(session.memory() / LEAST_SHARE).unwrap_or(usize::MAX);
    let workers = session.threads().min(files.len()).min(affordable).max(1);
    let (share, whole) = (session.share(workers), session.share(1));
    let budget = RwLock::new(());
    let attempt = |file: &Path| {
        // A pipe cannot be read a second time, so it gets the whole budget the first time.
        let is_pipe = input::is_stdin(file) || file.metadata().is_ok_and(|file| !file.is_file());
        if workers > 1 && !is_pipe {
            let _beside_others = budget.read().unwrap_or_else(PoisonError::into_inner);
            match answer(file, &share) {
                Err(failure) if failure.is_out_of_memory() => {}
                outcome => return outcome,
            }
        }
        let _alone = budget.write().unwrap_or_else(PoisonError::into_inner);
        answer(file, &whole)
    };

    let next = AtomicUsize::new(0);
    let (sender, receiver) = mpsc::channel();
    let work = |sender: mpsc::Sender<_>| {
        loop {
            let index = next.fetch_add(1, Relaxed);
            let Some(file) = files.get(index) else { break };
            let _ = sender.send((index, attempt(file)));
        }
    };
    thread::scope(|scope| {
        let spawned = std::iter::repeat_n(sender, workers)
            .map(|sender| thread::Builder::new().spawn_scoped(scope, || work(sender)))
            .reduce(Result::or);
        let outcome = match spawned {
            Some(Err(error)) => Err(error.into()),
            _ => printer.print_in_order(files, &receiver, session),
        };
        // Returning would wait for workers whose answers nobody wants any more.
        outcome.unwrap_or_else(|failure| stop::exit(Err(failure)));
    });
    Ok(printer.status)
}

struct Printer {
    as_json: bool,
    status: Status,
    printed_any: bool,
}

impl Printer {
    fn print_in_order(
        &mut self,
        files: &[PathBuf],
        answers: &mpsc::Receiver<(usize, Result<Report>)>,
        session: &Session,
    ) -> Result<()> {
        let mut bar = session.bar();
        let mut early = BTreeMap::new();
        let total = files.len();
        for (index, file) in files.iter().enumerate() {
            let outcome = loop {
                stop::check()
                    .map_err(|why| why.and(format!("{index} of {total} files are done")))?;
                if let Some(outcome) = early.remove(&index) {
                    break outcome;
                }
                match answers.recv_timeout(Duration::from_millis(50)) {
                    Ok((index, outcome)) => drop(early.insert(index, outcome)),
                    Err(mpsc::RecvTimeoutError::Timeout) => {}
                    // A worker has panicked, which the end of its scope reports.
                    Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(()),
                }
                let done = index + early.len();
                bar.update(|| (done as f64 / total as f64, format!("{done} of {total} files")));
            };
            self.print(file, outcome)?;
        }
        Ok(())
    }

    fn print(&mut self, file: &Path, outcome: Result<Report>) -> Result<()> {
        let Report { text, status } = outcome.unwrap_or_else(|failure| {
            progress::say(format_args!("error: {failure}"));
            let object = json!({"file": file.to_string_lossy(), "error": failure.to_string()});
            let text = if self.as_json { json::line(&object) } else { String::new() };
            Report { text, status: failure.status }
        });
        self.status = self.status.max(status);
        // A blank line parts reports of several lines.
        let gap = if self.printed_any && text.lines().nth(1).is_some() { "\n" } else { "" };
        self.printed_any |= !text.is_empty();
        let print = || Output::stdout().write(|out| Ok(write!(out, "{gap}{text}")?));
        if io::stdout().is_terminal() { progress::aside(print) } else { print() }
    }
}
