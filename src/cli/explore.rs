//! `lifejump explore`: runs one pattern under many rules, and prints what it becomes.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use indicatif::HumanCount;
use lifejump::{
    CancelHandle, Checkpoint, Error, Exploration, ExploreOptions, Find, Pattern, Rule,
    SearchCheckpoint, printable,
};

use crate::cli::failure::{About, Failure, Result, Status};
use crate::cli::flags::{CheckpointFlags, CommonFlags, FILE_HELP};
use crate::cli::input::{self, Reader};
use crate::cli::output::Stdout;
use crate::cli::session::Session;
use crate::cli::soup::number;
use crate::cli::{json, progress, stop};

const EXAMPLES: &str = "\
Examples:
  lifejump explore xq4_153 --match 1 --rules 10^5     what else a glider can become
  lifejump explore ship.rle --match 3 --to 5s         until Ctrl-C, as lines for the 5S project
  lifejump explore seed.rle --min-rule B3/S23 --max-rule B34/S234 --json";

/// Run a pattern under many isotropic rules, and print the ships, oscillators, guns and puffers
///
/// A find is printed if it is the first of its kind, period and movement, or smaller than the last.
/// No rule is tried twice, and the same command always finds the same.
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    #[arg(value_name = "FILE", help = FILE_HELP)]
    file: PathBuf,

    /// Take rules in which the first N generations are as in FILE's [default: 1, unless a range is given]
    #[arg(long = "match", value_name = "N", value_parser = number, allow_negative_numbers = true)]
    matching: Option<u64>,

    /// Take rules that have every transition of R
    #[arg(long, value_name = "R")]
    min_rule: Option<Rule>,

    /// Take rules that have no transition which R lacks
    #[arg(long, value_name = "R")]
    max_rule: Option<Rule>,

    /// Try K rules [default: all, or until stopped]
    #[arg(long = "rules", value_name = "K", value_parser = number, allow_negative_numbers = true)]
    count: Option<u64>,

    /// Shuffle the rules by this number
    #[arg(long, value_name = "S", value_parser = number, default_value = "0")]
    #[arg(allow_negative_numbers = true)]
    seed: u64,

    /// Start at the rule numbered K
    #[arg(long, value_name = "K", value_parser = number, default_value = "0")]
    #[arg(allow_negative_numbers = true)]
    first: u64,

    /// Give a rule up after N generations [default: 1000 more than --match]
    #[arg(long, value_name = "N", value_parser = number, allow_negative_numbers = true)]
    max_generations: Option<u64>,

    /// Give a rule up beyond N cells [default: 300 more than twice FILE's]
    #[arg(long, value_name = "N", value_parser = number, allow_negative_numbers = true)]
    max_population: Option<u64>,

    /// Print one line of JSON for each find
    #[arg(long, help_heading = "Output")]
    json: bool,

    /// Print ships and oscillators as the 5S project lists them
    #[arg(long, value_name = "FORMAT", value_parser = ["5s"], ignore_case = true)]
    #[arg(conflicts_with = "json", help_heading = "Output")]
    to: Option<String>,

    #[command(flatten)]
    checkpoint: CheckpointFlags,

    #[command(flatten)]
    common: CommonFlags,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let session = Session::start(&self.common.engine)?;
        let reader = Reader::new(&self.common.rules, Some(&self.file))?;
        let pattern = reader.load(&self.file, &session)?.pattern;
        let cancel = CancelHandle::default();
        let options = self.options().context(session.context().cancel_handle(cancel.clone()));
        let mut checkpoint = self.checkpoint()?;
        let mut exploration = self.start(&options, &pattern, checkpoint.as_mut(), &session)?;

        let _hold = stop::hold();
        let total = options.rules_in_all(&exploration);
        let mut bar = session.bar();
        let (started, resumed) = (Instant::now(), exploration.rules());
        let mut printed = 0;
        let mut printing = Ok(());
        let mut show = |now: &Exploration| {
            if printing.is_ok() {
                printing = self.print(&now.finds()[printed..]).inspect_err(|_| cancel.cancel());
                printed = now.finds().len();
            }
            bar.update(|| {
                let rate = (now.rules() - resumed) as f64 / started.elapsed().as_secs_f64();
                let (rules, rate) = (HumanCount(now.rules()), HumanCount(rate as u64));
                let label = format!("{rules} rules, {rate} a second, {printed} finds");
                (now.rules() as f64 / total.max(1) as f64, label)
            });
        };
        // The finds of a checkpoint come again, so that the output is that of an unbroken run.
        show(&exploration);
        let on_unsaved = |error| progress::warn_unsaved(Failure::from(error));
        let outcome = match &mut checkpoint {
            Some(file) => file.resume_exploration(&options, &mut exploration, show, on_unsaved),
            None => options.resume(&mut exploration, show),
        };
        drop(bar);
        printing?;

        let rules = exploration.rules();
        let error = match outcome {
            Ok(()) if rules == total => return Ok(Status::Done),
            // At the time limit the library gives what it has, which is not what was asked for.
            Ok(()) => Error::Cancelled,
            Err(error) => error,
        };
        let failure = Failure::from(error).and(format_args!("{rules} rules are tried"));
        if checkpoint.is_some_and(|checkpoint| checkpoint.saved() == Some(rules)) {
            return Err(
                failure.and(format_args!("{} holds them, to resume from", self.checkpoint_name()))
            );
        }
        Err(failure)
    }

    fn options(&self) -> ExploreOptions {
        let options = ExploreOptions::default().seed(self.seed).first(self.first);
        let options = self.matching.into_iter().fold(options, ExploreOptions::matching);
        let options = self.min_rule.iter().cloned().fold(options, ExploreOptions::min_rule);
        let options = self.max_rule.iter().cloned().fold(options, ExploreOptions::max_rule);
        let options = self.count.into_iter().fold(options, ExploreOptions::rules);
        let options =
            self.max_generations.into_iter().fold(options, ExploreOptions::max_generations);
        self.max_population.into_iter().fold(options, ExploreOptions::max_population)
    }

    fn checkpoint(&self) -> Result<Option<SearchCheckpoint>> {
        let Some(path) = &self.checkpoint.checkpoint else { return Ok(None) };
        if input::is_stdin(path) {
            return Err(Failure::usage("a checkpoint must be a regular file").about("-"));
        }
        let interval = self.checkpoint.checkpoint_every.unwrap_or(Checkpoint::DEFAULT_INTERVAL);
        Ok(Some(SearchCheckpoint::new(path)?.every(interval)))
    }

    fn checkpoint_name(&self) -> String {
        printable(&self.checkpoint.checkpoint.clone().unwrap_or_default().to_string_lossy())
    }

    /// The exploration before its first rule, or as the `checkpoint` has it.
    fn start(
        &self,
        options: &ExploreOptions,
        pattern: &Pattern,
        checkpoint: Option<&mut SearchCheckpoint>,
        session: &Session,
    ) -> Result<Exploration> {
        let mut exploration = options.start(pattern).about(input::label(&self.file))?;
        let (min, max) = exploration.rule_range();
        match exploration.range_size().ilog2() {
            0 => session.note(format_args!("the only such rule is {min}")),
            bits => session.note(format_args!("there are 2^{bits} rules from {min} to {max}")),
        }
        if min != max && exploration.is_foregone() {
            session.note(
                "the pattern is the same in all of them; to find more, --match fewer generations",
            );
        }
        if let Some(checkpoint) = checkpoint {
            exploration = checkpoint.load_exploration(options, pattern).map_err(|error| {
                Failure::from(error).hint("give --checkpoint another file, or remove that one")
            })?;
            if let Some(rules) = checkpoint.saved() {
                session.note(format_args!(
                    "resuming after {rules} rules in {}",
                    self.checkpoint_name()
                ));
            }
        }
        Ok(exploration)
    }

    fn print(&self, finds: &[Find]) -> Result<()> {
        let mut text = String::new();
        for find in finds {
            if self.json {
                text += &json::line(&find.record().to_json()?);
            } else if self.to.is_none() {
                text += &row(find)?;
            } else if let Some(line) = find.to_5s()? {
                text += &format!("{line}\n");
            }
        }
        if !text.is_empty() {
            progress::aside(|| Stdout.write_all(text.as_bytes()))?;
        }
        Ok(())
    }
}

/// Kind, period, speed and population in columns, and then the rule and the cells.
fn row(find: &Find) -> Result<String> {
    let Find { kind, cycle, pattern, .. } = find;
    let speed = cycle.speed().unwrap_or_default();
    let (cells, rule) = (pattern.population(), pattern.rule());
    Ok(format!(
        "{kind:10}  p{:<4}  {speed:20}  {cells:3} cells  {rule}  {}\n",
        cycle.period,
        find.body()?
    ))
}
