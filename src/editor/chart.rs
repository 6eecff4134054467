//! The population over time, since the pattern was last opened or edited.

use std::collections::BTreeMap;

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{One, ToPrimitive};
use serde_json::{Value, json};

use super::Editor;
use super::engine::{Sent, Task};
use super::jobs::Purpose;
use super::scene::Scene;
use crate::error::Result;
use crate::universe::Universe;

/// A chart is filled with about this many points, and thinned to them when it has twice as many.
const POINTS: usize = 500;
/// A gap that would leave room for fewer points than this is filled.
const FEWEST_POINTS: usize = 50;
/// How far a chart reaches from a pattern that has not been run.
const AHEAD: u16 = 1000;

#[derive(Default)]
pub struct Chart {
    pub is_shown: bool,
    /// Unless it is, an idle engine fills it: a straight line across a jump would be wrong.
    pub is_complete: bool,
    /// By generation.
    populations: BTreeMap<BigUint, BigUint>,
}

impl Chart {
    pub fn clear(&mut self) {
        self.populations.clear();
        self.is_complete = false;
    }

    pub fn replace(&mut self, populations: Vec<(BigUint, BigUint)>) {
        self.populations = populations.into_iter().collect();
        self.is_complete = true;
    }

    /// Notes a run that has gone from `old` to `new` at once.
    pub fn note_run(&mut self, old: &Scene, new: &Scene) {
        self.note(old);
        if let Some((first, last)) = self.span() {
            let widest_gap = ((&last - first) / FEWEST_POINTS).max(BigUint::one());
            self.is_complete &= *new.generation() <= last + widest_gap;
        }
        self.note(new);
    }

    pub fn note(&mut self, scene: &Scene) {
        self.populations.insert(scene.generation().clone(), scene.population().clone());
        if self.populations.len() > 2 * POINTS
            && let Some((first, last)) = self.span()
        {
            let gap = (&last - &first) / POINTS;
            let mut next = first;
            self.populations.retain(|generation, _| {
                let is_kept = *generation >= next || *generation == last;
                if is_kept {
                    next = generation + &gap;
                }
                is_kept
            });
        }
    }

    pub fn to_json(&self) -> Option<Value> {
        let (first, last) = self.span()?;
        let most = self.populations.values().max()?;
        let length = &last - &first;
        let point = |(generation, population): (&BigUint, &BigUint)| {
            [share(&(generation - &first), &length), share(population, most)]
        };
        Some(json!({
            "points": Vec::from_iter(self.populations.iter().map(point)),
            "first": first.to_string(),
            "last": last.to_string(),
            "most": most.to_string(),
        }))
    }

    fn span(&self) -> Option<(BigUint, BigUint)> {
        let generations = || self.populations.keys().cloned();
        generations().next().zip(generations().next_back())
    }
}

impl Editor {
    pub(super) fn set_charting(&mut self, on: bool) {
        self.chart.is_shown = on;
        self.jobs.drop_where(Purpose::is_chart);
    }

    /// Fills the chart if it needs that and nothing else goes on.
    pub(super) fn complete_chart(&mut self) {
        let is_idle = !self.is_busy() && self.drag.is_none();
        if self.chart.is_shown && !self.chart.is_complete && is_idle {
            self.fill_chart(None).expect("what shows is no earlier than the start");
        }
    }

    /// Charts evenly spaced generations from the start to `generation`.
    pub(super) fn fill_chart(&mut self, generation: Option<&str>) -> Result<()> {
        let first = self.start.generation();
        let target = match generation {
            Some(text) => self.generation_of(text)?,
            None if self.scene.generation() == first => first + AHEAD,
            None => self.scene.generation().clone(),
        };
        if target < *first {
            return Err(self.before_start());
        }
        let task = Task::Chart { from: Sent(self.start.clone()), count: &target - first };
        self.chart.is_shown = true;
        self.chart.is_complete = false;
        self.jobs.push(Purpose::Chart { start: self.start.clone(), target }, task);
        Ok(())
    }
}

/// Generations and their populations, from now until `count` later.
pub fn populations(universe: &mut Universe, count: &BigUint) -> Result<Vec<(BigUint, BigUint)>> {
    // A power of two is the step that the memo serves best.
    let least = count.div_ceil(&POINTS.into()).max(BigUint::one());
    let step = BigUint::one() << (least - 1u8).bits();
    let last = universe.generation() + count;
    let mut populations = Vec::new();
    loop {
        populations.push((universe.generation().clone(), universe.population()?));
        if *universe.generation() == last {
            return Ok(populations);
        }
        universe.advance((&last - universe.generation()).min(step.clone()))?;
    }
}

/// `part` as a share of `whole`, from 0 to 1, however large they are.
pub fn share(part: &BigUint, whole: &BigUint) -> f64 {
    let dropped = whole.bits().saturating_sub(f64::MANTISSA_DIGITS.into());
    let [part, whole] = [part, whole].map(|it| (it >> dropped).to_f64().unwrap_or(f64::MAX));
    (part / whole.max(1.0)).min(1.0)
}
