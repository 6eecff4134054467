//! `lifejump run`: advance a pattern and write it.

use std::path::PathBuf;

use lifejump::{BigUint, EditOptions, Format, Pattern, Rect, parse_count};

use crate::cli::failure::{About, Result, Status};
use crate::cli::flags::{
    CheckpointFlags, CommonFlags, CountFlags, FILE_HELP, OutputFlags, RuleFlags,
};
use crate::cli::input::{self, Reader};
use crate::cli::output::PatternOutput;
use crate::cli::session::Session;
use crate::cli::units;
use crate::cli::until_change::ChangeFlags;

const EXAMPLES: &str = "\
Examples:
  lifejump run glider.rle -g 4                              print it as cropped text
  lifejump run gun.rle -g 10^30 -o far.mc                   save a huge result
  lifejump run acorn.rle -g 1e12 --window -40,-20,80,40     print a part of one
  lifejump run synthesis.rle --rewind 100 -o earlier.rle    take its gliders back
  lifejump run old.lif -o new.rle                           convert
  lifejump run big.mc -g 2^40 -o end.mc --checkpoint ck.mc  stop and resume at will";

/// Advance a pattern and write it, or convert it to another format
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    #[arg(help = FILE_HELP)]
    file: PathBuf,

    #[command(flatten)]
    count: CountFlags,

    #[command(flatten)]
    change: ChangeFlags,

    /// Take each periodic object back N generations, and check that by running forward again
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    #[arg(conflicts_with_all = ["generations", "until", "until_change", "checkpoint"])]
    rewind: Option<BigUint>,

    /// Keep only the cells of the result in this rectangle; x grows right and y down
    #[arg(long, value_name = "X,Y,W,H", value_parser = units::window, allow_hyphen_values = true)]
    window: Option<Rect>,

    #[command(flatten)]
    output: OutputFlags,

    #[command(flatten)]
    common: CommonFlags,

    #[command(flatten)]
    checkpoint: CheckpointFlags,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let session = Session::start(&self.common.engine)?;
        let output = PatternOutput::prepare(&self.output, Format::Text)?;
        if let Some(checkpoint) = &self.checkpoint.checkpoint {
            output.check_apart_from(checkpoint)?;
        }
        let reader = Reader::new(&self.rules_for(output.format()), Some(&self.file))?;
        let (pattern, status) = self.result(&reader, &session)?;
        let pattern = session.crop(pattern, self.window.as_ref(), &input::label(&self.file))?;
        output.write(&pattern, &session)?;
        session.discard(pattern);
        Ok(status)
    }

    /// The pattern at the generation that the flags ask for.
    fn result(&self, reader: &Reader, session: &Session) -> Result<(Pattern, Status)> {
        let Self { file, count, checkpoint, .. } = self;
        if let Some(generations) = &self.rewind {
            let pattern = reader.load(file, session)?.pattern;
            let earlier = EditOptions::default()
                .context(session.context())
                .rewound(&pattern, generations.clone());
            return Ok((earlier.about(input::label(file))?, Status::Done));
        }
        let loaded = reader.load(file, session)?;
        let (loaded, status) = self.change.advanced(
            reader,
            loaded,
            &input::label(file),
            count,
            checkpoint,
            session,
        )?;
        Ok((loaded.pattern, status))
    }

    /// The rule flags for a result in `format`. A conversion keeps the marks of a History, Super or
    /// Investigator pattern if the format holds both them and the rule.
    fn rules_for(&self, format: Format) -> RuleFlags {
        let is_conversion = self.count.generations.is_none()
            && self.count.until.is_none()
            && self.change.until_change.is_none()
            && self.rewind.is_none();
        match format {
            Format::Rle | Format::Macrocell | Format::MCell if is_conversion => RuleFlags {
                implies_marks: !self.common.rules.keep_history,
                ..self.common.rules.clone()
            },
            Format::Rle | Format::Macrocell | Format::MCell | Format::Text => {
                self.common.rules.with_named_marks()
            }
            _ => self.common.rules.clone(),
        }
    }
}
