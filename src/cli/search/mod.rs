//! `lifejump search`: runs random soups and counts what they leave.

mod checkpoint;
mod monitor;
mod table;

use std::fs;
use std::path::{Path, PathBuf};

use clap::ValueHint;
use lifejump::{Control, SearchOptions, SearchResult, Symmetry};

use self::checkpoint::Checkpoint;
use self::monitor::Monitor;
use crate::failure::{About, Failure, Result, Status};
use crate::flags::{CheckpointFlags, EngineFlags, RuleFlags};
use crate::input::{self, Reader};
use crate::output::{self, Output};
use crate::session::Session;
use crate::stop;

const EXAMPLES: &str = "\
Examples:
  lifejump search --soups 10^5                         what 100,000 soups of Life leave
  lifejump search --rule B36/S23 --symmetry D8_1       search until Ctrl-C
  lifejump search --checkpoint work.json               the same command resumes it
  lifejump search --root mine --first 10^9 --soups 10^9 -o second.json
  lifejump search --merge first.json second.json       add up two ranges";

/// Run random soups, as Catagolue defines them, and count the objects that they leave
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    /// The soups' shape and symmetry: C1, C2_4, D8_1, 1x256 and so on [default: C1]
    #[arg(long, value_name = "S")]
    symmetry: Option<Symmetry>,

    /// A soup's seed is TEXT followed by its number [default: random]
    #[arg(long, value_name = "TEXT")]
    root: Option<String>,

    /// Start at the soup numbered K [default: 0]
    #[arg(long, value_name = "K", value_parser = crate::soup::number, allow_negative_numbers = true)]
    first: Option<u64>,

    /// Run N soups [default: until stopped]
    #[arg(long, value_name = "N", value_parser = crate::soup::number, allow_negative_numbers = true)]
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
                let mut sum = read(first)?;
                for file in others {
                    sum.merge(&read(file)?).about(input::label(file))?;
                }
                self.print(&sum, &output)?;
            }
        }
        Ok(Status::Done)
    }

    fn options(&self, session: &Session) -> Result<SearchOptions> {
        let mut options = SearchOptions::default()
            .rule(Reader::new(&self.rules, None)?.rule().cloned().unwrap_or_default())
            .symmetry(self.symmetry.unwrap_or_default())
            .first(self.first.unwrap_or_default())
            .limits(session.limits());
        if let Some(root) = &self.root {
            options = options.root(root);
        }
        Ok(self.soups.into_iter().fold(options, SearchOptions::soups))
    }

    fn search(&self, session: &Session, output: &Output) -> Result<()> {
        let options = self.options(session)?;
        let mut result = options.start()?;
        let mut checkpoint = Checkpoint::new(&self.checkpoint, output)?;
        if let Some(checkpoint) = &checkpoint
            && let Some(saved) = checkpoint.load(&options)?
        {
            session.note(format_args!("resuming after {} soups in {checkpoint}", saved.soups()));
            result = saved;
        } else if self.root.is_none() {
            session.note(format_args!("the root is {}", result.ranges()[0].root));
        }

        let _hold = stop::hold();
        let mut monitor = Monitor::new(session, &self.rules, &result, self.soups);
        let outcome = options.resume(&mut result, |progress| {
            monitor.show(progress);
            checkpoint.iter_mut().for_each(|checkpoint| checkpoint.save_if_due(progress.result));
            if stop::check().is_ok() { Control::Continue } else { Control::Stop }
        });
        monitor.finish(&result);
        let saved = checkpoint.as_mut().and_then(|file| file.save(&result).then_some(file));
        self.print(&result, output)?;
        outcome.map_err(|error| {
            let failure =
                Failure::from(error).and(format_args!("{} soups are counted", result.soups()));
            match saved {
                Some(checkpoint) => {
                    failure.and(format_args!("{checkpoint} holds them, to resume from"))
                }
                None => failure,
            }
        })
    }

    fn print(&self, result: &SearchResult, output: &Output) -> Result<()> {
        let named_json =
            self.output.as_ref().is_some_and(|path| output::has_extension(path, "json"));
        let text = if self.haul {
            result.to_haul().map_err(|error| Failure::from(error).hint("use --json"))?
        } else if self.json || named_json {
            result.to_json() + "\n"
        } else {
            table::of(result)
        };
        output.write_even_if_stopping(|out| Ok(out.write_all(text.as_bytes())?))
    }
}

/// The result of an earlier search, from a file or standard input.
fn read(file: &Path) -> Result<SearchResult> {
    let text = match input::is_stdin(file) {
        true => std::io::read_to_string(std::io::stdin()),
        false => fs::read_to_string(file),
    };
    SearchResult::from_json(&text.about(input::label(file))?).map_err(|error| {
        Failure::from(error)
            .about(input::label(file))
            .hint("--merge reads what `search --json` writes")
    })
}
