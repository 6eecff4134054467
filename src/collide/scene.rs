//! When some bodies first interact, and what they look like then.
//!
//! They *interact* at a time if one generation of them all together is not what each would become
//! alone. Until then they follow their tracks, so nothing has to be run but that one generation.

use std::ops::RangeInclusive;

use num_integer::Integer;

use super::track::{Body, Placed, Track};
use crate::analysis::cells::{self, Cell};
use crate::analysis::{envelope, split_mix};
use crate::context::Context;
use crate::error::Result;
use crate::geometry::Area;
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::tree::build::Scatter;
use crate::universe::Universe;

/// The rule, and the tracks that bodies follow.
pub struct Scene {
    pub rule: Rule,
    pub tracks: Vec<Track>,
    pub context: Context,
}

/// The times of a collision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// Up to this time, no two bodies of different velocities have been near each other.
    pub apart: i64,
    /// The first at which they interact.
    pub impact: i64,
}

impl Scene {
    /// The times that go by before the background is the same again.
    pub fn background_period(&self) -> i64 {
        if self.rule.is_strobing() { 2 } else { 1 }
    }

    /// `None` if `bodies` never interact, or have always done so.
    pub fn timing(&self, bodies: &[Body]) -> Result<Option<Timing>> {
        let reach = cells::reach(&self.rule);
        let mut passings: Vec<RangeInclusive<i64>> = Vec::new();
        // After this long, the bodies that stay near each other are as they were.
        let mut joint_period = None;
        for (index, first) in bodies.iter().enumerate() {
            for second in &bodies[..index] {
                let [a, b] = [first, second].map(|body| body.envelope(&self.tracks));
                let times = envelope::encounter(a, b, reach);
                match (i64::try_from(*times.start()), i64::try_from(*times.end())) {
                    _ if times.is_empty() => {}
                    (Ok(start), Ok(end)) => passings.push(start..=end),
                    _ => {
                        joint_period =
                            Some(a.1.period.lcm(&b.1.period).lcm(&joint_period.unwrap_or(1)))
                    }
                }
            }
        }
        passings.sort_unstable_by_key(|times| *times.start());
        let Some(apart) = passings.first().map(|times| times.start() - 1) else { return Ok(None) };
        for time in apart + 1 - joint_period.unwrap_or(0) as i64..=apart {
            if self.interact(bodies, time)? {
                return Ok(None);
            }
        }
        let mut next = apart;
        for times in passings {
            for time in next.max(*times.start())..=*times.end() {
                if self.interact(bodies, time)? {
                    return Ok(Some(Timing { apart, impact: time }));
                }
                next = time + 1;
            }
        }
        Ok(None)
    }

    /// Whether `bodies` interact at this `time`. If they overlap then, the answer means nothing.
    pub fn interact(&self, bodies: &[Body], time: i64) -> Result<bool> {
        self.context.tick()?;
        let range = self.rule.range() as usize;
        let follows_definition = range == 1 && !self.rule.background_is_alive(&1u8.into());
        for (index, first) in bodies.iter().enumerate() {
            let around_first = first.at(time, &self.tracks).area.grown(range);
            for second in &bodies[..index] {
                let around_second = second.at(time, &self.tracks).area.grown(range);
                let Some(seeing_both) = around_first.meet(&around_second) else { continue };
                if !follows_definition {
                    return self.interact_when_run(bodies, time);
                }
                if self.interact_within(seeing_both, bodies, time) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The same for the cells of `area`, under a rule of range 1 with an empty background.
    fn interact_within(&self, area: Area, bodies: &[Body], time: i64) -> bool {
        let now_and_next = |body: &Body| [time, time + 1].map(|time| body.at(time, &self.tracks));
        let is_near = |[now, _]: &[Placed; 2]| now.area.touches(&area, 1);
        let near = Vec::from_iter(bodies.iter().map(now_and_next).filter(is_near));
        let differs = |x: i64, y: i64| {
            let mut block = [0; 9];
            let mut seen = 0;
            for [now, _] in &near {
                let own: [u8; 9] =
                    std::array::from_fn(|i| now.state(x + i as i64 % 3 - 1, y + i as i64 / 3 - 1));
                seen += usize::from(own != [0; 9]);
                block = std::array::from_fn(|i| block[i] | own[i]);
            }
            if seen < 2 {
                return false;
            }
            let mut alone =
                near.iter().map(|[_, next]| next.state(x, y)).filter(|&state| state != 0);
            let expected = alone.next().unwrap_or(0);
            alone.next().is_some() || self.rule.next_state(&block) != expected
        };
        (area.start[1]..area.end[1]).any(|y| (area.start[0]..area.end[0]).any(|x| differs(x, y)))
    }

    /// The same under any rule.
    pub(super) fn interact_when_run(&self, bodies: &[Body], time: i64) -> Result<bool> {
        let mut universe =
            Universe::with_context(self.pattern(bodies, time)?, self.context.clone());
        universe.advance(1)?;
        // A cell that two bodies would each have is in this list twice.
        let mut alone = self.cells(bodies, time + 1);
        alone.sort_unstable();
        Ok(cells::list(&universe.into_pattern()?, alone.len()) != Some(alone))
    }

    fn cells(&self, bodies: &[Body], time: i64) -> Vec<Cell> {
        let mut cells = Vec::new();
        for body in bodies {
            cells.extend(body.at(time, &self.tracks).cells());
        }
        cells
    }

    /// 1 if the background is then that of odd generations and not of even ones, and otherwise 0.
    fn parity(&self, bodies: &[Body], time: i64) -> u64 {
        (time + bodies[0].lead).rem_euclid(self.background_period()) as u64
    }

    pub fn pattern(&self, bodies: &[Body], time: i64) -> Result<Pattern> {
        let memory = self.context.limits.max_memory();
        let mut scatter = Scatter::with_planes(self.rule.planes(), memory);
        for Cell { x, y, state } in self.cells(bodies, time) {
            scatter.put_near(x, y, state)?;
        }
        let pattern = Pattern::from_tree(scatter.finish(&self.context)?, self.rule.clone());
        Ok(Pattern { generation: self.parity(bodies, time).into(), ..pattern })
    }

    /// A hash of `bodies` at this `time`, which is the same wherever they lie, and in every
    /// orientation that the rule has.
    pub fn fingerprint(&self, bodies: &[Body], time: i64) -> u64 {
        let cells = self.cells(bodies, time);
        let of_orientation = |orientation: &crate::Orientation| {
            let turned =
                || cells.iter().map(|cell| (orientation.apply(cell.x, cell.y), cell.state));
            let corner = |(left, top): (i64, i64), ((x, y), _)| (left.min(x), top.min(y));
            let (left, top) = turned().fold((i64::MAX, i64::MAX), corner);
            let hash = |((x, y), state): ((i64, i64), u8)| {
                split_mix(((x - left) << 32 | (y - top)) as u64, state.into())
            };
            turned().map(hash).fold(self.parity(bodies, time), u64::wrapping_add)
        };
        self.rule.symmetries().iter().map(of_orientation).min().unwrap_or_default()
    }
}
