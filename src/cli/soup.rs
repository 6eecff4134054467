//! `lifejump soup`: a random pattern that its seed reproduces.

use lifejump::{Format, SoupOptions};

use crate::failure::{Failure, Result, Status};
use crate::flags::{EngineFlags, OutputFlags, RuleFlags};
use crate::input::Reader;
use crate::output::PatternOutput;
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  lifejump soup 16x16 --seed 7 | lifejump identify -        what becomes of one
  lifejump soup 1024x1024 --density 0.37 -o soup.mc         save a large one
  lifejump soup 64x64 --rule B36/S23:T64,64 | lifejump run - -g 1000";

/// Write a random pattern, the same for the same seed on every machine (RLE by default)
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    /// The width and height, such as 16x16
    #[arg(value_name = "WxH", value_parser = size)]
    size: (u32, u32),

    /// A whole number below 2^64 that picks the soup
    #[arg(long, value_name = "S", value_parser = seed, default_value = "0")]
    #[arg(allow_negative_numbers = true)]
    seed: u64,

    /// The chance that a cell is alive, from 0 to 1
    #[arg(long, value_name = "P", value_parser = density, default_value = "0.5")]
    #[arg(allow_negative_numbers = true)]
    density: f64,

    #[command(flatten)]
    output: OutputFlags,

    #[command(flatten)]
    rules: RuleFlags,

    #[command(flatten)]
    engine: EngineFlags,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let Self { size: (width, height), seed, density, .. } = self;
        let session = Session::start(&self.engine)?;
        // Text would lose the rule on the way through a pipe.
        let output = PatternOutput::prepare(&self.output, Format::Rle)?;
        let rule = Reader::new(&self.rules, None)?.rule().cloned().unwrap_or_default();
        let soup = SoupOptions::default()
            .seed(seed)
            .density(density)
            .rule(rule)
            .memory(session.memory())
            .generate(width, height)
            .map_err(|error| Failure::from(error).way_out("give a smaller size"))?;
        output.write(&soup, &session)?;
        session.discard(soup);
        Ok(Status::Done)
    }
}

fn size(text: &str) -> Result<(u32, u32), &'static str> {
    let side = |text: &str| text.parse().ok().filter(|&side| side > 0);
    let size = text.split_once(['x', 'X']).and_then(|(w, h)| side(w).zip(side(h)));
    size.ok_or("expected a width and a height from 1 to 4294967295, such as 16x16")
}

fn seed(text: &str) -> Result<u64, &'static str> {
    let seed = lifejump::parse_count(text).ok().and_then(|seed| seed.try_into().ok());
    seed.ok_or("expected a whole number from 0 to 2^64-1")
}

fn density(text: &str) -> Result<f64, &'static str> {
    let density = text.parse().ok().filter(|density| (0.0..=1.0).contains(density));
    density.ok_or("expected a number from 0 to 1, such as 0.37")
}
