//! `--until-change`, which `run` and `info` share.

use lifejump::{BigUint, Loaded, Rect, Universe, parse_count};

use crate::cli::failure::{About, Failure, Result, Status};
use crate::cli::flags::{CheckpointFlags, CountFlags};
use crate::cli::input::Reader;
use crate::cli::session::Session;
use crate::cli::units;

/// Without a count, it waits for 2 to this power generations.
const DEFAULT_BITS: u32 = 64;

// When to stop before the count is reached.
#[derive(clap::Args)]
pub struct ChangeFlags {
    /// Stop once the cells in this rectangle differ from their start; status 1 if the count comes first
    #[arg(long, value_name = "X,Y,W,H", value_parser = units::window, allow_hyphen_values = true)]
    #[arg(conflicts_with = "checkpoint")]
    pub until_change: Option<Rect>,

    /// Look at that rectangle only every K generations [default: 1]
    #[arg(long, value_name = "K", value_parser = parse_count, allow_negative_numbers = true)]
    #[arg(requires = "until_change")]
    every: Option<BigUint>,
}

impl ChangeFlags {
    /// Like [`Reader::advanced`], but stopping at a change. The status says if none has come.
    pub fn advanced(
        &self,
        reader: &Reader,
        mut loaded: Loaded,
        label: &str,
        count: &CountFlags,
        checkpoint: &CheckpointFlags,
        session: &Session,
    ) -> Result<(Loaded, Status)> {
        let Some(window) = &self.until_change else {
            return Ok((reader.advanced(loaded, label, count, checkpoint, session)?, Status::Done));
        };
        let every = self.every.clone().unwrap_or(1u8.into());
        if every == BigUint::ZERO {
            return Err(Failure::usage("--every must be at least 1"));
        }
        let count = count.count(&loaded).about(label)?;
        let count = count.unwrap_or_else(|| BigUint::from(1u8) << DEFAULT_BITS);

        let start = loaded.pattern.generation();
        let context = session.metered(start, &(start + &count));
        let mut universe = Universe::with_context(loaded.pattern, context);
        let has_changed = universe.advance_until_change(window, every, count).map_err(|error| {
            let reached = format!("reached generation {}", universe.generation());
            Failure::from(error).and(reached).about(label)
        })?;
        loaded.pattern = universe.into_pattern().about(label)?;
        if has_changed {
            return Ok((loaded, Status::Done));
        }
        let generation = loaded.pattern.generation();
        session.note(format_args!("{label}: no change in the window by generation {generation}"));
        Ok((loaded, Status::No))
    }
}
