//! The first generation from which everything is periodic.
//!
//! For a pattern that ends as separate bodies, that is the generation after the last one at which
//! it differs from those bodies run backwards, each alone.

use std::collections::BTreeMap;

use super::bodies::Body;
use super::cells::{self, Cell};
use super::encounters::{Envelopes, Times};
use super::period::Motion;
use super::runner::Runner;
use crate::error::Result;
use crate::pattern::Pattern;

/// A pattern, and how many generations after the start it is.
#[derive(Clone)]
pub struct Moment {
    pub time: u64,
    pub state: Pattern,
}

/// Finds a moment that passes `test` and is the first of `history` or directly follows one that
/// fails. `history` is in order and its last moment is known to pass.
pub fn bisect(
    runner: &mut Runner,
    history: &[Moment],
    mut test: impl FnMut(&mut Runner, &Moment) -> Result<bool>,
) -> Result<Moment> {
    let mut earlier = history.iter().rev().cloned();
    let mut good = earlier.next().expect("a history has a moment");
    for mut bad in earlier {
        if test(runner, &bad)? {
            good = bad;
            continue;
        }
        while good.time - bad.time > 1 {
            // Powers of two are the steps that the memo knows best.
            let step = 1 << (good.time - bad.time - 1).ilog2();
            let middle = Moment { time: bad.time + step, state: runner.after(&bad.state, step)? };
            if test(runner, &middle)? { good = middle } else { bad = middle }
        }
        break;
    }
    Ok(good)
}

/// Bodies laid over each other as if none ever disturbed another.
pub struct Overlay(Vec<(Motion, Pattern)>);

impl Overlay {
    /// Bodies that move alike must not touch. `like` lends its rule and generation.
    pub fn new(bodies: &[Body], like: &Pattern) -> Result<Self> {
        let mut classes = BTreeMap::<Motion, Vec<Cell>>::new();
        for body in bodies {
            classes.entry(body.prototype.motion).or_default().extend(body.cells());
        }
        let class = |(motion, cells): (_, Vec<_>)| Ok((motion, cells::pattern(&cells, like)?));
        classes.into_iter().map(class).collect::<Result<_>>().map(Self)
    }

    /// The cells `time` generations from now, which may be in the past.
    pub fn at(&self, runner: &mut Runner, time: i64, like: &Pattern) -> Result<Pattern> {
        let mut all = Pattern::new(like.rule.clone());
        for (motion, pattern) in &self.0 {
            let period = motion.period as i64;
            let cycles = time.div_euclid(period);
            let phase = runner.after(pattern, time.rem_euclid(period) as u64)?;
            let class = phase.shifted(motion.dx * cycles, motion.dy * cycles);
            all = if all.is_empty() { class } else { all.union(&class)? };
        }
        Ok(all)
    }
}

/// The moment from which the pattern is just `bodies`, which are the last moment of `history`.
pub fn of_bodies(runner: &mut Runner, history: &[Moment], bodies: &[Body]) -> Result<Moment> {
    let end = history.last().expect("a history has a moment");
    let overlay = Overlay::new(bodies, &end.state)?;
    let matches = |runner: &mut Runner, moment: &Moment| {
        let expected = overlay.at(runner, moment.time as i64 - end.time as i64, &end.state)?;
        Ok(expected.tree.same_cells(&moment.state.tree))
    };
    let mut settled = bisect(runner, history, matches)?;

    // A match lasts while no two bodies are close. When two are, they may disturb each other and
    // then recover, as a glider does that passes a Heisenburp device, so those times are checked.
    let now = i128::from(end.time);
    let envelopes = Envelopes::new(bodies, end.state.rule());
    let encounters = envelopes.encounters(runner, i128::from(settled.time) - now..=-1)?;
    let from_start = |at: Times| ((at.start() + now) as u64, (at.end() + now) as u64);
    let mut close = Vec::from_iter(encounters.into_iter().map(from_start));
    close.sort_unstable();
    let mut checked = settled.clone();
    for (first, last) in close {
        while checked.time <= last {
            let time = checked.time.max(first) + 1;
            checked = Moment { time, state: runner.after(&checked.state, time - checked.time)? };
            if !matches(runner, &checked)? {
                settled = bisect(runner, &[checked, end.clone()], matches)?;
                checked = settled.clone();
            }
        }
    }
    Ok(settled)
}
