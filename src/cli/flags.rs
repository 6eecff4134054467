//! The groups of flags that several commands share. A command flattens those that apply to it.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum, ValueHint};
use lifejump::render::Theme;
use lifejump::{BigUint, Format, Loaded, parse_count};

use crate::cli::failure::{Failure, Result};
use crate::cli::units;

/// The help of a FILE argument.
pub const FILE_HELP: &str =
    "A pattern file in any format, - for standard input, an apgcode, or RLE such as '3o!'";

// The groups have plain comments because clap would take a doc comment as the command's summary.

// How far to advance.
#[derive(Args)]
pub struct CountFlags {
    /// Advance by N generations: 1000, 1_000, 2.5e9, 10^100, 2^64-1
    #[arg(short, long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    pub generations: Option<BigUint>,

    /// Advance to generation G, counting the file's own generation
    #[arg(long, value_name = "G", value_parser = parse_count, allow_negative_numbers = true)]
    #[arg(conflicts_with = "generations")]
    pub until: Option<BigUint>,
}

impl CountFlags {
    /// The generations to advance by, if the flags or a challenge input give any.
    pub fn count(&self, loaded: &Loaded) -> Result<Option<BigUint>> {
        let now = loaded.pattern.generation();
        match &self.until {
            Some(until) if until < now => Err(Failure::usage(format!(
                "--until {until} is before the pattern's own generation, {now}"
            ))
            .hint("a pattern cannot run backwards; -g counts from its own generation")),
            Some(until) => Ok(Some(until - now)),
            None => Ok(self.generations.clone().or_else(|| loaded.count.clone())),
        }
    }
}

// What every command that reads or makes a pattern takes.
#[derive(Args)]
pub struct CommonFlags {
    #[command(flatten)]
    pub rules: RuleFlags,

    #[command(flatten)]
    pub engine: EngineFlags,
}

// Which rule a pattern follows, and where rule files are. `input::Reader` applies them.
#[derive(Args, Clone)]
#[command(next_help_heading = "Rule")]
pub struct RuleFlags {
    /// Use this rule, whatever the file says: B36/S23, HighLife, B3/S23:T64,64
    #[arg(short, long, value_name = "R")]
    pub rule: Option<String>,

    /// Look for .rule files in DIR too (may be repeated)
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub rules_dir: Vec<PathBuf>,

    /// Run a History, Super or Investigator pattern with all its states
    #[arg(long)]
    pub keep_history: bool,

    /// Marks are kept although `--keep-history` was not given.
    #[arg(skip)]
    pub implies_marks: bool,
}

impl RuleFlags {
    /// The same flags for a command that shows a pattern as it runs, where `-r LifeHistory` asks for
    /// the marks. To an analysis they would only hide the objects.
    pub fn with_named_marks(&self) -> Self {
        Self { implies_marks: self.rule.is_some() && !self.keep_history, ..self.clone() }
    }
}

// What the whole process may use. `session::Session` applies them.
#[derive(Args, Default)]
#[command(next_help_heading = "Resources")]
pub struct EngineFlags {
    /// Use at most N threads [default: all cores]
    #[arg(long, value_name = "N", value_parser = threads)]
    pub threads: Option<NonZeroUsize>,

    /// Keep the whole process within SIZE: 512M, 8G [default: from the memory available]
    #[arg(long, value_name = "SIZE", value_parser = units::memory)]
    pub memory: Option<u64>,

    /// Stop with status 3 after TIME: 90s, 10m, 2h
    #[arg(long, value_name = "TIME", value_parser = units::time)]
    pub time_limit: Option<Duration>,

    /// Print no notes and no progress bar
    #[arg(short, long)]
    pub quiet: bool,
}

fn threads(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "expected a whole number of at least 1")
}

// Where a long advance keeps its work. `Session::advance` applies them.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Checkpoints")]
pub struct CheckpointFlags {
    /// Save the work in FILE as it goes and when stopped; the same command resumes from it
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,

    /// How often to save the checkpoint [default: 10m]
    #[arg(long, value_name = "TIME", value_parser = units::time, requires = "checkpoint")]
    pub checkpoint_every: Option<Duration>,

    /// A run that began without marks may go on without them.
    #[arg(skip)]
    pub marks_optional: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum ThemeName {
    #[default]
    Dark,
    Light,
}

impl From<ThemeName> for Theme {
    fn from(name: ThemeName) -> Self {
        match name {
            ThemeName::Dark => Self::Dark,
            ThemeName::Light => Self::Light,
        }
    }
}

/// The default of `--max-output`.
pub const MAX_OUTPUT: u64 = 1 << 30;

// Where and how a pattern is written. `output::PatternOutput` applies them.
#[derive(Args, Default)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// Write to OUT, in the format that its extension names; .gz compresses
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,

    /// Write in this format, whatever OUT's extension is
    #[arg(long, value_name = "FORMAT", value_parser = formats(), ignore_case = true)]
    pub to: Option<Format>,

    /// Refuse to write more than SIZE [default: 1G]
    #[arg(long, value_name = "SIZE", value_parser = units::size)]
    pub max_output: Option<u64>,
}

fn formats() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new([
        "text", "rle", "mc", "cells", "life105", "life106", "mcell", "apgcode",
    ])
    .try_map(|name| name.to_ascii_lowercase().parse::<Format>())
}
