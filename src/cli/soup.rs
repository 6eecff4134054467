//! `lifejump soup`: a random pattern that its seed reproduces.

use lifejump::{Format, SoupOptions, Symmetry};

use crate::cli::failure::{Failure, Result, Status};
use crate::cli::flags::{CommonFlags, OutputFlags};
use crate::cli::input::Reader;
use crate::cli::output::PatternOutput;
use crate::cli::session::Session;

const EXAMPLES: &str = "\
Examples:
  lifejump soup 16x16 --seed 7 | lifejump identify -        what becomes of one
  lifejump soup 1024x1024 --density 0.37 -o soup.mc         save a large one
  lifejump soup --symmetry D8_1 --seed k_mine42             one from a search, or from Catagolue
  lifejump soup 64x64 --rule B36/S23:T64,64 | lifejump run - -g 1000";

/// Write a random pattern, the same for the same seed on every machine (RLE by default)
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    /// The width and height, such as 16x16
    #[arg(value_name = "WxH", value_parser = size, required_unless_present = "symmetry")]
    size: Option<(u32, u32)>,

    /// Write Catagolue's soup of this symmetry instead: C1, C2_4, D8_1, C6, 1x256 and so on
    #[arg(long, value_name = "S", conflicts_with_all = ["size", "density"], requires = "seed")]
    symmetry: Option<Symmetry>,

    /// What picks the soup: a whole number below 2^64 [default: 0], or any text with --symmetry
    #[arg(long, value_name = "SEED", allow_negative_numbers = true)]
    seed: Option<String>,

    /// The chance that a cell is alive, from 0 to 1
    #[arg(long, value_name = "P", value_parser = density, default_value = "0.5")]
    #[arg(allow_negative_numbers = true)]
    density: f64,

    #[command(flatten)]
    output: OutputFlags,

    #[command(flatten)]
    common: CommonFlags,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let session = Session::start(&self.common.engine)?;
        // Text would lose the rule on the way through a pipe.
        let output = PatternOutput::prepare(&self.output, Format::Rle)?;
        let rule = Reader::new(&self.common.rules, None)?.rule().cloned().unwrap_or_default();
        let seed = self.seed.as_deref().unwrap_or("0");
        let soup = match self.size {
            None => self.symmetry.unwrap_or_default().soup(seed, rule)?,
            Some((width, height)) => SoupOptions::default()
                .seed(number(seed).map_err(|cause| Failure::usage(cause).about("--seed"))?)
                .density(self.density)
                .rule(rule)
                .context(session.context())
                .generate(width, height)
                .map_err(|error| Failure::from(error).way_out("give a smaller size"))?,
        };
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

/// A count that fits in 64 bits.
pub fn number(text: &str) -> Result<u64, &'static str> {
    let number = lifejump::parse_count(text).ok().and_then(|number| number.try_into().ok());
    number.ok_or("expected a whole number from 0 to 2^64-1")
}

fn density(text: &str) -> Result<f64, &'static str> {
    let density = text.parse().ok().filter(|density| (0.0..=1.0).contains(density));
    density.ok_or("expected a number from 0 to 1, such as 0.37")
}
