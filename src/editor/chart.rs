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
/// How far a chart reaches from a pattern that has not been run.
const AHEAD: u16 = 1000;

#[derive(Default)]
pub struct Chart {
    pub is_shown: bool,
    /// By generation.
    populations: BTreeMap<BigUint, BigUint>,
}

impl Chart {
    pub fn clear(&mut self) {
        self.populations.clear();
    }

    pub fn replace(&mut self, populations: Vec<(BigUint, BigUint)>) {
        self.populations = populations.into_iter().collect();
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
        self.jobs.drop_where(|purpose| matches!(purpose, Purpose::Chart { .. }));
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
