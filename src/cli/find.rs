//! `lifejump find`: list, count or replace the copies of an object.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use lifejump::{FindOptions, Format, Loaded, Match, Matches, Orientation, parse_count};
use serde_json::json;

use crate::cli::failure::{About, Failure, Result, Status};
use crate::cli::flags::{
    CheckpointFlags, CommonFlags, CountFlags, FILE_HELP, MAX_OUTPUT, OutputFlags,
};
use crate::cli::output::{Output, PatternOutput};
use crate::cli::session::Session;
use crate::cli::{input, json, parts};

const EXAMPLES: &str = "\
Examples:
  lifejump find xs4_33 acorn.rle -g 5206                  where the blocks are
  lifejump find xq4_153 gun.rle -g 3e20 --count           how many gliders there are
  lifejump find old.rle big.mc --replace new.rle -o b.mc  swap one part for another
  lifejump find xq4_153 big.mc --replace 'b!' -o b.mc     take out the gliders

Each match is a line: x and y of its top-left corner, its orientation, and its phase.";

/// Find an object in a pattern, in any orientation and phase; the status is 1 if it is nowhere
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    /// The object to look for, given as FILE is
    needle: PathBuf,

    #[arg(help = FILE_HELP)]
    file: PathBuf,

    #[command(flatten)]
    advance: CountFlags,

    /// Print only the number of matches
    #[arg(long, conflicts_with = "replace")]
    count: bool,

    /// Print a line of JSON for each match, or for their number
    #[arg(long, conflicts_with = "replace")]
    json: bool,

    /// Write the pattern with NEW at each match, turned as the match is (RLE by default)
    #[arg(long, value_name = "NEW")]
    replace: Option<PathBuf>,

    /// Look for NEEDLE only as T turns it
    #[arg(long, value_name = "T", value_parser = orientations(), visible_alias = "turn")]
    orientation: Option<Orientation>,

    /// Look for NEEDLE only as it is after N generations
    #[arg(long, value_name = "N", value_parser = phase, allow_negative_numbers = true)]
    phase: Option<u64>,

    /// Compare only NEEDLE's live cells, so that a match may touch other cells
    #[arg(long)]
    touching: bool,

    #[command(flatten)]
    output: OutputFlags,

    #[command(flatten)]
    common: CommonFlags,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        if self.replace.is_none() && self.output.to.is_some() {
            return Err(Failure::usage(
                "--to names the format of a pattern, and only --replace writes one",
            ));
        }
        let session = Session::start(&self.common.engine)?;
        let prepare = |_| PatternOutput::prepare(&self.output, Format::Rle);
        let replaced = self.replace.as_ref().map(prepare).transpose()?;
        let report = Output::prepare(self.output.output.as_deref())?;

        let files = [&self.file, &self.needle].into_iter().chain(&self.replace);
        let files = Vec::from_iter(files.map(PathBuf::as_path));
        let mut loaded = parts::load(&files, &self.common.rules, &session)?;
        let whole = loaded.remove(0);
        for (object, file) in loaded.iter().zip(&files[1..]) {
            let (own, used) = (object.pattern.rule(), whole.pattern.rule());
            if own != used {
                session
                    .note(format_args!("{}: follows {used} here, not {own}", input::label(file)));
            }
        }
        let label = input::label(&self.file);
        let count = self.advance.count(&whole).about(&label)?.unwrap_or_default();
        let pattern =
            session.advance(whole.pattern, &count, &CheckpointFlags::default()).about(label)?;
        let matches = self
            .options(&session)
            .find(&loaded[0].pattern, &pattern)
            .about(input::label(&self.needle))?;

        let written = match replaced.zip(loaded.get(1)) {
            Some((output, new)) => replace(&matches, new, &output, &session),
            None => self.report(&matches, &report),
        };
        match written {
            // A closed pipe must not turn "nowhere" into "found".
            Err(failure) if failure.status != Status::Done => Err(failure),
            _ => Ok(if matches.is_empty() { Status::No } else { Status::Done }),
        }
    }

    fn options(&self, session: &Session) -> FindOptions {
        let options = FindOptions::default().context(session.context()).isolated(!self.touching);
        let options = self.orientation.into_iter().fold(options, FindOptions::orientation);
        self.phase.into_iter().fold(options, FindOptions::phase)
    }

    fn report(&self, matches: &Matches, output: &Output) -> Result<()> {
        if self.count {
            let text = match self.json {
                true => json::line(&json!({"count": json::integer(matches.count())})),
                false => format!("{}\n", matches.count()),
            };
            return output.write(|out| Ok(out.write_all(text.as_bytes())?));
        }
        let hint = "--count gives their number; `lifejump run --window X,Y,W,H` cuts out a part";
        let list = matches.list().map_err(|error| Failure::from(error).way_out(hint))?;
        let size: u64 = list.iter().map(|found| self.line(found).len() as u64).sum();
        if size > self.output.max_output.unwrap_or(MAX_OUTPUT) {
            let cause =
                format!("the list of {} matches is {size} bytes, over the limit", list.len());
            return Err(Failure::limit(cause).hint(format!("raise --max-output; {hint}")));
        }
        output.write(|out| {
            Ok(list.iter().try_for_each(|found| out.write_all(self.line(found).as_bytes()))?)
        })
    }

    fn line(&self, found: &Match) -> String {
        let Match { position, orientation, phase, .. } = found;
        match self.json {
            true => json::line(&json!({
                "x": json::integer(&position.x),
                "y": json::integer(&position.y),
                "orientation": orientation.name(),
                "phase": json::integer(phase),
            })),
            false => format!("{} {} {orientation} {phase}\n", position.x, position.y),
        }
    }
}

fn replace(
    matches: &Matches,
    new: &Loaded,
    output: &PatternOutput,
    session: &Session,
) -> Result<()> {
    output.write(&matches.replaced(&new.pattern).about("--replace")?, session)?;
    session.note(format_args!("matches replaced: {}", matches.count()));
    Ok(())
}

fn orientations() -> impl TypedValueParser<Value = Orientation> {
    PossibleValuesParser::new(Orientation::all().map(Orientation::name))
        .try_map(|name| name.parse::<Orientation>())
}

fn phase(text: &str) -> Result<u64, &'static str> {
    let phase = parse_count(text).ok().and_then(|phase| phase.try_into().ok());
    phase.ok_or("expected a whole number from 0 to 2^64-1")
}
