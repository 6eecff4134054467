//! `lifejump objects`: the separate objects of a pattern, with their names and places.

use std::io::Write;
use std::path::{Path, PathBuf};

use lifejump::record::Record;
use lifejump::{BigUint, CensusEntry, IdentifyOptions, Object, ObjectTotals};

use crate::cli::failure::{About, Failure, Result, Status};
use crate::cli::flags::{CheckpointFlags, CommonFlags, CountFlags, FILE_HELP};
use crate::cli::input::{self, Reader};
use crate::cli::json;
use crate::cli::output::Output;
use crate::cli::session::Session;
use crate::cli::stop;

const EXAMPLES: &str = "\
Examples:
  lifejump objects acorn.rle -g 6000                      what it leaves, and where
  lifejump objects gun.rle -g 300 --json | jq -r .name    one line of JSON for each object
  lifejump objects ash/*.rle --count                      the total of each object in all files";

/// List the separate objects of a pattern, each with its apgcode, name and place
///
/// Objects are separated as in a census. Each is described as it would be alone, and a part that
/// is not periodic has no apgcode.
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    #[arg(value_name = "FILE", required = true, help = FILE_HELP)]
    files: Vec<PathBuf>,

    #[command(flatten)]
    advance: CountFlags,

    /// Print only the total of each apgcode, over any number of files
    #[arg(long)]
    count: bool,

    /// Print one line of JSON for each object, or for the totals
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    common: CommonFlags,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        if self.files.len() > 1 && !self.count {
            let failure = Failure::usage("objects lists one FILE at a time");
            return Err(failure.hint("--count adds up several"));
        }
        input::check_stdin_is_read_once(&self.files)?;
        let session = Session::start(&self.common.engine)?;
        let reader = Reader::new(&self.common.rules, Some(&self.files[0]))?;
        if self.count {
            let mut totals = ObjectTotals::default();
            for file in &self.files {
                totals.add(&self.objects(file, &reader, &session)?);
            }
            let text = if self.json { json_line(&totals.record())? } else { text_totals(&totals) };
            Output::stdout().write(|out| Ok(out.write_all(text.as_bytes())?))?;
            return Ok(Status::Done);
        }
        let objects = self.objects(&self.files[0], &reader, &session)?;
        Output::stdout().write(|out| match self.json {
            true => {
                objects.iter().try_for_each(|it| Ok(write!(out, "{}", json_line(&it.record())?)?))
            }
            false => Ok(table(&objects, out)?),
        })?;
        Ok(Status::Done)
    }

    fn objects(&self, file: &Path, reader: &Reader, session: &Session) -> Result<Vec<Object>> {
        let checkpoint = CheckpointFlags::default();
        let pattern = reader.load_advanced(file, &self.advance, &checkpoint, session)?.pattern;
        // The list has no "unknown" to fall back on, so only the process's own deadline ends it.
        let context = session.metered(&BigUint::ZERO, &BigUint::ZERO);
        let options = IdentifyOptions::default().until_stopped(true).context(context);
        let objects = options.objects(&pattern);
        stop::check().and(objects.map_err(Into::into)).about(input::label(file))
    }
}

fn text_totals(totals: &ObjectTotals) -> String {
    let row = |CensusEntry { apgcode, name, count, .. }| match name {
        Some(name) => (count, format!("{apgcode} ({name})")),
        None => (count, apgcode),
    };
    let mut rows = Vec::from_iter(totals.census().into_iter().map(row));
    if totals.without_code() > 0 {
        rows.push((totals.without_code(), "without a code".into()));
    }
    let digits = rows.iter().map(|(count, _)| count.to_string().len()).max().unwrap_or(0);
    rows.iter().map(|(count, what)| format!("{count:>digits$} {what}\n")).collect()
}

fn json_line(record: &Record) -> lifejump::Result<String> {
    Ok(json::line(&record.to_json()?))
}

/// A line for each object, with the corner and the size of its bounds in columns.
fn table(objects: &[Object], out: &mut (impl Write + ?Sized)) -> std::io::Result<()> {
    let columns = |Object { bounds, .. }: &Object| {
        [bounds.x.to_string(), bounds.y.to_string(), format!("{}x{}", bounds.width, bounds.height)]
    };
    let heads = ["x", "y", "size"].map(String::from);
    let widen =
        |widths: [usize; 3], row: [String; 3]| [0, 1, 2].map(|i| widths[i].max(row[i].len()));
    let [a, b, c] = objects.iter().map(columns).chain([heads.clone()]).fold([0; 3], widen);
    let rows = objects.iter().map(|object| (columns(object), description(object)));
    for ([x, y, size], what) in [(heads, "object".into())].into_iter().chain(rows) {
        writeln!(out, "{x:>a$}  {y:>b$}  {size:>c$}  {what}")?;
    }
    Ok(())
}

fn description(Object { apgcode, name, cycle, population, .. }: &Object) -> String {
    let Some(cycle) = cycle else { return format!("not periodic, population {population}") };
    let mut text = apgcode.clone().unwrap_or_else(|| format!("period {}", cycle.period));
    text.extend(name.map(|name| format!(" ({name})")));
    text.extend(cycle.speed().map(|_| format!(", moving ({}, {})", cycle.dx, cycle.dy)));
    text
}
