//! `lifejump search`: runs random soups or a list of patterns, and counts what they leave.

mod each;
mod monitor;
mod table;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use clap::ValueHint;
use lifejump::{
    Checkpoint, Error, ErrorKind, RuleSearch, SearchCheckpoint, SearchOptions, SearchProgress,
    SearchResult, SoupCensus, Symmetry, printable,
};

use self::monitor::Monitor;
use crate::cli::failure::{About, Failure, Result, Status};
use crate::cli::flags::{CheckpointFlags, EngineFlags, RuleFlags};
use crate::cli::input::{self, Reader};
use crate::cli::output::{self, Output};
use crate::cli::session::Session;
use crate::cli::{progress, stop};

const EXAMPLES: &str = "\
Examples:
  lifejump search --soups 10^5                         what 100,000 soups of Life leave
  lifejump search --rule B36/S23 --symmetry D8_1       search until Ctrl-C
  lifejump search --checkpoint work.json               the same command resumes it
  lifejump search --root mine --first 10^9 --soups 10^9 -o second.json
  lifejump search --merge first.json second.json       add up two ranges
  ./finder | lifejump search --from -                  what another program's patterns leave
  lifejump search --each --want xq4_6frc               each soup that leaves this ship";

/// Run random soups, as Catagolue defines them, or a list of patterns, and count what they leave
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    /// Run the patterns of LIST, a file or -, in the place of soups
    #[arg(long, value_name = "LIST", value_hint = ValueHint::FilePath)]
    #[arg(conflicts_with_all = ["symmetry", "haul", "merge"])]
    from: Option<PathBuf>,

    /// The soups' shape and symmetry: C1, C2_4, D8_1, 1x256 and so on [default: C1]
    #[arg(long, value_name = "S")]
    symmetry: Option<Symmetry>,

    /// A soup's seed is TEXT followed by its number [default: random]
    #[arg(long, value_name = "TEXT")]
    root: Option<String>,

    /// Start at the soup numbered K [default: 0]
    #[arg(long, value_name = "K", value_parser = crate::cli::soup::number, allow_negative_numbers = true)]
    first: Option<u64>,

    /// Run N soups [default: until stopped]
    #[arg(long, value_name = "N", value_parser = crate::cli::soup::number, allow_negative_numbers = true)]
    soups: Option<u64>,

    /// Run nothing, but add up the JSON results or checkpoints of earlier searches
    #[arg(long, value_name = "FILE", num_args = 1.., value_hint = ValueHint::FilePath)]
    #[arg(conflicts_with_all = ["symmetry", "root", "first", "soups", "rule", "checkpoint"])]
    merge: Vec<PathBuf>,

    /// Print one JSON object, which --merge reads
    #[arg(long, help_heading = "Output")]
    json: bool,

    /// Print a haul, as apgsearch logs it
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    haul: bool,

    /// Print a line of JSON with the census of each soup, and no total
    #[arg(long, conflicts_with_all = ["haul", "merge"], help_heading = "Output")]
    each: bool,

    /// Print it only for a soup that leaves this object, or any of several (may be repeated)
    #[arg(long, value_name = "CODE", requires = "each", help_heading = "Output")]
    want: Vec<String>,

    /// Write to OUT; a name that ends in .json implies --json
    #[arg(short, long, value_name = "OUT", help_heading = "Output")]
    output: Option<PathBuf>,

    #[command(flatten)]
    rules: RuleFlags,

    #[command(flatten)]
    checkpoint: CheckpointFlags,

    #[command(flatten)]
    engine: EngineFlags,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let session = Session::start(&self.engine)?;
        let output = Output::prepare(self.output.as_deref())?;
        match &self.merge[..] {
            [] => self.search(&session, &output)?,
            [first, others @ ..] => {
                self.print(&self.sum(first, others, &session)?, &output, &session)?
            }
        }
        Ok(Status::Done)
    }

    fn options(&self, session: &Session) -> Result<SearchOptions> {
        let reader = Reader::new(&self.rules, self.from.as_deref())?;
        let mut options = SearchOptions::default()
            .rule(reader.rule().cloned().unwrap_or_default())
            .symmetry(self.symmetry.unwrap_or_default())
            .first(self.first.unwrap_or_default())
            .context(session.context());
        if let Some(file) = &self.from {
            options = options.list(reader.list(file, session));
        }
        if self.each {
            options = options.each(self.want.iter().cloned());
        }
        if let Some(root) = &self.root {
            options = options.root(root);
        }
        Ok(self.soups.into_iter().fold(options, SearchOptions::soups))
    }

    /// The checkpoint that the flags ask for, which must not be the file of the `output`.
    fn checkpoint(&self, output: &Output) -> Result<Option<SearchCheckpoint>> {
        let Some(path) = &self.checkpoint.checkpoint else { return Ok(None) };
        if !Output::prepare(Some(path))?.is_file() {
            return Err(Failure::usage("a checkpoint must be a regular file").about(path.display()));
        }
        output.check_apart_from(Some(path))?;
        if self.each && output.is_file() {
            return Err(Failure::usage(
                "resuming would replace the lines that --each wrote to -o before",
            )
            .hint("append standard output to the file, with >>"));
        }
        let interval = self.checkpoint.checkpoint_every.unwrap_or(Checkpoint::DEFAULT_INTERVAL);
        Ok(Some(SearchCheckpoint::new(path)?.every(interval)))
    }

    fn search(&self, session: &Session, output: &Output) -> Result<()> {
        let options = self.options(session)?;
        let mut result = options.start()?;
        let mut checkpoint = self.checkpoint(output)?;
        if let Some(checkpoint) = &mut checkpoint {
            result = checkpoint.load(&options).map_err(|error| {
                failure(error, session).hint("give --checkpoint another file, or remove that one")
            })?;
        }
        let path = self.checkpoint.checkpoint.clone().unwrap_or_default();
        let name = printable(&path.to_string_lossy());
        if let Some(soups) = checkpoint.as_ref().and_then(SearchCheckpoint::saved) {
            session.note(format_args!("resuming after {soups} soups in {name}"));
        } else if let Some(soups) = checkpoint.as_ref().and_then(SearchCheckpoint::recounted) {
            session.note(format_args!(
                "the {soups} soups in {name} were counted with marks, and are counted again without"
            ));
        } else if self.root.is_none() && self.from.is_none() {
            session.note(format_args!("the root is {}", result.ranges()[0].root));
        }

        let _hold = stop::hold();
        let resumed = result.soups();
        let mut monitor =
            Monitor::new(session, &self.rules, &result, self.soups, self.from.as_deref());
        let mut resume = |on_soups: &mut dyn FnMut(&[SoupCensus])| {
            let watch = |progress: &SearchProgress| {
                on_soups(progress.soups);
                monitor.show(progress);
            };
            let on_unsaved = |error| progress::warn_unsaved(Failure::from(error));
            let outcome = match &mut checkpoint {
                Some(checkpoint) => checkpoint.resume(&options, &mut result, watch, on_unsaved),
                None => options.resume(&mut result, watch),
            };
            match (outcome, &self.from) {
                // A list that cannot be opened, or is not the checkpoint's, has no result, and must
                // not replace one in a file.
                (Err(error @ (Error::Io(_) | Error::Invalid(_))), Some(file))
                    if result.soups() == resumed =>
                {
                    Err(Failure::from(error).about(input::label(file)))
                }
                (outcome, _) => Ok(outcome),
            }
        };
        let outcome = if self.each {
            output.write_even_if_stopping(|out| resume(&mut |soups| each::print(soups, out)))?
        } else {
            resume(&mut |_| {})?
        };
        monitor.finish(&result);
        if !self.each {
            self.print(&result, output, session)?;
        }

        // At the time limit the library gives what it has, which is not what was asked for.
        let soups = result.soups();
        let is_whole = self.soups == Some(soups) || (self.from.is_some() && stop::check().is_ok());
        let failure = match (outcome, &self.from) {
            (Ok(()), _) if is_whole => return Ok(()),
            (Ok(()) | Err(Error::Cancelled), _) => Failure::from(Error::Cancelled),
            (Err(error), Some(file)) if error.kind() != ErrorKind::Limit => {
                let failure = Failure::from(error).about(input::label(file));
                let counted = format!("{soups} patterns were counted before that");
                return Err(if soups > 0 { failure.hint(counted) } else { failure });
            }
            (Err(error), Some(file)) => failure(error, session).about(input::label(file)),
            (Err(error), None) => failure(error, session),
        };
        let failure = failure.and(format_args!("{soups} soups are counted"));
        if checkpoint.is_some_and(|checkpoint| checkpoint.saved() == Some(soups)) {
            return Err(failure.and(format_args!("{name} holds them, to resume from")));
        }
        Err(failure)
    }

    /// The sum of the results in these files, of which one at a time is held beside it.
    fn sum(&self, first: &Path, others: &[PathBuf], session: &Session) -> Result<SearchResult> {
        // As for `--rule`, a rule file may lie in the current folder.
        let rules = Reader::new(&self.rules, None)?.rules().clone().folder(".");
        let mut sum = read(first, &rules, session, 0)?;
        for file in others {
            let next = read(file, &rules, session, sum.memory())?;
            let are_lists = sum.is_of_list() && next.is_of_list();
            let hint = "to add up different lists, search each with a --root of its own";
            let added = sum.absorb(next).about(input::label(file));
            added.map_err(|failure| if are_lists { failure.hint(hint) } else { failure })?;
        }
        Ok(sum)
    }

    fn print(&self, result: &SearchResult, output: &Output, session: &Session) -> Result<()> {
        for range in result.mirrored() {
            session.note(format_args!("{range}: release 0.1.0 counted their mirror images"));
        }
        let named_json =
            self.output.as_ref().is_some_and(|path| output::has_extension(path, "json"));
        output.write_even_if_stopping(|out| {
            if self.haul {
                result.write_haul(out).map_err(|error| match error {
                    Error::Invalid(_) => Failure::from(error).hint("use --json"),
                    _ => error.into(),
                })
            } else if self.json || named_json {
                Ok(result.write_json(out)?)
            } else {
                Ok(table::write(result, out)?)
            }
        })
    }
}

/// The result of an earlier search, from a file or standard input. Of the budget, `taken` is in use.
fn read(file: &Path, rules: &RuleSearch, session: &Session, taken: u64) -> Result<SearchResult> {
    let left = session.memory().checked_sub(taken).ok_or_else(|| out_of_memory(session))?;
    let limits = session.limits().memory(left);
    let result = if input::is_stdin(file) {
        SearchResult::read(io::stdin().lock(), rules, limits)
    } else {
        SearchResult::read(File::open(file).about(input::label(file))?, rules, limits)
    };
    let result = result
        .map_err(|error| failure(error, session).hint("--merge reads what `search --json` writes"));
    result.about(input::label(file))
}

/// The library's words for a lack of memory speak of one pattern, and of one part of the budget.
fn failure(error: Error, session: &Session) -> Failure {
    match error {
        Error::Memory { .. } => out_of_memory(session),
        _ => error.into(),
    }
}

fn out_of_memory(session: &Session) -> Failure {
    let limit = session.memory() >> 20;
    Failure::limit(format!("the search needs more memory than the limit of {limit} MiB"))
        .hint("raise --memory")
}
