//! `lifejump metafy`: draw a pattern with a tile for each cell.

use std::path::PathBuf;

use lifejump::{EditOptions, Format, parse_count};

use crate::failure::{About, Failure, Result, Status};
use crate::flags::{EngineFlags, FILE_HELP, OutputFlags, RuleFlags};
use crate::input::{self, Reader};
use crate::output::PatternOutput;
use crate::parts;
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  lifejump metafy glider.rle --dead off.rle --alive on.rle --pitch 2048 -o meta.mc
  lifejump metafy glider.rle --dead 'b!' --alive xs4_33 --pitch 4 --to text";

/// Replace each cell within a pattern's bounds by one of two tiles (RLE by default)
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    #[arg(help = FILE_HELP)]
    file: PathBuf,

    /// The tile of a dead cell, given as FILE is
    #[arg(long, value_name = "A")]
    dead: PathBuf,

    /// The tile of a live cell
    #[arg(long, value_name = "B")]
    alive: PathBuf,

    /// How far apart the tiles are; the tile of cell (x, y) is moved by (N x, N y)
    #[arg(long, value_name = "N", value_parser = pitch, allow_negative_numbers = true)]
    pitch: u64,

    #[command(flatten)]
    output: OutputFlags,

    #[command(flatten)]
    rules: RuleFlags,

    #[command(flatten)]
    engine: EngineFlags,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let files = [self.dead.as_path(), &self.alive];
        if input::is_stdin(&self.file) && files.into_iter().any(input::is_stdin) {
            return Err(Failure::usage("standard input (-) can be read only once"));
        }
        let session = Session::start(&self.engine)?;
        let output = PatternOutput::prepare(&self.output, Format::Rle)?;
        let tiles = parts::load(&files, &self.rules, &session)?;
        parts::check_one_rule(&files, &tiles)?;
        let pattern =
            Reader::new(&self.rules, Some(&self.file))?.load(&self.file, &session)?.pattern;
        let options = EditOptions::default().limits(session.limits());
        let tiled = options
            .metafy(&pattern, &tiles[0].pattern, &tiles[1].pattern, self.pitch)
            .about(input::label(&self.file))?;
        output.write(&tiled, &session)?;
        session.discard(tiled);
        Ok(Status::Done)
    }
}

fn pitch(text: &str) -> Result<u64, &'static str> {
    let pitch = parse_count(text).ok().and_then(|pitch| pitch.try_into().ok());
    pitch.filter(|&pitch| pitch > 0).ok_or("expected a whole number from 1 to 2^64-1")
}
