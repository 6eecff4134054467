//! `lifejump collide`: a list of collisions of gliders or other ships.

use std::io::{BufWriter, IntoInnerError, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use indicatif::HumanCount;
use lifejump::{CollideOptions, Collisions, Format, WriteOptions};

use crate::cli::failure::{Failure, Result, Status};
use crate::cli::flags::CommonFlags;
use crate::cli::input::Reader;
use crate::cli::output::{self, Output};
use crate::cli::session::Session;
use crate::cli::soup::number;
use crate::cli::{parts, stop};

const EXAMPLES: &str = "\
Examples:
  lifejump collide --gliders 2 | lifejump search --from -      what all 71 collisions leave
  lifejump collide --gliders 1 --target xs4_33                 every way to hit a block
  lifejump collide --gliders 2 --ship xq4_6frc -o lwss.rle     those of another ship
  lifejump collide --gliders 3 --count 10^6 | lifejump search --from - --each --want xs7_178c";

/// Write a list of distinct collisions of gliders that could have come from infinitely far
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    /// How many gliders, or ships, are in each collision
    #[arg(long, value_name = "N", value_parser = number, allow_negative_numbers = true)]
    gliders: u64,

    /// Use this spaceship in the place of the glider: a file, an apgcode or RLE
    #[arg(long, value_name = "PART")]
    ship: Option<PathBuf>,

    /// Aim them at this periodic pattern: a file, an apgcode or RLE
    #[arg(long, value_name = "PART")]
    target: Option<PathBuf>,

    /// Draw K at random [default: all, which needs two gliders, or one and a target]
    #[arg(long, value_name = "K", value_parser = number, allow_negative_numbers = true)]
    count: Option<u64>,

    /// What picks the draw: a whole number below 2^64 [default: 0]
    #[arg(long, value_name = "S", value_parser = number, allow_negative_numbers = true)]
    #[arg(requires = "count")]
    seed: Option<u64>,

    /// Write to OUT; .gz compresses
    #[arg(short, long, value_name = "OUT", help_heading = "Output")]
    output: Option<PathBuf>,

    #[command(flatten)]
    common: CommonFlags,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let session = Session::start(&self.common.engine)?;
        let output = Output::prepare(self.output.as_deref())?;
        let collisions = self.options(&session)?.collisions()?;
        let is_packed = self.output.as_ref().is_some_and(|path| output::has_extension(path, "gz"));
        // However this ends, a file is left with the whole patterns that were made.
        let _hold = output.is_file().then(stop::hold);
        let (written, outcome) = output.write_even_if_stopping(|out| {
            if !is_packed {
                return write(collisions, out, &session);
            }
            let mut packer = BufWriter::new(GzEncoder::new(out, Compression::fast()));
            let ending = write(collisions, &mut packer, &session)?;
            packer.into_inner().map_err(IntoInnerError::into_error)?.finish()?;
            Ok(ending)
        })?;
        if let Err(error) = outcome {
            return Err(Failure::from(error).and(format_args!("{written} collisions are written")));
        }
        if written < self.count.unwrap_or(1) {
            session.note(format_args!("there are {written} distinct collisions in all"));
        }
        Ok(Status::Done)
    }

    fn options(&self, session: &Session) -> Result<CollideOptions> {
        let files: Vec<&Path> = self.ship.iter().chain(&self.target).map(AsRef::as_ref).collect();
        let parts = parts::load(&files, &self.common.rules, session)?;
        parts::check_one_rule(&files, &parts)?;
        let mut patterns = parts.into_iter().map(|part| part.pattern);
        let mut options = CollideOptions::default()
            .ships(self.gliders.try_into().unwrap_or(usize::MAX))
            .seed(self.seed.unwrap_or_default())
            .context(session.context());
        if let Some(ship) = self.ship.as_ref().and_then(|_| patterns.next()) {
            options = options.ship(ship);
        }
        if let Some(target) = patterns.next() {
            options = options.target(target);
        }
        if files.is_empty()
            && let Some(rule) = Reader::new(&self.common.rules, None)?.rule()
        {
            options = options.rule(rule.clone());
        }
        Ok(self.count.into_iter().fold(options, CollideOptions::count))
    }
}

/// Writes RLE files in a row. Returns how many, and the error that ended the collisions if one did.
fn write(
    collisions: Collisions,
    out: &mut dyn Write,
    session: &Session,
) -> Result<(u64, lifejump::Result<()>)> {
    let total = collisions.size_hint().1.unwrap_or(usize::MAX);
    let rle = WriteOptions::new(Format::Rle).memory(session.memory());
    let mut bar = session.bar();
    let mut written = 0;
    // The writer flushes its stream after each pattern.
    let mut text = Vec::new();
    for collision in collisions {
        text.clear();
        if let Err(error) = collision.and_then(|collision| rle.write(&collision, &mut text)) {
            return Ok((written, Err(error)));
        }
        out.write_all(&text)?;
        written += 1;
        bar.update(|| {
            (written as f64 / total as f64, format!("{} collisions", HumanCount(written)))
        });
    }
    Ok((written, Ok(())))
}
