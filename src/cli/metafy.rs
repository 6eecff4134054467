//! `lifejump metafy`: draw a pattern with a tile for each cell.

use std::path::PathBuf;

use lifejump::{BigUint, Coverage, EditOptions, Format, Rect, parse_count};

use crate::cli::failure::{About, Failure, Result, Status};
use crate::cli::flags::{CommonFlags, FILE_HELP, OutputFlags, RuleFlags};
use crate::cli::input::{self, Reader};
use crate::cli::output::PatternOutput;
use crate::cli::session::Session;
use crate::cli::{parts, units};

const EXAMPLES: &str = "\
Examples:
  lifejump metafy xq4_153 --dead 'o!' --alive '3o$obo$3o!' --pitch 4 --margin 1 --to text
  lifejump metafy xq4_153 --dead 'b!' --alive xs4_33 --pitch 2 -r R2,C2,S2-3,B3,N@A82415 | lifejump run - -g 40
  lifejump metafy glider.rle --dead off.rle --alive on.rle --pitch 2048 --margin 8 -o meta.mc

The tiles cover FILE's cells, its RLE header's box and its bounded grid. --rule is that of the tiles.";

/// Replace each cell of a pattern by one of two tiles (RLE by default)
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

    /// Add dead tiles for N more cells on each side, as room to move
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    margin: Option<BigUint>,

    /// Make tiles for exactly these cells of FILE
    #[arg(long, value_name = "X,Y,W,H", value_parser = units::window, allow_hyphen_values = true)]
    #[arg(conflicts_with = "margin")]
    window: Option<Rect>,

    #[command(flatten)]
    output: OutputFlags,

    #[command(flatten)]
    common: CommonFlags,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let files = [self.dead.as_path(), &self.alive];
        if input::is_stdin(&self.file) && files.into_iter().any(input::is_stdin) {
            return Err(Failure::usage("standard input (-) can be read only once"));
        }
        let session = Session::start(&self.common.engine)?;
        let output = PatternOutput::prepare(&self.output, Format::Rle)?;
        let tiles = parts::load(&files, &self.common.rules, &session)?;
        parts::check_one_rule(&files, &tiles)?;
        // FILE follows the rule that the tiles imitate, which is seldom the one that they run under.
        let own_rule = RuleFlags { rule: None, ..self.common.rules };
        let pattern = Reader::new(&own_rule, Some(&self.file))?.load(&self.file, &session)?.pattern;
        let coverage = match self.window {
            Some(window) => Coverage::Window(window),
            None => Coverage::Margin(self.margin.unwrap_or_default()),
        };
        let label = input::label(&self.file);
        let tiled = EditOptions::default()
            .context(session.context())
            .metafy_over(&pattern, &tiles[0].pattern, &tiles[1].pattern, self.pitch, &coverage)
            .about(&label)?;
        if let Some(note) = tiled.note() {
            session.note(format_args!("{label}: {note}; --margin or --window gives it more"));
        }
        output.write(&tiled.pattern, &session)?;
        session.discard(tiled);
        Ok(Status::Done)
    }
}

fn pitch(text: &str) -> Result<u64, &'static str> {
    let pitch = parse_count(text).ok().and_then(|pitch| pitch.try_into().ok());
    pitch.filter(|&pitch| pitch > 0).ok_or("expected a whole number from 1 to 2^64-1")
}
