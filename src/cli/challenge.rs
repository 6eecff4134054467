//! `lifejump < input`: a generation count and a grid in, the cropped grid out.
//!
//! Most inputs are tiny, so start-up is the whole cost: this path parses no flags, starts no thread
//! and leaves signals to their default action.

use std::io::{self, IsTerminal};

use clap::CommandFactory;
use lifejump::{Format, ReadOptions};

use crate::cli::commands::Cli;
use crate::cli::failure::{About, Result, Status};
use crate::cli::flags::{CheckpointFlags, OutputFlags};
use crate::cli::output::PatternOutput;
use crate::cli::session::Session;

pub fn run() -> Result<Status> {
    let stdin = io::stdin();
    if stdin.is_terminal() {
        Cli::command().print_help()?;
        return Ok(Status::Done);
    }
    let session = Session::default();
    let loaded = ReadOptions::default().read_challenge(stdin.lock()).about("standard input")?;
    let count = loaded.count.unwrap_or_default();
    let pattern = session.advance(loaded.pattern, &count, &CheckpointFlags::default())?;
    PatternOutput::prepare(&OutputFlags::default(), Format::Text)?.write(&pattern, &session)?;
    session.discard(pattern);
    Ok(Status::Done)
}
