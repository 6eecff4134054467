//! `lifejump identify`: what patterns are and what becomes of them.

use std::path::PathBuf;

use lifejump::{BigUint, IdentifyOptions, Identity, Outlook, Pattern, StopReason, parse_count};

use crate::cli::batch::{self, Files, Report};
use crate::cli::failure::{About, Result, Status};
use crate::cli::flags::{CheckpointFlags, CommonFlags, CountFlags, FILE_HELP};
use crate::cli::input::Reader;
use crate::cli::session::Session;
use crate::cli::{info, json, stop};

const EXAMPLES: &str = "\
Examples:
  lifejump identify ship.rle                          period, speed and apgcode
  lifejump identify acorn.rle                         lifespan and census
  lifejump identify gemini.mc --period 33699586       check a period, however large
  lifejump soup 16x16 --seed 7 | lifejump identify -  the fate of a random pattern
  lifejump identify *.rle --json | jq -r .kind        many files, in parallel
  lifejump identify --each ships.txt --json           every pattern of a list";

/// Tell what patterns are and what becomes of them: period, speed, lifespan, census
///
/// Every answer is proved. If a limit comes first the kind is "unknown" and the status is 1.
/// Without --time-limit, the search ends early if a pattern explodes, and after a fixed amount of work.
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    #[arg(value_name = "FILE", required = true, help = FILE_HELP)]
    files: Vec<PathBuf>,

    /// Look at most N generations ahead, up to 2^56
    #[arg(long, value_name = "N", value_parser = parse_count, default_value = "2^24")]
    #[arg(allow_negative_numbers = true)]
    max_generations: BigUint,

    /// Do at most N units of work, counted alike on every machine [default: about 2^27]
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    max_work: Option<BigUint>,

    /// Check that the pattern has period P, in place of searching for one
    #[arg(long, value_name = "P", value_parser = parse_count, allow_negative_numbers = true)]
    period: Option<BigUint>,

    /// Give the isotropic rules in which the first N generations are as they are here
    #[arg(long = "match", value_name = "N", value_parser = crate::cli::soup::number)]
    #[arg(allow_negative_numbers = true)]
    matching: Option<u64>,

    #[command(flatten)]
    count: CountFlags,

    /// Read each FILE as a list, and answer for every pattern in it
    #[arg(long)]
    each: bool,

    /// Print one line of JSON for each pattern
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    common: CommonFlags,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let session = Session::start(&self.common.engine)?;
        let reader = Reader::new(&self.common.rules, Some(&self.files[0]))?;
        let whole = session.memory();
        let files = Files { paths: &self.files, are_lists: self.each, reader: &reader };
        batch::run(&files, &session, self.json, &|origin, loaded, session| {
            let label = origin.label();
            // The count in a challenge input is for advancing, and says nothing about what to identify.
            let named = self.count.generations.is_some() || self.count.until.is_some();
            let count = if named { self.count.count(&loaded).about(&label)? } else { None };
            let count = count.unwrap_or_default();
            let pattern = session
                .advance(loaded.pattern, &count, &CheckpointFlags::default())
                .about(&label)?;
            let identity = self.identify(&pattern, session, whole).about(label)?;
            let text = if self.json {
                let mut object = origin.json(loaded.format, &pattern);
                identity.record().add_to_json(&mut object)?;
                json::line(&object)
            } else {
                let mut rows = info::rows(origin, loaded.format, &pattern);
                rows.retain(|(key, _)| {
                    ["file", "index", "name", "rule", "population"].contains(key)
                });
                rows.extend(identity.rows());
                rows.extend(identity.outlook.as_ref().map(|seen| ("stopped", reason(seen).into())));
                info::table(&rows)
            };
            let status = match identity.outlook.map(|outlook| outlook.reason) {
                None => Status::Done,
                Some(StopReason::Time) if self.common.engine.time_limit.is_some() => Status::Limit,
                Some(StopReason::Memory) => Status::Limit,
                Some(_) => Status::No,
            };
            Ok(Report { text, status })
        })
    }

    /// `whole` is the memory that a batch would try again with, if `session` has too little.
    fn identify(&self, pattern: &Pattern, session: &Session, whole: u64) -> Result<Identity> {
        let mut options = IdentifyOptions::default()
            .max_generations(u64::try_from(&self.max_generations).unwrap_or(u64::MAX))
            .fail_without_memory(session.memory() < whole)
            .until_stopped(self.common.engine.time_limit.is_some());
        if let Some(units) = &self.max_work {
            options = options.max_work(u64::try_from(units).unwrap_or(u64::MAX));
        }
        if let Some(generations) = self.matching {
            options = options.matching(generations);
        }
        if let Some(period) = &self.period {
            options = options.period(period.clone());
        }
        // What was seen is worth printing even if the search is slow to notice the deadline.
        let _hold = self.common.engine.time_limit.map(|_| stop::hold());
        let last = self.period.as_ref().unwrap_or(&self.max_generations);
        Ok(options.context(session.metered(&BigUint::ZERO, last)).identify(pattern)?)
    }
}

/// Why the search ended, and what to do about it.
fn reason(outlook: &Outlook) -> &'static str {
    match outlook.reason {
        StopReason::Generations => "at the limit; raise --max-generations",
        StopReason::Time => "out of time; allow more with --time-limit",
        StopReason::Memory => "out of memory; raise --memory",
        StopReason::Explosion => "it is exploding; give --time-limit to go on",
        StopReason::Work => "at the limit on work; raise --max-work, or give --time-limit",
        StopReason::Period => "it does not have that period; leave out --period to search",
    }
}
