//! The isotropic rules in which a pattern evolves as it does in its own.

use super::cells::{self, Cell};
use super::runner::Runner;
use crate::error::{Error, Result};
use crate::pattern::Pattern;
use crate::rule::{RuleRange, Transitions};

/// The most cells in one generation whose transitions are noted.
const MAX_CELLS: u64 = 1 << 23;

/// The transitions that some generations of a pattern use.
pub struct Used {
    rule: Transitions,
    used: Transitions,
}

impl Used {
    /// None yet. `None` unless the rule of `pattern` is isotropic, of two states and on the plane.
    pub fn by(pattern: &Pattern) -> Option<Self> {
        let rule = Transitions::of_rule(pattern.rule())?;
        // These decide what the background is, so they count as used from the start.
        let has_b0 = rule & Transitions::B0 != Transitions::NONE;
        let used = if has_b0 { Transitions::B0 | Transitions::S8 } else { Transitions::B0 };
        Some(Self { rule, used })
    }

    /// Adds those of `phase`, and gives its cells, unless they are too many to list.
    pub fn note(&mut self, runner: &mut Runner, phase: &Pattern) -> Result<Option<Vec<Cell>>> {
        let room = runner.room() / size_of::<Cell>() as u64;
        let Some(cells) = cells::list(phase, room.min(MAX_CELLS) as usize) else {
            return Ok(None);
        };
        runner.spend(cells.len())?;
        let background = phase.background_is_alive();
        let mut note = |block: &cells::Block| {
            let is_alive = |place: usize| block[place].is_some() != background;
            let alive = (0..block.len()).map(|place| usize::from(is_alive(place)) << place).sum();
            self.used = self.used | Transitions::of_block(alive);
        };
        note(&[None; 9]);
        cells::for_each_block(&cells, note);
        Ok(Some(cells))
    }

    pub fn range(&self) -> RuleRange {
        RuleRange::agreeing(self.rule, self.used)
    }
}

/// The rules in which `pattern` evolves alike for so many `generations`.
pub fn of_first(runner: &mut Runner, pattern: &Pattern, generations: u64) -> Result<RuleRange> {
    let mut used = Used::by(pattern).ok_or_else(|| Transitions::lacking(pattern.rule()))?;
    // A shape and its background, renewed at each power of two. If it recurs, nothing new follows.
    let mut earlier = None;
    runner.load(pattern);
    for time in 0..generations {
        runner.advance(time.min(1))?;
        let phase = runner.snapshot()?;
        let Some(cells) = used.note(runner, &phase)? else {
            return Err(Error::Limit("the pattern is too large to find its range of rules".into()));
        };
        let now = Some((cells::normalized(cells).0, phase.background_is_alive()));
        if now == earlier || used.used == Transitions::ALL {
            break;
        }
        if time.is_power_of_two() {
            earlier = now;
        }
    }
    Ok(used.range())
}
