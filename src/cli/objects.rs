//! `lifejump objects`: the separate objects of a pattern, with their names and places.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use lifejump::{BigUint, IdentifyOptions, Object};
use serde_json::json;

use crate::failure::{About, Result, Status};
use crate::flags::{CheckpointFlags, CountFlags, EngineFlags, FILE_HELP, RuleFlags};
use crate::input::{self, Reader};
use crate::json;
use crate::output::Output;
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  lifejump objects acorn.rle -g 6000                      what it leaves, and where
  lifejump objects gun.rle -g 300 --json | jq -r .name    one line of JSON for each object";

/// List the separate objects of a pattern, each with its apgcode, name and place
///
/// Objects are separated as in a census. Each is described as it would be alone, and a part that
/// is not periodic has no apgcode.
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    #[arg(value_name = "FILE", help = FILE_HELP)]
    file: PathBuf,

    #[command(flatten)]
    count: CountFlags,

    /// Print one line of JSON for each object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    rules: RuleFlags,

    #[command(flatten)]
    engine: EngineFlags,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let session = Session::start(&self.engine)?;
        let (reader, label) =
            (Reader::new(&self.rules, Some(&self.file))?, input::label(&self.file));
        let checkpoint = CheckpointFlags::default();
        let pattern = reader.load_advanced(&self.file, &self.count, &checkpoint, &session)?.pattern;
        // The list has no "unknown" to fall back on, so only the process's own deadline ends it.
        let options = IdentifyOptions::default().limits(session.limits()).time_limit(Duration::MAX);
        let mut meter = session.meter(&BigUint::ZERO, &BigUint::ZERO);
        let objects =
            options.objects_with(&pattern, |progress| meter.poll(progress)).about(label)?;
        drop(meter);
        Output::stdout().write(|out| match self.json {
            true => Ok(objects.iter().try_for_each(|it| write!(out, "{}", json_line(it)))?),
            false => Ok(table(&objects, out)?),
        })?;
        Ok(Status::Done)
    }
}

fn json_line(Object { apgcode, name, cycle, bounds, population, .. }: &Object) -> String {
    let cycle = cycle.as_ref();
    json::line(&json!({
        "apgcode": apgcode,
        "name": name,
        "bounds": json::rect(Some(bounds)),
        "population": json::integer(population),
        "period": cycle.map(|cycle| json::integer(&cycle.period)),
        "dx": cycle.map(|cycle| json::integer(&cycle.dx)),
        "dy": cycle.map(|cycle| json::integer(&cycle.dy)),
    }))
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
