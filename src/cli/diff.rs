//! `lifejump diff`: whether two patterns have the same cells, and where they differ.

use std::path::PathBuf;

use lifejump::{Comparison, EditOptions, Format, Pattern, Point};
use serde_json::json;

use crate::cli::failure::{Failure, Result, Status};
use crate::cli::flags::{CommonFlags, FILE_HELP, OutputFlags};
use crate::cli::input::{self, Reader};
use crate::cli::output::{Output, PatternOutput};
use crate::cli::session::Session;
use crate::cli::{info, json};

const EXAMPLES: &str = "\
Examples:
  lifejump diff old.rle new.mc                              status 0 if the cells are the same
  lifejump diff old.rle new.mc -o changes.rle               save the places that differ
  lifejump run ship.rle -g 4 --to rle | lifejump diff ship.rle - --ignore-position";

/// Compare the cells of two patterns; the status is 1 if they differ
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    #[arg(value_name = "A", help = FILE_HELP)]
    first: PathBuf,

    /// The pattern to compare it with
    #[arg(value_name = "B")]
    second: PathBuf,

    /// Line up the top-left corners of their bounds first, and print the offset from A to B
    #[arg(long)]
    ignore_position: bool,

    /// Print one line of JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    output: OutputFlags,

    #[command(flatten)]
    common: CommonFlags,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        input::check_stdin_is_read_once([&self.first, &self.second])?;
        let session = Session::start(&self.common.engine)?;
        let wanted = self.output.output.is_some() || self.output.to.is_some();
        let output =
            wanted.then(|| PatternOutput::prepare(&self.output, Format::Rle)).transpose()?;
        let takes_stdout = wanted && self.output.output.as_deref().is_none_or(input::is_stdin);
        if takes_stdout && self.json {
            return Err(Failure::usage("the JSON and the pattern cannot share standard output")
                .hint("give -o OUT for the pattern"));
        }
        let reader = Reader::new(&self.common.rules.with_named_marks(), Some(&self.first))?;
        let first = reader.load(&self.first, &session)?.pattern;
        let second = reader.load(&self.second, &session)?.pattern;
        if first.rule() != second.rule() {
            session.note(format_args!("the rules differ: {} and {}", first.rule(), second.rule()));
        }
        if first.background_is_alive() != second.background_is_alive() {
            session.note("only one background is alive; cells are compared as they are stored");
        }

        let offset = self.ignore_position.then(|| corner_offset(&first, &second));
        let Point { x, y } = offset.clone().unwrap_or_default();
        let (options, second) =
            (EditOptions::default().context(session.context()), second.shifted(-x, -y));
        let places = wanted.then(|| options.diff(&first, &second)).transpose()?;
        let diff = places
            .as_ref()
            .map_or_else(|| options.compare(&first, &second), |all| Ok(all.into()))?;
        drop((first, second));
        let status = if diff.bounds.is_none() { Status::Done } else { Status::No };
        let report = || {
            if let Some((output, places)) = output.as_ref().zip(places.as_ref()) {
                output.write(&places.cells, &session)?;
            }
            let text = match self.json {
                true => as_json(&diff, offset.as_ref()),
                false if takes_stdout => return Ok(()),
                false => as_text(&diff, offset.as_ref()),
            };
            Output::stdout().write(|out| Ok(out.write_all(text.as_bytes())?))
        };
        match report() {
            // A closed pipe must not turn "different" into "the same".
            Err(failure) if failure.status != Status::Done => Err(failure),
            _ => Ok(status),
        }
    }
}

fn corner_offset(from: &Pattern, to: &Pattern) -> Point {
    let corners = from.bounds().zip(to.bounds());
    corners.map(|(from, to)| Point::new(to.x - from.x, to.y - from.y)).unwrap_or_default()
}

fn as_json(diff: &Comparison, offset: Option<&Point>) -> String {
    json::line(&json!({
        "same": diff.bounds.is_none(),
        "differing": json::integer(diff.differing()),
        "only_in_a": json::integer(&diff.only_in_first),
        "only_in_b": json::integer(&diff.only_in_second),
        "changed": json::integer(&diff.changed),
        "bounds": json::rect(diff.bounds.as_ref()),
        "dx": offset.map(|offset| json::integer(&offset.x)),
        "dy": offset.map(|offset| json::integer(&offset.y)),
    }))
}

fn as_text(diff: &Comparison, offset: Option<&Point>) -> String {
    let offset = offset.map(|Point { x, y }| format!("({x}, {y})"));
    let Some(bounds) = &diff.bounds else {
        let moved = offset.map(|offset| format!(", moved by {offset}")).unwrap_or_default();
        return format!("same cells{moved}\n");
    };
    let mut rows = vec![
        ("differing", diff.differing().to_string()),
        ("only in A", diff.only_in_first.to_string()),
        ("only in B", diff.only_in_second.to_string()),
    ];
    rows.extend((diff.changed.bits() > 0).then(|| ("changed", diff.changed.to_string())));
    rows.push(("within", info::rect(bounds)));
    rows.extend(offset.map(|offset| ("offset", offset)));
    info::table(&rows)
}
