//! `lifejump info`: the facts about patterns, now or after any number of generations.

use std::path::PathBuf;

use lifejump::{EditOptions, Format, Pattern, Rect, printable};

use crate::cli::batch::{self, Files, Origin, Report};
use crate::cli::failure::{About, Failure, Result, Status};
use crate::cli::flags::{CheckpointFlags, CommonFlags, CountFlags, FILE_HELP};
use crate::cli::input::Reader;
use crate::cli::output::Output;
use crate::cli::session::Session;
use crate::cli::until_change::ChangeFlags;
use crate::cli::{json, units};

const EXAMPLES: &str = "\
Examples:
  lifejump info glider.rle                                   what the file holds
  lifejump info gun.rle -g 10^100                            the same, much later
  lifejump info gun.rle -g 1e6 --window 0,0,100,100          a part of it
  lifejump info machine.mc --until-change 90,0,20,8          when that part first changes
  lifejump info *.rle -g 1000 --json | jq -r .population     many files, in parallel
  lifejump info --each ships.txt --json                      every pattern of a list";

/// Print the format, name, rule, generation, population, bounds and digest of patterns
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    #[arg(value_name = "FILE", required = true, help = FILE_HELP)]
    files: Vec<PathBuf>,

    #[command(flatten)]
    count: CountFlags,

    #[command(flatten)]
    change: ChangeFlags,

    /// Measure only the cells of the result in this rectangle; x grows right and y down
    #[arg(long, value_name = "X,Y,W,H", value_parser = units::window, allow_hyphen_values = true)]
    window: Option<Rect>,

    /// Give the digest that is the same in every orientation that the rule has
    #[arg(long)]
    canonical: bool,

    /// Read each FILE as a list, and answer for every pattern in it
    #[arg(long, conflicts_with = "checkpoint")]
    each: bool,

    /// Print one line of JSON for each pattern
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    common: CommonFlags,

    #[command(flatten)]
    checkpoint: CheckpointFlags,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        if self.files.len() > 1 && self.checkpoint.checkpoint.is_some() {
            return Err(Failure::usage("a checkpoint holds one pattern, but there are several")
                .hint("run the command once for each FILE, each with its own --checkpoint"));
        }
        let session = Session::start(&self.common.engine)?;
        Output::stdout().check_apart_from(self.checkpoint.checkpoint.as_deref())?;
        let reader = Reader::new(&self.common.rules.with_named_marks(), Some(&self.files[0]))?;
        let files = Files { paths: &self.files, are_lists: self.each, reader: &reader };
        batch::run(&files, &session, self.json, &|origin, loaded, session| {
            let label = origin.label();
            let (loaded, status) = self.change.advanced(
                &reader,
                loaded,
                &label,
                &self.count,
                &self.checkpoint,
                session,
            )?;
            let pattern = session.crop(loaded.pattern, self.window.as_ref(), &label)?;
            let text = self.report(origin, loaded.format, &pattern, session)?;
            session.discard(pattern);
            Ok(Report { text, status })
        })
    }

    fn report(
        &self,
        origin: Origin,
        format: Format,
        pattern: &Pattern,
        session: &Session,
    ) -> Result<String> {
        let mut canonical = None;
        if self.canonical {
            let digest =
                EditOptions::default().context(session.context()).canonical_digest(pattern);
            canonical = Some(digest.about(origin.label())?.to_string());
        }
        if self.json {
            let mut object = origin.json(format, pattern);
            if let Some(digest) = canonical {
                object["digest"] = digest.into();
            }
            return Ok(json::line(&object));
        }
        let mut rows = rows(origin, format, pattern);
        if let Some(digest) = canonical {
            rows.retain(|(key, _)| *key != "digest");
            rows.push(("digest", digest));
        }
        Ok(table(&rows))
    }
}

/// The readable form of [`json::pattern`], without what goes without saying.
pub fn rows(origin: Origin, format: Format, pattern: &Pattern) -> Vec<(&'static str, String)> {
    let mut rows = vec![("file", origin.file.display().to_string())];
    rows.extend(origin.place.map(|place| ("index", place.index.to_string())));
    rows.push(("format", format.name().into()));
    rows.extend(pattern.name().map(|name| ("name", name.into())));
    rows.extend([
        ("rule", pattern.rule().to_string()),
        ("generation", pattern.generation().to_string()),
        ("population", pattern.population().to_string()),
        ("bounds", pattern.bounds().as_ref().map_or("none".into(), rect)),
    ]);
    rows.extend(pattern.background_is_alive().then(|| ("background", "alive".into())));
    rows.push(("digest", pattern.digest().to_string()));
    rows
}

pub fn rect(Rect { x, y, width, height }: &Rect) -> String {
    format!("{width} x {height} at ({x}, {y})")
}

/// A line for each key and value, in two columns.
pub fn table(rows: &[(&str, String)]) -> String {
    rows.iter().map(|(key, value)| format!("{key:<11} {}\n", printable(value))).collect()
}
